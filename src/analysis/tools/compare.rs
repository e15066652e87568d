//! What differs between two versions of a project. Only a few entities are held at a time.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use super::select::{Query, Selection};
use super::tabulate::{Shortfall, no_base};
use crate::analysis::project::Project;
use crate::base::limits;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{StatTable, Subject};

pub struct Comparison<'p> {
    pub old: Selection<'p>,
    pub new: Selection<'p>,
}

/// An entity that was added, was removed, or has a cell that changed.
pub struct Difference {
    pub entity: String,
    pub old: Option<StatTable>,
    pub new: Option<StatTable>,
}

/// A cell that was added or removed has no value on one side.
#[derive(Clone, Copy, Serialize)]
pub struct Change<'a> {
    pub entity: &'a str,
    pub level: f64,
    pub stat: &'a str,
    pub old: Option<f64>,
    pub new: Option<f64>,
    /// Its place among the levels of both sides, to tell which changes are neighbours.
    #[serde(skip)]
    pub row: usize,
}

/// The same entity in the old version and in the new.
type Pair = [Option<Subject>; 2];

impl<'p> Comparison<'p> {
    /// A name that one side lacks is an addition or a removal. One that both lack is a mistake.
    pub fn new(old: &'p Project, new: &'p Project, query: &Query) -> Result<Self, Refusal> {
        let ((old, old_unknown), (new, new_unknown)) =
            (old.select_known(query), new.select_known(query));
        for error in new_unknown {
            if old_unknown.iter().any(|other| other.message == error.message) {
                return Err(Refusal::unknown_name(error));
            }
        }
        Ok(Self { old, new })
    }

    /// `problems` are those of the old side and of the new.
    pub fn each_difference<Error: From<Refusal>>(
        &self,
        workers: Workers,
        mut problems: [&mut Problems; 2],
        mut consume: impl FnMut(Difference) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let new_extent = self.new.extent(limits::CELLS, problems[1])?;
        let old_extent = match self.old.extent(limits::CELLS, problems[0]) {
            Err(Refusal::Faults(errors)) => {
                problems[0].fail(errors);
                return Ok(());
            }
            extent => extent?,
        };
        let pairs = self.pairs();
        let work = |&[old, new]: &Pair| {
            [
                old.map_or(Ok(None), |it| self.old.table(it)),
                new.map_or(Ok(None), |it| self.new.table(it)),
            ]
        };
        let mut stat_without_base = None;
        let cells = (old_extent.cells + new_extent.cells) / pairs.len().max(1);
        workers.progress.begin("comparing", pairs.len());
        old_extent.limit_threads(new_extent.limit_threads(workers)).in_order(
            &pairs,
            cells,
            work,
            |[old, new]| {
                workers.progress.advance(1);
                // What one side could not compute would only look added or removed.
                let (Some(old), Some(new)) = (problems[0].take(old), problems[1].take(new)) else {
                    return Ok(());
                };
                for (table, problems) in [&old, &new].into_iter().zip(&mut problems) {
                    if let Some(table) = table.as_ref().filter(|table| !table.faults.is_empty()) {
                        problems.fail(table.errors());
                    }
                }
                if let (None, Some(table)) = (&stat_without_base, &new) {
                    stat_without_base = Shortfall::of(table).stat_without_base;
                }
                Difference::between(old, new).map_or(Ok(()), &mut consume)
            },
        )?;
        if let Some(stat) = stat_without_base {
            problems[1].note(no_base(&stat));
        }
        Ok(())
    }

    /// By name: the new version's entities in their order, and then those that were removed.
    fn pairs(&self) -> Vec<Pair> {
        let (old, new) = (comparable(&self.old, &self.new), comparable(&self.new, &self.old));
        // Two versions of a unit or of some curves, saved under two names, are still one entity.
        if let (&[old], &[new]) = (&old[..], &new[..])
            && is_named_after_file(self.old.project, old)
            && is_named_after_file(self.new.project, new)
        {
            return vec![[Some(old), Some(new)]];
        }
        let mut unpaired: HashSet<_> = old.iter().copied().collect();
        let mut pairs = Vec::new();
        for subject in new {
            let namesake = self.old.model().find(self.new.model().name(subject));
            pairs.push([namesake.filter(|it| unpaired.remove(it)), Some(subject)]);
        }
        pairs.extend(old.into_iter().filter(|it| unpaired.contains(it)).map(|it| [Some(it), None]));
        pairs
    }
}

/// The side's subjects that have a selected stat. A file of curves is hidden where there are real
/// entities, so it does not count as added or removed when the other side has some.
fn comparable(side: &Selection, other: &Selection) -> Vec<Subject> {
    let (ours, theirs) = (side.model(), other.model());
    let has_entities = theirs.shown().any(|subject| !theirs.entity(subject).is_curve_file);
    let is_hidden_there = |subject| {
        let is_selected_there =
            || theirs.find(ours.name(subject)).is_some_and(|it| other.subjects.contains(&it));
        ours.entity(subject).is_curve_file && has_entities && !is_selected_there()
    };
    let has_stats = |subject| side.stats_of(&side.resolve(subject)).is_some();
    side.subjects.iter().copied().filter(|&it| has_stats(it) && !is_hidden_there(it)).collect()
}

fn is_named_after_file(project: &Project, subject: Subject) -> bool {
    let source = project.sources().get(project.model().span(subject).file);
    source.is_some_and(|source| source.stem() == project.model().name(subject))
}

impl Difference {
    fn between(old: Option<StatTable>, new: Option<StatTable>) -> Option<Self> {
        let entity = new.as_ref().or(old.as_ref())?.name().into();
        let difference = Self { entity, old, new };
        let is_on_both_sides = difference.old.is_some() && difference.new.is_some();
        let is_same = is_on_both_sides && difference.by_stat().next().is_none();
        (!is_same).then_some(difference)
    }

    /// The changes of each stat that has any, by rising level.
    pub fn by_stat(&self) -> impl Iterator<Item = Vec<Change<'_>>> {
        let tables = || self.new.iter().chain(&self.old);
        let mut levels: Vec<_> = tables().flat_map(|table| &table.levels).copied().collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let stats: IndexSet<_> =
            tables().flat_map(StatTable::columns).map(|(stat, _)| &*stat.name).collect();
        let (old, new) = (Side::of(self.old.as_ref()), Side::of(self.new.as_ref()));
        let changes = move |stat| {
            let (old, new) = (old.column(stat), new.column(stat));
            let change = |(row, &level)| Change {
                entity: &self.entity,
                level,
                stat,
                old: old(level),
                new: new(level),
                row,
            };
            levels.iter().enumerate().map(change).filter(|it| it.old != it.new).collect_vec()
        };
        stats.into_iter().map(changes).filter(|changes| !changes.is_empty())
    }
}

/// One version's table, if there is one, with its columns by name.
struct Side<'a> {
    table: Option<&'a StatTable>,
    columns: HashMap<&'a str, &'a [f64]>,
}

impl<'a> Side<'a> {
    fn of(table: Option<&'a StatTable>) -> Self {
        let columns = table.into_iter().flat_map(StatTable::columns);
        Self { table, columns: columns.map(|(stat, values)| (&*stat.name, values)).collect() }
    }

    /// The stat's value at a level.
    fn column(&self, stat: &str) -> impl Fn(f64) -> Option<f64> + use<'a> {
        let (table, values) = (self.table, self.columns.get(stat).copied());
        move |level| Some(values?[table?.row(level)?]).filter(|value| value.is_finite())
    }
}
