//! A cell of a grid that fits neither its row nor its column.

use super::series;
use crate::base::number::Shortest;
use crate::diagnostic::{Report, codes};
use crate::eval::Model;
use crate::front::lints::Lint;

#[derive(Default)]
pub struct OddCells;

impl Lint for OddCells {
    fn finish(&mut self, model: &Model, report: &mut Report) {
        for grid in model.rules.grids.values().flat_map(|grid| &grid.item) {
            // Words have no order, and so no neighbours.
            if grid.keys.iter().any(|keys| keys.are_words()) || grid.disorder().is_some() {
                continue;
            }
            let column = |index: usize| Vec::from_iter(grid.rows.iter().map(|row| row[index].0));
            let by_column = Vec::from_iter(
                (0..grid.xs.len()).map(|it| series::odd_entries(&grid.ys, &column(it))),
            );
            for (row, cells) in grid.rows.iter().enumerate() {
                for across in
                    series::odd_entries(&grid.xs, &Vec::from_iter(cells.iter().map(|cell| cell.0)))
                {
                    let Some(down) = by_column[across.row].iter().find(|odd| odd.row == row) else {
                        continue;
                    };
                    let (value, span) = cells[across.row];
                    let [value, x, y] = [value, grid.xs[across.row], grid.ys[row]].map(Shortest);
                    let typo = across
                        .typo
                        .or(down.typo)
                        .map(|it| format!("{} would fit; ", Shortest(it.meant)));
                    let message = format!(
                        "`{}` is {value} in column {x} of row {y}, which fits neither of them",
                        grid.name
                    );
                    let finding = if typo.is_some() {
                        codes::ODD_ENTRY.warning(span, message)
                    } else {
                        codes::ODD_ENTRY.note(span, message)
                    };
                    report.add(finding.help(format_args!(
                        "{}if that is meant, allow `odd-entry`",
                        typo.unwrap_or_default()
                    )));
                }
            }
        }
    }
}
