//! Bounds over some of a matchup's combinations, at one level.

use std::ops::Range;
use std::sync::Arc;

use super::bounds::{Bounds, member_bounds};
use super::shortfall::{End, Weights};
use crate::eval::model::{Choices, Matchup};
use crate::eval::program::{Binary, BoundMember, Condition, Instance, Interval, Op, Program, Reg};
use crate::eval::random::Dice;
use crate::eval::run::exists_at;

pub struct Region<'p> {
    pub level: f64,
    own: Bounds<'p>,
    wearers: Vec<Wearer<'p>>,
    dice: Dice,
    /// For each role, what depends on it in the matchup's program.
    moved: Vec<Vec<usize>>,
    /// What depends on any role.
    open: Vec<Reg>,
    /// For each role, what the matchup reads of it, with the bounds for each member.
    reads: Vec<Vec<(Reg, Vec<Interval>)>>,
    pub(super) exists: Vec<Vec<bool>>,
    choices: Vec<Range<usize>>,
}

struct Wearer<'p> {
    role: usize,
    bounds: Bounds<'p>,
    slots: Vec<Slot<'p>>,
    /// What depends on any slot.
    open: Vec<Reg>,
    /// Each register of the matchup that reads it, with its own that is read.
    reads: Vec<(Reg, Reg)>,
}

struct Slot<'p> {
    role: usize,
    /// What depends on it.
    moved: Vec<usize>,
    /// The registers that choose by it, each with its options.
    choices: Vec<(Reg, &'p [Reg])>,
}

impl<'p> Region<'p> {
    pub fn get(&self, reg: Reg) -> Interval {
        self.own.get(reg)
    }

    /// One end of the register's bounds, drawn in by its [shortfall](super::shortfall). That takes
    /// a few times as long as the bounds did.
    pub fn reach(&self, reg: Reg, end: End) -> f64 {
        let mut own = Weights::new(&self.own);
        own.add(reg, end, 1.0);
        own.pass_back(&self.own, &self.open);
        let weigh = |wearer: &Wearer| {
            let mut weights = Weights::new(&wearer.bounds);
            wearer.reads.iter().for_each(|&(reader, read)| weights.add_from(read, &own, reader));
            weights.pass_back(&wearer.bounds, &wearer.open);
            weights
        };
        let worn = Vec::from_iter(self.wearers.iter().map(weigh));
        let mut shortfall = -own.slack - worn.iter().map(|it| it.slack).sum::<f64>();

        let mut costs = Vec::new();
        for (role, members) in self.choices.iter().enumerate().filter(|(_, it)| it.len() > 1) {
            costs.clear();
            costs.resize(members.len(), 0.0);
            for (reader, all) in &self.reads[role] {
                for (cost, &one) in costs.iter_mut().zip(&all[members.clone()]) {
                    *cost += own.cost(*reader, self.get(*reader), one);
                }
            }
            for (Wearer { bounds, slots, .. }, weights) in self.wearers.iter().zip(&worn) {
                for (choice, options) in
                    slots.iter().filter(|it| it.role == role).flat_map(|it| &it.choices)
                {
                    let all = bounds.get(*choice);
                    for (cost, &option) in costs.iter_mut().zip(&options[members.clone()]) {
                        *cost += weights.cost(*choice, all, bounds.get(option));
                    }
                }
            }
            shortfall += costs.iter().copied().fold(f64::INFINITY, f64::min);
        }
        let shortfall = if shortfall.is_finite() { shortfall.max(0.0) } else { 0.0 };
        match end {
            End::Low => self.get(reg).low + shortfall,
            End::High => self.get(reg).high - shortfall,
        }
    }

    pub fn program(&self) -> &Program {
        self.own.instance().program()
    }

    /// A stat of the matchup, or of the one of that name who wears gear in a role. `None` if it has no
    /// value here.
    pub fn stat(&self, wearer: Option<(usize, &str)>, name: &str) -> Option<Interval> {
        let is_it = |it: &&Wearer| wearer == Some((it.role, &it.bounds.instance().name));
        let bounds =
            if wearer.is_some() { &self.wearers.iter().find(is_it)?.bounds } else { &self.own };
        let program = bounds.instance().program();
        let stat = &program.stats[program.stat(name)?];
        let Interval { low, high } = bounds.get(stat.value);
        stat.levels
            .covers(bounds.level()?)
            .then(|| Interval { low: stat.present(low), high: stat.present(high) })
    }

    /// By how much the condition's comparisons may fail. `None` if it surely holds.
    pub fn doubt(&self, condition: &Condition) -> Option<f64> {
        let excess = |holds: Reg| match *self.program().op(holds) {
            Op::Binary(Binary::Less | Binary::LessOrEqual, [a, b]) => {
                (self.get(a).high - self.get(b).low).max(0.0)
            }
            _ => 0.0,
        };
        if !self.get(condition.holds).holds(0.0) {
            return None;
        }
        if let Op::Binary(Binary::Less | Binary::LessOrEqual, [a, b]) =
            *self.program().op(condition.holds)
        {
            let excess = self.reach(a, End::High) - self.reach(b, End::Low);
            return (excess >= 0.0).then_some(excess);
        }
        let excesses = condition.comparisons.iter().map(|it| excess(it.holds));
        Some(excesses.sum())
    }

