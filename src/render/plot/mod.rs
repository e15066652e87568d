//! Charts: in the terminal, as SVG, and as one self-contained HTML report.

mod figure;
mod heat;
mod html;
mod label;
mod look;
mod scale;
mod svg;
mod terminal;
#[cfg(test)]
mod tests;

pub use html::{html, live};
pub use svg::svg;
pub use terminal::terminal;

use crate::analysis::Finding;
use crate::analysis::chart::{Chart, HeatMap, Point, Series};

/// All that a picture is drawn from. Every string in it may come from a user's file.
#[derive(Default)]
pub struct Plot {
    /// The paths that were loaded.
    pub title: String,
    /// The options that shaped the numbers, such as the seed. It may be empty.
    pub caption: String,
    /// One for each stat.
    pub charts: Vec<Chart>,
    /// A still picture shows the first level of each.
    pub heat_maps: Vec<HeatMap>,
    /// Whether values are drawn on a log scale. In the report, whether it starts so.
    pub is_log: bool,
    /// What `check` finds. Only the report shows them.
    pub findings: Vec<Finding>,
    /// What the command says of its numbers. The report repeats it, as it is read apart from that.
    pub remarks: Vec<String>,
}

impl Plot {
    /// The name of the entity that has this index in the legend.
    pub fn entity_at(&self, index: usize) -> Option<&str> {
        look::entities(self).get_index(index).copied()
    }
}
