//! Each of the importer's objects as an entity, with the stats that it will have in the game.

use crate::base::number::Shortest;
use crate::diagnostic::{Name, Span};
use crate::ir::{self, Builtin, Engine, EntityDef, Expr, ExprKind, LevelRange, RuleSet};
use crate::syntax::{Member, Node, Value};

/// What the generators wrote into the files that the objects name, where those exist.
pub struct Generated<'a> {
    pub attributes: Option<&'a Node>,
    pub experience: Option<&'a Node>,
}

/// An object's key, or else the defaults', as text.
pub fn field(root: &Node, object: &Node, key: &str) -> Option<Name> {
    let node = object.get(key).or_else(|| root.get_path(&["defaults", key]))?;
    match &node.value {
        Value::Text(text) => Some(Name::new(text, node.span)),
        Value::Number(number) => Some(Name::new(Shortest(*number).to_string(), node.span)),
        _ => None,
    }
}

/// They are shown only when asked for, if there is anything else to show.
pub fn lower(root: &Node, generated: Generated, rules: &mut RuleSet) {
    let is_hidden = !rules.entities.is_empty();
    for object in root.get("objects").into_iter().flat_map(Node::children) {
        let text = |key| field(root, object, key).map(|name| name.text);
        let level = text("level").unwrap_or("1".into());
        let (Some(name), Some(number)) =
            (field(root, object, "clientKey"), super::array_index(&level))
        else {
            continue;
        };
        let levels = Some(LevelRange::new(number.into(), number.into()).into());
        let mut entity =
            EntityDef { is_hidden, levels, engine: Some(Engine::Reldens), ..EntityDef::default() };

        let keys = text("attributesKey").zip(text("attributesSubTypeKey"));
        let found = keys.as_ref().and_then(|(variation, kind)| match generated.attributes {
            Some(file) => Some(numbers(
                file.get_path(&["statsByVariation", variation, &level, kind])?,
                Some(name.span),
            )),
            None => from_rules(variation, kind, number.into(), name.span, rules),
        });
        let own =
            [root.get_path(&["defaults", "stats"]), object.get("stats")].into_iter().flatten();
        let stats = found.unwrap_or_else(|| own.flat_map(|stats| numbers(stats, None)).collect());
        let reward = text("experienceKey")
            .and_then(|key| generated.experience?.get_path(&[&level, &key, "exp"])?.as_number());
        let reward = reward.map(|reward| ("experience".into(), Expr::number(reward, name.span)));
        for (stat, base) in stats.into_iter().chain(reward) {
            ir::insert(&mut entity.stats, stat, base.span, base.into());
        }
        if !entity.stats.is_empty() && !name.text.is_empty() {
            let free = ir::free_name(&rules.entities, &name.text);
            ir::insert(&mut rules.entities, free, name.span, entity);
        }
    }
}

/// A generated file is not among the sources, so its numbers get the span of what asks for them.
fn numbers(stats: &Node, asked_at: Option<Span>) -> Vec<(String, Expr)> {
    let number = |Member { key, node }: &Member| {
        Some((key.text.clone(), Expr::number(node.as_number()?, asked_at.unwrap_or(node.span))))
    };
    stats.as_object().unwrap_or_default().iter().filter_map(number).collect()
}

/// Reads of the entity that a loaded input or a loaded generated file has for these keys.
fn from_rules(
    variation: &str,
    kind: &str,
    level: f64,
    span: Span,
    rules: &RuleSet,
) -> Option<Vec<(String, Expr)>> {
    let name = format!("{variation}/{kind}");
    let template = || {
        let parent = rules.effects.get(variation)?.item.of.first()?;
        let is_of_it = rules.entities.get(kind)?.item.extends.as_ref()?.text == parent.text;
        rules.entities.get(&parent.text).filter(|_| is_of_it)
    };
    let source = &rules.entities.get(&name).or_else(template)?.item;
    let stats = source.stats.iter().filter(|(_, stat)| stat.item.options.is_hidden != Some(true));
    let read = |(stat, _): (&String, _)| {
        let entity = Expr { kind: ExprKind::Quoted(name.as_str().into()), span };
        (stat.clone(), Expr::builtin(Builtin::Of, [entity, Expr::name(stat)], span))
    };
    source.levels.as_ref()?.covers(level).then(|| stats.map(read).collect())
}
