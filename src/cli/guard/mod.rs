//! The one way by which a command changes a file.
//!
//! The guard hands out the stores that commands read through, so it knows every input, and no
//! result is written over one. Of other files, a result replaces only an earlier result.

mod batch;
mod likeness;
mod links;
mod replacement;
pub mod signs;
mod temporary;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use batch::Change;
use links::Identity;
use replacement::naming;
use signs::Sign;

use super::stop::{Outcome, Stop};
use crate::analysis::edit::EditedFile;
use crate::files::{self, Inputs, Store};

pub use replacement::Replacement;

pub struct Guard {
    inputs: Inputs,
    /// Those of the results of the command that is run.
    signs: &'static [Sign],
    /// The result that was kept last, and when it was written. `--watch` writes it again.
    latest: Mutex<Option<(PathBuf, SystemTime)>>,
}

impl Guard {
    pub fn new(signs: &'static [Sign]) -> Self {
        Self { inputs: Inputs::default(), signs, latest: Mutex::default() }
    }

    /// The disk, as a store whose files are safe from this guard's writes once they are read.
    pub fn store(&self) -> Store {
        Store::disk(self.inputs.clone())
    }

    /// For a command that starts anew.
    pub fn forget_inputs(&self) {
        self.inputs.clear();
    }

    /// Starts a result that will take the place of `path`, once it is [kept](Self::keep).
    pub fn replace(&self, path: &Path, is_forced: bool) -> Outcome<Replacement> {
        if path.is_file() {
            check_output(path, &self.input_identities())?;
            if !is_forced {
                self.check_earlier_result(path, None)?;
            }
        } else if self.is_missing_input(path) {
            return Err(is_an_input(path));
        }
        Ok(Replacement::of(path)?)
    }

    /// Puts a whole result in its place. Only now can an old file be compared with it.
    pub fn keep(&self, file: Replacement, is_forced: bool) -> Outcome {
        let Some(draft) = file.close() else { return Ok(()) };
        let target = draft.target.clone();
        if !is_forced && target.is_file() {
            let new = signs::text_of(draft.path()).map_err(|error| naming(&target, &error))?;
            self.check_earlier_result(&target, Some(&new))?;
        }
        let _signals = temporary::hold_signals();
        draft.commit()?;
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = dated(&target);
        Ok(())
    }

    /// Writes all of these files and any folders that they need, or none.
    pub fn write_all(&self, files: &[(PathBuf, impl AsRef<[u8]>)], is_forced: bool) -> Outcome {
        let (mut changes, inputs) = (Vec::new(), LazyCell::new(|| self.input_identities()));
        for (path, new) in files {
            let (new, mut old) = (new.as_ref(), None);
            if path.is_file() {
                let is_same = old.insert(read(path)?) == new;
                check_output(path, &inputs)?;
                if !is_forced && !is_same {
                    self.check_earlier_result(path, Some(&String::from_utf8_lossy(new)))?;
                }
            }
            changes.push(Change { path, old, new, is_edit: false });
        }
        Ok(batch::write(&changes)?)
    }

    pub fn make_folder(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder).map_err(|error| naming(folder, &error))
    }

    /// Writes a file that must not exist yet.
    pub fn create(&self, path: &Path, bytes: &[u8]) -> Outcome {
        if path.symlink_metadata().is_ok() {
            let message = format!("`{}` exists", files::shown(path));
            return Err(Stop::usage(message, "name another file"));
        }
        let mut file = Replacement::of(path)?;
        file.write_all(bytes).map_err(|error| naming(path, &error))?;
        self.keep(file, false)
    }

    /// Changes inputs on purpose: all of them, or none. Each must still hold just its `old` bytes.
    pub fn amend_all(&self, files: &[EditedFile]) -> io::Result<()> {
        let mut changes = Vec::new();
        for file @ EditedFile { path, old, new, .. } in files {
            let Some(old) = old else {
                if path.symlink_metadata().is_ok() {
                    return Err(naming(
                        path,
                        &io::Error::other("it is there already, and was not read"),
                    ));
                }
                changes.push(Change { path, old: None, new, is_edit: true });
                continue;
            };
            check_writable(path)?;
            if read(path)? != *old {
                return Err(naming(path, &io::Error::other("it has changed since it was read")));
            }
            self.check_other_names(file, files)?;
            changes.push(Change { path, old: Some(old.clone()), new, is_edit: true });
        }
        batch::write(&changes)
    }

    /// An edit reaches every hard link to its file, so any that was read must be meant to get it.
    fn check_other_names(&self, file: &EditedFile, files: &[EditedFile]) -> io::Result<()> {
        let identity @ Identity::Shared(_) = Identity::of(&file.path)? else { return Ok(()) };
        for input in self.inputs.paths().iter() {
            if !Identity::of(input).is_ok_and(|it| it == identity) {
                continue;
            }
            let real = fs::canonicalize(input)?;
            let is_input = |it: &&EditedFile| fs::canonicalize(&it.path).is_ok_and(|it| it == real);
            if files.iter().find(is_input).is_none_or(|it| it.new != file.new) {
                let why =
                    format!("`{}` is the same file, and would change too", files::shown(input));
                return Err(naming(&file.path, &io::Error::other(why)));
            }
        }
        Ok(())
    }

    /// Refuses a file that only `--force` replaces.
    fn check_earlier_result(&self, path: &Path, new: Option<&str>) -> Outcome {
        let latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.is_some() && *latest == dated(path)
            || signs::is_replaceable(path, new, self.signs).map_err(|error| naming(path, &error))?
        {
            return Ok(());
        }
        let name = files::shown(path);
        Err(Stop::usage(
            format_args!("`{name}` exists, and does not look like a result of this command"),
            "write the result somewhere else, or give `--force` to replace the file",
        ))
    }

    /// Whether a file that is made at `path` would be read as an input that is missing now.
    fn is_missing_input(&self, path: &Path) -> bool {
        let Ok(output) = links::destination(path) else { return false };
        let inputs = self.inputs.paths();
        let mut missing = inputs.iter().filter(|input| !input.exists());
        missing.any(|input| links::destination(input).is_ok_and(|it| it == output))
    }

    fn input_identities(&self) -> HashSet<Identity> {
        self.inputs.paths().iter().flat_map(|path| Identity::of(path)).collect()
    }
}

/// Refuses a file that not even `--force` replaces.
fn check_output(path: &Path, inputs: &HashSet<Identity>) -> Outcome {
    if inputs.contains(&Identity::of(path).map_err(|error| naming(path, &error))?) {
        return Err(is_an_input(path));
    }
    Ok(check_writable(path)?)
}

fn is_an_input(path: &Path) -> Stop {
    let message = format!("`{}` is one of the inputs", files::shown(path));
    Stop::usage(message, "write the result somewhere else")
}

/// With the time at which it was last written.
fn dated(path: &Path) -> Option<(PathBuf, SystemTime)> {
    Some((fs::canonicalize(path).ok()?, path.metadata().ok()?.modified().ok()?))
}

/// A rename succeeds even over a read-only file, so check first.
fn check_writable(path: &Path) -> io::Result<()> {
    // The superuser could open a read-only file.
    let opened = if fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
    } else {
        fs::File::options().write(true).open(path)
    };
    opened.map(drop).map_err(|error| naming(path, &error))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path).map_err(|error| naming(path, &error))
}
