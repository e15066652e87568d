//! A table as the reader sees it, whatever its layout: a row of headings, and rows under it.

use std::cell::OnceCell;

use itertools::Itertools;

use super::area::Area;
use super::entry::Location;
use super::heading::{self, Reference, is_same_text};
use super::{decimal, literals, value};
use crate::base::limits;
use crate::diagnostic::cells::{Cell, Cells, Row, Sheet};
use crate::diagnostic::{
    Diagnostic, FileId, Name, Report, Severity, Sources, Span, codes, past_limit,
};
use crate::ir::WorkbookPart;

/// Where a table was found.
pub struct Placement {
    pub file: FileId,
    /// The table's own, if it is a data file's, runs across, or has been pivoted.
    pub cells: Option<Cells>,
    /// Its cells among those, or among the file's.
    pub area: Area,
    /// The last row of headings, or the first of a table that has none.
    pub header: u32,
    /// What stands for that row, unless the table has just one row of headings.
    pub headings: Option<Cells>,
    /// The rows that are no data are gone already.
    pub is_pivoted: bool,
}

impl Placement {
    pub fn new(file: FileId, header: u32, area: Area) -> Self {
        Self { file, cells: None, area, header, headings: None, is_pivoted: false }
    }
}

pub struct SheetTable<'a> {
    pub sheet: Sheet<'a>,
    pub location: &'a Location,
    pub header: Row<'a>,
    /// The rows of data that hold anything.
    pub rows: Vec<Row<'a>>,
    /// The decimal mark that all its cells agree on.
    pub common_mark: OnceCell<Option<char>>,
    /// A program reads its rows too, so none of them is a total.
    pub is_of_data_file: bool,
    area: &'a Area,
    /// The file's, whatever has become of its cells.
    delimiter: Option<char>,
    /// How many cells a line of the file may have.
    width: u32,
    needed: Option<u32>,
}

