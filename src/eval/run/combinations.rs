//! One machine that takes each combination of a matchup in turn.
//!
//! Going on to the next costs little more than swapping the members that differ. Any other entity
//! counts as a matchup with one combination.

use std::sync::Arc;

use super::machine::Machine;
use crate::eval::changes::Changes;
use crate::eval::compile::{CompileOptions, bind_members, compile_matchup};
use crate::eval::model::{Compiled, CompiledMatchup, Model, Setup, Subject, full_name};
use crate::eval::program::{BoundMember, Reg};
use crate::eval::random::Dice;

pub struct CombinationRunner<'m> {
    model: &'m Model,
    matchup: Option<Arc<CompiledMatchup>>,
    changes: Changes,
    machine: Machine,
    /// The combination whose members the machine has.
    present: Option<Subject>,
    levels: Vec<f64>,
    /// Those of `levels` that the present combination has.
    rows: Vec<f64>,
    /// The members for which `rows` was found, if it holds for all whose members have their levels.
    rows_found_for: Option<Vec<Arc<BoundMember>>>,
}

impl<'m> CombinationRunner<'m> {
    /// `levels` are some of the subject's own.
    pub fn new(
        model: &'m Model,
        subject: Subject,
        setup: &Setup,
        dice: Dice,
        levels: Vec<f64>,
    ) -> Compiled<Self> {
        let machine = Machine::of(model, subject, setup, dice)?;
        if let Some(error) = machine.program().too_many_steps(levels.len(), model.span(subject)) {
            return Err(vec![error.about(model.name(subject))]);
        }
        let matchup = model
            .is_matchup(subject)
            .then(|| compile_matchup(model, subject, setup, CompileOptions::default()));
        Ok(Self {
            model,
            matchup: matchup.transpose()?,
            changes: setup.changes.clone(),
            machine,
            present: None,
            levels,
            rows: Vec::new(),
            rows_found_for: None,
        })
    }

    pub fn levels(&self) -> &[f64] {
        &self.levels
    }

    /// As it was left. It is enough to tell of the program.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The machine for one of the entities that the subject [stands for](Model::combinations), and
    /// the levels at which that has a row.
    pub fn go_to(&mut self, subject: Subject) -> Compiled<(&mut Machine, &[f64])> {
        if self.matchup.is_none() {
            return Ok((&mut self.machine, &self.levels));
        }
        self.bind(subject, Some(full_name(self.model, subject).into()))?;
        Ok((&mut self.machine, &self.rows))
    }

    /// Whether a combination is sure to have no fault in the register, and only values that pass
    /// the test. This spares it a name and a table, which take about as long as its arithmetic.
    pub fn all_pass(&mut self, subject: Subject, reg: Reg, test: impl Fn(f64) -> bool) -> bool {
        // Draws depend on the name.
        self.matchup.is_some()
            && !self.machine.program().has_draws
            && self.bind(subject, None).is_ok()
            && self.machine.all_pass(&self.rows, reg, |value| value.is_finite() & test(value))
    }

    /// Gives the machine the combination's members, and finds its rows.
    fn bind(&mut self, subject: Subject, name: Option<Arc<str>>) -> Compiled<()> {
        let Some(matchup) = &self.matchup else { return Ok(()) };
        self.machine.next_combination(|instance| {
            if let Some(name) = name {
                instance.name = name;
            }
            let (options, changes) = (CompileOptions::default(), Some(&self.changes));
            let subjects = (subject, self.present.take());
            bind_members(matchup, self.model, subjects, options, changes, &mut instance.members)
        })?;
        self.present = Some(subject);
        if !self.has_the_same_rows() {
            self.rows.clone_from(&self.levels);
            self.machine.retain_rows(&mut self.rows);
            let (program, members) = (self.machine.program(), &self.machine.instance().members);
            let varies = |level| program.reads_members(level) || program.is_random(level);
            let are_levels_fixed = !program.roles.iter().any(|role| varies(role.level));
            self.rows_found_for = are_levels_fixed.then(|| members.clone());
        }
        Ok(())
    }

    fn has_the_same_rows(&self) -> bool {
        let Some(earlier) = &self.rows_found_for else { return false };
        earlier.iter().zip(&self.machine.instance().members).all(|(earlier, member)| {
            let (a, b) = (earlier.instance.program(), member.instance.program());
            a.roles.is_empty()
                && b.roles.is_empty()
                && a.levels == b.levels
                && a.is_fractional == b.is_fractional
        })
    }
}
