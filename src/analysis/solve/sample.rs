//! The few rows that a search tries its inputs on.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::problem::Problem;
use super::unknown::Axis;
use crate::eval::{self, Changes, ConditionDistance, Instance, Machine, Subject};
use crate::lint::expect::{FAULT, GoalResult, needs_value};

pub struct Sample {
    /// By unit and entity.
    probes: IndexMap<(usize, Subject), Probe>,
    /// The levels of all probes.
    levels: Vec<f64>,
    /// With a setting for each axis, and the indexes of those.
    changes: Changes,
    settings: Vec<usize>,
    /// What a probe starts from. A formula may refuse the first, such as a fraction of decimals.
    starts: [Changes; 2],
    /// For each goal, whether it counts.
    pub counts: Vec<bool>,
}

/// One entity, ready to take other inputs.
struct Probe {
    original: Instance,
    machine: Machine,
    /// Each distance, after the index of its goal.
    distances: Vec<(usize, ConditionDistance)>,
    /// Rising.
    levels: Vec<f64>,
    /// For each level, the indices of the distances that have a value there.
    rows: Vec<Vec<usize>>,
    /// If the axes can take its rows away, all its levels. It must keep one of them.
    levels_at_risk: Vec<f64>,
    /// As in its unit's rows.
    last_shown: Option<f64>,
    /// For an `==`, by its level, its goal and its part: whether it has been too low, and too high.
    sides_seen: HashMap<(u64, usize, usize), [bool; 2]>,
}

/// How some inputs fare.
pub struct Score {
    pub holds: bool,
    /// One for each part of each goal in each row.
    pub misses: Vec<f64>,
}

impl Sample {
    pub fn new(problem: &Problem) -> Self {
        let starts: [fn(&Axis) -> f64; 2] =
            [|axis| axis.target.number().unwrap_or(axis.start()), |axis| axis.value_at(0.0)];
        Self {
            probes: IndexMap::new(),
            levels: Vec::new(),
            changes: problem.changes.clone(),
            settings: problem.axes.iter().map(|axis| axis.setting).collect(),
            starts: starts
                .map(|it| problem.changes_for(&Vec::from_iter(problem.axes.iter().map(it)))),
            counts: vec![true; problem.goals.list.len()],
        }
    }

    pub fn has_equality(&self) -> bool {
        self.probes
            .values()
            .flat_map(|probe| &probe.distances)
            .any(|(_, distance)| distance.has_equality())
    }

    /// Whether the goal is one `==` in one row, whose sides have been seen to pass each other.
    pub fn has_stepped_over(&self, goal: usize) -> bool {
        let all = self.probes.values().flat_map(|probe| &probe.sides_seen);
        matches!(all.filter(|((_, of, _), _)| *of == goal).exactly_one(), Ok((_, [true, true])))
    }

    /// Says whether any of the results' worst rows is new to it.
    pub fn add_worst(&mut self, problem: &Problem, results: &[GoalResult]) -> bool {
        let mut has_grown = false;
        for offender in results.iter().flat_map(|result| &result.offenders) {
            let key = (offender.unit, offender.subject);
            if !self.probes.contains_key(&key) {
                self.probes
                    .extend(Probe::new(problem, key, &self.starts).map(|probe| (key, probe)));
                // From a common start, they go on sharing their members and groups.
                for Probe { original, machine, .. } in self.probes.values_mut() {
                    *machine = Machine::new(original.clone(), machine.dice());
                }
            }
            for level in [offender.worst_level].into_iter().chain(offender.ends) {
                has_grown |= self.probes.get_mut(&key).is_some_and(|probe| probe.add_row(level));
                self.levels.extend((!self.levels.contains(&level)).then_some(level));
            }
        }
        has_grown
    }

    /// `values` are those of the axes.
    pub fn score(&mut self, values: &[f64]) -> Score {
        for (&setting, &value) in self.settings.iter().zip(values) {
            self.changes.set(setting, value);
        }
        let mut score = Score { holds: true, misses: Vec::new() };
        for probe in self.probes.values_mut() {
            let is_sound = probe.machine.change(&self.changes).is_ok();
            probe.machine.compute_groups(&self.levels);
            probe.add_misses(is_sound, &self.counts, &mut score);
        }
        score
    }
}

