//! The one evaluator. It knows no file format, and a game only as a profile.
//!
//! An entity is [`Resolved`], compiled to a straight-line [`Program`], and run by a [`Machine`] over
//! many levels at once. Every value on the way stays in a register, so `explain`, the lints and the
//! search for a fault all read the very numbers that made the result.

mod code;
mod compile;
mod instance;
mod interval;
mod op;
mod profile;
mod program;
mod requirement;
mod resolve;
mod run;
mod site;

pub use compile::{Condition, Function};
pub use instance::Instance;
pub use program::{Action, Adjustment, Program, Rank, StatPlan, TracedStep};
pub use resolve::{Given, Model, Resolved, Setup, Subject, With};
pub use run::{
    Dice, Draws, FaultKind, Frame, Line, Machine, Origins, StatReads, StatTable, explain,
};
pub use site::hash;
#[cfg(feature = "cli")]
pub use {compile::Compiled, interval::Interval, run::RollPlan, run::Show};
