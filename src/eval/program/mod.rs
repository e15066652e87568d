//! One entity's rules as a list of instructions. It borrows nothing, so it can outlive the rules.

mod code;
mod columns;
mod instance;
mod interval;
mod op;
mod requirement;

pub use code::Code;
pub use columns::Columns;
pub use instance::{
    Aggregate, BoundMember, DeadEnd, Group, Instance, LinkPlan, Linked, Owner, Parameter, Place,
    PlacesRead, Read, Source, Word, WordSource,
};
pub use interval::Interval;
pub use op::{Binary, Foreign, Math, Op, Open, Reg, Unary, ValueTable, is_near_a_half, select};
pub use requirement::{Requirement, unlike_its_group};

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::profile::Profile;
use super::random::{Site, ZeroSumGroup};
use crate::base::{limits, number};
use crate::diagnostic::{Diagnostic, Name, Span, past_limit};
use crate::ir::{Curve, LevelRange, LevelSet, Stage, When};
use code::{Instruction, fixed_value};

#[derive(Debug)]
pub struct Program {
    pub levels: LevelSet,
    /// The level from which a recurrence steps.
    pub start: f64,
    pub is_fractional: bool,
    pub stats: Vec<StatPlan>,
    /// The entity's inputs, and those of its file that it reads.
    pub inputs: Vec<(String, Reg)>,
    /// The inputs of effects that replace the entity's, or of a file's.
    pub replaced_inputs: Vec<(String, Reg)>,
    pub ranks: Vec<Rank>,
    pub roles: Vec<RolePlan>,
    /// The first parameters, each of which says what a slot holds.
    pub slots: Vec<Reg>,
    /// One for each of the setup's tests.
    pub conditions: Vec<Arc<Condition>>,
    /// Whether a level needs the ones before it, so that all must be stepped through in order.
    pub has_memory: bool,
    /// Whether it draws, or anything that it reads does.
    pub has_draws: bool,
    pub(super) instructions: Vec<Instruction>,
    /// The runs of instructions that feed on their own earlier results, and so go level by level.
    pub(super) recurrences: Vec<Range<usize>>,
    pub(super) zero_sums: Vec<ZeroSumGroup>,
    /// Where each of its draws stands.
    pub(super) sites: Vec<Site>,
    pub(super) requirements: Vec<(Requirement, Span)>,
    pub(super) notes: HashMap<Reg, Note>,
    /// The registers that hold no number.
    pub(super) kinds: HashMap<Reg, ValueKind>,
    pub(super) memos: Memos,
}

/// What is worked out only when it is first asked for.
#[derive(Debug, Default)]
pub struct Memos {
    stats_by_name: OnceLock<HashMap<String, usize>>,
    random: OnceLock<Vec<bool>>,
    from_other_entities: OnceLock<Vec<bool>>,
    from_other_levels: OnceLock<Vec<bool>>,
    leaping: OnceLock<Vec<bool>>,
    varying: OnceLock<Vec<bool>>,
    from_members: OnceLock<Vec<bool>>,
    roles_needed: OnceLock<Vec<usize>>,
    from_slots: OnceLock<Vec<usize>>,
}

/// What a register of a traced program stands for.
#[derive(Debug)]
pub enum Note {
    Input(String),
    Stat(String),
    /// A number in a formula that has been given another value.
    Changed(f64),
    /// A call of one of the rules' own functions, and its formula.
    Function(String),
    /// A value from other levels or another entity, and the formula that asked for it.
    Elsewhere(String),
}

/// What a matchup asks of whoever takes a role.
#[derive(Debug)]
pub struct RolePlan {
    pub name: String,
    pub level: Reg,
    /// Stats, inputs, texts and links, each with the first span that reads it.
    pub reads: Vec<Name>,
    /// What the matchup takes each of those for.
    pub kinds: Vec<ValueKind>,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Number,
    Text,
    /// It cannot be told, since the link that gives it leads nowhere.
    Unknown,
}

/// A number about a member that holds at every level.
#[derive(Debug)]
pub enum Fact {
    /// 1 if it has the tag, else 0.
    Tag(String),
    /// The first level that it shows, which for an item is the one in its file.
    OwnLevel,
}

