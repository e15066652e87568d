//! Starbound: single precision, where the order of the effects shows in the last digit.

use super::Worksheet;
use crate::eval::op::Reg;
use crate::ir::Stage;

pub fn modify(sheet: &mut Worksheet, base: Reg) -> Reg {
    let mut value = base;
    for term in sheet.terms {
        let (total, added) = match term.modifier.stage {
            Stage::Summed => {
                let gain = sheet.gain(term);
                let total = sheet.sum_over(term, gain);
                (total, sheet.code.multiply(total, base))
            }
            Stage::Static => {
                let total = sheet.sum_over(term, term.amount);
                (total, total)
            }
            Stage::Compounded | Stage::Final => continue,
        };
        value = sheet.code.add(value, added);
        sheet.record(term, total, |_| value);
    }
    value
}
