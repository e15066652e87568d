//! The code of each operation.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::{ARGUMENTS, Class, Written};
use crate::base::number;
use crate::diagnostic::Diagnostic;
use crate::eval::listing::functions::{Body, Value, literal, word};
use crate::eval::listing::units::{Unit, refusal};
use crate::eval::program::{Aggregate, Binary, Op, Reg, Unary};

/// A longer expression gets a line of its own.
const LONGEST_EXPRESSION: usize = 56;

impl<'a> Class<'a> {
    /// The registers whose values the code of this one is made from, within the same function.
    fn operands(&self, reg: Reg) -> &'a [Reg] {
        let op = self.program.op(reg);
        let is_apart = self.known.contains_key(&reg)
            || self.stat_read(reg).is_some()
            || self.replacement(reg).is_some();
        match op {
            Op::Previous(_) | Op::Choice(_) => &[],
            _ if is_apart => &[],
            _ if self.fold(reg).is_some() => &op.operands()[..1],
            _ => op.operands(),
        }
    }

    /// Writes the lines that the value needs. `what` is the stat that it is for.
    pub(super) fn expression(&mut self, root: Reg, what: &str, body: &mut Body) -> Written<Value> {
        let (mut uses, mut waiting) = (BTreeMap::new(), vec![root]);
        while let Some(reg) = waiting.pop() {
            let count = uses.entry(self.without_copies(reg)).or_insert(0);
            *count += 1;
            waiting.extend(if *count == 1 { self.operands(self.without_copies(reg)) } else { &[] });
        }
        let (root, mut values) = (self.without_copies(root), HashMap::<Reg, Value>::new());
        let mut stats = HashMap::new();
        for (reg, count) in uses {
            let operands = Vec::from_iter(
                self.operands(reg).iter().map(|&it| values[&self.without_copies(it)].clone()),
            );
            let mut value = self.operation(reg, &operands, what, body)?;
            if let Some((name, stat)) = self.stat_read(reg).filter(|_| reg != root) {
                value = stats
                    .entry(stat)
                    .or_insert_with(|| body.keep(&format!("stat_{}", word(name)), &value))
                    .clone();
            } else if let Some(&input) = self.shared.inputs.get(&reg) {
                value = body.keep(&format!("input_{}", word(&self.units.inputs[input])), &value);
            } else if reg != root
                && (value.0.len() > LONGEST_EXPRESSION || count > 1 && value.0.contains([' ', '(']))
            {
                value = body.keep("part", &value);
            }
            values.insert(reg, value);
        }
        Ok(values[&root].clone())
    }

    /// Passes over the copies that are there only for their notes.
    fn without_copies(&self, mut reg: Reg) -> Reg {
        while let Op::Unary(Unary::Copy, source) = *self.program.op(reg)
            && !self.known.contains_key(&reg)
            && !self.shared.inputs.contains_key(&reg)
            && self.stat_read(reg).is_none()
        {
            reg = source;
        }
        reg
    }

    fn operation(
        &mut self,
        reg: Reg,
        operands: &[Value],
        what: &str,
        body: &mut Body,
    ) -> Written<Value> {
        let all = operands.iter().map(|it| &it.0).join(", ");
        let call = |function: &str| Value::plain(format!("{function}({all})"));
        let with =
            |function: &str, first: &str| Value::plain(format!("{function}({first}, {all})"));
        let infix = |sign: &str| Value(operands.iter().map(Value::operand).join(sign), true);
        if let Some(known) = self.known.get(&reg) {
            let (number, first) = (self.number(known.clone()), self.program.levels.first);
            let row = if first < 0.0 {
                format!("level + {}", -first)
            } else {
                format!("level - {first}")
            };
            return Ok(Value::plain(if self.is_uniform(reg) {
                number
            } else {
                format!("TABLES[{number}][{row}]")
            }));
        }
        if let Some((name, value)) = self.stat_read(reg) {
            return Ok(Value::plain(format!("{}({ARGUMENTS})", self.stat(name, value)?)));
        }
        if let Some(input) = self.shared.inputs.get(&reg) {
            return Ok(with("input", &format!("outfit, own, #{input}")));
        }
        if self.replacement(reg).is_some() {
            return self.replaced(reg);
        }
        if let Some((join, choice)) = self.fold(reg) {
            return self.over_effects(join, operands.first(), choice, what, body);
        }
        let op = self.program.op(reg);
        Ok(match *op {
            Op::Level => Value::plain("level".into()),
            Op::PinnedLevel(level) => Value::plain(literal(level)),
            Op::Unary(Unary::Negate, _) => Value(format!("-{}", operands[0].operand()), true),
            Op::Unary(Unary::Floor, _) => call("floor"),
            Op::Unary(Unary::Ceil, _) => call("round_up"),
            Op::Unary(Unary::Trunc, _) => call("truncate"),
            Op::Unary(Unary::Round, _) => call("nearest"),
            Op::Unary(Unary::Round15, _) => call("digits15"),
            Op::Unary(Unary::Round15NearHalf, _) => call("settle"),
            Op::Binary(Binary::AddDecimal, _) => call("add"),
            Op::Binary(Binary::SubtractDecimal, _) => {
                let negated =
                    operands[1].0.strip_prefix('-').filter(|it| number::parse(it).is_some());
                let negated = negated.map_or(format!("-{}", operands[1].operand()), String::from);
                Value::plain(format!("add({}, {negated})", operands[0].0))
            }
            Op::Binary(Binary::Add, _) => infix(" + "),
            Op::Binary(Binary::Subtract, _) => infix(" - "),
            Op::Binary(Binary::Multiply, _) => infix(" * "),
            Op::Binary(Binary::Divide, _)
                if number::parse(&operands[1].0).is_some_and(|it| it != 0.0) =>
            {
                infix(" / ")
            }
            Op::Binary(Binary::Divide, _) => call("divide"),
            Op::Binary(Binary::Remainder, _) => call("remainder"),
            Op::Binary(Binary::Power, _) => call("power"),
            Op::Binary(Binary::Min, _) => call("least"),
            Op::Binary(Binary::Max, _) => call("greatest"),
            Op::Binary(Binary::Stronger, _) => call("stronger"),
            Op::Binary(Binary::Equal, _) => call("equal"),
            Op::Binary(Binary::NotEqual, _) => call("unequal"),
            Op::Binary(Binary::Less, _) => call("less"),
            Op::Binary(Binary::LessOrEqual, _) => call("at_most"),
            Op::Math(math, _) => Value(math.listed.replace("{}", &all), math.listed.contains(' ')),
            Op::Select(_) => call("choose"),
            Op::Within(range, _) | Op::Count(range, _) => {
                let function = if matches!(op, Op::Within(..)) { "within" } else { "times" };
                Value::plain(format!(
                    "{function}({all}, {}, {})",
                    literal(range.first),
                    literal(range.last)
                ))
            }
            Op::Table(..) => with("entry", &self.chart(op)),
            Op::Curve(..) => with("curve", &self.chart(op)),
            Op::Grid(..) => with("grid", &self.chart(op)),
            Op::Lookup(..) => with("look_up", &self.chart(op)),
            Op::Previous(_) => Value::plain(self.cell(reg, 0)),
            Op::Product(_) => {
                Value(format!("{} * {}", self.cell(reg, 0), operands[0].operand()), true)
            }
            Op::Sum(_) => {
                let ([sum, lost], Value(step, _)) =
                    ([0, 1].map(|it| self.cell(reg, it)), body.keep("step", &operands[0]));
                Value(format!("{sum} + {step} + ({lost} + lost_in_sum({sum}, {step}))"), true)
            }
            Op::Read(..) | Op::Group(..) => {
                let (function, targets) = self.others(reg);
                with(function, &format!("outfit, {targets}"))
            }
            _ => return Err(self.refused(reg, what).into()),
        })
    }

    fn refused(&self, reg: Reg, what: &str) -> Diagnostic {
        let unit = &self.units.list[self.shared.units[0]];
        let (why, help) = match self.program.op(reg) {
            Op::Draw(..) | Op::ZeroSum { .. } if self.shared.moves[reg.index()] => (
                "has a draw that depends on an input or on an effect",
                "draw between fixed numbers, and scale the result, as in `luck * random(1, 2)`",
            ),
            Op::Draw(..) => (
                "draws anew at each of endless levels",
                "give it a last level, and no fractional ones",
            ),
            _ => (
                "follows a game engine's own arithmetic",
                "`--engine exact` exports exact arithmetic",
            ),
        };
        let span = unit.instance.own_span(self.program.instructions[reg.index()].span);
        refusal(
            span.or(unit.instance.span),
            format_args!("`{what}` of `{}` {why}", unit.name),
            help,
        )
    }

    fn chart(&mut self, op: &Op) -> String {
        self.table(|class, _, unit| class.tables.chart(op, &unit.instance.arguments))
    }

    /// The function that reads other units, and the argument that names them.
    fn others(&mut self, reg: Reg) -> (&'static str, String) {
        let targets = self.members().map(|unit| &unit.targets[&reg]).unique_by(|it| it.as_ptr());
        self.called
            .extend(targets.flat_map(|it| it.iter()).map(|&unit| self.units.list[unit].class));
        let rows = |unit: &Unit| Vec::from_iter(unit.targets[&reg].iter().map(|&it| it as f64));
        let Op::Group(group, _) = *self.program.op(reg) else {
            return ("read", self.number(self.members().flat_map(rows).collect()));
        };
        let group = &self.units.list[self.shared.units[0]].instance.groups[group.index];
        let function = match group.aggregate {
            Aggregate::Link => "linked",
            Aggregate::Min => "group_min",
            Aggregate::Max => "group_max",
            Aggregate::Mean => "group_mean",
            Aggregate::Median => "group_median",
            Aggregate::Sum => "group_sum",
        };
        (function, self.table(|class, _, unit| class.tables.add("rows that are read", rows(unit))))
    }
}
