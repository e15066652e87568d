//! RON's numbers: `1_000`, `.5e3`, `0x10`, `7u8`, `1.5f32`.

const INTEGER_SUFFIXES: [&str; 10] =
    ["i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128"];

/// The number that `word` spells, which may be infinite or NaN.
pub fn parse(word: &str) -> Option<f64> {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let is_negative = word.starts_with('-');
    let magnitude = integer(unsigned, is_negative).or_else(|| float(unsigned))?;
    Some(if is_negative { -magnitude } else { magnitude })
}

/// The two ends of `1..9` or `1..=9`. Those of `1..` and `..9` may be empty.
pub fn range(word: &str) -> Option<(&str, &str)> {
    let (first, last) = word.split_once("..")?;
    let last = last.strip_prefix('=').filter(|last| !last.is_empty()).unwrap_or(last);
    let is_end = |end: &str| end.is_empty() || parse(end).is_some();
    (is_end(first) && is_end(last)).then_some((first, last))
}

fn integer(word: &str, is_negative: bool) -> Option<f64> {
    let (radix, word) = match word.split_at_checked(2) {
        Some(("0b", rest)) => (2, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0x", rest)) => (16, rest),
        _ => (10, word),
    };
    let (digits, suffix) = word.split_at(word.find(['i', 'u']).unwrap_or(word.len()));
    if !digits.starts_with(|first: char| first.is_digit(radix)) {
        return None;
    }
    let magnitude = u128::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    (magnitude <= largest(suffix, is_negative)?).then_some(magnitude as f64)
}

/// The largest magnitude that an integer with this suffix and sign can have.
fn largest(suffix: &str, is_negative: bool) -> Option<u128> {
    let kind = match suffix {
        "" if is_negative => "i128",
        "" => "u128",
        _ => INTEGER_SUFFIXES.into_iter().find(|known| *known == suffix)?,
    };
    let all_bits = u128::MAX >> (128 - kind[1..].parse::<u32>().ok()?);
    Some(match (kind.starts_with('i'), is_negative) {
        (true, true) => all_bits / 2 + 1,
        (true, false) => all_bits / 2,
        (false, true) => 0,
        (false, false) => all_bits,
    })
}

/// `0.1f32` is read as the 0.1 that it says, since rules are computed in doubles.
fn float(word: &str) -> Option<f64> {
    let digits = word.strip_suffix("f32").or_else(|| word.strip_suffix("f64")).unwrap_or(word);
    let is_decimal = digits.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    if is_decimal && !digits.contains("._") || matches!(digits, "inf" | "NaN") {
        digits.replace('_', "").parse().ok()
    } else {
        None
    }
}
