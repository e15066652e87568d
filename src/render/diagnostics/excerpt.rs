//! The lines that a diagnostic points at, drawn by miette.
//!
//! miette would scan the whole file for each label, print a line however long, and pass control
//! characters through. So it is handed only clipped and cleaned excerpts.

use std::fmt;
use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents,
};

use super::Mark;
use crate::base::words::{is_unprintable, printable, shorten};
use crate::diagnostic::{Source, Sources, Span};
use crate::render::style::Style;

/// What the line numbers and their border take.
const MARGIN: usize = 10;
const MOST_SHARED_BYTES: usize = 20_000;

pub fn draw(marks: &[Mark], sources: &Sources, style: Style) -> String {
    let room = style.columns.map_or(120, |_| style.width() - MARGIN);

    let mut excerpts: Vec<Excerpt> = Vec::new();
    for &(span, message) in marks {
        let Some(source) = sources.get(span.file) else { continue };
        if let Some(tab) = source.cells.as_ref().and_then(|cells| cells.tab.as_ref()) {
            return format!("  --> {}, tab {}\n", printable(&source.name), printable(tab));
        }
        if source.text.trim().is_empty() {
            return format!("  --> {}\n", printable(&source.name));
        }
        let (marked, line) = first_line_of(span, source);
        let is_whole = line.len() <= room;
        let message = message.map(|message| printable(&shorten(message, 100)).into_owned());
        // Only whole lines that lie near each other share a drawing.
        let is_near = |it: &&mut Excerpt| {
            it.shown.end.max(line.end) - it.shown.start.min(line.start) < MOST_SHARED_BYTES
        };
        match excerpts
            .iter_mut()
            .filter(|it| std::ptr::eq(it.source, source) && it.is_whole && is_whole)
            .find(is_near)
        {
            Some(excerpt) => {
                excerpt.shown =
                    excerpt.shown.start.min(line.start)..excerpt.shown.end.max(line.end);
                excerpt.labels.push(LabeledSpan::new_with_span(message, marked));
            }
            None => {
                let start = if is_whole {
                    line.start
                } else {
                    window_start(&source.text, &line, &marked, room)
                };
                let shown = start..source.text.floor_char_boundary((start + room).min(line.end));
                let labels = vec![LabeledSpan::new_primary_with_span(
                    message,
                    marked.start..marked.end.min(shown.end),
                )];
                excerpts.push(Excerpt { source, shown, text: String::new(), labels, is_whole });
            }
        }
    }
    excerpts
        .iter_mut()
        .for_each(|excerpt| excerpt.text = cleaned(&excerpt.source.text[excerpt.shown.clone()]));
    let theme = if style.has_colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .with_links(false)
        .tab_width(2);
    let drawing = |excerpt: &Excerpt| {
        let mut drawn = String::new();
        _ = handler.render_report(&mut drawn, excerpt);
        // miette's own heading stands before the first corner.
        drawn
            .lines()
            .skip_while(|line| !line.contains('╭'))
            .map(|line| format!("{}\n", line.trim_end()))
            .collect::<String>()
    };
    excerpts.iter().map(drawing).collect()
}

/// The part of `span` that is on its first line, at least a character wide, and that line.
fn first_line_of(span: Span, source: &Source) -> (Range<usize>, Range<usize>) {
    let text = source.text.trim_end();
    let start = text.floor_char_boundary(span.range().start.min(text.len().saturating_sub(1)));
    let (_, line) = source.line_at(start);
    (start..text.ceil_char_boundary(span.range().end.max(start + 1)).min(line.end).max(start), line)
}

/// Where to start showing a line that is too long: after its indentation if that is enough.
fn window_start(text: &str, line: &Range<usize>, marked: &Range<usize>, room: usize) -> usize {
    let code = (line.end - text[line.clone()].trim_start().len()).min(marked.start);
    let earliest_to_fit = (marked.end + room / 8).min(line.end).saturating_sub(room);
    text.ceil_char_boundary(earliest_to_fit.min(marked.start.saturating_sub(room / 8)).max(code))
}

#[derive(Debug)]
struct Excerpt<'a> {
    source: &'a Source,
    /// The bytes that may be shown, and their cleaned text.
    shown: Range<usize>,
    text: String,
    labels: Vec<LabeledSpan>,
    is_whole: bool,
}

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Excerpt<'_> {}

impl miette::Diagnostic for Excerpt<'_> {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl SourceCode for Excerpt<'_> {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, first) = self.source.line_at(span.offset());
        let (last_line, last) = self.source.line_at(span.offset() + span.len());
        let lines = first.start.max(self.shown.start)..last.end.min(self.shown.end);
        let text = self.text.get(lines.start - self.shown.start..lines.end - self.shown.start);
        let before = self.source.text.get(first.start..span.offset());
        let (text, before) = text.zip(before).ok_or(MietteError::OutOfBounds)?;
        let (name, column) = (
            printable(&self.source.name).into(),
            before.trim_start_matches('\u{feff}').chars().count(),
        );
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            text.as_bytes(),
            lines.into(),
            line,
            column,
            last_line - line + 1,
        )))
    }
}

/// The text with a stand-in of the same length for each character that a terminal would act on.
fn cleaned(text: &str) -> String {
    let stand_in = |character: char| match character {
        '\n' | '\t' => character,
        '\r' => ' ',
        _ if is_unprintable(character) => ['?', '¿', '\u{fffd}'][character.len_utf8() - 1],
        _ => character,
    };
    text.chars().map(stand_in).collect()
}
