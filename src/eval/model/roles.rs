//! Finds the members of every role, once, when the rules are loaded.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Itertools;

use super::Model;
use super::matchup::{Matchup, RoleMembers, Roles, Worn, binomial, role_of_seat};
use super::names::{matchup_named_in, member_name};
use super::resolve::{resolve_member, shared_levels};
use super::select::{certain_members, possible_members};
use super::setup::{Setup, With};
use super::stats::StatUse;
use super::subject::Member;
use super::with::check_effect;
use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Name, Report, Span, codes, cycle, past_limit};
use crate::ir::{Definition, Role};

/// A matchup whose roles are at fault is marked broken.
pub fn fill_roles(model: &mut Model, report: &mut Report) {
    let entities = 0..model.rules.entities.len();
    let entities = entities.filter(|&entity| !model.rules.entities[entity].item.is_template);
    let matchups: Vec<_> =
        entities.filter_map(|entity| Some((entity, model.owner_of_roles(entity)?))).collect();
    for (entity, owner) in matchups {
        fill_in_order(model, owner, &mut Vec::new(), report);
        model.rules.entities[entity].item.is_broken |= model.matchups[&owner].is_none();
    }
}

/// Fills the roles of the matchups whose combinations are members in `owner`, and then its own.
/// `waiting` are those that wait for it, each with the span at which it names the next.
fn fill_in_order(
    model: &mut Model,
    owner: usize,
    waiting: &mut Vec<(usize, Span)>,
    report: &mut Report,
) {
    if model.matchups.contains_key(&owner) {
        return;
    }
    if let Some(error) = endless_wait(model, owner, waiting) {
        return report.add(error.about(model.entity_name(owner)));
    }
    let mut is_sound = !model.ancestors(owner).any(|it| it.is_broken || it.is_partial);
    for (needed, span) in matchups_among_members(model, owner) {
        waiting.push((owner, span));
        fill_in_order(model, needed, waiting, report);
        waiting.pop();
        is_sound &= model.matchups.get(&needed).is_some_and(Option::is_some);
    }
    let matchup = is_sound
        .then(|| report.about(model.entity_name(owner), |it| new_matchup(model, owner, it)));
    model.matchups.insert(owner, matchup.and_then(|(it, is_sound)| is_sound.then_some(it)));
}

fn endless_wait(model: &Model, owner: usize, waiting: &[(usize, Span)]) -> Option<Diagnostic> {
    if let Some(start) = waiting.iter().position(|&(earlier, _)| earlier == owner) {
        let link = |&(entity, span): &(usize, Span)| Name::new(model.entity_name(entity), span);
        let links: Vec<_> = waiting[start..].iter().map(link).collect();
        let error = cycle("matchups take each other's roles", &links);
        return Some(error.help("name the entities that should take the role instead"));
    }
    let &(_, span) = waiting.get(limits::CHAIN)?;
    Some(past_limit(span, limits::CHAIN, "links in a chain of `of`"))
}

fn matchups_among_members(model: &Model, owner: usize) -> Vec<(usize, Span)> {
    let mut needed = Vec::new();
    for Definition { item: role, .. } in model.roles_of(owner).values() {
        for Name { text, span } in role.of.iter().chain(&role.except) {
            let entity = matchup_named_in(model, text).map(|it| model.makeup(it).entity);
            needed.extend(entity.and_then(|it| Some((model.owner_of_roles(it)?, *span))));
        }
    }
    needed
}

