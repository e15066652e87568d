//! MegaGlest: each gain is a whole number, cut toward zero by itself.

use super::glest::{GlestStat, OVERFLOW};
use super::{Profile, StatWriter, Term, exact};
use crate::eval::program::{Code, Reg, Unary};
use crate::ir::Stage;

pub const PROFILE: Profile =
    Profile { modify, is_native: false, after_overflow: Some(OVERFLOW), ..exact::PROFILE };

fn modify(writer: &mut StatWriter, base: Reg) -> Reg {
    let Some(stat) = GlestStat::named(writer.stat) else { return exact::modify(writer, base) };
    let mut multiplied = base;
    for term in writer.of_stage(Stage::Summed) {
        let share = writer.gain(term);
        let gain = writer.code.multiply(base, share);
        let total_share = writer.sum_over(term, share);
        writer.record(term, total_share, |code| {
            let on_paper = code.multiply(base, total_share);
            code.add(multiplied, on_paper)
        });
        let whole = writer.cut(Unary::Trunc, gain);
        let whole = writer.sum_over(term, whole);
        multiplied = writer.code.add(multiplied, whole);
        writer.quirk("MegaGlest cuts that gain to a whole number", multiplied);
    }
    let mut value = writer.add_statics(multiplied);
    if stat == GlestStat::AttackSpeed {
        value = one_kind_of_gain(writer, base, multiplied);
    }
    let value = writer.fit(32, value);
    match stat {
        GlestStat::Regeneration => value,
        _ => writer.at_least(0.0, "MegaGlest allows nothing below 0", value),
    }
}

/// Attack speed gets its percent gains or its flat ones, never both. The last upgrade decides.
fn one_kind_of_gain(writer: &mut StatWriter, base: Reg, multiplied: Reg) -> Reg {
    let last_effect = writer.effects.checked_sub(1);
    let is_from_last = |term: &Term| term.effect.map(|(index, _)| index) == last_effect;
    if writer.of_stage(Stage::Summed).any(is_from_last) {
        return writer
            .quirk("MegaGlest drops the flat gains: the last upgrade's is in percent", multiplied);
    }
    let statics = writer.of_stage(Stage::Static).fold(Code::ZERO, |sum, term| {
        let total = writer.sum_over(term, term.amount);
        writer.code.add(sum, total)
    });
    let flat = writer.code.add(base, statics);
    writer.quirk("MegaGlest drops the percent gains: the last upgrade has none", flat)
}
