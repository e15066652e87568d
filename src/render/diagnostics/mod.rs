//! Diagnostics for people, for GitHub, and as SARIF.

mod excerpt;
mod row;
pub mod sarif;

use super::style::{Ink, Style};
use crate::analysis::Finding;
use crate::base::words::{self, printable, shorten};
use crate::diagnostic::{Diagnostic, Severity, Sources, Span};

const MOST_LABELS: usize = 12;

/// A location to draw. All but the diagnostic's own have a label.
type Mark<'a> = (Span, Option<&'a str>);

pub fn human(diagnostic: &Diagnostic, sources: &Sources, style: Style) -> String {
    let Diagnostic { severity, code, message, .. } = diagnostic;
    let help = diagnostic.help_in(sources);
    let mut text = heading(*severity, &format!("[{}]", code.name), message, style);
    let labels = diagnostic.labels.iter().take(MOST_LABELS).map(|it| (it.span, Some(&*it.message)));
    let marks = [(diagnostic.span, None)].into_iter().chain(labels);
    let (in_cells, in_lines): (Vec<_>, Vec<_>) =
        marks.partition(|&(span, _)| sources.cell(span).is_some());
    let mut drawings =
        [excerpt::draw(&in_lines, sources, style), row::draw(&in_cells, sources, style)];
    if sources.cell(diagnostic.span).is_some() {
        drawings.reverse();
    }
    text.extend(drawings);
    if let more @ 1.. = diagnostic.labels.len().saturating_sub(MOST_LABELS) {
        text += &format!("  and {}\n", words::count(more, "more place"));
    }
    text + &help.as_deref().map(|help| advice(help, style)).unwrap_or_default()
}

pub fn advice(help: &str, style: Style) -> String {
    prose(&format!("  {} ", style.paint(Ink::CYAN, "help:")), "        ", help, style)
}

/// `error[code]: message`, or a remark with no code and no location.
pub fn heading(severity: Severity, code: &str, message: &str, style: Style) -> String {
    let ink = match severity {
        Severity::Error => Ink::RED,
        Severity::Warning => Ink::YELLOW,
        Severity::Note => Ink::CYAN,
    };
    prose(
        &format!("{}: ", style.paint(ink, format_args!("{severity}{code}"))),
        "  ",
        message,
        style,
    )
}

/// In a log, a message stays on one line so that it can be searched for.
fn prose(first: &str, indent: &str, text: &str, style: Style) -> String {
    let text = printable(&shorten(text, Finding::LONGEST_MESSAGE)).into_owned();
    let lines = if style.columns.is_some() {
        style.flow(first, indent, text.split(' '))
    } else {
        format!("{first}{text}")
    };
    lines + "\n"
}

/// "1 error, 2 warnings", of findings that are not folded.
pub fn tally(diagnostics: &[Diagnostic]) -> String {
    let count = |severity: Severity| {
        let count =
            diagnostics.iter().filter(|it| it.severity == severity).map(Diagnostic::count).sum();
        (count > 0).then(|| words::count(count, &severity.to_string()))
    };
    let counts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter_map(count)
        .collect();
    if counts.is_empty() { "no findings".into() } else { counts.join(", ") }
}

/// A workflow command, which GitHub Actions shows on the line of a pull request.
pub fn github(finding: &Finding) -> String {
    let Finding { severity, code, message, help, location, .. } = finding;
    let data = |text: &str| printable(text).replace('%', "%25");
    let mut command = match severity {
        Severity::Note => "::notice ".into(),
        _ => format!("::{severity} "),
    };
    if location.is_known() {
        let file =
            data(location.file.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
        command += &format!("file={file},line={},col={},", location.line, location.column);
    }
    let cell = location.cell.as_ref().map(|cell| format!("{cell}: ")).unwrap_or_default();
    command += &format!("title={code}::{}{}", data(&cell), data(message));
    if let Some(help) = help {
        command += &format!("%0Ahelp: {}", data(help));
    }
    command + "\n"
}
