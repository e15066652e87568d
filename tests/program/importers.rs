//! The files that Reldens' importers take.

use serde_json::{Value, json};

use crate::common::{Folder, cell, findings, items, project};

fn with(files: &[(&str, Value)]) -> Folder {
    let folder = Folder::empty();
    files.iter().for_each(|(name, content)| folder.write(name, content.to_string()));
    folder
}

fn column(table: &Value, entity: &str, stat: &str) -> [f64; 3] {
    [1.0, 2.0, 3.0].map(|level| cell(table, entity, level, stat).unwrap())
}

fn classes() -> Value {
    json!({
        "classPaths": {"Human - Warrior": {"1": "Squire", "3": "Knight"}, "Elf - Mage": {"2": "Adept"}},
        "levelsSets": {
            "all": {"1": {"req": 10}, "2": {"req": 15, "total": 25}, "3": {"req": 40}},
            "Elf - Mage": {"1": {"req": 0}, "2": {"req": 30}, "3": {"req": 90}},
        },
        "preAppendRace": true,
    })
}

/// One variation, whose type `mage` has these cells of `hp`.
fn stats(variation: &str, cells: [u32; 3]) -> Value {
    let [one, two, three] = cells.map(|hp| json!({"mage": {"hp": hp}}));
    json!({"statsByVariation": {variation: {"1": one, "2": two, "3": three}}})
}

#[test]
fn a_class_has_its_own_levels_or_those_of_all_and_its_titles_are_ranks() {
    let folder = with(&[("classes.json", classes())]);
    let table = folder.json("eval classes.json");
    assert_eq!(column(&table, "Human - Warrior", "req"), [10.0, 15.0, 40.0]);
    assert_eq!(column(&table, "Elf - Mage", "req"), [0.0, 30.0, 90.0]);
    let titles =
        Vec::from_iter(items(&table["entities"][0]["levels"]).iter().map(|row| &row["name"]));
    assert_eq!(titles, ["Human - Squire", "Human - Squire", "Human - Knight"]);
    folder.run("check classes.json").says("checked 2 entities: no findings");
}

#[test]
fn what_the_importer_would_skip_is_reported() {
    let mut faulty = classes();
    faulty["classPaths"]["Elf - Mage"]["4"] = "Sage".into();
    faulty["levelsSets"]["all"]["4"] = json!({"req": 70});
    faulty["levelsSets"]["Elf - Maje"] = json!({});
    let folder = with(&[("classes.json", faulty), ("stats.json", stats("player", [1, 2, 3]))]);
    let found = findings(&folder.json("check classes.json stats.json"));
    assert_eq!(found, ["missing-attributes", "not-read", "unreachable-level"]);
    let short = json!({"classPaths": {"Mage": {}}, "levelsSets": {"all": {"1": {"req": 1}, "2": {"req": 2}}}});
    folder.write("classes.json", short.to_string());
    folder
        .run("check classes.json stats.json")
        .says("`mage` has no level 3, so the importer skips");
    let folder = with(&[("classes.json", json!({"classPaths": {"Mage": {}}, "levelsSets": {}}))]);
    folder.run("check classes.json").exits(1).says("`Mage` has no levels");
}

#[test]
fn class_paths_that_stop_the_importer_are_errors_and_still_have_numbers() {
    let mut without_all = classes();
    let sets = without_all["levelsSets"].as_object_mut().unwrap();
    let all = sets.remove("all").unwrap();
    sets.insert("Human - Warrior".into(), all);
    let mut cases = vec![(without_all, "has no `all`")];
    for level in ["9", "03", "last"] {
        let mut titled = classes();
        titled["classPaths"]["Elf - Mage"][level] = "Sage".into();
        cases.push((titled, "of `Sage`, so the importer fails"));
    }
    for (file, words) in cases {
        let folder = with(&[("classes.json", file)]);
        folder.run("check classes.json").exits(1).says(words).says("1 error");
        assert_eq!(
            column(&folder.json("eval classes.json"), "Elf - Mage", "req"),
            [0.0, 30.0, 90.0]
        );
    }
}

