//! The tables of a selection.

mod extent;
mod keyed;
mod pivot;
mod ranking;

pub use extent::Extent;
pub(super) use extent::{extent, row_counts, too_many_cells};
pub use keyed::{Key, KeyedTable, Shortfall, keyed_table_at, no_base, parts, table_at, table_of};
pub use pivot::{Heading, Pivot, PivotRow, pivot};

use std::io::{self, Write};

use crate::analysis::select::{Part, Selection};
use crate::base::parallel::{CELLS_PER_BATCH, Workers};
use crate::diagnostic::{Problems, Refusal, Span};

/// Hands `consume` what `convert` makes of each table, in order. `convert` runs on the workers.
pub fn each_table<T: Send, Error: From<Refusal>>(
    selection: &Selection,
    extent: &Extent,
    workers: Workers,
    problems: &mut Problems,
    convert: impl Fn(KeyedTable) -> T + Sync,
    mut consume: impl FnMut(T) -> Result<(), Error>,
) -> Result<(), Error> {
    let workers = extent.limit_threads(workers);
    let converted =
        |table: KeyedTable| Vec::from_iter(table.with_texts(selection).into_iter().map(&convert));
    if selection.shaping.picks_rows() {
        let tables = ranking::picked_tables(selection, extent, workers, problems)?;
        return tables.flat_map(converted).try_for_each(consume);
    }
    let work = |part: &Part| {
        let mut results = Vec::new();
        keyed::each_table_in(selection, part, |table| {
            results.push(
                table.map(|it| (Shortfall::of(&it.stats), it.stats.values.len(), converted(it))),
            );
        });
        results
    };
    let (parts, mut cells, mut stat_without_base) =
        (keyed::parts(selection, CELLS_PER_BATCH), 0, None);
    workers.progress.begin("computing", parts.len());
    workers.in_order(&parts, extent.cells / parts.len().max(1), work, |results| {
        workers.progress.advance(1);
        for result in results {
            let Some((shortfall, size, converted)) = problems.take(result) else { continue };
            cells += size;
            if cells > extent.most_cells {
                return Err(too_many_cells(selection, Span::NOWHERE, extent.most_cells).into());
            }
            shortfall.tell(problems, &mut stat_without_base);
            converted.into_iter().try_for_each(&mut consume)?;
        }
        Ok::<_, Error>(())
    })?;
    if let Some(stat) = stat_without_base {
        problems.note(no_base(&stat, selection.terms()));
    }
    Ok(())
}

/// Puts out the text that `write` makes of each table, with a `separator` between two.
pub fn stream<Error: From<Refusal> + From<io::Error>>(
    selection: &Selection,
    extent: &Extent,
    workers: Workers,
    problems: &mut Problems,
    (out, separator): (&mut dyn Write, &str),
    write: impl Fn(&mut dyn Write, &KeyedTable) -> io::Result<()> + Sync,
) -> Result<(), Error> {
    enum Piece {
        Text(io::Result<Vec<u8>>),
        Table(Box<KeyedTable>),
    }
    // The workers spell each table out ahead, unless the text could be too much to hold.
    let spell = |table: KeyedTable| {
        if extent.is_bulky() {
            return Piece::Table(table.into());
        }
        let mut bytes = Vec::with_capacity(16 * table.stats.values.len());
        Piece::Text(write(&mut bytes, &table).map(|()| bytes))
    };
    let mut before = "";
    each_table(selection, extent, workers, problems, spell, |piece| {
        out.write_all(std::mem::replace(&mut before, separator).as_bytes())?;
        match piece {
            Piece::Text(bytes) => out.write_all(&bytes?)?,
            Piece::Table(table) => write(out, &table)?,
        }
        Ok(())
    })
}
