//! A value too large for the numbers that its game holds it in.

use crate::base::number::Shortest;
use crate::diagnostic::{Report, codes};
use crate::front::lints::{Computed, Lint};

#[derive(Default)]
pub struct Integers;

impl Lint for Integers {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for (stat, values) in entity.table.columns().filter(|(stat, _)| !stat.is_hidden) {
            let (largest, why) = stat.profile.largest;
            let is_past = |value: &f64| value.is_finite() && value.abs() > largest;
            let Some(row) = values.iter().position(is_past) else { continue };
            let [value, level, largest] =
                [values[row], entity.table.levels[row], largest].map(Shortest);
            let message =
                format!("{} is {value} at level {level}, past {largest}", entity.describe(stat));
            let warning = codes::INTEGER_RANGE.warning(stat.span, message).help(why);
            entity.add(Some(stat), warning.once(), report);
        }
    }

    fn check_with_effect(&mut self, entity: &Computed, report: &mut Report) {
        self.check_entity(entity, report);
    }
}
