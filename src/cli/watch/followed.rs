//! Which folders need a watch, and which of their events count as a change.
//!
//! Folders are watched, never files, because a watch on a file is lost when an editor replaces it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecursiveMode};

/// No path here has a link before its last step, so each is spelt as events spell it.
#[derive(Default)]
pub struct Followed {
    pub files: HashSet<PathBuf>,
    /// The folders in which a new or lost name counts.
    pub folders: HashSet<PathBuf>,
    /// All of those, and every folder and link on the way to them.
    steps: HashSet<PathBuf>,
    output: Option<PathBuf>,
}

impl Followed {
    pub fn of(paths: &[PathBuf], output: Option<&Path>) -> Self {
        let mut followed = Self { output: output.and_then(destination), ..Self::default() };
        for path in HashSet::<&PathBuf>::from_iter(paths) {
            followed.add_steps(path);
            let Ok(real) = fs::canonicalize(path) else { continue };
            // Where case does not matter, the disk may spell the name otherwise.
            followed.steps.insert(real.clone());
            if real.is_dir() {
                followed.folders.insert(real);
            } else if real.is_file() && Some(&real) != followed.output.as_ref() {
                followed.files.insert(real);
            }
        }
        followed
    }

    fn add_steps(&mut self, path: &Path) {
        for step in path.ancestors().filter_map(in_real_folder) {
            let is_new = self.steps.insert(step.clone());
            if is_new && let Ok(target) = fs::read_link(&step) {
                self.add_steps(&step.with_file_name(target));
            }
        }
    }

    /// One watch covers a whole mod, since systems allow only so many.
    pub fn watches(&self) -> Vec<(&Path, RecursiveMode)> {
        let is_covered = |path: &Path| path.ancestors().any(|it| self.folders.contains(it));
        let mut watches = Vec::new();
        for folder in &self.folders {
            if !folder.parent().is_some_and(is_covered) {
                watches.push((folder.as_path(), RecursiveMode::Recursive));
            }
        }
        let parents: HashSet<_> = self.steps.iter().filter_map(|step| step.parent()).collect();
        // macOS allows a process about 20 watches, but does not count those under a recursive one
        // that is set already. It reports a whole tree in either mode.
        let mode = if cfg!(target_os = "macos") {
            RecursiveMode::Recursive
        } else {
            RecursiveMode::NonRecursive
        };
        for parent in parents {
            if !is_covered(parent) {
                watches.push((parent, mode));
            }
        }
        watches.sort_by_key(|&(folder, _)| folder);
        watches
    }

    pub fn is_changed_by(&self, event: &Event) -> bool {
        event.need_rescan() || event.paths.iter().any(|path| self.counts(path, event.kind))
    }

    fn counts(&self, path: &Path, kind: EventKind) -> bool {
        if Some(path) == self.output.as_deref() {
            return false;
        }
        match kind {
            EventKind::Create(_)
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => {
                let is_listed = path.parent().is_some_and(|folder| self.folders.contains(folder));
                self.steps.contains(path) || is_listed && !is_temporary(path)
            }
            _ => self.files.contains(path),
        }
    }
}

/// `path` with the links resolved in all but its last step, if its folder exists.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?;
    let folder = fs::canonicalize(Path::new(".").join(path.parent()?)).ok()?;
    Some(folder.join(name))
}

/// Where a file that is written to `path` ends up.
fn destination(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().or_else(|| in_real_folder(path))
}

/// The lock files, backups and drafts of editors and spreadsheet programs.
fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_excel_draft = name.len() == 8 && name.chars().all(|it| it.is_ascii_hexdigit());
    name.starts_with(['.', '~']) || name.ends_with('~') || name.ends_with(".tmp") || is_excel_draft
}
