//! A JSON object with no spaces, written straight into bytes.

use crate::syntax::json;

/// Most keys fit in this. A copy of a fixed size is an instruction or two, where others are calls.
const SHORT: usize = 32;

/// What goes before a member's value: a comma, its name and a colon.
pub struct Key {
    text: String,
    /// The start of the text, with zeros after it.
    padded: [u8; SHORT],
}

impl Key {
    pub fn new(quoted_name: &str) -> Self {
        let text = [",", quoted_name, ":"].concat();
        let padded = std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        Self { text, padded }
    }

    /// How much of a buffer [`Self::spell`] may write over.
    pub fn most_bytes(&self) -> usize {
        self.text.len().max(SHORT)
    }

    /// Writes it at the start of `buffer`, and gives its length.
    #[inline(always)]
    pub fn spell(&self, buffer: &mut [u8]) -> usize {
        if self.text.len() > SHORT {
            return json::spell_text(buffer, &self.text);
        }
        buffer[..SHORT].copy_from_slice(&self.padded);
        self.text.len()
    }
}

pub struct Object<'a> {
    bytes: &'a mut Vec<u8>,
    start: usize,
}

impl<'a> Object<'a> {
    pub fn open(bytes: &'a mut Vec<u8>) -> Self {
        Self { start: bytes.len(), bytes }
    }

    /// Starts a member, and gives the bytes to write its value to.
    pub fn member(&mut self, key: &Key) -> &mut Vec<u8> {
        self.bytes.extend_from_slice(key.text.as_bytes());
        self.bytes
    }

    /// Lets `spell` write members into a buffer of this size, and say how much of it they take.
    /// That is twice as fast as growing the bytes for each.
    pub fn members(&mut self, size: usize, spell: impl FnOnce(&mut [u8]) -> usize) {
        let start = self.bytes.len();
        self.bytes.resize(start + size, 0);
        let length = spell(&mut self.bytes[start..]);
        self.bytes.truncate(start + length);
    }

    /// The opening brace takes the place of the first member's comma.
    pub fn close(self) {
        match self.bytes.get_mut(self.start) {
            Some(comma) => *comma = b'{',
            None => self.bytes.push(b'{'),
        }
        self.bytes.push(b'}');
    }
}
