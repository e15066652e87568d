//! Two columns of a CSV file, as spreadsheets really save them.

mod cell;
mod header;
mod split;

use cell::{mark_shown, other_mark, read_number, two_readings};
use header::Table;

use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, FileId, Name, Report, Span, codes};

/// `decimal` is the file's decimal mark, if the rule file says.
pub fn points(
    text: &str,
    file: FileId,
    headings: [&Name; 2],
    decimal: Option<char>,
    report: &mut Report,
) -> Option<Vec<(f64, f64, Span)>> {
    let failures = report.failures();
    let table = report.take(Table::find(text, file, &headings))?;
    let [x, y] = headings.map(|heading| table.column(heading, report));
    let (x, y) = (x?, y?);
    let pairs = pairs(&table, [x, y], headings, report);
    if table.delimiter == ',' && report.failures() == failures {
        report.extend(split::warnings(text, &table, x, y));
    }
    let decimal = decimal.or_else(|| decimal_mark(pairs.as_flattened(), &table, report))?;
    let mut points = Vec::new();
    for [x, y] in pairs {
        let Some(at) = report.take(number_in(x, decimal)) else { continue };
        let Some(value) = report.take(number_in(y, decimal)) else { continue };
        points.push((at, value, y.span));
    }
    (report.failures() == failures).then_some(points)
}

/// The two cells of each row that has both.
fn pairs<'t>(
    table: &'t Table,
    columns: [usize; 2],
    [x_heading, y_heading]: [&Name; 2],
    report: &mut Report,
) -> Vec<[&'t Name; 2]> {
    let mut pairs = Vec::new();
    for row in &table.rows {
        // Where commas split the cells, one within a number shifts all that follows.
        let beyond = row.get(table.header.len()..).unwrap_or_default();
        if table.delimiter == ',' && beyond.iter().any(|cell| !cell.text.is_empty()) {
            let error = codes::CSV.error(beyond[0].span, "this row has more cells than the header");
            report.add(error.help("a number with a comma in it needs quotes"));
            continue;
        }
        match columns.map(|column| row.get(column).filter(|cell| !cell.text.is_empty())) {
            [Some(x), Some(y)] => pairs.push([x, y]),
            [Some(x), None] => {
                let message =
                    format!("this row has no `{y_heading}`, so it is no point of the curve");
                report
                    .add(codes::CSV.warning(x.span, message).help("fill it in, or delete the row"));
            }
            [None, Some(y)] => {
                let error = codes::CSV.error(y.span, format_args!("this row has no `{x_heading}`"));
                report.add(error.help("fill it in; if the row is a total, delete it"));
            }
            [None, None] => {}
        }
    }
    pairs
}

fn number_in(cell: &Name, decimal: char) -> Result<f64, Box<Diagnostic>> {
    if let Some(number) = read_number(&cell.text, decimal) {
        return Ok(number);
    }
    let help = match read_number(&cell.text, other_mark(decimal)) {
        Some(_) => format!(
            "the other cells have `{decimal}` as their decimal mark; write this one the same way"
        ),
        None => "correct the cell; if the row is a note or a total, delete it".into(),
    };
    let message = format!("`{}` is no number", words::shorten(&cell.text, 40));
    Err(codes::CSV.error(cell.span, message).help(help).into())
}

/// The mark that the curve's cells show, or else the other columns, or else the delimiter.
fn decimal_mark(cells: &[&Name], table: &Table, report: &mut Report) -> Option<char> {
    if let Some(mark) = cells.iter().find_map(|cell| mark_shown(&cell.text)) {
        return Some(mark);
    }
    let Some((doubtful, readings)) =
        cells.iter().find_map(|cell| Some((cell, two_readings(&cell.text)?)))
    else {
        return Some('.');
    };
    let (with_point, with_comma) = (Shortest(readings.0), Shortest(readings.1));
    let help = format!(
        "add `decimal: \".\"` to the curve for {with_point}, or `decimal: \",\"` for {with_comma}"
    );
    let has = |mark| cells.iter().any(|cell| cell.text.contains(mark));
    match mark_of_table(table) {
        // What shows the comma may be a list, such as "3,4".
        Some(',') if table.delimiter == ',' => {
            let message = format!(
                "`{doubtful}` is read as {with_comma}, since another column has decimal commas"
            );
            report.add(codes::CSV.warning(doubtful.span, message).help(help));
            Some(',')
        }
        Some(mark) => Some(mark),
        // Where decimal commas are the custom, spreadsheets split their cells with semicolons.
        None if table.delimiter == ',' && !(has(',') && has('.')) => Some('.'),
        None => {
            let message = format!(
                "`{doubtful}` may be {with_point} or {with_comma}: is that a thousands separator or a decimal mark?"
            );
            report.fail(codes::CSV.error(doubtful.span, message).help(help))
        }
    }
}

/// The decimal mark that cells of any column show, if they agree.
fn mark_of_table(table: &Table) -> Option<char> {
    let mut marks = table.rows.iter().flatten().filter_map(|cell| mark_shown(&cell.text));
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}
