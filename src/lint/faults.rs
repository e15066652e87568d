//! A stat that has no value at some level: an overflow, a division by zero and the like.

use crate::diagnostic::Report;
use crate::front::lints::{Computed, Lint};

#[derive(Default)]
pub struct Faults;

impl Lint for Faults {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for (stat, level, fault) in &entity.table.faults {
            let stat = &entity.program().stats[*stat];
            // A helper stat's fault counts only where a shown stat reads it.
            if !stat.is_hidden {
                report.add(fault.as_in_game(entity.resolved.name, stat, *level));
            }
        }
    }

    fn check_with_effect(&mut self, entity: &Computed, report: &mut Report) {
        self.check_entity(entity, report);
    }
}
