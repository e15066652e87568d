//! Completion, definitions, references, renaming and the outline.

use serde_json::{Value, json};

use super::{Desk, RON, XML, offsets};
use crate::common::items;

/// What is offered after `typed` is put before the first `before`, and the text that it replaces.
fn offered(file: &str, before: &str, typed: &str) -> (Vec<String>, String) {
    let mut desk = Desk::example(file);
    let start = desk.offset(file, &format!("|{before}"));
    desk.editor.edit(file, start..start, &typed.replace('|', ""));
    let answer =
        desk.editor.ask_at("completion", file, start + typed.find('|').unwrap(), json!({}));
    let (choices, text) =
        (answer["result"].as_array().cloned().unwrap_or_default(), desk.text(file));
    let replaced =
        choices.first().map(|first| text[offsets(&text, &first["textEdit"]["range"])].into());
    let texts = choices.iter().map(|choice| choice["textEdit"]["newText"].as_str().unwrap().into());
    (texts.collect(), replaced.unwrap_or_default())
}

#[test]
fn completion_offers_what_can_stand_at_the_cursor() {
    let in_stats = "\"attack\": \"might\"";
    let in_entity = "<stat name=\"attack\"";
    // A file, the place, what is typed there, what is replaced, one choice, and one that is none.
    let cases = [
        (RON, "levels: \"1..30\"", "fra|\n", "fra", "fractional: ", "template: "),
        (RON, "round: Floor", "|", "round", "round", "stats"),
        (RON, "round: Floor", "format: |, ", "", "Percent", "percent"),
        (RON, "levels: \"1..30\"", "extends: \"mo|\", ", "mo", "monster", "elite"),
        (RON, "levels: \"1..30\"", "extends: |\n", "", "\"monster\"", "monster"),
        (RON, in_stats, "\"a\": \"2 * vi|\",\n", "vi", "vigor", "bulk"),
        (RON, in_stats, "\"a\": \"max(2, pl|\n", "pl", "plating", "goblin"),
        (RON, in_stats, "\"a\": \"of('|\",\n", "", "boss/ogre", "hp"),
        (RON, in_stats, "\"a\": \"of('wolf', |)\",\n", "", "bounty", "xp"),
        (RON, "foe.hp /", "foe.| + ", "", "bulk", "vigor"),
        (RON, "\"hp\": 30", "\"|\": 1, ", "", "armor", "vigor"),
        (RON, "attack * 100", "ar| + ", "ar", "armor", "'goblin'"),
        (XML, in_entity, "<mo|\n", "mo", "modifier", "entity"),
        (XML, in_entity, "|\n", "", "<stat", "<entity"),
        (XML, in_entity, "<stat name=\"a\" |\n", "", "round=\"\"", "name=\"\""),
        (XML, in_entity, "<stat name=\"a\" round=\"|\"/>", "", "floor", "Floor"),
        (XML, in_entity, "<stat name=\"a\" base=\"1 + vi|\n", "vi", "vigor", "bulk"),
        (XML, "<static stat=\"hp\"", "<static stat=\"|\"/>", "", "armor", "vigor"),
    ];
    for (file, before, typed, replaced, choice, no_choice) in cases {
        let (choices, actually_replaced) = offered(file, before, typed);
        assert!(choices.iter().any(|it| it == choice), "{typed}: {choices:?}");
        assert!(choices.iter().all(|it| it != no_choice), "{typed}: {choices:?}");
        assert_eq!(actually_replaced, replaced, "{typed}");
    }
}

#[test]
fn a_definition_is_found_in_rules_and_in_rows() {
    let mut desk = Desk::example(RON);
    let mut definitions = |marked| {
        let answer = desk.ask("definition", RON, marked, json!({}));
        desk.places(&answer["result"])
    };
    assert_eq!(definitions("extends: \"he|ro\""), ["emberfall.ron:18 \"hero\""]);
    assert_eq!(definitions("of('gob|lin'"), ["monsters.csv:2 goblin"]);
    assert_eq!(definitions("foe.ar|mor"), ["emberfall.ron:45 \"armor\""]);
    assert_eq!(definitions("(100 + ar|mor)"), ["emberfall.ron:11 armor"]);
    assert_eq!(definitions("4 * ti|er"), ["weapons.csv:2 1", "weapons.csv:3 2", "weapons.csv:4 4"]);
    assert_eq!(definitions("\"xp.c|sv\""), ["xp.csv:1 "]);
}

