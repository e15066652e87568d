//! Follows the names that join entities and effects: `extends`, `of`, `to` and `--with`.

mod model;
mod sheet;
mod stat;
mod unmatched;

pub use model::{Model, Subject};
pub use sheet::{InputRule, Setup, Sheet, With};
pub use stat::{BaseRule, Options, StatRule};
