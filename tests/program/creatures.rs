//! Starbound's monsters and NPCs, and the keys that the game does not read.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::{Folder, cell, findings};

/// The curves for monsters' health and power are 2 and 3, and those for NPCs are all 1.
fn game(files: &[(&str, Value)]) -> Folder {
    let flat = |y: f64| json!(["linear", "clamp", [0, y]]);
    let curves = json!({
        "monsterLevelHealthMultiplier": flat(2.0), "monsterLevelPowerMultiplier": flat(3.0),
        "npcLevelPowerMultiplierModifier": flat(1.0), "npcLevelProtectionMultiplier": flat(1.0),
        "npcLevelHealthMultiplier": flat(1.0), "npcLevelEnergyMultiplier": flat(1.0),
        "itemLevelPriceMultiplier": flat(1.5),
    });
    let folder = Folder::with(&[("a.functions", &curves.to_string())]);
    files.iter().for_each(|(name, content)| folder.write(name, content.to_string()));
    folder
}

fn stats() -> Value {
    json!({"stats": {"maxHealth": {"baseValue": 100}, "powerMultiplier": {"baseValue": 1.5}}})
}

/// Its own `healthMultiplier` is 3.
fn monster(more: &Value) -> (&'static str, Value) {
    let parameters =
        json!({"statusSettings": stats(), "healthMultiplier": 3, "touchDamage": {"damage": 10}});
    let mut monster =
        json!({"type": "m", "categories": ["c"], "parts": ["body"], "baseParameters": parameters});
    monster.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    ("monsters/m.monstertype", monster)
}

fn part(name: &str, kind: &str, parameters: &Value) -> Value {
    json!({"name": name, "category": "c", "type": kind, "parameters": parameters})
}

fn value(folder: &Folder, arguments: &str, entity: &str, stat: &str) -> f64 {
    cell(
        &folder.json(format!("eval . --levels 1 --stat {stat} {arguments}").trim_end()),
        entity,
        1.0,
        stat,
    )
    .unwrap()
}

#[test]
fn the_parts_multiplier_takes_the_place_of_the_monsters_own() {
    let cases = [
        (json!(["multiply", 1]), json!({"healthMultiplier": 2}), 400.0),
        (json!(["Add", 0.5]), json!({"healthMultiplier": 2}), 500.0),
        (json!(["override", 7]), json!({"healthMultiplier": 4}), 800.0),
        (json!(["multiply", 1]), json!({}), 200.0),
        (json!(["override", null]), json!({}), 600.0),
    ];
    for (rule, parameters, expected) in cases {
        let monster = monster(&json!({"partParameterDescription": {"healthMultiplier": rule}}));
        let folder = game(&[monster, ("b.monsterpart", part("b", "body", &parameters))]);
        assert_eq!(value(&folder, "", "m", "maxHealth"), expected, "{rule}");
    }
}

