//! Sums, counts and their kin, over ranges and under conditions.

use std::ops::Range;

use super::lowering::{Lowered, Lowering};
use super::value::Value;
use crate::base::number;
use crate::eval::Operand;
use crate::syntax::book::Term;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Product,
    Min,
    Max,
    All,
    Any,
    /// Of the numbers, and of the cells that are not empty.
    Count,
    CountFilled,
}

impl Fold {
    /// The number that changes nothing, and the formula that joins two.
    fn rule(self) -> (Operand, &'static str) {
        let (neutral, formula) = match self {
            Self::Sum | Self::Count | Self::CountFilled => (0.0, "a + b"),
            Self::Product => (1.0, "a * b"),
            Self::Min => (f64::MAX, "min(a, b)"),
            Self::Max => (f64::MIN, "max(a, b)"),
            // Unlike `and` and `or`, these keep an error of either side.
            Self::All => (1.0, "min(a, b)"),
            Self::Any => (0.0, "max(a, b)"),
        };
        (Operand::Number(neutral), formula)
    }
}

impl Lowering<'_> {
    /// `None` for any other function.
    pub(super) fn of_ranges(&mut self, name: &str, arguments: &[Term]) -> Lowered<Option<Operand>> {
        let mut fold = |fold| self.fold_all(fold, arguments);
        let (formula, operands) = match (name, arguments) {
            (_, []) => return Ok(None),
            ("SUM", _) => return fold(Fold::Sum).map(Some),
            ("COUNT", _) => return fold(Fold::Count).map(Some),
            ("COUNTA", _) => return fold(Fold::CountFilled).map(Some),
            ("AVERAGE", _) => ("a / b", [fold(Fold::Sum)?, fold(Fold::Count)?]),
            ("PRODUCT", _) => ("if(b, a, 0 * a)", [fold(Fold::Product)?, fold(Fold::Count)?]),
            ("MIN", _) => ("if(a == b, 0, a)", [fold(Fold::Min)?, Fold::Min.rule().0]),
            ("MAX", _) => ("if(a == b, 0, a)", [fold(Fold::Max)?, Fold::Max.rule().0]),
            ("SUBTOTAL", [code, ranges @ ..]) => {
                let name = match self.value(code)?.constant().map(|code| code as u32 % 100) {
                    Some(1) => "AVERAGE",
                    Some(2) => "COUNT",
                    Some(3) => "COUNTA",
                    Some(4) => "MAX",
                    Some(5) => "MIN",
                    Some(9) => "SUM",
                    _ => return Ok(None),
                };
                return self.of_ranges(name, ranges);
            }
            ("MEDIAN", _) => {
                let sorted = self.sorted(arguments)?;
                let Some(last) = sorted.len().checked_sub(1) else { return Ok(None) };
                ("(a + b) / 2", [sorted[last / 2], sorted[last.div_ceil(2)]])
            }
            ("SMALL" | "LARGE", [range, rank]) => {
                let mut sorted = self.sorted(std::slice::from_ref(range))?;
                if name == "LARGE" {
                    sorted.reverse();
                }
                let rank = self.whole(rank)?;
                let nth = self.nth(rank, &Vec::from_iter(sorted.into_iter().map(Value::Number)))?;
                return self.as_number(&nth).map(Some);
            }
            ("SUMPRODUCT", ranges) => return self.sum_of_products(ranges).map(Some),
            ("COUNTIF" | "COUNTIFS", tests) => {
                return self.fold_where(Fold::Count, None, tests).map(Some);
            }
            ("SUMIF" | "AVERAGEIF", [range, _] | [_, _, range]) => {
                return self.under_conditions(name, range, &arguments[..2]).map(Some);
            }
            ("SUMIFS" | "AVERAGEIFS", [range, tests @ ..]) => {
                return self.under_conditions(name, range, tests).map(Some);
            }
            _ => return Ok(None),
        };
        Ok(Some(self.apply(formula, &operands)))
    }

    /// Of a range, only the numbers count. A value that is given by itself is taken for one.
    pub(super) fn fold_all(&mut self, fold: Fold, arguments: &[Term]) -> Lowered<Operand> {
        let mut so_far = fold.rule().0;
        for argument in arguments {
            let Term::Reference(reference) = argument else {
                let value = match (fold, self.value(argument)?) {
                    (Fold::Count | Fold::CountFilled, value) => value,
                    (_, value) => Value::Number(self.as_number(&value)?),
                };
                let part = self.share_of(fold, &value)?;
                so_far = self.combine(fold, so_far, part);
                continue;
            };
            let book = self.book;
            for run in book.runs(self.region(reference)).filter(|run| !run.is_empty()) {
                let part = self.fold_run(fold, run)?;
                so_far = self.combine(fold, so_far, part);
            }
        }
        Ok(so_far)
    }

    /// A run is parted at multiples of powers of two, and each part is folded once. So running sums,
    /// whose ranges overlap, take few steps each.
    fn fold_run(&mut self, fold: Fold, Range { start, end }: Range<usize>) -> Lowered<Operand> {
        if end - start == 1 {
            return self.share_of(fold, &self.of_cell(start)?);
        }
        if let Some(&known) = self.folded.get(&(fold, start, end)) {
            return Ok(known);
        }
        let middle = end - (1 << end.trailing_zeros().min((end - start - 1).ilog2()));
        let (first, last) =
            (self.fold_run(fold, start..middle)?, self.fold_run(fold, middle..end)?);
        let whole = self.combine(fold, first, last);
        self.folded.insert((fold, start, end), whole);
        Ok(whole)
    }

    fn combine(&mut self, fold: Fold, a: Operand, b: Operand) -> Operand {
        match (fold.rule(), a, b) {
            ((neutral, _), a, other) | ((neutral, _), other, a) if a == neutral => other,
            ((_, formula), ..) => self.apply(formula, &[a, b]),
        }
    }

    /// What one cell of a range brings to a fold.
    fn share_of(&mut self, fold: Fold, value: &Value) -> Lowered<Operand> {
        let is_logical = matches!(fold, Fold::All | Fold::Any);
        self.number_by(value, &mut |this, value| {
            let number = match *value {
                Value::Empty => return Ok(fold.rule().0),
                _ if fold == Fold::CountFilled => return Ok(Operand::Number(1.0)),
                Value::Number(number) => number,
                Value::Bool(holds) if is_logical || this.is_open_document() => holds,
                _ => return Ok(fold.rule().0),
            };
            match fold {
                Fold::Count => this.is_sound(value),
                _ if is_logical => this.compare("<>", &Value::Number(number), &Value::number(0.0)),
                _ => Ok(number),
            }
        })
    }

    /// The numbers of these arguments from the least up, by a network of comparisons.
    fn sorted(&mut self, arguments: &[Term]) -> Lowered<Vec<Operand>> {
        let mut sorted = Vec::new();
        for argument in arguments {
            let values = match argument {
                Term::Reference(_) | Term::Array(_) => self.line(argument)?.values.clone(),
                _ => vec![Value::Number(self.number(argument)?)],
            };
            for value in values {
                let mut number = match value {
                    Value::Number(number) => number,
                    Value::Choice(_) => return Err("ranks cells that may be no numbers".into()),
                    _ => continue,
                };
                self.spend(sorted.len())?;
                for lower in &mut sorted {
                    let pair = [*lower, number];
                    (*lower, number) =
                        (self.apply("min(a, b)", &pair), self.apply("max(a, b)", &pair));
                }
                sorted.push(number);
            }
        }
        Ok(sorted)
    }

    fn sum_of_products(&mut self, ranges: &[Term]) -> Lowered<Operand> {
        let lines = ranges.iter().map(|range| self.line(range)).collect::<Lowered<Vec<_>>>()?;
        let mut sum = Fold::Sum.rule().0;
        for index in 0..lines.iter().map(|line| line.values.len()).max().unwrap_or(0) {
            let mut product = Fold::Product.rule().0;
            for line in &lines {
                self.spend(1)?;
                let factor = self.share_of(Fold::Sum, line.at(index))?;
                product = self.combine(Fold::Product, product, factor);
            }
            sum = self.combine(Fold::Sum, sum, product);
        }
        Ok(sum)
    }

    fn under_conditions(&mut self, name: &str, range: &Term, tests: &[Term]) -> Lowered<Operand> {
        let sum = self.fold_where(Fold::Sum, Some(range), tests)?;
        if name.starts_with("SUM") {
            return Ok(sum);
        }
        let count = self.fold_where(Fold::Count, Some(range), tests)?;
        Ok(self.apply("a / b", &[sum, count]))
    }

    /// `tests` are pairs of a range and a criterion. With no `range`, each row that passes counts 1.
    fn fold_where(&mut self, fold: Fold, range: Option<&Term>, tests: &[Term]) -> Lowered<Operand> {
        let (values, mut criteria) = (range.map(|range| self.line(range)).transpose()?, Vec::new());
        for pair in tests.chunks(2) {
            let [range, criterion] = pair else { return Err("lacks a criterion".into()) };
            criteria.push((self.line(range)?, criterion_of(self.value(criterion)?)?));
        }
        let lines = criteria.iter().map(|(line, _)| line).chain(&values);
        let mut total = Operand::Number(0.0);
        for index in 0..lines.map(|line| line.values.len()).max().unwrap_or(0) {
            let mut passes = Fold::All.rule().0;
            for (line, (sign, wanted)) in &criteria {
                if passes != Operand::Number(0.0) {
                    let meets = self.meets(line.at(index), sign, wanted)?;
                    passes = self.combine(Fold::All, passes, meets);
                }
            }
            if passes != Operand::Number(0.0) {
                let value = values.as_ref().map_or(Value::number(1.0), |it| it.at(index).clone());
                let share = Value::Number(self.share_of(fold, &value)?);
                let share = self.choose(passes, share, Value::number(0.0))?;
                let share = self.as_number(&share)?;
                total = self.combine(fold, total, share);
            }
        }
        Ok(total)
    }

    /// Whether a cell meets a criterion or matches a key. Only one of the same kind can.
    pub(super) fn meets(&mut self, cell: &Value, sign: &str, wanted: &Value) -> Lowered<Operand> {
        self.spend(1)?;
        let other = Operand::Number((sign == "<>").into());
        let meets = self.number_by(cell, &mut |this, cell| match (cell, wanted) {
            (Value::Number(_), Value::Number(_))
            | (Value::Bool(_), Value::Bool(_))
            | (Value::Text(_) | Value::Joined(_), Value::Text(_)) => {
                this.compare(sign, cell, wanted)
            }
            _ => Ok(other),
        })?;
        Ok(match meets {
            Operand::Number(number) if number.is_nan() => other,
            Operand::Number(_) => meets,
            open => self.apply("if(has_value(a), a, b)", &[open, other]),
        })
    }
}

