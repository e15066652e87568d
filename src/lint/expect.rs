//! What a rule file says must hold.

use super::levels_to_check;
use crate::base::number::{Shortest, snap};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Report, codes};
use crate::eval::{Condition, Dice, Draws, FaultKind, Machine, Model, Setup, Subject, With};
use crate::ir::{Expectation, Keyword};

pub fn check(model: &Model, expectation: &Expectation, dice: Dice, report: &mut Report) {
    let Expectation { entity, that, .. } = expectation;
    let Some(setup) = setup(model, expectation, report) else { return };
    let subjects = model.matching(&entity.text);
    if subjects.is_empty() {
        return report.add(model.no_such_entity(&entity.text, entity.span));
    }
    if let (Some(subject), Some(levels)) = (model.find(&entity.text), &expectation.levels) {
        let resolved = model.resolve(subject, &setup);
        let asked = levels.expand(resolved.default_ends()).unwrap_or_default();
        let missing = asked
            .iter()
            .find(|&&level| !resolved.has_level(level))
            .filter(|_| asked.iter().any(|&it| resolved.has_level(it)));
        report.extend(missing.map(|&level| {
            let message =
                format!("this is not tested at level {}, which `{entity}` lacks", Shortest(level));
            codes::UNREACHABLE_LEVEL
                .warning(that.span, message)
                .help(format_args!("its levels are {}", resolved.levels))
        }));
    }
    // A pattern passes over an entity that lacks the stats or the levels, but one must have them.
    let (mut unsuited, mut is_tried, mut verdicts) = (None, false, Vec::new());
    for subject in subjects {
        match try_on(model, subject, &setup, expectation, dice) {
            Ok(verdict) => {
                is_tried = true;
                verdicts.extend(verdict.map(|it| it.about(model.name(subject))));
            }
            Err(errors)
                if !errors.is_empty()
                    && errors
                        .iter()
                        .all(|error| that.span.contains(error.span) && is_unsuited(error)) =>
            {
                unsuited.get_or_insert(errors);
            }
            Err(errors) => {
                is_tried = true;
                report.extend(errors);
            }
        }
    }
    report.extend(unsuited.filter(|_| !is_tried).into_iter().flatten());
    // Only the gravest is told: a proof for one entity is no news beside a doubt for another.
    let gravity = |it: &Diagnostic| (it.severity, it.code.name == codes::EXPECTATION_UNPROVEN.name);
    let gravest = verdicts.iter().map(gravity).max();
    report.extend(
        verdicts.into_iter().filter(|it| Some(gravity(it)) == gravest).map(Diagnostic::once),
    );
}

fn is_unsuited(error: &Diagnostic) -> bool {
    [&codes::UNKNOWN_NAME, &codes::UNREACHABLE_LEVEL]
        .iter()
        .any(|code| code.name == error.code.name)
}

fn setup(model: &Model, expectation: &Expectation, report: &mut Report) -> Option<Setup> {
    let with = expectation.with.iter().map(|name| {
        let with = With::parse(&name.text);
        report.take(model.check_with(&with.name, name.span)).map(|()| with)
    });
    Some(Setup { with: with.collect::<Option<_>>()?, ..Setup::default() })
}

