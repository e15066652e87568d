//! What a lint is, and what it looks at. A game's own lints stand in its front end.

use crate::base::words;
use crate::diagnostic::{Code, Diagnostic, Report};
use crate::eval::{
    Dice, Instance, Machine, Model, Program, Resolved, Setup, StatPlan, StatTable, Subject,
};

/// A search for one kind of fault. One value serves a whole `check`, so it can gather evidence.
pub trait Lint {
    /// Looks at each entity and variant as it is.
    fn check_entity(&mut self, _entity: &Computed, _report: &mut Report) {}

    /// Looks at an entity on which an effect is being tried.
    fn check_with_effect(&mut self, _entity: &Computed, _report: &mut Report) {}

    /// Runs last, for what takes all the entities or none.
    fn finish(&mut self, _model: &Model, _report: &mut Report) {}
}

/// A line of a table of lints, written `new::<SomeLint>`.
pub type NewLint = fn() -> Box<dyn Lint>;

pub fn new<T: Lint + Default + 'static>() -> Box<dyn Lint> {
    Box::new(T::default())
}

/// An entity with all its stats computed at all its levels, and the steps of each on record.
pub struct Computed<'m> {
    pub model: &'m Model,
    pub subject: Subject,
    pub setup: &'m Setup,
    pub dice: Dice,
    pub resolved: Resolved<'m>,
    pub instance: Instance,
    /// Its columns are in the order of the program's stats.
    pub table: StatTable,
}

impl Computed<'_> {
    pub fn program(&self) -> &Program {
        &self.table.program
    }

    /// For the values on the way to a stat, which the table does not hold.
    pub fn machine(&self, dice: Dice) -> Machine {
        Machine::new(self.instance.clone(), dice)
    }

    /// The same stats at the same levels, from another machine.
    pub fn table_from(&self, machine: &mut Machine) -> StatTable {
        StatTable::new(machine, self.table.levels.clone(), self.table.stats.clone())
    }

    /// Adds a finding on this entity, unless it, its file or the stat allows it.
    pub fn add(&self, stat: Option<&StatPlan>, finding: Diagnostic, report: &mut Report) {
        report.extend(self.unless_allowed(stat, finding));
    }

    pub fn unless_allowed(
        &self,
        stat: Option<&StatPlan>,
        finding: Diagnostic,
    ) -> Option<Diagnostic> {
        let is_allowed = !finding.is_error() && self.allows(stat, finding.code);
        let stat = stat.map(|stat| stat.name.clone());
        let mut finding = (!is_allowed).then_some(finding)?.about(self.table.name());
        finding.stat = stat;
        Some(finding)
    }

    pub fn allows(&self, stat: Option<&StatPlan>, code: &Code) -> bool {
        let rule = stat.and_then(|stat| self.resolved.stats.get(&*stat.name));
        rule.is_some_and(|rule| rule.options.allowed.contains(&code.name))
            || self.model.allows(self.subject, code.name)
            || self.model.file_allows(self.resolved.span.file, code.name)
    }

    /// "`hp` of `soldier`", with the effect that is being tried.
    pub fn describe(&self, stat: &StatPlan) -> String {
        let mut text = format!("`{}` of `{}`", stat.name, self.table.name());
        if !self.setup.with.is_empty() {
            text += " with ";
            text += &words::list(self.setup.with.iter().map(|with| &with.name));
        }
        text
    }
}
