//! A matchup's roles with their members, and its combinations.
//!
//! A combination is only a number, with a digit for each role. So none is ever listed or held. A role
//! that picks several members has a *seat* for each, and those share one digit.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::setup::With;
use super::subject::Member;
use crate::base::limits;
use crate::ir::{Definition, LevelList, LevelRange, Role};

/// Roles as they are written, by name. One that picks several is here once for each seat.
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

/// A role or one of its seats, and all who take it.
#[derive(Debug, Default)]
pub struct RoleMembers {
    pub name: String,
    pub members: Vec<Member>,
    pub with: Vec<Worn>,
    /// The first role that has this one in its `with`.
    pub wearer: Option<usize>,
    /// For a role that is worn, the level to which it is pinned.
    pub pinned_level: Option<f64>,
    /// Which of its role's seats it is, from 0, and how many follow. Each has a later member.
    pub seat: usize,
    pub later_seats: usize,
    /// How many values its digit has, and how many combinations in a row have the same one. The last
    /// role changes fastest.
    pub(super) choices: usize,
    pub(super) stride: usize,
    /// The members of each name, by their indices. An entity and an effect may share one.
    pub(super) by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

#[derive(Debug)]
pub enum Worn {
    Effect(With),
    Role(usize),
}

/// For each role, the indexes of the members that it may still have.
pub type Choices = [Range<usize>];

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

    /// Whether to search its combinations, where that can answer a question, if it has at least so many.
    pub fn is_searched(&self, least: usize) -> bool {
        self.combinations > limits::COMBINATIONS
            || self.combinations >= least && self.roles.iter().any(|it| it.has_outfits(&self.roles))
    }

    pub fn all_choices(&self) -> Vec<Range<usize>> {
        let all =
            |role: &RoleMembers| role.seat..role.members.len().saturating_sub(role.later_seats);
        self.roles.iter().map(all).collect()
    }

    /// Gives a role this member, and its other seats only those that can go with it. Says whether
    /// any combination is left.
    pub fn choose(&self, choices: &mut Choices, role: usize, member: usize) -> bool {
        let RoleMembers { seat, later_seats, .. } = self.roles[role];
        let is_open = choices[role].contains(&member);
        choices[role] = member..member + 1;
        for step in 1..=seat {
            let earlier = &mut choices[role - step];
            earlier.end = earlier.end.min((member + 1).saturating_sub(step));
        }
        for step in 1..=later_seats {
            choices[role + step].start = choices[role + step].start.max(member + step);
        }
        is_open && choices[role - seat..=role + later_seats].iter().all(|it| !it.is_empty())
    }

    /// The first of the combinations that are left.
    pub fn first_of(&self, choices: &Choices) -> usize {
        let mut number = 0;
        for (index, role) in self.roles.iter().enumerate() {
            let own = choices[index].start;
            let first = if role.seat == 0 { 0 } else { choices[index - 1].start + 1 };
            let before =
                |member: usize| binomial(role.members.len() - member - 1, role.later_seats);
            let digit =
                if role.later_seats == 0 { own - first } else { (first..own).map(before).sum() };
            number += digit * role.stride;
        }
        number
    }

    /// The first combination that has this member in the role.
    pub fn first_with(&self, role: usize, member: usize) -> Option<usize> {
        let mut choices = self.all_choices();
        self.choose(&mut choices, role, member).then(|| self.first_of(&choices))
    }

    /// For each of the role's members, the first combination that has it there.
    pub fn first_combinations(&self, role: usize) -> impl Iterator<Item = usize> {
        (0..self.roles[role].members.len()).filter_map(move |member| self.first_with(role, member))
    }
}

impl RoleMembers {
    /// Whether it goes by that name, as each seat also does by its role's.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name
            || self.seat + self.later_seats > 0 && role_of_seat(&self.name) == Some(name)
    }

    /// The role itself, and those of `roles` that it wears.
    pub fn with_worn<'a>(&'a self, roles: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        std::iter::once(self).chain(self.worn_roles().map(|index| &roles[index]))
    }

    pub fn worn_roles(&self) -> impl Iterator<Item = usize> {
        self.with
            .iter()
            .filter_map(|worn| if let Worn::Role(index) = *worn { Some(index) } else { None })
    }

    /// Whether it wears several roles that have a choice, and so can combine them freely.
    pub fn has_outfits(&self, roles: &[Self]) -> bool {
        self.worn_roles().filter(|&worn| roles[worn].members.len() > 1).nth(1).is_some()
    }

    /// The index among its members of the one that takes it in a combination.
    #[inline]
    pub fn index_in(&self, combination: usize) -> usize {
        self.index_for(combination / self.stride % self.choices)
    }

    /// The digit counts the sets of members in the order of a dictionary.
    #[inline]
    pub(super) fn index_for(&self, mut digit: usize) -> usize {
        let (mut member, seats) = (0, self.seat + self.later_seats + 1);
        for later in (self.later_seats..seats).rev() {
            if later == 0 {
                return member + digit;
            }
            while let Some(rest) =
                digit.checked_sub(binomial(self.members.len() - member - 1, later))
            {
                (digit, member) = (rest, member + 1);
            }
            member += 1;
        }
        member - 1
    }

    pub fn member_in(&self, combination: usize) -> Member {
        self.members[self.index_in(combination)]
    }
}

/// `rings` for `rings_2`.
pub fn role_of_seat(seat: &str) -> Option<&str> {
    Some(seat.rsplit_once('_')?.0)
}

/// In how many ways `picked` can be taken from `all`, or `usize::MAX` if in more.
pub fn binomial(all: usize, picked: usize) -> usize {
    let Some(left) = all.checked_sub(picked) else { return 0 };
    let mut ways = 1_u128;
    for step in 0..picked.min(left) {
        ways = ways * (all - step) as u128 / (step + 1) as u128;
        if ways > usize::MAX as u128 {
            return usize::MAX;
        }
    }
    ways as usize
}
