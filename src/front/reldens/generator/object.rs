//! A JSON object with no spaces, written straight into bytes.

pub struct Object<'a> {
    bytes: &'a mut Vec<u8>,
    is_empty: bool,
}

impl<'a> Object<'a> {
    pub fn open(bytes: &'a mut Vec<u8>) -> Self {
        bytes.push(b'{');
        Self { bytes, is_empty: true }
    }

    /// Starts a member, and gives the bytes to write its value to. `key` has its quotes and colon.
    #[inline]
    pub fn member(&mut self, key: &[u8]) -> &mut Vec<u8> {
        if !self.is_empty {
            self.bytes.push(b',');
        }
        self.is_empty = false;
        self.bytes.extend_from_slice(key);
        self.bytes
    }

    pub fn close(self) {
        self.bytes.push(b'}');
    }
}
