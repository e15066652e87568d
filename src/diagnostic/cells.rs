//! Which bytes of a sheet's text are which cell, so that a span can be cited as `Monsters!E43`.
//!
//! A tab of a workbook has no text of its own. Its text is that of its cells, one after another.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use super::{FileId, Span};

#[derive(Debug, Default)]
pub struct Cells {
    /// `None` for a CSV file.
    pub tab: Option<String>,
    /// `None` for a workbook.
    pub delimiter: Option<char>,
    /// The headers of the tables that have been read from it.
    pub headers: Vec<Header>,
    /// The cells, in order, whose formulas sum up other rows of their own column.
    pub summaries: Vec<Address>,
    pub has_formulas: bool,
    /// The ranges of the tables that its workbook names, as in `A1:Q45`.
    pub named_tables: Vec<String>,
    /// Row by row. A workbook's empty cells are left out, and so are a CSV file's empty rows.
    slots: Vec<Slot>,
    /// Where merged cells stand in `slots` several times, the slots in the order of the text.
    unmerged: Option<Vec<Slot>>,
    /// Where the addresses are not the file's own, each text that its bytes do not spell.
    rearranged: Option<Vec<(Address, Box<str>)>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub row: u32,
    pub columns: RangeInclusive<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    at: Address,
    start: u32,
    end: u32,
    kind: CellKind,
    /// Its text is in `rearranged`.
    is_respelt: bool,
}

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub row: u32,
    pub column: u32,
}

/// All that a CSV file holds is text. A data file has numbers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Text,
    /// Text that starts with a CSV file's quote.
    Quoted,
    /// A heading that is put together: from two rows, or from the keys that lead to a value.
    Joined,
    /// The heading of an item in a list of numbers, as `hp[2]`.
    Item,
    Number,
    Date,
    /// A formula that was saved without its result.
    Uncomputed,
    /// A formula whose result is an error, such as `#DIV/0!`.
    Error,
}

impl CellKind {
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Quoted | Self::Joined | Self::Item)
    }

    /// Whether it is a formula that gave no result.
    pub fn has_failed(self) -> bool {
        matches!(self, Self::Uncomputed | Self::Error)
    }

    /// Why a cell of this kind can give no value, and what to do about it.
    pub fn fault(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Date => Some((
                "this cell holds a date or a time",
                "a spreadsheet turns `3-4` or `1.5` into a date by itself; format the cell as a number, and type it anew",
            )),
            Self::Uncomputed => Some((
                "this formula was saved without its result, and levelmod cannot compute it",
                "open the workbook in a spreadsheet program, and save it again",
            )),
            _ => None,
        }
    }
}

impl Cells {
    /// Cells are added row by row.
    pub fn push(&mut self, at: Address, bytes: Range<usize>, kind: CellKind) {
        let (start, end) = (bytes.start as u32, bytes.end as u32);
        self.slots.push(Slot { at, start, end, kind, is_respelt: false });
    }

    /// Parts of `text` at addresses of their own, in the order of those. Each keeps its span.
    pub fn rearranged<'a>(text: &str, cells: impl IntoIterator<Item = Cell<'a>>) -> Self {
        let (mut slots, mut texts) = (Vec::new(), Vec::new());
        for Cell { text: own, span, at, kind } in cells {
            let Range { start, end } = span.range();
            let is_respelt = kind == CellKind::Quoted || text.get(start..end) != Some(&own);
            slots.push(Slot { at, start: start as u32, end: end as u32, kind, is_respelt });
            texts.extend(is_respelt.then(|| (at, own.into())));
        }
        Self { slots, rearranged: Some(texts), ..Self::default() }
    }

    pub fn is_rearranged(&self) -> bool {
        self.rearranged.is_some()
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.slots.truncate(length);
    }

    /// Lets each merged cell stand in every row that it covers and that holds anything. A number
    /// also stands in every column; text that runs across columns is a title.
    ///
    /// Gives the number of cells that it added, which is at most `most`.
    pub fn spread(&mut self, merged: &[RangeInclusive<Address>], most: usize) -> usize {
        let mut rows = Vec::from_iter(self.slots.iter().map(|slot| slot.at.row));
        rows.dedup();
        let mut copies = Vec::new();
        for (&first, &last) in merged.iter().map(|area| (area.start(), area.end())) {
            let Ok(index) = self.slots.binary_search_by_key(&first, |slot| slot.at) else {
                continue;
            };
            let slot = self.slots[index];
            let right =
                if slot.kind.is_text() { first.column } else { last.column.max(first.column) };
            let below = &rows[rows.partition_point(|&row| row < first.row)..];
            let covered = (below.iter().take_while(|&&row| row <= last.row))
                .flat_map(|&row| (first.column..=right).map(move |column| Address { row, column }));
            copies.extend(covered.skip(1).take(most - copies.len()).map(|at| Slot { at, ..slot }));
        }
        let added = copies.len();
        if added > 0 {
            // A covered cell may keep a value that nobody sees. The copy comes first, and wins.
            copies.extend(&self.slots);
            copies.sort_by_key(|slot| slot.at);
            copies.dedup_by_key(|slot| slot.at);
            self.unmerged = Some(std::mem::replace(&mut self.slots, copies));
        }
        added
    }
}

/// A text with its cells.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub file: FileId,
    pub text: &'a str,
    pub cells: &'a Cells,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub number: u32,
    sheet: Sheet<'a>,
    slots: &'a [Slot],
}

