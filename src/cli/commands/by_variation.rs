//! Reldens' `statsByVariation`, for `eval --format reldens` and for its generator.
//!
//! It is keyed by level before type, and levelmod computes by type. So every type is computed for a
//! block of levels, and the block is then written level by level.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::number::Shortest;
use crate::base::parallel;
use crate::cli::Outcome;
use crate::cli::console::Sink;
use crate::cli::selection::Selection;
use crate::cli::session::Session;
use crate::eval::{FaultKind, Subject};
use crate::front::reldens::attributes::{Layout, SPREAD};
use crate::ir::{Engine, Expr};
use crate::render::by_variation::{Keys, Rows, Spelling, close_object};
use crate::render::data::{json_string, plain_json_string};

/// The most cells that are held at once.
const CELLS_PER_BLOCK: usize = 2_000_000;
/// About how many cells one thread takes on at a time.
const CELLS_PER_BATCH: usize = 20_000;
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
            .resolve(subject, &selection.setup)
            .rows(selection.levels.as_ref())
            .unwrap_or_default();
        if levels != variation.levels {
            variation.levels.extend(levels);
            variation.levels.sort_by(f64::total_cmp);
            variation.levels.dedup();
        }
        variation.types.push(subject);
    }
    write(&Vec::from_iter(variations.into_values()), None, selection, session, sink)?;
    Ok(sink.put("\n")?)
}

/// Given the generator's `layout`, it writes the original's very bytes, and an overflow is only a warning.
pub fn write(
    variations: &[Variation],
    layout: Option<&Layout>,
    selection: &Selection,
    session: &Session,
    sink: &mut Sink,
) -> Outcome {
    let spelling = match layout {
        Some(layout) => Spelling { quote: plain_json_string, copied: &layout.copied },
        None => Spelling { quote: json_string, copied: &[] },
    };
    let model = session.model();
    session
        .console
        .progress
        .begin("computing", variations.iter().map(|it| it.levels.len() * it.types.len()).sum());
    sink.put("{\"statsByVariation\":{")?;
    for (index, Variation { name, levels, types }) in variations.iter().enumerate() {
        sink.put(format!("{}{}:{{", if index > 0 { "," } else { "" }, (spelling.quote)(name)))?;
        let stats = types
            .first()
            .map_or(0, |&subject| model.resolve(subject, &selection.setup).stats.len())
            .max(1);
        for (place, levels) in
            levels.chunks((CELLS_PER_BLOCK / (stats * types.len().max(1))).max(1)).enumerate()
        {
            let block = Block {
                levels,
                stats,
                is_first: place == 0,
                forgives_overflow: layout.is_some(),
                session,
            };
            block.write(&block.compute(types, &selection.at_levels(levels), &spelling)?, sink)?;
        }
        sink.put("}")?;
    }
    let spread = model.evaluate(&Expr::name(SPREAD), Engine::Reldens, selection.dice).ok();
    Ok(sink.put(
        spread.map_or("}}".into(), |spread| format!("}},\"{SPREAD}\":{}}}", Shortest(spread))),
    )?)
}

/// Some levels of one variation.
struct Block<'a> {
    levels: &'a [f64],
    /// About how many each type has.
    stats: usize,
    is_first: bool,
    forgives_overflow: bool,
    session: &'a Session<'a>,
}

impl Block<'_> {
    fn compute(
        &self,
        types: &[Subject],
        selection: &Selection,
        spelling: &Spelling,
    ) -> Outcome<Vec<Rows>> {
        let &Self { levels, stats, forgives_overflow, session, .. } = self;
        let (model, progress) = (session.model(), &session.console.progress);
        let work = |keys: &mut Arc<Keys>, types: &&[Subject]| {
            let (mut rows, mut failures, mut overflows) = (Vec::new(), Vec::new(), Vec::new());
            for &subject in *types {
                match selection.table(model, subject) {
                    Ok(Some((table, _))) => {
                        if table.faults.iter().all(|(.., fault)| {
                            forgives_overflow && fault.kind == FaultKind::Overflow
                        }) {
                            overflows.extend(table.faults_in_game());
                        } else {
                            failures.push(table.errors().collect());
                        }
                        rows.push(Rows::new(
                            model.parts(subject).1,
                            &table,
                            levels,
                            spelling,
                            keys,
                        ));
                    }
                    table => failures.extend(table.err()),
                }
            }
            progress.advance(types.len() * levels.len());
            (rows, failures, overflows)
        };
        let (batches, mut all) = (
            Vec::from_iter(types.chunks(CELLS_PER_BATCH.div_ceil(stats * levels.len()))),
            Vec::new(),
        );
        parallel::in_order(
            &batches,
            (session.console.threads(), batches.len()),
            work,
            |(rows, failures, overflows)| -> Outcome {
                failures.into_iter().for_each(|errors| session.fail(errors));
                session.warn(overflows);
                all.extend(rows);
                Ok(())
            },
        )?;
        Ok(all)
    }

    fn write(&self, types: &[Rows], sink: &mut Sink) -> Outcome {
        let &Self { levels, is_first, .. } = self;
        let text = |length: &mut usize, rows: &&[usize]| {
            let mut bytes = Vec::with_capacity(*length + *length / 8);
            for &row in *rows {
                bytes.extend(
                    format!(
                        "{}\"{}\":",
                        if is_first && row == 0 { "" } else { "," },
                        Shortest(levels[row])
                    )
                    .bytes(),
                );
                let first_comma = bytes.len();
                types.iter().for_each(|rows| rows.push_row(row, &mut bytes));
                close_object(&mut bytes, first_comma);
            }
            *length = bytes.len();
            bytes
        };
        let rows = Vec::from_iter(0..levels.len());
        let batches =
            Vec::from_iter(rows.chunks(CELLS_PER_BATCH.div_ceil(self.stats * types.len().max(1))));
        Ok(parallel::in_order(&batches, (self.session.console.threads(), 4), text, |bytes| {
            sink.put(bytes)
        })?)
    }
}