#[test]
fn a_file_of_part_parameters_adds_to_the_parts_own_and_can_be_patched() {
    let table = json!({
        "partParameterDescription": {"touchDamageMultiplier": ["multiply", 1], "statusSettings": ["merge", {}]},
        "partParameters": {"b": {"touchDamageMultiplier": 5}},
    });
    let parameters = json!({"touchDamageMultiplier": 2, "statusSettings": {"stats": {"maxHealth": {"baseValue": 7}}}});
    let folder = game(&[
        monster(&json!({"partParameters": "m.partparams"})),
        ("b.monsterpart", part("b", "body", &parameters)),
    ]);
    folder.run("eval .").succeeds().says("since `m.partparams` is not loaded");
    folder.write("monsters/m.partparams", table.to_string());
    assert_eq!(value(&folder, "", "m", "touchDamage"), 10.0 * (2.0 * 5.0) * 3.0 * 1.5);
    assert_eq!(value(&folder, "", "m", "maxHealth"), 7.0 * 3.0 * 2.0);
    folder
        .write("monsters/m.partparams.patch", r#"[{"op": "remove", "path": "/partParameters/b"}]"#);
    assert_eq!(value(&folder, "", "m", "touchDamage"), 10.0 * 2.0 * 3.0 * 1.5);
}

/// A part of each kind for each of the factors.
fn with_drawn_parts(kinds: &[&str], factors: impl Fn(usize) -> Vec<f64>) -> Folder {
    let more =
        json!({"parts": kinds, "partParameterDescription": {"healthMultiplier": ["multiply", 1]}});
    let folder = game(&[monster(&more)]);
    for (place, kind) in kinds.iter().enumerate() {
        for factor in factors(place) {
            let name = format!("{kind}{factor}");
            let part = part(&name, kind, &json!({"healthMultiplier": factor}));
            folder.write(&format!("{name}.monsterpart"), part.to_string());
        }
    }
    folder
}

#[test]
fn drawn_parts_give_a_range_of_the_values_that_they_can_make() {
    let folder = with_drawn_parts(&["body", "head"], |_| vec![2.0, 0.5]);
    let ends =
        ["low", "high"].map(|end| value(&folder, &format!("--draws {end}"), "m", "maxHealth"));
    assert_eq!(ends, [50.0, 800.0]);
    let drawn =
        (0..24).map(|seed| value(&folder, &format!("--seed {seed}"), "m", "maxHealth") as u32);
    assert_eq!(BTreeSet::from_iter(drawn), [50, 200, 800].into());
}

#[test]
fn very_many_combinations_of_parts_keep_their_ends() {
    let factors = |place: usize| {
        Vec::from_iter((0..12).map(|step| 1.0 + f64::from(step) / f64::from(16 << place)))
    };
    let folder = with_drawn_parts(&["body", "head", "tail"], factors);
    let ends =
        ["low", "high"].map(|end| value(&folder, &format!("--draws {end}"), "m", "maxHealth"));
    let highest = 200.0 * (27.0 / 16.0) * (43.0 / 32.0) * (75.0 / 64.0);
    assert_eq!(ends.map(|end| end as f32), [200.0, highest]);
}

#[test]
fn a_merge_of_parts_goes_one_level_deep() {
    let rules = json!({"statusSettings": ["merge", {}], "touchDamage": ["merge", null]});
    let body = json!({"statusSettings": {"stats": {"maxHealth": {"baseValue": 7}}}, "touchDamage": {"damage": 4}});
    let head = json!({"statusSettings": {"stats": {"grit": {"baseValue": 5}}}, "touchDamage": {"knockback": 1}});
    let folder = game(&[
        monster(&json!({"parts": ["body", "head"], "partParameterDescription": rules})),
        ("b.monsterpart", part("b", "body", &body)),
        ("h.monsterpart", part("h", "head", &head)),
    ]);
    let values = ["maxHealth", "grit", "touchDamage"].map(|stat| value(&folder, "", "m", stat));
    assert_eq!(values, [100.0 * 3.0 * 2.0, 5.0, 4.0 * 3.0 * 1.5]);
}

#[test]
fn a_parts_parameter_without_a_rule_is_an_error() {
    let body = ("b.monsterpart", part("b", "body", &json!({"scale": 2})));
    for more in [json!({}), json!({"partParameterDescription": {"size": ["add", 0]}})] {
        game(&[monster(&more), body.clone()]).run("check .").exits(1).says("no rule for `scale`");
    }
    for more in [json!({"partParameterDescription": {"scale": ["add", 0]}}), json!({"parts": []})] {
        game(&[monster(&more), body.clone()]).run("check .").says("no findings");
    }
}

/// The monster has these parameters too. The skills `tough` and `frail` set its `healthMultiplier`
/// to 5 and to 1, and `idle` changes no stat.
fn with_skills(parameters: &Value, more: &Value) -> Folder {
    let (name, mut monster) = monster(more);
    monster["baseParameters"]
        .as_object_mut()
        .unwrap()
        .extend(parameters.as_object().unwrap().clone());
    let skill = |name, parameters| json!({"name": name, "parameters": parameters});
    game(&[
        (name, monster),
        ("t.monsterskill", skill("tough", json!({"healthMultiplier": 5}))),
        ("f.monsterskill", skill("frail", json!({"healthMultiplier": 1}))),
        ("i.monsterskill", skill("idle", json!({"scripts": ["a.lua"]}))),
    ])
}

fn health_multipliers(folder: &Folder) -> [f64; 2] {
    ["low", "high"].map(|end| value(folder, &format!("--draws {end}"), "m", "maxHealth") / 200.0)
}

#[test]
fn the_skills_that_are_drawn_are_merged_over_the_monster() {
    let cases = [
        (json!({"skills": ["idle"]}), [3.0, 3.0]),
        (json!({"skills": ["idle", "tough"]}), [5.0, 5.0]),
        (json!({"skills": ["idle", "tough"], "skillCount": 1}), [3.0, 5.0]),
        (json!({"skills": ["tough"], "skillCount": 0}), [3.0, 3.0]),
        (json!({"skills": ["frail", "tough"]}), [1.0, 5.0]),
        (json!({"baseSkills": ["tough"], "specialSkills": ["frail"]}), [1.0, 1.0]),
        (json!({"baseSkills": ["tough", "idle"], "specialSkills": ["frail"]}), [5.0, 5.0]),
        (json!({"baseSkills": [], "specialSkills": [], "skills": ["tough"]}), [3.0, 3.0]),
    ];
    for (parameters, expected) in cases {
        let folder = with_skills(&parameters, &json!({}));
        assert_eq!(health_multipliers(&folder), expected, "{parameters}");
        assert!(!folder.run("eval .").stderr.contains("not modelled"));
    }
    let folder = with_skills(&json!({"skills": ["rage"]}), &json!({}));
    folder.run("eval .").succeeds().says("the skill `rage` changes, since it is not loaded");
}

#[test]
fn parts_add_to_a_monsters_skills() {
    let more = json!({"partParameterDescription": {"skills": ["merge", ["idle"]]}});
    let folder = with_skills(&json!({"skills": ["frail"], "skillCount": 1}), &more);
    folder.write("a.monsterpart", part("a", "body", &json!({"skills": ["tough"]})).to_string());
    assert_eq!(health_multipliers(&folder), [1.0, 5.0]);
    let drawn =
        (0..12).map(|seed| value(&folder, &format!("--seed {seed}"), "m", "maxHealth") as u32);
    assert_eq!(BTreeSet::from_iter(drawn), [200, 600, 1000].into());
    folder.write("b.monsterpart", part("b", "body", &json!({})).to_string());
    folder.run("eval .").succeeds().says("how drawn parts change `skills`");
}

#[test]
fn the_damage_of_an_animation_is_scaled_by_power_alone() {
    let (name, mut monster) = monster(&json!({}));
    monster["baseParameters"]["touchDamageMultiplier"] = 9.into();
    monster["baseParameters"]["animationDamageParts"] =
        json!({"bite": {"damageSource": {"damage": 4}}});
    assert_eq!(value(&game(&[(name, monster)]), "", "m", "biteDamage"), 4.0 * 3.0 * 1.5);
}

#[test]
fn an_npc_has_touch_damage_and_wears_armor_only_if_it_says_so() {
    let mut npc = json!({
        "type": "n", "baseType": "", "statusControllerSettings": stats(),
        "touchDamage": {"damage": 4}, "items": {"default": []},
    });
    let folder = game(&[("n.npctype", npc.clone())]);
    assert_eq!(value(&folder, "", "n", "touchDamage"), 4.0 * (1.5 + 1.0));
    folder.run("check .").says("no findings");
    npc["disableWornArmor"] = false.into();
    game(&[("n.npctype", npc)]).run("eval .").says("not modelled: the armor that the NPC wears");
}

#[test]
fn a_price_is_cut_to_a_whole_number() {
    let folder = game(&[
        ("a.head", json!({"itemName": "plain", "price": 10.9})),
        ("b.head", json!({"itemName": "built", "price": 25, "builder": "b.lua"})),
    ]);
    assert_eq!(["plain", "built"].map(|item| value(&folder, "", item, "price")), [10.0, 37.0]);
}

#[test]
fn a_key_for_scaling_is_flagged_where_the_game_does_not_read_it() {
    let effects = json!([{"stat": "grit", "amount": 1, "levelModifier": 2}]);
    let files = [
        ("a.head", json!({"itemName": "a", "currentAugment": {"effects": effects}})),
        ("a.head", json!({"itemName": "a", "currentAugment": {"leveledStatusEffects": effects}})),
        ("a.activeitem", json!({"itemName": "a", "leveledStatusEffects": effects})),
        (
            "a.npctype",
            json!({"type": "a", "statusControllerSettings": stats(), "leveledStatusEffects": effects}),
        ),
        monster(&json!({"leveledStatusEffects": effects})),
    ];
    for file in files {
        let found = findings(&game(std::slice::from_ref(&file)).json("check ."));
        assert_eq!(found, ["not-read"], "{file:?}");
    }
}

#[test]
fn eval_says_in_one_line_what_it_leaves_out() {
    let config = json!([{"nameGenerator": "/names.config", "palette": "/a.colors"}]);
    let item = json!({"itemName": "a", "armorType": "head", "builderConfig": config, "statusEffects": ["glow"]});
    let folder = game(&[("a.head", item)]);
    let expected = "note: not modelled: the scripted effect `glow`; the name drawn from `nameGenerator`; \
        and 1 more, which `levelmod check` lists\n";
    assert_eq!(folder.run("eval . --format csv").succeeds().stderr, expected);
    folder.run("check .").says("the colors drawn from `palette`");
}

#[test]
fn a_description_of_parts_that_has_the_wrong_type_is_an_error() {
    for more in [json!({"partParameters": {"b": {}}}), json!({"partParameterDescription": [1]})] {
        game(&[monster(&more)]).run("eval .").exits(1).says("wrong-type");
    }
}

/// Each part has a prime of its own, so the 17 × 17 products all differ.
#[test]
fn a_multiplier_with_too_many_values_to_follow_says_so() {
    let primes = (2..).filter(|&number| (2..number).all(|divisor| number % divisor != 0));
    let factors = |kind| primes.clone().skip(17 * kind).take(17).map(f64::from).collect();
    let run = with_drawn_parts(&["body", "head"], factors).run("check . --format json");
    run.says("give `healthMultiplier`, since they are more than 256");
}

#[test]
fn two_drawn_multipliers_are_said_not_to_be_paired() {
    let rules =
        json!({"healthMultiplier": ["multiply", 1], "touchDamageMultiplier": ["multiply", 1]});
    let folder = game(&[monster(&json!({"parts": ["body"], "partParameterDescription": rules}))]);
    for factor in [1, 2] {
        let both = json!({"healthMultiplier": factor, "touchDamageMultiplier": factor});
        let part = part(&format!("body{factor}"), "body", &both);
        folder.write(&format!("{factor}.monsterpart"), part.to_string());
    }
    folder.run("eval . --entity m").succeeds().says("not modelled: which `healthMultiplier` comes");
}
