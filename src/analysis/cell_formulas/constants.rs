//! The typed numbers that a workbook's formulas read, whether or not a table has them.

use std::collections::HashSet;

use super::reading::{Reading, Use};
use crate::analysis::Project;
use crate::base::{number, words};
use crate::diagnostic::Span;
use crate::eval::{Place, Written};
use crate::syntax::book::{Book, Content, Position};

/// How many cells away from a number its label may be.
const LABEL_REACH: u32 = 3;

pub struct Constant {
    /// What the rules have read from its cell, or else the cell itself.
    pub written: Vec<Written>,
    /// `Constants!B3`
    pub cell: String,
    pub label: Option<String>,
}

impl Constant {
    /// Whether only formulas read it.
    pub fn is_outside_tables(&self) -> bool {
        matches!(self.written[0].place, Place::Cell(..))
    }

    /// "Growth (Constants!B3)"
    pub fn name(&self) -> String {
        self.label.as_ref().map_or(self.cell.clone(), |label| format!("{label} ({})", self.cell))
    }
}

impl Reading<'_> {
    /// `None` unless the cell has a number that is no key.
    fn constant(&self, cell: usize) -> Option<Constant> {
        let book = &self.formulas.book;
        let mut written = Vec::from_iter(self.numbers_at(cell).iter().map(|it| it.1));
        let number = book.cells[cell].content.number()?;
        if written.is_empty() && self.use_of(cell) != Some(Use::Key) {
            let span = self.span(cell);
            written.push(Written {
                place: Place::Cell(span.file, book.cells[cell].at.address()),
                holder: None,
                span,
                number: Some(number::round15(number)),
                is_by_level: false,
                is_part: true,
            });
        }
        (!written.is_empty()).then(|| Constant {
            written,
            cell: book.name_of(cell),
            label: label(book, cell),
        })
    }

    /// The cells that the formulas of these numbers read, directly or not.
    fn behind(&self, is_wanted: &dyn Fn(Place) -> bool) -> Vec<usize> {
        let wanted = self.numbers().iter().filter(|(_, it)| is_wanted(it.place));
        self.formulas.behind(wanted.map(|&(cell, _)| cell), usize::MAX)
    }
}

/// The number in a workbook's cell, unless it is a key.
pub fn constant_at(project: &Project, span: Span) -> Option<Constant> {
    let workbook = project.loaded.workbooks.iter().find(|it| it.tabs.contains(&span.file))?;
    Reading::new(project, workbook)?.constant(workbook.cell_at(span, project.sources())?)
}

/// The typed numbers from which workbooks compute those that are wanted, row by row.
pub fn constants_behind(project: &Project, is_wanted: &dyn Fn(Place) -> bool) -> Vec<Constant> {
    let mut constants = Vec::new();
    for reading in Reading::of_all(project) {
        let (book, mut cells) = (&reading.formulas.book, reading.behind(is_wanted));
        cells.retain(|&cell| book.formula(cell).is_none());
        cells.sort_by_key(|&cell| (book.cells[cell].at.tab, book.cells[cell].at.address()));
        constants.extend(cells.into_iter().filter_map(|cell| reading.constant(cell)));
    }
    constants
}

/// The places of all the cells, typed or not, from which workbooks compute these.
pub fn places_behind(project: &Project, places: &HashSet<Place>) -> Vec<Place> {
    let mut behind = Vec::new();
    for reading in Reading::of_all(project) {
        for cell in reading.behind(&|place| places.contains(&place)) {
            let at = reading.formulas.book.cells[cell].at;
            behind.push(Place::Cell(reading.workbook.tabs[at.tab as usize], at.address()));
            behind.extend(reading.numbers_at(cell).iter().map(|it| it.1.place));
        }
    }
    behind
}

/// The words just left of a cell, or else just above it, or else a little further off. Amid other numbers, it takes both.
pub fn label(book: &Book, cell: usize) -> Option<String> {
    let at = book.cells[cell].at;
    let words_at = |at: Position| match &book.cells[book.find(at)?].content {
        Content::Text(text) if text.contains(char::is_alphabetic) => Some(text),
        _ => None,
    };
    let left = |far| Some(Position { column: at.column.checked_sub(far)?, ..at });
    let above = |far| Some(Position { row: at.row.checked_sub(far)?, ..at });
    let nearest = |step: &dyn Fn(u32) -> Option<Position>| {
        let (far, words) = (1..=LABEL_REACH).find_map(|far| Some((far, words_at(step(far)?)?)))?;
        Some((far, words.trim().trim_end_matches([':', '：', '=', ' '])))
    };
    let is_in_row = left(1).and_then(|at| book.find(at)).is_some();
    let words = match (nearest(&left), nearest(&above)) {
        (Some((2.., row)), Some((_, column))) if is_in_row => format!("{row}, {column}"),
        (row, column) => row.into_iter().chain(column).min_by_key(|&(far, _)| far)?.1.into(),
    };
    Some(words::shorten(&words, 40).into())
}
