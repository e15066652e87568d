//! Follows paths, folders and includes, and hands what it finds to the front ends.

mod collector;
mod table;
mod walk;

use std::path::PathBuf;

use collector::Collector;
use table::FrontEnds;
pub use table::{formats, game_lints};
pub use walk::is_made_by_a_tool;

use crate::diagnostic::{Report, Sources, Span};
use crate::eval::{self, Model};
use crate::files::Store;
use crate::front::{FileReader, Format, Lowered, Settings, encoding};
use crate::ir::Engine;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub engine: Option<Engine>,
    /// The format of the files that are named outright.
    pub format: Option<Format>,
    /// Whether to keep the trees that a front end can write out again.
    pub keeps_documents: bool,
    /// Whether to leave out the entities that need a name which only the game's own files could define.
    pub is_without_game: bool,
    /// Whether some number will be changed, so that workbooks' formulas are worth reading at once.
    pub expects_changes: bool,
}

#[derive(Debug)]
pub struct Loaded {
    pub sources: Sources,
    pub model: Model,
    pub report: Report,
    /// The findings that bear on no number, which only `check` tells.
    pub check_only: Report,
    /// A line for each table that was read with no rule file, on what it was taken to be.
    pub remarks: Vec<String>,
    pub workbooks: Vec<crate::front::workbook::Workbook>,
    /// By entity, the trees that a front end can write out again.
    pub documents: std::collections::HashMap<String, crate::front::Document>,
    /// The engines under which the same files could give other numbers.
    pub other_engines: Vec<Engine>,
    /// The games whose own readers an edit of these files must suit.
    pub game_engines: Vec<Engine>,
    pub is_without_game: bool,
    /// The mod that takes the changes to the mods before it.
    pub last_mod: Option<crate::front::LastMod>,
    /// Every tree that a patch could act on, if documents are kept.
    pub assets: Vec<crate::front::Document>,
    /// The files that describe a procedure, and hold no rules.
    pub procedures: Vec<crate::diagnostic::FileId>,
    /// The files and folders that were looked at, whether or not they exist.
    pub paths: Vec<PathBuf>,
}

pub fn load(store: &Store, paths: &[PathBuf], options: Options) -> Loaded {
    let Options { engine, format, keeps_documents, is_without_game, expects_changes } = options;
    let mut reader = FileReader::new(store);
    reader.expects_changes = expects_changes;
    let mut front_ends = FrontEnds::new(Settings { engine, keeps_documents });
    let mut collector = Collector::new(&mut front_ends, &mut reader);
    for path in paths {
        collector.add_path(path, format, Span::NOWHERE);
    }
    let mut lowered = front_ends.lower(&mut reader);
    let needy = reader.report.iter().filter(|it| is_without_game && it.missing.is_some());
    for name in needy.filter(|it| it.is_error()).flat_map(|error| &error.subjects) {
        lowered.rules.entities.remove(name);
    }
    let mut loaded = Loaded { is_without_game, ..finish(lowered, reader) };
    front_ends.check(&loaded.model, &mut loaded.report);
    loaded
}

/// Loads whatever `read` reads and adds to the rules, for a caller that knows what its files are.
pub fn load_with<T>(
    store: &Store,
    read: impl FnOnce(&mut FileReader, &mut crate::ir::RuleSet) -> T,
) -> (Loaded, T) {
    let mut reader = FileReader::new(store);
    let mut lowered = Lowered::default();
    let result = read(&mut reader, &mut lowered.rules);
    (finish(lowered, reader), result)
}

/// What to load for a file that is open in an editor. `None` if it is none of levelmod's.
pub fn home(store: &Store, path: &std::path::Path, text: &str) -> Option<crate::front::Home> {
    let mut reader = FileReader::new(store);
    let mut front_ends = FrontEnds::new(Settings { engine: None, keeps_documents: false });
    front_ends.iter_mut().find_map(|front_end| front_end.home(path, text, &mut reader))
}

fn finish(lowered: Lowered, reader: FileReader) -> Loaded {
    // A part of the rules would give errors for all that it lacks, and take long over them.
    let lowered = if reader.is_full { Lowered::default() } else { lowered };
    let FileReader { sources, mut report, check_only, looked_at: mut paths, .. } = reader;
    for source in sources.iter() {
        paths.extend(source.path.clone());
    }
    let model = eval::build_model(lowered.rules, &mut report);
    eval::check_words(&model, model.rules.formulas(), &mut report);
    encoding::check_loaded(&model.rules, &sources, &mut report);
    Loaded {
        model,
        sources,
        report,
        check_only,
        remarks: reader.remarks,
        workbooks: reader.workbooks,
        documents: lowered.documents,
        other_engines: lowered.other_engines,
        game_engines: lowered.game_engines,
        is_without_game: false,
        last_mod: lowered.last_mod,
        assets: lowered.assets,
        procedures: lowered.procedures,
        paths,
    }
}
