//! One subject's rules, with everything that it inherits or is given.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::Model;
use super::matchup::SharedLevels;
use super::setup::Setup;
use super::stats::{BaseRule, Options, StatRule, StatUse, is_last_part, is_spelt};
use super::subject::{DefinitionId, Subject};
use crate::base::{glob, limits};
use crate::diagnostic::{Diagnostic, Name, Span, past_limit};
use crate::eval::profile::Profile;
use crate::eval::program::Place;
use crate::ir::{
    Definition, Engine, EntityDef, Expr, Group, LevelList, LevelRange, LevelSet, Named, Role,
    is_level,
};

/// How many levels of an open range are shown by default.
pub const SHOWN_OF_OPEN_RANGE: f64 = 10.0;

#[derive(Debug)]
pub struct Resolved<'m> {
    /// `None` for what only stands in for an entity.
    pub subject: Option<Subject>,
    /// For a combination, its matchup's.
    pub name: &'m str,
    pub span: Span,
    pub profile: &'static Profile,
    pub levels: LevelSet,
    /// The level from which growth and recurrences count.
    pub start: f64,
    pub is_fractional: bool,
    pub is_item: bool,
    pub show: Option<Cow<'m, LevelList>>,
    /// Each input that ends some levels: its name, its value unless it is a formula, and its span.
    pub(super) ends: Vec<(&'m str, Option<f64>, Span)>,
    /// What is wrong with those.
    pub faults: Vec<Diagnostic>,
    pub inputs: IndexMap<&'m str, InputRule<'m>>,
    pub roles: IndexMap<&'m str, &'m Definition<Role>>,
    pub stats: IndexMap<&'m str, StatRule<'m>>,
    /// Each with the index in `uses` of the effect that brought it.
    pub groups: Vec<(Option<usize>, &'m Group)>,
    pub uses: Vec<Use<'m>>,
    /// The setup's slots that have a choice.
    pub slots: Vec<SlotUses>,
    lineage: Vec<&'m EntityDef>,
    /// Something that it is made of has an error, which has been reported.
    pub is_broken: bool,
    /// One of its ancestors could not be found.
    pub is_orphan: bool,
    /// A syntax error kept something from being read, so other faults may only follow from that.
    pub is_partial: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct InputRule<'m> {
    /// The effect that set it.
    pub owner: Option<usize>,
    pub definition: &'m Definition<Expr>,
    /// The definition's place, unless the caller has given another.
    pub place: Place,
}

impl<'m> InputRule<'m> {
    pub fn new(definition: &'m Definition<Expr>) -> Self {
        Self { owner: None, definition, place: Place::of(&definition.item) }
    }

    /// Whether a number of the caller's replaces the definition.
    pub fn is_replaced(&self, setup: &Setup) -> bool {
        matches!(self.place, Place::Given(_))
            || setup.changes.overlay.replaced.contains(&self.place)
    }
}

/// An effect or an item as it acts on one subject.
#[derive(Debug)]
pub struct Use<'m> {
    pub name: &'m str,
    pub holder: DefinitionId,
    pub level: Option<f64>,
    pub is_item: bool,
    pub inputs: IndexMap<&'m str, InputRule<'m>>,
    pub exclusive: Option<&'m str>,
    /// The number of its slot, from 1, or 0 if it is in none.
    pub rank: usize,
    /// It acts only while a slot holds it.
    pub is_optional: bool,
}

#[derive(Debug)]
pub struct SlotUses {
    /// For each member. One that does not reach the subject has none.
    pub uses: Vec<Option<usize>>,
    pub rank: usize,
    /// How many uses there were before it.
    pub uses_before: usize,
}

impl<'m> Resolved<'m> {
    /// An entity with no stats, in which a file's own inputs can be evaluated.
    pub fn blank(engine: Engine) -> Self {
        Self { profile: Profile::of(engine), ..Self::of_lineage("", Span::NOWHERE, Vec::new()) }
    }

    pub(super) fn inherited(name: &'m str, model: &'m Model, entity: usize) -> Self {
        Self::of_lineage(name, model.rules.entities[entity].span, model.ancestors(entity).collect())
    }

