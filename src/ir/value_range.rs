//! The values that a stat is declared to keep within. They change no number; `check` tests them.

use std::fmt;
use std::str::FromStr;

use super::keywords;
use crate::base::number::{self, Shortest};

/// Both ends are included, and an open end is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRange {
    pub low: f64,
    pub high: f64,
}

keywords!(
    /// The integer type in which a game holds a stat.
    Width {
        I8 = "i8",
        U8 = "u8",
        I16 = "i16",
        U16 = "u16",
        I32 = "i32",
        U32 = "u32",
        I64 = "i64",
        U64 = "u64",
    }
);

impl Width {
    pub fn range(self) -> ValueRange {
        let (low, high) = match self {
            Self::I8 => (i8::MIN.into(), i8::MAX.into()),
            Self::U8 => (0.0, u8::MAX.into()),
            Self::I16 => (i16::MIN.into(), i16::MAX.into()),
            Self::U16 => (0.0, u16::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::U32 => (0.0, u32::MAX.into()),
            // As doubles, these two maximums round up to the first number that does not fit.
            Self::I64 => (i64::MIN as f64, (i64::MAX as f64).next_down()),
            Self::U64 => (0.0, (u64::MAX as f64).next_down()),
        };
        ValueRange { low, high }
    }
}

impl ValueRange {
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }
}

impl FromStr for ValueRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let end = |text: &str, open: f64| match text.trim() {
            "" => Ok(open),
            text => number::parse(text).ok_or_else(|| format!("`{text}` is not a number")),
        };
        let ends = text.split_once("..").filter(|_| !text.contains("..."));
        let (low, high) = ends.ok_or_else(|| format!("`{text}` is not a range"))?;
        let range = Self { low: end(low, f64::NEG_INFINITY)?, high: end(high, f64::INFINITY)? };
        if range.low > range.high { Err(format!("`{text}` runs backwards")) } else { Ok(range) }
    }
}

impl fmt::Display for ValueRange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let end =
            |end: f64| if end.is_finite() { Shortest(end).to_string() } else { String::new() };
        write!(formatter, "{}..{}", end(self.low), end(self.high))
    }
}
