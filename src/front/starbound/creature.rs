//! What monsters and NPCs have in common.

use super::number_at;
use crate::diagnostic::{Report, Span};
use crate::front::game_modifier;
use crate::ir::{self, Definition, EntityDef, Expr, Group, Modifier, Stage, StatDef};
use crate::syntax::{Member, Node};

pub fn with_bases(stats: Option<&Node>, report: &mut Report) -> EntityDef {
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

pub fn implied(stat: &str, stage: Stage, amount: Expr) -> Modifier {
    Modifier { is_implied: true, ..game_modifier(stat, amount.span, stage, amount) }
}

fn declare(entity: &mut EntityDef, stat: &str, span: Span) {
    entity.stats.entry(stat.into()).or_insert(Definition { span, item: StatDef::default() });
}

pub fn add_group(entity: &mut EntityDef, note: &str, span: Span, modifiers: Vec<Modifier>) {
    modifiers.iter().for_each(|modifier| declare(entity, &modifier.stat.text, modifier.stat.span));
    if !modifiers.is_empty() {
        entity.groups.push(Group::noted(note, span, modifiers));
    }
}

/// Adds the stat `name`, which is `damage` times the creature's power.
pub fn add_damage(entity: &mut EntityDef, name: &str, span: Span, damage: Expr) {
    declare(entity, "powerMultiplier", span);
    ir::insert(&mut entity.stats, name, span, (damage * Expr::name("powerMultiplier")).into());
}
