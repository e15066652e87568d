//! Draws as a pure function of the seed and of what is drawn.
//!
//! The numbers that a seed gives are promised for good: nothing that feeds a hash here may change.

use super::op::{Draw, DrawKind};
use super::site::{GOLDEN_RATIO, mix};
use crate::base::number;
use crate::ir::keywords;

keywords!(
    /// How random ranges are settled.
    ///
    /// ```
    /// use levelmod::{Draws, Rules};
    ///
    /// let rules = Rules::from_text("loot.ron", r#"(version: 1, entities: {
    ///     "chest": (stats: { "gold": "random_int(10, 20)" }),
    /// })"#)?;
    /// let luckiest = rules.entity("chest").draws(Draws::High).build()?;
    /// assert_eq!(luckiest.value(luckiest.stat("gold")?, 1), Some(20.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[derive(Default)]
    #[non_exhaustive]
    Draws {
        /// From the seed, anew at each level.
        #[default]
        Seeded = "seeded",
        /// From the seed, and the same at every level.
        Once = "once",
        /// Every range at its low end, and zero-sum draws at 0.
        Low = "low",
        /// Every range at its high end, and zero-sum draws at 0.
        High = "high",
    }
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dice {
    pub seed: u64,
    /// Which of the seed's rolls. Every command but `roll` uses the first.
    pub roll: u64,
    /// How draws that are made at each level are settled.
    pub per_level: Draws,
    /// How draws that are made once are settled.
    pub once: Draws,
}

/// The largest number below 1.
const ALMOST_ONE: f64 = 1.0 - f64::EPSILON / 2.0;

impl Dice {
    pub fn new(seed: u64, draws: Draws) -> Self {
        Self { seed, roll: 0, per_level: draws, once: draws }
    }

    pub(super) fn stream(self, key: u64) -> Stream {
        Stream(mix(mix(mix(self.seed) ^ self.roll) ^ key))
    }

    /// How far along its range the draw falls at each level, from 0 up to but not including 1.
    pub(super) fn fractions(
        self,
        draw: Draw,
        key: u64,
        levels: impl Fn(usize) -> f64,
        fractions: &mut [f64],
    ) {
        let stream = self.stream(key);
        match if draw.is_per_level { self.per_level } else { self.once } {
            Draws::Seeded if draw.is_per_level => {
                for (lane, fraction) in fractions.iter_mut().enumerate() {
                    *fraction = stream.fraction((levels(lane) + 0.0).to_bits());
                }
            }
            Draws::Seeded | Draws::Once => fractions.fill(stream.fraction(u64::MAX)),
            Draws::Low => fractions.fill(0.0),
            Draws::High => fractions.fill(ALMOST_ONE),
        }
    }
}

impl DrawKind {
    /// The value that lies `fraction` of the way from `low` to `high`.
    #[inline(always)]
    pub(super) fn place(self, fraction: f64, low: f64, high: f64) -> f64 {
        let in_steps = || number::floor(fraction * ((high - low) + 1.0)) + low;
        match self {
            Self::Steps => in_steps(),
            Self::Whole if low <= high && number::is_whole(low) && number::is_whole(high) => {
                in_steps()
            }
            Self::Real if low <= high && fraction == ALMOST_ONE => high,
            Self::Real if low <= high => (low + fraction * (high - low)).min(high),
            _ => f64::NAN,
        }
    }
}

/// As many independent numbers as there are counters.
#[derive(Clone, Copy)]
pub(super) struct Stream(u64);

impl Stream {
    #[inline]
    pub fn fraction(self, counter: u64) -> f64 {
        // A level's bits differ only at the top; folding them down lets the multiplier spread them.
        let counter = (counter ^ (counter >> 32)).wrapping_mul(GOLDEN_RATIO);
        (mix(self.0 ^ counter) >> 11) as i64 as f64 / number::SAFE_INTEGER
    }
}
