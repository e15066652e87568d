//! Values that a stat cannot have: by its declaration, or else by its sign, its name or its size.

use std::collections::HashMap;

use itertools::Itertools;

use super::series::{self, Slip};
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Code, Diagnostic, Report, Severity, codes};
use crate::eval::{self, Dice, Draws, Options, StatPlan, Subject};
use crate::front::lints::{Computed, Lint};
use crate::ir::{Keyword, Notation};

#[derive(Default)]
pub struct Impossible {
    /// For each chance of each entity as it is. An effect does not change a chance's scale.
    certainties: HashMap<(Subject, String), f64>,
}

impl Lint for Impossible {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for (stat, values) in entity.table.columns() {
            if let Some(certain) = certainty(&Column { entity, stat, values }) {
                self.certainties.insert((entity.subject, stat.name.clone()), certain);
            }
        }
        self.check(entity, report);
    }

    fn check_with_effect(&mut self, entity: &Computed, report: &mut Report) {
        self.check(entity, report);
    }

    fn check_combination(&mut self, combination: &Computed, report: &mut Report) {
        self.check(combination, report);
    }
}

impl Impossible {
    fn check(&self, entity: &Computed, report: &mut Report) {
        for (stat, values) in entity.table.columns() {
            let column = Column { entity, stat, values };
            let findings = match entity.options(stat) {
                // What the author has declared leaves nothing to guess.
                Some(options) if options.range.is_some() => [
                    outside_declared(&column, options)
                        .or_else(|| outside_by_a_draw(&column, options)),
                    None,
                    past_the_engine(&column),
                ],
                Some(options) if options.width.is_some() => [
                    outside_declared(&column, options)
                        .or_else(|| outside_by_a_draw(&column, options)),
                    None,
                    self.past_certainty(&column),
                ],
                _ if stat.is_hidden => continue,
                _ => [sign_change(&column), self.past_certainty(&column), too_large(&column)],
            };
            for finding in findings.into_iter().flatten() {
                entity.add(Some(stat), finding, report);
            }
        }
    }

    fn past_certainty(&self, column: &Column) -> Option<Diagnostic> {
        let guess = certainty(column)?;
        let known = self.certainties.get(&(column.entity.subject, column.stat.name.clone()));
        more_than_certain(column, known.copied().unwrap_or(guess))
    }
}

/// One stat at all levels.
struct Column<'a> {
    entity: &'a Computed<'a>,
    stat: &'a StatPlan,
    values: &'a [f64],
}

impl Column<'_> {
    fn level(&self, row: usize) -> f64 {
        self.entity.table.levels[row]
    }

    /// The rows that have a value, and one that is wrong.
    fn rows(&self, is_wrong: impl Fn(f64) -> bool) -> impl Iterator<Item = usize> {
        let is_wrong = move |value: f64| is_wrong(value) && value.is_finite();
        self.values.iter().copied().positions(is_wrong)
    }

    /// `None` if no row is wrong.
    fn wrong_rows(&self, is_wrong: impl Fn(f64) -> bool) -> Option<Vec<usize>> {
        Some(Vec::from_iter(self.rows(is_wrong))).filter(|rows| !rows.is_empty())
    }

    /// "`hp` of `rat` is 7 at level 3, " for the first of the `rows`, and then `why` that is wrong.
    fn finding(
        &self,
        code: &'static Code,
        severity: Severity,
        rows: &[usize],
        why: &str,
    ) -> Diagnostic {
        let [value, level] = [self.values[rows[0]], self.level(rows[0])].map(Shortest);
        let name = self.entity.describe(self.stat);
        let message = format!("{name} is {value} at level {level}, {why}");
        let finding = code.at(severity, self.entity.location(self.stat, level.0), message);
        finding.at_level(level.0).covering(rows.iter().map(|&row| self.level(row))).once()
    }
}

