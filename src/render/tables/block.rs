//! One entity's table, as text.

use crate::analysis::table::{Key, KeyedTable};
use crate::base::number::Shortest;
use crate::base::words::printable;
use crate::eval::{Machine, StatTable};
use crate::ir::NumberFormat;
use crate::render::digits;
use crate::render::grid::Column;

pub struct Block {
    pub(super) name: String,
    /// For a combination, its matchup's name.
    pub(super) short_name: String,
    pub(super) keys: Vec<Key>,
    pub(super) level: Column,
    /// Its ranks' names and kills, where it has any.
    pub(super) ranks: Vec<Column>,
    pub(super) stats: Vec<Stat>,
}

pub(super) struct Stat {
    pub column: Column,
    /// Not finite where the cell shows something other than the number.
    pub values: Vec<f64>,
    pub format: NumberFormat,
}

impl Block {
    /// If the table's program is traced, a multiplier that has no base to act on is shown as itself.
    pub fn new(keyed: KeyedTable, is_traced: bool) -> Self {
        let table = &keyed.stats;
        let needs_machine = is_traced && table.columns().any(|(stat, _)| stat.swallows_multiplier);
        let mut machine = needs_machine.then(|| keyed.machine());
        let ranks = || table.levels.iter().map(|&level| table.program.rank_at(level));
        let names = ranks().map(|rank| rank.and_then(|it| it.name.as_deref()).unwrap_or_default());
        let kills: Vec<_> =
            ranks().map(|rank| rank.and_then(|it| it.kills).unwrap_or(f64::NAN)).collect();
        let ranks =
            [Column::text("rank", names), Column::numbers("kills", digits::aligned(&kills))];
        let levels = table.levels.iter().map(|&level| Shortest(level).to_string());
        Self {
            name: printable(table.name()).into(),
            short_name: printable(keyed.short_name()).into(),
            level: Column::numbers("level", levels),
            ranks: ranks.into_iter().filter(|column| !column.is_blank()).collect(),
            stats: (0..table.stats.len())
                .map(|column_index| Stat::new(table, column_index, machine.as_mut()))
                .collect(),
            keys: keyed.keys,
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.level.rows()
    }

    pub(super) fn rank_names(&self) -> Option<&Column> {
        self.ranks.iter().find(|column| column.is_text)
    }
}

impl Stat {
    fn new(table: &StatTable, column_index: usize, machine: Option<&mut Machine>) -> Self {
        let (index, mut values) =
            (table.stats[column_index], table.column_at(column_index).to_vec());
        let stat = &table.program.stats[index];
        let mut cells = digits::formatted(&values, stat.format);
        if let Some(&(_, first, _)) = table.faults.iter().find(|(faulty, ..)| *faulty == index) {
            for (cell, &level) in cells.iter_mut().zip(&table.levels) {
                if cell.is_empty() && level >= first && stat.levels.covers(level) {
                    *cell = "error".into();
                }
            }
        }
        if let Some(machine) = machine.filter(|_| stat.swallows_multiplier) {
            machine.each_level(&table.levels, |row, frame| {
                if let Some(multiplier) =
                    frame.swallowed_multiplier(stat).filter(|_| values[row].is_finite())
                {
                    cells[row] =
                        modifier(multiplier, std::mem::replace(&mut values[row], f64::NAN));
                }
            });
        }
        Self { column: Column::numbers(&stat.name, cells), values, format: stat.format }
    }

    /// Whether it is the same at every level.
    pub fn is_flat(&self) -> bool {
        let is_same = |value: &f64| *value == self.values[0] || value.is_nan();
        self.column.constant().is_some_and(|it| !matches!(it, "" | "error"))
            && self.values.iter().all(is_same)
    }
}

/// `×1.5 +500`.
fn modifier(multiplier: f64, added: f64) -> String {
    let statics = match added {
        0.0 => String::new(),
        _ => format!(" {}{}", if added < 0.0 { "" } else { "+" }, digits::short(added)),
    };
    format!("×{}{statics}", digits::short(multiplier))
}
