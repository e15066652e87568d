//! The combinations of a large matchup for which bounds cannot prove that a goal holds.

use std::collections::BTreeSet;

use crate::eval::{Quest, Region, Subject};

/// How many failures are enough to tell of, and how many doubts to try before giving up.
const MOST_FAILURES: usize = 20;
const MOST_DOUBTS: usize = 1_000_000;

/// For a program whose one condition is the goal.
pub struct Suspects<'a> {
    pub is_tested: &'a dyn Fn(Subject) -> bool,
    /// Whether the goal surely fails for a combination, or cannot be computed.
    pub fails: &'a mut dyn FnMut(Subject, f64) -> bool,
    pub found: BTreeSet<Subject>,
    pub failing: BTreeSet<Subject>,
}

impl Suspects<'_> {
    /// Whether the search has ended before it had seen all.
    pub fn are_enough(&self) -> bool {
        self.failing.len() >= MOST_FAILURES || self.found.len() >= MOST_DOUBTS
    }
}

impl Quest for Suspects<'_> {
    fn hope(&self, region: &Region) -> Option<f64> {
        region.doubt(&region.program().conditions[0]).map(|doubt| -doubt)
    }

    fn wants(&self, _: f64, _: &dyn Fn() -> Subject) -> bool {
        !self.are_enough()
    }

    fn visit(&mut self, combination: Subject, level: f64, hope: f64) {
        if !(self.is_tested)(combination) {
            return;
        }
        let fails = (self.fails)(combination, level);
        self.failing.extend(fails.then_some(combination));
        // Where there were bounds, a doubt that is no failure comes from a draw, which is told of.
        self.found.extend((fails || !hope.is_nan()).then_some(combination));
    }
}
