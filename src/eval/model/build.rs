//! Makes a model of the rules, and reports the faults that need no formula to be compiled.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::Model;
use super::cache::Cache;
use super::index::{EntityIndex, EntitySet, Family, Reach};
use super::names::names_can_clash;
use super::resolve::resolve;
use super::roles::fill_roles;
use super::select::{entity_set, tagged_set};
use super::setup::Setup;
use super::stats::StatUse;
use super::subject::{Makeup, Member, Subject};
use crate::base::{limits, words};
use crate::diagnostic::{Name, Report, codes, past_limit};
use crate::ir::{Case, Definition, Effect, Group, Modifier, RuleSet};

pub fn build_model(mut rules: RuleSet, report: &mut Report) -> Model {
    let entity_family = Family::new(&rules.entities, "entities", &rules.effects, report);
    let effect_family = Family::new(&rules.effects, "effects", &rules.entities, report);
    // What has lost its parent would give numbers that nobody meant.
    for (index, entity) in rules.entities.values_mut().enumerate() {
        entity.item.is_broken |= entity.item.extends.is_some() && !entity_family.has_parent(index);
    }
    for (index, effect) in rules.effects.values_mut().enumerate() {
        effect.item.is_broken |= effect.item.extends.is_some() && !effect_family.has_parent(index);
    }
    let index = EntityIndex::new(&rules.entities);
    let variants = vec![Vec::new(); rules.entities.len()];
    let level_ends = rules.level_ends().map(|input| input.text.clone()).collect();
    let subjects = IndexMap::new();
    let mut model = Model {
        rules,
        entity_family,
        effect_family,
        index,
        level_ends,
        link_index: OnceLock::new(),
        reach: Vec::new(),
        subjects,
        variants,
        orphans: Vec::new(),
        matchups: BTreeMap::new(),
        may_have_namesakes: false,
        cache: Cache::new(),
    };
    model.reach = find_reach(&model, report);
    model.subjects = list_subjects(&model, report);
    for (index, makeup) in model.subjects.values().enumerate() {
        if makeup.variant.is_some() {
            model.variants[makeup.entity].push(Subject::new(index));
        }
    }
    model.orphans = find_orphans(&model);
    fill_roles(&mut model, report);
    model.may_have_namesakes = names_can_clash(&model);
    check_modifiers(&mut model, report);
    model
}

fn list_subjects(model: &Model, report: &mut Report) -> IndexMap<String, Makeup> {
    let RuleSet { entities, effects, .. } = &model.rules;
    let mut subjects = IndexMap::new();
    for (entity, (name, definition)) in entities.iter().enumerate() {
        if definition.item.is_template {
            continue;
        }
        if subjects.len() == limits::ENTITIES {
            report.add(past_limit(definition.span, limits::ENTITIES, "entities and variants"));
            return subjects;
        }
        subjects.insert(name.clone(), Makeup { entity, variant: None });
    }
    let is_varied = |&entity: &usize| {
        !entities[entity].item.is_template && !entities[entity].item.is_curve_file
    };
    let mut name_bytes = 0;
    for effect in model.effects().filter(|&effect| model.makes_variants(effect)) {
        let span = effects[effect].span;
        for entity in model.reached_entities(effect).filter(is_varied) {
            let name = format!("{}/{}", model.effect_name(effect), model.entity_name(entity));
            name_bytes += name.len();
            if subjects.len() >= limits::ENTITIES {
                report.add(past_limit(span, limits::ENTITIES, "entities and variants"));
                return subjects;
            }
            if name_bytes > limits::HELD_TEXT {
                report.add(past_limit(span, limits::HELD_TEXT, "bytes in the names of variants"));
                return subjects;
            }
            if let Some(other) = subjects.get(&name) {
                let message = format!("the variant `{name}` has the name of another entity");
                let error = codes::DUPLICATE_NAME.error(span, message).help("rename one");
                report.add(error.label(entities[other.entity].span, "the other"));
            } else {
                subjects.insert(name, Makeup { entity, variant: Some(effect) });
            }
        }
    }
    subjects
}

/// The reach of each effect. Reports each name that no entity has.
fn find_reach(model: &Model, report: &mut Report) -> Vec<Reach> {
    let mut finder = ReachFinder { model, by_name: HashMap::new(), by_tag: HashMap::new() };
    let mut reach = Vec::new();
    for (name, effect) in &model.rules.effects {
        // What a syntax error has left of an effect may name the wrong things.
        let report = if effect.item.is_partial { &mut Report::default() } else { &mut *report };
        reach.push(report.about(name, |report| finder.reach(&effect.item, report)).0);
    }
    reach
}

/// Finds the effects' reach, and searches only once for each name and each tag.
struct ReachFinder<'m> {
    model: &'m Model,
    by_name: HashMap<&'m str, Option<EntitySet>>,
    by_tag: HashMap<&'m str, Option<EntitySet>>,
}

impl<'m> ReachFinder<'m> {
    fn reach(&mut self, effect: &'m Effect, report: &mut Report) -> Reach {
        let of = (!effect.of.is_empty()).then(|| self.entities(&effect.of, &[], report));
        let mut cases = Vec::new();
        for case in &effect.cases {
            let names = case.to.as_deref().unwrap_or_default();
            let is_aimed = case.to.is_some() || !case.tags.is_empty();
            cases.push(is_aimed.then(|| self.entities(names, &case.tags, report)));
        }
        Reach { of, cases }
    }

