//! How large a selection's tables are, known before any is computed.

use indexmap::IndexSet;

use super::keyed::{self, Key};
use crate::analysis::Terms;
use crate::analysis::select::Selection;
use crate::base::limits;
use crate::base::number::Shortest;
use crate::base::parallel::{CELLS_PER_BATCH, Workers};
use crate::diagnostic::{Problems, Refusal, Span, past_limit};
use crate::eval::{self, Resolved, Subject};

/// How many cells all the threads together may have in their largest tables.
const CELLS_IN_WORK: usize = 8_000_000;

#[derive(Default)]
pub struct Extent<'m> {
    /// The names of all the stats.
    pub stats: IndexSet<&'m str>,
    /// The headings of all the tables' keys.
    pub keys: IndexSet<&'m str>,
    /// The cells that are computed, which shaping may thin.
    pub cells: usize,
    rows: usize,
    /// How many the caller can take.
    pub most_cells: usize,
    /// The most cells that one table has.
    largest: usize,
    /// The most bytes of names that go with one cell, and with one row; and whose they are.
    widest_cell: usize,
    widest_row: (usize, Span),
}

impl<'m> Extent<'m> {
    /// For tables that are all kept until they are laid out. Their names, repeated in each row,
    /// must fit in memory too.
    pub fn held(
        selection: &'m Selection,
        is_row_per_cell: bool,
        problems: &mut Problems,
    ) -> Result<Self, Refusal> {
        let extent = extent(selection, limits::HELD_CELLS, problems)?;
        let (widest_row, span) = extent.widest_row;
        let (lines, widest) = if is_row_per_cell {
            (extent.cells, extent.widest_cell)
        } else {
            (extent.rows, widest_row)
        };
        if lines.min(extent.most_cells) * widest <= limits::HELD_TEXT {
            return Ok(extent);
        }
        let error = past_limit(span, limits::HELD_TEXT, "bytes of names in a table");
        Err(Refusal::Faults(vec![
            error.help("select fewer levels, or write CSV, which is streamed"),
        ]))
    }

    /// For tables that are written as they come, which may be far larger than the memory.
    pub fn streamed(selection: &'m Selection, problems: &mut Problems) -> Result<Self, Refusal> {
        extent(selection, limits::CELLS, problems)
    }

    /// Whether some tables could make too much text to hold, as long names in each row do.
    pub(super) fn is_bulky(&self) -> bool {
        const DIGITS: usize = 25;
        self.largest.max(CELLS_PER_BATCH) * (self.widest_cell + DIGITS) > limits::HELD_TEXT / 8
    }

    /// As many of `workers` as the memory has room for.
    pub fn limit_threads<'w>(&self, workers: Workers<'w>) -> Workers<'w> {
        Workers { threads: workers.threads.min(CELLS_IN_WORK / self.largest.max(1)), ..workers }
    }

    /// Adds the tables of one subject, which have so many `rows` at most and `all_rows` together.
    fn add(
        &mut self,
        entity: &Resolved<'m>,
        name: &str,
        stats: &[usize],
        (rows, all_rows): (usize, usize),
    ) {
        let ranks = entity.groups.iter().filter_map(|(_, group)| group.name.as_ref());
        let keys = name.len() + ranks.map(String::len).max().unwrap_or(0);
        let mut row = keys;
        for &stat in stats {
            let name = entity.stats.keys()[stat];
            self.stats.insert(name);
            self.widest_cell = self.widest_cell.max(keys + name.len());
            row += name.len();
        }
        self.keys.extend(entity.roles.keys());
        self.widest_row = self.widest_row.max((row, entity.span));
        self.largest = self.largest.max(rows * stats.len().max(1));
        self.cells += all_rows * stats.len().max(1);
        self.rows += all_rows;
    }
}

