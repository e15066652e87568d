//! A file's content, up to the size limit.

use std::io::{self, Read, Seek};

use crate::base::limits;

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
