//! What `check` finds, how its findings are folded, and how much work it takes on.

use crate::common::{Folder, items};

/// A folder whose `game.ron` has these keys.
fn game(keys: &str) -> Folder {
    Folder::with(&[("game.ron", &format!("(version: 1,\n{keys})"))])
}

/// `count` entries of a map or a list, one to a line.
fn entries(count: usize, entry: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| entry(index) + ",\n").collect()
}

fn messages(folder: &Folder, arguments: &str) -> Vec<String> {
    let report = folder.run(&format!("check {arguments} --format json")).json();
    let findings = items(&report["diagnostics"]).iter();
    findings.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

const THREE_READ_ONE_CURVE: &str = r#"curves: { "c": [(1, 1), (2, 2)] }, entities: {
    "a": (levels: "1..3", stats: { "hp": "c(level)" }),
    "b": (levels: "1..3", stats: { "hp": "c(level)" }),
    "c": (levels: "1..3", stats: { "hp": "c(level)" }),
}"#;

#[test]
fn findings_with_one_cause_are_drawn_as_one() {
    let folder = game(THREE_READ_ONE_CURVE);
    let run = folder.run("check game.ron").succeeds();
    run.says("ends at 2 (also for `b` and `c`)").says("checked 3 entities: 3 warnings");
    assert_eq!(messages(&folder, "game.ron").len(), 3);
}

#[test]
fn a_warning_is_drawn_though_a_note_has_the_same_cause() {
    let folder = game(
        r#"entities: {
            "skill": (template: true, levels: "1..5", stats: { "delay": "max(floor, 10 - level)" }),
            "jab": (extends: "skill", inputs: { "floor": 0 }),
            "slam": (extends: "skill", inputs: { "floor": 8 }),
        }"#,
    );
    let run = folder.run("check game.ron --deny-warnings").exits(1);
    run.says("warning[stat-falls]: `delay` of `slam`").says("note[stat-falls]: `delay` of `jab`");
}

