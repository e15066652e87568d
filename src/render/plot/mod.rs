//! Charts: in the terminal, as SVG, and as one self-contained HTML report.

mod figure;
mod html;
mod label;
mod look;
mod scale;
mod svg;
mod terminal;
#[cfg(test)]
mod tests;

pub use html::html;
pub use svg::svg;
pub use terminal::terminal;

use crate::diagnostic::Severity;

/// All that a picture is drawn from. Every string in it may come from a user's file.
pub struct Plot {
    /// The paths that were loaded.
    pub title: String,
    /// The options that shaped the numbers, such as the seed. It may be empty.
    pub caption: String,
    /// One for each stat.
    pub charts: Vec<Chart>,
    /// Whether values are drawn on a log scale. In the report, whether it starts so.
    pub is_log: bool,
    /// What `check` finds. Only the report shows them.
    pub findings: Vec<Finding>,
}

pub struct Chart {
    pub stat: String,
    /// One for each entity that has the stat.
    pub series: Vec<Series>,
}

pub struct Series {
    pub entity: String,
    /// At least one, by rising level. An item has just one.
    pub points: Vec<Point>,
}

/// All its numbers are finite.
pub struct Point {
    pub level: f64,
    pub value: f64,
    /// The least and the most that any draw can give, where the value is random.
    pub band: Option<(f64, f64)>,
    /// The rank held at this level.
    pub rank: Option<String>,
}

pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    /// `file:line:column`, or empty.
    pub place: String,
}
