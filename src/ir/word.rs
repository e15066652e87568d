//! Words, which are the values of texts and the keys of grids and look-ups.
//!
//! A *text* is an input whose formula gives a word: `'fire'`, or an `if` among such. So it is
//! inherited, and replaced by an effect's, as any input is.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::diagnostic::{Diagnostic, Name, codes};

/// The text that every entity has: its own name.
pub const OWN_NAME: &str = "name";

/// What is left of a word where letter case and outer spaces do not count.
pub fn folded(word: &str) -> String {
    word.trim().to_lowercase()
}

/// The number that stands for a word in a register. It is a hash of 53 bits, so no table of all
/// words is needed, and it is never shown.
pub fn word_id(word: &str) -> f64 {
    let mut hasher = DefaultHasher::new();
    folded(word).hash(&mut hasher);
    (hasher.finish() >> 11) as f64
}

/// The words along one side of a grid or a look-up. There are none where its keys are numbers.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    words: Vec<Name>,
    /// Each word's index, by its id.
    indexes: BTreeMap<u64, usize>,
}

impl Keys {
    /// `table` is the grid or the look-up.
    pub fn new(table: &Name, words: Vec<Name>) -> Result<Self, Box<Diagnostic>> {
        let mut indexes = BTreeMap::new();
        for (index, word) in words.iter().enumerate() {
            if let Some(first) = indexes.insert(word_id(&word.text).to_bits(), index) {
                let (first, span) = (&words[first], word.span);
                let message = format!("`{table}` has the key `{first}` twice");
                let error = codes::BAD_CURVE.error(span, message).label(first.span, "first here");
                return Err(error.help("remove one; letter case does not count").into());
            }
        }
        Ok(Self { words, indexes })
    }

    pub fn are_words(&self) -> bool {
        !self.words.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Name> + Clone {
        self.words.iter()
    }

    pub fn get(&self, index: usize) -> Option<&Name> {
        self.words.get(index)
    }

    /// The index of the word that has this [id](word_id).
    pub fn index_of(&self, id: f64) -> Option<usize> {
        self.indexes.get(&id.to_bits()).copied()
    }
}

/// The keys of one side of a grid or a look-up, as they are written.
pub enum Axis {
    Numbers(Vec<f64>),
    Words(Vec<Name>),
}

impl Axis {
    /// They are words, unless each of them has a number.
    pub fn of(keys: impl IntoIterator<Item = (Name, Option<f64>)>) -> Self {
        let (words, numbers): (Vec<_>, Vec<_>) = keys.into_iter().unzip();
        numbers.into_iter().collect::<Option<_>>().map_or(Self::Words(words), Self::Numbers)
    }

    /// Where each key lies, which for a word is its index; and the words.
    pub(super) fn finish(self, table: &Name) -> Result<(Vec<f64>, Keys), Box<Diagnostic>> {
        Ok(match self {
            Self::Numbers(numbers) => (numbers, Keys::default()),
            Self::Words(words) => {
                ((0..words.len()).map(|index| index as f64).collect(), Keys::new(table, words)?)
            }
        })
    }
}
