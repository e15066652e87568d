//! The lines of many entities under one header. Each block is added and dropped, so that a large
//! sheet is held only as columns.

use indexmap::IndexMap;

use super::block::{Block, Stat};
use crate::analysis::table::Key;
use crate::render::digits;
use crate::render::grid::Column;

/// A line for each level of each entity.
pub struct Wide {
    leads: Leads,
    rank: Column,
    stats: IndexMap<String, Stat>,
    /// Whether the entity's name alone tells each line from the others.
    pub is_told_by_name: bool,
}

/// A line for each cell.
pub struct Long {
    leads: Leads,
    stat: Column,
    value: Column,
}

/// The entity, its keys and the level, which each line starts with.
struct Leads {
    entity: Column,
    has_only_combinations: bool,
    keys: IndexMap<String, Column>,
    level: Column,
}

impl Wide {
    pub fn new() -> Self {
        let rank = Column::empty("rank", true);
        Self { leads: Leads::new(), rank, stats: IndexMap::new(), is_told_by_name: true }
    }

    pub fn add(&mut self, block: Block) {
        let start = self.leads.rows();
        self.is_told_by_name &= block.rows() == 1
            && block.keys.iter().all(|key| matches!(key, Key::Tags(_) | Key::Text { .. }));
        for row in 0..block.rows() {
            self.leads.add(&block, row);
            self.rank.push(block.rank_names().map_or("", |names| &names[row]));
        }
        for Stat { column, values, format } in block.stats {
            let all = self.stats.entry(column.heading.clone()).or_insert_with(|| Stat {
                column: Column::empty(&column.heading, false),
                values: Vec::new(),
                format,
            });
            all.column.pad(start);
            all.values.resize(start, f64::NAN);
            // A number in the column's own format is written when all the others are known.
            for (cell, value) in column.cells().zip(values) {
                let waits = format == all.format && value.is_finite();
                all.column.push(if waits { "" } else { cell });
                all.values.push(if waits { value } else { f64::NAN });
            }
        }
    }

    /// The columns that tell the lines apart, and the stats.
    pub fn finish(self) -> (Vec<Column>, Vec<Column>) {
        let rows = self.leads.rows();
        let mut keys = self.leads.finish();
        keys.extend((!self.rank.is_blank()).then_some(self.rank));
        let finished = |Stat { mut column, mut values, format }: Stat| {
            column.pad(rows);
            values.resize(rows, f64::NAN);
            let numbers = digits::each_formatted(&values, format);
            let cells = column.cells().zip(numbers).map(|(other, number)| number + other);
            Column::numbers(&column.heading, cells)
        };
        (keys, self.stats.into_values().map(finished).collect())
    }
}

impl Long {
    pub fn new() -> Self {
        let (stat, value) = (Column::empty("stat", true), Column::empty("value", false));
        Self { leads: Leads::new(), stat, value }
    }

    pub fn add(&mut self, block: &Block) {
        for row in 0..block.rows() {
            for Stat { column, .. } in block.stats.iter().filter(|it| !it.column[row].is_empty()) {
                self.leads.add(block, row);
                self.stat.push(&column.heading);
                self.value.push(&column[row]);
            }
        }
    }

    pub fn finish(self) -> Vec<Column> {
        self.leads.finish().into_iter().chain([self.stat, self.value]).collect()
    }
}

impl Leads {
    fn new() -> Self {
        let (entity, level) = (Column::empty("entity", true), Column::empty("level", false));
        Self { entity, has_only_combinations: true, keys: IndexMap::new(), level }
    }

    fn rows(&self) -> usize {
        self.level.rows()
    }

    fn add(&mut self, block: &Block, row: usize) {
        for key in &block.keys {
            let empty = || Column::empty(key.heading(), key.number().is_none());
            let column = self.keys.entry(key.heading().into()).or_insert_with(empty);
            column.pad(self.level.rows());
            column.push(&key.text());
        }
        self.has_only_combinations &= block.short_name != block.name;
        self.entity.push(&block.short_name);
        self.level.push(&block.level[row]);
    }

    fn finish(mut self) -> Vec<Column> {
        // Where all are combinations of one matchup, their roles say it all.
        let is_one_matchup = self.has_only_combinations && self.entity.constant().is_some();
        self.keys.values_mut().for_each(|column| column.pad(self.level.rows()));
        let entity = (!is_one_matchup).then_some(self.entity);
        entity.into_iter().chain(self.keys.into_values()).chain([self.level]).collect()
    }
}
