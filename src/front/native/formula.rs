//! The formula parser: precedence climbing, straight over the characters.

use std::ops::Range;

use crate::base::{limits, number, words};
use crate::diagnostic::{Diagnostic, Span, codes, past_limit};
use crate::eval::Function;
use crate::ir::{
    BinaryOp, Builtin, Callee, Expr, ExprKind, Keyword, Precedence, is_name_character,
};

/// The functions whose first two arguments name other entities and their stat.
pub const GROUP_FUNCTIONS: [&str; 5] = ["min_of", "max_of", "mean_of", "median_of", "sum_of"];

type Parsed<T> = Result<T, Box<Diagnostic>>;

/// `locate` finds a range of `text` in its file.
pub fn parse(text: &str, locate: &dyn Fn(Range<usize>) -> Span) -> Parsed<Expr> {
    let mut parser = Parser { text, locate, at: 0, nesting: 0, parts: 0 };
    let (formula, _) = parser.expression(Precedence::Or)?;
    match parser.rest() {
        "" => Ok(formula),
        _ => Err(parser.unexpected("an operator")),
    }
}

struct Parser<'a> {
    text: &'a str,
    locate: &'a dyn Fn(Range<usize>) -> Span,
    at: usize,
    nesting: usize,
    parts: usize,
}

/// A formula and its height. A long sum is tall without any nesting.
type Measured = (Expr, usize);

