//! What a terminal can show: its width, and colour.

use std::fmt::Display;

use anstyle::AnsiColor;
use itertools::Itertools;
use textwrap::core::Word;
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

#[derive(Clone, Copy)]
pub struct Style {
    /// `None` for a file or a pipe, where a table may be as wide as it likes.
    pub columns: Option<usize>,
    pub has_colour: bool,
}

/// The colour and weight of text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ink(anstyle::Style);

impl Ink {
    pub const BOLD: Self = Self(anstyle::Style::new().bold());
    pub const DIM: Self = Self(anstyle::Style::new().dimmed());
    pub const RED: Self = Self(AnsiColor::Red.on_default().bold());
    pub const GREEN: Self = Self::of(AnsiColor::Green);
    pub const YELLOW: Self = Self(AnsiColor::Yellow.on_default().bold());
    pub const CYAN: Self = Self::of(AnsiColor::Cyan);

    pub const fn of(colour: AnsiColor) -> Self {
        Self(colour.on_default())
    }
}

impl Style {
    pub const PLAIN: Self = Self { columns: None, has_colour: false };

    /// The width to which prose and charts are laid out.
    pub fn width(self) -> usize {
        self.columns.unwrap_or(80).clamp(30, 200)
    }

    pub fn paint(self, Ink(ink): Ink, text: impl Display) -> String {
        if self.has_colour { format!("{ink}{text}{ink:#}") } else { text.to_string() }
    }

    /// Joins `pieces` with spaces into lines that fit, each after the first with `indent` in front.
    pub fn flow(
        self,
        first: &str,
        indent: &str,
        pieces: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> String {
        let pieces = Vec::from_iter(pieces);
        let words = Vec::from_iter(pieces.iter().map(|piece| unbroken(piece.as_ref())));
        let room = [first, indent].map(|lead| self.width() as f64 - width(lead) as f64);
        let mut lines = Vec::new();
        for line in wrap_first_fit(&words, &room) {
            lines.push(line.iter().map(|word| word.word).join(" "));
        }
        first.to_owned() + &lines.join(&format!("\n{indent}"))
    }
}

/// A piece such as `hp 120` stays on one line, though it holds a space.
fn unbroken(piece: &str) -> Word<'_> {
    Word { word: piece, whitespace: " ", penalty: "", width: width(piece) }
}

/// How many columns `text` takes, less its colour sequences.
pub fn width(text: &str) -> usize {
    // textwrap's own measure adds up characters, which is wrong for joined emoji.
    console::measure_text_width(text)
}

/// `text`, without its middle if it is wider than `most` columns.
pub fn fit(text: &str, most: usize) -> String {
    if text.width() <= most {
        return text.into();
    }
    let head = bytes_that_fit(text.chars(), most / 2);
    let tail = bytes_that_fit(text.chars().rev(), most.saturating_sub(1) / 2);
    format!("{}…{}", &text[..head], &text[text.len() - tail..])
}

fn bytes_that_fit(characters: impl Iterator<Item = char>, room: usize) -> usize {
    let (mut bytes, mut columns) = (0, 0);
    for character in characters {
        columns += character.width().unwrap_or(0);
        if columns > room {
            break;
        }
        bytes += character.len_utf8();
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::{Ink, Style, fit, width};

    const NARROW: Style = Style { columns: Some(30), has_colour: true };

    #[test]
    fn colour_takes_no_room_and_a_joined_emoji_takes_two_columns() {
        assert_eq!(NARROW.paint(Ink::CYAN, "剣"), "\x1b[36m剣\x1b[0m");
        assert_eq!(width(&NARROW.paint(Ink::RED, "剣a")), 3);
        let mage = "🧙\u{200d}♀\u{fe0f}";
        assert_eq!(width(mage), 2);
        assert_eq!(textwrap::core::display_width(mage), 3);
    }

    #[test]
    fn a_line_fills_to_the_last_column_and_no_piece_is_broken() {
        let long = "x".repeat(40);
        let pieces = ["strength 10,", "agility 100,", "hp 120,", &long, "end"];
        assert_eq!(
            NARROW.flow("all: ", "  ", pieces),
            format!("all: strength 10, agility 100,\n  hp 120,\n  {long}\n  end")
        );
    }

    #[test]
    fn a_long_name_loses_its_middle() {
        assert_eq!(fit("abcdefgh", 8), "abcdefgh");
        assert_eq!(fit("abcdefgh", 6), "abc…gh");
        assert_eq!(fit("一二三四五", 7), "一…五");
    }
}
