//! The command line's contract, as a user and a script meet it.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::common::{Folder, cell, items, project};
use serde_json::json;

fn game(hp: &str) -> String {
    format!(
        r#"(version: 1, entities: {{"hero": (levels: "1..3", stats: {{"hp": "{hp}"}}), "rat": (levels: "1", stats: {{"hp": 4}})}})"#
    )
}

#[test]
fn a_fault_hides_no_other_entity_and_counts_only_if_selected() {
    let folder = Folder::with(&[("a.ron", &game("vigor")), ("out.csv", "kept")]);
    assert_eq!(
        cell(
            &folder.run("eval a.ron --format json").exits(1).says("vigor").json(),
            "rat",
            1.0,
            "hp"
        ),
        Some(4.0)
    );
    let narrowed =
        folder.run("eval a.ron --entity rat").succeeds().says("not selected has 1 error");
    assert_eq!(narrowed.stderr.lines().count(), 1);
    folder.run("eval a.ron -o out.csv --force").exits(1);
    assert_eq!(folder.read("out.csv"), "kept");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_wrong_call_exits_with_2_and_suggests() {
    let folder = Folder::with(&[("a.ron", &game("9"))]);
    folder.run("eval a.ron --entity herro").exits(2).says("did you mean `hero`?");
    folder.run("eval a.ron --stat HP").exits(2).says("did you mean `hp`?");
    folder.run("eval a.ron --with sword").exits(2);
    folder.run("eval a.ron --levels 0..1:0").exits(2).says("step");
    folder.run("eval a.ron -o a.ron").exits(2).says("one of the inputs");
    folder.run("check a.ron --allow stat-fall").exits(2).says("`stat-falls`");
}

#[test]
fn gains_and_totals_count_every_level_whichever_rows_are_shown() {
    let folder = Folder::with(&[("a.ron", &game("level ^ 2"))]);
    let shown = |show: &str| {
        cell(&folder.json(&format!("eval a.ron --levels 3 --show {show}")), "hero", 3.0, "hp")
    };
    assert_eq!(["value", "gain", "total"].map(shown), [Some(9.0), Some(5.0), Some(14.0)]);
}

#[test]
fn base_sets_a_base_or_an_input_and_a_swallowed_multiplier_shows_as_itself() {
    let folder = Folder::with(&[
        (
            "a.ron",
            r#"(version: 1, entities: {"e": (inputs: {"vigor": 1}, stats: {"hp": "2 * vigor"})})"#,
        ),
        (
            "u.xml",
            r#"<levels><level name="a" kills="1"><static-modifiers><max-hp value="500"/></static-modifiers></level></levels>"#,
        ),
    ]);
    assert_eq!(cell(&folder.json("eval a.ron --base vigor=50"), "e", 1.0, "hp"), Some(100.0));
    folder.run("eval u.xml").succeeds().says("×1.5 +500").says("--base");
    assert_eq!(
        cell(&folder.json("eval u.xml --base hp-regeneration=3"), "u", 1.0, "hp-regen"),
        Some(3.0)
    );
}

#[test]
fn a_base_that_is_misspelt_or_changes_nothing_gets_a_warning() {
    let text = r#"(version: 1, inputs: {"armor_k": 100},
        entities: {
            "hero": (inputs: {"luck": 1}, stats: {"hp": 10, "soak": "of('wall', soak)"}),
            "wall": (stats: {"soak": "armor_k / 2"}),
        },
        effects: {"ring": (inputs: {"tier": 1}, statics: {"hp": "tier"})},
    )"#;
    let folder = Folder::with(&[("a.ron", text)]);
    let warnings = [
        ("armour_k=50", "warning: `--base` adds a new stat `armour_k`; did you mean `armor_k`?"),
        ("HP=50", "did you mean `hp`?"),
        ("teir=2 --with ring", "did you mean `tier`?"),
        ("luck=2 --entity hero", "warning: `--base luck` changes nothing that is shown"),
        ("armor_k=50 --stat hp", "changes nothing"),
        ("mana=5 --stat hp", "changes nothing"),
        ("*_resist=5", "changes nothing"),
    ];
    for (arguments, warning) in warnings {
        folder.run(&format!("eval a.ron --base {arguments}")).succeeds().says(warning);
    }
    for (arguments, stat, value) in
        [("armor_k=50", "soak", 25.0), ("mana=5", "mana", 5.0), ("tier=3 --with ring", "hp", 13.0)]
    {
        let run = folder.run(&format!("eval a.ron --entity hero --format json --base {arguments}"));
        assert_eq!((cell(&run.json(), "hero", 1.0, stat), &*run.stderr), (Some(value), ""));
    }
}