#[test]
fn a_generated_file_that_objects_name_must_be_there_even_if_its_input_is() {
    let input = json!({
        "templateBase": {"hp": 10}, "typeTemplates": {"mage": {"hp": 1}},
        "typesVariations": {"boss": {"min": 1, "max": 1}}, "maxLevel": 3,
    });
    let folder = with(&[("generate-data/input.json", input)]);
    let check = |file: Value| {
        let objects =
            json!([{"level": 2, "attributesKey": "boss", "attributesSubTypeKey": "mage"}]);
        let objects = json!({"objects": objects, "attributesPerLevelFile": file});
        folder.write("generate-data/foes/objects.json", objects.to_string());
        folder.run("check generate-data").succeeds()
    };
    check(json!("made.json")).says("there is no file `made.json`").says("1 note");
    check(json!("input.json")).says("is not what `attributes-per-level` writes").says("1 warning");
    check(json!(null)).says("there is no `attributesPerLevelFile`").says("1 warning");
    folder.write("generate-data/made.json", stats("boss", [1, 2, 3]).to_string());
    check(json!("made.json")).says("no findings");
}

#[test]
fn an_enemys_cells_are_final_and_a_players_act_from_level_2() {
    let folder = with(&[
        ("boss.json", stats("boss", [11, 12, 13])),
        ("hero.json", stats("player", [11, 12, 13])),
    ]);
    assert_eq!(column(&folder.json("eval boss.json"), "boss/mage", "hp"), [11.0, 12.0, 13.0]);
    assert_eq!(column(&folder.json("eval hero.json"), "player/mage", "hp"), [0.0, 12.0, 25.0]);
    folder.run("eval hero.json").says("as in `--base hp=100`");
    assert_eq!(folder.run("eval hero.json --base hp=100").succeeds().stderr, "");

    folder.run("convert hero.json --to ron -o hero.ron").succeeds();
    for file in ["hero.json", "hero.ron"] {
        let table = folder.json(&format!("eval {file} --base hp=100"));
        assert_eq!(column(&table, "player/mage", "hp"), [100.0, 112.0, 125.0]);
    }
}

#[test]
fn each_operation_gives_the_games_numbers() {
    let cases = [
        (2, [95.0, 85.0]),
        (3, [10.5, 1.05]),
        (4, [1050.0, 10_500.0]),
        (5, [116.0, 128.0]),
        (6, [94.0, 85.0]),
        (7, [10.0, 10.0]),
        (8, [105.0, 105.0]),
        (9, [10.0, 10.0]),
    ];
    for (id, [second, third]) in cases {
        let mut file = stats("player", [10, 10, 10]);
        file["operationId"] = id.into();
        file["stats"] = json!({"hp": {"base_value": 105}});
        let folder = with(&[("hero.json", file)]);
        assert_eq!(
            column(&folder.json("eval hero.json"), "player/mage", "hp"),
            [105.0, second, third]
        );
        assert_eq!(folder.run("eval hero.json").stderr.contains("custom method"), id == 8);
    }
}

#[test]
fn generated_files_give_their_inputs_numbers_and_are_read_only_when_named() {
    let folder = Folder::empty();
    for name in ["enemies", "players"] {
        let input = std::fs::read(project(&format!("rules/reldens/{name}.json"))).unwrap();
        folder.write(&format!("{name}.json"), input);
    }
    let before = folder.json("eval . --seed 7");
    folder.run("reldens attributes-per-level enemies.json --seed 7").succeeds();
    folder.run("reldens players-experience-per-level players.json").succeeds();
    folder.write("classes.json", classes().to_string());
    assert_eq!(folder.json("eval . --seed 7"), before);

    let both = folder.json("eval generated/enemies.json generated/players.json . --seed 7");
    for (entity, file, stat) in [("chief/brute", "enemies", "hp"), ("players", "players", "total")]
    {
        let expected = column(&before, entity, stat);
        assert_eq!(column(&both, entity, stat), expected);
        assert_eq!(column(&both, &format!("{file}:{entity}"), stat), expected);
    }
}

#[test]
fn a_converted_player_is_as_sound_as_its_file() {
    let player =
        r#"{"statsByVariation": {"player": {"1": {"m": {"hp": 10}}, "2": {"m": {"hp": 10}}}}}"#;
    let folder = Folder::with(&[("p.json", player)]);
    folder.run("convert p.json -o p.ron").succeeds();
    folder.run("check p.ron --deny-warnings").succeeds();
}
