//! The page's unsaved changes, kept for the next time that the same files are tuned. The browser
//! cannot keep them, since each run has another address.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

use crate::analysis::tune::Change;

pub struct Unsaved {
    /// `None` for a user with no home folder.
    file: Option<PathBuf>,
}

impl Unsaved {
    pub fn of(paths: &[PathBuf]) -> Self {
        let mut hasher = DefaultHasher::new();
        paths.iter().for_each(|path| fs::canonicalize(path).ok().hash(&mut hasher));
        let name = format!("levelmod/unsaved-{:016x}.json", hasher.finish());
        Self { file: dirs::state_dir().or_else(dirs::data_local_dir).map(|it| it.join(name)) }
    }

    pub fn read(&self) -> Vec<Change> {
        let bytes = self.file.as_ref().and_then(|file| fs::read(file).ok());
        serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default()
    }

    pub fn write(&self, changes: &[Change]) -> io::Result<()> {
        let file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        if changes.is_empty() {
            return if file.exists() { fs::remove_file(file) } else { Ok(()) };
        }
        let folder = file.with_file_name("");
        fs::create_dir_all(&folder)?;
        // Ctrl-C may come at any time, and must not leave half a file.
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        io::Write::write_all(&mut new, &serde_json::to_vec(changes)?)?;
        Ok(new.persist(file).map(drop)?)
    }
}
