//! The Glest Advanced Engine: fixed point, in whole 64ths.

use super::glest::{GlestStat, OVERFLOW};
use super::{Profile, StatWriter, exact};
use crate::eval::program::{Binary, Code, Reg, Unary};
use crate::ir::Stage;

const ONE: f64 = 64.0;
/// What its fixed-point numbers have room for before the point, in a product.
const BITS: u8 = 20;

pub const PROFILE: Profile = Profile {
    modify,
    is_native: false,
    after_overflow: Some(OVERFLOW),
    erased_multiplier: Some(
        "GAE counts multipliers in whole 64ths and rounds down; make it larger, or use a static",
    ),
    ignored_static: Some("GAE lets no static lower a skill; use a multiplier below 1"),
    ..exact::PROFILE
};

fn modify(writer: &mut StatWriter, base: Reg) -> Reg {
    let Some(stat) = GlestStat::named(writer.stat) else { return exact::modify(writer, base) };
    if stat == GlestStat::EffectStrength {
        return effect_strength(writer, base);
    }
    let base = writer.fit(BITS, base);
    let multiplied = multiply(writer, base);
    let mut multiplied = writer.fit(BITS, multiplied);
    if stat == GlestStat::Sight {
        multiplied =
            writer.at_least(1.0, "GAE keeps sight at 1 or more before statics", multiplied);
    }
    let value = writer.add_statics(multiplied);
    let statics = writer.code.compute(Binary::Subtract, value, multiplied);
    let statics = writer.fit(BITS, statics);
    let value = writer.code.add(multiplied, statics);
    match stat {
        GlestStat::Pool | GlestStat::Sight => {
            writer.at_least(0.0, "GAE allows nothing below 0", value)
        }
        GlestStat::Regeneration | GlestStat::EffectStrength => value,
        GlestStat::Attack | GlestStat::AttackSpeed | GlestStat::OtherSpeed => {
            let value = writer.fit(BITS, value);
            let kept = writer.code.compute(Binary::Max, value, multiplied);
            writer.quirk("GAE lets no static lower a skill", kept);
            if stat == GlestStat::Attack {
                kept
            } else {
                writer.at_least(1.0, "GAE keeps a speed at 1 or more", kept)
            }
        }
    }
}

fn multiply(writer: &mut StatWriter, base: Reg) -> Reg {
    let (mut on_paper, mut in_64ths) = (Code::ONE, Code::ONE);
    for term in writer.of_stage(Stage::Summed) {
        let factor = writer.factor(term);
        let factor = whole_64ths(writer, factor);
        let gain = writer.code.compute(Binary::Subtract, factor, Code::ONE);
        let gain = writer.sum_over(term, gain);
        in_64ths = writer.code.add(in_64ths, gain);

        let written = writer.gain(term);
        let written = writer.sum_over(term, written);
        on_paper = writer.code.add(on_paper, written);
        writer.record(term, written, |code| code.multiply(base, on_paper));
    }
    let product = writer.code.multiply(base, in_64ths);
    writer.quirk("GAE cuts each multiplier to whole 64ths", product);
    let positive = writer.code.compute_with(Binary::Max, in_64ths, 1.0 / ONE);
    let product = writer.code.multiply(base, positive);
    writer.quirk("GAE multiplies by 1/64 at the least", product);
    let whole = writer.cut(Unary::Floor, product);
    writer.quirk("GAE rounds down", whole)
}

/// Its statics are percentages, and its multipliers do nothing.
fn effect_strength(writer: &mut StatWriter, base: Reg) -> Reg {
    let mut strength = base;
    for term in writer.of_stage(Stage::Summed) {
        writer.record(term, Code::ZERO, |_| base);
    }
    for term in writer.of_stage(Stage::Static) {
        let written = writer.sum_over(term, term.amount);
        writer.record(term, written, |code| code.add(strength, written));
        let share = writer.code.compute_with(Binary::Divide, term.amount, 100.0);
        let share = whole_64ths(writer, share);
        let share = writer.sum_over(term, share);
        strength = writer.code.add(strength, share);
        writer.quirk("GAE takes that as a percentage, in whole 64ths", strength);
    }
    writer.at_least(0.0, "GAE allows nothing below 0", strength)
}

fn whole_64ths(writer: &mut StatWriter, value: Reg) -> Reg {
    let scaled = writer.code.compute_with(Binary::Multiply, value, ONE);
    let whole = writer.cut(Unary::Floor, scaled);
    writer.code.compute_with(Binary::Divide, whole, ONE)
}
