//! `solve`, and what `--write` does to files.

use serde_json::{Value, json};

use crate::common::{Folder, project};

const RULES: &str = r#"Rules(version: 1,
    inputs: { "rate": 2,  "bonus": "level / 2" }, // The pace.
    functions: { "between(x, low, high)": "x >= low and x <= high" },
    entities: {
        "hero": (levels: "1..10", inputs: {"might": 10}, stats: {
            "xp": "rate * level ^ 2",
            "attack": "floor(might + bonus)",
            "risky": (base: "100 / (might - 12) + sqrt(might - 11)", hidden: true),
        }),
        "mage": (extends: "hero"),
    },
)"#;

fn solve(folder: &Folder, arguments: &str, goals: &[&str]) -> crate::common::Run {
    let goals = goals.iter().flat_map(|goal| ["--that", goal]);
    folder.run_with(&Vec::from_iter(["solve"].into_iter().chain(arguments.split(' ')).chain(goals)))
}

fn inputs(arguments: &str, goals: &[&str]) -> Value {
    let arguments = format!("a.ron --entity hero --levels 10 --format json {arguments}");
    solve(&Folder::with(&[("a.ron", RULES)]), &arguments, goals).succeeds().json()["inputs"].take()
}

#[test]
fn the_answer_is_near_and_short() {
    assert_eq!(inputs("--for rate=0..100", &["xp == 725"]), json!({"rate": 7.25}));
    assert_eq!(inputs("--for rate=0..100", &["xp > 150"]), json!({"rate": 2}));
    assert_eq!(
        inputs("--for rate=0..100 --for might=1..50", &["attack >= 30"]),
        json!({"rate": 2, "might": 25})
    );
    assert_eq!(
        inputs("--for rate=0..100:0.25", &["between(xp, 3310, 3340)"]),
        json!({"rate": 33.25})
    );
    assert_eq!(
        inputs("--for might=1..90", &["attack == 80 or attack == 20"]),
        json!({"might": 15})
    );
    assert_eq!(
        inputs("--for rate=1e-9..1e9", &["not xp > 0.0003", "not xp < 0.0003"]),
        json!({"rate": 3e-6})
    );
    let third = inputs("--for rate=0..1", &["3 * xp == 100"])["rate"].as_f64().unwrap();
    assert!((3.0 * third - 1.0).abs() <= 1e-6 && third.to_string().len() <= 9, "{third}");
    assert_eq!(inputs("--for rate=0..9", &["rate != 2"])["rate"].to_string().len(), 4);
}

#[test]
fn a_test_that_no_input_moves_does_not_mislead_the_search() {
    for goal in [
        "level != 10 or xp == 3700",
        "xp == 3700 or level < 10",
        "if(level == 10, xp == 3700, 1)",
        "might > 10 or xp == 3700",
    ] {
        assert_eq!(
            inputs("--for rate=0..100 --budget 500", &[goal]),
            json!({"rate": 37}),
            "{goal}"
        );
    }
}

