//! RON to a tree.
//!
//! `ron` splits each list, map or struct into raw slices of the file, and each slice is then read
//! in turn. A slice's address gives its span.

use std::borrow::Cow;
use std::fmt;

use ron::value::RawValue;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Member, Node, Value, decode, range_in};
use crate::base::{limits, number, words};
use crate::diagnostic::{Diagnostic, FileId, Name, Span, codes, past_limit};

type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn parse(text: &str, file: FileId) -> Parsed<Node> {
    // `ron` ends a comment only at a line feed, and would take in what follows a lone return.
    let has_lone_return = text.split("\r\n").any(|line| line.contains('\r'));
    let text = &*if has_lone_return { Cow::from(text.replace('\r', "\n")) } else { text.into() };
    let mut reader = Reader { text, file, nodes: 0 };
    let body = &text[decode::mark_length(text)..];
    let root: &RawValue = ron::from_str(body).map_err(|error| reader.syntax_error(body, &error))?;
    reader.node(root.trim().get_ron())
}

struct Reader<'a> {
    text: &'a str,
    file: FileId,
    nodes: usize,
}

impl<'a> Reader<'a> {
    fn node(&mut self, piece: &'a str) -> Parsed<Node> {
        let span = self.span(piece);
        self.nodes += 1;
        if self.nodes > limits::NODES {
            return Err(past_limit(span, limits::NODES, "values in a file").into());
        }
        let after_name = piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let value = match piece.as_bytes() {
            [b'"', ..] | [b'r', b'"' | b'#', ..] => Value::Text(self.read(piece)?),
            [b'[', ..] => self.split(piece, Split::List)?,
            [b'{', ..] => self.split(piece, Split::Map)?,
            [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => self.number(piece)?,
            b"true" | b"false" => Value::Bool(piece == "true"),
            _ if after_name.is_empty() => Value::Text(piece.into()),
            _ if piece.starts_with("Some") => return self.node(self.option(piece)?),
            // A struct's name, as in `Rules(`, says nothing that its place does not.
            [.., b')'] if is_struct(after_name) => self.split(after_name, Split::Struct)?,
            [.., b')'] => self.split(after_name, Split::Tuple)?,
            _ => return Err(self.refusal(piece, "text goes in double quotes")),
        };
        Ok(Node::new(value, span))
    }

    fn option(&self, piece: &'a str) -> Parsed<&'a str> {
        let inner: Option<&RawValue> = self.read(piece)?;
        Ok(inner.map_or("None", |inner| inner.trim().get_ron()))
    }

    fn number(&self, piece: &'a str) -> Parsed<Value> {
        if let [b'0', b'0'..=b'9', ..] = piece.as_bytes() {
            return Err(self.refusal(
                piece,
                "write a number with no zero in front, and no thousands separator",
            ));
        }
        number::parse(&piece.replace('_', ""))
            .map(Value::Number)
            .ok_or_else(|| self.refusal(piece, "write a finite decimal number"))
    }

    fn split(&mut self, piece: &'a str, split: Split) -> Parsed<Value> {
        let parts = ron::Options::default().from_str_seed(piece, split);
        let parts = parts.map_err(|error| self.syntax_error(piece, &error))?;
        if matches!(split, Split::List | Split::Tuple) {
            let items = parts.into_iter().map(|(_, item)| self.node(item));
            return Ok(Value::List(items.collect::<Parsed<_>>()?));
        }
        let member = |(key, value): (&'a str, &'a str)| {
            let text: String = if key.ends_with(['"', '#']) { self.read(key)? } else { key.into() };
            Ok(Member { key: Name::new(text, self.span(key)), node: self.node(value)? })
        };
        Ok(Value::Object(parts.into_iter().map(member).collect::<Parsed<_>>()?))
    }

    fn read<T: Deserialize<'a>>(&self, piece: &'a str) -> Parsed<T> {
        ron::from_str(piece).map_err(|error| self.syntax_error(piece, &error))
    }

    fn refusal(&self, piece: &str, help: &str) -> Box<Diagnostic> {
        let message = format!("`{}` is no value of a rule file", words::shorten(piece, 40));
        codes::RON_SYNTAX.error(self.span(piece), message).help(help).into()
    }

    fn syntax_error(&self, piece: &str, error: &ron::error::SpannedError) -> Box<Diagnostic> {
        let end = error.span.end;
        let line_start: usize = piece.split_inclusive('\n').take(end.line - 1).map(str::len).sum();
        let line = &piece[line_start..];
        let rest =
            line.char_indices().nth(end.col - 1).map_or(&line[line.len()..], |(at, _)| &line[at..]);
        let span = self.span(&rest[..rest.ceil_char_boundary(1)]);
        if error.code == ron::Error::ExceededRecursionLimit {
            return past_limit(span, limits::NESTING, "nested brackets").into();
        }
        let before = piece[..piece.len() - rest.len()].trim_end();
        let after_comma = before.trim_end_matches(|digit: char| digit.is_ascii_digit());
        let help = match rest.chars().next() {
            _ if before.is_empty() && rest.is_empty() => {
                "the file is empty; `levelmod init` writes one to start from"
            }
            _ if after_comma.len() < before.len() && after_comma.ends_with(',') => {
                "write decimals with a point, and no thousands separators"
            }
            _ if error.code == ron::Error::ExpectedChar => "text goes in straight double quotes",
            None => "the file ends early: look for a bracket or a quote that is never closed",
            Some('+' | '*' | '/' | '^' | '%' | '-' | '.') => {
                "formulas, percentages and level ranges go in double quotes"
            }
            Some('“' | '”' | '\'') => "text goes in straight double quotes",
            _ => "look for a missing comma, colon, quote or bracket at or just before this place",
        };
        let mut message = error.code.to_string();
        if let Some(initial) = message.get_mut(..1) {
            initial.make_ascii_lowercase();
        }
        codes::RON_SYNTAX.error(span, message).help(help).into()
    }

    fn span(&self, piece: &str) -> Span {
        self.file.span(range_in(self.text, piece))
    }
}

/// Whether what is in these parentheses has field names, or is nothing at all.
fn is_struct(parenthesized: &str) -> bool {
    let inside = skip_blanks(skip_blanks(parenthesized).get(1..).unwrap_or_default());
    let after_name = inside.trim_start_matches(|c: char| c.is_alphanumeric() || "_#".contains(c));
    inside.starts_with(')') || skip_blanks(after_name).starts_with(':')
}

/// `text`, from its first character that is neither blank nor in a comment.
pub fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text.split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// Reads one level of brackets as raw keys and values. The keys of a list are empty.
#[derive(Clone, Copy)]
enum Split {
    List,
    Tuple,
    Map,
    Struct,
}

impl<'de> DeserializeSeed<'de> for Split {
    type Value = Vec<(&'de str, &'de str)>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        match self {
            Self::List => deserializer.deserialize_seq(self),
            Self::Tuple => deserializer.deserialize_tuple(0, self),
            Self::Map => deserializer.deserialize_map(self),
            Self::Struct => deserializer.deserialize_struct("", &[], self),
        }
    }
}

impl<'de> Visitor<'de> for Split {
    type Value = Vec<(&'de str, &'de str)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("brackets")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut parts = Vec::new();
        while let Some(item) = items.next_element::<&RawValue>()? {
            parts.push(("", item.trim().get_ron()));
        }
        Ok(parts)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut parts = Vec::new();
        loop {
            let key = match self {
                Self::Struct => entries.next_key_seed(FieldName)?,
                _ => entries.next_key::<&RawValue>()?.map(|key| key.trim().get_ron()),
            };
            let Some(key) = key else { return Ok(parts) };
            parts.push((key, entries.next_value::<&RawValue>()?.trim().get_ron()));
        }
    }
}

struct FieldName;

impl<'de> DeserializeSeed<'de> for FieldName {
    type Value = &'de str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<&'de str, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de> Visitor<'de> for FieldName {
    type Value = &'de str;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a field name")
    }

    fn visit_borrowed_str<E>(self, name: &'de str) -> Result<&'de str, E> {
        Ok(name)
    }
}
