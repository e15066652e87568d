//! Tables that come type by type, held so that they can be written level by level.

use std::sync::Arc;

use super::columns::Columns;
use super::object::{Key, Object};
use crate::eval::StatTable;

/// The values of all the types at some levels. Each block uses the memory of the one before.
#[derive(Default)]
pub struct Block {
    types: Vec<(Key, Arc<Columns>)>,
    rows: Vec<Row>,
}

/// All that is written for one level, side by side, so that it is read in one run.
#[derive(Default)]
pub struct Row {
    pub level: f64,
    /// The places of the types that have the level.
    types: Vec<u32>,
    values: Vec<f64>,
}

impl Block {
    /// Empties it, and makes room for so many cells at each of these levels.
    pub fn start(&mut self, levels: &[f64], cells: usize) {
        self.types.clear();
        self.rows.resize_with(levels.len(), Row::default);
        for (row, &level) in self.rows.iter_mut().zip(levels) {
            row.level = level;
            row.types.clear();
            row.values.clear();
            row.values.reserve_exact(cells);
        }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn last_columns(&self) -> Option<&Arc<Columns>> {
        self.types.last().map(|(_, columns)| columns)
    }

    pub fn add(&mut self, key: Key, columns: Arc<Columns>, table: &StatTable) {
        let height = table.levels.len();
        for row in &mut self.rows {
            let Some(place) = table.row(row.level) else { continue };
            row.types.push(self.types.len() as u32);
            row.values
                .extend((0..columns.list.len()).map(|stat| table.values[stat * height + place]));
        }
        self.types.push((key, columns));
    }

    pub fn push_row(&self, bytes: &mut Vec<u8>, row: &Row) {
        let (mut types, mut rest) = (Object::open(bytes), &row.values[..]);
        for &place in &row.types {
            let (key, columns) = &self.types[place as usize];
            let values;
            (values, rest) = rest.split_at(columns.list.len());
            columns.push_object(types.member(key), row.level, values);
        }
        types.close();
    }
}
