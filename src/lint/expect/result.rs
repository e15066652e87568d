//! How one goal stands: the rows that were tried, the worst failures, and what could not be tested.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, Levels, Report};
use crate::eval::{Condition, Machine, Subject};
use crate::ir::NumberFormat;

/// What a fault counts as. It is more than any miss between numbers of a likely size.
pub const FAULT: f64 = 50.0;

#[derive(Clone, Default)]
pub struct GoalResult {
    pub rows: usize,
    pub failing_rows: usize,
    /// How many entities have a row, and how many of them fail.
    pub members: usize,
    pub failing_members: usize,
    /// The search among a matchup's combinations has ended early, so more may fail.
    pub may_fail_more: bool,
    /// The worst of those, the worst first.
    pub offenders: Vec<Offender>,
    /// The sum of the squares of the rows' misses.
    pub miss: f64,
    /// The one thing that the goal compares with numbers, if it has one, at its least; and its most.
    pub range: Option<(Side, f64)>,
    /// Some `==` of a tolerant goal holds only nearly.
    pub is_approximate: bool,
    /// Some rows cannot be computed.
    pub has_faults: bool,
    /// Some entities do not compile, or the goal itself is at fault. Loading may have said why.
    pub is_broken: bool,
    pub errors: Report,
    pub warnings: Vec<Diagnostic>,
    /// What is known of all draws, for the entities whose values are random and hold for this seed.
    pub of_all_draws: Vec<Diagnostic>,
    /// The entities that it cannot be tested on, each with the error for what it lacks.
    pub untested: IndexMap<String, Diagnostic>,
    /// The combinations whose members have no level in common, each with the index of its unit.
    pub rowless: HashMap<Subject, usize>,
    /// Of the entities that have too many levels for all to be tested, the one that was tested least far, and how far.
    pub reach: Option<(String, f64)>,
}

/// An entity for which a goal fails.
#[derive(Clone)]
pub struct Offender {
    pub entity: String,
    pub subject: Subject,
    /// The index of its unit.
    pub unit: usize,
    /// Where it fails, the first and the last of those levels, and how many they are.
    pub levels: Levels,
    pub ends: [f64; 2],
    pub count: usize,
    pub worst_level: f64,
    pub miss: f64,
    /// Why there is no value, if so.
    pub reason: String,
    /// What was compared at the worst level.
    pub sides: Vec<Side>,
    pub kind: Failure,
}

/// One side of a comparison.
#[derive(Clone)]
pub struct Side {
    pub formula: String,
    pub value: f64,
    /// That of the stat which the formula names, if it does just that.
    pub format: NumberFormat,
}

impl Side {
    pub(super) fn new(machine: &Machine, formula: String, value: f64) -> Self {
        let (program, members) = (machine.program(), &machine.instance().members);
        let of_member = || {
            let (role, stat) = formula.split_once('.')?;
            let member = members.get(program.roles.iter().position(|it| it.name == role)?)?;
            Some((&**member.instance.program(), stat))
        };
        let (program, stat) = of_member().unwrap_or((program, &formula));
        let format = program.stat(stat).map(|it| program.stats[it].format).unwrap_or_default();
        Self { formula, value, format }
    }

    /// Those of the first of the condition's comparisons that fails.
    pub(super) fn all(machine: &mut Machine, condition: &Condition, level: f64) -> Vec<Self> {
        let sides = machine.at(level).sides(condition);
        sides.into_iter().map(|(formula, value)| Self::new(machine, formula, value)).collect()
    }

    /// ": `hp` is 12 and `mp` is 3", or nothing if there are none.
    pub fn tell(sides: &[Self], show: impl Fn(&Self) -> String) -> String {
        let told = sides.iter().map(|side| format!("`{}` is {}", side.formula, show(side)));
        let colon = if sides.is_empty() { "" } else { ": " };
        format!("{colon}{}", Vec::from_iter(told).join(" and "))
    }

