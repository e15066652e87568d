//! Turns a resolved entity into a program, and finds the faults that need no level.

mod calls;
mod compiler;
mod draws;
mod formula;
mod functions;
mod gear;
mod known_words;
mod levels;
mod matchup;
mod reads;
mod sharing;
mod stat;
mod steps;
mod texts;

pub use compiler::CompileOptions;
pub use functions::{Argument, Function};
pub use known_words::{KnownWords, check_words};
pub use matchup::{bind_members, bound_member, compile_matchup, wardrobe_in};
pub use steps::{Operand, Step, compile_steps};

use std::sync::Arc;

use super::model::{Compiled, Member, Model, Resolved, Setup, Subject, resolve, resolve_member};
use super::program::{Instance, Linked, Reg};
use super::random::Site;
use crate::base::limits;
use crate::diagnostic::{Diagnostic, Name, Span};
use crate::ir::{Engine, Expr};
use compiler::{Compiler, Scope, Shared};
use matchup::matchup_instance;
use sharing::{bind, shape_of};
use texts::with_own_links;

/// Compiles the subject, unless one that differs only in its numbers or its members has been
/// compiled. A whole matchup's instance has no members, and so only shows that it compiles.
pub fn compile(model: &Model, subject: Subject, setup: &Setup) -> Compiled<Instance> {
    with_changes(compile_as_written(model, subject, setup)?, setup)
}

/// The subject's instance with just these [stats](Linked::wanted), and all that they read.
pub fn compile_stats(
    model: &Model,
    subject: Subject,
    setup: &Setup,
    stats: &[Name],
) -> Compiled<Instance> {
    let options = CompileOptions { only: Some(stats), ..CompileOptions::default() };
    with_changes(instance_for(model, subject, setup, options)?, setup)
}

/// The subject's instance before it gets the setup's numbers. It tells what is read, and is not
/// for running.
pub fn compile_as_written(model: &Model, subject: Subject, setup: &Setup) -> Compiled<Instance> {
    instance_for(model, subject, setup, CompileOptions::default())
}

/// The subject's *wardrobe*: one instance for whatever the setup's slots may hold, which are its first
/// arguments. `None` if each outfit must be compiled by itself, if only to tell its errors.
pub fn compile_wardrobe(model: &Model, subject: Subject, setup: &Setup) -> Option<Instance> {
    with_changes(wardrobe(model, subject, setup, CompileOptions::default())?, setup).ok()
}

fn wardrobe(
    model: &Model,
    subject: Subject,
    setup: &Setup,
    options: CompileOptions,
) -> Option<Instance> {
    let resolved = resolve(model, subject, setup);
    // A game's own arithmetic, like the lints, goes by which modifiers there are.
    if !resolved.profile.is_native
        || setup.is_traced
        || resolved.is_broken
        || !resolved.roles.is_empty()
    {
        return None;
    }
    let instance = compile_resolved(model, &resolved, setup, options).ok()?;
    // Gear that is not worn must not make a value random, or take the fractional levels away.
    let has_whole_levels = !(instance.program().has_memory && resolved.is_fractional);
    (!instance.has_draws() && has_whole_levels && instance.unmet_requirements().is_empty())
        .then_some(instance)
}

/// A formula that reads only the files' inputs, and the register of its value.
pub fn compile_formula(model: &Model, formula: &Expr, engine: Engine) -> Compiled<(Instance, Reg)> {
    let (resolved, setup) = (Resolved::blank(engine), Setup::default());
    let (instance, value) =
        compile_by(model, &resolved, &setup, CompileOptions::default(), |compiler| {
            compiler.formula(formula, &mut Scope::per_level(Site::of_entity()))
        })?;
    Ok((with_changes(instance, &setup)?, value))
}

/// One input of the files or of an effect, as the one wanted stat.
pub fn compile_input(
    model: &Model,
    owner: &Resolved,
    name: &str,
    setup: &Setup,
) -> Compiled<Instance> {
    let only = [Name::new(name, Span::NOWHERE)];
    let options = CompileOptions { only: Some(&only), ..CompileOptions::default() };
    with_changes(compile_resolved(model, owner, setup, options)?, setup)
}

/// The faults in the formulas of these subjects, which loading alone does not find. It stops
/// once it has compiled `most_stats`.
pub fn formula_errors(
    model: &Model,
    subjects: impl Iterator<Item = Subject>,
    most_stats: usize,
) -> Vec<Diagnostic> {
    let (setup, mut errors, mut stats) = (Setup::default(), Vec::new(), 0);
    for subject in subjects {
        match shape_of(model, subject, &setup, None)
            .and_then(|(shape, _)| model.cache.program(&shape))
        {
            Some(shared) if shared.has_no_requirements() => continue,
            Some(_) => {}
            None if stats > most_stats => break,
            None => stats += model.size(subject),
        }
        errors.extend(compile(model, subject, &setup).err().into_iter().flatten());
    }
    errors
}

