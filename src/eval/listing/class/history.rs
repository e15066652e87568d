//! Formulas that look back, whose code steps through the earlier levels.

use super::{ARGUMENTS, Class, Written};
use crate::eval::listing::functions::{Body, Value, literal};
use crate::eval::program::{Op, Reg};

/// An operation that looks back keeps a value and its rounding error, for this level and for the next.
pub const CELLS_TO_LOOK_BACK: usize = 4;

impl Class<'_> {
    pub(super) fn cell(&self, reg: Reg, offset: usize) -> String {
        let index = self.looking_back.get_index_of(&reg).unwrap_or_default();
        format!("outfit.memory[{} + {}]", self.memory, index * CELLS_TO_LOOK_BACK + offset)
    }

    /// The call that steps through the levels before the one that is asked for.
    pub(super) fn advance(&mut self) -> Written<Option<String>> {
        let (mut first, mut steps, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for reg in self.looking_back.clone() {
            let (op, mut body) = (self.program.op(reg), Body::default());
            let operand = self.expression(op.operands()[0], "earlier", &mut body)?;
            let Value(operand, _) = body.keep("step", &operand);
            let [value, lost, next, next_lost] = [0, 1, 2, 3].map(|offset| self.cell(reg, offset));
            let (start, step) = match op {
                Op::Previous(_) => ("NAN", operand),
                Op::Product(_) => ("1", format!("{value} * {operand}")),
                _ => {
                    body.lines
                        .push(format!("{next_lost} = {lost} + lost_in_sum({value}, {operand})"));
                    first.push(format!("{lost} = 0"));
                    copies.push(format!("{lost} = {next_lost}"));
                    ("0", format!("{value} + {operand}"))
                }
            };
            body.lines.push(format!("return {step}"));
            let function =
                self.define("carry", "What one level hands to the next.", ARGUMENTS, &body);
            first.push(format!("{value} = {start}"));
            steps.push(format!("{next} = {function}(outfit, own, earlier)"));
            copies.push(format!("{value} = {next}"));
        }
        if steps.is_empty() {
            return Ok(None);
        }
        let opening =
            format!("let earlier = {}\nwhile earlier < level", literal(self.program.start));
        let closing = "earlier = earlier + 1\nend\nreturn 0".into();
        let body = Body {
            lines: [first, vec![opening], steps, copies, vec![closing]].concat(),
            ..Body::default()
        };
        let function =
            self.define("history", "Steps through the earlier levels.", ARGUMENTS, &body);
        Ok(Some(format!("{function}({ARGUMENTS})")))
    }
}
