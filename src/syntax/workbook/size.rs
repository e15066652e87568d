//! Refuses a small file that stands for a huge one, before `calamine` makes room for it.

use std::io::{Read, Seek};

use zip::ZipArchive;

use super::{Fault, damaged};
use crate::base::limits;

pub const AREA: &str = "cells, counting the empty ones between them, in a workbook of this size";

/// Hands `visit` the name and the bytes of each part. Real workbooks unpack to between 5 and 50
/// times their size.
pub fn unpack(
    archive: &mut ZipArchive<impl Read + Seek>,
    size: usize,
    mut visit: impl FnMut(&str, &[u8]),
) -> Result<(), Fault> {
    let most = ((16 << 20) + 100 * size).min(512 << 20);
    let too_large = Fault::Limit(most, "bytes, once unpacked, in a workbook of this size");
    if archive.decompressed_size().is_some_and(|claimed| claimed > most as u128) {
        return Err(too_large);
    }
    // The sizes that an archive claims may be false.
    let (mut left, mut bytes) = (most, Vec::new());
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?;
        bytes.clear();
        bytes.reserve(left.min(part.size() as usize));
        (&mut part).take(left as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
        let Some(rest) = left.checked_sub(bytes.len()) else { return Err(too_large) };
        left = rest;
        visit(&part.name().map_err(damaged)?, &bytes);
    }
    Ok(())
}

/// `.xls` and `.ods` tabs are read as full rectangles. No real cell takes less than a byte.
pub fn largest_area(size: usize) -> usize {
    (500_000 + 2 * size).min(2 * limits::SHEET_CELLS)
}
