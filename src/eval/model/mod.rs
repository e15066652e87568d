//! The rules with their inheritance checked, and the list of all that can be evaluated.

mod build;
mod cache;
mod forms;
mod index;
mod level_ends;
mod links;
mod matchup;
mod names;
mod numbers;
mod resolve;
mod resolved;
mod roles;
mod select;
mod setup;
mod stats;
mod subject;
mod subset;
mod target;
mod with;

pub use build::{build_model, unmatched_modifiers};
pub use cache::{Compiled, CompiledMatchup, GroupKey, RulesOf, Shape};
pub use forms::{Contents, Forms, OwnNumbers};
pub use level_ends::levels_tested;
pub use links::{follow_links, kind_of_read, linked, splits};
pub use matchup::{Choices, Matchup, RoleMembers, Worn, role_of_seat};
pub use names::{
    find_exact, full_name, how_to_name_a_combination, matchup_named_in, member_name,
    members_by_role,
};
pub use numbers::{Number, Written, each_number, numbers_where};
pub use resolve::{give, resolve, resolve_member, resolve_with};
pub use resolved::{InputRule, Resolved};
pub use select::{
    NamePattern, Purpose, combinations_matching, definitions_in_role, find, no_such_entity,
    own_name, pattern_within, possible_members, select, select_definitions, tested_by,
};
pub use setup::{Setup, Slot, Test, With};
pub use stats::{BaseRule, Options, StatUse, is_last_part, is_spelt, spelling};
pub use subject::{DefinitionId, Member, Subject};
pub use subset::Subset;
pub use target::{Target, add_base, all_written, find_target};
pub use with::{added_to_role, check_role_of, check_with, roles_reached, slots_of, worn_in};

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};
use itertools::{Either, Itertools};

use crate::base::words;
use crate::diagnostic::{Diagnostic, FileId, Span, codes};
use crate::ir::{Definition, EntityDef, Expr, Named, Role, RuleSet, StatDef};
use cache::Cache;
use index::{EntityIndex, EntitySet, Family, Reach};
use links::LinkIndex;
use matchup::Roles;
use subject::Makeup;

/// Its methods only look things up. What takes an algorithm is a function in a file of its own.
#[derive(Debug)]
pub struct Model {
    pub rules: RuleSet,
    pub(super) entity_family: Family,
    effect_family: Family,
    index: EntityIndex,
    /// The inputs that stand for an end of some levels.
    level_ends: IndexSet<String>,
    link_index: OnceLock<LinkIndex>,
    /// For each effect.
    reach: Vec<Reach>,
    subjects: IndexMap<String, Makeup>,
    /// For each entity.
    variants: Vec<Vec<Subject>>,
    orphans: Vec<Member>,
    /// By the entity that has the roles. `None` if those are at fault.
    matchups: BTreeMap<usize, Option<Matchup>>,
    /// Whether joining the names of members may give a name that another subject has.
    may_have_namesakes: bool,
    pub(super) cache: Cache,
}

impl Model {
    pub fn subjects(&self) -> impl Iterator<Item = Subject> + Clone + use<> {
        (0..self.subjects.len()).map(Subject::new)
    }

    pub fn shown(&self) -> impl Iterator<Item = Subject> + Clone {
        self.subjects().filter(|&subject| self.is_shown(subject))
    }

    pub fn is_shown(&self, subject: Subject) -> bool {
        (self.is_variant(subject) || !self.entity(subject).is_hidden) && !self.is_matchup(subject)
    }

    /// Whether it is a hidden entity that has variants.
    pub fn exists_only_as_variants(&self, subject: Subject) -> bool {
        let Makeup { entity, variant } = self.makeup(subject);
        variant.is_none() && self.entity(subject).is_hidden && !self.variants[entity].is_empty()
    }

    fn variants(&self) -> impl Iterator<Item = Subject> {
        self.subjects().filter(|&subject| self.is_variant(subject))
    }

    /// Any subject but a combination.
    fn find_listed(&self, name: &str) -> Option<Subject> {
        self.subjects.get_index_of(name).map(Subject::new)
    }

