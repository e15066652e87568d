//! An input that is searched, and its range.

use std::collections::HashSet;

use itertools::Itertools;

use crate::analysis::places::{self, MOST_LISTED};
use crate::analysis::select::Selection;
use crate::analysis::{Location, Project, edit};
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, Refusal};
use crate::eval::{Changes, Model, Place, Target, Written};

/// A range whose ends are so many times apart is searched by ratios, and not by differences.
const WIDE: f64 = 100.0;

/// How many values of a range are tested against a game's reader. In steps of 0.0001, the first that
/// GAE overflows on is the 8,192nd.
const STEPS_CHECKED: u32 = 10_000;

#[derive(Clone, Copy)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    /// With one, the input is `low` plus a whole number of them.
    pub step: Option<f64>,
}

#[derive(Clone)]
pub struct Unknown {
    /// As it was typed.
    pub name: String,
    /// All that the name covers. The goals decide which of it is meant.
    pub target: Target,
    pub range: Range,
}

/// The search moves along it from 0 at its lowest value to 1 at its highest.
#[derive(Clone)]
pub(super) struct Axis {
    pub name: String,
    pub target: Target,
    /// Its index among the goals' changes.
    pub setting: usize,
    /// Its value now. For a formula, that in the goals' first row.
    pub present: Option<f64>,
    pub is_formula: bool,
    /// No goal depends on it.
    pub is_held: bool,
    low: f64,
    high: f64,
    pub step: Option<f64>,
}

/// `ranges` are by name, as [`places::find`] takes it.
pub fn unknowns(
    selection: &Selection,
    ranges: &[(String, Range)],
) -> Result<Vec<Unknown>, Refusal> {
    let mut unknowns = Vec::new();
    for (name, range) in ranges.iter().cloned() {
        unknowns.push(Unknown { target: selection.target(&name)?, name, range });
    }
    match unknowns.iter().duplicates_by(|unknown| unknown.target.to_string()).next() {
        Some(Unknown { name, .. }) => Err(given_twice(name)),
        None => Ok(unknowns),
    }
}

pub(super) fn given_twice(name: &str) -> Refusal {
    Refusal::wrong_call(format_args!("`{name}` is given twice"), "give it one range")
}

impl Unknown {
    /// Whether the name is that of one definition, whatever the goals read: the owner's own.
    fn is_exact(&self, project: &Project, written: &Written) -> bool {
        let holder = written.holder.map(|holder| project.model().definition_name(holder));
        holder == self.target.given.owner.as_deref()
    }

    /// The unknown as just the one definition that it means. `read` are those of its places that
    /// the goals depend on.
    pub(super) fn narrowed(
        &self,
        read: &HashSet<Place>,
        project: &Project,
    ) -> Result<Self, Refusal> {
        let Self { name, target, .. } = self;
        if target.is_level_end {
            let message = format!("`{name}` decides which levels exist, so it cannot be searched");
            let help = format!("try its values with `{}`", project.terms.vary);
            return Err(Refusal::wrong_call(message, help));
        }
        let (mut written, mut inherited) = (target.written.clone(), target.inherited);
        let is_read = |written: &Written| read.contains(&written.place);
        let own = Vec::from_iter(written.iter().copied().filter(|it| self.is_exact(project, it)));
        let is_given_read = read.iter().any(|place| matches!(place, Place::Given(_)));
        if is_given_read || target.given.owner.is_some() && own.iter().any(is_read) {
            written = own;
            written.retain(is_read);
        } else if !read.is_empty() {
            written.retain(is_read);
            inherited = None;
        } else {
            written.truncate(usize::from(inherited.is_none()));
        }
        let is_one = written.len() < 2
            || written.iter().all(|it| it.number.is_some() && it.number == written[0].number)
                && written
                    .iter()
                    .filter(|it| it.is_part)
                    .unique_by(|it| it.span)
                    .map(|it| it.holder)
                    .all_unique();
        if !is_one {
            let message = format!("the goals read {} different `{name}`", written.len());
            let list = listed(&written, target, project);
            let help = format!("name one of them, or select fewer entities: {list}");
            return Err(Refusal::wrong_call(message, help));
        }
        let target = edit::with_twins(project, Target { written, inherited, ..target.clone() });
        let range = self.range_in_game(&target, project.model())?;
        Ok(Self { name: name.clone(), target, range })
    }

    /// Keeps to the numbers that a game reads. A step that leads to others is an error.
    fn range_in_game(&self, target: &Target, model: &Model) -> Result<Range, Box<Diagnostic>> {
        let Range { mut low, high, step } = self.range;
        let Some((_, literal)) = target.literals(model).next() else { return Ok(self.range) };
        let (least, own_step) = literal.lowest_and_step();
        let (start, step) = step.map_or((0.0, own_step), |step| (low, step));
        let first = on_paper(start, number::round15((low.max(least) - start) / step).ceil() * step);
        if first <= high {
            low = first;
        }
        let values = (0..STEPS_CHECKED).map(|count| on_paper(low, f64::from(count) * step));
        for value in values.take_while(|&it| it <= high).chain([high.floor().max(low)]) {
            target.check_value(model, value)?;
        }
        Ok(Range { low, high, step: Some(step) })
    }

