//! The tables that formulas call, and two columns as the points of a curve.

use std::mem;
use std::sync::Arc;

use itertools::Itertools;

use super::bare::{self, Faulty};
use super::decimal::{Decimal, is_number};
use super::entry::{CurveEntry, CurveKind, Location, SheetEntry};
use super::open::Opened;
use super::table::SheetTable;
use super::{grids, split, value};
use crate::diagnostic::cells::Cell;
use crate::diagnostic::{Name, Report, Severity, Span, codes};
use crate::front::{FileReader, encoding};
use crate::ir::{Curve, Named, Point, RuleSet, WorkbookPart};

/// Fills in the curve, the grid or the look-up, which the rule file has defined with no numbers.
pub fn lower(
    CurveEntry { name, location, kind }: &CurveEntry,
    opened: &mut Opened,
    rules: &mut RuleSet,
    reader: &mut FileReader,
) {
    let ((), report) = apart(reader, |reader| match kind {
        CurveKind::Curve { modes, headings } => {
            let curve = with_table(location, headings, opened, reader, |table, report| {
                rules.workbook_parts.extend(table.parts(std::iter::empty()));
                let points = points(table, headings, report)?;
                report.take(Curve::new(name.clone(), *modes, points))
            });
            fill(&mut rules.curves, name, curve);
        }
        CurveKind::Grid { modes, empty } => {
            let read = |table: &SheetTable, report: &mut _| {
                rules.workbook_parts.extend(as_keys(table));
                grids::grid(name, *modes, *empty, table, report)
            };
            let grid = with_table(location, &[], opened, reader, read);
            fill(&mut rules.grids, name, grid);
        }
        CurveKind::Lookup { key, value } => {
            let headings = Vec::from_iter(key.iter().chain(value).cloned());
            let read = |table: &SheetTable, report: &mut _| {
                rules.workbook_parts.extend(as_keys(table));
                grids::lookup(name, [key, value], table, report)
            };
            let lookup = with_table(location, &headings, opened, reader, read);
            fill(&mut rules.lookups, name, lookup);
        }
    });
    for finding in report.finish() {
        // A file that cannot be read concerns every table in it.
        let is_general = *finding.code == codes::UNREADABLE;
        reader.report.add(if is_general { finding } else { finding.about(&name.text) });
    }
}

/// Whatever gives a grid or a look-up no value may be one of its keys.
fn as_keys(table: &SheetTable) -> impl Iterator<Item = WorkbookPart> {
    table.parts(std::iter::empty()).into_iter().map(|part| WorkbookPart { is_keys: true, ..part })
}

fn fill<T>(named: &mut Named<Option<Arc<T>>>, name: &Name, table: Option<T>) {
    if let Some(defined) = named.get_mut(&name.text).filter(|it| it.span == name.span) {
        defined.item = table.map(Arc::new);
    }
}

/// The x, the y and its span for each row of a table that no rule file names. If the file as a
/// whole is no such table, it is the only one that is found in it with those columns.
pub fn read_columns(
    location: &Location,
    headings: [&str; 2],
    reader: &mut FileReader,
) -> Option<Vec<Point>> {
    let headings = headings.map(|text| Name::new(text, Span::NOWHERE));
    let opened = &mut Opened::default();
    let whole = apart(reader, |reader| read_points(location, &headings, opened, reader));
    let mut parts = Vec::new();
    // Bytes that are misread are the likelier reason, and would go untold once a table was found.
    let is_misread = reader.sources.iter().any(encoding::may_be_misread);
    if whole.0.is_none() && !location.is_narrowed() && !is_misread {
        let (rules, paths) = (&mut RuleSet::default(), [&*location.path]);
        let ((entries, _), _) =
            apart(reader, |reader| bare::read(&paths, Faulty::IsRead, opened, rules, reader));
        let remarks = mem::take(&mut reader.remarks);
        reader.check_only = Report::default();
        let tab = |location: &Location| location.tab.as_ref().map(|it| it.text.to_lowercase());
        for (SheetEntry { location: found, .. }, remark) in entries.into_iter().zip(remarks) {
            // A word among the numbers stays an error.
            let found =
                Location { blank: location.blank.clone(), decimal: location.decimal, ..found };
            if location.tab.is_none() || tab(location) == tab(&found) {
                let part = apart(reader, |reader| read_points(&found, &headings, opened, reader));
                parts.extend(part.0.is_some().then_some((part, Some(remark))));
            }
        }
    }
    let ((points, report), remark) = parts.into_iter().exactly_one().unwrap_or((whole, None));
    reader.remarks.extend(remark);
    reader.report.extend(report.finish());
    points
}

