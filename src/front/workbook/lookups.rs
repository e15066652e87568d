//! `VLOOKUP`, `INDEX`, `MATCH` and their kin: find a key's position, and take the value there.
//!
//! A row or a column of numbers that no change reaches becomes a curve, so that a look-up in it is
//! one step however long it is.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::lowering::{Lowered, Lowering};
use super::ranges::is_pattern;
use super::value::{ERROR, Value};
use crate::diagnostic::{Name, Span};
use crate::eval::Operand;
use crate::ir::{self, Bound, Curve, Expr, Interpolation};
use crate::syntax::book::{Position, Region, Term};

/// The cells of a range, column by column. Empty ones at its end are left out.
#[derive(Default)]
pub struct Line {
    pub values: Vec<Value>,
    /// The formula that gives the value at a position, if all are constant numbers.
    by_position: OnceCell<Option<u32>>,
    /// For constant keys: the formulas of the greatest that is no more than a number, and of its first
    /// and its last position.
    by_key: OnceCell<Option<[u32; 3]>>,
    is_sorted: OnceCell<Operand>,
}

impl Line {
    pub fn at(&self, index: usize) -> &Value {
        self.values.get(index).unwrap_or(&Value::Empty)
    }

    fn keys(&self) -> impl Iterator<Item = Operand> {
        self.values
            .iter()
            .filter_map(|it| if let Value::Number(key) = *it { Some(key) } else { None })
    }
}

/// A range or an array, to be read by rows or by columns.
#[derive(Clone, Copy)]
struct Table<'t> {
    term: &'t Term,
    size: [usize; 2],
    is_by_rows: bool,
}

impl Table<'_> {
    /// How many rows or columns it has to read.
    fn lines(self) -> usize {
        self.size[usize::from(!self.is_by_rows)]
    }
}

/// Whether the key was found, and the result.
type Found = (Operand, Value);

