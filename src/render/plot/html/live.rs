//! The report as a live page, and what that is sent while it runs. `server.js` describes it there.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

pub use super::Format;
use super::{Additions, Bands, Finding, HeatMap, Report, json, name, prose};
use crate::analysis::chart::{Chart, Series};
use crate::analysis::solve::Solution;
use crate::analysis::tune::{self, Tuner, View};
use crate::analysis::{self, Goal, GoalResult, Location};
use crate::files;
use crate::render::plot::{Plot, look};
use crate::render::solution;

const ADDITIONS: Additions = Additions {
    policy: "; connect-src 'self'",
    style: include_str!("../../page/live/live.css"),
    body: include_str!("../../page/live/body.html"),
    modules: &[
        include_str!("../../page/live/server.js"),
        include_str!("../../page/live/changes.js"),
        include_str!("../../page/live/field.js"),
        include_str!("../../page/live/inputs.js"),
        include_str!("../../page/live/working.js"),
        include_str!("../../page/live/live.js"),
    ],
};

/// The files as they stand.
pub struct Saved<'a> {
    /// It grows with each reading of the files.
    pub version: u64,
    pub plot: &'a Plot,
    pub tuner: &'a Tuner,
    pub expectations: &'a [(Goal, GoalResult)],
    pub errors: &'a [String],
    /// Whether the files cannot be read, so that all but the errors is from before.
    pub is_stale: bool,
    /// The changes that an earlier page left unsaved.
    pub unsaved: Vec<tune::Change>,
}

#[derive(Serialize)]
struct State {
    #[serde(flatten)]
    report: Report,
    tuning: Tuning,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tuning {
    version: u64,
    inputs: Vec<Input>,
    expectations: Vec<Expectation>,
    errors: Vec<String>,
    is_stale: bool,
    unsaved: Vec<tune::Change>,
}

#[derive(Serialize)]
struct Input {
    id: String,
    owner: Option<String>,
    name: String,
    file: String,
    place: String,
    value: Option<f64>,
    formula: Option<String>,
    mark: char,
}

#[derive(Serialize)]
struct Expectation {
    that: String,
    scope: String,
    holds: bool,
    standing: String,
}

pub fn page(saved: &Saved) -> String {
    super::page(saved.plot, &state(saved), &ADDITIONS)
}

impl Input {
    fn new((id, input): (&String, &tune::Input)) -> Self {
        let file = files::file_name(Path::new(&input.location.file));
        Self {
            id: id.clone(),
            owner: input.target.given.owner.as_deref().map(name),
            name: name(&input.name),
            place: name(&Location { file: file.clone(), ..input.location.clone() }.to_string()),
            file: name(&file),
            value: input.value,
            formula: input.formula.as_deref().map(name),
            mark: input.decimal_mark,
        }
    }
}

/// Those of these ids that the files have.
pub fn inputs(tuner: &Tuner, ids: &[String]) -> String {
    json(&Vec::from_iter(ids.iter().filter_map(|id| Some(Input::new((id, tuner.input(id)?))))))
}

pub fn state(saved: &Saved) -> String {
    let tuning = Tuning {
        version: saved.version,
        inputs: saved.tuner.inputs.iter().map(Input::new).collect(),
        expectations: expectations(saved.expectations),
        errors: sentences(saved.errors),
        is_stale: saved.is_stale,
        unsaved: saved.unsaved.clone(),
    };
    json(&State { report: Report::new(saved.plot), tuning })
}

pub fn findings(findings: &[analysis::Finding]) -> String {
    json(&Vec::from_iter(findings.iter().map(Finding::new)))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Moves {
    lines: Vec<Line>,
    heat_maps: Vec<HeatMap>,
    expectations: Vec<Expectation>,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Line {
    chart: usize,
    entity: usize,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    levels: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bands: Option<Bands>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Format>,
}

/// How `view` differs from what is saved. It is sent for each step of a drag, so it has only the lines
/// that have moved. Their values come first, as a count and then doubles that need no reading.
pub fn moves(saved: &Plot, view: &View) -> Vec<u8> {
    let (entities, mut lines, mut values) = (look::entities(saved), Vec::new(), vec![[0; 8]]);
    let moved: HashMap<_, _> = view.pictures.lines.iter().map(|it| (&it.entity, it)).collect();
    values.reserve(moved.values().map(|it| it.table.values.len()).sum());
    for (chart, Chart { stat, series }) in saved.charts.iter().enumerate() {
        for Series { entity, points } in series {
            let column = moved.get(entity).and_then(|lines| {
                let mut stats = lines.table.columns().map(|(plan, _)| plan).enumerate();
                let (column, plan) = stats.find(|(_, plan)| plan.name == *stat)?;
                Some((lines.numbers(column), plan.format))
            });
            let (new, format) = column.unzip();
            let (old, new) =
                (points.iter().map(|it| (it.level, it.value, it.band)), new.into_iter().flatten());
            if old.clone().eq(new.clone()) {
                continue;
            }
            let (start, mut has_bands) = (values.len(), false);
            for (_, value, band) in new.clone() {
                values.push(value.to_ne_bytes());
                has_bands |= band.is_some();
            }
            let levels = new.clone().map(|it| it.0);
            lines.push(Line {
                chart,
                entity: entities.get_index_of(&**entity).unwrap_or_default(),
                count: values.len() - start,
                levels: old.map(|it| it.0).ne(levels.clone()).then(|| levels.collect()),
                bands: has_bands.then(|| new.map(|it| it.2).collect()),
                format: format.and_then(Format::new),
            });
        }
    }
    values[0] = (values.len() as f64 - 1.0).to_ne_bytes();
    let moves = Moves {
        lines,
        heat_maps: view.pictures.heat_maps.iter().map(HeatMap::new).collect(),
        expectations: expectations(&view.expectations),
        errors: sentences(&view.errors),
    };
    let mut bytes = values.into_flattened();
    bytes.extend(json(&moves).as_bytes());
    bytes
}

/// What to tell of a search.
pub fn outcome(solution: &Solution) -> String {
    match solution::conflict(solution) {
        _ if solution.is_needless => "Every expectation holds as it is.".into(),
        _ if solution.is_solved => "Solved: every expectation holds.".into(),
        Some(conflict) => prose(&format!("Not solved, and this is the nearest miss: {conflict}.")),
        None => {
            "Not solved, and this is the nearest miss. Try wider ranges, fractions, or more inputs."
                .into()
        }
    }
}

fn expectations(all: &[(Goal, GoalResult)]) -> Vec<Expectation> {
    let expectation = |(goal, result): &(Goal, GoalResult)| Expectation {
        that: prose(&goal.that.to_string()),
        scope: prose(goal.scope.as_deref().unwrap_or_default()),
        holds: result.holds(),
        standing: prose(&solution::standing(result)),
    };
    all.iter().map(expectation).collect()
}

fn sentences(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| prose(text)).collect()
}
