//! YAML to a tree, from the parser's events, so that an alias is weighed before it is copied.
//!
//! A file of several documents is a list of them. Tags are passed over.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput};

use super::syntax_error;
use crate::base::{limits, number};
use crate::diagnostic::{Diagnostic, FileId, Name, Span, codes, past_limit};
use crate::syntax::{Member, Node, Value, decode};

type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn parse(text: &str, file: FileId) -> Parsed<Node> {
    let start = decode::mark_length(text);
    let mut tree = Tree {
        // Unity declares its tag once for all its documents.
        parser: Parser::new_from_str(&text[start..]).keep_tags(true),
        text,
        file,
        start,
        cursor: (0, start),
        is_unity: text.contains("tag:unity3d.com"),
        anchors: HashMap::new(),
        size: Size::default(),
    };
    let mut documents = Vec::new();
    loop {
        match tree.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) => documents.push(tree.node(event, span, 0)?),
        }
    }
    documents.retain(|document| !document.is_null());
    if tree.is_unity {
        pack_like_their_namesakes(&mut documents, text);
    }
    Ok(match <[_; 1]>::try_from(documents) {
        Ok([only]) => only,
        Err(documents) => Node::new(Value::List(documents), file.start()),
    })
}

struct Tree<'a> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    file: FileId,
    /// Where the parser's text starts, after any byte-order mark.
    start: usize,
    /// The parser counts characters. This is the latest count, and its offset in bytes.
    cursor: (usize, usize),
    is_unity: bool,
    anchors: HashMap<usize, (Node, Size)>,
    /// Of all that has been read, with each copy.
    size: Size,
}

#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
}

impl<'a> Tree<'a> {
    fn next(&mut self) -> Parsed<(Event<'a>, Span)> {
        match self.parser.next() {
            Some(Ok((event, span))) => {
                let (start, end) = (self.offset(span.start), self.offset(span.end));
                Ok((event, self.file.span(start..end.max(start))))
            }
            Some(Err(error)) => {
                let start = self.offset(*error.marker());
                let span = self.file.span(start..self.text.ceil_char_boundary(start + 1));
                let help = "check the indentation, and put text with `:` or `#` in it in quotes";
                Err(syntax_error(
                    self.text,
                    span,
                    format!("this is not YAML: {}", error.info()),
                    help,
                ))
            }
            None => Ok((Event::StreamEnd, self.file.start())),
        }
    }

    fn offset(&mut self, marker: Marker) -> usize {
        let (count, offset) = &mut self.cursor;
        while *count < marker.index() && *offset < self.text.len() {
            (*count, *offset) = (*count + 1, self.text.ceil_char_boundary(*offset + 1));
        }
        while *count > marker.index() && *offset > self.start {
            (*count, *offset) = (*count - 1, self.text.floor_char_boundary(*offset - 1));
        }
        *offset
    }

    fn node(&mut self, event: Event, span: Span, depth: usize) -> Parsed<Node> {
        let before = self.size;
        self.grow(Size { nodes: 1, bytes: span.range().len() }, depth, span)?;
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, _) => (self.plain(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (Value::Text(text.into()), anchor),
            Event::SequenceStart(anchor, _) => (Value::List(self.items(depth + 1)?), anchor),
            Event::MappingStart(anchor, _) => (Value::Object(self.members(depth + 1)?), anchor),
            Event::Alias(anchor) => return self.copy(anchor, span, depth),
            _ => return Err(refusal(span, "a value is missing here", "add one")),
        };
        let node = Node::new(value, span);
        if anchor != 0 {
            let Size { nodes, bytes } = self.size;
            let size = Size { nodes: nodes - before.nodes, bytes: bytes - before.bytes };
            self.anchors.insert(anchor, (node.clone(), size));
            // Unity anchors each whole document, whose copy would halve the limits.
            if depth > 0 {
                self.grow(size, depth, span)?;
            }
        }
        Ok(node)
    }

    fn copy(&mut self, anchor: usize, span: Span, depth: usize) -> Parsed<Node> {
        let Some((node, size)) = self.anchors.get(&anchor) else {
            return Err(refusal(span, "this alias lies within what it names", "write it out"));
        };
        self.grow(*size, depth + height(node), span)?;
        Ok(self.anchors[&anchor].0.clone())
    }

