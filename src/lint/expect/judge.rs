//! The one judge of whether a goal holds, for `check`, `solve` and `tune` alike.
//!
//! It computes every row just as `eval` would.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;

use itertools::Itertools;

use super::draws;
use super::goal::{Goal, Goals, Rows, Unit};
use super::result::{FAULT, Failure, GoalResult, Offender, Side};
use super::suspects::Suspects;
use crate::base::limits;
use crate::base::parallel::{CELLS_PER_BATCH, Workers};
use crate::base::progress::Silent;
use crate::diagnostic::{Diagnostic, codes};
use crate::eval::{
    self, Changes, CombinationRunner, Condition, ConditionDistance, Dice, FaultKind, Machine,
    Model, NamePattern, Reg, Search, Setup, Subject, Subset,
};
use crate::lint::outfits;

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub model: &'a Model,
    pub goals: &'a Goals,
    /// What the caller adds to the rules.
    pub setup: &'a Setup,
    pub dice: Dice,
    /// Whether the caller asks about that entity, or that combination of a matchup.
    pub is_selected: &'a (dyn Fn(Subject) -> bool + Sync),
    pub most_offenders: usize,
    /// Whether to ask of random values if they hold for every draw.
    pub tries_all_draws: bool,
}

impl<'a> Judge<'a> {
    /// A result for each goal, under these numbers. The steps of `workers.progress` are rows.
    pub fn results(&self, changes: &Changes, workers: Workers) -> Vec<GoalResult> {
        let mut parts = Vec::new();
        for (index, Unit { rows, .. }) in self.goals.units.iter().enumerate() {
            let (count, step) =
                (rows.tried(self.model), CELLS_PER_BATCH.div_ceil(rows.levels.len().max(1)));
            parts.extend(
                (0..count).step_by(step).map(|start| (index, start..count.min(start + step))),
            );
        }
        let mut results = Vec::from_iter(self.goals.list.iter().map(|goal| goal.start.clone()));
        let work = |(index, combinations): &(usize, Range<usize>)| {
            let unit = &self.goals.units[*index];
            workers
                .progress
                .advance(combinations.len() * unit.rows.levels.len() * unit.goals.len());
            let combinations =
                if workers.progress.is_cancelled() { 0..0 } else { combinations.clone() };
            if outfits::is_searched(self.model, unit.rows.subject) {
                return (unit, vec![self.search(*index, changes)]);
            }
            (unit, self.judge_part(*index, self.entities(unit, combinations), changes))
        };
        let Ok(()) =
            workers.in_order(&parts, self.rows() / parts.len().max(1), work, |(unit, of_part)| {
                for (&goal, result) in unit.goals.iter().zip(of_part) {
                    results[goal].absorb(result);
                    self.make_room(&mut results[goal]);
                }
                Ok::<_, Infallible>(())
            });
        for result in &mut results {
            result.keep_the_worst(self.most_offenders);
            // A goal that suits nobody is mistyped, and no lack of some entity's.
            if result.members == 0 && !result.is_broken && !result.untested.is_empty() {
                let first = std::mem::take(&mut result.untested).into_values().take(1);
                result.fail_with(first.collect());
            }
        }
        results
    }

    /// How many rows all goals have together, at the most.
    pub fn rows(&self) -> usize {
        let rows = |it: &Unit| it.rows.tried(self.model) * it.rows.levels.len() * it.goals.len();
        self.goals.units.iter().map(rows).sum()
    }

