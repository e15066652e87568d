//! What a level, an upgrade or an attack does in the game that no stat here shows.

use super::block::{BLOCKS, LIFE_STEAL, OTHER_BLOCKS};
use super::tech_tree::ATTACK_TYPE;
use crate::diagnostic::Name;
use crate::ir::{Case, Effect, Engine, EntityDef, Modifier, Named};
use crate::syntax::xml::Element;

/// Each names its level, which tells `check` that the level is not idle.
pub fn of_levels(levels: &Element, engine: Engine) -> Vec<Name> {
    let mut caveats = Vec::new();
    for level in levels.all("level") {
        let name = level.get("name").map_or("", |name| &name.text);
        for gain in other_gains(level, engine) {
            caveats.push(Name::new(
                format!("the `<{}>` of the level `{name}`", gain.name),
                gain.span(),
            ));
        }
    }
    caveats
}

pub fn of_upgrade(root: &Element, name: &str, engine: Engine) -> Vec<Name> {
    let holders = match root.child("enhancements") {
        Some(all) => Vec::from_iter(all.all("enhancement").filter_map(|it| it.child("effects"))),
        None => vec![root],
    };
    let gains = holders.into_iter().flat_map(|owner| other_gains(owner, engine));
    gains
        .map(|gain| {
            Name::new(format!("the `<{}>` of the upgrade `{name}`", gain.name), gain.span())
        })
        .collect()
}

/// What makes a hit's damage differ from the attack skill's strength.
pub fn of_attack(skill: &Element) -> Option<Name> {
    let is_zero = |element: &Element| {
        element.get("value").is_none_or(|value| value.text.trim().parse() == Ok(0.0))
    };
    let spread = skill.child("attack-var").filter(|spread| !is_zero(spread))?;
    Some(Name::new("the random spread that `<attack-var>` gives each hit", spread.span()))
}

/// For a unit whose tech tree's own file is not loaded.
pub fn without_tree(unit: &EntityDef) -> Option<Name> {
    let text = "the damage multipliers for each `<attack-type>`, without the tech tree's own file";
    Some(Name::new(text, unit.inputs.get(ATTACK_TYPE)?.span))
}

/// Only GAE has them.
fn other_gains(owner: &Element, engine: Engine) -> Vec<&Element> {
    if engine == Engine::MegaGlest {
        return Vec::new();
    }
    let blocks = BLOCKS.iter().filter_map(|(name, _)| owner.child(name));
    let life_steal = blocks.filter_map(|block| block.child(LIFE_STEAL));
    let others = OTHER_BLOCKS.iter().filter_map(|name| owner.child(name));
    life_steal.chain(others.filter(|block| !block.children.is_empty())).collect()
}

/// Tells of each percentage that MegaGlest's last release computes in another way.
pub fn add_for_last_release(upgrades: &mut Named<Effect>) {
    for index in 0..upgrades.len() {
        let mut caveats = Vec::new();
        for case in &upgrades[index].item.cases {
            let is_shared = || {
                let others = upgrades.values().enumerate().filter(|&(other, _)| other != index);
                others
                    .flat_map(|(_, other)| &other.item.cases)
                    .any(|other| may_share_a_unit(case, other))
            };
            let modifiers = case.groups.iter().flat_map(|group| &group.modifiers);
            for Modifier { stat, amount, .. } in modifiers.filter(|it| it.is_percent) {
                let how = match stat.text.as_str() {
                    _ if amount.as_number() == Some(0.0) => continue,
                    "max-hp" | "max-ep" => "is taken of the unit's current points",
                    "attack-strength" | "attack-range" | "move-speed" | "production-speed"
                        if is_shared() =>
                    {
                        "and flat gains do not add up, and the last upgrade picks one"
                    }
                    _ => continue,
                };
                let text = format!("MegaGlest 3.13.0, where a percentage on `{stat}` {how}");
                caveats.push(Name::new(text, amount.span));
            }
        }
        upgrades[index].item.caveats.extend(caveats);
    }
}

fn may_share_a_unit(one: &Case, other: &Case) -> bool {
    let names =
        |case: &Case| Vec::from_iter(case.to.iter().flatten().map(|unit| unit.text.clone()));
    let has_tags = !one.tags.is_empty() || !other.tags.is_empty();
    let others = names(other);
    one.faction == other.faction
        && (has_tags || names(one).iter().any(|name| others.contains(name)))
}
