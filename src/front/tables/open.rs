//! Opens each file and each tab once, however many tables are read from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::entry::Location;
use super::heading::Reference;
use super::locate;
use super::records::{self, Records};
use super::table::Placement;
use super::tabs::Tabs;
use crate::base::words;
use crate::diagnostic::cells::{Cells, Header, Sheet};
use crate::diagnostic::{Diagnostic, FileId, Name, Span, codes};
use crate::files;
use crate::front::{FileReader, Format, Total, data_file};
use crate::syntax::{Node, csv};

/// A workbook, or a file of delimited text.
pub fn is_spreadsheet(path: &Path) -> bool {
    is_workbook(path) || is_delimited(&files::extension(path))
}

pub fn is_delimited(extension: &str) -> bool {
    matches!(extension, "csv" | "tsv")
}

pub fn is_workbook(path: &Path) -> bool {
    matches!(&*files::extension(path), "xlsx" | "xlsm" | "xls" | "ods")
}

#[derive(Default)]
pub struct Opened {
    /// By identity. One that could not be read, which has been reported, is `None`.
    files: HashMap<PathBuf, Option<File>>,
    /// The texts that loading has read already.
    adopted: HashMap<PathBuf, (FileId, Format)>,
    /// Those that entries name for their files, and where.
    encodings: HashMap<PathBuf, (&'static Encoding, Span)>,
}

enum File {
    Text(FileId),
    Data(FileId, Node),
    Workbook(Box<Tabs>),
}

impl Opened {
    pub fn adopt(&mut self, path: &Path, file: Option<(FileId, Format)>, reader: &FileReader) {
        self.adopted.extend(file.map(|file| (reader.identity(path), file)));
    }

    /// A file is decoded once, so what one entry says of it holds for all.
    pub fn note_encoding(&mut self, location: &Location, reader: &mut FileReader) {
        let Some((encoding, span)) = location.encoding else { return };
        let noted = self.encodings.entry(reader.identity(&location.path));
        let &mut (first, first_span) = noted.or_insert((encoding, span));
        if first != encoding {
            let message = format!("`{}` is given two encodings", location.file);
            let error = codes::ENCODING.error(span, message).label(first_span, "the other");
            reader.report.add(error.help("remove the wrong one"));
        }
    }

    pub fn is_used(&self, path: &Path, reader: &FileReader) -> bool {
        self.files.contains_key(&reader.identity(path))
    }

    /// Finds the table that has these headings.
    pub fn locate(
        &mut self,
        location: &Location,
        headings: &[Name],
        reader: &mut FileReader,
    ) -> Option<Placement> {
        let file = self.open(location, reader)?;
        if let Some(error) = misplaced_key(file, location) {
            return reader.report.fail(error);
        }
        let file = match file {
            &mut File::Text(file) => split_into_cells(file, location, headings, reader)?,
            File::Data(file, root) => {
                return locate_records(*file, root, location, headings, reader);
            }
            File::Workbook(tabs) => choose_tab(tabs, location, reader)?,
        };
        let found = locate::find(reader.sources.sheet(file)?, location, headings);
        let placement = reader.report.take(found)?;
        if location.header > 0 && !location.across {
            let header = Header { row: placement.header, columns: placement.area.columns.clone() };
            reader.sources[file].cells.as_mut()?.headers.push(header);
        }
        Some(placement)
    }

    /// The tables of a data file. `None` for a sheet, and for a file that cannot be read.
    pub fn all_records(
        &mut self,
        location: &Location,
        reader: &mut FileReader,
    ) -> Option<(FileId, Vec<Records>)> {
        let File::Data(file, root) = self.open(location, reader)? else { return None };
        Some((*file, reader.report.take(records::tables(root, &reader.sources[*file].text))?))
    }

    /// The file's one sheet, or each tab of it that has cells.
    pub fn all_sheets(&mut self, location: &Location, reader: &mut FileReader) -> Vec<FileId> {
        match self.open(location, reader) {
            Some(&mut File::Text(file)) => {
                Vec::from_iter(split_into_cells(file, location, &[], reader))
            }
            Some(File::Workbook(tabs)) => filled_tabs(tabs, reader),
            Some(File::Data(..)) | None => Vec::new(),
        }
    }

