//! The report as a live page, and what that is sent while it runs. `server.js` describes it there.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;

use super::{Additions, HeatMap, Report, json, name, prose, texts};
use crate::analysis::chart::Point;
use crate::analysis::solve::Solution;
use crate::analysis::tune::{self, Tuner, View};
use crate::analysis::{Goal, GoalResult, Location};
use crate::files;
use crate::render::plot::{Plot, look};
use crate::render::solution;
use crate::syntax::json::push_number;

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
    pub remarks: &'a [String],
}

#[derive(Serialize)]
struct State {
    #[serde(flatten)]
    report: Report,
    tuning: Tuning,
}

#[derive(Serialize)]
struct Tuning {
    version: u64,
    inputs: Vec<Input>,
    expectations: Vec<Expectation>,
    errors: Vec<String>,
    remarks: Vec<String>,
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
        remarks: sentences(saved.remarks),
    };
    json(&State { report: Report::new(saved.plot), tuning })
}

/// How `view` differs from what is saved. It is sent for each step of a drag, so it has only the
/// lines that have moved, and those as bare lists.
pub fn moves(saved: &Plot, view: &View) -> Vec<u8> {
    let entities = look::entities(saved);
    let mut out = Vec::from(r#"{"lines":["#);
    for (index, chart) in saved.charts.iter().enumerate() {
        let moved = view.pictures.charts.iter().find(|moved| moved.stat == chart.stat);
        let moved: HashMap<_, _> =
            moved.iter().flat_map(|it| &it.series).map(|it| (&it.entity, &it.points[..])).collect();
        for old in &chart.series {
            let new = moved.get(&old.entity).copied().unwrap_or_default();
            let is_same =
                |(a, b): (&Point, &Point)| (a.level, a.value, a.band) == (b.level, b.value, b.band);
            if old.points.len() != new.len() || !old.points.iter().zip(new).all(is_same) {
                let entity = entities.get_index_of(&*old.entity).unwrap_or_default();
                push_line(&mut out, [index, entity], &old.points, new);
            }
        }
    }
    out.pop_if(|last| *last == b',');
    let heat_maps = json(&Vec::from_iter(view.pictures.heat_maps.iter().map(HeatMap::new)));
    let (expectations, errors) =
        (json(&expectations(&view.expectations)), json(&sentences(&view.errors)));
    out.extend(
        format!(r#"],"heatMaps":{heat_maps},"expectations":{expectations},"errors":{errors}}}"#)
            .bytes(),
    );
    out
}

fn push_line(out: &mut Vec<u8>, [chart, entity]: [usize; 2], old: &[Point], new: &[Point]) {
    out.extend(format!(r#"{{"chart":{chart},"entity":{entity},"values":["#).bytes());
    for point in new {
        push_number(out, point.value);
        out.push(b',');
    }
    out.pop_if(|last| *last == b',');
    out.push(b']');
    let mut add = |key: &str, list: String| out.extend(format!(r#","{key}":{list}"#).bytes());
    if !old.iter().map(|point| point.level).eq(new.iter().map(|point| point.level)) {
        add("levels", json(&Vec::from_iter(new.iter().map(|point| point.level))));
    }
    if new.iter().any(|point| point.spread().is_some()) {
        add("bands", json(&Vec::from_iter(new.iter().map(Point::spread))));
    }
    if new.first().and_then(texts).is_some() {
        add("texts", json(&Vec::from_iter(new.iter().map(texts))));
    }
    out.extend(b"},");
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
