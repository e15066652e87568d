//! `eval`'s tables, for people.

mod block;
mod joined;

use block::Stat;
use indexmap::IndexMap;
use indexmap::map::Entry;
use joined::{Long, Wide};

use super::grid::{self, Column, markdown_text};
use super::style::{self, Ink, Style};
use crate::base::words::{self, printable};

pub use block::Block;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrangement {
    /// A table for each entity, but one for all that have a single row and the same stats.
    ByEntity,
    /// One table, with the rows in the order in which they come.
    Flat,
    /// A line for each cell.
    Long,
}

pub struct Tables {
    arrangement: Arrangement,
    /// By the number of a block that stands alone, or else by the stats that they share.
    sections: IndexMap<(Option<usize>, Vec<String>), Section>,
    without_stats: Vec<String>,
    blocks: usize,
}

enum Section {
    One(Box<Block>),
    Wide(Box<Wide>),
    Long(Box<Long>),
}

impl Tables {
    pub fn new(arrangement: Arrangement) -> Self {
        let mut sections = IndexMap::new();
        if arrangement == Arrangement::Long {
            sections.insert((None, Vec::new()), Section::Long(Long::new().into()));
        }
        Self { arrangement, sections, without_stats: Vec::new(), blocks: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks == 0
    }

    pub fn add(&mut self, block: Block) {
        self.blocks += 1;
        let is_by_entity = self.arrangement == Arrangement::ByEntity;
        let key = match is_by_entity {
            false => (None, Vec::new()),
            true if block.stats.is_empty() => return self.without_stats.push(block.name),
            true if block.rows() == 0 => return,
            true if block.rows() > 1 || !block.ranks.is_empty() => (Some(self.blocks), Vec::new()),
            true => {
                let mut stats =
                    Vec::from_iter(block.stats.iter().map(|it| it.column.heading.clone()));
                stats.sort();
                (None, stats)
            }
        };
        match self.sections.entry(key) {
            Entry::Occupied(mut section) => section.get_mut().add(block),
            Entry::Vacant(room) if is_by_entity => _ = room.insert(Section::One(block.into())),
            Entry::Vacant(room) => room.insert(Section::Wide(Wide::new().into())).add(block),
        }
    }

    pub fn terminal(self, style: Style) -> String {
        let rest = self.line_without_stats().map(|line| quiet("", line.split(' '), style));
        let section = |section| match section {
            Section::One(block) if block.rows() > 1 => {
                by_level(&block, style) + &key_lines(&block, style)
            }
            Section::One(block) => {
                only_row(&block, self.blocks == 1, style) + &key_lines(&block, style)
            }
            Section::Wide(wide) => {
                let lay_out = match wide.is_told_by_name {
                    true => grid::terminal,
                    false => grid::terminal_with_keys_in_each_panel,
                };
                let (keys, stats) = wide.finish();
                lay_out(&keys, &stats, style)
            }
            Section::Long(long) => grid::terminal(&long.finish(), &[], style),
        };
        paragraphs(self.sections.into_values().map(section).chain(rest))
    }

    pub fn markdown(self) -> String {
        let rest = self.line_without_stats().map(|line| markdown_text(&line) + "\n");
        let section = |section| match section {
            Section::One(block) => {
                let mut text = format!("### {}\n\n", markdown_text(&block.name));
                for (heading, value) in named_keys(&block) {
                    text += &format!("{}: {}\n\n", markdown_text(heading), markdown_text(&value));
                }
                let mut columns = level_and_ranks(&block);
                columns.extend(block.stats.into_iter().map(|stat| stat.column));
                text + &grid::markdown(&columns)
            }
            Section::Wide(wide) => {
                let (mut columns, stats) = wide.finish();
                columns.extend(stats);
                grid::markdown(&columns)
            }
            Section::Long(long) => grid::markdown(&long.finish()),
        };
        paragraphs(self.sections.into_values().map(section).chain(rest))
    }

    fn line_without_stats(&self) -> Option<String> {
        let names = &self.without_stats;
        let entities = words::count(names.len(), "entity");
        (!names.is_empty()).then(|| format!("{entities} with no stats: {}", names.join(", ")))
    }
}

impl Section {
    fn add(&mut self, block: Block) {
        match self {
            Self::Wide(wide) => wide.add(block),
            Self::Long(long) => long.add(&block),
            Self::One(_) => {
                if let Self::One(first) = std::mem::replace(self, Self::Wide(Wide::new().into())) {
                    self.add(*first);
                }
                self.add(block);
            }
        }
    }
}

/// The first is not copied, since it may be a very large table.
fn paragraphs(texts: impl Iterator<Item = String>) -> String {
    texts.reduce(|text, next| text + "\n" + &next).unwrap_or_default()
}

fn level_and_ranks(block: &Block) -> Vec<Column> {
    [&block.level].into_iter().chain(&block.ranks).cloned().collect()
}

fn heading(block: &Block, style: Style) -> String {
    style.paint(Ink::BOLD, style::fit(&block.name, style.columns.unwrap_or(usize::MAX)))
}

fn by_level(block: &Block, style: Style) -> String {
    let (mut flat, mut varying): (Vec<_>, Vec<_>) = block.stats.iter().partition(|it| it.is_flat());
    if varying.is_empty() && flat.len() < 3 {
        std::mem::swap(&mut flat, &mut varying);
    }
    let varying: Vec<_> = varying.into_iter().map(|stat| stat.column.clone()).collect();
    let text = format!(
        "{}\n{}",
        heading(block, style),
        grid::terminal(&level_and_ranks(block), &varying, style)
    );
    if flat.is_empty() { text } else { text + &quiet("at every level: ", pairs(&flat), style) }
}

/// Where it `is_alone`, there is room for a line for each stat.
fn only_row(block: &Block, is_alone: bool, style: Style) -> String {
    let rank = block.rank_names().map(|names| format!(", {}", &names[0])).unwrap_or_default();
    let title = format!("{} at level {}{rank}\n", heading(block, style), &block.level[0]);
    if !is_alone {
        return title + &style.flow("  ", "  ", pairs(&Vec::from_iter(&block.stats))) + "\n";
    }
    let names = Column::text("", block.stats.iter().map(|stat| &stat.column.heading));
    let values = block.stats.iter().map(|stat| &stat.column[0]);
    title + &grid::terminal(&[names], &[Column::numbers("", values)], style)
}

/// The keys that its name does not tell.
fn named_keys(block: &Block) -> impl Iterator<Item = (&str, String)> {
    let keys = block.keys.iter().filter(|key| key.member().is_none());
    keys.map(|key| (key.heading(), key.text())).filter(|(_, text)| !text.is_empty())
}

fn key_lines(block: &Block, style: Style) -> String {
    let line = |(heading, text): (&str, String)| {
        quiet(&format!("{heading}: "), printable(&text).split(' '), style)
    };
    named_keys(block).map(line).collect()
}

fn quiet(lead: &str, pieces: impl IntoIterator<Item = impl AsRef<str>>, style: Style) -> String {
    style.paint(Ink::DIM, style.flow(lead, "  ", pieces)) + "\n"
}

/// "hp 5," "mp 3", of the first row.
fn pairs(stats: &[&Stat]) -> Vec<String> {
    let pair = |(index, Stat { column, .. }): (usize, &&Stat)| {
        format!(
            "{} {}{}",
            column.heading,
            &column[0],
            if index + 1 < stats.len() { "," } else { "" }
        )
    };
    stats.iter().enumerate().map(pair).collect()
}
