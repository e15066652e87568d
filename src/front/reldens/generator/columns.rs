//! The stats of a type, and how their values at one level are written.

use super::object::{Key, Object};
use crate::ir::LevelSet;
use crate::syntax::json;

pub struct Column {
    pub stat: String,
    pub key: Key,
    pub levels: LevelSet,
    /// The JSON that stands for the value, for a base that is no number.
    pub copied: Option<String>,
}

pub struct Columns {
    pub list: Vec<Column>,
    /// Enough for any values.
    most_bytes: usize,
}

impl Columns {
    pub fn new(list: Vec<Column>) -> Self {
        let most_bytes = |column: &Column| {
            column.key.most_bytes() + column.copied.as_ref().map_or(json::NUMBER_BYTES, String::len)
        };
        Self { most_bytes: list.iter().map(most_bytes).sum(), list }
    }

    pub fn push_object(&self, bytes: &mut Vec<u8>, level: f64, values: &[f64]) {
        let mut stats = Object::open(bytes);
        stats.members(self.most_bytes, |buffer| {
            let mut at = 0;
            for (column, &value) in self.list.iter().zip(values) {
                if let Some(copied) = &column.copied {
                    at += column.key.spell(&mut buffer[at..]);
                    at += json::spell_text(&mut buffer[at..], copied);
                } else if !value.is_nan() || column.levels.covers(level) {
                    at += column.key.spell(&mut buffer[at..]);
                    at += json::spell_number(&mut buffer[at..], value);
                }
            }
            at
        });
        stats.close();
    }
}
