//! Lays one subject's rules in order: its ancestors', its effects', and then the caller's own.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::Model;
use super::level_ends::close_levels;
use super::matchup::{RoleMembers, Roles, SharedLevels};
use super::resolved::{InputRule, Resolved, SHOWN_OF_OPEN_RANGE, SlotUses, Use};
use super::select::find_entity;
use super::setup::{Setup, Slot, With};
use super::stats::{BaseRule, StatRule, StatUse};
use super::subject::{DefinitionId, Member, Subject};
use crate::base::{glob, limits};
use crate::eval::changes::{Given, GivenKind, Overlay};
use crate::eval::program::Place;
use crate::ir::{LevelRange, LevelSet};

/// The subject's rules, with all that it inherits and all that the setup adds.
pub fn resolve<'m>(model: &'m Model, subject: Subject, setup: &'m Setup) -> Resolved<'m> {
    resolve_wearing(model, subject, &setup.slots, &setup.with, setup)
}

/// Resolves the subject with other effects than the setup's.
pub fn resolve_with<'m>(
    model: &'m Model,
    subject: Subject,
    with: &[With],
    setup: &'m Setup,
) -> Resolved<'m> {
    resolve_wearing(model, subject, &[], with, setup)
}

fn resolve_wearing<'m>(
    model: &'m Model,
    subject: Subject,
    slots: &[Slot],
    with: &[With],
    setup: &'m Setup,
) -> Resolved<'m> {
    let makeup = model.makeup(subject);
    let mut resolved = Resolved::inherited(model.name(subject), model, makeup.entity);
    resolved.subject = Some(subject);
    let is_matchup = model.is_matchup(subject);
    if is_matchup {
        resolved.roles = model.roles_of(makeup.entity);
    }
    if let Some(effect) = makeup.variant {
        add_effect(model, &mut resolved, (effect, None), makeup.entity, false);
    }
    let mut optional = HashMap::new();
    for (slot, rank) in slots.iter().zip(1..) {
        add_slot(model, &mut resolved, subject, (slot, rank), &mut optional);
    }
    for with in with {
        add(model, &mut resolved, subject, with, false);
    }
    if let Some(slot) = &setup.optional {
        add_slot(model, &mut resolved, subject, (slot, slots.len() + 1), &mut optional);
    }
    give(model, &mut resolved, setup, None);
    if !model.level_ends.is_empty() {
        close_levels(model, &mut resolved, setup);
    }
    match model.matchup(subject) {
        Some(matchup) if setup.changes.overlay.ends.is_empty() => {
            resolved.take_levels(&matchup.shared)
        }
        Some(matchup) => {
            resolved.take_levels(&shared_levels(model, &matchup.roles, &resolved.roles, setup))
        }
        None => {}
    }
    resolved
}

