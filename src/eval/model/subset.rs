//! The part of a matchup that some patterns or tags can mean, found without listing its combinations.

use super::Model;
use super::matchup::{Matchup, RoleMembers};
use super::names::joined_member_name;
use super::subject::Subject;
use crate::base::glob::Stepper;

/// A role that has more sets of members than this is not narrowed.
const MOST_DIGITS: usize = 1 << 20;

/// It holds every combination that is meant, and may hold others.
#[derive(Clone)]
pub struct Subset {
    /// For each role and each of its members.
    pub allowed: Vec<Vec<bool>>,
    /// For each digit: its stride, how many values it may have, and which unless all.
    digits: Vec<(usize, usize, Option<Vec<usize>>)>,
}

impl Subset {
    /// With no patterns, and with no tags, all are meant. Any other subject than a matchup is its own subset.
    pub fn new<'a>(
        model: &Model,
        subject: Subject,
        patterns: impl Iterator<Item = &'a str>,
        tags: &[String],
    ) -> Self {
        let matchup = model.uncombined(subject);
        let Some(matchup @ Matchup { roles, .. }) = matchup else {
            return Self { allowed: Vec::new(), digits: Vec::new() };
        };
        let either = |mut a: Vec<Vec<bool>>, b: Vec<Vec<bool>>| {
            a.iter_mut().flatten().zip(b.iter().flatten()).for_each(|(a, b)| *a |= b);
            a
        };
        let matching = patterns.map(|it| matching(model, subject, matchup, it)).reduce(either);
        let mut allowed = matching
            .unwrap_or_else(|| roles.iter().map(|it| vec![true; it.members.len()]).collect());

        // If only one role can bring a tag, it must.
        let has_tag = |member| tags.iter().any(|tag| model.may_have_tag(member, tag));
        let mut tagged =
            (0..roles.len()).filter(|&it| roles[it].members.iter().copied().any(has_tag));
        if !tags.is_empty() && !has_tag(super::Member::Entity(subject)) {
            let role = tagged.next().unwrap_or(0);
            if tagged.next().is_none() {
                let members = allowed[role].iter_mut().zip(&roles[role].members);
                members.for_each(|(is_allowed, &member)| *is_allowed &= has_tag(member));
            }
        }

        let mut digits = Vec::new();
        for (index, role) in roles.iter().enumerate().filter(|(_, role)| role.seat == 0) {
            let seats = || (index..=index + role.later_seats).map(|it| (&roles[it], &allowed[it]));
            let is_allowed =
                |&digit: &usize| seats().all(|(seat, allowed)| allowed[seat.index_for(digit)]);
            let is_narrowed = seats().any(|(_, allowed)| allowed.contains(&false));
            let values = (is_narrowed && role.choices <= MOST_DIGITS)
                .then(|| Vec::from_iter((0..role.choices).filter(is_allowed)));
            digits.push((role.stride, values.as_ref().map_or(role.choices, Vec::len), values));
        }
        Self { allowed, digits }
    }

    pub fn len(&self) -> usize {
        self.digits.iter().map(|&(_, count, _)| count).product()
    }

    /// They come in the matchup's own order.
    pub fn nth(&self, subject: Subject, mut index: usize) -> Subject {
        let mut number = 0;
        for (stride, count, values) in self.digits.iter().rev() {
            number +=
                stride * values.as_ref().map_or(index % count, |values| values[index % count]);
            index /= count;
        }
        if self.digits.is_empty() { subject } else { subject.combined(number) }
    }
}

/// A member is allowed if the pattern can get to its name, and from there to its own end.
fn matching(model: &Model, subject: Subject, matchup: &Matchup, pattern: &str) -> Vec<Vec<bool>> {
    let stepper = Stepper::new(pattern);
    let names = |role: &RoleMembers| {
        Vec::from_iter(role.members.iter().map(|&it| format!("/{}", joined_member_name(model, it))))
    };
    let names = Vec::from_iter(matchup.roles.iter().map(names));
    let mut before = vec![stepper.after(&stepper.start(), model.name(subject))];
    for (role, names) in names.iter().enumerate() {
        before.push(union(names.iter().map(|name| stepper.after(&before[role], name))));
    }
    let (mut allowed, mut after) = (Vec::new(), stepper.end());
    for (names, before) in names.iter().zip(&before).rev() {
        let needed = Vec::from_iter(names.iter().map(|name| stepper.before(&after, name)));
        allowed
            .push(needed.iter().map(|it| it.iter().zip(before).any(|(a, b)| *a && *b)).collect());
        after = union(needed.into_iter());
    }
    allowed.reverse();
    allowed
}

fn union(sets: impl Iterator<Item = Vec<bool>>) -> Vec<bool> {
    sets.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a || b).collect()).unwrap_or_default()
}
