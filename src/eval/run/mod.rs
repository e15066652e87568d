//! Runs programs, and reads their registers.

mod curve;
mod dice;
mod explain;
mod fault;
mod frame;
mod interval;
mod lanes;
mod machine;
mod search;
mod table;
mod view;
mod zero_sum;

pub use dice::{Dice, Draws, Key};
pub use explain::{Line, explain};
pub use fault::{Fault, FaultKind};
pub use frame::Frame;
pub use interval::{Interval, bounds};
pub use machine::Machine;
pub use table::StatTable;
pub use view::Show;
