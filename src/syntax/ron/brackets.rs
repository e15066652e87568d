//! Pairs brackets. Where their counts do not agree, indentation tells which one is at fault.

use super::lexer::{Bracket, Kind, Token, step_over};
use super::{Findings, Limited};
use crate::base::limits;
use crate::diagnostic::{codes, past_limit};

/// Tells each opening bracket where its contents end. A closing bracket that closes nothing is left
/// among the contents, for the parser to find.
pub fn pair(tokens: &mut [Token], findings: &mut Findings) -> Limited<()> {
    let mut surplus = [0; 3];
    for token in tokens.iter() {
        match token.kind {
            Kind::Open(bracket) => surplus[bracket as usize] += 1,
            Kind::Close(bracket) => surplus[bracket as usize] -= 1,
            _ => {}
        }
    }
    Pairing { tokens, findings, surplus, open: Vec::new(), next_line: 0, last_cut: None }.run()
}

struct Pairing<'a, 'f> {
    tokens: &'a mut [Token],
    findings: &'a mut Findings<'f>,
    /// How many more opening than closing brackets of each kind are yet to be explained. With
    /// none, the layout is never asked, so a sound file may be indented in any way.
    surplus: [isize; 3],
    /// The brackets that are open, by their indices.
    open: Vec<(usize, Bracket)>,
    /// The index of the first token of the next line.
    next_line: usize,
    /// Where the latest bracket that is never closed was taken to end.
    last_cut: Option<usize>,
}

/// What a closing bracket says about the innermost open one.
enum Verdict {
    Pair,
    WrongKind,
    NeverClosed,
    ClosesNothing,
}

impl Pairing<'_, '_> {
    fn run(&mut self) -> Limited<()> {
        let last = self.tokens.len() - 1;
        for index in 0..last {
            let token = self.tokens[index];
            while self.next_line < last && self.tokens[self.next_line].line <= token.line {
                self.next_line += 1;
            }
            match token.kind {
                Kind::Open(_) if self.open.len() == limits::NESTING => {
                    let span = self.findings.span(token.range());
                    return Err(past_limit(span, limits::NESTING, "nested brackets").into());
                }
                Kind::Open(bracket) => self.open.push((index, bracket)),
                Kind::Close(bracket) => self.close(index, bracket),
                _ => {}
            }
        }
        while !self.open.is_empty() {
            self.cut_innermost(last);
        }
        Ok(())
    }

    fn close(&mut self, closer: usize, closing: Bracket) {
        while let Some(&(opener, opening)) = self.open.last() {
            match self.judge(opener, opening, closer, closing) {
                Verdict::NeverClosed => {
                    self.cut_innermost(closer);
                    continue;
                }
                Verdict::ClosesNothing => break,
                Verdict::WrongKind => self.wrong_kind(opener, opening, closer),
                Verdict::Pair => {}
            }
            self.surplus[opening as usize] -= 1;
            self.tokens[opener].contents_end = closer;
            self.tokens[opener].is_closed = true;
            self.open.pop();
            break;
        }
        self.surplus[closing as usize] += 1;
    }

    fn judge(&self, opener: usize, opening: Bracket, closer: usize, closing: Bracket) -> Verdict {
        let lacks_closer = self.surplus[opening as usize] > 0;
        let lacks_opener = self.surplus[closing as usize] < 0;
        let stands_left = self.tokens[closer].indent < self.tokens[opener].indent;
        match (opening == closing, lacks_closer, lacks_opener) {
            (true, true, _) if stands_left && self.open.len() > 1 => Verdict::NeverClosed,
            (true, _, true) if self.is_too_early(opener, closer) => Verdict::ClosesNothing,
            (true, ..) => Verdict::Pair,
            (false, true, false) if self.open.len() > 1 => Verdict::NeverClosed,
            (false, false, true) => Verdict::ClosesNothing,
            (false, ..) => Verdict::WrongKind,
        }
    }

    /// Whether the lines after `closer` are laid out as if `opener` were still open.
    fn is_too_early(&self, opener: usize, closer: usize) -> bool {
        let [.., (outer, _), _] = self.open[..] else {
            // The outermost bracket is closed by the last one.
            return true;
        };
        let [outer, opener, closer, next] =
            [outer, opener, closer, self.next_line].map(|index| self.tokens[index]);
        let owns_next_line = if opener.line == closer.line {
            outer.line != opener.line
        } else {
            closer.indent > opener.indent
        };
        let is_closed_below = next.kind == closer.kind && next.indent == opener.indent;
        owns_next_line && (next.indent > opener.indent || is_closed_below && opener.indent > 0)
    }

    fn wrong_kind(&mut self, opener: usize, opening: Bracket, closer: usize) {
        let [opener, closer] =
            [opener, closer].map(|index| self.findings.span(self.tokens[index].range()));
        let [open, close] = marks(opening);
        let message = format_args!("this bracket cannot close a `{open}`");
        let error = codes::RON_SYNTAX.error(closer, message).label(opener, "opened here");
        self.findings.add_error(error.help(format_args!("a `{open}` is closed by `{close}`")));
    }

    /// Ends the innermost open bracket, which is never closed, at the token `latest` or before.
    fn cut_innermost(&mut self, latest: usize) {
        let Some((opener, opening)) = self.open.pop() else { return };
        let end = if self.open.is_empty() { latest } else { self.likely_end(opener, latest) };
        self.surplus[opening as usize] -= 1;
        self.tokens[opener].contents_end = end;
        let [opener, last] =
            [opener, end - 1].map(|index| self.findings.span(self.tokens[index].range()));
        // All that is left open at one place, as in a file that is cut short, is one fault.
        if self.last_cut.replace(end) == Some(end) || self.findings.has_error_on_line_of(last) {
            return self.findings.damage(opener.range().start);
        }
        let [open, close] = marks(opening);
        let error = codes::RON_SYNTAX
            .error(opener, format_args!("this `{open}` is never closed"))
            .label(last, "it seems to end here");
        self.findings.add_error(error.help(format_args!("add the missing `{close}`")));
    }

    fn likely_end(&self, opener: usize, latest: usize) -> usize {
        let mut index = opener + 1;
        while index < latest && !self.is_outside(opener, index) {
            index = step_over(self.tokens, index);
        }
        index
    }

    /// Whether the token at `index` looks like no part of what `opener` holds.
    fn is_outside(&self, opener: usize, index: usize) -> bool {
        let (head, token) = (self.tokens[self.tokens[opener].line], self.tokens[index]);
        // Some files do not indent, so a line at the same depth must also start in the same way.
        let starts_alike = token.is_text() == head.is_text() || token.kind == Kind::Comma;
        let is_sibling = token.indent == head.indent && starts_alike;
        if token.line == index && (token.indent < head.indent || is_sibling) {
            return true;
        }
        let is_key = self.tokens[index - 1].kind == Kind::Comma
            && self.tokens[index + 1].kind == Kind::Colon;
        let is_foreign = match self.tokens[opener].kind {
            Kind::Open(Bracket::Round) => token.is_text(),
            Kind::Open(Bracket::Curly) => token.is_text() != self.tokens[opener + 1].is_text(),
            _ => true,
        };
        is_key && is_foreign
    }
}

fn marks(bracket: Bracket) -> [char; 2] {
    match bracket {
        Bracket::Round => ['(', ')'],
        Bracket::Square => ['[', ']'],
        Bracket::Curly => ['{', '}'],
    }
}