    fn open(&mut self, location: &Location, reader: &mut FileReader) -> Option<&mut File> {
        let (path, asked_at) = (&location.path, location.file.span);
        let identity = reader.identity(path);
        let encoding = self.encodings.get(&identity).map(|&(encoding, _)| encoding);
        let (adopted, told) = self.adopted.get(&identity).copied().unzip();
        let read = || {
            let file = match adopted.filter(|_| encoding.is_none()) {
                Some(file) => file,
                None => {
                    reader.required_entry(path, asked_at)?;
                    if is_workbook(path) {
                        return Some(File::Workbook(Tabs::open(path, asked_at, reader)?.into()));
                    }
                    reader.read_in(encoding, path, asked_at)?
                }
            };
            let extension = files::extension(path);
            // Games give their JSON all kinds of extensions.
            let is_json = location.at.is_some() && !is_delimited(&extension);
            let format = data_file::format_of(told.map_or(&extension, |format| format.0));
            Some(match format.or(is_json.then_some(data_file::JSON)) {
                Some(format) => File::Data(file, data_file::parse(file, format, reader)?),
                None => File::Text(file),
            })
        };
        self.files.entry(identity).or_insert_with(read).as_mut()
    }
}

/// The error for a key that only another kind of file takes.
fn misplaced_key(file: &File, location: &Location) -> Option<Diagnostic> {
    let (key, message, help) = match (file, &location.tab, &location.at) {
        (File::Text(_), Some(tab), _) => (tab, "a CSV file has no tabs", "leave the tab out"),
        (File::Data(..), Some(tab), _) => {
            (tab, "a data file has no tabs", "give the path to its records with `at`")
        }
        (File::Text(_) | File::Workbook(_), _, Some(at)) => (
            at,
            "only JSON, YAML and TOML have paths",
            "say where the table is with `tab` or `range`",
        ),
        _ => return None,
    };
    Some(codes::SHEET.error(key.span, message).help(help))
}

fn locate_records(
    file: FileId,
    root: &Node,
    location: &Location,
    headings: &[Name],
    reader: &mut FileReader,
) -> Option<Placement> {
    let (text, report) = (&reader.sources[file].text, &mut reader.report);
    let cells = records::cells(root, location, text, report);
    let cells = report.take(cells)?;
    let mut placement =
        report.take(locate::find(Sheet { file, text, cells: &cells }, location, headings))?;
    reader.count(file, Total::SheetCells, cells.len())?;
    placement.cells.get_or_insert(cells);
    Some(placement)
}

fn choose_tab(tabs: &mut Tabs, location: &Location, reader: &mut FileReader) -> Option<FileId> {
    let Some(Name { text, span }) = &location.tab else {
        let filled = filled_tabs(tabs, reader);
        if let [only] = filled[..] {
            return Some(only);
        }
        let message =
            format!("`{}` has {} with cells", location.file, words::count(filled.len(), "tab"));
        let help = format!("name one with `tab`: {}", words::list(tabs.names()));
        return reader.report.fail(codes::SHEET.error(location.file.span, message).help(help));
    };
    let is_like = |name: &str| name.trim().to_lowercase() == text.trim().to_lowercase();
    let index =
        tabs.names().position(|name| name == text).or_else(|| tabs.names().position(is_like));
    match index {
        Some(index) => tabs.read(index, reader),
        None => {
            let error =
                codes::SHEET.error(*span, format_args!("`{}` has no tab `{text}`", location.file));
            reader.report.fail(error.help(words::suggest(text, tabs.names())))
        }
    }
}

fn filled_tabs(tabs: &mut Tabs, reader: &mut FileReader) -> Vec<FileId> {
    let mut filled = Vec::new();
    for index in 0..tabs.names().count() {
        filled
            .extend(tabs.read(index, reader).filter(|&file| !reader.sources[file].text.is_empty()));
    }
    filled
}

/// Gives a CSV file its cells, unless an earlier table has.
fn split_into_cells(
    file: FileId,
    location: &Location,
    headings: &[Name],
    reader: &mut FileReader,
) -> Option<FileId> {
    if reader.sources[file].cells.is_none() {
        let cells = by_best_delimiter(&reader.sources[file].text, file, location, headings);
        let count = reader.sources[file].cells.insert(reader.report.take(cells)?).len();
        return reader.count(file, Total::SheetCells, count);
    }
    Some(file)
}

/// The first delimiter that gives a header with all of `headings`, or else the one that splits the
/// most rows. Of two that split as many, the comma loses, since it also stands in numbers.
fn by_best_delimiter(
    text: &str,
    file: FileId,
    location: &Location,
    headings: &[Name],
) -> Result<Cells, Box<Diagnostic>> {
    // A heading such as `B:B` is found whatever the delimiter.
    let has_spelt = headings.iter().any(|heading| Reference::parse(&heading.text).is_none());
    let (mut best, mut most_rows) = (None, 0);
    for delimiter in csv::DELIMITERS.into_iter().filter(|&it| it == ',' || text.contains(it)) {
        let parsed = csv::parse(text, file, delimiter)?;
        let sheet = Sheet { file, text, cells: &parsed.0 };
        let is_empty = sheet.rows().next().is_none();
        if is_empty || has_spelt && locate::find(sheet, location, headings).is_ok() {
            best = Some(parsed);
            break;
        }
        let split_rows = sheet.rows().filter(|row| row.filled().nth(1).is_some()).count();
        if best.is_none() || split_rows >= most_rows.max(1) {
            (best, most_rows) = (Some(parsed), split_rows);
        }
    }
    let (cells, fault) = best.unwrap_or_default();
    fault.map_or(Ok(cells), |fault| Err(fault.into()))
}
