//! `-o` replaces a command's own earlier results, and nobody else's files.

use std::fs;

use crate::common::{Folder, project};

const GAME: &str = r#"Rules(version: 1,
    inputs: {"growth": 2},
    curves: {"xp": [(1, 100), (5, 400)]},
    entities: {
        "hero": (levels: "1..6", tags: ["good"], stats: {"hp": "growth * level", "mp": 3}),
        "rat": (levels: "1..6", tags: ["foe"], stats: {"hp": "level + random_int(0, 2)"}),
        "orc": (levels: "1..6", tags: ["foe"], stats: {"hp": "3 * level"}),
        "cap": (levels: "2..2", stats: {"armor": 1}),
        "ghost": (),
        "duel": (levels: "1..2", roles: {"a": (of: ["hero"]), "b": (tags: ["foe"])},
            stats: {"lead": "a.hp - b.hp"}),
    },
)"#;

fn game() -> Folder {
    let old = GAME.replace("3 * level", "4 * level").replace("ghost", "wisp");
    let faulty = GAME.replace("3 * level", "7 - level");
    Folder::with(&[("game.ron", GAME), ("old.ron", &old), ("faulty.ron", &faulty)])
}

/// Each call, in each of the formats.
const CALLS: &[(&[&str], &str)] = &[
    (
        &[
            "eval game.ron",
            "eval game.ron --long",
            "eval game.ron --show-tags --entity hero",
            "eval game.ron --entity cap",
            "eval game.ron --entity ghost",
            "eval game.ron --entity hero --entity cap --levels 2",
            "eval game.ron --entity duel",
            "eval game.ron --entity hero --vary growth=1,2",
            "eval game.ron --tag foe --stat hp --pivot level",
            "eval game.ron --entity duel --pivot level",
            "eval game.ron --entity duel --pivot b",
            "eval game.ron --entity hero --stat hp --vary growth=1,2 --pivot growth",
        ],
        "table csv tsv json markdown xlsx",
    ),
    (&["eval game.ron --entity hero"], "reldens"),
    (&["check game.ron", "check faulty.ron"], "human json github sarif"),
    (
        &[
            "explain game.ron --entity hero --stat hp --level 2 --sensitivity",
            "find game.ron --entity hero --stat hp --value 5",
            "find game.ron --entity hero --stat hp --value 0",
            "curve game.ron --name xp",
            "solve game.ron --entity hero --levels 1 --for growth=1..9:1 --that hp==5",
            "solve game.ron --entity hero --levels 1 --for growth=1..9:1 --that hp==2",
        ],
        "human json",
    ),
    (
        &[
            "diff game.ron --against old.ron",
            "diff game.ron --against old.ron --all",
            "diff game.ron --against game.ron",
            "diff game.ron --set growth=3",
        ],
        "human markdown json",
    ),
    (
        &[
            "plot game.ron",
            "plot game.ron --tag foe --stat hp --levels 2",
            "plot game.ron --entity duel --heatmap",
            "plot game.ron --entity hero --stat mp --seed 4",
            "plot game.ron --entity cap",
        ],
        "terminal svg html",
    ),
    (&["fit game.ron --entity hero --stat hp --plot"], "human json svg html"),
    (&["roll game.ron", "roll game.ron --summary --count 9"], "table csv tsv json"),
    (
        &["export game.ron --entity hero"],
        "lua csharp gdscript typescript unreal-curves unreal-data mediawiki starbound reldens",
    ),
    (&["convert game.ron"], "ron xml"),
];

#[test]
fn every_format_of_every_command_replaces_its_own_result() {
    let folder = game();
    for (calls, formats) in CALLS {
        for (call, format) in itertools::iproduct!(*calls, formats.split(' ')) {
            let out = if format == "xlsx" { "out.xlsx" } else { "out.txt" };
            let call = format!("{call} --format {format} -o {out}");
            folder.run(&call).succeeds();
            // As git checks it out on Windows. An export that is up to date would not be written.
            if let Ok(text) = fs::read_to_string(folder.path(out)) {
                folder.write(out, text.replace('\n', "\r\n"));
            }
            let again = folder.run(&call);
            assert_eq!(again.status, 0, "{call}: {}{}", again.stderr, folder.read(out));
            fs::remove_file(folder.path(out)).unwrap();
        }
    }
}

