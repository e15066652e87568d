//! The entities that were asked for, with a matchup standing for its combinations.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexSet;

use super::kinds;
use super::query::Query;
use crate::analysis::Project;
use crate::analysis::places::{self, Holders};
use crate::base::limits;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::{self, Member, Model, NamePattern, Purpose, Subject, Subset, With};

#[derive(Clone)]
pub struct Entities {
    /// A matchup is here once, as a whole.
    pub subjects: IndexSet<Subject>,
    /// For each matchup of which only some combinations are asked for.
    patterns: HashMap<Subject, Vec<NamePattern>>,
    /// With any, an entity must have one of them.
    tags: Vec<String>,
    /// For each matchup that those narrow.
    subsets: HashMap<Subject, Subset>,
}

/// Some of the entities that one subject stands for, by their indices among its [candidates](Entities::candidates).
#[derive(Clone)]
pub struct Part {
    pub subject: Subject,
    pub indices: Range<usize>,
    pub variation: usize,
}

impl Entities {
    /// With no `names`, all that are shown. Adds an error for each name or tag that nothing has.
    pub fn new(project: &Project, query: &Query, unknown: &mut Vec<Diagnostic>) -> Self {
        let Query { entities: names, tags, .. } = query;
        let model = project.model();
        let mut entities = Self {
            subjects: IndexSet::new(),
            patterns: HashMap::new(),
            tags: Vec::new(),
            subsets: HashMap::new(),
        };
        if names.is_empty() {
            entities.subjects.extend(model.shown());
        }
        for name in names {
            let subjects = eval::select(model, name, Purpose::Show);
            if subjects.is_empty() {
                unknown.push(eval::no_such_entity(model, name, Span::NOWHERE));
            }
            subjects.into_iter().for_each(|subject| entities.add(model, subject, name));
        }
        // A combination that is named outright may be among its matchup's too.
        let is_twice =
            |it: &Subject| *it != it.whole() && entities.has_among_combinations(model, *it);
        let twice: Vec<_> = entities.subjects.iter().copied().filter(is_twice).collect();
        entities.subjects.retain(|subject| !twice.contains(subject));
        kinds::narrow(&mut entities.subjects, project, query, unknown);
        entities.tags.clone_from(tags);
        let narrowed = entities
            .subjects
            .iter()
            .filter(|&&it| model.is_whole_matchup(it) && !entities.has_all_of(it));
        entities.subsets = narrowed.map(|&it| (it, entities.subset(model, it))).collect();
        if !tags.is_empty() {
            entities.narrow(project, tags, unknown);
        }
        entities
    }

    /// Every one of them, in order.
    pub fn all<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = Subject> {
        self.subjects.iter().flat_map(|&subject| self.of(model, subject))
    }

    /// The entities that one of the subjects stands for.
    pub fn of<'a>(&'a self, model: &'a Model, subject: Subject) -> impl Iterator<Item = Subject> {
        self.in_part(
            model,
            Part { subject, indices: 0..self.candidates(model, subject), variation: 0 },
        )
    }

    /// How many entities must be looked at to find those that one of the subjects stands for.
    pub fn candidates(&self, model: &Model, subject: Subject) -> usize {
        self.subsets.get(&subject).map_or(model.count(subject), Subset::len)
    }

    pub fn subset(&self, model: &Model, subject: Subject) -> Subset {
        let patterns = self.patterns.get(&subject).into_iter().flatten();
        Subset::new(model, subject, patterns.map(NamePattern::outline), &self.tags)
    }

    pub fn in_part<'a>(&'a self, model: &'a Model, part: Part) -> impl Iterator<Item = Subject> {
        let (patterns, subset) =
            (self.patterns.get(&part.subject), self.subsets.get(&part.subject));
        model
            .combinations_in(part.subject, part.indices)
            .map(move |it| subset.map_or(it, |subset| subset.nth(part.subject, it.number())))
            .filter(move |&it| self.fits(model, it, patterns))
    }

    /// The members of the selected combinations, and theirs in turn.
    pub fn members(&self, model: &Model) -> IndexSet<Member> {
        let mut members = IndexSet::new();
        for &subject in self.subjects.iter().filter(|&&subject| model.is_matchup(subject)) {
            if self.has_all_of(subject) || self.candidates(model, subject) > limits::ENTITIES {
                members.extend(model.all_members(subject));
            } else {
                members.extend(self.of(model, subject).flat_map(|it| model.all_members(it)));
            }
        }
        let mut next = 0;
        while let Some(&member) = members.get_index(next) {
            if let Member::Entity(subject) = member {
                members.extend(model.all_members(subject));
            }
            next += 1;
        }
        members
    }

    /// The definitions that have a part in them, and in what they wear.
    pub fn holders(&self, project: &Project, with: &[With]) -> Holders {
        let subjects = self.subjects.iter().copied().map(Member::Entity);
        places::holders(project, subjects.chain(self.members(project.model())), with)
    }

    fn has_all_of(&self, subject: Subject) -> bool {
        self.tags.is_empty() && !self.patterns.contains_key(&subject)
    }

    /// Of more than can be tried, it may be too high.
    pub fn count(&self, model: &Model, subject: Subject) -> usize {
        if self.has_all_of(subject) || self.candidates(model, subject) > limits::COMBINATIONS {
            return self.candidates(model, subject);
        }
        self.of(model, subject).count()
    }

    pub fn has(&self, model: &Model, subject: Subject) -> bool {
        self.subjects.contains(&subject) || self.has_among_combinations(model, subject)
    }

    fn has_among_combinations(&self, model: &Model, subject: Subject) -> bool {
        let matchup = subject.whole();
        self.subjects.contains(&matchup) && self.fits(model, subject, self.patterns.get(&matchup))
    }

    fn fits(&self, model: &Model, subject: Subject, patterns: Option<&Vec<NamePattern>>) -> bool {
        let has_tag = |tag: &String| model.may_have_tag(Member::Entity(subject), tag);
        let matches =
            |patterns: &Vec<NamePattern>| patterns.iter().any(|it| it.matches(model, subject));
        (self.tags.is_empty() || self.tags.iter().any(has_tag)) && patterns.is_none_or(matches)
    }

    fn add(&mut self, model: &Model, subject: Subject, name: &str) {
        let is_new = self.subjects.insert(subject);
        match eval::pattern_within(model, subject, name) {
            None => _ = self.patterns.remove(&subject),
            Some(pattern) if is_new || self.patterns.contains_key(&subject) => {
                self.patterns.entry(subject).or_default().push(pattern);
            }
            Some(_) => {}
        }
    }

    fn narrow(&mut self, project: &Project, tags: &[String], unknown: &mut Vec<Diagnostic>) {
        let model = project.model();
        let known = model.known_tags();
        unknown.extend(tags.iter().filter_map(|tag| known.warning(tag, Span::NOWHERE)));
        let subjects = std::mem::take(&mut self.subjects).into_iter();
        self.subjects = subjects
            .filter(|&it| {
                self.candidates(model, it) > limits::COMBINATIONS
                    || self.of(model, it).next().is_some()
            })
            .collect();
        if self.subjects.is_empty() {
            let message = format!("no selected entity has the tag `{}`", tags.join("` or `"));
            let help = format!("`eval {}` shows the tags of each", project.terms.show_tags);
            unknown.push(codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help));
        }
    }
}
