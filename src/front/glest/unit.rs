//! A `<unit>`, or a file of nothing but `<levels>`.

use super::block::{Owner, SKILL_STATS, UNIT_STATS};
use super::reader::Reader;
use super::tech_tree::{ARMOR_TYPE, ATTACK_TYPE};
use super::{caveats, levels};
use crate::base::words;
use crate::diagnostic::{Name, Severity, codes};
use crate::ir::{self, Engine, EntityDef, Expr, LevelRange, Literal, Named, StatDef};
use crate::syntax::xml::Element;

/// Each type of skill that has a speed among the stats, and that stat.
const SKILL_SPEEDS: [(&str, &str); 8] = [
    ("attack", "attack-speed"),
    ("move", "move-speed"),
    ("harvest", "harvest-speed"),
    ("repair", "repair-speed"),
    ("build", "repair-speed"),
    ("produce", "production-speed"),
    ("upgrade", "production-speed"),
    ("morph", "production-speed"),
];
const PLAIN_SKILLS: [&str; 3] = ["stop", "die", "be_built"];
const GAE_SKILLS: [&str; 7] =
    ["be-built", "build_self", "build-self", "load", "unload", "cast_spell", "cast-spell"];
const MEGAGLEST_SKILLS: [&str; 1] = ["fog_of_war"];

pub fn read(reader: &mut Reader, root: &Element) -> EntityDef {
    let mut entity = EntityDef::default();
    if root.is("levels") {
        entity.groups = levels::read(reader, root, Owner::Level);
        entity.caveats = caveats::of_levels(root, reader.engine);
        let is_named = |stat: &&str| {
            entity.groups.iter().flat_map(|it| &it.modifiers).any(|it| it.stat.text == *stat)
        };
        for stat in UNIT_STATS.into_iter().chain(SKILL_STATS.into_iter().filter(is_named)) {
            ir::insert(&mut entity.stats, stat, root.span(), StatDef::default());
        }
    } else {
        reader.check_children(
            root,
            &["parameters", "skills"],
            (&["levels", "level"], "it belongs in `<parameters>`"),
        );
        if let Some(parameters) = reader.child(root, "parameters", true) {
            let known = ["max-hp", "max-ep", "sight", "armor", "levels", "tags"];
            reader.check_children(parameters, &known, (&["level"], "it belongs in `<levels>`"));
            read_parameters(reader, parameters, &mut entity);
        }
        let skills = reader.child(root, "skills", reader.is_game());
        skills
            .iter()
            .flat_map(|it| it.all("skill"))
            .for_each(|skill| read_skill(reader, skill, &mut entity));
    }
    if reader.engine == Engine::MegaGlest {
        entity.stats.remove("effect-strength");
    }
    EntityDef { levels: Some(LevelRange::new(0.0, entity.groups.len() as f64).into()), ..entity }
}

fn read_parameters(reader: &mut Reader, parameters: &Element, entity: &mut EntityDef) {
    let is_megaglest = reader.engine == Engine::MegaGlest;
    for (stat, regeneration) in [
        ("max-hp", Some("hp-regen")),
        ("max-ep", Some("ep-regen")),
        ("sight", None),
        ("armor", None),
    ] {
        let element = reader.child(parameters, stat, reader.is_game());
        let base = element.and_then(|element| reader.number_in(element, "value"));
        let is_zero = base.as_ref().is_none_or(|base| base.as_number() == Some(0.0));
        let base_span = base.as_ref().map(|base| base.span);
        add(&mut entity.stats, stat, element.unwrap_or(parameters), base);
        let Some(regeneration) = regeneration else { continue };
        let is_energy = stat == "max-ep";
        let has_no_rate = |it: &Element| it.get("regeneration").is_some_and(|it| it.text == "0");
        if is_energy && is_megaglest && !element.is_some_and(has_no_rate) {
            reader.literals.extend(base_span.map(|span| (span, Literal::Switch { is_zero })));
        }
        let rate =
            element.filter(|_| !(is_energy && is_megaglest && is_zero)).and_then(|element| {
                if element.get("regeneration").is_some() {
                    return reader.number_in(element, "regeneration");
                }
                if is_megaglest || reader.is_game() && !is_energy {
                    reader.lacks(element, "`regeneration`");
                }
                None
            });
        add(&mut entity.stats, regeneration, element.unwrap_or(parameters), rate);
    }
    add_type(entity, ARMOR_TYPE, reader.first(parameters, ARMOR_TYPE));
    ir::insert(&mut entity.stats, "effect-strength", parameters.span(), StatDef::default());
    for tag in reader.first(parameters, "tags").iter().flat_map(|tags| tags.all("tag")) {
        if let Some(tag) = reader.report.take(Reader::attribute(tag, "value")) {
            reader.report.extend(reader.barred(tag));
            entity.tags.push(tag.text.clone());
        }
    }
    if let Some(levels) = reader.child(parameters, "levels", is_megaglest) {
        entity.groups = levels::read(reader, levels, Owner::Level);
    }
    entity.caveats.extend(caveat(parameters));
    if let Some(levels) = parameters.child("levels") {
        entity.caveats.extend(caveats::of_levels(levels, reader.engine));
    }
}

