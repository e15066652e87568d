//! Numbers for people to read. CSV and JSON have every digit.

use crate::base::number::{self, Shortest};
use crate::ir::{Notation, NumberFormat};

/// The units of the short form, the largest first.
pub const UNITS: [(f64, &str); 4] = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];

/// One number with a sensible count of digits.
pub fn short(value: f64) -> String {
    if !is_positional(value) {
        return format!("{:e}", number::significant(value, 6));
    }
    Shortest(number::to_fixed(value, decimals(&[value]))).to_string()
}

/// A column's numbers with one count of decimals, so that they line up. What is not finite is empty.
pub fn aligned(values: &[f64]) -> Vec<String> {
    formatted(values, NumberFormat::PLAIN)
}

/// A column's numbers in a stat's own format.
pub fn formatted(values: &[f64], format: NumberFormat) -> Vec<String> {
    each_formatted(values, format).collect()
}

/// [`formatted`], one cell at a time.
pub fn each_formatted(
    values: &[f64],
    NumberFormat { notation, places }: NumberFormat,
) -> impl Iterator<Item = String> + use<> {
    let scale = |&value: &f64| {
        if notation == Some(Notation::Percent) { number::round15(100.0 * value) } else { value }
    };
    let values: Vec<_> = values.iter().map(scale).collect();
    let decimals = places.unwrap_or_else(|| decimals(&values));
    let plain = move |value: f64| match value {
        _ if is_positional(value) || places.is_some() && value.abs() < 1.0 => {
            fixed(value, decimals)
        }
        _ => short(value),
    };
    let show = move |value: f64| match notation {
        _ if !value.is_finite() => String::new(),
        Some(Notation::Thousands) => with_separators(&plain(value)),
        Some(Notation::Percent) => plain(value) + "%",
        Some(Notation::Short) => with_unit(value, places),
        Some(Notation::Plain) | None => plain(value),
    };
    values.into_iter().map(show)
}

/// One number in a stat's own format, if it has one.
pub fn in_format(value: f64, format: NumberFormat) -> Option<String> {
    (format != NumberFormat::PLAIN).then(|| formatted(&[value], format).remove(0))
}

fn fixed(value: f64, decimals: u8) -> String {
    format!("{:.*}", decimals.into(), number::to_fixed(value, decimals) + 0.0)
}

/// `1234567.5` is `1,234,567.5`.
fn with_separators(digits: &str) -> String {
    let mut text = digits.to_owned();
    let mut end = digits.find(['.', 'e']).unwrap_or(digits.len());
    while end > 3 + usize::from(digits.starts_with('-')) {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

/// `20.7T`: three digits, unless `places` says otherwise.
fn with_unit(value: f64, places: Option<u8>) -> String {
    let round =
        |value| places.map_or(number::significant(value, 3), |it| number::to_fixed(value, it));
    let spell = |value| places.map_or(Shortest(round(value)).to_string(), |it| fixed(value, it));
    // The unit is chosen after rounding, so that 999,999 is 1M and not 1000k.
    let mut units = [(1.0, "")].into_iter().chain(UNITS.into_iter().rev());
    match units.find(|(size, _)| round(value / size).abs() < 1e3) {
        Some((size, unit)) => spell(value / size) + unit,
        None => format!("{:e}", number::significant(value, 3)),
    }
}

fn is_positional(value: f64) -> bool {
    value == 0.0 || (1e-6..=number::SAFE_INTEGER).contains(&value.abs())
}

/// The fewest that show every value, up to about five digits for the largest and two for the least.
fn decimals(values: &[f64]) -> u8 {
    let fractions = || {
        values
            .iter()
            .map(|value| value.abs())
            .filter(|&value| is_positional(value) && !number::is_whole(value))
    };
    let zeros = |value: f64| -libm::log10(value).floor();
    let for_largest = (4.0 + zeros(fractions().fold(0.0, f64::max))).clamp(2.0, 4.0);
    let most = for_largest.max(1.0 + zeros(fractions().fold(1.0, f64::min))) as u8;
    (0..most)
        .find(|&decimals| fractions().all(|value| number::to_fixed(value, decimals) == value))
        .unwrap_or(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_gets_the_decimals_that_it_needs() {
        assert_eq!(aligned(&[700.0, 1050.0]), ["700", "1050"]);
        assert_eq!(aligned(&[12.0, 14.4, f64::NAN]), ["12.0", "14.4", ""]);
        assert_eq!(aligned(&[0.0, 0.1875]), ["0.0000", "0.1875"]);
        assert_eq!(aligned(&[1000.0 / 3.0]), ["333.33"]);
        assert_eq!(aligned(&[0.000_012_345, 100.5]), ["0.000012", "100.500000"]);
        assert_eq!([1e300 / 3.0, 2.5, 1e-9].map(short), ["3.33333e299", "2.5", "1e-9"]);
    }
}
