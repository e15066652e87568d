//! The folders that an editor has open, and the projects that their files make up.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::analysis::Origin;
use crate::diagnostic::{Name, Span};
use crate::files::{self, Entry, Inputs, Store};
use crate::front::native::symbols::{Meaning, SymbolIndex};
use crate::front::{FileReader, path_beside};
use crate::ir::Engine;
use crate::load::{self, Options};

/// Someone may open their whole home folder.
const MOST_SEARCHED_ENTRIES: usize = 50_000;

/// All paths are absolute and tidy.
#[derive(Default)]
pub struct Workspace {
    pub folders: Vec<PathBuf>,
    pub settings: Settings,
    /// The text of each file that is open, saved or not.
    pub texts: BTreeMap<PathBuf, String>,
    /// Each rule file, with the files and folders that it names.
    links: BTreeMap<PathBuf, Vec<PathBuf>>,
}

#[derive(Default)]
pub struct Settings {
    /// Loaded together, as on the command line.
    pub project: Vec<PathBuf>,
    /// Loaded before a mod.
    pub assets: Vec<PathBuf>,
    pub engine: Option<Engine>,
    /// The encoding of the files that are not open, and do not give their own.
    pub encoding: Option<&'static Encoding>,
    pub is_without_game: bool,
}

impl Workspace {
    /// Finds out anew which files name which, and says whether it could search all the folders.
    pub fn search(&mut self) -> bool {
        let store = self.store();
        let mut candidates: BTreeSet<_> = self.texts.keys().cloned().collect();
        let is_whole = add_files_under(&store, &self.folders, usize::MAX, &mut candidates);
        // A file outside the folders is most often included from beside it, or from just above.
        let around = self.texts.keys().flat_map(|path| path.ancestors().skip(1).take(2));
        add_files_under(&store, &Vec::from_iter(around.map(PathBuf::from)), 0, &mut candidates);

        self.links.clear();
        self.update_links(&Vec::from_iter(candidates));
        is_whole
    }

    /// Finds out anew what these files name, and says whether that has changed.
    pub fn update_links(&mut self, paths: &[PathBuf]) -> bool {
        let (store, mut has_changed) = (self.store(), false);
        for path in paths {
            if let Some(named) = named_by(path, &store) {
                let old = self.links.insert(path.clone(), named.clone());
                has_changed |= old.unwrap_or_default() != named;
            }
        }
        has_changed
    }

    /// What to load for each project that the file is in. There is none for another program's file.
    pub fn projects_of(&self, path: &Path) -> Vec<Vec<PathBuf>> {
        let includers = self.includers_of(path);
        let home = self.texts.get(path).and_then(|text| load::home(&self.store(), path, text));
        let is_named = |file: &Path| self.settings.project.iter().any(|it| file.starts_with(it));

        if includers.iter().any(|it| is_named(it))
            || is_named(path) && home.is_some()
            || self.settings.project.iter().any(|it| it == path)
        {
            return vec![self.settings.project.clone()];
        }

        let is_outermost = |file: &&Path| self.direct_includers(file).next().is_none();
        let mut roots: Vec<_> = includers.iter().copied().filter(is_outermost).collect();
        roots.sort_by_key(|root| !self.texts.contains_key(*root));
        match home {
            _ if !roots.is_empty() => roots.into_iter().map(|root| vec![root.into()]).collect(),
            Some(home) if home.is_mod && !self.is_asset(&home.path) => {
                vec![self.settings.assets.iter().cloned().chain([home.path]).collect()]
            }
            Some(home) => vec![vec![home.path]],
            // Files that include each other have no outermost one.
            None => includers.first().map(|&file| vec![file.into()]).into_iter().collect(),
        }
    }

    pub fn origin(&self, paths: Vec<PathBuf>) -> Origin {
        let options = Options { engine: self.settings.engine, ..Options::default() };
        Origin { store: self.store(), paths, options, ..Origin::default() }
    }

    /// Whether it is one of the game's own files.
    pub fn is_asset(&self, path: &Path) -> bool {
        // The entry of a pak is named by the pak's path and more.
        let starts = |assets: &PathBuf| path.starts_with(assets) || is_in_pak(path, assets);
        self.settings.assets.iter().any(starts)
    }

    fn store(&self) -> Store {
        let mut store = Store::disk(Inputs::default());
        store.encoding = self.settings.encoding;
        for (path, text) in &self.texts {
            store.insert_text(path, text);
        }
        store
    }

    /// The files that name this one, the files that name those, and so on.
    fn includers_of(&self, path: &Path) -> BTreeSet<&Path> {
        let mut includers = BTreeSet::new();
        let mut waiting = Vec::from_iter(self.direct_includers(path));
        while let Some(file) = waiting.pop() {
            if includers.insert(file) {
                waiting.extend(self.direct_includers(file));
            }
        }
        includers
    }

    fn direct_includers(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let names_it = move |(file, named): &(&PathBuf, &Vec<PathBuf>)| {
            *file != path && named.iter().any(|named| path.starts_with(named))
        };
        self.links.iter().filter(names_it).map(|(file, _)| file.as_path())
    }
}

/// `None` if it is no rule file.
fn named_by(path: &Path, store: &Store) -> Option<Vec<PathBuf>> {
    if !matches!(&*files::extension(path), "ron" | "xml") {
        return None;
    }
    let text = FileReader::new(store).read_quietly(path)?;
    let marks = SymbolIndex::of(&text)?.marks.into_iter();
    let named = marks.filter(|mark| mark.meaning == Meaning::Path && !mark.text.is_empty());
    Some(
        named
            .map(|mark| files::tidy(&path_beside(path, &Name::new(mark.text, Span::NOWHERE))))
            .collect(),
    )
}

fn is_in_pak(entry: &Path, pak: &Path) -> bool {
    files::extension(pak) == "pak" && entry.to_string_lossy().starts_with(&*pak.to_string_lossy())
}

/// The nearest come first, and hidden folders, packages and links are passed over. It says
/// whether it came to the end.
fn add_files_under(
    store: &Store,
    folders: &[PathBuf],
    most_depth: usize,
    found: &mut BTreeSet<PathBuf>,
) -> bool {
    let mut waiting: VecDeque<_> = folders.iter().map(|folder| (folder.clone(), 0)).collect();
    let mut searched = 0;
    while searched < MOST_SEARCHED_ENTRIES
        && let Some((folder, depth)) = waiting.pop_front()
    {
        let entries = store.list(&folder).unwrap_or_default();
        if depth > 0 && load::is_made_by_a_tool(&folder, &entries) {
            continue;
        }
        searched += entries.len();
        for (name, entry) in entries {
            match entry {
                _ if name.to_string_lossy().starts_with('.') => {}
                Entry::File => _ = found.insert(folder.join(name)),
                Entry::Folder if depth < most_depth => {
                    waiting.push_back((folder.join(name), depth + 1))
                }
                _ => {}
            }
        }
    }
    waiting.is_empty()
}
