//! The row that a diagnostic points at, under its header and with the cell marked.

use super::Mark;
use crate::base::words::{printable, shorten};
use crate::diagnostic::Sources;
use crate::diagnostic::cells::{Address, Header, Row, Sheet, column_letters};
use crate::render::style::{self, Ink, Style};

const WIDEST_MARKED: usize = 40;
const WIDEST_OTHER: usize = 16;
const GAP: usize = 2;

struct Column {
    number: u32,
    /// Its letters, its heading if the row has a header, and the row's cell.
    lines: Vec<String>,
    width: usize,
}

pub fn draw(marks: &[Mark], sources: &Sources, style: Style) -> String {
    let mut text = String::new();
    for &(span, label) in marks {
        let Some(((sheet, at), (file, line, _))) = sources.cell(span).zip(sources.position(span))
        else {
            continue;
        };
        let line = if sheet.cells.tab.is_some() { String::new() } else { format!(":{line}") };
        let title = format!("{file}{line} {}", sheet.reference(at));
        text += &draw_row(sheet, at, &printable(&title), label, style);
    }
    text
}

fn draw_row(sheet: Sheet, at: Address, title: &str, label: Option<&str>, style: Style) -> String {
    let header = header_over(sheet, at);
    let above = header.map(|header| header.row).filter(|&row| row != at.row);
    let rows = Vec::from_iter(above.into_iter().chain([at.row]).map(|row| sheet.row(row)));
    let margin = (at.row + 1).to_string().len() + 1;
    let room = style.columns.map_or(120, |_| style.width()) - margin - 3;
    let columns = columns(&rows, header, at.column, room);

    let mut text = format!("{:margin$} ╭─[{}]\n", "", style.paint(Ink::CYAN, title));
    let numbers = rows.iter().map(|row| (row.number + 1).to_string());
    for (line, number) in [String::new()].into_iter().chain(numbers).enumerate() {
        let mut cells = String::new();
        for Column { lines, width, .. } in &columns {
            cells += &lines[line];
            cells += &" ".repeat(width + GAP - style::width(&lines[line]));
        }
        let cells = cells.trim_end();
        let cells = if line == 0 { style.paint(Ink::DIM, cells) } else { cells.into() };
        text += &format!("{} │ {cells}\n", style.paint(Ink::DIM, format!("{number:>margin$}")));
    }

    let marked = columns.partition_point(|column| column.number < at.column);
    let indent: usize = columns[..marked].iter().map(|column| column.width + GAP).sum();
    let mut mark = "─".repeat(columns[marked].width);
    if let Some(label) = label {
        mark += &format!(" {}", printable(&shorten(label, 100)));
    }
    text += &format!("{:margin$} · {:indent$}{}\n", "", "", style.paint(Ink::RED, mark));
    text + &format!("{:margin$} ╰────\n", "")
}

/// The nearest header above the cell, or the one that it is a part of.
fn header_over(sheet: Sheet<'_>, at: Address) -> Option<&Header> {
    let headers = sheet.cells.headers.iter();
    let over = headers.filter(|header| header.row <= at.row && header.columns.contains(&at.column));
    over.max_by_key(|header| header.row)
}

/// The marked column, the table's first, which most often names the row, and as many neighbours
/// of the marked one as there is room for.
fn columns(rows: &[Row], header: Option<&Header>, marked: u32, room: usize) -> Vec<Column> {
    let table = header.map_or(0..=u32::MAX, |header| header.columns.clone());
    let filled = rows.iter().flat_map(|row| row.within(&table).filled());
    let mut wanted = Vec::from_iter(filled.map(|cell| cell.at.column).chain([marked]));
    let first = wanted.iter().min().copied();
    wanted.sort_by_key(|&it| (it != marked, Some(it) != first, it.abs_diff(marked), it));
    wanted.dedup();

    let (mut columns, mut used) = (Vec::new(), 0);
    for number in wanted {
        let widest = if number == marked { WIDEST_MARKED.min(room) } else { WIDEST_OTHER };
        let mut lines = vec![column_letters(number)];
        for row in rows {
            lines.push(style::fit(&printable(&shorten(&row.cell(number).text, 200)), widest));
        }
        let width = lines.iter().map(|line| style::width(line)).max().unwrap_or(0);
        used += width + GAP;
        if number != marked && used > room {
            break;
        }
        columns.push(Column { number, lines, width });
    }
    columns.sort_by_key(|column| column.number);
    columns
}
