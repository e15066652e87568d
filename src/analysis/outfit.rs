//! What is put on an entity that the library holds.

use itertools::Itertools;

use crate::eval::{self, Instance, Model, Setup, Slot, Subject, With};

/// How many effects can be put on before the entity is compiled with more slots.
const FEWEST_SLOTS: usize = 8;

#[derive(Clone, Default)]
pub struct Outfit {
    /// What each slot can hold.
    members: Vec<With>,
    /// The index of each effect that is on, in the order in which they were put on.
    worn: Vec<usize>,
    /// What each slot holds: 0 for nothing, and then the members. There are none if the entity has to
    /// be compiled for just what it wears.
    slots: Vec<f64>,
}

impl Outfit {
    pub fn worn(&self) -> impl Iterator<Item = &With> {
        self.worn.iter().map(|&member| &self.members[member])
    }

    pub fn slots(&self) -> &[f64] {
        &self.slots
    }

    pub fn has_room_for(&self, name: &str) -> bool {
        self.worn.len() < self.slots.len() && self.members.iter().any(|it| it.name == name)
    }

    pub fn put_on(&mut self, name: &str) {
        let known = self.members.iter().position(|it| it.name == name);
        self.worn.push(known.unwrap_or(self.members.len()));
        self.members.extend(known.is_none().then(|| With { name: name.into(), level: None }));
        self.fill_slots();
    }

    /// Says whether it was on.
    pub fn take_off(&mut self, name: &str) -> bool {
        let Some(index) = self.worn.iter().rposition(|&it| self.members[it].name == name) else {
            return false;
        };
        self.worn.remove(index);
        self.fill_slots();
        true
    }

    fn fill_slots(&mut self) {
        let members =
            self.worn.iter().map(|&member| member as f64 + 1.0).chain(std::iter::repeat(0.0));
        self.slots.iter_mut().zip(members).for_each(|(slot, member)| *slot = member);
    }

    /// The subject with slots for all that reaches it, or else for what it has ever worn.
    pub fn wardrobe(&mut self, model: &Model, subject: Subject, setup: &Setup) -> Option<Instance> {
        self.slots.clear();
        if self.members.is_empty() {
            return None;
        }
        let count = self.worn.len().next_power_of_two().max(FEWEST_SLOTS);
        let reaching = model.optional_effects().filter(|&it| model.reaches(it, subject));
        let reaching = reaching.map(|it| With { name: model.effect_name(it).into(), level: None });
        let all = self.members.iter().cloned().chain(reaching).unique_by(|it| it.name.clone());
        for members in [Vec::from_iter(all), self.members.clone()] {
            let slot = Slot::from_iter([None].into_iter().chain(members.iter().cloned().map(Some)));
            let fixed = setup.with.iter().map(|with| Slot::from([Some(with.clone())]));
            let slots = fixed.chain(std::iter::repeat_n(slot, count)).collect();
            let setup = Setup { with: Vec::new(), slots, ..setup.clone() };
            // What an entity wears also acts on those that it reads.
            let is_alone = |it: &Instance| it.linked.reads.is_empty() && it.groups.is_empty();
            if let Some(mut wardrobe) =
                eval::compile_wardrobe(model, subject, &setup).filter(is_alone)
            {
                (self.members, self.slots) = (members, vec![0.0; count]);
                self.worn.reserve(count);
                self.fill_slots();
                wardrobe.arguments[..count].copy_from_slice(&self.slots);
                return Some(wardrobe);
            }
        }
        None
    }
}
