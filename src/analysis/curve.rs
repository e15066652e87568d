//! A curve, a grid or a look-up, read by itself.

use std::fmt;

use itertools::iproduct;
use serde::Serialize;
use serde_json::Value;

use super::{Project, Terms};
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::diagnostic::{Name, Problems, Refusal, codes};
use crate::ir::{Curve, Grid, Keys, Lookup, LookupValue, word_id};

/// Where to read. Only a grid takes a `y`.
#[derive(Clone, Serialize)]
pub struct At {
    pub x: Key,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<Key>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Key {
    Number(f64),
    Word(String),
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => Shortest(*number).fmt(formatter),
            Self::Word(word) => word.fmt(formatter),
        }
    }
}

impl Key {
    /// The key that lies at `position` on one side of a table.
    fn at(keys: &Keys, position: f64) -> Self {
        keys.get(position as usize).map_or(Self::Number(position), |it| Self::Word(it.text.clone()))
    }

    /// What a formula would pass for it, on a side that has these keys.
    fn argument(&self, table: &Name, keys: &Keys) -> Result<f64, Refusal> {
        let word = self.to_string();
        let message = format!("`{table}` has no key `{word}`");
        match *self {
            _ if keys.index_of(word_id(&word)).is_some() => Ok(word_id(&word)),
            _ if keys.are_words() => Err(Refusal::unknown(
                message,
                words::suggest(&word, keys.iter().map(|it| &*it.text)),
            )),
            Self::Number(number) => Ok(number),
            Self::Word(_) => Err(Refusal::wrong_call(message, "give a number, such as 12 or 0.5")),
        }
    }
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
        reading.points.extend(function.read(&at, problems)?.map(|value| ReadPoint { at, value }));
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
            Self::Curve(curve) => {
                curve.xs.iter().map(|&x| At { x: Key::Number(x), y: None }).collect()
            }
            Self::Lookup(Lookup { keys, entries, .. }) => {
                // Among numbers, an entry answers for what lies above its key.
                let above = if keys.are_words() { 0.0 } else { 1.0 };
                entries.iter().map(|it| At { x: Key::at(keys, it.0 + above), y: None }).collect()
            }
            Self::Grid(Grid { xs, ys, keys, .. }) => {
                let at = |(&y, &x)| At { x: Key::at(&keys[0], x), y: Some(Key::at(&keys[1], y)) };
                iproduct!(ys, xs).map(at).collect()
            }
        }
    }

    fn read(self, At { x, y }: &At, problems: &mut Problems) -> Result<Option<Value>, Refusal> {
        let (name, value) = match (self, y) {
            (Self::Curve(curve), _) => {
                (&curve.name, curve.at(x.argument(&curve.name, &Keys::default())?))
            }
            (Self::Grid(grid @ Grid { name, keys, .. }), Some(y)) => {
                (name, grid.at(x.argument(name, &keys[0])?, y.argument(name, &keys[1])?))
            }
            (Self::Grid(_), None) => return Ok(None),
            (Self::Lookup(lookup), _) => {
                let entry = lookup.at(x.argument(&lookup.name, &lookup.keys)?);
                return Ok(entry.map(|(_, value, _)| match value {
                    LookupValue::Number(number) => (*number).into(),
                    LookupValue::Json(text) => serde_json::from_str(text).unwrap_or_default(),
                }));
            }
        };
        if !value.is_finite() {
            let error =
                codes::NOT_FINITE.error(name.span, format_args!("`{name}` overflows at {x}"));
            problems.fail([error.help("read it nearer to its points").once()]);
            return Ok(None);
        }
        Ok(Some(number::round15(value).into()))
    }
}
