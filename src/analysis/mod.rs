//! Every question that can be asked of a project, as a typed call.
//!
//! A project may be broken. A question is then answered with what was understood, and the rest is
//! reported. The answers are plain values, and the JSON that commands print is those values.
//!
//! The modules behind the feature `cli` need its crates for JSON or for least squares.

mod baseline;
mod calculator;
pub mod cell;
mod cell_formulas;
pub mod chart;
pub mod check;
pub mod convert;
#[cfg(feature = "cli")]
pub mod curve;
pub mod diff;
pub mod edit;
pub mod editor;
mod explain;
pub mod export;
mod finding;
#[cfg(feature = "cli")]
pub mod fit;
mod goals;
pub mod named_files;
mod outfit;
pub mod places;
mod project;
mod random;
pub mod roll;
pub mod select;
pub mod sensitivity;
#[cfg(feature = "cli")]
pub mod solve;
pub mod table;
#[cfg(feature = "cli")]
pub mod tune;
mod verdict;

pub use calculator::Calculator;
pub use explain::Working;
pub use finding::{Finding, Location};
pub use project::{Origin, Project, Terms};
pub use verdict::{Focus, Verdict, verdict};

pub use crate::lint::expect::{Goal, GoalResult, Side};
pub use crate::lint::{CheckOptions, partly_checked};
