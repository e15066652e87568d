//! One idea has the same flag, wording and JSON in every command.

use serde_json::json;

use crate::common::{Folder, cell, findings, items};

/// The hero has 100 hp at level 1 and 10 more at each level, until he is a veteran at level 8.
fn starter() -> Folder {
    let folder = Folder::empty();
    folder.run("init").succeeds();
    folder
}

const FIGHT: &str = r#"(version: 1,
    entities: {
        "hero": (levels: "1..5", stats: {"attack": "10 * level"}),
        "monster": (template: true, inputs: {"rate": 0.5}, stats: {"hp": "100 * rate"}),
        "rat": (extends: "monster", levels: "2..2"),
        "ogre": (extends: "monster", levels: "4..4", inputs: {"rate": 4}),
        "fight": (roles: {"hero": (of: ["hero"]), "foe": (of: ["monster"])}, levels: "1..5",
            stats: {"hits": "foe.hp / hero.attack"}),
    },
)"#;

/// Splits at spaces, except between double quotes.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (place, part) in line.split('"').enumerate() {
        match place % 2 {
            0 => words.extend(part.split_whitespace()),
            _ => words.push(part),
        }
    }
    words
}

#[test]
fn the_examples_in_the_help_work_on_the_starter() {
    let folder = starter();
    for step in ["init --quiet", "add .", "commit --quiet -m first"] {
        folder.git(step);
    }
    for command in "eval check explain diff plot find solve fit curve export convert".split(' ') {
        let help = folder.run(&format!("{command} --help")).stdout;
        let example = help.split_once("Example:\n").unwrap().1.lines().next().unwrap();
        let run = folder.run_with(&words(example)[1..]).succeeds();
        assert!(!run.stderr.contains("warning"), "{example}: {}", run.stderr);
    }
}

const QUESTIONS: [&str; 7] = [
    "eval rules.ron",
    "explain rules.ron --entity hero --stat hp",
    "find rules.ron --entity hero --stat hp --value 500",
    "diff rules.ron --against rules.ron",
    "solve rules.ron --entity hero --for vigor=1..50 --that hp>130",
    "roll rules.ron --entity hero",
    "export rules.ron --format lua",
];

#[test]
fn level_and_levels_are_one_flag() {
    let folder = starter();
    for question in QUESTIONS {
        let ask = |flag| folder.run(&format!("{question} {flag} 3")).succeeds().stdout;
        let answer = ask("--levels");
        // An export starts with the command that wrote it.
        assert_eq!(ask("--level").replace("--level ", "--levels "), answer, "{question}");
    }
}

#[test]
fn a_level_that_nobody_has_is_refused_in_the_same_words() {
    let folder = starter();
    for question in [
        "explain rules.ron --stat hp",
        "roll rules.ron",
        "solve rules.ron --for vigor=1..50 --that hp>130",
        "fit rules.ron --stat hp",
        "export rules.ron --to lua",
    ] {
        let run = folder.run(&format!("{question} --entity hero --level 50")).exits(2);
        run.says("no selected entity has level 50").says("the levels of `hero` are 1..10");
    }
}

#[test]
fn text_for_people_goes_by_any_of_its_names() {
    let folder = starter();
    for question in
        ["eval rules.ron", "check rules.ron", "plot rules.ron", "roll rules.ron --seed 1"]
    {
        let usual = folder.run(question).succeeds().stdout;
        for name in ["human", "text"] {
            assert_eq!(folder.run(&format!("{question} --format {name}")).succeeds().stdout, usual);
        }
    }
}

#[test]
fn json_has_the_seed_of_its_numbers() {
    let folder = starter();
    for question in [
        "eval rules.ron",
        "check rules.ron",
        "explain rules.ron --entity hero --stat hp --level 1",
        "find rules.ron --entity hero --stat hp --value 125",
        "diff rules.ron --against rules.ron",
        "solve rules.ron --entity hero --for vigor=1..50 --that hp>130",
        "fit rules.ron --entity hero --stat attack",
        "roll rules.ron",
    ] {
        assert_eq!(folder.json(&format!("{question} --seed 7"))["seed"], 7, "{question}");
    }
}

