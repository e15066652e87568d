//! Compiles a matchup once, and each of its members once, however many combinations they make.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::compiler::CompileOptions;
use super::texts::text_or_number;
use super::{member_instance, own_instance, wardrobe};
use crate::base::limits;
use crate::diagnostic::{Diagnostic, Name, codes};
use crate::eval::changes::Changes;
use crate::eval::model::{
    Compiled, CompiledMatchup, Matchup, Member, Model, Setup, Slot, Subject, Worn, added_to_role,
    full_name, resolve_member, slots_of, worn_in,
};
use crate::eval::program::{BoundMember, Columns, Fact, Instance, ValueKind};

/// How many bound members of one role are kept. Any others are compiled again each time.
const MOST_MEMBERS: usize = 50_000;
/// How many values the members of one role may keep.
const MOST_VALUES: usize = 16_000_000;

/// The instance of a combination. That of a whole matchup has no members, and so only shows that
/// it compiles.
pub fn matchup_instance(
    model: &Model,
    subject: Subject,
    setup: &Setup,
    options: CompileOptions,
) -> Compiled<Instance> {
    let compiled = compile_matchup(model, subject, setup, options)?;
    if subject.combination.is_none() {
        check_roles(&compiled, model, subject, options)?;
    }
    let mut instance = compiled.instance.clone();
    bind_members(&compiled, model, (subject, None), options, None, &mut instance.members)?;
    instance.name = full_name(model, subject).into();
    Ok(instance)
}

/// Compiles the matchup's own program, unless that is kept. Its members wait until they are needed.
pub fn compile_matchup(
    model: &Model,
    subject: Subject,
    setup: &Setup,
    options: CompileOptions,
) -> Compiled<Arc<CompiledMatchup>> {
    let subject = subject.whole();
    let only = options.only.map(|names| names.iter().map(|name| name.text.clone()).collect());
    let key = (subject, only);
    if let Some(compiled) = model.cache.matchups.get(&key, setup) {
        return Ok(compiled);
    }
    let instance = own_instance(model, subject, setup, options)?;
    let roles = model.matchup(subject).map_or(&[][..], |matchup| &matchup.roles);
    let (mut setups, mut members, mut wardrobes) = (Vec::new(), Vec::new(), Vec::new());
    for (index, role) in roles.iter().enumerate() {
        setups.push(Setup {
            with: added_to_role(model, subject, index, &setup.with),
            keeps_effects: true,
            is_traced: setup.is_worded,
            shows_inputs: true,
            tests: Vec::new(),
            ..setup.clone()
        });
        let choices = role.with_worn(roles).map(|role| role.members.len());
        let (count, has_outfits) =
            (choices.fold(1, usize::saturating_mul), role.has_outfits(roles));
        // An outfit is quickly put on again.
        let kept = if has_outfits && count > MOST_MEMBERS { 0 } else { count.min(MOST_MEMBERS) };
        members.push(std::iter::repeat_with(OnceLock::new).take(kept).collect());
        wardrobes
            .push(role.members.iter().filter(|_| has_outfits).map(|_| OnceLock::new()).collect());
    }
    let compiled = Arc::new(CompiledMatchup { instance, setups, members, wardrobes });
    model.cache.matchups.keep(key, setup.clone(), compiled.clone());
    Ok(compiled)
}

/// Makes `members` those of the combination, and says how many of the first stay as they were.
/// `present` is the combination whose members they are. With `changes`, they are ready to run.
pub fn bind_members(
    compiled: &CompiledMatchup,
    model: &Model,
    (subject, present): (Subject, Option<Subject>),
    options: CompileOptions,
    changes: Option<&Changes>,
    members: &mut Vec<Arc<BoundMember>>,
) -> Compiled<usize> {
    let (Some(matchup), Some(combination)) = (model.matchup(subject), subject.combination) else {
        return Ok(0);
    };
    let mut kept = matchup.roles.len();
    for role in 0..matchup.roles.len() {
        let is_same =
            |other| matchup.bound_index(role, other) == matchup.bound_index(role, combination);
        if compiled.members[role].is_empty()
            && present.and_then(|it| it.combination).is_some_and(is_same)
        {
            continue;
        }
        let member = bound_member(compiled, model, matchup, role, combination, options)?;
        let changed = changes.filter(|it| !it.is_empty()).map(|changes| changes.member(&member));
        let member = changed.as_ref().unwrap_or(&member);
        if changes.is_some() && !member.unmet_requirements.is_empty() {
            return Err(member.unmet_requirements.clone());
        }
        match members.get_mut(role) {
            Some(present) if Arc::ptr_eq(present, member) => continue,
            Some(present) => *present = member.clone(),
            None => members.push(member.clone()),
        }
        kept = kept.min(role);
    }
    Ok(kept)
}

/// Fails if some role has no member that suits it, as when a formula misspells a stat.
fn check_roles(
    compiled: &CompiledMatchup,
    model: &Model,
    subject: Subject,
    options: CompileOptions,
) -> Compiled<()> {
    let Some(matchup) = model.matchup(subject) else { return Ok(()) };
    for role in 0..matchup.roles.len() {
        let mut errors = Vec::new();
        let suits = |combination| {
            let member = bound_member(compiled, model, matchup, role, combination, options);
            member.map_err(|more| errors.extend(more)).is_ok()
        };
        if !matchup.first_combinations(role).any(suits) {
            return Err(errors);
        }
    }
    Ok(())
}

