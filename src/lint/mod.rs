//! Faults of substance: those that only show once every level has been computed.

mod caps;
mod curve_dips;
mod curve_overruns;
mod dead_levels;
mod effects;
pub mod expect;
mod falls;
mod faults;
mod guesses;
mod idle_multipliers;
mod idle_ranks;
mod idle_statics;
mod impossible;
mod jumps;
mod look_alikes;
mod matchups;
mod missing_rows;
mod needs_game;
mod not_modelled;
mod odd_cells;
mod odd_entries;
mod outfits;
mod peers;
mod progression;
mod random_falls;
mod series;
mod tables;
mod trials;
mod unreachable;
mod unused_inputs;
mod workload;

pub use guesses::is_guess;
pub use needs_game::missing_names_as_one_note;
pub use series::break_in_even_steps;

use effects::Effects;
pub use workload::{entities as entities_to_check, levels as levels_to_test, levels_to_judge};

use crate::base::limits;
use crate::base::progress::Progress;
use crate::diagnostic::{Diagnostic, Report, merge_equal};
use crate::eval::{self, Changes, Dice, Machine, Model, Setup, StatTable, Subject, With};
use crate::front::lints::{Computed, Lint, NewLint, new};
use crate::load;

/// The lints for every game. Findings at one location are told in this order.
const LINTS: &[NewLint] = &[
    new::<faults::Faults>,
    new::<not_modelled::NotModelled>,
    new::<look_alikes::LookAlikes>,
    new::<odd_entries::OddEntries>,
    new::<odd_cells::OddCells>,
    new::<falls::Falls>,
    new::<random_falls::RandomFalls>,
    new::<curve_dips::CurveDips>,
    new::<jumps::Jumps>,
    new::<missing_rows::MissingRows>,
    new::<impossible::Impossible>,
    new::<dead_levels::DeadLevels>,
    new::<peers::Peers>,
    new::<tables::Tables>,
    new::<caps::Caps>,
    new::<curve_overruns::CurveOverruns>,
    new::<unreachable::Unreachable>,
    new::<idle_statics::IdleStatics>,
    new::<idle_multipliers::IdleMultipliers>,
    new::<idle_ranks::IdleRanks>,
    new::<unused_inputs::UnusedInputs>,
];

/// What the caller of a check can choose.
#[derive(Clone, Default)]
pub struct CheckOptions {
    pub dice: Dice,
    /// The codes of warnings and notes to leave out.
    pub allowed: Vec<String>,
    /// Effects and items to try together. Expectations and matchups get them too.
    pub with: Vec<With>,
    /// Numbers in place of those of the files.
    pub changes: Changes,
    /// Whether a name that is not loaded may be one of the game's own.
    pub is_without_game: bool,
}

/// All that `check` has to say, given the `report` of loading: unfolded, in the order of the files.
/// The steps of `progress` are cells, and trials of an effect on an entity.
pub fn findings(
    model: &Model,
    mut report: Report,
    options: &CheckOptions,
    progress: &dyn Progress,
) -> Vec<Diagnostic> {
    report.make_strict();
    if let Some(cells) = report.take(workload::total_cells(model)) {
        progress.begin("checking", cells + workload::trials(model));
        let lints = LINTS.iter().copied().chain(load::game_lints()).map(|new| new()).collect();
        Checker { model, options, progress, lints, report: &mut report }
            .check(limits::CELLS - cells);
    }
    let mut findings = guesses::weighed(report.finish());
    if options.is_without_game {
        findings = missing_names_as_one_note(findings, model);
    }
    merge_equal(without_allowed(findings, model, &options.allowed))
}

/// The least level up to which an entity is checked that has more, with how many such there are.
pub fn partly_checked(model: &Model) -> Option<(usize, f64)> {
    let (plain, mut ends) = (Setup::default(), Vec::new());
    for subject in workload::entities(model).into_iter().filter(|&it| !model.is_item(it)) {
        let resolved = eval::resolve(model, subject, &plain);
        if resolved.levels.count() > limits::LEVELS as f64 {
            let levels = workload::levels_to_judge(&resolved).unwrap_or_default();
            ends.extend(workload::end_of_cover(&resolved, &levels));
        }
    }
    Some((ends.len(), ends.into_iter().reduce(f64::min)?))
}

/// The findings less the warnings and notes that the caller, a file or an entity allows.
pub fn without_allowed(
    mut findings: Vec<Diagnostic>,
    model: &Model,
    allowed: &[String],
) -> Vec<Diagnostic> {
    findings.retain(|finding| finding.is_error() || !is_allowed(finding, model, allowed));
    findings
}

fn is_allowed(finding: &Diagnostic, model: &Model, allowed: &[String]) -> bool {
    let code = finding.code.name;
    let entity_allows =
        |name: &String| eval::find(model, name).is_some_and(|it| model.allows(it, code));
    allowed.iter().any(|name| name == code)
        || model.file_allows(finding.span.file, code)
        || !finding.subjects.is_empty() && finding.subjects.iter().all(entity_allows)
}

struct Checker<'a> {
    model: &'a Model,
    options: &'a CheckOptions,
    progress: &'a dyn Progress,
    lints: Vec<Box<dyn Lint>>,
    report: &'a mut Report,
}

impl Checker<'_> {
    /// `room` is how many cells the effects may take.
    fn check(mut self, room: usize) {
        let Self { model, options, progress, .. } = self;
        let is_wanted = || !progress.is_cancelled();
        for subject in workload::entities(model).into_iter().take_while(|_| is_wanted()) {
            self.check_entity(subject);
        }
        let mut effects = Effects::new(self.report, room);
        effects.check(&mut self);
        for matchup in workload::matchups(model).take_while(|_| is_wanted()) {
            matchups::check(&mut self, &mut effects, matchup);
        }
        self.report.extend(effects.finish(model));
        for lint in self.lints.iter_mut().take_while(|_| is_wanted()) {
            lint.finish(model, self.report);
        }
        if is_wanted() {
            expect::check(model, options, progress, self.report);
        }
    }

    /// The setup in which lints see an entity.
    fn traced(&self) -> Setup {
        Setup { changes: self.options.changes.clone(), is_traced: true, ..Setup::default() }
    }

    fn check_combination(&mut self, computed: &Computed) -> Vec<Diagnostic> {
        let mut found = Report::default();
        for lint in &mut self.lints {
            lint.check_combination(computed, &mut found);
        }
        found.finish()
    }

    fn check_entity(&mut self, subject: Subject) {
        match compute(self.model, subject, &self.traced(), self.options.dice, self.progress) {
            Ok(entity) => {
                for lint in &mut self.lints {
                    lint.check_entity(&entity, self.report);
                }
            }
            Err(errors) => self.report.extend(errors),
        }
    }
}

fn compute<'m>(
    model: &'m Model,
    subject: Subject,
    setup: &'m Setup,
    dice: Dice,
    progress: &dyn Progress,
) -> Result<Computed<'m>, Vec<Diagnostic>> {
    let resolved = eval::resolve(model, subject, setup);
    progress.advance(workload::cells(&resolved, None));
    let instance = eval::compile(model, subject, setup)?;
    let levels = workload::levels_to_judge(&resolved).map_err(|error| vec![*error])?;
    let mut machine = Machine::new(instance.clone(), dice);
    let stats = (0..machine.program().stats.len()).collect();
    let table = StatTable::new(&mut machine, levels, stats);
    Ok(Computed { model, subject, setup, dice, resolved, instance, table })
}
