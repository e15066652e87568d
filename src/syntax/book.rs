//! A whole workbook as its formulas see it: each cell's content, and each formula as a tree.

use std::fmt::{self, Write};
use std::ops::Range;

use crate::base::number::{self, Shortest};
use crate::diagnostic::cells::{Address, column_letters};

/// Why a workbook cannot be read.
pub enum Fault {
    NoWorkbook,
    Encrypted,
    Damaged(String),
    /// A limit, and what it counts.
    Limit(usize, &'static str),
    #[cfg(not(feature = "workbooks"))]
    NotBuiltIn,
}

#[derive(Debug)]
pub struct Book {
    pub format: BookFormat,
    pub tabs: Vec<String>,
    /// Those that hold anything, by position. A cell is known by its index here.
    pub cells: Vec<BookCell>,
    pub formulas: Vec<Formula>,
    /// For each column that has cells: its tab, its number and its first cell.
    columns: Vec<(u32, u32, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BookFormat {
    Xlsx,
    Xls,
    Ods,
}

/// All count from 0. Positions are ordered column by column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub tab: u32,
    pub column: u32,
    pub row: u32,
}

#[derive(Debug)]
pub struct BookCell {
    pub at: Position,
    /// What is typed, or the formula's saved result.
    pub content: Content,
    pub formula: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Number(f64),
    Bool(bool),
    Text(Box<str>),
    Error,
    /// A date of an `.ods` file. Other files hold theirs as numbers.
    Date,
    /// A formula was saved without its result.
    Missing,
}

/// One formula, for all the cells that it was filled into.
#[derive(Debug)]
pub struct Formula {
    /// As it stands in the cell `origin`.
    pub text: String,
    pub origin: Position,
    pub root: Term,
    pub reads: Vec<Reference>,
    /// It may read cells that it does not name, as `INDIRECT` does.
    pub reads_anything: bool,
    /// What is wrong with a part of it that is [unclear](Term::Unclear).
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    BrokenReference,
    OtherWorkbook,
}

#[derive(Debug)]
pub enum Term {
    Constant(Content),
    /// An argument that is left out between two commas.
    Omitted,
    Reference(Reference),
    /// Constants in braces, row by row.
    Array(Vec<Vec<Content>>),
    /// A function in upper case, or an operator's sign, with its arguments.
    Call(Box<str>, Vec<Term>),
    Unclear,
}

/// A rectangle of one tab, with its first and its last row and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    pub tab: u32,
    pub rows: [u32; 2],
    pub columns: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub region: Region,
    /// Which of its ends move when the formula is filled, as those without a `$` do.
    pub rows_move: [bool; 2],
    pub columns_move: [bool; 2],
}

impl Book {
    pub fn new(
        format: BookFormat,
        tabs: Vec<String>,
        mut cells: Vec<BookCell>,
        formulas: Vec<Formula>,
    ) -> Self {
        cells.sort_by_key(|cell| cell.at);
        cells.dedup_by_key(|cell| cell.at);
        let starts = cells.iter().enumerate().map(|(index, it)| (it.at.tab, it.at.column, index));
        let mut columns = Vec::from_iter(starts);
        columns.dedup_by_key(|&mut (tab, column, _)| (tab, column));
        columns.shrink_to_fit();
        Self { format, tabs, cells, formulas, columns }
    }

    pub fn find(&self, Position { tab, column, row }: Position) -> Option<usize> {
        self.runs(Region { tab, rows: [row; 2], columns: [column; 2] }).flatten().next()
    }

    /// The region's cells, column by column.
    pub fn runs(&self, region: Region) -> impl Iterator<Item = Range<usize>> {
        let [left, right] = region.columns.map(|column| (region.tab, column));
        let first = self.columns.partition_point(|it| (it.0, it.1) < left);
        let within = self.columns[first..].iter().take_while(move |it| (it.0, it.1) <= right);
        within.zip(first + 1..).map(move |(&(.., start), next)| {
            let end = self.columns.get(next).map_or(self.cells.len(), |it| it.2);
            let (cells, [top, bottom]) = (&self.cells[start..end], region.rows);
            // Most columns have no gaps, and need no search.
            let before = |row: u32| {
                let guess = (row.saturating_sub(cells[0].at.row) as usize).min(cells.len());
                match cells[..guess].last() {
                    Some(above) if above.at.row >= row => {
                        cells[..guess].partition_point(|cell| cell.at.row < row)
                    }
                    _ => guess,
                }
            };
            start + before(top)..start + before(bottom.saturating_add(1))
        })
    }

    pub fn formula(&self, cell: usize) -> Option<&Formula> {
        Some(&self.formulas[self.cells[cell].formula? as usize])
    }

