//! Finds thousands that were typed without quotes in a comma-separated file, and so fill two cells.
//!
//! `2,1,250` may as well be three numbers, so a row is suspected only if something else is amiss.

use super::cell::read_number;
use super::header::Table;
use crate::diagnostic::{Diagnostic, Name, Span, codes};
use crate::syntax::csv::Row;

const HEADINGS_OF_TEXT: [&str; 5] = ["note", "comment", "remark", "description", "name"];
/// Words that stand in a column of numbers for the lack of one.
const NO_NUMBER: [&str; 4] = ["n/a", "na", "none", "null"];

/// A warning for each row in which a split number would have changed the columns `x` or `y`.
pub fn warnings(text: &str, table: &Table, x: usize, y: usize) -> Vec<Diagnostic> {
    let (mut suspects, mut sound_rows) = (Vec::new(), Vec::new());
    for (index, row) in table.rows.iter().enumerate() {
        let above = table.rows[..index].last();
        match split_column(text, row, above, x, y) {
            Some(column) => suspects.push((row, above, column)),
            None => sound_rows.push(row),
        }
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    let holds_text = text_columns(&table.header, &sound_rows);
    let usual_length = sound_rows.iter().map(|row| row.len()).max().unwrap_or(usize::MAX);

    let mut warnings = Vec::new();
    for (row, above, column) in suspects {
        let mut later_columns = column + 1..row.len().min(holds_text.len());
        let has_number_for_text =
            later_columns.any(|it| holds_text[it] && number(row, it).is_some());
        let is_long = row.len() > table.header.len().max(usual_length);
        if has_number_for_text || is_long || column == y && plunges(row, above, y) {
            warnings.push(warning(text, row, column));
        }
    }
    warnings
}

/// The last column, up to those of the curve, whose cell makes one number with the next.
fn split_column(text: &str, row: &Row, above: Option<&Row>, x: usize, y: usize) -> Option<usize> {
    // Or else every level would be suspected that stands before three digits.
    let x_rises = number(row, x) > above.and_then(|above| number(above, x));
    let columns = 0..row.len().min(x.max(y) + 1);
    columns.rev().find(|&column| {
        let is_sound = column == x && x_rises;
        !is_sound && pair(row, column).is_some_and(|span| is_thousand(&text[span.range()]))
    })
}

/// The place of a cell and the next, with the comma between them.
fn pair(row: &Row, column: usize) -> Option<Span> {
    Some(row.get(column)?.span.to(row.get(column + 1)?.span))
}

fn is_thousand(typed: &str) -> bool {
    read_number(typed, '.').is_some()
}

fn number(row: &Row, column: usize) -> Option<f64> {
    read_number(&row.get(column)?.text, '.')
}

/// Whether the value is less than a tenth of the one above it.
fn plunges(row: &Row, above: Option<&Row>, column: usize) -> bool {
    match (number(row, column), above.and_then(|above| number(above, column))) {
        (Some(value), Some(before)) => value > 0.0 && value < before / 10.0,
        _ => false,
    }
}

/// For each column, whether its heading or its cells show text, and none of its cells a number.
fn text_columns(header: &Row, sound_rows: &[&Row]) -> Vec<bool> {
    let mut columns = vec![Vec::new(); header.len()];
    for row in sound_rows {
        for (column, cell) in columns.iter_mut().zip(*row) {
            column.push(cell);
        }
    }
    header.iter().zip(&columns).map(|(heading, cells)| is_text_column(heading, cells)).collect()
}

fn is_text_column(heading: &Name, cells: &[&Name]) -> bool {
    if cells.iter().any(|cell| read_number(&cell.text, '.').is_some()) {
        return false;
    }
    HEADINGS_OF_TEXT.contains(&heading.text.to_lowercase().trim_end_matches('s'))
        || cells.iter().any(|cell| is_words(cell))
}

fn is_words(cell: &Name) -> bool {
    cell.text.contains(char::is_alphabetic) && !NO_NUMBER.contains(&&*cell.text.to_lowercase())
}

fn warning(text: &str, row: &Row, column: usize) -> Diagnostic {
    let (first, second) = (&row[column], &row[column + 1]);
    let span = first.span.to(second.span);
    let typed = text[span.range()].trim();
    let message = format!(
        "`{typed}` is read as two cells, {first} and {second}, but looks like one number with a thousands separator"
    );
    let help = format!("write `\"{typed}\"` for one number, or `\"{first}\",{second}` for two");
    codes::CSV.warning(span, message).help(help)
}
