//! JSON as Reldens, Starbound and other games read it.
//!
//! A fault with one possible meaning is reported, with its fix, and reading goes on. Anything else
//! ends the file with one error.

#[cfg(feature = "cli")]
mod fragments;
mod scalar;
mod write;

use std::collections::HashMap;
use std::ops::Range;

use super::{Member, Node, Value};
use crate::base::limits;
use crate::diagnostic::{Diagnostic, FileId, Name, Report, Span, codes, past_limit};
#[cfg(feature = "cli")]
pub use fragments::{NUMBER_BYTES, push_number, quote_printably, spell_number, spell_text};
pub use write::{appending, quote, to_indented_text, to_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// The standard's.
    Reldens,
    /// With comments, raw line ends in strings, and `1.`.
    OpenStarbound,
    /// As `OpenStarbound`, but with no `1e3`.
    StockStarbound,
    /// Any game's records, which may have comments and a comma after the last item.
    Data,
}

impl Dialect {
    pub fn game(self) -> &'static str {
        match self {
            Self::Reldens => "Reldens",
            Self::OpenStarbound | Self::StockStarbound => "Starbound",
            Self::Data => "a JSON parser",
        }
    }

    fn is_starbound(self) -> bool {
        matches!(self, Self::OpenStarbound | Self::StockStarbound)
    }
}

type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn parse(text: &str, file: FileId, dialect: Dialect, report: &mut Report) -> Option<Node> {
    let mut parser = Parser { text, file, dialect, report, at: 0, nodes: 0, closed: Vec::new() };
    let document = parser.document();
    report.take(document)
}

struct Parser<'a> {
    text: &'a str,
    file: FileId,
    dialect: Dialect,
    report: &'a mut Report,
    at: usize,
    nodes: usize,
    /// Each object that has been read, to find the one that took another's closing brace.
    closed: Vec<Range<usize>>,
}

