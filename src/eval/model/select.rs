//! Which entities a name or a pattern means, in a flag, a role, a group, an effect or an expectation.
//!
//! It means the entities that it matches, templates too, and all their descendants: an
//! [`EntitySet`]. An effect reaches just that set. The others take subjects from it, and add the
//! variants and combinations whose own names match. [`Purpose`] holds all that differs among them.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Model;
use super::index::{EntitySet, matching};
use super::names::{
    find_exact, how_to_name_a_combination, joined_name, matchup_named_in, member_name,
};
use super::stats::is_spelt;
use super::subject::{DefinitionId, Member, Subject};
use super::subset::Subset;
use crate::base::glob::{self, Pattern};
use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Name, Span, codes};
use crate::ir::Expectation;

/// What entities are selected for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// For `--entity`. An entity's own name means it alone, and only that name shows a hidden one.
    Show,
    /// For a role or a group. A pattern passes over hidden entities, and over variants unless it
    /// has a `/`. A matchup comes only by its own name, as its combinations.
    Member,
    /// For an expectation. Hidden entities count too.
    Test,
}

/// A pattern for variants and combinations, whose names are made of other names.
#[derive(Clone)]
pub struct NamePattern {
    text: String,
    pattern: Pattern,
    /// The factions that it spells out, as `duel/romans/*` does.
    factions: Vec<String>,
}

impl NamePattern {
    fn new(text: &str, model: &Model) -> Self {
        let rules = &model.rules;
        let is_spelt_out = |faction: &&String| {
            text.contains(&format!("/{faction}/"))
                && !rules.entities.contains_key(faction)
                && !rules.effects.contains_key(faction)
        };
        let factions = model.index.factions.iter().filter(is_spelt_out).cloned().collect();
        Self { text: text.into(), pattern: Pattern::new(text), factions }
    }

    /// What the joined name of each subject that it matches fits.
    pub fn outline(&self) -> &str {
        if self.factions.is_empty() { &self.text } else { glob::EVERYTHING }
    }

    pub fn matches(&self, model: &Model, subject: Subject) -> bool {
        if self.factions.is_empty() {
            return self.pattern.matches(&joined_name(model, subject));
        }
        self.spellings(model, Member::Entity(subject)).iter().any(|it| self.pattern.matches(it))
    }

    /// The member's name, with and without the faction before each entity in it.
    fn spellings(&self, model: &Model, member: Member) -> Vec<String> {
        let Member::Entity(subject) = member else {
            return vec![member_name(model, member).into()];
        };
        let mut names = vec![model.name(subject).to_owned()];
        let (effect, entity) = model.parts(subject);
        for (faction, name) in model.entity(subject).qualified_names(entity) {
            if self.factions.iter().any(|it| it == faction) {
                names.push(effect.into_iter().chain([&*name]).join("/"));
            }
        }
        for (_, member) in model.members(subject) {
            let pairs = names.iter().cartesian_product(self.spellings(model, member));
            names = pairs.map(|(start, end)| format!("{start}/{end}")).collect();
        }
        names
    }
}

/// The subjects that a name or a pattern means, and the orphans that may be among them.
///
/// Unless it is a member, a matchup comes whole, and [`combinations_matching`] gives
/// those of its combinations that are meant.
pub fn select(model: &Model, text: &str, purpose: Purpose) -> Vec<Subject> {
    let Some(subjects) = select_subjects(model, text, purpose) else { return Vec::new() };
    if purpose == Purpose::Show && find(model, text).is_some() {
        return subjects;
    }
    let orphans = orphans_for(model, text).iter().filter_map(|orphan| orphan.subject());
    let orphans = orphans.filter(|&it| purpose != Purpose::Show || model.is_shown(it));
    subjects.into_iter().chain(orphans).unique().collect()
}

/// The subjects that an expectation names.
pub fn tested_by(model: &Model, expectation: &Expectation) -> Vec<Subject> {
    select(model, &expectation.entity.text, Purpose::Test)
}

/// The members that a role or a group names, and the orphans that may be among them.
pub fn possible_members(
    model: &Model,
    name: &Name,
    prefers_effects: bool,
) -> Result<Vec<Member>, Box<Diagnostic>> {
    let members = certain_members(model, name, prefers_effects)?;
    let is_effect = |member: &Member| member.subject().is_none();
    let are_effects =
        members.first().map_or(model.rules.effects.contains_key(&name.text), is_effect);
    let orphans = orphans_for(model, &name.text).iter().filter(|it| is_effect(it) == are_effects);
    Ok(members.iter().chain(orphans).copied().unique().collect())
}

