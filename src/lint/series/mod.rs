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

/// Whether it rises and then ends in 0, as the experience to the next level does.
pub fn ends_at_cap(values: &[f64]) -> bool {
    matches!(values, [before @ .., 0.0] if before.len() >= 3 && before.is_sorted() && rises(before))
}

/// Whether it falls at three places or more, evenly spaced, as after a boss on every fifth level.
pub fn falls_in_rhythm(values: &[f64]) -> bool {
    let places = Vec::from_iter(falls(values));
    let spacings = Vec::from_iter(places.array_windows().map(|[one, next]| next - one));
    spacings.len() >= 2 && spacings.iter().all(|&it| it == spacings[0] && it >= 3)
}
