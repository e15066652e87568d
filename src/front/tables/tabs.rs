//! A workbook whose tabs become sources as they are asked for.

use std::path::Path;

use crate::diagnostic::cells::Cells;
use crate::diagnostic::{Diagnostic, FileId, Source, Span, codes, past_limit};
use crate::front::workbook::Workbook;
use crate::front::{FileReader, Total};
use crate::syntax;
use crate::syntax::book::{Fault, Position};

pub struct Tabs {
    file: syntax::workbook::Workbook,
    /// Its index among the reader's.
    workbook: usize,
    tabs: Vec<Tab>,
}

struct Tab {
    name: String,
    /// What came of reading it, once that has been tried.
    read: Option<Option<FileId>>,
}

impl Tabs {
    pub fn open(path: &Path, asked_at: Span, reader: &mut FileReader) -> Option<Self> {
        let (bytes, name) = (reader.read_bytes(path, asked_at)?, reader.name(path));
        let file = match syntax::workbook::Workbook::open(bytes.clone()) {
            Ok(file) => file,
            Err(fault) => {
                let span = asked_at.or(reader.placeholder(name.clone()));
                return reader.report.fail(error(fault, &name, span));
            }
        };
        // A formula may read a tab that no table is in, so each is a source, if with no text.
        let mut add_source = |tab: &String| {
            let (file, mut cells) = (reader.placeholder(name.clone()).file, Cells::default());
            cells.tab = Some(tab.clone());
            reader.sources[file].cells = Some(cells);
            file
        };
        let files = file.tabs().iter().map(&mut add_source).collect();
        let workbook = Workbook::new(name, path.into(), bytes, files);
        if reader.expects_changes {
            workbook.read_formulas_ahead();
        }
        reader.workbooks.push(workbook);
        let tabs = file.tabs().into_iter().map(|name| Tab { name, read: None }).collect();
        Some(Self { file, workbook: reader.workbooks.len() - 1, tabs })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.tabs.iter().map(|tab| tab.name.as_str())
    }

    pub fn read(&mut self, index: usize, reader: &mut FileReader) -> Option<FileId> {
        let (tab, workbook) = (&mut self.tabs[index], &reader.workbooks[self.workbook]);
        if let Some(read) = tab.read {
            return read;
        }
        let (name, file) = (workbook.name.clone(), workbook.tabs[index]);
        let result = |at| workbook.computed_result(Position::new(index, at));
        *tab.read.insert(match self.file.read(&tab.name, &result) {
            // It is given no path, since no edit of its text could be written back.
            Ok((text, cells)) => {
                reader.sources[file] = Source::new(name, text, encoding_rs::UTF_8);
                let count = reader.sources[file].cells.insert(cells).len();
                reader.count(file, Total::SheetCells, count)
            }
            Err(fault) => reader.report.fail(error(fault, &name, file.start())),
        })
    }
}

fn error(fault: Fault, name: &str, span: Span) -> Diagnostic {
    let (reason, help) = match fault {
        Fault::NoWorkbook => (
            "it is no workbook".into(),
            "open it in a spreadsheet program and save it as `.xlsx`; if it is text, name it `.csv`",
        ),
        Fault::Encrypted => ("it has a password".into(), "save a copy without one"),
        Fault::Damaged(why) => {
            (format!("it is damaged ({why})"), "open it in a spreadsheet program, and save it anew")
        }
        #[cfg(not(feature = "workbooks"))]
        Fault::NotBuiltIn => (
            "this build of levelmod reads no workbooks".into(),
            "turn on its feature `workbooks`, or save the tab as CSV",
        ),
        Fault::Limit(limit, of_what) => {
            let help = "delete stray cells far from the tables, or move what is not needed to another file";
            return past_limit(span, limit, of_what).help(help);
        }
    };
    codes::UNREADABLE.error(span, format_args!("`{name}` cannot be read: {reason}")).help(help)
}
