//! A rule file's tree as RON, laid out as a person would: on one line where it fits.

use std::fmt::Write;

use super::field_for;
use crate::base::number::Shortest;
use crate::base::words;
use crate::front::native::shape::{self, Item, Scalar, Shape, Xml};
use crate::syntax::{Node, Value};

const WIDTH: usize = 100;
const INDENT: usize = 4;

pub fn write(document: &Node) -> String {
    let mut text = "Rules".to_owned();
    record(document, &shape::RULES).write_broken(&mut text, 0);
    text + "\n"
}

enum Piece {
    Atom(String),
    /// The brackets, and each item with the key that goes before it.
    Group([&'static str; 2], Vec<(String, Piece)>),
}

fn record(node: &Node, shape: &Shape) -> Piece {
    let members = node.as_object().unwrap_or_default();
    let value = |member| match field_for(shape, member).map(|field| &field.xml) {
        Some(Xml::Attribute(shape::Attribute { kind: Scalar::Word(_), .. })) => {
            Piece::Atom(shape::ron_word(member.node.as_text().unwrap_or_default()))
        }
        Some(Xml::Record(_, shape)) => record(&member.node, shape),
        Some(Xml::List(_, kind)) => Piece::Group(
            ["[", "]"],
            member.node.children().map(|it| (String::new(), item(it, *kind))).collect(),
        ),
        Some(Xml::Map(.., kind)) => {
            let entries = member.node.keys().zip(member.node.children());
            Piece::Group(
                ["{ ", " }"],
                entries.map(|(key, it)| (quoted(key) + ": ", item(it, *kind))).collect(),
            )
        }
        _ => plain(&member.node),
    };
    match members {
        [only] if shape.shorthand == Some(&only.key.text) => value(only),
        _ => Piece::Group(
            ["(", ")"],
            members.iter().map(|member| (format!("{}: ", member.key), value(member))).collect(),
        ),
    }
}

fn item(node: &Node, kind: Item) -> Piece {
    match kind {
        Item::Record(shape) => record(node, shape),
        Item::Tuple(_) => {
            Piece::Group(["(", ")"], node.children().map(|it| (String::new(), plain(it))).collect())
        }
        Item::OneOf(_) => plain(node),
    }
}

fn plain(node: &Node) -> Piece {
    match &node.value {
        Value::Bool(flag) => Piece::Atom(flag.to_string()),
        // RON reads a whole number into 128 bits at most; from 1e21 on, this has an exponent.
        Value::Number(number) => Piece::Atom(Shortest(*number).to_string()),
        Value::Text(text) => Piece::Atom(quoted(text)),
        _ => {
            Piece::Group(["[", "]"], node.children().map(|it| (String::new(), plain(it))).collect())
        }
    }
}

fn quoted(text: &str) -> String {
    if text.contains('"') && !text.contains("\"#") && !text.contains(words::is_unprintable) {
        return format!("r#\"{text}\"#");
    }
    format!("\"{}\"", words::printable(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

impl Piece {
    /// Its text on one line, if that is at most `room` long.
    fn flat(&self, room: usize) -> Option<String> {
        let (open, close, items) = match self {
            Self::Atom(atom) => return (atom.chars().count() <= room).then(|| atom.clone()),
            Self::Group([open, close], items) => (open, close, items),
        };
        let mut text = (*open).to_owned();
        for (index, (key, item)) in items.iter().enumerate() {
            text += if index > 0 { ", " } else { "" };
            text += key;
            text += &item.flat(room.checked_sub(text.chars().count())?)?;
        }
        Some(text + close).filter(|text| text.chars().count() <= room)
    }

    fn write(&self, text: &mut String, indent: usize, used: usize) {
        match self.flat(WIDTH.saturating_sub(used + 1)) {
            Some(flat) => *text += &flat,
            None => self.write_broken(text, indent),
        }
    }

    fn write_broken(&self, text: &mut String, indent: usize) {
        let ([open, close], items) = match self {
            Self::Atom(atom) => return *text += atom,
            Self::Group(brackets, items) => (brackets.map(str::trim), items),
        };
        *text += open;
        let inner = indent + INDENT;
        // Numbers and points fill their lines; anything larger gets a line to itself.
        let small: Option<Vec<_>> =
            items.iter().map(|(key, item)| item.flat(24).filter(|_| key.is_empty())).collect();
        let mut used = WIDTH;
        for (index, (key, item)) in items.iter().enumerate() {
            let length = small.as_ref().map_or(WIDTH, |small| small[index].chars().count() + 2);
            if used + length > WIDTH {
                _ = write!(text, "\n{:inner$}{key}", "");
                used = inner + key.chars().count();
            } else {
                text.push(' ');
            }
            item.write(text, inner, if small.is_some() { 0 } else { used });
            text.push(',');
            used += length;
        }
        _ = write!(text, "\n{:indent$}{close}", "");
    }
}
