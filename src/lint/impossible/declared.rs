//! A value outside its stat's `range` or `width`.

use super::Column;
use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::eval::Options;
use crate::ir::Keyword;

pub fn check(column: &Column, options: &Options) -> Option<Diagnostic> {
    let past_range = options.range.and_then(|range| {
        let row = column.first(|value| !range.contains(value))?;
        Some((row, format!("outside its range of {range}")))
    });
    let past_width = options.width.and_then(|width| {
        let range = width.range();
        let row = column.first(|value| !range.contains(value))?;
        let [low, high] = [range.low, range.high].map(Shortest);
        Some((row, format!("but its width, `{}`, holds only {low} to {high}", width.word())))
    });
    let (row, why) = past_range.into_iter().chain(past_width).min()?;
    let help = "change the rules, or hold the stat with `min` or `max`";
    Some(column.finding(&codes::STAT_RANGE, Severity::Error, row, &why).help(help))
}
