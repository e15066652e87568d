//! Tokens to a formula, by precedence climbing.

use std::ops::Range;

use super::lexer::{self, Kind, Token};
use crate::base::{limits, number, words};
use crate::diagnostic::{Diagnostic, Span, codes, past_limit};
use crate::eval::Function;
use crate::ir::{BinaryOp, Builtin, Callee, Expr, ExprKind, Keyword, Precedence};

type Parsed<T> = Result<T, Box<Diagnostic>>;

/// `locate` finds a range of `text` in its file.
pub fn parse(text: &str, locate: &dyn Fn(Range<usize>) -> Span) -> Parsed<Expr> {
    let next = lexer::token_at(text, 0);
    let mut parser = Parser { text, locate, next, end: 0, nesting: 0, parts: 0 };
    let (formula, _) = parser.expression(Precedence::Or)?;
    match parser.next.kind {
        Kind::End => Ok(formula),
        _ => Err(parser.unexpected("an operator")),
    }
}

struct Parser<'a> {
    text: &'a str,
    locate: &'a dyn Fn(Range<usize>) -> Span,
    next: Token<'a>,
    /// Where the token that was read last ends.
    end: usize,
    nesting: usize,
    parts: usize,
}

/// A formula and its height. A long sum is tall without any nesting.
type Measured = (Expr, usize);

impl<'a> Parser<'a> {
    fn expression(&mut self, loosest: Precedence) -> Parsed<Measured> {
        self.nesting += 1;
        self.check_depth(self.nesting)?;
        let start = self.next.start;
        let (mut left, mut height) = self.operand()?;
        let mut is_comparison = false;
        while let Some(op) = BinaryOp::from_word(self.next.text)
            && op.precedence() >= loosest
        {
            let compares = op.precedence() == Precedence::Comparison;
            if std::mem::replace(&mut is_comparison, compares) && compares {
                let help = "write `a < b and b < c`";
                return Err(self.error(self.next.range(), "comparisons do not chain", help));
            }
            if op == BinaryOp::Remainder && self.reads_as_percentage() {
                let message = "in a formula, `%` is the remainder and no percentage";
                let help = "write 15% as `0.15`; for a remainder, put a space before the `%`";
                return Err(self.error(self.next.range(), message, help));
            }
            self.advance();
            let (right, right_height) = self.expression(op.operands().1)?;
            height = height.max(right_height) + 1;
            self.check_depth(height)?;
            left = self.finish(start, ExprKind::Binary(op, Box::new([left, right])));
        }
        self.nesting -= 1;
        Ok((left, height))
    }

    /// Whether the `%` that is next clings to what is before it alone, as in `15% + 20`.
    fn reads_as_percentage(&self) -> bool {
        let after = &self.text[self.next.end()..];
        self.end == self.next.start
            && after.starts_with(|next: char| next.is_whitespace() || "+-".contains(next))
    }

    /// In `min(x, 1,500)`, the comma that is next is spaced unlike the one before it, and splits digits.
    fn reads_as_thousands(&self, arguments_start: usize) -> bool {
        let before = &self.text[arguments_start..self.next.start];
        let after = &self.text[self.next.end()..];
        let nearby = &before[before.floor_char_boundary(before.len().saturating_sub(8))..];
        let lead = nearby.trim_end_matches(|digit: char| digit.is_ascii_digit());
        after.bytes().take_while(u8::is_ascii_digit).count() == 3
            && (1..=3).contains(&(nearby.len() - lead.len()))
            && (lead.ends_with(", ") || after.starts_with('0') || after[3..].starts_with(", "))
    }

