//! Values that run into something: a cap, the end of a curve, immunity, or the game's integers.

use super::Case;
use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Diagnostic, Report, codes};
use crate::eval::{Action, Adjustment, Frame, StatPlan, TracedStep};
use crate::ir::{Bound, Engine, Interpolation};

pub fn check(case: &mut Case, report: &mut Report) {
    check_integers(case, report);
    check_protection(case, report);
    let program = case.table.program.clone();
    let is_limit = |step: &TracedStep| {
        matches!(step.action, Action::Adjust(Adjustment::Min | Adjustment::Max))
    };
    let has_curves = program.curves().any(|curve| curve.bound == Bound::Clamp);
    let mut waiting: Vec<_> = program
        .stats
        .iter()
        .filter(|stat| has_curves || stat.steps.iter().any(is_limit))
        .map(|it| (it, [false; 2]))
        .collect();
    if waiting.is_empty() {
        return;
    }
    let (mut findings, levels) = (Vec::new(), &case.table.levels);
    case.machine.each_level(levels, |row, frame| {
        for (stat, [is_capped, is_overrun]) in &mut waiting {
            for (step, before) in frame.steps(stat) {
                let cap = (!*is_capped)
                    .then(|| cap(frame, stat, step, before, row + 1 == levels.len()))
                    .flatten();
                let overrun = (has_curves && !*is_overrun).then(|| overrun(frame, step)).flatten();
                (*is_capped, *is_overrun) =
                    (*is_capped || cap.is_some(), *is_overrun || overrun.is_some());
                findings.extend(cap.into_iter().chain(overrun).map(|finding| (*stat, finding)));
            }
        }
    });
    for (stat, mut finding) in findings {
        finding.message = format!("{} {}", case.describe(stat), finding.message);
        case.add(Some(stat), finding, report);
    }
}

/// A floor that holds only at the first levels is doing its job.
fn cap(
    frame: Frame,
    stat: &StatPlan,
    step: &TracedStep,
    uncapped: f64,
    is_last_level: bool,
) -> Option<Diagnostic> {
    let (limit, level) = (Shortest(stat.present(frame.get(step.running))), Shortest(frame.level()));
    let message = match step.action {
        _ if !limit.0.is_finite() => return None,
        Action::Adjust(Adjustment::Max) => {
            format!("is held at its `max` of {limit} from level {level}")
        }
        Action::Adjust(Adjustment::Min) if is_last_level => {
            format!("is still held at its `min` of {limit} at its last level, {level}")
        }
        _ => return None,
    };
    let luck = if frame.program().is_random(stat.value) { " with this seed" } else { "" };
    let help = format!(
        "it would be {} there{luck}; move the limit, or allow `cap-reached`",
        Shortest(uncapped)
    );
    Some(codes::CAP_REACHED.warning(step.span, message).help(help).once())
}

/// A step curve's last value is meant to hold, and so is a curve of one point.
fn overrun(frame: Frame, step: &TracedStep) -> Option<Diagnostic> {
    let (curve, x) = frame.curve_reads(step).find(|&(curve, x)| {
        curve.bound == Bound::Clamp
            && curve.interpolation != Interpolation::Step
            && curve.xs.len() > 1
            && x > curve.xs[curve.xs.len() - 1]
    })?;
    // A draw that strays past the end from a level on the curve is no fault of the curve's.
    if frame.level() <= curve.xs[curve.xs.len() - 1]
        && step.amount.is_some_and(|it| frame.program().is_random(it))
    {
        return None;
    }
    let last = curve.xs.len() - 1;
    let [x, end, level] = [significant(x, 6), curve.xs[last], frame.level()].map(Shortest);
    let message = format!(
        "stops growing: at level {level} it reads `{}` at {x}, and that curve ends at {end}",
        curve.name
    );
    let warning =
        codes::CURVE_OVERRUN.warning(step.span, message).label(curve.spans[last], "the last point");
    Some(warning.help("add points to the curve, or let it extrapolate").caused_by(&curve.name))
}

fn first_past(case: &Case, values: &[f64], test: impl Fn(f64) -> bool) -> Option<[Shortest; 2]> {
    let row = values.iter().position(|&value| test(value) && value.is_finite())?;
    Some([values[row], case.table.levels[row]].map(Shortest))
}

fn check_protection(case: &Case, report: &mut Report) {
    for (stat, values) in case.table.columns().filter(|(stat, _)| {
        stat.profile.precision == Engine::Starbound.profile().precision && stat.name == "protection"
    }) {
        let (program, levels) = (&case.table.program, &case.table.levels);
        let highest = || {
            Vec::from_iter(
                case.machine
                    .bounds(levels, &[stat.value])
                    .concat()
                    .iter()
                    .map(|it| stat.present(it.high)),
            )
        };
        let (verb, values) =
            if program.has_draws { ("can reach", &highest()[..]) } else { ("is", values) };
        if let Some([value, level]) = first_past(case, values, |value| value >= 100.0) {
            let message = format!("{} {verb} {value} at level {level}", case.describe(stat));
            let span = stat.steps.last().map_or(stat.span, |step| step.span.or(stat.span));
            let help =
                "protection is the percentage of damage stopped, so 100 makes its holder immune";
            case.add(
                Some(stat),
                codes::FULL_PROTECTION.warning(span, message).help(help).once(),
                report,
            );
        }
    }
}

pub fn check_integers(case: &Case, report: &mut Report) {
    for (stat, values) in case.table.columns().filter(|(stat, _)| !stat.is_hidden) {
        let (largest, why) = stat.profile.largest;
        if let Some([value, level]) = first_past(case, values, |value| value.abs() > largest) {
            let message = format!(
                "{} is {value} at level {level}, past {}",
                case.describe(stat),
                Shortest(largest)
            );
            case.add(
                Some(stat),
                codes::INTEGER_RANGE.warning(stat.span, message).help(why).once(),
                report,
            );
        }
    }
}
