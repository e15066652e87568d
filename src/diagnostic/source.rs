//! Loaded text, and spans in it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;

use super::cells::{Address, Cells, Sheet};
use super::{Diagnostic, codes};
use crate::base::encoding::{self, ByteOffsets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

impl FileId {
    /// Files are limited in size, so their offsets fit.
    pub fn span(self, range: Range<usize>) -> Span {
        Span { file: self, start: range.start as u32, end: range.end as u32 }
    }

    /// The span for what concerns the file as a whole.
    pub fn start(self) -> Span {
        self.span(0..0)
    }
}

/// A run of bytes in the decoded text of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    start: u32,
    end: u32,
}

impl Span {
    /// For what no file says: a game's constant, or a command-line argument.
    pub const NOWHERE: Self = Self { file: FileId(u32::MAX), start: 0, end: 0 };

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn or(self, fallback: Self) -> Self {
        if self == Self::NOWHERE { fallback } else { self }
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// The opening bracket of a list or an object, which reads better than all of it underlined.
    pub fn opening(self) -> Self {
        Self { end: self.end.min(self.start + 1), ..self }
    }
}

impl Default for Span {
    fn default() -> Self {
        Self::NOWHERE
    }
}

/// A name as a file spells it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    pub fn new(text: impl Into<String>, span: Span) -> Self {
        Self { text: text.into(), span }
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&self.text)
    }
}

#[derive(Debug)]
pub struct Source {
    pub name: String,
    /// Decoded, with any byte-order mark still in front.
    pub text: String,
    pub encoding: &'static Encoding,
    /// `text` has U+FFFD in their place.
    pub has_undecodable_bytes: bool,
    /// The file's bytes, where they are not those of `text`.
    bytes: Option<Vec<u8>>,
    /// Where to write a fix. Standard input and the entries of a pak have no such path.
    pub path: Option<PathBuf>,
    /// The mod that the file came from.
    pub asset_source: Option<Arc<str>>,
    /// The file of an earlier mod that this one hides.
    pub replaces: Option<String>,
    /// Why its mod loads after that one.
    pub why_later: Option<String>,
    /// A sheet has these.
    pub cells: Option<Cells>,
    line_starts: OnceLock<Vec<u32>>,
}

/// A file's bytes before and after some edits.
pub struct Edited {
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl Source {
    pub fn new(name: String, text: String, encoding: &'static Encoding) -> Self {
        let line_starts = OnceLock::new();
        Self {
            name,
            text,
            encoding,
            has_undecodable_bytes: false,
            bytes: None,
            path: None,
            asset_source: None,
            replaces: None,
            why_later: None,
            cells: None,
            line_starts,
        }
    }

    pub fn decode(name: String, bytes: Vec<u8>, encoding: &'static Encoding) -> Self {
        let (text, has_undecodable_bytes) = encoding.decode_without_bom_handling(&bytes);
        let text = text.into_owned();
        let bytes = (text.as_bytes() != bytes).then_some(bytes);
        Self { has_undecodable_bytes, bytes, ..Self::new(name, text, encoding) }
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// Replaces each span with its text, and keeps every other byte, decodable or not.
    /// `edits` are in order, and one that overlaps the one before it is left out.
    ///
    /// It fails if the file's encoding cannot hold one of the texts.
    pub fn edited(&self, edits: &[(Span, String)]) -> Result<Edited, Box<Diagnostic>> {
        let old = self.bytes();
        let unwritable = |(span, text): &(Span, String)| {
            let message = format!("`{text}` cannot be written here in {}", self.encoding.name());
            codes::ENCODING.error(*span, message).help("save the file as UTF-8")
        };
        let mut offsets = ByteOffsets::new(old, self.encoding);
        let (mut text, mut text_copied) = (String::new(), 0);
        let (mut new, mut bytes_copied) = (Vec::new(), 0);
        for edit @ (span, replacement) in edits {
            let Range { start, end } = span.range();
            let Some(kept) = self.text.get(text_copied..start) else { continue };
            text.extend([kept, replacement]);
            new.extend(old.get(bytes_copied..offsets.of(start)).ok_or_else(|| unwritable(edit))?);
            new.extend(
                encoding::encode(replacement, self.encoding).ok_or_else(|| unwritable(edit))?,
            );
            (text_copied, bytes_copied) = (end, offsets.of(end));
        }
        text += &self.text[text_copied..];
        new.extend(&old[bytes_copied..]);
        // A stray byte may join with the one that now follows it.
        if let Some(first) = edits.first()
            && self.encoding.decode_without_bom_handling(&new).0 != text
        {
            return Err(unwritable(first).into());
        }
        Ok(Edited { old: old.into(), new })
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> &str {
        let file_name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem)
    }

    /// The line that holds `offset`, counted from 0, and its bytes without the line's end.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let line_end = if self.text.contains('\n') { '\n' } else { '\r' };
            let after_newlines = self.text.match_indices(line_end).map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset) - 1;
        let end = starts.get(line + 1).map_or(self.text.len(), |&next| next as usize - 1);
        (line, starts[line] as usize..end)
    }
}

