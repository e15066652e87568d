//! What loading asks of a front end, and what it gets back.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_reader::FileReader;
use crate::diagnostic::{FileId, Name, Report, Source, Span};
use crate::eval::Model;
use crate::files::Entry;
use crate::ir::{Engine, Grid, Named, RuleSet};
use crate::syntax::Node;

/// A front end takes its files as loading comes upon them, and then lowers them all at once.
pub trait FrontEnd {
    /// Takes a named path without having it read as text, and says whether it did.
    fn take_path(&mut self, _path: &Path, _asked_at: Span, _reader: &mut FileReader) -> bool {
        false
    }

    /// The format of a file that was named outright, and so must be something.
    fn tell_named(&self, extension: &str, text: &str) -> Option<(Format, Evidence)>;

    /// Whether files with this extension are worth reading when they are found in a folder.
    fn searches(&self, _extension: &str) -> bool {
        false
    }

    /// The format of such a file, which may well be none of levelmod's business.
    fn tell_found(&self, _extension: &str, _text: &str) -> Option<Format> {
        None
    }

    /// Is offered each file that has one of its formats.
    fn take_file(
        &mut self,
        path: &Path,
        file: FileId,
        format: Format,
        reader: &mut FileReader,
    ) -> Taken;

    /// Finishes the latest file that was [`Taken::WithIncludes`], now that those are loaded.
    fn after_includes(&mut self, _reader: &mut FileReader) {}

    /// Takes a folder that the search has come to, and says whether it did. It removes from
    /// `entries` whatever is to be searched no further.
    fn take_folder(
        &mut self,
        _folder: &Path,
        _entries: &mut Vec<(PathBuf, Entry)>,
        _reader: &mut FileReader,
    ) -> bool {
        false
    }

    /// Extensions that nobody should search for under this named folder.
    fn unsearched(&self, _folder: &Path, _reader: &FileReader) -> &'static [&'static str] {
        &[]
    }

    /// Takes what it knows by name among the files under a named folder, once the search is over.
    /// Says whether the folder had anything of its own.
    fn take_tree(&mut self, _folder: &Path, _files: &[PathBuf], _reader: &mut FileReader) -> bool {
        false
    }

    /// What to load for a file that is open in an editor, if that is plainly one of its own.
    fn home(&self, path: &Path, text: &str, reader: &mut FileReader) -> Option<Home>;

    /// Adds what it has taken to the rules. It is called once, even if nothing was taken.
    fn lower(&mut self, lowered: &mut Lowered, reader: &mut FileReader);

    /// Reports what shows only once the rules of every front end are together.
    fn check(&self, _model: &Model, _report: &mut Report) {}
}

/// A kind of file, by the word that `--from` takes for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format(pub &'static str);

/// What tells a file's format, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Only that it could be.
    Guess,
    Keys,
    /// How the text starts.
    Opening,
    Extension,
}

pub struct Home {
    /// The file itself, or a folder around it.
    pub path: PathBuf,
    /// Whether it builds on a game's assets, which are then loaded first.
    pub is_mod: bool,
}

pub enum Taken {
    No,
    Yes,
    /// The file names these paths, which are to be loaded first.
    WithIncludes(Vec<Name>),
}

/// What the caller asks of every front end.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub engine: Option<Engine>,
    pub keeps_documents: bool,
}

/// What the front ends have made so far.
#[derive(Default)]
pub struct Lowered {
    pub rules: RuleSet,
    pub documents: HashMap<String, Document>,
    pub assets: Vec<Document>,
    pub last_mod: Option<LastMod>,
    pub other_engines: Vec<Engine>,
    pub game_engines: Vec<Engine>,
    /// Grids under names that levelmod has made up, which so yield to the rules' own.
    pub game_grids: Named<Option<Arc<Grid>>>,
    /// The files that describe a search and hold no rules, which `convert` must leave out.
    pub procedures: Vec<FileId>,
}

/// The tree that an entity was read from, after any patches.
#[derive(Debug, PartialEq)]
pub struct Document {
    pub root: Node,
    /// Its path within its mod.
    pub path: String,
    pub is_patched: bool,
    /// The patch that the last mod has for it.
    pub own_patch: Option<FileId>,
}

/// The last of some mods that lie on top of each other. Only its files are edited.
#[derive(Debug)]
pub struct LastMod {
    /// The very name that its files have as their source. `None` for a file that lies in no mod.
    pub name: Option<Arc<str>>,
    /// `None` if it is no folder.
    pub folder: Option<PathBuf>,
}

impl LastMod {
    /// Whether the file is that of a mod before it.
    pub fn lies_over(&self, file: &Source) -> bool {
        let is_own = |source| self.name.as_ref().is_some_and(|name| Arc::ptr_eq(name, source));
        file.asset_source.as_ref().is_some_and(|source| !is_own(source))
    }
}