    /// The entities that the unit is tested on, among those of its subject that have these indexes.
    pub fn entities(
        &self,
        unit: &Unit,
        indexes: Range<usize>,
    ) -> impl Iterator<Item = Subject> + use<'a> {
        let (Self { model, is_selected, .. }, subject) = (*self, unit.rows.subject);
        let pattern = self.goals.list[unit.goals[0]].pattern.as_ref();
        let pattern = pattern.and_then(|pattern| eval::pattern_within(model, subject, pattern));
        model.combinations_in(subject, indexes).filter(move |&it| {
            is_selected(it) && pattern.as_ref().is_none_or(|pattern| pattern.matches(model, it))
        })
    }

    /// Judges the one goal of a large matchup on those combinations that bounds do not clear.
    fn search(&self, index: usize, changes: &Changes) -> GoalResult {
        let (Self { model, dice, .. }, unit) = (*self, &self.goals.units[index]);
        let (&Rows { subject, ref levels, .. }, goal) =
            (&unit.rows, &self.goals.list[unit.goals[0]]);
        let pattern = goal.pattern.as_ref().and_then(|it| eval::pattern_within(model, subject, it));
        let subset = &Subset::new(model, subject, pattern.iter().map(NamePattern::outline), &[]);
        let is_tested = &|it| {
            (self.is_selected)(it)
                && pattern.as_ref().is_none_or(|pattern| pattern.matches(model, it))
        };
        let setup = &self.goals.setup(&unit.goals, self.setup, changes);
        let mut runner = CombinationRunner::new(model, subject, setup, dice, levels.clone()).ok();
        let fails = &mut |combination, level| match runner.as_mut().map(|it| it.go_to(combination))
        {
            Some(Ok((machine, rows))) => {
                let holds = machine.program().conditions[0].holds;
                rows.contains(&level) && !machine.at(level).get(holds).is_normal()
            }
            _ => true,
        };
        let mut suspects =
            Suspects { is_tested, fails, found: BTreeSet::new(), failing: BTreeSet::new() };
        let search = Search {
            model,
            subject,
            setup,
            dice,
            subset,
            levels,
            bounds_wearers: false,
            progress: &Silent,
        };
        let outcome = search.run(&mut suspects, None);

        let all = (0..subset.len().min(limits::COMBINATIONS)).map(|it| subset.nth(subject, it));
        let tried = all.filter(|&it| is_tested(it)).take(1).chain(suspects.found.iter().copied());
        let mut result = self.judge_part(index, tried.dedup(), changes).remove(0);
        if result.members > 0 {
            (result.members, result.rows) =
                (subset.len(), subset.len().saturating_mul(levels.len()));
        }
        (result.range, result.may_fail_more) = (None, suspects.are_enough() || outcome.is_err());
        if result.may_fail_more && result.failing_rows == 0 {
            result.fail_with(vec![eval::too_many_combinations(
                model,
                subject,
                limits::COMBINATIONS,
                "bounds do not settle this goal",
            )]);
        }
        result
    }

    /// A result for each of the unit's goals.
    fn judge_part(
        &self,
        index: usize,
        mut entities: impl Iterator<Item = Subject>,
        changes: &Changes,
    ) -> Vec<GoalResult> {
        let unit = &self.goals.units[index];
        let mut results = vec![GoalResult::default(); unit.goals.len()];
        let setup = self.goals.setup(&unit.goals, self.setup, changes);
        let levels = unit.rows.levels.clone();
        let mut runner = match CombinationRunner::new(
            self.model,
            unit.rows.subject,
            &setup,
            self.dice,
            levels,
        ) {
            Ok(runner) => runner,
            Err(errors) => {
                if let Some(subject) = entities.next() {
                    self.add_errors(&mut results, (index, subject), &errors);
                }
                return results;
            }
        };
        let program = runner.machine().program().clone();
        let mut tests = Vec::new();
        for (&goal, condition) in unit.goals.iter().zip(&program.conditions) {
            let goal = &self.goals.list[goal];
            tests.push(Test { goal, condition, compared: compared(condition), distance: None });
        }
        let regs = tests
            .iter()
            .flat_map(|it| [it.condition.holds, it.compared.map_or(it.condition.holds, |it| it.1)]);
        let (regs, mut values) = (Vec::from_iter(regs), Vec::new());
        for subject in entities {
            let (machine, levels) = match runner.go_to(subject) {
                Ok((_, [])) if !unit.rows.levels.is_empty() => {
                    results.iter_mut().for_each(|result| _ = result.rowless.insert(subject, index));
                    continue;
                }
                Ok(found) => found,
                Err(errors) => {
                    self.add_errors(&mut results, (index, subject), &errors);
                    continue;
                }
            };
            values.resize(regs.len() * levels.len(), 0.0);
            machine.fill(levels, regs.iter().copied(), &mut values);
            for (column, (test, result)) in tests.iter_mut().zip(&mut results).enumerate() {
                let (holds, compared) = values[2 * column * levels.len()..].split_at(levels.len());
                self.judge_entity(test, machine, (index, subject), (levels, holds), result);
                let ends =
                    compared[..levels.len()].iter().copied().filter(|it| it.is_finite()).minmax();
                if let Some(((text, _), ends)) = test.compared.zip(ends.into_option()) {
                    let ends = <[f64; 2]>::from(ends);
                    result.widen_range(ends, || Side::new(machine, text.to_string(), ends[0]));
                }
            }
        }
        results
    }

    fn add_errors(
        &self,
        results: &mut [GoalResult],
        (unit, subject): (usize, Subject),
        errors: &[Diagnostic],
    ) {
        let (Unit { rows, goals }, name) =
            (&self.goals.units[unit], eval::full_name(self.model, subject));
        for (&goal, result) in goals.iter().zip(results) {
            if self.goals.list[goal].is_lacking(errors) {
                result.add_untested(&name, errors[0].clone());
                continue;
            }
            let reason = errors.first().map(|error| error.message.clone()).unwrap_or_default();
            let level = rows.levels.first().copied().unwrap_or_default();
            result.fail_whole(name.to_string(), (unit, subject), level, reason);
            result.fail_with(errors.into());
            self.make_room(result);
        }
    }

    /// Adds one entity's rows to the result. `holds` is the goal's value at each of `levels`.
    fn judge_entity(
        &self,
        test: &mut Test,
        machine: &mut Machine,
        (unit, subject): (usize, Subject),
        (levels, holds): (&[f64], &[f64]),
        result: &mut GoalResult,
    ) {
        let (reg, that) = (test.condition.holds, &test.goal.that);
        let Rows { last_shown, covered_to, .. } = self.goals.units[unit].rows;
        let (mut skipped, mut untrue, mut faulty) = (Vec::new(), Vec::new(), Vec::new());
        for (&level, &value) in levels.iter().zip(holds) {
            if value == 0.0 {
                untrue.push(level);
            } else if value.is_finite() {
                continue;
            } else if needs_value(machine, reg, level, last_shown) {
                faulty.push(level);
            } else {
                skipped.push(level);
            }
        }
        let tested = || {
            levels
                .iter()
                .copied()
                .filter(|it| skipped.binary_search_by(|other| other.total_cmp(it)).is_err())
        };
        let Some(last) = tested().next_back() else {
            return result.add_untested(machine.name(), never_tested(test.goal, machine));
        };
        if let Some(covered_to) = covered_to {
            result.reach_at_most(machine.name(), last.min(covered_to));
        }
        let (failures, is_approximate) = test.misses(machine, &untrue);
        result.is_approximate |= is_approximate;
        result.members += 1;
        result.rows += levels.len() - skipped.len();
        result.failing_rows += failures.len() + faulty.len();
        result.miss += failures.iter().map(|(_, miss)| miss * miss).sum::<f64>();
        result.miss += FAULT * FAULT * faulty.len() as f64;
        result.has_faults |= !faulty.is_empty();

        let mut sides = Vec::new();
        let (worst_level, miss, reason, kind) = if let Some(&level) = faulty.first() {
            let fault = eval::trace_fault(machine, reg, level);
            let error = fault.diagnostic(machine.name(), "this expectation", that.span, level);
            let error = error.covering(faulty.iter().copied());
            (level, FAULT, fault.message, Failure::Fault(error.into()))
        } else if let Some(&(level, miss)) = failures.iter().min_by(|a, b| b.1.total_cmp(&a.1)) {
            sides = Side::all(machine, test.condition, level);
            (
                level,
                miss,
                String::new(),
                Failure::False { is_random: machine.instance().is_random(reg) },
            )
        } else {
            if self.tries_all_draws && machine.instance().is_random(reg) {
                let levels = Vec::from_iter(tested());
                result.of_all_draws.push(draws::verdict(that, test.condition, machine, &levels));
            }
            return self.make_room(result);
        };
        if faulty.is_empty() {
            faulty.extend(failures.iter().map(|&(level, _)| level));
        }
        let ends = [faulty[0], faulty[faulty.len() - 1]];
        let (entity, count, levels) =
            (machine.name().into(), faulty.len(), faulty.into_iter().collect());
        result.failing_members += 1;
        result.offenders.push(Offender {
            entity,
            subject,
            unit,
            levels,
            ends,
            count,
            worst_level,
            miss,
            reason,
            sides,
            kind,
        });
        self.make_room(result);
    }

    fn make_room(&self, result: &mut GoalResult) {
        if result.offenders.len().max(result.of_all_draws.len()) > 2 * self.most_offenders {
            result.keep_the_worst(self.most_offenders);
        }
    }
}