    /// A combination goes by its matchup's name here. See [`full_name`].
    pub fn name(&self, subject: Subject) -> &str {
        self.subjects.get_index(subject.index).map_or("", |(name, _)| name)
    }

    /// The subject's own definition, without what it inherits.
    pub fn entity(&self, subject: Subject) -> &EntityDef {
        &self.rules.entities[self.makeup(subject).entity].item
    }

    /// Where its entity is named.
    pub fn span(&self, subject: Subject) -> Span {
        self.rules.entities[self.makeup(subject).entity].span
    }

    /// The subject's own or inherited input of that name.
    pub fn input(&self, subject: Subject, name: &str) -> Option<&Expr> {
        self.input_of(self.makeup(subject).entity, name)
    }

    pub(super) fn input_of(&self, entity: usize, name: &str) -> Option<&Expr> {
        Some(&self.ancestors(entity).find_map(|it| it.inputs.get(name))?.item)
    }

    /// About how many stats it has: one that is given anew by an heir counts twice.
    pub fn size(&self, subject: Subject) -> usize {
        self.ancestors(self.makeup(subject).entity).map(|it| 1 + it.stats.len()).sum()
    }

    /// Whether an input of that name stands for an end of some levels.
    pub fn is_level_end(&self, input: &str) -> bool {
        self.level_ends.contains(input)
    }

    pub fn is_item(&self, subject: Subject) -> bool {
        self.ancestors(self.makeup(subject).entity).find_map(|it| it.is_item).unwrap_or(false)
    }

    /// Whether the subject or one of its ancestors does not want this diagnostic.
    pub fn allows(&self, subject: Subject, code: &str) -> bool {
        let mut allowed = self.ancestors(self.makeup(subject).entity).flat_map(|it| &it.allowed);
        allowed.any(|allowed| allowed == code)
    }

    /// Whether the file's own `allow` names this diagnostic.
    pub fn file_allows(&self, file: FileId, code: &str) -> bool {
        self.rules.allowed.iter().any(|name| name.text == code && name.span.file == file)
    }

    pub fn is_variant(&self, subject: Subject) -> bool {
        self.makeup(subject).variant.is_some()
    }

    /// The names of the variant's effect, if it is one, and of the entity.
    pub fn parts(&self, subject: Subject) -> (Option<&str>, &str) {
        let Makeup { entity, variant } = self.makeup(subject);
        let effect = variant.map(|effect| self.effect_name(effect));
        (effect, self.entity_name(entity))
    }

    /// The names of every definition that has a part in an entity or an effect, less its members'.
    pub fn definitions_in(&self, member: Member) -> Vec<&str> {
        let lineage = |effect| self.effect_family.ancestors(effect).map(|it| self.effect_name(it));
        let subject = match member {
            Member::Entity(subject) => subject,
            Member::Effect(effect) => return lineage(effect).collect(),
        };
        let Makeup { entity, variant } = self.makeup(subject);
        let entities = self.entity_family.ancestors(entity).map(|it| self.entity_name(it));
        entities.chain(variant.into_iter().flat_map(lineage)).chain([self.name(subject)]).collect()
    }

    pub(super) fn makeup(&self, subject: Subject) -> Makeup {
        self.subjects[subject.index]
    }

    /// `None` for a template.
    fn subject_of(&self, entity: usize) -> Option<Subject> {
        self.find_listed(self.entity_name(entity)).filter(|&subject| !self.is_variant(subject))
    }

    fn variants_of(&self, entity: usize) -> impl Iterator<Item = Subject> {
        self.variants[entity].iter().copied()
    }

    /// The entity's definition, then its parent's, and so on.
    fn ancestors(&self, entity: usize) -> impl Iterator<Item = &EntityDef> + Clone {
        self.entity_family.ancestors(entity).map(|ancestor| &self.rules.entities[ancestor].item)
    }

    pub(super) fn entity_name(&self, entity: usize) -> &str {
        self.rules.entities.get_index(entity).map_or("", |(name, _)| name)
    }

