//! Which entities an effect acts on.

use itertools::{Either, Itertools};

use super::audience::{Audience, Directory};
use super::{Model, Subject};
use crate::diagnostic::Report;
use crate::ir::Effect;

/// The audiences that one effect names itself. `None` stands for everyone.
#[derive(Debug)]
pub struct Reach {
    of: Option<Audience>,
    cases: Vec<Option<Audience>>,
}

impl Reach {
    pub fn new<'a>(effect: &'a Effect, directory: &mut Directory<'a>, report: &mut Report) -> Self {
        let of = (!effect.of.is_empty()).then(|| directory.audience(&effect.of, &[], report));
        let mut cases = Vec::new();
        for case in &effect.cases {
            let names = case.to.as_deref().unwrap_or_default();
            let is_aimed = case.to.is_some() || !case.tags.is_empty();
            cases.push(is_aimed.then(|| directory.audience(names, &case.tags, report)));
        }
        Self { of, cases }
    }
}

impl Model {
    /// The subjects that the effect would act on: entities first, and then their variants.
    pub fn reached(&self, effect: usize) -> impl Iterator<Item = Subject> {
        let entities = self.reached_entities(effect).filter_map(|entity| self.subject_of(entity));
        let variants = self.reached_entities(effect).flat_map(|entity| self.variants_of(entity));
        entities.chain(variants)
    }

    /// Templates included, in the order of their definition.
    pub(super) fn reached_entities(&self, effect: usize) -> impl Iterator<Item = usize> {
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

    pub(super) fn is_in_case(&self, entity: usize, effect: usize, case: usize) -> bool {
        let wanted_faction = self.rules.effects[effect].item.cases[case].faction.as_ref();
        let faction = || self.ancestors(entity).find_map(|entity| entity.faction.as_ref());
        let audience = self.reach[effect].cases[case].as_ref();
        (wanted_faction.is_none() || wanted_faction == faction())
            && audience.is_none_or(|audience| audience.has(entity, &self.entity_family))
    }

    /// The effects that make no variants, and so act only where they are asked for.
    pub fn optional_effects(&self) -> impl Iterator<Item = usize> {
        self.effects().filter(|&effect| self.varied_by(effect).is_none())
    }

    /// All but the templates.
    pub fn effects(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.rules.effects.len()).filter(|&effect| !self.rules.effects[effect].item.is_template)
    }

    /// Whom the effect makes variants of, if it does.
    pub(super) fn varied_by(&self, effect: usize) -> Option<&Audience> {
        self.effect_family.ancestors(effect).find_map(|effect| self.reach[effect].of.as_ref())
    }

    /// Every entity that the effect reaches, and perhaps more.
    fn candidates(&self, effect: usize) -> impl Iterator<Item = usize> {
        let aimed_cases =
            |effect: usize| self.reach[effect].cases.iter().map(Option::as_ref).collect();
        let audiences: Option<Vec<_>> = match self.varied_by(effect) {
            Some(of) => Some(vec![of]),
            None => self.effect_family.ancestors(effect).find_map(aimed_cases),
        };
        let Some(audiences) = audiences else { return Either::Left(0..self.rules.entities.len()) };
        let members = audiences.into_iter().map(|audience| audience.members(&self.entity_family));
        Either::Right(members.kmerge().dedup())
    }
}
