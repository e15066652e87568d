//! Formulas. Printing one gives text that reads back as the same tree.

use std::fmt;

use super::{Keyword, keywords};
use crate::base::number::Shortest;
use crate::diagnostic::{Name, Span};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// In the place of a formula whose error has been reported.
    Broken,
    Number(f64),
    Level,
    /// An input, a stat or a function's parameter.
    Name(Box<str>),
    /// A word, or the name of an entity or of a group of draws.
    Quoted(Box<str>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    Call(Callee, Box<[Expr]>),
}

#[derive(Clone, Debug)]
pub enum Callee {
    Builtin(Builtin),
    /// A function, curve, grid or look-up.
    Named(Box<str>),
}

keywords!(BinaryOp {
    Or = "or",
    And = "and",
    Equal = "==",
    NotEqual = "!=",
    LessOrEqual = "<=",
    GreaterOrEqual = ">=",
    Less = "<",
    Greater = ">",
    Add = "+",
    Subtract = "-",
    Multiply = "*",
    Divide = "/",
    Remainder = "%",
    Power = "^",
});

keywords!(
    /// The functions whose names are reserved. No more can be, or they would hide a file's own.
    Builtin {
        If = "if",
        Min = "min",
        Max = "max",
        Clamp = "clamp",
        Floor = "floor",
        Ceil = "ceil",
        Round = "round",
        Trunc = "trunc",
        Abs = "abs",
        Sqrt = "sqrt",
        Exp = "exp",
        Ln = "ln",
        Log2 = "log2",
        Log10 = "log10",
        Previous = "previous",
        SumBefore = "sum_before",
        SumThrough = "sum_through",
        Of = "of",
        Random = "random",
        RandomInt = "random_int",
        ZeroSum = "zero_sum",
        ZeroSumInt = "zero_sum_int",
    }
);

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

