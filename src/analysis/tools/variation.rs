//! The values that `--vary` takes some inputs through. Each combination of them is a variation.

use std::borrow::Cow;

use super::select::Selection;
use super::table::Key;
use crate::eval::Setup;

#[derive(Clone)]
pub(super) struct Varied {
    /// As it was typed.
    pub name: String,
    /// Its place among the setup's given numbers.
    pub place: usize,
    pub values: Vec<f64>,
}

impl Selection<'_> {
    pub fn is_varied(&self) -> bool {
        !self.varied.is_empty()
    }

    /// How many there are. With no varied input, there is one.
    pub(super) fn variations(&self) -> usize {
        self.varied.iter().map(|varied| varied.values.len()).fold(1, usize::saturating_mul)
    }

    pub(super) fn setup_in(&self, variation: usize) -> Cow<'_, Setup> {
        let mut setup = Cow::Borrowed(&self.setup);
        for (varied, value) in self.values_in(variation) {
            setup.to_mut().given[varied.place].value = value;
        }
        setup
    }

    pub(super) fn keys_in(&self, variation: usize) -> impl Iterator<Item = Key> {
        self.values_in(variation).map(|(varied, value)| Key::Varied {
            input: varied.name.clone(),
            bits: value.to_bits(),
        })
    }

    /// The last input changes fastest.
    fn values_in(&self, variation: usize) -> impl Iterator<Item = (&Varied, f64)> {
        let mut stride = self.variations();
        self.varied.iter().map(move |varied| {
            stride /= varied.values.len();
            (varied, varied.values[variation / stride % varied.values.len()])
        })
    }
}
