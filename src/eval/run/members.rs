//! Computes the members of roles and of groups, each on a machine of its own.

use std::cell::RefCell;
use std::sync::Arc;

use super::machine::Machine;
use crate::eval::program::{BoundMember, Group, Instance};
use crate::eval::random::Dice;

const KEPT_WARDROBES: usize = 4;

thread_local! {
    /// The machines of the last wearers. For another outfit, most of their registers stay as they are.
    static WARDROBES: RefCell<Vec<Machine>> = const { RefCell::new(Vec::new()) };
}

/// Writes one of the stats that are read of a member into `out`, at each of `levels`.
pub fn read_member(member: &BoundMember, read: usize, levels: &[f64], dice: Dice, out: &mut [f64]) {
    let BoundMember { instance, values, .. } = member;
    let key = instance.has_draws().then_some(dice);
    values.read(read, key, levels, out, |levels| wanted_values(instance, levels, dice));
}

/// Writes the group's value at each of `levels` into `out`.
pub fn read_group(group: &Group, levels: &[f64], dice: Dice, out: &mut [f64]) {
    group.values.read(0, group.has_draws.then_some(dice), levels, out, |levels| {
        if let Some(target) = group.target() {
            let levels = Vec::from_iter(levels.iter().map(|&level| group.level_for(level)));
            return wanted_values(target, &levels, dice);
        }
        let mut by_level = vec![Vec::new(); levels.len()];
        for member in &group.members {
            let (values, counts) =
                (wanted_values(member, levels, dice), counts_at(member, levels, dice));
            for row in (0..levels.len()).filter(|&row| counts[row]) {
                by_level[row].push(values[row]);
            }
        }
        by_level.iter_mut().map(|values| group.aggregate.of(values)).collect()
    });
}

/// The members that count at a level, each with its value there.
pub fn members_at(group: &Group, level: f64, dice: Dice) -> impl Iterator<Item = (&Instance, f64)> {
    let (level, is_link) = (group.level_for(level), group.target().is_some());
    let members =
        group.members.iter().filter(move |it| is_link || counts_at(it, &[level], dice)[0]);
    members.map(move |member| (member, wanted_values(member, &[level], dice)[0]))
}

/// Whether the instance has a row at each of `levels`.
pub fn exists_at(instance: &Instance, levels: &[f64], dice: Dice) -> Vec<bool> {
    let mut exists: Vec<_> = levels.iter().map(|&it| instance.program().has_level(it)).collect();
    if !instance.members.is_empty() {
        Machine::new(instance.clone(), dice).mark_missing_members(levels, &mut exists);
    }
    exists
}

/// Whether a group takes the instance in at each of `levels`: it has that row, and a value there.
fn counts_at(instance: &Instance, levels: &[f64], dice: Dice) -> Vec<bool> {
    let exists = exists_at(instance, levels, dice).into_iter().zip(levels);
    exists.map(|(exists, &level)| exists && instance.wanted(0).levels.covers(level)).collect()
}

/// Each wanted stat at each of `levels`, stat by stat.
fn wanted_values(instance: &Instance, levels: &[f64], dice: Dice) -> Vec<f64> {
    let regs = (0..instance.linked.wanted.len()).map(|read| instance.wanted(read).value);
    let mut values = vec![0.0; regs.len() * levels.len()];
    let slots = instance.program().slots.len();
    if slots == 0 {
        Machine::new(instance.clone(), dice).fill(levels, regs, &mut values);
        return values;
    }
    let differs_only_in_slots = |machine: &Machine| {
        let other = machine.instance();
        Arc::ptr_eq(&other.linked, &instance.linked)
            && other.arguments[slots..] == instance.arguments[slots..]
            && other.groups.iter().zip(&instance.groups).all(|(a, b)| Arc::ptr_eq(a, b))
    };
    let kept = WARDROBES
        .with_borrow_mut(|all| Some(all.remove(all.iter().position(differs_only_in_slots)?)));
    let mut machine = kept.unwrap_or_else(|| Machine::new(instance.clone(), dice));
    machine.wear(&instance.arguments[..slots]);
    machine.fill(levels, regs, &mut values);
    WARDROBES.with_borrow_mut(|all| {
        all.truncate(KEPT_WARDROBES - 1);
        all.insert(0, machine);
    });
    values
}