/// The words of `crit_chance`, `critChance` or `Crit-Chance`, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = letter.is_lowercase();
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// A value outside its stat's `range` or `width`.
fn outside_declared(column: &Column, options: &Options) -> Option<Diagnostic> {
    let width = options.width.map(|width| (width.word(), width.range()));
    let is_past_range = |value| options.range.is_some_and(|range| !range.contains(value));
    let is_past_width = |value| width.is_some_and(|(_, range)| !range.contains(value));
    let rows = column.wrong_rows(|value| is_past_range(value) || is_past_width(value))?;
    let why = match width.filter(|_| is_past_width(column.values[rows[0]])) {
        Some((width, range)) => {
            let [low, high] = [range.low, range.high].map(Shortest);
            format!("but its width, `{width}`, holds only {low} to {high}")
        }
        None => format!("outside its range of {}", options.range?),
    };
    let help = "change the rules, or hold the stat with `min` or `max`";
    Some(column.finding(&codes::STAT_RANGE, Severity::Error, &rows, &why).help(help))
}

/// A random stat that keeps to its `range` and `width` with this seed, and may not with another.
fn outside_by_a_draw(column: &Column, options: &Options) -> Option<Diagnostic> {
    let &Column { entity, stat, .. } = column;
    if !entity.instance.is_random(stat.value)
        || !matches!(entity.dice.once, Draws::Seeded | Draws::Once)
    {
        return None;
    }
    for (draws, end) in [(Draws::Low, "lowest"), (Draws::High, "highest")] {
        let table = entity.table_from(&mut entity.machine(Dice::new(entity.dice.seed, draws)));
        let values = table.column(&stat.name)?;
        if let Some(mut finding) = outside_declared(&Column { values, ..*column }, options) {
            finding.message = format!("at the {end} draws, {}", finding.message);
            finding.severity = Severity::Warning;
            return Some(finding);
        }
    }
    let bounds = eval::bounds(&entity.machine(entity.dice), &entity.table.levels, &[stat.value]);
    let limits = [options.range, options.width.map(|width| width.range())];
    let is_within =
        |end: f64| limits.iter().flatten().all(|range| range.contains(stat.present(end)));
    let is_proven = |row: usize| is_within(bounds[row][0].low) && is_within(bounds[row][0].high);
    let rows = Vec::from_iter(column.rows(|_| true).filter(|&row| !is_proven(row)));
    let why = "and is not proven to keep to its bounds for every draw";
    let note = (!rows.is_empty())
        .then(|| column.finding(&codes::STAT_RANGE, Severity::Note, &rows, why))?;
    Some(note.help("`levelmod roll --summary` shows its spread"))
}

/// What is named so may well lie on either side of 0.
const SIGNED: [&str; 12] = [
    "advantage",
    "balance",
    "bonus",
    "delta",
    "diff",
    "difference",
    "gap",
    "margin",
    "mod",
    "modifier",
    "net",
    "offset",
];

/// A stat that is above 0 at some levels and below it at others.
fn sign_change(column: &Column) -> Option<Diagnostic> {
    let &Column { entity, stat, values } = column;
    // A draw may fall on either side, and says nothing of the level.
    if number::all(values, |value| value >= 0.0) || entity.program().is_random(stat.value) {
        return None;
    }
    // Below level 0 a curve is only carried on, and nobody plays there.
    let mut rows = Vec::from_iter(0..values.len());
    rows.retain(|&row| values[row].is_finite() && values[row] != 0.0 && column.level(row) >= 0.0);
    let changes = |&[before, row]: &[usize; 2]| (values[before] < 0.0) != (values[row] < 0.0);
    let &[before, row] = rows.array_windows().find(|pair| changes(pair))?;
    if is_a_typo(column, &rows) {
        return None;
    }
    let is_signed = words_of(&stat.name).iter().any(|word| SIGNED.contains(&word.as_str()));
    let severity = if is_signed { Severity::Note } else { Severity::Warning };
    let [from, to, level] = [values[before], values[row], column.level(row)].map(Shortest);
    let message =
        format!("{} changes sign at level {level}, from {from} to {to}", entity.describe(stat));
    let finding = codes::SIGN_CHANGE.at(severity, entity.location(stat, level.0), message);
    let help = "hold it with `min`; if both signs are meant, declare its `range`";
    let mut finding = finding.help(help).at_level(level.0).once();
    // Whichever way it crosses, the values below 0 are the fault.
    finding.levels = column.rows(|value| value < 0.0).map(|row| column.level(row)).collect();
    Some(finding)
}

