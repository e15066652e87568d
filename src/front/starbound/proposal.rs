//! The forum proposal for level-scaled and procedural armor, which the game itself never got.

use super::effects::{self, Effect};
use super::functions::Curves;
use super::{list, number, number_at};
use crate::base::number::{Shortest, is_whole};
use crate::diagnostic::{Name, Report, codes};
use crate::front::LEVEL_OFFSET;
use crate::ir::{self, Builtin, EntityDef, Expr, Modifier, Stage};
use crate::syntax::Node;

pub const POWER_BONUS: &str = "powerBonus";
/// The keys of an item that only the proposal has.
pub const PROPOSAL_KEYS: [&str; 3] = ["levelOffset", "statLevelVariance", "armorType"];

/// It marks a baked item, whose amounts have been scaled already.
pub const BAKED: &str = "levelmodBaked";
/// The build scripts that the proposal names, and that the game lacks.
const BUILDERS: [&str; 2] = ["buildarmor.lua", "buildunrandarmor.lua"];

/// Each stat that scales, and its curves in order of preference.
const CURVES: [(&str, &[&str]); 4] = [
    ("maxHealth", &["armorLevelHealthMultiplier"]),
    ("maxEnergy", &["armorLevelEnergyMultiplier"]),
    ("protection", &["armorLevelProtectionMultiplier"]),
    (POWER_BONUS, &["armorLevelPowerBonusMultiplier", "armorLevelPowerMultiplierModifier"]),
];

/// The input that holds the number drawn for a part's `<variant>`.
pub fn variant_input(part: &str) -> String {
    format!("{part}_variant")
}

#[derive(Default)]
pub struct Proposal {
    /// Whether the item uses any of it.
    pub applies: bool,
    has_offset: bool,
}

impl Proposal {
    /// The item's level, with its offset.
    pub fn level(&self) -> Expr {
        if self.has_offset { Expr::level() + Expr::name(LEVEL_OFFSET) } else { Expr::level() }
    }

    /// The item's `builder`, unless it is a script of the proposal's, whose work levelmod does.
    pub fn own_builder<'n>(&self, root: &'n Node) -> Option<&'n Node> {
        let builder = root.get("builder")?;
        let script = builder.as_text().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let is_proposals = BUILDERS.iter().any(|name| name.eq_ignore_ascii_case(script));
        (!self.applies || !is_proposals).then_some(builder)
    }

    pub fn read(
        &mut self,
        curves: Curves,
        root: &Node,
        effects: &[Effect],
        entity: &mut EntityDef,
        report: &mut Report,
    ) -> Vec<Modifier> {
        let scaling: Vec<_> =
            effects.iter().map(|effect| curve_of(curves, effect, report)).collect();
        let scales = scaling.iter().any(Option::is_some);
        read_tags(root, entity, report);
        self.applies = scales
            || !entity.level_tags.is_empty()
            || effects.iter().any(|effect| effect.number.as_list().is_some())
            || PROPOSAL_KEYS.iter().any(|key| root.get(key).is_some());
        if let Some(offset) = root.get("levelOffset") {
            self.has_offset = drawn(offset, "levelOffset", LEVEL_OFFSET, entity, report).is_some();
        }
        let variance =
            root.get("statLevelVariance").and_then(|range| variance(range, effects, report));
        if let Some(member) = root
            .member("statLevelVariance")
            .or(root.member("levelOffset"))
            .filter(|_| !scales && !effects.is_empty())
        {
            let warning = codes::MISSING_CURVE.warning(
                member.key.span,
                "none of this item's effects has its curve loaded, so none scales",
            );
            report.add(
                warning
                    .help("name the file that defines `armorLevelHealthMultiplier` and its kin too")
                    .caused_by("proposal")
                    .unless_the_game_has("armorLevelHealthMultiplier"),
            );
        }
        if let Some(member) = root.member("statLevelVariance").filter(|_| effects.is_empty()) {
            let message = "`statLevelVariance` varies only `statusEffects`, and this item has none";
            report.add(
                codes::NOT_READ
                    .warning(member.key.span, message)
                    .help("move the effects that should vary to `statusEffects`"),
            );
        }
        if self.applies {
            read_looks(root, entity, report);
        }
        let modifier = |(effect, curve): (&Effect, Option<&str>)| {
            let amount = match effect.number.as_list() {
                Some(_) if effect.stage == Stage::Static => drawn(
                    effect.number,
                    "amount",
                    &format!("{}_amount", effect.stat),
                    entity,
                    report,
                ),
                _ => effect.amount(report),
            }?;
            let Some(curve) = curve else { return Some(effect.modifier(amount)) };
            let variance = variance
                .clone()
                .map(|draw| input(entity, &format!("{}_variance", effect.stat), draw));
            let shift = number_at(effect.node, "levelModifier", report);
            let level = variance.into_iter().chain(shift).fold(self.level(), |sum, it| sum + it);
            Some(effect.modifier(amount * Expr::call(curve, [level], effect.stat.span)))
        };
        effects.iter().zip(scaling).filter_map(modifier).collect()
    }
}