/// `None` if it plainly holds.
fn try_on(
    model: &Model,
    subject: Subject,
    setup: &Setup,
    expectation: &Expectation,
    dice: Dice,
) -> Result<Option<Diagnostic>, Vec<Diagnostic>> {
    let Expectation { levels, that, .. } = expectation;
    let resolved = model.resolve(subject, setup);
    let (machine, condition) = model.machine_with_condition(subject, setup, dice, that)?;
    let levels = levels
        .as_ref()
        .map_or_else(|| levels_to_check(&resolved), |levels| resolved.rows(Some(levels)))
        .map_err(|error| vec![*error])?;
    let mut trial = Trial { expectation, condition, machine };
    let levels = trial.levels_with_a_value(levels)?;
    if levels.is_empty() {
        let message = format!(
            "this expectation is never tested: `{}` has no level at which it has a value",
            resolved.name
        );
        return Err(vec![
            codes::UNREACHABLE_LEVEL
                .error(that.span, message)
                .help(format_args!("its levels are {}", resolved.levels)),
        ]);
    }
    let program = trial.machine.program().clone();
    let is_random = program.is_random(trial.condition.holds);
    if let Some(failure) = trial.failure(&levels) {
        let luck = if is_random { format!("with seed {}; ", dice.seed) } else { String::new() };
        let help = format!("{luck}`levelmod explain` shows how each stat comes about");
        return Ok(Some(codes::EXPECTATION_FAILED.error(that.span, failure).help(help)));
    }
    if !is_random {
        return Ok(None);
    }
    let bounds = trial.machine.bounds(&levels, &[trial.condition.holds]);
    if bounds.iter().all(|bounds| !bounds[0].holds(0.0)) {
        return Ok(Some(
            codes::EXPECTATION_PROVEN
                .note(that.span, format_args!("`{that}` is proven for every draw")),
        ));
    }
    let seen = format!("is only seen to hold for seed {}", dice.seed);
    let counterexample = [Draws::Low, Draws::High].into_iter().find_map(|draws| {
        trial.machine.set_dice(Dice::new(dice.seed, draws));
        Some(format!("with `--draws {}`, {}", draws.word(), trial.failure(&levels)?))
    });
    Ok(Some(match counterexample {
        Some(failure) => codes::EXPECTATION_UNPROVEN
            .warning(that.span, format_args!("this {seen}; {failure}"))
            .help("narrow the ranges"),
        None => codes::EXPECTATION_UNPROVEN
            .note(that.span, format_args!("`{that}` {seen}, and is not proven for every draw"))
            .help("the bounds on its sides overlap; `levelmod roll --summary` shows their spread"),
    }))
}

struct Trial<'a> {
    expectation: &'a Expectation,
    condition: Condition,
    machine: Machine,
}

impl Trial<'_> {
    /// `previous` has no value at the first level, which is then skipped. Any other fault is an error.
    fn levels_with_a_value(&mut self, levels: Vec<f64>) -> Result<Vec<f64>, Vec<Diagnostic>> {
        let mut results = vec![0.0; levels.len()];
        self.machine.fill(&levels, std::iter::once(self.condition.holds), &mut results);
        let (sound, faulty): (Vec<_>, Vec<_>) =
            levels.into_iter().zip(results).partition(|(_, result)| result.is_finite());
        for (level, _) in [faulty.first(), faulty.last()].into_iter().flatten() {
            let fault = self.machine.fault(self.condition.holds, *level);
            if fault.kind != FaultKind::NoValue {
                let name = self.machine.name();
                return Err(vec![fault.diagnostic(
                    name,
                    "this expectation",
                    self.expectation.that.span,
                    *level,
                )]);
            }
        }
        Ok(sound.into_iter().map(|(level, _)| level).collect())
    }

    fn failure(&mut self, levels: &[f64]) -> Option<String> {
        let that = &self.expectation.that;
        let failing: Vec<_> = levels
            .iter()
            .filter(|&&level| self.machine.at(level).get(self.condition.holds) == 0.0)
            .collect();
        let frame = self.machine.at(**failing.first()?);
        let present =
            |value| frame.program().stats.first().map_or(snap(value), |stat| stat.present(value));
        let sides = self
            .condition
            .comparisons
            .iter()
            .find(|comparison| frame.get(comparison.holds) == 0.0)
            .or(self.condition.comparisons.first());
        let values = sides.map(|comparison| {
            let side = |(text, reg): &(Option<String>, _)| {
                text.as_ref()
                    .map(|text| format!("`{text}` is {}", Shortest(present(frame.get(*reg)))))
            };
            format!(
                ": {}",
                comparison.sides.iter().filter_map(side).collect::<Vec<_>>().join(" and ")
            )
        });
        let later = if failing.len() > 1 {
            format!(" (and at {})", words::count(failing.len() - 1, "later level"))
        } else {
            String::new()
        };
        let (name, level) = (frame.entity(), Shortest(frame.level()));
        Some(format!(
            "`{that}` fails for `{name}` at level {level}{later}{}",
            values.filter(|it| it.len() > 2).unwrap_or_default()
        ))
    }
}
