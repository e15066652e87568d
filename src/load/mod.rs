//! Follows paths, folders and includes, and hands what it finds to the front ends.

mod collector;
mod table;
mod walk;

use std::collections::HashMap;
use std::path::PathBuf;

use collector::Collector;
use table::FrontEnds;
pub use table::{formats, game_lints};

use crate::diagnostic::{FileId, Report, Sources, Span};
use crate::eval::Model;
use crate::files::Store;
use crate::front::{Document, FileReader, Format, Lowered, Settings};
use crate::ir::{Engine, RuleSet};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub engine: Option<Engine>,
    /// The format of the files that are named outright: one of [`formats`].
    pub format: Option<Format>,
    /// Whether to fill [`Loaded::documents`].
    pub keeps_documents: bool,
}

#[derive(Debug)]
pub struct Loaded {
    pub sources: Sources,
    pub model: Model,
    pub report: Report,
    /// By entity, the trees that a front end can write out again.
    pub documents: HashMap<String, Document>,
    /// The engines under which the same files could give other numbers.
    pub other_engines: Vec<Engine>,
    /// The files that describe a procedure, and hold no rules.
    pub procedures: Vec<FileId>,
    /// The files and folders that were looked at, whether or not they exist.
    pub paths: Vec<PathBuf>,
}

pub fn load(store: &Store, paths: &[PathBuf], options: Options) -> Loaded {
    let Options { engine, format, keeps_documents } = options;
    let mut reader = FileReader::new(store);
    let mut front_ends = FrontEnds::new(Settings { engine, keeps_documents });
    let mut collector = Collector::new(&mut front_ends, &mut reader);
    for path in paths {
        collector.add_path(path, format, Span::NOWHERE);
    }
    let lowered = front_ends.lower(&mut reader);
    let mut loaded = finish(lowered, reader);
    front_ends.check(&loaded.model, &mut loaded.report);
    loaded
}

/// Loads whatever `read` reads and adds to the rules, for a caller that knows what its files are.
pub fn load_with<T>(
    store: &Store,
    read: impl FnOnce(&mut FileReader, &mut RuleSet) -> T,
) -> (Loaded, T) {
    let mut reader = FileReader::new(store);
    let mut lowered = Lowered::default();
    let result = read(&mut reader, &mut lowered.rules);
    (finish(lowered, reader), result)
}

fn finish(lowered: Lowered, reader: FileReader) -> Loaded {
    let Lowered { rules, documents, other_engines, procedures } = lowered;
    let FileReader { sources, mut report, looked_at: mut paths, .. } = reader;
    for source in sources.iter() {
        paths.extend(source.path.clone());
    }
    let model = Model::new(rules, &mut report);
    Loaded { sources, model, report, documents, other_engines, procedures, paths }
}
