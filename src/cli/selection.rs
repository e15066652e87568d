//! `SELECT`: which entities, stats and levels a command is about, and their tables.

use indexmap::IndexSet;

use super::args::Select;
use super::session::{Focus, Session};
use super::{Outcome, Stop};
use crate::base::number::Shortest;
use crate::base::{glob, limits, parallel, words};
use crate::diagnostic::{Diagnostic, Severity, Span, codes, past_limit};
use crate::eval::{Dice, Given, Machine, Model, Resolved, Setup, Show, StatTable, Subject};
use crate::front::glest;
use crate::ir::LevelList;

/// About how many cells one thread takes on at a time.
const CELLS_PER_BATCH: usize = 50_000;

#[derive(Clone)]
pub struct Selection {
    pub subjects: Vec<Subject>,
    /// Whether `--entity` left any out.
    pub is_narrowed: bool,
    pub setup: Setup,
    pub dice: Dice,
    pub levels: Option<LevelList>,
    pub show: Show,
    stats: Vec<String>,
}

/// How large the selected tables are, known before any is computed.
#[derive(Default)]
pub struct Extent<'m> {
    pub stats: IndexSet<&'m str>,
    pub cells: usize,
}

impl Selection {
    /// Every name must be one that the model has.
    pub fn strict(select: &Select, session: &Session) -> Outcome<Self> {
        let (selection, unknown) = Self::lenient(select, session.model());
        if let Some(error) = unknown.into_iter().next() {
            return Err(session.unknown_name(error));
        }
        if selection.subjects.is_empty() {
            let help = "it needs an entity or a curve; a Reldens monsters' input is run by `levelmod reldens`, and an upgrade needs its faction";
            return Err(session
                .unknown_name(Stop::usage("there is nothing to evaluate in these files", help)));
        }
        selection.remark_on_idle_options(session);
        Ok(selection)
    }

    /// Passes over the names that the model lacks, and gives an error for each.
    pub fn lenient(select: &Select, model: &Model) -> (Self, Vec<Diagnostic>) {
        let (mut unknown, mut subjects) = (Vec::new(), IndexSet::new());
        for pattern in &select.entity {
            let matching = model.matching(pattern);
            unknown
                .extend(matching.is_empty().then(|| model.no_such_entity(pattern, Span::NOWHERE)));
            subjects.extend(matching);
        }
        let subjects: Vec<_> = if select.entity.is_empty() {
            model.shown().collect()
        } else {
            subjects.into_iter().collect()
        };
        let mut setup = Setup::default();
        for with in &select.with {
            match model.check_with(&with.name, Span::NOWHERE) {
                Ok(()) => setup.with.push(with.clone()),
                Err(error) => unknown.push(*error),
            }
        }
        let spelt = |name: &String| {
            let is_own = || {
                subjects.iter().any(|&subject| {
                    model.resolve(subject, &Setup::default()).stats.contains_key(&**name)
                })
            };
            if glest::stat_name(name) == name || is_own() {
                name.clone()
            } else {
                glest::stat_name(name).into()
            }
        };
        setup.given =
            select.base.iter().map(|(stat, value)| Given::base(&spelt(stat), *value)).collect();
        let selection = Self {
            stats: select.stat.iter().map(spelt).collect(),
            is_narrowed: !select.entity.is_empty(),
            dice: Dice::new(select.luck.seed.unwrap_or(0), select.luck.draws),
            levels: select.levels.clone(),
            show: Show::Value,
            subjects,
            setup,
        };
        unknown.extend(
            selection.stats.iter().filter_map(|pattern| selection.unknown_stat(model, pattern)),
        );
        (selection, unknown)
    }

    pub fn at_levels(&self, levels: &[f64]) -> Self {
        Self { levels: Some(levels.iter().copied().collect()), ..self.clone() }
    }

    pub fn of_stats(&self, stats: &[String]) -> Self {
        Self { stats: stats.into(), ..self.clone() }
    }

    pub fn resolved_entities<'m>(&'m self, model: &'m Model) -> impl Iterator<Item = Resolved<'m>> {
        self.subjects.iter().map(|&subject| model.resolve(subject, &self.setup))
    }

