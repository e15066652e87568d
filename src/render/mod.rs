//! Results as text. Nothing here prints, and all text from users' files is escaped on its way out.
//!
//! `page/` holds the HTML, CSS and JavaScript of the report, and `page/live/` what `tune` adds to it.

pub mod changelog;
pub mod delimited;
pub mod diagnostics;
mod digits;
pub mod explanation;
pub mod export;
pub mod fits;
mod grid;
pub mod hover;
pub mod json;
pub mod json_tables;
pub mod pivot;
pub mod plot;
pub mod readings;
pub mod records;
pub mod reldens;
pub mod rolls;
pub mod solution;
pub mod style;
pub mod tables;
pub mod workbook;
