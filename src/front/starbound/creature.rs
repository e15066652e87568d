//! Monsters and NPCs, which the engine itself scales.

use std::collections::HashMap;

use super::patch::{Nulls, merge};
use super::{Lowering, effects, number_at, proposal, text};
use crate::base::{limits, words};
use crate::diagnostic::{Name, Report, Span, codes, cycle, past_limit};
use crate::front::{LEVEL_OFFSET, game_modifier};
use crate::ir::{self, Builtin, Definition, EntityDef, Expr, Group, Modifier, Stage, StatDef};
use crate::syntax::{Member, Node, Value};

const NPC_CURVES: [(&str, Stage, &str); 4] = [
    ("powerMultiplier", Stage::Static, "npcLevelPowerMultiplierModifier"),
    ("protection", Stage::Summed, "npcLevelProtectionMultiplier"),
    ("maxHealth", Stage::Summed, "npcLevelHealthMultiplier"),
    ("maxEnergy", Stage::Summed, "npcLevelEnergyMultiplier"),
];

pub fn monster(lowering: &Lowering, root: &Node, report: &mut Report) -> EntityDef {
    let here = root.get("type").map_or(root.span, |name| name.span);
    let no_parameters = Node::from(Value::Null);
    let parameters = root.get("baseParameters").unwrap_or(&no_parameters);
    let mut entity = with_bases(parameters.get_path(&["statusSettings", "stats"]), report);
    let scale = |value: Option<Expr>,
                 multiplier_key,
                 curve_key,
                 default_curve: &str,
                 report: &mut Report| {
        let curve = parameters
            .get(curve_key)
            .and_then(|name| text(name, format_args!("`{curve_key}`"), report));
        let factor =
            lowering.curve(&curve.unwrap_or(Name::new(default_curve, here)), Expr::level(), report);
        let own = value
            .into_iter()
            .chain(number_at(parameters, multiplier_key, report))
            .reduce(|a, b| a * b);
        own.map_or(factor.clone(), |own| own * factor)
    };
    let health = scale(
        None,
        "healthMultiplier",
        "healthLevelFunction",
        "monsterLevelHealthMultiplier",
        report,
    );
    let health = Modifier {
        is_implied: parameters.get("healthMultiplier").is_none(),
        ..implied("maxHealth", Stage::Summed, health)
    };
    add_group(&mut entity, "level", here, vec![health]);
    if let Some(damage) =
        parameters.get("touchDamage").and_then(|touch| number_at(touch, "damage", report))
    {
        let span = damage.span;
        let damage = scale(
            Some(damage),
            "touchDamageMultiplier",
            "powerLevelFunction",
            "monsterLevelPowerMultiplier",
            report,
        );
        declare(&mut entity, "powerMultiplier", span);
        ir::insert(
            &mut entity.stats,
            "touchDamage",
            span,
            (damage * Expr::name("powerMultiplier")).into(),
        );
    }
    if let Some(parts) = root.get("parts").filter(|parts| parts.children().nth(1).is_some()) {
        entity
            .caveats
            .push(Name::new("what randomly chosen parts and skills override", parts.span));
    }
    entity
}

pub fn npc(
    lowering: &Lowering,
    own: &Node,
    types: &HashMap<&str, &Node>,
    report: &mut Report,
) -> EntityDef {
    let here = own.get("type").map_or(own.span, |name| name.span);
    let Some(root) = inherit(own, types, report) else { return EntityDef::default() };
    let mut entity = with_bases(root.get_path(&["statusControllerSettings", "stats"]), report);
    let innate = effects::plain(root.get("innateStatusEffects"), &mut entity.caveats, report);
    add_group(&mut entity, "innate", here, effects::flat(&innate, report));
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
    if let Some(items) = root.member("items") {
        entity
            .caveats
            .push(Name::new("the NPC's equipment; add armor with `--with`", items.key.span));
    }
    entity
}

/// The NPC laid over each `baseType` above it.
fn inherit(own: &Node, types: &HashMap<&str, &Node>, report: &mut Report) -> Option<Node> {
    let (mut lineage, mut links) = (vec![own], Vec::<Name>::new());
    while let Some(parent) = lineage[lineage.len() - 1].get("baseType") {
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
    entity.stats.entry(stat.into()).or_insert(Definition { span, item: StatDef::default() });
}

fn add_group(entity: &mut EntityDef, note: &str, span: Span, modifiers: Vec<Modifier>) {
    modifiers.iter().for_each(|modifier| declare(entity, &modifier.stat.text, modifier.stat.span));
    if !modifiers.is_empty() {
        entity.groups.push(Group::noted(note, span, modifiers));
    }
}
