//! The registers of one computed level.

use std::collections::BTreeSet;

use super::registers::Registers;
use crate::base::number::round15;
use crate::diagnostic::Span;
use crate::eval::program::{Action, Code, Condition, Note, Op, Program, Reg, StatPlan, TracedStep};
use crate::ir::{Stage, When};

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub(super) registers: &'a Registers,
    pub(super) lane: usize,
}

impl<'a> Frame<'a> {
    pub fn get(self, reg: Reg) -> f64 {
        self.registers.value(reg, self.lane)
    }

    pub fn level(self) -> f64 {
        self.get(Code::LEVEL)
    }

    /// The level, plus the value of the input called `offset` if the entity has one.
    pub fn own_level(self, offset: Option<&str>) -> f64 {
        let input = offset.and_then(|name| self.program().input(name));
        self.level() + input.map_or(0.0, |input| self.get(input))
    }

    pub fn program(self) -> &'a Program {
        &self.registers.program
    }

    /// The stat's value as it is shown. It is not finite where the stat has none, or a fault.
    pub fn stat(self, stat: &StatPlan) -> f64 {
        stat.present(self.get(stat.value))
    }

    /// A value that is no stat, in the digits that the entity's stats are shown in.
    pub fn shown(self, reg: Reg) -> f64 {
        match self.program().stats.first() {
            Some(stat) => stat.present(self.get(reg)),
            None => round15(self.get(reg)),
        }
    }

    /// The formula and the value of each side of the first of the condition's comparisons that fails.
    pub fn sides(self, Condition { comparisons, .. }: &Condition) -> Vec<(String, f64)> {
        let failing = comparisons.iter().find(|comparison| self.get(comparison.holds) == 0.0);
        let sides = failing.or(comparisons.first()).into_iter().flat_map(|it| &it.sides);
        sides.filter_map(|(text, reg)| Some((text.clone()?, self.shown(*reg)))).collect()
    }

    /// Those of the stat's steps that have a part in this level, each with the value before it.
    pub fn steps(self, stat: &StatPlan) -> impl Iterator<Item = (&TracedStep, f64)> {
        let mut running = 0.0;
        stat.steps.iter().filter_map(move |step| {
            let after = stat.present(self.get(step.running));
            let has_part = match &step.action {
                Action::Base(levels) => levels.covers(self.level()),
                Action::Modify(applied) => match applied.when {
                    When::Each(range) => range.reached_by(self.get(applied.level)) > 0.0,
                    when => when.range().covers(self.get(applied.level)),
                },
                Action::Adjust(_) => after != running,
            };
            has_part.then(|| (step, std::mem::replace(&mut running, after)))
        })
    }

    /// What a stat with no base would multiply one by, where that is lost on its 0.
    pub fn swallowed_multiplier(self, stat: &StatPlan) -> Option<f64> {
        let (mut summed, mut compounded) = (1.0, 1.0);
        for (step, _) in self.steps(stat).filter(|_| stat.swallows_multiplier) {
            match &step.action {
                Action::Modify(applied) if applied.stage == Stage::Summed => {
                    summed += self.get(applied.total)
                }
                Action::Modify(applied) if applied.stage != Stage::Static => {
                    compounded *= self.get(applied.total)
                }
                _ => {}
            }
        }
        Some(stat.present(summed * compounded)).filter(|&multiplier| multiplier != 1.0)
    }

    /// Each curve that the step's own formula read, and the x at which it did.
    pub fn curve_reads(
        self,
        step: &TracedStep,
    ) -> impl Iterator<Item = (&'a crate::ir::Curve, f64)> + use<'a> {
        self.inputs_of(step.amount).into_iter().filter_map(move |reg| {
            match self.program().op(reg) {
                Op::Curve(curve, x) => Some((&*curve.written, self.get(*x))),
                _ => None,
            }
        })
    }

    /// Where a base's list holds this level's value, or else the step's own span.
    pub fn span_of(self, step: &TracedStep) -> Span {
        let entry = |reg| match self.program().op(reg) {
            Op::Table(table, _) => table.at(self.level()).map(|&(_, span)| span),
            _ => None,
        };
        self.inputs_of(step.amount).into_iter().find_map(entry).unwrap_or(step.span)
    }

    /// The registers that made the step's amount, in the order in which they were computed. It
    /// follows only the branches taken, and stops at other stats and other levels.
    pub(in crate::eval) fn inputs_of(self, amount: Option<Reg>) -> BTreeSet<Reg> {
        let (mut seen, mut waiting) = (BTreeSet::new(), Vec::from_iter(amount));
        while let Some(reg) = waiting.pop() {
            let is_boundary =
                matches!(self.program().notes.get(&reg), Some(Note::Stat(_) | Note::Elsewhere(_)));
            if seen.insert(reg) && !is_boundary {
                waiting.extend(self.operands_used(reg));
            }
        }
        seen
    }

    pub(in crate::eval) fn operands_used(self, reg: Reg) -> impl Iterator<Item = Reg> + use<'a> {
        let op = self.program().op(reg);
        let taken = match *op {
            Op::Select([condition, ..]) => Some(if self.get(condition) == 0.0 { 2 } else { 1 }),
            Op::Choice(ref operands) => Some(1 + self.get(operands[0]) as usize),
            _ => None,
        };
        op.operands()
            .iter()
            .enumerate()
            .filter(move |&(index, _)| index == 0 || taken.is_none_or(|taken| index == taken))
            .map(|(_, &reg)| reg)
    }
}
