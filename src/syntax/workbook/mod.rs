//! `.xlsx`, `.xls` and `.ods` files to cells, through `calamine`.

mod size;
mod tab;

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{
    Data, Ods, OdsError, Reader, SheetType, Sheets, Xls, XlsError, XlsOptions, Xlsx, XlsxError,
};
use itertools::Itertools;
use zip::ZipArchive;

use crate::diagnostic::cells::Cells;
use tab::{Room, Tab};

const ZIP: &[u8] = b"PK";
/// The container of `.xls` files, and of `.xlsx` files that have a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Workbook {
    book: Sheets<Cursor<Vec<u8>>>,
    room: Room,
}

/// Why a workbook cannot be read.
pub enum Fault {
    NoWorkbook,
    Encrypted,
    Damaged(String),
    /// A limit, and what it counts.
    Limit(usize, &'static str),
}

impl Workbook {
    /// The content tells the format, since programs save one under the extension of another.
    pub fn open(bytes: Vec<u8>) -> Result<Self, Fault> {
        let book = guarded(|| match bytes {
            _ if bytes.starts_with(ZIP) => open_zip(bytes),
            _ if bytes.starts_with(COMPOUND_FILE) => open_compound_file(bytes),
            _ => Err(Fault::NoWorkbook),
        })?;
        Ok(Self { book, room: Room::default() })
    }

    /// The names of its tabs, less those that hold only a chart.
    pub fn tabs(&self) -> Vec<String> {
        let tabs = self.book.sheets_metadata().iter();
        tabs.filter(|tab| tab.typ == SheetType::WorkSheet).map(|tab| tab.name.clone()).collect()
    }

    /// The tab's text, and its cells.
    pub fn read(&mut self, name: &str) -> Result<(String, Cells), Fault> {
        let mut tab = Tab::new(name, &mut self.room);
        guarded(|| match &mut self.book {
            Sheets::Xlsx(book) => read_stream(book, name, &mut tab),
            book => read_rectangle(book, name, &mut tab),
        })?;
        Ok(tab.finish())
    }
}

fn open_zip(bytes: Vec<u8>) -> Result<Sheets<Cursor<Vec<u8>>>, Fault> {
    let mut archive = ZipArchive::new(Cursor::new(&bytes[..])).map_err(damaged)?;
    size::check_unpacked(&mut archive, bytes.len())?;
    let Some(content) = archive.index_for_name("content.xml") else {
        return Xlsx::new(Cursor::new(bytes)).map(Sheets::Xlsx).map_err(damaged);
    };
    size::check_repeats(archive.by_index(content).map_err(damaged)?, bytes.len())?;
    match Ods::new(Cursor::new(bytes)) {
        Err(OdsError::Password) => Err(Fault::Encrypted),
        book => book.map(Sheets::Ods).map_err(damaged),
    }
}

fn open_compound_file(bytes: Vec<u8>) -> Result<Sheets<Cursor<Vec<u8>>>, Fault> {
    if matches!(Xlsx::new(Cursor::new(&bytes[..])), Err(XlsxError::Password)) {
        return Err(Fault::Encrypted);
    }
    let mut options = XlsOptions::default();
    options.max_cells = size::largest_area(bytes.len());
    match Xls::new_with_options(Cursor::new(bytes), options) {
        Err(XlsError::Password) => Err(Fault::Encrypted),
        Err(XlsError::CellLimitExceeded { max, .. }) => Err(Fault::Limit(max, size::AREA)),
        book => book.map(Sheets::Xls).map_err(damaged),
    }
}

/// Cell by cell, so that a stray cell far from the others costs nothing.
fn read_stream(book: &mut Xlsx<Cursor<Vec<u8>>>, name: &str, tab: &mut Tab) -> Result<(), Fault> {
    let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        tab.add(cell.pos, &Data::from(cell.value), cell.formula.is_some())?;
    }
    Ok(())
}

/// The other formats come only as rectangles: one of values, and one of formulas.
fn read_rectangle(
    book: &mut Sheets<Cursor<Vec<u8>>>,
    name: &str,
    tab: &mut Tab,
) -> Result<(), Fault> {
    let values = book.worksheet_range(name).map_err(damaged)?;
    let formulas = book.worksheet_formula(name).map_err(damaged)?;
    let at = |start: Option<(u32, u32)>, row: usize, column: usize| {
        let (top, left) = start.unwrap_or_default();
        (top + row as u32, left + column as u32)
    };
    let of_values = values.used_cells().map(|(row, column, _)| at(values.start(), row, column));
    let of_formulas =
        formulas.used_cells().map(|(row, column, _)| at(formulas.start(), row, column));
    for position in of_values.merge(of_formulas).dedup() {
        // Whatever has no value here has come from the formulas.
        tab.add(position, values.get_value(position).unwrap_or(&Data::Empty), true)?;
    }
    Ok(())
}

/// `calamine` trusts some of the lengths in a file, and may panic on a damaged one.
fn guarded<T>(read: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("its parts do not fit")))
}

fn damaged(why: impl ToString) -> Fault {
    Fault::Damaged(why.to_string())
}
