//! What the page can ask. No request names a file, so none but the project's can be reached.

use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::MutexGuard;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::http::{self, Request, Response, Status};
use super::shared::{Reading, Setting, Shared};
use crate::analysis::solve::{self, InputChange};
use crate::analysis::tune::{Change, Tuner};
use crate::base::words::{self, printable};
use crate::eval::Subject;
use crate::render::plot::live;

/// How often a page that has gone is looked for.
const HEARTBEAT: Duration = Duration::from_secs(15);

/// The page keeps its own changes, and sends all of them each time.
#[derive(Deserialize)]
struct Question<More> {
    /// Of the reading that the page shows, whose indices it means.
    version: u64,
    changes: Vec<Change>,
    #[serde(flatten)]
    more: More,
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(untagged)]
enum Cell {
    InChart { chart: usize, entity: usize, level: f64 },
    InMap { map: usize, row: usize, column: usize, level: f64 },
}

#[derive(Deserialize)]
struct Numbers {
    ids: Vec<String>,
}

#[derive(Deserialize)]
struct Search {
    unknowns: Vec<Range>,
}

#[derive(Deserialize)]
struct Range {
    id: String,
    low: f64,
    high: f64,
    whole: bool,
}

pub fn answer(request: &Request, shared: &Shared) -> Response {
    let workers = shared.setting.workers;
    match (&*request.method, &*request.route) {
        ("GET", "") => Response {
            status: Status::OK,
            kind: "text/html",
            body: live::page(&shared.reading().saved(&shared.unsaved)).into(),
        },
        ("GET", "state") => Response::json(live::state(&shared.reading().saved(&shared.unsaved))),
        ("POST", "view") => ask(request, shared, |Nothing {}, it| {
            Response::bytes(live::moves(&it.plot, &it.tuner.view(workers)))
        }),
        ("POST", "findings") => ask(request, shared, |Nothing {}, it| {
            Response::json(live::findings(&apart(it).findings(workers)))
        }),
        ("POST", "explain") => {
            ask(request, shared, |cell, it| Response::json(explain(cell, &it, shared).to_string()))
        }
        ("POST", "behind") => ask(request, shared, |cell, mut it| {
            let ids = find(cell, &it, shared)
                .map(|(subject, stat, level)| it.tuner.behind(subject, &stat, level));
            Response::json(live::inputs(&it.tuner, &ids.unwrap_or_default()))
        }),
        ("POST", "numbers") => ask(request, shared, |Numbers { ids }, mut it| {
            it.tuner.find_numbers(ids.iter().map(String::as_str));
            Response::json(live::inputs(&it.tuner, &ids))
        }),
        ("POST", "solve") => ask(request, shared, |search, it| {
            Response::json(solve(search, apart(it), shared).to_string())
        }),
        ("POST", "stop") => {
            shared.stop_search();
            Response::json("{}")
        }
        ("POST", "keep") => {
            with_changes(request, |changes| shared.unsaved.write(changes).is_ok().into())
        }
        ("POST", "save") => with_changes(request, |changes| save(changes, shared)),
        _ => Response::plain(Status::NOT_FOUND),
    }
}

/// Sends the version of the reading, now and whenever it changes.
pub fn events(mut stream: TcpStream, shared: &Shared) -> io::Result<()> {
    http::start_events(&mut stream)?;
    let mut version = 0;
    loop {
        version = shared.version_after(version, HEARTBEAT);
        stream.write_all(format!("data: {version}\n\n").as_bytes())?;
    }
}

/// Answers with the page's changes set. A page that is behind gets `null`.
fn ask<More: DeserializeOwned>(
    request: &Request,
    shared: &Shared,
    answer: impl FnOnce(More, MutexGuard<Reading>) -> Response,
) -> Response {
    let Ok(Question { version, changes, more }) = serde_json::from_slice(&request.body) else {
        return Response::plain(Status::BAD_REQUEST);
    };
    let mut reading = shared.reading();
    if version != reading.version {
        return Response::json("null");
    }
    reading.tuner.set(changes.iter().map(|change| (&*change.id, change.new)));
    answer(more, reading)
}

/// For what has no indices, and so suits any reading.
fn with_changes(request: &Request, answer: impl FnOnce(&[Change]) -> Value) -> Response {
    match serde_json::from_slice::<Question<Nothing>>(&request.body) {
        Ok(question) => Response::json(answer(&question.changes).to_string()),
        Err(_) => Response::plain(Status::BAD_REQUEST),
    }
}

/// A tuner for long work, which must not keep a drag waiting.
fn apart(reading: MutexGuard<Reading>) -> Tuner {
    reading.tuner.clone()
}

fn explain(cell: Cell, reading: &Reading, shared: &Shared) -> Value {
    let Some((subject, stat, level)) = find(cell, reading, shared) else {
        return json!({"errors": ["there is no value here"]});
    };
    match reading.tuner.explain(subject, &stat, level) {
        Ok(working) => json!({"format": live::Format::new(working.format), "working": working}),
        Err(errors) => json!({"errors": errors}),
    }
}

fn find(
    cell: Cell,
    Reading { plot, tuner, .. }: &Reading,
    shared: &Shared,
) -> Option<(Subject, String, f64)> {
    match cell {
        Cell::InChart { chart, entity, level } => Some((
            tuner.entity_named(plot.entity_at(entity)?)?,
            plot.charts.get(chart)?.stat.clone(),
            level,
        )),
        // A change can take rows and columns away, so the saved map may not be the one on show.
        Cell::InMap { map, row, column, level } => {
            let map = tuner.view(shared.setting.workers).pictures.heat_maps.into_iter().nth(map)?;
            Some((*map.combinations.get(&[row, column])?, map.stat, level))
        }
    }
}

fn solve(Search { unknowns }: Search, mut tuner: Tuner, shared: &Shared) -> Value {
    let is_sound = |range: &Range| range.low <= range.high && (range.high - range.low).is_finite();
    if unknowns.is_empty() || !unknowns.iter().all(is_sound) {
        return json!({"values": [], "message": "Choose inputs, and give each a range from low to high."});
    }
    let unknown = |Range { id, low, high, whole }| {
        (id, solve::Range { low, high, step: bool::then_some(whole, 1.0) })
    };
    let unknowns: Vec<_> = unknowns.into_iter().map(unknown).collect();
    match tuner.solve(&unknowns, &shared.stop_search(), shared.setting.workers) {
        Ok(solution) => {
            let value = |input: &InputChange| (!input.is_held).then_some(input.new);
            let values = Vec::from_iter(solution.inputs.iter().map(value));
            json!({"values": values, "message": live::outcome(&solution)})
        }
        Err(errors) => json!({"values": [], "message": printable(&errors.join("; "))}),
    }
}

/// The files are read afresh, since the watch on them may be a moment behind.
fn save(changes: &[Change], shared: &Shared) -> Value {
    let mut reading = shared.reading();
    let Setting { origin, query, workers, .. } = &shared.setting;
    let (mut tuner, _) = Tuner::open(origin.clone(), query.clone(), *workers);
    let proven = tuner.save(changes, *workers);
    let saved = proven.and_then(|proven| proven.save(shared.setting.write));
    let answer = match saved {
        Ok(saved) => {
            let files = Vec::from_iter(saved.files().iter().map(|it| it.tally("number")));
            let moved = tuner.moved_in(&saved, *workers);
            let moved =
                (!moved.is_empty()).then(|| printable(&words::few(&moved)).replace('`', ""));
            json!({"saved": files, "left": [], "moved": moved})
        }
        Err(why) => json!({"saved": [], "left": why}),
    };
    shared.renew(&mut reading);
    answer
}
