//! What differs between two versions of a project. Only a few entities are held at a time.

use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use super::entities::Part;
use super::pairing::{Pair, Pairing, Version};
use super::select::{Query, Selection};
use super::tabulate::{Shortfall, no_base};
use crate::analysis::project::Project;
use crate::base::limits;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::StatTable;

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

    /// The project as it is, against the same with the query's inputs set.
    pub fn of_settings(project: &'p Project, query: &Query) -> Result<Self, Refusal> {
        let unset = Query { set: Vec::new(), ..query.clone() };
        Ok(Self { old: project.select(&unset)?, new: project.select(query)? })
    }

    /// `problems` are those of the old side and of the new.
    pub fn each_difference<Error: From<Refusal>>(
        &self,
        workers: Workers,
        problems: [&mut Problems; 2],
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
        let pairing = Pairing::new(&self.old, &self.new);
        let work = |part: &(Version, Part)| {
            let tables = |[old, new]: Pair| {
                [
                    old.map_or(Ok(None), |it| self.old.table(it)),
                    new.map_or(Ok(None), |it| self.new.table(it)),
                ]
            };
            Vec::from_iter(pairing.pairs_in(part).map(tables))
        };
        let (parts, mut stat_without_base) = (pairing.parts(), None);
        let cells = (old_extent.cells + new_extent.cells) / parts.len().max(1);
        workers.progress.begin("comparing", parts.len());
        let workers = old_extent.limit_threads(new_extent.limit_threads(workers));
        workers.in_order(&parts, cells, work, |pairs| {
            workers.progress.advance(1);
            for [old, new] in pairs {
                // What one side could not compute would only look added or removed.
                let (Some(old), Some(new)) = (problems[0].take(old), problems[1].take(new)) else {
                    continue;
                };
                old.iter().for_each(|it| Shortfall::of(it).tell(problems[0], &mut None));
                new.iter()
                    .for_each(|it| Shortfall::of(it).tell(problems[1], &mut stat_without_base));
                Difference::between(old, new).map_or(Ok(()), &mut consume)?;
            }
            Ok::<_, Error>(())
        })?;
        if let Some(stat) = stat_without_base {
            problems[1].note(no_base(&stat));
        }
        Ok(())
    }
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