    fn grow(&mut self, size: Size, depth: usize, span: Span) -> Parsed<()> {
        self.size =
            Size { nodes: self.size.nodes + size.nodes, bytes: self.size.bytes + size.bytes };
        let bounds = [
            (depth, limits::NESTING, "nested brackets"),
            (self.size.nodes, limits::NODES, "values in a file, with its aliases written out"),
            (self.size.bytes, limits::SHEET_TEXT, "bytes in a file, with its aliases written out"),
        ];
        match bounds.into_iter().find(|(amount, limit, _)| amount > limit) {
            Some((_, limit, of_what)) => Err(past_limit(span, limit, of_what).into()),
            None => Ok(()),
        }
    }

    fn items(&mut self, depth: usize) -> Parsed<Vec<Node>> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(items),
                (event, span) => items.push(self.node(event, span, depth)?),
            }
        }
    }

    /// With those that `<<` merges in, which give way to the map's own.
    fn members(&mut self, depth: usize) -> Parsed<Vec<Member>> {
        let (mut members, mut merged, mut spans) = (Vec::new(), Vec::new(), HashMap::new());
        loop {
            let key = match self.next()? {
                (Event::MappingEnd, _) => break,
                (Event::Scalar(text, ..), span) => Name::new(text, span),
                (_, span) => {
                    return Err(refusal(span, "this key is no plain text", "write it out"));
                }
            };
            self.grow(Size { nodes: 0, bytes: key.text.len() }, depth, key.span)?;
            let (event, span) = self.next()?;
            let node = self.node(event, span, depth)?;
            if key.text == "<<" {
                merge(node, &mut merged);
            } else if let Some(first) = spans.insert(key.text.clone(), key.span) {
                let error =
                    codes::DUPLICATE_KEY.error(key.span, format_args!("`{key}` is given twice"));
                return Err(error.label(first, "first here").help("remove or rename one").into());
            } else {
                members.push(Member { key, node });
            }
        }
        let mut taken = HashSet::<String>::from_iter(spans.into_keys());
        members.extend(merged.into_iter().filter(|member| taken.insert(member.key.text.clone())));
        Ok(members)
    }

    /// A scalar with no quotes, by YAML 1.2's core schema.
    fn plain(&self, text: &str) -> Value {
        let in_base = |prefix, radix| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Value::Null,
            "true" | "True" | "TRUE" => Value::Bool(true),
            "false" | "False" | "FALSE" => Value::Bool(false),
            _ if self.is_unity && is_packed(text) => Value::Text(format!("bytes {text}")),
            _ => {
                let whole = in_base("0x", 16).or(in_base("0o", 8)).map(|it| it as f64);
                whole.or(number::parse(text)).map_or(Value::Text(text.into()), Value::Number)
            }
        }
    }
}

/// Unity writes a list of whole numbers as their bytes: `05000000` is `[5]`, not five million.
fn is_packed(text: &str) -> bool {
    text.len().is_multiple_of(8)
        && text.bytes().all(|it| it.is_ascii_hexdigit())
        && (text.len() > 8 || text.starts_with('0') || text.contains(char::is_alphabetic))
}

/// `64000000` could be a number, but not under a key that has bytes elsewhere.
fn pack_like_their_namesakes(documents: &mut [Node], text: &str) {
    let members = text.lines().filter_map(|line| line.split_once(": "));
    let packed = members.filter(|(_, value)| !value.trim().is_empty() && is_packed(value.trim()));
    let keys = HashSet::<_>::from_iter(packed.map(|(key, _)| key.trim_start_matches([' ', '-'])));
    let mut waiting = Vec::from_iter(documents.iter_mut().map(|node| (false, node)));
    while let Some((has_such_key, node)) = waiting.pop() {
        let written = text.get(node.span.range()).unwrap_or_default();
        if has_such_key && node.as_number().is_some() && written.len() == 8 {
            node.value = Value::Text(format!("bytes {written}"));
        }
        match &mut node.value {
            Value::List(items) => waiting.extend(items.iter_mut().map(|item| (false, item))),
            Value::Object(members) => {
                waiting.extend(
                    members.iter_mut().map(|it| (keys.contains(&*it.key.text), &mut it.node)),
                );
            }
            _ => {}
        }
    }
}

fn merge(node: Node, merged: &mut Vec<Member>) {
    match node.value {
        Value::Object(members) => merged.extend(members),
        Value::List(maps) => maps.into_iter().for_each(|map| merge(map, merged)),
        _ => {}
    }
}

fn height(node: &Node) -> usize {
    node.children().map(|child| height(child) + 1).max().unwrap_or(0)
}

fn refusal(span: Span, message: &str, help: &str) -> Box<Diagnostic> {
    codes::DATA_SYNTAX.error(span, message).help(help).into()
}
