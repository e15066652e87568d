//! The goals of a selection, and how they stand.

use std::sync::Arc;

use super::select::Selection;
use crate::base::parallel::Workers;
use crate::base::progress::Silent;
use crate::diagnostic::Diagnostic;
use crate::eval::{Changes, Subject};
use crate::ir::Expr;
use crate::lint::expect::{Goal, GoalResult, Goals, Judge, Rows};

/// How many of a goal's worst entities are kept.
const MOST_OFFENDERS: usize = 2;

/// With no `formulas`, they are the expectations on the entities and levels that are selected.
pub fn of(selection: &Selection, formulas: &[Arc<Expr>]) -> Result<Goals, Box<Diagnostic>> {
    let (model, mut all) = (selection.model(), Vec::new());
    for that in formulas {
        let mut rows = Vec::new();
        for subject in selection.subjects() {
            let levels = selection.resolve(subject).rows(selection.levels.as_ref())?;
            rows.extend((!levels.is_empty()).then_some(Rows {
                subject,
                levels,
                last_shown: None,
                covered_to: None,
            }));
        }
        all.push((Goal::of_formula(that.clone()), rows));
    }
    for expectation in model.rules.expectations.iter().filter(|_| formulas.is_empty()) {
        let (goal, mut rows) = Goal::of_expectation(model, expectation, &selection.setup.changes);
        let had_rows = !rows.is_empty();
        rows.retain_mut(|rows| narrow(selection, rows));
        all.extend((!rows.is_empty() || !had_rows).then_some((goal, rows)));
    }
    Goals::new(model, &selection.setup, all)
}

/// Keeps the rows that are selected, and says whether there are any.
fn narrow(
    selection: &Selection,
    Rows { subject, levels, last_shown, covered_to }: &mut Rows,
) -> bool {
    if selection.levels.is_some() {
        let selected = selection.levels_of(*subject);
        levels.retain(|level| selected.binary_search_by(|it| it.total_cmp(level)).is_ok());
        (*last_shown, *covered_to) = (None, None);
    }
    let first = selection.model().combinations(*subject).next();
    (first.is_some_and(|it| is_selected(selection, it))
        || selection.subjects().any(|it| it.whole() == *subject))
        && (selection.levels.is_none() || !levels.is_empty())
}

/// With no entity named, an expectation is still about the hidden ones and the matchups.
fn is_selected(selection: &Selection, subject: Subject) -> bool {
    !selection.is_narrowed || selection.entities.has(selection.model(), subject)
}

pub fn with_judge<T>(selection: &Selection, goals: &Goals, ask: impl FnOnce(Judge) -> T) -> T {
    ask(Judge {
        model: selection.model(),
        goals,
        setup: &selection.setup,
        dice: selection.dice,
        is_selected: &|subject| is_selected(selection, subject),
        most_offenders: MOST_OFFENDERS,
        tries_all_draws: false,
    })
}

/// How each of its goals stands under these numbers.
pub fn results(
    selection: &Selection,
    goals: &Goals,
    changes: &Changes,
    workers: Workers,
) -> Vec<GoalResult> {
    with_judge(selection, goals, |judge| {
        judge.results(changes, Workers { progress: &Silent, ..workers })
    })
}
