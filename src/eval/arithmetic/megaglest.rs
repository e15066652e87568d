//! MegaGlest: each gain is a whole number, cut toward zero by itself.

use super::{GlestStat, Term, Worksheet};
use crate::eval::code::Code;
use crate::eval::op::{Reg, Unary};
use crate::ir::Stage;

pub fn modify(sheet: &mut Worksheet, stat: GlestStat, base: Reg) -> Reg {
    let mut multiplied = base;
    for term in sheet.of_stage(Stage::Summed) {
        let share = sheet.gain(term);
        let gain = sheet.code.multiply(base, share);
        let total_share = sheet.sum_over(term, share);
        sheet.record(term, total_share, |code| {
            let on_paper = code.multiply(base, total_share);
            code.add(multiplied, on_paper)
        });
        let whole = sheet.cut(Unary::Trunc, gain);
        let whole = sheet.sum_over(term, whole);
        multiplied = sheet.code.add(multiplied, whole);
        sheet.quirk("MegaGlest cuts that gain to a whole number", multiplied);
    }
    let mut value = sheet.add_statics(multiplied);
    if stat == GlestStat::AttackSpeed {
        value = one_kind_of_gain(sheet, base, multiplied);
    }
    match stat {
        GlestStat::Regeneration => value,
        _ => sheet.at_least(0.0, "MegaGlest allows nothing below 0", value),
    }
}

/// Attack speed gets its percent gains or its flat ones, never both. The last upgrade decides.
fn one_kind_of_gain(sheet: &mut Worksheet, base: Reg, multiplied: Reg) -> Reg {
    let last_effect = sheet.effects.checked_sub(1);
    let is_from_last = |term: &Term| term.effect.map(|(index, _)| index) == last_effect;
    if sheet.of_stage(Stage::Summed).any(is_from_last) {
        return sheet
            .quirk("MegaGlest drops the flat gains: the last upgrade's is in percent", multiplied);
    }
    let statics = sheet.of_stage(Stage::Static).fold(Code::ZERO, |sum, term| {
        let total = sheet.sum_over(term, term.amount);
        sheet.code.add(sum, total)
    });
    let flat = sheet.code.add(base, statics);
    sheet.quirk("MegaGlest drops the percent gains: the last upgrade has none", flat)
}