/// What `read` gives, and what it reports.
fn apart<T>(reader: &mut FileReader, read: impl FnOnce(&mut FileReader) -> T) -> (T, Report) {
    let others = mem::take(&mut reader.report);
    let value = read(reader);
    (value, mem::replace(&mut reader.report, others))
}

fn read_points(
    location: &Location,
    headings: &[Name; 2],
    opened: &mut Opened,
    reader: &mut FileReader,
) -> Option<Vec<Point>> {
    with_table(location, headings, opened, reader, |table, report| points(table, headings, report))
}

/// What `read` makes of the table that has these headings.
fn with_table<T>(
    location: &Location,
    headings: &[Name],
    opened: &mut Opened,
    reader: &mut FileReader,
    read: impl FnOnce(&SheetTable, &mut Report) -> Option<T>,
) -> Option<T> {
    let wanted = Vec::from_iter(headings.iter().chain(&location.needs).cloned());
    let placement = opened.locate(location, &wanted, reader)?;
    let table = SheetTable::new(&placement, location, &reader.sources);
    if let Some(needs) = &location.needs {
        table.column(needs, &mut reader.report)?;
    }
    read(&table, &mut reader.report)
}

fn points(table: &SheetTable, headings: &[Name; 2], report: &mut Report) -> Option<Vec<Point>> {
    let [x, y] = headings.each_ref().map(|heading| table.column(heading, report));
    let (x, y) = (x?, y?);
    let pairs = pairs(table, [x, y], headings, report);
    if report.failures() == 0 {
        report.extend(split::warnings(
            table,
            &split::Read { last: x.max(y), rising: Some(x), steady: Some(y) },
        ));
    }
    let past_range = table.row_past_range().map(|row| table.cell(row, x)).filter(is_number);
    report.extend(past_range.map(|cell| table.past_range(Severity::Warning, &cell)));
    let decimal = Decimal::of(pairs.as_flattened().iter().cloned(), table, report);
    let mut points = Vec::new();
    for [x, y] in &pairs {
        let Some(at) = report.take(value::number(x, decimal)) else { continue };
        let Some(value) = report.take(value::number(y, decimal)) else { continue };
        points.push([(at, x.span), (value, y.span)]);
    }
    (report.failures() == 0).then_some(points)
}

/// The two cells of each row that has both.
fn pairs<'t>(
    table: &SheetTable<'t>,
    columns: [u32; 2],
    [x_heading, y_heading]: &[Name; 2],
    report: &mut Report,
) -> Vec<[Cell<'t>; 2]> {
    let mut pairs = Vec::new();
    for &row in &table.rows {
        if let Some(finding) = table.overflow(row) {
            let is_error = finding.is_error();
            report.add(finding);
            if is_error {
                continue;
            }
        }
        let [x, y] = columns.map(|column| table.cell(row, column));
        match (x.text.is_empty(), y.text.is_empty()) {
            (false, false) => pairs.push([x, y]),
            (false, true) => {
                let message =
                    format!("this row has no `{y_heading}`, so it is no point of the curve");
                report.add(
                    codes::SKIPPED_ROW
                        .warning(x.span, message)
                        .help("fill it in, or delete the row"),
                );
            }
            (true, false) => {
                let error =
                    codes::BAD_CELL.error(y.span, format_args!("this row has no `{x_heading}`"));
                report.add(error.help("fill it in; if the row is a total, delete it"));
            }
            (true, true) => {}
        }
    }
    pairs
}
