//! Where a draw stands. That, and not how many draws came before it, settles its number.
//!
//! The numbers that a seed gives are promised for good: nothing that feeds a hash here may change.

/// The path of names that leads to a draw.
///
/// The entity's own name is no part of it until [`Self::key`], so entities can share a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    starts_at_entity: bool,
    words: Vec<u64>,
}

impl Site {
    /// The same for every entity.
    pub fn of_file() -> Self {
        Self { starts_at_entity: false, words: Vec::new() }
    }

    pub fn of_entity() -> Self {
        Self { starts_at_entity: true, words: Vec::new() }
    }

    pub fn number(mut self, number: u64) -> Self {
        self.words.push(number);
        self
    }

    pub fn text(mut self, text: &str) -> Self {
        self.words.reserve(8);
        self.words.extend(words(text));
        self
    }

    /// `entity` is the [`hash`] of the entity's name.
    pub fn key(&self, entity: u64) -> u64 {
        let start = if self.starts_at_entity { entity } else { 0 };
        self.words.iter().fold(start, |key, word| mix(key ^ word))
    }
}

pub fn hash(text: &str) -> u64 {
    words(text).fold(0, |key, word| mix(key ^ word))
}

/// The text's length, and then its bytes, eight to a word.
fn words(text: &str) -> impl Iterator<Item = u64> {
    let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    std::iter::once(text.len() as u64).chain(text.as_bytes().chunks(8).map(word))
}

pub const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// One step of SplitMix64.
#[inline]
pub fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(GOLDEN_RATIO);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mix_is_splitmix64() {
        // The first two outputs that the reference generator is published to give for seed 0.
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(mix(GOLDEN_RATIO), 0x6e78_9e6a_a1b9_65f4);
    }
}
