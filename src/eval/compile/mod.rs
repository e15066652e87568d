//! Turns a resolved entity into a program, and finds the faults that need no level.

mod base;
mod cache;
mod calls;
mod compiler;
mod draws;
mod formula;
mod functions;
mod groups;
mod levels;
mod lineup;
mod names;
mod reads;
mod roles;
mod scope;
#[cfg(feature = "cli")]
mod standalone;
mod stat;
mod stencil;

use std::sync::Arc;

pub use cache::Cache;
use compiler::{Compiler, Shared};
pub use functions::Function;
pub use lineup::Lineup;
use scope::Scope;
#[cfg(feature = "cli")]
pub use standalone::InputValue;
#[cfg(feature = "cli")]
pub use stencil::Stencil;

use super::dice::Dice;
use super::instance::{Instance, Linked, Source};
use super::resolve::{Member, Model, Resolved, Setup, Subject};
use super::run::Machine;
use crate::base::limits;
use crate::diagnostic::{Diagnostic, Name};
use crate::ir::EntityDef;

/// The errors are empty if they were all reported when the rules were loaded.
pub type Compiled<T> = Result<T, Vec<Diagnostic>>;

/// What is wanted of a subject, and by whom. By default, a caller wants all of it.
#[derive(Clone, Copy, Default)]
pub struct Demand<'a> {
    /// The stats that a role or a group reads.
    only: Option<&'a [Name]>,
    /// The groups that wait for it, outermost first.
    open_groups: &'a [groups::OpenGroup],
    /// How many operations wait for it.
    depth: usize,
    /// The entity whose modifiers' numbers are to be parameters.
    stencil_of: Option<&'a EntityDef>,
}

impl Model {
    /// `setup` also holds for the entities that the subject reads.
    pub fn machine(&self, subject: Subject, setup: &Setup, dice: Dice) -> Compiled<Machine> {
        Ok(Machine::new(self.instance(subject, setup)?, dice))
    }

