//! Sorting and limiting. Only the best rows so far are held, and only as an entity and a level.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::{Mutex, OnceLock, PoisonError};

use indexmap::IndexMap;
use itertools::Itertools;

use super::extent::Extent;
use super::keyed::{self, KeyedTable, Shortfall, no_base};
use crate::analysis::Terms;
use crate::analysis::select::{Part, Selection, Shaping, SortKey};
use crate::base::parallel::{CELLS_PER_BATCH, Workers};
use crate::base::progress::Progress;
use crate::base::{limits, number};
use crate::diagnostic::{Diagnostic, Problems, Refusal, Span, past_limit};
use crate::eval::{
    CombinationRunner, Compiled, End, Machine, Member, Quest, Region, Search, Show, StatTable,
    Subject,
};
use crate::ir::{self, RuleSet};

/// A part's rows are not kept, so it can be large, which spares setting up many.
const CELLS_PER_PART: usize = 10 * CELLS_PER_BATCH;

/// An entity, and a variation.
type TableKey = (Subject, usize);

#[derive(Clone, Copy)]
struct Row {
    /// The lower, the earlier. Infinite if the row has nothing to be sorted by.
    rank: f64,
    /// The index of its part, which settles a tie before its combination and its level do.
    part: usize,
    table: TableKey,
    level: f64,
}

impl Row {
    fn order(&self, other: &Self) -> Ordering {
        let place = |row: &Self| (row.part, row.table.0);
        let order = self.rank.total_cmp(&other.rank).then(place(self).cmp(&place(other)));
        order.then(self.level.total_cmp(&other.level))
    }
}

/// The first so many of the rows that are offered.
#[derive(Clone)]
struct Best {
    most: usize,
    rows: Vec<Row>,
    /// A row must come before this one, once there are enough.
    bar: Option<Row>,
}

impl Best {
    fn admits(&self, row: &Row) -> bool {
        self.most > 0 && self.bar.is_none_or(|bar| row.order(&bar).is_lt())
    }

    fn offer(&mut self, row: Row) {
        if self.admits(&row) {
            self.rows.push(row);
            if self.rows.len() >= self.most + self.most / 8 {
                self.settle();
            }
        }
    }

    fn settle(&mut self) {
        self.rows.sort_by(Row::order);
        self.rows.dedup_by(|a, b| a.order(b).is_eq());
        self.rows.truncate(self.most);
        if self.rows.len() == self.most {
            self.bar = self.rows.last().copied();
        }
    }
}

/// The best rows for each member of the role that the limit counts for, or else for `None`.
struct Ranking<'a> {
    selection: &'a Selection<'a>,
    alphabet: &'a Alphabet,
    /// With the bar that earlier parts have set for all, which lets a worker pass over nearly every row.
    empty: Best,
    best: HashMap<Option<Member>, Best>,
    failures: Vec<Vec<Diagnostic>>,
}

