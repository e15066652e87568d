//! The library's public face. All of it is promised for good, so it lends out nothing of the IR.

mod builder;
mod curve;
mod diagnostic;
mod entity;
mod explanation;
mod loader;
mod rules;
mod stat;
mod table;

pub use builder::EntityBuilder;
pub use curve::Curve;
pub use diagnostic::{Diagnostic, Edit, Error, Fix, Location};
pub use entity::Entity;
pub use explanation::{Explanation, Step};
pub use loader::Loader;
pub use rules::Rules;
pub use stat::Stat;
pub use table::{Row, Table};
