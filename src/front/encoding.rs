//! What there is to say of the encoding that a file was read in.

use encoding_rs::{UTF_8, WINDOWS_1252};

use crate::diagnostic::{Diagnostic, FileId, Source, Span, codes};
use crate::syntax::xml::Element;
use crate::syntax::{decode, range_in};

/// The fault of a file that is not UTF-8, for a game that reads nothing else.
pub fn not_utf8(source: &Source, file: FileId, game: &str) -> Option<Diagnostic> {
    if source.encoding == UTF_8 {
        return None;
    }
    let span = if decode::is_utf16(source.encoding) {
        file.start()
    } else {
        first_foreign_character(source, file)?
    };
    let message =
        format!("this file is in {}, and {game} reads only UTF-8", source.encoding.name());
    Some(codes::ENCODING.recoverable(span, message).help("save it as UTF-8"))
}

/// RON cannot declare an encoding, so Windows-1252 is a guess.
pub fn check_ron(source: &Source, file: FileId) -> Option<Diagnostic> {
    if source.encoding != WINDOWS_1252 {
        return None;
    }
    Some(guessed(first_foreign_character(source, file)?).help("save it as UTF-8"))
}

/// Speaks up if the declaration is unknown, or if a value may have been misread. Comments are
/// never read, so their bytes do not matter.
pub fn check_xml(source: &Source, file: FileId, root: Option<&Element>) -> Option<Diagnostic> {
    if decode::is_utf16(source.encoding) {
        return None;
    }
    let label = decode::declared_label(&source.text);
    let label_span = label.map_or(Span::NOWHERE, |it| file.span(range_in(&source.text, it)));
    let label = label.unwrap_or("UTF-8");
    let Some(declared) = decode::encoding_for(label) else {
        return Some(unknown_label(source, label, label_span));
    };
    let diagnostic = if source.encoding == declared {
        if declared == UTF_8 {
            return None;
        }
        let span = first_value_with(root?, source, |it| it == char::REPLACEMENT_CHARACTER)?;
        codes::ENCODING
            .error(span, format_args!("this value has bytes that are not {label}"))
            .help("declare the encoding that the file is saved in")
    } else {
        let span = first_value_with(root?, source, |it| !it.is_ascii())?;
        if source.encoding == UTF_8 {
            let message = format!("this file declares {label}, but is read as the UTF-8 it holds");
            codes::ENCODING.warning(span, message).help("declare `encoding=\"UTF-8\"`")
        } else {
            guessed(span).help("save it as UTF-8, or declare the encoding that it is saved in")
        }
    };
    Some(diagnostic.label(label_span, "declared here"))
}

fn unknown_label(source: &Source, label: &str, span: Span) -> Diagnostic {
    let message = format!("`{label}` is no encoding that levelmod knows");
    // Text in UTF-8 needs no declaration to be read.
    let diagnostic = if source.encoding == UTF_8 {
        codes::ENCODING.recoverable(span, message)
    } else {
        codes::ENCODING.error(span, message)
    };
    diagnostic.help("save the file as UTF-8, and declare `encoding=\"UTF-8\"`")
}

fn guessed(span: Span) -> Diagnostic {
    codes::ENCODING.warning(span, "this file is not UTF-8, so it is read as Windows-1252")
}

fn first_foreign_character(source: &Source, file: FileId) -> Option<Span> {
    let (at, character) =
        source.text.char_indices().find(|&(_, it)| !it.is_ascii() && it != '\u{feff}')?;
    Some(file.span(at..at + character.len_utf8()))
}

/// The first value in or under `element` that is typed with such a character.
fn first_value_with(element: &Element, source: &Source, such: fn(char) -> bool) -> Option<Span> {
    for attribute in &element.attributes {
        if source.text[attribute.value.span.range()].contains(such) {
            return Some(attribute.value.span);
        }
    }
    element.children.iter().find_map(|child| first_value_with(child, source, such))
}
