//! A `.functions` file, with a curve for each stat.

use std::io::{self, Write};

use itertools::Itertools;

use super::target::{Request, Target};
use crate::analysis::export::{Column, Entity, Export};
use crate::base::number::{SAFE_INTEGER, Shortest};
use crate::diagnostic::{Problems, Refusal};
use crate::syntax::json;

pub const TARGET: Target = Target {
    name: "starbound",
    extension: Some("functions"),
    has_inputs: false,
    has_formulas: false,
    largest_whole: SAFE_INTEGER,
    check,
    write,
};

fn curves(export: &Export) -> Vec<(String, &Entity, &Column)> {
    let mut curves = Vec::new();
    for entity in &export.entities {
        for column @ Column { stat, .. } in &entity.columns {
            let name = if export.entities.len() == 1 {
                stat.clone()
            } else {
                format!("{}.{stat}", entity.name)
            };
            curves.push((name, entity, column));
        }
    }
    curves
}

fn check(export: &Export, _: &Request) -> Result<(), Refusal> {
    if let Some((name, ..)) = curves(export).iter().duplicates_by(|(name, ..)| name).next() {
        let message = format!("two curves would be called `{name}`, and Starbound would not start");
        return Err(Refusal::wrong_call(message, "rename an entity or a stat"));
    }
    // Items, monsters and NPCs get what a curve gives in single precision.
    let cells = export.first_cells(|_, value| (value as f32).is_infinite());
    let errors = Vec::from_iter(cells.iter().map(|cell| {
        cell.error("which Starbound's stats cannot hold")
            .help("hold the stat with `max`, or export fewer levels")
    }));
    if errors.is_empty() { Ok(()) } else { Err(Refusal::Faults(errors)) }
}

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    _: &mut Problems,
) -> io::Result<()> {
    for line in request.head(export) {
        writeln!(out, "// {line}")?;
    }
    let curve = |(name, entity, column): &(String, &Entity, &Column)| {
        let points = export.points(entity, column);
        let points =
            points.map(|(level, value)| format!("    [{}, {}]", Shortest(level), Shortest(value)));
        format!("  {}: [\"linear\", \"clamp\",\n{}\n  ]", json::quote(name), points.format(",\n"))
    };
    writeln!(out, "{{\n{}\n}}", curves(export).iter().map(curve).format(",\n"))
}
