//! What a rule file says must hold, tested on each entity that it names.

mod claim;

use claim::Claim;

use super::workload;
use crate::base::number::Shortest;
use crate::base::progress::Progress;
use crate::diagnostic::{Diagnostic, Report, Severity, codes};
use crate::eval::{Dice, Model, Resolved, Setup};
use crate::ir::Expectation;

pub fn check(
    model: &Model,
    expectation: &Expectation,
    dice: Dice,
    progress: &dyn Progress,
    report: &mut Report,
) {
    let Expectation { entity, levels, .. } = expectation;
    let setup = workload::setup_of(expectation);
    let subjects = model.matching(&entity.text);
    let can_be_tested = report.take(check_with(model, expectation, &setup)).is_some();
    if can_be_tested && subjects.is_empty() {
        return report.add(model.no_such_entity(&entity.text, entity.span));
    }
    let mut outcome = Outcome::default();
    for subject in subjects {
        let resolved = model.resolve(subject, &setup);
        progress.advance(workload::cells(&resolved, levels.as_ref()));
        if !can_be_tested {
            continue;
        }
        if resolved.name == entity.text {
            report.extend(untested_level(expectation, &resolved));
        }
        match Claim::new(model, &resolved, &setup, expectation, dice) {
            Ok(claim) => outcome.judged(claim.verdict(), resolved.name),
            Err(errors) if is_unsuited(&errors, expectation) => outcome.passed_over(errors),
            Err(errors) => {
                outcome.is_tried = true;
                report.extend(errors);
            }
        }
    }
    outcome.report(report);
}

fn check_with(
    model: &Model,
    expectation: &Expectation,
    setup: &Setup,
) -> Result<(), Box<Diagnostic>> {
    for (with, written) in setup.with.iter().zip(&expectation.with) {
        model.check_with(&with.name, written.span)?;
    }
    Ok(())
}

/// The warning for an entity that has only some of the expectation's levels.
fn untested_level(expectation: &Expectation, resolved: &Resolved) -> Option<Diagnostic> {
    let asked = expectation.levels.as_ref()?.expand(resolved.default_ends())?;
    if !asked.iter().any(|&level| resolved.has_level(level)) {
        return None;
    }
    let missing = Shortest(asked.into_iter().find(|&level| !resolved.has_level(level))?);
    let message = format!("this is not tested at level {missing}, which `{}` lacks", resolved.name);
    let warning = codes::UNREACHABLE_LEVEL.warning(expectation.that.span, message);
    Some(warning.help(format_args!("its levels are {}", resolved.levels)))
}

/// Whether the errors say only that an entity lacks the expectation's stats or levels.
fn is_unsuited(errors: &[Diagnostic], expectation: &Expectation) -> bool {
    let is_lack = |error: &Diagnostic| {
        expectation.that.span.contains(error.span)
            && [&codes::UNKNOWN_NAME, &codes::UNREACHABLE_LEVEL].contains(&error.code)
    };
    !errors.is_empty() && errors.iter().all(is_lack)
}

/// What one expectation comes to, over all its entities.
#[derive(Default)]
struct Outcome {
    is_tried: bool,
    verdicts: Vec<Diagnostic>,
    /// Why the first entity that was passed over does not suit it.
    unsuited: Vec<Diagnostic>,
}

impl Outcome {
    fn judged(&mut self, verdict: Option<Diagnostic>, entity: &str) {
        self.is_tried = true;
        self.verdicts.extend(verdict.map(|verdict| verdict.about(entity).once()));
    }

    fn passed_over(&mut self, errors: Vec<Diagnostic>) {
        if self.unsuited.is_empty() {
            self.unsuited = errors;
        }
    }

    fn report(mut self, report: &mut Report) {
        // A pattern passes over an entity that lacks the stats or the levels, but one must have them.
        if !self.is_tried {
            report.extend(self.unsuited);
        }
        // Only the gravest are told: a proof for one entity is no news beside a doubt for another.
        let gravest = self.verdicts.iter().map(gravity).max();
        self.verdicts.retain(|verdict| Some(gravity(verdict)) == gravest);
        report.extend(self.verdicts);
    }
}

fn gravity(verdict: &Diagnostic) -> (Severity, bool) {
    (verdict.severity, *verdict.code == codes::EXPECTATION_UNPROVEN)
}
