//! `.xlsx`, `.xls` and `.ods` files to cells, through `calamine`.

mod formulas;
mod ods;
mod parts;
mod size;
mod tab;
mod whole;
mod write;

use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::XlsxFormulaMetadata::{Normal, Shared};
use calamine::{
    Data, DataRef, Dimensions, Ods, OdsError, Reader, Sheet, SheetType, Sheets, Xls, XlsError,
    XlsOptions, Xlsx, XlsxError,
};
use itertools::{Itertools, iproduct};
use quick_xml::events::Event;
use zip::ZipArchive;

use super::book::{Content, Fault};
use crate::base::limits;
use crate::diagnostic::cells::{Address, Cells};
use parts::NamedTable;
use tab::{Room, Tab};
pub use write::with_contents;

const ZIP: &[u8] = b"PK";
/// The container of `.xls` files, and of `.xlsx` files that have a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

type Book = Sheets<Cursor<Vec<u8>>>;

/// Takes a cell's row and column, its value, and its formula if it has one.
type Visit<'a> = &'a mut dyn FnMut((u32, u32), &Data, Option<&str>) -> Result<(), Fault>;

pub struct Workbook {
    book: Book,
    hints: Hints,
    room: Room,
}

/// What `calamine` does not tell of a workbook.
#[derive(Default)]
struct Hints {
    /// A program saved it without computing some of its formulas.
    lacks_results: bool,
    /// The merged cells of each tab of an `.ods` or `.xlsx` file.
    merged: Vec<Vec<Dimensions>>,
    /// The array formulas of each tab of an `.ods` file, which only their first cell holds.
    arrays: Vec<Vec<Dimensions>>,
    named_tables: Vec<NamedTable>,
}

impl Workbook {
    /// The content tells the format, since programs save one under the extension of another.
    pub fn open(bytes: Vec<u8>) -> Result<Self, Fault> {
        let (book, hints) = guarded(|| match bytes {
            _ if bytes.starts_with(ZIP) => open_zip(bytes),
            _ if bytes.starts_with(COMPOUND_FILE) => {
                Ok((open_compound_file(bytes)?, Hints::default()))
            }
            _ => Err(Fault::NoWorkbook),
        })?;
        Ok(Self { book, hints, room: Room::default() })
    }

    /// The names of its tabs, less those that hold only a chart.
    pub fn tabs(&self) -> Vec<String> {
        let tabs = self.book.sheets_metadata().iter();
        tabs.filter(|tab| tab.typ == SheetType::WorkSheet).map(|tab| tab.name.clone()).collect()
    }

    /// The tab's text, and its cells. `result` is asked for each formula that was saved without one.
    pub fn read(
        &mut self,
        name: &str,
        result: &dyn Fn(Address) -> Option<Content>,
    ) -> Result<(String, Cells), Fault> {
        let mut tab = Tab::new(name, &mut self.room);
        let (book, hints) = (&mut self.book, &self.hints);
        let merged = guarded(|| {
            each_cell(book, name, hints, false, &mut |(row, column), value, formula| {
                let at = Address { row, column };
                let is_missing = formula.is_some() && *value == Data::Empty;
                let computed = is_missing.then(|| result(at)).flatten().map(whole::data);
                tab.add(at, computed.as_ref().unwrap_or(value), formula)
            })?;
            merged_cells(book, name, hints)
        })?;
        let (text, mut cells) = tab.finish(&merged)?;
        let named = hints.named_tables.iter().filter(|table| table.tab == name);
        cells.named_tables = named.map(|table| table.range.clone()).collect();
        Ok((text, cells))
    }
}

fn open_zip(bytes: Vec<u8>) -> Result<(Book, Hints), Fault> {
    let mut archive = ZipArchive::new(Cursor::new(&bytes[..])).map_err(damaged)?;
    // Some programs spell a part's name in another letter case, or with backslashes.
    let key = |part: &str| part.to_lowercase().replace('\\', "/");
    let mut merged = HashMap::new();
    size::unpack(&mut archive, bytes.len(), |part, bytes| {
        merged.insert(key(part), parts::merged_cells(bytes));
    })?;
    let Some(content) = archive.index_for_name("content.xml") else {
        let main =
            archive.by_name("xl/workbook.xml").ok().and_then(|it| io::read_to_string(it).ok());
        let lacks_results = main.is_some_and(|xml| asks_to_be_computed(&xml));
        let named_tables = parts::named_tables(&mut archive);
        let parts = HashMap::<_, _>::from_iter(parts::tabs(&mut archive));
        let book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let of_tab = |tab: &Sheet| merged.remove(&key(parts.get(&tab.name)?));
        let merged =
            book.sheets_metadata().iter().map(of_tab).map(Option::unwrap_or_default).collect();
        let hints = Hints { lacks_results, merged, named_tables, ..Hints::default() };
        return Ok((Sheets::Xlsx(book), hints));
    };
    let hints = ods::scan(archive.by_index(content).map_err(damaged)?, bytes.len())?;
    match Ods::new(Cursor::new(bytes)) {
        Err(OdsError::Password) => Err(Fault::Encrypted),
        book => Ok((Sheets::Ods(book.map_err(damaged)?), hints)),
    }
}