    fn entities(&mut self, names: &'m [Name], tags: &'m [Name], report: &mut Report) -> EntitySet {
        let (model, mut entities) = (self.model, EntitySet::default());
        for name in names {
            match self.by_name.entry(&name.text).or_insert_with(|| entity_set(model, &name.text)) {
                Some(named) => entities.add(named),
                None => self.report_unknown(name, report),
            }
        }
        for tag in tags {
            match self.by_tag.entry(&tag.text).or_insert_with(|| tagged_set(model, &tag.text)) {
                Some(tagged) => entities.add(tagged),
                None => self.report_typo(tag, report),
            }
        }
        entities
    }

    fn report_unknown(&self, Name { text, span }: &Name, report: &mut Report) {
        let error = codes::UNKNOWN_NAME.error(*span, format_args!("there is no entity `{text}`"));
        let candidates = report.candidates(self.model.rules.entities.keys().map(String::as_str));
        report.add(error.help(words::suggest(text, candidates)));
    }

    /// An unused tag is ordinary in a game's files, but one that is nearly a used tag is a typo.
    fn report_typo(&self, Name { text, span }: &Name, report: &mut Report) {
        if let Some(near) = words::nearest(text, report.candidates(self.model.index.tags())) {
            let warning =
                codes::UNKNOWN_NAME.warning(*span, format_args!("no entity has the tag `{text}`"));
            report.add(warning.help(format_args!("did you mean `{near}`?")));
        }
    }
}

/// Templates and matchups are left out, since they are never members.
fn find_orphans(model: &Model) -> Vec<Member> {
    let entities = model.subjects().filter(|&it| !model.is_variant(it) && !model.is_matchup(it));
    let members = entities.map(Member::Entity).chain(model.effects().map(Member::Effect));
    members.filter(|&member| model.is_orphan(member)).collect()
}

/// A modifier skips an entity that lacks its stat, but one that skips them all is a typo.
///
/// This gives each modifier that passes `filter`, reaches some entity, and finds its stat in none; with
/// the name of its owner and one of those entities.
pub fn unmatched_modifiers(
    model: &Model,
    filter: impl Fn(&Modifier) -> bool,
) -> Vec<(&str, &Modifier, Subject)> {
    let mut found = Vec::new();
    for (index, (name, entity)) in model.rules.entities.iter().enumerate() {
        let heirs = model.entity_family.heirs(index).iter().copied();
        let unmatched = skipping_all(model, &entity.item.groups, &filter, heirs);
        found.extend(unmatched.map(|(modifier, subject)| (name.as_str(), modifier, subject)));
    }
    for (index, (name, effect)) in model.rules.effects.iter().enumerate() {
        if effect.item.is_partial {
            continue;
        }
        for (case, Case { groups, .. }) in effect.item.cases.iter().enumerate() {
            let reached =
                model.reached_entities(index).filter(|&it| model.is_in_case(it, index, case));
            let unmatched = skipping_all(model, groups, &filter, reached);
            found.extend(unmatched.map(|(modifier, subject)| (name.as_str(), modifier, subject)));
        }
    }
    found
}

fn skipping_all<'m>(
    model: &Model,
    groups: &'m [Group],
    filter: impl Fn(&Modifier) -> bool,
    mut reached: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (&'m Modifier, Subject)> {
    let mut left: Vec<_> =
        groups.iter().flat_map(|it| &it.modifiers).filter(|it| filter(it)).collect();
    let (mut example, setup) = (None, Setup::default());
    while !left.is_empty()
        && let Some(entity) = reached.next()
    {
        let Some(subject) = model.subject_of(entity) else { continue };
        example.get_or_insert(subject);
        // Most modifiers name a stat outright, and need no entity to be resolved.
        let has_stat = |name| model.ancestors(entity).any(|it| it.stats.contains_key(name));
        left.retain(|modifier| !has_stat(&modifier.stat.text));
        if !left.is_empty() {
            let resolved = resolve(model, subject, &setup);
            let finds_stat = |key| {
                resolved.is_broken || resolved.stats_named(key, StatUse::Modify).next().is_some()
            };
            left.retain(|modifier| !finds_stat(&modifier.stat.text));
        }
    }
    left.into_iter().filter_map(move |modifier| Some((modifier, example?)))
}

/// Reports each modifier that finds its stat in no entity, and withholds the numbers of its owner.
fn check_modifiers(model: &mut Model, report: &mut Report) {
    let (mut faulty, setup) = (HashSet::new(), Setup::default());
    for (owner, Modifier { stat, .. }, example) in unmatched_modifiers(model, |it| !it.is_optional)
    {
        let message = format!("no entity that this reaches has a stat `{stat}`");
        let mut stats = Vec::new();
        for example in report.candidates(std::iter::once(example)) {
            stats.extend(resolve(model, example, &setup).stats.into_keys());
        }
        let help = words::suggest(&stat.text, stats);
        report.add(codes::UNKNOWN_NAME.error(stat.span, message).help(help).about(owner));
        faulty.insert(stat.span);
    }
    let has_fault = |groups: &[Group]| {
        groups.iter().flat_map(|it| &it.modifiers).any(|it| faulty.contains(&it.stat.span))
    };
    for Definition { item: entity, .. } in model.rules.entities.values_mut() {
        entity.is_broken |= has_fault(&entity.groups);
    }
    for Definition { item: effect, .. } in model.rules.effects.values_mut() {
        effect.is_broken |= effect.cases.iter().any(|case| has_fault(&case.groups));
    }
}
