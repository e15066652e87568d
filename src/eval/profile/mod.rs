//! The one rule for every stat, and each game's way with its middle part:
//!
//! `limit(round((base × multipliers + statics) × final multipliers))`
//!
//! These modules compute nothing. They write the instructions that will.

mod exact;
mod gae;
mod megaglest;
mod reldens;
mod starbound;
mod writer;

pub use writer::{StatWriter, Term};

use super::op::Reg;
use crate::ir::{Engine, Stage};

/// Takes `base` through the writer's modifiers. `rounds_itself` is whether the stat has a
/// rounding of its own, which then stands in for the game's.
pub fn modify(writer: &mut StatWriter, base: Reg, rounds_itself: bool) -> Reg {
    let base = writer.multiply_by(Stage::Compounded, base);
    let value = match (writer.code.engine, GlestStat::named(writer.stat)) {
        (Engine::Gae, Some(stat)) => gae::modify(writer, stat, base),
        (Engine::MegaGlest, Some(stat)) => megaglest::modify(writer, stat, base),
        (Engine::Starbound, _) => starbound::modify(writer, base),
        _ => exact::modify(writer, base),
    };
    let value = writer.multiply_by(Stage::Final, value);
    if writer.code.engine == Engine::Reldens && !rounds_itself {
        reldens::round(writer, value)
    } else {
        value
    }
}

/// The kinds of stat that the Glest games treat differently.
#[derive(Clone, Copy, PartialEq, Eq)]
enum GlestStat {
    /// Hit points, energy and armor.
    Pool,
    Sight,
    Regeneration,
    /// Attack strength and range.
    Attack,
    AttackSpeed,
    OtherSpeed,
    EffectStrength,
}

impl GlestStat {
    fn named(name: &str) -> Option<Self> {
        Some(match name.rsplit('.').next()? {
            "max-hp" | "max-ep" | "armor" => Self::Pool,
            "sight" => Self::Sight,
            "hp-regen" | "ep-regen" => Self::Regeneration,
            "attack-strength" | "attack-range" => Self::Attack,
            "attack-speed" => Self::AttackSpeed,
            "move-speed" | "production-speed" | "repair-speed" | "harvest-speed" => {
                Self::OtherSpeed
            }
            "effect-strength" => Self::EffectStrength,
            _ => return None,
        })
    }
}
