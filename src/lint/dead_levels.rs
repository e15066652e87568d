//! Levels at which nothing changes, so that a player gains nothing by reaching them.

use crate::base::words;
use crate::diagnostic::{Report, codes};
use crate::eval::TracedStep;
use crate::front::lints::{Computed, Lint};
use crate::ir::LevelList;

/// How many runs of levels a message names.
const MOST_RUNS: usize = 8;

#[derive(Default)]
pub struct DeadLevels;

impl Lint for DeadLevels {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        let (model, levels) = (entity.model, &entity.table.levels);
        if entity.resolved.is_item || model.is_variant(entity.subject) {
            return;
        }
        let mut dead = Vec::from_iter((1..levels.len()).filter(|&row| is_dead(entity, row)));
        // With more, it grows by tiers or not at all, and that is its design.
        if 2 * dead.len() >= levels.len() {
            return;
        }
        // A cap or a curve's end has a finding of its own.
        let mut steps = entity.program().stats.iter().flat_map(|stat| &stat.steps);
        if steps.any(TracedStep::is_limit) || entity.program().curves().next().is_some() {
            let mut end = levels.len();
            while dead.pop_if(|row| *row + 1 == end).is_some() {
                end -= 1;
            }
        }
        let Some(&first) = dead.first() else { return };
        let list = LevelList::from_iter(dead.iter().map(|&row| levels[row])).to_string();
        let mut runs = Vec::from_iter(list.split(',').map(String::from));
        if runs.len() > MOST_RUNS {
            runs.truncate(MOST_RUNS);
            runs.push(format!("more, {} in all,", dead.len()));
        }
        let (noun, verb) =
            if dead.len() == 1 { ("level", "changes") } else { ("levels", "change") };
        let (runs, name) = (words::with_and(&runs), entity.resolved.name);
        let message = format!("{noun} {runs} of `{name}` {verb} nothing");
        let note = codes::DEAD_LEVEL.note(entity.resolved.span, message).at_level(levels[first]);
        let help = "every stat is as at the level before; if that is meant, allow `dead-level`";
        let note = note.covering(dead.iter().map(|&row| levels[row]));
        entity.add(None, note.help(help).caused_by(list), report);
    }
}

fn is_dead(entity: &Computed, row: usize) -> bool {
    let is_unchanged = |values: &[f64]| {
        values[row].to_bits() == values[row - 1].to_bits() && !values[row].is_infinite()
    };
    let rank = |row: usize| entity.program().rank_at(entity.table.levels[row]);
    entity.table.columns().all(|(stat, values)| stat.is_hidden || is_unchanged(values))
        && rank(row) == rank(row - 1)
}
