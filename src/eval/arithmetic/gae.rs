//! The Glest Advanced Engine: fixed point, in whole 64ths.

use super::{GlestStat, Worksheet};
use crate::eval::code::Code;
use crate::eval::op::{Binary, Reg, Unary};
use crate::ir::Stage;

const ONE: f64 = 64.0;

pub fn modify(sheet: &mut Worksheet, stat: GlestStat, base: Reg) -> Reg {
    if stat == GlestStat::EffectStrength {
        return effect_strength(sheet, base);
    }
    let mut multiplied = multiply(sheet, base);
    if stat == GlestStat::Sight {
        multiplied = sheet.at_least(1.0, "GAE keeps sight at 1 or more before statics", multiplied);
    }
    let value = sheet.add_statics(multiplied);
    match stat {
        GlestStat::Pool | GlestStat::Sight => {
            sheet.at_least(0.0, "GAE allows nothing below 0", value)
        }
        GlestStat::Regeneration | GlestStat::EffectStrength => value,
        GlestStat::Attack | GlestStat::AttackSpeed | GlestStat::OtherSpeed => {
            let kept = sheet.code.compute(Binary::Max, value, multiplied);
            sheet.quirk("GAE lets no static lower a skill", kept);
            if stat == GlestStat::Attack {
                kept
            } else {
                sheet.at_least(1.0, "GAE keeps a speed at 1 or more", kept)
            }
        }
    }
}

fn multiply(sheet: &mut Worksheet, base: Reg) -> Reg {
    let (mut on_paper, mut in_64ths) = (Code::ONE, Code::ONE);
    for term in sheet.of_stage(Stage::Summed) {
        let factor = sheet.factor(term);
        let factor = whole_64ths(sheet, factor);
        let gain = sheet.code.compute(Binary::Subtract, factor, Code::ONE);
        let gain = sheet.sum_over(term, gain);
        in_64ths = sheet.code.add(in_64ths, gain);

        let written = sheet.gain(term);
        let written = sheet.sum_over(term, written);
        on_paper = sheet.code.add(on_paper, written);
        sheet.record(term, written, |code| code.multiply(base, on_paper));
    }
    let product = sheet.code.multiply(base, in_64ths);
    sheet.quirk("GAE cuts each multiplier to whole 64ths", product);
    let positive = sheet.code.compute_with(Binary::Max, in_64ths, 1.0 / ONE);
    let product = sheet.code.multiply(base, positive);
    sheet.quirk("GAE multiplies by 1/64 at the least", product);
    let whole = sheet.cut(Unary::Floor, product);
    sheet.quirk("GAE rounds down", whole)
}

/// Its statics are percentages, and its multipliers do nothing.
fn effect_strength(sheet: &mut Worksheet, base: Reg) -> Reg {
    let mut strength = base;
    for term in sheet.of_stage(Stage::Summed) {
        sheet.record(term, Code::ZERO, |_| base);
    }
    for term in sheet.of_stage(Stage::Static) {
        let written = sheet.sum_over(term, term.amount);
        sheet.record(term, written, |code| code.add(strength, written));
        let share = sheet.code.compute_with(Binary::Divide, term.amount, 100.0);
        let share = whole_64ths(sheet, share);
        let share = sheet.sum_over(term, share);
        strength = sheet.code.add(strength, share);
        sheet.quirk("GAE takes that as a percentage, in whole 64ths", strength);
    }
    sheet.at_least(0.0, "GAE allows nothing below 0", strength)
}

fn whole_64ths(sheet: &mut Worksheet, value: Reg) -> Reg {
    let scaled = sheet.code.compute_with(Binary::Multiply, value, ONE);
    let whole = sheet.cut(Unary::Floor, scaled);
    sheet.code.compute_with(Binary::Divide, whole, ONE)
}
