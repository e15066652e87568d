//! Questions about how a value came about, which are all answered from its program.

mod bounds;
mod distance;
mod explain;
mod origins;
mod region;
mod search;
mod shortfall;

pub use bounds::bounds;
pub use distance::ConditionDistance;
pub use explain::{Line, explain};
pub use origins::{Origins, StatReads};
pub use region::Region;
pub use search::{Quest, Search, too_many_combinations};
pub use shortfall::End;
