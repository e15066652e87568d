//! `<levels>`: the ranks that a unit earns by kills.

use super::block::{self, BLOCKS, OTHER_BLOCKS, Owner};
use super::caveats;
use super::reader::Reader;
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Report, Severity, Span, codes};
use crate::front::game_modifier;
use crate::ir::{Engine, EntityDef, Expr, Group, LevelRange, Modifier, Stage, When};
use crate::syntax::xml::Element;

/// Reads a `<levels>` block that stands in one of levelmod's own files, and adds its caveats.
pub fn ranks_in_rule_file(
    levels: &Element,
    entity: &mut EntityDef,
    report: &mut Report,
) -> Vec<Group> {
    let (engine, owner) = match entity.engine {
        Some(engine @ (Engine::Gae | Engine::MegaGlest)) => (engine, Owner::Level),
        _ => (Engine::Exact, Owner::NativeLevel),
    };
    entity.caveats.extend(caveats::of_levels(levels, engine));
    let mut reader = Reader::new(engine, report);
    let ranks = read(&mut reader, levels, owner);
    entity.literals = reader.literals;
    ranks
}

pub fn read(reader: &mut Reader, levels: &Element, owner: Owner) -> Vec<Group> {
    let mut ranks = Vec::new();
    let mut previous_kills: Option<Expr> = None;
    for level in &levels.children {
        if !level.is("level") {
            let message = format!("`<levels>` may hold only `<level>`, not `<{}>`", level.name);
            reader.report.add(
                codes::MISPLACED_ELEMENT
                    .error(level.span(), message)
                    .help("rename it, or move it into a level"),
            );
            continue;
        }
        let kills = reader.number_in(level, "kills");
        if let (Some(kills), Some(previous)) = (&kills, &previous_kills) {
            check_rising(reader, previous, kills);
        }
        check_strangers(reader, level, owner);
        ranks.push(Group {
            span: level.span(),
            name: name(reader, level),
            note: None,
            when: When::At(LevelRange::starting_at(ranks.len() as f64 + 1.0)),
            kills: kills.as_ref().and_then(Expr::as_number),
            modifiers: modifiers(reader, level, owner),
        });
        previous_kills = kills.or(previous_kills);
    }
    ranks
}

fn name(reader: &mut Reader, level: &Element) -> Option<String> {
    let name = Reader::attribute(level, "name");
    let fault =
        name.as_ref().map_or_else(|missing| Some(*missing.clone()), |name| reader.barred(name));
    if let Some(mut fault) = fault {
        // GAE logs it and goes on.
        if reader.engine != Engine::MegaGlest {
            fault.severity = Severity::Warning;
        }
        reader.report.add(fault);
    }
    name.ok().map(|name| name.text.clone())
}

fn check_rising(reader: &mut Reader, previous: &Expr, kills: &Expr) {
    if let (Some(before), Some(now)) = (previous.as_number(), kills.as_number())
        && now <= before
    {
        let message =
            format!("`kills` does not rise: {} follows {}", Shortest(now), Shortest(before));
        let help = "levels are gained in file order, at most one for a kill, so this one comes later than it says";
        let warning = codes::KILLS_NOT_RISING
            .warning(kills.span, message)
            .label(previous.span, "the level before");
        reader.report.add(warning.help(help));
    }
}

fn check_strangers(reader: &mut Reader, level: &Element, owner: Owner) {
    let blocks = BLOCKS.map(|(name, _)| name).into_iter().chain(OTHER_BLOCKS);
    for stranger in level.children.iter().filter(|child| !blocks.clone().any(|name| child.is(name)))
    {
        let help = match words::nearest(&stranger.name.text, blocks.clone()) {
            Some(block) => format!("did you mean `<{block}>`?"),
            None => "a stat goes inside `<static-modifiers>` or `<multipliers>`".into(),
        };
        if owner == Owner::NativeLevel {
            let message = format!("`<level>` takes no `<{}>`", stranger.name);
            reader.report.add(codes::UNKNOWN_KEY.error(stranger.span(), message).help(help));
        } else {
            reader.not_read(&stranger.name, help);
        }
    }
    let keys = ["name", "kills", "defaults"];
    for key in
        level.attributes.iter().map(|it| &it.key).filter(|key| !keys.contains(&key.text.as_str()))
    {
        reader.not_read(key, words::suggest(&key.text, keys));
    }
}

fn modifiers(reader: &mut Reader, level: &Element, owner: Owner) -> Vec<Modifier> {
    let own = block::read_both(reader, level, owner);
    let mut modifiers = if keeps_defaults(reader, level) {
        defaults(reader.engine, level.span())
    } else {
        Vec::new()
    };
    modifiers.retain(|default| {
        !own.iter().any(|it| (&it.stat.text, it.stage) == (&default.stat.text, default.stage))
    });
    modifiers.extend(own);
    modifiers.sort_by_key(|modifier| modifier.stage);
    modifiers
}

fn keeps_defaults(reader: &mut Reader, level: &Element) -> bool {
    let Some(attribute) = level.attribute("defaults") else { return true };
    match (Reader::boolean(&attribute.value, "defaults"), reader.engine) {
        (Ok(false), Engine::MegaGlest) => {
            reader.not_read(&attribute.key, "every level there gives the default gains")
        }
        (_, Engine::MegaGlest) => {}
        (Ok(keeps), _) => return keeps,
        (Err(mut fault), Engine::Gae) => {
            fault.severity = Severity::Warning;
            reader.report.add(fault.help("GAE keeps the default gains; write `true` or `false`"));
        }
        (Err(error), _) => reader.report.add(*error),
    }
    true
}

fn defaults(engine: Engine, span: Span) -> Vec<Modifier> {
    let gains =
        [("max-hp", 1.5, 50.0), ("max-ep", 1.5, 50.0), ("armor", 1.5, 50.0), ("sight", 1.2, 20.0)];
    let implied = |stat, stage, amount| Modifier {
        is_implied: true,
        ..game_modifier(stat, span, stage, Expr::number(amount, span))
    };
    let gain = |(stat, multiplier, percent)| match engine {
        Engine::MegaGlest => Modifier { is_percent: true, ..implied(stat, Stage::Summed, percent) },
        _ => implied(stat, Stage::Summed, multiplier),
    };
    let strength = (engine == Engine::Gae).then(|| implied("effect-strength", Stage::Static, 10.0));
    gains.into_iter().map(gain).chain(strength).collect()
}
