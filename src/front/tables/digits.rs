//! The number in a cell, as spreadsheets show it.

use crate::base::number;

pub fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// The decimal mark that the cell must have to be a number. `1,000` and `7` show none.
pub fn mark_shown(cell: &str) -> Option<char> {
    if !cell.contains(['.', ',']) {
        return None;
    }
    match (read_number(cell, '.'), read_number(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// What the cell is with a decimal point and with a decimal comma, if those are two numbers.
pub fn two_readings(cell: &str) -> Option<(f64, f64)> {
    if !cell.contains(['.', ',']) {
        return None;
    }
    let (with_point, with_comma) = (read_number(cell, '.')?, read_number(cell, ',')?);
    (with_point != with_comma).then_some((with_point, with_comma))
}

pub fn read_number(cell: &str, decimal: char) -> Option<f64> {
    // Most cells need none of what follows.
    if cell.bytes().all(|it| it.is_ascii_digit() || it == b'.' && decimal == '.') {
        return number::parse(cell);
    }
    if cell.starts_with(char::is_alphabetic) {
        return None;
    }
    let bare = |text: &'_ str| {
        text.trim_matches(|it: char| it.is_whitespace() || "$€£¥".contains(it)).to_owned()
    };
    let mut text = bare(cell).replace('−', "-");
    if let Some(debit) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        text = format!("-{debit}");
    }
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let (unsigned, scale) =
        unsigned.strip_suffix('%').map_or((unsigned, ""), |percent| (percent, "e-2"));
    let unsigned = bare(unsigned);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((&unsigned, ""));
    let groups: Vec<_> = whole
        .split(|it: char| it == other_mark(decimal) || it.is_whitespace() || "'’".contains(it))
        .collect();
    let is_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            // In India, the groups before the last have two digits.
            let is_even = |digits| middle.iter().all(|group| group.len() == digits);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (is_even(3) || is_even(2))
        }
        _ => true,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    number::parse(&format!("{sign}{}{point}{fraction}{scale}", groups.concat()))
        .filter(|_| is_grouped)
}

#[cfg(test)]
mod tests {
    use super::read_number;

    #[test]
    fn numbers_as_spreadsheets_show_them() {
        let with_point = [
            ("1,234.5", 1234.5),
            ("1'000", 1e3),
            ("12,34,567", 1_234_567.0),
            ("15%", 0.15),
            ("($5)", -5.0),
            ("1.2E+3", 1200.0),
        ];
        for (cell, value) in with_point {
            assert_eq!(read_number(cell, '.'), Some(value), "{cell}");
        }
        for (cell, value) in
            [("1.234,5", 1234.5), ("1\u{a0}000", 1e3), ("−0,125", -0.125), ("3 €", 3.0)]
        {
            assert_eq!(read_number(cell, ','), Some(value), "{cell}");
        }
        for cell in ["1,5", "0,125", "1,2345", "1 2", "n/a", "inf", "-"] {
            assert_eq!(read_number(cell, '.'), None, "{cell}");
        }
    }
}
