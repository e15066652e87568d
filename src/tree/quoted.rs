//! Finds the characters of a string again in its source, past quotes and escapes.

use crate::diagnostic::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    /// RON's: the source is the whole literal, with its quotes.
    Backslash,
    /// XML's: the source is what stands between the quotes.
    Entity,
}

/// A map from the byte offsets of a decoded string to spans of its file.
pub struct Offsets {
    span: Span,
    /// Each offset from which the source is ahead by another amount, and that amount.
    shifts: Vec<(usize, usize)>,
}

impl Offsets {
    pub fn new(decoded: &str, source: &str, span: Span, escapes: Escapes) -> Self {
        let is_ron = escapes == Escapes::Backslash;
        let mut at = if is_ron { source.find('"').map_or(0, |quote| quote + 1) } else { 0 };
        let has_backslashes = is_ron && source.starts_with('"');
        let mut shifts = vec![(0, at)];
        for (offset, character) in decoded.char_indices() {
            let rest = source.get(at..).unwrap_or_default();
            let through = |end| rest.find(end).map_or(1, |found| found + 1);
            let length = match rest.as_bytes() {
                [b'\\', b'u', b'{', ..] if has_backslashes => through('}'),
                [b'\\', b'x', ..] if has_backslashes => 4,
                [b'\\', ..] if has_backslashes => 2,
                [b'&', ..] if !is_ron && !decoded[offset..].starts_with(&rest[..through(';')]) => {
                    through(';')
                }
                [b'\r', b'\n', ..] if !is_ron => 2,
                _ => character.len_utf8(),
            };
            at += length;
            let next = offset + character.len_utf8();
            if length != character.len_utf8() {
                shifts.push((next, at.saturating_sub(next)));
            }
        }
        Self { span, shifts }
    }

    pub fn span(&self, decoded: std::ops::Range<usize>) -> Span {
        let whole = self.span.range();
        let in_source = |offset: usize| {
            let (_, shift) =
                self.shifts[self.shifts.partition_point(|&(from, _)| from <= offset) - 1];
            (whole.start + offset + shift).min(whole.end)
        };
        self.span.file.span(in_source(decoded.start)..in_source(decoded.end))
    }
}
