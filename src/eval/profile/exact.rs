//! `base × (1 + Σ(multiplier − 1)) + Σ statics`.

use super::{Precision, Profile, StatWriter};
use crate::base::number::SAFE_INTEGER;
use crate::eval::program::{Code, Reg};
use crate::eval::random::DrawKind;
use crate::ir::Stage;

pub const PROFILE: Profile = Profile {
    precision: Precision::Decimal,
    modify,
    round: None,
    is_native: true,
    whole_draws: DrawKind::Whole,
    lets_names_clash: false,
    start_suffix: None,
    largest: (SAFE_INTEGER, "a double skips whole numbers from there on"),
    after_overflow: None,
    erased_multiplier: Some("make it larger, or use a static"),
    ignored_static: None,
};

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
