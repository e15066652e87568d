//! The few rows that a search tries its inputs on.

use indexmap::IndexMap;

use super::goals::Goals;
use super::survey::{FAULT, Survey};
use super::unknown::Axis;
use crate::eval::{
    Dice, FaultKind, Gauge, Instance, Machine, Parameter, Rebinder, Source, Subject,
};

pub struct Sample {
    /// By unit and entity.
    probes: IndexMap<(usize, Subject), Probe>,
    /// Those of all probes.
    levels: Vec<f64>,
    /// Where the axes start among the setup's given numbers.
    first_given: usize,
    dice: Dice,
    /// For each goal, whether it counts.
    pub counts: Vec<bool>,
}

/// One entity, ready to take other inputs.
struct Probe {
    original: Instance,
    machine: Machine,
    /// Each with its goal.
    gauges: Vec<(usize, Gauge)>,
    /// Rising.
    levels: Vec<f64>,
    /// For each level, the places of the gauges that have a value there.
    rows: Vec<Vec<usize>>,
}

/// How some inputs fare.
pub struct Score {
    pub holds: bool,
    /// One for each part of each goal in each row.
    pub misses: Vec<f64>,
}

impl Sample {
    pub fn new(goals: &Goals) -> Self {
        let (first_given, dice) = (goals.selection.setup.given.len(), goals.selection.dice);
        Self {
            probes: IndexMap::new(),
            levels: Vec::new(),
            first_given,
            dice,
            counts: vec![true; goals.list.len()],
        }
    }

    pub fn has_equality(&self) -> bool {
        self.probes.values().flat_map(|probe| &probe.gauges).any(|(_, gauge)| gauge.has_equality())
    }

    /// Says whether any of the survey's worst rows is new to it.
    pub fn add_worst(&mut self, goals: &Goals, survey: &Survey) -> bool {
        let mut has_grown = false;
        for offender in survey.offenders() {
            let key = (offender.unit, offender.subject);
            if !self.probes.contains_key(&key) {
                self.probes.extend(Probe::new(goals, key).map(|probe| (key, probe)));
            }
            for level in offender.levels {
                has_grown |= self.probes.get_mut(&key).is_some_and(|probe| probe.add_row(level));
                self.levels.extend((!self.levels.contains(&level)).then_some(level));
            }
        }
        has_grown
    }

    /// `values` are those of the axes.
    pub fn score(&mut self, values: &[f64]) -> Score {
        let first_given = self.first_given;
        let mut rebinder =
            Rebinder::new(|parameter: &Parameter, _: Option<&str>, value| match parameter.source {
                Source::Given(place) if place >= first_given => values[place - first_given],
                _ => value,
            });
        let mut score = Score { holds: true, misses: Vec::new() };
        for probe in self.probes.values_mut() {
            let is_sound = probe.machine.rebind(&probe.original, &mut rebinder).is_some();
            rebinder.compute_groups(&self.levels, self.dice);
            probe.add_misses(is_sound, &self.counts, &mut score);
        }
        score
    }
}

impl Probe {
    fn new(goals: &Goals, (unit, subject): (usize, Subject)) -> Option<Self> {
        let own_goals = &goals.units[unit].goals;
        // A formula may refuse some values, such as a fraction for a number of decimals.
        let compile = |value_of: fn(&Axis) -> f64| {
            let values: Vec<_> = goals.axes.iter().map(value_of).collect();
            goals.model().instance(subject, &goals.setup(own_goals, Some(&values))).ok()
        };
        let original = compile(|axis| axis.target.number().unwrap_or(axis.start()))
            .or_else(|| compile(|axis| axis.value_at(0.0)))?;
        let searched = goals.selection.setup.given.len()..usize::MAX;
        let conditions = original.program().conditions.iter();
        let gauges = conditions.map(|it| Gauge::moving(&original, it.holds, &searched));
        Some(Self {
            gauges: own_goals.iter().copied().zip(gauges).collect(),
            machine: Machine::new(original.clone(), goals.selection.dice),
            original,
            levels: Vec::new(),
            rows: Vec::new(),
        })
    }

    /// Says whether it is new.
    fn add_row(&mut self, level: f64) -> bool {
        let Err(row) = self.levels.binary_search_by(|it| it.total_cmp(&level)) else {
            return false;
        };
        let mut machine = Machine::new(self.original.clone(), self.machine.dice());
        let conditions = &self.original.program().conditions;
        let has_value = |&place: &usize| {
            let holds = conditions[place].holds;
            !machine.at(level).get(holds).is_nan()
                || machine.fault(holds, level).kind != FaultKind::NoValue
        };
        self.rows.insert(row, (0..conditions.len()).filter(has_value).collect());
        self.levels.insert(row, level);
        true
    }

    fn add_misses(&mut self, is_sound: bool, counts: &[bool], score: &mut Score) {
        let is_matchup = !self.original.sides.is_empty();
        let mut faults = Vec::new();
        self.machine.each_level(&self.levels, |row, frame| {
            for &place in &self.rows[row] {
                let (goal, gauge) = &mut self.gauges[place];
                for miss in counts[*goal].then(|| gauge.misses(frame)).into_iter().flatten() {
                    if miss.by.is_nan() || !is_sound {
                        faults.push((score.misses.len(), row));
                    } else {
                        score.holds &= miss.holds;
                    }
                    score.misses.push(miss.by.clamp(-FAULT, FAULT));
                }
            }
        });
        for (place, row) in faults {
            // An input that moves a role's level can take a row away, which is no fault.
            let is_gone =
                is_sound && is_matchup && self.machine.missing_row(self.levels[row]).is_some();
            score.misses[place] = if is_gone { 0.0 } else { FAULT };
            score.holds &= is_gone;
        }
    }
}
