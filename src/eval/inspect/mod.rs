//! Questions about how a value came about, which are all answered from its program.

mod bounds;
mod distance;
mod explain;
mod origins;
mod search;

pub use bounds::bounds;
pub use distance::ConditionDistance;
pub use explain::{Line, explain};
pub use origins::{Origins, StatReads};
pub use search::{Quest, Region, Search, too_many_combinations};
