//! Turns a resolved entity into a program, and finds the faults that need no level.

mod base;
mod calls;
mod compiler;
mod draws;
mod formula;
mod functions;
mod levels;
mod names;
mod reads;
mod scope;
mod stat;

use std::sync::Arc;

use compiler::{Compiler, Shared};
pub use formula::Condition;
pub use functions::Function;
use scope::Scope;

use super::instance::{Instance, Linked, Source};
use super::resolve::{Model, Resolved, Setup, Subject};
use super::run::{Dice, Machine};
use crate::base::limits;
use crate::diagnostic::Diagnostic;
use crate::ir::Expr;

/// The errors are empty if they were all reported when the rules were loaded.
pub type Compiled<T> = Result<T, Vec<Diagnostic>>;

impl Model {
    /// `setup` also holds for the entities that the subject reads.
    pub fn machine(&self, subject: Subject, setup: &Setup, dice: Dice) -> Compiled<Machine> {
        Ok(Machine::new(self.instance(subject, setup)?, dice))
    }

    /// Compiles the subject, unless one that differs only in its inputs has been compiled.
    pub fn instance(&self, subject: Subject, setup: &Setup) -> Compiled<Instance> {
        let shape = self.shape(subject, setup);
        if let Some(linked) = shape.as_ref().and_then(|shape| self.programs.get(shape)) {
            return self.bind(linked, subject, setup);
        }
        let (instance, ()) = self.compile(&self.resolve(subject, setup), setup, |_| ())?;
        if let Some(shape) = shape {
            self.programs.keep(shape, instance.linked.clone());
        }
        Ok(instance)
    }

    /// A machine for the entity that also computes `condition`.
    pub fn machine_with_condition(
        &self,
        resolved: &Resolved,
        setup: &Setup,
        dice: Dice,
        condition: &Expr,
    ) -> Compiled<(Machine, Condition)> {
        let (instance, condition) = self.compile(resolved, setup, |it| it.condition(condition))?;
        Ok((Machine::new(instance, dice), condition))
    }

    /// The value of a formula that belongs to no entity, and so reads only the files' inputs.
    #[cfg(feature = "cli")]
    pub fn evaluate(&self, formula: &Expr, engine: crate::ir::Engine, dice: Dice) -> Compiled<f64> {
        let (instance, value) =
            self.compile(&Resolved::blank(engine), &Setup::default(), |compiler| {
                compiler.formula(formula, &mut Scope::per_level(super::site::Site::of_entity()))
            })?;
        Ok(Machine::new(instance, dice).at(1.0).get(value))
    }

    /// The faults in the formulas of these subjects, which loading alone does not find. It stops
    /// once it has compiled `most_stats`.
    pub fn formula_errors(
        &self,
        subjects: impl Iterator<Item = Subject>,
        most_stats: usize,
    ) -> Vec<Diagnostic> {
        let (setup, mut errors, mut stats) = (Setup::default(), Vec::new(), 0);
        for subject in subjects {
            match self.shape(subject, &setup).and_then(|shape| self.programs.get(&shape)) {
                Some(linked) if linked.programs().all(|it| it.requirements.is_empty()) => continue,
                Some(_) => {}
                None if stats > most_stats => break,
                None => stats += self.size(subject),
            }
            errors.extend(self.instance(subject, &setup).err().into_iter().flatten());
        }
        errors
    }

    /// Compiles every input and stat, and then whatever `more` adds.
    fn compile<'m, T>(
        &'m self,
        resolved: &Resolved<'m>,
        setup: &'m Setup,
        more: impl FnOnce(&mut Compiler<'m, '_>) -> T,
    ) -> Compiled<(Instance, T)> {
        let mut shared = Shared::default();
        let mut compiler = Compiler::new(self, setup, resolved, &mut shared);
        compiler.everything();
        let added = more(&mut compiler);
        let program = Arc::new(compiler.finish(0..resolved.stats.len()));
        let Shared { mut errors, is_broken, parameters, arguments, formula_inputs, reads, .. } =
            shared;
        let linked = Linked { program, reads, parameters, formula_inputs };
        errors.extend(linked.unmet_requirements(&arguments));
        let levels = resolved.default_ends().count().min(limits::LEVELS as f64) as usize;
        errors.extend(linked.program.too_many_steps(levels, resolved.span));
        if is_broken || !errors.is_empty() {
            return Err(about(resolved.name, errors));
        }
        let (name, span) = (resolved.name.into(), resolved.span);
        Ok((Instance { name, span, linked: linked.into(), arguments }, added))
    }

    /// Gives a shared program the subject's own numbers.
    fn bind(&self, linked: Arc<Linked>, subject: Subject, setup: &Setup) -> Compiled<Instance> {
        let mut arguments = Vec::with_capacity(linked.parameters.len());
        for parameter in &linked.parameters {
            let own = || self.number_input(subject, parameter.input.as_deref()?);
            arguments.push(match parameter.source {
                Source::Given(place) => setup.given[place].value,
                Source::Entity => own().unwrap_or(f64::NAN),
                Source::Written(value) => value,
            });
        }
        let (name, errors) = (self.name(subject), linked.unmet_requirements(&arguments));
        if !errors.is_empty() {
            return Err(about(name, errors));
        }
        Ok(Instance { name: name.into(), span: self.span(subject), linked, arguments })
    }
}

fn about(subject: &str, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    errors.into_iter().take(limits::DIAGNOSTICS).map(|error| error.about(subject)).collect()
}
