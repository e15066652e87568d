//! Sorting and limiting. Only the best rows so far are held, and only as an entity and a level.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexMap;
use itertools::Itertools;

use super::extent::Extent;
use super::keyed::{self, KeyedTable, Shortfall, no_base};
use crate::analysis::Terms;
use crate::analysis::select::{Part, Selection, SortKey};
use crate::base::parallel::{CELLS_PER_BATCH, Workers};
use crate::base::{limits, number};
use crate::diagnostic::{Diagnostic, Problems, Refusal, Span, past_limit};
use crate::eval::{CombinationRunner, Compiled, Machine, Show, StatTable, Subject};
use crate::ir::{self, RuleSet};

/// A part's rows are not kept, so it can be large, which spares setting up many.
const CELLS_PER_PART: usize = 10 * CELLS_PER_BATCH;

/// An entity, and a variation.
type TableKey = (Subject, usize);

struct Row {
    /// The lower, the earlier. Infinite if the row has nothing to be sorted by.
    rank: f64,
    table: TableKey,
    level: f64,
}

/// The first so many of the rows that are offered, by rank. Ties keep their order.
struct Best {
    most: usize,
    rows: Vec<Row>,
    /// A later row must be below this rank. NaN until there are enough.
    bar: f64,
}

impl Best {
    fn admits(&self, rank: f64) -> bool {
        self.bar.is_nan() || rank < self.bar
    }

    fn offer(&mut self, row: Row) {
        if self.admits(row.rank) {
            self.rows.push(row);
        }
        if self.rows.len() > 2 * self.most {
            self.settle();
        }
    }

    fn settle(&mut self) {
        self.rows.sort_by(|a, b| a.rank.total_cmp(&b.rank));
        self.rows.truncate(self.most);
        if self.rows.len() == self.most {
            self.bar = self.rows.last().map_or(f64::NEG_INFINITY, |last| last.rank);
        }
    }
}

/// Each word's position in the alphabet, by its id. It is made when the first text is sorted.
#[derive(Default)]
struct Alphabet(OnceLock<HashMap<u64, f64>>);

impl Alphabet {
    /// The empty word has none.
    fn position(&self, id: f64, rules: &RuleSet) -> f64 {
        let positions = self.0.get_or_init(|| {
            let mut words = Vec::from_iter(rules.entities.keys().map(|name| ir::folded(name)));
            let mut formulas = Vec::from_iter(rules.formulas());
            while let Some(formula) = formulas.pop() {
                words.extend(formula.as_word().map(ir::folded).filter(|word| !word.is_empty()));
                formulas.extend(formula.operands());
            }
            let ids = words.iter().sorted().map(|word| ir::word_id(word).to_bits());
            ids.enumerate().map(|(position, id)| (id, position as f64)).collect()
        });
        positions.get(&id.to_bits()).copied().unwrap_or(f64::NAN)
    }
}

/// The rows that are left after shaping, with a table for each run of one entity's rows.
pub fn picked_tables(
    selection: &Selection,
    extent: &Extent,
    workers: Workers,
    problems: &mut Problems,
) -> Result<impl Iterator<Item = KeyedTable>, Refusal> {
    let most_rows = limits::HELD_CELLS / extent.stats.len().max(1);
    let wanted = selection.shaping.limit.unwrap_or(usize::MAX).min(most_rows + 1);
    let rows = best_rows(selection, wanted, extent, workers, problems);
    if rows.len() > most_rows {
        let error =
            past_limit(Span::NOWHERE, limits::HELD_CELLS, "cells that are sorted or limited");
        let Terms { limit, filter, .. } = selection.terms();
        let help = format!("keep fewer rows, with `{limit}` or `{filter}`");
        return Err(Refusal::Faults(vec![error.help(help)]));
    }
    let tables = tables_for(selection, &rows, workers, problems);
    let runs = rows.chunk_by(|a, b| a.table == b.table);
    let runs: Vec<_> =
        runs.map(|run| (run[0].table, run.iter().map(|row| row.level).collect_vec())).collect();
    Ok(runs.into_iter().filter_map(move |(key, levels)| Some(tables.get(&key)?.rows_at(&levels))))
}

fn best_rows(
    selection: &Selection,
    most: usize,
    extent: &Extent,
    workers: Workers,
    problems: &mut Problems,
) -> Vec<Row> {
    let mut best = Best { most, rows: Vec::new(), bar: f64::NAN };
    // The bar that the earlier parts have set lets the workers pass over nearly every row.
    let bar = AtomicU64::new(best.bar.to_bits());
    let alphabet = Alphabet::default();
    let work = |part: &Part| {
        let mut best = Best { most, rows: Vec::new(), bar: f64::from_bits(bar.load(Relaxed)) };
        let failures = offer_rows(selection, part, &alphabet, &mut best);
        (best.rows, failures)
    };
    let parts = keyed::parts(selection, CELLS_PER_PART);
    workers.progress.begin("computing", parts.len());
    // With nothing to sort by, the first rows are the best, and the work ends with them.
    _ = workers.in_order(&parts, extent.cells / parts.len().max(1), work, |(rows, failures)| {
        workers.progress.advance(1);
        failures.into_iter().for_each(|errors| problems.fail(errors));
        rows.into_iter().for_each(|row| best.offer(row));
        bar.store(best.bar.to_bits(), Relaxed);
        if selection.shaping.sort.is_none() && best.rows.len() >= most { Err(()) } else { Ok(()) }
    });
    best.settle();
    best.rows
}

