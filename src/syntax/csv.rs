//! Delimited text to rows of cells. The `csv` crate keeps no positions for single cells.

use super::decode;
use crate::base::limits;
use crate::diagnostic::{Diagnostic, FileId, Name, codes, past_limit};

pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

pub type Row = Vec<Name>;

/// The rows that hold anything, with their cells trimmed.
pub fn parse(text: &str, file: FileId, delimiter: char) -> Result<Vec<Row>, Box<Diagnostic>> {
    let (mut rows, mut row, mut cells) = (Vec::new(), Vec::new(), 0);
    let mut at = decode::mark_length(text);
    loop {
        let rest = &text[at..];
        let opening = rest.len() - rest.trim_start_matches(' ').len();
        let (mut content, quoted_end) = match rest[opening..].strip_prefix('"') {
            Some(inside) => {
                let never_closed = || {
                    let quote = file.span(at + opening..at + opening + 1);
                    codes::CSV
                        .error(quote, "this quote is never closed")
                        .help("add the closing `\"`")
                };
                let length = closing_quote(inside).ok_or_else(never_closed)?;
                (inside[..length].replace("\"\"", "\""), opening + length + 2)
            }
            None => (String::new(), 0),
        };
        let unquoted = &rest[quoted_end..];
        let length = unquoted.find([delimiter, '\n', '\r']).unwrap_or(unquoted.len());
        content += &unquoted[..length];
        let end = at + quoted_end + length;
        cells += 1;
        if cells > limits::NODES {
            return Err(past_limit(file.span(at..end), limits::NODES, "cells in a file").into());
        }
        row.push(Name::new(content.trim(), file.span(at..end)));
        if !text[end..].starts_with(delimiter) {
            let finished = std::mem::take(&mut row);
            if finished.iter().any(|cell| !cell.text.is_empty()) {
                rows.push(finished);
            }
        }
        if end == text.len() {
            return Ok(rows);
        }
        at = end + 1;
    }
}

fn closing_quote(inside: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + inside[from..].find('"')?;
        if !inside[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
