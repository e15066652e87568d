//! Numbers for people to read. CSV and JSON have every digit.

use crate::base::number::{self, Shortest};

/// One number with a sensible count of digits.
pub fn short(value: f64) -> String {
    if !is_positional(value) {
        return format!("{:e}", number::significant(value, 6));
    }
    Shortest(number::to_fixed(value, decimals(&[value]))).to_string()
}

/// A column's numbers with one count of decimals, so that they line up. What is not finite is empty.
pub fn aligned(values: &[f64]) -> Vec<String> {
    let decimals = decimals(values);
    let show = |&value: &f64| match value {
        _ if !value.is_finite() => String::new(),
        _ if !is_positional(value) => short(value),
        _ => format!("{:.*}", decimals.into(), number::to_fixed(value, decimals) + 0.0),
    };
    values.iter().map(show).collect()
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
