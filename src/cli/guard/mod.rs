//! The one way by which a command changes a file.
//!
//! The guard hands out the stores that commands read through, so it knows every input, and no
//! result is written over one.

mod replacement;
mod temporary;

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use replacement::Replacement;
use replacement::naming;

use super::stop::{Outcome, Stop};
use crate::files::{self, Inputs, Store};

#[derive(Default)]
pub struct Guard {
    inputs: Inputs,
}

impl Guard {
    /// The disk, as a store whose files are safe from this guard's writes once they are read.
    pub fn store(&self) -> Store {
        Store::disk(self.inputs.clone())
    }

    /// For a command that starts anew.
    pub fn forget_inputs(&self) {
        self.inputs.clear();
    }

    /// Starts a result that will take the place of `path`.
    pub fn replace(&self, path: &Path) -> Outcome<Replacement> {
        self.check(&[path])?;
        Ok(Replacement::of(path)?)
    }

    /// Writes these files and any folders that they need, or none if one of them is refused.
    pub fn write_all(&self, files: &[(PathBuf, impl AsRef<[u8]>)]) -> Outcome {
        self.check(&Vec::from_iter(files.iter().map(|(path, _)| path.as_path())))?;
        for (path, bytes) in files {
            if let Some(folder) = path.parent() {
                self.make_folder(folder)?;
            }
            write(path, bytes.as_ref())?;
        }
        Ok(())
    }

    pub fn make_folder(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder).map_err(|error| naming(folder, &error))
    }

    /// Writes a file that must not exist yet.
    pub fn create(&self, path: &Path, bytes: &[u8]) -> Outcome {
        match fs::File::create_new(path).and_then(|mut file| file.write_all(bytes)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(Stop::usage(
                format_args!("`{}` exists", files::shown(path)),
                "name another file",
            )),
            written => Ok(written.map_err(|error| naming(path, &error))?),
        }
    }

    /// Changes an input on purpose, provided that it still holds just the bytes `old`.
    pub fn amend(&self, path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
        check_writable(path)?;
        if fs::read(path).map_err(|error| naming(path, &error))? != old {
            return Err(naming(path, &io::Error::other("other bytes would change too")));
        }
        write(path, new)
    }

    /// Refuses targets that are inputs, or read-only.
    pub fn check(&self, targets: &[&Path]) -> Outcome {
        let existing: Vec<_> = targets.iter().filter(|path| path.is_file()).collect();
        // Resolving thousands of inputs takes a while, and a new file is none of them.
        if existing.is_empty() {
            return Ok(());
        }
        let inputs: HashSet<_> = self.inputs.paths().iter().flat_map(fs::canonicalize).collect();
        for path in existing {
            if inputs.contains(&fs::canonicalize(path)?) {
                return Err(Stop::usage(
                    format_args!("`{}` is one of the inputs", files::shown(path)),
                    "write the result somewhere else",
                ));
            }
            check_writable(path)?;
        }
        Ok(())
    }
}

/// Replacing a file needs no leave to write to it, so the system would not refuse.
fn check_writable(path: &Path) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
        let error = io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only");
        return Err(naming(path, &error));
    }
    Ok(())
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = Replacement::of(path)?;
    file.write_all(bytes)?;
    file.keep()
}
