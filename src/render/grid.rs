//! Aligned columns, for a terminal or as Markdown.

use std::borrow::Cow;
use std::ops::Index;

use super::style::{self, Ink, Style};
use crate::base::words::printable;

const GAP: usize = 2;

#[derive(Clone)]
pub struct Column {
    pub heading: String,
    pub is_text: bool,
    /// All its cells in one text, since a string for each takes eight times the memory.
    text: String,
    ends: Vec<u32>,
}

impl Column {
    pub fn numbers(heading: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::empty(heading, false).with(cells)
    }

    pub fn text(heading: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::empty(heading, true).with(cells)
    }

    pub fn empty(heading: &str, is_text: bool) -> Self {
        Self { heading: printable(heading).into(), is_text, text: String::new(), ends: Vec::new() }
    }

    fn with(mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        cells.into_iter().for_each(|cell| self.push(cell.as_ref()));
        self
    }

    pub fn push(&mut self, cell: &str) {
        self.text += &printable(cell);
        self.ends.push(self.text.len() as u32);
    }

    /// Adds empty cells until it has so many.
    pub fn pad(&mut self, rows: usize) {
        self.ends.resize(rows, self.text.len() as u32);
    }

    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.rows()).map(|row| &self[row])
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// Its one value, if it has only one.
    pub fn constant(&self) -> Option<&str> {
        self.cells().next().filter(|&first| self.cells().all(|cell| cell == first))
    }

    fn width(&self) -> usize {
        self.cells().chain([&*self.heading]).map(style::width).max().unwrap_or(0)
    }

    /// With its heading and its texts cut to the `most` columns. Numbers stay whole.
    fn fitted(&self, most: usize) -> Cow<'_, Self> {
        if self.width() <= most {
            return Cow::Borrowed(self);
        }
        let heading = style::fit(&self.heading, most);
        Cow::Owned(match self.is_text {
            true => Self::text(&heading, self.cells().map(|cell| style::fit(cell, most))),
            false => Self { heading, ..self.clone() },
        })
    }
}

impl Index<usize> for Column {
    type Output = str;

    fn index(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[row] as usize]
    }
}

/// Columns that do not fit the terminal go into further panels, each led by the first key again.
pub fn terminal(keys: &[Column], values: &[Column], style: Style) -> String {
    in_panels(keys, 1, values, style)
}

/// A table for rows that only all their keys tell apart.
pub fn terminal_with_keys_in_each_panel(
    keys: &[Column],
    values: &[Column],
    style: Style,
) -> String {
    in_panels(keys, keys.len(), values, style)
}

fn in_panels(keys: &[Column], repeated: usize, values: &[Column], style: Style) -> String {
    let room = style.columns.unwrap_or(usize::MAX);
    let [keys, values] = [keys, values].map(|columns| {
        Vec::from_iter(columns.iter().map(|column| column.fitted((room / 2).max(8) - GAP)))
    });
    let keys = Vec::from_iter(keys.iter().map(|key| (&**key, key.width())));
    let width_of = |panel: &[(&Column, usize)]| panel.iter().map(|(_, width)| width + GAP).sum();
    let (mut text, mut used, mut panel): (_, usize, _) =
        (String::new(), width_of(&keys), keys.clone());
    for (index, column) in values.iter().enumerate() {
        let width = column.width();
        if index > 0 && used + width > room {
            write_panel(&mut text, &panel, style);
            text.push('\n');
            panel = keys.iter().take(repeated).copied().collect();
            used = width_of(&panel);
        }
        panel.push((column, width));
        used += width + GAP;
    }
    write_panel(&mut text, &panel, style);
    text
}

fn write_panel(text: &mut String, columns: &[(&Column, usize)], style: Style) {
    let line = |cell: &dyn Fn(&Column) -> &str| {
        let padded = columns.iter().map(|&(column, width)| {
            let padding = " ".repeat(width - style::width(cell(column)));
            if column.is_text {
                format!("{}{padding}", cell(column))
            } else {
                format!("{padding}{}", cell(column))
            }
        });
        padded.collect::<Vec<_>>().join(&" ".repeat(GAP)).trim_end().to_owned()
    };
    let headings = Some(line(&|column| &column.heading))
        .filter(|line| !line.is_empty())
        .map(|line| style.paint(Ink::CYAN, line));
    let rows = (0..columns.first().map_or(0, |(column, _)| column.rows()))
        .map(|row| line(&|column| &column[row]));
    text.extend(headings.into_iter().chain(rows).map(|line| line + "\n"));
}

pub fn markdown(columns: &[Column]) -> String {
    let row = |cell: &dyn Fn(&Column) -> String| {
        format!("| {} |\n", columns.iter().map(cell).collect::<Vec<_>>().join(" | "))
    };
    let mut text = row(&|column| markdown_text(&column.heading))
        + &row(&|column| if column.is_text { "---" } else { "---:" }.into());
    for index in 0..columns.first().map_or(0, Column::rows) {
        text += &row(&|column| {
            if column.is_text { markdown_text(&column[index]) } else { column[index].into() }
        });
    }
    text
}

/// `text`, so that it can be no markup, link, mention or table border.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '!' | '$' | '@' | ':' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
