//! A curve, a grid or a look-up, read by itself.

use serde::Serialize;
use serde_json::Value;

use super::{Project, Terms};
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::diagnostic::{Problems, Refusal, codes};
use crate::ir::{Curve, Grid, Lookup, LookupValue};

/// Where to read. Only a grid takes a `y`.
#[derive(Clone, Copy, Serialize)]
pub struct At {
    pub x: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
}

#[derive(Serialize)]
pub struct Reading {
    pub curve: String,
    pub points: Vec<ReadPoint>,
}

#[derive(Serialize)]
pub struct ReadPoint {
    #[serde(flatten)]
    pub at: At,
    /// A look-up may hold any JSON.
    pub value: Value,
}

#[derive(Clone, Copy)]
enum Function<'a> {
    Curve(&'a Curve),
    Grid(&'a Grid),
    Lookup(&'a Lookup),
}

/// Without `points`, it is read at its own. A curve hides a look-up of the same name, unless
/// `wants_lookup`.
pub fn read(
    project: &Project,
    name: &str,
    points: &[At],
    wants_lookup: bool,
    problems: &mut Problems,
) -> Result<Reading, Refusal> {
    let rules = &project.model().rules;
    let names = rules.curves.keys().chain(rules.grids.keys()).chain(rules.lookups.keys());
    if !names.clone().any(|known| known == name) {
        let help = words::suggest(name, names.map(String::as_str));
        return Err(Refusal::unknown(format_args!("there is no curve `{name}`"), help));
    }
    let mut points = points.to_vec();
    if points.is_empty() {
        let of_one =
            rules.curves.contains_key(name) && !wants_lookup || rules.lookups.contains_key(name);
        let is_grid = !of_one && rules.grids.contains_key(name);
        points = find(project, name, is_grid, wants_lookup)?.own_points();
    }
    let mut reading = Reading { curve: name.into(), points: Vec::new() };
    for at in points {
        let function = find(project, name, at.y.is_some(), wants_lookup)?;
        reading.points.extend(function.read(at, problems).map(|value| ReadPoint { at, value }));
    }
    Ok(reading)
}

fn find<'a>(
    project: &'a Project,
    name: &str,
    has_y: bool,
    wants_lookup: bool,
) -> Result<Function<'a>, Refusal> {
    let (rules, Terms { at, lookup, .. }) = (&project.model().rules, project.terms);
    let curve = rules.curves.get(name).filter(|_| !wants_lookup);
    let wrong_call =
        |what: &str, help| Err(Refusal::wrong_call(format_args!("`{name}` {what}"), help));
    let function = match (has_y, curve, rules.lookups.get(name), rules.grids.get(name)) {
        (true, .., Some(grid)) => grid.item.as_deref().map(Function::Grid),
        (false, Some(curve), ..) => curve.item.as_deref().map(Function::Curve),
        (false, _, Some(lookup), _) => lookup.item.as_deref().map(Function::Lookup),
        (true, ..) => return wrong_call("takes one argument", format!("write `{at}=1,2,3`")),
        (false, .., Some(_)) => return wrong_call("is a 2-D table", format!("write `{at}=X:Y`")),
        (false, ..) => return wrong_call("is no config function", format!("leave `{lookup}` out")),
    };
    function.ok_or(Refusal::Faults(Vec::new()))
}

impl Function<'_> {
    fn own_points(self) -> Vec<At> {
        match self {
            Self::Curve(curve) => curve.xs.iter().map(|&x| At { x, y: None }).collect(),
            // An entry answers for what lies above its key.
            Self::Lookup(lookup) => {
                lookup.entries.iter().map(|it| At { x: it.0 + 1.0, y: None }).collect()
            }
            Self::Grid(grid) => {
                let row = |&y| grid.xs.iter().map(move |&x| At { x, y: Some(y) });
                grid.ys.iter().flat_map(row).collect()
            }
        }
    }

    fn read(self, At { x, y }: At, problems: &mut Problems) -> Option<Value> {
        let (name, value) = match self {
            Self::Curve(curve) => (&curve.name, curve.at(x)),
            Self::Grid(grid) => (&grid.name, grid.at(x, y?)),
            Self::Lookup(lookup) => {
                return Some(match &lookup.at(x)?.1 {
                    LookupValue::Number(number) => (*number).into(),
                    LookupValue::Json(text) => serde_json::from_str(text).unwrap_or_default(),
                });
            }
        };
        if !value.is_finite() {
            let message = format!("`{name}` overflows at {}", Shortest(x));
            let error = codes::NOT_FINITE.error(name.span, message);
            problems.fail([error.help("read it nearer to its points").once()]);
            return None;
        }
        Some(number::round15(value).into())
    }
}
