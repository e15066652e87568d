//! Refuses a small file that stands for a huge one, before `calamine` makes room for it.

use std::io::{self, BufReader, Read, Seek};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{Fault, damaged};
use crate::base::limits;

pub const AREA: &str = "cells, counting the empty ones between them, in a workbook of this size";

/// Real workbooks unpack to between 5 and 50 times their size.
pub fn check_unpacked(
    archive: &mut ZipArchive<impl Read + Seek>,
    size: usize,
) -> Result<(), Fault> {
    let most = ((16 << 20) + 100 * size).min(512 << 20);
    let too_large = Fault::Limit(most, "bytes, once unpacked, in a workbook of this size");
    if archive.decompressed_size().is_some_and(|claimed| claimed > most as u128) {
        return Err(too_large);
    }
    // The sizes that an archive claims may be false.
    let mut left = most as u64;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let unpacked = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?;
        let Some(rest) = left.checked_sub(unpacked) else { return Err(too_large) };
        left = rest;
    }
    Ok(())
}

/// `.xls` and `.ods` tabs are read as full rectangles. No real cell takes less than a byte.
pub fn largest_area(size: usize) -> usize {
    (500_000 + 2 * size).min(2 * limits::SHEET_CELLS)
}

/// An `.ods` file can say that a row, a cell or a space is repeated any number of times.
pub fn check_repeats(content: impl Read, size: usize) -> Result<(), Fault> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(content));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut extent) = (Vec::new(), Extent::default());
    loop {
        let before = reader.buffer_position();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element)) => extent.open(&element),
            Ok(Event::End(element)) => extent.close(element.name().as_ref()),
            // What is no XML, as when it is encrypted, is for `calamine` to judge.
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        extent.add_bytes((reader.buffer_position() - before) as usize);
        if extent.area() > largest_area(size) {
            return Err(Fault::Limit(largest_area(size), AREA));
        }
        if extent.repeated_bytes > 2 * limits::SHEET_TEXT {
            return Err(Fault::Limit(limits::SHEET_TEXT, "bytes of text in a workbook"));
        }
        buffer.clear();
    }
}

/// How far the filled cells reach, with each repeat written out.
#[derive(Default)]
struct Extent {
    area_of_earlier_tabs: usize,
    rows: usize,
    columns: usize,
    /// How far the present row and cell reach, and how often they stand.
    row: (usize, usize),
    column: (usize, usize),
    is_in_filled_cell: bool,
    /// What the copies of cells and spaces take.
    repeated_bytes: usize,
}

impl Extent {
    fn open(&mut self, element: &BytesStart) {
        let attribute = |key| element.try_get_attribute(key).ok().flatten();
        let times = |key| attribute(key).and_then(|it| it.value.parse::<usize>().ok()).unwrap_or(1);
        let further = |(reach, _): (usize, usize), times| (reach.saturating_add(times), times);
        match element.name().as_ref() {
            "table:table-row" => {
                self.row = further(self.row, times("table:number-rows-repeated"));
                self.column = (0, 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.column = further(self.column, times("table:number-columns-repeated"));
                let mut keys = element.attributes().flatten().map(|attribute| attribute.key);
                self.is_in_filled_cell = keys
                    .any(|key| key.as_ref().contains("value") || key.as_ref() == "table:formula");
                if self.is_in_filled_cell {
                    (self.rows, self.columns) = (self.row.0, self.columns.max(self.column.0));
                }
            }
            "text:s" => {
                let spaces = times("text:c");
                self.repeated_bytes = self.repeated_bytes.saturating_add(spaces);
                self.add_bytes(spaces);
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "table:table-cell" | "table:covered-table-cell" => self.is_in_filled_cell = false,
            "table:table" => {
                (self.area_of_earlier_tabs, self.rows, self.columns) = (self.area(), 0, 0);
                self.row = (0, 0);
            }
            _ => {}
        }
    }

    fn add_bytes(&mut self, bytes: usize) {
        if self.is_in_filled_cell {
            let copies = self.row.1.saturating_mul(self.column.1).saturating_sub(1);
            self.repeated_bytes = self.repeated_bytes.saturating_add(bytes.saturating_mul(copies));
        }
    }

    fn area(&self) -> usize {
        self.rows.saturating_mul(self.columns).saturating_add(self.area_of_earlier_tabs)
    }
}
