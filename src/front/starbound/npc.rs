//! NPCs, which inherit from each other, and which four of the game's curves scale.

use std::collections::HashMap;

use super::creature::{add_damage, add_group, implied, with_bases};
use super::patch::{Nulls, merge};
use super::{Lowering, effects, number_at, proposal, text};
use crate::base::{limits, words};
use crate::diagnostic::{Name, Report, codes, cycle, past_limit};
use crate::front::LEVEL_OFFSET;
use crate::ir::{Builtin, EntityDef, Expr, Stage};
use crate::syntax::{Node, Value};

const NPC_CURVES: [(&str, Stage, &str); 4] = [
    ("powerMultiplier", Stage::Static, "npcLevelPowerMultiplierModifier"),
    ("protection", Stage::Summed, "npcLevelProtectionMultiplier"),
    ("maxHealth", Stage::Summed, "npcLevelHealthMultiplier"),
    ("maxEnergy", Stage::Summed, "npcLevelEnergyMultiplier"),
];

pub fn read(
    lowering: &Lowering,
    own: &Node,
    types: &HashMap<&str, &Node>,
    report: &mut Report,
) -> EntityDef {
    let here = own.get("type").map_or(own.span, |name| name.span);
    let Some(root) = inherit(own, types, report) else { return EntityDef::default() };
    let mut entity = with_bases(root.get_path(&["statusControllerSettings", "stats"]), report);
    let innate = effects::plain(root.get("innateStatusEffects"), &mut entity.caveats, report);
    add_group(&mut entity, "innate", here, effects::unscaled(&innate, "an NPC's effect", report));
    let variance = root
        .get("levelVariance")
        .filter(|range| range.children().any(|end| end.as_number() != Some(0.0)));
    let offset = variance.and_then(|range| {
        proposal::drawn(range, "levelVariance", LEVEL_OFFSET, &mut entity, report)
    });
    let level = Expr::builtin(
        Builtin::Max,
        [offset.map_or(Expr::level(), |it| Expr::level() + it), 0.0.into()],
        here,
    );
    let by_level = NPC_CURVES.map(|(stat, stage, curve)| {
        implied(stat, stage, lowering.curve(&Name::new(curve, here), level.clone(), report))
    });
    add_group(&mut entity, "level", here, by_level.into());
    if let Some(damage) = root.get("touchDamage").and_then(|it| number_at(it, "damage", report)) {
        add_damage(&mut entity, "touchDamage", damage.span, damage);
    }
    let wears_armor = match root.get("disableWornArmor") {
        Some(Node { value: Value::Bool(is_disabled), .. }) => !is_disabled,
        Some(other) => {
            report.add(
                other
                    .mismatch("`disableWornArmor`", "`true` or `false`")
                    .help("Starbound refuses it"),
            );
            false
        }
        None => false,
    };
    if let Some(items) = root.member("items").filter(|_| wears_armor) {
        let caveat = "the armor that the NPC wears, which `--with` can add";
        entity.caveats.push(Name::new(caveat, items.key.span));
    }
    effects::warn_of_leveled(own, "an NPC", report);
    entity
}

/// The NPC laid over each `baseType` above it.
fn inherit(own: &Node, types: &HashMap<&str, &Node>, report: &mut Report) -> Option<Node> {
    let (mut lineage, mut links) = (vec![own], Vec::<Name>::new());
    while let Some(parent) =
        lineage[lineage.len() - 1].get("baseType").filter(|it| it.as_text() != Some(""))
    {
        let child =
            lineage[lineage.len() - 1].get("type").and_then(Node::as_text).unwrap_or_default();
        let parent = text(parent, "`baseType`", report)?;
        links.push(Name::new(child, parent.span));
        if let Some(start) = links.iter().position(|link| link.text == parent.text) {
            return report.fail(
                cycle("NPCs are each other's `baseType`", &links[start..])
                    .help("remove one `baseType`"),
            );
        }
        if links.len() > limits::CHAIN {
            return report.fail(past_limit(
                parent.span,
                limits::CHAIN,
                "links in a chain of `baseType`",
            ));
        }
        let Some(node) = types.get(parent.text.as_str()) else {
            let base_game = "if it is the game's, name the game's assets first";
            let near = words::nearest(&parent.text, report.candidates(types.keys().copied()));
            let help = near
                .map_or(base_game.into(), |near| format!("did you mean `{near}`? Or {base_game}"));
            let error = codes::UNKNOWN_NAME
                .error(parent.span, format_args!("there is no NPC type `{parent}`"));
            let error = error.help(help).caused_by(format_args!("npc {parent}"));
            return report.fail(error.unless_the_game_has(&parent));
        };
        lineage.push(node);
    }
    let mut merged = lineage.pop()?.clone();
    lineage
        .into_iter()
        .rev()
        .for_each(|child| merge(&mut merged, child, Nulls::Keep, &mut Vec::new()));
    Some(merged)
}
