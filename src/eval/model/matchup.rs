//! A matchup's roles with their members, and its combinations.
//!
//! A combination is only a number, with a digit for each role. So none is ever listed or held.

use std::collections::HashMap;
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::setup::With;
use super::subject::Member;
use crate::ir::{Definition, LevelList, LevelRange, Role};

/// Roles as they are written, by name.
pub type Roles<'m> = IndexMap<&'m str, &'m Definition<Role>>;

#[derive(Debug)]
pub struct Matchup {
    pub roles: Vec<RoleMembers>,
    pub combinations: usize,
    pub shared: SharedLevels,
}

/// The levels of a matchup's members, for one that gives none.
#[derive(Debug)]
pub struct SharedLevels {
    pub levels: Option<LevelRange>,
    /// Where those have no end, the levels up to the last at which some member ends.
    pub show: Option<LevelList>,
}

/// A role, and all who take it.
#[derive(Debug, Default)]
pub struct RoleMembers {
    pub name: String,
    pub members: Vec<Member>,
    pub with: Vec<Worn>,
    /// The first role that has this one in its `with`.
    pub wearer: Option<usize>,
    /// For a role that is worn, the level to which it is pinned.
    pub pinned_level: Option<f64>,
    /// How many combinations in a row have the same member. The last role changes fastest.
    pub(super) stride: usize,
    /// The members of each name, by their indices. An entity and an effect may share one.
    pub(super) by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

#[derive(Debug)]
pub enum Worn {
    Effect(With),
    Role(usize),
}

impl Matchup {
    /// Which of the role's members a combination has, with which choice of what that wears.
    pub fn bound_index(&self, role: usize, combination: usize) -> usize {
        let mut number = 0_usize;
        for role in self.roles[role].with_worn(&self.roles) {
            number = number
                .saturating_mul(role.members.len())
                .saturating_add(role.index_in(combination));
        }
        number
    }
}

impl RoleMembers {
    /// The role itself, and those of `roles` that it wears.
    pub fn with_worn<'a>(&'a self, roles: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        let worn = self.with.iter().filter_map(|worn| match *worn {
            Worn::Role(index) => Some(&roles[index]),
            Worn::Effect(_) => None,
        });
        std::iter::once(self).chain(worn)
    }

    /// The index among its members of the one that takes it in a combination.
    #[inline]
    pub fn index_in(&self, combination: usize) -> usize {
        combination / self.stride % self.members.len()
    }

    /// For each of its members, the first combination that has it.
    pub fn first_combinations(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).map(|index| index * self.stride)
    }

    pub fn member_in(&self, combination: usize) -> Member {
        self.members[self.index_in(combination)]
    }
}
