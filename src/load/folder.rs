//! Tells what a folder is, and finds the files in it.

use std::path::{Path, PathBuf};

use super::store::{self, Entry};
use super::{Format, Loader, assets};
use crate::base::limits;
use crate::diagnostic::{Span, codes, past_limit};
use crate::syntax::decode;

#[derive(Default)]
struct Findings {
    /// With their paths from the folder, with `/` between the steps.
    assets: Vec<(String, PathBuf)>,
    /// Files whose content must tell whether they hold rules.
    candidates: Vec<PathBuf>,
    glest_folders: Vec<PathBuf>,
    /// The real paths of the folder itself and of those that links have led to.
    visited: Vec<PathBuf>,
}

impl Loader<'_> {
    pub(super) fn folder(&mut self, folder: &Path) {
        let mut found =
            Findings { visited: vec![self.texts.store.identity(folder)], ..Findings::default() };
        self.walk(folder, "", 0, &mut found);
        let metadata = ["_metadata", ".metadata"].map(|name| folder.join(name));
        let metadata = metadata
            .into_iter()
            .find(|path| self.texts.store.entry(path).is_ok_and(|entry| entry == Entry::File));
        let mut has_input =
            metadata.is_some() || !found.assets.is_empty() || !found.glest_folders.is_empty();
        found.glest_folders.iter().for_each(|folder| self.glest_folder(folder));
        // A mod's own JSON files are maps and tile sets, which are many and large.
        for path in found
            .candidates
            .iter()
            .filter(|path| metadata.is_none() || store::extension(path) != "json")
        {
            has_input |= self.candidate(path);
        }
        self.assets.add_folder(folder, found.assets, metadata, &mut self.texts, self.options);
        if !has_input {
            let span = self.texts.placeholder(self.texts.store.name(folder));
            let help = "it reads Glest factions, Starbound mods, Reldens generator inputs and its own rule files";
            self.texts.report.add(
                codes::UNKNOWN_FORMAT
                    .error(span, "this folder holds nothing that levelmod reads")
                    .help(help),
            );
        }
    }

    pub(super) fn list(&mut self, folder: &Path) -> Vec<(PathBuf, Entry)> {
        self.paths.push(folder.into());
        let mut entries = self.texts.store.list(folder).unwrap_or_else(|error| {
            self.texts
                .unreadable(self.texts.store.name(folder), &error, Span::NOWHERE)
                .unwrap_or_default()
        });
        // Starbound skips these, and they are what editors and version control leave about.
        entries.retain(|(name, _)| {
            !matches!(name.as_os_str().as_encoded_bytes().first(), Some(b'.' | b'~'))
        });
        entries
    }

    fn walk(&mut self, folder: &Path, prefix: &str, depth: usize, found: &mut Findings) {
        if depth > limits::FOLDER_DEPTH {
            let span = self.texts.placeholder(self.texts.store.name(folder));
            return self.texts.report.add(past_limit(
                span,
                limits::FOLDER_DEPTH,
                "folders within folders",
            ));
        }
        let mut entries = self.list(folder);
        if depth > 0
            && (folder.ends_with("node_modules")
                || entries.iter().any(|(name, _)| name == Path::new("CACHEDIR.TAG")))
        {
            return;
        }
        if self.is_glest_folder(folder, &entries) {
            found.glest_folders.push(folder.into());
            // Its other folders and XML files are the game's: models, sounds and old copies.
            entries.retain(|(name, entry)| !entry.is_folder() && store::extension(name) != "xml");
        }
        for (name, entry) in entries {
            let relative = || format!("{prefix}/{}", name.to_string_lossy());
            match entry {
                Entry::LinkedFolder if !self.leads_somewhere_new(&folder.join(&name), found) => {}
                Entry::Folder | Entry::LinkedFolder => {
                    self.walk(&folder.join(&name), &relative(), depth + 1, found)
                }
                Entry::File if assets::bears_on_stats(&name.to_string_lossy()) => {
                    found.assets.push((relative(), folder.join(name)))
                }
                Entry::File if ["ron", "xml", "json"].contains(&&*store::extension(&name)) => {
                    found.candidates.push(folder.join(name))
                }
                Entry::File | Entry::Stream => {}
            }
        }
    }

    fn leads_somewhere_new(&self, link: &Path, found: &mut Findings) -> bool {
        let target = self.texts.store.identity(link);
        let is_new = !found
            .visited
            .iter()
            .any(|visited| visited.starts_with(&target) || target.starts_with(visited));
        found.visited.extend(is_new.then_some(target));
        is_new
    }

    /// Loads the file if it holds rules, and says whether it does.
    fn candidate(&mut self, path: &Path) -> bool {
        self.paths.push(path.into());
        let format = match self.texts.store.peek(path) {
            Ok(bytes) => Format::of_found(&store::extension(path), &decode::decode(bytes).0),
            Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => {
                let span = self.texts.placeholder(self.texts.store.name(path));
                let note =
                    codes::LIMIT.note(span, "this file is too large to be searched for rules");
                self.texts.report.fail(note.help("that is as it should be for a generated file"))
            }
            Err(error) => self.texts.unreadable(self.texts.store.name(path), &error, Span::NOWHERE),
        };
        if let Some(format) = format.filter(|_| self.is_new(path))
            && let Some(file) = self.texts.read(path, Span::NOWHERE)
        {
            self.file(path, file, format);
        }
        format.is_some()
    }
}
