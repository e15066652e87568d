//! A stat that falls on level-up, or that can under its random ranges.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::Case;
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, FileId, Report, Severity, Span, codes};
use crate::eval::{Action, Dice, Draws, Frame, StatPlan, StatTable, TracedStep};
use crate::ir::Curve;

#[derive(Default)]
pub struct Falls {
    /// Random falls have one cause in a file, so they are counted and told once.
    random: IndexMap<FileId, RandomFalls>,
    checked_curves: HashSet<Span>,
}

struct RandomFalls {
    span: Span,
    example: String,
    falls: usize,
    steps: usize,
}

/// The rows after which the value falls.
fn falls(values: &[f64]) -> impl Iterator<Item = usize> {
    values
        .array_windows()
        .enumerate()
        .filter(|(_, [before, after])| after < before)
        .map(|(row, _)| row)
}

fn rises(values: &[f64]) -> bool {
    values.array_windows().any(|[before, after]| after > before)
}

impl Falls {
    pub fn check(&mut self, case: &mut Case, report: &mut Report) {
        if case.table.levels.len() < 2 {
            return self.check_curves(case, report);
        }
        let is_redrawn = case.dice.per_level == Draws::Seeded && case.table.program.has_draws;
        if is_redrawn {
            self.count_random(case);
        }
        // With each draw held, what still falls does so by the rules.
        let table = table_under(case, if is_redrawn { Draws::Once } else { case.dice.per_level });
        let shown = || table.columns().filter(|(stat, _)| !stat.is_hidden);
        let falling: HashSet<_> = shown()
            .filter(|(_, values)| falls(values).next().is_some())
            .map(|(stat, _)| &*stat.name)
            .collect();
        for (stat, values) in shown().filter(|(stat, _)| falling.contains(&*stat.name)) {
            // A ratio to another entity goes both ways by nature.
            if !table.program.reads_other_entities(stat.value)
                && let Some(finding) = fall(case, stat, values, &falling)
            {
                case.add(Some(stat), finding, report);
            }
        }
        case.machine.set_dice(case.dice);
    }

    fn count_random(&mut self, case: &mut Case) {
        let [low, high, once] =
            [Draws::Low, Draws::High, Draws::Once].map(|draws| table_under(case, draws));
        let ends = [Draws::Low, Draws::High].map(|draws| {
            case.machine.set_dice(Dice::new(case.dice.seed, draws));
            StatTable::new(&mut case.machine, case.table.levels.clone(), case.table.stats.clone())
        });
        let views = low.columns().zip(high.columns()).zip(once.columns());
        for ((stat, seeded), (((_, low), (_, high)), (_, once))) in case.table.columns().zip(views)
        {
            let program = &case.table.program;
            // Even a draw that is made once can put one level below the one before.
            let at_an_end =
                || ends.iter().find_map(|table| falls(table.column(&stat.name)?).next());
            if stat.is_hidden
                || low == high && at_an_end().is_none()
                || falls(once).next().is_some()
                || case.allows(Some(stat), codes::RANDOM_FALLS.name)
            {
                continue;
            }
            // Levels draw apart, so one may draw high and the next low, unless they build on each other.
            let can_fall = |row: usize| low[row + 1].min(high[row + 1]) < low[row].max(high[row]);
            let possible = || {
                (0..low.len() - 1)
                    .find(|&row| can_fall(row))
                    .filter(|_| !program.reads_other_levels(stat.value))
            };
            let Some(row) = falls(seeded)
                .next()
                .or_else(possible)
                .or_else(at_an_end)
                .filter(|_| !program.reads_other_entities(stat.value))
            else {
                continue;
            };
            let draws =
                |step: &&TracedStep| step.amount.is_some_and(|amount| program.is_random(amount));
            let tally = self.random.entry(stat.span.file).or_insert_with(|| RandomFalls {
                span: stat
                    .steps
                    .iter()
                    .find(draws)
                    .map_or(stat.span, |step| step.span.or(stat.span)),
                example: format!(
                    "{} at level {}",
                    case.describe(stat),
                    Shortest(case.table.levels[row + 1])
                ),
                falls: 0,
                steps: 0,
            });
            tally.falls += falls(seeded).count();
            tally.steps += seeded.len() - 1;
        }
    }

    /// An item shows one level, but can be made at any, so its curves stand in for it.
    fn check_curves(&mut self, case: &Case, report: &mut Report) {
        for curve in
            case.table.program.curves().filter(|curve| self.checked_curves.insert(curve.name.span))
        {
            let help = "so an item of that level is weaker than one below it";
            dip(curve, Severity::Warning)
                .into_iter()
                .for_each(|dip| case.add(None, dip.help(help), report));
        }
    }