    pub fn effect_name(&self, effect: usize) -> &str {
        self.rules.effects.get_index(effect).map_or("", |(name, _)| name)
    }
}

/// Entities and effects as they are written, templates too.
impl Model {
    pub fn definition_ids(&self) -> impl Iterator<Item = DefinitionId> {
        let entities = (0..self.rules.entities.len()).map(DefinitionId::Entity);
        entities.chain((0..self.rules.effects.len()).map(DefinitionId::Effect))
    }

    pub fn definition_name(&self, id: DefinitionId) -> &str {
        match id {
            DefinitionId::Entity(entity) => self.entity_name(entity),
            DefinitionId::Effect(effect) => self.effect_name(effect),
        }
    }

    pub fn definition_span(&self, id: DefinitionId) -> Span {
        match id {
            DefinitionId::Entity(entity) => self.rules.entities[entity].span,
            DefinitionId::Effect(effect) => self.rules.effects[effect].span,
        }
    }

    /// A definition's own inputs, and an entity's own stats. `None` stands for the files.
    pub fn definitions_of(
        &self,
        id: Option<DefinitionId>,
    ) -> (&Named<Expr>, Option<&Named<StatDef>>) {
        match id {
            Some(DefinitionId::Entity(entity)) => {
                let entity = &self.rules.entities[entity].item;
                (&entity.inputs, Some(&entity.stats))
            }
            Some(DefinitionId::Effect(effect)) => (&self.rules.effects[effect].item.inputs, None),
            None => (&self.rules.inputs, None),
        }
    }

    /// The definition itself, then its parent, and so on.
    pub fn ancestors_of(&self, id: DefinitionId) -> impl Iterator<Item = DefinitionId> {
        let (family, index) = self.family_of(id);
        family.ancestors(index).map(move |ancestor| id.sibling(ancestor))
    }

    /// The definition itself, and then its descendants.
    pub fn descendants_of(&self, id: DefinitionId) -> impl Iterator<Item = DefinitionId> {
        let (family, index) = self.family_of(id);
        let others = family.heirs(index).iter().filter(move |&&heir| heir != index);
        [id].into_iter().chain(others.map(move |&heir| id.sibling(heir)))
    }

    /// The entity that it is, unless it is a template or an effect.
    pub fn definition_subject(&self, id: DefinitionId) -> Option<Subject> {
        let DefinitionId::Entity(entity) = id else { return None };
        self.subject_of(entity)
    }

    pub fn definitions_reached(&self, effect: usize) -> impl Iterator<Item = DefinitionId> {
        self.reached_entities(effect).map(DefinitionId::Entity)
    }

    /// The role that a formula calls so, which may be inherited.
    pub fn role_of(&self, id: DefinitionId, written: &str) -> Option<&Definition<Role>> {
        let DefinitionId::Entity(entity) = id else { return None };
        let mut roles = self.ancestors(entity).flat_map(|ancestor| &ancestor.roles);
        roles
            .find(|(name, role)| {
                [*name].into_iter().chain(&role.item.seats).any(|it| is_spelt(it, written))
            })
            .map(|(_, role)| role)
    }

    pub fn definition_id(&self, member: Member) -> DefinitionId {
        match member {
            Member::Entity(subject) => DefinitionId::Entity(self.makeup(subject).entity),
            Member::Effect(effect) => DefinitionId::Effect(effect),
        }
    }

    fn family_of(&self, id: DefinitionId) -> (&Family, usize) {
        match id {
            DefinitionId::Entity(entity) => (&self.entity_family, entity),
            DefinitionId::Effect(effect) => (&self.effect_family, effect),
        }
    }
}

/// Tags, factions and orphans.
///
/// An *orphan* has been cut off from its parent by an error, and may have been meant to extend
/// anything. So every name that reaches descendants takes it too. There it fails, as all that is
/// broken does, and cannot drop out in silence.
impl Model {
    /// Whether it is an effect that has modifiers, or inherits some.
    pub fn has_modifiers(&self, member: Member) -> bool {
        let Member::Effect(effect) = member else { return false };
        let ancestors = self.effect_family.ancestors(effect);
        ancestors.flat_map(|it| &self.rules.effects[it].item.cases).any(|it| !it.groups.is_empty())
    }

