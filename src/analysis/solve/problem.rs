//! What a search is for: the goals, and the inputs that may move.

use std::collections::HashSet;

use super::Task;
use super::unknown::{Axis, Unknown, given_twice};
use crate::analysis::select::Selection;
use crate::analysis::{Terms, cell_formulas, goals};
use crate::base::parallel::Workers;
use crate::base::{limits, number};
use crate::diagnostic::{Diagnostic, Problems, Refusal, Span};
use crate::eval::{
    self, Changes, Draws, Given, GivenKind, Machine, Place, PlacesRead, Setup, Subject, Target,
};
use crate::lint::expect::{GoalResult, Goals, Unit};

/// How many of a matchup's combinations are searched for a goal that rests on the seed.
const MOST_BOUNDED: usize = 5_000;

pub struct Problem<'a> {
    pub selection: &'a Selection<'a>,
    pub goals: Goals,
    /// How the goals stand before the search. An answer must not lose any of their members.
    pub before: Vec<GoalResult>,
    pub axes: Vec<Axis>,
    /// The selection's, and a setting for each axis.
    pub changes: Changes,
}

impl<'a> Problem<'a> {
    pub fn new(
        selection: &'a Selection,
        task: &Task,
        workers: Workers,
        problems: &mut Problems,
    ) -> Result<Self, Refusal> {
        let goals = goals::of(selection, task.goals)?;
        if goals.list.is_empty() {
            let that = selection.terms().goal;
            let message =
                format!("there is no goal: no `{that}`, and no expectation for these entities");
            let help = format!(
                "say what should hold, as in `{that} 'hp >= 100'`, or write it under `expect`"
            );
            return Err(Refusal::unknown(message, help));
        }
        let changes = selection.setup.changes.clone();
        let before = goals::results(selection, &goals, &changes, workers);
        if let Some(broken) = before.iter().find(|result| result.is_broken) {
            return Err(refusal(broken.errors.clone().finish(), selection.terms()));
        }
        if goals.units.is_empty() {
            return Err(selection.no_such_levels());
        }
        let mut problem = Self { selection, goals, before, axes: Vec::new(), changes };
        problem.add_axes(task.unknowns, problems)?;
        Ok(problem)
    }

    /// How the goals stand on all their rows. `values` are those of the axes.
    pub fn results(&self, values: &[f64], workers: Workers) -> Vec<GoalResult> {
        let mut results =
            goals::results(self.selection, &self.goals, &self.changes_for(values), workers);
        for (result, before) in results.iter_mut().zip(&self.before) {
            let lost =
                result.rowless.iter().filter(|(subject, _)| !before.rowless.contains_key(subject));
            if let Some((&subject, &unit)) = lost.min() {
                let name = eval::full_name(self.selection.model(), subject).into();
                let reason = "with these inputs it has no level left to be tested at".into();
                let level = self.goals.units[unit].rows.levels[0];
                result.fail_whole(name, (unit, subject), level, reason);
            }
        }
        results
    }

    /// Whether a goal that holds with these values may fail for another seed.
    pub fn rests_on_seed(&self, values: &[f64]) -> bool {
        let Selection { dice, project, .. } = self.selection;
        let changes = self.changes_for(values);
        let may_fail = |unit: &Unit, subject| {
            let machine =
                Machine::of(project.model(), subject, &self.setup(unit, &changes), *dice).ok()?;
            let goals = machine.program().conditions.iter().map(|goal| goal.holds);
            let goals = Vec::from_iter(goals.filter(|&goal| machine.instance().is_random(goal)));
            let bounds =
                (!goals.is_empty()).then(|| eval::bounds(&machine, &unit.rows.levels, &goals));
            Some(bounds?.iter().flatten().any(|it| !it.is_known() || it.holds(0.0)))
        };
        let has_doubt = |unit: &Unit| {
            let mut subjects = project.model().combinations(unit.rows.subject).take(MOST_BOUNDED);
            subjects.any(|subject| may_fail(unit, subject) == Some(true))
        };
        matches!(dice.once, Draws::Seeded | Draws::Once) && self.goals.units.iter().any(has_doubt)
    }

    /// Whether the entity had rows before the search began.
    pub fn had_rows(&self, unit: &Unit, subject: Subject) -> bool {
        !self.before[unit.goals[0]].rowless.contains_key(&subject)
    }

    pub fn setup(&self, unit: &Unit, changes: &Changes) -> Setup {
        self.goals.setup(&unit.goals, &self.selection.setup, changes)
    }

