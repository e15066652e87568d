//! The one rule for every stat, and a profile for each game's way with it:
//!
//! `limit(round((base × multipliers + statics) × final multipliers))`
//!
//! These modules compute nothing. They write the instructions that will.

mod exact;
mod gae;
mod glest;
mod megaglest;
mod reldens;
mod starbound;
mod writer;

pub use writer::{StatWriter, Term};

use super::program::{Reg, Unary};
use super::random::DrawKind;
use crate::base::number;
use crate::ir::{Engine, Stage};

/// All that the evaluator and the lints know of a game.
#[derive(Debug)]
pub struct Profile {
    pub precision: Precision,
    /// Takes a base through its summed multipliers and its statics.
    modify: fn(&mut StatWriter, Reg) -> Reg,
    /// The game's rounding, for a stat that has none of its own.
    round: Option<fn(&mut StatWriter, Reg) -> Reg>,
    /// Whether the rules are a designer's own. Their modifiers then act in an order that does not
    /// depend on how they were written down, and `check` has a say in their names.
    pub is_native: bool,
    /// How `random_int` draws.
    pub whole_draws: DrawKind,
    /// Whether a stat may have the name of an input, as the game's files are free to choose.
    pub lets_names_clash: bool,
    /// Where a stat grows from an input, what follows the stat's name in the input's. A base that
    /// is given for the stat goes to that input.
    pub start_suffix: Option<&'static str>,
    /// The largest value that the game holds as it is, and what becomes of a larger one.
    pub largest: (f64, &'static str),
    /// What the game does at an overflow, if it carries on. That is then only a warning.
    pub after_overflow: Option<&'static str>,
    /// Advice for a multiplier that rounding erases, unless that is ordinary in the game.
    pub erased_multiplier: Option<&'static str>,
    /// Advice for a negative static that changes nothing, if the game ignores some.
    pub ignored_static: Option<&'static str>,
}

impl Profile {
    pub fn of(engine: Engine) -> &'static Self {
        match engine {
            Engine::Exact => &exact::PROFILE,
            Engine::Gae => &gae::PROFILE,
            Engine::MegaGlest => &megaglest::PROFILE,
            Engine::Starbound => &starbound::PROFILE,
            Engine::Reldens => &reldens::PROFILE,
        }
    }
}

/// How numbers are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Doubles that count to 15 digits wherever they are rounded, compared or shown.
    Decimal,
    /// Plain doubles, as in JavaScript.
    Double,
    /// Singles, to which every result is cut.
    Single,
}

impl Precision {
    /// A value in the digits that it can stand behind.
    #[inline]
    pub fn present(self, value: f64) -> f64 {
        // Adding 0 turns -0 into 0.
        0.0 + match self {
            Self::Decimal => number::round15(value),
            Self::Double => value,
            Self::Single => number::single_digits(value),
        }
    }

    /// A number from a file, as it is held.
    pub(super) fn hold(self, value: f64) -> f64 {
        if self == Self::Single { Unary::Single.apply(value) } else { value }
    }
}

/// Takes `base` through the writer's modifiers. `rounds_itself` is whether the stat has a
/// rounding of its own, which then stands in for the game's.
pub fn modify(writer: &mut StatWriter, base: Reg, rounds_itself: bool) -> Reg {
    let profile = writer.code.profile;
    let base = writer.multiply_by(Stage::Compounded, base);
    let value = (profile.modify)(writer, base);
    let value = writer.multiply_by(Stage::Final, value);
    match profile.round {
        Some(round) if !rounds_itself => round(writer, value),
        _ => value,
    }
}