#[test]
fn a_result_is_replaced_after_an_edit_of_the_rules() {
    let folder = game();
    let edits = [
        GAME.replace("1..6", "1..40").replace(r#""growth": 2"#, r#""growth": 5"#),
        GAME.replace(r#""mp": 3"#, r#""mp": "level", "luck": 1"#).replace(r#""rat""#, r#""bat""#),
        GAME.replace(
            "entities: {",
            r#"entities: {"imp": (levels: "1..3", tags: ["foe"], stats: {"hp": "9 - level"}),"#,
        ),
    ];
    for (calls, formats) in CALLS {
        // The other formats have a sign that no edit changes.
        let formats = formats.split(' ').filter(|format| {
            ["table", "csv", "markdown", "human", "terminal", "unreal-curves"].contains(format)
        });
        for (call, format) in itertools::iproduct!(*calls, formats) {
            let call = format!("{call} --format {format} -o out.txt");
            for rules in edits.iter().flat_map(|edit| [GAME, edit]).chain([GAME]) {
                folder.write("game.ron", rules);
                let run = folder.run(&call);
                assert!(
                    !run.stderr.contains("--force"),
                    "{call}\n{rules}\n{}",
                    folder.read("out.txt")
                );
            }
            _ = fs::remove_file(folder.path("out.txt"));
        }
    }
}

#[test]
fn a_file_that_only_resembles_a_result_is_spared() {
    let folder = game();
    let pivot = "eval game.ron --tag foe --stat hp --pivot level";
    let curves = "export game.ron --tag foe --to unreal-curves";
    for (call, name, text) in [
        ("eval game.ron", "a.txt", "Ideas\nlevel  design needs work\n"),
        ("eval game.ron", "b.txt", "hero\nrat\norc\n"),
        ("eval game.ron", "a.md", "| level | reward |\n| ---: | ---: |\n| 1 | 50 |\n"),
        ("eval game.ron", "b.md", "### hero\n\n| level | reward |\n| --- | --- |\n| 1 | 50 |\n"),
        ("diff game.ron --set growth=3", "a.lua", "local P = {}\n  -- at level 2  hp doubles\n"),
        ("plot game.ron", "c.txt", "To do\nart ▇▇░░\n"),
        (curves, "a.csv", "Name,1,2,3\nSword.Damage,4,5,6\n"),
        (curves, "b.csv", "Name,1,2,3\nrat,4,5,6\norc,7,8,9\n"),
        (pivot, "c.csv", "entity,level,hp,notes\nrat,1,10,\norc,1,12,\n"),
        ("eval game.ron --entity duel --pivot b", "d.csv", "entity,level,hp\nrat,1,10\n"),
    ] {
        folder.write(name, text);
        folder.run(&format!("{call} -o {name}")).exits(2).says("`--force`");
        assert_eq!(folder.read(name), text);
    }
}

#[test]
fn a_missing_input_is_not_made() {
    let rules = r#"(version: 1, sheets: [(file: "later.csv", name: "Name")])"#;
    let folder = Folder::with(&[("game.ron", rules)]);
    for (input, out) in [("game.ron", "./later.csv"), ("gone.ron", "gone.ron")] {
        folder.run(&format!("check {input} -o {out} --force")).exits(2).says("one of the inputs");
        assert!(!folder.path(out).exists());
    }
}

#[test]
fn a_result_that_is_longer_than_what_is_looked_at_is_known_too() {
    let long = r#"(version: 1, entities: {"hero": (levels: "1..80000", stats: {"hp": "level"})})"#;
    let folder = Folder::with(&[("long.ron", long)]);
    for out in ["out.md", "out.json"] {
        folder.run(&format!("eval long.ron -o {out}")).succeeds();
        assert!(folder.read(out).len() > 1 << 20);
        folder.run(&format!("eval long.ron --levels 1 -o {out}")).succeeds();
    }
}

#[test]
fn the_games_results_and_the_folders_of_results_are_written_again() {
    let folder = Folder::empty();
    let [players, rewards, enemies] =
        ["players", "rewards", "enemies"].map(|it| project(&format!("rules/reldens/{it}.json")));
    let wardrobe = project("rules/starbound/wardrobe");
    for seed in ["1", "2", "2"] {
        let calls: [&[&str]; 5] = [
            &["reldens", "players-experience-per-level", &players, "-o", "p.json"],
            &["reldens", "monsters-experience-per-level", &rewards, "p.json", "-o", "m.json"],
            &["reldens", "attributes-per-level", &enemies, "--seed", seed, "-o", "a.json"],
            &["roll", &wardrobe, "--seed", seed, "--format", "starbound", "-o", "baked"],
            &["man", "-o", "man"],
        ];
        calls.iter().for_each(|call| _ = folder.run_with(call).succeeds());
    }
    folder.write("man/levelmod.1", ".ie \\n(.g .ds Aq \\(aq\n.TH levelmod 1 \"levelmod 0.0.1\"\n");
    folder.run("man -o man").succeeds();
}

#[test]
fn other_peoples_files_are_spared_by_every_command_unless_it_is_forced() {
    let folder = game();
    folder.run("eval game.ron -o edited.md").succeeds();
    let edited = folder.read("edited.md") + "\nThe orc is too strong.\n";
    let files = [
        ("foes.csv", "Name,HP\nrat,1\n"),
        ("stats.csv", "entity,level,hp\nrat,1,5\n"),
        ("curves.csv", "Name,1,2,3\nrat,1.5,2,3\n"),
        ("Player.cs", "// Uses Balance.cs, which is made by levelmod.\nclass Player {}\n"),
        (
            "notes.md",
            "### Ideas\n\n| level | reward |\n| --- | --- |\n| 1 | cap |\n\nMore later.\n",
        ),
        ("edited.md", &edited),
        ("notes.txt", "Note: always back up.\nlevel 3 is too hard\n"),
        ("save.json", r#"{"seed": 7, "entities": [{"name": "rat", "hp": 1}]}"#),
        ("index.html", "<!doctype html>\n<html>\n<style>\nbody {}\n</style>\n"),
        ("logo.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\">\n</svg>\n"),
        ("archer.xml", r#"<unit><parameters><max-hp value="700"/></parameters></unit>"#),
        ("window.ron", "(version: 3, title: \"Game\")"),
        ("cap.head", r#"{"itemName": "cap", "level": 1}"#),
    ];
    let mut calls = Vec::from_iter(CALLS.iter().flat_map(|(calls, formats)| {
        let format = formats.split(' ').next().unwrap();
        calls.iter().map(move |call| format!("{call} --format {format}"))
    }));
    calls.dedup_by_key(|call| call.split(' ').next().map(String::from));
    for (name, text) in files {
        folder.write(name, text);
        for call in &calls {
            folder.run(&format!("{call} -o {name}")).exits(2).says("`--force`");
            assert_eq!(folder.read(name), text);
        }
    }
    folder.run("eval game.ron --entity cap -o foes.csv --force").succeeds();
    assert_eq!(folder.read("foes.csv"), "entity,level,name,armor\ncap,2,,1\n");
    folder.run("roll game.ron -o foes.csv").exits(2).says("a result of this command");
}

#[test]
fn an_empty_file_is_replaced_and_convert_replaces_any_rule_file() {
    let folder = game();
    folder.write("new.csv", "\n");
    folder.run("eval game.ron -o new.csv").succeeds();
    folder.write("mine.ron", "// Mine.\n(version: 1, inputs: {\"a\": 1})");
    folder.run("convert game.ron -o mine.ron").succeeds();
}

#[test]
fn a_workbook_that_another_program_has_saved_is_spared() {
    let folder = game();
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().set_name("Stats").unwrap().write(0, 0, "entity").unwrap();
    let saved = workbook.save_to_buffer().unwrap();
    folder.write("mine.xlsx", &saved);
    folder.run("eval game.ron -o mine.xlsx").exits(2).says("`--force`");
    assert_eq!(fs::read(folder.path("mine.xlsx")).unwrap(), saved);
}

#[test]
fn a_folder_with_one_file_to_spare_gets_none_written() {
    let item = |name: &str| format!(r#"{{"itemName": "{name}", "level": 1}}"#);
    let (cap, hat) = (item("cap"), item("hat"));
    let folder =
        Folder::with(&[("mod/cap.head", &cap), ("mod/hat.head", &hat), ("other/hat.head", &hat)]);
    let bake = "roll mod --format starbound -o other";
    folder.run(bake).exits(2).says("`other/hat.head` exists");
    assert!(!folder.path("other/cap.head").exists());
    folder.run(&format!("{bake} --force")).succeeds();
    folder.write("mod/hat.head", hat.replace('1', "2"));
    folder.run(bake).succeeds();
    assert!(folder.read("other/hat.head").contains(r#""level": 2"#));
}

#[test]
fn a_refused_output_stops_a_command_before_it_edits() {
    let slip = r#"{"itemName": "cap",}"#;
    let folder = Folder::with(&[("cap.head", slip), ("game.ron", GAME), ("notes.txt", "mine")]);
    folder.run("check cap.head --fix -o notes.txt").exits(2);
    let solve = "solve game.ron --entity hero --levels 1 --for growth=1..9:1 --that hp==5";
    folder.run(&format!("{solve} --write -o notes.txt")).exits(2);
    assert_eq!([folder.read("cap.head"), folder.read("game.ron")], [slip, GAME]);
}

#[test]
fn a_file_that_the_project_names_is_never_replaced_though_it_was_not_read() {
    let sheet = r#"(version: 1, sheets: [(file: "R&D.csv", name: "Name")])"#;
    let projects = [
        r#"(version: 1, sheets: [(file: "data/R&D.csv", name: "Name", tabb: "A")])"#,
        r#"(version: 1, sheets: [(fille: "data\\R&D.csv", name: "Name")])"#,
        r#"(version: 1, curves: {"xp": (csv: "./data/R&D.csv", x: "Level")})"#,
        r#"(version: 1 sheets: [(file: "data/R&D.csv" name: "#,
        r#"(version: 99, include: ["data/more.ron"])"#,
        r#"<rules version="1"><sheet file='data/R&amp;D.csv' nam="Name"/></rules>"#,
    ];
    for rules in projects {
        let folder =
            Folder::with(&[("game", rules), ("data/more.ron", sheet), ("data/R&D.csv", "")]);
        folder.run("check game -o data/R&D.csv --force").exits(2).says("is one of the inputs");
        assert_eq!(folder.read("data/R&D.csv"), "", "{rules}");
    }
}

#[test]
fn watching_replaces_the_result_again_and_again() {
    let folder = game();
    let running = folder.start("eval game.ron --entity ca* -o out.md --watch");
    running.prints("watching");
    // The new result has no name of the old.
    folder.write("game.ron", GAME.replace(r#""armor": 1"#, r#""ward": 77"#).replace("cap", "cape"));
    while !folder.read("out.md").contains("77") {
        running.prints("watching");
    }
}
