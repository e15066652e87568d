//! Computes every combination of a matchup, to find the faults in it.
//!
//! The other lints leave matchups alone. It is no fault that a fight gets shorter with the level.

use super::workload;
use crate::base::progress::Progress;
use crate::diagnostic::{Report, codes};
use crate::eval::{Compiled, Dice, Model, Setup, StatTable, Subject, Sweep};

pub fn check(
    model: &Model,
    matchup: Subject,
    dice: Dice,
    progress: &dyn Progress,
    report: &mut Report,
) -> Compiled<()> {
    let setup = Setup::default();
    let resolved = model.resolve(matchup, &setup);
    let levels = workload::levels(&resolved, None).map_err(|error| [*error])?;
    let mut sweep = Sweep::new(model, matchup, &setup, dice, levels)?;
    let mut table =
        StatTable::empty(sweep.machine(), sweep.machine().program().shown_stats().collect());
    let (cells, mut lacks_rows) = (workload::cells(&resolved, None), true);
    for combination in model.combinations(matchup) {
        progress.advance(cells);
        match sweep.go_to(combination) {
            Ok((machine, rows)) => {
                table.refill(machine, rows);
                report.extend(table.faults_in_game());
                lacks_rows &= rows.is_empty();
            }
            Err(errors) => {
                report.extend(errors);
                lacks_rows = false;
            }
        }
    }
    if lacks_rows {
        let message =
            format!("`{}` has no level at which all its roles have a member", resolved.name);
        let help = format!(
            "its levels are {}; compare those, and each role's `level`, with its members'",
            resolved.levels
        );
        report.add(
            codes::UNREACHABLE_LEVEL
                .warning(resolved.span, message)
                .help(help)
                .about(resolved.name),
        );
    }
    Ok(())
}