/// What it gives is of use only if it reports no error.
fn new_matchup(model: &Model, owner: usize, report: &mut Report) -> Matchup {
    let written = model.roles_of(owner);
    let mut roles = Vec::new();
    for (&name, Definition { item: Role { seats, .. }, span }) in &written {
        let seat = seats.iter().position(|it| it == name).unwrap_or(0);
        let later_seats = seats.len().saturating_sub(seat + 1);
        let is_there = |(step, seat): (usize, &String)| {
            written.get_index_of(&**seat) == Some(roles.len() + step)
                && written[&**seat].span == *span
        };
        if seat == 0 && !seats.iter().enumerate().all(is_there)
            || seat > 0 && roles.last().is_none_or(|it: &RoleMembers| it.seat + 1 != seat)
        {
            let error = codes::BAD_ROLE.error(
                *span,
                format_args!(
                    "another role has the name of one of this one's seats, such as `{name}`"
                ),
            );
            report.add(error.help("rename one of the two"));
        }
        roles.push(RoleMembers { name: name.into(), seat, later_seats, ..RoleMembers::default() });
    }
    for (index, Definition { item: role, .. }) in written.values().enumerate() {
        for worn in
            role.with.iter().filter_map(|name| report.take(worn(model, name, &written))).flatten()
        {
            if let Worn::Role(worn) = worn {
                roles[worn].wearer.get_or_insert(index);
            }
            roles[index].with.push(worn);
        }
    }
    for (role, written) in roles.iter_mut().zip(written.values()) {
        role.members = members_of(model, role, written, report);
        if role.wearer.is_some() {
            role.pinned_level = written.item.level.as_ref().and_then(|level| level.as_number());
        }
        report.extend(misuse(model, role, &written.item));
    }

    let (mut combinations, span) = (1_usize, model.rules.entities[owner].span);
    for (role, written) in roles.iter_mut().zip(written.values()).rev() {
        let (count, pick) = (role.members.len(), role.seat + role.later_seats + 1);
        (role.stride, role.choices) = (combinations, binomial(count, pick));
        if role.seat == 0 {
            combinations = combinations.saturating_mul(role.choices);
        }
        if role.seat == 0 && (1..pick).contains(&count) {
            let message = format!("this role picks {pick} different members, and has {count}");
            report.add(
                codes::BAD_ROLE
                    .error(written.span, message)
                    .help("lower `pick`, or give it more members"),
            );
        }
    }
    if combinations > limits::NUMBERED_COMBINATIONS {
        report.add(too_many_combinations(&roles, span));
    }
    let shared = shared_levels(model, &roles, &written, &Setup::default());
    Matchup { roles, combinations, shared }
}

/// A role's name comes before an effect's. It stands for all its seats.
fn worn(model: &Model, name: &Name, roles: &Roles) -> Result<Vec<Worn>, Box<Diagnostic>> {
    let is_meant = |(seat, role): (&&str, &&Definition<Role>)| {
        *seat == name.text || !role.item.seats.is_empty() && role_of_seat(seat) == Some(&name.text)
    };
    let seats = Vec::from_iter(roles.iter().positions(is_meant).map(Worn::Role));
    if !seats.is_empty() {
        return Ok(seats);
    }
    let with = With::parse(&name.text);
    check_effect(model, &with.name, name.span).map_err(|error| {
        match words::nearest(&name.text, roles.keys().copied()) {
            Some(role) => error.help(format_args!("did you mean the role `{role}`?")).into(),
            None => error,
        }
    })?;
    Ok(vec![Worn::Effect(with)])
}

fn members_of(
    model: &Model,
    role: &RoleMembers,
    written: &Definition<Role>,
    report: &mut Report,
) -> Vec<Member> {
    let Role { of, except, tags, having, faction, .. } = &written.item;
    let failures = report.failures();
    let is_worn = role.wearer.is_some();
    let possible = |name| report.take(possible_members(model, name, is_worn));
    let mut members: IndexSet<_> = of.iter().filter_map(possible).flatten().collect();
    let named = |name| report.take(certain_members(model, name, is_worn));
    let left_out: HashSet<_> = except.iter().filter_map(named).flatten().collect();
    let is_of_kind = |member| {
        (tags.is_empty() || tags.iter().any(|tag| model.has_tag(member, &tag.text)))
            && faction.as_ref().is_none_or(|it| model.faction(member) == Some(&it.text))
    };
    let fits = |&member: &Member| {
        !left_out.contains(&member)
            && (is_of_kind(member) || model.may_lack_keys(member))
            && (having.is_empty() || has_stats(model, member, having))
    };
    let candidates = members.len();
    members.retain(fits);
    if of.is_empty() && !is_worn {
        members.extend(
            model.shown().filter(|&it| !model.is_variant(it)).map(Member::Entity).filter(fits),
        );
    }
    if of.is_empty() && members.iter().all(|&it| model.may_lack_keys(it)) {
        members.extend(model.effects().map(Member::Effect).filter(fits));
    }

    if members.len() > limits::ENTITIES {
        report.add(past_limit(written.span, limits::ENTITIES, "members of a role"));
    } else if members.is_empty() && report.failures() == failures {
        let message = format!("the role `{}` has no members", role.name);
        let help = why_empty(model, &written.item, candidates);
        report.add(codes::BAD_ROLE.error(written.span, message).help(help));
    } else if !tags.is_empty() {
        let known = model.known_tags();
        report.extend(tags.iter().filter_map(|tag| known.warning(&tag.text, tag.span)));
    }
    members.into_iter().collect()
}