impl<'a> Parser<'a> {
    fn expression(&mut self, loosest: Precedence) -> Parsed<Measured> {
        self.nesting += 1;
        self.check_depth(self.nesting)?;
        let start = self.next_start();
        let (mut left, mut height) = self.operand()?;
        let mut is_comparison = false;
        while let Some(op) = self.operator().filter(|op| op.precedence() >= loosest) {
            let compares = op.precedence() == Precedence::Comparison;
            if std::mem::replace(&mut is_comparison, compares) && compares {
                return Err(self.error(
                    self.at..self.at + op.word().len(),
                    "comparisons do not chain",
                    "write `a < b and b < c`",
                ));
            }
            if op == BinaryOp::Remainder && self.reads_as_percentage() {
                let help = "write 15% as `0.15`; for a remainder, put a space before the `%`";
                return Err(self.error(
                    self.at..self.at + 1,
                    "in a formula, `%` is the remainder and no percentage",
                    help,
                ));
            }
            self.at += op.word().len();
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
        let (before, after) = (&self.text[..self.at], &self.text[self.at + 1..]);
        !before.ends_with(char::is_whitespace)
            && after.starts_with(|next: char| next.is_whitespace() || "+-".contains(next))
    }

    /// In `min(x, 1,500)`, the comma that is next is spaced unlike the one before it, and splits digits.
    fn reads_as_thousands(&self, arguments_start: usize) -> bool {
        let (before, after) = (&self.text[arguments_start..self.at], &self.text[self.at + 1..]);
        let nearby = &before[before.floor_char_boundary(before.len().saturating_sub(8))..];
        let lead = nearby.trim_end_matches(|digit: char| digit.is_ascii_digit());
        after.bytes().take_while(u8::is_ascii_digit).count() == 3
            && (1..=3).contains(&(nearby.len() - lead.len()))
            && (lead.ends_with(", ") || after.starts_with('0') || after[3..].starts_with(", "))
    }

    fn operator(&mut self) -> Option<BinaryOp> {
        let (rest, word) = (self.rest(), self.word());
        let is_next = |op: &BinaryOp| {
            if word.is_empty() { rest.starts_with(op.word()) } else { word == op.word() }
        };
        BinaryOp::ALL.iter().copied().find(is_next)
    }

    fn operand(&mut self) -> Parsed<Measured> {
        let (start, rest) = (self.next_start(), self.rest());
        self.parts += 1;
        if self.parts > limits::OPERATIONS {
            return Err(
                past_limit(self.here(), limits::OPERATIONS, "operations in an entity").into()
            );
        }
        let kind = match rest.chars().next() {
            Some('(') => return self.parenthesized(),
            Some('+' | '-') => return self.signed(),
            Some('0'..='9' | '.') => self.number()?,
            Some('\'') => ExprKind::Quoted(self.quoted('\'')?.into()),
            Some('`') => {
                let name = self.quoted('`')?;
                return self.name_or_call(start, &name, None);
            }
            _ => match self.word() {
                "" | "and" | "or" => return Err(self.unexpected("a number, a name or `(`")),
                word => {
                    self.at += word.len();
                    return self.keyword_or_name(start, word);
                }
            },
        };
        Ok((self.finish(start, kind), 1))
    }

    fn keyword_or_name(&mut self, start: usize, word: &str) -> Parsed<Measured> {
        match word {
            "level" => Ok((self.finish(start, ExprKind::Level), 1)),
            "not" => {
                let (operand, height) = self.expression(Precedence::Not)?;
                Ok((self.finish(start, ExprKind::Not(operand.into())), height + 1))
            }
            name => self.name_or_call(start, name, Builtin::from_word(name)),
        }
    }

    fn parenthesized(&mut self) -> Parsed<Measured> {
        let opened = self.at;
        self.at += 1;
        let inner = self.expression(Precedence::Or)?;
        self.close(opened)?;
        Ok(inner)
    }

    fn signed(&mut self) -> Parsed<Measured> {
        let (start, is_negative) = (self.at, self.rest().starts_with('-'));
        self.at += 1;
        let (operand, height) = self.expression(Precedence::Sign)?;
        let kind = match operand.as_number() {
            _ if !is_negative => operand.kind,
            Some(number) => ExprKind::Number(-number),
            None => ExprKind::Negate(operand.into()),
        };
        Ok((self.finish(start, kind), height + 1))
    }

    fn number(&mut self) -> Parsed<ExprKind> {
        let (start, rest) = (self.at, self.rest().as_bytes());
        let digits_from = |from: usize| {
            from + rest[from..]
                .iter()
                .take_while(|it| it.is_ascii_digit() || b"._".contains(it))
                .count()
        };
        let mantissa = digits_from(0);
        self.at += match rest[mantissa..] {
            [b'e' | b'E', b'0'..=b'9', ..] => digits_from(mantissa + 1),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(mantissa + 2),
            _ => mantissa,
        };
        let written = &self.text[start..self.at];
        number::parse(&written.replace('_', "")).map(ExprKind::Number).ok_or_else(|| {
            let message = format!("`{}` is no finite number", words::shorten(written, 40));
            self.error(
                start..self.at,
                &message,
                "write a decimal such as `12` or `0.5`; a range to draw from is `random(1, 5)`",
            )
        })
    }

    /// A quote inside is written twice.
    fn quoted(&mut self, quote: char) -> Parsed<String> {
        let (opened, mut name) = (self.at, String::new());
        loop {
            let Some((run, _)) = self.text[self.at + 1..].split_once(quote) else {
                return Err(self.error(
                    opened..opened + 1,
                    "this quote is never closed",
                    "add the closing quote",
                ));
            };
            name += run;
            self.at += run.len() + 2;
            if !self.text[self.at..].starts_with(quote) {
                return Ok(name);
            }
            name.push(quote);
        }
    }

    fn name_or_call(
        &mut self,
        start: usize,
        name: &str,
        builtin: Option<Builtin>,
    ) -> Parsed<Measured> {
        if !self.rest().starts_with('(') {
            return Ok((self.finish(start, ExprKind::Name(name.into())), 1));
        }
        let (opened, mut arguments, mut height) = (self.at, Vec::new(), 0);
        self.at += 1;
        while !self.rest().starts_with(')') {
            let (argument, argument_height) = self.expression(Precedence::Or)?;
            arguments.push(argument);
            height = height.max(argument_height);
            if !self.rest().starts_with(',') {
                break;
            }
            if self.reads_as_thousands(opened) {
                let help = "write thousands as `1500` or `1_500`; between arguments, put a space after the comma";
                return Err(self.error(
                    self.at..self.at + 1,
                    "this comma starts another argument",
                    help,
                ));
            }
            self.at += 1;
        }
        self.close(opened)?;
        if let Some(function) = builtin.and_then(|builtin| Function::named(builtin.word()))
            && !function.arguments.contains(&arguments.len())
        {
            let message =
                format!("`{name}` is given {}", words::count(arguments.len(), "argument"));
            return Err(self.error(start..self.at, &message, &function.usage()));
        }
        let callee = builtin.map_or_else(|| Callee::Named(name.into()), Callee::Builtin);
        Ok((self.finish(start, ExprKind::Call(callee, arguments.into())), height + 1))
    }

    fn close(&mut self, opened: usize) -> Parsed<()> {
        match self.rest().chars().next() {
            Some(')') => self.at += 1,
            Some(_) => return Err(self.unexpected("an operator or `)`")),
            None => {
                return Err(self.error(
                    opened..opened + 1,
                    "this `(` is never closed",
                    "add the missing `)`",
                ));
            }
        }
        Ok(())
    }

    fn finish(&self, start: usize, kind: ExprKind) -> Expr {
        let end = self.text[..self.at].trim_end().len();
        Expr { kind, span: (self.locate)(start..end.max(start)) }
    }

    fn check_depth(&self, depth: usize) -> Parsed<()> {
        if depth > limits::FORMULA_DEPTH {
            return Err(past_limit(
                self.here(),
                limits::FORMULA_DEPTH,
                "operations deep in a formula",
            )
            .into());
        }
        Ok(())
    }

    fn unexpected(&mut self, expected: &str) -> Box<Diagnostic> {
        let (rest, word) = (self.rest(), self.word());
        let before = self.text[..self.at].trim_end();
        let found = if word.is_empty() { &rest[..rest.ceil_char_boundary(1)] } else { word };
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
            "×" | "÷" | "−" | "–" => "write `*`, `/` and `-` as on the keyboard",
            _ if expected.contains("operator") => {
                "to multiply, write `*`; a stat with a space or `-` in its name is written with `_`"
            }
            _ => "remove it, or put a value before it",
        };
        if found.is_empty() {
            let last = before.floor_char_boundary(before.len().saturating_sub(1));
            return self.error(
                last..before.len(),
                &format!("expected {expected} after this"),
                help,
            );
        }
        self.error(
            self.at..self.at + found.len(),
            &format!("expected {expected}, found `{}`", words::shorten(found, 40)),
            help,
        )
    }

    fn error(&self, range: Range<usize>, message: &str, help: &str) -> Box<Diagnostic> {
        codes::FORMULA.error((self.locate)(range), message).help(help).into()
    }

    fn here(&self) -> Span {
        (self.locate)(self.at..self.text.ceil_char_boundary(self.at + 1))
    }

    /// What is left, from the next thing that is not a space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn next_start(&mut self) -> usize {
        self.rest();
        self.at
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|character| !is_name_character(character)).unwrap_or(rest.len())]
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
