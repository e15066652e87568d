//! Where files come from: memory first, then the disk or a git revision.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::git::Revision;
use super::path::{Entry, children, shown, tidy};
use crate::base::limits;
use encoding_rs::Encoding;

#[derive(Clone, Debug, Default)]
pub struct Store {
    memory: BTreeMap<PathBuf, Arc<[u8]>>,
    /// The files in memory that came as text, and so are UTF-8 whatever they declare.
    texts: BTreeSet<PathBuf>,
    /// Those of the files in memory that the listing of a folder on the disk takes in.
    added: std::collections::BTreeSet<PathBuf>,
    /// The encoding of the files that do not give their own, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// New bytes for files on the disk, by their real paths. In all else they are those files.
    edited: BTreeMap<PathBuf, Arc<[u8]>>,
    pub backing: Backing,
    pub inputs: Inputs,
}

/// The files that a store has been asked for. Its clones share the list.
#[derive(Clone, Debug, Default)]
pub struct Inputs(Arc<Mutex<Vec<PathBuf>>>);

impl Inputs {
    pub fn add(&self, path: &Path) {
        self.paths().push(path.into());
    }

    pub fn clear(&self) {
        self.paths().clear();
    }

    pub fn paths(&self) -> MutexGuard<'_, Vec<PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Debug, Default)]
pub enum Backing {
    #[default]
    Nothing,
    Disk,
    Git(Arc<Revision>),
}

impl Store {
    pub fn disk(inputs: Inputs) -> Self {
        Self { backing: Backing::Disk, inputs, ..Self::default() }
    }

    pub fn insert(&mut self, path: &Path, bytes: impl Into<Arc<[u8]>>) {
        self.memory.insert(tidy(path), bytes.into());
    }

    /// Adds a file that is decoded already, as an editor's is. It stays so if it is inserted anew.
    pub fn insert_text(&mut self, path: &Path, text: &str) {
        self.insert(path, text.as_bytes());
        self.texts.insert(tidy(path));
    }

    pub fn is_text(&self, path: &Path) -> bool {
        !self.texts.is_empty() && self.texts.contains(&tidy(path))
    }

    /// Has the file read as these bytes, by whichever path it is reached. The disk stays as it is.
    pub fn edit(&mut self, path: &Path, bytes: impl Into<Arc<[u8]>>) {
        if self.is_on_disk(path) {
            self.edited.insert(self.identity(path), bytes.into());
        } else {
            self.insert(path, bytes);
        }
    }

    /// Has a file that the disk lacks be there, in any folders that it needs.
    pub fn add(&mut self, path: &Path, bytes: impl Into<Arc<[u8]>>) {
        self.insert(path, bytes);
        self.added.insert(tidy(path));
    }

    fn in_memory(&self, path: &Path) -> Option<&Arc<[u8]>> {
        if self.memory.is_empty() { None } else { self.memory.get(&tidy(path)) }
    }

    /// What messages call the file.
    pub fn name(&self, path: &Path) -> String {
        match self.backing(path) {
            Backing::Git(revision) => format!("{}:{}", revision.name, shown(path)),
            _ => shown(path),
        }
    }

    pub fn is_on_disk(&self, path: &Path) -> bool {
        matches!(self.backing(path), Backing::Disk) && self.in_memory(path).is_none()
    }

    /// What lies outside the repository, such as the game's own assets, has no past, and is read
    /// from the disk.
    fn backing(&self, path: &Path) -> &Backing {
        match &self.backing {
            Backing::Git(revision) if !revision.covers(path) => &Backing::Disk,
            backing => backing,
        }
    }

    pub fn entry(&self, path: &Path) -> io::Result<Entry> {
        if self.in_memory(path).is_some() {
            return Ok(Entry::File);
        }
        if !self.added.is_empty() && !children(self.added.iter(), &tidy(path)).is_empty() {
            return Ok(Entry::Folder);
        }
        match self.backing(path) {
            Backing::Disk => fs::metadata(path).map(|found| entry_of(found.file_type())),
            Backing::Git(revision) => revision.entry(path),
            Backing::Nothing if children(self.memory.keys(), &tidy(path)).is_empty() => {
                Err(not_given())
            }
            Backing::Nothing => Ok(Entry::Folder),
        }
    }

    /// A folder's entries, sorted by name.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<(PathBuf, Entry)>> {
        let mut entries = match self.backing(folder) {
            Backing::Disk if self.added.is_empty() => list_on_disk(folder)?,
            Backing::Disk => {
                let mut entries = list_on_disk(folder).unwrap_or_default();
                let mut added = children(self.added.iter(), &tidy(folder));
                added.retain(|(name, _)| entries.iter().all(|(other, _)| other != name));
                entries.append(&mut added);
                entries
            }
            Backing::Git(revision) => {
                revision.list(folder, list_on_disk(folder).unwrap_or_default())?
            }
            Backing::Nothing => children(self.memory.keys(), &tidy(folder)),
        };
        entries.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        Ok(entries)
    }

    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Seekable>> {
        self.inputs.add(path);
        self.open_unlisted(path)
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_limited(self.open(path)?)
    }

    /// Reads a file only to see whether it is an input.
    pub fn peek(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_limited(self.open_unlisted(path)?)
    }

    fn open_unlisted(&self, path: &Path) -> io::Result<Box<dyn Seekable>> {
        let edited = || (!self.edited.is_empty()).then(|| self.edited.get(&self.identity(path)))?;
        match (self.in_memory(path).or_else(edited), self.backing(path)) {
            (Some(bytes), _) => Ok(Box::new(Cursor::new(bytes.clone()))),
            (None, Backing::Disk) => Ok(Box::new(fs::File::open(path)?)),
            (None, Backing::Git(revision)) => Ok(Box::new(Cursor::new(revision.read(path)?))),
            (None, Backing::Nothing) => Err(not_given()),
        }
    }

    /// One path for a file, whichever path leads to it.
    pub fn identity(&self, path: &Path) -> PathBuf {
        match self.backing(path) {
            Backing::Disk if self.is_on_disk(path) => {
                fs::canonicalize(path).unwrap_or_else(|_| tidy(path))
            }
            Backing::Git(_) => super::git::resolved(path),
            _ => tidy(path),
        }
    }
}

fn not_given() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "it is not among the texts given to the loader")
}

fn entry_of(kind: fs::FileType) -> Entry {
    match (kind.is_dir(), kind.is_file()) {
        (true, _) => Entry::Folder,
        (_, true) => Entry::File,
        _ => Entry::Stream,
    }
}

fn list_on_disk(folder: &Path) -> io::Result<Vec<(PathBuf, Entry)>> {
    let mut entries = Vec::new();
    for found in fs::read_dir(folder)? {
        let found = found?;
        let kind = found.file_type()?;
        let entry = if kind.is_symlink() { entry_behind(&found.path()) } else { entry_of(kind) };
        entries.push((found.file_name().into(), entry));
    }
    Ok(entries)
}

fn entry_behind(link: &Path) -> Entry {
    match fs::metadata(link) {
        Ok(target) if target.is_dir() => Entry::LinkedFolder,
        Ok(target) => entry_of(target.file_type()),
        // A broken link is reported when something tries to read it.
        Err(_) => Entry::File,
    }
}

pub trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

pub fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(8 << 10);
    reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    bytes.shrink_to_fit();
    Ok(bytes)
}