fn member_instance(
    model: &Model,
    member: Member,
    setup: &Setup,
    options: CompileOptions,
) -> Compiled<Instance> {
    match member {
        Member::Entity(subject) => instance_for(model, subject, setup, options),
        Member::Effect(_) => {
            compile_resolved(model, &resolve_member(model, member, setup), setup, options)
        }
    }
}

fn instance_for(
    model: &Model,
    subject: Subject,
    setup: &Setup,
    options: CompileOptions,
) -> Compiled<Instance> {
    if !model.is_matchup(subject) {
        return own_instance(model, subject, setup, options);
    }
    matchup_instance(model, subject, setup, options)
}

fn own_instance(
    model: &Model,
    subject: Subject,
    setup: &Setup,
    options: CompileOptions,
) -> Compiled<Instance> {
    let (shape, own_numbers) = shape_of(model, subject, setup, options.only).unzip();
    let own_numbers = own_numbers.flatten();
    if let Some(shared) = shape.as_ref().and_then(|shape| model.cache.program(shape)) {
        let instance = bind(model, shared, subject, own_numbers);
        if let Some(instance) = with_own_links(model, instance, setup, options) {
            return Ok(instance);
        }
    }
    let options = CompileOptions { own_numbers, ..options };
    let instance = compile_resolved(model, &resolve(model, subject, setup), setup, options)?;
    if let Some(shape) = shape
        && instance.linked.is_shareable
    {
        model.cache.keep_program(shape, instance.clone());
    }
    Ok(instance)
}

fn compile_resolved<'m>(
    model: &'m Model,
    resolved: &Resolved<'m>,
    setup: &'m Setup,
    options: CompileOptions<'m>,
) -> Compiled<Instance> {
    Ok(compile_by(model, resolved, setup, options, |_| ())?.0)
}

/// Compiles what the options ask for, and then whatever `more` adds.
fn compile_by<'m, T>(
    model: &'m Model,
    resolved: &Resolved<'m>,
    setup: &'m Setup,
    options: CompileOptions<'m>,
    more: impl FnOnce(&mut Compiler<'m, '_>) -> T,
) -> Compiled<(Instance, T)> {
    let mut shared = Shared::new(setup.passed_on(!resolved.roles.is_empty()), options);
    let mut compiler = Compiler::new(model, setup, resolved, &mut shared);
    let wanted = compiler.stats_named(options.only);
    let conditions = setup.tests.iter().map(|test| compiler.condition(&test.0).into()).collect();
    let added = more(&mut compiler);
    let stats = 0..compiler.stats.len();
    let mut program = compiler.finish(stats);
    program.conditions = conditions;
    let wanted = wanted.into_iter().filter_map(|stat| program.stat(stat)).collect();

    let Shared { mut errors, is_broken, parameters, arguments, places, .. } = shared;
    let Shared { formula_inputs, reads, groups, own, word_sources, words, links, .. } = shared;
    let spans = own.map(|own| own.spans).unwrap_or_default();
    let is_shareable = !shared.is_for_one_entity;
    let levels = resolved.default_ends().count().min(limits::LEVELS as f64) as usize;
    errors.extend(program.too_many_steps(levels, resolved.span));
    let linked = Linked {
        program: program.into(),
        reads,
        wanted,
        parameters,
        formula_inputs,
        words: word_sources,
        links,
        spans,
        is_shareable,
    };
    let instance = Instance {
        name: resolved.name.into(),
        span: resolved.span,
        linked: linked.into(),
        arguments,
        places: places.into(),
        words: words.into(),
        spans: Arc::default(),
        members: Vec::new(),
        groups,
    };
    if !is_broken && errors.is_empty() {
        return Ok((instance, added));
    }
    let mut errors = Vec::from_iter(errors.into_iter().map(|it| it.about(resolved.name)));
    if setup.changes.is_empty() {
        errors.extend(instance.unmet_requirements());
    }
    Err(errors)
}

/// Gives a compiled instance the setup's numbers, unless a formula cannot take its arguments.
fn with_changes(mut instance: Instance, setup: &Setup) -> Compiled<Instance> {
    setup.changes.apply(&mut instance);
    let errors = instance.unmet_requirements();
    if errors.is_empty() { Ok(instance) } else { Err(errors) }
}
