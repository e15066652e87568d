//! `--set`, `--vary` and `explain --sensitivity`.

use serde_json::json;

use crate::common::{Folder, cell, items};

const RULES: &str = r#"(version: 1,
    inputs: {"k": 1, "a.b": 1},
    entities: {
        "m": (template: true, levels: "1..3", inputs: {"size": 10, "growth": 2}, stats: {"hp": "k * size * growth ^ (level - 1)", "armor": 4}),
        "rat": (extends: "m", inputs: {"size": 1}),
        "ogre": (extends: "m"),
        "troll": (extends: "ogre", inputs: {"size": 20}),
        "hero": (levels: "1..3", inputs: {"size": 3}, stats: {"attack": "size * a.b", "hits": "ceil(of('ogre', hp) / attack)"}),
    },
    effects: {"weapon": (template: true, inputs: {"power": 1}, statics: {"attack": "power"}), "axe": (extends: "weapon"), "bow": (extends: "weapon")},
)"#;

fn folder() -> Folder {
    Folder::with(&[("a.ron", RULES)])
}

#[test]
fn a_setting_reaches_its_owner_and_the_descendants_wherever_they_are_read() {
    for (arguments, expected) in [
        ("--set size=6", [6, 6, 6, 6, 1]),
        ("--set ogre.size=6", [1, 6, 6, 3, 2]),
        ("--set troll.size=7 --set ogre.size=6 --set size=2", [2, 6, 7, 2, 3]),
        ("--set rat.k=5", [5, 10, 20, 3, 4]),
        ("--set ogre.hp=9", [1, 9, 9, 3, 3]),
        ("--set a.b=2", [1, 10, 20, 6, 2]),
        ("--with axe --with bow --set axe.power=6", [1, 10, 20, 10, 1]),
        ("--with axe --with bow --set weapon.power=0.5", [1, 10, 20, 4, 3]),
    ] {
        let table = folder().json(&format!("eval a.ron {arguments}"));
        let cells =
            [("rat", "hp"), ("ogre", "hp"), ("troll", "hp"), ("hero", "attack"), ("hero", "hits")];
        assert_eq!(
            cells.map(|(entity, stat)| cell(&table, entity, 1.0, stat).unwrap()),
            expected.map(f64::from),
            "{arguments}"
        );
    }
}

#[test]
fn a_name_that_nothing_has_is_a_wrong_call() {
    for (arguments, words) in [
        ("--set sise=1", "did you mean `size`?"),
        ("--set ogr.size=1", "did you mean `ogre`?"),
        ("--set hero.growth=1", "`hero` has no input `growth`"),
        ("--vary k=1..", "both its ends"),
        ("--vary k=1..1.5", "steps of 1"),
        ("--vary k=1,2 --set k=3", "twice"),
    ] {
        folder().run(&format!("eval a.ron {arguments}")).exits(2).says(words);
    }
    folder().run("eval a.ron --entity rat --set ogre.size=1").succeeds().says("changes nothing");
}

#[test]
fn varied_inputs_are_columns_and_lines() {
    let sweep = "a.ron --entity ogre --stat hp --vary k=1,2 --vary ogre.growth=1..2:0.5";
    let csv = |arguments| {
        folder().run(&format!("eval {sweep} --levels 3 --format csv{arguments}")).succeeds().stdout
    };
    assert_eq!(
        csv(" --limit 2"),
        "entity,level,name,k,ogre.growth,hp\nogre,3,,1,1,10\nogre,3,,1,1.5,22.5\n"
    );
    assert_eq!(
        csv(" --pivot ogre.growth"),
        "entity,level,k,1,1.5,2\nogre,3,1,10,22.5,40\nogre,3,2,20,45,80\n"
    );
    let top = folder().json(&format!("eval {sweep} --sort hp:desc --limit 1"));
    assert_eq!(top["entities"][0]["varied"], json!({"k": 2, "ogre.growth": 2}));
    folder().run(&format!("plot {sweep}")).succeeds().says("k=2 ogre.growth=1.5");
}

#[test]
fn a_diff_needs_no_other_side_than_a_setting() {
    let changes = folder().json("diff a.ron --set rat.size=2 --levels 2");
    assert_eq!(
        changes["changes"],
        json!([{"entity": "rat", "level": 2, "stat": "hp", "old": 2, "new": 4}])
    );
}

#[test]
fn elasticities_are_taken_before_rounding() {
    let working =
        folder().json("explain a.ron --entity hero --stat hits --level 3 --with axe --sensitivity");
    let pair =
        |it: &serde_json::Value| format!("{} {}", it["input"].as_str().unwrap(), it["elasticity"]);
    let inputs = items(&working["sensitivity"]).iter().filter(|it| it["input"] != it["place"]);
    let mut found = Vec::from_iter(inputs.map(pair));
    assert_eq!([&found[0], &found[5]], ["ogre.growth 2", "axe.power -0.25"]);
    found[1..5].sort();
    assert_eq!(found[1..5], ["a.b -0.75", "k 1", "ogre.size 1", "size -0.75"]);
}

#[test]
fn at_a_threshold_only_a_rise_beyond_it_counts() {
    let rules = r#"(version: 1, inputs: {"a": 10, "b": 3},
        entities: {"e": (levels: "1", stats: {"hp": "if(a >= 10, 100, 1) * max(b, 3)"})})"#;
    let run = Folder::with(&[("a.ron", rules)])
        .run("explain a.ron --stat hp --level 1 --sensitivity --format json");
    let working = run.succeeds().says("threshold").json();
    let found = items(&working["sensitivity"]).iter().map(|it| [&it["label"], &it["elasticity"]]);
    // The 3 of `max` is level with `b`, so a rise of either counts.
    assert_eq!(
        json!(Vec::from_iter(found)),
        json!([["100 in e.hp", 1], ["b", 1], ["3 in e.hp", 1]])
    );
}
