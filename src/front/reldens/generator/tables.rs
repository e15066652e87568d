//! The tables that a generator writes from.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::by_variation::Variation;
use crate::eval::{Compiled, Dice, Machine, Model, Setup, StatTable, Stencil, Subject};
use crate::ir::LevelList;

/// More would only take memory, since a variation never needs those of the one before.
const MOST_STENCILS: usize = 200;

/// Hidden stats are in it too, since a base that is no number is one, and has its place in the output.
pub fn table(
    model: &Model,
    subject: Subject,
    dice: Dice,
    levels: Option<&LevelList>,
) -> Compiled<StatTable> {
    let setup = Setup::default();
    let machine = model.machine(subject, &setup, dice)?;
    let levels = model.resolve(subject, &setup).rows(levels).map_err(|error| [*error])?;
    Ok(whole_table(machine, levels))
}

fn whole_table(mut machine: Machine, levels: Vec<f64>) -> StatTable {
    let stats = (0..machine.program().stats.len()).collect();
    StatTable::new(&mut machine, levels, stats)
}

/// Computes the types of one variation that have one form with one program.
pub struct TypeTables<'a> {
    model: &'a Model,
    dice: Dice,
    /// For each variant that has others of its form: the first of those, and its type's place.
    firsts: HashMap<Subject, (Subject, usize)>,
    /// For each type.
    numbers: Vec<Vec<f64>>,
    stencils: Mutex<HashMap<Subject, Option<Stencil>>>,
}

impl<'a> TypeTables<'a> {
    /// `forms` are those of the [layout](super::Layout::forms).
    pub fn new(model: &'a Model, dice: Dice, variations: &[Variation], forms: &[usize]) -> Self {
        let (counts, mut firsts) = (forms.iter().counts(), HashMap::new());
        for Variation { types, .. } in variations {
            for (place, (&subject, form)) in types.iter().zip(forms).enumerate() {
                if counts[form] > 1 {
                    firsts.insert(subject, (types[*form], place));
                }
            }
        }
        let types = variations.first().map_or(&[][..], |variation| &variation.types);
        let numbers = types.iter().map(|&subject| model.numbers_for_stencil(subject)).collect();
        Self { model, dice, firsts, numbers, stencils: Mutex::default() }
    }

    pub fn at(&self, subject: Subject, levels: &[f64]) -> Compiled<StatTable> {
        // Only a type's own program can say where its fault is written.
        match self.by_stencil(subject, levels).filter(|table| table.faults.is_empty()) {
            Some(table) => Ok(table),
            None => table(self.model, subject, self.dice, Some(&levels.iter().copied().collect())),
        }
    }

    fn by_stencil(&self, subject: Subject, levels: &[f64]) -> Option<StatTable> {
        let &(first, place) = self.firsts.get(&subject)?;
        let instance =
            self.model.instance_from(self.stencil(first)?, subject, &self.numbers[place])?;
        Some(whole_table(Machine::new(instance, self.dice), levels.to_vec()))
    }

    fn stencil(&self, first: Subject) -> Option<Stencil> {
        let kept = || self.stencils.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stencil) = kept().get(&first) {
            return stencil.clone();
        }
        let stencil = self.model.stencil(first);
        let mut kept = kept();
        if kept.len() >= MOST_STENCILS {
            kept.clear();
        }
        kept.insert(first, stencil.clone());
        stencil
    }
}
