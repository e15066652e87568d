//! `attributes-per-level`: a template, an entity for each type, and a variant for each variation.
//!
//! `round(base × (1 + scale / scaleDivisor) × (1 + level / levelDivisor) × variation)`

use std::collections::HashSet;

use super::{
    check_keys, lenient_number, max_level, members, note_if_left_out, required, strict_number,
};
use crate::base::number::{self, Shortest};
use crate::base::{glob, limits, words};
use crate::diagnostic::{Name, Report, Span, codes, past_limit};
use crate::front::{game_modifier, wildcard_as_stat};
use crate::ir::{
    self, Builtin, Case, Effect, Engine, EntityDef, Expr, Function, Group, LevelRange, Modifier,
    Named, RuleSet, Stage, StatDef, StatOptions, When,
};
use crate::syntax::{Member, Node, Value, json};

/// The input that places every variation within its range.
pub const SPREAD: &str = "typeScaleFactorRandom";
const DIVISORS: [&str; 2] = ["scaleDivisor", "levelDivisor"];
const DRAWN_SCALE: &str = "reldens_scale";
const KEYS: [&str; 8] = [
    "templateBase",
    "typeTemplates",
    "typesVariations",
    "maxLevel",
    "setBaseAsInitialLevel",
    SPREAD,
    DIVISORS[0],
    DIVISORS[1],
];

/// What the generator's output is keyed by.
#[derive(Debug, Default, PartialEq)]
pub struct Layout {
    pub variations: Vec<String>,
    pub types: Vec<String>,
    pub max_level: f64,
    pub stats: Vec<String>,
    /// The bases that are not plain numbers and that no type scales, as JSON: they are only copied.
    pub copied: Vec<(String, String)>,
}

/// `stem` sets this file's names apart from those of another that is loaded with it.
pub fn lower(root: &Node, stem: &str, rules: &mut RuleSet, report: &mut Report) -> Layout {
    let failures = report.failures();
    check_keys(root, &KEYS, report);
    let [bases, types, variations] = [0, 1, 2].map(|key| KEYS[key]).map(|key| {
        required(root, key, report).map(|node| members(node, format_args!("`{key}`"), report))
    });
    let max_level = last_level(root, report);
    let when = if keeps_first_level(root, report) {
        When::At(LevelRange::starting_at(2.0))
    } else {
        When::Always
    };
    let spread = define_spread(root, rules, report);
    let scaled: HashSet<_> =
        types.unwrap_or_default().iter().flat_map(|member| member.node.keys()).collect();
    let is_copied =
        |base: &Member| base.node.as_number().is_none() && !scaled.contains(&*base.key.text);
    let mut template = template(root, when, report);
    for base in bases.unwrap_or_default() {
        ir::insert(
            &mut template.stats,
            &base.key.text,
            base.key.span,
            stat(base, is_copied(base), report),
        );
    }
    template.levels = Some(LevelRange::new(1.0, max_level).into());
    template.is_broken = report.failures() > failures;

    let (types, variations) = (types.unwrap_or_default(), variations.unwrap_or_default());
    let names = |members: &[Member]| members.iter().map(|member| member.key.text.clone()).collect();
    let copied = bases.unwrap_or_default().iter().filter(|base| is_copied(base));
    let layout = Layout {
        variations: names(variations),
        types: names(types),
        max_level,
        stats: names(bases.unwrap_or_default()),
        copied: copied.map(|base| (base.key.text.clone(), json::to_text(&base.node))).collect(),
    };
    if !is_within_limits(&layout, root, report) || max_level < 1.0 {
        return layout;
    }
    let wanted =
        if layout.types.iter().any(|name| name == KEYS[0]) { "all types" } else { KEYS[0] };
    let parent = Name::new(ir::free_name(&rules.entities, wanted), root.span.opening());

    for key in DIVISORS {
        note_if_left_out(root, key, (Some(&parent.text), key), rules);
    }
    ir::define(&mut rules.entities, "entity", parent.clone(), template, report);
    for member in types {
        let name = own_name(&rules.entities, stem, &member.key);
        let (entity, is_sound) = report.about(&name.text, |report| {
            type_entity(member, bases.map(|_| &layout.stats[..]), when, report)
        });
        let entity = EntityDef {
            extends: Some(parent.clone()),
            is_hidden: true,
            is_broken: !is_sound,
            ..entity
        };
        ir::define(&mut rules.entities, "type", name, entity, report);
    }
    for member in variations {
        let name = own_name(&rules.effects, stem, &member.key);
        let (factor, _) =
            report.about(&name.text, |report| variation_factor(member, &spread, report));
        let is_broken = factor.is_none();
        let groups = Vec::from_iter(
            factor.map(|factor| group("variation", when, vec![on_every_stat(factor)])),
        );
        let effect = Effect {
            of: vec![parent.clone()],
            cases: vec![Case { groups, ..Case::default() }],
            is_broken,
            ..Effect::default()
        };
        ir::define(&mut rules.effects, "variation", name, effect, report);
    }
    if types
        .iter()
        .flat_map(|member| member.node.children())
        .any(|scale| scale.as_object().is_some())
    {
        ir::insert(&mut rules.functions, DRAWN_SCALE, Span::NOWHERE, Some(drawn_scale()));
    }
    layout
}

