//! The members of a struct or a map, and how reading goes on after one that has an error.

use std::collections::HashSet;

use super::lexer::{Bracket, Kind, is_word_character, step_over};
use super::parser::Parser;
use super::string;
use crate::diagnostic::Name;
use crate::syntax::{Member, Node, Value};

impl Parser<'_, '_> {
    /// A member that has an error keeps its name, so that what uses the name is not blamed too.
    pub(super) fn members(&mut self, bracket: Bracket) -> Vec<Member> {
        let mut members = Vec::new();
        let mut guesses = Vec::new();
        // A bracket that closes nothing may be the true end of any of these.
        let mut suspects = Vec::new();
        let has_quoted_keys = self.tokens[self.at].is_text();
        loop {
            self.skip_extra_commas();
            if self.kind() == Kind::End {
                break;
            }
            let first = self.at;
            let is_like_first = self.tokens[first].is_text() == has_quoted_keys;
            if self.starts_line(first) && self.starts_member(first) && is_like_first {
                suspects.clear();
            }
            suspects.push(self.tokens[first].start);
            match self.key(bracket) {
                Some(key) => members.push(Member { key, node: self.member_value(first, bracket) }),
                None => guesses.extend(self.unreadable_member(first, bracket)),
            }
            if self.has_passed_stray_bracket(first) {
                suspects.drain(..).for_each(|start| self.findings.damage(start));
            }
        }
        add_guesses(&mut members, guesses);
        members.shrink_to_fit();
        members
    }

    /// Reads a key and its colon.
    fn key(&mut self, bracket: Bracket) -> Option<Name> {
        let first = self.at;
        let text = if bracket == Bracket::Round { self.field_name()? } else { self.map_key()? };
        let key = Name::new(text, self.span_from(first));
        if self.kind() == Kind::Colon {
            if self.source(self.at) == "=" {
                let equals = self.tokens[self.at].range();
                self.findings.recoverable(
                    equals,
                    "a key is followed by `:`, not `=`",
                    "write `:`",
                    ":",
                );
            }
            self.at += 1;
        } else if self.is_opening(first) {
            self.at = first;
            return self.unexpected("a name in double quotes");
        } else if self.starts_line(self.at) {
            return self.missing("`:`");
        } else if self.is_opening(self.at) && self.at == first + 1 {
            self.findings.missing(key.span.range().end, ":", "a colon is missing after this");
        } else {
            return self.unexpected("`:`");
        }
        Some(key)
    }

    /// Reads the value and the comma of the member that starts at `first`.
    fn member_value(&mut self, first: usize, bracket: Bracket) -> Node {
        let start = self.at;
        let is_left_out = self.starts_line(start) && self.starts_member(start);
        let node = if is_left_out { self.missing("a value") } else { self.value() };
        let value = match node {
            Some(node) if self.end_member().is_some() => {
                let is_none = self.source(start) == "None";
                return if is_none { Node::new(Value::Null, node.span) } else { node };
            }
            // What stands in brackets is whole, whatever follows it.
            Some(Node { value: group @ (Value::List(_) | Value::Object(_)), .. }) => group,
            _ => Value::Null,
        };
        self.skip_member(first, bracket);
        Node::new(value, self.span_from(start.min(self.at - 1)))
    }

    fn end_member(&mut self) -> Option<()> {
        let follows_group = matches!(self.kind_at(self.at - 1), Kind::Close(_));
        let follows_word = self.kind_at(self.at - 1) == Kind::Word;
        match self.kind() {
            // The `10` at which a file is cut short may have been `100`.
            Kind::End if self.is_cut_short && follows_word => return None,
            Kind::End => {}
            Kind::Comma if follows_word && self.is_lone_number(self.at + 1) => {
                let help = "write decimals with a point, and no thousands separators";
                return self.fail(self.at, "a comma cannot stand inside a number", help);
            }
            Kind::Comma => self.at += 1,
            _ if self.follows_cut() => {}
            _ if self.starts_member(self.at) => self.missing_comma(),
            // The error is the next line's own.
            Kind::Text(_) | Kind::Word | Kind::Junk
                if follows_group && self.starts_line(self.at) =>
            {
                self.missing_comma();
            }
            _ => return self.no_comma(),
        }
        Some(())
    }

