//! What one token means, as a value or as a key.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::lexer::{Kind, Quotes, is_word_character};
use super::parser::Parser;
use super::{number, string};
use crate::base::words;
use crate::syntax::Value;

pub const QUOTE_FORMULAS: &str = "formulas, percentages and level ranges go in double quotes";

/// The name that `word` spells, if it is one.
pub fn identifier(word: &str) -> Option<&str> {
    if let Some(raw) = word.strip_prefix("r#") {
        return (!raw.is_empty() && raw.chars().all(is_word_character)).then_some(raw);
    }
    let starts_well = word.starts_with(|first| first == '_' || is_xid_start(first));
    (starts_well && word.chars().all(is_xid_continue)).then_some(word)
}

pub fn can_name_struct(word: &str) -> bool {
    let is_value = matches!(word, "true" | "false" | "None") || number::parse(word).is_some();
    identifier(word).is_some() && !is_value
}

impl Parser<'_, '_> {
    pub(super) fn string(&mut self, quotes: Quotes) -> Option<String> {
        let (token, literal) = (self.tokens[self.at], self.source(self.at));
        self.at += 1;
        let (opening, _) = string::opening(literal);
        let inside = match quotes {
            Quotes::Raw => return Some(literal[opening..literal.len() + 1 - opening].into()),
            Quotes::Straight => between_quotes(literal),
            Quotes::Odd => {
                let inside = between_quotes(literal);
                let (message, help) = ("these are not RON's quotes", "use straight double quotes");
                self.findings.recoverable(token.range(), message, help, &format!("\"{inside}\""));
                inside
            }
            Quotes::Unclosed => {
                self.findings.missing(token.end, "\"", "the closing quote is missing after this");
                &literal[opening..]
            }
        };
        let escape = match string::unescape(inside) {
            Ok(text) => return Some(text),
            Err(escape) => escape,
        };
        let start = token.start + opening;
        let message = format_args!("this `{}` stands for no character", &inside[escape.clone()]);
        let help = "write a backslash as `\\\\`, and any character as in `\\u{e9}`";
        self.findings.error(start + escape.start..start + escape.end, message, help);
        None
    }

    pub(super) fn word(&mut self) -> Option<Value> {
        let word = self.source(self.at);
        self.at += 1;
        if matches!(word, "true" | "false") {
            return Some(Value::Bool(word == "true"));
        }
        if let Some(name) = identifier(word) {
            return Some(Value::Text(name.into()));
        }
        if let Some(ends) = number::range(word) {
            return Some(Value::Text(self.quote_range(ends)));
        }
        let help = match number::parse(word) {
            // `[1,000,2]` is three numbers to RON.
            Some(_) if matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]) => {
                "write a number with no zero in front, and no thousands separator"
            }
            Some(number) if number.is_finite() => return Some(Value::Number(number)),
            Some(_) => "write a finite decimal number",
            None => "write a number such as `12` or `0.5`; text and formulas go in double quotes",
        };
        let message = format!("`{}` is no value of a rule file", words::shorten(word, 40));
        self.fail(self.at - 1, &message, help)
    }

    /// The text that the range which was read last should have been.
    fn quote_range(&mut self, (first, last): (&str, &str)) -> String {
        let text = format!("{first}..{last}");
        let quoted = format!("\"{text}\"");
        let help = format!("write {}; both ends are included", words::shorten(&quoted, 40));
        let range = self.tokens[self.at - 1].range();
        self.findings.recoverable(range, "a level range goes in double quotes", &help, &quoted);
        text
    }

    /// A key in `( )`.
    pub(super) fn field_name(&mut self) -> Option<String> {
        let source = self.source(self.at);
        let name = match self.kind() {
            Kind::Word => identifier(source),
            Kind::Text(Quotes::Straight | Quotes::Odd) => identifier(between_quotes(source)),
            _ => return self.unexpected("a key"),
        };
        let Some(name) = name else {
            let message = format!("`{}` is no key", words::shorten(source, 40));
            let help = "keys in `( )` are bare words, and names in quotes go in `{ }`";
            return self.fail(self.at, &message, help);
        };
        if self.kind() != Kind::Word {
            let (range, bare) = (self.tokens[self.at].range(), between_quotes(source));
            self.findings.recoverable(range, "a key in `( )` has no quotes", "remove them", bare);
        }
        self.at += 1;
        Some(name.into())
    }

    /// A key in `{ }`. Any value can be one, and stands for its own spelling: `3`, `1..9`, `f(n)`.
    pub(super) fn map_key(&mut self) -> Option<String> {
        let first = self.at;
        match self.kind() {
            Kind::Text(quotes) => self.string(quotes),
            Kind::Word if !self.is_struct_name(first) => self.bare_key(),
            Kind::Word | Kind::Open(_) => {
                self.value()?;
                Some(self.text[self.span_from(first).range()].into())
            }
            _ => self.unexpected("a name in double quotes"),
        }
    }

    fn bare_key(&mut self) -> Option<String> {
        let word = self.source(self.at);
        self.at += 1;
        match (identifier(word), number::range(word)) {
            (Some(name), _) if word != "Some" => Some(name.into()),
            (_, Some(ends)) if word.contains('=') => Some(self.quote_range(ends)),
            (_, Some(_)) => Some(word.into()),
            _ if number::parse(word).is_some() => Some(word.into()),
            _ => {
                let message = format!("`{}` is no key", words::shorten(word, 40));
                self.fail(self.at - 1, &message, "put the name in double quotes")
            }
        }
    }
}

fn between_quotes(literal: &str) -> &str {
    let mut characters = literal.chars();
    characters.next();
    characters.next_back();
    characters.as_str()
}
