//! The tree that JSON and both spellings of the rule language are read into.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Name, Span, codes};

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Object(Vec<Member>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub key: Name,
    pub node: Node,
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { value, span }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&[Member]> {
        if let Value::Object(members) = &self.value { Some(members) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.as_object()?.iter().find(|member| member.key.text == key)
    }

    /// The value under `key`, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.member(key).map(|member| &member.node).filter(|node| !node.is_null())
    }

    pub fn get_path(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// Gives an object's key a value. A key that it has keeps its place.
    pub fn set(&mut self, key: Name, node: Self) {
        let Value::Object(members) = &mut self.value else { return };
        match members.iter_mut().find(|member| member.key.text == key.text) {
            Some(member) => member.node = node,
            None => members.push(Member { key, node }),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.as_object().unwrap_or_default().iter().map(|member| member.key.text.as_str())
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let members = self.as_object().unwrap_or_default().iter().map(|member| &member.node);
        self.as_list().unwrap_or_default().iter().chain(members)
    }

    /// The error for a node that should have been `expected`. `what` says whose value it is.
    pub fn mismatch(&self, what: impl std::fmt::Display, expected: &str) -> Diagnostic {
        let found = match &self.value {
            Value::Null => "null".into(),
            Value::Bool(flag) => format!("`{flag}`"),
            Value::Number(_) => "a number".into(),
            Value::Text(text) => format!("the text \"{}\"", crate::base::words::shorten(text, 40)),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "an object".into(),
        };
        codes::WRONG_TYPE.error(self.span, format_args!("{what} must be {expected}, not {found}"))
    }
}

/// Whether two trees say the same, wherever they stand and whatever the order of their keys.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::List(a), Value::List(b)) => a == b,
            (Value::Object(a), Value::Object(b)) => {
                if a.len() != b.len() {
                    return false;
                }
                let theirs =
                    HashMap::<_, _>::from_iter(b.iter().map(|it| (&it.key.text, &it.node)));
                a.iter().all(|ours| theirs.get(&ours.key.text) == Some(&&ours.node))
            }
            _ => false,
        }
    }
}

/// A node that no file spells.
impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self::new(value, Span::NOWHERE)
    }
}

impl From<f64> for Node {
    fn from(number: f64) -> Self {
        Value::Number(number).into()
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Value::Text(text.into()).into()
    }
}

impl FromIterator<Node> for Node {
    fn from_iter<I: IntoIterator<Item = Node>>(items: I) -> Self {
        Value::List(items.into_iter().collect()).into()
    }
}

impl<Key: Into<String>> FromIterator<(Key, Node)> for Node {
    fn from_iter<I: IntoIterator<Item = (Key, Node)>>(members: I) -> Self {
        let member = |(key, node)| Member { key: Name::new(key, Span::NOWHERE), node };
        Value::Object(members.into_iter().map(member).collect()).into()
    }
}
