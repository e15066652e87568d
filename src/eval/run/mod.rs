//! Runs programs: a machine computes their registers, and a table holds the results.

mod combinations;
mod fault;
mod frame;
mod lanes;
mod machine;
mod members;
mod registers;
mod roll;
mod standalone;
mod table;
mod words;

pub use combinations::CombinationRunner;
pub use fault::{FaultKind, trace_fault, trace_stat_fault};
pub use frame::Frame;
pub use machine::Machine;
pub use members::{exists_at, members_at, read_group, read_member};
pub use roll::RollPlan;
pub use standalone::{InputValue, effect_inputs, evaluate, file_inputs};
pub use table::{Show, StatTable, highest_level};
pub use words::{word_in, words_by_row};