impl Probe {
    fn new(
        problem: &Problem,
        (unit, subject): (usize, Subject),
        starts: &[Changes],
    ) -> Option<Self> {
        let unit = &problem.goals.units[unit];
        let instance = |start| {
            eval::compile(problem.selection.model(), subject, &problem.setup(unit, start)).ok()
        };
        let original = starts.iter().find_map(instance)?;
        let is_searched = |place| {
            problem.changes.setting_of(place) >= Some(problem.axes[0].setting)
                || problem.changes.is_follower(place)
        };
        let (program, is_moved) = (original.program(), original.moved_by(&is_searched));
        let is_tolerant = problem.goals.list[unit.goals[0]].is_tolerant();
        let distances = program
            .conditions
            .iter()
            .map(|it| ConditionDistance::new(program, it.holds, is_tolerant, Some(&is_moved)));
        let is_at_risk = program.roles.iter().any(|role| is_moved[role.level.index()])
            && problem.had_rows(unit, subject);
        let levels_at_risk = if is_at_risk { unit.rows.levels.clone() } else { Vec::new() };
        Some(Self {
            distances: unit.goals.iter().copied().zip(distances).collect(),
            machine: Machine::new(original.clone(), problem.selection.dice),
            original,
            levels: Vec::new(),
            rows: Vec::new(),
            levels_at_risk,
            sides_seen: HashMap::new(),
            last_shown: unit.rows.last_shown,
        })
    }

    /// Says whether it is new.
    fn add_row(&mut self, level: f64) -> bool {
        let Err(row) = self.levels.binary_search_by(|it| it.total_cmp(&level)) else {
            return false;
        };
        let mut machine = Machine::new(self.original.clone(), self.machine.dice());
        let conditions = &self.original.program().conditions;
        let has_value = |&index: &usize| {
            let holds = conditions[index].holds;
            !machine.at(level).get(holds).is_nan() || needs_value(&mut machine, holds, level, None)
        };
        self.rows.insert(row, (0..conditions.len()).filter(has_value).collect());
        self.levels.insert(row, level);
        true
    }

    fn add_misses(&mut self, is_sound: bool, counts: &[bool], score: &mut Score) {
        let is_matchup = !self.original.members.is_empty();
        let mut faults = Vec::new();
        self.machine.each_level(&self.levels, |row, frame| {
            for &index in &self.rows[row] {
                let (goal, distance) = &mut self.distances[index];
                let misses = counts[*goal].then(|| distance.misses(frame)).into_iter().flatten();
                for (part, miss) in misses.enumerate() {
                    if miss.by.is_nan() || !is_sound {
                        faults.push((score.misses.len(), row));
                    } else {
                        score.holds &= miss.holds;
                    }
                    if miss.is_gap && is_sound && !miss.by.is_nan() {
                        let key = (frame.level().to_bits(), *goal, part);
                        self.sides_seen.entry(key).or_default()[usize::from(miss.by > 0.0)] = true;
                    }
                    score.misses.push(miss.by.clamp(-FAULT, FAULT));
                }
            }
        });
        for (index, row) in faults {
            // An input that moves a role's level can take a row away, which is no fault.
            let is_gone = is_sound
                && (is_matchup && self.machine.missing_row(self.levels[row]).is_some()
                    || self.last_shown.is_some_and(|last| self.levels[row] > last));
            score.misses[index] = if is_gone { 0.0 } else { FAULT };
            score.holds &= is_gone;
        }
        if !self.levels_at_risk.is_empty() {
            let mut rows = self.levels_at_risk.clone();
            self.machine.retain_rows(&mut rows);
            let is_lost = rows.is_empty() && self.distances.iter().any(|&(goal, _)| counts[goal]);
            score.misses.push(if is_lost { FAULT } else { 0.0 });
            score.holds &= !is_lost;
        }
    }
}
