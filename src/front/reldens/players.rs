//! `players-experience-per-level`: one entity whose stats are a recurrence.

use super::{
    array_index, check_keys, entry_number, max_level, members, note_if_left_out, required,
    strict_number,
};
use crate::diagnostic::{Name, Report, Span, codes};
use crate::ir::{
    self, Base, Builtin, Engine, EntityDef, Expr, LevelRange, Piece, RuleSet, Series, StatDef,
    StatOptions,
};
use crate::syntax::{Member, Node};

pub const ENTITY: &str = "players";
const OVERRIDES: &str = "baseGrowthFactorPerLevel";
const KEYS: [&str; 5] = ["startExp", "baseGrowthFactor", "maxLevel", "growthIncrease", OVERRIDES];

pub fn lower(root: &Node, stem: &str, rules: &mut RuleSet, report: &mut Report) {
    let name = if rules.entities.contains_key(ENTITY) {
        format!("{stem}:{ENTITY}")
    } else {
        ENTITY.into()
    };
    let (entity, is_sound) = report.about(&name, |report| read(root, report));
    if entity.levels.as_ref().is_some_and(|levels| levels.count() == 0.0) {
        let span = root.get("maxLevel").map_or(root.span, |level| level.span);
        let warning =
            codes::UNREACHABLE_LEVEL.warning(span, "this `maxLevel` leaves no levels at all");
        return report.add(warning.help("the generator writes `{}`; set it to 1 or more"));
    }
    let entity = EntityDef { is_broken: !is_sound, ..entity };
    note_if_left_out(root, KEYS[3], (Some(&name), KEYS[3]), rules);
    ir::define(&mut rules.entities, "entity", Name::new(name, root.span.opening()), entity, report);
}

fn read(root: &Node, report: &mut Report) -> EntityDef {
    check_keys(root, &KEYS, report);
    let last =
        required(root, "maxLevel", report).and_then(|node| max_level(node, report)).unwrap_or(1.0);
    let mut entity = EntityDef {
        engine: Some(Engine::Reldens),
        levels: Some(LevelRange::new(1.0, last).into()),
        ..EntityDef::default()
    };
    for key in ["startExp", "baseGrowthFactor", "growthIncrease"] {
        let node =
            if key == "growthIncrease" { root.get(key) } else { required(root, key, report) };
        let value = node.and_then(|node| {
            Some(Expr::number(strict_number(node, format_args!("`{key}`"), report)?, node.span))
        });
        let value = value.unwrap_or(0.0.into());
        ir::insert(&mut entity.inputs, key, value.span, value);
    }
    let span = entity.inputs["baseGrowthFactor"].span;
    if let [Some(start), Some(factor)] = [0, 1].map(|input| entity.inputs[input].item.as_number())
        && factor > 1.0
        && (start * factor).floor() == start
        && last > 1.0
    {
        let warning = codes::ERASED_MULTIPLIER
            .warning(span, "rounding erases this factor, so `req` does not grow");
        report.add(
            warning.help("each level's `req` is rounded down; raise `startExp` or the factor"),
        );
    }
    let call = |builtin, arguments: Vec<Expr>| Expr::builtin(builtin, arguments, Span::NOWHERE);
    let previous = |stat| call(Builtin::Previous, vec![Expr::name(stat)]);
    let to_4_decimals = |value| call(Builtin::Round, vec![value, 4.0.into()]);
    let later = LevelRange::starting_at(2.0);
    let starting_from = |first, then| StatDef {
        base: Some(Base::Pieces(vec![
            piece(1.0, 1.0, Expr::name(first)),
            piece(2.0, later.last, then),
        ])),
        ..StatDef::default()
    };

    let factor = factor(
        overrides(root, last, report),
        || to_4_decimals(previous("growthFactor")),
        to_4_decimals,
    );
    let stats = [
        (
            "diff",
            StatDef {
                options: StatOptions { levels: Some(later.into()), ..may_fall() }.into(),
                ..(Expr::name("req") - previous("req")).into()
            },
        ),
        (
            "req",
            starting_from(
                "startExp",
                call(Builtin::Floor, vec![previous("req") * Expr::name("factor")]),
            ),
        ),
        ("total", starting_from("startExp", previous("total") + Expr::name("req"))),
        (
            "growthFactor",
            StatDef {
                options: may_fall().into(),
                ..starting_from(
                    "baseGrowthFactor",
                    to_4_decimals(Expr::name("factor") + Expr::name("growthIncrease")),
                )
            },
        ),
        (
            "factor",
            StatDef {
                base: Some(factor),
                options: StatOptions {
                    is_hidden: Some(true),
                    levels: Some(later.into()),
                    ..may_fall()
                }
                .into(),
            },
        ),
    ];
    for (name, stat) in stats {
        ir::insert(&mut entity.stats, name, span, stat);
    }
    entity
}

/// The table's own stats fall by design wherever the growth slows.
pub fn may_fall() -> StatOptions {
    let allowed = [&codes::STAT_FALLS, &codes::SEAM_JUMP].map(|code| code.name.into());
    StatOptions { allowed: allowed.into(), ..StatOptions::default() }
}

fn piece(first: f64, last: f64, formula: Expr) -> Piece {
    Piece {
        levels: LevelRange::new(first, last),
        span: formula.span,
        series: Series::Formula(formula),
    }
}

/// The factor that acts at each level: its override, or else the one that the level before shows.
fn factor(
    overrides: Vec<(f64, Expr)>,
    carried: impl Fn() -> Expr,
    rounded: impl Fn(Expr) -> Expr,
) -> Base {
    let (mut pieces, mut next) = (Vec::new(), 2.0);
    for (level, factor) in overrides {
        pieces.extend((next < level).then(|| piece(next, level - 1.0, carried())));
        pieces.push(piece(level, level, Expr { span: factor.span, ..rounded(factor) }));
        next = level + 1.0;
    }
    pieces.push(piece(next, f64::INFINITY, carried()));
    Base::Pieces(pieces)
}

/// By rising level, since the keys are in JavaScript's order.
fn overrides(root: &Node, last: f64, report: &mut Report) -> Vec<(f64, Expr)> {
    let entries = root
        .get(OVERRIDES)
        .map(|node| members(node, format_args!("`{OVERRIDES}`"), report))
        .unwrap_or_default();
    let read = |Member { key, node }: &Member| {
        let why = match array_index(&key.text).map(f64::from) {
            None => "its key is not a level in plain digits",
            Some(level) if level < 2.0 => "factors act from level 2; set `baseGrowthFactor`",
            Some(level) if level > last => "it is past `maxLevel`",
            Some(level) => {
                match entry_number(node, format_args!("entry {key} of `{OVERRIDES}`"), report)? {
                    0.0 => "a factor of 0 counts as none",
                    factor => return Some((level, Expr::number(factor, node.span))),
                }
            }
        };
        report.fail(
            codes::UNREACHABLE_LEVEL
                .warning(key.span, format_args!("the generator never uses the factor for `{key}`"))
                .help(why),
        )
    };
    entries.iter().filter_map(read).collect()
}
