//! Files that are replaced whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::temporary::Temporary;
use crate::files;

/// What is written goes to a hidden file beside the target, which takes its place on [`Self::keep`].
pub enum Replacement {
    Pending(Temporary, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Direct(fs::File),
}

impl Replacement {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        Self::start(path).map_err(|error| naming(path, &error))
    }

    fn start(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|it| !it.is_file()) || is_windows_device(path) {
            return fs::File::options().write(true).open(path).map(Self::Direct);
        }
        // A link stays a link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder =
            target.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if !folder.try_exists()? {
            return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
        }
        let temporary = Temporary::in_folder(folder)?;
        if let Some(existing) = existing {
            temporary.file.as_file().set_permissions(existing.permissions())?;
        }
        Ok(Self::Pending(temporary, target))
    }

    pub fn keep(self) -> io::Result<()> {
        match self {
            Self::Pending(temporary, target) => {
                // On Windows, `persist` fails on a long path, or while the target is being read.
                let draft = temporary.file.into_temp_path();
                fs::rename(&draft, &target).map_err(|error| naming(&target, &error))
            }
            Self::Direct(_) => Ok(()),
        }
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Pending(temporary, _) => temporary.file.write(bytes),
            Self::Direct(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Such as `NUL`, which has no metadata.
fn is_windows_device(path: &Path) -> bool {
    cfg!(windows) && files::absolute(path).to_string_lossy().starts_with(r"\\.\")
}

pub fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("`{}`: {error}", files::shown(path)))
}
