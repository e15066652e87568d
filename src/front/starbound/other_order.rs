//! Where the order in which the mods were named gives another number than the game's order.

use std::collections::HashSet;

use super::load_order;
use super::mods::Mod;
use super::stack::{Layer, Stack};
use super::stack_diff::differences;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::front::FileReader;
use crate::syntax::json::Dialect;

/// `layers` are in the order in which they were named. Loose files have no place in the game.
pub fn check(layers: &[Layer], dialect: Dialect, reader: &mut FileReader) {
    let named = Vec::from_iter(layers.iter().filter_map(Layer::as_mod));
    let order = load_order::sort(&named, dialect);
    if !order.cycles.is_empty() {
        return warn_of_cycles(order.cycles, reader);
    }
    let sorted = Vec::from_iter(order.places.iter().map(|place| named[place.index]));
    if sorted == named {
        return;
    }
    let stacks = [&named, &sorted].map(|mods| Stack::of_mods(mods));
    let mut told = HashSet::new();
    for (path, difference) in reader.on_trial(|reader| differences(&stacks, dialect, reader)) {
        let authors = authors(path, &stacks);
        let [named, sorted] = [&named, &sorted]
            .map(|mods| Vec::from_iter(mods.iter().copied().filter(|it| authors.contains(it))));
        let Some(place) = (0..named.len()).find(|&it| named.get(it) != sorted.get(it)) else {
            continue;
        };
        let misplaced = named[place];
        let is_kept = sorted.contains(&misplaced);
        let cause = if is_kept {
            format!("the game loads `{}` before `{}`", sorted[place].name, misplaced.name)
        } else {
            format!("the game loads only one mod called `{}`", misplaced.name)
        };
        if told.insert(cause.clone()) {
            let paths = words::list(sorted.iter().map(|it| reader.name(&it.path)));
            let help = if is_kept {
                format!(
                    "the game's order is {paths}; name them so, or name a folder that holds them"
                )
            } else {
                "give each its own `name`, or leave one out".into()
            };
            let span = misplaced.span(reader);
            let warning =
                codes::LOAD_ORDER.warning(span, format_args!("{cause}, and so {difference}"));
            reader.report.add(warning.help(help));
        }
    }
}

/// A cycle within a mods folder has been reported, as an error.
fn warn_of_cycles(cycles: Vec<Diagnostic>, reader: &mut FileReader) {
    let mut told = HashSet::new();
    for error in reader.report.iter().filter(|it| *it.code == codes::CYCLE) {
        told.extend(error.labels.iter().map(|label| label.span).chain([error.span]));
    }
    for mut cycle in cycles.into_iter().filter(|cycle| !told.contains(&cycle.span)) {
        cycle.severity = Severity::Warning;
        reader.report.add(cycle);
    }
}

/// The mods that supply or patch the asset in either stack.
fn authors<'m>(path: &str, stacks: &[Stack<'m>; 2]) -> Vec<&'m Mod> {
    let mut authors = Vec::new();
    for asset in stacks.iter().filter_map(|stack| stack.assets.get(path)) {
        let files = asset.patches.iter().chain([&asset.file]).chain(&asset.replaces);
        authors.extend(files.filter_map(|file| file.owner));
    }
    authors
}
