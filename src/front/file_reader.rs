//! The front ends' only way to files. Whatever cannot be read becomes a diagnostic here.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use super::encoding;
use super::workbook::Workbook;
use crate::base::limits;
use crate::diagnostic::{FileId, Name, Report, Source, Sources, Span, codes, past_limit};
use crate::files::{Entry, Pak, PakEntry, PakIndex, Store};
use crate::syntax::json::{self, Dialect};
use crate::syntax::{Node, decode};

/// A mods folder may have more paks than a process may have files open.
const MOST_OPEN_PAKS: usize = 64;

/// Reads files, and holds their texts and all that has been said of them.
///
/// A parameter `asked_at` is the span in another file that names the path, or `Span::NOWHERE`.
pub struct FileReader<'a> {
    store: &'a Store,
    pub sources: Sources,
    pub report: Report,
    /// The findings that bear on no number, which only `check` tells.
    pub check_only: Report,
    /// A line for each table that was read with no rule file, on what it was taken to be.
    pub remarks: Vec<String>,
    /// The files and folders that were looked at, whether or not they exist.
    pub looked_at: Vec<PathBuf>,
    pub workbooks: Vec<Workbook>,
    /// Their formulas will be needed.
    pub expects_changes: bool,
    /// How much of each [`Total`] has been read.
    totals: [usize; 3],
    /// One of those is past its limit, so nothing more is read.
    pub is_full: bool,
    loaded: HashSet<PathBuf>,
    open_paks: HashMap<PathBuf, Pak>,
}

/// What all the files of a project together may have only so much of.
#[derive(Clone, Copy)]
pub enum Total {
    Bytes,
    RuleBytes,
    SheetCells,
}

