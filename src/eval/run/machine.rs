//! Runs an entity's program, and those that it reads.
//!
//! A machine allocates only when it is made, and when a member or a group is first computed.

use std::sync::Arc;

use super::frame::Frame;
use super::lanes::MOST_LANES;
use super::members::{exists_at, read_group};
use super::registers::{Context, Memo, Registers};
use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, codes};
use crate::eval::changes::Changes;
use crate::eval::compile::compile;
use crate::eval::model::{Compiled, Model, Setup, Subject};
use crate::eval::program::{Code, Instance, Program, Reg, StatPlan};
use crate::eval::random::Dice;

#[derive(Debug)]
pub struct Machine {
    instance: Instance,
    dice: Dice,
    /// The registers of each read, and then the entity's own.
    registers: Vec<Registers>,
    pub(super) memo: Memo,
    /// Room to keep the arguments in while new ones are tried.
    old_arguments: Vec<f64>,
}

impl Machine {
    /// Compiles the subject. `setup` also holds for the entities that it reads.
    pub fn of(model: &Model, subject: Subject, setup: &Setup, dice: Dice) -> Compiled<Self> {
        Ok(Self::new(compile(model, subject, setup)?, dice))
    }

    pub fn new(instance: Instance, dice: Dice) -> Self {
        let linked = &instance.linked;
        let own = Registers::new(instance.name.clone(), linked.program.clone(), MOST_LANES);
        // Many small reads at full width would cost more memory than they save time.
        let lanes = (MOST_LANES / linked.reads.len().max(1)).max(2);
        let reads = linked.reads.iter();
        let reads =
            reads.map(|read| Registers::new(read.entity.clone(), read.program.clone(), lanes));
        let registers = reads.chain([own]).collect();
        let (memo, old_arguments) = (Memo::new(&linked.reads), instance.arguments.clone());
        let mut machine = Self { instance, dice, registers, memo, old_arguments };
        machine.prepare();
        machine
    }

    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The entity's name.
    pub fn name(&self) -> &str {
        &self.instance.name
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.instance.linked.program
    }

    pub fn dice(&self) -> Dice {
        self.dice
    }

    pub fn set_dice(&mut self, dice: Dice) {
        self.dice = dice;
        self.prepare();
    }

    /// Gives it these numbers, and keeps its others. If a formula cannot take them, nothing changes.
    pub fn change(&mut self, changes: &Changes) -> Result<(), Vec<Diagnostic>> {
        let instance = &mut self.instance;
        self.old_arguments.copy_from_slice(&instance.arguments);
        let old_members = (instance.members.clone(), instance.groups.clone());
        if !changes.apply(instance) {
            return Ok(());
        }
        let errors = instance.unmet_requirements();
        if !errors.is_empty() {
            std::mem::swap(&mut instance.arguments, &mut self.old_arguments);
            (instance.members, instance.groups) = old_members;
            return Err(errors);
        }
        self.prepare();
        Ok(())
    }

    /// Says what each slot of a wardrobe holds.
    pub fn wear(&mut self, slots: &[f64]) {
        self.instance.arguments[..slots.len()].copy_from_slice(slots);
        let (own, mut context) = self.split(self.own());
        own.next_outfit(&mut context);
    }

    /// Computes its groups at all these levels at once, which costs much less than one by one.
    pub fn compute_groups(&self, levels: &[f64]) {
        let instances =
            self.instance.members.iter().map(|member| &member.instance).chain([&self.instance]);
        for group in instances.flat_map(|instance| &instance.groups) {
            read_group(group, levels, self.dice, &mut vec![0.0; levels.len()]);
        }
    }

    /// Goes on to another combination of its matchup. `change` gives it the name and the members,
    /// and says how many of the first members are as they were.
    pub(in crate::eval) fn next_combination<Error>(
        &mut self,
        change: impl FnOnce(&mut Instance) -> Result<usize, Error>,
    ) -> Result<(), Error> {
        let kept = change(&mut self.instance);
        let (own, mut context) = self.split(self.own());
        own.next_combination(*kept.as_ref().unwrap_or(&0), &mut context);
        kept.map(drop)
    }