/// The member that takes the role in a combination, compiled unless it is kept.
pub fn bound_member<'c>(
    compiled: &'c CompiledMatchup,
    model: &Model,
    matchup: &Matchup,
    role: usize,
    combination: usize,
    options: CompileOptions,
) -> Compiled<Cow<'c, Arc<BoundMember>>> {
    let compile = || compile_member(compiled, model, matchup, role, combination, options);
    let Some(slot) = compiled.members[role].get(matchup.bound_index(role, combination)) else {
        return compile().map(Cow::Owned);
    };
    let kept = slot.get().unwrap_or_else(|| {
        // It is compiled outside the slot's lock, since a loop in the rules would lead back here.
        let member = compile();
        slot.get_or_init(|| member)
    });
    kept.as_ref().map(Cow::Borrowed).map_err(Vec::clone)
}

fn compile_member(
    compiled: &CompiledMatchup,
    model: &Model,
    matchup: &Matchup,
    role: usize,
    combination: usize,
    options: CompileOptions,
) -> Compiled<Arc<BoundMember>> {
    let plan = &compiled.instance.program().roles[role];
    let (setup, member) = (&compiled.setups[role], matchup.roles[role].member_in(combination));
    let options = CompileOptions { only: Some(&plan.reads), ..options };
    let instance = match in_outfit(compiled, model, matchup, (role, combination), options) {
        Some(instance) => instance,
        None => {
            let worn = worn_in(model, matchup, role, combination).into_iter();
            let slots = worn.map(|with| Slot::from([Some(with)])).collect();
            member_instance(model, member, &Setup { slots, ..setup.clone() }, options)?
        }
    };
    for (read, &expected) in plan.kinds.iter().enumerate() {
        let kind = instance.wanted(read).kind;
        if kind != ValueKind::Unknown && (kind == ValueKind::Text) != (expected == ValueKind::Text)
        {
            let error = text_or_number(&plan.reads[read]).label(instance.span, "this one differs");
            return Err(vec![error.once().about(&instance.name)]);
        }
    }
    if matches!(member, Member::Effect(_)) && matchup.roles[role].wearer.is_some() {
        let is_drawn = |&read: &usize| instance.is_random(instance.wanted(read).value);
        if let Some(read) = (0..plan.reads.len()).find(is_drawn) {
            return Err(vec![drawn_for_each_wearer(&plan.reads[read], &instance.name)]);
        }
    }
    let fact = |fact: &Fact| match fact {
        Fact::Tag(tag) => model.has_tag(member, tag).into(),
        Fact::OwnLevel => resolve_member(model, member, setup).own_level(),
    };
    let facts = plan.facts.iter().map(fact).collect();
    let room = MOST_VALUES / (compiled.members[role].len().max(1) * (1 + plan.reads.len()));
    Ok(Arc::new(BoundMember::new(instance, facts, Columns::with_room(room.min(limits::LEVELS)))))
}

/// The role's member from its wardrobe, with what it wears in the combination.
fn in_outfit(
    compiled: &CompiledMatchup,
    model: &Model,
    matchup: &Matchup,
    (role, combination): (usize, usize),
    options: CompileOptions,
) -> Option<Instance> {
    let (roles, own) = (&matchup.roles, &matchup.roles[role]);
    let (kept, wearer) = (
        compiled.wardrobes[role].get(own.index_in(combination))?,
        own.member_in(combination).subject()?,
    );
    let wardrobe = kept.get().unwrap_or_else(|| {
        let wardrobe = wardrobe_in(compiled, model, matchup, (role, wearer), false, options);
        kept.get_or_init(|| wardrobe)
    });
    let mut instance = wardrobe.clone()?;
    let slots = own.with_worn(roles).skip(1).filter(|worn| worn.members.len() > 1);
    for (argument, slot) in instance.arguments.iter_mut().zip(slots) {
        *argument = slot.index_in(combination) as f64;
    }
    Some(instance)
}

/// The wardrobe of one of a role's members, as it is written. It has the stats that are read of the
/// role, or else `all_stats` with those first.
pub fn wardrobe_in(
    compiled: &CompiledMatchup,
    model: &Model,
    matchup: &Matchup,
    (role, wearer): (usize, Subject),
    all_stats: bool,
    options: CompileOptions,
) -> Option<Instance> {
    let setup = Setup { slots: slots_of(model, matchup, role), ..compiled.setups[role].clone() };
    // A role's seats hold different members, so only two roles could give one effect twice.
    let is_first_seat =
        |worn: &Worn| !matches!(*worn, Worn::Role(it) if matchup.roles[it].seat > 0);
    let slots =
        setup.slots.iter().zip(&matchup.roles[role].with).filter(|(_, it)| is_first_seat(it));
    let worn = slots.flat_map(|(slot, _)| slot.iter().flatten()).chain(&setup.with);
    if !worn.map(|with| &with.name).filter(|name| model.acts_once(name)).all_unique() {
        return None;
    }
    let mut only = compiled.instance.program().roles[role].reads.clone();
    if all_stats {
        let plain = Setup::default();
        let stats = resolve_member(model, Member::Entity(wearer), &plain).stats;
        only.extend(stats.iter().map(|(&name, stat)| Name::new(name, stat.span)));
    }
    wardrobe(model, wearer, &setup, CompileOptions { only: Some(&only), ..options })
}

fn drawn_for_each_wearer(input: &Name, effect: &str) -> Diagnostic {
    let message = format!("`{input}` of `{effect}` is drawn anew for each entity that it acts on");
    let help = "read the stat that it changes, of the role that it is for";
    codes::FORMULA.error(input.span, message).help(help).once().about(effect)
}