    pub(super) fn of_lineage(name: &'m str, span: Span, ancestors: Vec<&'m EntityDef>) -> Self {
        let youngest_first = || ancestors.iter().copied();
        let mut resolved = Self {
            subject: None,
            name,
            span,
            profile: Profile::of(
                youngest_first().find_map(|it| it.engine).unwrap_or(Engine::Exact),
            ),
            levels: youngest_first()
                .find_map(|it| it.levels.clone())
                .unwrap_or(LevelRange::starting_at(1.0).into()),
            start: 1.0,
            ends: Vec::new(),
            faults: Vec::new(),
            is_fractional: youngest_first().find_map(|it| it.is_fractional).unwrap_or(false),
            is_item: youngest_first().find_map(|it| it.is_item).unwrap_or(false),
            // A child with levels of its own does not show its parent's.
            show: youngest_first()
                .find(|it| it.show.is_some() || it.levels.is_some())
                .and_then(|it| it.show.as_ref().map(Cow::Borrowed)),
            is_broken: youngest_first().any(|it| it.is_broken),
            is_partial: youngest_first().any(|it| it.is_partial),
            is_orphan: ancestors.last().is_some_and(|eldest| eldest.extends.is_some()),
            inputs: IndexMap::new(),
            roles: IndexMap::new(),
            stats: IndexMap::with_capacity(
                youngest_first().map(|it| it.stats.len()).max().unwrap_or(0),
            ),
            groups: Vec::new(),
            uses: Vec::new(),
            slots: Vec::new(),
            lineage: youngest_first().rev().collect(),
        };
        resolved.start = resolved.start_of_growth();
        let mut levels = None;
        for entity in youngest_first().rev() {
            levels = entity.levels.as_ref().or(levels);
            resolved.lay_over(entity, levels);
        }
        if resolved.is_item {
            resolved.add_modified_stats(0);
        }
        let defaults = youngest_first().map(|entity| Options::from(&*entity.stat_defaults));
        let defaults = defaults.fold(Options::default(), Options::or);
        for stat in resolved.stats.values_mut().filter(|stat| !stat.options.is_hidden()) {
            stat.options = std::mem::take(&mut stat.options).or(defaults.clone());
        }
        resolved
    }

    fn lay_over(&mut self, entity: &'m EntityDef, levels: Option<&'m LevelSet>) {
        for (name, definition) in &entity.inputs {
            self.inputs.insert(name, InputRule::new(definition));
        }
        for (name, Definition { span, item: stat }) in &entity.stats {
            let rule = self.stats.entry(name).or_default();
            rule.options = Options::from(&*stat.options).or(std::mem::take(&mut rule.options));
            rule.base =
                stat.base.as_ref().map(|base| BaseRule::Written(base, levels)).or(rule.base);
            rule.span = span.or(rule.span);
        }
        self.add_groups(None, &entity.groups);
    }

    /// A matchup that has no levels of its own gets its members'.
    pub(super) fn take_levels(&mut self, members: &SharedLevels) {
        if self.lineage.iter().any(|entity| entity.levels.is_some()) {
            return;
        }
        self.show = self.show.take().or(members.show.clone().map(Cow::Owned));
        if let Some(levels) = members.levels {
            (self.levels, self.start) = (levels.into(), levels.first);
        }
    }

    /// The levels, with the value that each end has for this entity.
    pub fn closed(&self, levels: &LevelSet) -> LevelSet {
        levels.closed(|name| self.ends.iter().find(|it| it.0 == name)?.1.filter(|&it| is_level(it)))
    }

    /// A list picks among the parent's levels, so a monster that exists only at level 7 has still
    /// grown from its parent's first level.
    pub(super) fn start_of_growth(&self) -> f64 {
        let mut start = 1.0_f64;
        for entity in &self.lineage {
            let Some(levels) = entity.levels.as_ref().map(|it| self.closed(it)) else { continue };
            let picks = levels.list().is_some() && entity.extends.is_some() && start.is_finite();
            start = if picks { start.min(levels.first) } else { levels.first };
        }
        start
    }

