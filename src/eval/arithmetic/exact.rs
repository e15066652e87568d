//! `base × (1 + Σ(multiplier − 1)) + Σ statics`.

use super::Worksheet;
use crate::eval::code::Code;
use crate::eval::op::Reg;
use crate::ir::Stage;

pub fn modify(sheet: &mut Worksheet, base: Reg) -> Reg {
    let mut multiplier = Code::ONE;
    for term in sheet.of_stage(Stage::Summed) {
        let gain = sheet.gain(term);
        let total = sheet.sum_over(term, gain);
        multiplier = sheet.code.add(multiplier, total);
        sheet.record(term, total, |code| code.multiply(base, multiplier));
    }
    let multiplied = sheet.code.multiply(base, multiplier);
    sheet.add_statics(multiplied)
}
