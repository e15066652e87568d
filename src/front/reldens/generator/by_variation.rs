//! `statsByVariation`: variation, then level, then type, then stat.
//!
//! It has the levels outside the types, and levelmod computes type by type. So all the types are
//! computed for a block of levels, and that block is then written level by level.

use std::convert::Infallible;
use std::io::{self, Write};
use std::sync::Arc;

use indexmap::IndexMap;

use super::object::Object;
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::diagnostic::Problems;
use crate::eval::{Compiled, Dice, FaultKind, Model, Setup, StatTable, Subject};
use crate::front::reldens::attributes::{Layout, SPREAD};
use crate::ir::{Engine, Expr, LevelList, LevelSet};
use crate::syntax::json;

/// The most cells that are held at once.
const CELLS_PER_BLOCK: usize = 2_000_000;
/// Reldens has no entity without a variation.
const NO_VARIATION: &str = "default";

/// A subject's table at some levels, unless it is to be left out.
type TableOf<'a> = dyn Fn(Subject, &LevelList) -> Compiled<Option<StatTable>> + Sync + 'a;

pub struct ByVariation<'a> {
    pub model: &'a Model,
    pub dice: Dice,
    pub table: &'a TableOf<'a>,
    /// The generator's own input, if its very bytes are wanted. An overflow is then only a warning.
    pub layout: Option<&'a Layout>,
    pub workers: Workers<'a>,
}

pub struct Variation<'a> {
    pub name: &'a str,
    pub levels: Vec<f64>,
    pub types: Vec<Subject>,
}

/// One type's values in a block of levels.
struct TypeBlock {
    /// Its name, as a key.
    key: String,
    columns: Arc<[Column]>,
    /// Level by level, in the order in which they are written. A level that it lacks has no row.
    values: Vec<f64>,
    rows: Vec<Option<usize>>,
}

struct Column {
    stat: String,
    key: String,
    levels: LevelSet,
    /// The JSON that stands for the value, for a base that is no number.
    copied: Option<String>,
}