/// A formula that holds or fails.
#[derive(Debug)]
pub struct Condition {
    pub holds: Reg,
    /// The comparisons that it joins with `and` and `or`.
    pub comparisons: Vec<Comparison>,
}

#[derive(Debug)]
pub struct Comparison {
    pub holds: Reg,
    /// Each with its formula, unless that is a plain number.
    pub sides: [(Option<String>, Reg); 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rank {
    pub name: Option<Arc<str>>,
    pub kills: Option<f64>,
    pub levels: LevelRange,
    pub span: Span,
}

#[derive(Debug)]
pub struct StatPlan {
    pub name: String,
    pub span: Span,
    pub profile: &'static Profile,
    pub is_hidden: bool,
    /// It is an input that is shown like a stat.
    pub is_input: bool,
    /// A text or a link counts as a stat only where another entity reads it.
    pub kind: ValueKind,
    pub format: crate::ir::NumberFormat,
    /// It has no base, and so a multiplier of it has nothing to act on.
    pub swallows_multiplier: bool,
    pub levels: LevelSet,
    pub value: Reg,
    /// Empty unless the program is traced.
    pub steps: Vec<TracedStep>,
}

impl StatPlan {
    #[inline]
    pub fn present(&self, value: f64) -> f64 {
        self.profile.precision.present(value)
    }

    /// The index of one of its own steps.
    pub fn index_of(&self, step: &TracedStep) -> usize {
        self.steps.element_offset(step).unwrap_or_default()
    }
}

/// One line of a stat's working.
#[derive(Clone, Debug)]
pub struct TracedStep {
    pub action: Action,
    /// Empty unless the program is worded, as is `formula`.
    pub label: String,
    /// The amount's formula, unless that is a plain number.
    pub formula: Option<String>,
    pub span: Span,
    /// The base, the modifier's amount or the limit, as its formula gives it.
    pub amount: Option<Reg>,
    /// The stat's value so far.
    pub running: Reg,
}

impl TracedStep {
    pub fn applied(&self) -> Option<&Applied> {
        if let Action::Modify(applied) = &self.action { Some(applied) } else { None }
    }

    /// Whether it is the stat's `min` or `max`.
    pub fn is_limit(&self) -> bool {
        matches!(self.action, Action::Adjust(Adjustment::Min | Adjustment::Max))
    }

    pub fn is_from_effect(&self) -> bool {
        self.applied().is_some_and(|applied| applied.is_from_effect)
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    /// The base at these levels.
    Base(LevelRange),
    Modify(Applied),
    /// It is worth a line only where it changes the value.
    Adjust(Adjustment),
}

#[derive(Clone, Debug)]
pub struct Applied {
    pub stage: Stage,
    pub when: When,
    pub is_percent: bool,
    /// Written for this stat by name, rather than by a pattern or by the game.
    pub is_named: bool,
    pub is_from_effect: bool,
    pub group: Span,
    /// The row's level, or the one to which its effect is pinned.
    pub level: Reg,
    /// All that it has come to by that level: a gain, a sum or a factor, by its stage.
    pub total: Reg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjustment {
    Game,
    Rounding,
    Min,
    Max,
}

impl Program {
    pub fn has_level(&self, level: f64) -> bool {
        self.levels.holds(level, self.is_fractional)
    }

    /// Whether the level exists and can be computed.
    pub fn reaches(&self, level: f64) -> bool {
        let steps_there = || number::is_whole(level) && level - self.start < limits::LEVELS as f64;
        self.has_level(level) && (!self.has_memory || steps_there())
    }

    /// A quick test for many levels, which may say no though it reaches them.
    pub fn reaches_all(&self, levels: &[f64]) -> bool {
        let is_near = |level: f64| level - self.start < limits::LEVELS as f64;
        self.levels.holds_all(levels) && (!self.has_memory || number::all(levels, is_near))
    }

    /// The error, if computing so many levels is past the limit. `span` is the entity's.
    pub fn too_many_steps(&self, levels: usize, span: Span) -> Option<Diagnostic> {
        (self.instructions.len() * levels > limits::STEPS)
            .then(|| past_limit(span, limits::STEPS, "operations times levels in an entity"))
    }

    pub fn stat(&self, name: &str) -> Option<usize> {
        let index = || self.stats.iter().map(|stat| stat.name.clone()).zip(0..).collect();
        self.memos.stats_by_name.get_or_init(index).get(name).copied()
    }

    pub fn input(&self, name: &str) -> Option<Reg> {
        let mut inputs = self.replaced_inputs.iter().chain(&self.inputs);
        inputs.find(|(input, _)| input == name).map(|&(_, reg)| reg)
    }

    pub fn is_text(&self, reg: Reg) -> bool {
        self.kinds.get(&reg) == Some(&ValueKind::Text)
    }

    pub fn shown_stats(&self) -> impl Iterator<Item = usize> {
        (0..self.stats.len()).filter(|&index| !self.stats[index].is_hidden)
    }

    /// The latest rank that holds at the level.
    pub fn rank_at(&self, level: f64) -> Option<&Rank> {
        let begun = self.ranks.partition_point(|rank| rank.levels.first <= level);
        self.ranks[..begun].iter().rfind(|rank| rank.levels.covers(level))
    }

    /// Whether `reg` depends on a draw.
    pub fn is_random(&self, reg: Reg) -> bool {
        self.has_draws
            && self.memos.random.get_or_init(|| self.dependents(Op::is_draw))[reg.index()]
    }

    /// Whether the step's amount depends on a draw.
    pub fn draws_in(&self, step: &TracedStep) -> bool {
        step.amount.is_some_and(|amount| self.is_random(amount))
    }

    /// The curves that any of its formulas reads.
    pub fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.instructions.iter().filter_map(|it| {
            if let Op::Curve(curve, _) = &it.op { Some(&*curve.written) } else { None }
        })
    }

    /// The stats and inputs that a stat of a traced program reads, also by way of inputs and
    /// functions, but not by way of other stats.
    pub fn names_read(&self, stat: &StatPlan) -> Vec<&str> {
        let (mut names, mut seen, mut waiting) = (Vec::new(), HashSet::new(), vec![stat.value]);
        while let Some(reg) = waiting.pop() {
            let note = self.notes.get(&reg);
            if let Some(Note::Stat(name) | Note::Input(name)) = note {
                names.push(name.as_str());
            }
            if !matches!(note, Some(Note::Stat(_))) {
                waiting.extend(self.op(reg).operands().iter().filter(|&&it| seen.insert(it)));
            }
        }
        names
    }

    pub fn reads_other_entities(&self, reg: Reg) -> bool {
        let dependents = || self.dependents(|op| matches!(op, Op::Read(..) | Op::Group(..)));
        self.memos.from_other_entities.get_or_init(dependents)[reg.index()]
    }

    pub(super) fn reads_members(&self, reg: Reg) -> bool {
        self.memos.from_members.get_or_init(|| self.dependents(Op::reads_member))[reg.index()]
    }

    /// For each instruction, how many of the first roles settle its value. A combination that has
    /// the same members in those has the same value there.
    pub(super) fn roles_needed(&self) -> &[usize] {
        self.memos.roles_needed.get_or_init(|| {
            let mut needed = vec![0; self.instructions.len()];
            for (index, Instruction { op, .. }) in self.instructions.iter().enumerate() {
                let own = match *op {
                    Op::Member { role, .. } | Op::Fact { role, .. } => role + 1,
                    _ => 0,
                };
                needed[index] =
                    op.operands().iter().map(|it| needed[it.index()]).fold(own, usize::max);
            }
            needed
        })
    }

    /// The instructions that depend on what is worn.
    pub(super) fn moved_by_slots(&self) -> &[usize] {
        let is_slot = |op: &Op| matches!(*op, Op::Parameter(index) if index < self.slots.len());
        self.memos.from_slots.get_or_init(|| self.moved_by(is_slot))
    }

    /// The [dependents](Self::dependents), in order.
    pub(super) fn moved_by(&self, is_source: impl Fn(&Op) -> bool) -> Vec<usize> {
        let depends = self.dependents(is_source);
        (0..depends.len()).filter(|&index| depends[index]).collect()
    }

    pub(super) fn regs(&self) -> impl Iterator<Item = Reg> + use<> {
        (0..self.instructions.len() as u32).map(Reg)
    }

    /// Whether `reg` is the same at every level and for every seed, as a number in a file is.
    pub fn is_written_number(&self, reg: Reg) -> bool {
        let varies = |op: &Op| op.is_draw() || matches!(op, Op::Level | Op::Read(..));
        !self.memos.varying.get_or_init(|| self.dependents(varies))[reg.index()]
    }

    pub(super) fn reads_level(&self, reg: Reg) -> bool {
        self.dependents(|op| matches!(op, Op::Level))[reg.index()]
    }

    /// Whether a list or a condition has a part in `reg`, so that it need not be smooth.
    pub fn can_leap(&self, reg: Reg) -> bool {
        use Binary::{Equal, Less, LessOrEqual, NotEqual};
        let leaps = |op: &Op| {
            matches!(
                op,
                Op::Table(..)
                    | Op::Lookup(..)
                    | Op::Binary(Equal | NotEqual | Less | LessOrEqual, _)
            )
        };
        self.memos.leaping.get_or_init(|| self.dependents(leaps))[reg.index()]
    }

    pub fn reads_other_levels(&self, reg: Reg) -> bool {
        self.memos.from_other_levels.get_or_init(|| self.dependents(Op::has_memory))[reg.index()]
    }

    /// For each register, whether an operation that passes `is_source` has a part in it.
    pub(super) fn dependents(&self, is_source: impl Fn(&Op) -> bool) -> Vec<bool> {
        self.dependents_of(|_, op| is_source(op))
    }

    pub(super) fn dependents_of(&self, is_source: impl Fn(Reg, &Op) -> bool) -> Vec<bool> {
        let (mut users, mut waiting) = (vec![Vec::new(); self.instructions.len()], Vec::new());
        for (index, Instruction { op, .. }) in self.instructions.iter().enumerate() {
            op.operands().iter().for_each(|operand| users[operand.index()].push(index));
            if is_source(Reg(index as u32), op) {
                waiting.push(index);
            }
        }
        let mut depends = vec![false; self.instructions.len()];
        while let Some(index) = waiting.pop() {
            depends[index] = true;
            waiting.append(&mut users[index]);
        }
        depends
    }

    /// Takes out each rounding of a value that an input can move, so that it moves smoothly.
    pub(super) fn drop_rounding(&mut self) {
        let can_move = self.dependents(|op| {
            matches!(op, Op::Read(..) | Op::Group(..) | Op::Member { .. })
                || !op.parameters().is_empty()
        });
        for (Instruction { op, .. }, _) in
            self.instructions.iter_mut().zip(can_move).filter(|it| it.1)
        {
            if let Op::Unary(
                Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round | Unary::Single,
                x,
            )
            | Op::Binary(Binary::Fixed, [x, _]) = *op
            {
                *op = Op::Unary(Unary::Copy, x);
            }
        }
    }

    pub(super) fn unmet_requirements(&self, arguments: &[f64]) -> impl Iterator<Item = Diagnostic> {
        let value = |reg| fixed_value(&self.instructions, reg, arguments);
        self.requirements
            .iter()
            .filter_map(move |(requirement, span)| requirement.fault(*span, value))
    }

    pub(super) fn op(&self, reg: Reg) -> &Op {
        &self.instructions[reg.index()].op
    }
}

/// From each [`Op::Previous`] that looks ahead to the instruction that it looks at, merged.
pub fn recurrences(instructions: &[Instruction]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, instruction) in instructions.iter().enumerate() {
        let Op::Previous(source) = instruction.op else { continue };
        match runs.last_mut() {
            Some(run) if index < run.end => run.end = run.end.max(source.index() + 1),
            _ if source.index() >= index => runs.push(index..source.index() + 1),
            _ => {}
        }
    }
    runs
}