/// Gives the errors of each entity that fails.
fn offer_rows(
    selection: &Selection,
    part: &Part,
    alphabet: &Alphabet,
    best: &mut Best,
) -> Vec<Vec<Diagnostic>> {
    let mut plan =
        match keyed::plan(selection, (part.subject, part.variation), selection.levels.as_ref()) {
            Ok(Some(plan)) => plan,
            result => return Vec::from_iter(result.err()),
        };
    let key = selection.shaping.sort_key(&selection.resolve(part.subject));
    let stats = if let SortKey::Stat(stat) = key { vec![stat] } else { Vec::new() };
    let (mut table, mut failures) = (StatTable::empty(plan.runner.machine(), stats), Vec::new());
    for subject in selection.entities.in_part(selection.model(), part.clone()) {
        match refill(selection, (&key, alphabet), &mut table, &mut plan.runner, subject) {
            Ok(true) => {
                offer_table(selection, &table, &key, (subject, part.variation), best);
                failures.extend((!table.faults.is_empty()).then(|| table.errors().collect()));
            }
            Ok(false) => {}
            Err(errors) => failures.push(errors),
        }
    }
    failures
}

/// Makes it the table of the subject's rows that pass the filter, with the values to sort by, and
/// says whether it has any.
fn refill(
    selection: &Selection,
    (key, alphabet): (&SortKey, &Alphabet),
    table: &mut StatTable,
    runner: &mut CombinationRunner,
    subject: Subject,
) -> Compiled<bool> {
    let Some((machine, levels)) = selection.shaping.unless_unsuited(runner.go_to(subject))? else {
        return Ok(false);
    };
    let levels = selection.shaping.rows_that_pass(machine, levels, selection.terms())?;
    if selection.show == Show::Value {
        table.refill(machine, &levels);
    } else {
        let shown = StatTable::showing(selection.show, machine, levels.into(), table.stats.clone());
        *table = shown.map_err(|error| [*error])?;
    }
    let model = selection.model();
    if let SortKey::Input(name) = key
        && let Some(input) = machine.program().input(name)
    {
        table.values.resize(table.levels.len(), 0.0);
        machine.fill(&table.levels, std::iter::once(input), &mut table.values);
        if machine.program().is_text(input) {
            table.values.iter_mut().for_each(|id| *id = alphabet.position(*id, &model.rules));
        }
    } else if let SortKey::OwnName = key {
        let id = ir::word_id(model.parts(subject).1);
        table.values = vec![alphabet.position(id, &model.rules); table.levels.len()];
    }
    Ok(!table.levels.is_empty())
}

fn offer_table(
    selection: &Selection,
    table: &StatTable,
    key: &SortKey,
    owner: TableKey,
    best: &mut Best,
) {
    let is_descending = selection.shaping.sort.as_ref().is_some_and(|sort| sort.is_descending);
    let sign = if is_descending { -1.0 } else { 1.0 };
    let values = match key {
        SortKey::Level => &table.levels,
        _ => &table.values,
    };
    if number::all(values, |value| sign * value >= best.bar) && !best.admits(f64::INFINITY) {
        return;
    }
    for (row, &level) in table.levels.iter().enumerate() {
        let value = values.get(row).filter(|value| value.is_finite());
        best.offer(Row {
            rank: value.map_or(f64::INFINITY, |value| sign * value + 0.0),
            table: owner,
            level,
        });
    }
}

/// Each entity's table, at the levels of its rows.
fn tables_for(
    selection: &Selection,
    rows: &[Row],
    workers: Workers,
    problems: &mut Problems,
) -> IndexMap<TableKey, KeyedTable> {
    let mut levels: IndexMap<_, Vec<_>> = IndexMap::new();
    for row in rows {
        levels.entry(row.table).or_default().push(row.level);
    }
    let work = |(key, levels): &(TableKey, Vec<f64>)| -> Compiled<_> {
        let (subject, variation) = *key;
        let levels = levels.iter().copied().sorted_by(f64::total_cmp).collect();
        let stats = selection.stats_of(&selection.resolve(subject)).unwrap_or_default();
        let setup = selection.setup_in(variation);
        let mut machine = Machine::of(selection.model(), subject, &setup, selection.dice)?;
        Ok((*key, keyed::keyed_table(selection, *key, &mut machine, (levels, stats))?))
    };
    let (mut tables, mut stat_without_base) = (IndexMap::new(), None);
    workers.progress.begin("computing", levels.len());
    let cells = rows.len() / levels.len().max(1) + CELLS_TO_SET_UP;
    let Ok(()) = workers.in_order(&Vec::from_iter(levels), cells, work, |result| {
        workers.progress.advance(1);
        if let Some((key, table)) = problems.take(result) {
            Shortfall::of(&table.stats).tell(problems, &mut stat_without_base);
            tables.insert(key, table);
        }
        Ok::<_, Infallible>(())
    });
    if let Some(stat) = stat_without_base {
        problems.note(no_base(&stat, selection.terms()));
    }
    tables
}

/// Setting an entity up takes about as long as computing this many cells.
const CELLS_TO_SET_UP: usize = 200;
