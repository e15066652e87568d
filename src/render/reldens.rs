//! A selection as Reldens' importers take it: `statsByVariation`.

use std::io::{self, Write};

use crate::analysis::select::Selection;
use crate::analysis::table;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::front::reldens::generator::ByVariation;

/// Refuses what has no place in that layout.
pub fn check(selection: &Selection, is_pivoted: bool) -> Result<(), Refusal> {
    let has_matchup = selection.subjects().any(|subject| selection.model().is_matchup(subject));
    if is_pivoted || has_matchup || selection.is_varied() || !selection.shaping.is_plain() {
        return Err(Refusal::wrong_call(
            "Reldens' format has a layout of its own, with no matchups, no `--vary` and no shaping",
            "write another format, or narrow it with `--entity` and `--tag` alone",
        ));
    }
    Ok(())
}

pub fn write(
    selection: &Selection,
    workers: Workers,
    out: &mut dyn Write,
    problems: &mut Problems,
) -> io::Result<()> {
    let table = &|subject, levels: &[f64]| {
        table::table_at(selection, subject, Some(&levels.iter().copied().collect()))
    };
    let (model, dice) = (selection.model(), selection.dice);
    let writer = ByVariation { model, dice, table, layout: None, workers };
    writer.write_entities(
        &Vec::from_iter(selection.subjects()),
        selection.levels.as_ref(),
        out,
        problems,
    )
}