fn curve_of(curves: Curves, effect: &Effect, report: &mut Report) -> Option<&'static str> {
    let names = CURVES.iter().find(|(stat, _)| *stat == effect.stat.text).map(|&(_, names)| names);
    let names = names.filter(|_| effect.stage == Stage::Static);
    let loaded = names.and_then(|names| names.iter().copied().find(|name| curves.has(name)));
    if let (None, Some(shift)) = (loaded, effect.node.get("levelModifier")) {
        match names {
            Some(names) => _ = curves.read(&Name::new(names[0], shift.span), Expr::level(), report),
            None => report.add(
                codes::MISSING_CURVE
                    .error(shift.span, "this effect has a `levelModifier`, but no curve scales it")
                    .help("only an `amount` of `maxHealth`, `maxEnergy`, `protection` or `powerBonus` scales"),
            ),
        }
    }
    loaded
}

fn range(node: &Node, key: &str, report: &mut Report) -> Option<[f64; 2]> {
    let Some([low, high]) = node.as_list() else {
        return report.fail(
            node.mismatch(format_args!("`{key}`"), "a range `[low, high]`")
                .help("give it two numbers"),
        );
    };
    let mut end = |node| number(node, format_args!("an end of `{key}`"), report);
    let (low, high) = (end(low)?, end(high)?);
    if low > high {
        let error = codes::REVERSED_RANGE.error(
            node.span,
            format_args!("`{key}` runs from {} down to {}", Shortest(low), Shortest(high)),
        );
        return report.fail(error.help("put the lower end first"));
    }
    Some([low, high])
}

fn as_written(ends: [f64; 2], range: &Node) -> Vec<Expr> {
    ends.into_iter().zip(range.children()).map(|(end, node)| Expr::number(end, node.span)).collect()
}

/// Makes a range an input, so that it is drawn once for the item, and gives a read of that.
pub fn drawn(
    node: &Node,
    key: &str,
    name: &str,
    entity: &mut EntityDef,
    report: &mut Report,
) -> Option<Expr> {
    let draw = match range(node, key, report)? {
        [low, high] if low == high => Expr::number(low, node.span),
        ends => Expr::builtin(Builtin::Random, as_written(ends, node), node.span),
    };
    Some(input(entity, name, draw))
}

pub fn input(entity: &mut EntityDef, name: &str, formula: Expr) -> Expr {
    let (name, span) = (ir::free_name(&entity.inputs, name), formula.span);
    ir::insert(&mut entity.inputs, &name, span, formula);
    Expr { span, ..Expr::name(&name) }
}

fn variance(node: &Node, effects: &[Effect], report: &mut Report) -> Option<Expr> {
    let [low, high] = range(node, "statLevelVariance", report)?;
    if low > 0.0 || high < 0.0 {
        let message = format!(
            "a `statLevelVariance` from {} to {} cannot sum to 0",
            Shortest(low),
            Shortest(high)
        );
        return report.fail(
            codes::ZERO_SUM
                .error(node.span, message)
                .help("the range must hold 0; to shift every stat, use `levelOffset`"),
        );
    }
    if low == high {
        return None;
    }
    if let Some(effect) = effects
        .iter()
        .find(|it| it.number.as_list().is_some_and(|ends| ends.first() != ends.last()))
    {
        let warning = codes::DOUBLE_VARIANCE
            .warning(node.span, "`statLevelVariance` is used beside `amount` ranges");
        report.add(
            warning
                .label(effect.number.span, "a range")
                .help("the two spreads multiply; the proposal advises one or the other"),
        );
    }
    let builtin =
        if is_whole(low) && is_whole(high) { Builtin::ZeroSumInt } else { Builtin::ZeroSum };
    Some(Expr::builtin(builtin, as_written([low, high], node), node.span))
}

