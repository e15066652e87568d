//! Results as text. Nothing here prints, and all text from users' files is escaped on its way out.

pub mod by_variation;
pub mod changelog;
pub mod data;
pub mod diagnostics;
pub mod digits;
pub mod explanation;
pub mod grid;
pub mod plot;
pub mod rolls;
pub mod spread;
pub mod style;
pub mod tables;
