//! What `solve` has found.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::grid::{self, Column};
use super::style::{Ink, Style};
use super::{digits, json};
use crate::analysis::solve::{InputChange, Solution};
use crate::analysis::{GoalResult, Side};
use crate::base::number::Shortest;
use crate::base::words::{self, printable};
use crate::ir::{Notation, NumberFormat};

/// `objections` are why the answer has not been written.
pub fn terminal(solution: &Solution, objections: &[String], style: Style) -> String {
    let Solution { is_solved, inputs, goals, .. } = solution;
    let verdict = match (is_solved, !solution.is_needless) {
        _ if !objections.is_empty() => {
            style.paint(Ink::RED, "not saved")
                + ": these inputs meet the goals, but no file is changed"
        }
        (true, true) => style.paint(Ink::GREEN, "solved"),
        (true, false) => style.paint(Ink::GREEN, "solved: every goal holds as it is"),
        (false, _) if solution.has_tried_all => {
            style.paint(Ink::RED, "not solved")
                + ": every value was tried, and this is the nearest miss"
        }
        (false, _) => {
            style.paint(Ink::RED, "not solved")
                + ": this is the nearest miss, and no proof that nothing holds"
        }
    };
    let names = Column::text("", inputs.iter().map(|input| format!("  {}", input.name)));
    let changes = Column::text("", inputs.iter().map(|input| change(input, *is_solved)));
    let mut text = format!(
        "{verdict}\n{}",
        grid::terminal(&[names, changes], &[], Style { columns: None, ..style })
    );

    let line = |lead: &str, words: &str| {
        style.flow(lead, &" ".repeat(lead.len() + 2), printable(words).split(' '))
    };
    for goal in goals {
        let scope = goal.scope.as_ref().map(|scope| format!(", for {scope}")).unwrap_or_default();
        text +=
            &format!("\n{}\n", style.paint(Ink::BOLD, line("", &format!("{}{scope}", goal.that))));
        text += &format!(
            "{}\n{}\n",
            line("  before  ", &standing(&goal.before)),
            line("  after   ", &standing(&goal.after))
        );
    }
    let objections = objections.iter().map(|why| format!("not written: {why}"));
    for closing in conflict(solution).into_iter().chain(objections) {
        text += &format!("\n{}\n", line("", &closing));
    }
    text
}

/// Which goals are in the way, if that is known.
pub(super) fn conflict(solution: &Solution) -> Option<String> {
    let goals = words::list(solution.conflict.iter().map(|&goal| &solution.goals[goal].that));
    match solution.conflict.len() {
        0 => None,
        1 if solution.is_stepped_over => Some(format!(
            "{goals} is passed from both sides and never met, because of rounding or of the steps; a wider range will not help, so ask for a range of values"
        )),
        1 => {
            Some(format!("no inputs were found that meet {goals} even by itself; try wider ranges"))
        }
        _ => Some(format!("these goals conflict: {goals}; each was met without another of them")),
    }
}

fn change(input: &InputChange, is_solved: bool) -> String {
    let (target, new) = (&input.target, Shortest(input.new));
    let old = match target.number() {
        Some(number) => Shortest(number).to_string(),
        None if target.written.iter().any(|it| it.is_by_level) => "a value for each level".into(),
        None => "a formula".into(),
    };
    let end = if input.is_at_an_end && !is_solved { ", the end of its range" } else { "" };
    let owners = match &input.owners[..] {
        [] => String::new(),
        owners => format!(", for {}", words::few(owners)),
    };
    if input.is_change() {
        format!("{old} → {new}{end}{owners}")
    } else {
        format!("stays {new}{end}")
    }
}

pub(super) fn standing(standing: &GoalResult) -> String {
    let GoalResult { rows, failing_rows: failing, .. } = *standing;
    if let Some(worst) = standing.offenders.first() {
        let least = if standing.may_fail_more { "at least " } else { "" };
        let share = if rows > 1 {
            format!(" in {least}{failing} of {rows} rows, worst")
        } else {
            String::new()
        };
        let reason =
            if worst.reason.is_empty() { String::new() } else { format!(": {}", worst.reason) };
        let sides = Side::tell(&worst.sides, |side| {
            let NumberFormat { notation, places } = side.format;
            match digits::in_format(side.value, side.format) {
                // Rounded, a near miss would look like a hit.
                Some(shown) if places.is_some() || notation == Some(Notation::Short) => {
                    format!("{shown} ({})", side.in_full())
                }
                shown => shown.unwrap_or_else(|| side.in_full()),
            }
        });
        return format!(
            "fails{share} for {} at level {}{reason}{sides}",
            worst.entity,
            Shortest(worst.worst_level)
        );
    }
    let range = standing.range.as_ref().map(|(least, most)| {
        let show = |end| digits::in_format(end, least.format).unwrap_or_else(|| digits::short(end));
        let ends = [least.value, *most].into_iter().map(show).dedup().join(" to ");
        format!(": `{}` is {ends}", least.formula)
    });
    let nearly = if standing.is_approximate { ", to one part in a million" } else { "" };
    let mut text = match rows {
        0 => "has no row to be tested in".into(),
        1 => format!("holds{nearly}{}", range.unwrap_or_default()),
        _ => format!("holds in all {rows} rows{nearly}{}", range.unwrap_or_default()),
    };
    if let Some((_, level)) = standing.reach {
        text += &format!("; tested only up to level {}", Shortest(level));
    }
    if !standing.untested.is_empty() {
        text +=
            &format!("; not tested on {}", words::few(&Vec::from_iter(standing.untested.keys())));
    }
    text
}

#[derive(Serialize)]
struct Document<'a> {
    solved: bool,
    written: bool,
    inputs: IndexMap<&'a str, f64>,
    old: IndexMap<&'a str, Option<f64>>,
    goals: Vec<Goal<'a>>,
    conflict: Vec<&'a str>,
    trials: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    by_hand: &'a [String],
}

#[derive(Serialize)]
struct Goal<'a> {
    that: &'a str,
    before: Tally<'a>,
    after: Tally<'a>,
}

#[derive(Serialize)]
struct Tally<'a> {
    holds: bool,
    rows: usize,
    failing: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst: Option<Row<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untested: Vec<&'a String>,
}

#[derive(Serialize)]
struct Row<'a> {
    entity: &'a str,
    level: f64,
}

/// `by_hand` is why `--write` has changed nothing.
pub fn json(seed: u64, solution: &Solution, written: bool, by_hand: &[String]) -> String {
    fn tally(standing: &GoalResult) -> Tally<'_> {
        let worst =
            standing.offenders.first().map(|it| Row { entity: &it.entity, level: it.worst_level });
        Tally {
            holds: standing.holds(),
            rows: standing.rows,
            failing: standing.failing_rows,
            worst,
            untested: standing.untested.keys().collect(),
        }
    }
    let Solution { inputs, goals, .. } = solution;
    json::seeded(
        seed,
        &Document {
            solved: solution.is_solved,
            written,
            inputs: inputs.iter().map(|input| (&*input.name, input.new)).collect(),
            old: inputs.iter().map(|input| (&*input.name, input.target.number())).collect(),
            goals: goals
                .iter()
                .map(|it| Goal {
                    that: &it.that,
                    before: tally(&it.before),
                    after: tally(&it.after),
                })
                .collect(),
            conflict: solution.conflict.iter().map(|&goal| &*goals[goal].that).collect(),
            trials: solution.trials,
            by_hand,
        },
    )
}
