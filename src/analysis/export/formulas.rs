//! An export's formulas, and questions with their answers by which a game can test them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::Export;
use crate::analysis::select::{Query, Selection};
use crate::base::words;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{self, Listing, Machine, With, mix};

const VECTORS: usize = 200;
const MOST_EFFECTS: usize = 5;

/// The arguments of a game's `compute`, and what it must give.
#[derive(Serialize)]
pub struct Vector {
    entity: String,
    stat: String,
    level: f64,
    effects: Vec<String>,
    inputs: BTreeMap<String, f64>,
    value: f64,
}

pub fn formulas(
    selection: &Selection,
    export: &Export,
    problems: &mut Problems,
) -> Result<Listing, Refusal> {
    let (model, names) = (selection.model(), export.entity_names());
    let subjects = Vec::from_iter(
        selection.entities.all(model).filter(|&it| names.contains(&*eval::full_name(model, it))),
    );
    let stats = export.stats.keys().cloned().collect();
    let listing = eval::listing(model, &subjects, stats, &selection.setup, selection.dice)?;
    let ends = Vec::from_iter(export.input_names().into_iter().filter(|it| model.is_level_end(it)));
    if !ends.is_empty() {
        problems.warn(format_args!(
            "the game cannot change {}, which ends some levels; giving it, or an effect that has it, gives no value",
            words::few(&ends)
        ));
    }
    Ok(listing)
}

/// The answers are the evaluator's, and owe nothing to the listing but its names.
pub fn vectors(
    selection: &Selection,
    query: &Query,
    export: &Export,
    listing: &Listing,
) -> Vec<Vector> {
    let mut state = 0;
    let mut below = |count: usize| {
        state = mix(state);
        (state % count.max(1) as u64) as usize
    };
    let (model, mut vectors) = (selection.model(), Vec::new());
    for _ in 0..VECTORS {
        let index = below(export.entities.len());
        let Some(entity) = export.entities.get(index).filter(|it| !it.columns.is_empty()) else {
            continue;
        };
        let Some(subject) = eval::find_exact(model, &entity.name) else { continue };
        let (stat, levels) =
            (&entity.columns[below(entity.columns.len())].stat, export.levels(entity));
        let level = levels[below(levels.len())];

        let reaching =
            Vec::from_iter(model.effects().filter(|&effect| model.reaches(effect, subject)));
        let effects =
            (0..below(MOST_EFFECTS + 1)).filter_map(|_| reaching.get(below(reaching.len())));
        let effects = Vec::from_iter(effects.unique().map(|&it| model.effect_name(it).to_owned()));
        let is_taken = |name: &String| {
            listing.inputs_taken[index].iter().any(|&it| listing.inputs[it] == *name)
        };
        let mut inputs = BTreeMap::new();
        for (name, value) in
            export.inputs.iter().chain(&entity.inputs).filter(|(name, _)| is_taken(name))
        {
            inputs.extend((below(3) == 0).then(|| (name.clone(), value + 1.0 + below(3) as f64)));
        }
        let is_level_end = |effect: &&String| {
            export.effects.iter().any(|it| {
                it.name == **effect && it.inputs.iter().any(|(name, _)| model.is_level_end(name))
            })
        };
        let effects = Vec::from_iter(effects.iter().filter(|it| !is_level_end(it)).cloned());

        let mut asked = query.clone();
        asked.with.extend(effects.iter().map(|name| With { name: name.clone(), level: None }));
        asked
            .set
            .extend(inputs.iter().map(|(name, &value)| (format!("{}.{name}", entity.name), value)));
        let value = || {
            let own = Selection::new(selection.project, &asked).ok()?;
            let mut machine = Machine::of(model, subject, &own.setup, own.dice).ok()?;
            let program = machine.program().clone();
            machine.value(&program.stats[program.stat(stat)?], level)
        };
        let (entity, stat) = (entity.name.clone(), stat.clone());
        vectors.extend(value().map(|value| Vector { entity, stat, level, effects, inputs, value }));
    }
    vectors
}
