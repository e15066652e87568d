//! Effects that may or may not be worn, and effects of which only the strongest counts.
//!
//! Every member of a slot is compiled, and the slot's parameter chooses among what they come to. So a
//! wearer has one program for all its outfits, whose steps are those that any one outfit would get.

use indexmap::IndexMap;

use super::compiler::{Compiler, Home};
use crate::eval::profile::{StatWriter, Term};
use crate::eval::program::{Binary, Code, Note, Op, Reg, ValueKind};
use crate::ir::{Stage, When};

const STAGES: [Stage; 4] = [Stage::Compounded, Stage::Summed, Stage::Static, Stage::Final];

impl<'m> Compiler<'m, '_> {
    /// The terms, with those of slots and of exclusive effects gathered into totals.
    pub(super) fn with_gear(&mut self, terms: Vec<Term<'m>>) -> Vec<Term<'m>> {
        let uses = &self.resolved.uses;
        let is_plain = |term: &Term| {
            term.effect.is_none_or(|(it, _)| !uses[it].is_optional && uses[it].exclusive.is_none())
        };
        if terms.iter().all(is_plain) {
            return terms;
        }
        // A listing has its own words for refusing a game's arithmetic.
        if !self.resolved.slots.is_empty()
            && !self.code.profile.is_native
            && self.setup.optional.is_none()
        {
            self.broken();
        }
        let (plain, gear): (Vec<_>, Vec<_>) = terms.into_iter().partition(is_plain);
        let rank = |term: &Term| term.effect.map_or(0, |(it, _)| uses[it].rank);
        let mut ranked = Vec::from_iter(plain.into_iter().map(|term| (rank(&term), term)));
        for stage in STAGES {
            let of_stage = gear.iter().filter(|term| term.modifier.stage == stage);
            let Some(&first) = of_stage.clone().next() else { continue };
            let mut totals = vec![Vec::new(); uses.len()];
            for term in of_stage {
                let total = StatWriter::total(&mut self.code, term);
                totals[term.effect.map_or(0, |(used, _)| used)].push(total);
            }
            let as_term =
                |amount| Term { amount, when: When::Always, is_total: true, effect: None, ..first };
            for (rank, total) in self.by_slot(stage, &totals) {
                ranked.push((rank, as_term(total)));
            }
            for (word, total) in self.strongest(stage, &totals) {
                ranked.push((usize::MAX, Term { strongest_of: Some(word), ..as_term(total) }));
            }
        }
        if self.code.profile.is_native {
            ranked.sort_by_key(|&(rank, _)| rank);
        }
        ranked.into_iter().map(|(_, term)| term).collect()
    }

    /// `totals` has those of each use. A slot gives its member's first, then its second, and so on.
    fn by_slot(&mut self, stage: Stage, totals: &[Vec<Reg>]) -> Vec<(usize, Reg)> {
        let (uses, mut chosen) = (&self.resolved.uses, Vec::new());
        let stacking = |used: Option<usize>| used.filter(|&it| uses[it].exclusive.is_none());
        for (index, slot) in self.resolved.slots.iter().enumerate() {
            let most = slot.uses.iter().filter_map(|&it| Some(totals[stacking(it)?].len())).max();
            for nth in 0..most.unwrap_or(0) {
                let total = |used| totals[stacking(used)?].get(nth).copied();
                chosen.push((slot.rank, self.choose(index, neutral(stage), total)));
            }
        }
        chosen
    }

    /// For each word, the total of the effect that changes the stat most.
    fn strongest(&mut self, stage: Stage, totals: &[Vec<Reg>]) -> Vec<(&'m str, Reg)> {
        let (resolved, neutral) = (self.resolved, neutral(stage));
        let mut changes: IndexMap<String, (&str, Vec<Option<Reg>>)> = IndexMap::new();
        for (index, used) in resolved.uses.iter().enumerate() {
            let Some(word) = used.exclusive.filter(|_| !totals[index].is_empty()) else { continue };
            let join = if neutral == Code::ONE { Binary::Multiply } else { Binary::Add };
            let total = self.fold(join, &totals[index]);
            let change = self.code.compute(Binary::Subtract, total, neutral);
            let change =
                self.noted(change, || Note::Elsewhere(format!("the change by {}", used.name)));
            let rivals = changes.entry(crate::ir::folded(word));
            rivals.or_insert((word, vec![None; totals.len()])).1[index] = Some(change);
        }
        changes.sort_keys();
        let mut strongest = Vec::new();
        for (word, changes) in changes.into_values() {
            let fixed = changes.iter().zip(&resolved.uses).filter(|(_, used)| !used.is_optional);
            let mut rivals = Vec::from_iter(fixed.filter_map(|(&change, _)| change));
            // A listing tells by the operation before a choice how to join several members.
            if rivals.is_empty() && self.setup.optional.is_some() {
                rivals.push(Code::ZERO);
            }
            for (index, slot) in resolved.slots.iter().enumerate() {
                if slot.uses.iter().flatten().any(|&used| changes[used].is_some()) {
                    rivals.push(self.choose(index, Code::ZERO, |used| changes[used?]));
                }
            }
            let change = self.fold(Binary::Stronger, &rivals);
            strongest.push((word, self.code.add(neutral, change)));
        }
        strongest
    }

    /// What `value` gives for the use that is in the slot.
    fn choose(
        &mut self,
        slot: usize,
        default: Reg,
        value: impl Fn(Option<usize>) -> Option<Reg>,
    ) -> Reg {
        let options = self.resolved.slots[slot].uses.iter().map(|&it| value(it).unwrap_or(default));
        self.spend(1 + options.len() / 16);
        self.code.emit(Op::Choice([self.slots[slot]].into_iter().chain(options).collect()))
    }

    /// An input of the wearer or of the files, or what a worn effect puts in its place. `owner` is
    /// the effect that has replaced it already.
    pub(super) fn as_worn(&mut self, name: &'m str, mut value: Reg, owner: Option<usize>) -> Reg {
        if let Some(&known) = self.worn_inputs.get(name) {
            return known;
        }
        let (resolved, own) = (self.resolved, value);
        for (index, slot) in resolved.slots.iter().enumerate() {
            if owner.is_some_and(|owner| owner >= slot.uses_before) {
                continue;
            }
            for (member, &used) in slot.uses.iter().enumerate() {
                let Some(used) = used.filter(|&it| !resolved.uses[it].is_item) else { continue };
                let Some(&input) = resolved.uses[used].inputs.get(name) else { continue };
                let (new, kind) =
                    (self.input(Home::Effect(used), name, input, self.code.span), self.kind(own));
                if self.kind(new) != kind || kind == ValueKind::Unknown {
                    return self.broken();
                }
                let member = self.code.number(member as f64);
                let is_worn =
                    self.code.emit(Op::Binary(Binary::Equal, [self.slots[index], member]));
                value = self.code.select(is_worn, new, value);
                self.of_kind(value, kind);
            }
        }
        if value != own {
            self.worn_inputs.insert(name, value);
        }
        value
    }
}

fn neutral(stage: Stage) -> Reg {
    if matches!(stage, Stage::Summed | Stage::Static) { Code::ZERO } else { Code::ONE }
}
