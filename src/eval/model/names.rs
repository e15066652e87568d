//! The name of a combination, and the way back from it.
//!
//! Joining names with `/` is ambiguous where they hold one: `a` with `b/c`, and `a/b` with `c`.
//! Such namesakes are numbered from the second on, as in `fight/a/b/c#2`.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::Model;
use super::matchup::RoleMembers;
use super::subject::{Member, Subject};
use crate::base::words;

/// A name that no other subject has.
pub fn full_name(model: &Model, subject: Subject) -> Cow<'_, str> {
    let joined = joined_name(model, subject);
    if !model.may_have_namesakes || subject.combination.is_none() {
        return joined;
    }
    let own = numbered(model, &joined).find(|&(namesake, _)| namesake == subject);
    own.map_or(joined, |(_, name)| name.into())
}

/// The subject whose [full name](full_name) this is.
pub fn find_exact(model: &Model, name: &str) -> Option<Subject> {
    model.find_listed(name).or_else(|| namesakes(model, name).first().copied()).or_else(|| {
        let (joined, _) = name.rsplit_once('#')?;
        numbered(model, joined).find(|(_, own)| own == name).map(|(subject, _)| subject)
    })
}

/// The matchup whose name `text` is, or starts with before a `/`.
pub fn matchup_named_in(model: &Model, text: &str) -> Option<Subject> {
    if model.rules.entities.contains_key(text) || model.find_listed(text).is_some() {
        return model.find_listed(text).filter(|&subject| model.is_matchup(subject));
    }
    matchups_before(model, text).next()
}

pub fn how_to_name_a_combination(model: &Model, matchup: Subject) -> String {
    let roles = model.roles_of(model.makeup(matchup).entity);
    let example = model.combinations(matchup).next().unwrap_or(matchup);
    format!(
        "a combination is named by its {}, as in `{}`",
        words::list(roles.keys()),
        full_name(model, example)
    )
}

/// The subject's name, and then those of a combination's members: `fight/knight/rat`.
pub fn joined_name(model: &Model, subject: Subject) -> Cow<'_, str> {
    if subject.combination.is_none() {
        return model.name(subject).into();
    }
    let mut name = String::with_capacity(64);
    name += model.name(subject);
    for (_, member) in model.members(subject) {
        name.push('/');
        name += &joined_member_name(model, member);
    }
    name.into()
}

/// Names are joined for every row, so namesakes are looked for only where this holds.
pub fn names_can_clash(model: &Model) -> bool {
    let is_ambiguous = |role: &RoleMembers| {
        let members = members_by_name(model, role);
        members.len() < role.members.len()
            || members.keys().flat_map(|name| starts(name)).any(|it| members.contains_key(it))
    };
    let is_under_matchup = |it| matchups_before(model, model.name(it)).next().is_some();
    model.matchups.values().flatten().flat_map(|matchup| &matchup.roles).any(is_ambiguous)
        || !model.matchups.is_empty() && model.subjects().any(is_under_matchup)
}

/// Each subject of that joined name, with its full name.
fn numbered(model: &Model, joined: &str) -> impl Iterator<Item = (Subject, String)> {
    let numbered = (2..).map(move |number| format!("{joined}#{number}"));
    let free = numbered.filter(|name| namesakes(model, name).is_empty());
    namesakes(model, joined).into_iter().zip(std::iter::once(joined.to_owned()).chain(free))
}

/// The subjects of that joined name. One that is no combination comes first.
fn namesakes(model: &Model, joined: &str) -> Vec<Subject> {
    let mut subjects = Vec::from_iter(model.find_listed(joined));
    for subject in matchups_before(model, joined) {
        let Some(matchup) = model.matchup(subject) else { continue };
        let members = &joined[model.name(subject).len()..];
        for mut indexes in members_named(model, &matchup.roles, members) {
            // A role's seats may be named in any order.
            for (first, role) in matchup.roles.iter().enumerate().filter(|(_, role)| role.seat == 0)
            {
                indexes[first..=first + role.later_seats].sort_unstable();
            }
            let mut choices = matchup.all_choices();
            if indexes
                .into_iter()
                .enumerate()
                .all(|(role, it)| matchup.choose(&mut choices, role, it))
            {
                subjects.push(subject.combined(matchup.first_of(&choices)));
            }
        }
    }
    subjects
}

/// The matchups whose names `text` starts with before a `/`, the longest first.
fn matchups_before(model: &Model, text: &str) -> impl Iterator<Item = Subject> {
    starts(text).filter_map(|start| model.find_listed(start)).filter(|&it| model.is_matchup(it))
}

/// The index of each role's member, for each reading of `text`. That has a `/` before each member,
/// whose own name may hold more.
fn members_named(model: &Model, roles: &[RoleMembers], text: &str) -> Vec<Vec<usize>> {
    let Some((role, later_roles)) = roles.split_first() else {
        return Vec::from_iter(text.is_empty().then(Vec::new));
    };
    let Some(text) = text.strip_prefix('/') else { return Vec::new() };
    let mut combinations = Vec::new();
    for name in starts(text).rev().chain([text]) {
        for index in members_by_name(model, role).get(name).into_iter().flatten() {
            let later = members_named(model, later_roles, &text[name.len()..]);
            combinations.extend(later.into_iter().map(|later| [vec![*index], later].concat()));
        }
    }
    combinations
}

fn members_by_name<'c>(model: &Model, role: &'c RoleMembers) -> &'c HashMap<String, Vec<usize>> {
    let names = role.members.iter().map(|&it| joined_member_name(model, it).into_owned());
    role.by_name.get_or_init(|| names.zip(0..).into_group_map())
}

pub fn joined_member_name(model: &Model, member: Member) -> Cow<'_, str> {
    member.subject().map_or_else(|| member_name(model, member), |it| joined_name(model, it))
}

pub fn member_name(model: &Model, member: Member) -> std::borrow::Cow<'_, str> {
    match member {
        Member::Entity(subject) => full_name(model, subject),
        Member::Effect(effect) => model.effect_name(effect).into(),
    }
}

/// The names of a combination's roles, each with the name of its member.
pub fn members_by_role(model: &Model, subject: Subject) -> IndexMap<String, String> {
    let named = |(role, member): (&str, _)| (role.into(), member_name(model, member).into());
    model.members(subject).map(named).collect()
}

/// What comes before each `/`, the longest first.
fn starts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.rmatch_indices('/').map(|(end, _)| &name[..end])
}
