//! Whose values an edit has changed.

use indexmap::IndexSet;

use crate::analysis::Project;
use crate::analysis::diff::{Review, Versions};
use crate::analysis::select::Query;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::Dice;

/// The entities and the matchups that `diff` would list. `None` if they are too large to compare.
pub fn moved(
    old: &Project,
    new: &Project,
    dice: Dice,
    workers: Workers,
) -> Option<IndexSet<String>> {
    let (query, problems) = (Query { dice, ..Query::default() }, &mut Problems::default());
    let review = Review::new(Versions::Files { old, new }, query, None, problems).ok()?;
    let mut names = IndexSet::new();
    let conclusion = review.run(workers, problems, |difference| {
        // A file's curves are shown as an entity, and are none.
        let is_curves = new
            .model()
            .rules
            .entities
            .get(&difference.entity)
            .is_some_and(|it| it.item.is_curve_file);
        if difference.with.is_none() && !is_curves {
            names.insert(difference.matchup.unwrap_or(difference.entity));
        }
        Ok::<_, Refusal>(())
    });
    conclusion.ok().map(|_| names)
}