#[test]
fn a_fault_is_found_behind_a_hundred_that_do_not_count() {
    let stats = |count, options: &str| {
        entries(count, |index| format!(r#""{options}{index}": (base: "1 / 0", {options}: true)"#))
    };
    let stats = stats(100, "hidden") + &stats(103, "fixed");
    let folder = game(&format!(r#"entities: {{ "e": (levels: "1", stats: {{ {stats} }}) }}"#));
    folder.run("check game.ron").exits(1).says("103 errors");
}

#[test]
fn a_fall_is_found_after_one_that_is_only_passed_on() {
    let folder = game(
        r#"entities: { "e": (levels: "1..5", stats: { "a": [5, 4, 6, 7, 8], "b": "2 * a" },
            modifiers: [(at: "5..", statics: { "b": -9 })]) }"#,
    );
    folder.run("check game.ron").says("`b` of `e` falls from 14 to 7 at level 5");
}

#[test]
fn counts_are_true_past_the_hundredth() {
    let entity = |index| format!(r#""e{index}": (levels: "1..2", stats: {{ "hp": [9, 8] }})"#);
    game(&format!("entities: {{ {} }}", entries(150, entity)))
        .run("check game.ron")
        .says("150 warnings");

    let stats = entries(130, |index| format!(r#""s{index}": "lost{index}""#));
    game(&format!(r#"entities: {{ "e": (stats: {{ {stats} }}) }}"#))
        .run("check game.ron")
        .says("130 errors");

    let heirs = entries(5, |index| format!(r#""e{index}": (extends: "t")"#));
    game(&format!(r#"entities: {{ "t": (template: true, stats: {{ "hp": "lost" }}), {heirs} }}"#))
        .run("check game.ron")
        .says("1 error");
}

#[test]
fn the_worst_offender_comes_first_at_its_worst_level() {
    let folder = game(
        r#"entities: {
            "rat": (levels: "1..3", stats: { "hits": [16, 17, 18] }),
            "bat": (levels: "1..3", stats: { "hits": 3 }),
            "wolf": (levels: "1..3", stats: { "hits": [9, 400, 650] }),
        }, expect: [(that: "hits <= 15")]"#,
    );
    let run = folder.run("check game.ron").exits(1);
    run.says("`wolf` at level 3, the worst of 2 from level 2 on: `hits` is 650 (also for `rat`)");
    let report = folder.run("check game.ron --format json").json();
    let failures = items(&report["diagnostics"]).iter().filter(|it| it["severity"] == "error");
    let cells = failures.map(|it| format!("{} {} {}", it["entity"], it["stat"], it["level"]));
    assert_eq!(Vec::from_iter(cells), [r#""wolf" "hits" 3"#, r#""rat" "hits" 3"#]);
}

#[test]
fn an_entity_allows_only_its_own_findings_past_the_hundredth() {
    let entity = |index| {
        let allow = if index < 110 { r#"allow: ["unused-input"],"# } else { "" };
        format!(r#""e{index}": ({allow} inputs: {{ "spare": 1 }}, stats: {{ "hp": 1 }})"#)
    };
    let folder = game(&format!("entities: {{ {} }}", entries(112, entity)));
    assert_eq!(messages(&folder, "game.ron"), ["no formula reads the input `spare`"; 2]);
}

#[test]
fn a_selected_entity_shows_its_own_error_past_the_hundredth() {
    let entity = |index| format!(r#""e{index}": (extends: "lost{index}")"#);
    let folder = game(&format!("entities: {{ {} }}", entries(120, entity)));
    let run = folder.run("eval game.ron --entity e115").exits(1);
    run.says("there is no `lost115` to extend").says("what was not selected has 119 errors");
}

#[test]
fn fix_mends_the_findings_that_are_only_counted() {
    let item = |amount: fn(usize) -> String| {
        let effect = |index| format!(r#"{{"stat": "s{index}", "amount": {}}}"#, amount(index));
        let effects = Vec::from_iter((0..700).map(effect)).join(",\n");
        format!(r#"{{"itemName": "vest", "statusEffects": [{effects}]}}"#)
    };
    let folder = Folder::with(&[("vest.chest", &item(|index| format!("\"{index}\"")))]);
    assert_eq!(messages(&folder, "vest.chest").len(), 700);
    folder.run("check vest.chest").says("(and 600 more places like it)").says("`--fix` mends 700");
    folder.run("check vest.chest --fix").succeeds().says("made 700 edits");
    assert_eq!(folder.read("vest.chest"), item(|index| index.to_string()));
}

/// 200 levels are more than are computed at once, and the later stats fall earlier.
#[test]
fn each_stat_is_blamed_at_its_own_level() {
    let level = |index| 200 - 3 * index;
    let stat = |index| format!(r#""s{index}": "if(level == {}, 0, level)""#, level(index));
    let stats = entries(60, stat);
    let folder = game(&format!(r#"entities: {{ "e": (levels: "1..200", stats: {{ {stats} }}) }}"#));
    let expected = (0..60).map(|index| {
        let level = level(index);
        format!("`s{index}` of `e` falls from {} to 0 at level {level}", level - 1)
    });
    assert_eq!(messages(&folder, "game.ron"), Vec::from_iter(expected));
}

#[test]
fn a_stat_that_only_passes_on_a_fall_is_not_blamed() {
    let folder = game(
        r#"entities: { "e": (levels: "1..3", inputs: { "twice": "2 * a" }, stats: {
            "a": [5, 4, 6], "b": "twice", "up": "level", "flat": 9, "gap": "flat - up",
            "own": "if(level == 2, 0, up) + up - 2 * (level == 2)",
        }) }"#,
    );
    let expected =
        ["`a` of `e` falls from 5 to 4 at level 2", "`own` of `e` falls from 2 to 0 at level 2"];
    assert_eq!(messages(&folder, "game.ron"), expected);
}

/// Each `big` entity has 5,000,000 cells, so 100 of them reach the limit. Were any computed, its
/// division by zero would be told.
fn refusal_of(entities: usize, more: &str) -> Vec<String> {
    let stats = entries(50, |index| format!(r#""s{index}": "1 / (level - 1)""#));
    let heirs = entries(entities, |index| format!(r#""e{index}": (extends: "big")"#));
    let big = format!(r#""big": (template: true, levels: "1..100000", stats: {{ {stats} }})"#);
    let folder = game(&format!("entities: {{ {big}, {heirs} }}, {more}"));
    folder.run("check game.ron").exits(1).says("error[limit]");
    messages(&folder, "game.ron")
}

#[test]
fn too_many_cells_are_refused_before_any_is_computed() {
    let refusal = ["this is past levelmod's limit of 500000000 cells in one command"];
    assert_eq!(refusal_of(101, ""), refusal);

    let expectations = entries(100, |_| r#"(that: "s0 > 0")"#.into());
    assert_eq!(refusal_of(1, &format!("expect: [{expectations}]")), refusal);
}

#[test]
fn a_declared_range_is_held_against_every_draw() {
    let check = |formula: &str| {
        let rules = format!(
            r#"(version: 1, entities: {{"e": (levels: "1", stats: {{"x": (base: "{formula}", range: "0..999")}})}})"#
        );
        Folder::with(&[("g.ron", &rules)]).run("check g.ron").succeeds()
    };
    check("random_int(0, 999)").says("no findings");
    check("random_int(0, 1000)").says("warning[stat-range]: at the highest draws");
    check("998 + random_int(0, 1000) / 500 - random_int(0, 1000) / 500 - 0.5")
        .says("note[stat-range]");
}