    fn unknown_stat(&self, model: &Model, pattern: &str) -> Option<Diagnostic> {
        if self
            .resolved_entities(model)
            .any(|resolved| stats_matching(&resolved, pattern).next().is_some())
        {
            return None;
        }
        let names: IndexSet<_> =
            self.resolved_entities(model).flat_map(|resolved| resolved.stats.into_keys()).collect();
        let error = codes::UNKNOWN_NAME
            .error(Span::NOWHERE, format_args!("no selected entity has a stat `{pattern}`"));
        Some(error.help(words::suggest(pattern, names.iter().copied())))
    }

    /// Such options are allowed, but are more often typos.
    fn remark_on_idle_options(&self, session: &Session) {
        let model = session.model();
        for with in &self.setup.with {
            let uses = |resolved: Resolved| resolved.uses.iter().any(|used| used.name == with.name);
            if !self.resolved_entities(model).any(uses) {
                session.note(format_args!("`{}` acts on none of these entities", with.name));
            }
        }
        for (place, Given { name, .. }) in self.setup.given.iter().enumerate() {
            if let Some(near) = self.name_near(model, name) {
                let message = format!("`--base` adds a new stat `{name}`; did you mean `{near}`?");
                session.console.say(Severity::Warning, message);
            } else if !self.subjects.iter().any(|&subject| self.shows_given(model, subject, place))
            {
                let message = format!("`--base {name}` changes nothing that is shown");
                session.console.say(Severity::Warning, message);
            }
        }
    }

    /// The stat or input that `name` is likely a typo for, unless something has that very name.
    fn name_near(&self, model: &Model, name: &str) -> Option<String> {
        let plain = Setup { with: self.setup.with.clone(), ..Setup::default() };
        let mut names: IndexSet<_> = model.rules.inputs.keys().map(String::as_str).collect();
        for &subject in &self.subjects {
            let resolved = model.resolve(subject, &plain);
            names.extend(resolved.settable_inputs().map(|(name, _)| name));
            names.extend(resolved.stats.keys());
            if names.contains(name) || resolved.targets(name).next().is_some() {
                return None;
            }
        }
        words::nearest(name, names).map(String::from)
    }

    /// Whether the given number at `place` has a part in any of the subject's selected stats.
    fn shows_given(&self, model: &Model, subject: Subject, place: usize) -> bool {
        let Some(stats) = self.stats_of(&model.resolve(subject, &self.setup)) else { return false };
        // An entity with errors has enough said of it.
        let instance = model.instance(subject, &self.setup).ok();
        instance.is_none_or(|instance| instance.linked.depends_on_given(&stats, place))
    }

    /// Which of the entity's stats are selected, unless `--stat` names none of them.
    pub fn stats_of(&self, resolved: &Resolved) -> Option<Vec<usize>> {
        if self.stats.is_empty() {
            return Some(stats_matching(resolved, "*").collect());
        }
        let stats: IndexSet<_> =
            self.stats.iter().flat_map(|pattern| stats_matching(resolved, pattern)).collect();
        (!stats.is_empty()).then(|| stats.into_iter().collect())
    }