    /// Computes a level that the program [reaches](Program::reaches).
    pub fn at(&mut self, level: f64) -> Frame<'_> {
        self.frame(self.own(), level)
    }

    /// The stat's value as it is shown, unless it has none at that level or is at fault there.
    pub fn value(&mut self, stat: &StatPlan, level: f64) -> Option<f64> {
        let value = self.has_row(level).then(|| self.at(level).stat(stat))?;
        value.is_finite().then_some(value)
    }

    /// Computes each level, and hands `visit` its row and its registers.
    pub fn each_level(&mut self, levels: &[f64], mut visit: impl FnMut(usize, Frame)) {
        let (own, mut context) = self.split(self.own());
        own.in_batches(levels, &mut context, |registers, rows, lanes| {
            for (row, lane) in rows.zip(lanes) {
                visit(row, Frame { registers, lane });
            }
        });
    }

    /// Whether the register's value passes the test at each of these levels, which the entity has.
    pub(super) fn all_pass(
        &mut self,
        levels: &[f64],
        reg: Reg,
        test: impl Fn(f64) -> bool,
    ) -> bool {
        let ((own, mut context), mut all_pass) = (self.split(self.own()), true);
        own.in_batches(levels, &mut context, |registers, _, lanes| {
            all_pass &= registers.lanes_of(reg, lanes).all(&test);
        });
        all_pass
    }

    /// Writes each register's value at each level into `out`, register by register. A level that
    /// the program does not reach gives NaN.
    pub fn fill(
        &mut self,
        levels: &[f64],
        regs: impl Iterator<Item = Reg> + Clone,
        out: &mut [f64],
    ) {
        self.fill_of(self.own(), levels, regs, out);
    }

    /// The same for any of its programs.
    pub(in crate::eval) fn fill_of(
        &mut self,
        program: usize,
        levels: &[f64],
        regs: impl Iterator<Item = Reg> + Clone,
        out: &mut [f64],
    ) {
        let (registers, mut context) = self.split(program);
        registers.fill(levels, regs, out, &mut context);
    }

    /// A value of any of its programs that is the same at every level.
    pub(in crate::eval) fn fixed_value(&self, program: usize, reg: Reg) -> f64 {
        self.registers[program].value(reg, 0)
    }

    /// The index of the entity's own program, which comes after the reads.
    pub(super) fn own(&self) -> usize {
        self.registers.len() - 1
    }

    pub(super) fn registers(&self, program: usize) -> &Registers {
        &self.registers[program]
    }

    /// Computes a level of any of the programs.
    pub(super) fn frame(&mut self, program: usize, level: f64) -> Frame<'_> {
        let (registers, mut context) = self.split(program);
        let lane = registers.lane_of(level, &mut context);
        Frame { registers, lane }
    }

    fn prepare(&mut self) {
        self.memo.forget();
        for program in 0..self.registers.len() {
            let (registers, mut context) = self.split(program);
            registers.prepare(&mut context);
        }
    }

    fn split(&mut self, program: usize) -> (&mut Registers, Context<'_>) {
        let (earlier, rest) = self.registers.split_at_mut(program);
        let (dice, instance) = (self.dice, &self.instance);
        (
            &mut rest[0],
            Context { dice, instance, earlier, memo: &mut self.memo, is_outermost: true },
        )
    }

    /// Keeps those of the entity's `levels` at which each of its members has its own.
    pub fn retain_rows(&mut self, levels: &mut Vec<f64>) {
        if self.instance().members.is_empty() {
            return;
        }
        let mut exists = vec![true; levels.len()];
        self.mark_missing_members(levels, &mut exists);
        let mut exists = exists.into_iter();
        levels.retain(|_| exists.next() == Some(true));
    }

    /// The levels at which a role's member is read in these `rows`, rising.
    pub fn levels_of_role(&mut self, role: usize, rows: &[f64]) -> Vec<f64> {
        let (reg, mut levels) = (self.program().roles[role].level, rows.to_vec());
        if reg != Code::LEVEL {
            self.fill(rows, std::iter::once(reg), &mut levels);
            levels.retain(|level| level.is_finite());
            levels.sort_by(f64::total_cmp);
            levels.dedup();
        }
        levels
    }

    /// Whether it has that level, and each of its members has its own there.
    pub fn has_row(&mut self, level: f64) -> bool {
        self.program().reaches(level) && self.role_without_member(level).is_none()
    }

    /// The error, if the entity has that level but some member lacks its own there.
    pub fn missing_row(&mut self, level: f64) -> Option<Diagnostic> {
        let (role, at) =
            self.program().reaches(level).then(|| self.role_without_member(level))??;
        let member = &self.instance().members[role].instance;
        let (name, level, at) = (self.name(), Shortest(level), Shortest(at));
        let message =
            format!("`{name}` has no level {level}, since `{}` has no level {at}", member.name);
        let help = format!("the levels of `{}` are {}", member.name, member.program().levels);
        Some(codes::BAD_LEVELS.error(member.span, message).help(help))
    }

    /// The first such role, and the level that its member lacks.
    fn role_without_member(&mut self, level: f64) -> Option<(usize, f64)> {
        for role in 0..self.instance().members.len() {
            let reg = self.program().roles[role].level;
            let at = self.at(level).get(reg);
            if at.is_finite()
                && !exists_at(&self.instance().members[role].instance, &[at], self.dice())[0]
            {
                return Some((role, at));
            }
        }
        None
    }

    /// A row whose role has a faulty level is kept, so that the fault is found.
    pub(super) fn mark_missing_members(&mut self, levels: &[f64], exists: &mut [bool]) {
        let program = self.program().clone();
        let mut own_levels = vec![0.0; levels.len()];
        for (index, role) in program.roles.iter().enumerate() {
            self.fill(levels, std::iter::once(role.level), &mut own_levels);
            let has_level =
                exists_at(&self.instance().members[index].instance, &own_levels, self.dice());
            for row in 0..levels.len() {
                exists[row] &= has_level[row] || !own_levels[row].is_finite();
            }
        }
    }
}
