//! A table as a grid or a look-up. Its keys are words or numbers.

use itertools::Itertools;

use super::columns::are_mostly_numbers;
use super::decimal::{Decimal, is_number};
use super::table::SheetTable;
use super::value;
use crate::base::words;
use crate::diagnostic::cells::{Cell, Row};
use crate::diagnostic::{Name, Report, Severity, codes};
use crate::ir::{Axis, Bound, Grid, Interpolation, Lookup, LookupValue};

/// The first column has the rows' keys, and the header has the columns'.
pub fn grid(
    name: &Name,
    modes: (Interpolation, Bound),
    empty: Option<f64>,
    table: &SheetTable,
    report: &mut Report,
) -> Option<Grid> {
    let side = first_column(table);
    let headings = table.header.filled().filter(|it| it.at.column > side);
    let headings = Vec::from_iter(headings.filter(|it| !has_only_words(table, it.at.column)));
    let columns = Vec::from_iter(headings.iter().map(|heading| heading.at.column));
    let rows = keyed_rows(table, side, &columns, report);
    report_unheaded(table, side, &rows, report);
    let cells = |row| columns.iter().map(move |&column| table.cell(row, column));
    let decimal = Decimal::of(rows.iter().flat_map(|&row| cells(row)), table, report);
    let mut values = Vec::new();
    for &row in &rows {
        let numbers = cells(row).map(|cell| match empty {
            _ if !cell.text.is_empty() => {
                Some((report.take(value::number(&cell, decimal))?, cell.span))
            }
            Some(empty) => Some((empty, cell.span)),
            None => {
                let error =
                    codes::BAD_CELL.error(cell.span, format_args!("`{name}` has an empty cell"));
                let help = "fill it in, or say what such cells stand for, as with `empty: 0`";
                report.fail(error.help(help).caused_by(name))
            }
        });
        values.push((numbers.flatten().collect(), row.cell(side).span));
    }
    let keys = rows.iter().map(|&row| table.cell(row, side)).collect();
    let axes = [axis(headings, table, report), axis(keys, table, report)];
    if report.failures() > 0 {
        return None;
    }
    let grid = report.take(Grid::new(name.clone(), modes, axes, values))?;
    report.extend(grid.disorder());
    Some(grid)
}

/// Where no headings are given, the keys are the first column, and the values are the one other
/// column of numbers.
pub fn lookup(
    name: &Name,
    [key, value]: [&Option<Name>; 2],
    table: &SheetTable,
    report: &mut Report,
) -> Option<Lookup> {
    let key = key.as_ref().map_or(Some(first_column(table)), |it| table.column(it, report))?;
    let column = match value {
        Some(heading) => table.column(heading, report)?,
        None => only_numbers(name, key, table, report)?,
    };
    let rows = keyed_rows(table, key, &[column], report);
    let cells = |column| Vec::from_iter(rows.iter().map(|&row| table.cell(row, column)));
    let decimal = Decimal::of(cells(column).into_iter(), table, report);
    let entry = |cell: Cell| {
        if cell.text.is_empty() {
            let error =
                codes::BAD_CELL.error(cell.span, format_args!("`{name}` has no value here"));
            return report.fail(error.help("fill it in, or delete the row"));
        }
        Some((LookupValue::Number(report.take(value::number(&cell, decimal))?), cell.span))
    };
    let values = cells(column).into_iter().filter_map(entry).collect();
    let keys = axis(cells(key), table, report);
    (report.failures() == 0).then(|| report.take(Lookup::new(name.clone(), keys, values)))?
}

fn first_column(table: &SheetTable) -> u32 {
    let rows = table.rows.iter().chain([&table.header]);
    rows.filter_map(|row| Some(row.filled().next()?.at.column)).min().unwrap_or(0)
}

/// A column of remarks is no part of a grid.
fn has_only_words(table: &SheetTable, column: u32) -> bool {
    let is_word = |cell: Cell| !value::is_value(&cell) && cell.text.contains(char::is_alphabetic);
    table.filled(column).next().is_some() && table.filled(column).all(is_word)
}

fn only_numbers(name: &Name, key: u32, table: &SheetTable, report: &mut Report) -> Option<u32> {
    let is_numbers =
        |it: &Cell| it.at.column != key && are_mostly_numbers(table.filled(it.at.column));
    let columns = table.header.filled().filter(is_numbers).exactly_one();
    columns
        .map(|heading| heading.at.column)
        .map_err(|others| {
            let headings = words::list(others.map(|heading| heading.text));
            let message = format!("`{name}` does not say which column has its values");
            let help = match headings.is_empty() {
                true => "the table needs a header, a column of keys and a column of numbers".into(),
                false => format!("name one of {headings} with `value`"),
            };
            report.add(codes::SHEET.error(name.span, message).help(help));
        })
        .ok()
}

/// The rows that have a key. One that has only numbers is an error.
fn keyed_rows<'t>(
    table: &SheetTable<'t>,
    key: u32,
    columns: &[u32],
    report: &mut Report,
) -> Vec<Row<'t>> {
    let has_numbers = |row| columns.iter().any(|&column| is_number(&table.cell(row, column)));
    let mut rows = Vec::new();
    for &row in &table.rows {
        report.extend(table.overflow(row));
        let cell = table.cell(row, key);
        if !cell.text.is_empty() {
            rows.push(row);
        } else if has_numbers(row) {
            let error = codes::BAD_CELL.error(cell.span, "this row has no key");
            report.add(error.help("fill it in; if the row is a total, delete it"));
        }
    }
    let past_range = table.row_past_range().filter(|&row| has_numbers(row));
    report.extend(past_range.map(|row| table.past_range(Severity::Warning, &row.cell(key))));
    rows
}

/// Numbers under no heading would be lost, and mostly mean that the header lacks its corner.
fn report_unheaded(table: &SheetTable, side: u32, rows: &[Row], report: &mut Report) {
    let is_unheaded = |cell: &Cell| {
        cell.at.column > side
            && table.header.cell(cell.at.column).text.is_empty()
            && is_number(cell)
    };
    if let Some(cell) = rows.iter().flat_map(|row| row.filled()).find(is_unheaded) {
        let error = codes::BAD_CELL.error(cell.span, "this column has no key");
        report.add(error.help(
            "head it, or pick the grid's cells with `range`; its header starts with a corner cell",
        ));
    }
}

fn axis(cells: Vec<Cell>, table: &SheetTable, report: &mut Report) -> Axis {
    let decimal = Decimal::of(cells.iter().cloned(), table, report);
    report.extend(cells.iter().filter_map(value::fault));
    let number = |cell: &Cell| is_number(cell).then(|| value::number(cell, decimal).ok())?;
    Axis::of(cells.iter().map(|cell| (Name::new(&*cell.text, cell.span), number(cell))))
}
