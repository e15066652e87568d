//! Typed values out of the tree. XML has only text, so text is taken wherever it reads as the type.

use std::collections::HashMap;
use std::str::FromStr;

use super::shape::Shape;
use super::{Context, Document};
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::diagnostic::{Name, Report, Span, codes};
use crate::front::formula;
use crate::ir::{Expr, ExprKind, Keyword, LevelSet};
use crate::syntax::quoted::Offsets;
use crate::syntax::{Member, Node, Value};

pub struct Reader<'a> {
    pub document: &'a Document,
    pub context: &'a Context<'a>,
    pub report: &'a mut Report,
}

/// A node whose keys have been checked against its shape.
pub struct Record<'a> {
    pub node: &'a Node,
    pub shape: &'static Shape,
    /// The node is the value of the shape's shorthand key.
    is_shorthand: bool,
}

impl<'a> Record<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        if self.is_shorthand {
            (self.shape.shorthand == Some(key)).then_some(self.node)
        } else {
            self.node.get(key)
        }
    }

    /// The key that names the file of a curve, a grid or a look-up, if it comes from one.
    pub fn file_key(&self) -> Option<&'static str> {
        ["csv", "file"].into_iter().find(|key| self.get(key).is_some())
    }
}

impl Reader<'_> {
    /// Runs `read`, and says whether `subject` is without error.
    pub fn about<T>(&mut self, subject: &Member, read: impl FnOnce(&mut Reader) -> T) -> (T, bool) {
        let Self { document, context, .. } = *self;
        if document.is_damaged(subject) {
            return (self.quietly(read), false);
        }
        let (value, is_sound) = self
            .report
            .about(&subject.key.text, |report| read(&mut Reader { document, context, report }));
        (value, is_sound && !document.is_broken && !document.faulty.contains(&subject.key.span))
    }

    pub fn record<'n>(&mut self, node: &'n Node, shape: &'static Shape) -> Option<Record<'n>> {
        // A map of pieces has level ranges for keys, and a record has words.
        let is_record = node.as_object().is_some()
            && node.keys().take(1).all(|key| key.starts_with(char::is_alphabetic));
        if !is_record && shape.shorthand.is_some() {
            return Some(Record { node, shape, is_shorthand: true });
        }
        let keys = shape.fields().map(|field| field.key);
        for member in self.unique_members(node, &format!("this {}", shape.name))? {
            let key = &member.key;
            let is_half_typed = member.node.is_null() && self.document.is_damaged(member);
            if !is_half_typed && !keys.clone().any(|known| known == key.text) {
                let mut choices: Vec<_> = keys.clone().collect();
                choices.dedup();
                let error = codes::UNKNOWN_KEY
                    .error(key.span, format_args!("`{key}` is no key of {}", article(shape.name)));
                self.report.add(error.help(words::suggest(&key.text, choices)));
            }
        }
        Some(Record { node, shape, is_shorthand: false })
    }

    fn unique_members<'n>(&mut self, node: &'n Node, what: &str) -> Option<Vec<&'n Member>> {
        let Some(members) = node.as_object() else {
            return self.wrong_kind(
                node,
                node.mismatch(what, "a record or a map")
                    .help("write `(key: value)` or `{\"name\": value}`"),
            );
        };
        let mut seen = HashMap::new();
        let is_first = |member: &&Member| {
            let first = *seen.entry(member.key.text.clone()).or_insert(member.key.span);
            if first != member.key.span {
                let error = codes::DUPLICATE_KEY
                    .error(member.key.span, format_args!("`{}` is given twice", member.key));
                self.report.add(error.label(first, "first here").help("remove or rename one"));
            }
            first == member.key.span
        };
        Some(members.iter().filter(is_first).collect())
    }

    pub fn required<'n>(&mut self, record: &Record<'n>, key: &str) -> Option<&'n Node> {
        record.get(key).or_else(|| {
            let error = codes::MISSING_KEY.error(
                record.node.span.opening(),
                format_args!("this {} has no `{key}`", record.shape.name),
            );
            self.report.fail(error.help("add it; docs/rules.md describes rule files"))
        })
    }

    pub fn entries<'n>(&mut self, record: &Record<'n>, key: &str) -> Vec<&'n Member> {
        record
            .get(key)
            .and_then(|node| self.unique_members(node, &format!("`{key}`")))
            .unwrap_or_default()
    }

    pub fn items<'n>(&mut self, record: &Record<'n>, key: &str) -> &'n [Node] {
        record.get(key).and_then(|node| self.list(node, key)).unwrap_or_default()
    }

    pub fn list<'n>(&mut self, node: &'n Node, key: &str) -> Option<&'n [Node]> {
        node.as_list().or_else(|| {
            let error = node.mismatch(format_args!("`{key}`"), "a list");
            self.wrong_kind(node, error.help("put it in `[ ]`"))
        })
    }

    pub fn text_of(&mut self, node: &Node, key: &str) -> Option<Name> {
        match &node.value {
            Value::Text(text) => Some(Name::new(text, node.span)),
            Value::Number(number) => Some(Name::new(Shortest(*number).to_string(), node.span)),
            _ => self.report.fail(
                node.mismatch(format_args!("`{key}`"), "text").help("put it in double quotes"),
            ),
        }
    }

    pub fn text(&mut self, record: &Record, key: &str) -> Option<Name> {
        self.text_of(record.get(key)?, key)
    }

    pub fn required_text(&mut self, record: &Record, key: &str) -> Option<Name> {
        let node = self.required(record, key)?;
        self.text_of(node, key)
    }

    pub fn string(&mut self, record: &Record, key: &str) -> Option<String> {
        self.text(record, key).map(|name| name.text)
    }

    /// A list of names, or one alone. The empty text is the empty list, for XML's sake.
    pub fn names(&mut self, record: &Record, key: &str) -> Option<Vec<Name>> {
        let node = record.get(key)?;
        let items = node.as_list().unwrap_or(if node.as_text() == Some("") {
            &[]
        } else {
            std::slice::from_ref(node)
        });
        Some(items.iter().filter_map(|item| self.text_of(item, key)).collect())
    }

    pub fn strings(&mut self, record: &Record, key: &str) -> Vec<String> {
        self.names(record, key).unwrap_or_default().into_iter().map(|name| name.text).collect()
    }

    /// The diagnostic codes under `allow`.
    pub fn codes(&mut self, record: &Record) -> Vec<Name> {
        let allowed = self.names(record, "allow").unwrap_or_default();
        for Name { text, span } in allowed.iter().filter(|name| codes::find(&name.text).is_none()) {
            let warning =
                codes::UNKNOWN_NAME.warning(*span, format_args!("there is no diagnostic `{text}`"));
            self.report.add(warning.help(words::suggest(text, codes::all().map(|code| code.name))));
        }
        allowed
    }

    pub fn number_of(&mut self, node: &Node, key: &str) -> Option<f64> {
        node.as_number().or_else(|| number::parse(node.as_text()?.trim())).or_else(|| {
            let help = "write a decimal such as `12` or `0.5`, with no thousands separator";
            self.report
                .fail(node.mismatch(format_args!("this value in `{key}`"), "a number").help(help))
        })
    }

    pub fn number(&mut self, record: &Record, key: &str) -> Option<f64> {
        self.number_of(record.get(key)?, key)
    }

    pub fn flag(&mut self, record: &Record, key: &str) -> Option<bool> {
        let node = record.get(key)?;
        match &node.value {
            Value::Bool(flag) => Some(*flag),
            Value::Text(text) if text.trim().eq_ignore_ascii_case("true") => Some(true),
            Value::Text(text) if text.trim().eq_ignore_ascii_case("false") => Some(false),
            _ => self.report.fail(
                node.mismatch(format_args!("`{key}`"), "`true` or `false`")
                    .help("write one of those two"),
            ),
        }
    }

    /// RON's `HalfStep` and XML's `half-step` are one word.
    pub fn word<K: Keyword>(&mut self, record: &Record, key: &str) -> Option<K> {
        // A bare `None` leaves any other key out, but is one of the words of `round`.
        if record.node.member(key).is_some_and(|member| member.node.is_null()) {
            return K::from_word("none");
        }
        let Name { text, span } = self.text(record, key)?;
        let letters = |word: &str| word.trim().replace(['-', '_'], "").to_lowercase();
        K::ALL.iter().copied().find(|keyword| letters(keyword.word()) == letters(&text)).or_else(
            || {
                let error = codes::UNKNOWN_NAME
                    .error(span, format_args!("`{text}` is no value of `{key}`"));
                let spellings: Vec<_> =
                    K::WORDS.iter().map(|word| self.document.spell(word)).collect();
                self.report
                    .fail(error.help(words::suggest(&text, spellings.iter().map(String::as_str))))
            },
        )
    }

    /// Levels, as a range or a list.
    pub fn parsed<T: FromStr<Err = String>>(&mut self, record: &Record, key: &str) -> Option<T> {
        let text = self.text(record, key)?;
        self.parse(&text)
    }

    /// Levels of which an end may be an input.
    pub fn level_set(&mut self, text: &Name) -> Option<LevelSet> {
        self.levels(LevelSet::with_inputs(text).unwrap_or_else(|| text.text.parse()), text.span)
    }

    pub fn parse<T: FromStr<Err = String>>(&mut self, text: &Name) -> Option<T> {
        self.levels(text.text.parse(), text.span)
    }

    fn levels<T>(&mut self, parsed: Result<T, String>, span: Span) -> Option<T> {
        let help = "levels are written as \"3\", \"1..10\" (both ends included) or \"20..\"";
        self.report
            .take(parsed.map_err(|fault| codes::BAD_LEVELS.error(span, fault).help(help).into()))
    }

    pub fn formula(&mut self, node: &Node) -> Expr {
        // A formula cannot be left out, so a bare `None` in its place is a name like any other.
        self.formula_in(node, node.as_text().unwrap_or("None"))
    }

    /// Reads `text`, which is the node's text or the start of it.
    pub fn formula_in(&mut self, node: &Node, text: &str) -> Expr {
        let formula = match node.value {
            Value::Number(number) => Some(Expr::number(number, node.span)),
            Value::Text(_) | Value::Null => {
                let offsets = Offsets::new(
                    text,
                    self.context.sources.text(node.span),
                    node.span,
                    self.document.escapes,
                );
                let parsed = formula::parse(text, &|range| offsets.span(range));
                parsed.map_err(|errors| self.report.extend(errors)).ok()
            }
            _ => self.report.fail(
                node.mismatch("this", "a number or a formula")
                    .help("a formula goes in double quotes"),
            ),
        };
        formula.unwrap_or(Expr { kind: ExprKind::Broken, span: node.span })
    }
}

fn article(noun: &str) -> String {
    match noun {
        "rules" => "a rule file".into(),
        "expect" => "an expectation".into(),
        _ if noun.starts_with('e') => format!("an {noun}"),
        _ => format!("a {noun}"),
    }
}
