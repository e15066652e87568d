//! Reads a revision's files out of git's object store, never through the working tree.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::path::{Entry, absolute, children, tidy};

/// A pak is read from a revision whole, as git cannot seek in one.
const LARGEST_OBJECT: u64 = 256 << 20;

#[derive(Debug)]
pub struct Revision {
    pub name: String,
    root: PathBuf,
    /// Each file's object id, by its path from the root.
    files: BTreeMap<PathBuf, String>,
    ignored: Vec<PathBuf>,
    /// `git cat-file --batch`.
    reader: Mutex<Child>,
}

impl Revision {
    /// The revision `name` of the repository that holds `near`.
    pub fn open(name: &str, near: &Path) -> io::Result<Self> {
        let root = repository_root(near)?;
        let files = files_in(name, &root)?;
        let ignored = ignored_paths(&root)?;
        let mut reader = Command::new("git");
        reader
            .current_dir(&root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        Ok(Self { name: name.into(), root, files, ignored, reader: Mutex::new(reader.spawn()?) })
    }

    /// Whether the path is in the repository, and not one that git was told to ignore.
    pub fn covers(&self, path: &Path) -> bool {
        self.within(path)
            .is_ok_and(|path| !self.ignored.iter().any(|ignored| path.starts_with(ignored)))
    }

    fn within(&self, path: &Path) -> io::Result<PathBuf> {
        let inside = resolved(path).strip_prefix(&self.root).map(PathBuf::from);
        inside.map_err(|_| io::Error::other("it lies outside the repository"))
    }

    pub fn entry(&self, path: &Path) -> io::Result<Entry> {
        let path = self.within(path)?;
        match self.files.range(path.clone()..).next() {
            Some((file, _)) if *file == path => Ok(Entry::File),
            Some((file, _)) if file.starts_with(&path) => Ok(Entry::Folder),
            _ => Err(self.absent()),
        }
    }

    pub fn list(&self, folder: &Path) -> Vec<(PathBuf, Entry)> {
        let Ok(folder) = self.within(folder) else { return Vec::new() };
        let files = self.files.range(folder.clone()..).map(|(file, _)| file);
        children(files.take_while(|file| file.starts_with(&folder)), &folder)
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let id = self.files.get(&self.within(path)?).ok_or_else(|| self.absent())?;
        let reader = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let (Some(requests), Some(answers)) = (&mut reader.stdin, &mut reader.stdout) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        writeln!(requests, "{id}")?;
        // The answer is `ID blob SIZE`, the content and a newline; nothing follows until asked for.
        let (mut answer, mut header) = (BufReader::new(answers), String::new());
        answer.read_line(&mut header)?;
        let size: u64 = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok())
            .ok_or_else(|| self.absent())?;
        if size > LARGEST_OBJECT {
            io::copy(&mut answer.take(size + 1), &mut io::sink())?;
            return Err(io::Error::other(
                "it is too large to read from git; check it out and use `--against`",
            ));
        }
        let mut content = vec![0; size as usize + 1];
        answer.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }

    /// Where the revision has the file that has since been renamed to `path`.
    pub fn path_before_renaming(&self, path: &Path) -> Option<PathBuf> {
        let path = self.within(path).ok()?;
        let query = ["diff", "-z", "--name-status", "--find-renames", "--diff-filter=R"];
        let renames =
            git(&self.root, &[&query[..], &["--end-of-options", &self.name, "--"]].concat())
                .ok()?;
        let (_status, old, _) =
            renames.split('\0').tuples().find(|&(_, _, new)| Path::new(new) == path)?;
        Some(self.root.join(old))
    }

    fn absent(&self) -> io::Error {
        io::Error::new(
            io::ErrorKind::NotFound,
            format!("the revision `{}` has no such file", self.name),
        )
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        // Waiting closes its input, which is what ends it.
        _ = self.reader.get_mut().map(Child::wait);
    }
}

fn repository_root(near: &Path) -> io::Result<PathBuf> {
    let near = resolved(near);
    let folder = near.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    let root = git(folder, &["rev-parse", "--show-toplevel"])?;
    Ok(resolved(root.trim_end_matches(['\n', '\r']).as_ref()))
}

/// The object id of each ordinary file in the revision.
fn files_in(revision: &str, root: &Path) -> io::Result<BTreeMap<PathBuf, String>> {
    let tree = format!("{revision}^{{tree}}");
    // After `--end-of-options`, a name that starts with a dash is still a name.
    let tree = git(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &tree])
        .map_err(|_| io::Error::other("the repository has no such revision"))?;
    let mut files = BTreeMap::new();
    for line in git(root, &["ls-tree", "-r", "-z", tree.trim()])?.split('\0') {
        let Some((about, path)) = line.split_once('\t') else { continue };
        let fields: Vec<_> = about.split(' ').collect();
        // Links and submodules have other modes.
        if let [mode, _kind, id] = fields[..]
            && mode.starts_with("100")
        {
            files.insert(path.into(), id.into());
        }
    }
    Ok(files)
}

fn ignored_paths(root: &Path) -> io::Result<Vec<PathBuf>> {
    let query = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    Ok(git(root, &query)?.split_terminator('\0').map(PathBuf::from).collect())
}

/// The absolute path, through any links in the part of it that exists.
fn resolved(path: &Path) -> PathBuf {
    let path = absolute(path);
    for ancestor in path.ancestors() {
        if let (Ok(real), Ok(rest)) = (ancestor.canonicalize(), path.strip_prefix(ancestor)) {
            return tidy(&real.join(rest));
        }
    }
    path
}

fn git(folder: &Path, arguments: &[&str]) -> io::Result<String> {
    let output =
        Command::new("git").current_dir(folder).args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|error| io::Error::other(format!("git cannot be run: {error}")))?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