    /// The one entity and the one stat that `explain` and `find` are about.
    pub fn cell<'m>(&'m self, model: &'m Model) -> Outcome<(Subject, Resolved<'m>, usize)> {
        let mut holders = self
            .subjects
            .iter()
            .zip(self.resolved_entities(model))
            .filter_map(|(&it, resolved)| Some((it, self.stats_of(&resolved)?, resolved)));
        let (Some((subject, stats, resolved)), None) = (holders.next(), holders.next()) else {
            let names = self.subjects.iter().map(|&subject| model.name(subject));
            return Err(Stop::usage(
                "name one entity with `--entity`",
                format_args!("choose from {}", words::list(names)),
            ));
        };
        match stats[..] {
            [stat] => Ok((subject, resolved, stat)),
            _ => Err(Stop::usage(
                "name one stat with `--stat`",
                format_args!("`{}` has {}", resolved.name, words::list(resolved.stats.keys())),
            )),
        }
    }

    /// Refuses more than `most_cells`, and says which levels are left out because they do not exist.
    pub fn extent<'m>(&'m self, session: &'m Session, most_cells: usize) -> Outcome<Extent<'m>> {
        let (mut extent, mut missing, mut previous) = (Extent::default(), None, None);
        let mut rows = 0;
        for resolved in self.resolved_entities(session.model()) {
            let Some(stats) = self.stats_of(&resolved) else { continue };
            // Thousands of variants share their levels.
            if previous.replace((resolved.levels, resolved.is_fractional, resolved.show))
                != previous
            {
                rows = resolved.rows(self.levels.as_ref()).map_or(0, |rows| rows.len());
                let asked = self
                    .levels
                    .as_ref()
                    .and_then(|asked| asked.expand(resolved.default_ends()))
                    .unwrap_or_default();
                let absent = asked.into_iter().find(|&level| !resolved.has_level(level));
                missing = missing.or(absent.map(|level| (resolved.name, level)));
            }
            extent.stats.extend(
                stats
                    .iter()
                    .filter_map(|&stat| resolved.stats.get_index(stat))
                    .map(|(name, _)| *name),
            );
            extent.cells += rows * stats.len().max(1);
            if extent.cells > most_cells {
                let help = "select fewer with `--entity`, `--stat` or `--levels`; `eval --format csv` takes the most";
                session.fail([
                    past_limit(resolved.span, most_cells, "cells in this command").help(help)
                ]);
                return session.conclude(Focus::Everything).map(|()| extent);
            }
        }
        if let Some((entity, level)) = missing {
            session.note(format_args!(
                "levels that an entity lacks get no row: `{entity}` has no level {}",
                Shortest(level)
            ));
        }
        Ok(extent)
    }

    /// One subject's table, and the machine that computed it.
    pub fn table(
        &self,
        model: &Model,
        subject: Subject,
    ) -> Result<Option<(StatTable, Machine)>, Vec<Diagnostic>> {
        let resolved = model.resolve(subject, &self.setup);
        let Some(stats) = self.stats_of(&resolved) else { return Ok(None) };
        let mut machine = model.machine(subject, &self.setup, self.dice)?;
        let levels = resolved.rows(self.levels.as_ref()).map_err(|error| vec![*error])?;
        let table = StatTable::showing(self.show, &mut machine, levels, stats)
            .map_err(|error| vec![*error])?;
        Ok(Some((table, machine)))
    }

    /// Computes every table on the console's threads. `render` adds each to a batch, and `consume`
    /// gets the batches in order. Faults go to the session.
    pub fn each_table<Batch: Default + Send>(
        &self,
        session: &Session,
        cells: usize,
        render: impl Fn(&mut Batch, StatTable, &mut Machine) + Sync,
        mut consume: impl FnMut(Batch) -> Outcome,
    ) -> Outcome {
        let (model, progress) = (session.model(), &session.console.progress);
        progress.begin("computing", self.subjects.len());
        let size =
            (self.subjects.len() * CELLS_PER_BATCH / cells.max(1)).clamp(1, limits::ENTITIES);
        let work = |(): &mut (), subjects: &&[Subject]| {
            let (mut batch, mut failures, mut unbased) = (Batch::default(), Vec::new(), None);
            for &subject in *subjects {
                match self.table(model, subject) {
                    Ok(Some((table, mut machine))) => {
                        failures
                            .extend((!table.faults.is_empty()).then(|| table.errors().collect()));
                        unbased = unbased.or_else(|| {
                            table
                                .columns()
                                .find(|(it, _)| it.swallows_multiplier)
                                .map(|(it, _)| it.name.clone())
                        });
                        render(&mut batch, table, &mut machine);
                    }
                    table => failures.extend(table.err()),
                }
            }
            progress.advance(subjects.len());
            (batch, failures, unbased)
        };
        let mut first_unbased = None;
        parallel::in_order(
            &Vec::from_iter(self.subjects.chunks(size)),
            (session.console.threads(), 2),
            work,
            |(batch, failures, unbased)| {
                failures.into_iter().for_each(|errors| session.fail(errors));
                first_unbased = first_unbased.take().or(unbased);
                consume(batch)
            },
        )?;
        if let Some(stat) = first_unbased {
            session.note(format_args!(
                "a multiplier has no base to act on; give one, with `--base {stat}=N`"
            ));
        }
        Ok(())
    }
}

/// A hidden stat is selected only by its whole name. A skill's also goes by the part after the dot.
fn stats_matching<'a>(resolved: &'a Resolved, pattern: &'a str) -> impl Iterator<Item = usize> {
    let exact = resolved.stats.get_index_of(pattern).filter(|_| pattern != "*");
    let matches = move |name: &str| {
        glob::matches(pattern, name)
            || name.rsplit_once('.').is_some_and(|(_, last)| last == pattern)
    };
    let shown = resolved.stats.iter().enumerate().filter(move |(_, (name, stat))| {
        exact.is_none() && !stat.options.is_hidden() && matches(name)
    });
    exact.into_iter().chain(shown.map(|(index, _)| index))
}