/// What is missing counts as 0.
fn add(stats: &mut Named<StatDef>, stat: &str, element: &Element, base: Option<Expr>) {
    ir::insert(
        stats,
        stat,
        element.span(),
        base.unwrap_or(Expr::number(0.0, element.span())).into(),
    );
}

/// Of several with one name, the first counts.
fn add_type(entity: &mut EntityDef, text: &str, element: Option<&Element>) {
    if let Some(word) = element.and_then(|element| element.get("value")) {
        entity.inputs.get_or_insert(text, word.span, Expr::word(word.clone()));
    }
}

fn read_skill(reader: &mut Reader, skill: &Element, entity: &mut EntityDef) {
    let mut text_of = |part| {
        let element = reader.child(skill, part, true)?;
        reader.report.take(Reader::attribute(element, "value"))
    };
    let (Some(kind), Some(name)) = (text_of("type"), text_of("name")) else { return };
    if reader.engine == Engine::MegaGlest {
        reader.report.extend(reader.barred(name));
    }
    entity.caveats.extend(caveat(skill));
    let speed = reader.child(skill, "speed", reader.engine == Engine::Gae);
    let speed_base = speed.and_then(|speed| reader.number_in(speed, "value"));
    let Some(&(_, speed_stat)) =
        SKILL_SPEEDS.iter().find(|(with_speed, _)| *with_speed == kind.text)
    else {
        return check_kind(reader, kind);
    };
    let mut stats = Named::default();
    if kind.text == "attack" {
        entity.caveats.extend(caveats::of_attack(skill));
        let kind = reader.first(skill, ATTACK_TYPE);
        let is_later = entity.inputs.contains_key(ATTACK_TYPE);
        add_type(
            entity,
            &if is_later { format!("{name}.{ATTACK_TYPE}") } else { ATTACK_TYPE.into() },
            kind,
        );
        let strength = attack_strength(reader, skill);
        if strength.is_none() && reader.is_game() {
            reader.lacks(skill, "`<attack-strenght>`");
        }
        let range = reader.child(skill, "attack-range", reader.engine == Engine::MegaGlest);
        for (stat, element) in [("attack-strength", strength), ("attack-range", range)] {
            let base = element.and_then(|element| reader.number_in(element, "value"));
            add(&mut stats, &format!("{name}.{stat}"), element.unwrap_or(skill), base);
        }
    }
    add(&mut stats, &format!("{name}.{speed_stat}"), speed.unwrap_or(skill), speed_base);
    if let Some(first) = entity.stats.get(&format!("{name}.{speed_stat}")) {
        let warning = codes::NOT_READ
            .warning(name.span, format_args!("only the first skill named `{name}` is shown"));
        reader.report.add(
            warning
                .label(first.span, "the first")
                .help("a command finds a skill by name; rename one"),
        );
    } else {
        entity.stats.append(stats);
    }
}

/// The games' own misspelling comes first.
pub fn attack_strength<'e>(reader: &mut Reader, parent: &'e Element) -> Option<&'e Element> {
    let (misspelt, spelt) =
        (reader.first(parent, "attack-strenght"), reader.first(parent, "attack-strength"));
    if let (Some(_), Some(spelt)) = (misspelt, spelt) {
        reader.not_read(&spelt.name, "`<attack-strenght>` counts where both stand; remove one");
    }
    misspelt.or(spelt)
}

fn check_kind(reader: &mut Reader, kind: &Name) {
    let gae = GAE_SKILLS.iter().filter(|_| reader.engine != Engine::MegaGlest);
    let megaglest = MEGAGLEST_SKILLS.iter().filter(|_| reader.engine != Engine::Gae);
    let known: Vec<_> = SKILL_SPEEDS
        .iter()
        .map(|(kind, _)| kind)
        .chain(&PLAIN_SKILLS)
        .chain(gae)
        .chain(megaglest)
        .copied()
        .collect();
    if !known.contains(&kind.text.as_str()) {
        let severity = if reader.is_game() { Severity::Error } else { Severity::Warning };
        let fault = codes::UNKNOWN_NAME.at(
            severity,
            kind.span,
            format_args!("{} has no skill type `{kind}`", reader.game()),
        );
        reader.report.add(fault.help(words::suggest(&kind.text, known)));
    }
}

fn caveat(parent: &Element) -> Option<Name> {
    let is_boost = |child: &&Element| {
        ["effects", "emanations", "attack-boost"].iter().any(|name| child.is(name))
    };
    let boost = parent.children.iter().filter(is_boost).find(|boost| !boost.children.is_empty())?;
    Some(Name::new(format!("what `<{}>` does to stats in battle", boost.name), boost.span()))
}