    /// Compiles the subject, unless one that differs only in its inputs or its members has been
    /// compiled. A whole matchup's instance has no members, and so only shows that it compiles.
    pub fn instance(&self, subject: Subject, setup: &Setup) -> Compiled<Instance> {
        self.instance_for(subject, setup, Demand::default())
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
            match self.shape(subject, &setup, None).and_then(|shape| self.programs.get(&shape)) {
                Some(linked) if linked.programs().all(|it| it.requirements.is_empty()) => continue,
                Some(_) => {}
                None if stats > most_stats => break,
                None => stats += self.size(subject),
            }
            errors.extend(self.instance(subject, &setup).err().into_iter().flatten());
        }
        errors
    }

    pub(super) fn lineup(
        &self,
        subject: Subject,
        setup: &Setup,
        demand: Demand,
    ) -> Compiled<Arc<Lineup>> {
        let matchup = subject.whole();
        let only = demand.only.map(|names| names.iter().map(|name| name.text.clone()).collect());
        let key = (matchup, only);
        if let Some(lineup) = self.cache.lineup(&key, setup) {
            return Ok(lineup);
        }
        let instance = self.own_instance(matchup, setup, demand)?;
        let lineup = Arc::new(Lineup::new(self, matchup, setup, instance));
        self.cache.keep_lineup(key, setup.clone(), lineup.clone());
        Ok(lineup)
    }

    fn member_instance(&self, member: Member, setup: &Setup, demand: Demand) -> Compiled<Instance> {
        match member {
            Member::Entity(subject) => self.instance_for(subject, setup, demand),
            Member::Effect(_) => self.compile(&self.resolve_member(member, setup), setup, demand),
        }
    }

    fn instance_for(&self, subject: Subject, setup: &Setup, demand: Demand) -> Compiled<Instance> {
        if !self.is_matchup(subject) {
            return self.own_instance(subject, setup, demand);
        }
        let lineup = self.lineup(subject, setup, demand)?;
        if subject.combination.is_none() {
            lineup.check(self, subject, demand)?;
        }
        lineup.combine(self, subject, demand)
    }

    fn own_instance(&self, subject: Subject, setup: &Setup, demand: Demand) -> Compiled<Instance> {
        let shape = self.shape(subject, setup, demand.only);
        if let Some(linked) = shape.as_ref().and_then(|shape| self.programs.get(shape)) {
            return self.bind(linked, subject, setup, &[]);
        }
        let instance = self.compile(&self.resolve(subject, setup), setup, demand)?;
        // A group has the given numbers in it, and those are no part of a shape.
        if let Some(shape) =
            shape.filter(|_| instance.linked.groups.is_empty() || setup.given.is_empty())
        {
            self.programs.keep(shape, instance.linked.clone());
        }
        Ok(instance)
    }

    fn compile<'m>(
        &'m self,
        resolved: &Resolved<'m>,
        setup: &'m Setup,
        demand: Demand<'m>,
    ) -> Compiled<Instance> {
        Ok(self.compile_by(resolved, setup, demand, |_| ())?.0)
    }

    /// Compiles what is demanded, and then whatever `more` adds.
    fn compile_by<'m, T>(
        &'m self,
        resolved: &Resolved<'m>,
        setup: &'m Setup,
        demand: Demand<'m>,
        more: impl FnOnce(&mut Compiler<'m, '_>) -> T,
    ) -> Compiled<(Instance, T)> {
        let keeps_effects = setup.keeps_effects || !resolved.roles.is_empty();
        let mut shared = Shared::new(if keeps_effects { &[] } else { &setup.with }, demand);
        let mut compiler = Compiler::new(self, setup, resolved, &mut shared);
        let wanted = compiler.stats_named(demand.only);
        let conditions =
            setup.tests.iter().map(|test| compiler.condition(&test.0).into()).collect();
        let added = more(&mut compiler);
        let mut program = compiler.finish(0..resolved.stats.len());
        program.conditions = conditions;
        let wanted = wanted.into_iter().filter_map(|stat| program.stat(stat)).collect();

        let Shared {
            mut errors,
            is_broken,
            parameters,
            arguments,
            formula_inputs,
            reads,
            groups,
            ..
        } = shared;
        let linked =
            Linked { program: program.into(), reads, groups, wanted, parameters, formula_inputs };
        errors.extend(linked.unmet_requirements(&arguments));
        let levels = resolved.default_ends().count().min(limits::LEVELS as f64) as usize;
        errors.extend(linked.program.too_many_steps(levels, resolved.span));
        if is_broken || !errors.is_empty() {
            return Err(about(resolved.name, errors));
        }
        let (name, span) = (resolved.name.into(), resolved.span);
        Ok((Instance { name, span, linked: linked.into(), arguments, sides: Vec::new() }, added))
    }

    /// Gives a shared program the subject's own numbers. Only a stencil needs those `of_modifiers`.
    fn bind(
        &self,
        linked: Arc<Linked>,
        subject: Subject,
        setup: &Setup,
        of_modifiers: &[f64],
    ) -> Compiled<Instance> {
        let mut arguments = Vec::with_capacity(linked.parameters.len());
        for parameter in &linked.parameters {
            let own = || self.number_input(subject, parameter.input.as_deref()?);
            arguments.push(match parameter.source {
                Source::Given(place) => setup.given[place].value,
                Source::Entity => own().unwrap_or(f64::NAN),
                Source::Tag(ref tag) => self.has_tag(Member::Entity(subject), tag).into(),
                Source::Modifier(place) => of_modifiers[place],
                Source::Written(value) => value,
            });
        }
        let (name, errors) = (self.name(subject), linked.unmet_requirements(&arguments));
        if !errors.is_empty() {
            return Err(about(name, errors));
        }
        Ok(Instance {
            name: name.into(),
            span: self.span(subject),
            linked,
            arguments,
            sides: Vec::new(),
        })
    }
}

fn about(subject: &str, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    errors.into_iter().map(|error| error.about(subject)).collect()
}