impl<'a> FileReader<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self {
            store,
            sources: Sources::default(),
            report: Report::default(),
            check_only: Report::default(),
            remarks: Vec::new(),
            looked_at: Vec::new(),
            workbooks: Vec::new(),
            expects_changes: false,
            totals: [0; 3],
            is_full: false,
            loaded: HashSet::new(),
            open_paks: HashMap::new(),
        }
    }

    /// Counts what the file adds to a total, and gives the file unless that is too much.
    pub fn count(&mut self, file: FileId, total: Total, amount: usize) -> Option<FileId> {
        let (limit, of_what) = match total {
            Total::Bytes => (limits::TOTAL_BYTES, "bytes in all files"),
            Total::RuleBytes => (limits::TOTAL_RULE_BYTES, "bytes in all rule files"),
            Total::SheetCells => (limits::TOTAL_SHEET_CELLS, "cells in all sheets"),
        };
        self.totals[total as usize] += amount;
        if self.totals[total as usize] > limit && !std::mem::replace(&mut self.is_full, true) {
            self.report
                .add(past_limit(file.start(), limit, of_what).help("load fewer files at once"));
        }
        (!self.is_full).then_some(file)
    }

    /// What messages call the file.
    pub fn name(&self, path: &Path) -> String {
        self.store.name(path)
    }

    /// A key that is equal for all the paths that lead to the same file.
    pub fn identity(&self, path: &Path) -> PathBuf {
        self.store.identity(path)
    }

    /// Marks the path as loaded, and says whether it is so for the first time.
    pub fn mark_loaded(&mut self, path: &Path) -> bool {
        self.loaded.insert(self.identity(path))
    }

    /// Keeps output from overwriting a file, even if it is never read.
    pub fn mark_input(&self, path: &Path) {
        self.store.inputs.add(path);
    }

    /// What lies at a path that need not exist.
    pub fn entry(&self, path: &Path) -> Option<Entry> {
        self.store.entry(path).ok()
    }

    /// What lies at a path that must exist.
    pub fn required_entry(&mut self, path: &Path, asked_at: Span) -> Option<Entry> {
        self.looked_at.push(path.into());
        let entry = match self.store.entry(path) {
            // Only the caller may name one, since it may never end.
            Ok(Entry::Stream) if asked_at != Span::NOWHERE => {
                Err(io::Error::other("it is a pipe or a device"))
            }
            entry => entry,
        };
        if entry.is_err() {
            self.mark_input(path);
        }
        self.or_report(entry, self.name(path), asked_at)
    }

    /// A folder's entries, sorted by name, less what editors and version control leave about.
    pub fn list(&mut self, folder: &Path) -> Vec<(PathBuf, Entry)> {
        let mut entries = self.list_all(folder);
        entries.retain(|(name, _)| !name.to_string_lossy().starts_with(['.', '~']));
        entries
    }

    /// A folder's entries, sorted by name.
    pub fn list_all(&mut self, folder: &Path) -> Vec<(PathBuf, Entry)> {
        self.looked_at.push(folder.into());
        let listed = self.or_report(self.store.list(folder), self.name(folder), Span::NOWHERE);
        listed.unwrap_or_default()
    }

    pub fn read(&mut self, path: &Path, asked_at: Span) -> Option<FileId> {
        self.read_in(None, path, asked_at)
    }

    /// Reads a file for which a rule file may have named an encoding.
    pub fn read_in(
        &mut self,
        named: Option<&'static Encoding>,
        path: &Path,
        asked_at: Span,
    ) -> Option<FileId> {
        let bytes = self.read_bytes(path, asked_at)?;
        let file = self.add_source(self.decode(path, bytes, named))?;
        if self.store.is_on_disk(path) {
            self.sources[file].path = Some(path.into());
        }
        Some(file)
    }

    pub fn read_bytes(&mut self, path: &Path, asked_at: Span) -> Option<Vec<u8>> {
        if self.is_full {
            return None;
        }
        self.or_report(self.store.read(path), self.name(path), asked_at)
    }

    /// The text of an ordinary file whose faults are not to be reported.
    pub fn read_quietly(&self, path: &Path) -> Option<String> {
        if self.entry(path)? != Entry::File {
            return None;
        }
        Some(self.decode(path, self.store.read(path).ok()?, None).text)
    }

    /// Reads a file only to see whether it holds rules.
    pub fn peek(&mut self, path: &Path) -> Option<String> {
        self.looked_at.push(path.into());
        let bytes = self.store.peek(path);
        if bytes.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::FileTooLarge) {
            let span = self.placeholder(self.name(path));
            let note = codes::LIMIT.note(span, "this file is too large to be searched for rules");
            return self.report.fail(note.help("that is as it should be for a generated file"));
        }
        let bytes = self.or_report(bytes, self.name(path), Span::NOWHERE)?;
        Some(self.decode(path, bytes, None).text)
    }

    /// The file's own word on its encoding comes first, then a rule file's, then the caller's.
    fn decode(&self, path: &Path, bytes: Vec<u8>, named: Option<&'static Encoding>) -> Source {
        let encoding = if self.store.is_text(path) {
            None
        } else {
            decode::stated_encoding(&bytes).or(named).or(self.store.encoding)
        };
        Source::decode(self.name(path), bytes, encoding.unwrap_or(UTF_8))
    }

    pub fn pak_index(&mut self, path: &Path, asked_at: Span) -> Option<PakIndex> {
        self.looked_at.push(path.into());
        let index = self.pak(path).and_then(Pak::index);
        self.or_report(index, self.name(path), asked_at)
    }

    pub fn read_packed(&mut self, pak: &Path, entry: &PakEntry, name: String) -> Option<FileId> {
        let bytes = self.pak(pak).and_then(|pak| pak.read(entry));
        let bytes = self.or_report(bytes, name.clone(), Span::NOWHERE)?;
        let mut source = self.decode(pak, bytes, None);
        source.name = name;
        self.add_source(source)
    }

    fn pak(&mut self, path: &Path) -> io::Result<&mut Pak> {
        let pak = match self.open_paks.remove(path) {
            Some(pak) => pak,
            None => Pak::new(self.store.open(path)?),
        };
        if self.open_paks.len() == MOST_OPEN_PAKS {
            self.open_paks.clear();
        }
        Ok(self.open_paks.entry(path.into()).or_insert(pak))
    }

    /// Runs `read`, and keeps what it reports for `check` alone.
    pub fn for_check_only<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.report, &mut self.check_only);
        let result = read(self);
        std::mem::swap(&mut self.report, &mut self.check_only);
        result
    }

    /// Runs `read`, and forgets what it read and reported.
    pub fn on_trial<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (report, count) = (std::mem::take(&mut self.report), self.sources.iter().count());
        let totals = (self.totals, self.is_full);
        let result = read(self);
        (self.report, (self.totals, self.is_full)) = (report, totals);
        self.sources.truncate(count);
        result
    }

    pub fn parse_json(&mut self, file: FileId, dialect: Dialect) -> Option<Node> {
        self.report.extend(encoding::not_utf8(file, dialect.game(), &self.sources));
        json::parse(&self.sources[file].text, file, dialect, &mut self.report)
    }

    /// A span for what is said of a file, or a folder, whose text is not at hand.
    pub fn placeholder(&mut self, name: String) -> Span {
        self.sources.add(Source::new(name, String::new(), UTF_8)).start()
    }

    pub fn report_unknown_format(&mut self, file: FileId, help: &str) {
        let message = "this is no kind of file that levelmod reads";
        self.report.add(codes::UNKNOWN_FORMAT.error(file.start(), message).help(help));
    }

    pub fn add_source(&mut self, source: Source) -> Option<FileId> {
        if source.text.chars().take(8).any(|it| it.is_control() && !it.is_whitespace()) {
            let message = format!("this is not text in {}", source.encoding.name());
            let help = "save it as UTF-8, or name its encoding, as in `--encoding utf-16le`; \
                give a workbook its usual extension, and unpack an archive";
            let span = self.placeholder(source.name);
            return self.report.fail(codes::ENCODING.error(span, message).help(help));
        }
        let (bytes, file) = (source.text.len(), (!self.is_full).then(|| self.sources.add(source))?);
        self.count(file, Total::Bytes, bytes)
    }

    /// Gives what was read, or else reports that the file called `name` cannot be.
    fn or_report<T>(&mut self, result: io::Result<T>, name: String, asked_at: Span) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let is_named_by_file = asked_at != Span::NOWHERE;
        let span = if is_named_by_file { asked_at } else { self.placeholder(name.clone()) };
        if error.kind() == io::ErrorKind::FileTooLarge {
            return self.report.fail(past_limit(span, limits::FILE_BYTES >> 20, "MiB in a file"));
        }
        let (reason, help) = reason_and_help(&error, is_named_by_file);
        let message = format!("`{name}` cannot be read: {reason}");
        self.report.fail(codes::UNREADABLE.error(span, message).help(help))
    }
}

fn reason_and_help(error: &io::Error, is_named_by_file: bool) -> (String, &'static str) {
    match error.kind() {
        io::ErrorKind::NotFound if error.raw_os_error().is_none() => {
            (error.to_string(), "check the path's spelling")
        }
        io::ErrorKind::NotFound if is_named_by_file => (
            "it does not exist".into(),
            "a path here starts at the folder of the file that gives it",
        ),
        io::ErrorKind::NotFound => ("it does not exist".into(), "check the path's spelling"),
        io::ErrorKind::InvalidData => {
            (error.to_string(), "download or pack it again, or name its unpacked folder")
        }
        _ => (
            error.to_string(),
            "check that it is an ordinary file that you may read, and that no program has locked it",
        ),
    }
}

/// Where a path leads that is written in the file at `file`.
pub fn path_beside(file: &Path, written: &Name) -> PathBuf {
    // A backslash is what a path has on Windows, and the file should open anywhere.
    file.with_file_name("").join(written.text.replace('\\', "/"))
}
