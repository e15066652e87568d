//! Chooses between lines and heat maps for what is selected.

use super::chart::Chart;
use super::heat_map::HeatMap;
use super::select::Selection;
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::ir::LevelList;

/// Beside a heat map, more lines than this would only be noise.
const MOST_LINES: usize = 200;

pub struct Pictures {
    pub charts: Vec<Chart>,
    pub heat_maps: Vec<HeatMap>,
}

#[derive(Clone, Copy)]
pub struct PictureChoice<'a> {
    /// Whether the reader can move the level. A matchup then always gets a heat map, and
    /// otherwise only at a single level or on request.
    pub can_move_level: bool,
    pub wants_heat_map: bool,
    /// The role along the top.
    pub across: Option<&'a str>,
}

impl Selection<'_> {
    pub fn pictures(
        &self,
        choice: PictureChoice,
        workers: Workers,
        problems: &mut Problems,
    ) -> Result<Pictures, Refusal> {
        let is_mapped = |subject| {
            self.has_heat_map(subject)
                && (choice.wants_heat_map
                    || choice.can_move_level
                    || self.levels_of(subject).len() == 1)
        };
        if choice.wants_heat_map && !self.subjects().any(is_mapped) {
            let message = "a heat map needs a matchup with two roles or more";
            return Err(Refusal::unknown(message, "name one, as in `--entity fight`"));
        }
        let mut heat_maps = Vec::new();
        for matchup in self.subjects().filter(|&subject| is_mapped(subject)) {
            let mut selection = self.clone();
            if let ([first, _, ..], false) = (&self.levels_of(matchup)[..], choice.can_move_level) {
                selection.levels = Some(LevelList::from_iter([*first]));
                problems.note(format_args!(
                    "this is level {}; choose another with `--levels N`",
                    Shortest(*first)
                ));
            }
            heat_maps.extend(selection.heat_maps(matchup, choice.across, workers, problems)?);
        }
        let has_lines = |subject| {
            !is_mapped(subject) || choice.can_move_level && self.count(subject) <= MOST_LINES
        };
        Ok(Pictures { charts: self.narrowed(has_lines).charts(workers, problems)?, heat_maps })
    }
}
