//! An input that is searched, and its range.

use itertools::Itertools;

use crate::base::number;
use crate::diagnostic::Refusal;
use crate::eval::{Model, Target};

/// A range whose ends are so many times apart is searched by ratios, and not by differences.
const WIDE: f64 = 100.0;

#[derive(Clone)]
pub struct Unknown {
    /// As [`Model::target`] takes it.
    pub name: String,
    pub low: f64,
    pub high: f64,
    /// With one, the input is `low` plus a whole number of them.
    pub step: Option<f64>,
}

/// The search moves along it from 0 at its lowest value to 1 at its highest.
#[derive(Clone)]
pub(super) struct Axis {
    pub name: String,
    pub target: Target,
    /// Its value now. For a formula, or one with several values, that in the goals' first row.
    pub present: Option<f64>,
    low: f64,
    high: f64,
    pub step: Option<f64>,
}

pub(super) fn axes(model: &Model, unknowns: &[Unknown]) -> Result<Vec<Axis>, Refusal> {
    let mut axes = Vec::new();
    for Unknown { name, low, high, step } in unknowns.iter().cloned() {
        let target = model.target(&name).map_err(|error| Refusal::unknown_name(*error))?;
        let steps = |step: f64| number::floor(number::significant((high - low) / step, 12));
        let high = step.map_or(high, |step| on_paper(low, steps(step) * step));
        axes.push(Axis { name, present: target.number(), target, low, high, step });
    }
    match axes.iter().duplicates_by(|axis| axis.target.given.to_string()).next() {
        Some(Axis { name, .. }) => {
            Err(Refusal::wrong_call(format_args!("`{name}` is given twice"), "give it one range"))
        }
        None => Ok(axes),
    }
}

impl Axis {
    /// Its present value, or the nearest that it may take. With none, it starts in the middle.
    pub fn start(&self) -> f64 {
        let middle = || self.nearest_allowed(number::significant(self.value_at(0.5), 2));
        self.present.map_or_else(middle, |present| self.nearest_allowed(present))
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