/// Whether one entry of a table has the wrong sign, which is told as an odd entry.
fn is_a_typo(column: &Column, rows: &[usize]) -> bool {
    let (program, stat) = (column.entity.program(), column.stat);
    let has_table = program.can_leap(stat.value) || program.curves().next().is_some();
    let values = Vec::from_iter(rows.iter().map(|&row| column.values[row]));
    let negatives = values.iter().filter(|&&value| value < 0.0).count();
    if !has_table || stat.steps.is_empty() || negatives.min(values.len() - negatives) > 1 {
        return false;
    }
    let levels = Vec::from_iter(rows.iter().map(|&row| column.level(row)));
    let odd = series::odd_entries(&levels, &values);
    odd.iter().any(|odd| odd.typo.is_some_and(|typo| typo.slip == Slip::Sign))
}

const CHANCES: [&str; 3] = ["chance", "probability", "prob"];
/// These events are chances where `rate` follows them.
const EVENTS: [&str; 8] = ["crit", "critical", "dodge", "evasion", "hit", "miss", "drop", "block"];
/// With one of these, it only feeds a chance.
const FACTORS: [&str; 7] = ["multiplier", "mult", "factor", "scale", "rating", "weight", "cost"];

/// The value at which the stat is certain, if it is a chance.
fn certainty(column: &Column) -> Option<f64> {
    let start = column.values[column.rows(|value| value != 0.0).next()?];
    let is_percent = || {
        let options = column.entity.options(column.stat);
        options.is_some_and(|options| options.format.notation == Some(Notation::Percent))
    };
    is_chance(&column.stat.name)
        .then(|| if (0.0..1.0).contains(&start) || is_percent() { 1.0 } else { 100.0 })
}

fn more_than_certain(column: &Column, certain: f64) -> Option<Diagnostic> {
    let rows = column.wrong_rows(|value| value > certain && !number::is_sentinel(value))?;
    let why = format!("and a chance is certain at {certain}");
    let if_not = if certain == 1.0 { "if it is in percent" } else { "if more is meant" };
    let help = format!("hold it with `max: {certain}`; {if_not}, declare its `range`");
    Some(column.finding(&codes::PAST_CERTAINTY, Severity::Warning, &rows, &why).help(help))
}

fn is_chance(name: &str) -> bool {
    let words = words_of(name);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let is_rate = |[event, rate]: &[String; 2]| EVENTS.contains(&event.as_str()) && rate == "rate";
    (has(&CHANCES) || words.array_windows().any(is_rate)) && !has(&FACTORS)
}

const LARGEST_32_BITS: f64 = i32::MAX as f64;

/// A value too large for the numbers that a game holds it in.
fn too_large(column: &Column) -> Option<Diagnostic> {
    let smallest_limit = column.stat.profile.largest.0.min(LARGEST_32_BITS);
    if number::all(column.values, |value| value.abs() <= smallest_limit) {
        return None;
    }
    past_the_engine(column).or_else(|| past_32_bits(column))
}

fn past_the_engine(column: &Column) -> Option<Diagnostic> {
    let (largest, why) = column.stat.profile.largest;
    let rows = column.wrong_rows(|value| value.abs() > largest)?;
    let severity = gravity(column, rows[0], largest)?;
    let past = format!("past {}", Shortest(largest));
    Some(column.finding(&codes::INTEGER_RANGE, severity, &rows, &past).help(why))
}

/// The rules do not say what the game holds it in, so this is only a suspicion.
fn past_32_bits(column: &Column) -> Option<Diagnostic> {
    let rows = column.wrong_rows(|value| value.abs() > LARGEST_32_BITS)?;
    gravity(column, rows[0], LARGEST_32_BITS)?;
    let past = format!("past the {LARGEST_32_BITS} that 32 bits hold");
    let help =
        "say what the game holds it in: `width: I32` makes this an error, and `width: I64` ends it";
    Some(column.finding(&codes::INTEGER_RANGE, Severity::Note, &rows, &past).help(help))
}

fn gravity(column: &Column, row: usize, limit: f64) -> Option<Severity> {
    column.entity.gravity(column.stat, column.level(row), column.values[row], limit)
}
