//! Follows the names that join entities and effects: `extends`, `of`, `to` and `--with`.

mod audience;
mod family;
mod model;
mod reach;
mod resolved;
mod stat;
mod unmatched;

pub use model::{Model, Subject};
pub use resolved::{InputRule, Resolved, Setup, With};
pub use stat::{BaseRule, Options, StatRule};
