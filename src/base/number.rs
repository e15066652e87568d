//! Numbers as decimal text, and the rounding rules that are defined on decimal digits.

use std::fmt;

/// 2^52: every double from here up is whole.
const ALL_WHOLE: f64 = 4_503_599_627_370_496.0;
/// 2^53: every whole number up to here is a double.
pub const SAFE_INTEGER: f64 = 2.0 * ALL_WHOLE;

/// The powers of ten that a double holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// The sizes at which one of those powers shifts a number to 15 whole digits.
const QUICK_SCALES: std::ops::Range<f64> = 1e-7..1e14;

/// Shows a number as JavaScript does: in the fewest digits that read back the same.
#[derive(Clone, Copy)]
pub struct Shortest(pub f64);

impl fmt::Display for Shortest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(ryu_js::Buffer::new().format(self.0))
    }
}

/// Reads a finite decimal. Rust's own parser also takes `inf` and `NaN`.
pub fn parse(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The nearest whole number, ties to even.
///
/// This and [`floor`] are spelt out because baseline x86-64 has no rounding instruction: the
/// standard functions are calls there, which keeps the evaluator's loops from being vectorized.
#[inline]
pub fn nearest_whole(x: f64) -> f64 {
    let shift = if x.abs() < ALL_WHOLE { ALL_WHOLE } else { 0.0 }.copysign(x);
    (x + shift) - shift
}

/// [`nearest_whole`] in fewer steps, for a size below 2^51. A larger number may be off by its last bit.
#[inline]
pub fn nearest_small_whole(x: f64) -> f64 {
    (x + 1.5 * ALL_WHOLE) - 1.5 * ALL_WHOLE
}

#[inline]
pub fn floor(x: f64) -> f64 {
    let nearest = nearest_whole(x);
    nearest - if nearest > x { 1.0 } else { 0.0 }
}

#[inline]
pub fn is_whole(x: f64) -> bool {
    (x.abs() >= ALL_WHOLE) | ((x.abs() + ALL_WHOLE) - ALL_WHOLE == x.abs())
}

/// Whether all pass the test. With no early way out, it can be vectorized.
#[inline(always)]
pub fn all(values: &[f64], test: impl Fn(f64) -> bool) -> bool {
    values.iter().fold(true, |all, &value| all & test(value))
}

/// `a == b`, in the same way.
#[inline]
pub fn are_equal(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).fold(true, |all, (a, b)| all & (a == b))
}

/// The nearest whole number, ties upward: JavaScript's `Math.round`.
#[inline]
pub fn round_half_up(x: f64) -> f64 {
    let nearest = nearest_whole(x);
    nearest + if x - nearest == 0.5 { 1.0 } else { 0.0 }
}

/// JavaScript's `Number(x.toFixed(decimals))`.
pub fn to_fixed(x: f64, decimals: u8) -> f64 {
    ryu_js::Buffer::new().format_to_fixed(x, decimals).parse().unwrap_or(x)
}

/// `x` to 15 significant digits, as a spreadsheet counts it. Whole numbers are left alone.
#[inline]
pub fn round15(x: f64) -> f64 {
    if is_whole(x) { x } else { round_at_15th_digit_of(x, x) }
}

/// [`round15`] for a column. Neighbours mostly have the same number of decimals, and a run of such
/// values can be rounded with no branches.
pub fn round15_all(values: &mut [f64]) {
    for run in values.chunks_mut(16) {
        // Whole numbers stay as they are. The first value alone rules out most other runs.
        if is_whole(run[0]) && all(run, is_whole) {
            continue;
        }
        let scale = run[0].abs();
        let power = if QUICK_SCALES.contains(&scale) { shift_to_15_digits(scale) } else { 0.0 };
        // The margins leave values next to a power of ten to `round15`.
        if !all(run, |x| (1.000_001e14 < x.abs() * power) & (x.abs() * power < 0.999_999e15)) {
            run.iter_mut().for_each(|x| *x = round15(*x));
        } else if all(run, |x| (x * power - nearest_small_whole(x * power)).abs() != 0.5) {
            run.iter_mut().for_each(|x| *x = nearest_small_whole(*x * power) / power);
        } else {
            run.iter_mut().for_each(|x| *x = round_shifted(*x, power));
        }
    }
}

/// Rounds `x` at the 15th significant digit of `scale`.
#[inline]
pub fn round_at_15th_digit_of(scale: f64, x: f64) -> f64 {
    let scale = scale.abs();
    if QUICK_SCALES.contains(&scale) {
        round_shifted(x, shift_to_15_digits(scale))
    } else {
        significant(x, 15)
    }
}

/// The power of ten that gives `scale` 15 digits before the point.
#[inline]
fn shift_to_15_digits(scale: f64) -> f64 {
    // 1233 / 4096 is log10(2), so this is the number of decimals to keep, or one too many.
    let binary_exponent = (scale.to_bits() >> 52) as i32 - 1023;
    let decimals = (14 - ((binary_exponent * 1233) >> 12)) as usize;
    let too_many = scale * POWERS_OF_TEN[decimals] >= 1e15;
    POWERS_OF_TEN[decimals - usize::from(too_many)]
}

#[inline]
fn round_shifted(x: f64, power: f64) -> f64 {
    let scaled = x * power;
    let digits = nearest_whole(scaled);
    if (scaled - digits).abs() == 0.5 {
        return break_tie(x, power) / power;
    }
    digits / power
}

