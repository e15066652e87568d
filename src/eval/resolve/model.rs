//! The rules with their inheritance checked, and the list of all that can be evaluated.

use indexmap::IndexMap;

use crate::base::{glob, limits, words};
use crate::diagnostic::{Diagnostic, Name, Report, Span, codes, cycle, past_limit};
use crate::ir::{Case, Definition, Effect, Entity, Named, Rules};

#[derive(Debug)]
pub struct Model {
    pub rules: Rules,
    entity_parents: Vec<Option<usize>>,
    effect_parents: Vec<Option<usize>>,
    subjects: IndexMap<String, Origin>,
}

/// An entity or a variant of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Subject(usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub entity: usize,
    pub variant: Option<usize>,
}

impl Model {
    pub fn new(mut rules: Rules, report: &mut Report) -> Self {
        let entity_parents = parents(&rules.entities, "entities", |it| it.extends.as_ref(), report);
        let effect_parents = parents(&rules.effects, "effects", |it| it.extends.as_ref(), report);
        // What has lost its parent would give numbers that nobody meant.
        for (entity, parent) in rules.entities.values_mut().zip(&entity_parents) {
            entity.item.is_broken |= entity.item.extends.is_some() && parent.is_none();
        }
        for (effect, parent) in rules.effects.values_mut().zip(&effect_parents) {
            effect.item.is_broken |= effect.item.extends.is_some() && parent.is_none();
        }
        let mut model = Self { rules, entity_parents, effect_parents, subjects: IndexMap::new() };
        model.check_targets(report);
        model.subjects = model.list_subjects(report);
        model.check_modifiers(report);
        model
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> + Clone + use<> {
        (0..self.subjects.len()).map(Subject)
    }

    pub fn shown(&self) -> impl Iterator<Item = Subject> + Clone {
        self.subjects()
            .filter(|&subject| self.is_variant(subject) || !self.entity(subject).is_hidden)
    }

    pub fn find(&self, name: &str) -> Option<Subject> {
        self.subjects.get_index_of(name).map(Subject)
    }

    /// The subject of that name, hidden or not, or else the shown ones that the pattern matches.
    pub fn matching(&self, pattern: &str) -> Vec<Subject> {
        match self.find(pattern) {
            Some(subject) => vec![subject],
            None => {
                self.shown().filter(|&subject| glob::matches(pattern, self.name(subject))).collect()
            }
        }
    }

    /// The error for a name or pattern that matches no subject.
    pub fn no_such_entity(&self, name: &str, span: Span) -> Diagnostic {
        let help = match self.rules.entities.get(name) {
            Some(_) => "it is a template; name an entity that extends it".into(),
            None => words::suggest(name, self.shown().map(|subject| self.name(subject))),
        };
        codes::UNKNOWN_NAME.error(span, format_args!("there is no entity `{name}`")).help(help)
    }

    pub fn name(&self, subject: Subject) -> &str {
        self.subjects.get_index(subject.0).map_or("", |(name, _)| name)
    }

    /// The subject's own definition, without what it inherits.
    pub fn entity(&self, subject: Subject) -> &Entity {
        &self.rules.entities[self.origin(subject).entity].item
    }

    pub fn is_item(&self, subject: Subject) -> bool {
        let mut lineage = std::iter::successors(Some(self.origin(subject).entity), |&child| {
            self.entity_parents[child]
        });
        lineage.find_map(|entity| self.rules.entities[entity].item.is_item).unwrap_or(false)
    }

    pub fn is_variant(&self, subject: Subject) -> bool {
        self.origin(subject).variant.is_some()
    }

    /// The names of the variant's effect, if it is one, and of the entity.
    pub fn parts(&self, subject: Subject) -> (Option<&str>, &str) {
        let Origin { entity, variant } = self.origin(subject);
        let effect = variant.map(|effect| name_at(&self.rules.effects, effect));
        (effect, name_at(&self.rules.entities, entity))
    }

    /// The names of every definition that has a part in the subject.
    pub fn makers(&self, subject: Subject) -> impl Iterator<Item = &str> {
        let Origin { entity, variant } = self.origin(subject);
        let effects = variant.into_iter().flat_map(|effect| self.effect_lineage(effect));
        let entities = self.lineage(entity).into_iter().map(|(name, _)| name);
        entities.chain(effects.map(|(name, _)| name)).chain([self.name(subject)])
    }

    pub(super) fn origin(&self, subject: Subject) -> Origin {
        self.subjects[subject.0]
    }

    /// An entity's ancestors, eldest first, and then itself.
    pub(super) fn lineage(&self, entity: usize) -> Vec<(&str, &Definition<Entity>)> {
        lineage(&self.rules.entities, &self.entity_parents, entity)
    }

    pub(super) fn effect_lineage(&self, effect: usize) -> Vec<(&str, &Definition<Effect>)> {
        lineage(&self.rules.effects, &self.effect_parents, effect)
    }

    /// The case that the entity gets from each of the effect's ancestors, if all of them reach it.
    pub(super) fn cases(&self, effect: usize, entity: usize) -> Option<Vec<&Case>> {
        let of = self.varied_by(effect);
        if !of.is_empty() && !self.is_among(entity, of) {
            return None;
        }
        let ancestors = self.effect_lineage(effect).into_iter();
        ancestors
            .map(|(_, effect)| effect.item.cases.iter().rfind(|case| self.reaches(case, entity)))
            .collect()
    }

    /// Whether the effect would act on the subject.
    pub fn is_reached(&self, subject: Subject, effect: usize) -> bool {
        self.cases(effect, self.origin(subject).entity).is_some()
    }

    pub(super) fn reaches(&self, case: &Case, entity: usize) -> bool {
        let lineage = self.lineage(entity);
        let faction = lineage.iter().rev().find_map(|(_, it)| it.item.faction.as_ref());
        let has_tag = |tag: &Name| lineage.iter().any(|(_, it)| it.item.tags.contains(&tag.text));
        let is_target = match &case.to {
            None => case.tags.is_empty(),
            Some(names) => self.is_among(entity, names),
        };
        (case.faction.is_none() || case.faction.as_ref() == faction)
            && (is_target || case.tags.iter().any(has_tag))
    }

    fn varied_by(&self, effect: usize) -> &[Name] {
        let mut lists = self.effect_lineage(effect).into_iter().map(|(_, it)| &it.item.of[..]);
        lists.rfind(|of| !of.is_empty()).unwrap_or_default()
    }

    /// Naming an entity takes in its descendants.
    fn is_among(&self, entity: usize, patterns: &[Name]) -> bool {
        std::iter::successors(Some(entity), |&child| self.entity_parents[child]).any(|ancestor| {
            let name = name_at(&self.rules.entities, ancestor);
            patterns.iter().any(|pattern| glob::matches(&pattern.text, name))
        })
    }

    fn check_targets(&self, report: &mut Report) {
        let entities = &self.rules.entities;
        let tags = || entities.values().flat_map(|it| &it.item.tags).map(String::as_str);
        for (name, Definition { item: effect, .. }) in &self.rules.effects {
            let named = effect.cases.iter().flat_map(|case| case.to.iter().flatten());
            for Name { text, span } in effect.of.iter().chain(named) {
                if !entities.contains_key(text)
                    && !entities.keys().any(|it| glob::matches(text, it))
                {
                    let error = codes::UNKNOWN_NAME
                        .error(*span, format_args!("there is no entity `{text}`"));
                    let help = words::suggest(
                        text,
                        report.candidates(entities.keys().map(String::as_str)),
                    );
                    report.add(error.help(help).about(name));
                }
            }
            // An unused tag is ordinary in a game's files; one that is nearly a used tag is a slip.
            for Name { text, span } in effect.cases.iter().flat_map(|case| &case.tags) {
                if let Some(near) = words::nearest(text, report.candidates(tags()))
                    .filter(|_| !tags().any(|it| it == text))
                {
                    let warning = codes::UNKNOWN_NAME
                        .warning(*span, format_args!("no entity has the tag `{text}`"));
                    report.add(warning.help(format_args!("did you mean `{near}`?")).about(name));
                }
            }
        }
    }

    fn list_subjects(&self, report: &mut Report) -> IndexMap<String, Origin> {
        let Rules { entities, effects, .. } = &self.rules;
        let concrete = || (0..entities.len()).filter(|&entity| !entities[entity].item.is_template);
        let mut subjects: IndexMap<_, _> = concrete()
            .map(|entity| (name_at(entities, entity).to_owned(), Origin { entity, variant: None }))
            .collect();
        for (effect, (effect_name, Definition { span, .. })) in effects.iter().enumerate() {
            if self.varied_by(effect).is_empty() {
                continue;
            }
            let varied = concrete().filter(|&entity| !entities[entity].item.is_curve_file);
            for entity in varied.filter(|&entity| self.cases(effect, entity).is_some()) {
                let name = format!("{effect_name}/{}", name_at(entities, entity));
                if subjects.len() >= limits::ENTITIES {
                    report.add(past_limit(*span, limits::ENTITIES, "entities and variants"));
                    return subjects;
                }
                if let Some(other) = subjects.get(&name) {
                    let message = format!("the variant `{name}` has the name of another entity");
                    let error = codes::DUPLICATE_NAME.error(*span, message).help("rename one");
                    report.add(error.label(entities[other.entity].span, "the other"));
                } else {
                    subjects.insert(name, Origin { entity, variant: Some(effect) });
                }
            }
        }
        subjects
    }
}

fn name_at<T>(named: &Named<T>, index: usize) -> &str {
    named.get_index(index).map_or("", |(name, _)| name)
}

fn lineage<'a, T>(
    named: &'a Named<T>,
    parents: &[Option<usize>],
    child: usize,
) -> Vec<(&'a str, &'a Definition<T>)> {
    let indices = std::iter::successors(Some(child), |&child| parents[child]);
    let mut lineage: Vec<_> = indices.map(|index| (name_at(named, index), &named[index])).collect();
    lineage.reverse();
    lineage
}

