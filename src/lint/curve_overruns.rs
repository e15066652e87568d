//! A stat that stops growing because it reads a curve past its last point.

use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes};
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
        let stats = &entity.program().stats;
        // For each stat, the finding for its first level past the end, and all such levels.
        let mut overruns = vec![(None, Vec::new()); stats.len()];
        entity.machine(entity.dice).each_level(&entity.table.levels, |_, frame| {
            let origins = Origins::new(frame, is_past_end);
            for (stat, (first, levels)) in stats.iter().zip(&mut overruns) {
                if let Some(read) = read_past_end(entity, frame, &origins, stat) {
                    first.get_or_insert_with(|| finding(entity, stat, frame.level(), read));
                    levels.push(frame.level());
                }
            }
        });
        for (stat, (first, levels)) in stats.iter().zip(overruns) {
            if let Some(finding) = first {
                entity.add(Some(stat), finding.covering(levels), report);
            }
        }
    }
}

/// A step curve's last value is meant to hold, and a flat curve never grew.
fn can_be_overrun(curve: &Curve) -> bool {
    curve.bound == Bound::Clamp
        && curve.interpolation != Interpolation::Step
        && curve.ys.iter().any(|&y| y != curve.ys[0])
}

fn is_past_end(curve: &Curve, x: f64) -> bool {
    can_be_overrun(curve) && x > curve.xs[curve.xs.len() - 1]
}

/// The span of a step that reads a curve past its end, with that curve and where it is read.
fn read_past_end<'a>(
    entity: &Computed,
    frame: Frame,
    origins: &'a Origins,
    stat: &StatPlan,
) -> Option<(Span, &'a Curve, f64)> {
    if !stat.levels.covers(frame.level()) {
        return None;
    }
    frame.steps(stat).find_map(|(step, _)| {
        let (curve, x) = origins.curve(step)?;
        // A draw that strays past the end from a level on the curve is no fault of the curve's.
        let is_stray = !is_past_end(curve, frame.level()) && entity.program().draws_in(step);
        (!is_stray).then_some((step.span, curve, x))
    })
}

fn finding(
    entity: &Computed,
    stat: &StatPlan,
    level: f64,
    (span, curve, x): (Span, &Curve, f64),
) -> Diagnostic {
    let last = curve.xs.len() - 1;
    let [x, end, level] = [significant(x, 6), curve.xs[last], level].map(Shortest);
    let message = format!(
        "{} stops growing: at level {level} it reads `{}` at {x}, and that curve ends at {end}",
        entity.describe(stat),
        curve.name
    );
    // A game's creature is shown at levels that its files never name.
    let is_named = entity.resolved.profile.is_native || entity.table.levels.len() == 1;
    codes::CURVE_OVERRUN
        .at(if is_named { Severity::Warning } else { Severity::Note }, span, message)
        .label(curve.spans[last], "the last point")
        .help("add points to the curve, or let it extrapolate")
        .at_level(level.0)
        .caused_by(&curve.name)
}