    /// The cells that a cell's formula names.
    pub fn read_by(&self, cell: usize) -> impl Iterator<Item = Range<usize>> {
        let at = self.cells[cell].at;
        self.formula(cell).into_iter().flat_map(move |formula| {
            formula.reads.iter().flat_map(move |it| self.runs(it.moved(formula.origin, at)))
        })
    }

    /// `Levels!B5`
    pub fn name_of(&self, cell: usize) -> String {
        let at = self.cells[cell].at;
        format!("{}!{}", self.tabs[at.tab as usize], at.address())
    }
}

impl Position {
    pub fn new(tab: usize, Address { row, column }: Address) -> Self {
        Self { tab: tab as u32, column, row }
    }

    pub fn address(self) -> Address {
        Address { row: self.row, column: self.column }
    }
}

impl Reference {
    /// What it names once its formula is filled from one cell into another.
    pub fn moved(&self, from: Position, to: Position) -> Region {
        let moved = |ends: [u32; 2], moves: [bool; 2], from: u32, to: u32| {
            let end = |it: usize| ends[it].saturating_add(to).saturating_sub(from);
            let [first, last] = [0, 1].map(|it| if moves[it] { end(it) } else { ends[it] });
            [first.min(last), first.max(last)]
        };
        Region {
            tab: self.region.tab,
            rows: moved(self.region.rows, self.rows_move, from.row, to.row),
            columns: moved(self.region.columns, self.columns_move, from.column, to.column),
        }
    }
}

impl Formula {
    /// As a spreadsheet program shows it in that cell.
    pub fn shown_at(&self, at: Position) -> String {
        let mut text = String::new();
        respell(&self.text, &mut text, |[column, row], text| {
            let moved = |(end, moves): (u32, bool), from: u32, to: u32| match moves {
                true => ("", end.saturating_add(to).saturating_sub(from)),
                false => ("$", end),
            };
            let column = moved(column, self.origin.column, at.column);
            let row = moved(row, self.origin.row, at.row);
            _ = write!(text, "{}{}{}{}", column.0, column_letters(column.1), row.0, row.1 + 1);
        });
        if let Some(open) = text.strip_prefix("of:=") {
            text = open.replace("[.", "").replace(":.", ":").replace(['[', ']'], "");
        }
        text.replace("_xlfn.", "").trim_start_matches('=').trim().into()
    }
}

/// Copies a formula, and has `write` spell each cell's address in it. That gets the column and the
/// row, from 0, each with whether it moves.
pub fn respell(formula: &str, out: &mut String, write: impl Fn([(u32, bool); 2], &mut String)) {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '$' || it == '_';
    let (is_open_document, mut rest) = (formula.starts_with("of:"), formula);
    while let Some(first) = rest.chars().next() {
        let closing = match first {
            '"' | '\'' => Some(first),
            '[' if !is_open_document => Some(']'),
            _ => None,
        };
        let length = match closing {
            Some(closing) => rest[1..].find(closing).map_or(rest.len(), |it| it + 2),
            None if is_in_word(first) => rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()),
            None => first.len_utf8(),
        };
        let (word, after) = rest.split_at(length);
        // `LOG10(`, `Q1!` and `Q1.A1` are a function and tabs.
        match address(word).filter(|_| !after.starts_with(['(', '!', '.', '['])) {
            Some(address) => write(address, out),
            None => out.push_str(word),
        }
        rest = after;
    }
}

/// The column and the row of `B$5`, as [`respell`] gives them.
pub fn address(word: &str) -> Option<[(u32, bool); 2]> {
    let letters = word.strip_prefix('$').unwrap_or(word);
    let length =
        letters.find(|it: char| !it.is_ascii_alphabetic()).filter(|it| (1..=3).contains(it));
    let (letters, digits) = letters.split_at(length?);
    let digit = |it: u8| u32::from(it.to_ascii_uppercase() - b'A') + 1;
    let column = letters.bytes().fold(0, |so_far, it| 26 * so_far + digit(it)) - 1;
    let row = digits.strip_prefix('$').unwrap_or(digits).parse::<u32>().ok()?.checked_sub(1)?;
    (column < 1 << 14 && row < 1 << 20)
        .then(|| [(column, !word.starts_with('$')), (row, !digits.starts_with('$'))])
}

impl Content {
    /// A check box is 1 or 0.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Bool(is_ticked) => Some(is_ticked.into()),
            _ => None,
        }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{}", Shortest(number::round15(*number))),
            Self::Bool(true) => formatter.write_str("TRUE"),
            Self::Bool(false) => formatter.write_str("FALSE"),
            Self::Text(text) => write!(formatter, "\"{text}\""),
            Self::Error => formatter.write_str("an error"),
            Self::Date => formatter.write_str("a date"),
            Self::Missing => formatter.write_str("no result"),
        }
    }
}
