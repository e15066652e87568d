//! A sudden rise in a base or a curve, such as where one piece hands over to the next.

use super::progression::{self, Base};
use super::series;
use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes};
use crate::front::lints::{Computed, Lint};
use crate::ir::{Curve, Interpolation};

/// A new tier is at most so many times the steps around it.
const TIMES_A_TIER: f64 = 20.0;

#[derive(Default)]
pub struct Jumps;

impl Lint for Jumps {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for base in progression::bases(entity) {
            check_base(entity, &base, report);
        }
        for curve in
            progression::curves(entity).filter(|it| it.interpolation == Interpolation::Linear)
        {
            check_curve(entity, curve, report);
        }
    }
}

fn check_base(entity: &Computed, base: &Base, report: &mut Report) {
    let Base { stat, levels, values, pieces } = base;
    let goes_on = |row: usize| std::ptr::eq(pieces[row - 1], pieces[row]);
    let is_seam = |row: usize| goes_on(row - 1) && !goes_on(row) && goes_on(row + 1);
    for jump in series::jumps(levels, values, is_seam) {
        let entry = base.entry(entity, jump.row);
        if !entry.is_own && !is_seam(jump.row) {
            continue;
        }
        let what = format!("the base of {}", entity.describe(stat));
        let mut warning = finding(&what, levels, values, &jump, entry.span);
        // A table that is typed by hand has its tiers.
        let is_huge = values[jump.row] - values[jump.row - 1] > TIMES_A_TIER * jump.usual;
        if entry.is_listed && !is_seam(jump.row) && !is_huge {
            warning.severity = Severity::Note;
        }
        if !goes_on(jump.row) {
            warning = warning.label(pieces[jump.row - 1].span, "the piece before");
        }
        entity.add(Some(stat), warning, report);
    }
}

fn check_curve(entity: &Computed, curve: &Curve, report: &mut Report) {
    for jump in series::jumps(&curve.xs, &curve.ys, |_| false) {
        for stat in progression::readers(entity, curve, curve.xs[jump.row]) {
            let what =
                format!("the curve `{}`, which {} reads,", curve.name, entity.describe(stat));
            let warning = finding(&what, &curve.xs, &curve.ys, &jump, curve.spans[jump.row]);
            entity.add(Some(stat), warning, report);
        }
    }
}

fn finding(
    what: &str,
    levels: &[f64],
    values: &[f64],
    jump: &series::Jump,
    span: Span,
) -> Diagnostic {
    let [from, to, level] =
        [values[jump.row - 1], values[jump.row], levels[jump.row]].map(Shortest);
    let help = format!(
        "the steps around it are {} at most; if the jump is meant, allow `seam-jump`",
        Shortest(significant(jump.usual, 6))
    );
    let message = format!("{what} jumps from {from} to {to} at level {level}");
    codes::SEAM_JUMP.warning(span, message).help(help).at_level(level.0).once()
}