/// Where a name is both an entity's and an effect's, `prefers_effects` settles which is meant.
pub fn certain_members(
    model: &Model,
    Name { text, span }: &Name,
    prefers_effects: bool,
) -> Result<Vec<Member>, Box<Diagnostic>> {
    let entities = || {
        let subjects = select_subjects(model, text, Purpose::Member)?;
        Some(subjects.into_iter().map(Member::Entity).collect())
    };
    let effects = || select_effects(model, text);
    let members =
        if prefers_effects { effects().or_else(entities) } else { entities().or_else(effects) };
    members.ok_or_else(|| {
        let names = model.rules.entities.keys().chain(model.rules.effects.keys());
        let help = words::suggest(text, names.map(String::as_str));
        let message = format!("there is no entity or effect `{text}`");
        codes::UNKNOWN_NAME.error(*span, message).help(help).into()
    })
}

/// The definitions behind what a name or a pattern means. A variant stands for its entity.
pub fn select_definitions(model: &Model, text: &str) -> Vec<DefinitionId> {
    // A template, and a matchup that is at fault, have definitions even with no subject.
    let named = find_entity(model, text).map(DefinitionId::Entity).into_iter();
    let members = match select_subjects(model, text, Purpose::Test) {
        Some(subjects) => {
            subjects.into_iter().chain(matchup_named_in(model, text)).map(Member::Entity).collect()
        }
        None => select_effects(model, text).unwrap_or_default(),
    };
    let named = named.flat_map(|entity| model.descendants_of(entity));
    named.chain(members.into_iter().map(|it| model.definition_id(it))).unique().collect()
}

/// The members of a role. While its matchup is at fault, they are just those that it names.
pub fn definitions_in_role(model: &Model, id: DefinitionId, written: &str) -> Vec<DefinitionId> {
    let matchups =
        model.descendants_of(id).filter_map(|it| model.matchup(model.definition_subject(it)?));
    let roles = matchups
        .flat_map(|it| &it.roles)
        .filter(|role| is_spelt(&role.name, written) || role.is_called(written));
    let members = roles.flat_map(|role| &role.members).map(|&member| model.definition_id(member));
    let members = members.unique().collect_vec();
    if !members.is_empty() {
        return members;
    }
    let names = model.role_of(id, written).into_iter().flat_map(|role| &role.item.of);
    names.flat_map(|name| select_definitions(model, &name.text)).collect()
}

/// The one subject that goes by this name, which may spell out a faction.
pub fn find(model: &Model, name: &str) -> Option<Subject> {
    if let Some(subject) = find_exact(model, name) {
        return Some(subject);
    }
    if let Some(entity) = find_entity(model, name) {
        return model.subject_of(entity);
    }
    let pattern = NamePattern::new(name, model);
    if pattern.factions.is_empty() || glob::is_pattern(name) {
        return None;
    }
    let combinations = matchup_named_in(model, name).into_iter();
    let candidates = model
        .variants()
        .chain(combinations.flat_map(|it| model.combinations(it).take(limits::COMBINATIONS)));
    candidates.filter(|&subject| pattern.matches(model, subject)).exactly_one().ok()
}

/// The name that is shown for an entity or a variant. Any other text stays as it is.
pub fn own_name<'a>(model: &'a Model, text: &'a str) -> &'a str {
    match find(model, text) {
        _ if model.rules.effects.contains_key(text) => text,
        Some(subject) if subject == subject.whole() => model.name(subject),
        _ => find_entity(model, text).map_or(text, |template| model.entity_name(template)),
    }
}

/// The one entity or template that goes by this name, which may spell out a faction.
pub fn find_entity(model: &Model, name: &str) -> Option<usize> {
    if glob::is_pattern(name) {
        return model.rules.entities.get_index_of(name);
    }
    entities_matching(model, name).into_iter().exactly_one().ok()
}

/// The combinations that `text` asks for, if it goes on after the matchup's name. Otherwise all.
pub fn combinations_matching(
    model: &Model,
    subject: Subject,
    text: &str,
) -> impl Iterator<Item = Subject> {
    let pattern = pattern_within(model, subject, text);
    let subset = Subset::new(model, subject, pattern.iter().map(NamePattern::outline), &[]);
    (0..subset.len())
        .map(move |index| subset.nth(subject, index))
        .filter(move |&it| pattern.as_ref().is_none_or(|pattern| pattern.matches(model, it)))
}

/// The pattern, if the subject is a matchup and `text` goes on after its name.
pub fn pattern_within(model: &Model, subject: Subject, text: &str) -> Option<NamePattern> {
    let goes_on = matchup_named_in(model, text) == Some(subject) && text != model.name(subject);
    (goes_on && model.matchup(subject).is_some()).then(|| NamePattern::new(text, model))
}

/// The error for a name or a pattern that means no subject.
pub fn no_such_entity(model: &Model, name: &str, span: Span) -> Diagnostic {
    let is_offered = |&subject: &Subject| model.is_shown(subject) || model.is_matchup(subject);
    let namesakes = entities_matching(model, name);
    let is_template = |&entity: &usize| model.rules.entities[entity].item.is_template;
    let help = if !namesakes.is_empty() && namesakes.iter().all(is_template) {
        "it is a template; name an entity that extends it".into()
    } else if namesakes.len() > 1 && !glob::is_pattern(name) {
        let names = Vec::from_iter(namesakes.iter().map(|&it| model.entity_name(it)));
        format!("it could be any of {}", words::few(&names))
    } else if let Some(matchup) = matchup_named_in(model, name) {
        how_to_name_a_combination(model, matchup)
    } else {
        words::suggest(name, model.subjects().filter(is_offered).map(|it| model.name(it)))
    };
    codes::UNKNOWN_NAME.error(span, format_args!("there is no entity `{name}`")).help(help)
}

