//! Some stats of one subject at some levels, and the way back from a value to its level.

use std::sync::Arc;

use super::fault::{Fault, FaultKind, trace_stat_fault};
use super::machine::Machine;
use crate::base::limits;
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, codes, past_limit};
use crate::eval::profile::Precision;
use crate::eval::program::{Binary, Program, StatPlan};
use crate::ir::keywords;

keywords!(
    #[derive(Default)]
    Show {
        /// The stat itself.
        #[default]
        Value = "value",
        /// What it has gained since the level before.
        Gain = "gain",
        /// Its sum over all the levels so far.
        Total = "total",
    }
);

#[derive(Debug)]
pub struct StatTable {
    pub(super) name: Arc<str>,
    pub program: Arc<Program>,
    pub levels: Vec<f64>,
    /// Which of the program's stats.
    pub stats: Vec<usize>,
    /// Stat by stat, as they are shown. A value is not finite where there is none, or a fault.
    pub values: Vec<f64>,
    /// The first fault of each stat that has one: the stat, the level and the cause.
    pub faults: Vec<(usize, f64, Fault)>,
}

impl StatTable {
    pub fn new(machine: &mut Machine, levels: Vec<f64>, stats: Vec<usize>) -> Self {
        let mut table = Self { levels, ..Self::empty(machine, stats) };
        table.fill(machine);
        table
    }

    /// It has no rows until it is [refilled](Self::refill).
    pub fn empty(machine: &Machine, stats: Vec<usize>) -> Self {
        let (name, program) = (machine.instance().name.clone(), machine.program().clone());
        Self { name, program, levels: Vec::new(), stats, values: Vec::new(), faults: Vec::new() }
    }

    /// Makes it the table of another entity that has the same program.
    pub fn refill(&mut self, machine: &mut Machine, levels: &[f64]) {
        self.name = machine.instance().name.clone();
        levels.clone_into(&mut self.levels);
        self.fill(machine);
    }

    fn fill(&mut self, machine: &mut Machine) {
        self.values.resize(self.levels.len() * self.stats.len(), 0.0);
        self.compute(machine);
        self.find_faults(machine);
    }

    /// Computes its values anew, and allocates nothing.
    pub fn compute(&mut self, machine: &mut Machine) {
        let stats = self.stats.iter().map(|&stat| &self.program.stats[stat]);
        machine.fill(&self.levels, stats.clone().map(|stat| stat.value), &mut self.values);
        for (stat, column) in stats.zip(self.values.chunks_mut(self.levels.len().max(1))) {
            present(stat.profile.precision, column);
        }
    }

    /// Tracing is slow, so faults past [`limits::DIAGNOSTICS`] are counted in the last before them.
    /// Hidden stats have a count of their own, since some callers drop their faults.
    fn find_faults(&mut self, machine: &mut Machine) {
        let mut faults: Vec<(usize, f64, Fault)> = Vec::new();
        let mut traced = [Vec::new(), Vec::new()];
        for (&index, (stat, values)) in self.stats.iter().zip(self.columns()) {
            if number::all(values, f64::is_finite) {
                continue;
            }
            let Some(level) = self.faulty_levels(stat, values).next() else { continue };
            let traced = &mut traced[usize::from(stat.is_hidden)];
            if traced.len() < limits::DIAGNOSTICS {
                traced.push(faults.len());
                faults.push((index, level, trace_stat_fault(machine, stat, level)));
            } else {
                faults[traced[limits::DIAGNOSTICS - 1]].2.left_out += 1;
            }
        }
        self.faults = faults;
    }

    fn faulty_levels(&self, stat: &StatPlan, values: &[f64]) -> impl Iterator<Item = f64> {
        let rows = self.levels.iter().zip(values);
        let faulty =
            rows.filter(|&(&level, value)| !value.is_finite() && stat.levels.covers(level));
        faulty.map(|(&level, _)| level)
    }

    /// The entity's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The row of a level, where the levels rise.
    pub fn row(&self, level: f64) -> Option<usize> {
        let if_unbroken = (level - self.levels.first()?) as usize;
        if self.levels.get(if_unbroken) == Some(&level) {
            return Some(if_unbroken);
        }
        self.levels.binary_search_by(|other| other.total_cmp(&level)).ok()
    }

    /// Just the rows of these levels, in this order.
    pub fn rows_at(&self, levels: &[f64]) -> Self {
        self.rows(levels.iter().filter_map(|&level| self.row(level)))
    }

