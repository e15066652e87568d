//! A jump where one piece of a base hands over to the next.

use super::Case;
use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Report, codes};
use crate::eval::{Action, Dice, Draws, Machine, TracedStep};

/// How many times the steps on either side the step across a seam may be.
const TOLERANCE: f64 = 3.0;

pub fn check(case: &Case, report: &mut Report) {
    let program = &case.table.program;
    let levels_of = |step: &TracedStep| {
        if let Action::Base(levels) = step.action { Some(levels) } else { None }
    };
    let mut machine = None;
    for stat in program.stats.iter().filter(|stat| !stat.is_hidden) {
        for [before, after] in stat.steps.array_windows() {
            let (Some(left), Some(right)) = (levels_of(before), levels_of(after)) else { break };
            let seam = right.first;
            if ![seam - 2.0, seam + 1.0].iter().all(|&level| program.reaches(level))
                || left.count() < 2.0
                || right.count() < 2.0
            {
                continue;
            }
            let machine = machine.get_or_insert_with(|| {
                Machine::new(
                    case.machine.instance().clone(),
                    Dice { per_level: Draws::Once, ..case.dice },
                )
            });
            let [a, b, c, d] = [(before, -2.0), (before, -1.0), (after, 0.0), (after, 1.0)]
                .map(|(piece, offset)| machine.at(seam + offset).get(piece.running));
            let usual = (b - a).abs().max((d - c).abs());
            // Flat pieces are a staircase, whose jumps are its point. A drop has its own lint.
            if usual > 0.0 && c - b > TOLERANCE * usual {
                let [from, to, usual, seam] =
                    [b, c, usual, seam].map(|value| Shortest(significant(value, 6)));
                let message = format!(
                    "the base of {} jumps from {from} to {to} at level {seam}",
                    case.describe(stat)
                );
                let help = format!(
                    "the steps on either side are {usual} at most; does the later piece start from the wrong value?"
                );
                let warning = codes::SEAM_JUMP
                    .warning(after.span, message)
                    .label(before.span, "the piece before");
                case.add(Some(stat), warning.help(help).once(), report);
            }
        }
    }
}