    /// `values` are those of the axes.
    pub fn changes_for(&self, values: &[f64]) -> Changes {
        let mut changes = self.changes.clone();
        for (axis, &value) in self.axes.iter().zip(values) {
            changes.set(axis.setting, value);
        }
        changes
    }

    /// Adds an axis for each unknown, along the one definition that it means.
    fn add_axes(&mut self, unknowns: &[Unknown], problems: &mut Problems) -> Result<(), Refusal> {
        let (project, mut taken) = (self.selection.project, HashSet::new());
        for (unknown, read) in unknowns.iter().zip(self.places_read(unknowns)?) {
            let unknown = unknown.narrowed(&read, project)?;
            if !unknown.target.written.iter().all(|written| taken.insert(written.place)) {
                return Err(given_twice(&unknown.name));
            }
            let mut axis = unknown.axis(&mut self.changes);
            axis.present = axis.present.or_else(|| self.first_value_of(&axis.target));
            if read.is_empty() {
                problems.warn(format_args!("no goal depends on `{}`, so it stays", unknown.name));
                axis.hold();
            }
            self.axes.push(axis);
        }
        Ok(cell_formulas::follow(project, &mut self.changes, self.selection.wanted_of_cells())?)
    }

    /// For each unknown, those of its places that some goal depends on.
    fn places_read(&self, unknowns: &[Unknown]) -> Result<Vec<HashSet<Place>>, Refusal> {
        let (model, mut changes) = (self.selection.model(), self.selection.setup.changes.clone());
        let first = changes.len();
        for Unknown { target, range, .. } in unknowns {
            target.set(&mut changes, range.low);
        }
        let (project, mut followers) = (self.selection.project, HashSet::new());
        cell_formulas::follow(project, &mut changes, self.selection.wanted_of_cells())?;
        let unknown_at = |place| changes.setting_of(place)?.checked_sub(first);
        let mut unread = changes.places().filter_map(unknown_at).count();
        let (mut found, mut read) = (vec![HashSet::new(); unknowns.len()], PlacesRead::default());
        for unit in &self.goals.units {
            let setup = self.setup(unit, &changes);
            // Any outfit's program has the places of all the gear.
            let all = 0..model.count(unit.rows.subject).min(limits::ENTITIES);
            let entities = goals::with_judge(self.selection, &self.goals, |it| {
                Vec::from_iter(it.entities(unit, all))
            });
            for subject in entities {
                let Ok(instance) = eval::compile_as_written(model, subject, &setup) else {
                    continue;
                };
                read.add(&instance, instance.program().conditions.iter().map(|it| it.holds));
                for place in read.places.drain() {
                    followers.extend(changes.is_follower(place).then_some(place));
                    unread -=
                        usize::from(unknown_at(place).is_some_and(|it| found[it].insert(place)));
                }
                if unread == 0 {
                    return Ok(found);
                }
            }
        }
        if !followers.is_empty() {
            for place in cell_formulas::places_behind(project, &followers) {
                if let Some(unknown) = unknown_at(place) {
                    found[unknown].insert(place);
                }
            }
        }
        Ok(found)
    }

    /// What an input or a stat is in the first row that has it, or else its first written number.
    fn first_value_of(&self, target: &Target) -> Option<f64> {
        let Given { name, kind, owner, .. } = &target.given;
        let in_unit = |unit: &Unit| {
            let setup = self.setup(unit, &self.selection.setup.changes);
            let mut machine =
                Machine::of(self.selection.model(), unit.rows.subject, &setup, self.selection.dice)
                    .ok()?;
            let program = machine.program().clone();
            let reg = match kind {
                GivenKind::Stat => program.stats[program.stat(name)?].value,
                _ => program.input(name)?,
            };
            let value = machine.at(*unit.rows.levels.first()?).get(reg);
            let is_owner = owner.as_ref().is_none_or(|owner| owner == machine.name());
            (is_owner && value.is_finite()).then(|| number::significant(value, 12))
        };
        let written = || target.inherited.iter().chain(&target.written).find_map(|it| it.number);
        self.goals.units.iter().find_map(in_unit).or_else(written)
    }
}

/// An error in a formula from the command line is a wrong call.
fn refusal(errors: Vec<Diagnostic>, terms: &Terms) -> Refusal {
    match errors.iter().find(|error| error.span.file == Span::NOWHERE.file) {
        Some(error) => Refusal::unknown(
            format_args!("in `{}`, {}", terms.goal, error.message),
            error.help.as_deref().unwrap_or_default(),
        ),
        None => Refusal::Faults(errors),
    }
}
