//! The questions that a designer's tools ask, and a running game does not.

mod cell;
mod chart;
mod compare;
mod convert;
mod curve;
mod fix;
mod remarks;
mod roll;
mod select;
mod spread;
mod starter;
mod table;
mod tabulate;
mod verdict;

pub use cell::Found;
pub use chart::{Chart, Point, Series};
pub use compare::{Change, Comparison, Difference};
pub use curve::{At, Reading};
pub use fix::Mended;
pub use roll::{Roll, Rolls};
pub use select::{Query, Selection};
pub use spread::{Spread, Summary};
pub use starter::Starter;
pub use table::{Key, KeyedTable};
pub use tabulate::Extent;
pub use verdict::{Focus, Verdict};