fn is_within_limits(layout: &Layout, root: &Node, report: &mut Report) -> bool {
    let scales = layout.types.len().max(1) * layout.stats.len().max(1);
    let (limit, what) = if scales > limits::NODES / 2 {
        (limits::NODES / 2, "types times stats")
    } else if layout.max_level * (layout.variations.len() * scales) as f64 > limits::CELLS as f64 {
        (limits::CELLS, "cells in one command")
    } else {
        return true;
    };
    report.add(past_limit(root.span.opening(), limit, what));
    false
}

fn stat(Member { key, node }: &Member, is_copied: bool, report: &mut Report) -> StatDef {
    if key.text == glob::EVERYTHING {
        report.add(wildcard_as_stat(key));
    }
    if is_copied && node.as_text().and_then(|text| number::parse(text.trim())).is_none() {
        let warning =
            codes::WRONG_TYPE.warning(node.span, format_args!("the base of `{key}` is no number"));
        report.add(warning.help(
            "no type scales it, so the generator copies it; the other commands leave it out",
        ));
        return StatDef {
            base: None,
            options: StatOptions { is_hidden: Some(true), ..StatOptions::default() }.into(),
        };
    }
    let base = lenient_number(node, format_args!("the base of `{key}`"), report);
    Expr::number(base.unwrap_or_default(), node.span).into()
}

fn own_name<T>(taken: &Named<T>, stem: &str, name: &Name) -> Name {
    if taken.contains_key(&name.text) {
        Name::new(format!("{stem}:{name}"), name.span)
    } else {
        name.clone()
    }
}

fn last_level(root: &Node, report: &mut Report) -> f64 {
    let Some(Member { node, .. }) = root.member("maxLevel") else { return 100.0 };
    let level = max_level(node, report).unwrap_or(1.0);
    if level < 1.0 {
        let warning =
            codes::UNREACHABLE_LEVEL.warning(node.span, "this `maxLevel` leaves no levels at all");
        report
            .add(warning.help("the generator writes each variation as `{}`; set it to 1 or more"));
    }
    level
}

fn keeps_first_level(root: &Node, report: &mut Report) -> bool {
    let Some(node) = root.get("setBaseAsInitialLevel") else { return false };
    match node.value {
        Value::Bool(flag) => flag,
        Value::Number(number) => number != 0.0,
        _ => {
            let help = "to the generator, any text counts as true";
            report.add(node.mismatch("`setBaseAsInitialLevel`", "`true` or `false`").help(help));
            false
        }
    }
}

fn define_spread(root: &Node, rules: &mut RuleSet, report: &mut Report) -> String {
    let given = root.member(SPREAD).and_then(|Member { node, .. }| {
        let spread = lenient_number(node, format_args!("`{SPREAD}`"), report)?;
        if !(0.0..=1.0).contains(&spread) {
            let warning = codes::OUT_OF_RANGE.warning(node.span, format_args!("`{SPREAD}` is outside 0 to 1"));
            report.add(warning.help("it is no seed: it places each variation between its `min` and `max`, and this is beyond them"));
        }
        Some(Expr::number(spread, node.span))
    });
    let spread = given
        .unwrap_or_else(|| Expr::builtin(Builtin::Random, [0.0.into(), 1.0.into()], Span::NOWHERE));
    let name = ir::free_name(&rules.inputs, SPREAD);
    ir::insert(&mut rules.inputs, &name, spread.span, spread);
    note_if_left_out(root, SPREAD, (None, &name), rules);
    name
}

fn template(root: &Node, when: When, report: &mut Report) -> EntityDef {
    let mut template =
        EntityDef { is_template: true, engine: Some(Engine::Reldens), ..EntityDef::default() };
    for key in DIVISORS {
        let divisor = root.member(key).and_then(|Member { node, .. }| {
            match lenient_number(node, format_args!("`{key}`"), report)? {
                0.0 => {
                    let error = codes::NOT_FINITE
                        .error(node.span, format_args!("`{key}` is 0, which divides by zero"));
                    report.fail(error.help(
                        "the generator writes `null` for every scaled stat; the default is 10",
                    ))
                }
                divisor => Some(Expr::number(divisor, node.span)),
            }
        });
        let divisor = divisor.unwrap_or(10.0.into());
        ir::insert(&mut template.inputs, key, divisor.span, divisor);
    }
    let span = root.member(DIVISORS[1]).map_or(Span::NOWHERE, |divisor| divisor.node.span);
    let growth = Expr { span, ..Expr::from(1.0) + Expr::level() / Expr::name(DIVISORS[1]) };
    template.groups.push(group("level growth", when, vec![on_every_stat(growth)]));
    template
}

