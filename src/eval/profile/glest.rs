//! What the two Glest games share.

pub const OVERFLOW: &str = "the game carries on with a quite different number";

/// The kinds of stat that they treat differently. Any other stat is computed as on paper.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GlestStat {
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
    pub fn named(name: &str) -> Option<Self> {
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