impl Ranking<'_> {
    fn groups(&self, subject: Subject) -> Vec<Option<Member>> {
        let Some(name) = &self.selection.shaping.per else { return Vec::new() };
        let roles = self.selection.model().matchup(subject).into_iter().flat_map(|it| &it.roles);
        roles
            .filter(|role| role.is_called(name))
            .map(|role| Some(role.member_in(subject.number())))
            .collect()
    }

    fn offer(&mut self, rows: impl Iterator<Item = Row> + Clone, subject: Subject) {
        let groups = self.groups(subject);
        for &group in if groups.is_empty() { &[None][..] } else { &groups } {
            let best = self.best.entry(group).or_insert_with(|| self.empty.clone());
            rows.clone().for_each(|row| best.offer(row));
        }
    }

    /// A row that is among the best of several members comes once.
    fn rows(self) -> Vec<Row> {
        let mut all = Best { most: usize::MAX, rows: Vec::new(), bar: None };
        for mut best in self.best.into_values() {
            best.settle();
            all.rows.append(&mut best.rows);
        }
        all.settle();
        all.rows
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
    let alphabet = &Alphabet::default();
    let ranking = |bar| {
        let empty = Best { most, rows: Vec::new(), bar };
        Ranking { selection, alphabet, empty, best: HashMap::new(), failures: Vec::new() }
    };
    let (mut all, bar) = (ranking(None), Mutex::new(None));
    let bar = || bar.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |(index, part): &(usize, Part)| {
        let mut own = ranking(*bar());
        own.offer_part(*index, part, workers.progress);
        (std::mem::take(&mut own.failures), own.rows())
    };
    let parts = Vec::from_iter(keyed::parts(selection, CELLS_PER_PART).into_iter().enumerate());
    workers.progress.begin("computing", parts.len());
    _ = workers.in_order(&parts, extent.cells / parts.len().max(1), work, |(failures, rows)| {
        workers.progress.advance(1);
        failures.into_iter().for_each(|errors| problems.fail(errors));
        rows.into_iter().for_each(|row| all.offer(std::iter::once(row), row.table.0));
        let Shaping { sort, per, .. } = &selection.shaping;
        *bar() = all.best.get(&None).and_then(|best| best.bar).filter(|_| per.is_none());
        // With nothing to sort by, the first rows are the best, and the work ends with them.
        if sort.is_none() && bar().is_some() { Err(()) } else { Ok(()) }
    });
    all.rows()
}

/// One part's way to its rows.
struct Source<'a, 'r> {
    ranking: &'r mut Ranking<'a>,
    /// The index of the part, and its variation.
    part: (usize, usize),
    key: SortKey,
    runner: CombinationRunner<'a>,
    table: StatTable,
    /// In a search, whose best rows are looked for, and the combinations that have been offered.
    group: Option<Member>,
    offered: HashSet<Subject>,
}

impl Ranking<'_> {
    fn offer_part(&mut self, index: usize, part: &Part, progress: &dyn Progress) {
        let (selection, &Part { subject, variation, .. }) = (self.selection, part);
        let runner = match keyed::plan(selection, (subject, variation), selection.levels.as_ref()) {
            Ok(Some(plan)) => plan.runner,
            result => return self.failures.extend(result.err()),
        };
        let key = selection.shaping.sort_key(&selection.resolve(subject));
        let stats = if let SortKey::Stat(stat) = key { vec![stat] } else { Vec::new() };
        let (table, offered) = (StatTable::empty(runner.machine(), stats), HashSet::new());
        let mut source = Source {
            ranking: self,
            part: (index, variation),
            key,
            runner,
            table,
            group: None,
            offered,
        };
        if !selection.is_searched(subject) {
            return selection
                .entities
                .in_part(selection.model(), part.clone())
                .for_each(|it| source.offer(it));
        }
        if let Err(error) = source.search(subject, progress) {
            self.best.clear();
            self.failures.push(vec![*error]);
        }
    }
}

impl Source<'_, '_> {
    fn sign(&self) -> f64 {
        let sort = &self.ranking.selection.shaping.sort;
        if sort.as_ref().is_some_and(|sort| sort.is_descending) { -1.0 } else { 1.0 }
    }

    fn best(&self) -> &Best {
        self.ranking.best.get(&self.group).unwrap_or(&self.ranking.empty)
    }

    /// Whether all its rows are well behind the bar, and none has a fault to tell.
    fn is_out(&mut self, subject: Subject) -> bool {
        let Ranking { selection, empty, .. } = &self.ranking;
        let (SortKey::Stat(stat), Some(bar)) = (&self.key, empty.bar) else { return false };
        // The values are not yet rounded to the digits that are shown.
        let (sign, behind) = (self.sign(), bar.rank + bar.rank.abs() * 1e-6);
        let reg = self.table.program.stats[*stat].value;
        selection.show == Show::Value
            && selection.shaping.filter.is_none()
            && self.runner.all_pass(subject, reg, |value| sign * value > behind)
    }

