//! Tokens to values. A function that gives `None` has reported why.

use super::lexer::{Bracket, Kind, Token, step_over};
use super::{Findings, Limited, scalar, string};
use crate::base::{limits, words};
use crate::diagnostic::{Span, past_limit};
use crate::syntax::{Node, Value};

pub struct Parser<'a, 'f> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub findings: &'a mut Findings<'f>,
    /// The index of the next token.
    pub at: usize,
    /// The index at which the contents of the innermost brackets end.
    end: usize,
    /// Those brackets are never closed, which has been reported.
    pub is_cut_short: bool,
    /// The index after the latest brackets that are never closed.
    after_cut: Option<usize>,
    unwraps_variants: bool,
    values: usize,
    first_past_limit: Option<Span>,
}

pub fn root(
    text: &str,
    tokens: &[Token],
    unwraps_variants: bool,
    findings: &mut Findings,
) -> Limited<Option<Node>> {
    let mut parser = Parser {
        text,
        tokens,
        findings,
        at: 0,
        end: tokens.len() - 1,
        is_cut_short: false,
        after_cut: None,
        unwraps_variants,
        values: 0,
        first_past_limit: None,
    };
    let root = parser.document();
    match parser.first_past_limit {
        Some(span) => Err(past_limit(span, limits::NODES, "values in a file").into()),
        None => Ok(root),
    }
}

