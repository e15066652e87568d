//! Reldens' `statsByVariation`, for `eval --format reldens` and for its generator.
//!
//! It is keyed by level before type, and levelmod computes by type. So the text of every type is
//! made for a block of levels, and then dealt out level by level.

use indexmap::IndexMap;

use crate::base::number::Shortest;
use crate::base::parallel;
use crate::cli::Outcome;
use crate::cli::console::Sink;
use crate::cli::selection::Selection;
use crate::cli::session::Session;
use crate::eval::{self, FaultKind, Machine, Subject, Table};
use crate::front::reldens::attributes::SPREAD;
use crate::ir::{Engine, Expr};
use crate::output::data::{json_string, plain_json_string, push_number};

/// The most cells whose text is held at once.
const CELLS_PER_BLOCK: usize = 2_000_000;
const TYPES_PER_BATCH: usize = 25;
/// Reldens has no entity without a variation.
const NO_VARIATION: &str = "default";

pub struct Variation<'a> {
    pub name: &'a str,
    pub levels: Vec<f64>,
    pub types: Vec<Subject>,
}

pub fn write_selection(selection: &Selection, session: &Session, sink: &mut Sink) -> Outcome {
    let model = session.model();
    let mut variations: IndexMap<&str, Variation> = IndexMap::new();
    for &subject in &selection.subjects {
        let name = model.parts(subject).0.unwrap_or(NO_VARIATION);
        let variation = variations.entry(name).or_insert_with(|| Variation {
            name,
            levels: Vec::new(),
            types: Vec::new(),
        });
        let levels = model
            .sheet(subject, &selection.setup)
            .rows(selection.levels.as_ref())
            .unwrap_or_default();
        if levels != variation.levels {
            variation.levels.extend(levels);
            variation.levels.sort_by(f64::total_cmp);
            variation.levels.dedup();
        }
        variation.types.push(subject);
    }
    write(&Vec::from_iter(variations.into_values()), false, selection, session, sink)?;
    Ok(sink.put("\n")?)
}

/// With `is_generator` it writes the original's very bytes, and an overflow is only a warning.
pub fn write(
    variations: &[Variation],
    is_generator: bool,
    selection: &Selection,
    session: &Session,
    sink: &mut Sink,
) -> Outcome {
    let quote = if is_generator { plain_json_string } else { json_string };
    let model = session.model();
    let stats = |variation: &Variation| {
        variation.types.first().map_or(0, |&it| model.sheet(it, &selection.setup).stats.len())
    };
    let block_length = |variation: &Variation| {
        (CELLS_PER_BLOCK / (stats(variation) * variation.types.len()).max(1)).max(1)
    };
    session
        .console
        .progress
        .begin("computing", variations.iter().map(|it| it.levels.len() * it.types.len()).sum());
    let mut texts = Vec::new();
    sink.put("{\"statsByVariation\":{")?;
    for (index, variation) in variations.iter().enumerate() {
        sink.put(format!("{}{}:{{", if index > 0 { "," } else { "" }, quote(variation.name)))?;
        for (block, levels) in variation.levels.chunks(block_length(variation)).enumerate() {
            let within = selection.at_levels(levels);
            compute(&variation.types, levels, is_generator, &within, session, &mut texts)?;
            for (row, &level) in levels.iter().enumerate() {
                sink.put(format!(
                    "{}\"{}\":{{",
                    if block + row > 0 { "," } else { "" },
                    Shortest(level)
                ))?;
                for (place, text) in texts
                    .iter()
                    .map(|text| text.row(row))
                    .filter(|text| !text.is_empty())
                    .enumerate()
                {
                    sink.put(&text[usize::from(place == 0)..])?;
                }
                sink.put("}")?;
            }
        }
        sink.put("}")?;
    }
    let spread = model
        .rules
        .inputs
        .contains_key(SPREAD)
        .then(|| eval::compile_formula(model, Engine::Reldens, &Expr::name(SPREAD)).ok());
    let spread = spread
        .flatten()
        .map(|(program, value)| Machine::new(program.into(), selection.dice, 1).at(1.0).get(value));
    Ok(sink.put(
        spread.map_or("}}".into(), |spread| format!("}},\"{SPREAD}\":{}}}", Shortest(spread))),
    )?)
}

/// Some types' members of each level's object, each with a comma before it.
#[derive(Default)]
struct Text {
    bytes: Vec<u8>,
    row_ends: Vec<usize>,
}

impl Text {
    fn row(&self, row: usize) -> &[u8] {
        &self.bytes
            [row.checked_sub(1).map_or(0, |before| self.row_ends[before])..self.row_ends[row]]
    }

    fn fill(&mut self, levels: &[f64], tables: &[(String, Table)], quote: fn(&str) -> String) {
        let keys = |table: &Table| {
            Vec::from_iter(table.columns().map(|(stat, _)| format!(",{}:", quote(&stat.name))))
        };
        let keys: Vec<_> = tables.iter().map(|(_, table)| keys(table)).collect();
        self.bytes.clear();
        self.row_ends.clear();
        for &level in levels {
            for ((opening, table), keys) in tables.iter().zip(&keys) {
                let Some(row) = table.row(level) else { continue };
                self.bytes.extend_from_slice(opening.as_bytes());
                let first_comma = self.bytes.len();
                for (key, (stat, values)) in keys.iter().zip(table.columns()) {
                    if values[row].is_finite() || stat.levels.covers(level) {
                        self.bytes.extend_from_slice(key.as_bytes());
                        push_number(&mut self.bytes, values[row]);
                    }
                }
                match self.bytes.get_mut(first_comma) {
                    Some(comma) => *comma = b'{',
                    None => self.bytes.push(b'{'),
                }
                self.bytes.push(b'}');
            }
            self.row_ends.push(self.bytes.len());
        }
    }
}

/// Fills `texts` anew, in the memory that they have.
fn compute(
    types: &[Subject],
    levels: &[f64],
    is_generator: bool,
    selection: &Selection,
    session: &Session,
    texts: &mut Vec<Text>,
) -> Outcome {
    let (model, progress) = (session.model(), &session.console.progress);
    let quote = if is_generator { plain_json_string } else { json_string };
    let spare = std::sync::Mutex::new(std::mem::take(texts));
    let work = |machine: &mut Option<Machine>, types: &&[Subject]| {
        let (mut tables, mut failures, mut overflows) = (Vec::new(), Vec::new(), Vec::new());
        for &subject in *types {
            match selection.table(model, subject, machine) {
                Ok(Some(table))
                    if is_generator
                        && table
                            .faults
                            .iter()
                            .all(|(.., fault)| fault.kind == FaultKind::Overflow) =>
                {
                    overflows.extend(table.errors());
                    tables.push((format!(",{}:", quote(model.parts(subject).1)), table));
                }
                Ok(Some(table)) => {
                    failures.extend((!table.faults.is_empty()).then(|| table.errors().collect()));
                    tables.push((format!(",{}:", quote(model.parts(subject).1)), table));
                }
                table => failures.extend(table.err()),
            }
        }
        let mut text = spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        text.fill(levels, &tables, quote);
        progress.advance(types.len() * levels.len());
        (text, failures, overflows)
    };
    let batches: Vec<_> = types.chunks(TYPES_PER_BATCH).collect();
    parallel::in_order(
        &batches,
        (session.console.threads(), batches.len()),
        work,
        |(text, failures, overflows)| {
            failures.into_iter().for_each(|errors| session.fail(errors));
            session.warn(overflows.into_iter().map(eval::as_reldens_overflow));
            texts.push(text);
            Ok(())
        },
    )
}