/// `optional` has the use of each member that an earlier slot could hold, by its name and its level.
fn add_slot<'m, 's>(
    model: &'m Model,
    resolved: &mut Resolved<'m>,
    subject: Subject,
    (slot, rank): (&'s Slot, usize),
    optional: &mut HashMap<(&'s str, Option<u64>), Option<usize>>,
) {
    let (has_choice, uses_before, stats) =
        (slot.len() > 1, resolved.uses.len(), resolved.stats.len());
    let mut uses = Vec::new();
    for with in slot.iter() {
        let mut add = |with| add(model, resolved, subject, with, has_choice);
        uses.push(with.as_ref().and_then(|with| {
            match has_choice {
                true => *optional
                    .entry((&with.name, with.level.map(f64::to_bits)))
                    .or_insert_with(|| add(with)),
                false => add(with),
            }
        }));
    }
    for used in &mut resolved.uses[uses_before..] {
        (used.rank, used.is_optional) = (rank, has_choice);
        // One program cannot stand for outfits that differ in their levels or their stats.
        resolved.is_broken |= has_choice && used.inputs.keys().any(|it| model.is_level_end(it));
    }
    resolved.is_broken |= has_choice && resolved.stats.len() > stats;
    resolved.slots.extend(has_choice.then_some(SlotUses { uses, rank, uses_before }));
}

/// Gives the index of its use, if it acts on the subject.
fn add<'m>(
    model: &'m Model,
    resolved: &mut Resolved<'m>,
    subject: Subject,
    With { name, level }: &With,
    is_optional: bool,
) -> Option<usize> {
    let (makeup, is_matchup, next) =
        (model.makeup(subject), model.is_matchup(subject), resolved.uses.len());
    match model.rules.effects.get_index_of(name) {
        Some(effect) if makeup.variant == Some(effect) => {}
        Some(effect) if is_matchup && !changes_matchup(model, subject, effect) => {}
        Some(effect) => add_effect(model, resolved, (effect, *level), makeup.entity, is_optional),
        None if is_matchup || split_role(model, name).is_some() => {}
        None if model.entity(subject).is_curve_file => {}
        None => match item(model, name).zip(find_entity(model, name)) {
            Some((item, index)) => resolved.wear(item, DefinitionId::Entity(index), *level),
            None => resolved.is_broken = true,
        },
    }
    (resolved.uses.len() > next).then_some(next)
}

/// The levels that some member has in each role that is read at the matchup's own level.
pub fn shared_levels(
    model: &Model,
    roles: &[RoleMembers],
    written: &Roles,
    setup: &Setup,
) -> SharedLevels {
    let (mut shared, mut last) = (LevelRange::ALL, f64::NEG_INFINITY);
    for (role, written) in roles.iter().zip(written.values()) {
        let ranges = Vec::from_iter(role.members.iter().map(|&it| levels_of(model, it, setup)));
        last = ranges.iter().map(|it| it.last).filter(|it| it.is_finite()).fold(last, f64::max);
        if written.item.level.is_none() {
            shared =
                shared.intersect(ranges.into_iter().reduce(LevelRange::hull).unwrap_or(shared));
        }
    }
    let levels = (shared.first.is_finite() && !shared.is_empty()).then_some(shared);
    let all = levels.unwrap_or(LevelRange::starting_at(1.0));
    let shown = LevelRange::new(all.first, last);
    let is_more = (SHOWN_OF_OPEN_RANGE..=limits::LEVELS as f64).contains(&shown.count());
    SharedLevels { levels, show: (all.last.is_infinite() && is_more).then(|| shown.into()) }
}

fn levels_of(model: &Model, member: Member, setup: &Setup) -> LevelRange {
    let Member::Entity(subject) = member else { return LevelRange::ALL };
    match model.ancestors(model.makeup(subject).entity).find_map(|it| it.levels.as_ref()) {
        Some(levels) if levels.inputs().next().is_none() => levels.range(),
        None if !model.is_matchup(subject) => LevelRange::starting_at(1.0),
        None if setup.changes.overlay.ends.is_empty() => {
            let shared = model.matchup(subject).and_then(|matchup| matchup.shared.levels);
            shared.unwrap_or(LevelRange::starting_at(1.0))
        }
        _ => resolve_with(model, subject, &[], setup).levels.range(),
    }
}

pub fn resolve_member<'m>(model: &'m Model, member: Member, setup: &'m Setup) -> Resolved<'m> {
    match member {
        Member::Entity(subject) => resolve(model, subject, setup),
        Member::Effect(effect) => resolve_effect(model, effect, setup),
    }
}

/// An entity that has just the effect's inputs, for a matchup to read them.
fn resolve_effect<'m>(model: &'m Model, effect: usize, setup: &'m Setup) -> Resolved<'m> {
    let span = model.rules.effects[effect].span;
    let mut resolved = Resolved::of_lineage(model.effect_name(effect), span, Vec::new());
    (resolved.levels, resolved.is_fractional) = (LevelSet::ALL, true);
    for ancestor in model.effect_family.lineage(effect) {
        let ancestor = &model.rules.effects[ancestor].item;
        resolved.is_broken |= ancestor.is_broken;
        resolved.is_partial |= ancestor.is_partial;
        for (name, definition) in &ancestor.inputs {
            resolved.inputs.insert(name, InputRule::new(definition));
        }
    }
    give(model, &mut resolved, setup, Some(effect));
    resolved
}

pub fn item<'m>(model: &'m Model, name: &str) -> Option<Resolved<'m>> {
    let index = find_entity(model, name)?;
    let (name, entity) = model.rules.entities.get_index(index)?;
    Some(Resolved::inherited(name, model, index))
        .filter(|resolved| resolved.is_item && !entity.item.is_template)
}

