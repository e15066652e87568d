//! Puts another formula in the place of a written one, as an edit of its file would.

use std::mem;

use super::{Holder, Model};
use crate::ir::{Base, Expr, Series};

/// Where an input, or the base of a stat, is defined.
#[derive(Clone)]
pub struct Slot {
    /// `None` for the files.
    pub holder: Option<Holder>,
    pub name: String,
    pub is_stat: bool,
}

impl Model {
    /// Gives the formula that stood there, if one did.
    pub fn replace_formula(
        &mut self,
        Slot { holder, name, is_stat }: &Slot,
        new: Expr,
    ) -> Option<Expr> {
        // What has been compiled may have the old one in it.
        (self.programs, self.cache) = Default::default();
        let rules = &mut self.rules;
        let formula = match *holder {
            None => &mut rules.inputs.get_mut(name)?.item,
            Some(Holder::Effect(effect)) => {
                &mut rules.effects[effect].item.inputs.get_mut(name)?.item
            }
            Some(Holder::Entity(entity)) if !is_stat => {
                &mut rules.entities[entity].item.inputs.get_mut(name)?.item
            }
            Some(Holder::Entity(entity)) => {
                match &mut rules.entities[entity].item.stats.get_mut(name)?.item.base {
                    Some(Base::Whole(Series::Formula(base))) => base,
                    _ => return None,
                }
            }
        };
        Some(mem::replace(formula, new))
    }
}