    /// Whether it is the `5` of `hp: 1,5`.
    fn is_lone_number(&self, index: usize) -> bool {
        self.kind_at(index) == Kind::Word
            && self.source(index).starts_with(|first: char| first.is_ascii_digit())
            && !self.starts_line(index)
            && !self.starts_member(index)
    }

    /// Whether a key and its colon start at `index`.
    pub(super) fn starts_member(&self, index: usize) -> bool {
        let after_key = match self.kind_at(index) {
            Kind::Word if self.is_struct_name(index) => step_over(self.tokens, index + 1),
            Kind::Word | Kind::Text(_) => index + 1,
            _ => return false,
        };
        self.kind_at(after_key) == Kind::Colon
    }

    /// Passes over a member whose key has an error, and guesses at its name if it is in a map.
    fn unreadable_member(&mut self, first: usize, bracket: Bracket) -> Option<Member> {
        self.count_value();
        self.skip_member(first, bracket);
        let span = self.span_from(first);
        let source = &self.text[span.range()];
        let inside = source.trim_start_matches(string::is_quote);
        let is_end = |character| string::is_quote(character) || ":=,([{\n".contains(character);
        let name = inside.split(is_end).next()?.trim_end();
        let is_name = bracket == Bracket::Curly && name.starts_with(is_word_character);
        let key = Name::new(name, self.findings.span(self.tokens[first].range()));
        is_name.then(|| Member { key, node: Node::new(Value::Null, span) })
    }

    /// Moves on to the member after the one that starts at `first`.
    fn skip_member(&mut self, first: usize, bracket: Bracket) {
        self.findings.damage(self.tokens[first].start);
        self.at = self.at.max(step_over(self.tokens, first));
        while self.kind() != Kind::End && !self.is_next_member(first, bracket) {
            self.at = step_over(self.tokens, self.at);
        }
    }

    /// Whether the next token starts a sibling of the member at `first`. Where an opening bracket
    /// is missing, that member's own members come first, and are told by their indent or their keys.
    fn is_next_member(&self, first: usize, bracket: Bracket) -> bool {
        let (broken, next) = (self.tokens[first], self.tokens[self.at]);
        if matches!(next.kind, Kind::Close(_) | Kind::Comma) {
            return false;
        }
        if self.starts_line(self.at) && next.indent <= broken.indent {
            return true;
        }
        let is_like_sibling = match bracket {
            Bracket::Round => next.kind == Kind::Word,
            _ => next.is_text() || broken.kind == Kind::Word,
        };
        let is_deeper = self.starts_line(first) && next.indent > broken.indent;
        let is_apart = self.starts_line(self.at) || self.kind_at(self.at - 1) == Kind::Comma;
        is_like_sibling && !is_deeper && is_apart && self.starts_member(self.at)
    }

    fn has_passed_stray_bracket(&self, first: usize) -> bool {
        let mut index = first;
        while index < self.at && !matches!(self.kind_at(index), Kind::Close(_)) {
            index = step_over(self.tokens, index);
        }
        index < self.at
    }
}

/// Adds the members whose names are guessed, but none that would repeat another's name.
fn add_guesses(members: &mut Vec<Member>, mut guesses: Vec<Member>) {
    if guesses.is_empty() {
        return;
    }
    let mut names: HashSet<_> = members.iter().map(|member| member.key.text.clone()).collect();
    guesses.retain(|guess| names.insert(guess.key.text.clone()));
    members.append(&mut guesses);
    members.sort_by_key(|member| member.key.span);
}