fn add_effect<'m>(
    model: &'m Model,
    resolved: &mut Resolved<'m>,
    (effect, level): (usize, Option<f64>),
    entity: usize,
    is_optional: bool,
) {
    let (name, own) = (model.effect_name(effect), &model.rules.effects[effect]);
    let Some(cases) = model.cases(effect, entity) else {
        // Its error may be the very reason that it does not reach.
        resolved.is_broken |= own.item.is_broken;
        return;
    };
    let is_on = |used: &Use| used.name == name && !(is_optional && used.is_optional);
    if own.item.acts_once && resolved.uses.iter().any(is_on) {
        return;
    }
    let owner = Some(resolved.uses.len());
    let (mut inputs, mut exclusive) = (IndexMap::new(), None);
    for (ancestor, case) in model.effect_family.lineage(effect).into_iter().zip(cases) {
        let ancestor = &model.rules.effects[ancestor].item;
        resolved.is_broken |= ancestor.is_broken;
        resolved.is_partial |= ancestor.is_partial;
        for (name, definition) in &ancestor.inputs {
            inputs.insert(name.as_str(), InputRule::new(definition));
        }
        exclusive = ancestor.exclusive.as_ref().map(|word| &*word.text).or(exclusive);
        resolved.add_groups(owner, &ancestor.cases[case].groups);
    }
    for (&name, &input) in inputs.iter().filter(|_| !is_optional) {
        if resolved.inputs.contains_key(name) || model.rules.inputs.contains_key(name) {
            resolved.inputs.insert(name, InputRule { owner, ..input });
        }
    }
    let holder = DefinitionId::Effect(effect);
    resolved.uses.push(Use {
        name,
        holder,
        level,
        is_item: false,
        inputs,
        exclusive,
        rank: 0,
        is_optional,
    });
}

/// The role and the effect of `hero=sword`, unless an effect or an item has that whole name.
pub fn split_role<'a>(model: &Model, name: &'a str) -> Option<(&'a str, &'a str)> {
    let is_whole =
        || model.rules.effects.contains_key(name) || model.rules.entities.contains_key(name);
    name.split_once('=').filter(|_| !is_whole())
}

/// Whether the effect is for the matchup's own stats or inputs, and so for none of its roles.
pub fn changes_matchup(model: &Model, subject: Subject, effect: usize) -> bool {
    let entity = model.makeup(subject).entity;
    let Some(cases) = model.cases(effect, entity) else { return false };
    let plain = Setup::default();
    let matchup = resolve(model, subject, &plain);
    for (ancestor, case) in model.effect_family.lineage(effect).into_iter().zip(cases) {
        let ancestor = &model.rules.effects[ancestor].item;
        let mut modifiers = ancestor.cases[case].groups.iter().flat_map(|it| &it.modifiers);
        let is_input = |name: &String| {
            matchup.inputs.contains_key(&**name) || model.rules.inputs.contains_key(name)
        };
        if modifiers.any(|modifier| {
            matchup.stats_named(&modifier.stat.text, StatUse::Modify).next().is_some()
        }) || ancestor.inputs.keys().any(is_input)
        {
            return true;
        }
    }
    false
}

/// Lays the caller's own definitions over the rules, as if they were written in their owners.
/// `own_effect` is the effect that `resolved` stands in for, if it is no entity.
pub fn give<'m>(
    model: &'m Model,
    resolved: &mut Resolved<'m>,
    setup: &'m Setup,
    own_effect: Option<usize>,
) {
    let overlay = &*setup.changes.overlay;
    let entity = resolved.subject.map(|subject| model.definition_id(Member::Entity(subject)));
    let own = entity.or(own_effect.map(DefinitionId::Effect));
    let variant = resolved.subject.filter(|&it| model.is_variant(it)).map(|_| resolved.name);
    let mut reached = Vec::new();
    for (index, given) in overlay.given.iter().enumerate() {
        if given.owner.is_none() || given.owner.as_deref() == variant {
            reached.push((Reverse(0), index, Receiver::All));
            continue;
        }
        if let Some(distance) = own.and_then(|own| distance_to_owner(model, own, given)) {
            reached.push((Reverse(distance + 1), index, Receiver::Entity));
        }
        for (used, effect) in resolved.uses.iter().enumerate() {
            if let Some(distance) = distance_to_owner(model, effect.holder, given) {
                reached.push((Reverse(distance + 1), index, Receiver::Effect(used)));
            }
        }
    }
    // The farthest owner goes first, so that a nearer one overrides it.
    reached.sort_unstable();
    for (_, index, receiver) in reached {
        Override { overlay, index, receiver }.apply(model, resolved);
    }
    if setup.shows_inputs {
        resolved.show_inputs(&model.rules.inputs);
    }
}