    pub fn in_full(&self) -> String {
        Shortest(self.value).to_string()
    }
}

#[derive(Clone)]
pub enum Failure {
    False {
        is_random: bool,
    },
    Fault(Box<Diagnostic>),
    /// It has no rows at all.
    Whole,
}

impl GoalResult {
    /// A goal with no rows is not met by being empty.
    pub fn holds(&self) -> bool {
        self.failing_rows == 0 && self.rows > 0 && !self.is_broken
    }

    pub fn has_lost_a_member(&self, before: &Self) -> bool {
        let has_the_same_entities =
            self.members + self.rowless.len() == before.members + before.rowless.len();
        self.members < before.members
            || has_the_same_entities
                && self.rowless.keys().any(|it| !before.rowless.contains_key(it))
    }

    /// Counts an entity that fails without having any rows as one row that fails.
    pub fn fail_whole(
        &mut self,
        entity: String,
        (unit, subject): (usize, Subject),
        level: f64,
        reason: String,
    ) {
        (self.rows, self.failing_rows) = (self.rows + 1, self.failing_rows + 1);
        self.miss += FAULT * FAULT;
        let (levels, kind) = (Levels::from_iter([level]), Failure::Whole);
        let offender = Offender {
            entity,
            subject,
            unit,
            levels,
            ends: [level; 2],
            count: 1,
            worst_level: level,
            miss: FAULT,
            reason,
            sides: Vec::new(),
            kind,
        };
        self.offenders.insert(0, offender);
    }

    pub(super) fn fail_with(&mut self, errors: Vec<Diagnostic>) {
        (self.is_broken, self.has_faults) = (true, true);
        self.errors.extend(errors);
    }

    pub(super) fn add_untested(&mut self, entity: &str, error: Diagnostic) {
        // In a combination, the error is about the member.
        let name = error.subjects.first().map_or(entity, String::as_str).to_owned();
        self.untested.entry(name).or_insert(error);
    }

    pub(super) fn widen_range(&mut self, [low, high]: [f64; 2], new: impl FnOnce() -> Side) {
        let (least, most) = self.range.get_or_insert_with(|| (new(), high));
        (least.value, *most) = (least.value.min(low), most.max(high));
    }

    pub(super) fn reach_at_most(&mut self, entity: &str, level: f64) {
        if self.reach.as_ref().is_none_or(|&(_, least)| level < least) {
            self.reach = Some((entity.into(), level));
        }
    }

    /// Leaves at most `most` offenders, in order. Of equals, the earlier stays.
    pub(super) fn keep_the_worst(&mut self, most: usize) {
        self.offenders.sort_by(|a, b| b.miss.total_cmp(&a.miss));
        self.offenders.truncate(most);
        self.of_all_draws.sort_by_key(|finding| std::cmp::Reverse(super::gravity(finding)));
        self.of_all_draws.truncate(most);
    }

    /// Adds the result for other entities.
    pub(super) fn absorb(&mut self, other: Self) {
        self.rows = self.rows.saturating_add(other.rows);
        self.failing_rows += other.failing_rows;
        self.members = self.members.saturating_add(other.members);
        self.failing_members += other.failing_members;
        self.offenders.extend(other.offenders);
        self.miss += other.miss;
        self.is_approximate |= other.is_approximate;
        self.may_fail_more |= other.may_fail_more;
        self.has_faults |= other.has_faults;
        self.is_broken |= other.is_broken;
        self.errors.extend(other.errors.finish());
        self.of_all_draws.extend(other.of_all_draws);
        self.rowless.extend(other.rowless);
        for (entity, error) in other.untested {
            self.untested.entry(entity).or_insert(error);
        }
        if let Some((least, most)) = other.range {
            self.widen_range([least.value, most], || least);
        }
        if let Some((entity, level)) = other.reach {
            self.reach_at_most(&entity, level);
        }
    }
}
