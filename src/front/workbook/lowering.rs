//! Turns cells' formulas into steps, each of which is a short formula of the IR.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::lookups::Line;
use super::ranges::Fold;
use super::value::{self, ERROR, Value};
use crate::base::{limits, number};
use crate::diagnostic::Span;
use crate::eval::{Operand, Step};
use crate::front::formula;
use crate::ir::{Expr, RuleSet};
use crate::syntax::book::{Book, BookFormat, Content, Flaw, Position, Reference, Region, Term};

/// Among how many values a text may be chosen, or of how many it may be joined.
const MOST_PARTS: usize = 1000;

/// The error says why a formula is not understood, in words that follow "the formula".
pub type Lowered<T = Value> = Result<T, Cow<'static, str>>;

pub struct Lowering<'b> {
    pub book: &'b Book,
    /// For each cell that has been lowered. The others have their saved contents.
    pub values: Vec<Option<Value>>,
    pub formulas: Vec<Expr>,
    pub steps: Vec<Step>,
    /// Its curves stand for the tables that are looked up in.
    pub rules: RuleSet,
    known_formulas: HashMap<&'static str, u32>,
    pub(super) folded: HashMap<(Fold, usize, usize), Operand>,
    pub(super) lines: HashMap<Region, Rc<Line>>,
    /// The cell that is being lowered, and the one in which its formula was first seen.
    pub(super) at: Position,
    origin: Position,
    work: usize,
}

impl<'b> Lowering<'b> {
    pub fn new(book: &'b Book) -> Self {
        let at = Position { tab: 0, column: 0, row: 0 };
        Self {
            book,
            values: vec![None; book.cells.len()],
            formulas: Vec::new(),
            steps: Vec::new(),
            rules: RuleSet::default(),
            known_formulas: HashMap::new(),
            folded: HashMap::new(),
            lines: HashMap::new(),
            at,
            origin: at,
            work: 0,
        }
    }

    /// Makes the cell the program's next argument.
    pub fn open(&mut self, cell: usize) {
        let content = &self.book.cells[cell].content;
        let number = self.push(Step::Argument(content.number().unwrap_or(f64::NAN)));
        let kind = if matches!(content, Content::Bool(_)) { Value::Bool } else { Value::Number };
        self.values[cell] = Some(kind(number));
    }

    /// All that it reads must have been lowered, if it is to be.
    pub fn lower(&mut self, cell: usize) -> Lowered<()> {
        let Some(formula) = self.book.formula(cell) else { return Ok(()) };
        match formula.flaw {
            Some(flaw) => return Err(flaw_in_words(flaw).into()),
            None if formula.reads_anything => return Err("may read any cell".into()),
            None => (self.at, self.origin) = (self.book.cells[cell].at, formula.origin),
        }
        let value = self.value(&formula.root)?;
        self.values[cell] = Some(self.or_if_empty(value, Value::number(0.0))?);
        Ok(())
    }

    /// The value of an IR formula, in which the operands are `a`, `b` and `c`.
    pub(super) fn apply(&mut self, formula: &'static str, operands: &[Operand]) -> Operand {
        let index = *self.known_formulas.entry(formula).or_insert_with(|| {
            let parsed = formula::parse(formula, &|_| Span::NOWHERE);
            self.formulas.push(parsed.expect("these formulas are tested"));
            self.formulas.len() as u32 - 1
        });
        self.apply_nth(index, operands)
    }

    pub(super) fn apply_nth(&mut self, formula: u32, operands: &[Operand]) -> Operand {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(Operand::Number(0.0));
        self.push(Step::Formula(formula, [0, 1, 2].map(operand)))
    }

    fn push(&mut self, step: Step) -> Operand {
        self.steps.push(step);
        Operand::Step(self.steps.len() as u32 - 1)
    }

    /// Counts cells that are looked at against the limit. Many of those cost as much as one step.
    pub(super) fn spend(&mut self, cells: usize) -> Lowered<()> {
        self.work = self.work.saturating_add(cells);
        if self.steps.len() + self.work / 100 > limits::CELL_OPERATIONS {
            return Err(
                format!("is past the limit of {} operations", limits::CELL_OPERATIONS).into()
            );
        }
        Ok(())
    }