/// Rounds `x * power` when the product lands on a half, which its own rounding may have caused.
fn break_tie(x: f64, power: f64) -> f64 {
    let scaled = x * power;
    let lost = libm::fma(x, power, -scaled);
    if lost < 0.0 { scaled - 0.5 } else { scaled + 0.5 }
}

/// `x` to so many significant digits.
#[cold]
pub fn significant(x: f64, digits: usize) -> f64 {
    if is_whole(x) && POWERS_OF_TEN.get(digits).is_some_and(|&power| x.abs() < power) {
        return x;
    }
    through_text(format_args!("{x:.*e}", digits - 1)).unwrap_or(x)
}

/// The numbers on either side of `x` that have no digit, then those with one, and so on up to so
/// many. Of each two, the nearer comes first.
pub fn shorter_neighbours(x: f64, most_digits: i32) -> impl Iterator<Item = f64> {
    use itertools::Itertools;

    let first_exponent = libm::log10(x.abs().max(1e-290)).floor() as i32;
    let pairs = (0..=most_digits).flat_map(move |digits| {
        let exponent = first_exponent + 1 - digits;
        let below = floor(x / libm::exp10(exponent.into()));
        let [low, high] = [below, below + 1.0]
            .map(|count| parse(&format!("{count}e{exponent}")).unwrap_or(x) + 0.0);
        if x - low <= high - x { [low, high] } else { [high, low] }
    });
    pairs.unique_by(|number| number.to_bits())
}

/// Whether it is a number such as 999999, 1000000 or 65535, which people write for "no end".
pub fn is_sentinel(value: f64) -> bool {
    let size = value.abs();
    let digits = Shortest(size).to_string();
    let is_nines = digits.chars().all(|digit| digit == '9' || digit == '.');
    let is_power_of_ten = digits.trim_end_matches('0') == "1" || digits.starts_with("1e+");
    let is_largest_integer = [15, 16, 31, 32].iter().any(|&bits| size == 2_f64.powi(bits) - 1.0);
    size >= 999.0 && (is_nines || is_power_of_ten || is_largest_integer)
}

/// The double that prints as the single `x` does: 9.17, not 9.170000076293945.
pub fn single_digits(x: f64) -> f64 {
    ryu_js::Buffer::new().format(x as f32).parse().unwrap_or(x)
}

/// Writes and reads back a number on the stack, since a look-up must not allocate.
fn through_text(number: fmt::Arguments) -> Option<f64> {
    let mut buffer = std::io::Cursor::new([0; 32]);
    std::io::Write::write_fmt(&mut buffer, number).ok()?;
    let written = &buffer.get_ref()[..buffer.position() as usize];
    str::from_utf8(written).ok()?.parse().ok()
}

/// Adds to a running sum, and keeps what each addition rounds away, so that it does not drift.
pub fn add_compensated([sum, lost]: &mut [f64; 2], addend: f64) -> f64 {
    let total = *sum + addend;
    let taken = total - *sum;
    *lost += (*sum - (total - taken)) + (addend - taken);
    *sum = total;
    if total.is_finite() { total + *lost } else { total }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fifteen_digits() {
        assert_eq!(round15(100.0 * 1.1), 110.0);
        assert_eq!(round15(100.0 * 1.15), 115.0);
        assert_eq!(round15(0.1 + 0.2), 0.3);
        assert_eq!(round15(-2.0 / 3.0), -0.666_666_666_666_667);
        assert_eq!(round15(1e-20 / 3.0), 3.333_333_333_333_33e-21);
        assert_eq!(round15(SAFE_INTEGER - 1.0), SAFE_INTEGER - 1.0);
        assert!(round15(f64::NAN).is_nan());
    }

    #[test]
    fn the_quick_rounding_agrees_with_decimal_text() {
        for step in 1..200_000 {
            let x = f64::from(step).sqrt() * 10f64.powi(step % 24 - 10) / 7.0;
            let exact_tie = format!("{x:.40e}")[16..42] == format!("5{}", "0".repeat(25));
            assert!(is_whole(x) || exact_tie || round15(x) == significant(x, 15), "{x}");
        }
    }

    #[test]
    fn a_column_is_rounded_as_each_of_its_values_is() {
        let formulas: [fn(f64) -> f64; 4] = [f64::sqrt, |x| x * 0.1, |x| x / -7.0, |x| x % 3.0];
        for (formula, exponent) in itertools::iproduct!(formulas, -12..16) {
            let values = (0..2_000).map(|step| formula(step.into()) * 10f64.powi(exponent));
            let mut column = Vec::from_iter(values.clone());
            round15_all(&mut column);
            assert_eq!(column, Vec::from_iter(values.map(round15)), "{exponent}");
        }
    }

    #[test]
    fn javascript_rounding() {
        assert_eq!([2.5, -2.5, 0.499_999_999_999_999_94].map(round_half_up), [3.0, -2.0, 0.0]);
        assert_eq!(round_half_up(ALL_WHOLE + 1.0), ALL_WHOLE + 1.0);
        assert_eq!([to_fixed(1.03125, 4), to_fixed(-2.5, 0)], [1.0313, -3.0]);
        assert_eq!([-0.5, 2.0, 2.9].map(floor), [-1.0, 2.0, 2.0]);
    }
}
