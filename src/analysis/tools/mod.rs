//! The questions that a designer's tools ask, and a running game does not.

mod cell;
mod chart;
mod compare;
mod convert;
mod curve;
mod entities;
mod extent;
mod fix;
mod pairing;
mod pivot;
mod ranking;
mod remarks;
mod roll;
mod select;
mod shaping;
mod spread;
mod starter;
mod table;
mod tabulate;
mod verdict;

pub use cell::Found;
pub use chart::{Chart, Point, Series};
pub use compare::{Change, Comparison, Difference};
pub use curve::{At, Reading};
pub use extent::Extent;
pub use fix::Mended;
pub use pivot::{Heading, Pivot, PivotRow};
pub use roll::{Roll, Rolls};
pub use select::{Query, Selection};
pub use shaping::{Shaping, Sort};
pub use spread::{Spread, Summary};
pub use starter::Starter;
pub use table::{Key, KeyedTable};
pub use verdict::{Focus, Verdict};
