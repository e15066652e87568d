//! Text in which `{Heading}` stands for a row's cell.

use itertools::Itertools;

use super::decimal::is_number;
use super::entry::{is_pattern, split_pattern};
use super::table::SheetTable;
use crate::diagnostic::cells::{Cell, Row};
use crate::diagnostic::{Diagnostic, Name, Report, Span, codes};

const LIST_SEPARATORS: [char; 7] = [',', ';', '|', '\n', '，', '；', '、'];

pub struct Pattern<'a> {
    /// Each run of plain text, and the column after it.
    parts: Vec<(&'a str, Option<u32>)>,
    span: Span,
}

impl<'p> Pattern<'p> {
    pub fn new(Name { text, span }: &'p Name, table: &SheetTable, report: &mut Report) -> Self {
        let mut parts = Vec::new();
        for (text, heading) in split_pattern(text) {
            parts.push((text, heading.and_then(|it| table.column(&Name::new(it, *span), report))));
        }
        Self { parts, span: *span }
    }

    /// For a row's name, which may be a heading alone.
    pub fn of_name(name: &'p Name, table: &SheetTable, report: &mut Report) -> Self {
        if is_pattern(&name.text) {
            return Self::new(name, table, report);
        }
        Self { parts: vec![("", table.column(name, report))], span: name.span }
    }

    /// The name that these cells give, one for each of its columns, at the first that is filled.
    pub fn name(&self, cells: &[Cell]) -> Option<Name> {
        let first = cells.iter().find(|cell| !cell.text.is_empty())?;
        let (mut name, mut cells) = (String::new(), cells.iter());
        for &(text, column) in &self.parts {
            let cell = column.and_then(|_| cells.next()).map(|cell| &*cell.text);
            // An empty cell takes the space before it along.
            name.extend([
                if cell == Some("") { text.trim_end() } else { text },
                cell.unwrap_or(""),
            ]);
        }
        Some(Name::new(name.trim(), first.span))
    }

    /// Those that it reads.
    pub fn columns(&self) -> impl Iterator<Item = u32> {
        self.parts.iter().filter_map(|&(_, read)| read)
    }

    /// The tags for a row. A pattern that reads one cell gives a tag for each item of a list there.
    pub fn tags<'a>(&self, table: &SheetTable<'a>, row: Row<'a>) -> Vec<String> {
        let Ok(column) = self.columns().exactly_one() else {
            return Vec::from_iter(self.fill(table, row).map(|tag| tag.text));
        };
        let cell = table.cell(row, column);
        let separators: &[_] = if is_number(&cell) { &[] } else { &LIST_SEPARATORS };
        let items = cell.text.split(separators).map(str::trim).filter(|item| !item.is_empty());
        let tag = |item| {
            self.parts.iter().flat_map(|&(text, read)| [text, read.map_or("", |_| item)]).collect()
        };
        items.map(tag).collect()
    }

    /// The text for a row, with the span of its first cell. The error is a cell that is empty.
    pub fn fill<'a>(&self, table: &SheetTable<'a>, row: Row<'a>) -> Result<Name, Span> {
        let mut filled = Name::default();
        for &(text, column) in &self.parts {
            filled.text += text;
            if let Some(cell) = column.map(|column| table.cell(row, column)) {
                if cell.text.is_empty() {
                    return Err(cell.span);
                }
                filled.text += &cell.text;
                filled.span = filled.span.or(cell.span);
            }
        }
        filled.span = filled.span.or(self.span);
        Ok(filled)
    }
}

/// A warning for each word of a column that only one row has, and that is one slip from a commoner word.
pub fn mistyped_tags<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Vec<Diagnostic> {
    const SHORTEST: usize = 4;
    // With more, they are names and no kinds.
    const MOST_WORDS: usize = 500;
    let mut spans = indexmap::IndexMap::<_, Vec<_>>::new();
    for cell in cells {
        for word in cell
            .text
            .split(&LIST_SEPARATORS)
            .map(str::trim)
            .filter(|it| it.chars().count() >= SHORTEST)
        {
            spans.entry(word.to_owned()).or_default().push(cell.span);
        }
    }
    // Another letter or a digit makes another word, as in `ring` and `king`, or `tier1` and `tier12`.
    let is_slip = |a: &str, b: &str| {
        let words = a.split([' ', '_', '-']).zip_longest(b.split([' ', '_', '-']));
        let unlike = words.map(|it| it.or("", "")).filter(|(a, b)| a != b).exactly_one();
        let Some((a, b)) = unlike.ok().filter(|(a, _)| a.chars().count() >= SHORTEST) else {
            return false;
        };
        let is_swap = a.chars().sorted().eq(b.chars().sorted());
        let is_plain = |word: &str| word.chars().all(char::is_alphabetic);
        let differs_inside = a.len() != b.len() && !a.ends_with(b) && !b.ends_with(a);
        is_plain(a) && is_plain(b) && strsim::osa_distance(a, b) == 1 && (is_swap || differs_inside)
    };
    let mut warnings = Vec::new();
    for (word, own) in spans.iter().filter(|(_, own)| own.len() == 1 && spans.len() <= MOST_WORDS) {
        if let Some((usual, others)) =
            spans.iter().find(|(other, rows)| rows.len() > 1 && is_slip(word, other))
        {
            let message =
                format!("only this row has the tag `{word}`, and {} have `{usual}`", others.len());
            warnings.push(
                codes::LOOK_ALIKE
                    .warning(own[0], message)
                    .help(format_args!("did you mean `{usual}`?")),
            );
        }
    }
    warnings
}
