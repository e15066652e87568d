//! Any written number can be set, solved for and saved, by its place or by a game's key.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;

use crate::common::{Folder, cell, items, project};
use crate::properties::seeded;

const CURVES: &str = "{\n  \"weaponDamageLevelMultiplier\": [\"linear\", \"clamp\",\n    [1, 1],\n    [6, 3.5]\n  ]\n}\n";

/// The game with two guns of level 6, and a mod with nothing in it yet.
fn starbound() -> Folder {
    let gun = |name: &str, dps: u32| {
        format!(
            "{{\n  \"itemName\": \"{name}\", \"level\": 6,\n  \"primaryAbility\": {{\n    \"baseDps\": {dps},\n    \"fireTime\": 0.1\n  }}\n}}\n"
        )
    };
    Folder::with(&[
        ("assets/_metadata", r#"{"name": "base"}"#),
        ("assets/leveling/c.functions", CURVES),
        ("assets/guns/gun.activeitem", &gun("gun", 35)),
        ("assets/guns/rifle.activeitem", &gun("rifle", 20)),
        ("mine/_metadata", r#"{"name": "mine"}"#),
    ])
}

fn dps(folder: &Folder, call: &str) -> [f64; 2] {
    let report = folder.json(&format!("eval {call}"));
    ["gun", "rifle"].map(|gun| cell(&report, gun, 6.0, "dps").unwrap())
}

#[test]
fn a_number_is_set_by_its_place_or_its_key() {
    let folder = starbound();
    assert_eq!(dps(&folder, "assets --set assets/guns/gun.activeitem:4=10"), [35.0, 70.0]);
    assert_eq!(dps(&folder, "assets --set c.functions:4:9=2"), [70.0, 40.0]);
    // With its last point at 11, the curve is halfway from 1 to 3.5 at level 6.
    assert_eq!(dps(&folder, "assets --set c.functions:4:6=11"), [78.75, 45.0]);
    assert_eq!(dps(&folder, "assets --set baseDps=2"), [7.0, 7.0]);
    assert_eq!(dps(&folder, "assets --set rifle.baseDps=2"), [122.5, 7.0]);
    let varied = folder.run("eval assets --entity gun --stat dps --vary baseDps=2,4 --format csv");
    assert_eq!(
        varied.succeeds().stdout,
        "entity,level,name,baseDps,dps\ngun,6,,2,7\ngun,6,,4,14\n"
    );
}

#[test]
fn a_place_that_is_no_one_number_says_what_is_there() {
    let folder = starbound();
    for (place, told) in [
        (
            "c.functions:4",
            "`assets/leveling/c.functions:4:6` is 6, `assets/leveling/c.functions:4:9` is 3.5",
        ),
        ("c.functions:4:8", "c.functions:4:9"),
        ("c.functions:1", "there is no number at"),
        ("c.functions:99", "has no line 99"),
        ("d.functions:4", "no file `d.functions` was read"),
        ("Guns!B2", "no tab `Guns`"),
    ] {
        folder.run(&format!("eval assets --set {place}=2")).exits(2).says(told);
    }
}

#[test]
fn a_number_that_shapes_the_rules_is_set_by_reading_the_files_again() {
    let folder = starbound();
    for name in ["level", "gun.activeitem:2"] {
        let report = folder.json(&format!("eval assets --entity gun --set {name}=1"));
        assert_eq!(cell(&report, "gun", 1.0, "dps"), Some(35.0));
        folder.run(&format!("diff assets --entity gun --set {name}=1 --exit-code")).exits(1);
        folder
            .run(&format!("eval assets --entity gun --vary {name}=1,2"))
            .exits(2)
            .says("shapes the rules");
    }
    let before = folder.read("assets/guns/gun.activeitem");
    folder
        .run("solve assets --entity gun --set level=1 --for baseDps=1..90 --that dps==7 --write")
        .exits(2);
    assert_eq!(folder.read("assets/guns/gun.activeitem"), before);
}

#[test]
fn numbers_in_formulas_lists_and_cells_are_solved_for_and_saved() {
    let rules = r#"(version: 1, sheets: [(file: "m.csv", name: "Name", columns: {"MP": "mp"})], entities: {"a": (levels: "1..2", stats: {
"hp": "60 + 4 * level",
"xp": [0, 100],
"odd": "3 ^ level"},
modifiers: [(each: "2..", multipliers: {"hp": "+50%"})])})"#;
    let cases = [
        ("g.ron:2:13=0..20", "hp==120", "g.ron", "4 * level", "10 * level"),
        ("g.ron:3:11=0..900", "xp==250", "g.ron", "100", "250"),
        ("g.ron:4=-9..-1", "odd==16", "g.ron", "3 ^", "(-4) ^"),
        ("g.ron:5:49=0..900", "hp==136", "g.ron", "+50%", "+100%"),
        ("m.csv:B2=0..90", "hp==9", "m.csv", "rat,7", "rat,9"),
        ("m.csv:C2#2=0..90", "mp==12", "m.csv", "+ 5", "+ 10"),
    ];
    for (unknown, goal, file, old, new) in cases {
        let folder =
            Folder::with(&[("g.ron", rules), ("m.csv", "Name,HP,MP\nrat,7,2 * level + 5\n")]);
        let (before, whom) =
            (folder.read(file), if file == "g.ron" { "a --levels 2" } else { "rat" });
        folder
            .run(&format!("solve g.ron --entity {whom} --for {unknown} --that {goal} --write"))
            .succeeds();
        assert_eq!(folder.read(file), before.replace(old, new));
    }
}