/// Whether it is a fault that a goal has no value at the level. It is none where `previous` has no
/// value, or past the levels that an endless entity shows.
pub fn needs_value(machine: &mut Machine, holds: Reg, level: f64, last_shown: Option<f64>) -> bool {
    last_shown.is_none_or(|last| level <= last)
        && eval::trace_fault(machine, holds, level).kind != FaultKind::NoValue
}

fn never_tested(goal: &Goal, machine: &Machine) -> Diagnostic {
    let (name, levels) = (machine.name(), &machine.program().levels);
    let message = format!("this is never tested: `{name}` has no level at which it has a value");
    let error = codes::UNREACHABLE_LEVEL.error(goal.that.span, message);
    error.help(format_args!("its levels are {levels}"))
}

/// One goal in one program.
struct Test<'a> {
    goal: &'a Goal,
    condition: &'a Condition,
    /// The one thing that it compares with numbers, if it has one.
    compared: Option<(&'a str, Reg)>,
    /// It is made for the first row that fails.
    distance: Option<ConditionDistance>,
}

impl Test<'_> {
    /// Those of the `untrue` levels that fail, each with its miss, and whether the others nearly hold.
    fn misses(&mut self, machine: &mut Machine, untrue: &[f64]) -> (Vec<(f64, f64)>, bool) {
        let mut failures = Vec::new();
        if untrue.is_empty() {
            return (failures, false);
        }
        let (holds, is_tolerant) = (self.condition.holds, self.goal.is_tolerant());
        let distance = self.distance.get_or_insert_with(|| {
            ConditionDistance::new(machine.program(), holds, is_tolerant, None)
        });
        machine.each_level(untrue, |row, frame| {
            let (mut is_near, mut squares) = (is_tolerant, 0.0);
            for miss in distance.misses(frame) {
                is_near &= miss.holds;
                squares += miss.by * miss.by;
            }
            failures.extend((!is_near).then(|| (untrue[row], squares.sqrt().min(FAULT))));
        });
        let is_approximate = failures.len() < untrue.len();
        (failures, is_approximate)
    }
}

fn compared(condition: &Condition) -> Option<(&str, Reg)> {
    let sides = condition.comparisons.iter().flat_map(|comparison| &comparison.sides);
    let sides = sides.filter_map(|(text, reg)| Some((text.as_deref()?, *reg)));
    sides.dedup_by(|a, b| a.0 == b.0).exactly_one().ok()
}
