//! A pivoted table, in each of `eval`'s formats.

use std::io;

use indexmap::IndexMap;

use super::grid::{self, Column, markdown_text};
use super::records::{KeyCell, Records};
use super::style::{Ink, Style};
use super::{digits, json};
use crate::analysis::table::{Heading, Key, Pivot, PivotRow};
use crate::base::number::Shortest;
use crate::base::words::printable;
use crate::ir::NumberFormat;

pub fn terminal(pivot: &Pivot, style: Style) -> String {
    let title = style.paint(Ink::BOLD, printable(&title(pivot)));
    format!(
        "{title}\n{}",
        grid::terminal_with_keys_in_each_panel(&key_columns(pivot), &value_columns(pivot), style)
    )
}

pub fn markdown(pivot: &Pivot) -> String {
    let columns = [key_columns(pivot), value_columns(pivot)].concat();
    format!("### {}\n\n{}", markdown_text(&title(pivot)), grid::markdown(&columns))
}

pub fn headings(pivot: &Pivot) -> Vec<String> {
    let level = (!pivot.has_levels_as_columns()).then_some("level");
    let keys =
        ["entity"].into_iter().chain(level).map(String::from).chain(pivot.keys.iter().cloned());
    keys.chain(pivot.columns.iter().map(Heading::text)).collect()
}

/// The rows under the [`headings`].
pub fn write_rows<R: Records>(pivot: &Pivot, out: &mut R) -> io::Result<()> {
    for row in &pivot.rows {
        out.put_text(&R::prepare(&row.entity))?;
        row.level.iter().try_for_each(|&level| out.put_number(level, NumberFormat::PLAIN))?;
        pivot.keys.iter().try_for_each(|key| KeyCell::new(&row.keys, key).write(out))?;
        row.values.iter().try_for_each(|&value| out.put_number(value, pivot.format))?;
        out.end_record()?;
    }
    Ok(())
}

pub fn json(pivot: &Pivot, seed: u64) -> String {
    json::seeded(seed, &IndexMap::from([("pivot", pivot)]))
}

fn title(pivot: &Pivot) -> String {
    format!("{} by {}", pivot.stat, pivot.axis)
}

fn key_text(row: &PivotRow, heading: &str) -> String {
    row.keys.iter().find(|key| key.heading() == heading).map(Key::text).unwrap_or_default()
}

/// The name of a matchup is left out where it is the same in every row and the roles tell more.
fn key_columns(pivot: &Pivot) -> Vec<Column> {
    let entities = Column::text("entity", pivot.rows.iter().map(|row| &row.entity));
    let has_roles = pivot.rows.iter().any(|row| row.keys.iter().any(|key| key.member().is_some()));
    let mut columns =
        Vec::from_iter(Some(entities).filter(|it| !has_roles || it.constant().is_none()));
    for key in &pivot.keys {
        columns.push(Column::text(key, pivot.rows.iter().map(|row| key_text(row, key))));
    }
    if !pivot.has_levels_as_columns() {
        let levels = pivot.rows.iter().flat_map(|row| row.level).map(|it| Shortest(it).to_string());
        columns.push(Column::numbers("level", levels));
    }
    columns
}

/// All are of one stat, and so have one count of decimals.
fn value_columns(pivot: &Pivot) -> Vec<Column> {
    let values: Vec<_> = pivot.rows.iter().flat_map(|row| &row.values).copied().collect();
    let mut columns: Vec<_> =
        pivot.columns.iter().map(|it| Column::empty(&it.text(), false)).collect();
    let count = columns.len();
    for (index, cell) in digits::formatted(&values, pivot.format).into_iter().enumerate() {
        columns[index % count].push(&cell);
    }
    columns
}