    fn faction(&self, member: Member) -> Option<&str> {
        let effect = match member {
            Member::Entity(subject) => {
                return self
                    .ancestors(self.makeup(subject).entity)
                    .find_map(|it| it.faction.as_deref());
            }
            Member::Effect(effect) => effect,
        };
        let ancestors = self.effect_family.ancestors(effect);
        let mut cases = ancestors.flat_map(|effect| &self.rules.effects[effect].item.cases);
        cases.find_map(|case| case.faction.as_deref())
    }

    /// Whether it has the tag or inherits it. An effect's tags are its labels, and a combination
    /// has its members' too.
    pub fn has_tag(&self, member: Member, tag: &str) -> bool {
        match member {
            Member::Entity(subject) => {
                let mut own = self.ancestors(self.makeup(subject).entity).flat_map(|it| &it.tags);
                own.any(|own| own == tag)
                    || self.members(subject).any(|(_, member)| self.has_tag(member, tag))
            }
            Member::Effect(effect) => {
                let ancestors = self.effect_family.ancestors(effect);
                ancestors.flat_map(|it| &self.rules.effects[it].item.labels).any(|own| own == tag)
            }
        }
    }

    /// All for which [`Self::has_tag`] holds, the eldest ancestor's first.
    pub fn tags(&self, member: Member) -> IndexSet<&str> {
        let mut tags = IndexSet::new();
        match member {
            Member::Entity(subject) => {
                for entity in self.entity_family.lineage(self.makeup(subject).entity) {
                    tags.extend(self.rules.entities[entity].item.tags.iter().map(String::as_str));
                }
                tags.extend(self.members(subject).flat_map(|(_, member)| self.tags(member)));
            }
            Member::Effect(effect) => {
                for effect in self.effect_family.lineage(effect) {
                    tags.extend(self.rules.effects[effect].item.labels.iter().map(String::as_str));
                }
            }
        }
        tags
    }

    pub fn known_tags(&self) -> KnownTags<'_> {
        let tags = self.rules.entities.values().flat_map(|entity| &entity.item.tags);
        let labels = self.rules.effects.values().flat_map(|effect| &effect.item.labels);
        KnownTags(tags.chain(labels).map(String::as_str).collect())
    }

    fn is_orphan(&self, member: Member) -> bool {
        match member {
            Member::Entity(subject) => (self.ancestors(self.makeup(subject).entity).last())
                .is_some_and(|it| it.is_broken && (it.extends.is_some() || it.is_partial)),
            Member::Effect(effect) => (self.effect_family.ancestors(effect).last())
                .map(|eldest| &self.rules.effects[eldest].item)
                .is_some_and(|it| it.is_broken && (it.extends.is_some() || it.is_partial)),
        }
    }

    /// Whether the member has the tag, or an error may have taken it away.
    pub fn may_have_tag(&self, member: Member, tag: &str) -> bool {
        self.has_tag(member, tag) || self.may_lack_keys(member)
    }

    /// Whether it is an orphan, or a part of its definition could not be read.
    fn may_lack_keys(&self, member: Member) -> bool {
        let is_damaged = match member {
            Member::Entity(subject) => {
                self.ancestors(self.makeup(subject).entity).any(|it| it.is_broken && it.is_partial)
                    || self.members(subject).any(|(_, member)| self.may_lack_keys(member))
            }
            Member::Effect(effect) => (self.effect_family.ancestors(effect))
                .map(|ancestor| &self.rules.effects[ancestor].item)
                .any(|it| it.is_broken && it.is_partial),
        };
        is_damaged || self.is_orphan(member)
    }
}

/// Which entities an effect acts on.
impl Model {
    /// The subjects that the effect would act on: entities first, and then their variants.
    pub fn reached(&self, effect: usize) -> impl Iterator<Item = Subject> {
        let entities = self.reached_entities(effect).filter_map(|entity| self.subject_of(entity));
        let variants = self.reached_entities(effect).flat_map(|entity| self.variants_of(entity));
        entities.chain(variants)
    }

