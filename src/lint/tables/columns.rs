//! One column: a number in another unit than the others, and a small break in even steps.

use super::{Cell, LEAST_ROWS, Table};
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, codes};
use crate::lint::series;

pub fn check(table: &Table) -> Vec<Diagnostic> {
    let (mut findings, owners) = (Vec::new(), table.owners());
    for (&name, cells) in &table.columns {
        findings.extend(other_unit(table, name, cells));
        for rows in &owners {
            findings.extend(uneven_step(table, name, rows.start, &cells[rows.clone()]));
        }
    }
    findings
}

/// The one number that would be like the others if it were 100 times as large, or as small.
fn other_unit(table: &Table, name: &str, cells: &[Cell]) -> Option<Diagnostic> {
    let rows = (0..cells.len()).filter(|&row| cells[row].0.abs() > 0.0);
    let (fractions, larger): (Vec<_>, Vec<_>) = rows.partition(|&row| cells[row].0 < 1.0);
    let (row, others, factor) = match (&fractions[..], &larger[..]) {
        (others, &[row]) if cells[row].0 >= 2.0 => (row, others, 0.01),
        (&[row], others)
            if others.iter().all(|&it| number::is_whole(cells[it].0) && cells[it].0 <= 100.0) =>
        {
            (row, others, 100.0)
        }
        _ => return None,
    };
    let values = others.iter().map(|&row| cells[row].0);
    let (low, high) = (values.clone().reduce(f64::min)?, values.reduce(f64::max)?);
    let ((value, span), meant) = (cells[row], number::round15(cells[row].0 * factor));
    let is_far = value > 10.0 * high || 10.0 * value < low;
    if others.len() < LEAST_ROWS
        || low < 0.0
        || !is_far
        || !(low / 2.0..=2.0 * high).contains(&meant)
    {
        return None;
    }
    let [value, meant, low, high] = [value, meant, low, high].map(Shortest);
    let message = format!(
        "`{name}` of {} is {value}, where {meant} would be like the others",
        table.describe(row)
    );
    let others =
        format!("they have {low} to {high}, so this seems to mix a percentage with a fraction");
    Some(table.place(codes::ODD_ENTRY.warning(span, message), (row, name), &others))
}

fn uneven_step(table: &Table, name: &str, first: usize, cells: &[Cell]) -> Option<Diagnostic> {
    let levels: Option<Vec<_>> =
        table.rows[first..first + cells.len()].iter().map(|row| row.level).collect();
    let values = Vec::from_iter(cells.iter().map(|cell| cell.0));
    let (rows, usual) = series::break_in_even_steps(&levels?, &values)?;
    let row = rows.start;
    let [step, usual] =
        [number::significant(values[row] - values[row - 1], 9), usual].map(Shortest);
    let message = format!("`{name}` of {} changes by {step}", table.describe(first + row));
    let note = codes::BROKEN_PATTERN.note(cells[row].1, message);
    Some(table.place(note, (first + row, name), &format!("the other rows change by {usual}")))
}