    pub(super) fn new(
        matchup: &'p Matchup,
        own: &'p Instance,
        wardrobes: &'p [(usize, Instance)],
        dice: Dice,
    ) -> Self {
        let (roles, program) = (&matchup.roles, own.program());
        let wearer = |(role, wardrobe): &'p (usize, Instance)| {
            let worn = roles[*role].worn_roles().filter(|&worn| roles[worn].members.len() > 1);
            let slot = |(slot, role)| {
                let program = wardrobe.program();
                let choice = |reg| match program.op(reg) {
                    Op::Choice(operands) if operands[0] == program.slots[slot] => {
                        Some((reg, &operands[1..]))
                    }
                    _ => None,
                };
                let moved = program.moved_by(|op| matches!(*op, Op::Parameter(it) if it == slot));
                Slot { role, moved, choices: program.regs().filter_map(choice).collect() }
            };
            let read = |reg: Reg| match *program.op(reg) {
                Op::Member { role: of, read, .. } if of == *role => {
                    Some((reg, wardrobe.wanted(read).value))
                }
                _ => None,
            };
            Wearer {
                role: *role,
                bounds: Bounds::new(wardrobe, dice),
                open: registers(wardrobe.program(), wardrobe.program().moved_by_slots()),
                slots: worn.enumerate().map(slot).collect(),
                reads: program.regs().filter_map(read).collect(),
            }
        };
        let moved = |role: usize| {
            program.moved_by(|op| match *op {
                Op::Member { role: of, .. } | Op::Fact { role: of, .. } => {
                    of == role || roles[of].worn_roles().any(|worn| worn == role)
                }
                _ => false,
            })
        };
        Self {
            level: f64::NAN,
            own: Bounds::new(own, dice),
            wearers: wardrobes.iter().map(wearer).collect(),
            dice,
            open: registers(program, &program.moved_by(Op::reads_member)),
            moved: (0..roles.len()).map(moved).collect(),
            reads: Vec::new(),
            exists: Vec::new(),
            choices: Vec::new(),
        }
    }

    /// Says whether the level can have any rows.
    pub(super) fn go_to(
        &mut self,
        level: f64,
        choices: &Choices,
        members: &[Option<Vec<Option<Arc<BoundMember>>>>],
    ) -> bool {
        let (own, dice) = (self.own.instance(), self.dice);
        let program = own.program();
        (self.level, self.reads, self.exists) = (level, Vec::new(), Vec::new());
        self.own.go_to(level);
        for (role, members) in members.iter().enumerate() {
            // A level that is at fault makes a row, which tells of it.
            let at = self.own.get(program.roles[role].level).as_point();
            let exists = |member: &BoundMember| {
                at.is_none_or(|at| exists_at(&member.instance, &[at], dice)[0])
            };
            if members.is_none() && !exists(&own.members[role]) {
                return false;
            }
            let members = members.as_deref().unwrap_or_default();
            self.exists.push(members.iter().map(|it| it.as_deref().is_some_and(exists)).collect());
            let read = |reg: Reg| {
                let bounds = |member: &BoundMember| match *program.op(reg) {
                    Op::Member { role: of, read, .. } if of == role => Some(
                        at.map_or(Interval::UNKNOWN, |at| member_bounds(member, read, at, dice)),
                    ),
                    Op::Fact { role: of, fact } if of == role => {
                        Some(Interval::point(member.facts[fact]))
                    }
                    _ => None,
                };
                let all =
                    members.iter().map(|it| it.as_deref().map_or(Some(Interval::UNKNOWN), bounds));
                Some((reg, all.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?))
            };
            self.reads.push(
                program
                    .regs()
                    .filter(|&it| program.op(it).reads_member())
                    .filter_map(read)
                    .collect(),
            );
            if let Some(wearer) = self.wearers.iter_mut().find(|it| it.role == role) {
                wearer.bounds.go_to(at.unwrap_or(f64::NAN));
            }
        }
        self.choices = vec![0..0; choices.len()];
        self.narrow(choices);
        true
    }

    /// Computes anew what depends on the roles whose choices differ from the last.
    pub(super) fn narrow(&mut self, choices: &Choices) {
        for (role, members) in choices.iter().enumerate() {
            if self.choices[role] == *members {
                continue;
            }
            self.choices[role] = members.clone();
            for Wearer { bounds, slots, reads, .. } in &mut self.wearers {
                for (slot, Slot { moved, .. }) in
                    slots.iter().enumerate().filter(|(_, it)| it.role == role)
                {
                    let indexes =
                        Interval { low: members.start as f64, high: (members.end - 1) as f64 };
                    bounds.give(bounds.instance().program().slots[slot], indexes);
                    bounds.run_again(moved);
                    reads
                        .iter()
                        .for_each(|&(reader, read)| self.own.give(reader, bounds.get(read)));
                }
            }
            for (reader, all) in &self.reads[role] {
                let present = members.clone().filter(|&member| self.exists[role][member]);
                self.own.give(
                    *reader,
                    present.map(|it| all[it]).reduce(Interval::hull).unwrap_or(Interval::UNKNOWN),
                );
            }
            self.own.run_again(&self.moved[role]);
        }
    }
}

fn registers(program: &Program, indexes: &[usize]) -> Vec<Reg> {
    program.regs().filter(|reg| indexes.binary_search(&reg.index()).is_ok()).collect()
}
