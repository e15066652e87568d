//! A stat that falls on level-up by its rules, and the rule that makes it fall.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::guesses::must_rise;
use super::odd_entries::OddEntries;
use super::series::{ends_at_cap, falls, falls_in_rhythm, first_fall, rises};
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes};
use crate::eval::{Action, Dice, Draws, Frame, Machine, Origins, StatPlan, StatReads, StatTable};
use crate::front::lints::{Computed, Lint};
use crate::ir::Curve;

#[derive(Default)]
pub struct Falls;

/// A stat that falls somewhere.
struct Falling<'a> {
    stat: &'a StatPlan,
    values: &'a [f64],
    /// Its [`contributions`] in the row before a fall.
    before: Vec<f64>,
    /// Each row to which one of its own rules makes it fall, with that rule.
    culprits: Vec<(usize, Span)>,
}

impl Lint for Falls {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        if entity.dice.per_level == Draws::Seeded && entity.program().has_draws {
            // With each draw held, what still falls does so by the rules.
            let dice = Dice { per_level: Draws::Once, ..entity.dice };
            let table = entity.table_from(&mut entity.machine(dice));
            check(entity, &table, dice, report);
        } else {
            check(entity, &entity.table, entity.dice, report);
        }
    }
}

fn check(entity: &Computed, table: &StatTable, dice: Dice, report: &mut Report) {
    let mut stats = Vec::new();
    for (stat, values) in table.columns().filter(|(stat, _)| !stat.is_hidden) {
        if first_fall(values).is_some() {
            stats.push(Falling { stat, values, before: Vec::new(), culprits: Vec::new() });
        }
    }
    let names = stats.iter().map(|it| it.stat.name.as_str()).collect();
    // A ratio to another entity goes both ways by nature.
    stats.retain(|it| !table.program.reads_other_entities(it.stat.value));
    if stats.is_empty() {
        return;
    }
    find_culprits(&mut entity.machine(dice), &table.levels, &mut stats, &names);
    let explained = OddEntries::default().explained_falls(entity);
    for mut falling in stats {
        falling.culprits.retain(|(_, culprit)| !explained.contains(culprit));
        if let Some(&(row, culprit)) = falling.culprits.first() {
            let levels = falling.culprits.iter().map(|&(row, _)| table.levels[row]);
            let finding = finding(entity, &falling, row, culprit).covering(levels);
            entity.add(Some(falling.stat), finding.once(), report);
        }
    }
}

/// `names` are those of all the stats that fall.
fn find_culprits(
    machine: &mut Machine,
    levels: &[f64],
    stats: &mut [Falling],
    names: &HashSet<&str>,
) {
    machine.each_level(levels, |row, frame| {
        let origins =
            LazyCell::new(|| Origins::new(frame, |curve, x| falling_point(curve, x).is_some()));
        for falling in &mut *stats {
            let values = falling.values;
            if row > 0 && values[row] < values[row - 1] {
                let culprit = culprit(falling, frame, &origins, names);
                falling.culprits.extend(culprit.map(|culprit| (row, culprit)));
            }
            if values.get(row + 1).is_some_and(|&next| next < values[row]) {
                falling.before = contributions(frame, falling.stat);
            }
        }
    });
}

/// What each step adds to the value, by its index. Any piece of the base counts as the first step.
fn contributions(frame: Frame, stat: &StatPlan) -> Vec<f64> {
    let mut added = vec![0.0; stat.steps.len()];
    for (step, before) in frame.steps(stat) {
        let index = if matches!(step.action, Action::Base(_)) { 0 } else { stat.index_of(step) };
        added[index] = stat.present(frame.get(step.running)) - before;
    }
    added
}

/// The span of the first step that adds less than it did, or of the very number that it read.
fn culprit(
    fall: &Falling,
    frame: Frame,
    origins: &Origins,
    falling: &HashSet<&str>,
) -> Option<Span> {
    let stat = fall.stat;
    let after = contributions(frame, stat);
    let step = match (0..after.len()).find(|&index| after[index] < fall.before[index])? {
        0 => frame.steps(stat).next()?.0,
        index => &stat.steps[index],
    };
    // What only passes on another stat's fall, or weighs two against each other, is not at fault.
    match origins.stats(step) {
        StatReads::Several => return None,
        StatReads::One(read) if falling.contains(read) => return None,
        _ => {}
    }
    let point = origins.curve(step).and_then(|(curve, x)| falling_point(curve, x));
    Some(point.or(origins.list_entry(step)).unwrap_or(step.span).or(stat.span))
}

/// The point that the curve is falling towards as it comes to `x`.
fn falling_point(curve: &Curve, x: f64) -> Option<Span> {
    let point = curve.point_below(x.next_down());
    let next = *curve.ys.get(point + 1)?;
    (next < curve.ys[point]).then(|| curve.spans[point + 1])
}

fn finding(entity: &Computed, falling: &Falling, row: usize, span: Span) -> Diagnostic {
    let &Falling { stat, values, .. } = falling;
    let name = entity.describe(stat);
    let [from, to, level] = [values[row - 1], values[row], entity.table.levels[row]].map(Shortest);
    let later_falls = falls(&values[row..]).count();
    let allow = "if that is meant, allow `stat-falls`";
    // A cooldown falls all the way, by design.
    if falls(values).count() > 1 && !rises(values) && entity.program().ranks.is_empty() {
        let message = format!("{name} only ever falls, first at level {level}");
        return codes::STAT_FALLS.note(span, message).help(allow).at_level(level.0);
    }
    let mut message = format!("{name} falls from {from} to {to} at level {level}");
    if later_falls > 0 {
        message += &format!(", and at {}", words::count(later_falls, "later level"));
    }
    let help = format!("players lose by levelling up; {allow}");
    // In a typed table, a stat has a direction only if it rises at every other level.
    let rises = values.array_windows().filter(|[before, after]| after > before).count();
    let is_typed = stat.steps.iter().all(|step| step.span != span)
        || stat.steps.len() == 1 && entity.location(stat, level.0) == span;
    let has_no_direction =
        is_typed && !must_rise(&stat.name) && (rises < 3 || rises + 2 < values.len());
    let looks_meant = has_no_direction || ends_at_cap(values) || falls_in_rhythm(values);
    let severity = if looks_meant { Severity::Note } else { Severity::Warning };
    codes::STAT_FALLS.at(severity, span, message).help(help).at_level(level.0)
}
