//! The files that are open, and the latest revision of each project that they are in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{mem, thread};

use gen_lsp_types as lsp;
use itertools::Itertools;
use lsp::TextDocumentContentChangeEvent as Change;
use url::Url;

use super::checker::Revision;
use super::lines::Lines;
use crate::analysis::CheckOptions;
use crate::analysis::editor::{Snapshot, Workspace};
use crate::diagnostic::{FileId, Span};
use crate::files;

#[derive(Default)]
pub struct Documents {
    pub workspace: Workspace,
    /// How the editor calls each open file, and the version of its text.
    open: BTreeMap<PathBuf, (lsp::Uri, i32)>,
    /// By the paths that are loaded.
    revisions: HashMap<Vec<PathBuf>, Arc<Revision>>,
    /// Freeing them can wait until their successors' findings are out.
    retired: Vec<Arc<Revision>>,
    /// The paths that the checked revisions have looked at.
    loaded_paths: HashSet<PathBuf>,
    needs_search: bool,
    pub is_search_cut_short: bool,
}

/// A text that is in no file yet gets a path that no file has.
pub fn path_of(uri: &lsp::Uri) -> PathBuf {
    let path = Url::parse(&uri.0)
        .ok()
        .filter(|url| url.scheme() == "file")
        .and_then(|url| url.to_file_path().ok());
    files::absolute(&path.unwrap_or_else(|| uri.0.replace(['/', '.', ':'], "_").into()))
}

impl Documents {
    pub fn open(
        &mut self,
        lsp::TextDocumentItem { uri, version, text, .. }: lsp::TextDocumentItem,
    ) {
        let path = path_of(&uri);
        self.workspace.texts.insert(path.clone(), text);
        self.open.insert(path, (uri, version));
        self.start_afresh();
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let path = path_of(&params.text_document.text_document_identifier.uri);
        let Some((text, open)) = self.workspace.texts.get_mut(&path).zip(self.open.get_mut(&path))
        else {
            return;
        };
        open.1 = params.text_document.version;
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    let range = Lines::new(text).offsets(part.range);
                    text.replace_range(range, &part.text);
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
            }
        }
        for (_, revision) in self.revisions.extract_if(|_, revision| revision.may_read(&path)) {
            revision.give_way();
            self.retired.push(revision);
        }
    }

    pub fn close(&mut self, uri: &lsp::Uri) {
        let path = path_of(uri);
        self.workspace.texts.remove(&path);
        self.open.remove(&path);
        self.start_afresh();
    }

    /// For when any file may have changed.
    pub fn start_afresh(&mut self) {
        self.needs_search = true;
        self.revisions.values().for_each(|revision| revision.give_way());
        self.retired.extend(mem::take(&mut self.revisions).into_values());
    }

    /// The revisions of the projects that the file is in.
    pub fn revisions_of(&mut self, path: &Path) -> Vec<Arc<Revision>> {
        if mem::take(&mut self.needs_search) {
            self.is_search_cut_short = !self.workspace.search();
        }
        let workspace = &self.workspace;
        let options = CheckOptions {
            is_without_game: workspace.settings.is_without_game,
            ..CheckOptions::default()
        };
        let mut revisions = Vec::new();
        for paths in workspace.projects_of(path) {
            let new = || Revision::new(workspace.origin(paths.clone()), options.clone());
            revisions.push(self.revisions.entry(paths.clone()).or_insert_with(new).clone());
        }
        revisions
    }

    /// The revisions of all open files, each once, with the first open file that is in it.
    pub fn current_revisions(&mut self) -> Vec<(Arc<Revision>, PathBuf)> {
        let mut all = Vec::new();
        for path in Vec::from_iter(self.open.keys().cloned()) {
            all.extend(
                self.revisions_of(&path).into_iter().map(|revision| (revision, path.clone())),
            );
        }
        all.into_iter().unique_by(|(revision, _)| Arc::as_ptr(revision)).collect()
    }

    /// For when the findings are out. Says whether typing has changed which files name which.
    pub fn tidy_up(&mut self) -> bool {
        let retired = mem::take(&mut self.retired);
        _ = thread::Builder::new().spawn(move || drop(retired));

        let snapshots = self.revisions.values().filter_map(|revision| revision.results());
        let paths = snapshots
            .flat_map(|(snapshot, _)| snapshot.project.loaded.paths.iter().cloned())
            .collect();
        let has_same_paths = self.loaded_paths == paths;
        self.loaded_paths = paths;
        !has_same_paths && self.workspace.update_links(&Vec::from_iter(self.open.keys().cloned()))
    }

    /// Whether a change on the disk can matter. A new file does where its folder is read.
    pub fn depends_on(&self, path: &Path) -> bool {
        let is_read = |path: &Path| self.revisions.values().any(|revision| revision.may_read(path));
        is_read(path)
            || path.parent().is_some_and(is_read)
            || matches!(&*files::extension(path), "ron" | "xml")
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.open.keys()
    }

    pub fn version_of(&self, path: &Path) -> Option<i32> {
        self.open.get(path).map(|&(_, version)| version)
    }

    pub fn uri_of(&self, path: &Path) -> Option<lsp::Uri> {
        let of_closed = || Some(lsp::Uri(Url::from_file_path(path).ok()?.into()));
        self.open.get(path).map(|(uri, _)| uri.clone()).or_else(of_closed)
    }

    pub fn lines<'s>(&self, snapshot: &'s Snapshot, file: FileId) -> Lines<'s> {
        let text = snapshot.text_of(file);
        if self.open.contains_key(&snapshot.path_of(file)) {
            Lines::new(text)
        } else {
            Lines::of_saved(text)
        }
    }
}

/// Turns the spans of one snapshot into locations that an editor can open.
pub struct Locator<'a> {
    documents: &'a Documents,
    snapshot: &'a Snapshot,
    /// `None` for what is no file of its own, such as the entry of a pak.
    files: HashMap<FileId, Option<(lsp::Uri, Lines<'a>)>>,
}

impl<'a> Locator<'a> {
    pub fn new(documents: &'a Documents, snapshot: &'a Snapshot) -> Self {
        Self { documents, snapshot, files: HashMap::new() }
    }

    pub fn locate(&mut self, span: Span) -> Option<lsp::Location> {
        let Self { documents, snapshot, .. } = *self;
        let file = self.files.entry(span.file).or_insert_with(|| {
            let path = snapshot.path_of(span.file);
            let exists = documents.open.contains_key(&path) || path.is_file();
            Some((
                documents.uri_of(&path).filter(|_| exists)?,
                documents.lines(snapshot, span.file),
            ))
        });
        let (uri, lines) = file.as_ref()?;
        // A workbook has no lines that an editor could show.
        let is_workbook =
            snapshot.project.sources().sheet(span.file).is_some_and(|it| it.cells.tab.is_some());
        let range = if is_workbook { lsp::Range::default() } else { lines.range(span.range()) };
        Some(lsp::Location::new(uri.clone(), range))
    }

    /// Adds to `all` those of the edits that it lacks.
    pub fn add_edits(
        &mut self,
        edits: &[(Span, String)],
        all: &mut HashMap<lsp::Uri, Vec<lsp::TextEdit>>,
    ) {
        for (span, text) in edits {
            if let Some(lsp::Location { uri, range }) = self.locate(*span) {
                all.entry(uri).or_default().push(lsp::TextEdit::new(range, text.clone()));
            }
        }
        for edits in all.values_mut() {
            edits.sort_by_key(|edit| edit.range);
            edits.dedup();
        }
    }
}