const LINKED: [(&str, &str); 3] = [
    (
        "g.ron",
        r#"(version: 1, lookups: {"bonus": [("small", 1), ("large", 4)]},
        sheets: [(file: "monsters.csv", name: "Name", extends: "monster"), (file: "weapons.csv", name: "Name")],
        entities: {
            "monster": (template: true, levels: "1", texts: {"size": "small"}, stats: {
                "attack": "weapon.damage * bonus(size)", "burns": "element == 'fire'"}),
            "king": (extends: "monster", texts: {"weapon": "club", "element": "ice"}),
            "fight": (roles: {"foe": (of: ["monster"])}, stats: {"x": "foe.weapon.damage"})})"#,
    ),
    ("monsters.csv", "Name,Element,Weapon\nimp,Fire,claw\nyeti,Ice,Club\n"),
    ("weapons.csv", "Name,Damage\nclaw,4\nclub,9\n"),
];

#[test]
fn completion_offers_a_texts_words_and_what_lies_behind_a_link() {
    let mut desk = Desk::with(&LINKED);
    let mut offered = |marked| {
        let answer = desk.ask("completion", "g.ron", marked, json!({}));
        let labels = items(&answer["result"]).iter().map(|it| it["label"].as_str().unwrap());
        Vec::from_iter(labels).join(" ").to_lowercase()
    };
    assert_eq!(offered("== 'f|ire"), "ice fire");
    assert_eq!(offered("\"element\": \"|ice"), "ice fire");
    assert_eq!(offered("\"weapon.|damage"), "damage");
    assert_eq!(offered("foe.weapon.d|amage"), "damage");
    assert!(offered("\"weapon\": \"c|lub").starts_with("club claw"));
    desk.replace("g.ron", "bonus(size)", "bonus('')");
    let answer = desk.ask("completion", "g.ron", "bonus('|')", json!({}));
    assert_eq!(
        Vec::from_iter(items(&answer["result"]).iter().map(|it| &it["label"])),
        ["small", "large"]
    );
}

#[test]
fn a_link_leads_to_its_definition_and_follows_a_new_name() {
    let mut desk = Desk::with(&LINKED);
    desk.open("monsters.csv");
    let mut definitions = |file, marked| {
        let answer = desk.ask("definition", file, marked, json!({}));
        desk.places(&answer["result"])
    };
    assert_eq!(definitions("g.ron", "\"weapon\": \"cl|ub"), ["weapons.csv:3 club"]);
    assert_eq!(definitions("monsters.csv", "Fire,cl|aw"), ["weapons.csv:2 claw"]);
    assert_eq!(definitions("g.ron", "foe.weapon.dam|age"), ["weapons.csv:1 Damage"]);

    let before = numbers(&desk, "g.ron");
    let answer = desk.ask("rename", "g.ron", "\"weapon\": \"cl|ub", json!({"newName": "mace"}));
    desk.apply(&answer["result"]);
    assert!(desk.folder.read("monsters.csv").ends_with("yeti,Ice,mace\n"));
    assert_eq!(numbers(&desk, "g.ron"), before);
}

#[test]
fn references_keep_apart_two_stats_that_only_share_a_name() {
    let mut desk = Desk::example(RON);
    let mut lines = |marked| {
        let answer =
            desk.ask("references", RON, marked, json!({"context": {"includeDeclaration": true}}));
        let line = |it: &Value| it["range"]["start"]["line"].as_u64().unwrap() + 1;
        Vec::from_iter(items(&answer["result"]).iter().map(line))
    };
    assert_eq!(lines("\"ar|mor\": \"plating(level) * vigor"), [25, 61]);
    assert_eq!(lines("\"ar|mor\": \"plating(level) / 2"), [27, 45, 60]);
}

/// The numbers of the folder's game, without the names.
fn numbers(desk: &Desk, file: &str) -> Vec<String> {
    let run = desk
        .folder
        .run(&format!("eval {file} --entity * --entity fight --draws high --format csv --long"));
    run.succeeds().stdout.lines().map(|row| row.rsplit(',').next().unwrap().into()).collect()
}

#[test]
fn renaming_reaches_formulas_variants_and_sheets_and_changes_no_number() {
    let cases = [
        ("of('gob|lin'", "cave troll", "goblin"),
        ("40 * bu|lk", "heft", "bulk"),
        ("/ bl|ow(", "strike", "blow("),
        ("f|oe.hp", "enemy", "foe"),
        ("boss/og|re", "giant", "ogre"),
        ("previous(bou|nty)", "gold-drop", "bounty"),
        ("'ca|ves'", "mines", "caves"),
    ];
    for file in [RON, XML] {
        for (marked, name, old) in cases {
            let mut desk = Desk::example(file);
            let before = numbers(&desk, file);
            let answer = desk.ask("rename", file, marked, json!({"newName": name}));
            desk.apply(&answer["result"]);
            assert_eq!(numbers(&desk, file), before, "{marked}");
            desk.folder.run(&format!("check {file} --deny-warnings")).succeeds();
            let all = (desk.folder.read(file) + &desk.folder.read("monsters.csv")).to_lowercase();
            assert!(all.contains(name) && !all.contains(old), "{marked} in {file}");
        }
    }
}