    fn offer(&mut self, subject: Subject) {
        if self.is_out(subject) {
            return;
        }
        let (sign, (part, variation)) = (self.sign(), self.part);
        let Self { ranking, key, runner, table, .. } = self;
        match refill(ranking.selection, (key, ranking.alphabet), table, runner, subject) {
            Ok(true) => ranking
                .failures
                .extend((!table.faults.is_empty()).then(|| table.errors().collect())),
            Ok(false) => return,
            Err(errors) => return ranking.failures.push(errors),
        }
        let values = if let SortKey::Level = key { &table.levels } else { &table.values };
        if ranking.empty.bar.is_some_and(|bar| {
            number::all(values, |value| sign * value > bar.rank) && bar.rank.is_finite()
        }) {
            return;
        }
        let row = |(row, &level): (usize, &f64)| {
            let value = values.get(row).filter(|value| value.is_finite());
            let rank = value.map_or(f64::INFINITY, |value| sign * value + 0.0);
            Row { rank, part, table: (subject, variation), level }
        };
        ranking.offer(table.levels.iter().enumerate().map(row), subject);
        if ranking.selection.shaping.per.is_none() {
            ranking.empty.bar = ranking.best[&None].bar;
        }
    }

    /// Searches once, or once for each member in each seat of the role that the limit counts for.
    fn search(&mut self, subject: Subject, progress: &dyn Progress) -> Result<(), Box<Diagnostic>> {
        let selection = self.ranking.selection;
        let (model, dice, levels) =
            (selection.model(), selection.dice, &self.runner.levels().to_vec());
        let (setup, subset) =
            (&*selection.setup_in(self.part.1), &selection.entities.subset(model, subject));
        let search =
            Search { model, subject, setup, dice, subset, levels, bounds_wearers: false, progress };
        let roles = model.matchup(subject).into_iter().flat_map(|it| it.roles.iter().enumerate());
        let seats = Vec::from_iter(
            roles.filter(|(_, role)| selection.shaping.per.iter().any(|it| role.is_called(it))),
        );
        if seats.is_empty() {
            return search.run(self, None);
        }
        for (seat, role) in seats {
            for (index, &member) in role.members.iter().enumerate() {
                self.group = Some(member);
                search.run(self, Some((seat, index)))?;
            }
        }
        Ok(())
    }
}

impl Quest for Source<'_, '_> {
    /// What may be at fault is never passed over, so that it is told.
    fn hope(&self, region: &Region) -> Option<f64> {
        let (program, sign) = (region.program(), self.sign());
        let filter = program.conditions.first().map(|it| region.get(it.holds));
        let stat = &program.stats[self.table.stats[0]];
        let end = if sign < 0.0 { End::High } else { End::Low };
        let rank = |value| sign * stat.present(value) + 0.0;
        match filter {
            Some(passes) if (passes.low, passes.high) == (0.0, 0.0) => None,
            Some(passes) if !passes.is_known() => Some(f64::NEG_INFINITY),
            _ if !stat.levels.covers(region.level) => Some(f64::INFINITY),
            _ => {
                let rough = rank(end.of(region.get(stat.value)));
                let is_out = self.best().bar.is_some_and(|bar| rough > bar.rank);
                Some(if is_out { rough } else { rank(region.reach(stat.value, end)) })
            }
        }
    }

    fn wants(&self, rank: f64, first: &dyn Fn() -> Subject) -> bool {
        let best = self.best();
        let earliest = || Row {
            rank,
            part: self.part.0,
            table: (first(), self.part.1),
            level: f64::NEG_INFINITY,
        };
        self.ranking.failures.len() < limits::DIAGNOSTICS
            && best.bar.is_none_or(|bar| rank <= bar.rank)
            && best.admits(&earliest())
    }

    fn visit(&mut self, combination: Subject, _: f64, _: f64) {
        let selection = self.ranking.selection;
        // A combination is offered with all its levels, and each level's search may come upon it.
        let is_new = self.runner.levels().len() == 1 || self.offered.insert(combination);
        if is_new && selection.entities.has(selection.model(), combination) {
            self.offer(combination);
        }
    }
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
