//! What `--with` names, and whom it acts on in a matchup.

use super::Model;
use super::matchup::{Matchup, RoleMembers, Worn};
use super::names::member_name;
use super::resolve::{changes_matchup, item, split_role};
use super::select::find_entity;
use super::setup::{Slot, With};
use super::subject::{Member, Subject};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Span, codes};

/// The error for a name that `--with` cannot take.
pub fn check_with(model: &Model, name: &str, span: Span) -> Result<(), Box<Diagnostic>> {
    let Some((role, effect)) = split_role(model, name) else {
        return check_effect(model, name, span);
    };
    let roles = model.rules.entities.values().flat_map(|entity| &entity.item.roles);
    let roles = roles.flat_map(|(name, role)| [name].into_iter().chain(&role.item.seats));
    if roles.clone().any(|known| known == role) {
        return check_effect(model, effect, span);
    }
    if roles.clone().next().is_none() {
        return check_effect(model, name, span);
    }
    let error = codes::UNKNOWN_NAME.error(span, format_args!("there is no role `{role}`"));
    Err(error.help(words::suggest(role, roles.map(String::as_str))).into())
}

/// The roles that an effect could be for. It acts on one only if there is just that one.
pub fn roles_reached(model: &Model, subject: Subject, with: &With) -> Vec<usize> {
    let Some(matchup) = model.matchup(subject) else { return Vec::new() };
    let (wanted, name) = split_role(model, &with.name).unzip();
    let effect = model.rules.effects.get_index_of(name.unwrap_or(&with.name));
    if wanted.is_none() && effect.is_some_and(|effect| changes_matchup(model, subject, effect)) {
        return Vec::new();
    }
    let reaches = |member: &Member| match *member {
        Member::Entity(subject) => {
            effect.is_none_or(|it| model.cases(it, model.makeup(subject).entity).is_some())
        }
        Member::Effect(_) => false,
    };
    let mut roles = Vec::new();
    for (index, role) in matchup.roles.iter().enumerate() {
        let is_meant = wanted.is_none_or(|it| role.is_called(it)) && role.wearer.is_none();
        if is_meant && role.members.iter().any(reaches) {
            roles.push(index);
        }
    }
    roles
}

/// Those of a caller's effects that act on this role of the subject.
pub fn added_to_role(model: &Model, subject: Subject, role: usize, with: &[With]) -> Vec<With> {
    let added = with.iter().filter(|with| roles_reached(model, subject, with) == [role]);
    let without_role = |With { name, level }: &With| {
        let name = split_role(model, name).map_or(&**name, |(_, effect)| effect);
        With { name: name.into(), level: *level }
    };
    added.map(without_role).collect()
}

/// What the rules give the role's member to wear in a combination.
pub fn worn_in(model: &Model, matchup: &Matchup, role: usize, combination: usize) -> Vec<With> {
    let with = |worn: &Worn| match *worn {
        Worn::Effect(ref with) => with.clone(),
        Worn::Role(role) => {
            as_worn(model, &matchup.roles[role], matchup.roles[role].member_in(combination))
        }
    };
    matchup.roles[role].with.iter().map(with).collect()
}

/// All that the rules can give the role's member to wear.
pub fn slots_of(model: &Model, matchup: &Matchup, role: usize) -> Vec<Slot> {
    let slot = |worn: &Worn| match *worn {
        Worn::Effect(ref with) => Slot::from([Some(with.clone())]),
        Worn::Role(role) => {
            let role = &matchup.roles[role];
            role.members.iter().map(|&member| Some(as_worn(model, role, member))).collect()
        }
    };
    matchup.roles[role].with.iter().map(slot).collect()
}

fn as_worn(model: &Model, role: &RoleMembers, member: Member) -> With {
    With { name: member_name(model, member).into(), level: role.pinned_level }
}

/// The error for an effect that could be for several of the subject's roles.
pub fn check_role_of(
    model: &Model,
    subject: Subject,
    with: &With,
    span: Span,
) -> Result<(), Box<Diagnostic>> {
    let Some(matchup) = model.matchup(subject) else { return Ok(()) };
    let roles = roles_reached(model, subject, with);
    let roles: Vec<_> = roles.into_iter().map(|role| &matchup.roles[role].name).collect();
    let [first, _, ..] = roles[..] else { return Ok(()) };
    let (name, matchup) = (&with.name, model.name(subject));
    let message = format!("in `{matchup}`, `{name}` could be for any of {}", words::list(roles));
    let help = format!("say which, as in `{first}={name}`");
    Err(codes::BAD_ROLE.error(span, message).help(help).into())
}

pub fn check_effect(model: &Model, name: &str, span: Span) -> Result<(), Box<Diagnostic>> {
    let effect = model.rules.effects.get(name);
    if effect.is_some_and(|it| !it.item.is_template)
        || effect.is_none() && item(model, name).is_some()
    {
        return Ok(());
    }
    let items = model.subjects().filter(|&it| model.is_item(it) && !model.is_variant(it));
    let names =
        model.effects().map(|it| model.effect_name(it)).chain(items.map(|it| model.name(it)));
    let message = format!("there is no upgrade, item or effect `{name}`");
    let help = match effect {
        Some(_) => "it is a template; name an effect that extends it".into(),
        None if find_entity(model, name).is_some() => {
            "it is an entity; to add a sheet's rows to others, give the sheet `rows: Effects`"
                .into()
        }
        None => words::suggest(name, names),
    };
    Err(codes::UNKNOWN_NAME.error(span, message).help(help).into())
}