    /// The entities that the effect reaches, templates included, in the order of their definition.
    fn reached_entities(&self, effect: usize) -> impl Iterator<Item = usize> {
        self.candidates(effect).filter(move |&entity| self.cases(effect, entity).is_some())
    }

    /// Which case the entity gets from each of the effect's ancestors, eldest first, if all of
    /// them reach it.
    pub(super) fn cases(&self, effect: usize, entity: usize) -> Option<Vec<usize>> {
        if self.varied_by(effect).is_some_and(|of| !of.has(entity, &self.entity_family)) {
            return None;
        }
        let last_case = |effect: usize| {
            (0..self.reach[effect].cases.len()).rfind(|&case| self.is_in_case(entity, effect, case))
        };
        self.effect_family.lineage(effect).into_iter().map(last_case).collect()
    }

    fn is_in_case(&self, entity: usize, effect: usize, case: usize) -> bool {
        let wanted_faction = self.rules.effects[effect].item.cases[case].faction.as_ref();
        let faction = || self.ancestors(entity).find_map(|entity| entity.faction.as_ref());
        let set = self.reach[effect].cases[case].as_ref();
        (wanted_faction.is_none() || wanted_faction == faction())
            && set.is_none_or(|set| set.has(entity, &self.entity_family))
    }

    /// The effects that make no variants, and so act only where they are asked for.
    pub fn optional_effects(&self) -> impl Iterator<Item = usize> {
        self.effects().filter(|&effect| !self.makes_variants(effect))
    }

    /// All effects but the templates.
    pub fn effects(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.rules.effects.len()).filter(|&effect| !self.rules.effects[effect].item.is_template)
    }

    fn makes_variants(&self, effect: usize) -> bool {
        self.effect_family.ancestors(effect).any(|it| !self.rules.effects[it].item.of.is_empty())
    }

    /// Whom the effect makes variants of, if it does.
    fn varied_by(&self, effect: usize) -> Option<&EntitySet> {
        self.effect_family.ancestors(effect).find_map(|effect| self.reach[effect].of.as_ref())
    }

    /// Every entity that the effect reaches, and perhaps more.
    fn candidates(&self, effect: usize) -> impl Iterator<Item = usize> {
        let aimed_cases =
            |effect: usize| self.reach[effect].cases.iter().map(Option::as_ref).collect();
        let sets: Option<Vec<_>> = match self.varied_by(effect) {
            Some(of) => Some(vec![of]),
            None => self.effect_family.ancestors(effect).find_map(aimed_cases),
        };
        let Some(sets) = sets else { return Either::Left(0..self.rules.entities.len()) };
        let members = sets.into_iter().map(|set| set.members(&self.entity_family));
        Either::Right(members.kmerge().dedup())
    }

    pub fn reaches(&self, effect: usize, subject: Subject) -> bool {
        self.cases(effect, self.makeup(subject).entity).is_some()
    }

    /// Whether giving the effect of that name twice is the same as giving it once.
    pub fn acts_once(&self, effect: &str) -> bool {
        self.rules.effects.get(effect).is_some_and(|it| it.item.acts_once)
    }

    /// Whether the effect reaches the subject by `to` or `tags`, and not just as it reaches all.
    pub fn is_aimed_at(&self, effect: usize, subject: Subject) -> bool {
        let cases = self.cases(effect, self.makeup(subject).entity).into_iter().flatten();
        self.effect_family.lineage(effect).into_iter().zip(cases).any(|(ancestor, case)| {
            let case = &self.rules.effects[ancestor].item.cases[case];
            case.to.is_some() || !case.tags.is_empty()
        })
    }
}

/// Matchups and their combinations.
impl Model {
    /// Whether it has roles, or is one combination of them.
    pub fn is_matchup(&self, subject: Subject) -> bool {
        self.owner_of_roles(self.makeup(subject).entity).is_some()
    }

    /// Whether it is a matchup, and not just one of its combinations.
    pub fn is_whole_matchup(&self, subject: Subject) -> bool {
        subject.combination.is_none() && self.is_matchup(subject)
    }

