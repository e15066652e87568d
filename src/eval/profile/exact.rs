//! `base × (1 + Σ(multiplier − 1)) + Σ statics`.

use super::StatWriter;
use crate::eval::code::Code;
use crate::eval::op::Reg;
use crate::ir::Stage;

pub fn modify(writer: &mut StatWriter, base: Reg) -> Reg {
    let mut multiplier = Code::ONE;
    for term in writer.of_stage(Stage::Summed) {
        let gain = writer.gain(term);
        let total = writer.sum_over(term, gain);
        multiplier = writer.code.add(multiplier, total);
        writer.record(term, total, |code| code.multiply(base, multiplier));
    }
    let multiplied = writer.code.multiply(base, multiplier);
    writer.add_statics(multiplied)
}
