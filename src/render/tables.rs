//! `eval`'s tables, for people.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::digits;
use super::grid::{self, Column, markdown_text};
use super::style::{self, Ink, Style};
use crate::base::number::Shortest;
use crate::base::words::{self, printable};
use crate::eval::{Machine, StatTable};

/// One entity's table, as text.
pub struct Block {
    name: String,
    level: Column,
    /// Its ranks' names and kills, where it has any.
    ranks: Vec<Column>,
    stats: Vec<(Column, Vec<f64>)>,
}

impl Block {
    /// With a traced `machine`, a multiplier that has no base to act on is shown as itself.
    pub fn new(table: &StatTable, mut machine: Option<&mut Machine>) -> Self {
        let rank = |level: &f64| table.program.rank_at(*level);
        let names = table
            .levels
            .iter()
            .map(|level| rank(level).and_then(|rank| rank.name.as_deref()).unwrap_or_default());
        let kills = table
            .levels
            .iter()
            .map(|level| rank(level).and_then(|rank| rank.kills).unwrap_or(f64::NAN));
        let ranks = [
            Column::text("rank", names),
            Column::numbers("kills", digits::aligned(&kills.collect::<Vec<_>>())),
        ];
        let mut stats = Vec::new();
        for (&index, (stat, values)) in table.stats.iter().zip(table.columns()) {
            let mut column = Column::numbers(&stat.name, digits::aligned(values));
            if let Some(machine) = machine.as_mut().filter(|_| stat.swallows_multiplier) {
                machine.each_level(&table.levels, |row, frame| {
                    match frame.swallowed_multiplier(&frame.program().stats[index]) {
                        Some(multiplier) if values[row].is_finite() => {
                            column.cells[row] = modifier(multiplier, values[row])
                        }
                        _ => {}
                    }
                });
            }
            if let Some(&(_, first, _)) = table.faults.iter().find(|(faulty, ..)| *faulty == index)
            {
                let cells = column.cells.iter_mut().zip(&table.levels);
                let faulty = cells.filter(|(cell, level)| {
                    cell.is_empty() && **level >= first && stat.levels.covers(**level)
                });
                faulty.for_each(|(cell, _)| *cell = "error".into());
            }
            stats.push((column, values.to_vec()));
        }
        Self {
            name: printable(table.name()).into(),
            level: Column::numbers(
                "level",
                table.levels.iter().map(|&level| Shortest(level).to_string()).collect(),
            ),
            ranks: ranks.into_iter().filter(|column| !column.is_blank()).collect(),
            stats,
        }
    }

    fn keys(&self) -> Vec<Column> {
        [&self.level].into_iter().chain(&self.ranks).cloned().collect()
    }

    fn heading(&self, style: Style) -> String {
        style.paint(Ink::BOLD, style::fit(&self.name, style.columns.unwrap_or(usize::MAX)))
    }

    fn by_level(&self, style: Style) -> String {
        let is_flat = |(column, values): &&(Column, Vec<f64>)| {
            column.constant().is_some() && values.iter().all(|it| *it == values[0])
        };
        let (mut flat, mut varying): (Vec<_>, Vec<_>) = self.stats.iter().partition(is_flat);
        if varying.is_empty() && flat.len() < 3 {
            std::mem::swap(&mut flat, &mut varying);
        }
        let varying: Vec<_> = varying.into_iter().map(|(column, _)| column.clone()).collect();
        let mut text =
            format!("{}\n{}", self.heading(style), grid::terminal(&self.keys(), &varying, style));
        if !flat.is_empty() {
            text += &style
                .paint(Ink::DIM, style.flow("at every level: ", "  ", pairs(flat.into_iter())));
            text.push('\n');
        }
        text
    }

    fn only_row_heading(&self, style: Style) -> String {
        let rank = self
            .ranks
            .iter()
            .find(|column| column.is_text)
            .map(|rank| format!(", {}", rank.cells[0]))
            .unwrap_or_default();
        format!("{} at level {}{rank}\n", self.heading(style), self.level.cells[0])
    }
}

/// `×1.5 +500`.
fn modifier(multiplier: f64, added: f64) -> String {
    let statics = if added == 0.0 {
        String::new()
    } else {
        format!(" {}{}", if added < 0.0 { "" } else { "+" }, digits::short(added))
    };
    format!("×{}{statics}", digits::short(multiplier))
}

/// "hp 5," "mp 3", of the first row.
fn pairs<'a>(
    stats: impl ExactSizeIterator<Item = &'a (Column, Vec<f64>)>,
) -> impl Iterator<Item = String> {
    let count = stats.len();
    stats.enumerate().map(move |(place, (column, _))| {
        format!(
            "{} {}{}",
            column.heading,
            column.cells[0],
            if place + 1 < count { "," } else { "" }
        )
    })
}

