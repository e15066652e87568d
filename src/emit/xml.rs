//! A rule file's tree as XML.

use std::fmt::Write;

use super::{field_for, holds};
use crate::base::number::Shortest;
use crate::base::words;
use crate::front::native::shape::{self, Item, Shape, Xml};
use crate::syntax::{Node, Value};

/// A name or other text with a character that XML 1.0 has no way to write.
pub struct Unwritable {
    pub text: String,
    pub character: char,
}

pub fn write(document: &Node) -> Result<String, Unwritable> {
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    Element::new("rules").record(document, &shape::RULES).write(&mut text, 0)?;
    Ok(text)
}

struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Element>,
}

impl Element {
    fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), children: Vec::new() }
    }

    fn with(mut self, key: &'static str, value: String) -> Self {
        self.attributes.push((key, value));
        self
    }

    fn record(mut self, node: &Node, shape: &Shape) -> Self {
        for member in node.as_object().unwrap_or_default() {
            let (Some(field), node) = (field_for(shape, member), &member.node) else { continue };
            match field.xml {
                Xml::Attribute(attribute) => self.attributes.push((attribute.name, scalar(node))),
                Xml::Names(name) => match node.as_list().unwrap_or_default() {
                    [] => self.attributes.push((name, String::new())),
                    [only] if only.as_text() != Some("") => {
                        self.attributes.push((name, scalar(only)))
                    }
                    names => self
                        .children
                        .extend(names.iter().map(|it| Self::new(name).with("name", scalar(it)))),
                },
                Xml::Record(name, shape) => self.children.push(Self::new(name).record(node, shape)),
                Xml::List(name, kind) => {
                    self.children.extend(node.children().map(|it| Self::new(name).item(it, kind)))
                }
                Xml::Map(name, by, kind) => {
                    let entries = node.keys().zip(node.children());
                    self.children.extend(
                        entries
                            .map(|(key, it)| Self::new(name).with(by, key.into()).item(it, kind)),
                    );
                }
            }
        }
        self
    }

    fn item(mut self, node: &Node, kind: Item) -> Self {
        match kind {
            Item::Record(shape) => return self.record(node, shape),
            Item::Tuple(parts) => self
                .attributes
                .extend(parts.iter().map(|part| part.name).zip(node.children().map(scalar))),
            Item::OneOf(choices) => {
                self.attributes.extend(
                    choices
                        .iter()
                        .find(|it| holds(it.kind, &node.value))
                        .map(|it| (it.name, scalar(node))),
                );
            }
        }
        self
    }

    fn write(&self, text: &mut String, indent: usize) -> Result<(), Unwritable> {
        _ = write!(text, "{:indent$}<{}", "", self.name);
        for (key, value) in &self.attributes {
            _ = write!(text, " {key}=\"{}\"", escape(value)?);
        }
        if self.children.is_empty() {
            *text += "/>\n";
            return Ok(());
        }
        *text += ">\n";
        for child in &self.children {
            child.write(text, indent + 2)?;
        }
        _ = writeln!(text, "{:indent$}</{}>", "", self.name);
        Ok(())
    }
}

fn scalar(node: &Node) -> String {
    match &node.value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => Shortest(*number).to_string(),
        Value::Text(text) => text.clone(),
        _ => node.children().map(scalar).collect::<Vec<_>>().join(" "),
    }
}

/// Leaves `'` and `>` alone, since formulas are full of them.
fn escape(value: &str) -> Result<String, Unwritable> {
    let mut escaped = String::with_capacity(value.len());
    for character in value.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '"' => escaped += "&quot;",
            _ if !is_xml_character(character) => {
                return Err(Unwritable { text: value.into(), character });
            }
            _ if words::is_unprintable(character) => {
                _ = write!(escaped, "&#{};", u32::from(character))
            }
            _ => escaped.push(character),
        }
    }
    Ok(escaped)
}

/// XML 1.0 bars all others, even as references.
fn is_xml_character(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}