    pub(super) fn value(&mut self, term: &Term) -> Lowered {
        self.spend(1)?;
        match term {
            Term::Constant(content) => self.of_content(content),
            Term::Omitted => Ok(Value::Empty),
            Term::Reference(reference) => match self.region(reference) {
                Region { tab, rows: [row, bottom], columns: [column, right] }
                    if (row, column) == (bottom, right) =>
                {
                    self.at_position(Position { tab, column, row })
                }
                _ => Err("has a range where one value belongs".into()),
            },
            Term::Call(name, arguments) => self.call(name, arguments),
            Term::Array(_) | Term::Unclear => Err("has a part that levelmod cannot read".into()),
        }
    }

    pub(super) fn region(&self, reference: &Reference) -> Region {
        reference.moved(self.origin, self.at)
    }

    pub(super) fn at_position(&self, at: Position) -> Lowered {
        self.book.find(at).map_or(Ok(Value::Empty), |cell| self.of_cell(cell))
    }

    pub(super) fn of_cell(&self, cell: usize) -> Lowered {
        self.values[cell]
            .clone()
            .map_or_else(|| self.of_content(&self.book.cells[cell].content), Ok)
    }

    pub(super) fn of_content(&self, content: &Content) -> Lowered {
        match content {
            &Content::Number(number) => Ok(Value::number(number)),
            &Content::Bool(holds) => Ok(Value::truth(holds)),
            Content::Text(text) => Ok(Value::Text((**text).into())),
            Content::Error => Ok(Value::ERROR),
            Content::Date => Err("reads a date".into()),
            Content::Missing => Err("reads a formula that has no result".into()),
        }
    }

    /// LibreOffice's own files know no truth values apart from numbers.
    pub(super) fn is_open_document(&self) -> bool {
        self.book.format == BookFormat::Ods
    }

    /// What `lower` makes of each value that this one may be.
    pub(super) fn each(
        &mut self,
        value: &Value,
        lower: &mut dyn FnMut(&mut Self, &Value) -> Lowered,
    ) -> Lowered {
        let Value::Choice(choice) = value else { return lower(self, value) };
        self.spend(100)?;
        let (then, otherwise) =
            (self.each(&choice.then, lower)?, self.each(&choice.otherwise, lower)?);
        self.choose(choice.condition, then, otherwise)
    }

    pub(super) fn choose(&mut self, condition: Operand, then: Value, otherwise: Value) -> Lowered {
        Ok(match (condition, &then, &otherwise) {
            (Operand::Number(0.0), ..) => otherwise,
            (Operand::Number(number), ..) if number.is_nan() => Value::ERROR,
            (Operand::Number(_), ..) => then,
            (_, &Value::Number(a), &Value::Number(b)) => {
                Value::Number(self.apply("if(a, b, c)", &[condition, a, b]))
            }
            (_, &Value::Bool(a), &Value::Bool(b)) => {
                Value::Bool(self.apply("if(a, b, c)", &[condition, a, b]))
            }
            _ if then.size() + otherwise.size() > MOST_PARTS => {
                return Err("chooses among too many texts".into());
            }
            _ => Value::choice(condition, then, otherwise),
        })
    }

    fn or_if_empty(&mut self, value: Value, other: Value) -> Lowered {
        self.each(&value, &mut |_, it| Ok(if let Value::Empty = it { &other } else { it }.clone()))
    }

    /// The number that `lower` makes of each value that this one may be.
    pub(super) fn number_by(
        &mut self,
        value: &Value,
        lower: &mut dyn FnMut(&mut Self, &Value) -> Lowered<Operand>,
    ) -> Lowered<Operand> {
        match self.each(value, &mut |this, value| lower(this, value).map(Value::Number))? {
            Value::Number(number) => Ok(number),
            _ => Ok(ERROR),
        }
    }

    /// The value as arithmetic takes it.
    pub(super) fn as_number(&mut self, value: &Value) -> Lowered<Operand> {
        self.number_by(value, &mut |_, value| match value {
            Value::Empty => Ok(Operand::Number(0.0)),
            Value::Number(number) | Value::Bool(number) => Ok(*number),
            Value::Text(text) if !text.contains(|it: char| it.is_ascii_digit()) => Ok(ERROR),
            // Which number that is depends on the program and its language.
            _ => Err("takes a text for a number".into()),
        })
    }

    pub(super) fn number(&mut self, term: &Term) -> Lowered<Operand> {
        let value = self.value(term)?;
        self.as_number(&value)
    }

