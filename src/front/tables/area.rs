//! A rectangle of cells, written as `I2:P24`, or as `I2:P` for one with no last row.

use std::fmt;
use std::ops::RangeInclusive;

use crate::diagnostic::cells::{Address, column_letters};

/// Rows and columns count from 0. An open end is `u32::MAX`.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

impl Area {
    pub const ALL: Self = Self { rows: 0..=u32::MAX, columns: 0..=u32::MAX };

    /// Reads one cell's address, such as `B2`.
    pub fn cell(text: &str) -> Option<Address> {
        let (column, row) = corner(text)?;
        Some(Address { row: row?, column })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once(':')?;
        let ((left, top), (right, bottom)) = (corner(first)?, corner(last)?);
        let area =
            Self { rows: top.unwrap_or(0)..=bottom.unwrap_or(u32::MAX), columns: left..=right };
        (!area.rows.is_empty() && !area.columns.is_empty()).then_some(area)
    }
}

/// The column and, if it is given, the row.
fn corner(text: &str) -> Option<(u32, Option<u32>)> {
    let text = text.trim().replace('$', "").to_ascii_uppercase();
    let digits = text.trim_start_matches(|it: char| it.is_ascii_uppercase());
    let letters = &text[..text.len() - digits.len()];
    if !(1..=3).contains(&letters.len()) {
        return None;
    }
    let column = letters.bytes().fold(0, |so_far, it| 26 * so_far + u32::from(it - b'A') + 1) - 1;
    let row =
        if digits.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
    Some((column, row))
}

impl fmt::Display for Area {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [left, right] =
            [self.columns.start(), self.columns.end()].map(|&it| column_letters(it));
        write!(formatter, "{left}{}:{right}", self.rows.start() + 1)?;
        self.rows.end().checked_add(1).map_or(Ok(()), |bottom| write!(formatter, "{bottom}"))
    }
}

#[cfg(test)]
mod tests {
    use super::Area;

    #[test]
    fn a_range_is_read_as_a_spreadsheet_writes_it() {
        assert_eq!(Area::parse("$i$2:P24"), Some(Area { rows: 1..=23, columns: 8..=15 }));
        assert_eq!(Area::parse("Z1:XFD"), Some(Area { rows: 0..=u32::MAX, columns: 25..=16_383 }));
        for text in ["I2:P24", "Z1:XFD", "AA3:AZ"] {
            assert_eq!(Area::parse(text).unwrap().to_string(), text);
        }
        for text in ["I2", "P2:I4", "A5:B2", "A0:B2", "2:4", "A1:B2x", "é1:B2"] {
            assert_eq!(Area::parse(text), None, "{text}");
        }
    }
}