    /// Just these rows, in this order.
    pub fn rows(&self, rows: impl Iterator<Item = usize>) -> Self {
        let rows = Vec::from_iter(rows);
        let columns = self.columns().map(|(_, values)| values);
        Self {
            name: self.name.clone(),
            program: self.program.clone(),
            levels: rows.iter().map(|&row| self.levels[row]).collect(),
            stats: self.stats.clone(),
            values: columns.flat_map(|values| rows.iter().map(|&row| values[row])).collect(),
            faults: self.faults.clone(),
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = (&StatPlan, &[f64])> + Clone {
        let stats = self.stats.iter().enumerate();
        stats.map(|(index, &stat)| (&self.program.stats[stat], self.column_at(index)))
    }

    pub fn column(&self, stat: &str) -> Option<&[f64]> {
        let stat = self.program.stat(stat)?;
        // The stats are in order, unless they were picked by name.
        let picked = || self.stats.iter().position(|&other| other == stat);
        let index = self.stats.binary_search(&stat).ok().or_else(picked)?;
        Some(self.column_at(index))
    }

    /// The values of the stat that has this index among the table's.
    pub fn column_at(&self, index: usize) -> &[f64] {
        let rows = self.levels.len();
        &self.values[index * rows..][..rows]
    }

    /// Its faults, as grave as they are to the game.
    pub fn faults_in_game(&self) -> impl Iterator<Item = Diagnostic> {
        self.faults.iter().map(|(stat, level, fault)| {
            let stat = &self.program.stats[*stat];
            let levels = self.faulty_levels(stat, self.column(&stat.name).unwrap_or_default());
            fault.as_in_game(self.name(), stat, *level).covering(levels)
        })
    }

    pub fn errors(&self) -> impl Iterator<Item = Diagnostic> {
        self.faults.iter().map(|(stat, level, fault)| {
            fault.in_stat(self.name(), &self.program.stats[*stat], *level)
        })
    }

    /// Gains and totals count every level from the first, whichever rows are asked for. Where there
    /// is no first level, or the rows are fractional, they count the rows.
    pub fn showing(
        show: Show,
        machine: &mut Machine,
        levels: Vec<f64>,
        stats: Vec<usize>,
    ) -> Result<Self, Box<Diagnostic>> {
        if show == Show::Value || levels.is_empty() {
            return Ok(Self::new(machine, levels, stats));
        }
        let own = machine.program().levels.clone();
        let (first, last) = (own.first, levels[levels.len() - 1]);
        let count = last - first + 1.0;
        let has_gaps = !machine.instance().members.is_empty();
        let mut counted: Vec<_> = match show {
            _ if first.is_infinite() || !levels.iter().all(|&level| number::is_whole(level)) => {
                levels.clone()
            }
            _ if let Some(list) = own.list() => {
                list[..list.partition_point(|&it| it <= last)].into()
            }
            _ if (show == Show::Total || has_gaps)
                && count * stats.len() as f64 > limits::ENTITY_CELLS as f64 =>
            {
                let span = machine.instance().span;
                return Err(past_limit(span, limits::ENTITY_CELLS, "cells in an entity").into());
            }
            _ if show == Show::Total || has_gaps => {
                (0..count as usize).map(|step| first + step as f64).collect()
            }
            _ => {
                let mut pairs: Vec<_> =
                    levels.iter().flat_map(|&level| [(level - 1.0).max(first), level]).collect();
                pairs.dedup();
                pairs
            }
        };
        machine.retain_rows(&mut counted);
        let all = Self::new(machine, counted, stats);
        let mut values = Vec::new();
        for (stat, column) in all.columns() {
            let (mut sum, mut before) = ([0.0; 2], f64::NAN);
            let shown = all.levels.iter().zip(column).map(|(level, &value)| {
                let shown = match show {
                    Show::Total if stat.levels.covers(*level) => {
                        number::add_compensated(&mut sum, value)
                    }
                    Show::Total => value,
                    _ => {
                        Binary::SubtractDecimal.apply(value, std::mem::replace(&mut before, value))
                    }
                };
                (level, stat.present(shown))
            });
            values.extend(
                shown
                    .filter(|(level, _)| levels.binary_search_by(|it| it.total_cmp(level)).is_ok())
                    .map(|(_, value)| value),
            );
        }
        Ok(Self { levels, values, ..all })
    }
}

/// The highest of `levels` at which the stat is at most `value`. Without `levels`, every whole
/// level is searched: an open range up to the limit. The search ends where the stat overflows
/// after it has passed `value`.
pub fn highest_level(
    machine: &mut Machine,
    stat: usize,
    value: f64,
    levels: Option<&[f64]>,
) -> Result<Option<f64>, Box<Diagnostic>> {
    let program = machine.program().clone();
    let (stat, range) = (&program.stats[stat], program.levels.range());
    let is_cut_short = levels.is_none() && program.levels.count() > limits::LEVELS as f64;
    let all = || {
        (0..limits::LEVELS)
            .map(|step| range.first + step as f64)
            .take_while(|&level| level <= range.last)
            .collect()
    };
    let mut levels: Vec<_> = levels.or(program.levels.list()).map_or_else(all, Vec::from);
    levels.retain(|&level| stat.levels.covers(level));
    machine.retain_rows(&mut levels);
    let mut values = vec![0.0; levels.len()];
    machine.fill(&levels, std::iter::once(stat.value), &mut values);

    let sound = values.iter().position(|value| !value.is_finite()).unwrap_or(values.len());
    let found = values[..sound].iter().rposition(|&it| stat.present(it) <= value);
    let is_passed = sound > 0 && found != Some(sound - 1);
    if let Some(&level) = levels.get(sound) {
        let fault = trace_stat_fault(machine, stat, level);
        let ends_search = is_cut_short || fault.kind == FaultKind::Overflow;
        if !(is_passed && ends_search) {
            return Err(fault.in_stat(machine.name(), stat, level).into());
        }
    }
    if is_cut_short && !is_passed && stat.levels.last.is_infinite() {
        let message = format!(
            "`{}` does not pass {} within the limit of {} levels",
            stat.name,
            Shortest(value),
            limits::LEVELS
        );
        return Err(codes::LIMIT
            .error(machine.instance().own_span(stat.span), message)
            .help("give the entity a last level, or search fewer with `--levels`")
            .into());
    }
    Ok(found.map(|row| levels[row]))
}

/// [`Precision::present`] for a column, in loops that the compiler can vectorize.
fn present(precision: Precision, values: &mut [f64]) {
    match precision {
        Precision::Decimal => number::round15_all(values),
        Precision::Double => {}
        Precision::Single => values.iter_mut().for_each(|it| *it = number::single_digits(*it)),
    }
    // Adding 0 turns -0 into 0.
    values.iter_mut().for_each(|value| *value += 0.0);
}