    pub fn finish(self, report: &mut Report) {
        for RandomFalls { span, example, falls, steps } in self.random.into_values() {
            let share = 100.0 * falls as f64 / steps as f64;
            let message = match falls {
                0 => format!(
                    "under its random ranges, a stat can fall on level-up: {example} is one"
                ),
                _ => format!(
                    "stats fall on {share:.0}% of level-ups ({falls} of {steps} with this seed), as ranges are drawn anew at each level; the first is {example}"
                ),
            };
            let help =
                "`--draws once` keeps each draw the same at every level; or narrow the ranges";
            report.add(codes::RANDOM_FALLS.warning(span, message).help(help));
        }
    }
}

/// The finding for a curve that rises and also falls.
pub fn dip(Curve { name, xs, ys, spans, .. }: &Curve, severity: Severity) -> Option<Diagnostic> {
    let point = falls(ys).next().filter(|_| rises(ys))?;
    let [from, to, x] = [ys[point], ys[point + 1], xs[point + 1]].map(Shortest);
    Some(codes::STAT_FALLS.at(
        severity,
        spans[point + 1],
        format_args!("the curve `{name}` falls from {from} to {to} at {x}"),
    ))
}

/// Leaves the machine with those dice.
fn table_under(case: &mut Case, per_level: Draws) -> StatTable {
    case.machine.set_dice(Dice { per_level, ..case.dice });
    StatTable::new(&mut case.machine, case.table.levels.clone(), case.table.stats.clone())
}

fn fall(
    case: &mut Case,
    stat: &StatPlan,
    values: &[f64],
    falling: &HashSet<&str>,
) -> Option<Diagnostic> {
    let row = falls(values).next()?;
    let (earlier, level) = (case.table.levels[row], case.table.levels[row + 1]);
    let before = contributions(case.machine.at(earlier), stat);
    let frame = case.machine.at(level);
    let after = contributions(frame, stat);
    let of = |contributions: &[(usize, f64)], step| {
        contributions.iter().find(|it| it.0 == step).map_or(0.0, |it| it.1)
    };
    let culprit = (0..stat.steps.len()).find(|&step| of(&after, step) < of(&before, step))?;
    let culprit = if culprit == 0 { frame.steps(stat).next()?.0 } else { &stat.steps[culprit] };
    // What only passes on another stat's fall, or weighs two against each other, is not at fault.
    let reads: HashSet<_> = frame.stat_reads(culprit).collect();
    if reads.len() > 1 || reads.iter().any(|read| falling.contains(read)) {
        return None;
    }
    let point = frame.curve_reads(culprit).find_map(|(curve, x)| {
        let point = curve.point_below(x.next_down());
        (curve.ys.get(point + 1)? < &curve.ys[point]).then(|| curve.spans[point + 1])
    });
    let span = point.unwrap_or(frame.span_of(culprit).or(stat.span));
    let [from, to, level] = [values[row], values[row + 1], level].map(Shortest);
    let (count, allow) = (falls(values).count(), "if that is meant, allow `stat-falls`");
    // A cooldown falls all the way, by design.
    let finding = if count > 1 && !rises(values) && case.table.program.ranks.is_empty() {
        codes::STAT_FALLS
            .at(
                Severity::Note,
                span,
                format_args!("{} only ever falls, first at level {level}", case.describe(stat)),
            )
            .help(allow)
    } else {
        let more = if count > 1 {
            format!(", and at {}", words::count(count - 1, "later level"))
        } else {
            String::new()
        };
        let message =
            format!("{} falls from {from} to {to} at level {level}{more}", case.describe(stat));
        codes::STAT_FALLS
            .warning(span, message)
            .help(format_args!("players lose by levelling up; {allow}"))
    };
    Some(finding.once())
}

/// What each step adds to the value, by its place. All pieces of the base count as step 0.
fn contributions(frame: Frame, stat: &StatPlan) -> Vec<(usize, f64)> {
    let place = |step: &TracedStep| match step.action {
        Action::Base(_) => 0,
        _ => stat.steps.iter().position(|other| std::ptr::eq(other, step)).unwrap_or_default(),
    };
    frame
        .steps(stat)
        .map(|(step, before)| (place(step), stat.present(frame.get(step.running)) - before))
        .collect()
}