#[derive(Debug, Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(source);
        FileId(self.0.len() as u32 - 1)
    }

    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.0.get(file.0 as usize)
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.0.len() as u32).map(FileId)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source> + Clone {
        self.0.iter()
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).and_then(|source| source.text.get(span.range())).unwrap_or_default()
    }

    pub fn sheet(&self, file: FileId) -> Option<Sheet<'_>> {
        let source = self.get(file)?;
        Some(Sheet { file, text: &source.text, cells: source.cells.as_ref()? })
    }

    /// The cell that `span` stands in, if it is in a sheet.
    pub fn cell(&self, span: Span) -> Option<(Sheet<'_>, Address)> {
        let sheet = self.sheet(span.file)?;
        Some((sheet, sheet.address_of(span)?))
    }

    /// The file's name, and the line and the character as people count them: from 1. In a workbook
    /// they are the row and the column.
    pub fn position(&self, mut span: Span) -> Option<(&str, usize, usize)> {
        let source = self.get(span.file)?;
        match self.cell(span) {
            Some((sheet, at)) if sheet.cells.tab.is_some() => {
                return Some((&source.name, at.row as usize + 1, at.column as usize + 1));
            }
            // An empty cell is given the span of its row.
            Some((sheet, at)) if span.range().start > source.text.len() => {
                span = sheet.row(at.row).filled().next().map_or(span, |first| first.span);
            }
            _ => {}
        }
        let offset = source.text.floor_char_boundary(span.range().start);
        let (line, bytes) = source.line_at(offset);
        let before = source.text[bytes.start..offset].trim_start_matches('\u{feff}');
        Some((&source.name, line + 1, before.chars().count() + 1))
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.0[file.0 as usize]
    }
}

impl std::ops::IndexMut<FileId> for Sources {
    fn index_mut(&mut self, file: FileId) -> &mut Source {
        &mut self.0[file.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{ISO_2022_JP, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

    use super::*;

    /// The bytes with `new` in the place of each `7`.
    fn edited(bytes: &[u8], encoding: &'static Encoding, new: &str) -> Option<Vec<u8>> {
        let source = Source::decode("a".into(), bytes.into(), encoding);
        let edit = |(at, _)| (FileId(0).span(at..at + 1), new.to_owned());
        let edited =
            source.edited(&Vec::from_iter(source.text.match_indices('7').map(edit))).ok()?;
        assert_eq!(edited.old, bytes);
        Some(edited.new)
    }

    #[test]
    fn an_edit_keeps_every_other_byte() {
        let files: [(_, &[u8], &[u8]); 7] = [
            (UTF_8, b"\xef\xbb\xbf7 \xc3\xa9 7", b"\xef\xbb\xbf12 \xc3\xa9 12"),
            (UTF_8, b"\xce\xf0\xea7\xff\xe9\x80,7\xe9", b"\xce\xf0\xea12\xff\xe9\x80,12\xe9"),
            (WINDOWS_1252, b"\xe9\x80\x817\r\n", b"\xe9\x80\x8112\r\n"),
            // Shift_JIS has two spellings of `\u{2252}`.
            (SHIFT_JIS, b"\x81\xe0\x87\x90\x837", b"\x81\xe0\x87\x90\x8312"),
            (ISO_2022_JP, b"\x1b$B%=\x1b(B,7", b"\x1b$B%=\x1b(B,12"),
            (UTF_16LE, b"\xff\xfe\x00\xd87\0\xe9\0", b"\xff\xfe\x00\xd81\x002\0\xe9\0"),
            (UTF_16BE, b"\xfe\xff\0\xe9\x007", b"\xfe\xff\0\xe9\x001\x002"),
        ];
        for (encoding, old, new) in files {
            assert_eq!(edited(old, encoding, "12").as_deref(), Some(new), "{encoding:?}");
        }
    }

    #[test]
    fn an_edit_is_in_the_files_encoding_or_fails() {
        assert_eq!(edited(b"a7", WINDOWS_1252, "€").unwrap(), b"a\x80");
        assert_eq!(edited(b"a7", WINDOWS_1252, "Орк"), None);
        assert_eq!(edited(b"a7", SHIFT_JIS, "¥"), None, "it would be read as a backslash");
        assert_eq!(edited(b"\x837", SHIFT_JIS, "A"), None, "it would join the stray byte");
    }
}
