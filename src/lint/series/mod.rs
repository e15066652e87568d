//! The shape of a run of values, whatever wrote them. It knows no rules and makes no findings.

mod gaps;
mod jumps;
mod odd;
mod trend;
mod typo;

pub use gaps::missing_rows;
pub use jumps::{Jump, jumps};
pub use odd::{Odd, odd_entries};
pub use typo::Slip;

/// The places after which the value falls.
pub fn falls(values: &[f64]) -> impl Iterator<Item = usize> {
    (0..values.len().saturating_sub(1)).filter(|&place| values[place + 1] < values[place])
}

pub fn first_fall(values: &[f64]) -> Option<usize> {
    falls(values).next()
}

pub fn rises(values: &[f64]) -> bool {
    values.array_windows().any(|[before, after]| after > before)
}
