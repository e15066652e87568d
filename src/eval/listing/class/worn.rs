//! What effects do: a loop over those that are worn, where the program has a choice of one.

use std::collections::HashSet;

use super::{ARGUMENTS, Class, Written};
use crate::eval::listing::functions::{Body, Value, comment, literal};
use crate::eval::program::{Binary, Code, Note, Op, Reg};

impl<'a> Class<'a> {
    /// Where the register takes in each worn effect's change: how it joins them, and the choice among those.
    pub(super) fn fold(&self, reg: Reg) -> Option<(Binary, &'a [Reg])> {
        let options = |reg| {
            if let Op::Choice(operands) = self.program.op(reg) {
                Some(&operands[1..])
            } else {
                None
            }
        };
        if let Some(options) = options(reg) {
            return Some((
                if options[0] == Code::ONE { Binary::Multiply } else { Binary::AddDecimal },
                options,
            ));
        }
        let Op::Binary(
            join @ (Binary::AddDecimal | Binary::Multiply | Binary::Stronger),
            [_, change],
        ) = *self.program.op(reg)
        else {
            return None;
        };
        options(change).map(|options| (join, options))
    }

    /// `options` has the change that is none, and then each effect's.
    pub(super) fn over_effects(
        &mut self,
        join: Binary,
        start: Option<&Value>,
        options: &[Reg],
        what: &str,
        body: &mut Body,
    ) -> Written<Value> {
        let none = f64::from(options[0] == Code::ONE);
        let (mut fixed, mut cases) = (Vec::new(), Vec::new());
        for (&effect, &option) in self.shared.effects.iter().zip(&options[1..]) {
            self.note_draws(effect, option);
            let is_fixed = self.is_uniform(option) && self.known.contains_key(&option);
            if is_fixed { &mut fixed } else { &mut cases }.push((effect, option));
        }
        let label = format!("what each effect does to {what}");
        let table = self.table(|class, unit, _| {
            let mut changes = vec![none; class.units.effects.len()];
            fixed.iter().for_each(|(effect, option)| changes[*effect] = class.known[option][unit]);
            class.tables.add(&label, changes)
        });
        let start = start.cloned().unwrap_or(Value::plain(literal(none)));
        if cases.is_empty() && join != Binary::Stronger {
            let function = if join == Binary::Multiply { "multiply_worn" } else { "add_worn" };
            return Ok(Value::plain(format!("{function}(outfit, {}, {table})", start.0)));
        }
        let mut change = format!("{table}[effect]");
        if !cases.is_empty() {
            let mut body = self.switch(&cases, what)?;
            body.lines.push(format!("return {change}"));
            let (about, parameters) =
                (format!("What one effect does to {what}."), format!("{ARGUMENTS}, effect"));
            change = format!(
                "{}({parameters})",
                self.define(&format!("{what} change"), &about, &parameters, &body)
            );
        }
        let Value(total, _) = body.keep("total", &start);
        let joined = match join {
            Binary::Multiply => format!("{total} * {change}"),
            Binary::Stronger => format!("stronger({total}, {change})"),
            _ => format!("add({total}, {change})"),
        };
        body.lines.push(format!("for effect in sorted\n{total} = {joined}\nend"));
        Ok(Value::plain(total))
    }

    /// Returns each effect's value.
    pub(super) fn switch(&mut self, cases: &[(usize, Reg)], what: &str) -> Written<Body> {
        let mut lines = vec!["switch effect".into()];
        for &(effect, value) in cases {
            let mut body = Body::default();
            let Value(value, _) = self.expression(value, what, &mut body)?;
            lines.extend([format!("case {effect}"), comment(&self.units.effects[effect])]);
            lines.extend(body.lines.into_iter().chain([format!("return {value}\nend")]));
        }
        lines.push("end".into());
        Ok(Body { lines, ..Body::default() })
    }

    /// An effect draws anew each time that it is worn, and only its first draw is in the tables.
    pub(super) fn note_draws(&mut self, effect: usize, change: Reg) {
        let (mut waiting, mut seen) = (vec![change], HashSet::new());
        while let Some(reg) = waiting.pop() {
            let is_named =
                matches!(self.program.notes.get(&reg), Some(Note::Stat(_) | Note::Input(_)));
            if self.program.is_random(reg) && !is_named && seen.insert(reg) {
                self.drawing.extend(matches!(self.program.op(reg), Op::Draw(..)).then_some(effect));
                waiting.extend(self.program.op(reg).operands());
            }
        }
    }

    /// Where an effect puts another value in an input's place: the effect, that value, and the value without it.
    pub(super) fn replacement(&self, reg: Reg) -> Option<(usize, Reg, Reg)> {
        let program = self.program;
        let Op::Select([is_worn, new, old]) = *program.op(reg) else { return None };
        let Op::Binary(Binary::Equal, [slot, member]) = *program.op(is_worn) else { return None };
        let Op::Constant(member) = *program.op(member) else { return None };
        program.slots.contains(&slot).then(|| (self.shared.effects[member as usize - 1], new, old))
    }

    /// Of the effects that replace an input, the last to be put on counts.
    pub(super) fn replaced(&mut self, reg: Reg) -> Written<Value> {
        if !self.defined.contains_key(&reg) {
            let (mut cases, mut own) = (Vec::new(), reg);
            while let Some((effect, new, old)) = self.replacement(own) {
                cases.extend(
                    cases.iter().all(|&(other, _)| other != effect).then_some((effect, new)),
                );
                own = old;
            }
            let what = if let Some(Note::Input(name)) = self.program.notes.get(&own) {
                name
            } else {
                "link"
            };
            let mut choice = self.switch(&cases, what)?;
            choice.lines.push("return so_far".into());
            let (about, parameters) =
                (format!("{what}, after one more effect."), format!("{ARGUMENTS}, effect, so_far"));
            let choice = self.define(&format!("{what} change"), &about, &parameters, &choice);

            let mut body = Body::default();
            let start = self.expression(own, what, &mut body)?;
            let Value(total, _) = body.keep("total", &start);
            body.lines.push(format!("for effect in worn\n{total} = {choice}({ARGUMENTS}, effect, {total})\nend\nreturn {total}"));
            let function = self.define(
                what,
                &format!("{what}, which the last effect that has it replaces."),
                ARGUMENTS,
                &body,
            );
            self.defined.insert(reg, function);
        }
        Ok(Value::plain(format!("{}({ARGUMENTS})", self.defined[&reg])))
    }
}
