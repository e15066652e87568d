//! Gathers one tab's cells into a text.

use std::fmt::Write;

use calamine::{Data, Dimensions};

use super::{Fault, damaged, formulas};
use crate::base::{limits, number};
use crate::diagnostic::cells::{Address, CellKind, Cells};

/// The last row and column that a workbook can have.
const LAST: Address = Address { row: (1 << 20) - 1, column: (1 << 14) - 1 };

/// What a workbook's tabs have taken so far.
#[derive(Default)]
pub struct Room {
    cells: usize,
    bytes: usize,
}

pub struct Tab<'a> {
    text: String,
    cells: Cells,
    latest: Option<Address>,
    room: &'a mut Room,
}

impl<'a> Tab<'a> {
    pub fn new(name: &str, room: &'a mut Room) -> Self {
        let mut cells = Cells::default();
        cells.tab = Some(name.into());
        Self { text: String::new(), cells, latest: None, room }
    }

    pub fn add(&mut self, at: Address, value: &Data, formula: Option<&str>) -> Result<(), Fault> {
        self.cells.has_formulas |= formula.is_some();
        if formula.is_some_and(|formula| formulas::sums_up_column(formula, at)) {
            self.cells.summaries.push(at);
        }
        let start = self.text.len();
        let kind = self.write(value, formula.is_some());
        if self.text.len() == start {
            return Ok(());
        }
        if self.latest.replace(at) >= Some(at) || at.row > LAST.row || at.column > LAST.column {
            return Err(damaged("its cells are out of order"));
        }
        self.cells.push(at, start..self.text.len(), kind);
        self.text.push('\n');

        self.room.cells += 1;
        self.room.bytes += self.text.len() - start;
        if self.room.cells > limits::SHEET_CELLS {
            return Err(Fault::Limit(limits::SHEET_CELLS, "cells in a workbook"));
        }
        if self.room.bytes > limits::SHEET_TEXT {
            return Err(Fault::Limit(limits::SHEET_TEXT, "bytes of text in a workbook"));
        }
        Ok(())
    }

    pub fn finish(mut self, merged: &[Dimensions]) -> Result<(String, Cells), Fault> {
        let address = |(row, column)| Address { row, column };
        let merged = Vec::from_iter(merged.iter().map(|it| address(it.start)..=address(it.end)));
        let room = limits::SHEET_CELLS.saturating_sub(self.room.cells);
        let copies = self.cells.spread(&merged, room + 1);
        if copies > room {
            return Err(Fault::Limit(limits::SHEET_CELLS, "cells in a workbook"));
        }
        self.room.cells += copies;
        Ok((self.text, self.cells))
    }

    fn write(&mut self, value: &Data, is_formula: bool) -> CellKind {
        let (text, kind): (&str, _) = match value {
            &Data::Int(number) => return self.write_number(number as f64),
            &Data::Float(number) if number.is_finite() => return self.write_number(number),
            Data::Float(_) => ("#NUM!", CellKind::Error),
            Data::String(text) => (text.trim(), CellKind::Text),
            Data::Bool(true) => ("TRUE", CellKind::Text),
            Data::Bool(false) => ("FALSE", CellKind::Text),
            Data::Error(error) => (&error.to_string(), CellKind::Error),
            Data::DateTime(date) => {
                let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
                let text = match date.as_f64() {
                    ..1.0 => format!("{hour}:{minute:02}"),
                    _ => format!("{year}-{month:02}-{day:02}"),
                };
                self.text += &text;
                return CellKind::Date;
            }
            Data::DateTimeIso(text) | Data::DurationIso(text) => (text, CellKind::Date),
            Data::Empty if is_formula => ("=…", CellKind::Uncomputed),
            Data::Empty => ("", CellKind::Text),
        };
        self.text += text;
        kind
    }

    /// A spreadsheet shows 15 digits, and saves those as CSV.
    fn write_number(&mut self, number: f64) -> CellKind {
        match number as i32 {
            whole if f64::from(whole) == number => _ = write!(self.text, "{whole}"),
            _ => self.text += ryu_js::Buffer::new().format(number::round15(number)),
        }
        CellKind::Number
    }
}