impl Parser<'_> {
    fn document(&mut self) -> Parsed<Node> {
        self.skip_blanks()?;
        let start = self.at;
        let root = match self.peek() {
            None => return Err(self.error_here("the file is empty", "write `{}` or delete it")),
            Some(b'"') => self.members_without_braces()?,
            _ => self.value(0)?,
        };
        if root.as_object().is_none() && root.as_list().is_none() {
            let message = "the file must hold an object or a list";
            return Err(self.error(start..self.at, message, "put it in `{ }` under a name"));
        }
        self.skip_blanks()?;
        if self.peek().is_some() {
            let help = "remove it, or look above for a bracket that closes too early";
            return Err(self.error_here("there is text after the end of the document", help));
        }
        Ok(root)
    }

    /// A fragment copied out of a larger object.
    fn members_without_braces(&mut self) -> Parsed<Node> {
        let start = self.at;
        let members = self.members(start, None, 1)?;
        let end = self.text.len();
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let line_end = if self.text.ends_with('\n') { "" } else { newline };
        let first = members.first().map_or(self.span(start..start), |member| member.key.span);
        self.report.add(
            codes::MISSING_BRACES
                .recoverable(first, "the file lacks its outer braces")
                .help(format_args!("{} refuses it; put it all in `{{ }}`", self.dialect.game()))
                .fix_by(vec![
                    (self.span(start..start), "{".into()),
                    (self.span(end..end), format!("{line_end}}}{newline}")),
                ]),
        );
        Ok(Node::new(Value::Object(members), self.span(start..end)))
    }

    fn value(&mut self, depth: usize) -> Parsed<Node> {
        let start = self.at;
        self.nodes += 1;
        if depth > limits::NESTING {
            return Err(past_limit(self.here(), limits::NESTING, "nested brackets").into());
        }
        if self.nodes > limits::NODES {
            return Err(past_limit(self.here(), limits::NODES, "values in a file").into());
        }
        let value = match self.peek() {
            Some(b'{') => {
                self.at += 1;
                let members = self.members(start, Some(b'}'), depth + 1)?;
                self.closed.push(start..self.at);
                Value::Object(members)
            }
            Some(b'[') => {
                self.at += 1;
                let mut items = Vec::new();
                while self.has_next(start, Some(b']'), items.is_empty())? {
                    items.push(self.value(depth + 1)?);
                }
                Value::List(items)
            }
            Some(b'"') => Value::Text(self.string()?),
            _ => self.bare_word()?,
        };
        Ok(Node::new(value, self.span(start..self.at)))
    }

    fn members(&mut self, opened: usize, closer: Option<u8>, depth: usize) -> Parsed<Vec<Member>> {
        let mut members = Vec::new();
        while self.has_next(opened, closer, members.is_empty())? {
            let start = self.at;
            if self.peek() != Some(b'"') {
                return Err(self.unexpected("a key in double quotes"));
            }
            let key = Name::new(self.string()?, self.span(start..self.at));
            self.skip_blanks()?;
            if self.peek() != Some(b':') {
                return Err(self.unexpected("`:` after the key"));
            }
            self.at += 1;
            self.skip_blanks()?;
            members.push(Member { key, node: self.value(depth)? });
        }
        members.shrink_to_fit();
        Ok(self.without_repeats(members))
    }

    /// Moves to the next item of a list or an object, or past its end.
    fn has_next(&mut self, opened: usize, closer: Option<u8>, is_first: bool) -> Parsed<bool> {
        let previous_end = self.at;
        self.skip_blanks()?;
        let comma = (!is_first && self.peek() == Some(b',')).then(|| self.here());
        if comma.is_some() {
            self.at += 1;
            self.skip_blanks()?;
        }
        let next = self.peek();
        if next == closer {
            self.at += usize::from(closer.is_some());
            let comma = comma.filter(|_| self.dialect != Dialect::Data);
            self.report.extend(comma.map(|comma| trailing_comma(comma, self.dialect)));
            Ok(false)
        } else if matches!(next, None | Some(b']' | b'}')) {
            Err(self.unclosed(opened, closer))
        } else if is_first || comma.is_some() {
            Ok(true)
        } else {
            let error = self.unexpected("`,` or the closing bracket");
            let gap = self.span(previous_end.saturating_sub(1)..previous_end);
            Err(error.label(gap, "is a comma missing after this?").into())
        }
    }

    /// Keeps a repeated key's first position and last value, as JavaScript does.
    fn without_repeats(&mut self, members: Vec<Member>) -> Vec<Member> {
        let repeats = |at: usize| members[..at].iter().any(|m| m.key.text == members[at].key.text);
        if members.len() < 32 && !(1..members.len()).any(repeats) {
            return members;
        }
        let mut indices = HashMap::new();
        let mut kept: Vec<Member> = Vec::new();
        for member in members {
            let index = *indices.entry(member.key.text.clone()).or_insert(kept.len());
            let Some(first) = kept.get_mut(index) else {
                kept.push(member);
                continue;
            };
            let message = format!("the key `{}` stands twice in one object", member.key);
            let diagnostic = if !self.dialect.is_starbound() {
                codes::DUPLICATE_KEY.warning(member.key.span, message).help("only the last counts")
            } else {
                let help = "Starbound refuses the file; remove one";
                codes::DUPLICATE_KEY.error(member.key.span, message).help(help)
            };
            self.report.add(diagnostic.label(first.key.span, "first here"));
            first.node = member.node;
        }
        kept
    }

    fn skip_blanks(&mut self) -> Parsed<()> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\n' | b'\r') => self.at += 1,
                Some(b'/') => self.comment()?,
                Some(0x0b | 0x0c | 0x80..) if self.odd_space() => {}
                _ => return Ok(()),
            }
        }
    }

    fn comment(&mut self) -> Parsed<()> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        self.at += if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(inside) = rest.strip_prefix("/*") {
            let never_closed =
                || self.error(start..start + 2, "this comment is never closed", "end it with `*/`");
            inside.find("*/").ok_or_else(never_closed)? + 4
        } else {
            return Err(self.error_here("a lone `/`", "a comment starts with `//` or `/*`"));
        };
        if self.dialect == Dialect::Reldens {
            let comment = self.refused(start..self.at, "a comment", "remove it");
            self.report.add(comment.caused_by(format_args!("comment {:?}", self.file)));
        }
        Ok(())
    }

    /// Passes over a character that looks like a space or like nothing, if one is next.
    fn odd_space(&mut self) -> bool {
        let range = self.here().range();
        let (what, replacement) = match self.text[self.at..].chars().next() {
            Some('\u{feff}') => ("a byte-order mark".into(), ""),
            Some(space) if space.is_whitespace() => {
                (format!("the invisible character U+{:04X}", u32::from(space)), " ")
            }
            _ => return false,
        };
        self.at = range.end;
        if self.dialect == Dialect::Reldens || !replacement.is_empty() {
            let fault = self.refused(range, &what, "`check --fix` takes it out").fix(replacement);
            self.report.add(fault.caused_by(format_args!("{what} {:?}", self.file)));
        }
        true
    }

    fn unclosed(&self, opened: usize, closer: Option<u8>) -> Box<Diagnostic> {
        let Some(closer) = closer else {
            return self.error_here("this bracket closes nothing", "remove it");
        };
        let found = match self.peek() {
            Some(byte) => format!("`{}`", char::from(byte)),
            None => "the end of the file".into(),
        };
        // A `}` that stands left of its `{` probably belongs to an outer object.
        let thief = self.closed.iter().find(|object| {
            closer == b'}'
                && object.start > opened
                && self.indent_at(object.end - 1) < self.indent_at(object.start)
        });
        let opened = thief.map_or(opened, |object| object.start);
        let noticed = match self.peek() {
            Some(_) => self.here(),
            None => self.span(self.text.trim_end().len()..self.text.trim_end().len()),
        };
        let (opener, closer) = (&self.text[opened..=opened], char::from(closer));
        let error = if self.peek().is_some() && thief.is_none() {
            let message = format!("expected `{closer}`, found {found}");
            let unclosed = self.span(opened..opened + 1);
            codes::JSON_SYNTAX.error(noticed, message).label(unclosed, "this is never closed")
        } else {
            codes::JSON_SYNTAX
                .error(
                    self.span(opened..opened + 1),
                    format_args!("this `{opener}` is never closed"),
                )
                .label(noticed, format_args!("noticed at {found}"))
        };
        error.help(format_args!("add the missing `{closer}`")).into()
    }

    fn indent_at(&self, offset: usize) -> usize {
        // Indentation says nothing in a file of very long lines, and finding it there is slow.
        let near = &self.text.as_bytes()[offset.saturating_sub(200)..offset];
        let line = near.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        line.iter().take_while(|byte| byte.is_ascii_whitespace()).count()
    }

    fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let Some(found) = self.text[self.at..].chars().next() else {
            let end = self.text.trim_end().len();
            let message = format!("expected {expected}, found the end of the file");
            return self.error(end..end, &message, "the file may have been cut short");
        };
        let help = match found {
            '\'' | '“' | '”' | '‘' | '’' => "text goes in straight double quotes",
            '#' if self.dialect != Dialect::Reldens => "a comment starts with `//`",
            ',' => "remove the extra comma",
            _ => "look for a missing comma, colon or quote at or just before this place",
        };
        self.error_here(&format!("expected {expected}, found `{found}`"), help)
    }

    fn refused(&self, range: Range<usize>, what: &str, help: &str) -> Diagnostic {
        let message = format!("{} refuses a file with {what}", self.dialect.game());
        codes::JSON_DIALECT.recoverable(self.span(range), message).help(help)
    }

    fn error(&self, range: Range<usize>, message: &str, help: &str) -> Box<Diagnostic> {
        codes::JSON_SYNTAX.error(self.span(range), message).help(help).into()
    }

    fn error_here(&self, message: &str, help: &str) -> Box<Diagnostic> {
        self.error(self.here().range(), message, help)
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn here(&self) -> Span {
        self.span(self.at..self.text.ceil_char_boundary(self.at + 1))
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.file.span(range)
    }
}

fn trailing_comma(comma: Span, dialect: Dialect) -> Diagnostic {
    codes::TRAILING_COMMA
        .recoverable(comma, "nothing follows this comma")
        .help(format_args!("{} refuses the file; `check --fix` removes the comma", dialect.game()))
        .fix("")
        .caused_by(format_args!("{:?}", comma.file))
}
