//! Files that are replaced whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// What is written goes to a hidden file beside the target, which takes its place on [`Self::keep`].
pub enum Replacement {
    Pending(NamedTempFile, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Direct(fs::File),
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::start(path).map_err(|error| naming(path, &error))
    }

    fn start(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|it| !it.is_file()) {
            return fs::File::create(path).map(Self::Direct);
        }
        // A link stays a link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder =
            target.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::metadata(folder)?;
        // Made as any new file is, where `tempfile`'s own would be private to its owner.
        let file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        existing.map(|it| file.as_file().set_permissions(it.permissions())).transpose()?;
        Ok(Self::Pending(file, target))
    }

    pub fn keep(self) -> io::Result<()> {
        match self {
            Self::Pending(file, target) => {
                file.persist(&target).map(drop).map_err(|failure| naming(&target, &failure.error))
            }
            Self::Direct(_) => Ok(()),
        }
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Pending(file, _) => file.write(bytes),
            Self::Direct(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = Replacement::of(path)?;
    file.write_all(bytes)?;
    file.keep()
}

pub fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("`{}`: {error}", path.display()))
}
