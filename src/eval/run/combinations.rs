//! One machine that takes each combination of a matchup in turn.
//!
//! Going on to the next costs little more than swapping the members that differ. Any other entity
//! counts as a matchup with one combination.

use std::sync::Arc;

use super::machine::Machine;
use crate::eval::changes::Changes;
use crate::eval::compile::{CompileOptions, bind_members, compile_matchup};
use crate::eval::model::{Compiled, CompiledMatchup, Model, Setup, Subject, full_name};
use crate::eval::program::BoundMember;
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
        let Some(matchup) = &self.matchup else { return Ok((&mut self.machine, &self.levels)) };
        self.machine.next_combination(|instance| {
            instance.name = full_name(self.model, subject).into();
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
        Ok((&mut self.machine, &self.rows))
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