    /// Adds its setting to `changes`.
    pub(super) fn axis(&self, changes: &mut Changes) -> Axis {
        let Self { name, target, range: Range { low, high, step } } = self.clone();
        let steps = |step: f64| number::floor(number::significant((high - low) / step, 12));
        let high = step.map_or(high, |step| on_paper(low, steps(step) * step));
        let set = target.written.first().and_then(|written| changes.value(written.place));
        let (present, setting) = (set.or(target.number()), target.set(changes, low));
        Axis {
            name,
            target,
            setting,
            present,
            is_formula: present.is_none(),
            is_held: false,
            low,
            high,
            step,
        }
    }
}

/// "`rat.hp` is 10 at a.csv:2, …"
fn listed(definitions: &[Written], target: &Target, project: &Project) -> String {
    let mut parts = Vec::new();
    for written in definitions.iter().take(MOST_LISTED) {
        let owner = written.holder.map(|holder| project.model().definition_name(holder));
        let place = places::name_of(written.span, project.sources()).filter(|_| written.is_part);
        let name =
            place.unwrap_or_else(|| owner.into_iter().chain([&*target.given.name]).join("."));
        let value = match written.number {
            Some(number) => Shortest(number).to_string(),
            None if written.is_by_level => "given by level".into(),
            None => "a formula".into(),
        };
        let location = Location::of(written.span, project.sources())
            .filter(|_| !written.is_part)
            .map(|it| format!(" at {it}"));
        parts.push(format!("`{name}` is {value}{}", location.unwrap_or_default()));
    }
    if definitions.len() > MOST_LISTED {
        parts.push(format!("and {} more", definitions.len() - MOST_LISTED));
    }
    parts.join(", ")
}

impl Axis {
    /// Keeps it at its present value, even outside its range.
    pub fn hold(&mut self) {
        let value = self.present.unwrap_or(self.start());
        (self.present, self.low, self.high, self.step) = (Some(value), value, value, None);
        self.is_held = true;
    }

    /// Its present value, or the nearest that it may take. With none, it starts in the middle.
    pub fn start(&self) -> f64 {
        let middle = || self.nearest_allowed(number::significant(self.value_at(0.5), 2));
        self.present.map_or_else(middle, |present| self.nearest_allowed(present))
    }

    /// All that it may take, if those are at most so many.
    pub fn values(&self, most: usize) -> Option<Vec<f64>> {
        if self.low == self.high {
            return Some(vec![self.low]);
        }
        let steps = number::nearest_whole((self.high - self.low) / self.step?);
        let nth = |index: usize| Some(self.nearest_allowed(self.low + index as f64 * self.step?));
        (steps < most as f64).then(|| (0..=steps as usize).map(nth).collect())?
    }

    pub fn is_an_end(&self, value: f64) -> bool {
        self.low < self.high && (value == self.low || value == self.high)
    }

    pub fn is_allowed(&self, value: f64) -> bool {
        self.nearest_allowed(value) == value
    }

    pub fn nearest_allowed(&self, value: f64) -> f64 {
        let on_grid =
            |step| on_paper(self.low, number::nearest_whole((value - self.low) / step) * step);
        self.step.map_or(value, on_grid).clamp(self.low, self.high) + 0.0
    }

    /// It may lie between two steps.
    pub fn value_at(&self, along: f64) -> f64 {
        let value = match along.clamp(0.0, 1.0) {
            1.0 => self.high,
            along if self.is_wide() => self.low * libm::pow(self.high / self.low, along),
            along => self.low + along * (self.high - self.low),
        };
        value.clamp(self.low, self.high)
    }

    pub fn along(&self, value: f64) -> f64 {
        match self {
            _ if self.low == self.high => 0.0,
            _ if self.is_wide() => libm::log(value / self.low) / libm::log(self.high / self.low),
            _ => (value - self.low) / (self.high - self.low),
        }
    }

    /// As a part of the range.
    pub fn distance(&self, a: f64, b: f64) -> f64 {
        (self.along(a) - self.along(b)).abs()
    }

    fn is_wide(&self) -> bool {
        self.low > 0.0 && self.high >= WIDE * self.low
    }
}

/// A sum without the noise of doubles, so that three steps of 0.1 are 0.3.
fn on_paper(a: f64, b: f64) -> f64 {
    let sum = a + b;
    if number::is_whole(sum) {
        sum
    } else {
        number::round_at_15th_digit_of(10.0 * a.abs().max(b.abs()), sum)
    }
}