#[test]
fn a_formula_starts_from_its_value_and_is_left_alone_if_the_goals_hold() {
    assert_eq!(inputs("--for bonus=0..100:1", &["attack >= 17"]), json!({"bonus": 7}));
    let rules = RULES.replace(r#"(extends: "hero")"#, r#"(extends: "hero", inputs: {"might": 3})"#);
    let folder = Folder::with(&[("a.ron", &rules)]);
    solve(&folder, "a.ron --entity hero --for might=0..100 --write", &["attack >= 10"])
        .succeeds()
        .says("every goal holds as it is");
    assert_eq!(folder.read("a.ron"), rules);
}

#[test]
fn inputs_at_which_a_formula_fails_are_only_a_miss() {
    // 100 / 8 + 3.
    assert_eq!(inputs("--for might=0..24:1", &["risky == 15.5"]), json!({"might": 20}));
}

#[test]
fn the_goals_that_conflict_are_named() {
    let folder = Folder::with(&[("a.ron", RULES)]);
    let arguments = "a.ron --levels 10 --for rate=0..10 --for might=1..50 --budget 2000 --write";
    let goals = ["xp >= 500", "attack == 20", "xp <= 400"];
    let answer = solve(&folder, &format!("{arguments} --format json"), &goals).exits(1).json();
    assert_eq!(
        (&answer["solved"], &answer["conflict"]),
        (&json!(false), &json!([goals[0], goals[2]]))
    );
    assert!((4.0..=5.0).contains(&answer["inputs"]["rate"].as_f64().unwrap()));
    solve(&folder, arguments, &["xp > 2000"])
        .exits(1)
        .says("2 → 10, the end of its range")
        .says("no proof")
        .says("even by itself");
    assert_eq!(folder.read("a.ron"), RULES);
}

#[test]
fn a_wrong_question_is_a_wrong_call() {
    let folder = Folder::with(&[("a.ron", RULES)]);
    for (arguments, goal, words) in [
        ("--for rat=1..2", "xp > 1", "did you mean `rate`?"),
        ("--for rate=1..2", "xpp > 1", "did you mean `xp`?"),
        ("--for rate=1..2", "xp + 1", "compare it"),
        ("--for rate=2..1", "xp > 1", "backwards"),
        ("--for rate=1..2:0", "xp > 1", "above 0"),
        ("--for rate=1..2 --for rate=3..4", "xp > 1", "twice"),
        ("--for rate=1..2 --levels 50", "xp > 1", "no selected entity has level 50"),
        ("--for rate=1..9 --write -o a.ron", "xp > 5", "one of the inputs"),
    ] {
        solve(&folder, &format!("a.ron {arguments}"), &[goal]).exits(2).says(words);
    }
    solve(&folder, "a.ron --for rate=1..2", &[]).exits(2).says("there is no goal");
    solve(&folder, "a.ron --for rate=1..2", &["attack > 0"])
        .succeeds()
        .says("no goal depends on `rate`");
    assert_eq!(folder.read("a.ron"), RULES);
}

#[test]
fn writing_changes_just_the_numbers_or_says_what_to_change() {
    let folder = Folder::with(&[("a.ron", RULES)]);
    solve(
        &folder,
        "a.ron --levels 10 --for rate=0..9 --for hero.might=1..50 --write",
        &["xp == 350", "attack == 20"],
    )
    .succeeds();
    let written = RULES
        .replace(r#""rate": 2,"#, r#""rate": 3.5,"#)
        .replace(r#""might": 10"#, r#""might": 15"#);
    assert_eq!(folder.read("a.ron"), written);

    solve(&folder, "a.ron --levels 10 --for bonus=0..50:1 --write", &["attack == 22"])
        .exits(1)
        .says("put 7 in place of the formula at a.ron:2");
    solve(
        &folder,
        "a.ron --entity mage --levels 10 --for mage.might=0..50:1 --write",
        &["attack == 22"],
    )
    .exits(1)
    .says("give `mage` its own input `might` of 17");
    assert_eq!(folder.read("a.ron"), written);
}

#[test]
fn a_games_unit_and_a_matchup_are_solved_too() {
    let unit = std::fs::read_to_string(project("rules/glest/ranger.xml")).unwrap();
    let folder = Folder::with(&[("ranger.xml", &unit)]);
    solve(
        &folder,
        "ranger.xml --levels 1 --for ranger.max-hp=1..2000:1 --write",
        &["max_hp == 1200"],
    )
    .succeeds();
    assert_eq!(folder.read("ranger.xml"), unit.replace(r#"value="600""#, r#"value="800""#));

    let fight = r#"(version: 1, effects: {"sword": (inputs: {"power": 1}, statics: {"attack": "power"})}, entities: {
        "hero": (levels: "1..5", stats: {"attack": "level"}),
        "m": (template: true, levels: "1..5", stats: {"hp": "size * level"}),
        "rat": (extends: "m", inputs: {"size": 4}), "ogre": (extends: "m", inputs: {"size": 50}),
        "fight": (roles: {"hero": (of: ["hero"], with: ["sword"]), "foe": (of: ["m"])}, stats: {"hits": "foe.hp / hero.attack"}),
    }, expect: [(entity: "fight", that: "hits <= 6"), (entity: "m", that: "hp <= 1.5 * mean_of('m', hp) and hp >= 4 * level")])"#;
    folder.write("a.ron", fight);
    // The ogre may be three times the rat, and then has 60 hit points against an attack of 5 + 5.
    let answer = solve(
        &folder,
        "a.ron --for ogre.size=12..60:1 --for sword.power=0..5:1 --write --format json",
        &[],
    )
    .succeeds();
    assert_eq!(answer.json()["inputs"], json!({"ogre.size": 12, "sword.power": 5}));
    folder.run("check a.ron").succeeds();
    solve(&folder, "a.ron --entity ogre --for ogre.size=1..99", &["hp > 30"])
        .succeeds()
        .says("`hits <= 6` fails for `fight/hero/ogre`");
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_best_so_far_and_writes_nothing() {
    let folder = Folder::with(&[("a.ron", RULES)]);
    let running = folder.start(
        "solve a.ron --for rate=0..9 --for might=1..2 --that xp>1e9 --budget 4000000000 --write",
    );
    running.prints("no goal depends on `might`");
    running.interrupt();
    running.prints("only the best so far");
    running.prints("not solved");
    assert_eq!(folder.read("a.ron"), RULES);
}
