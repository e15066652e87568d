//! Whether `1,250` is a thousand or one and a quarter.

use super::digits::{mark_shown, other_mark, read_number, two_readings};
use super::table::SheetTable;
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::cells::{Cell, CellKind};
use crate::diagnostic::{Diagnostic, Report, codes};

/// The decimal mark of some cells, if anything tells it.
#[derive(Clone, Copy)]
pub struct Decimal(Option<char>);

impl Decimal {
    /// The mark that is given, or that these cells show, or the other columns, or the delimiter.
    pub fn of<'a>(
        cells: impl Iterator<Item = Cell<'a>> + Clone,
        table: &SheetTable,
        report: &mut Report,
    ) -> Self {
        // Only a text with a mark can tell anything, and most columns have none.
        let has_mark = |cell: &Cell| cell.kind.is_text() && cell.text.contains(['.', ',']);
        let texts = cells.filter(has_mark);
        if table.location.decimal.is_none() && texts.clone().next().is_none() {
            return Self(Some('.'));
        }
        let shown = || texts.clone().find_map(|cell| mark_shown(&cell.text));
        if let Some(mark) = table.location.decimal.or_else(shown) {
            return Self(Some(mark));
        }
        let doubt = texts.clone().find_map(|cell| Some((two_readings(&cell.text)?, cell)));
        let Some((readings, doubtful)) = doubt else { return Self(Some('.')) };
        let has = |mark| texts.clone().any(|cell| cell.text.contains(mark));
        Self(match *table.common_mark.get_or_init(|| common_mark(table)) {
            // What shows the comma may be a list, such as "3,4".
            Some(',') if table.is_split_by_commas() => {
                let (text, with_comma) = (&doubtful.text, Shortest(readings.1));
                let message = format!(
                    "`{text}` is read as {with_comma}, since another column has decimal commas"
                );
                report.add(codes::SHEET.warning(doubtful.span, message).help(advice(readings)));
                Some(',')
            }
            // Where decimal commas are the custom, spreadsheets split their cells with semicolons.
            None if table.is_split_by_commas() && !(has(',') && has('.')) => Some('.'),
            mark => mark,
        })
    }

    /// `None` if the cell is no number under either mark.
    pub fn read(self, cell: &Cell) -> Result<Option<f64>, Box<Diagnostic>> {
        let text = &*cell.text;
        let Some(mark) = (if cell.kind.is_text() { self.0 } else { Some('.') }) else {
            return match two_readings(text) {
                Some(readings) => Err(doubtful(cell, readings).into()),
                None => Ok(read_number(text, '.')),
            };
        };
        if let Some(number) = read_number(text, mark) {
            return Ok(Some(number));
        }
        if read_number(text, other_mark(mark)).is_none() {
            return Ok(None);
        }
        let help = format!(
            "the other cells have `{mark}` as their decimal mark; write this one the same way"
        );
        Err(no_number(cell).help(help).into())
    }
}

pub fn no_number(cell: &Cell) -> Diagnostic {
    codes::BAD_CELL
        .error(cell.span, format_args!("`{}` is no number", words::shorten(&cell.text, 40)))
}

/// Whether the cell is a number under either mark.
pub fn is_number(cell: &Cell) -> bool {
    if cell.kind == CellKind::Number && cell.text.ends_with(|it: char| it.is_ascii_digit()) {
        return true;
    }
    // With an undecodable `€` or thousands space it still counts, so that it is read and reported.
    let text = match cell.text.matches(char::REPLACEMENT_CHARACTER).count() {
        1..=3 => &cell.text.replace(char::REPLACEMENT_CHARACTER, ""),
        _ => &*cell.text,
    };
    cell.kind.fault().is_none() && ['.', ','].iter().any(|&it| read_number(text, it).is_some())
}

fn common_mark(table: &SheetTable) -> Option<char> {
    let texts = table.rows.iter().flat_map(|row| row.filled()).filter(|cell| cell.kind.is_text());
    let mut marks = texts.filter_map(|cell| mark_shown(&cell.text));
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}

fn doubtful(cell: &Cell, readings: (f64, f64)) -> Diagnostic {
    let (text, with_point, with_comma) = (&cell.text, Shortest(readings.0), Shortest(readings.1));
    let message = format!(
        "`{text}` may be {with_point} or {with_comma}: is that a thousands separator or a decimal mark?"
    );
    let error = codes::BAD_CELL.error(cell.span, message).help(advice(readings));
    error.caused_by(format_args!("the decimal mark of {:?}", cell.span.file))
}

fn advice((with_point, with_comma): (f64, f64)) -> String {
    let (with_point, with_comma) = (Shortest(with_point), Shortest(with_comma));
    format!(
        "in the rule file, give `decimal: \".\"` for {with_point}, or `decimal: \",\"` for {with_comma}"
    )
}
