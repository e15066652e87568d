//! The one evaluator. It knows no file format.
//!
//! An entity is [`Resolved`], compiled to a straight-line [`Program`], and run by a
//! [`Machine`] over many levels at once. Every value on the way stays in a register, so `explain`,
//! the lints and the search for a fault all read the very numbers that made the result.

mod code;
mod compile;
mod op;
mod profile;
mod program;
mod resolve;
mod run;

pub use compile::{Condition, compile, compile_formula, compile_with_condition, formula_errors};
pub use program::{Action, Adjustment, Applied, Program, StatPlan, TracedStep};
pub use resolve::{Model, Resolved, Setup, Subject, With};
pub use run::{
    Dice, Draws, FaultKind, Frame, Interval, Key, Line, Machine, Show, StatTable, bounds, explain,
};
