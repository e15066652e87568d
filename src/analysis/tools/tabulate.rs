//! The tables of a selection.

use indexmap::IndexSet;
use itertools::Itertools;

use super::select::Selection;
use super::table::{Key, KeyedTable};
use crate::base::limits;
use crate::base::number::Shortest;
use crate::base::parallel::{CELLS_PER_BATCH, Workers};
use crate::diagnostic::{Diagnostic, Problems, Refusal, Span, past_limit};
use crate::eval::{Compiled, Machine, Resolved, StatTable, Subject};
use crate::ir::LevelList;

/// How many cells all the threads together may have in their largest tables.
const CELLS_IN_WORK: usize = 8_000_000;

/// How large the selected tables are, known before any is computed.
#[derive(Default)]
pub struct Extent<'m> {
    /// The names of all the stats.
    pub stats: IndexSet<&'m str>,
    /// The headings of all the tables' keys.
    pub keys: IndexSet<&'m str>,
    pub cells: usize,
    pub rows: usize,
    /// The most cells that one table has.
    largest: usize,
    /// The most bytes of names that go with one cell, and with one row; and whose they are.
    widest_cell: usize,
    widest_row: (usize, Span),
}

impl Extent<'_> {
    /// Refuses a table for people whose names, repeated in each row, would not fit in memory.
    pub fn check_text(&self, is_row_per_cell: bool) -> Result<(), Refusal> {
        let (widest_row, span) = self.widest_row;
        let bytes =
            if is_row_per_cell { self.cells * self.widest_cell } else { self.rows * widest_row };
        if bytes <= limits::HELD_TEXT {
            return Ok(());
        }
        let error = past_limit(span, limits::HELD_TEXT, "bytes of names in a table");
        Err(Refusal::Faults(vec![
            error.help("select fewer levels, or write CSV, which is streamed"),
        ]))
    }

    /// Whether some tables could make too much text to hold, as long names in each row do.
    pub fn is_bulky(&self) -> bool {
        const DIGITS: usize = 25;
        self.largest.max(CELLS_PER_BATCH) * (self.widest_cell + DIGITS) > limits::HELD_TEXT / 8
    }

    /// As many of `workers` as the memory has room for.
    pub(super) fn limit_threads<'w>(&self, workers: Workers<'w>) -> Workers<'w> {
        Workers { threads: workers.threads.min(CELLS_IN_WORK / self.largest.max(1)), ..workers }
    }
}