    fn operand(&mut self) -> Parsed<Measured> {
        self.parts += 1;
        if self.parts > limits::OPERATIONS {
            let error = past_limit(self.here(), limits::OPERATIONS, "operations in an entity");
            return Err(error.into());
        }
        let Token { kind, text, start } = self.next;
        match (kind, text) {
            (Kind::Sign, "(") => self.parenthesized(),
            (Kind::Sign, "+" | "-") => self.signed(),
            (Kind::Sign | Kind::End, _) | (Kind::Word, "and" | "or") => {
                Err(self.unexpected("a number, a name or `(`"))
            }
            (Kind::Number, _) => self.number(),
            (Kind::Quoted { is_closed: false, .. }, _) => {
                let help = "add the closing quote";
                Err(self.error(start..start + 1, "this quote is never closed", help))
            }
            (Kind::Quoted { quote: '`', .. }, _) => self.name_or_call(None),
            (Kind::Quoted { .. }, _) => {
                let name = self.advance().name();
                Ok((self.finish(start, ExprKind::Quoted(name.into())), 1))
            }
            (Kind::Word, "level") => {
                self.advance();
                Ok((self.finish(start, ExprKind::Level), 1))
            }
            (Kind::Word, "not") => {
                self.advance();
                let (operand, height) = self.expression(Precedence::Not)?;
                Ok((self.finish(start, ExprKind::Not(operand.into())), height + 1))
            }
            (Kind::Word, name) => self.name_or_call(Builtin::from_word(name)),
        }
    }

    fn parenthesized(&mut self) -> Parsed<Measured> {
        let opening = self.advance();
        let inner = self.expression(Precedence::Or)?;
        self.close(opening)?;
        Ok(inner)
    }

    fn signed(&mut self) -> Parsed<Measured> {
        let sign = self.advance();
        let (operand, height) = self.expression(Precedence::Sign)?;
        let kind = match operand.as_number() {
            _ if sign.text == "+" => operand.kind,
            Some(number) => ExprKind::Number(-number),
            None => ExprKind::Negate(operand.into()),
        };
        Ok((self.finish(sign.start, kind), height + 1))
    }

    fn number(&mut self) -> Parsed<Measured> {
        let token = self.advance();
        let Some(number) = number::parse(&token.text.replace('_', "")) else {
            let message = format!("`{}` is no finite number", words::shorten(token.text, 40));
            let help =
                "write a decimal such as `12` or `0.5`; a range to draw from is `random(1, 5)`";
            return Err(self.error(token.range(), &message, help));
        };
        Ok((self.finish(token.start, ExprKind::Number(number)), 1))
    }

    fn name_or_call(&mut self, builtin: Option<Builtin>) -> Parsed<Measured> {
        let (start, name) = (self.next.start, self.advance().name());
        if self.next.text != "(" {
            return Ok((self.finish(start, ExprKind::Name(name.into())), 1));
        }
        let (opening, mut arguments, mut height) = (self.advance(), Vec::new(), 0);
        while self.next.text != ")" {
            let (argument, argument_height) = self.expression(Precedence::Or)?;
            arguments.push(argument);
            height = height.max(argument_height);
            if self.next.text != "," {
                break;
            }
            if self.reads_as_thousands(opening.start) {
                let message = "this comma starts another argument";
                let help = "write thousands as `1500` or `1_500`; between arguments, put a space after the comma";
                return Err(self.error(self.next.range(), message, help));
            }
            self.advance();
        }
        self.close(opening)?;
        if let Some(function) = builtin.and_then(|builtin| Function::named(builtin.word()))
            && !function.arity.contains(&arguments.len())
        {
            let message =
                format!("`{name}` is given {}", words::count(arguments.len(), "argument"));
            return Err(self.error(start..self.end, &message, &function.usage()));
        }
        let callee = builtin.map_or_else(|| Callee::Named(name.into()), Callee::Builtin);
        Ok((self.finish(start, ExprKind::Call(callee, arguments.into())), height + 1))
    }