#[test]
fn sensitivity_lists_each_number_behind_a_value_by_a_place_that_can_be_set() {
    let folder = starbound();
    let report = folder.json("explain assets --entity gun --stat dps --level 6 --sensitivity");
    let places = Vec::from_iter(
        items(&report["sensitivity"]).iter().map(|it| it["place"].as_str().unwrap()),
    );
    assert_eq!(places[..2], ["assets/guns/gun.activeitem:4:16", "assets/leveling/c.functions:4:9"]);
    assert!(
        !places.iter().any(|place| place.contains("activeitem:5") || place.contains("functions:3"))
    );
    for place in places {
        assert_ne!(dps(&folder, &format!("assets --set {place}=9"))[0], 122.5, "{place}");
    }
}

#[test]
fn a_change_to_an_earlier_mod_is_saved_as_a_patch_in_the_last() {
    let folder = starbound();
    let (gun, patch) = ("assets/guns/gun.activeitem", "mine/guns/gun.activeitem.patch");
    let before = folder.read(gun);
    let solve = |rest: &str| {
        folder.run(&format!("solve assets mine --entity gun {rest} --write")).succeeds()
    };
    solve("--for baseDps=1..90 --that dps==35");
    assert_eq!(
        folder.read(patch),
        "[\n  { \"op\": \"replace\", \"path\": \"/primaryAbility/baseDps\", \"value\": 10 }\n]\n"
    );
    solve("--for baseDps=1..90 --that dps==70");
    solve("--for fireTime=0..9 --that damagePerShot==35");
    assert_eq!(folder.read(patch).matches("replace").count(), 2);
    solve("--for c.functions:4:9=1..9 --that dps==100").says("also moved `rifle`");
    assert_eq!(dps(&folder, "assets mine --engine starbound"), [100.0, 100.0]);
    assert_eq!(
        (folder.read(gun), folder.read("assets/leveling/c.functions")),
        (before, CURVES.into())
    );
}

#[test]
fn a_patch_of_any_form_that_is_there_already_takes_the_change() {
    let patches = [
        "[]",
        "// mine\n[{\"op\": \"add\", \"path\": \"/x\", \"value\": 1} /* end */]",
        r#"[[{"op": "test", "path": "/none"}], [{"op": "add", "path": "/x", "value": 1}]]"#,
        r#"{"primaryAbility": {"x": 1}}"#,
        "{}",
    ];
    for patch in patches {
        let folder = starbound();
        folder.write("mine/guns/gun.activeitem.patch", patch);
        folder
            .run("solve assets mine --entity gun --for baseDps=1..90 --that dps==35 --write")
            .succeeds();
        assert_eq!(dps(&folder, "assets mine"), [35.0, 70.0], "{patch}");
    }
    let folder = starbound();
    folder.write("mine/leveling/c.functions.patch", "{}");
    folder
        .run("solve assets mine --entity gun --for c.functions:4:9=1..9 --that dps==70 --write")
        .succeeds();
    assert_eq!(dps(&folder, "assets mine"), [70.0, 40.0]);
}