/// The entities that a name or a pattern matches, and their descendants. `None` if it matches none.
pub fn entity_set(model: &Model, text: &str) -> Option<EntitySet> {
    match &entities_matching(model, text)[..] {
        [] => None,
        &[entity] => Some(EntitySet::of(entity)),
        entities => Some(EntitySet::with_descendants(entities, &model.entity_family)),
    }
}

/// The entities that have the tag or inherit it. `None` if there are none.
pub fn tagged_set(model: &Model, tag: &str) -> Option<EntitySet> {
    Some(EntitySet::with_descendants(model.index.by_tag.get(tag)?, &model.entity_family))
}

/// `None` if nothing goes by such a name, which differs from a template that nothing extends.
fn select_subjects(model: &Model, text: &str, purpose: Purpose) -> Option<Vec<Subject>> {
    let found = find(model, text);
    // A variant and a combination have no descendants.
    let is_alone = |&subject: &Subject| match purpose {
        Purpose::Show => true,
        Purpose::Member if model.is_whole_matchup(subject) => false,
        _ => model.is_variant(subject) || subject != subject.whole(),
    };
    if let Some(subject) = found.filter(is_alone) {
        return Some(vec![subject]);
    }

    let is_pattern = glob::is_pattern(text) && !model.rules.entities.contains_key(text);
    let is_taken = |subject: Subject| match purpose {
        _ if model.is_matchup(subject) => purpose != Purpose::Member && !is_pattern,
        Purpose::Show => model.is_shown(subject),
        _ if !is_pattern || model.is_shown(subject) => true,
        Purpose::Member => false,
        Purpose::Test => !model.entity(subject).is_curve_file,
    };
    let entities = entity_set(model, text);
    let mut subjects = Vec::new();
    let mut variants = BTreeSet::new();
    for entity in entities.iter().flat_map(|set| set.members(&model.entity_family)) {
        match model.subject_of(entity).filter(|&subject| is_taken(subject)) {
            Some(subject) if is_pattern && model.exists_only_as_variants(subject) => {
                variants.extend(model.variants_of(entity));
            }
            subject => subjects.extend(subject),
        }
    }
    if is_pattern && (purpose != Purpose::Member || text.contains('/')) {
        let pattern = NamePattern::new(text, model);
        variants.extend(model.variants().filter(|&it| pattern.matches(model, it)));
    }
    subjects.extend(variants.into_iter().filter(|&variant| is_taken(variant)));

    let matchup = matchup_named_in(model, text);
    if let Some(matchup) = matchup {
        let mut combinations = combinations_matching(model, matchup, text);
        if purpose == Purpose::Member {
            subjects.extend(combinations.take(limits::ENTITIES + 1));
        } else if found.is_none() && combinations.next().is_some() {
            subjects.push(matchup);
        }
    }
    let is_known = matchup.is_some() || entities.is_some() && !is_pattern;
    (is_known || !subjects.is_empty()).then_some(subjects)
}

/// The effects that a name or a pattern matches, and their descendants, less the templates.
fn select_effects(model: &Model, text: &str) -> Option<Vec<Member>> {
    let named = effects_matching(model, text);
    let mut effects = model.effect_family.all_heirs(&named);
    effects.retain(|&effect| !model.rules.effects[effect].item.is_template);
    (!named.is_empty()).then(|| effects.into_iter().map(Member::Effect).collect())
}

/// The entities that a name or a pattern matches, without their descendants.
fn entities_matching(model: &Model, text: &str) -> Vec<usize> {
    let mut entities = matching(&model.rules.entities, &model.index.entities, text);
    let Some((start, _)) = text.split_once('/') else { return entities };
    // The rules' own names come first, so `*/ogre` means the ogre's variants if there can be any.
    let means_variants = || {
        let mut effects = effects_matching(model, start).into_iter();
        glob::is_pattern(text) && effects.any(|effect| model.makes_variants(effect))
    };
    if !model.rules.entities.contains_key(text) && !means_variants() {
        entities.extend(model.index.qualified.matching(text));
    }
    entities
}

/// The effects that a name or a pattern matches, without their descendants.
fn effects_matching(model: &Model, text: &str) -> Vec<usize> {
    matching(&model.rules.effects, &model.index.effects, text)
}

/// An orphan may have been meant to extend anything but a matchup, whose members are its own.
fn orphans_for<'m>(model: &'m Model, text: &str) -> &'m [Member] {
    if matchup_named_in(model, text).is_some() { &[] } else { &model.orphans }
}