fn read_tags(root: &Node, entity: &mut EntityDef, report: &mut Report) {
    let texts = |tags: &[Node]| {
        tags.iter().map(|tag| tag.as_text().map(String::from)).collect::<Option<Vec<_>>>()
    };
    for entry in
        root.get("itemTags").map(|tags| list(tags, "`itemTags`", report)).unwrap_or_default()
    {
        let row = || match entry.as_list()? {
            [level, tags] => Some((level.as_number()?, texts(tags.as_list()?)?)),
            _ => None,
        };
        match (entry.as_text(), row()) {
            (Some(tag), _) => entity.tags.push(tag.into()),
            (_, Some(row)) => entity.level_tags.push(row),
            _ => report.add(
                entry
                    .mismatch("an entry of `itemTags`", "a tag or `[level, [tags]]`")
                    .help("tags go in double quotes"),
            ),
        }
    }
}

fn read_looks(root: &Node, entity: &mut EntityDef, report: &mut Report) {
    let configs = root.get("builderConfig").and_then(Node::as_list).unwrap_or_default();
    for object in configs.iter().chain([root]) {
        for (key, what) in [("nameGenerator", "name"), ("palette", "colors")] {
            if let Some(member) = object.member(key) {
                entity
                    .caveats
                    .push(Name::new(format!("the {what} drawn from `{key}`"), member.key.span));
            }
        }
    }
    for part in
        configs.iter().filter_map(|config| config.get("animationParts")?.as_object()).flatten()
    {
        let Some(variants) = number_at(&part.node, "variants", report) else { continue };
        let (name, span) = (variant_input(&part.key.text), variants.span);
        if !variants
            .as_number()
            .is_some_and(|count| is_whole(count) && (1.0..=1e6).contains(&count))
        {
            report.add(
                codes::WRONG_TYPE
                    .error(span, "`variants` must be a whole number from 1 to a million")
                    .help("it counts the part's pictures"),
            );
        } else if !entity.inputs.contains_key(&name) {
            ir::insert(
                &mut entity.inputs,
                name,
                span,
                Expr::builtin(Builtin::RandomInt, [1.0.into(), variants], span),
            );
        }
    }
}

/// Reads the tags and the effects as the stock game does, and says what it makes of the proposal.
pub fn read_as_stock_game(
    root: &Node,
    is_armor: bool,
    effects: &[Effect],
    entity: &mut EntityDef,
    report: &mut Report,
) -> Vec<Modifier> {
    let advice = "it belongs to the armor proposal; `levelmod roll --format starbound` bakes the item for the stock game";
    let shifts = effects.iter().filter_map(|effect| effect.node.member("levelModifier"));
    let unworn =
        root.member("statusEffects").filter(|_| !is_armor && root.get("armorType").is_some());
    for Name { text, span } in PROPOSAL_KEYS
        .iter()
        .filter_map(|key| root.member(key))
        .chain(shifts)
        .chain(unworn)
        .map(|it| &it.key)
    {
        report.add(
            codes::PROPOSAL_ONLY
                .warning(*span, format_args!("the stock game ignores `{text}`"))
                .help(advice)
                .caused_by(text),
        );
    }
    for effect in effects.iter().filter(|effect| effect.stat.text == POWER_BONUS) {
        let warning = codes::PROPOSAL_ONLY
            .warning(effect.stat.span, "nothing in the stock game reads the stat `powerBonus`");
        report.add(warning.help(advice).caused_by(POWER_BONUS));
    }
    let tags =
        root.get("itemTags").map(|tags| list(tags, "`itemTags`", report)).unwrap_or_default();
    entity.tags.extend(tags.iter().filter_map(Node::as_text).map(String::from));
    if let Some(row) = tags.iter().find(|tag| tag.as_text().is_none()) {
        report.add(
            codes::PROPOSAL_ONLY
                .error(row.span, "the stock game refuses `itemTags` that are not plain text")
                .help(advice),
        );
    }
    match effects.iter().find(|effect| effect.number.as_list().is_some()) {
        Some(Effect { number, key, .. }) => {
            report.add(
                codes::PROPOSAL_ONLY
                    .error(number.span, format_args!("the stock game refuses a range as `{key}`"))
                    .help(advice),
            );
            Vec::new()
        }
        None => effects::flat(effects, report),
    }
}