    /// Appends groups, but one replaces its owner's earlier group of the same name.
    pub(super) fn add_groups(&mut self, owner: Option<usize>, groups: &'m [Group]) {
        let mut inherited: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, (other_owner, group)) in self.groups.iter().enumerate().rev() {
            if let Some(name) = group.name.as_deref().filter(|_| *other_owner == owner) {
                inherited.entry(name).or_default().push(index);
            }
        }
        for group in groups {
            match group.name.as_deref().and_then(|name| inherited.get_mut(name)?.pop()) {
                Some(index) => self.groups[index].1 = group,
                None => self.groups.push((owner, group)),
            }
        }
    }

    pub(super) fn wear(&mut self, item: Resolved<'m>, holder: DefinitionId, level: Option<f64>) {
        let (owner, first_group) = (Some(self.uses.len()), self.groups.len());
        self.is_broken |= item.is_broken;
        self.is_partial |= item.is_partial;
        self.groups.extend(item.groups.iter().map(|&(_, group)| (owner, group)));
        self.add_modified_stats(first_group);
        let (name, inputs) = (item.name, item.inputs);
        self.uses.push(Use {
            name,
            holder,
            level,
            is_item: true,
            inputs,
            exclusive: None,
            rank: 0,
            is_optional: false,
        });
    }

    /// An item gives itself and its wearer the stats that it modifies.
    fn add_modified_stats(&mut self, first_group: usize) {
        let modifiers = self.groups[first_group..].iter().flat_map(|(_, group)| &group.modifiers);
        for Name { text, span } in modifiers.map(|modifier| &modifier.stat) {
            if !glob::is_pattern(text) {
                self.stats.entry(text).or_insert(StatRule { span: *span, ..StatRule::default() });
            }
        }
    }

    /// Its own inputs, and those of its effects. An item's inputs are the item's own business.
    pub fn settable_inputs(&self) -> impl Iterator<Item = (&'m str, InputRule<'m>)> {
        let of_effects = self
            .uses
            .iter()
            .filter(|used| !used.is_item && !used.is_optional)
            .flat_map(|used| &used.inputs);
        let inputs = self.inputs.iter().chain(of_effects).map(|(&name, &input)| (name, input));
        inputs.filter(|(_, input)| !input.definition.item.is_text())
    }

    /// Its texts, with those that its effects have put in their place.
    pub fn texts(&self) -> impl Iterator<Item = (&'m str, &'m Definition<Expr>)> {
        let inputs = self.inputs.iter().map(|(&name, input)| (name, input.definition));
        inputs.filter(|(_, input)| input.item.is_text())
    }

    /// The text that a formula calls so.
    pub fn text(&self, written: &str) -> Option<&'m Expr> {
        self.texts().find(|(name, _)| is_spelt(name, written)).map(|(_, text)| &text.item)
    }

    pub(super) fn show_inputs(&mut self, of_files: &'m Named<Expr>) {
        let own = self.inputs.iter().map(|(&name, input)| (name, input.definition));
        let all = own.chain(of_files.iter().map(|(name, input)| (name.as_str(), input)));
        for (name, input) in all.filter(|(_, input)| !input.item.is_text()) {
            let shown =
                StatRule { span: input.span, base: Some(BaseRule::Input), ..StatRule::default() };
            self.stats.entry(name).or_insert(shown);
        }
    }

    pub fn has_level(&self, level: f64) -> bool {
        self.levels.holds(level, self.is_fractional)
    }

    /// Its levels, with an open end closed where the default rows end.
    pub fn default_ends(&self) -> LevelRange {
        let LevelRange { first, last } = self.levels.range();
        let first = if first.is_finite() { first } else { last.min(1.0) };
        if last.is_finite() {
            return LevelRange::new(first, last);
        }
        let usual = LevelRange::new(first, first + SHOWN_OF_OPEN_RANGE - 1.0);
        let shown = self.show.as_ref().and_then(|show| show.expand(usual)?.last().copied());
        LevelRange::new(first, shown.map_or(usual.last, |shown| shown.max(usual.last)))
    }

    /// The `asked` levels that exist, or else those shown by default. `None` if they are too many.
    pub fn levels_among(&self, asked: Option<&LevelList>) -> Option<Vec<f64>> {
        if let (None, Some(list)) = (asked.or(self.show.as_deref()), self.levels.list()) {
            return Some(list.into());
        }
        let ends = self.default_ends();
        let mut levels =
            asked.or(self.show.as_deref()).unwrap_or(&LevelList::from(ends)).expand(ends)?;
        levels.retain(|&level| self.has_level(level));
        Some(levels)
    }

    /// The first level that it shows. An item shows just one.
    pub fn own_level(&self) -> f64 {
        let shown = self.levels_among(None).and_then(|levels| levels.first().copied());
        shown.unwrap_or(self.default_ends().first)
    }

    /// The [levels](Self::levels_among) for a table, if a table of them is within the limits.
    pub fn rows(&self, asked: Option<&LevelList>) -> Result<Vec<f64>, Box<Diagnostic>> {
        let too_many = || past_limit(self.span, limits::LEVELS, "levels").about(self.name);
        let levels = self.levels_among(asked).ok_or_else(too_many)?;
        if levels.len() * self.stats.len() > limits::ENTITY_CELLS {
            return Err(past_limit(self.span, limits::ENTITY_CELLS, "cells in an entity").into());
        }
        Ok(levels)
    }

    /// The tags that it has at every level.
    pub fn tags(&self) -> impl Iterator<Item = &'m str> {
        self.lineage.iter().flat_map(|entity| &entity.tags).map(String::as_str)
    }

    pub fn tags_at(&self, level: f64) -> Vec<&'m str> {
        let rows = self.lineage.iter().map(|it| &it.level_tags).rfind(|rows| !rows.is_empty());
        let row = rows.and_then(|rows| {
            let reached = rows.iter().filter(|(from, _)| *from <= level);
            reached.max_by(|a, b| a.0.total_cmp(&b.0)).or(rows.first())
        });
        self.tags().chain(row.into_iter().flat_map(|(_, tags)| tags).map(String::as_str)).collect()
    }

    pub fn engine(&self) -> Engine {
        self.lineage.iter().rev().find_map(|entity| entity.engine).unwrap_or(Engine::Exact)
    }

    pub fn caveats(&self) -> impl Iterator<Item = &'m Name> {
        self.lineage.iter().flat_map(|entity| &entity.caveats)
    }

    /// The first stat that grows from 0 only because nothing gives its start.
    pub fn stat_without_start(&self, setup: &Setup) -> Option<&'m str> {
        let is_unset = |start: &str| {
            let InputRule { definition, place, .. } = self.inputs[start];
            definition.item.span == Span::NOWHERE && setup.changes.value(place).is_none()
        };
        let stat = (0..self.stats.len()).find(|&stat| self.start_of(stat).is_some_and(is_unset))?;
        Some(self.stats.keys()[stat])
    }

    /// The input that the stat grows from, if its game has such a thing.
    pub(super) fn start_of(&self, stat: usize) -> Option<&'m str> {
        let (name, _) = self.stats.get_index(stat)?;
        let (&start, _) =
            self.inputs.get_key_value(&*format!("{name}{}", self.profile.start_suffix?))?;
        Some(start)
    }

    /// The stat of that whole name, or else those that end in it or that it matches as a pattern.
    pub fn stats_named(&self, text: &str, usage: StatUse) -> impl Iterator<Item = usize> {
        let counts =
            move |&index: &usize| usage != StatUse::Modify || !self.stats[index].is_input();
        let is_meant = move |&index: &usize| {
            let (name, options) = (self.stats.keys()[index], &self.stats[index].options);
            let takes_pattern = match usage {
                StatUse::Show if options.is_hidden() => return false,
                StatUse::Show => true,
                StatUse::Modify => !options.is_hidden() && options.is_fixed != Some(true),
                StatUse::Read => false,
            };
            takes_pattern && glob::matches(text, name) || is_last_part(name, text)
        };
        let all = 0..self.stats.len();
        let is_respelt = |&index: &usize| is_spelt(self.stats.keys()[index], text);
        let respelt = || text.contains('_').then(|| all.clone().filter(counts).find(is_respelt))?;
        let whole = (self.stats.get_index_of(text).filter(counts).or_else(respelt))
            .filter(|_| text != glob::EVERYTHING);
        let others = if whole.is_some() { 0..0 } else { all };
        whole.into_iter().chain(others.filter(counts).filter(is_meant))
    }
}