    fn close(&mut self, opening: Token) -> Parsed<Token<'a>> {
        match self.next.text {
            ")" => Ok(self.advance()),
            "" => {
                Err(self.error(opening.range(), "this `(` is never closed", "add the missing `)`"))
            }
            _ => Err(self.unexpected("an operator or `)`")),
        }
    }

    /// Gives the token that was next.
    fn advance(&mut self) -> Token<'a> {
        self.end = self.next.end();
        std::mem::replace(&mut self.next, lexer::token_at(self.text, self.end))
    }

    fn finish(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: (self.locate)(start..self.end) }
    }

    fn check_depth(&self, depth: usize) -> Parsed<()> {
        if depth > limits::FORMULA_DEPTH {
            let what = "operations deep in a formula";
            return Err(past_limit(self.here(), limits::FORMULA_DEPTH, what).into());
        }
        Ok(())
    }

    fn unexpected(&self, expected: &str) -> Box<Diagnostic> {
        let Token { kind, text, start } = self.next;
        let before = &self.text[..self.end];
        let is_word = matches!(kind, Kind::Word | Kind::Number);
        let found = if is_word { text } else { &text[..text.ceil_char_boundary(1)] };
        let help = match found {
            _ if before.ends_with('%') => {
                "`%` is the remainder; a percentage such as \"+8%\" can only be a whole multiplier"
            }
            "" => "finish the formula",
            "=" => "compare with `==`, `<=` or `>=`",
            "\"" => "an entity's name goes in single quotes",
            "&" => "write `and`",
            "|" => "write `or`",
            "!" => "write `not`",
            "?" | ":" => "write `if(condition, then, otherwise)`",
            "," => "write decimals with a point, and no thousands separators",
            ")" => "look for a missing `(` or a missing value",
            "[" if expected.contains("operator") => {
                "a curve, a grid or a look-up is read with round brackets, as in `armor(level)`"
            }
            "[" => {
                "a formula has no lists; one that gives a value for each level is a stat's whole base"
            }
            "×" | "÷" | "−" | "–" => "write `*`, `/` and `-` as on the keyboard",
            _ if expected.contains("operator") => {
                "to multiply, write `*`; a stat with a space or `-` in its name is written with `_`"
            }
            _ => "remove it, or put a value before it",
        };
        if kind == Kind::End {
            let last = before.floor_char_boundary(self.end.saturating_sub(1))..self.end;
            return self.error(last, &format!("expected {expected} after this"), help);
        }
        let message = format!("expected {expected}, found `{}`", words::shorten(found, 40));
        self.error(start..start + found.len(), &message, help)
    }

    fn error(&self, range: Range<usize>, message: &str, help: &str) -> Box<Diagnostic> {
        codes::FORMULA.error((self.locate)(range), message).help(help).into()
    }

    fn here(&self) -> Span {
        (self.locate)(self.next.start..self.text.ceil_char_boundary(self.next.start + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The formula with every operation in parentheses.
    fn grouping(text: &str) -> String {
        fn show(expr: &Expr) -> String {
            match &expr.kind {
                ExprKind::Binary(op, sides) => {
                    format!("({} {} {})", show(&sides[0]), op.word(), show(&sides[1]))
                }
                ExprKind::Negate(operand) => format!("(-{})", show(operand)),
                ExprKind::Not(operand) => format!("(not {})", show(operand)),
                _ => expr.to_string(),
            }
        }
        show(&parse(text, &|_| Span::NOWHERE).unwrap())
    }

    #[test]
    fn operators_bind_as_on_paper() {
        assert_eq!(grouping("-2^2"), "(-(2 ^ 2))");
        assert_eq!(grouping("2^3^-a"), "(2 ^ (3 ^ (-a)))");
        assert_eq!(grouping("a-b-c*d%e"), "((a - b) - ((c * d) % e))");
        assert_eq!(grouping("not a < b and c or order"), "(((not (a < b)) and c) or order)");
        assert_eq!(grouping("`max-hp` <= 1_000e-3"), "(`max-hp` <= 1)");
    }
}