impl BinaryOp {
    pub fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide | Self::Remainder => Precedence::Product,
            Self::Power => Precedence::Power,
            _ => Precedence::Comparison,
        }
    }

    /// The loosest that its left and its right operand may be without parentheses.
    pub fn operands(self) -> (Precedence, Precedence) {
        match self.precedence() {
            Precedence::Or => (Precedence::Or, Precedence::And),
            Precedence::And => (Precedence::And, Precedence::Not),
            Precedence::Comparison => (Precedence::Sum, Precedence::Sum),
            Precedence::Sum => (Precedence::Sum, Precedence::Product),
            Precedence::Product => (Precedence::Product, Precedence::Sign),
            _ => (Precedence::Atom, Precedence::Sign),
        }
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

impl Expr {
    pub fn number(number: f64, span: Span) -> Self {
        Self { kind: ExprKind::Number(number), span }
    }

    pub fn level() -> Self {
        Self { kind: ExprKind::Level, span: Span::NOWHERE }
    }

    pub fn name(name: &str) -> Self {
        Self { kind: ExprKind::Name(name.into()), span: Span::NOWHERE }
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let span = left.span.or(right.span);
        Self { kind: ExprKind::Binary(op, Box::new([left, right])), span }
    }

    pub fn builtin(builtin: Builtin, arguments: impl Into<Box<[Self]>>, span: Span) -> Self {
        Self { kind: ExprKind::Call(Callee::Builtin(builtin), arguments.into()), span }
    }

    pub fn call(name: &str, arguments: impl Into<Box<[Self]>>, span: Span) -> Self {
        Self { kind: ExprKind::Call(Callee::Named(name.into()), arguments.into()), span }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let ExprKind::Number(number) = self.kind { Some(number) } else { None }
    }

    pub fn word(Name { text, span }: Name) -> Self {
        Self { kind: ExprKind::Quoted(text.into()), span }
    }

    pub fn as_word(&self) -> Option<&str> {
        if let ExprKind::Quoted(word) = &self.kind { Some(word) } else { None }
    }

    /// Whether it is a word, or an `if` that can come to one.
    pub fn is_text(&self) -> bool {
        self.as_word().is_some() || self.branches().iter().any(Self::is_text)
    }

    /// The words that it can come to.
    pub fn words(&self) -> Vec<Name> {
        match self.as_word() {
            Some(word) => vec![Name::new(word, self.span)],
            None => self.branches().iter().flat_map(Self::words).collect(),
        }
    }

    /// The two values of an `if`.
    fn branches(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Call(Callee::Builtin(Builtin::If), operands) => &operands[1..],
            _ => &[],
        }
    }

    /// Its text, where that says more than its value does.
    pub fn unless_number(&self) -> Option<String> {
        self.as_number().is_none().then(|| self.to_string())
    }

    /// The name, whichever way it is quoted.
    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) | ExprKind::Quoted(name) => Some(name),
            _ => None,
        }
    }

    pub fn operands(&self) -> &[Self] {
        match &self.kind {
            ExprKind::Negate(operand) | ExprKind::Not(operand) => std::slice::from_ref(operand),
            ExprKind::Binary(_, operands) => &operands[..],
            ExprKind::Call(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// Whether only an operator of one character stands between the two.
    pub fn is_just_before(&self, other: &Self) -> bool {
        self.span.range().end + 1 == other.span.range().start
    }

    /// The first part of it, itself included, that passes `test`.
    pub fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        if test(self) { Some(self) } else { self.operands().iter().find_map(|it| it.find(test)) }
    }

    pub fn precedence(&self) -> Precedence {
        match &self.kind {
            ExprKind::Number(number) if *number < 0.0 => Precedence::Sign,
            ExprKind::Negate(_) => Precedence::Sign,
            ExprKind::Not(_) => Precedence::Not,
            ExprKind::Binary(op, _) => op.precedence(),
            _ => Precedence::Atom,
        }
    }

    /// Whether it is plainly a number, and no claim that could fail.
    pub fn is_arithmetic(&self) -> bool {
        self.as_number().is_some()
            || (Precedence::Sum..Precedence::Atom).contains(&self.precedence())
    }

    /// Its text, in parentheses if it binds more loosely than `context`.
    pub fn within(&self, context: Precedence) -> impl fmt::Display {
        fmt::from_fn(move |formatter| {
            if self.precedence() < context {
                write!(formatter, "({self})")
            } else {
                write!(formatter, "{self}")
            }
        })
    }
}

impl From<f64> for Expr {
    fn from(number: f64) -> Self {
        Self::number(number, Span::NOWHERE)
    }
}

/// Lets a front end write a game's formula as the game's documentation does.
macro_rules! operators {
    ($($operator:ident::$method:ident = $op:ident,)*) => {$(
        impl std::ops::$operator for Expr {
            type Output = Self;

            fn $method(self, right: Self) -> Self {
                Self::binary(BinaryOp::$op, self, right)
            }
        }
    )*};
}

operators! {
    Add::add = Add,
    Sub::sub = Subtract,
    Mul::mul = Multiply,
    Div::div = Divide,
}

impl fmt::Display for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            ExprKind::Number(number) => write!(formatter, "{}", Shortest(*number)),
            ExprKind::Broken => formatter.write_str("?"),
            ExprKind::Level => formatter.write_str("level"),
            ExprKind::Name(name) => write_name(formatter, name, false),
            ExprKind::Quoted(name) => write!(formatter, "'{}'", name.replace('\'', "''")),
            ExprKind::Negate(operand) => write!(formatter, "-{}", operand.within(Precedence::Sign)),
            ExprKind::Not(operand) => write!(formatter, "not {}", operand.within(Precedence::Not)),
            ExprKind::Binary(op, operands) => {
                let (left, right) = op.operands();
                let (left, right) = (operands[0].within(left), operands[1].within(right));
                write!(formatter, "{left} {} {right}", op.word())
            }
            ExprKind::Call(callee, arguments) => {
                match callee {
                    Callee::Builtin(builtin) => formatter.write_str(builtin.word())?,
                    Callee::Named(name) => {
                        write_name(formatter, name, Builtin::from_word(name).is_some())?
                    }
                }
                let arguments: Vec<_> = arguments.iter().map(Self::to_string).collect();
                write!(formatter, "({})", arguments.join(", "))
            }
        }
    }
}

fn write_name(formatter: &mut fmt::Formatter, name: &str, is_taken: bool) -> fmt::Result {
    let is_plain = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(is_name_character)
        && !matches!(name, "level" | "and" | "or" | "not");
    if is_plain && !is_taken {
        formatter.write_str(name)
    } else {
        write!(formatter, "`{}`", name.replace('`', "``"))
    }
}
