//! Reads every tab with its formulas. A formula that is filled into many cells is parsed once.

use std::collections::HashMap;
use std::fmt::Write;

use calamine::{CellErrorType, Data, Reader, Sheets};

use super::formulas::Names;
use super::{Workbook, each_cell, guarded};
use crate::base::limits;
use crate::syntax::book::{self, Book, BookCell, BookFormat, Content, Fault, Position};

impl Workbook {
    pub fn read_whole(mut self) -> Result<Book, Fault> {
        let format = match self.book {
            Sheets::Xlsx(_) => BookFormat::Xlsx,
            Sheets::Ods(_) => BookFormat::Ods,
            _ => BookFormat::Xls,
        };
        let (ranges, tabs) = (self.book.defined_names().to_vec(), self.tabs());
        let tables = std::mem::take(&mut self.hints.named_tables);
        let names = Names { format, tabs, ranges, tables };
        let (mut cells, mut formulas, mut shape) = (Vec::new(), Vec::new(), String::new());
        for (tab, name) in (0..).zip(&names.tabs) {
            let mut by_shape = HashMap::new();
            let mut add = |(row, column), value: &Data, text: Option<&str>| {
                let at = Position { tab, column, row };
                let formula = text.map(|text| {
                    write_shape(text, at, &mut shape);
                    by_shape.get(&shape).copied().unwrap_or_else(|| {
                        formulas.push(names.formula(text, at));
                        *by_shape.entry(shape.clone()).or_insert(formulas.len() as u32 - 1)
                    })
                });
                if cells.len() == limits::SHEET_CELLS {
                    return Err(Fault::Limit(limits::SHEET_CELLS, "cells in a workbook"));
                }
                if formula.is_some() || *value != Data::Empty {
                    cells.push(BookCell { at, content: content(value), formula });
                }
                Ok(())
            };
            guarded(|| each_cell(&mut self.book, name, &self.hints, true, &mut add))?;
        }
        Ok(Book::new(format, names.tabs, cells, formulas))
    }
}

/// The formula with how far each reference is from its own cell, which is the same in all its copies.
fn write_shape(formula: &str, at: Position, shape: &mut String) {
    shape.clear();
    book::respell(formula, shape, |ends, shape| {
        for ((end, moves), own) in ends.into_iter().zip([at.column, at.row]) {
            let (mark, number) = if moves { ('\0', end.wrapping_sub(own)) } else { ('$', end) };
            _ = write!(shape, "{mark}{}", number.cast_signed());
        }
    });
}

fn content(value: &Data) -> Content {
    match value {
        &Data::Int(number) => Content::Number(number as f64),
        &Data::Float(number) if number.is_finite() => Content::Number(number),
        Data::DateTime(date) => Content::Number(date.as_f64()),
        &Data::Bool(holds) => Content::Bool(holds),
        Data::String(text) => Content::Text(text.as_str().into()),
        Data::Float(_) | Data::Error(_) => Content::Error,
        Data::DateTimeIso(_) | Data::DurationIso(_) => Content::Date,
        Data::Empty => Content::Missing,
    }
}

/// A result that has been computed, as if it had been saved.
pub fn data(content: Content) -> Data {
    match content {
        Content::Number(number) => Data::Float(number),
        Content::Bool(holds) => Data::Bool(holds),
        Content::Text(text) => Data::String(text.into()),
        Content::Error => Data::Error(CellErrorType::Value),
        Content::Date | Content::Missing => Data::Empty,
    }
}
