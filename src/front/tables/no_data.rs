//! The rows of a table that are no data: titles, further headers, and sums.

use std::collections::HashSet;

use itertools::Itertools;

use super::columns::Column;
use super::decimal::{self, Decimal};
use super::entry::RowKind;
use super::heading::is_same_text;
use super::label::{Label, Word};
use super::literals;
use super::rows::Layout;
use super::summary::{self, Numbers, Standing, Verdict};
use super::value::is_value;
use crate::base::words;
use crate::diagnostic::cells::{Address, Cell, CellKind, Row};
use crate::diagnostic::{Diagnostic, Report, Severity, codes};

/// The other rows. `needs_no_cell` says whether a row under that parent may be a name alone.
///
/// They end at a header that changes what the columns mean. That is reported, and gives `false`.
pub fn data_rows<'a>(
    layout: &Layout<'a>,
    needs_no_cell: &dyn Fn(&str) -> bool,
    report: &mut Report,
) -> (Vec<Row<'a>>, bool) {
    let titles = titles(layout, needs_no_cell, report);
    // Neither a data file nor a table with no header can repeat one.
    let has_header = layout
        .table
        .header
        .filled()
        .any(|it| !matches!(it.kind, CellKind::Joined | CellKind::Item));
    let headings = layout.table.header.filled().map(|cell| cell.text.to_lowercase()).collect();
    let (mut rows, mut is_whole) = (Vec::new(), true);
    for &row in &layout.table.rows {
        if titles.binary_search(&row.number).is_ok() || continues_merged_row(layout, row) {
            continue;
        }
        if !has_header || !is_header(layout, row, &headings) {
            rows.push(row);
        } else if let Some(error) = changed_heading(layout, row) {
            report.add(error);
            is_whole = false;
            break;
        }
    }
    (without_summaries(layout, rows, report), is_whole)
}

/// The numbers of the rows that hold only the title of a section.
fn titles(layout: &Layout, needs_no_cell: &dyn Fn(&str) -> bool, report: &mut Report) -> Vec<u32> {
    let Some(column) = layout.name.filter(|_| !layout.columns.is_empty()) else {
        return Vec::new();
    };
    let (mut lone, mut above) =
        (Vec::new(), layout.table.header.number.saturating_add(layout.table.location.skip));
    for (index, &row) in layout.table.rows.iter().enumerate() {
        let name = layout.table.cell(row, column);
        let heads_block = layout.table.rows.get(index + 1).is_some_and(|&it| layout.continues(it));
        if row.filled().nth(1).is_none()
            && !heads_block
            && !name.text.is_empty()
            && !literals::has_failed(&name)
        {
            let is_set_off = row.number > above + 1
                || !name.text.starts_with(char::is_alphanumeric)
                || name.text.ends_with(':');
            lone.push((row, name, is_set_off));
        }
        above = row.number;
    }
    // The first title follows the header closely, however the others are set off.
    let first_is_title = lone.iter().any(|(.., is_set_off)| *is_set_off);
    let mut titles = Vec::new();
    for (row, name, is_set_off) in lone {
        let parent = layout.parent(row);
        let may_be_data =
            layout.level.is_none() && parent.is_some_and(|it| needs_no_cell(&it.text));
        if may_be_data
            && !is_set_off
            && !(first_is_title && row.number == layout.table.rows[0].number)
        {
            continue;
        }
        titles.push(row.number);
        let message = format!(
            "`{}` is taken for the title of a section, as its row has nothing else",
            words::shorten(&name.text, 40)
        );
        let note =
            codes::SKIPPED_ROW.note(name.span, message).help("if it is no title, fill in its row");
        report.add(note.caused_by(format_args!("titles in {:?}", name.span.file)));
    }
    titles
}

/// Whether the row lies within the merged name and level of the row above, and has no number of
/// its own, as when each of a monster's abilities has a line.
fn continues_merged_row(layout: &Layout, row: Row) -> bool {
    let is_covered = |cell: &Cell| layout.table.sheet.is_covered(cell);
    let mut keys = layout.name.into_iter().chain(layout.level).map(|column| row.cell(column));
    keys.clone().any(|cell| is_covered(&cell))
        && keys.all(|cell| is_covered(&cell) || cell.text.is_empty())
        && layout.data(row).all(|cell| is_covered(&cell) || !is_value(&cell))
}

/// Whether the row has no numbers, and has the heading of the names or most of the `headings`.
fn is_header(layout: &Layout, row: Row, headings: &HashSet<String>) -> bool {
    let header = layout.table.header;
    let is_as_above = |cell: &Cell| cell.text == header.cell(cell.at.column).text;
    if row.filled().any(|cell| is_value(&cell) && !is_as_above(&cell)) {
        return false;
    }
    let known =
        row.filled().map(|cell| cell.text.to_lowercase()).filter(|it| headings.contains(it));
    let known = known.collect::<HashSet<_>>().len();
    known > 1 && 2 * known > headings.len()
        || row.filled().any(|cell| Some(cell.at.column) == layout.name && is_as_above(&cell))
}

/// The error for a further header that does not just repeat the first.
fn changed_heading(layout: &Layout, row: Row) -> Option<Diagnostic> {
    let pairs = layout.table.header.filled().map(|first| (row.cell(first.at.column), first));
    let mut pairs =
        pairs.filter(|(cell, _)| !cell.text.is_empty() && Some(cell.at.column) != layout.name);
    let (cell, first) = pairs.find(|(cell, first)| !is_same_text(&first.text, &cell.text))?;
    let [new, old] = [&cell, &first].map(|cell| words::shorten(&cell.text, 40));
    let message = format!("a second header has `{new}` here, where the first has `{old}`");
    let help = "give both the same columns, or read each table with a `range` of its own; `skip` passes over rows of descriptions";
    Some(codes::SHEET.error(cell.span, message).label(first.span, "the first").help(help))
}

