//! The least and the most that a value can be.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Nothing is known: it may be anything, or a fault.
    pub(in crate::eval) const UNKNOWN: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub(in crate::eval) fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in values {
            if !value.is_finite() {
                return Self::UNKNOWN;
            }
            (low, high) = (low.min(value), high.max(value));
        }
        Self { low, high }
    }

    pub(in crate::eval) fn point(value: f64) -> Self {
        Self::around([value])
    }

    pub(in crate::eval) fn as_point(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub(in crate::eval) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn is_known(self) -> bool {
        self.low != f64::NEG_INFINITY
    }

    pub fn holds(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// For a function of one value; anything else is unknown.
    pub(in crate::eval) fn exactly(self, function: impl FnOnce(f64) -> f64) -> Self {
        self.as_point().map_or(Self::UNKNOWN, |x| Self::point(function(x)))
    }

    /// For a function that only rises or only falls.
    pub(in crate::eval) fn monotonic(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around([self.low, self.high].map(function))
    }

    /// For a function that turns at 0, and nowhere else.
    pub(in crate::eval) fn turning_at_zero(self, function: impl Fn(f64) -> f64) -> Self {
        let turning_point = self.holds(0.0).then_some(0.0);
        Self::around([self.low, self.high].into_iter().chain(turning_point).map(function))
    }

    /// For a function that takes its extremes at the corners.
    pub(in crate::eval) fn corners(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let (a, b) = (self, other);
        Self::around(
            [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)]
                .map(|(a, b)| function(a, b)),
        )
    }
}
