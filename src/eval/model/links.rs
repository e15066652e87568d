//! Where a text leads, if it names an entity or an effect.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::Model;
use super::resolve::resolve_member;
use super::resolved::Resolved;
use super::select::{find, find_entity};
use super::setup::Setup;
use super::stats::{StatUse, is_spelt};
use super::subject::Member;
use crate::diagnostic::Name;
use crate::eval::program::{DeadEnd, ValueKind};
use crate::ir::{self, Expr, OWN_NAME};

/// All that a word can name.
#[derive(Debug)]
pub struct LinkIndex {
    /// By the folded name.
    members: HashMap<String, Vec<Member>>,
    /// In order, whatever their letter case.
    names: Arc<[String]>,
}

impl LinkIndex {
    fn new(model: &Model) -> Self {
        let entities = model.subjects().filter(|&it| !model.is_matchup(it));
        let entities = entities.map(|it| (model.name(it), Member::Entity(it)));
        let effects = model.effects().map(|it| (model.effect_name(it), Member::Effect(it)));
        let all = Vec::from_iter(entities.chain(effects));
        let names = all.iter().map(|&(name, _)| name.to_owned());
        Self {
            members: all.iter().map(|&(name, member)| (ir::folded(name), member)).into_group_map(),
            names: names.sorted_by_cached_key(|name| ir::folded(name)).collect(),
        }
    }
}

/// What the word names. An entity comes before an effect, and the very name before one in
/// another letter case.
pub fn linked(model: &Model, word: &Name) -> Result<Member, DeadEnd> {
    let name = word.text.trim();
    let entity = find(model, name).filter(|&it| !model.is_whole_matchup(it)).map(Member::Entity);
    let effect = model.rules.effects.get_index_of(name);
    let is_template = |&effect: &usize| model.rules.effects[effect].item.is_template;
    if let Some(member) = entity.or(effect.filter(|it| !is_template(it)).map(Member::Effect)) {
        return Ok(member);
    }
    let index = model.link_index.get_or_init(|| LinkIndex::new(model));
    let alike = index.members.get(&ir::folded(name)).map_or(&[][..], Vec::as_slice);
    let entities = Vec::from_iter(alike.iter().copied().filter(|it| it.subject().is_some()));
    let reason = match if entities.is_empty() { alike } else { &entities } {
        &[member] => return Ok(member),
        [_, _, ..] => {
            Some("several have that name in some letter case; spell it as one of them does")
        }
        [] if effect.is_some() || find_entity(model, name).is_some() => {
            Some("it is a template or a matchup; name one entity or effect")
        }
        [] => None,
    };
    Err(DeadEnd { word: word.clone(), reason, names: index.names.clone() })
}

/// Follows a chain such as `rarity.mult` from what `word` names, and gives the member at its end
/// and what is read of that. It stops early at a text that differs by level or by what is worn.
pub fn follow_links<'p>(
    model: &Model,
    word: &Name,
    mut path: &'p str,
    setup: &Setup,
) -> Result<(Member, &'p str), DeadEnd> {
    let mut member = linked(model, word)?;
    while path.contains('.')
        && let resolved = resolve_member(model, member, setup)
        && let Some((text, rest)) = split_link(&resolved, path)
        && let Some(word) = text.as_word()
        && let name = &path[..path.len() - rest.len() - 1]
        && !resolved.uses.iter().any(|used| used.is_optional && used.inputs.contains_key(name))
    {
        (member, path) = (linked(model, &Name::new(word, text.span))?, rest);
    }
    Ok((member, path))
}

/// The text that `path` starts with, and the rest. A stat's own dotted name is no link.
fn split_link<'m, 'p>(resolved: &Resolved<'m>, path: &'p str) -> Option<(&'m Expr, &'p str)> {
    let is_stat = || resolved.stats_named(path, StatUse::Read).next().is_some();
    splits(path).find_map(|(name, rest)| Some((resolved.text(name)?, rest))).filter(|_| !is_stat())
}

/// Each way to cut a name at a dot.
pub fn splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    name.match_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]))
}

/// What another entity gets when it reads `path` of the member, without compiling that.
pub fn kind_of_read(model: &Model, member: Member, path: &str) -> ValueKind {
    let setup = Setup { shows_inputs: true, ..Setup::default() };
    let resolved = resolve_member(model, member, &setup);
    if resolved.text(path).is_some() {
        return ValueKind::Text;
    }
    if resolved.stats_named(path, StatUse::Read).next().is_some() {
        return ValueKind::Number;
    }
    let of_role = |(name, rest)| {
        let mut members = model.members(member.subject()?);
        Some((members.find(|(role, _)| is_spelt(role, name))?.1, rest))
    };
    let of_link = || {
        let (text, rest) = split_link(&resolved, path)?;
        Some((text.words().iter().find_map(|word| linked(model, word).ok())?, rest))
    };
    match splits(path).find_map(of_role).or_else(of_link) {
        Some((next, rest)) => kind_of_read(model, next, rest),
        None if path == OWN_NAME => ValueKind::Text,
        None => ValueKind::Unknown,
    }
}