    /// A count or an index, which a spreadsheet cuts to a whole number.
    pub(super) fn whole(&mut self, term: &Term) -> Lowered<Operand> {
        Ok(match self.number(term)? {
            Operand::Number(number) => Operand::Number(number.trunc()),
            open => self.apply("trunc(a)", &[open]),
        })
    }

    pub(super) fn join(&mut self, values: Vec<Value>) -> Lowered {
        let mut parts = Vec::new();
        for value in values {
            match self.or_if_empty(value, Value::Text("".into()))? {
                Value::Joined(inner) => parts.extend_from_slice(&inner),
                value => parts.push(value),
            }
        }
        let known = |part: &Value| match part {
            Value::Text(_) | Value::Number(Operand::Number(_)) => value::text_of(part.content(&[])),
            _ => None,
        };
        match parts.iter().map(known).collect::<Option<String>>() {
            Some(text) if text.len() < 1 << 15 => Ok(Value::Text(text.into())),
            None if parts.iter().map(Value::size).sum::<usize>() <= MOST_PARTS => {
                Ok(Value::Joined(Arc::from(parts)))
            }
            _ => Err("builds too long a text".into()),
        }
    }

    /// `sign` is a spreadsheet's. Any number is less than any text.
    pub(super) fn compare(&mut self, sign: &str, a: &Value, b: &Value) -> Lowered<Operand> {
        let (formula, holds): (_, fn(Ordering) -> bool) = match sign {
            "=" => ("a == b", Ordering::is_eq),
            "<>" => ("a != b", Ordering::is_ne),
            "<" => ("a < b", Ordering::is_lt),
            "<=" => ("a <= b", Ordering::is_le),
            ">" => ("a > b", Ordering::is_gt),
            _ => ("a >= b", Ordering::is_ge),
        };
        let known =
            |order: Option<Ordering>| order.map_or(ERROR, |it| Operand::Number(holds(it).into()));
        let blank_like = |other: &Value| match other {
            Value::Text(_) => Value::Text("".into()),
            Value::Bool(_) => Value::truth(false),
            _ => Value::number(0.0),
        };
        let compare = |this: &mut Self, a: &Value, b: &Value| {
            let a = this.or_if_empty(a.clone(), blank_like(b))?;
            let b = this.or_if_empty(b.clone(), blank_like(&a))?;
            let mut beside_text = |number: Operand, order| match number {
                Operand::Number(number) => known(number.is_finite().then_some(order)),
                open => this.apply("if(a, b, b)", &[open, known(Some(order))]),
            };
            match (&a, &b) {
                (&Value::Number(number), Value::Text(_)) => Ok(beside_text(number, Ordering::Less)),
                (Value::Text(_), &Value::Number(number)) => {
                    Ok(beside_text(number, Ordering::Greater))
                }
                (Value::Text(a), Value::Text(b)) if matches!(sign, "=" | "<>") => {
                    Ok(known(Some(this.are_same(a, b)?.cmp(&true))))
                }
                (Value::Number(_), Value::Bool(_)) | (Value::Bool(_), Value::Number(_))
                    if !this.is_open_document() =>
                {
                    Err("compares a number with TRUE or FALSE, on which programs differ".into())
                }
                (&(Value::Number(x) | Value::Bool(x)), &(Value::Number(y) | Value::Bool(y))) => {
                    Ok(match a.constant().zip(b.constant()) {
                        Some((a, b)) => known(number::round15(a).partial_cmp(&number::round15(b))),
                        None => this.apply(formula, &[x, y]),
                    })
                }
                _ => Err("compares texts in a way that levelmod does not follow".into()),
            }
        };
        self.number_by(a, &mut |this, a| this.number_by(b, &mut |this, b| compare(this, a, b)))
    }

    /// In an `.ods` file, a setting says whether letter case counts.
    fn are_same(&self, a: &str, b: &str) -> Lowered<bool> {
        let [lower_a, lower_b] = [a, b].map(|it| it.chars().flat_map(char::to_lowercase));
        match lower_a.eq(lower_b) {
            true if a != b && self.is_open_document() => {
                Err("compares texts that differ only in their letter case".into())
            }
            are_same => Ok(are_same),
        }
    }
}

/// In words that follow "the formula".
pub fn flaw_in_words(flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::BrokenReference => "has a broken reference",
        Flaw::OtherWorkbook => "reads another workbook",
    }
}
