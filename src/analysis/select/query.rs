//! What a user asks for, before any name is looked up.

use super::shaping::Shaping;
use crate::eval::{Dice, Show, Target, With};
use crate::ir::LevelList;

/// A selection as a user words it. What is empty selects everything.
#[derive(Clone, Default)]
pub struct Query {
    /// Names or patterns, as are the stats.
    pub entities: Vec<String>,
    pub stats: Vec<String>,
    pub tags: Vec<String>,
    pub factions: Vec<String>,
    pub mods: Vec<String>,
    pub slots: Vec<String>,
    /// Whether "everything" takes in the matchups too.
    pub has_matchups: bool,
    pub levels: Option<LevelList>,
    pub bases: Vec<(String, f64)>,
    /// Each name as [`find`](crate::analysis::places::find) takes it.
    pub set: Vec<(String, f64)>,
    /// Names as in `set`, each with at least one value.
    pub vary: Vec<(String, Vec<f64>)>,
    /// Definitions that are known already, each with its new number.
    pub changed: Vec<(Target, f64)>,
    pub with: Vec<With>,
    pub dice: Dice,
    pub show: Show,
    pub shows_inputs: bool,
    pub shows_tags: bool,
    pub shows_texts: bool,
    pub shaping: Shaping,
}