/// A criterion such as `5`, `"fire"` or `">=" & B2`, as a sign and a value.
fn criterion_of(criterion: Value) -> Lowered<(&'static str, Value)> {
    let split = |text: &str| {
        let sign = ["<>", "<=", ">=", "<", ">", "="].into_iter().find(|it| text.starts_with(it));
        (sign.unwrap_or("="), text[sign.map_or(0, str::len)..].to_owned())
    };
    match &criterion {
        Value::Empty => return Ok(("=", Value::number(0.0))),
        Value::Number(_) | Value::Bool(_) => return Ok(("=", criterion)),
        Value::Text(text) => match split(text) {
            (sign, rest) if let Some(it) = number::parse(&rest) => {
                return Ok((sign, Value::number(it)));
            }
            (sign, rest) if !rest.is_empty() && !is_pattern(&rest) => {
                return Ok((sign, Value::Text(rest.into())));
            }
            _ => {}
        },
        Value::Joined(parts) => {
            if let [Value::Text(text), number @ Value::Number(_)] = &parts[..]
                && let (sign, rest) = split(text)
                && rest.is_empty()
            {
                return Ok((sign, number.clone()));
            }
        }
        Value::Choice(_) => {}
    }
    Err("has a criterion that levelmod does not follow".into())
}

/// Whether a search would take the text for more than itself.
pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '~'])
}