/// Those that hold anything.
pub fn rows_in(sheet: Sheet<'_>, area: Area) -> impl Iterator<Item = Row<'_>> + Clone {
    let rows = sheet.rows().filter(move |row| area.rows.contains(&row.number));
    rows.map(move |row| row.within(&area.columns)).filter(|&row| !literals::is_blank(row))
}

/// Each column is read for each row, so a table with few cells can still be too large.
pub fn check_size(span: Span, rows: usize, columns: usize) -> Result<(), Box<Diagnostic>> {
    if columns > limits::COLUMNS {
        return Err(past_limit(span, limits::COLUMNS, "columns in a table").into());
    }
    if rows.saturating_mul(columns) > limits::TABLE_CELLS {
        return Err(past_limit(span, limits::TABLE_CELLS, "rows times columns in a table").into());
    }
    Ok(())
}

impl<'a> SheetTable<'a> {
    pub fn new(placement: &'a Placement, location: &'a Location, sources: &'a Sources) -> Self {
        let Placement { file, area, is_pivoted, .. } = placement;
        let source = &sources[*file];
        let cells = placement.cells.as_ref().or(source.cells.as_ref());
        let cells = cells.expect("a table is placed only among cells");
        let sheet = Sheet { file: *file, text: &source.text, cells };
        let [last, header] = [cells, placement.headings.as_ref().unwrap_or(cells)]
            .map(|cells| Sheet { cells, ..sheet }.row(placement.header).within(&area.columns));
        let mut table = Self {
            sheet,
            location,
            header,
            rows: Vec::new(),
            common_mark: OnceCell::new(),
            is_of_data_file: source.cells.is_none(),
            area,
            delimiter: source.cells.as_ref().and_then(|cells| cells.delimiter),
            width: last.width().max(header.width()),
            needed: None,
        };
        let rows = rows_in(sheet, area.clone());
        if *is_pivoted {
            table.rows = rows.skip(1).collect();
            return table;
        }
        table.needed = location.needs.as_ref().and_then(|it| table.columns_meant(it).pop());
        let first = (header.number + location.header.min(1)).saturating_add(location.skip);
        table.rows = rows.filter(|&row| row.number >= first && table.is_wanted(row)).collect();
        table
    }

    /// All of it, its headings and these columns of keys, if it is in a workbook.
    pub fn parts(&self, keys: impl Iterator<Item = u32>) -> Vec<WorkbookPart> {
        fn ends<'a>(cells: impl Iterator<Item = Cell<'a>>) -> impl Iterator<Item = Span> {
            cells.map(|cell| cell.span).minmax().into_option().into_iter().flat_map(<[_; 2]>::from)
        }
        if self.is_of_data_file || self.delimiter.is_some() {
            return Vec::new();
        }
        let outer_rows = [Some(&self.header), self.rows.first(), self.rows.last()];
        let corners = outer_rows.into_iter().flatten().flat_map(|row| ends(row.filled())).collect();
        let mut parts = vec![WorkbookPart { corners, is_keys: false }];
        let headings = ends(self.header.filled()).filter(|_| self.location.header > 0).collect();
        for corners in keys.map(|column| ends(self.filled(column)).collect()).chain([headings]) {
            parts.push(WorkbookPart { corners, is_keys: true });
        }
        parts
    }

    /// Whether neither `comment` nor `needs` leaves the row out.
    fn is_wanted(&self, row: Row<'a>) -> bool {
        let is_comment = |mark: &str| {
            let leftmost = self.header.filled().next().map_or(0, |it| it.at.column);
            let first = row.filled().next().filter(|cell| cell.at.column <= leftmost);
            first.is_some_and(|cell| cell.text.starts_with(mark) && !literals::has_failed(&cell))
        };
        !self.location.comment.as_deref().is_some_and(is_comment)
            && self.needed.is_none_or(|column| !self.cell(row, column).text.is_empty())
    }

    /// The cell, whose text is empty if it is one of the `blank` texts.
    pub fn cell(&self, row: Row<'a>, column: u32) -> Cell<'a> {
        let mut cell = row.cell(column);
        if self.location.blank.iter().any(|blank| is_same_text(blank, &cell.text)) {
            cell.text = "".into();
        }
        cell
    }

    /// The cells of a column that hold anything.
    pub fn filled(&self, column: u32) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.rows
            .iter()
            .map(move |&row| self.cell(row, column))
            .filter(|cell| !cell.text.is_empty())
    }

    /// The one column that has this heading.
    pub fn column(&self, heading: &Name, report: &mut Report) -> Option<u32> {
        if heading.text.is_empty() {
            return self.first_without_heading().or_else(|| {
                let error =
                    codes::SHEET.error(heading.span, "every column of the table has a heading");
                report.fail(error.help("name one of them"))
            });
        }
        let mut cells = self.header.filled().filter(|cell| heading::is_named(&heading.text, cell));
        let Some(first) = cells.next() else { return report.take(self.referred_to(heading)) };
        let Some(second) = cells.next() else { return Some(first.at.column) };
        let error =
            codes::SHEET.error(second.span, format_args!("two columns are headed `{heading}`"));
        let help = format!(
            "rename one, or say which as \"{}\"; where tables stand side by side, pick one with `range`",
            self.location.reference(first.at.column)
        );
        report.fail(error.label(first.span, "the other").help(help))
    }

    /// Each column that has this heading, or is one of its levels.
    pub fn columns_meant(&self, heading: &Name) -> Vec<u32> {
        let meant = self.header.filled().filter(|cell| heading::is_meant(&heading.text, cell));
        let meant = Vec::from_iter(meant.map(|cell| cell.at.column));
        if meant.is_empty() { Vec::from_iter(self.referred_to(heading)) } else { meant }
    }

    /// The column of a heading such as `B:B`.
    pub fn referred_to(&self, heading: &Name) -> Result<u32, Box<Diagnostic>> {
        let example = self.location.reference(1);
        let (message, help) = match (Reference::parse(&heading.text), self.location.across) {
            (Some(Reference::Column(column)), false) | (Some(Reference::Row(column)), true) => {
                let reaches = |row: Row| row.within(&self.area.columns).width() > column;
                if self.area.columns.contains(&column) && self.sheet.rows().any(reaches) {
                    return Ok(column);
                }
                (format!("`{heading}` lies outside the table"), "correct it, or the `range`".into())
            }
            (Some(_), true) => (
                "in a table that runs across, each heading has a row".into(),
                format!("write its number, as in \"{example}\""),
            ),
            (Some(_), false) => (
                format!("`{heading}` is a row, and each heading has a column"),
                format!("write its letter, as in \"{example}\", or add `across: true`"),
            ),
            (None, _) => (
                format!("the table has no single column `{heading}`"),
                "name one column that it has".into(),
            ),
        };
        Err(codes::SHEET.error(heading.span, message).help(help).into())
    }

    fn first_without_heading(&self) -> Option<u32> {
        let firsts = self.rows.iter().filter_map(|row| row.filled().next());
        firsts.map(|cell| cell.at.column).min().filter(|&it| self.header.cell(it).text.is_empty())
    }

    pub fn is_split_by_commas(&self) -> bool {
        self.delimiter == Some(',')
    }

    /// A delimiter within a cell shifts all that follows. Only a comma is likely to stand within
    /// words, so after any other delimiter they may be a note, and get only a warning.
    pub fn overflow(&self, row: Row) -> Option<Diagnostic> {
        let width = self.width;
        let delimiter = self.sheet.cells.delimiter.filter(|_| row.width() > width)?;
        let beyond = row.filled().find(|cell| cell.at.column >= width)?;
        let is_error = delimiter == ',' || value::is_value(&beyond);
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        let help = match delimiter {
            ',' => "a number or a formula with a comma in it needs quotes",
            _ => "delete the cell that is too many, or give its column a heading",
        };
        let message = "this row has more cells than the header";
        Some(codes::SHEET.at(severity, beyond.span, message).help(help))
    }

    /// The row under the `range`, if the table runs on into it with numbers.
    pub fn row_past_range(&self) -> Option<Row<'a>> {
        let area = self.area;
        let last = self.rows.last().filter(|row| row.number == *area.rows.end())?;
        let row = self.sheet.row(last.number + 1).within(&area.columns);
        let is_header = self.sheet.cells.headers.iter().any(|it| it.row == row.number);
        (!is_header && self.is_wanted(row) && row.filled().any(|cell| decimal::is_number(&cell)))
            .then_some(row)
    }

    /// The finding for that row.
    pub fn past_range(&self, severity: Severity, cell: &Cell) -> Diagnostic {
        let area = &self.location.area;
        if self.location.across {
            let message = format!("this column is left out, as it lies just past the range {area}");
            let help = "widen the `range`, or put an empty column before this one";
            return codes::SKIPPED_ROW.at(severity, cell.span, message).help(help);
        }
        let open = Area { rows: *area.rows.start()..=u32::MAX, columns: area.columns.clone() };
        let message = format!("this row is left out, as it lies just past the range {area}");
        let help =
            format!("write `range: \"{open}\"` for all rows, or put an empty row above this one");
        codes::SKIPPED_ROW.at(severity, cell.span, message).help(help)
    }
}
