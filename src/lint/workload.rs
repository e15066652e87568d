//! What `check` computes, and how many cells that comes to.

use itertools::Itertools;

use super::outfits;
use crate::base::limits;
use crate::diagnostic::{Diagnostic, past_limit};
use crate::eval::{self, Model, Resolved, Setup, Subject};
use crate::ir::{Base, Expectation, Expr, ExprKind, LevelList, LevelRange, Precedence};

/// Enough to see whether a piece goes on as the one before it did.
const LEVELS_PAST_A_RULE: f64 = 3.0;
const MOST_LEVELS_OF_ENDLESS: f64 = 10_000.0;

/// The entities and variants that are checked as they are.
pub fn entities(model: &Model) -> Vec<Subject> {
    let is_checked = |&subject: &Subject| {
        !model.exists_only_as_variants(subject)
            && !model.entity(subject).is_curve_file
            && !model.is_matchup(subject)
    };
    model.subjects().filter(is_checked).collect()
}

pub fn matchups(model: &Model) -> impl Iterator<Item = Subject> {
    model.subjects().filter(|&subject| model.is_matchup(subject))
}

/// How often an effect is tried on an entity, at most.
pub fn trials(model: &Model) -> usize {
    model.optional_effects().map(|effect| model.reached(effect).count()).sum()
}

/// Those of `asked` that exist. Without it, every level of a closed range, or else those up to the
/// last that is shown. Of a range with too many, the first thousands and those that are shown.
pub fn levels(resolved: &Resolved, asked: Option<&LevelList>) -> Result<Vec<f64>, Box<Diagnostic>> {
    if asked.is_some() {
        return resolved.rows(asked);
    }
    let shown = resolved.rows(None)?;
    let LevelRange { first, mut last } = resolved.levels.range();
    if last.is_infinite() {
        last = shown.last().copied().unwrap_or(first);
    }
    if first.is_infinite() {
        return Ok(shown);
    }
    let all = LevelRange::new(first, last);
    if all.count() > limits::LEVELS as f64 {
        let first_ones = (0..MOST_LEVELS_OF_ENDLESS as u32).map(|step| first + f64::from(step));
        let first_ones = first_ones.take(limits::ENTITY_CELLS / 2 / resolved.stats.len().max(1));
        return Ok(first_ones.merge(shown).dedup().filter(|&it| resolved.has_level(it)).collect());
    }
    resolved.rows(Some(&LevelList::from(all)))
}

/// The entity's [`levels`], and in an open range all up to a few past its last rule.
pub fn levels_to_judge(resolved: &Resolved) -> Result<Vec<f64>, Box<Diagnostic>> {
    let levels = levels(resolved, None)?;
    let (Some(&first), Some(&last)) = (levels.first(), levels.last()) else { return Ok(levels) };
    if resolved.levels.range().last.is_finite() {
        return Ok(levels);
    }
    let further = LevelRange::new(first, level_past_all_rules(resolved, None).max(last));
    Ok(resolved.rows(Some(&further.into())).unwrap_or(levels))
}

/// If the rising `levels` are not all that the entity has, the last before the first that they lack.
pub fn end_of_cover(resolved: &Resolved, levels: &[f64]) -> Option<f64> {
    let run = levels
        .iter()
        .copied()
        .zip(0..)
        .take_while(|&(level, step)| level == levels[0] + f64::from(step));
    run.last().map(|(level, _)| level).filter(|_| resolved.levels.count() > limits::LEVELS as f64)
}

/// A few past the highest level that the entity's rules, or the formula `more`, name: where a piece
/// or a modifier begins or ends, or in a comparison with `level`.
pub fn level_past_all_rules(resolved: &Resolved, more: Option<&Expr>) -> f64 {
    fn add_compared(formula: &Expr, levels: &mut Vec<f64>) {
        let parts = formula.operands();
        let is_level = |part: &Expr| matches!(part.kind, ExprKind::Level);
        if formula.precedence() == Precedence::Comparison && parts.iter().any(is_level) {
            levels.extend(parts.iter().filter_map(Expr::as_number));
        }
        parts.iter().for_each(|part| add_compared(part, levels));
    }
    let (mut ranges, mut formulas) = (Vec::new(), Vec::from_iter(more));
    formulas.extend(resolved.inputs.values().map(|input| &input.definition.item));
    for (_, group) in &resolved.groups {
        ranges.push(group.when.range());
        formulas.extend(group.formulas());
    }
    for stat in resolved.stats.values() {
        ranges.extend(stat.options.levels.as_ref().map(|levels| levels.range()));
        let Some(base) = stat.written_base() else { continue };
        formulas.extend(base.formulas());
        if let Base::Pieces(pieces) = base {
            ranges.extend(pieces.iter().map(|piece| piece.levels));
        }
    }
    let mut levels = Vec::from_iter(ranges.iter().flat_map(|range| [range.first, range.last]));
    formulas.into_iter().for_each(|formula| add_compared(formula, &mut levels));
    let first = resolved.default_ends().first;
    let last =
        levels.into_iter().filter(|level| level.is_finite()).fold(f64::NEG_INFINITY, f64::max);
    (last.ceil() + LEVELS_PAST_A_RULE).min(first + MOST_LEVELS_OF_ENDLESS - 1.0)
}

