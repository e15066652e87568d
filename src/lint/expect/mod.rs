//! What a rule file says must hold: its goals, their one judge, and what `check` says of them.

mod draws;
mod goal;
mod judge;
mod result;
mod suspects;

pub use goal::{Goal, Goals, Rows, Unit};
pub use judge::{Judge, needs_value};
pub use result::{FAULT, GoalResult, Side};
use result::{Failure, Offender};

use super::CheckOptions;
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::base::progress::Progress;
use crate::base::{glob, limits, words};
use crate::diagnostic::{Diagnostic, Report, Severity, codes};
use crate::eval::{self, Model, Setup};
use crate::ir::{Expectation, Expr};

pub fn check(model: &Model, options: &CheckOptions, progress: &dyn Progress, report: &mut Report) {
    let (expectations, dice) = (&model.rules.expectations, options.dice);
    let setup =
        Setup { with: options.with.clone(), changes: options.changes.clone(), ..Setup::default() };
    let all = expectations.iter().map(|it| Goal::of_expectation(model, it, &setup.changes));
    let Some(goals) =
        report.take(Goals::new(model, &setup, all.collect())).filter(|it| !it.list.is_empty())
    else {
        return;
    };
    let judge = Judge {
        model,
        goals: &goals,
        setup: &setup,
        dice,
        is_selected: &|_| true,
        most_offenders: limits::OFFENDERS,
        tries_all_draws: true,
    };
    progress.begin("testing the expectations", judge.rows());
    let results = judge.results(&setup.changes, Workers { threads: 1, progress });
    for (expectation, result) in expectations.iter().zip(results) {
        report.extend(left_out(expectation, &result));
        report.extend(verdicts(model, &expectation.that, &result, dice.seed));
        report.extend(result.warnings);
        report.extend(result.errors.finish());
    }
}

/// Only the gravest are told: a proof for one entity is no news beside a doubt for another.
fn verdicts(model: &Model, that: &Expr, result: &GoalResult, seed: u64) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for offender in &result.offenders {
        match &offender.kind {
            &Failure::False { is_random } => {
                let luck = if is_random { format!("with seed {seed}; ") } else { String::new() };
                let help = format!("{luck}`levelmod explain` shows how each stat comes about");
                let mut error = failed(that, offender).help(help);
                error.stat = only_stat(model, that, offender);
                findings.push(error);
            }
            Failure::Fault(error) => findings.push(Diagnostic::clone(error)),
            Failure::Whole => {}
        }
    }
    let left_out = result.failing_members.saturating_sub(findings.len());
    match findings.last_mut() {
        Some(last) => last.add_left_out(left_out),
        None => {
            let gravest = result.of_all_draws.first().map(gravity);
            findings.extend(
                result.of_all_draws.iter().filter(|it| Some(gravity(it)) == gravest).cloned(),
            );
        }
    }
    findings
}

fn gravity(verdict: &Diagnostic) -> (Severity, bool) {
    (verdict.severity, *verdict.code == codes::EXPECTATION_UNPROVEN)
}

fn failed(that: &Expr, offender: &Offender) -> Diagnostic {
    let &Offender {
        ref entity, ref levels, ends: [first, _], count, worst_level, ref reason, ..
    } = offender;
    let mut text = format!("`{that}` fails for `{entity}` at level {}", Shortest(worst_level));
    if worst_level != first {
        text += &format!(", the worst of {count} from level {} on", Shortest(first));
    } else if count > 1 {
        text += &format!(" (and at {})", words::count(count - 1, "later level"));
    }
    if !reason.is_empty() {
        text += &format!(": {reason}");
    }
    text += &Side::tell(&offender.sides, Side::in_full);
    let mut error = codes::EXPECTATION_FAILED.error(that.span, text).at_level(worst_level);
    error.levels.add(levels);
    error.about(entity).once()
}

/// The stat that the expectation is about, if it names just one.
fn only_stat(model: &Model, that: &Expr, offender: &Offender) -> Option<String> {
    let plain = Setup::default();
    let stats = eval::resolve(model, offender.subject, &plain).stats;
    let is_stat = |part: &Expr| part.as_name().is_some_and(|name| stats.contains_key(name));
    let first = that.find(&is_stat)?.as_name();
    let other = that.find(&|part| is_stat(part) && part.as_name() != first);
    first.filter(|_| other.is_none()).map(String::from)
}

/// What the expectation seems to cover, and was not tested on.
fn left_out(
    Expectation { entity, that, .. }: &Expectation,
    result: &GoalResult,
) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let (without_name, without_level): (Vec<_>, Vec<_>) =
        result.untested.iter().partition(|(_, error)| *error.code == codes::UNKNOWN_NAME);
    let untested = |lacking: &[(&String, &Diagnostic)], severity, why: &str| {
        let names = Vec::from_iter(lacking.iter().map(|&(name, _)| name.clone()));
        let message = format!("`{that}` is not tested on {}: {why}", words::few(&names));
        let mut finding = codes::EXPECTATION_UNTESTED.at(severity, that.span, message);
        finding.subjects = names;
        finding
    };
    // With no name to go by, only a stat that is nearly the one asked for looks like a mistake.
    let is_nearly_had = |error: &Diagnostic| error.fix.is_some() && error.span.range().len() > 3;
    let is_for_all = entity.text == glob::EVERYTHING;
    let (unexpected, expected): (Vec<_>, Vec<_>) =
        without_name.into_iter().partition(|(_, error)| !is_for_all || is_nearly_had(error));
    if let Some((_, first)) = unexpected.first() {
        let help = first.help.as_deref().unwrap_or_default();
        findings.push(untested(&unexpected, Severity::Warning, &first.message).help(help));
    }
    if let Some((_, first)) = expected.first() {
        let help = "say whom it is for, with `entity`";
        findings.push(untested(&expected, Severity::Note, &first.message).help(help));
    }
    if !without_level.is_empty() {
        findings.push(untested(&without_level, Severity::Note, "it has a value at no level there"));
    }
    if let Some((name, level)) = result.reach.as_ref().filter(|_| result.holds()) {
        let level = Shortest(*level);
        let message = format!("this is tested only up to level {level}, and `{name}` has more");
        let note = codes::EXPECTATION_UNTESTED.note(that.span, message).about(name);
        findings.push(
            note.help("give the entity or the expectation `levels` that end sooner")
                .caused_by(level),
        );
    }
    findings
}