#[test]
fn renaming_reaches_each_project_that_shares_the_file() {
    let mode = |k| {
        format!(
            r#"Rules(version: 1, include: ["base.ron"], entities: {{"a": (extends: base, inputs: {{"k": {k}}})}})"#
        )
    };
    let base = r#"Rules(version: 1, entities: {"base": (template: true, stats: {"hp": "k"})})"#;
    let mut desk =
        Desk::with(&[("easy.ron", &mode(1)), ("hard.ron", &mode(2)), ("base.ron", base)]);
    let answer = desk.ask("rename", "easy.ron", "extends: b|ase", json!({"newName": "the base"}));
    desk.apply(&answer["result"]);
    assert_eq!(desk.folder.read("hard.ron"), mode(2).replace(": base", ": \"the base\""));
}

#[test]
fn a_rename_that_would_do_harm_is_refused() {
    let rules = r#"Rules(version: 1, include: ["archer.xml"], entities: {
        "a": (stats: {"fire_resist": 1, "cold_resist": 1, "hp": "floor(2)"}, modifiers: [(statics: {"*_resist": 1})]),
        "b": (extends: "archer"),
    })"#;
    let archer = r#"<levels><level name="elite" kills="5"/></levels>"#;
    let mut desk = Desk::with(&[("a.ron", rules), ("archer.xml", archer)]);
    let cases = [
        ("fi|re_resist", "fire", "would change the numbers of `a`"),
        ("\"h|p\"", "cold_resist", "given twice"),
        ("\"h|p\"", "max hp", "letters, digits"),
        ("flo|or", "down", "built in"),
        ("\"arc|her\"", "bowman", "`archer.xml`"),
    ];
    for (marked, name, why) in cases {
        let answer = desk.ask("rename", "a.ron", marked, json!({"newName": name}));
        assert!(answer["error"]["message"].as_str().is_some_and(|it| it.contains(why)), "{answer}");
    }
}

#[test]
fn the_outline_has_each_definition_with_its_parts() {
    for file in [RON, XML] {
        let answer = Desk::example(file).ask("documentSymbol", file, "|Emberfall", json!({}));
        let names = |symbols: &Value| {
            Vec::from_iter(items(symbols).iter().map(|it| it["name"].as_str().unwrap())).join(" ")
        };
        let expected = "blow(attack, armor) plating xp_to_next hero knight rogue monster fight versus elite boss weapon";
        assert_eq!(names(&answer["result"]), expected);
        assert_eq!(
            names(&answer["result"][7]["children"]),
            "gap hero sword foe blows_to_win blows_to_lose"
        );
    }
}

#[test]
fn a_rename_is_tried_on_effects_variants_and_functions_too() {
    let rules = r#"Rules(version: 1, inputs: {"k": 2}, functions: {"f(x)": "x * k"},
        entities: {
            "orc_a": (inputs: {"power": 5}, stats: {"hp": "power", "a_resist": 1, "b_resist": 1}),
            "orc_b": (stats: {"hp": 1}),
        },
        effects: {
            "ward": (to: "orc_a", statics: {"*_resist": 5}),
            "rage": (to: "orc_a", inputs: {"p": 3}, statics: {"hp": "p"}),
            "boss": (of: "orc_*", final_multipliers: {"hp": 2}),
        })"#;
    let mut desk = Desk::with(&[("a.ron", rules)]);
    for (marked, name) in
        [("a_re|sist", "a"), ("\"|p\": 3", "power"), ("orc|_b", "troll"), ("f(|x)", "k")]
    {
        let answer = desk.ask("rename", "a.ron", marked, json!({"newName": name}));
        assert!(answer.get("error").is_some(), "{answer}");
    }
}

#[test]
fn a_rename_keeps_each_expectations_entities() {
    let rules = r#"Rules(version: 1,
        entities: {
            "elf_a": (stats: {"hp": 1}),
            "elf_b": (stats: {"hp": 2}),
        },
        expect: [(entity: "elf_*", that: "hp < 9")])"#;
    let mut desk = Desk::with(&[("a.ron", rules)]);
    let answer = desk.ask("rename", "a.ron", "elf|_b", json!({"newName": "drow"}));
    assert!(answer["error"].to_string().contains("no longer be tested"), "{answer}");
}
