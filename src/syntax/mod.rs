//! Text to trees in which everything has a span. Nothing here knows what the trees mean.

pub mod book;
pub mod csv;
#[cfg(feature = "data-files")]
pub mod data;
pub mod decode;
pub mod json;
mod node;
pub mod quoted;
pub mod ron;
#[cfg(feature = "workbooks")]
pub mod workbook;
#[cfg(not(feature = "workbooks"))]
#[path = "no_workbook.rs"]
pub mod workbook;
pub mod xml;

pub use node::{Member, Node, Value};

/// Where `piece`, a slice of `text`, lies in it.
pub fn range_in(text: &str, piece: &str) -> std::ops::Range<usize> {
    let start = piece.as_ptr().addr().saturating_sub(text.as_ptr().addr()).min(text.len());
    start..(start + piece.len()).min(text.len())
}
