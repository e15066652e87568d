//! Delimited text to cells. The `csv` crate keeps no positions for single cells.

use super::{decode, range_in};
use crate::base::limits;
use crate::diagnostic::cells::{Address, CellKind, Cells, closing_quote};
use crate::diagnostic::{Diagnostic, FileId, codes, past_limit};

pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

pub fn parse(text: &str, file: FileId, delimiter: char) -> Result<Cells, Box<Diagnostic>> {
    let mut cells = Cells::default();
    cells.delimiter = Some(delimiter);
    let (mut at, mut address) = (decode::mark_length(text), Address { row: 0, column: 0 });
    let mut is_row_empty = true;
    loop {
        let (end, kind) = end_of_cell(text, at, file, delimiter)?;
        if cells.len() == limits::SHEET_CELLS {
            return Err(
                past_limit(file.span(at..end), limits::SHEET_CELLS, "cells in a file").into()
            );
        }
        let typed = text[at..end].trim();
        cells.push(address, range_in(text, typed), kind);
        is_row_empty &= typed.is_empty() || kind == CellKind::Quoted && is_empty_quote(typed);
        address.column += 1;

        if !text[end..].starts_with(delimiter) {
            if is_row_empty {
                cells.truncate(cells.len() - address.column as usize);
            }
            (address, is_row_empty) = (Address { row: address.row + 1, column: 0 }, true);
        }
        if end == text.len() {
            return Ok(cells);
        }
        at = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
}

fn end_of_cell(
    text: &str,
    start: usize,
    file: FileId,
    delimiter: char,
) -> Result<(usize, CellKind), Box<Diagnostic>> {
    let mut at = text.len() - text[start..].trim_start_matches(' ').len();
    let mut kind = CellKind::Text;
    if let Some(inside) = text[at..].strip_prefix('"') {
        let Some(length) = closing_quote(inside) else {
            let error = codes::CSV.error(file.span(at..at + 1), "this quote is never closed");
            return Err(error.help("add the closing `\"`").into());
        };
        (at, kind) = (at + length + 2, CellKind::Quoted);
    }
    let length = text[at..].find([delimiter, '\n', '\r']).unwrap_or(text.len() - at);
    Ok((at + length, kind))
}

fn is_empty_quote(typed: &str) -> bool {
    typed[1..].trim_start() == "\""
}
