//! Goes through a folder and all that lies under it.

use std::path::{Path, PathBuf};

use super::table::FrontEnds;
use crate::base::limits;
use crate::diagnostic::past_limit;
use crate::files::Entry;
use crate::front::FileReader;

#[derive(Default)]
pub struct Found {
    /// The files that no front end took as part of a folder, in the order of their paths.
    pub files: Vec<PathBuf>,
    pub has_taken_folder: bool,
}

/// Offers each folder to the front ends, and gathers the files that they leave.
pub fn walk(folder: &Path, front_ends: &mut FrontEnds, reader: &mut FileReader) -> Found {
    let roots = vec![reader.identity(folder)];
    let mut walker = Walker { front_ends, reader, roots, found: Found::default() };
    walker.visit(folder, 0);
    walker.found
}

struct Walker<'a, 's> {
    front_ends: &'a mut FrontEnds,
    reader: &'a mut FileReader<'s>,
    /// The real paths of the first folder and of those that links have led to.
    roots: Vec<PathBuf>,
    found: Found,
}

impl Walker<'_, '_> {
    fn visit(&mut self, folder: &Path, depth: usize) {
        if depth > limits::FOLDER_DEPTH {
            let span = self.reader.placeholder(self.reader.name(folder));
            let error = past_limit(span, limits::FOLDER_DEPTH, "folders within folders");
            return self.reader.report.add(error);
        }
        let mut entries = self.reader.list(folder);
        if depth > 0 && is_made_by_a_tool(folder, &entries) {
            return;
        }
        for front_end in self.front_ends.iter_mut() {
            self.found.has_taken_folder |= front_end.take_folder(folder, &mut entries, self.reader);
        }
        for (name, entry) in entries {
            let path = folder.join(name);
            match entry {
                Entry::File => self.found.files.push(path),
                Entry::Folder => self.visit(&path, depth + 1),
                Entry::LinkedFolder => self.visit_link(&path, depth + 1),
                Entry::Stream => {}
            }
        }
    }

    /// A link is followed only where nothing would be visited twice.
    fn visit_link(&mut self, link: &Path, depth: usize) {
        let target = self.reader.identity(link);
        let overlaps = |root: &PathBuf| root.starts_with(&target) || target.starts_with(root);
        if !self.roots.iter().any(overlaps) {
            self.roots.push(target);
            self.visit(link, depth);
        }
    }
}

/// Whether the folder holds installed packages or a build's output.
pub fn is_made_by_a_tool(folder: &Path, entries: &[(PathBuf, Entry)]) -> bool {
    folder.ends_with("node_modules")
        || entries.iter().any(|(name, _)| name == Path::new("CACHEDIR.TAG"))
}
