//! What a game's file can hold in the place of one of its numbers.

use crate::base::number::{self, Shortest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// A whole number of 32 bits.
    Whole,
    /// The same, where the game reads other numbers differently if this one is 0.
    Switch { is_zero: bool },
    /// The digits before and after the point are read as two whole numbers, and only the first has a sign.
    TwoParts,
}

impl Literal {
    /// Whether the game gets just this value, if it is written there.
    pub fn holds(self, value: f64) -> bool {
        match self {
            Self::Switch { is_zero } => is_zero == (value == 0.0) && Self::Whole.holds(value),
            _ if number::is_whole(value) => f64::from(value as i32) == value,
            Self::Whole => false,
            Self::TwoParts => {
                let text = Shortest(value).to_string();
                value > 0.0 && text.split_once('.').is_some_and(|it| Self::holds_decimals(it.1))
            }
        }
    }

    /// Whether these digits can follow the point of [`Self::TwoParts`] without an overflow.
    pub fn holds_decimals(digits: &str) -> bool {
        digits.len() <= 5 && digits.parse().is_ok_and(|digits: u32| digits <= 8191)
    }

    /// The lowest value that a search may start from, and a step that only leads to values that it holds.
    pub fn lowest_and_step(self) -> (f64, f64) {
        match self {
            Self::Whole => (i32::MIN.into(), 1.0),
            Self::Switch { is_zero } => (f64::from(!is_zero), 1.0),
            Self::TwoParts => (0.0, 0.001),
        }
    }

    /// For a value that it does not hold.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Whole => "the game reads only a whole number of 32 bits here",
            Self::Switch { is_zero: true } => {
                "while it is 0, the game does not read its regeneration; first put another number in the file"
            }
            Self::Switch { is_zero: false } => {
                "the game reads only a whole number here, and at 0 it leaves out the regeneration"
            }
            Self::TwoParts => "the game reads no negative fraction here; keep to three decimals",
        }
    }
}