/// Also tells of a row just past the `range`, which is worth less if it is a summary.
fn without_summaries<'a>(
    layout: &Layout<'a>,
    mut rows: Vec<Row<'a>>,
    report: &mut Report,
) -> Vec<Row<'a>> {
    let past_range = layout.table.row_past_range();
    let is_total = |row| Label::of(&label(layout, row).text).word == Some(Word::Total);
    let has_numbers = |row| layout.data(row).any(|it| is_value(&it));
    let with_numbers = rows.iter().copied().filter(|&row| has_numbers(row) || is_total(row));
    let with_numbers = Vec::from_iter(with_numbers.chain(past_range));
    let verdicts = match layout.entry.rows {
        RowKind::Inputs => vec![Verdict::Data; with_numbers.len()],
        _ if layout.table.is_of_data_file => vec![Verdict::Data; with_numbers.len()],
        _ => summary::judge(&numbers(layout, &with_numbers)),
    };
    let mut summaries = Vec::new();
    for (row, verdict) in with_numbers.into_iter().zip(verdicts) {
        let cell = label(layout, row);
        let is_summary = verdict == Verdict::Summary;
        if past_range.is_some_and(|it| it.number == row.number) {
            let severity = if is_summary { Severity::Note } else { Severity::Warning };
            report.add(layout.table.past_range(severity, &cell));
        } else if is_summary {
            summaries.push(row.number);
            let message = "this row is left out, as it seems to sum up the others";
            let help = format!("if it does, allow `skipped-row`{}", how_to_keep(layout, row));
            report.add(codes::SKIPPED_ROW.warning(cell.span, message).help(help));
        } else if verdict == Verdict::Doubtful {
            let message = "this row is read as data, though its numbers are the sums, averages or extremes of the rows above";
            let help = format!("if it is a total, name it `Total`{}", how_to_keep(layout, row));
            report.add(codes::SKIPPED_ROW.note(cell.span, message).help(help));
        }
    }
    rows.retain(|row| summaries.binary_search(&row.number).is_err());
    rows
}

/// The row's name, or else its first cell.
fn label<'a>(layout: &Layout, row: Row<'a>) -> Cell<'a> {
    let name = layout.name.map(|column| row.cell(column)).filter(|cell| !cell.text.is_empty());
    name.or_else(|| row.filled().next()).unwrap_or_else(|| row.cell(0))
}

fn how_to_keep(layout: &Layout, row: Row) -> String {
    match layout.name.map(|column| row.cell(column).text).filter(|name| !name.is_empty()) {
        Some(name) => format!("; if it is data, add `keep: [{name:?}]` to its entry of `sheets`"),
        None => String::new(),
    }
}

fn numbers(layout: &Layout, rows: &[Row]) -> Vec<Numbers> {
    let table = layout.table;
    let columns = layout.columns.iter().flat_map(Column::numbers).chain(layout.level);
    let columns = Vec::from_iter(columns);
    let names = Vec::from_iter(rows.iter().map(|row| layout.name.map(|it| row.cell(it).text)));
    let counts = names.iter().counts();
    let mut all = Vec::new();
    for (index, (&row, name)) in rows.iter().zip(&names).enumerate() {
        let has_level = layout.level.map(|column| decimal::is_number(&row.cell(column)));
        let is_kept = |name| layout.entry.keep.iter().any(|kept| is_same_text(kept, name));
        let has_summing_formula = columns.iter().any(|&column| {
            table.sheet.cells.summaries.binary_search(&Address { row: row.number, column }).is_ok()
        });
        let next = rows.get(index + 1);
        let standing = match has_level {
            _ if name.as_deref().is_some_and(is_kept) => Standing::Data,
            _ if next.is_some_and(|&next| layout.continues(next)) && !has_summing_formula => {
                Standing::Data
            }
            Some(true) if layout.continues(row) => Standing::Data,
            None if layout.continues(row) && next.is_some() && !has_summing_formula => {
                Standing::Data
            }
            None if layout.continues(row) => Standing::Named,
            _ if name.as_deref() == Some("") => Standing::Unplaced,
            Some(false) if name.is_none() || names[..index].last() != Some(name) => {
                Standing::Unplaced
            }
            Some(_) if counts[name] > 1 => Standing::Data,
            _ => Standing::Named,
        };
        let starts_section = rows[..index].last().is_some_and(|it| row.number > it.number + 1);
        let (values, words, label) = (Vec::new(), 0, Label::default());
        all.push(Numbers { values, words, starts_section, has_summing_formula, label, standing });
    }
    // In a long table of levels, no row is in doubt.
    if all.iter().all(|row| row.standing == Standing::Data) {
        return all;
    }
    // What is amiss with a column is told if it is used.
    let decimal = |&it| Decimal::of(table.filled(it), table, &mut Report::default());
    let decimals = Vec::from_iter(columns.iter().map(decimal));
    for (&row, Numbers { values, words, label: own, .. }) in rows.iter().zip(&mut all) {
        *own = Label::of(&label(layout, row).text);
        for (&column, decimal) in columns.iter().zip(&decimals) {
            let cell = table.cell(row, column);
            let value = decimal.read(&cell).ok().flatten();
            *words += i32::from(value.is_none() && cell.text.contains(char::is_alphabetic));
            values.push(value);
        }
    }
    all
}
