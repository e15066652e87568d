//! Faults of substance: those that only show once every level has been computed.

mod expect;
mod falls;
mod idle;
mod names;
mod odd_one_out;
mod seams;
mod thresholds;

use std::collections::HashSet;

use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Report, Severity, codes, past_limit};
use crate::eval::{
    self, Dice, Machine, Model, Resolved, Setup, StatPlan, StatTable, Subject, With,
};
use crate::ir::{LevelList, LevelRange};

/// How many of the entities that an effect reaches it is tried on.
const ENTITIES_PER_EFFECT: usize = 100;

/// All that `check` has to say, given the `report` of loading. `progress` is told of each entity.
pub fn findings(
    model: &Model,
    mut report: Report,
    dice: Dice,
    allowed: &[String],
    progress: &dyn Fn(),
) -> Vec<Diagnostic> {
    report.make_strict();
    check(model, dice, &mut report, progress);
    without_allowed(report.finish(), model, allowed)
}

fn check(model: &Model, dice: Dice, report: &mut Report, progress: &dyn Fn()) {
    let (mut falls, mut idle, mut cells) = (falls::Falls::default(), idle::Idle::default(), 0);
    let setup = Setup { is_traced: true, ..Setup::default() };
    let varied: HashSet<_> =
        model.subjects().filter(|&it| model.is_variant(it)).map(|it| model.parts(it).1).collect();
    for subject in model.subjects().inspect(|_| progress()) {
        let entity = model.entity(subject);
        if entity.is_curve_file && !entity.is_hidden {
            // What these curves are for is not known, so a dip is only worth a note.
            let curves =
                entity.stats.keys().filter_map(|name| model.rules.curves.get(name)?.item.as_ref());
            report.extend(curves.filter_map(|curve| falls::dip(curve, Severity::Note)));
        }
        // A hidden entity that is varied exists only as its variants.
        if entity.is_curve_file
            || entity.is_hidden
                && !model.is_variant(subject)
                && varied.contains(model.name(subject))
        {
            continue;
        }
        let Some(mut case) =
            Case::new(model, subject, &setup, dice).map_err(|errors| report.extend(errors)).ok()
        else {
            continue;
        };
        cells += case.table.values.len();
        if cells > limits::CELLS {
            return report.add(past_limit(
                case.resolved.span,
                limits::CELLS,
                "cells in one command",
            ));
        }
        report.extend(case.faults());
        for caveat in case.resolved.caveats() {
            let note = codes::NOT_MODELLED
                .note(caveat.span, format_args!("levelmod does not model {caveat}"));
            let kind = caveat.text.split('`').next().unwrap_or_default();
            case.add(None, note.help("the numbers leave it out").caused_by(kind), report);
        }
        names::look_alikes(&case.resolved)
            .into_iter()
            .for_each(|finding| case.add(None, finding, report));
        falls.check(&mut case, report);
        seams::check(&case, report);
        thresholds::check(&mut case, report);
        idle.check(&mut case, report);
    }
    for effect in 0..model.rules.effects.len() {
        check_effect(model, effect, dice, &mut idle, report);
    }
    falls.finish(report);
    idle.finish(report);
    names::check_inputs(model, report);
    odd_one_out::check(model, report);
    model
        .rules
        .expectations
        .iter()
        .for_each(|expectation| expect::check(model, expectation, dice, report));
}

/// An effect need not suit every entity that it reaches, but it must suit one.
fn check_effect(
    model: &Model,
    effect: usize,
    dice: Dice,
    idle: &mut idle::Idle,
    report: &mut Report,
) {
    let Some((name, _)) =
        model.rules.effects.get_index(effect).filter(|(_, it)| it.item.of.is_empty())
    else {
        return;
    };
    let setup = Setup {
        with: vec![With { name: name.clone(), level: None }],
        is_traced: true,
        ..Setup::default()
    };
    let (mut first_errors, mut suits_one) = (None, false);
    for subject in
        model.reached(effect).filter(|&subject| model.is_shown(subject)).take(ENTITIES_PER_EFFECT)
    {
        match Case::new(model, subject, &setup, dice) {
            Ok(mut case) => {
                suits_one |= case
                    .table
                    .program
                    .stats
                    .iter()
                    .flat_map(|it| &it.steps)
                    .any(eval::TracedStep::is_from_effect);
                report.extend(case.faults());
                thresholds::check_integers(&case, report);
                idle.check_modifiers(&mut case);
            }
            Err(errors) => _ = first_errors.get_or_insert(errors),
        }
    }
    report.extend(first_errors.filter(|_| !suits_one).into_iter().flatten());
}