    /// `None` also if its roles are at fault.
    pub fn matchup(&self, subject: Subject) -> Option<&Matchup> {
        self.matchups.get(&self.owner_of_roles(self.makeup(subject).entity)?)?.as_ref()
    }

    /// How many entities the subject stands for: a matchup's combinations, or else itself.
    pub fn count(&self, subject: Subject) -> usize {
        self.uncombined(subject).map_or(1, |matchup| matchup.combinations)
    }

    /// The entities that the subject stands for.
    pub fn combinations(&self, subject: Subject) -> impl Iterator<Item = Subject> + use<> {
        self.combinations_in(subject, 0..self.count(subject))
    }

    /// Those of the subject's combinations that have these indexes.
    pub fn combinations_in(
        &self,
        subject: Subject,
        indexes: std::ops::Range<usize>,
    ) -> impl Iterator<Item = Subject> + use<> {
        let is_matchup = self.uncombined(subject).is_some();
        indexes.map(move |index| if is_matchup { subject.combined(index) } else { subject })
    }

    /// A combination's roles, each with its member. Any other subject has none.
    pub fn members(&self, subject: Subject) -> impl Iterator<Item = (&str, Member)> {
        let roles = subject.combination.and_then(|it| Some((it, &self.matchup(subject)?.roles)));
        roles.into_iter().flat_map(|(combination, roles)| {
            roles.iter().map(move |role| (role.name.as_str(), role.member_in(combination)))
        })
    }

    /// The members of a combination, or of all a matchup's combinations.
    pub fn all_members(&self, subject: Subject) -> impl Iterator<Item = Member> {
        let roles = self.uncombined(subject).into_iter().flat_map(|matchup| &matchup.roles);
        let own = self.members(subject).map(|(_, member)| member);
        roles.flat_map(|role| &role.members).copied().chain(own)
    }

    /// The advice for a stat that was not found, if a matchup has it.
    pub fn advice_on_matchups(&self, stat: &str) -> Option<String> {
        let has_stat = |it: &Subject| {
            self.ancestors(self.makeup(*it).entity).any(|it| it.stats.contains_key(stat))
        };
        let mut matchups =
            self.subjects().filter(|&it| !self.matchups.is_empty() && self.is_matchup(it));
        let name = self.name(matchups.find(has_stat)?);
        Some(format!(
            "the matchup `{name}` has such a stat, but counts only where it is named as the entity"
        ))
    }

    /// The nearest of the entity and its ancestors that has roles.
    fn owner_of_roles(&self, entity: usize) -> Option<usize> {
        let mut ancestors = self.entity_family.ancestors(entity);
        ancestors.find(|&ancestor| !self.rules.entities[ancestor].item.roles.is_empty())
    }

    fn uncombined(&self, subject: Subject) -> Option<&Matchup> {
        self.matchup(subject).filter(|_| subject.combination.is_none())
    }

    /// The entity's roles. A child's replaces its parent's of the same name.
    fn roles_of(&self, entity: usize) -> Roles<'_> {
        let lineage = self.entity_family.lineage(entity).into_iter();
        let roles = lineage.flat_map(|ancestor| &self.rules.entities[ancestor].item.roles);
        let mut seats = Roles::new();
        for (name, role) in IndexMap::<_, _>::from_iter(roles) {
            let own = role.item.seats.is_empty().then_some(name);
            seats.extend(own.into_iter().chain(&role.item.seats).map(|name| (name.as_str(), role)));
        }
        seats
    }
}

pub struct KnownTags<'m>(BTreeSet<&'m str>);

impl KnownTags<'_> {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().copied()
    }

    /// `None` if something has the tag.
    pub fn warning(&self, tag: &str, span: Span) -> Option<Diagnostic> {
        if self.0.contains(tag) {
            return None;
        }
        let warning =
            codes::UNKNOWN_NAME.warning(span, format_args!("nothing has the tag `{tag}`"));
        Some(warning.help(words::suggest(tag, self.0.iter().copied())))
    }
}