impl Selection<'_> {
    /// Refuses more than `most_cells`, and remarks on levels that are asked for and do not exist.
    pub fn extent(
        &self,
        most_cells: usize,
        problems: &mut Problems,
    ) -> Result<Extent<'_>, Refusal> {
        let (mut extent, mut missing) = (Extent::default(), None);
        let (mut known_levels, mut rows) = (None, 0);
        extent.keys.extend(self.shows_tags.then_some(Key::TAGS));
        for entity in self.entities() {
            let Some(stats) = self.stats_of(&entity) else { continue };
            // Thousands of variants have the same levels.
            let levels = Some((entity.levels.clone(), entity.is_fractional, entity.show));
            if levels != known_levels {
                known_levels = levels;
                rows = entity.levels_among(self.levels.as_ref()).map_or(0, |levels| levels.len());
                missing = missing.or_else(|| Some((entity.name, self.missing_level(&entity)?)));
            }
            // An entity with too many cells of its own gets its own error, and no table.
            if rows * entity.stats.len() <= limits::ENTITY_CELLS {
                add_table(&mut extent, &entity, &stats, rows);
            }
            if extent.cells > most_cells {
                return Err(Refusal::Faults(vec![too_many_cells(entity.span, most_cells)]));
            }
        }
        if let Some((entity, level)) = missing {
            problems.note(format_args!(
                "levels that an entity lacks get no row: `{entity}` has no level {}",
                Shortest(level)
            ));
        }
        Ok(extent)
    }

    /// `None` if the subject has none of the stats.
    pub(super) fn table(&self, subject: Subject) -> Compiled<Option<StatTable>> {
        self.table_at(subject, self.levels.as_ref())
    }

    pub fn table_at(
        &self,
        subject: Subject,
        levels: Option<&LevelList>,
    ) -> Compiled<Option<StatTable>> {
        Ok(self.compute(subject, levels)?.map(|(table, _)| table))
    }

    /// Hands `consume` what `convert` makes of each table, in order. `convert` runs on the workers,
    /// and may ask more of the machine that computed the table.
    pub fn each_table<T: Send, Error>(
        &self,
        extent: &Extent,
        workers: Workers,
        problems: &mut Problems,
        convert: impl Fn(KeyedTable, &mut Machine) -> T + Sync,
        mut consume: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let work = |&subject: &Subject| -> Compiled<_> {
            let Some((table, mut machine)) = self.compute(subject, self.levels.as_ref())? else {
                return Ok(None);
            };
            let shortfall = Shortfall::of(&table);
            Ok(Some((
                shortfall,
                convert(KeyedTable { stats: table, keys: self.keys(subject) }, &mut machine),
            )))
        };
        let mut stat_without_base = None;
        workers.progress.begin("computing", self.subjects.len());
        let cells = extent.cells / self.subjects.len().max(1);
        extent.limit_threads(workers).in_order(&self.subjects, cells, work, |result| {
            workers.progress.advance(1);
            let Some(Some((shortfall, converted))) = problems.take(result) else { return Ok(()) };
            if !shortfall.errors.is_empty() {
                problems.fail(shortfall.errors);
            }
            stat_without_base = stat_without_base.take().or(shortfall.stat_without_base);
            consume(converted)
        })?;
        if let Some(stat) = stat_without_base {
            problems.note(no_base(&stat));
        }
        Ok(())
    }

    fn compute(
        &self,
        subject: Subject,
        levels: Option<&LevelList>,
    ) -> Compiled<Option<(StatTable, Machine)>> {
        let entity = self.resolve(subject);
        let Some(stats) = self.stats_of(&entity) else { return Ok(None) };
        let mut machine = self.model().machine(subject, &self.setup, self.dice)?;
        let levels = entity.rows(levels).map_err(|error| [*error])?;
        if let Some(error) = machine.program().too_many_steps(levels.len(), entity.span) {
            return Err(vec![error.about(entity.name)]);
        }
        let table =
            StatTable::showing(self.show, &mut machine, levels, stats).map_err(|error| [*error])?;
        Ok(Some((table, machine)))
    }

    fn keys(&self, subject: Subject) -> Vec<Key> {
        let tags = || Key::Tags(self.resolve(subject).tags().unique().map(String::from).collect());
        Vec::from_iter(self.shows_tags.then(tags))
    }

    fn missing_level(&self, entity: &Resolved) -> Option<f64> {
        let asked = self.levels.as_ref()?.expand(entity.default_ends())?;
        asked.into_iter().find(|&level| !entity.has_level(level))
    }
}

/// What a table could not give.
pub(super) struct Shortfall {
    pub errors: Vec<Diagnostic>,
    /// A stat that has a multiplier, and no base for it to act on.
    pub stat_without_base: Option<String>,
}

impl Shortfall {
    pub fn of(table: &StatTable) -> Self {
        let stat = table.columns().map(|(stat, _)| stat).find(|stat| stat.swallows_multiplier);
        Self { errors: table.errors().collect(), stat_without_base: stat.map(|it| it.name.clone()) }
    }
}

pub(super) fn no_base(stat: &str) -> String {
    format!("a multiplier has no base to act on; give one, with `--base {stat}=N`")
}

fn add_table<'m>(extent: &mut Extent<'m>, entity: &Resolved<'m>, stats: &[usize], rows: usize) {
    let ranks = entity.groups.iter().filter_map(|(_, group)| group.name.as_ref());
    let keys = entity.name.len() + ranks.map(String::len).max().unwrap_or(0);
    let mut row = keys;
    for &stat in stats {
        let name = entity.stats.keys()[stat];
        extent.stats.insert(name);
        extent.widest_cell = extent.widest_cell.max(keys + name.len());
        row += name.len();
    }
    let cells = rows * stats.len().max(1);
    extent.widest_row = extent.widest_row.max((row, entity.span));
    extent.largest = extent.largest.max(cells);
    extent.cells += cells;
    extent.rows += rows;
}

fn too_many_cells(span: Span, most_cells: usize) -> Diagnostic {
    past_limit(span, most_cells, "cells in this command").help(
        "select fewer with `--entity`, `--stat` or `--levels`; `eval --format csv` takes the most",
    )
}
