//! What a terminal can show: its width, and colour.

use std::fmt::Display;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

#[derive(Clone, Copy)]
pub struct Style {
    /// `None` for a file or a pipe, where a table may be as wide as it likes.
    pub columns: Option<usize>,
    pub has_colour: bool,
}

/// The parameters of an ANSI colour sequence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ink(pub &'static str);

impl Ink {
    pub const BOLD: Self = Self("1");
    pub const DIM: Self = Self("2");
    pub const RED: Self = Self("1;31");
    pub const GREEN: Self = Self("32");
    pub const YELLOW: Self = Self("1;33");
    pub const CYAN: Self = Self("36");
}

impl Style {
    pub const PLAIN: Self = Self { columns: None, has_colour: false };

    /// The width to which prose and charts are laid out.
    pub fn width(self) -> usize {
        self.columns.unwrap_or(80).clamp(30, 200)
    }

    pub fn paint(self, ink: Ink, text: impl Display) -> String {
        if self.has_colour { format!("\x1b[{}m{text}\x1b[0m", ink.0) } else { text.to_string() }
    }

    /// Joins `pieces` with spaces into lines that fit, each after the first with `indent` in front.
    pub fn flow(
        self,
        first: &str,
        indent: &str,
        pieces: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> String {
        let (mut text, mut used, mut is_line_start) = (first.to_owned(), width(first), true);
        for piece in pieces {
            let piece = piece.as_ref();
            if !is_line_start {
                let fits = used + 1 + width(piece) <= self.width();
                text += if fits { " " } else { "\n" };
                text += if fits { "" } else { indent };
                used = if fits { used + 1 } else { width(indent) };
            }
            text += piece;
            (used, is_line_start) = (used + width(piece), false);
        }
        text
    }
}

/// How many columns `text` takes, less its colour sequences.
pub fn width(text: &str) -> usize {
    let mut runs = text.split('\x1b');
    let plain = runs.next().map_or(0, UnicodeWidthStr::width);
    plain + runs.map(|run| run.split_once('m').map_or(0, |(_, shown)| shown.width())).sum::<usize>()
}

/// `text`, without its middle if it is wider than `most` columns.
pub fn fit(text: &str, most: usize) -> String {
    fn take(characters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        let fits = |character: &char| {
            room.checked_sub(character.width().unwrap_or(0)).map(|left| room = left).is_some()
        };
        characters.take_while(fits).collect()
    }
    if text.width() <= most {
        return text.into();
    }
    let (head, tail) =
        (take(text.chars(), most / 2), take(text.chars().rev(), most.saturating_sub(1) / 2));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}
