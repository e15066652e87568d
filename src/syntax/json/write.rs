//! Trees as JSON text, spelt as JavaScript spells it.

use std::fmt::Write;

use crate::base::number::Shortest;
use crate::diagnostic::{Sources, Span};
use crate::syntax::{Node, Value};

pub fn to_text(node: &Node) -> String {
    let mut text = String::new();
    push_node(&mut text, node, None, 0);
    text
}

/// A line for each value, for Starbound to read. Numbers keep the spelling of their source,
/// because the game tells `1` from `1.0` and holds whole numbers that a double cannot.
pub fn to_indented_text(node: &Node, sources: &Sources) -> String {
    let mut text = String::new();
    push_node(&mut text, node, Some(sources), 0);
    text
}

/// With `sources`, it is indented.
fn push_node(text: &mut String, node: &Node, sources: Option<&Sources>, depth: usize) {
    let (open, close) = match &node.value {
        Value::Null => return text.push_str("null"),
        Value::Bool(flag) => return text.push_str(if *flag { "true" } else { "false" }),
        Value::Number(number) => return text.push_str(&spell_number(*number, node, sources)),
        Value::Text(string) => return push_string(text, string),
        Value::List(_) => ('[', ']'),
        Value::Object(_) => ('{', '}'),
    };
    let is_indented = sources.is_some();
    let new_line = |text: &mut String, depth: usize| {
        if is_indented && node.children().next().is_some() {
            text.push('\n');
            text.push_str(&"  ".repeat(depth));
        }
    };
    text.push(open);
    let mut keys = node.keys();
    for (index, child) in node.children().enumerate() {
        text.push_str(if index > 0 { "," } else { "" });
        new_line(text, depth + 1);
        if let Some(key) = keys.next() {
            push_string(text, key);
            text.push_str(if is_indented { ": " } else { ":" });
        }
        push_node(text, child, sources, depth + 1);
    }
    new_line(text, depth);
    text.push(close);
}

fn spell_number(number: f64, node: &Node, sources: Option<&Sources>) -> String {
    if !number.is_finite() {
        return "null".into();
    }
    let Some(sources) = sources else { return Shortest(number).to_string() };
    let (written, plain) = (sources.text(node.span), number.to_string());
    match written.parse::<i64>() {
        Ok(whole) => whole.to_string(),
        Err(_) if plain.contains('.') || written.is_empty() && number.abs() < 1e18 => plain,
        Err(_) => plain + ".0",
    }
}

pub fn push_string(text: &mut String, string: &str) {
    text.push('"');
    for character in string.chars() {
        match character {
            '"' => text.push_str("\\\""),
            '\\' => text.push_str("\\\\"),
            '\u{8}' => text.push_str("\\b"),
            '\u{c}' => text.push_str("\\f"),
            '\n' => text.push_str("\\n"),
            '\r' => text.push_str("\\r"),
            '\t' => text.push_str("\\t"),
            ..' ' => _ = write!(text, "\\u{:04x}", u32::from(character)),
            _ => text.push(character),
        }
    }
    text.push('"');
}

/// The edit that adds items at the end of a list or an object, laid out as its first item is.
pub fn appending(
    whole: &Node,
    items: impl IntoIterator<Item = String>,
    sources: &Sources,
) -> (Span, String) {
    let inside = whole.span.range().start + 1;
    let rest = &sources[whole.span.file].text[inside..];
    let gap = &rest[..rest.len() - rest.trim_start().len()];
    let last = whole.children().map(|child| child.span.range().end).max();
    let mut text = String::new();
    for item in items {
        let comma = if last.is_some() || !text.is_empty() { "," } else { "" };
        text += &format!("{comma}{}{item}", if gap.is_empty() { " " } else { gap });
    }
    let end = last.unwrap_or(inside);
    (whole.span.file.span(end..end), text)
}

/// As JavaScript writes it.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 4);
    push_string(&mut quoted, text);
    quoted
}