/// Each definition's parent. A link that is unknown, loops or runs too far is reported and cut.
fn parents<T>(
    named: &Named<T>,
    kinds: &str,
    extends: impl Fn(&T) -> Option<&Name>,
    report: &mut Report,
) -> Vec<Option<usize>> {
    let link = |index: usize| extends(&named[index].item);
    let mut find_parent = |index| {
        let Name { text, span } = link(index)?;
        named.get_index_of(text).or_else(|| {
            let error =
                codes::UNKNOWN_NAME.error(*span, format_args!("there is no `{text}` to extend"));
            let help = words::suggest(text, report.candidates(named.keys().map(String::as_str)));
            report.fail(error.help(help).about(name_at(named, index)))
        })
    };
    let mut parents: Vec<_> = (0..named.len()).map(&mut find_parent).collect();
    let link_span = |index| link(index).map_or(Span::NOWHERE, |parent| parent.span);
    for start in 0..named.len() {
        let ancestors = std::iter::successors(Some(start), |&child| parents[child]);
        let chain: Vec<_> = ancestors.take(limits::CHAIN + 1).collect();
        let error = if let Some(length) = chain[1..].iter().position(|&index| index == start) {
            let link = |&index: &usize| Name::new(name_at(named, index), link_span(index));
            cycle(
                &format!("{kinds} extend each other"),
                &chain[..=length].iter().map(link).collect::<Vec<_>>(),
            )
        } else if chain.len() > limits::CHAIN
            && !chain[..limits::CHAIN].contains(&chain[limits::CHAIN])
        {
            past_limit(link_span(start), limits::CHAIN, "links in a chain of `extends`")
        } else {
            continue;
        };
        report.add(error.about(name_at(named, start)));
        parents[start] = None;
    }
    parents
}
