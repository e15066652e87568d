//! The ups and downs of a run of values.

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
