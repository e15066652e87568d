//! A stat that stops growing because it reads a curve past its last point.

use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Diagnostic, Report, codes};
use crate::eval::{Frame, Origins, StatPlan};
use crate::front::lints::{Computed, Lint};
use crate::ir::{Bound, Curve, Interpolation};

#[derive(Default)]
pub struct CurveOverruns;

impl Lint for CurveOverruns {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        if !entity.program().curves().any(can_be_overrun) {
            return;
        }
        let mut waiting = Vec::from_iter(&entity.program().stats);
        entity.machine(entity.dice).each_level(&entity.table.levels, |_, frame| {
            let origins = Origins::new(frame, is_past_end);
            // A stat is told of only at the first level at which it is past the end.
            waiting.retain(|stat| {
                let Some(finding) = overrun(entity, frame, &origins, stat) else { return true };
                entity.add(Some(stat), finding, report);
                false
            });
        });
    }
}

/// A step curve's last value is meant to hold, and so is a curve of one point.
fn can_be_overrun(curve: &Curve) -> bool {
    curve.bound == Bound::Clamp && curve.interpolation != Interpolation::Step && curve.xs.len() > 1
}

fn is_past_end(curve: &Curve, x: f64) -> bool {
    can_be_overrun(curve) && x > curve.xs[curve.xs.len() - 1]
}

fn overrun(
    entity: &Computed,
    frame: Frame,
    origins: &Origins,
    stat: &StatPlan,
) -> Option<Diagnostic> {
    if !stat.levels.covers(frame.level()) {
        return None;
    }
    for (step, _) in frame.steps(stat) {
        let Some((curve, x)) = origins.curve(step) else { continue };
        // A draw that strays past the end from a level on the curve is no fault of the curve's.
        if !is_past_end(curve, frame.level()) && entity.program().draws_in(step) {
            continue;
        }
        let last = curve.xs.len() - 1;
        let [x, end, level] = [significant(x, 6), curve.xs[last], frame.level()].map(Shortest);
        let message = format!(
            "{} stops growing: at level {level} it reads `{}` at {x}, and that curve ends at {end}",
            entity.describe(stat),
            curve.name
        );
        let warning = codes::CURVE_OVERRUN
            .warning(step.span, message)
            .label(curve.spans[last], "the last point")
            .help("add points to the curve, or let it extrapolate");
        return Some(warning.at_level(level.0).caused_by(&curve.name));
    }
    None
}
