//! The innermost objects of Reldens' `statsByVariation`: one type's stats at one level.

use std::sync::Arc;

use super::data::push_number;
use crate::eval::StatTable;

/// Marks a stat that has no value at a level, where NaN marks one that is written as `null`.
const ABSENT: f64 = f64::INFINITY;

/// A type's values, level by level.
pub struct Rows {
    /// `,"type":`.
    opening: String,
    keys: Arc<Keys>,
    values: Vec<f64>,
    has_row: Vec<bool>,
}

/// The text before each stat's value. Most types have the same, and share it.
#[derive(Default)]
pub struct Keys(Vec<Key>);

struct Key {
    stat: String,
    /// `,"stat":`, and then the value if that is copied from the input.
    text: String,
    /// The same, padded, where it is short: a copy of fixed length needs no call.
    padded: Option<[u8; 16]>,
    is_complete: bool,
}

pub struct Spelling<'a> {
    pub quote: fn(&str) -> String,
    /// Stats whose value is this JSON text, whatever was computed.
    pub copied: &'a [(String, String)],
}

impl Keys {
    fn new(table: &StatTable, spelling: &Spelling) -> Self {
        let key = |stat: &String| {
            let copied = spelling
                .copied
                .iter()
                .find(|(name, _)| name == stat)
                .map(|(_, json)| json.as_str());
            let text = format!(",{}:{}", (spelling.quote)(stat), copied.unwrap_or_default());
            let padded = format!("{text}{}", " ".repeat(16_usize.saturating_sub(text.len())))
                .as_bytes()
                .try_into()
                .ok();
            Key { stat: stat.clone(), text, padded, is_complete: copied.is_some() }
        };
        Self(table.columns().map(|(stat, _)| key(&stat.name)).collect())
    }
}

impl Rows {
    /// `keys` are the previous type's, and become this one's.
    pub fn new(
        name: &str,
        table: &StatTable,
        levels: &[f64],
        spelling: &Spelling,
        keys: &mut Arc<Keys>,
    ) -> Self {
        if !keys.0.iter().map(|key| &key.stat).eq(table.columns().map(|(stat, _)| &stat.name)) {
            *keys = Arc::new(Keys::new(table, spelling));
        }
        let rows: Vec<_> = levels.iter().map(|&level| table.row(level)).collect();
        let columns: Vec<_> = table.columns().collect();
        let mut values = Vec::with_capacity(levels.len() * columns.len());
        for (row, &level) in rows.iter().zip(levels) {
            values.extend(columns.iter().map(|(stat, values)| {
                match values[row.unwrap_or_default()..].first() {
                    Some(value) if value.is_finite() => *value,
                    _ if stat.levels.covers(level) => f64::NAN,
                    _ => ABSENT,
                }
            }));
        }
        let has_row = rows.iter().map(Option::is_some).collect();
        Self {
            opening: format!(",{}:", (spelling.quote)(name)),
            keys: keys.clone(),
            values,
            has_row,
        }
    }

    /// `,"type":{"stat":1,…}`, if the type has that level.
    pub fn push_row(&self, row: usize, bytes: &mut Vec<u8>) {
        if !self.has_row[row] {
            return;
        }
        bytes.extend_from_slice(self.opening.as_bytes());
        let (first_comma, keys) = (bytes.len(), &self.keys.0);
        for (key, &value) in
            keys.iter().zip(&self.values[row * keys.len()..]).filter(|(_, value)| **value != ABSENT)
        {
            let end = bytes.len() + key.text.len();
            match &key.padded {
                Some(padded) => bytes.extend_from_slice(padded),
                None => bytes.extend_from_slice(key.text.as_bytes()),
            }
            bytes.truncate(end);
            if !key.is_complete {
                push_number(bytes, value);
            }
        }
        close_object(bytes, first_comma);
    }
}

/// Makes an object of the members from `first_comma` on, each of which has a comma before it.
pub fn close_object(bytes: &mut Vec<u8>, first_comma: usize) {
    match bytes.get_mut(first_comma) {
        Some(comma) => *comma = b'{',
        None => bytes.push(b'{'),
    }
    bytes.push(b'}');
}
