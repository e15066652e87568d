//! The items of a list or a tuple, and the commas between them.

use super::lexer::{Kind, step_over};
use super::parser::Parser;
use super::{number, scalar};
use crate::syntax::Node;

impl Parser<'_, '_> {
    /// An item that has an error is left out.
    pub(super) fn items(&mut self) -> Vec<Node> {
        let mut items = Vec::new();
        loop {
            self.check_for_gap();
            self.skip_extra_commas();
            if self.kind() == Kind::End {
                return items;
            }
            let first = self.at;
            match self.item() {
                Some(item) => items.push(item),
                None => self.skip_item(first),
            }
        }
    }

    fn item(&mut self) -> Option<Node> {
        let item = self.value()?;
        match self.kind() {
            Kind::End => {}
            Kind::Comma => self.at += 1,
            _ if self.follows_cut() => {}
            _ if self.is_another_item() => self.missing_comma(),
            _ => return self.no_comma(),
        }
        Some(item)
    }

    /// Whether the next token can only start another item, though no comma stands before it.
    fn is_another_item(&self) -> bool {
        let (last, next) = (self.tokens[self.at - 1], self.tokens[self.at]);
        let is_value = matches!(next.kind, Kind::Open(_) | Kind::Text(_) | Kind::Word);
        let is_apart = match (last.kind, next.kind) {
            _ if self.starts_line(self.at) => true,
            (Kind::Close(_), _) => true,
            // `1 000` and `fire ball` may each be one.
            (Kind::Word, Kind::Word) => false,
            _ => last.end < next.start,
        };
        is_value && is_apart && !self.starts_member(self.at)
    }

    /// In `[1,,3]`, a number may have been left out, which would shift all that follow.
    fn check_for_gap(&mut self) {
        let mut next = self.at;
        while self.kind_at(next) == Kind::Comma {
            next += 1;
        }
        if next > self.at && self.is_number(next) {
            let help = "write the number that belongs before it, or remove it";
            self.fail::<()>(self.at, "no number stands before this comma", help);
            self.at = next;
        }
    }

    /// Moves on to the item after the one that starts at `first`.
    fn skip_item(&mut self, first: usize) {
        self.findings.damage(self.tokens[first].start);
        self.at = self.at.max(step_over(self.tokens, first));
        while self.kind() != Kind::End {
            let follows_comma = self.kind_at(self.at - 1) == Kind::Comma;
            let is_debris = matches!(self.kind(), Kind::Close(_)) || self.starts_member(self.at);
            if follows_comma && !is_debris {
                return;
            }
            self.at = step_over(self.tokens, self.at);
        }
    }

    pub(super) fn skip_extra_commas(&mut self) {
        while self.kind() == Kind::Comma {
            let comma = self.tokens[self.at].range();
            self.findings.recoverable(comma, "this comma is one too many", "remove it", "");
            self.at += 1;
        }
    }

    pub(super) fn missing_comma(&mut self) {
        self.findings.missing(self.tokens[self.at - 1].end, ",", "a comma is missing after this");
    }

    /// Reports what follows a value in the place of its comma.
    pub(super) fn no_comma<T>(&mut self) -> Option<T> {
        let (last, next) = (self.at - 1, self.at);
        let are_words = self.kind_at(last) == Kind::Word && self.kind() == Kind::Word;
        if !are_words {
            return self.unexpected("`,`");
        }
        let (message, help) = if self.source(next).starts_with(['+', '-', '.']) {
            ("a formula or a range cannot stand bare", scalar::QUOTE_FORMULAS)
        } else if self.is_number(last) && self.is_number(next) {
            let help = "write one with no thousands separator, or two with a comma between them";
            ("this could be one number or two", help)
        } else {
            let help = "put one in double quotes, or a comma between two";
            ("this could be one value or two", help)
        };
        self.findings.error(self.tokens[last].start..self.tokens[next].end, message, help);
        None
    }

    pub(super) fn is_number(&self, index: usize) -> bool {
        self.kind_at(index) == Kind::Word && number::parse(self.source(index)).is_some()
    }
}
