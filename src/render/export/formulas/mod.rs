//! What `--formulas` adds to a language's file: its spelling of the listing, and its own `compute`.

pub mod csharp;
pub mod gdscript;
pub mod lua;
mod script;
pub mod typescript;

use crate::eval::Listing;
use crate::render::export::literals::{Layout, one_line};
use script::Spelling;

/// Each of the listing's tables as a list `depth` steps in, after a line that says what it is.
fn tables(
    listing: &Listing,
    spelling: &Spelling,
    layout: &Layout,
    depth: usize,
) -> Vec<(String, String)> {
    let mut tables = Vec::new();
    for (index, table) in listing.tables.iter().enumerate() {
        let numbers = table.numbers.iter().map(|&number| spelling.number(number));
        let comment = format!("{} {index}: {}", spelling.comment, one_line(&table.label));
        tables.push((
            format!("{comment}\n{}", layout.step.repeat(depth)),
            layout.list(depth, numbers).to_string(),
        ));
    }
    tables
}

/// The names of entities, stats, effects and inputs, each in the order of its numbers.
fn names(listing: &Listing) -> [Vec<&str>; 4] {
    let Listing { entities, stats, effects, inputs, .. } = listing;
    let [entities, stats, effects] =
        [entities, stats, effects].map(|it| it.iter().map(String::as_str).collect());
    [entities, stats, effects, inputs.iter().map(String::as_str).collect()]
}
