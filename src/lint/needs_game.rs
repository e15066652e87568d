//! For a mod that is checked without its game: the names that only the game could define.

use indexmap::IndexMap;

use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, codes};
use crate::eval::Model;

/// Replaces the findings that miss such a name with one note.
pub fn missing_names_as_one_note(mut findings: Vec<Diagnostic>, model: &Model) -> Vec<Diagnostic> {
    let mut names = IndexMap::new();
    for finding in findings.extract_if(.., |finding| finding.missing.is_some()) {
        names.entry(finding.missing.unwrap_or_default()).or_insert(finding.span);
    }
    let Some((_, &first)) = names.first() else { return findings };
    let count = words::count(names.len(), "name");
    let message = format!("the game is taken to define {count}: {}", words::list(names.keys()));
    let mut help = String::from("what depends on them is not computed, and so not checked");
    for name in names.keys().take(limits::DIAGNOSTICS) {
        if let Some(near) = words::nearest(name, model.rules.curves.keys().map(String::as_str)) {
            help += &format!(". Is `{name}` meant to be `{near}`?");
            break;
        }
    }
    let mut note = codes::NEEDS_GAME.note(first, message).help(help);
    for (name, span) in names {
        note = note.label(span, format_args!("`{name}`"));
    }
    findings.push(note);
    findings
}
