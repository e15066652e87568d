//! What the usual build scripts, and not the engine, scale by level. Lua computes in doubles.

use super::proposal::Proposal;
use super::{Lowering, number_at};
use crate::diagnostic::{Report, codes};
use crate::front::PRICE;
use crate::ir::{self, Engine, EntityDef, Expr, Rounding, StatDef, StatOptions};
use crate::syntax::Node;

const PRICE_CURVE: &str = "itemLevelPriceMultiplier";

pub fn weapon_and_shield(
    lowering: &Lowering,
    root: &Node,
    entity: &mut EntityDef,
    report: &mut Report,
) {
    let scaled = |base: Expr, curve: &str, report: &mut Report| {
        if lowering.has_curve(curve) {
            return Some(Expr::call(curve, [Expr::level()], base.span)).map(|factor| base * factor);
        }
        let warning = codes::MISSING_CURVE
            .warning(base.span, format_args!("this is not shown, as there is no curve `{curve}`"));
        report.fail(
            warning
                .help("name the base game's assets first: `levelmod eval assets/packed.pak mymod`")
                .caused_by(curve)
                .unless_the_game_has(curve),
        )
    };
    if let Some(ability) = root.get("primaryAbility")
        && let Some(base) = fixed_number(ability, "baseDps", entity, report)
        && let Some(dps) = scaled(base, "weaponDamageLevelMultiplier", report)
    {
        add(entity, "dps", dps, StatOptions::default());
        if let Some(fire_time) = fixed_number(ability, "fireTime", entity, report) {
            add(entity, "damagePerShot", Expr::name("dps") * fire_time, StatOptions::default());
        }
    }
    if let Some(base) = fixed_number(root, "baseShieldHealth", entity, report)
        && let Some(health) = scaled(base, "shieldLevelMultiplier", report)
    {
        add(entity, "shieldHealth", health, StatOptions::default());
    }
}

/// A generated weapon has `[low, high]` in place of a number, and its builder draws from that.
fn fixed_number(
    object: &Node,
    key: &str,
    entity: &mut EntityDef,
    report: &mut Report,
) -> Option<Expr> {
    match object.get(key)? {
        range if range.as_list().is_some() => {
            super::proposal::drawn(range, key, key, entity, report)
        }
        _ => number_at(object, key, report),
    }
}

/// The game cuts a price to a whole number. One that does not scale is no progression, so it is shown only when asked for.
pub fn price(
    lowering: &Lowering,
    root: &Node,
    proposal: &Proposal,
    entity: &mut EntityDef,
    report: &mut Report,
) {
    let Some(price) = number_at(root, "price", report) else { return };
    if !lowering.has_curve(PRICE_CURVE) || !proposal.applies && root.get("builder").is_none() {
        return add(
            entity,
            PRICE,
            price,
            StatOptions {
                is_hidden: Some(true),
                round: Some(Rounding::Trunc),
                ..StatOptions::default()
            },
        );
    }
    let factor = Expr::call(PRICE_CURVE, [proposal.level()], price.span);
    let round = Some(if proposal.applies { Rounding::Nearest } else { Rounding::Trunc });
    add(entity, PRICE, price * factor, StatOptions { round, ..StatOptions::default() });
}

fn add(entity: &mut EntityDef, name: &str, base: Expr, options: StatOptions) {
    let (span, options) = (base.span, StatOptions { engine: Some(Engine::Exact), ..options });
    ir::insert(&mut entity.stats, name, span, StatDef { options, ..base.into() });
}
