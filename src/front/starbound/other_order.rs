//! Where the order in which the mods were named gives another number than the game's order.

use std::collections::HashSet;

use itertools::Itertools;

use super::mods::Mod;
use super::patcher::Patcher;
use super::stack::{Asset, Layer, Stack};
use super::{Kind, load_order, lowering};
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Report, Severity, codes};
use crate::eval::{self, Dice, Machine, Model, Setup, StatTable};
use crate::front::FileReader;
use crate::ir::RuleSet;
use crate::syntax::Node;
use crate::syntax::json::Dialect;

/// `layers` are in the order in which they were named. Loose files have no place in the game.
pub fn check(layers: &[Layer], dialect: Dialect, reader: &mut FileReader) {
    let named = Vec::from_iter(layers.iter().filter_map(Layer::as_mod));
    let order = load_order::sort(&named, dialect);
    if !order.cycles.is_empty() {
        return warn_of_cycles(order.cycles, reader);
    }
    let sorted = Vec::from_iter(order.mods.iter().map(|sorted| named[sorted.index]));
    if sorted == named {
        return;
    }
    let stacks = [&named, &sorted].map(|mods| Stack::of_mods(mods));
    let mut told = HashSet::new();
    for (path, difference) in reader.on_trial(|reader| differences(&stacks, dialect, reader)) {
        let authors = authors(path, &stacks);
        let [named, sorted] = [&named, &sorted]
            .map(|mods| Vec::from_iter(mods.iter().copied().filter(|it| authors.contains(it))));
        let Some(index) = (0..named.len()).find(|&it| named.get(it) != sorted.get(it)) else {
            continue;
        };
        let misplaced = named[index];
        let is_kept = sorted.contains(&misplaced);
        let cause = if is_kept {
            format!("the game loads `{}` before `{}`", sorted[index].name, misplaced.name)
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

/// Each asset that gives another number in the second stack, with a clause that tells of it.
fn differences<'s>(
    stacks: &'s [Stack; 2],
    dialect: Dialect,
    reader: &mut FileReader,
) -> Vec<(&'s str, String)> {
    let (mut differences, mut unlike) = (Vec::new(), Vec::new());
    for path in stacks[0].assets.keys().merge(stacks[1].assets.keys()).dedup() {
        let assets = stacks.each_ref().map(|stack| stack.assets.get(path));
        let Some(asset) = assets[0].or(assets[1]) else { continue };
        if assets[0] == assets[1] || asset.kind.is_none() && asset.extension() != "partparams" {
            continue;
        }
        let trees = [0, 1].map(|side| {
            Some(Patcher::new(&stacks[side], dialect).read(assets[side]?, reader)?.root)
        });
        if matches!(asset.kind, Some(Kind::Curves | Kind::Grids | Kind::Lookups)) {
            differences.extend(curve_difference(&trees).map(|clause| (path.as_str(), clause)));
        } else if trees[0] != trees[1] {
            unlike.push((path.as_str(), asset));
        }
    }
    if !unlike.is_empty() {
        differences.extend(entity_differences(&unlike, stacks, dialect, reader));
    }
    differences
}

fn curve_difference(files: &[Option<Node>; 2]) -> Option<String> {
    let curve = |side: usize, name| files[side].as_ref()?.get(name);
    let mut names = files.iter().flatten().flat_map(Node::keys);
    let name = names.find(|name| curve(0, *name) != curve(1, *name))?;
    Some(format!("has another curve `{name}`"))
}

/// `unlike` are the assets whose trees differ, by path. Few such differences reach a number.
fn entity_differences<'s>(
    unlike: &[(&'s str, &Asset)],
    stacks: &[Stack; 2],
    dialect: Dialect,
    reader: &mut FileReader,
) -> Vec<(&'s str, String)> {
    let is_unlike = |path: &str| unlike.binary_search_by_key(&path, |it| it.0).is_ok();
    let models = stacks.each_ref().map(|stack| {
        // An item has no part in any other entity.
        let assets =
            stack.assets.iter().filter(|(path, it)| it.kind != Some(Kind::Item) || is_unlike(path));
        let (mut rules, mut patcher) = (RuleSet::default(), Patcher::new(stack, dialect));
        lowering::lower(assets.map(|it| it.1), &mut patcher, &mut rules, reader, |_, _, _| {});
        eval::build_model(rules, &mut Report::default())
    });
    let mut differences = Vec::new();
    for name in models.iter().flat_map(|model| model.rules.entities.keys()).unique() {
        let Some(clause) = entity_difference(name, &models) else { continue };
        // The cause is its own file if that differs, or else a parent's or a part's.
        let spans = models.iter().filter_map(|model| Some(model.rules.entities.get(name)?.span));
        let files = Vec::from_iter(spans.filter_map(|span| reader.sources.get(span.file)));
        let is_own = |asset: &Asset| files.iter().any(|file| file.name == asset.file.file.name);
        let own = unlike.iter().find(|(_, asset)| is_own(asset));
        let cause = own.or_else(|| unlike.iter().find(|(_, asset)| asset.kind != Some(Kind::Item)));
        differences.extend(cause.map(|&(path, _)| (path, clause)));
    }
    differences
}

/// Tells of the first number that differs in the second model.
fn entity_difference(name: &str, models: &[Model; 2]) -> Option<String> {
    let ((ours, given), (theirs, _)) = match models.each_ref().map(|model| table(name, model)) {
        [Some(ours), Some(theirs)] => (ours, theirs),
        [None, None] => return None,
        [Some(_), None] => return Some(format!("has no numbers for `{name}`")),
        [None, Some(_)] => return Some(format!("has numbers for `{name}`, which has none here")),
    };
    if ours.levels != theirs.levels {
        return Some(format!("gives `{name}` another level"));
    }
    for stat in ours.columns().chain(theirs.columns()).map(|(stat, _)| &stat.name) {
        for (row, &level) in ours.levels.iter().enumerate() {
            let [here, there] = [&ours, &theirs].map(|table| {
                table.column(stat).map_or("nothing".into(), |it| Shortest(it[row]).to_string())
            });
            if here != there {
                let times = if given.contains(stat) { "×" } else { "" };
                let at = if ours.levels.len() > 1 {
                    format!(" at level {}", Shortest(level))
                } else {
                    String::new()
                };
                return Some(format!(
                    "gives {times}{there} for `{stat}` of `{name}`{at}, not {times}{here}"
                ));
            }
        }
    }
    None
}

/// A multiplier needs something to act on, so a stat that has one and no base is given 1.
fn table(name: &str, model: &Model) -> Option<(StatTable, Vec<String>)> {
    let (subject, mut setup) = (eval::find(model, name)?, Setup::default());
    let levels = eval::resolve(model, subject, &setup).rows(None).ok()?;
    let bare = eval::compile(model, subject, &setup).ok()?;
    let mut given = Vec::new();
    for stat in bare.program().stats.iter().filter(|stat| stat.swallows_multiplier) {
        eval::add_base(model, &mut setup.changes, &stat.name, 1.0);
        given.push(stat.name.clone());
    }
    let mut machine = Machine::of(model, subject, &setup, Dice::default()).ok()?;
    let stats = (0..machine.program().stats.len()).collect();
    Some((StatTable::new(&mut machine, levels, stats), given))
}
