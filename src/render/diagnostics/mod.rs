//! Diagnostics for people, for programs and for GitHub.

mod excerpt;

use serde_json::{Map, Value, json};

use super::data::json_document;
use super::style::{Ink, Style};
use crate::base::limits;
use crate::base::words::{self, printable, shorten};
use crate::diagnostic::{Diagnostic, Fix, Severity, Sources, Span};

/// A message quotes names from the file, which may be of any length.
const LONGEST_MESSAGE: usize = 1200;

pub fn human(diagnostic: &Diagnostic, sources: &Sources, style: Style) -> String {
    let Diagnostic { severity, code, message, help, .. } = diagnostic;
    let mut text = heading(*severity, &format!("[{}]", code.name), message, style);
    text += &excerpt::draw(diagnostic, sources, style);
    text + &help.as_deref().map(|help| advice(help, style)).unwrap_or_default()
}

pub fn advice(help: &str, style: Style) -> String {
    prose(&format!("  {} ", style.paint(Ink::CYAN, "help:")), "        ", help, style)
}

/// `error[code]: message`, or a remark with no code and no place.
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
    let text = printable(&shorten(text, LONGEST_MESSAGE)).into_owned();
    let lines = if style.columns.is_some() {
        style.flow(first, indent, text.split(' '))
    } else {
        format!("{first}{text}")
    };
    lines + "\n"
}

/// "1 error, 2 warnings".
pub fn tally(diagnostics: &[Diagnostic]) -> String {
    let count = |severity: Severity| {
        let count = diagnostics.iter().filter(|it| it.severity == severity).count();
        (count > 0).then(|| words::count(count, &severity.to_string()))
    };
    let counts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter_map(count)
        .collect();
    if counts.is_empty() { "no faults found".into() } else { counts.join(", ") }
}

/// Adds `file`, `line` and `column` to an object.
fn placed(mut object: Value, span: Span, sources: &Sources) -> Value {
    let (file, line, column) =
        sources.place(span).map_or(("", 1, 1), |it| (it.file, it.line, it.column));
    (object["file"], object["line"], object["column"]) = (file.into(), line.into(), column.into());
    object
}

pub fn json(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let fix = |Fix { edits, safe }: &Fix| {
        let edit = |(span, text): &(Span, String)| {
            placed(json!({"old": sources.text(*span), "new": text}), *span, sources)
        };
        json!({"safe": safe, "edits": edits.iter().take(limits::DIAGNOSTICS).map(edit).collect::<Value>()})
    };
    let object = |diagnostic: &Diagnostic| {
        let Diagnostic { severity, code, message, help, span, labels, .. } = diagnostic;
        let mut object = Map::new();
        object.insert("severity".into(), severity.to_string().into());
        object.insert("code".into(), code.name.into());
        object.insert("message".into(), shorten(message, LONGEST_MESSAGE).into());
        object.extend(
            help.as_deref().map(|help| ("help".into(), shorten(help, LONGEST_MESSAGE).into())),
        );
        let mut object = placed(object.into(), *span, sources);
        object["labels"] = labels
            .iter()
            .map(|label| placed(json!({"message": label.message}), label.span, sources))
            .collect();
        diagnostic.fix.iter().for_each(|own| object["fix"] = fix(own));
        object
    };
    json_document(&json!({"diagnostics": diagnostics.iter().map(object).collect::<Value>()}))
}

/// A workflow command, which GitHub Actions shows on the line of a pull request.
pub fn github(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let data = |text: &str| printable(&shorten(text, LONGEST_MESSAGE)).replace('%', "%25");
    let kind = if diagnostic.severity == Severity::Note {
        "notice".into()
    } else {
        diagnostic.severity.to_string()
    };
    let place = sources.place(diagnostic.span).map(|place| {
        let file =
            data(place.file.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
        format!("file={file},line={},col={},", place.line, place.column)
    });
    let help = diagnostic
        .help
        .as_deref()
        .map(|help| format!("%0Ahelp: {}", data(help)))
        .unwrap_or_default();
    format!(
        "::{kind} {}title={}::{}{help}\n",
        place.unwrap_or_default(),
        diagnostic.code.name,
        data(&diagnostic.message)
    )
}
