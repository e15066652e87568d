//! Between byte offsets and the protocol's positions, which count UTF-16 units in a line.

use std::ops::Range;

use gen_lsp_types as lsp;

pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Self {
        let (bytes, mut starts) = (text.as_bytes(), vec![0]);
        for (at, &byte) in bytes.iter().enumerate() {
            if byte == b'\n' || byte == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
                starts.push(at + 1);
            }
        }
        Self { text, starts }
    }

    /// For a file as it is on the disk. An editor will not show its byte-order mark.
    pub fn of_saved(text: &'t str) -> Self {
        let mut lines = Self::new(text);
        lines.starts[0] = text.len() - text.trim_start_matches('\u{feff}').len();
        lines
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, lsp::Position { line, character }: lsp::Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let mut units = 0;
        for (at, letter) in self.text[start..].char_indices() {
            units += letter.len_utf16();
            if units > character as usize || matches!(letter, '\r' | '\n') {
                return start + at;
            }
        }
        self.text.len()
    }

    pub fn offsets(&self, range: lsp::Range) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    pub fn position(&self, offset: usize) -> lsp::Position {
        let offset = self.text.floor_char_boundary(offset).max(self.starts[0]);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = self.text[self.starts[line]..offset].trim_end_matches('\r');
        lsp::Position::new(line as u32, before.encode_utf16().count() as u32)
    }

    pub fn range(&self, offsets: Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(offsets.start), self.position(offsets.end))
    }
}
