//! Follows the names that join entities and effects: `extends`, `of`, `to` and `--with`.

mod audience;
mod family;
mod model;
mod reach;
mod resolved;
mod setup;
mod sharing;
mod stat;
mod unmatched;

pub use model::{Model, Subject};
pub use resolved::{InputRule, Resolved};
pub use setup::{Given, Setup, With};
pub use sharing::Programs;
pub use stat::{BaseRule, Options, StatRule};
