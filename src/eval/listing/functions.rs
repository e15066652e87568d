//! The functions of a listing, and their names.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::base::number::Shortest;

/// Compilers limit the length of a name.
const LONGEST_NAME: usize = 40;

/// Each function's name, by all the rest of it. So two that come out alike are written once.
#[derive(Default)]
pub struct Functions {
    list: IndexMap<[String; 3], String>,
    names: Names,
}

impl Functions {
    /// Gives the name to call it by.
    pub fn define(&mut self, name: &str, about: &str, parameters: &str, body: &[String]) -> String {
        let key = [comment(about), parameters.into(), body.join("\n")];
        self.list.entry(key).or_insert_with(|| self.names.claim(name)).clone()
    }

    pub fn code(&self) -> String {
        let text = |([about, parameters, body], name): (&[String; 3], &String)| {
            format!("{about}\nfn {name}({parameters})\n{body}\nend\n\n")
        };
        self.list.iter().map(text).collect::<String>().trim_end().to_owned() + "\n"
    }
}

/// Names that differ in more than their underscores, since some languages drop those.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn claim(&mut self, wish: &str) -> String {
        let mut name = wish.to_owned();
        let mut numbers = 2..;
        while !self.0.insert(name.replace('_', "")) {
            name = format!("{wish}_{}", numbers.next().unwrap_or_default());
        }
        name
    }
}

/// A user's name as a part of an identifier.
pub fn word(name: &str) -> String {
    let parts = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let word = Vec::from_iter(parts).join("_").to_ascii_lowercase();
    let word = &word[..word.len().min(LONGEST_NAME)];
    if word.starts_with(|it: char| it.is_ascii_alphabetic()) {
        word.into()
    } else {
        format!("n{word}")
    }
}

/// Users' text, kept to one line.
pub fn comment(text: &str) -> String {
    format!("# {}", text.replace(['\n', '\r'], " "))
}

pub fn literal(value: f64) -> String {
    match value {
        f64::INFINITY => "INF".into(),
        f64::NEG_INFINITY => "-INF".into(),
        _ if value.is_nan() => "NAN".into(),
        _ => Shortest(value).to_string(),
    }
}

/// An expression, and whether it needs brackets to be an operand.
#[derive(Clone)]
pub struct Value(pub String, pub bool);

impl Value {
    pub fn plain(text: String) -> Self {
        let is_negative = text.starts_with('-');
        Self(text, is_negative)
    }

    pub fn operand(&self) -> String {
        if self.1 { format!("({})", self.0) } else { self.0.clone() }
    }
}

/// One function's lines so far.
#[derive(Default)]
pub struct Body {
    pub lines: Vec<String>,
    pub names: Names,
}

impl Body {
    pub fn keep(&mut self, wish: &str, Value(text, _): &Value) -> Value {
        let name = self.names.claim(wish);
        self.lines.push(format!("let {name} = {text}"));
        Value::plain(name)
    }
}