/// How many steps of `extends` lead to the owner, unless a nearer definition hides the owner's.
fn distance_to_owner(model: &Model, holder: DefinitionId, given: &Given) -> Option<usize> {
    for (distance, ancestor) in model.ancestors_of(holder).enumerate() {
        if given.owner.as_deref() == Some(model.definition_name(ancestor)) {
            return Some(distance);
        }
        let (inputs, stats) = model.definitions_of(Some(ancestor));
        let is_defined = match given.kind {
            GivenKind::Stat => stats?.get(&given.name).is_some_and(|it| it.item.base.is_some()),
            _ => inputs.contains_key(&given.name),
        };
        if is_defined {
            return None;
        }
    }
    None
}

/// One of the caller's definitions, as it reaches one subject.
struct Override<'m> {
    overlay: &'m Overlay,
    /// Which of the overlay's definitions.
    index: usize,
    receiver: Receiver,
}

/// Whose definition a given one stands in for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Receiver {
    Entity,
    /// By its index among the entity's uses.
    Effect(usize),
    /// The entity's, and those of all its effects.
    All,
}

impl<'m> Override<'m> {
    fn apply(&self, model: &'m Model, resolved: &mut Resolved<'m>) {
        let Given { name, kind, .. } = &self.overlay.given[self.index];
        let of_file = model.rules.inputs.get(name).map(InputRule::new);
        let is_input = of_file.is_some() || resolved.settable_inputs().any(|(it, _)| it == name);
        let is_for_input = match kind {
            GivenKind::Input => true,
            GivenKind::Stat => false,
            GivenKind::Any => is_input && !resolved.stats.contains_key(&**name),
        };
        if is_for_input {
            // The receiver gets its own copy of a file's input, for the override to change.
            if let Some(of_file) = of_file.filter(|it| !self.yields_to(it.place)) {
                let inputs = match self.receiver {
                    Receiver::Effect(used) => &mut resolved.uses[used].inputs,
                    Receiver::Entity | Receiver::All => &mut resolved.inputs,
                };
                inputs.entry(name).or_insert(of_file);
            }
            self.replace_input(resolved, name);
        } else if !matches!(self.receiver, Receiver::Effect(_)) {
            self.replace_bases(resolved, name);
        }
    }

    fn replace_bases(&self, resolved: &mut Resolved<'m>, name: &'m str) {
        // A name that a matchup lacks is meant for its members.
        let may_be_new = self.is_base() && !glob::is_pattern(name) && resolved.roles.is_empty();
        if may_be_new && resolved.stats_named(name, StatUse::Modify).next().is_none() {
            resolved.stats.insert(name, StatRule::default());
        }
        for stat in Vec::from_iter(resolved.stats_named(name, StatUse::Modify)) {
            if let Some(start) = resolved.start_of(stat) {
                self.replace_input(resolved, start);
            } else if !resolved.stats[stat].place().is_some_and(|it| self.yields_to(it)) {
                resolved.stats[stat].base = Some(BaseRule::Given(Place::Given(self.index)));
            }
        }
    }

    fn replace_input(&self, resolved: &mut Resolved<'m>, name: &str) {
        for (index, used) in resolved.uses.iter_mut().enumerate() {
            let receives = self.receiver == Receiver::Effect(index)
                || self.receiver == Receiver::All && !used.is_item;
            if receives && let Some(input) = used.inputs.get_mut(name) {
                self.replace(input);
            }
        }
        if let Some(input) = resolved.inputs.get_mut(name) {
            let owner = input.owner.map_or(Receiver::Entity, Receiver::Effect);
            if self.receiver == owner || self.receiver == Receiver::All {
                self.replace(input);
            }
        }
    }

    fn replace(&self, input: &mut InputRule) {
        if !self.yields_to(input.place) {
            input.place = Place::Given(self.index);
        }
    }

    /// A `--base` is for all entities, so it yields to any more specific setting.
    fn yields_to(&self, other: Place) -> bool {
        self.is_base()
            && match other {
                Place::Given(other) => self.overlay.given[other].owner.is_some(),
                _ => self.overlay.replaced.contains(&other),
            }
    }

    fn is_base(&self) -> bool {
        self.overlay.given[self.index].kind == GivenKind::Any
    }
}