#[derive(Clone)]
pub struct Cell<'a> {
    /// Trimmed, and without a CSV file's quotes.
    pub text: Cow<'a, str>,
    pub span: Span,
    pub at: Address,
    pub kind: CellKind,
}

impl<'a> Sheet<'a> {
    /// The cells that hold anything.
    pub fn rows(self) -> impl Iterator<Item = Row<'a>> + Clone {
        let rows = self.cells.slots.chunk_by(|a, b| a.at.row == b.at.row);
        rows.map(move |slots| Row { number: slots[0].at.row, sheet: self, slots })
    }

    pub fn row(self, number: u32) -> Row<'a> {
        let slots = &self.cells.slots;
        let slots = &slots[slots.partition_point(|slot| slot.at.row < number)..];
        let length = slots.partition_point(|slot| slot.at.row == number);
        Row { number, sheet: self, slots: &slots[..length] }
    }

    /// An empty cell has no text to point at, so its span spells its address past the text's end.
    fn span_of_empty(self, Address { row, column }: Address) -> Span {
        let start = self.text.len() + 1 + row as usize;
        self.file.span(start..start + column as usize)
    }

    /// The cell in which `span` starts, unless the span stands for the whole file.
    pub fn address_of(self, span: Span) -> Option<Address> {
        let bytes = span.range();
        if let Some(row) = bytes.start.checked_sub(self.text.len() + 1) {
            return Some(Address { row: row as u32, column: bytes.len() as u32 });
        }
        let slots = self.cells.unmerged.as_ref().unwrap_or(&self.cells.slots);
        let begun = slots.partition_point(|slot| slot.start as usize <= bytes.start);
        slots[..begun].last().filter(|_| bytes.end > 0).map(|slot| slot.at)
    }

    /// Whether the cell only shows a merged cell that starts above it or to its left.
    pub fn is_covered(self, cell: &Cell) -> bool {
        self.cells.unmerged.is_some() && self.address_of(cell.span) != Some(cell.at)
    }

    /// `Monsters!E43`, or `E43` in a CSV file.
    pub fn reference(self, at: Address) -> String {
        match &self.cells.tab {
            Some(tab) => format!("{tab}!{at}"),
            None => at.to_string(),
        }
    }
}

impl<'a> Row<'a> {
    /// The cell in that column, which may be empty.
    pub fn cell(self, column: u32) -> Cell<'a> {
        let if_unbroken = self.slots.first().and_then(|first| column.checked_sub(first.at.column));
        let found = if_unbroken.and_then(|index| self.slots.get(index as usize));
        let found = found.filter(|slot| slot.at.column == column).or_else(|| {
            self.slots.get(self.slots.binary_search_by_key(&column, |slot| slot.at.column).ok()?)
        });
        found.and_then(|slot| self.read(slot)).unwrap_or_else(|| {
            let at = Address { row: self.number, column };
            let span = match self.slots.first() {
                // It has no place in the file, so it takes that of its record.
                Some(first) if self.sheet.cells.is_rearranged() => {
                    self.sheet.file.span(first.start as usize..first.end as usize)
                }
                _ => self.sheet.span_of_empty(at),
            };
            Cell { text: "".into(), span, at, kind: CellKind::Text }
        })
    }

    pub fn filled(self) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.slots.iter().filter_map(move |slot| self.read(slot))
    }

    /// The row without its cells in other columns.
    pub fn within(self, columns: &RangeInclusive<u32>) -> Self {
        let start = self.slots.partition_point(|slot| slot.at.column < *columns.start());
        let end = self.slots.partition_point(|slot| slot.at.column <= *columns.end());
        Self { slots: &self.slots[start..end], ..self }
    }

    /// How many columns it reaches over. In a CSV file, empty cells at its end count.
    pub fn width(self) -> u32 {
        self.slots.last().map_or(0, |slot| slot.at.column + 1)
    }

    fn read(self, slot: &Slot) -> Option<Cell<'a>> {
        let bytes = slot.start as usize..slot.end as usize;
        let text = match &self.sheet.cells.rearranged {
            Some(texts) if slot.is_respelt => {
                Cow::from(&*texts[texts.partition_point(|(at, _)| *at < slot.at)].1)
            }
            _ if slot.kind == CellKind::Quoted => unquoted(&self.sheet.text[bytes.clone()]),
            _ => self.sheet.text[bytes.clone()].into(),
        };
        let span = self.sheet.file.span(bytes);
        (!text.is_empty()).then_some(Cell { text, span, at: slot.at, kind: slot.kind })
    }
}

/// Within the quotes, a quote is written twice. Text may follow the closing one.
fn unquoted(typed: &str) -> Cow<'_, str> {
    let inside = &typed[1..];
    if let Some(plain) = inside.strip_suffix('"').filter(|plain| !plain.contains('"')) {
        return plain.trim().into();
    }
    let (quoted, after) = inside.split_at(closing_quote(inside).unwrap_or(inside.len()));
    let text = quoted.replace("\"\"", "\"") + after.get(1..).unwrap_or_default();
    text.trim().to_owned().into()
}

/// Where the quoted cell ends that `inside` is the rest of.
pub fn closing_quote(inside: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + inside[from..].find('"')?;
        if !inside[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// `A` for column 0, and `AA` for column 26.
pub fn column_letters(column: u32) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => letter.into(),
        rest => format!("{}{letter}", column_letters(rest - 1)),
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", column_letters(self.column), self.row + 1)
    }
}
