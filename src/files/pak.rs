//! Starbound's `.pak` archives. Only the index is read, and then the entries that are asked for.

use std::io::{self, BufReader, Read, SeekFrom};

use super::bytes::{Seekable, read_limited};
use crate::base::limits;

const LONGEST_PATH: u64 = 4096;

pub struct Pak {
    file: Box<dyn Seekable>,
}

#[derive(Debug)]
pub struct PakEntry {
    pub path: String,
    offset: u64,
    length: u64,
}

impl Pak {
    /// Opens it, and lists the entries whose paths are `wanted`.
    pub fn open(
        mut file: Box<dyn Seekable>,
        wanted: impl Fn(&str) -> bool,
    ) -> io::Result<(Self, Vec<PakEntry>)> {
        let size = file.seek(SeekFrom::End(0))?;
        file.rewind()?;
        let mut header = Index(&mut file);
        if header.bytes()? != *b"SBAsset6" {
            return Err(damaged("it does not start with `SBAsset6`"));
        }
        let index_offset = header.u64()?;
        if index_offset >= size {
            return Err(damaged("its index lies past its end, so it may have been cut short"));
        }
        file.seek(SeekFrom::Start(index_offset))?;
        let mut index = Index(BufReader::new((&mut file).take(limits::PAK_INDEX_BYTES)));
        let entries = index.entries(size, wanted);
        if entries.is_err() && index.0.get_ref().limit() == 0 {
            let limit = limits::PAK_INDEX_BYTES;
            return Err(damaged(&format!("its index is past the limit of {limit} bytes")));
        }
        Ok((Self { file }, entries?))
    }

    pub fn read(&mut self, entry: &PakEntry) -> io::Result<Vec<u8>> {
        if entry.length > limits::FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.file.seek(SeekFrom::Start(entry.offset))?;
        read_limited((&mut self.file).take(entry.length))
    }
}

struct Index<R>(R);

impl<R: Read> Index<R> {
    fn entries(&mut self, size: u64, wanted: impl Fn(&str) -> bool) -> io::Result<Vec<PakEntry>> {
        if self.bytes()? != *b"INDEX" {
            return Err(damaged("there is no index where its header points"));
        }
        self.skip_map(0)?;
        let mut entries = Vec::new();
        for _ in 0..self.count()? {
            let (path, offset, length) = (self.path()?, self.u64()?, self.u64()?);
            if offset.checked_add(length).is_none_or(|end| end > size) {
                return Err(damaged(&format!("its entry `{path}` reaches past its end")));
            }
            if wanted(&path) {
                entries.push(PakEntry { path, offset, length });
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.0.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => ends_early(),
            _ => error,
        })
    }

    fn u64(&mut self) -> io::Result<u64> {
        self.bytes().map(u64::from_be_bytes)
    }

    /// Groups of 7 bits, most significant first.
    fn varint(&mut self) -> io::Result<u64> {
        let mut value = 0_u64;
        for _ in 0..10 {
            let [byte] = self.bytes()?;
            value = value.saturating_mul(0x80) | u64::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(damaged("a number in its index never ends"))
    }

    fn count(&mut self) -> io::Result<u64> {
        match self.varint()? {
            count if count > limits::PAK_ENTRIES => Err(damaged(&format!(
                "its index claims {count} entries, past the limit of {}",
                limits::PAK_ENTRIES
            ))),
            count => Ok(count),
        }
    }

    fn path(&mut self) -> io::Result<String> {
        let length = self.varint()?;
        if length > LONGEST_PATH {
            return Err(damaged(&format!(
                "its index claims a path of {length} bytes, past the limit of {LONGEST_PATH}"
            )));
        }
        let mut bytes = vec![0; length as usize];
        self.fill(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn skip_string(&mut self) -> io::Result<()> {
        let length = self.varint()?;
        let skipped = io::copy(&mut (&mut self.0).take(length), &mut io::sink())?;
        if skipped == length { Ok(()) } else { Err(ends_early()) }
    }

    fn skip_map(&mut self, depth: usize) -> io::Result<()> {
        for _ in 0..self.count()? {
            self.skip_string()?;
            self.skip_value(depth + 1)?;
        }
        Ok(())
    }

    /// The metadata says nothing about stats, but must be stepped over.
    fn skip_value(&mut self, depth: usize) -> io::Result<()> {
        match self.bytes()? {
            _ if depth > limits::NESTING => Err(damaged("its metadata is nested past the limit")),
            [1] => Ok(()),
            [2] => self.u64().map(drop),
            [3] => self.bytes::<1>().map(drop),
            [4] => self.varint().map(drop),
            [5] => self.skip_string(),
            [6] => (0..self.count()?).try_for_each(|_| self.skip_value(depth + 1)),
            [7] => self.skip_map(depth),
            [other] => {
                Err(damaged(&format!("its metadata holds a value of the unknown type {other}")))
            }
        }
    }
}

fn ends_early() -> io::Error {
    damaged("it ends in the middle of its header or index")
}

fn damaged(why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("it is no sound Starbound pak: {why}"))
}