#[test]
fn find_says_whose_value_it_found_and_where_it_looked() {
    let folder = starter();
    let find = "find rules.ron --entity hero --stat hp --value 125";
    let expected = json!({"seed": 0, "entity": "hero", "stat": "hp", "level": 3, "value": 120});
    assert_eq!(folder.json(find), expected);
    folder.run(&format!("{find} --levels 5..7")).says("above 125 at every selected level");
    folder.run(&format!("{find} --levels 50")).says("hero has none of the selected levels");
}

#[test]
fn a_combination_has_its_roles_in_every_answer() {
    let weaker = FIGHT.replace(r#""rate": 4"#, r#""rate": 3"#);
    let folder = Folder::with(&[("a.ron", FIGHT), ("b.ron", &weaker)]);
    let roles = json!({"hero": "hero", "foe": "ogre"});
    // The ogre has only level 4, so no level need be named.
    let working = folder.json("explain a.ron --entity fight/hero/ogre --stat hits");
    assert_eq!((&working["roles"], &working["value"]), (&roles, &json!(400 / 40)));
    let summary = "roll a.ron --entity fight/hero/ogre --level 4 --seed 1 --summary";
    assert_eq!(folder.json(summary)["summaries"][0]["roles"], roles);
    folder.run(&format!("{summary} --format csv")).says("fight/hero/ogre,4,hero,ogre,hits,10");
    assert_eq!(folder.json("diff b.ron --against a.ron --stat hits")["changes"][0]["roles"], roles);
}

#[test]
fn a_question_about_a_broken_matchup_gets_its_error() {
    let folder = Folder::with(&[("a.ron", &FIGHT.replace(r#"(of: ["monster"])"#, "7"))]);
    for question in ["explain a.ron", "find a.ron --value 1", "fit a.ron"] {
        let run = folder.run(&format!("{question} --entity fight/hero/ogre --stat hits"));
        run.exits(1).says("this role must be a record");
    }
}

#[test]
fn a_template_selects_those_that_extend_it() {
    let table = Folder::with(&[("a.ron", FIGHT)]).json("eval a.ron --entity monster");
    let names = Vec::from_iter(items(&table["entities"]).iter().map(|entity| &entity["name"]));
    assert_eq!(names, ["rat", "ogre"]);
}

#[test]
fn a_number_on_the_command_line_may_be_a_percentage() {
    let table = Folder::with(&[("a.ron", FIGHT)]).json("eval a.ron --set rat.rate=7%");
    assert_eq!(cell(&table, "rat", 2.0, "hp"), Some(7.0));
}

#[test]
fn check_tries_a_what_if() {
    let folder = starter();
    // The hero must kill a wolf in six blows, and at level 1 it has 42 hp.
    assert_eq!(findings(&folder.json("check rules.ron --set hero.attack=8")), [""; 0]);
    let run = folder.run("check rules.ron --set hero.attack=6 --format json").exits(1);
    assert_eq!(findings(&run.json()), ["expectation-failed"]);
}

#[test]
fn explain_and_diff_watch_too() {
    let folder = starter();
    let rules = folder.read("rules.ron");
    folder.write("old.ron", &rules);
    let explain = folder.start("explain rules.ron --entity hero --stat hp --level 1 --watch");
    let diff = folder.start("diff rules.ron --against old.ron --levels 1 --watch");
    explain.prints("= 100");
    diff.prints("no computed stat differs");
    folder.write("rules.ron", rules.replace("80 + 2", "85 + 2"));
    explain.prints("= 105");
    diff.prints("105");
}

#[test]
fn a_near_miss_is_told_the_way() {
    let folder = starter();
    folder.write("monsters.csv", "Name,HP\nRat,5\n");
    for (call, status, advice) in [
        ("eval rules.ron --entity hero,wolf", 2, "`--entity hero --entity wolf`"),
        ("eval rules.ron --set vigor=1,2", 2, "use `--vary`"),
        ("eval rules.ron --with wolf", 2, "it is an entity"),
        ("eval rules.ron --base hero.vigor=3", 0, "did you mean `--set`?"),
        ("eval rules.ron --format json -o a.csv", 0, "`a.csv` gets the format `json`"),
        ("eval rules.ron -o nowhere/a.csv", 1, "its folder does not exist"),
        ("init monsters.csv", 2, "init --sheet \"monsters.csv\""),
    ] {
        folder.run(call).exits(status).says(advice);
    }
}