/// `stats` is `None` where `templateBase` could not be read.
fn type_entity(
    Member { key: name, node }: &Member,
    stats: Option<&[String]>,
    when: When,
    report: &mut Report,
) -> EntityDef {
    let mut entity = EntityDef::default();
    let scales = members(node, format_args!("the type `{name}`"), report);
    let mut modifiers = Vec::with_capacity(scales.len());
    let known: Option<HashSet<_>> = stats.map(|stats| stats.iter().collect());
    for Member { key, node } in scales {
        if known.as_ref().is_some_and(|known| !known.contains(&key.text)) {
            let message = format!(
                "`templateBase` has no stat `{key}`, so the generator writes `null` for it"
            );
            let help = words::suggest(
                &key.text,
                report.candidates(stats.unwrap_or_default().iter().map(String::as_str)),
            );
            report.add(codes::UNKNOWN_NAME.error(key.span, message).help(help));
        }
        let factor = match node.value {
            Value::Object(_) | Value::List(_) => {
                range(node, key, report).map(|ends| Expr::call(DRAWN_SCALE, ends, node.span))
            }
            _ => lenient_number(node, format_args!("the scale of `{key}`"), report)
                .map(|scale| scale_factor(Expr::number(scale, node.span))),
        };
        modifiers.extend(
            factor.map(|factor| game_modifier(&key.text, key.span, Stage::Compounded, factor)),
        );
    }
    // The generator copies a stat that the type does not list.
    let listed: HashSet<_> = scales.iter().map(|scale| &scale.key.text).collect();
    for stat in stats.unwrap_or_default().iter().filter(|stat| !listed.contains(stat)) {
        let options = StatOptions { is_fixed: Some(true), ..StatOptions::default() };
        ir::insert(
            &mut entity.stats,
            stat,
            Span::NOWHERE,
            StatDef { base: None, options: options.into() },
        );
    }
    if !modifiers.is_empty() {
        entity.groups.push(group("type scale", when, modifiers));
    }
    entity
}

fn scale_factor(scale: Expr) -> Expr {
    Expr::from(1.0) + scale / Expr::name(DIVISORS[0])
}

/// The generator adds `min` to what it has drawn from `min` to `max`.
fn drawn_scale() -> Function {
    let draw =
        Expr::builtin(Builtin::RandomInt, [Expr::name("low"), Expr::name("high")], Span::NOWHERE);
    Function {
        parameters: vec!["low".into(), "high".into()],
        formula: scale_factor(draw + Expr::name("low")),
    }
}

fn variation_factor(
    Member { key, node }: &Member,
    spread: &str,
    report: &mut Report,
) -> Option<Expr> {
    let [min, max] = range(node, key, report)?;
    Some(Expr { span: node.span, ..Expr::name(spread) * (max - min.clone()) + min })
}

fn range(node: &Node, owner: &Name, report: &mut Report) -> Option<[Expr; 2]> {
    let advice = "the generator writes `null` otherwise; write `{\"min\": 1, \"max\": 2}`";
    if node.as_object().is_none() {
        return report.fail(
            node.mismatch(format_args!("`{owner}`"), "an object with `min` and `max`").help(advice),
        );
    }
    let [min, max] = ["min", "max"].map(|key| match node.member(key) {
        Some(Member { node, .. }) => Some((
            strict_number(node, format_args!("the `{key}` of `{owner}`"), report)?,
            node.span,
        )),
        None => report.fail(
            codes::MISSING_KEY
                .error(node.span, format_args!("the range of `{owner}` has no `{key}`"))
                .help(advice),
        ),
    });
    let (min, max) = (min?, max?);
    if min.0 > max.0 {
        let message = format!(
            "the range of `{owner}` has `min` {} above `max` {}",
            Shortest(min.0),
            Shortest(max.0)
        );
        report.add(
            codes::REVERSED_RANGE.warning(node.span, message).help(
                "the generator does not swap them, and gives other numbers than they suggest",
            ),
        );
    }
    Some([min, max].map(|(end, span)| Expr::number(end, span)))
}

fn on_every_stat(factor: Expr) -> Modifier {
    game_modifier(glob::EVERYTHING, Span::NOWHERE, Stage::Final, factor)
}

fn group(note: &str, when: When, modifiers: Vec<Modifier>) -> Group {
    Group { when, ..Group::noted(note, Span::NOWHERE, modifiers) }
}
