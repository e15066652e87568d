//! The entities that a list of names, patterns and tags stands for.
//!
//! They are indexed, since a game may have as many effects as entities.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::family::Family;
use crate::base::{glob, words};
use crate::diagnostic::{Name, Report, codes};
use crate::ir::{EntityDef, Named};

/// Some entities, with all their descendants.
#[derive(Debug, Default)]
pub struct Audience {
    /// Those that are named outright.
    named: BTreeSet<usize>,
    /// The members that each pattern and each tag brings, in order.
    matched: Vec<Arc<[usize]>>,
}

impl Audience {
    pub fn has(&self, entity: usize, family: &Family) -> bool {
        family.ancestors(entity).any(|ancestor| self.named.contains(&ancestor))
            || self.matched.iter().any(|members| members.binary_search(&entity).is_ok())
    }

    /// In the order of their definition.
    pub fn members<'a>(&'a self, family: &'a Family) -> impl Iterator<Item = usize> {
        let named = self.named.iter().map(|&entity| family.heirs(entity));
        let matched = self.matched.iter().map(|members| &**members);
        named.chain(matched).kmerge().dedup().copied()
    }
}

/// Finds audiences, and searches only once for each pattern and each tag.
pub struct Directory<'a> {
    entities: &'a Named<EntityDef>,
    family: &'a Family,
    by_name: BTreeMap<&'a str, usize>,
    by_tag: IndexMap<&'a str, Vec<usize>>,
    known_patterns: HashMap<&'a str, Arc<[usize]>>,
    known_tags: HashMap<&'a str, Arc<[usize]>>,
}

impl<'a> Directory<'a> {
    pub fn new(entities: &'a Named<EntityDef>, family: &'a Family) -> Self {
        let mut by_tag: IndexMap<_, Vec<_>> = IndexMap::new();
        for (index, entity) in entities.values().enumerate() {
            for tag in &entity.item.tags {
                by_tag.entry(tag.as_str()).or_default().push(index);
            }
        }
        let by_name = entities.keys().map(String::as_str).zip(0..).collect();
        let (known_patterns, known_tags) = Default::default();
        Self { entities, family, by_name, by_tag, known_patterns, known_tags }
    }

    /// Reports each name that no entity has.
    pub fn audience(
        &mut self,
        names: &'a [Name],
        tags: &'a [Name],
        report: &mut Report,
    ) -> Audience {
        let mut audience = Audience::default();
        for name in names {
            let is_known = if glob::is_pattern(&name.text) {
                let members = self.matching(&name.text);
                audience.matched.push(members.clone());
                !members.is_empty()
            } else {
                audience.named.extend(self.entities.get_index_of(&name.text));
                self.entities.contains_key(&name.text)
            };
            if !is_known {
                self.report_unknown(name, report);
            }
        }
        for tag in tags {
            self.check_tag(tag, report);
            audience.matched.push(self.tagged(&tag.text));
        }
        audience
    }

    fn matching(&mut self, pattern: &'a str) -> Arc<[usize]> {
        let search = || {
            let prefix = glob::literal_prefix(pattern);
            let from_prefix =
                self.by_name.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
            let matches = from_prefix
                .take_while(|(name, _)| name.starts_with(prefix))
                .filter(|(name, _)| glob::matches(pattern, name));
            with_heirs(matches.map(|(_, &entity)| entity), self.family)
        };
        self.known_patterns.entry(pattern).or_insert_with(search).clone()
    }

    fn tagged(&mut self, tag: &'a str) -> Arc<[usize]> {
        let search =
            || with_heirs(self.by_tag.get(tag).into_iter().flatten().copied(), self.family);
        self.known_tags.entry(tag).or_insert_with(search).clone()
    }

    fn report_unknown(&self, Name { text, span }: &Name, report: &mut Report) {
        let error = codes::UNKNOWN_NAME.error(*span, format_args!("there is no entity `{text}`"));
        let candidates = report.candidates(self.entities.keys().map(String::as_str));
        report.add(error.help(words::suggest(text, candidates)));
    }

    /// An unused tag is ordinary in a game's files, but one that is nearly a used tag is a typo.
    fn check_tag(&self, Name { text, span }: &Name, report: &mut Report) {
        if self.by_tag.contains_key(text.as_str()) {
            return;
        }
        if let Some(near) = words::nearest(text, report.candidates(self.by_tag.keys().copied())) {
            let warning =
                codes::UNKNOWN_NAME.warning(*span, format_args!("no entity has the tag `{text}`"));
            report.add(warning.help(format_args!("did you mean `{near}`?")));
        }
    }
}

fn with_heirs(entities: impl Iterator<Item = usize>, family: &Family) -> Arc<[usize]> {
    entities.flat_map(|entity| family.heirs(entity)).copied().sorted_unstable().dedup().collect()
}