#[test]
fn names_stay_text_in_every_output() {
    let text = r#"(version: 1, entities: {"=cmd|<b>\u{1b}[2J\u{9b}": (levels: "1..2", stats: {"@a,b": "-level"})})"#;
    let folder = Folder::with(&[("a.ron", text)]);
    assert_eq!(
        folder.run("eval a.ron --format csv --levels 1").stdout,
        "entity,level,name,\"'@a,b\"\n'=cmd|<b>\\u{1b}[2J\\u{9b},1,,-1\n"
    );
    folder.run("eval a.ron --format markdown").says("=cmd\\|&lt;b&gt;");
    let formats = [
        "eval",
        "eval --format json",
        "eval --format reldens",
        "eval --long",
        "check",
        "check --format github",
        "plot",
        "roll",
        "convert",
    ];
    for command in formats.into_iter().chain([
        "explain --level 1",
        "find --value 0",
        "roll --summary --format csv",
    ]) {
        let run = folder.run(&format!("{command} a.ron")).succeeds();
        assert!(!(run.stdout + &run.stderr).contains(['\u{1b}', '\u{9b}']), "{command}");
    }
}

#[test]
fn output_is_the_same_with_any_number_of_threads_and_a_closed_pipe_ends_it_quietly() {
    let types = serde_json::Map::from_iter(
        (0..120).map(|index| (format!("t{index}"), json!({"hp": {"min": 1, "max": 9}}))),
    );
    let input = json!({"templateBase": {"hp": 9}, "typeTemplates": types, "typesVariations": {"a": {"min": 1, "max": 2}}, "maxLevel": 900});
    let folder = Folder::with(&[("a.json", &input.to_string())]);
    for format in ["csv", "reldens"] {
        let [one, three] = [1, 3].map(|threads| {
            folder
                .run(&format!("eval a.json --format {format} --threads {threads}"))
                .succeeds()
                .stdout
        });
        assert!(one == three && one.len() > 1 << 20);
    }
    let mut child = folder
        .command(&["eval", "a.json", "--format", "json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_status_does_not_depend_on_how_much_is_read() {
    let sound = String::from_iter((0..50).map(|n| format!(r#""e{n}": (extends: "long"),"#)));
    let file = |hp: &str, last: &str| {
        format!(
            r#"(version: 1, entities: {{"long": (levels: "1..500", stats: {{"hp": "{hp}"}}), {sound} "last": (stats: {{"hp": "{last}"}})}})"#
        )
    };
    let folder = Folder::with(&[
        ("old.ron", &file("level", "1")),
        ("new.ron", &file("2 * level", "1")),
        ("faulty.ron", &file("level", "1 / 0")),
    ]);
    let calls = [
        ("check faulty.ron", 1),
        ("eval faulty.ron --format csv", 1),
        ("diff new.ron --against old.ron --exit-code --format json", 1),
        ("diff new.ron --against old.ron --format json", 0),
    ];
    for (call, status) in calls {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = folder.command(&Vec::from_iter(call.split(' '))).stdout(writer).output().unwrap();
        assert_eq!(run.status.code(), Some(status), "{call}");
        assert!(!String::from_utf8(run.stderr).unwrap().contains("cannot be written"));
    }
}

#[test]
fn find_is_not_stopped_by_an_overflow_that_comes_after_the_value() {
    let mine = |cost: &str| {
        let stats = format!(r#"{{"cost": "{cost}"}}"#);
        format!(r#"(version: 1, entities: {{"mine": (levels: "1..6000", stats: {stats})}})"#)
    };
    let folder = Folder::with(&[
        ("grows.ron", &mine("15 * 1.15 ^ level")),
        ("breaks.ron", &mine("level + 1 / (level - 5000)")),
    ]);
    // 15 × 1.15^30 is 993, and 15 × 1.15^31 is 1142.
    assert_eq!(folder.json("find grows.ron --value 1000")["level"], 30);
    assert_eq!(folder.json("find grows.ron --value 1000 --levels 20..5900")["level"], 30);
    folder.run("find grows.ron --value 1000 --levels 5900..").exits(1).says("overflows");
    folder.run("find breaks.ron --value 1000").exits(1).says("division by zero");
}

#[test]
fn explain_leaves_out_terms_only_where_that_saves_room() {
    let hero = r#"(levels: "1..18", stats: {"hp": 100}, modifiers: [(each: "2..", statics: {"hp": "2 * level"})])"#;
    let folder =
        Folder::with(&[("a.ron", &format!(r#"(version: 1, entities: {{"hero": {hero}}})"#))]);
    folder.run("explain a.ron --level 10").succeeds().says("level 2: 4");
    folder
        .run("explain a.ron --level 11")
        .succeeds()
        .says("level 2..3: not listed")
        .says("level 4: 8");
}

#[test]
fn a_recurrence_that_is_followed_too_far_is_past_a_limit() {
    let text = r#"(version: 1, entities: {"e": (stats: {"xp": "previous(xp, 0) + 1"})})"#;
    let folder = Folder::with(&[("a.ron", text)]);
    assert_eq!(cell(&folder.json("eval a.ron --levels 100000"), "e", 1e5, "xp"), Some(1e5));
    folder.run("eval a.ron --levels 100001").exits(1).says("error[limit]");
}

#[test]
fn standard_input_is_told_by_its_content() {
    let folder = Folder::empty();
    let mut child = folder
        .command(&["eval", "-", "--format", "csv", "--long"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(game("level").as_bytes()).unwrap();
    assert!(
        child
            .wait_with_output()
            .unwrap()
            .stdout
            .starts_with(b"entity,level,stat,value\nhero,1,hp,1\n")
    );
}

#[test]
fn both_starter_files_are_sound_and_the_same_and_are_never_overwritten() {
    let folder = Folder::empty();
    for name in ["rules.ron", "rules.xml"] {
        folder.run(&format!("init {name}")).succeeds();
        folder.run(&format!("check {name} --deny-warnings")).succeeds();
    }
    assert_eq!(folder.run("convert rules.ron").stdout, folder.run("convert rules.xml").stdout);
    folder.run("init").exits(2);
}

#[test]
fn every_command_has_an_example_a_completion_and_a_man_page() {
    let folder = Folder::empty();
    let completions = folder.run("completions bash").succeeds().stdout;
    folder.run("man -o man").succeeds();
    for command in [
        "eval", "check", "explain", "diff", "plot", "find", "roll", "curve", "convert", "reldens",
        "init", "solve", "fit", "tune", "export",
    ] {
        folder
            .run(&format!("{command} --help"))
            .succeeds()
            .says(&format!("Example:\n  levelmod {command} "));
        assert!(
            completions.contains(command)
                && folder.read(&format!("man/levelmod-{command}.1")).contains(".TH")
        );
    }
}

#[test]
fn nothing_differs_from_itself() {
    for path in
        ["rules/game/emberfall.ron", "rules/glest", "rules/reldens", "rules/starbound/wardrobe"]
            .map(project)
    {
        let run = Folder::empty()
            .run_with(&["diff", &path, "--against", &path, "--exit-code", "--format", "json"])
            .succeeds();
        let nothing = json!({"seed": 0, "changes": [], "changes_with_effects": [], "causes": [], "other_changes": []});
        assert_eq!(run.json(), nothing);
    }
}

#[test]
fn diff_names_what_changed_and_what_was_added_and_removed() {
    let folder = Folder::with(&[
        ("old.ron", &game("10 * level")),
        ("new.ron", &game("min(10 * level, 24)").replace("rat", "bat")),
    ]);
    let change = |entity, level, old: Option<i32>, new: Option<i32>| json!({"entity": entity, "level": level, "stat": "hp", "old": old, "new": new});
    let changes = [
        change("hero", 3, Some(30), Some(24)),
        change("bat", 1, None, Some(4)),
        change("rat", 1, Some(4), None),
    ];
    assert_eq!(items(&folder.json("diff new.ron --against old.ron")["changes"]), changes);
    folder
        .run("diff new.ron --against old.ron --exit-code")
        .exits(1)
        .says("30 → 24  (-20%)")
        .says("Added")
        .says("Removed");
}

#[test]
#[ignore = "needs git"]
fn diff_reads_a_revision_without_touching_the_working_tree() {
    let folder = Folder::with(&[
        ("a.ron", r#"(version: 1, include: ["sub/b.ron"])"#),
        ("sub/b.ron", &game("1")),
    ]);
    for step in ["init", "add .", "commit -m old"] {
        folder.git(step);
    }
    folder.write("sub/b.ron", game("2"));
    let status = folder.git("status --porcelain");
    for path in ["a.ron", "sub", "."] {
        let report = folder.json(&format!("diff {path} --against-git HEAD --levels 1"));
        assert_eq!(
            report["changes"],
            json!([{"entity": "hero", "level": 1, "stat": "hp", "old": 1, "new": 2}])
        );
    }
    folder.run("diff a.ron --against-git=--output=stolen").exits(2).says("no such revision");
    assert_eq!(folder.git("status --porcelain"), status);
}

#[test]
fn watch_follows_an_include_through_breaking_deleting_and_replacing_it() {
    let folder =
        Folder::with(&[("a.ron", r#"(version: 1, include: ["b.ron"])"#), ("b.ron", &game("111"))]);
    let watch = folder.start("eval a.ron --watch");
    watch.prints("111");
    folder.write("b.ron", "(version: 1,,");
    watch.prints("ron-syntax");
    std::fs::remove_file(folder.path("b.ron")).unwrap();
    watch.prints("unreadable");
    folder.write(".new", game("222"));
    std::fs::rename(folder.path(".new"), folder.path("b.ron")).unwrap();
    watch.prints("222");
}

#[test]
fn a_seed_reproduces_a_reldens_run_and_a_converted_file_gives_its_numbers() {
    let folder = Folder::with(&[(
        "a.json",
        &std::fs::read_to_string(project("rules/reldens/enemies.json")).unwrap(),
    )]);
    let said = folder.run("reldens attributes-per-level a.json").succeeds().stderr;
    let seed =
        said.split(|it: char| !it.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap();
    folder.run("convert a.json -o a.xml").succeeds();
    for input in ["a.json", "a.xml"] {
        assert_eq!(
            folder.run(&format!("eval {input} --format reldens --seed {seed}")).stdout.trim(),
            folder.read("generated/enemies.json")
        );
    }
    folder.write("b.json", r#"{"startExp": 1, "baseGrowthFactor": 2, "maxLevel": 2}"#);
    folder
        .run("reldens players-experience-per-level b.json")
        .succeeds()
        .says("generated/players-experience-per-level-20");
}

#[test]
fn a_command_with_no_path_reads_the_usual_file() {
    let folder = Folder::with(&[]);
    folder.run("eval").exits(2).says("there is no `rules.ron` here");
    for name in ["rules.xml", "rules.ron"] {
        folder.run(&format!("init {name}")).succeeds();
        assert_eq!(
            folder.run("eval").succeeds().stdout,
            folder.run(&format!("eval {name}")).stdout
        );
    }
}

#[test]
fn check_and_plot_select_as_eval_does() {
    let rules = r#"(version: 1, entities: {
        "rat": (levels: "1..4", stats: {"hp": [100, 120, 14, 160], "xp": "level"}),
        "bat": (levels: "1..4", stats: {"hp": "level", "xp": "1 / (level - 2)"})})"#;
    let folder = Folder::with(&[("rules.ron", rules)]);
    folder.run("check --entity rat").succeeds().says("stat-falls").says("not selected has 1 error");
    for narrower in ["--stat xp", "--levels 1"] {
        folder
            .run(&format!("check --entity rat {narrower}"))
            .succeeds()
            .says("nothing in the selection");
    }
    folder.run("check --entity bat --stat hp").exits(1);
    let best = folder.run("plot --stat hp --levels 1 --sort hp:desc --limit 1").succeeds().stdout;
    assert!(best.contains("100 for rat") && !best.contains("bat"), "{best}");
}

#[test]
fn a_report_is_written_with_faulty_values_and_not_with_broken_rules() {
    let rules =
        r#"(version: 1, entities: {"bat": (levels: "1..4", stats: {"xp": "1 / (level - 2)"})})"#;
    let folder = Folder::with(&[("rules.ron", rules)]);
    folder.run("plot -o r.html").exits(1);
    let report = folder.read("r.html");
    assert!(report.contains(r#""levels":[1,3,4]"#) && report.contains(r#""severity":"error""#));
    folder.write("rules.ron", rules.replace("level - 2", "lvel"));
    folder.run("plot -o r.html").exits(1);
    assert_eq!(folder.read("r.html"), report);
}