impl Lowering<'_> {
    /// `None` for any other function.
    pub(super) fn look_up(&mut self, name: &str, arguments: &[Term]) -> Lowered<Option<Value>> {
        let value = match (name, arguments) {
            ("CHOOSE", [index, values @ ..]) => {
                let index = self.whole(index)?;
                let values = values.iter().map(|it| self.value(it)).collect::<Lowered<Vec<_>>>()?;
                self.nth(index, &values)?
            }
            ("INDEX", [table, index]) if self.table(table, false)?.size.contains(&1) => {
                let (table, index) = (self.vector(table)?, self.whole(index)?);
                self.in_table(table, Operand::Number(1.0), index)?
            }
            ("INDEX", [table, row, column]) => {
                let (table, row) = (self.table(table, false)?, self.whole(row)?);
                let column = self.whole(column)?;
                // 0 stands for the whole row or column, which may be just one cell.
                let [row, column] = [(row, 0), (column, 1)].map(|(index, side)| match index {
                    Operand::Number(0.0) if table.size[side] == 1 => Operand::Number(1.0),
                    index => index,
                });
                self.in_table(table, column, row)?
            }
            // Errors are not told apart, so only a look-up's own miss is known to be `#N/A`.
            ("IFNA" | "ISNA", [Term::Call(inner, operands), fallback @ ..]) => {
                let Some((is_found, value)) = self.search(inner, operands)? else {
                    return Ok(None);
                };
                let (then, otherwise) = match fallback {
                    [fallback] => (value, self.value(fallback)?),
                    _ => (Value::truth(false), Value::truth(true)),
                };
                self.choose(is_found, then, otherwise)?
            }
            _ => return Ok(self.search(name, arguments)?.map(|(_, value)| value)),
        };
        Ok(Some(value))
    }

    fn search(&mut self, name: &str, arguments: &[Term]) -> Lowered<Option<Found>> {
        let first = Operand::Number(1.0);
        let (keys, is_exact, values, line) = match (name, arguments) {
            ("VLOOKUP" | "HLOOKUP", [_, table, line, mode @ ..]) => {
                let (table, line) = (self.table(table, name == "HLOOKUP")?, self.whole(line)?);
                (table, self.option(mode.first(), 1.0)? == 0.0, Some(table), line)
            }
            ("MATCH", [_, keys, mode @ ..]) => match self.option(mode.first(), 1.0)? {
                ..0.0 => return Ok(None),
                mode => (self.vector(keys)?, mode == 0.0, None, first),
            },
            ("LOOKUP", [_, keys, values]) => {
                (self.vector(keys)?, false, Some(self.vector(values)?), first)
            }
            ("LOOKUP", [_, table]) => {
                let table = self.vector(table)?;
                (table, false, Some(table), Operand::Number(table.lines() as f64))
            }
            ("XLOOKUP", [_, keys, values, options @ ..]) if options.len() < 3 => {
                let (keys, values) = (self.vector(keys)?, self.vector(values)?);
                match self.option(options.get(1), 0.0)? {
                    mode @ (0.0 | -1.0) if values.lines() == 1 => {
                        (keys, mode == 0.0, Some(values), first)
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let (key, keys) = (self.value(&arguments[0])?, self.line_of(keys, 0)?);
        let position =
            self.number_by(&key, &mut |this, key| this.position(key, &keys, is_exact))?;
        let value = match values {
            Some(table) => self.in_table(table, line, position)?,
            None => Value::Number(position),
        };
        let fallback = match arguments.get(3).filter(|_| name == "XLOOKUP") {
            None | Some(Term::Omitted) => Value::ERROR,
            Some(fallback) => self.value(fallback)?,
        };
        Ok(Some((position, self.choose(position, value, fallback)?)))
    }

    fn option(&mut self, term: Option<&Term>, default: f64) -> Lowered<f64> {
        match term.map(|term| self.number(term)).transpose()? {
            Some(Operand::Step(_)) => Err("computes how a look-up is to match".into()),
            Some(Operand::Number(number)) => Ok(number),
            None => Ok(default),
        }
    }

    fn table<'t>(&self, term: &'t Term, is_by_rows: bool) -> Lowered<Table<'t>> {
        let size = match term {
            Term::Reference(reference) => {
                let Region { rows, columns, .. } = self.region(reference);
                [rows, columns].map(|[first, last]| (last - first) as usize + 1)
            }
            Term::Array(rows) => [rows.len(), rows.iter().map(Vec::len).min().unwrap_or(0)],
            _ => return Err("computes a range".into()),
        };
        Ok(Table { term, size, is_by_rows })
    }

    /// A table that is read along its longer side.
    fn vector<'t>(&self, term: &'t Term) -> Lowered<Table<'t>> {
        let table = self.table(term, false)?;
        Ok(Table { is_by_rows: table.size[1] > table.size[0], ..table })
    }

    /// All the cells of a range or an array.
    pub(super) fn line(&mut self, term: &Term) -> Lowered<Rc<Line>> {
        let [rows, columns] = self.table(term, false)?.size;
        self.part_of(term, [0..rows, 0..columns])
    }

    fn line_of(&mut self, table: Table, index: usize) -> Lowered<Rc<Line>> {
        let mut part = table.size.map(|length| 0..length);
        part[usize::from(!table.is_by_rows)] = index..index + 1;
        self.part_of(table.term, part)
    }

    fn part_of(&mut self, term: &Term, part: [std::ops::Range<usize>; 2]) -> Lowered<Rc<Line>> {
        let [rows, columns] = part;
        let reference = match term {
            Term::Reference(reference) => reference,
            Term::Array(all) => {
                let values =
                    iproduct!(columns, rows).filter_map(|(column, row)| all.get(row)?.get(column));
                let values = values.map(|it| self.of_content(it)).try_collect()?;
                return Ok(Rc::new(Line { values, ..Line::default() }));
            }
            _ => return Err("computes a range".into()),
        };
        let whole = self.region(reference);
        let within = |[first, _]: [u32; 2], part: &std::ops::Range<usize>| {
            [first + part.start as u32, first + part.end as u32 - 1]
        };
        let region = Region {
            rows: within(whole.rows, &rows),
            columns: within(whole.columns, &columns),
            ..whole
        };
        if let Some(line) = self.lines.get(&region) {
            return Ok(line.clone());
        }
        let (book, mut values) = (self.book, Vec::new());
        for cell in book.runs(region).flatten() {
            let Position { column, row, .. } = book.cells[cell].at;
            let index = (column - region.columns[0]) as usize * rows.len()
                + (row - region.rows[0]) as usize;
            self.spend(20 * (index + 1 - values.len()))?;
            values.resize(index, Value::Empty);
            values.push(self.of_cell(cell)?);
        }
        Ok(self.lines.entry(region).or_insert(Rc::new(Line { values, ..Line::default() })).clone())
    }

    /// The value in one of a table's lines. Both count from 1.
    fn in_table(&mut self, table: Table, line: Operand, position: Operand) -> Lowered {
        let Operand::Number(line) = line else {
            self.spend(100 * table.lines())?;
            let in_line = |line| self.in_table(table, Operand::Number(line as f64), position);
            let values: Vec<_> = (1..=table.lines()).map(in_line).try_collect()?;
            return self.nth(line, &values);
        };
        if !(1.0..=table.lines() as f64).contains(&line) {
            return Ok(Value::ERROR);
        }
        let length = table.size[usize::from(table.is_by_rows)] as f64;
        let line = self.line_of(table, line as usize - 1)?;
        let filled = line.values.len() as f64;
        let by_position = *line.by_position.get_or_init(|| {
            let number = |it: &Value| it.constant().filter(|_| matches!(it, Value::Number(_)));
            let numbers: Vec<_> = line.values.iter().map(number).collect::<Option<_>>()?;
            self.curve((1..).map(f64::from).zip(numbers))
        });
        let value = match (by_position, position) {
            (Some(curve), Operand::Step(_)) => {
                let value = self.apply_nth(curve, &[position]);
                let last = Operand::Number(filled);
                Value::Number(self.apply("if(b < 1 or b > c, 0 / 0, a)", &[value, position, last]))
            }
            _ => self.nth(position, &line.values)?,
        };
        let is_blank = match position {
            Operand::Number(it) => Operand::Number((it > filled && it <= length).into()),
            _ if filled == length => return Ok(value),
            _ => self.apply(
                "a > b and a <= c",
                &[position, Operand::Number(filled), Operand::Number(length)],
            ),
        };
        self.choose(is_blank, Value::Empty, value)
    }

    /// The value at a whole position from 1, or an error.
    pub(super) fn nth(&mut self, position: Operand, values: &[Value]) -> Lowered {
        if let Operand::Number(position) = position {
            let value = (position as usize).checked_sub(1).and_then(|index| values.get(index));
            return Ok(value.cloned().unwrap_or(Value::ERROR));
        }
        let padded =
            Vec::from_iter([&Value::ERROR].into_iter().chain(values).chain([&Value::ERROR]));
        self.halve(position, &padded, 0)
    }

    fn halve(&mut self, position: Operand, values: &[&Value], first: usize) -> Lowered {
        if let [only] = values {
            return Ok((*only).clone());
        }
        self.spend(1)?;
        let (earlier, later) = values.split_at(values.len() / 2);
        let middle = first + earlier.len();
        let is_earlier = self.apply("a < b", &[position, Operand::Number(middle as f64)]);
        let (then, otherwise) =
            (self.halve(position, earlier, first)?, self.halve(position, later, middle)?);
        self.choose(is_earlier, then, otherwise)
    }

    /// From 1, or 0 if it is not found. Unless it `is_exact`, that of the last key that is no greater.
    fn position(&mut self, key: &Value, keys: &Line, is_exact: bool) -> Lowered<Operand> {
        let number = match key {
            &Value::Number(number) => Some(number),
            Value::Text(text) if is_exact && !is_pattern(text) => None,
            Value::Bool(_) | Value::Empty if is_exact => None,
            _ => return Err("looks up a text in a way that levelmod does not follow".into()),
        };
        let by_key = *keys.by_key.get_or_init(|| self.curves_of_keys(keys));
        let is_sorted = if is_exact { Operand::Number(1.0) } else { self.is_sorted(keys)? };
        if let (Some(number @ Operand::Step(_)), Some([below, first, last])) = (number, by_key) {
            // Numbers are equal to 15 digits.
            let raised = self.apply("a + abs(a) * 1e-15", &[number]);
            let below = self.apply_nth(below, &[raised]);
            let position = self.apply_nth(if is_exact { first } else { last }, &[raised]);
            let formula = if is_exact { "if(a == b, c, 0)" } else { "if(a >= b, c, 0)" };
            return Ok(self.apply(formula, &[number, below, position]));
        }
        let mut hits = Vec::new();
        for (cell, position) in keys.values.iter().zip(1..) {
            let meets = self.meets(cell, if is_exact { "=" } else { "<=" }, key)?;
            if meets != Operand::Number(0.0) {
                hits.push((meets, Value::number(f64::from(position))));
            }
            if is_exact && meets == Operand::Number(1.0) {
                break;
            }
        }
        if is_exact {
            hits.reverse();
        }
        let mut position = Value::number(0.0);
        for (meets, hit) in hits {
            position = self.choose(meets, hit, position)?;
        }
        for needed in [self.is_sound(key)?, is_sorted] {
            position = self.choose(needed, position, Value::Number(ERROR))?;
        }
        self.as_number(&position)
    }

    /// Among keys that are out of order, what a spreadsheet finds depends on how it searches.
    fn is_sorted(&mut self, keys: &Line) -> Lowered<Operand> {
        if let Some(&known) = keys.is_sorted.get() {
            return Ok(known);
        }
        let mut is_sorted = Operand::Number(1.0);
        for (a, b) in keys.keys().tuple_windows() {
            is_sorted = match self.compare("<=", &Value::Number(a), &Value::Number(b))? {
                Operand::Number(1.0) => is_sorted,
                Operand::Number(_) => return Err("looks up among keys that are not sorted".into()),
                rises => self.apply("a and b", &[is_sorted, rises]),
            };
        }
        Ok(*keys.is_sorted.get_or_init(|| is_sorted))
    }

    fn curves_of_keys(&mut self, keys: &Line) -> Option<[u32; 3]> {
        let mut points = Vec::new();
        for (value, position) in keys.values.iter().zip(1..) {
            match *value {
                Value::Number(Operand::Number(key)) if key.is_finite() => {
                    points.push((key + 0.0, f64::from(position)));
                }
                Value::Number(Operand::Step(_)) | Value::Choice(_) => return None,
                _ => {}
            }
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let equal = || points.chunk_by(|a, b| a.0 == b.0);
        Some([
            self.curve(equal().map(|all| (all[0].0, all[0].0)))?,
            self.curve(equal().map(|all| all[0]))?,
            self.curve(equal().map(|all| all[all.len() - 1]))?,
        ])
    }

    /// The formula that reads a curve of steps through these points.
    fn curve(&mut self, points: impl Iterator<Item = (f64, f64)>) -> Option<u32> {
        let name = Name::new(format!("curve_{}", self.formulas.len()), Span::NOWHERE);
        let points = points.map(|(x, y)| [(x, Span::NOWHERE), (y, Span::NOWHERE)]).collect();
        let curve = Curve::new(name.clone(), (Interpolation::Step, Bound::Clamp), points).ok()?;
        self.formulas.push(Expr::call(&name.text, [Expr::name("a")], Span::NOWHERE));
        ir::insert(&mut self.rules.curves, name.text, Span::NOWHERE, Some(Arc::new(curve)));
        Some(self.formulas.len() as u32 - 1)
    }
}
