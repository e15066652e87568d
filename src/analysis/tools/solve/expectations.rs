//! How the files' expectations stand, for a caller that asks again after each change of a number.

use super::goals::{Goal, Goals, Unit};
use super::survey::Standing;
use crate::analysis::tools::select::Selection;
use crate::base::parallel::Workers;
use crate::diagnostic::Refusal;

/// Which entities and levels each is about, which no number changes.
#[derive(Default)]
pub struct Expectations {
    list: Vec<Goal>,
    units: Vec<Unit>,
}

pub struct Expected {
    pub that: String,
    /// The entities that it names, and its levels.
    pub scope: String,
    pub standing: Standing,
}

impl Expectations {
    /// Those on the selected entities and levels.
    pub fn of(selection: &Selection) -> Result<Self, Refusal> {
        match Goals::new(selection, &[], Vec::new()) {
            Ok(Goals { list, units, .. }) => Ok(Self { list, units }),
            // There are none.
            Err(Refusal::Unknown { .. }) => Ok(Self::default()),
            Err(refusal) => Err(refusal),
        }
    }

    pub fn standings(&self, selection: &Selection, workers: Workers) -> Vec<Expected> {
        if self.list.is_empty() {
            return Vec::new();
        }
        let goals = Goals {
            selection,
            axes: Vec::new(),
            list: self.list.clone(),
            units: self.units.clone(),
        };
        let expected = |(goal, standing): (&Goal, _)| Expected {
            that: goal.that.to_string(),
            scope: goal.scope.clone().unwrap_or_default(),
            standing,
        };
        self.list.iter().zip(goals.survey(None, workers).into_standings()).map(expected).collect()
    }
}