/// The entity's stats times its [`levels`]. One with too many is refused, and so has none.
pub fn cells(resolved: &Resolved, asked: Option<&LevelList>) -> usize {
    let count = resolved.levels.count();
    // Listing the levels of a wide range would take nearly as long as computing them.
    let rows = if asked.is_none() && count <= limits::LEVELS as f64 {
        count as usize
    } else {
        levels(resolved, asked).map_or(0, |levels| levels.len())
    };
    let cells = rows * resolved.stats.len().max(1);
    if cells > limits::ENTITY_CELLS { 0 } else { cells }
}

/// The cells of all entities and expectations, or the error if they are too many. Effects get the
/// room that those leave.
pub fn total_cells(model: &Model) -> Result<usize, Box<Diagnostic>> {
    let (mut total, plain) = (0, Setup::default());
    let mut count = |subject, times: usize, expectation: Option<&Expectation>, span| {
        let resolved = eval::resolve(model, subject, &plain);
        let asked = expectation.and_then(|it| eval::levels_tested(model, it, &resolved).ok()?);
        total += times * cells(&resolved, asked.as_ref());
        if total > limits::CELLS {
            return Err(Box::new(past_limit(span, limits::CELLS, "cells in one command")));
        }
        Ok(())
    };
    // A search has a limit of its own.
    let tried = |subject, all: &dyn Fn() -> usize| {
        if outfits::is_searched(model, subject) { 1 } else { all() }
    };
    for subject in entities(model).into_iter().chain(matchups(model)) {
        count(subject, tried(subject, &|| model.count(subject)), None, model.span(subject))?;
    }
    for expectation in &model.rules.expectations {
        for subject in eval::tested_by(model, expectation) {
            let all =
                || eval::combinations_matching(model, subject, &expectation.entity.text).count();
            count(subject, tried(subject, &all), Some(expectation), expectation.that.span)?;
        }
    }
    Ok(total)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use crate::base::progress::Progress;
    use crate::files::Store;
    use crate::lint;
    use crate::load::{self, Options};

    #[derive(Default)]
    struct Counter {
        steps: AtomicUsize,
        done: AtomicUsize,
    }

    impl Progress for Counter {
        fn begin(&self, _: &'static str, steps: usize) {
            self.steps.store(steps, Relaxed);
        }

        fn advance(&self, steps: usize) {
            self.done.fetch_add(steps, Relaxed);
        }
    }

    #[test]
    fn progress_counts_the_effects_and_the_cells_of_entities_and_expectations() {
        let text = r#"(version: 1,
            entities: {
                "hero": (levels: "1..10", stats: { "hp": "level", "mana": 5 }),
                "rat": (levels: "1..", show: "1,7", stats: { "hp": 3 }),
            },
            effects: { "ring": (to: ["hero"], statics: { "hp": 1 }) },
            expect: [(levels: "2..4", that: "hp > 0"), (entity: "rat", with: ["no"], that: "hp > 0")],
        )"#;
        let mut store = Store::default();
        store.insert("game.ron".as_ref(), text.as_bytes());
        let loaded = load::load(&store, &["game.ron".into()], Options::default());
        let counter = Counter::default();
        lint::findings(&loaded.model, loaded.report, &lint::CheckOptions::default(), &counter);
        let (hero, rat) = (10 * 2, 7);
        assert_eq!(counter.done.into_inner(), (hero + rat) + 1 + (3 + 3));
        assert_eq!(counter.steps.into_inner(), 3 + 3, "the expectations come last");
    }
}