impl ByVariation<'_> {
    /// Writes any entities in this form: a variant's effect is its variation.
    pub fn write_entities(
        &self,
        subjects: &[Subject],
        levels: Option<&LevelList>,
        out: &mut dyn Write,
        problems: &mut Problems,
    ) -> io::Result<()> {
        let (mut variations, setup) = (IndexMap::new(), Setup::default());
        for &subject in subjects {
            let name = self.model.parts(subject).0.unwrap_or(NO_VARIATION);
            let empty = || Variation { name, levels: Vec::new(), types: Vec::new() };
            let variation = variations.entry(name).or_insert_with(empty);
            let own_levels = self.model.resolve(subject, &setup).rows(levels).unwrap_or_default();
            if own_levels != variation.levels {
                variation.levels.extend(own_levels);
                variation.levels.sort_by(f64::total_cmp);
                variation.levels.dedup();
            }
            variation.types.push(subject);
        }
        self.write(&Vec::from_iter(variations.into_values()), out, problems)?;
        writeln!(out)
    }

    pub(super) fn write(
        &self,
        variations: &[Variation],
        out: &mut dyn Write,
        problems: &mut Problems,
    ) -> io::Result<()> {
        let rows = variations.iter().map(|it| it.levels.len() * it.types.len()).sum();
        self.workers.progress.begin("computing", rows);
        write!(out, "{{\"statsByVariation\":{{")?;
        for (index, variation) in variations.iter().enumerate() {
            let comma = if index > 0 { "," } else { "" };
            write!(out, "{comma}{}{{", self.key(variation.name))?;
            self.write_levels(variation, out, problems)?;
            write!(out, "}}")?;
        }
        write!(out, "}}")?;
        if let Ok(spread) = self.model.evaluate(&Expr::name(SPREAD), Engine::Reldens, self.dice) {
            write!(out, ",\"{SPREAD}\":{}", Shortest(spread))?;
        }
        write!(out, "}}")
    }

    fn write_levels(
        &self,
        variation: &Variation,
        out: &mut dyn Write,
        problems: &mut Problems,
    ) -> io::Result<()> {
        let cells_per_level =
            variation.types.iter().map(|&it| self.model.size(it)).sum::<usize>().max(1);
        let first_level = variation.levels.first();
        for levels in variation.levels.chunks((CELLS_PER_BLOCK / cells_per_level).max(1)) {
            let cells_per_type = levels.len() * cells_per_level / variation.types.len().max(1);
            let types = self.compute(&variation.types, levels, cells_per_type, problems);
            let rows: Vec<_> = levels.iter().enumerate().collect();
            let spell = |&(row, level): &(usize, &f64)| {
                let comma = if Some(level) == first_level { "" } else { "," };
                let mut bytes = Vec::with_capacity(16 * cells_per_level);
                bytes.extend(format!("{comma}\"{}\":", Shortest(*level)).bytes());
                push_level(&mut bytes, &types, row, *level);
                bytes
            };
            self.workers.in_order(&rows, cells_per_level, spell, |bytes| out.write_all(&bytes))?;
        }
        Ok(())
    }

    fn compute(
        &self,
        types: &[Subject],
        levels: &[f64],
        cells: usize,
        problems: &mut Problems,
    ) -> Vec<TypeBlock> {
        let list: LevelList = levels.iter().copied().collect();
        let work = |&subject: &Subject| -> Compiled<_> {
            let Some(table) = (self.table)(subject, &list)? else { return Ok(None) };
            Ok(Some((subject, by_level(&table), table)))
        };
        let mut blocks: Vec<TypeBlock> = Vec::new();
        let Ok(()) = self.workers.in_order(types, cells, work, |result| {
            if let Some(Some((subject, values, table))) = problems.take(result) {
                self.report_faults(&table, problems);
                let key = self.key(self.model.parts(subject).1);
                let columns = self.columns(&table, blocks.last());
                let rows = levels.iter().map(|&level| table.row(level)).collect();
                blocks.push(TypeBlock { key, columns, values, rows });
            }
            self.workers.progress.advance(levels.len());
            Ok::<_, Infallible>(())
        });
        blocks
    }

    fn report_faults(&self, table: &StatTable, problems: &mut Problems) {
        let is_forgiven = |kind| self.layout.is_some() && kind == FaultKind::Overflow;
        if table.faults.iter().all(|(.., fault)| is_forgiven(fault.kind)) {
            problems.found.extend(table.faults_in_game());
        } else {
            problems.fail(table.errors());
        }
    }

    /// Most types have the stats of the one before, and share its columns.
    fn columns(&self, table: &StatTable, before: Option<&TypeBlock>) -> Arc<[Column]> {
        let stats = || table.columns().map(|(stat, _)| (&stat.name, &stat.levels));
        if let Some(before) =
            before.filter(|it| it.columns.iter().map(|it| (&it.stat, &it.levels)).eq(stats()))
        {
            return before.columns.clone();
        }
        let all_copied = self.layout.map_or(&[][..], |layout| &layout.copied);
        let column = |(stat, levels): (&String, _)| {
            let copied =
                all_copied.iter().find(|(name, _)| name == stat).map(|(_, json)| json.clone());
            Column {
                stat: stat.clone(),
                key: self.key(stat),
                levels: LevelSet::clone(levels),
                copied,
            }
        };
        stats().map(column).collect()
    }

    fn key(&self, name: &str) -> String {
        let quoted =
            if self.layout.is_some() { json::quote(name) } else { json::quote_printably(name) };
        quoted + ":"
    }
}

/// The table's values row by row, so that writing a level reads them in one run.
fn by_level(table: &StatTable) -> Vec<f64> {
    let columns: Vec<_> = table.columns().map(|(_, values)| values).collect();
    let mut values = Vec::with_capacity(table.values.len());
    for row in 0..table.levels.len() {
        values.extend(columns.iter().map(|column| column[row]));
    }
    values
}

fn push_level(bytes: &mut Vec<u8>, types: &[TypeBlock], row: usize, level: f64) {
    let mut all_types = Object::open(bytes);
    for block in types {
        let Some(row) = block.rows[row] else { continue };
        let mut stats = Object::open(all_types.member(block.key.as_bytes()));
        for (column, &value) in block.columns.iter().zip(&block.values[row * block.columns.len()..])
        {
            if let Some(copied) = &column.copied {
                stats.member(column.key.as_bytes()).extend(copied.bytes());
            } else if value.is_finite() || column.levels.covers(level) {
                json::push_number(stats.member(column.key.as_bytes()), value);
            }
        }
        stats.close();
    }
    all_types.close();
}
