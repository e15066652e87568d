//! `eval`'s JSON, with a line for each level.
//!
//! It is written by hand, since serde would escape each stat's name anew for each of what may be
//! hundreds of millions of cells.

use std::io::{self, Write};

use itertools::Itertools;

use crate::analysis::table::{Key, KeyedTable};
use crate::eval::StatTable;
use crate::syntax::json::{push_number, quote_printably};

pub fn opening(seed: u64) -> String {
    format!("{{\"seed\": {seed}, \"entities\": [")
}

pub const SEPARATOR: &str = ",";
pub const CLOSING: &str = "\n]}\n";

pub fn write_entity(
    out: &mut dyn Write,
    KeyedTable { stats: table, keys, .. }: &KeyedTable,
) -> io::Result<()> {
    write!(
        out,
        "\n  {{\"name\": {}{}, \"levels\": [",
        quote_printably(table.name()),
        members(keys)
    )?;
    let columns = |are_inputs| {
        let columns = table.columns().filter(|(stat, _)| stat.is_input == are_inputs);
        Vec::from_iter(columns.map(|(stat, values)| (quote_printably(&stat.name) + ": ", values)))
    };
    let (stats, inputs) = (columns(false), columns(true));
    let mut line = Vec::new();
    for (row, &level) in table.levels.iter().enumerate() {
        line.clear();
        if row > 0 {
            line.push(b',');
        }
        push_level(&mut line, table, level);
        push_values(&mut line, b", \"stats\": {", &stats, row);
        if !inputs.is_empty() {
            push_values(&mut line, b", \"inputs\": {", &inputs, row);
        }
        line.push(b'}');
        out.write_all(&line)?;
    }
    write!(out, "\n  ]}}")
}

/// The keys as further members of an object.
fn members(keys: &[Key]) -> String {
    let [mut roles, mut varied, mut texts] = [const { Vec::new() }; 3];
    let mut text = String::new();
    for key in keys {
        let heading = quote_printably(key.heading());
        match key {
            Key::Role { member, .. } => {
                roles.push(format!("{heading}: {}", quote_printably(member)))
            }
            Key::Varied { .. } => varied.push(format!("{heading}: {}", key.text())),
            Key::Text { word, .. } => texts.push(format!("{heading}: {}", quote_printably(word))),
            Key::Tags(tags) => {
                text = format!(
                    ", {heading}: [{}]",
                    tags.iter().map(|it| quote_printably(it)).join(", ")
                )
            }
        }
    }
    for (name, members) in [("texts", texts), ("varied", varied), ("roles", roles)] {
        if !members.is_empty() {
            text = format!(", \"{name}\": {{{}}}{text}", members.join(", "));
        }
    }
    text
}

fn push_values(line: &mut Vec<u8>, opening: &[u8], columns: &[(String, &[f64])], row: usize) {
    line.extend_from_slice(opening);
    let start = line.len();
    for (key, values) in columns.iter().filter(|(_, values)| values[row].is_finite()) {
        if line.len() > start {
            line.extend_from_slice(b", ");
        }
        line.extend_from_slice(key.as_bytes());
        push_number(line, values[row]);
    }
    line.push(b'}');
}

/// Opens a level's object, and adds its rank.
fn push_level(line: &mut Vec<u8>, table: &StatTable, level: f64) {
    line.extend_from_slice(b"\n    {\"level\": ");
    push_number(line, level);
    let Some(rank) = table.program.rank_at(level) else { return };
    if let Some(name) = &rank.name {
        line.extend_from_slice(b", \"name\": ");
        line.extend_from_slice(quote_printably(name).as_bytes());
    }
    if let Some(kills) = rank.kills {
        line.extend_from_slice(b", \"kills\": ");
        push_number(line, kills);
    }
}
