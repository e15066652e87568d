//! Monsters and NPCs, whose health and damage the engine scales by level. NPCs inherit from each other.

use std::collections::HashMap;

use super::functions::Curves;
use super::parameters::{Parameters, Parts, Skills};
use super::patch::{Nulls, merge};
use super::{effects, number_at, proposal, text};
use crate::base::{limits, words};
use crate::diagnostic::{Name, Report, Span, codes, cycle, past_limit};
use crate::front::{LEVEL_OFFSET, game_modifier};
use crate::ir::{self, Builtin, EntityDef, Expr, Group, Modifier, Stage, StatDef};
use crate::syntax::{Member, Node, Value};

/// `parts` come with the table of how their parameters combine, and are left out without one.
pub fn monster(
    curves: Curves,
    root: &Node,
    parts: Option<(&Parts, &Node)>,
    skills: &Skills,
    report: &mut Report,
) -> EntityDef {
    let here = root.get("type").map_or(root.span, |name| name.span);
    let mut parameters = Parameters::of_monster(root);
    if let Some((parts, table)) = parts {
        parts.apply(root, table, &mut parameters, report);
    }
    skills.apply(&mut parameters, report);
    let fixed = &parameters.fixed;
    let mut entity = with_bases(fixed.get_path(&["statusSettings", "stats"]), report);
    let scale = Scale { curves, parameters: fixed, here };

    let multiplier = parameters.multiplier("healthMultiplier", &mut entity, report);
    let is_implied = multiplier.is_none();
    let factor = scale.curve("healthLevelFunction", "monsterLevelHealthMultiplier", report);
    let health = multiplier.map_or(factor.clone(), |multiplier| multiplier * factor);
    let health = Modifier { is_implied, ..implied("maxHealth", Stage::Summed, health) };
    add_group(&mut entity, "level", here, vec![health]);
    add_damages(&mut entity, &parameters, &scale, report);

    for object in [Some(root), Some(fixed), fixed.get("statusSettings")].into_iter().flatten() {
        effects::warn_of_leveled(object, "a monster", report);
    }
    entity.caveats.extend(parameters.caveat_on_pairs());
    entity.caveats.extend(parameters.caveats);
    entity
}

fn add_damages(
    entity: &mut EntityDef,
    parameters: &Parameters,
    scale: &Scale,
    report: &mut Report,
) {
    let power = |report: &mut Report| {
        scale.curve("powerLevelFunction", "monsterLevelPowerMultiplier", report)
    };
    let touch = parameters.fixed.get("touchDamage");
    if let Some(mut damage) = touch.and_then(|touch| number_at(touch, "damage", report)) {
        let span = damage.span;
        if let Some(multiplier) = parameters.multiplier("touchDamageMultiplier", entity, report) {
            damage = damage * multiplier;
        }
        add_damage(entity, "touchDamage", span, damage * power(report));
    }
    let parts = parameters.fixed.get("animationDamageParts").and_then(Node::as_object);
    for part in parts.unwrap_or_default() {
        if let Some(damage) =
            part.node.get("damageSource").and_then(|it| number_at(it, "damage", report))
        {
            let name = ir::free_name(&entity.stats, &format!("{}Damage", part.key));
            add_damage(entity, &name, damage.span, damage * power(report));
        }
    }
}

struct Scale<'a> {
    curves: Curves<'a>,
    parameters: &'a Node,
    /// Where a missing curve is reported if the monster does not name it.
    here: Span,
}

impl Scale<'_> {
    /// A read of the curve that the parameter `key` names.
    fn curve(&self, key: &str, default: &str, report: &mut Report) -> Expr {
        let named =
            self.parameters.get(key).and_then(|name| text(name, format_args!("`{key}`"), report));
        self.curves.read(&named.unwrap_or(Name::new(default, self.here)), Expr::level(), report)
    }
}

const NPC_CURVES: [(&str, Stage, &str); 4] = [
    ("powerMultiplier", Stage::Static, "npcLevelPowerMultiplierModifier"),
    ("protection", Stage::Summed, "npcLevelProtectionMultiplier"),
    ("maxHealth", Stage::Summed, "npcLevelHealthMultiplier"),
    ("maxEnergy", Stage::Summed, "npcLevelEnergyMultiplier"),
];

pub fn npc(
    curves: Curves,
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
        implied(stat, stage, curves.read(&Name::new(curve, here), level.clone(), report))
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

fn with_bases(stats: Option<&Node>, report: &mut Report) -> EntityDef {
    let mut entity = EntityDef::default();
    let members = stats
        .and_then(|it| it.as_object().or_else(|| report.fail(it.mismatch("`stats`", "an object"))));
    for Member { key, node } in
        members.unwrap_or_default().iter().filter(|member| !member.node.is_null())
    {
        if node.as_object().is_none() {
            report.add(
                node.mismatch(format_args!("the stat `{key}`"), "an object")
                    .help("write `{\"baseValue\": …}`"),
            );
        }
        crate::front::warn_of_misspelt_keys(node, &["baseValue"], "Starbound", report);
        let stat = number_at(node, "baseValue", report).map(StatDef::from).unwrap_or_default();
        ir::insert(&mut entity.stats, &key.text, key.span, stat);
    }
    entity
}

fn implied(stat: &str, stage: Stage, amount: Expr) -> Modifier {
    Modifier { is_implied: true, ..game_modifier(stat, amount.span, stage, amount) }
}

fn declare(entity: &mut EntityDef, stat: &str, span: Span) {
    entity.stats.get_or_insert(stat, span, StatDef::default());
}

fn add_group(entity: &mut EntityDef, note: &str, span: Span, modifiers: Vec<Modifier>) {
    modifiers.iter().for_each(|modifier| declare(entity, &modifier.stat.text, modifier.stat.span));
    if !modifiers.is_empty() {
        entity.groups.push(Group::noted(note, span, modifiers));
    }
}

/// Adds the stat `name`, which is `damage` times the creature's power.
fn add_damage(entity: &mut EntityDef, name: &str, span: Span, damage: Expr) {
    declare(entity, "powerMultiplier", span);
    ir::insert(&mut entity.stats, name, span, (damage * Expr::name("powerMultiplier")).into());
}