/// A broken member may have lost a stat, and must not drop out in silence.
fn has_stats(model: &Model, member: Member, names: &[Name]) -> bool {
    let setup = Setup { shows_inputs: true, ..Setup::default() };
    let resolved = resolve_member(model, member, &setup);
    let has = |Name { text: name, .. }: &Name| {
        resolved.stats_named(name, StatUse::Read).next().is_some()
            || resolved
                .text(name)
                .is_some_and(|text| text.as_word().is_none_or(|it| !it.is_empty()))
    };
    resolved.is_broken || names.iter().all(has)
}

fn why_empty(model: &Model, role: &Role, candidates: usize) -> String {
    if candidates == 0 && !role.of.is_empty() {
        return format!(
            "a template is no member, and nothing else extends {}",
            words::list(&role.of)
        );
    }
    let known = model.known_tags();
    if let Some(warning) = role.tags.iter().find_map(|tag| known.warning(&tag.text, tag.span)) {
        return format!("{}; {}", warning.message, warning.help.unwrap_or_default());
    }
    let factions = model.rules.entities.values().flat_map(|it| it.item.faction.as_deref());
    let factions: IndexSet<_> = factions.collect();
    match role.faction.as_ref().filter(|faction| !factions.contains(&*faction.text)) {
        Some(faction) => {
            format!("there is no faction `{faction}`; {}", words::suggest(&faction.text, factions))
        }
        None => "nothing fits all of its `of`, `except`, `tags`, `having` and `faction`".into(),
    }
}

/// The error if the role wears or is worn, and cannot.
fn misuse(model: &Model, role: &RoleMembers, written: &Role) -> Option<Diagnostic> {
    let name = &role.name;
    // An orphan is here only on suspicion, and has an error of its own.
    let mut members = role.members.iter().filter(|&&member| !model.is_orphan(member));
    let has_effects = members.clone().any(|it| matches!(it, Member::Effect(_)));
    if let Some(with) = written.with.first().filter(|_| has_effects || role.wearer.is_some()) {
        let message = format!("nothing can act on `{name}`, which is a role of effects");
        let help = "put both in the `with` of the role that they are for";
        return Some(codes::BAD_ROLE.error(with.span, message).help(help));
    }
    role.wearer?;
    let cannot_be_worn = |member: &&Member| match **member {
        Member::Entity(subject) => !model.is_item(subject) || model.is_variant(subject),
        Member::Effect(_) => false,
    };
    if let Some(&member) = members.find(cannot_be_worn) {
        let member = member_name(model, member);
        let message = format!("`{name}` is in a `with`, but its `{member}` is no effect or item");
        let span = written.of.first().map(|name| name.span).unwrap_or_default();
        return Some(codes::BAD_ROLE.error(span, message).help("give the role only effects"));
    }
    let level = written.level.as_ref().filter(|_| role.pinned_level.is_none())?;
    let message = format!("`{name}` is in a `with`, so its level must be a plain number");
    let help = "leave it out, and the effect acts at the level of the role that it is for";
    Some(codes::BAD_ROLE.error(level.span, message).help(help))
}

fn too_many_combinations(roles: &[RoleMembers], span: Span) -> Diagnostic {
    let product = roles.iter().map(|it| format!("{} `{}`", it.members.len(), it.name)).join(" × ");
    past_limit(span, limits::NUMBERED_COMBINATIONS, "combinations in a matchup")
        .help(format_args!("it has {product}; narrow a role with `tags`, or split the matchup"))
}
