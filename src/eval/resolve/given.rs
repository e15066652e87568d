//! Lays a caller's numbers over the rules.

use std::cmp::Reverse;

use super::{BaseRule, Given, GivenKind, Model, Resolved, Setup, StatRule, Subject};
use crate::base::glob;
#[cfg(feature = "cli")]
use crate::diagnostic::Span;

impl Model {
    /// `own_effect` is the effect that `resolved` stands in for, if it is no entity.
    pub(in crate::eval) fn give<'m>(
        &'m self,
        resolved: &mut Resolved<'m>,
        setup: &'m Setup,
        own_effect: Option<usize>,
    ) {
        let (subject, uses) = (resolved.subject, &resolved.uses);
        let mut reached = Vec::new();
        for (place, given) in setup.given.iter().enumerate() {
            let Some(owner) = given.owner.as_deref() else {
                reached.push((Reverse(usize::MAX), place, None));
                continue;
            };
            let of_effect = |effect| self.distance_to_effect(effect, owner);
            let own = subject
                .and_then(|it| self.distance_to(it, owner))
                .or_else(|| of_effect(own_effect?));
            reached.extend(own.map(|distance| (Reverse(distance), place, None)));
            for (index, used) in uses.iter().enumerate() {
                let distance = match self.rules.effects.get_index_of(used.name) {
                    Some(effect) => of_effect(effect),
                    None => {
                        self.find_listed(used.name).and_then(|item| self.distance_to(item, owner))
                    }
                };
                reached.extend(distance.map(|distance| (Reverse(distance), place, Some(index))));
            }
        }
        reached.sort_unstable();
        for (_, place, used) in reached {
            let given = &setup.given[place];
            match used {
                Some(used) if given.kind == GivenKind::Input => {
                    _ = resolved.uses[used].given.insert(&given.name, place)
                }
                Some(_) => {}
                None => resolved.take(given, place, self.rules.inputs.contains_key(&given.name)),
            }
        }
        if setup.shows_inputs {
            resolved.show_inputs(&self.rules.inputs);
        }
    }

    /// How many steps of `extends` lead from the subject to the entity or variant of that name.
    pub(super) fn distance_to(&self, subject: Subject, name: &str) -> Option<usize> {
        let ancestors = self.entity_family.ancestors(self.makeup(subject).entity);
        let mut names =
            [self.name(subject)].into_iter().chain(ancestors.map(|it| self.entity_name(it)));
        names.position(|own| own == name)
    }

    fn distance_to_effect(&self, effect: usize, name: &str) -> Option<usize> {
        self.effect_family.ancestors(effect).position(|ancestor| self.effect_name(ancestor) == name)
    }
}

impl<'m> Resolved<'m> {
    fn take(&mut self, Given { name, kind, .. }: &'m Given, place: usize, is_file_input: bool) {
        let is_input = is_file_input
            || self.inputs.contains_key(&**name)
            || self.uses.iter().any(|used| !used.is_item && used.inputs.contains_key(&**name));
        let is_for_input = match kind {
            GivenKind::Input => true,
            #[cfg(feature = "cli")]
            GivenKind::Stat => false,
            GivenKind::Any => is_input && !self.stats.contains_key(&**name),
        };
        if is_for_input {
            self.given_inputs.extend(is_input.then_some((name.as_str(), place)));
            return;
        }
        // A name that a matchup lacks is meant for its members.
        let may_be_new =
            *kind == GivenKind::Any && !glob::is_pattern(name) && self.roles.is_empty();
        if may_be_new && self.targets(name).next().is_none() {
            self.stats.insert(name, StatRule::default());
        }
        for index in self.targets(name).collect::<Vec<_>>() {
            match self.start_of(index) {
                Some(start) => _ = self.given_inputs.insert(start, place),
                None => self.stats[index].base = Some(BaseRule::Given(place)),
            }
        }
    }

    /// The first stat that grows from 0 only because nothing gives its start.
    #[cfg(feature = "cli")]
    pub fn stat_without_start(&self) -> Option<&'m str> {
        let is_unset = |start: &str| {
            self.inputs[start].definition.item.span == Span::NOWHERE
                && !self.given_inputs.contains_key(start)
        };
        let stat = (0..self.stats.len()).find(|&stat| self.start_of(stat).is_some_and(is_unset))?;
        Some(self.stats.keys()[stat])
    }

    /// The input that the stat grows from, if its game has such a thing.
    fn start_of(&self, stat: usize) -> Option<&'m str> {
        let (name, _) = self.stats.get_index(stat)?;
        let (&start, _) =
            self.inputs.get_key_value(&*format!("{name}{}", self.profile.start_suffix?))?;
        Some(start)
    }
}
