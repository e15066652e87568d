//! A JSON object with no spaces, written straight into bytes.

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
    #[inline(always)]
    pub fn member(&mut self, Key { text, padded }: &Key) -> &mut Vec<u8> {
        if text.len() <= SHORT {
            let end = self.bytes.len() + text.len();
            self.bytes.extend_from_slice(padded);
            self.bytes.truncate(end);
        } else {
            self.bytes.extend_from_slice(text.as_bytes());
        }
        self.bytes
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