/// The diagnostics less the warnings and notes that the caller, a file or an entity allows.
pub fn without_allowed(
    mut diagnostics: Vec<Diagnostic>,
    model: &Model,
    allowed: &[String],
) -> Vec<Diagnostic> {
    let is_allowed = |Diagnostic { code, span, subjects, .. }: &Diagnostic| {
        allowed.iter().any(|name| name == code.name)
            || model
                .rules
                .allowed
                .iter()
                .any(|name| name.text == code.name && name.span.file == span.file)
            || !subjects.is_empty()
                && subjects
                    .iter()
                    .all(|name| model.find(name).is_some_and(|it| model.allows(it, code.name)))
    };
    diagnostics.retain(|diagnostic| diagnostic.is_error() || !is_allowed(diagnostic));
    diagnostics
}

/// Every level of a closed range, or else those up to the last that is shown.
fn levels_to_check(resolved: &Resolved) -> Result<Vec<f64>, Box<Diagnostic>> {
    let shown = resolved.rows(None)?;
    let LevelRange { first, last } = resolved.levels;
    let last = if last.is_finite() { last } else { shown.last().copied().unwrap_or(first) };
    let all = LevelRange::new(first, last);
    if all.count() <= limits::LEVELS as f64 {
        resolved.rows(Some(&LevelList::from(all)))
    } else {
        Ok(shown)
    }
}

/// One subject with all its stats computed at all its levels.
struct Case<'m> {
    model: &'m Model,
    subject: Subject,
    setup: &'m Setup,
    dice: Dice,
    resolved: Resolved<'m>,
    machine: Machine,
    table: StatTable,
}

impl<'m> Case<'m> {
    fn new(
        model: &'m Model,
        subject: Subject,
        setup: &'m Setup,
        dice: Dice,
    ) -> Result<Self, Vec<Diagnostic>> {
        let resolved = model.resolve(subject, setup);
        let mut machine = model.machine(subject, setup, dice)?;
        let levels = levels_to_check(&resolved).map_err(|error| vec![*error])?;
        let stats = (0..machine.program().stats.len()).collect();

        let table = StatTable::new(&mut machine, levels, stats);
        Ok(Self { model, subject, setup, dice, resolved, machine, table })
    }

    /// A helper stat's fault counts only where a shown stat reads it.
    fn faults(&self) -> impl Iterator<Item = Diagnostic> {
        self.table.faults.iter().filter_map(|(stat, level, fault)| {
            let stat = Some(&self.table.program.stats[*stat]).filter(|stat| !stat.is_hidden)?;
            Some(fault.as_in_game(self.resolved.name, stat, *level))
        })
    }

    /// Adds a finding on this subject, unless it or the stat allows it.
    fn add(&self, stat: Option<&StatPlan>, finding: Diagnostic, report: &mut Report) {
        report.extend(self.unless_allowed(stat, finding));
    }

    fn unless_allowed(&self, stat: Option<&StatPlan>, finding: Diagnostic) -> Option<Diagnostic> {
        (!self.allows(stat, finding.code.name)).then(|| finding.about(self.resolved.name))
    }

    fn allows(&self, stat: Option<&StatPlan>, code: &str) -> bool {
        let rule = stat.and_then(|stat| self.resolved.stats.get(&*stat.name));
        self.model.allows(self.subject, code)
            || rule.is_some_and(|rule| rule.options.allowed.contains(&code))
            || self
                .model
                .rules
                .allowed
                .iter()
                .any(|name| name.text == code && name.span.file == self.resolved.span.file)
    }

    /// "`hp` of `soldier`", with the effect that is being tried.
    fn describe(&self, stat: &StatPlan) -> String {
        let with = self.setup.with.iter().map(|with| &with.name);
        let with = if self.setup.with.is_empty() {
            String::new()
        } else {
            format!(" with {}", words::list(with))
        };
        format!("`{}` of `{}`{with}", stat.name, self.resolved.name)
    }
}
