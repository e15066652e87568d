//! One entity's numbers, with what else tells its rows from those of others.

use std::sync::Arc;

use crate::eval::StatTable;

pub struct KeyedTable {
    pub stats: StatTable,
    pub keys: Vec<Key>,
}

/// A column that has one value for the whole table.
#[derive(Clone, PartialEq)]
pub enum Key {
    Tags(Arc<[String]>),
}

impl Key {
    pub const TAGS: &str = "tags";

    pub fn heading(&self) -> &str {
        match self {
            Self::Tags(_) => Self::TAGS,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Tags(tags) => tags.join(", "),
        }
    }
}