/// Entities of one row each that have the same stats, side by side: the keys and the stats.
fn side_by_side(blocks: &[&Block]) -> (Vec<Column>, Vec<Column>) {
    let names = Column::text("entity", blocks.iter().map(|block| &block.name));
    let levels =
        Column::numbers("level", blocks.iter().map(|block| block.level.cells[0].clone()).collect());
    let by_heading: Vec<HashMap<_, _>> = blocks
        .iter()
        .map(|block| block.stats.iter().map(|it| (&it.0.heading, it)).collect())
        .collect();
    let column = |(first, _): &(Column, Vec<f64>)| {
        let own = by_heading.iter().filter_map(|stats| stats.get(&first.heading));
        let (mut cells, values): (Vec<_>, Vec<_>) =
            own.map(|(column, values)| (column.cells[0].clone(), values[0])).unzip();
        // A multiplier or an error stays as it is.
        for (cell, aligned) in cells.iter_mut().zip(digits::aligned(&values)) {
            if cell.parse::<f64>().is_ok() {
                *cell = aligned;
            }
        }
        Column::numbers(&first.heading, cells)
    };
    (vec![names, levels], blocks[0].stats.iter().map(column).collect())
}

/// Each entity with several rows by itself, and those with one row gathered by their stats.
fn sections(blocks: &[Block]) -> Vec<Vec<&Block>> {
    let mut sections: IndexMap<_, Vec<_>> = IndexMap::new();
    for (index, block) in blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| !block.stats.is_empty() && !block.level.cells.is_empty())
    {
        let mut stats: Vec<_> = block.stats.iter().map(|(column, _)| &column.heading).collect();
        stats.sort();
        let is_alone = block.level.cells.len() > 1 || !block.ranks.is_empty();
        sections.entry((is_alone.then_some(index), stats)).or_default().push(block);
    }
    sections.into_values().collect()
}

fn without_stats(blocks: &[Block]) -> Option<String> {
    let names: Vec<_> =
        blocks.iter().filter(|block| block.stats.is_empty()).map(|block| &*block.name).collect();
    (!names.is_empty()).then(|| {
        format!("{} with no stats: {}", words::count(names.len(), "entity"), names.join(", "))
    })
}

pub fn terminal(blocks: &[Block], style: Style) -> String {
    let section = |section: Vec<&Block>| match section[..] {
        [block] if block.level.cells.len() > 1 => block.by_level(style),
        [block] if blocks.len() > 1 => {
            block.only_row_heading(style)
                + &style.flow("  ", "  ", pairs(block.stats.iter()))
                + "\n"
        }
        [block] => {
            let names = Column::text("", block.stats.iter().map(|(column, _)| &column.heading));
            let values = Column::numbers(
                "",
                block.stats.iter().map(|(column, _)| column.cells[0].clone()).collect(),
            );
            block.only_row_heading(style) + &grid::terminal(&[names], &[values], style)
        }
        _ => {
            let (keys, stats) = side_by_side(&section);
            grid::terminal(&keys, &stats, style)
        }
    };
    let rest = without_stats(blocks)
        .map(|line| style.paint(Ink::DIM, style.flow("", "  ", line.split(' '))) + "\n");
    sections(blocks).into_iter().map(section).chain(rest).collect::<Vec<_>>().join("\n")
}

pub fn markdown(blocks: &[Block]) -> String {
    let section = |section: Vec<&Block>| match section[..] {
        [block] => {
            let columns: Vec<_> = block
                .keys()
                .into_iter()
                .chain(block.stats.iter().map(|(column, _)| column.clone()))
                .collect();
            format!("### {}\n\n{}", markdown_text(&block.name), grid::markdown(&columns))
        }
        _ => grid::markdown(&<[_; 2]>::from(side_by_side(&section)).concat()),
    };
    let rest = without_stats(blocks).map(|line| markdown_text(&line) + "\n");
    sections(blocks).into_iter().map(section).chain(rest).collect::<Vec<_>>().join("\n")
}

pub fn long_terminal(blocks: &[Block], style: Style) -> String {
    grid::terminal(&long(blocks), &[], style)
}

pub fn long_markdown(blocks: &[Block]) -> String {
    grid::markdown(&long(blocks))
}

/// A line for each cell: entity, level, stat and value.
fn long(blocks: &[Block]) -> [Column; 4] {
    let cells = blocks.iter().flat_map(|block| {
        let row = move |row| {
            block.stats.iter().map(move |(stat, _)| {
                [&block.name, &block.level.cells[row], &stat.heading, &stat.cells[row]]
            })
        };
        (0..block.level.cells.len()).flat_map(row).filter(|cell| !cell[3].is_empty())
    });
    let field = |field: usize| cells.clone().map(|cell| cell[field].clone()).collect::<Vec<_>>();
    [
        Column::text("entity", field(0)),
        Column::numbers("level", field(1)),
        Column::text("stat", field(2)),
        Column::numbers("value", field(3)),
    ]
}
