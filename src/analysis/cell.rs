//! The questions about one stat of one entity: its working, its inputs, and the level for a value.

use serde::Serialize;

use super::explain::{self, Working};
use super::select::{Selection, its_levels};
use super::sensitivity::{self, Sensitivity};
use crate::base::progress::Progress;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{self, Machine};
use crate::ir::LevelList;

/// The highest level at which a stat is at most some value.
#[derive(Serialize)]
pub struct Found {
    pub entity: String,
    pub stat: String,
    pub level: Option<f64>,
    /// The stat's value at that level, and at the next.
    pub value: Option<f64>,
    #[serde(skip)]
    pub next: Option<f64>,
    /// The levels that were searched, if not all.
    #[serde(skip)]
    pub among: Option<Vec<f64>>,
}

#[derive(Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub working: Working,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensitivity: Option<Vec<Sensitivity>>,
}

pub fn explanation(
    selection: &Selection,
    level: Option<f64>,
    wants_sensitivity: bool,
    progress: &dyn Progress,
    problems: &mut Problems,
) -> Result<Explanation, Refusal> {
    let working = explain(selection, level)?;
    let (subject, _, stat) = selection.only_stat()?;
    let weigh = || sensitivity::of(selection, (subject, stat, working.level), progress, problems);
    Ok(Explanation { sensitivity: wants_sensitivity.then(weigh).transpose()?, working })
}

/// Without a `level`, the selection must have just one.
pub fn explain(selection: &Selection, level: Option<f64>) -> Result<Working, Refusal> {
    let (subject, entity, stat) = selection.only_stat()?;
    let levels = level.map(|level| LevelList::from_iter([level])).or(selection.levels.clone());
    let mut rows = entity.levels_among(levels.as_ref()).unwrap_or_default();
    // A combination has a level only where its members have theirs.
    if rows.len() > 1 && selection.model().is_matchup(subject) {
        Machine::of(selection.model(), subject, &selection.setup, selection.dice)?
            .retain_rows(&mut rows);
    }
    let level = match (level, &rows[..]) {
        // Adding 0 turns -0 into 0.
        (Some(level), _) | (None, &[level]) if entity.has_level(level) => level + 0.0,
        (Some(_), _) | (None, []) if levels.is_some() => {
            let mut asked = selection.narrowed(|it| it.whole() == subject.whole());
            asked.levels = levels;
            return Err(asked.no_such_levels());
        }
        _ => {
            let message = format!("name one level with `{}`", selection.terms().level);
            return Err(Refusal::wrong_call(message, its_levels(&entity)));
        }
    };
    let Selection { project, setup, dice, .. } = selection;
    Ok(explain::working(project, subject, setup, *dice, (stat, level))?)
}

pub fn find(selection: &Selection, value: f64) -> Result<Found, Refusal> {
    let (subject, entity, stat) = selection.only_stat()?;
    let mut machine = Machine::of(selection.model(), subject, &selection.setup, selection.dice)?;
    // An entity with no first level has no table of its own to search, but the rows that it shows.
    let is_listed = selection.levels.is_some() || entity.levels.first.is_infinite();
    let levels = if is_listed { Some(entity.rows(selection.levels.as_ref())?) } else { None };
    let level = eval::highest_level(&mut machine, stat, value, levels.as_deref())?;
    let program = machine.program().clone();
    let stat = &program.stats[stat];
    let [value, next] = [0.0, 1.0].map(|step| machine.value(stat, level? + step));
    let (entity, stat) = (eval::full_name(selection.model(), subject).into(), stat.name.clone());
    Ok(Found { entity, stat, level, value, next, among: levels })
}
