//! Gives compiled entities other numbers, in their members and groups too. It compiles nothing.

use std::collections::HashMap;
use std::sync::Arc;

use super::dice::Dice;
use super::instance::{Group, Instance, Linked, Owner, Parameter, Side};

/// One change of numbers. What several entities share is made anew only once.
pub struct Rebinder<Change> {
    /// Gives a parameter's new value, from its present one and the name of its owner. The file has none.
    change: Change,
    /// By the address of the original, which outlives this.
    sides: HashMap<*const Side, Option<Arc<Side>>>,
    groups: HashMap<*const Group, Option<Arc<Group>>>,
}

impl<Change: FnMut(&Parameter, Option<&str>, f64) -> f64> Rebinder<Change> {
    pub fn new(change: Change) -> Self {
        Self { change, sides: HashMap::new(), groups: HashMap::new() }
    }

    /// Makes `copy`, a clone of `original`, have the new numbers. `None` if a formula cannot take them.
    pub fn rebind(&mut self, original: &Instance, copy: &mut Instance) -> Option<()> {
        self.rebind_as(&original.name, original, copy)
    }

    /// Computes the groups at all these levels at once, which costs much less than one by one.
    pub fn compute_groups(&self, levels: &[f64], dice: Dice) {
        for group in self.groups.values().flatten() {
            group.read(levels, dice, &mut vec![0.0; levels.len()]);
        }
    }

    fn rebind_as(&mut self, name: &str, original: &Instance, copy: &mut Instance) -> Option<()> {
        let linked = &original.linked;
        for (place, parameter) in linked.parameters.iter().enumerate() {
            let owner = match &parameter.owner {
                Owner::File => None,
                Owner::Entity => Some(name),
                Owner::Other(owner) => Some(owner.as_str()),
            };
            copy.arguments[place] = (self.change)(parameter, owner, original.arguments[place]);
        }
        for (side, copy) in original.sides.iter().zip(&mut copy.sides) {
            *copy = self.side(side)?;
        }
        if !linked.groups.is_empty() {
            let groups =
                linked.groups.iter().map(|group| self.group(group)).collect::<Option<_>>()?;
            copy.linked = Arc::new(Linked { groups, ..Linked::clone(linked) });
        }
        linked.unmet_requirements(&copy.arguments).is_empty().then_some(())
    }

    fn copy(&mut self, name: &str, original: &Instance) -> Option<Instance> {
        let mut copy = original.clone();
        self.rebind_as(name, original, &mut copy).map(|()| copy)
    }

    fn side(&mut self, side: &Arc<Side>) -> Option<Arc<Side>> {
        if let Some(known) = self.sides.get(&Arc::as_ptr(side)) {
            return known.clone();
        }
        let new = self.copy(&side.instance.name, &side.instance).map(|instance| {
            if is_same(&instance, &side.instance) {
                return side.clone();
            }
            Arc::new(Side { instance, facts: side.facts.clone(), values: side.values.emptied() })
        });
        self.sides.entry(Arc::as_ptr(side)).or_insert(new).clone()
    }

    /// The members' own inputs count as the group's.
    fn group(&mut self, group: &Arc<Group>) -> Option<Arc<Group>> {
        if let Some(known) = self.groups.get(&Arc::as_ptr(group)) {
            return known.clone();
        }
        let members: Option<Vec<_>> =
            group.members.iter().map(|it| self.copy(&group.name, it)).collect();
        let new = members.map(|members| {
            if members.iter().zip(&group.members).all(|(new, old)| is_same(new, old)) {
                return group.clone();
            }
            Arc::new(Group {
                name: group.name.clone(),
                members,
                values: group.values.emptied(),
                ..**group
            })
        });
        self.groups.entry(Arc::as_ptr(group)).or_insert(new).clone()
    }
}

fn is_same(a: &Instance, b: &Instance) -> bool {
    a.arguments == b.arguments
        && a.sides.iter().zip(&b.sides).all(|(a, b)| Arc::ptr_eq(a, b))
        && a.linked.groups.iter().zip(&b.linked.groups).all(|(a, b)| Arc::ptr_eq(a, b))
}
