//! Bytes to sources, with a diagnostic for each way in which that can go wrong.

use std::io;
use std::path::Path;

use encoding_rs::UTF_8;

use super::{Store, encoding};
use crate::base::limits;
use crate::diagnostic::{FileId, Report, Source, Sources, Span, codes, past_limit};
use crate::syntax::json::{self, Dialect};
use crate::syntax::{Node, decode};

/// Everything that has been read so far, and all that has been said of it.
pub struct Texts<'a> {
    pub store: &'a Store,
    pub sources: Sources,
    pub report: Report,
}

impl<'a> Texts<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, sources: Sources::default(), report: Report::default() }
    }

    /// `asked_at` is the place that names the file, if another file does.
    pub fn read(&mut self, path: &Path, asked_at: Span) -> Option<FileId> {
        let file = self.add(self.store.name(path), self.store.read(path), asked_at)?;
        self.sources[file].path = self.store.is_on_disk(path).then(|| path.into());
        Some(file)
    }

    pub fn add(
        &mut self,
        name: String,
        bytes: io::Result<Vec<u8>>,
        asked_at: Span,
    ) -> Option<FileId> {
        let (text, encoding) = match bytes {
            Ok(bytes) => decode::decode(bytes),
            Err(error) => return self.unreadable(name, &error, asked_at),
        };
        let is_binary = text.chars().take(8).any(|it| it.is_control() && !it.is_whitespace());
        if is_binary {
            let error = codes::ENCODING
                .error(self.placeholder(name), "this is not text in UTF-8, UTF-16 or Windows-1252");
            return self.report.fail(
                error.help("save it as UTF-8; export a workbook as CSV, and unpack an archive"),
            );
        }
        Some(self.sources.add(Source::new(name, text, encoding)))
    }

    pub fn unreadable<T>(&mut self, name: String, error: &io::Error, asked_at: Span) -> Option<T> {
        let span =
            if asked_at == Span::NOWHERE { self.placeholder(name.clone()) } else { asked_at };
        let (reason, help) = match error.kind() {
            io::ErrorKind::FileTooLarge => {
                return self.report.fail(past_limit(
                    span,
                    limits::FILE_BYTES >> 20,
                    "MiB in a file",
                ));
            }
            io::ErrorKind::NotFound if error.raw_os_error().is_none() => {
                (error.to_string(), "check the path's spelling")
            }
            io::ErrorKind::NotFound if asked_at == Span::NOWHERE => {
                ("it does not exist".into(), "check the path's spelling")
            }
            io::ErrorKind::NotFound => (
                "it does not exist".into(),
                "a path here starts at the folder of the file that gives it",
            ),
            io::ErrorKind::InvalidData => {
                (error.to_string(), "download or pack it again, or name its unpacked folder")
            }
            _ => (error.to_string(), "check that it is an ordinary file, and that you may read it"),
        };
        self.report.fail(
            codes::UNREADABLE
                .error(span, format_args!("`{name}` cannot be read: {reason}"))
                .help(help),
        )
    }

    /// A place for what is said of a file, or a folder, whose text is not at hand.
    pub fn placeholder(&mut self, name: String) -> Span {
        self.sources.add(Source::new(name, String::new(), UTF_8)).start()
    }

    pub fn json(&mut self, file: FileId, dialect: Dialect) -> Option<Node> {
        let source = &self.sources[file];
        self.report.extend(encoding::not_utf8(source, file, dialect.game()));
        json::parse(&source.text, file, dialect, &mut self.report)
    }
}