impl<'a> Parser<'a, '_> {
    fn document(&mut self) -> Option<Node> {
        if self.kind() == Kind::End {
            let help = "`levelmod init` writes one to start from";
            return self.fail(self.at, "the file is empty", help);
        }
        self.skip_to_root()?;
        let root = self.value()?;
        if self.kind() != Kind::End {
            let help = "remove it, or look above for a bracket that closes too early";
            self.fail::<()>(self.at, "there is text after the end of the rules", help);
        }
        Some(root)
    }

    /// Passes over whatever stands before the outer brackets.
    fn skip_to_root(&mut self) -> Option<()> {
        let name = usize::from(self.kind() == Kind::Word);
        let is_only_value = step_over(self.tokens, 0) == self.end;
        if is_only_value || self.is_opening(name) {
            return Some(());
        }
        let help = if self.source(0) == "#" {
            "a comment starts with `//`, and an attribute is like `#![enable(implicit_some)]`"
        } else {
            "put all of it in `Rules(version: 1, …)`"
        };
        self.fail::<()>(0, "a rule file cannot start with this", help);
        // The outer brackets start a line, or follow the name that does.
        while self.kind() != Kind::End {
            let name = usize::from(self.kind() == Kind::Word);
            if self.starts_line(self.at) && self.is_opening(self.at + name) {
                return Some(());
            }
            self.at = step_over(self.tokens, self.at);
        }
        None
    }

    pub fn value(&mut self) -> Option<Node> {
        let first = self.at;
        self.count_value();
        let value = match self.kind() {
            Kind::Open(bracket) => self.group(bracket),
            Kind::Text(quotes) => Value::Text(self.string(quotes)?),
            Kind::Word if self.source(first) == "Some" => return self.some(),
            // A struct's name, as in `Rules(`, says nothing that its place does not.
            Kind::Word if self.is_struct_name(first) => {
                self.at += 1;
                self.group(Bracket::Round)
            }
            Kind::Word => self.word()?,
            _ => return self.unexpected("a value"),
        };
        Some(Node::new(value, self.span_from(first)))
    }

    fn some(&mut self) -> Option<Node> {
        let first = self.at;
        self.at += 1;
        if self.kind() == Kind::Open(Bracket::Round) {
            let damage = self.findings.damage_count();
            match self.group(Bracket::Round) {
                Value::List(_) if self.findings.damage_count() > damage => return None,
                Value::List(mut items) if items.len() == 1 => return items.pop(),
                value if self.unwraps_variants => {
                    return Some(Node::new(value, self.span_from(first)));
                }
                _ => {}
            }
        }
        self.fail(first, "`Some` holds one value", "write the value alone, or as in `Some(5)`")
    }

    fn group(&mut self, bracket: Bracket) -> Value {
        let (opener, outer) = (self.at, (self.end, self.is_cut_short));
        self.at += 1;
        self.end = self.tokens[opener].contents_end;
        self.is_cut_short = !self.tokens[opener].is_closed;
        let value = match bracket {
            Bracket::Curly => Value::Object(self.members(bracket)),
            Bracket::Round if self.is_struct() => Value::Object(self.members(bracket)),
            Bracket::Round | Bracket::Square => Value::List(self.items()),
        };
        self.at = step_over(self.tokens, opener);
        self.after_cut = self.is_cut_short.then_some(self.at);
        (self.end, self.is_cut_short) = outer;
        value
    }

    /// Whether these parentheses hold fields, or nothing at all. Otherwise they are a tuple.
    fn is_struct(&self) -> bool {
        let (mut index, mut is_empty) = (self.at, true);
        while index < self.end {
            match self.kind_at(index) {
                Kind::Colon => return true,
                Kind::Comma => {}
                _ => is_empty = false,
            }
            index = step_over(self.tokens, index);
        }
        let lacks_colon = self.kind() == Kind::Word
            && scalar::identifier(self.source(self.at)).is_some()
            && matches!(self.kind_at(self.at + 1), Kind::Open(Bracket::Square | Bracket::Curly));
        is_empty || lacks_colon
    }

    pub fn is_struct_name(&self, index: usize) -> bool {
        self.kind_at(index + 1) == Kind::Open(Bracket::Round)
            && self.kind_at(index) == Kind::Word
            && scalar::can_name_struct(self.source(index))
    }

    /// Whether the value that was read last lacks its closing bracket, and so has taken in its comma.
    pub fn follows_cut(&self) -> bool {
        self.after_cut == Some(self.at)
    }

    pub fn count_value(&mut self) {
        self.values += 1;
        if self.values == limits::NODES + 1 {
            self.first_past_limit = Some(self.findings.span(self.tokens[self.at].range()));
        }
    }

    pub fn unexpected<T>(&mut self, expected: &str) -> Option<T> {
        if self.kind() == Kind::End {
            return self.missing(expected);
        }
        let found = self.source(self.at);
        let help = match found.chars().next() {
            Some(')' | ']' | '}') => {
                let help = "remove it, or add the opening bracket that it should close";
                return self.fail(self.at, &format!("this `{found}` closes nothing"), help);
            }
            Some('+' | '-' | '*' | '/' | '^' | '%' | '.' | '<' | '>') => scalar::QUOTE_FORMULAS,
            Some('#') => "a comment starts with `//`",
            Some(';') => "put commas between items, and write decimals with a point",
            Some(quote) if string::is_quote(quote) && self.kind() == Kind::Junk => {
                "text goes in straight double quotes"
            }
            _ => "look for a missing comma, colon, quote or bracket at or just before this place",
        };
        let message = format!("expected {expected}, found `{}`", words::shorten(found, 40));
        self.fail(self.at, &message, help)
    }

    /// Reports that `expected` does not follow the token that was read last.
    pub fn missing<T>(&mut self, expected: &str) -> Option<T> {
        if self.is_cut_short && self.kind() == Kind::End {
            return None;
        }
        let message = format!("expected {expected} after this");
        self.fail(self.at - 1, &message, "finish it as `key: value`, or remove it")
    }

    pub fn fail<T>(&mut self, index: usize, message: &str, help: &str) -> Option<T> {
        self.findings.error(self.tokens[index].range(), message, help);
        None
    }

    pub fn kind(&self) -> Kind {
        self.kind_at(self.at)
    }

    pub fn kind_at(&self, index: usize) -> Kind {
        if index < self.end { self.tokens[index].kind } else { Kind::End }
    }

    pub fn is_opening(&self, index: usize) -> bool {
        matches!(self.kind_at(index), Kind::Open(_))
    }

    pub fn starts_line(&self, index: usize) -> bool {
        self.tokens[index].line == index
    }

    pub fn source(&self, index: usize) -> &'a str {
        &self.text[self.tokens[index].range()]
    }

    /// From the token at `first` to the one that was read last.
    pub fn span_from(&self, first: usize) -> Span {
        self.findings.span(self.tokens[first].start..self.tokens[self.at - 1].end)
    }
}
