//! Reldens' generator computes types of one form with one program, which must not show.

use serde_json::{Value, json};

use crate::common::{Folder, items};

/// The first three types have one form. The others differ from it in one way each.
fn input(second_scale: f64) -> Folder {
    let range = |min: f64, max: f64| json!({"min": min, "max": max});
    let long = "a_stat_whose_name_is_longer_than_most_are";
    let input = json!({
        "templateBase": {"hp": 100, "atk": 7.5, long: 20000},
        "typeTemplates": {
            "rat": {"hp": range(1.0, 9.0), "atk": 1},
            "bat": {"hp": range(0.0, 3.0), "atk": second_scale},
            "cat": {"hp": range(4.0, 1.5), "atk": -30},
            "swapped": {"hp": 2, "atk": range(1.0, 9.0)},
            "fewer": {"hp": range(1.0, 9.0)},
            "more": {"hp": range(1.0, 9.0), "atk": 1, long: 5},
            "bare": {},
        },
        "typesVariations": {"normal": range(1.0, 1.0), "boss": range(2.0, 3.5)},
        "maxLevel": 150,
        "setBaseAsInitialLevel": true,
    });
    Folder::with(&[("a.json", &format!("{input:#}"))])
}

#[test]
fn every_type_has_the_numbers_that_eval_gives_it() {
    let folder = input(2.5);
    let generated =
        folder.run("reldens attributes-per-level a.json --seed 3 -o -").succeeds().json();
    let table = folder.json("eval a.json --seed 3");
    let mut cells = 0;
    for entity in items(&table["entities"]) {
        let (variation, kind) = entity["name"].as_str().unwrap().split_once('/').unwrap();
        for row in items(&entity["levels"]) {
            let level = row["level"].to_string();
            assert_eq!(generated["statsByVariation"][variation][level][kind], row["stats"]);
            cells += row["stats"].as_object().unwrap().len();
        }
    }
    assert_eq!(cells, 2 * 7 * 150 * 3);
}

#[test]
fn an_overflow_is_placed_in_its_own_type() {
    let folder = input(1e308);
    let run = folder.run("reldens attributes-per-level a.json --seed 3 -o -").succeeds();
    assert_eq!(run.json()["statsByVariation"]["boss"]["150"]["bat"]["atk"], Value::Null);
    let alone = folder.run("eval a.json --seed 3 --entity normal/bat").exits(1);
    let place = |said: &str| {
        let after = said.split_once("[not-finite]").unwrap().1;
        after.lines().find(|line| line.contains("[a.json:")).unwrap().trim().to_owned()
    };
    assert_eq!(place(&run.stderr), place(&alone.stderr));
    run.says("`normal/bat`");
}
