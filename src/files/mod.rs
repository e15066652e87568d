//! Memory, the disk, paks and git revisions, as trees of files. Nothing here knows what they hold.

mod bytes;
mod git;
mod pak;
mod path;
mod store;

pub use bytes::read_limited;
pub use git::Revision;
pub use pak::{Pak, PakEntry};
pub use path::{Entry, extension, file_name};
pub use store::{Backing, Inputs, Store};