const RELDENS: &str = r#"{ "templateBase": { "hp": 10 }, "typeTemplates": { "melee": { "hp": { "min": 5, "max": 5 } } }, "typesVariations": { "boss": { "min": 2, "max": 2 } } }"#;

#[test]
fn a_key_that_was_left_out_is_added_and_an_answer_for_one_seed_says_so() {
    let folder = Folder::with(&[("in.json", RELDENS)]);
    // 10 × (1 + 10 / 10) × (1 + 50 / 5) × 2
    let solve = "solve in.json --entity boss/melee --levels 50 --for levelDivisor=1..20:1 --that hp==440 --write";
    assert!(!folder.run(solve).succeeds().stderr.contains("seed"));
    assert_eq!(
        folder.read("in.json"),
        RELDENS.replacen("\"max\": 2 } }", "\"max\": 2 } }, \"levelDivisor\": 5", 1)
    );

    folder.write("in.json", RELDENS.replace(r#""max": 5"#, r#""max": 50"#));
    let solve = "solve in.json --entity boss/melee --levels 50 --for hp=1..200 --that hp>=2000";
    folder.run(solve).succeeds().says("holds for seed 0");
    assert!(!folder.run(&format!("{solve} --draws low")).succeeds().stderr.contains("seed"));
    folder.run("eval in.json --set max=9").exits(2).says("in.json:1:");
}

#[test]
fn a_reldens_object_is_evaluated_by_its_name() {
    let objects = r#"{"attributesPerLevelFile": "stats.json", "defaults": {"stats": {"hp": 1, "mp": 2}}, "objects": [
        {"clientKey": "rat", "level": "10", "attributesKey": "boss", "attributesSubTypeKey": "melee"},
        {"clientKey": "tree", "stats": {"hp": 50}}]}"#;
    let folder = Folder::with(&[("in.json", RELDENS), ("objects.json", objects)]);
    let report = folder.json("eval in.json objects.json --entity rat --entity tree");
    assert_eq!(
        [("rat", 10.0, "hp"), ("tree", 1.0, "hp"), ("tree", 1.0, "mp")]
            .map(|(name, level, stat)| cell(&report, name, level, stat)),
        [80.0, 50.0, 2.0].map(Some)
    );
    folder.write("stats.json", r#"{"statsByVariation": {"boss": {"10": {"melee": {"hp": 77}}}}}"#);
    assert_eq!(cell(&folder.json("eval objects.json"), "rat", 10.0, "hp"), Some(77.0));
}

#[test]
fn entities_are_selected_by_mod_and_slot_and_without_the_game() {
    let folder = starbound();
    folder.write(
        "mine/cap.head",
        r#"{"itemName": "cap", "statusEffects": [{"stat": "protection", "amount": 3}]}"#,
    );
    folder.write(
        "mine/guns/rifle.activeitem.patch",
        r#"[{"op": "replace", "path": "/primaryAbility/baseDps", "value": 1}]"#,
    );
    let names = |call: &str| {
        let report = folder.json(&format!("eval {call}"));
        Vec::from_iter(items(&report["entities"]).iter().map(|it| it["name"].as_str().unwrap()))
            .join(" ")
    };
    assert_eq!(names("assets mine --mod mine"), "cap rifle");
    assert_eq!(names("assets mine --slot hand"), "gun rifle");
    assert_eq!(names("assets mine --mod mine --slot head"), "cap");
    folder.run("eval assets mine --mod mien").exits(2).says("`mine`");

    let coat = r#"{"itemName": "coat", "leveledStatusEffects": [{"levelFunction": "theirs", "stat": "protection", "amount": 1}]}"#;
    folder.write("mine/coat.chest", coat);
    folder.run("eval mine").exits(1);
    assert_eq!(names("mine --without-game"), "cap");
    for call in [
        "export --to lua",
        "plot",
        "diff --against mine --exit-code",
        "explain --entity cap --stat protection",
        "convert --to ron",
    ] {
        folder.run(&format!("{call} --without-game -- mine")).succeeds();
    }
}

#[test]
fn a_slip_gets_help_that_fits_it() {
    let ron = |keys: &str| format!(r#"(version: 1, curves: {{"armor": {keys}"#);
    let stat = |formula: &str| {
        ron(&format!(r#"[(1, 2)]}}, entities: {{"a": (stats: {{"x": "{formula}"}})}})"#))
    };
    let xml = r#"<rules version="1"><entity name="a"><stat name="x" base="1"/><modifier each="2.."><multiplier stat="x" value="1.5"/></modifier></entity></rules>"#;
    for (file, text, help) in [
        ("g.ron", stat("armor[level]"), "`armor(level)`"),
        ("g.ron", stat("2 * lvl"), "did you mean `level`?"),
        (
            "g.ron",
            ron(r#"["linear", "clamp", [1, 1], [6, 3.5]]})"#),
            "`(interpolation: Linear, bound: Clamp,",
        ),
        ("g.xml", xml.into(), r#"`compound="true"`"#),
    ] {
        let report =
            Folder::with(&[(file, &text)]).run(&format!("check {file} --format json")).json();
        let found = items(&report["diagnostics"]);
        assert!(found.len() == 1 && found[0]["help"].as_str().unwrap().contains(help), "{report}");
    }
}

/// Each file under a folder, by its path from there.
fn files_in(folder: &Path, prefix: &str, files: &mut Vec<(String, String)>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
        match fs::read_to_string(entry.path()) {
            Ok(text) => files.push((name, text)),
            Err(_) => files_in(&entry.path(), &format!("{name}/"), files),
        }
    }
    files.sort();
}

/// The line, the column and the bytes of each number that stands by itself, outside comments.
fn numbers_in(text: &str) -> Vec<(usize, usize, std::ops::Range<usize>)> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (line, whole) in text.split_inclusive('\n').enumerate() {
        let code = whole.split("//").next().unwrap().split("<!--").next().unwrap();
        let mut column = 0;
        for word in code.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it)) {
            if word.parse::<f64>().is_ok() && word.ends_with(|it: char| it.is_ascii_digit()) {
                found.push((line + 1, column + 1, start + column..start + column + word.len()));
            }
            column += word.len() + 1;
        }
        start += whole.len();
    }
    found
}

const GAMES: [(&str, &str); 8] = [
    ("game", "emberfall.ron --entity * --entity fight --levels 1,9,20"),
    ("game", "emberfall.xml --levels 1,9,20"),
    ("glest", "ranger.xml"),
    ("glest", "ranger.xml --engine gae"),
    ("glest", "ranger.xml --engine megaglest"),
    ("reldens", "enemies.json --levels 1,9"),
    ("reldens", "players.json"),
    ("starbound", "wardrobe"),
];

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn setting_a_number_by_its_place_equals_that_edit(game in 0..GAMES.len(), pick: Index, is_whole: bool) {
        let ((game, call), mut files) = (GAMES[game], Vec::new());
        files_in(project(&format!("rules/{game}")).as_ref(), "", &mut files);
        let is_read = |name: &str| call.starts_with(name) || name.ends_with(".csv") || name.starts_with("wardrobe/");
        let read = files.iter().filter(|(name, text)| is_read(name) && text.is_ascii() && !name.ends_with("metadata"));
        let all = Vec::from_iter(read.flat_map(|file| numbers_in(&file.1).into_iter().map(move |it| (file, it))));
        let ((name, text), (line, column, bytes)) = pick.get(&all).clone();
        let new = text[bytes.clone()].parse::<f64>().unwrap() + if is_whole { 1.0 } else { 0.25 };

        let folder = Folder::with(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
        let set = folder.run(&format!("eval {call} --format csv --set {name}:{line}:{column}={new}"));
        folder.write(name, format!("{}{new}{}", &text[..bytes.start], &text[bytes.end..]));
        let edited = folder.run(&format!("eval {call} --format csv"));
        if edited.status == 0 {
            prop_assert_eq!((set.status, set.stdout), (0, edited.stdout), "{}:{}:{} {}", name, line, column, set.stderr);
        } else {
            prop_assert_ne!(set.status, 0, "{}:{}:{} {}", name, line, column, edited.stderr);
        }
    }
}