/// Libraries that write formulas, and cannot compute them, leave that to whoever opens the file.
fn asks_to_be_computed(workbook_xml: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(workbook_xml);
    loop {
        match reader.read_event() {
            Ok(Event::Start(it) | Event::Empty(it)) if it.local_name().as_ref() == "calcPr" => {
                let flag = it.try_get_attribute("fullCalcOnLoad").ok().flatten();
                return flag.is_some_and(|flag| matches!(&*flag.value, "1" | "true"));
            }
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

fn open_compound_file(bytes: Vec<u8>) -> Result<Book, Fault> {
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

/// Row by row. Unless it `needs_texts`, a formula that an `.xlsx` file gives as a copy of another is `""`.
fn each_cell(
    book: &mut Book,
    name: &str,
    hints: &Hints,
    needs_texts: bool,
    visit: Visit,
) -> Result<(), Fault> {
    let Sheets::Xlsx(book) = book else { return read_rectangle(book, name, hints, visit) };
    // Finding the computed columns takes a reading of its own, which most tabs can do without.
    let (mut visited, mut has_doubt) = (0, false);
    stream(book, name, needs_texts, |at, value, formula| {
        has_doubt = hints.lacks_results && formula.is_some() && may_be_placeholder(&value);
        if !has_doubt {
            visited += 1;
            visit(at, &value.into(), formula)?;
        }
        Ok(!has_doubt)
    })?;
    if !has_doubt {
        return Ok(());
    }
    let mut computed_columns = HashSet::new();
    stream(book, name, false, |(_, column), value, formula| {
        computed_columns
            .extend((formula.is_some() && !may_be_placeholder(&value)).then_some(column));
        Ok(true)
    })?;
    let mut seen = 0;
    stream(book, name, needs_texts, |at, value, formula| {
        seen += 1;
        if seen > visited {
            let is_placeholder = formula.is_some() && !computed_columns.contains(&at.1);
            visit(at, &if is_placeholder { Data::Empty } else { value.into() }, formula)?;
        }
        Ok(true)
    })
}

/// Whether it is the 0 or `""` that may stand in for a formula's result.
fn may_be_placeholder(value: &DataRef) -> bool {
    match value {
        DataRef::Empty | DataRef::Int(0) | DataRef::Float(0.0) => true,
        DataRef::String(text) => text.is_empty(),
        _ => false,
    }
}

/// Cell by cell, so that a stray cell far from the others costs nothing. `visit` says whether to go on.
fn stream(
    book: &mut Xlsx<Cursor<Vec<u8>>>,
    name: &str,
    needs_texts: bool,
    mut visit: impl FnMut((u32, u32), DataRef, Option<&str>) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
    while needs_texts && let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        if !visit(cell.pos, cell.value, cell.formula.as_deref())? {
            break;
        }
    }
    while !needs_texts
        && let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)?
    {
        let formula = cell.formula.as_ref().map(|formula| match formula {
            Normal { formula } | Shared { formula, .. } => formula.as_str(),
            _ => "",
        });
        if !visit(cell.pos, cell.value, formula)? {
            break;
        }
    }
    Ok(())
}

/// The other formats come only as rectangles: one of values, and one of formulas.
fn read_rectangle(book: &mut Book, name: &str, hints: &Hints, visit: Visit) -> Result<(), Fault> {
    let values = book.worksheet_range(name).map_err(damaged)?;
    let formulas = book.worksheet_formula(name).map_err(damaged)?;
    let at = |start: Option<(u32, u32)>, row: usize, column: usize| {
        let (top, left) = start.unwrap_or_default();
        (top + row as u32, left + column as u32)
    };
    let of_values = values.used_cells().map(|(row, column, _)| at(values.start(), row, column));
    let of_formulas =
        formulas.used_cells().map(|(row, column, _)| at(formulas.start(), row, column));
    let mut in_arrays = HashMap::new();
    for &Dimensions { start, end } in of_tab(&hints.arrays, book, name) {
        let room = limits::SHEET_CELLS - in_arrays.len();
        in_arrays
            .extend(iproduct!(start.0..=end.0, start.1..=end.1).take(room).map(|it| (it, start)));
    }
    let no_text = Data::String(String::new());
    for position in of_values.merge(of_formulas).dedup() {
        let formula = formulas.get_value(*in_arrays.get(&position).unwrap_or(&position));
        let value = match values.get_value(position).unwrap_or(&Data::Empty) {
            // Whatever has no value here is a formula. LibreOffice saves a result of `""` so.
            Data::Empty if matches!(book, Sheets::Ods(_)) && !hints.lacks_results => &no_text,
            value => value,
        };
        visit(position, value, formula.map(String::as_str).filter(|it| !it.is_empty()))?;
    }
    Ok(())
}

fn merged_cells(book: &mut Book, name: &str, hints: &Hints) -> Result<Vec<Dimensions>, Fault> {
    match book {
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).map_err(damaged),
        book => Ok(of_tab(&hints.merged, book, name).to_vec()),
    }
}

fn of_tab<'a>(by_tab: &'a [Vec<Dimensions>], book: &Book, name: &str) -> &'a [Dimensions] {
    let index = book.sheets_metadata().iter().position(|tab| tab.name == name);
    index.and_then(|index| by_tab.get(index)).map_or(&[], Vec::as_slice)
}

/// `calamine` trusts some of the lengths in a file, and may panic on a damaged one.
fn guarded<T>(read: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("its parts do not fit")))
}

fn damaged(why: impl ToString) -> Fault {
    Fault::Damaged(why.to_string())
}