/// Refuses more than `most_cells`, and remarks on levels that are asked for and do not exist.
pub fn extent<'a>(
    selection: &'a Selection,
    most_cells: usize,
    problems: &mut Problems,
) -> Result<Extent<'a>, Refusal> {
    if selection.subjects().len() * selection.variations.count() > limits::COMBINATIONS {
        let error = past_limit(Span::NOWHERE, limits::COMBINATIONS, "entities times varied values");
        return Err(Refusal::Faults(vec![
            error.help(format!("select fewer with `{}`", selection.terms().entity)),
        ]));
    }
    selection.check_size(limits::COMBINATIONS)?;
    let (mut extent, mut missing) = (Extent { most_cells, ..Extent::default() }, None);
    // What is left after shaping is counted as it comes.
    let most_computed = if selection.shaping.drops_rows() { limits::CELLS } else { most_cells };
    let (model, mut known_levels, mut rows) = (selection.model(), None, 0);
    let mut texts = IndexSet::new();
    for subject in selection.subjects() {
        let entity = selection.resolve(subject);
        let Some(stats) = selection.stats_of(&entity) else { continue };
        // Thousands of variants have the same levels.
        let levels = Some((entity.levels.clone(), entity.is_fractional, entity.show.clone()));
        if levels != known_levels {
            known_levels = levels;
            rows = entity.levels_among(selection.levels.as_ref()).map_or(0, |levels| levels.len());
            missing = missing.or_else(|| Some((entity.name, missing_level(selection, &entity)?)));
        }
        // An entity with too many cells of its own gets its own error, and no table.
        if rows * entity.stats.len() > limits::ENTITY_CELLS {
            continue;
        }
        let room = (most_computed - extent.cells) / stats.len().max(1);
        let count = if selection.is_searched(subject) { 1 } else { selection.count(subject) };
        let mut all_rows = (rows * count).saturating_mul(selection.variations.count());
        if all_rows > room && most_computed < limits::CELLS && model.is_matchup(subject) {
            all_rows = count_rows(selection, subject, room + 1) * selection.variations.count();
        }
        if all_rows > room {
            return Err(too_many_cells(selection, entity.span, most_computed));
        }
        let name = eval::full_name(model, model.combinations(subject).next().unwrap_or(subject));
        extent.add(&entity, &name, &stats, (rows, all_rows));
        texts.extend(selection.texts_of(&entity));
    }
    extent.keys.extend(selection.variations.varied.iter().map(|varied| varied.name.as_str()));
    extent.keys.extend(texts);
    if selection.shows_tags && !extent.keys.insert(Key::TAGS) {
        let help = format!("rename it, or leave `{}` out", selection.terms().show_tags);
        return Err(Refusal::wrong_call(
            "a role, a text or a varied input is called `tags` too",
            help,
        ));
    }
    if let Some((entity, level)) = missing {
        problems.note(format_args!(
            "levels that an entity lacks get no row: `{entity}` has no level {}",
            Shortest(level)
        ));
    }
    Ok(extent)
}

/// How many rows each selected combination has. It has fewer than it seems to where its members lack levels.
pub fn row_counts(selection: &Selection, matchup: Subject) -> impl Iterator<Item = usize> {
    let mut plan = keyed::plan(selection, (matchup, 0), selection.levels.as_ref()).ok().flatten();
    selection.entities.of(selection.model(), matchup).map_while(move |combination| {
        Some(plan.as_mut()?.runner.go_to(combination).map_or(0, |(_, rows)| rows.len()))
    })
}

fn count_rows(selection: &Selection, matchup: Subject, enough: usize) -> usize {
    let mut count = 0;
    for rows in row_counts(selection, matchup) {
        count += rows;
        if count >= enough {
            break;
        }
    }
    count
}

fn missing_level(selection: &Selection, entity: &Resolved) -> Option<f64> {
    let asked = selection.levels.as_ref()?.expand(entity.default_ends())?;
    asked.into_iter().find(|&level| !entity.has_level(level))
}

pub fn too_many_cells(selection: &Selection, span: Span, most_cells: usize) -> Refusal {
    let Terms { entity, stat, levels, format, .. } = selection.terms();
    let help = format!(
        "select fewer with `{entity}`, `{stat}` or `{levels}`; `eval {format} csv` takes the most"
    );
    Refusal::Faults(vec![past_limit(span, most_cells, "cells in this command").help(help)])
}
