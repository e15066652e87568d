//! A jump where one piece of a base hands over to the next.

use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Diagnostic, Report, codes};
use crate::eval::{Action, Dice, Draws, Program, StatPlan, TracedStep};
use crate::front::lints::{Computed, Lint};

/// How many times the steps on either side the step across a seam may be.
const TOLERANCE: f64 = 3.0;

#[derive(Default)]
pub struct Seams;

struct Seam<'a> {
    stat: &'a StatPlan,
    before: &'a TracedStep,
    after: &'a TracedStep,
    /// The first level of the later piece.
    level: f64,
    /// The base at the last two levels of the one piece, and at the first two of the other.
    values: [f64; 4],
}

impl Lint for Seams {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        let mut seams = seams(entity.program());
        if seams.is_empty() {
            return;
        }
        measure(entity, &mut seams);
        for seam in &seams {
            if let Some(finding) = jump(entity, seam) {
                entity.add(Some(seam.stat), finding, report);
            }
        }
    }
}

/// Those that have two levels on either side.
fn seams(program: &Program) -> Vec<Seam<'_>> {
    let mut seams = Vec::new();
    for stat in program.stats.iter().filter(|stat| !stat.is_hidden) {
        for [before, after] in stat.steps.array_windows() {
            let (Action::Base(left), Action::Base(right)) = (&before.action, &after.action) else {
                break;
            };
            let level = right.first;
            let exists = program.reaches(level - 2.0) && program.reaches(level + 1.0);
            if exists && left.count() >= 2.0 && right.count() >= 2.0 {
                seams.push(Seam { stat, before, after, level, values: [0.0; 4] });
            }
        }
    }
    seams
}

fn measure(entity: &Computed, seams: &mut [Seam]) {
    let mut wanted = Vec::new();
    for seam in seams {
        for (value, offset) in seam.values.iter_mut().zip([-2.0, -1.0, 0.0, 1.0]) {
            let piece = if offset < 0.0 { seam.before } else { seam.after };
            wanted.push((seam.level + offset, (piece, value)));
        }
    }
    let mut machine = entity.machine(Dice { per_level: Draws::Once, ..entity.dice });
    machine.each_at_its_level(wanted, |frame, wanted| {
        for (piece, value) in wanted {
            *value = frame.get(piece.running);
        }
    });
}

fn jump(entity: &Computed, seam: &Seam) -> Option<Diagnostic> {
    let [earlier, from, to, later] = seam.values;
    let usual = (from - earlier).abs().max((later - to).abs());
    // Flat pieces are a staircase, whose jumps are its point. A drop has its own lint.
    let is_jump = usual > 0.0 && to - from > TOLERANCE * usual;
    if !is_jump {
        return None;
    }
    let [from, to, usual, level] =
        [from, to, usual, seam.level].map(|value| Shortest(significant(value, 6)));
    let name = entity.describe(seam.stat);
    let message = format!("the base of {name} jumps from {from} to {to} at level {level}");
    let help = format!(
        "the steps on either side are {usual} at most; \
         does the later piece start from the wrong value?"
    );
    let warning = codes::SEAM_JUMP.warning(seam.after.span, message);
    Some(warning.label(seam.before.span, "the piece before").help(help).once())
}
