//! `diff` as a reviewer reads it: the causes, and what comes of them.

use serde_json::json;

use crate::common::{Folder, items};

const DIFF: &str = "diff new.ron --against old.ron";

/// `old.ron` has these keys, and `new.ron` the same with each of the `edits`.
fn versions(keys: &str, edits: &[(&str, &str)]) -> Folder {
    let old = format!("(version: 1,\n{keys})");
    let mut new = old.clone();
    for (before, after) in edits {
        assert!(new.contains(before), "{before}");
        new = new.replace(before, after);
    }
    Folder::with(&[("old.ron", &old), ("new.ron", &new)])
}

/// Monster `n` has `n` times 100 gold for each level.
fn bestiary() -> String {
    let monsters = (1..=120)
        .map(|n| format!("\"m{n}\": (extends: \"monster\", inputs: {{ \"worth\": {n} }}),\n"));
    format!(
        r#"inputs: {{ "rate": 100 }},
        entities: {{
            "monster": (template: true, levels: "1..9", stats: {{ "gold": "rate * worth * level" }}),
            "hero": (levels: "1..9", stats: {{ "hp": 1000 }}),
            {}
        }},
        effects: {{ "ring": (to: ["hero"], statics: {{ "hp": 21 }}) }}"#,
        String::from_iter(monsters)
    )
}

#[test]
fn the_cause_comes_first_and_its_result_is_told_once() {
    let folder = versions(&bestiary(), &[("\"rate\": 100", "\"rate\": 110")]);
    let run = folder.run(DIFF).succeeds().says("gold  +10% on 120 monsters, level 1..9");
    assert!(run.stdout.starts_with("Causes\n  rate  100 → 110 (new.ron:2)\n"), "{}", run.stdout);
    assert!(run.stdout.lines().count() < 8);
    let all = folder.run(&format!("{DIFF} --all")).stdout;
    assert_eq!(all.matches("(+10%)").count(), 120);
}

#[test]
fn an_entity_that_changes_unlike_the_others_is_told_apart() {
    let edits = [("\"rate\": 100", "\"rate\": 110"), ("\"worth\": 7 ", "\"worth\": 70 ")];
    let run = versions(&bestiary(), &edits).run(DIFF).says("+10% on 119 monsters");
    run.says("m7 › worth  7 → 70").says("700 → 7700").says("(+1000%)");
}

#[test]
fn an_edited_effect_counts_though_nobody_wears_it() {
    let folder = versions(&bestiary(), &[("\"hp\": 21 ", "\"hp\": 210 ")]);
    let run =
        folder.run(&format!("{DIFF} --exit-code")).exits(1).says("ring › statics › hp  21 → 210");
    run.says("hero with ring").says("1021 → 1210");
    let report = folder.json(&format!("{DIFF} --levels 1"));
    assert_eq!(report["changes"], json!([]));
    let change = json!({"with": "ring", "entity": "hero", "level": 1, "stat": "hp", "old": 1021, "new": 1210});
    assert_eq!(report["changes_with_effects"], json!([change]));
    folder.run(&format!("{DIFF} --exit-code --entity m1")).succeeds();
}

#[test]
fn an_effect_counts_through_its_inputs_and_where_it_reaches_nobody() {
    let keys = r#"inputs: { "power": 2 }, entities: { "e": (stats: { "hp": 10 }) },
        effects: { "ring": (statics: { "hp": "power" }), "idle": (to: [], statics: { "hp": 21 }) }"#;
    versions(keys, &[("\"power\": 2", "\"power\": 3")]).run(DIFF).says("12 → 13");
    versions(keys, &[("21", "210")]).run(&format!("{DIFF} --exit-code")).exits(1).says("21 → 210");
    let run = versions(keys, &[]).run("diff new.ron --set power=3").says("12 → 13");
    assert_eq!(run.stderr, "");
}

#[test]
fn an_edit_that_acts_only_in_a_matchup_counts() {
    let keys = r#"entities: { "e": (levels: "1..1", stats: { "hp": 60 }),
        "duel": (roles: { "a": (of: ["e"]) }, stats: { "hits": "a.hp / 10" }) }"#;
    let folder = versions(keys, &[("/ 10", "/ 20")]);
    folder.run(&format!("{DIFF} --exit-code --stat hits")).exits(1).says("duel/e").says("6 → 3");
}

#[test]
fn small_changes_are_counted_and_a_threshold_makes_them_none() {
    let edits = [("\"rate\": 100", "\"rate\": 100.5"), ("\"hp\": 1000", "\"hp\": 1050")];
    let folder = versions(&bestiary(), &edits);
    folder.run(DIFF).says("1000 → 1050").says("Left out: 120 changes under 1%");
    folder.run(&format!("{DIFF} --threshold 0.5")).says("+0.5% on 120 monsters");
    let report = folder.json(&format!("{DIFF} --threshold 5% --levels 1"));
    assert_eq!(items(&report["changes"]).len(), 1);
    folder.run(&format!("{DIFF} --threshold 6 --exit-code")).succeeds().says("by 6% or more");
    // With nothing larger to hide, they are told.
    versions(&bestiary(), &edits[..1]).run(DIFF).says("+0.5% on 120 monsters");
}

#[test]
fn rules_that_are_only_tidied_do_not_differ() {
    let folder =
        versions(&bestiary(), &[("rate * worth", "worth * rate"), (": 21 ", ": \"20 + 1\" ")]);
    assert_eq!(folder.run(&format!("{DIFF} --exit-code")).succeeds().stdout, "");
    folder.run(&format!("{DIFF} --all")).says("worth * rate");
}

#[test]
fn each_edit_is_named_by_its_way_in_the_rules() {
    let keys = r#"curves: { "xp": [(1, 10), (3, 30)] },
        entities: { "e": (levels: "1..3", stats: { "hp": [5, 6, 7], "note": 1, "xp": "xp(level)" },
            modifiers: [(at: "2..", statics: { "hp": 1 }), (at: "3..", name: "elder", statics: { "hp": 2 })]) }"#;
    let edits = [
        ("(3, 30)", "(2, 25), (3, 30)"),
        ("6, 7]", "6, 8]"),
        ("\"note\": 1", "\"note\": (base: 1, max: 9)"),
        ("(at: \"2..\", statics: { \"hp\": 1 }), ", ""),
        ("\"hp\": 2", "\"hp\": 4"),
    ];
    let report = versions(keys, &edits).json(DIFF);
    let causes = items(&report["causes"]).iter();
    let causes =
        causes.map(|it| json!(["name", "path", "entry", "old", "new", "line"].map(|key| &it[key])));
    let expected = [
        json!(["xp", [], "at 2", null, "25", 2]),
        json!(["e", ["hp"], "entry 3", "7", "8", 3]),
        json!(["e", ["note", "max"], null, null, "9", 3]),
        json!(["e", ["elder", "statics", "hp"], null, "2", "4", 4]),
        json!(["e", ["at 2.."], null, "(at: 2.., statics: (hp: 1))", null, 4]),
    ];
    assert_eq!(Vec::from_iter(causes), expected);
}

#[test]
fn a_selection_has_only_its_own_causes() {
    let edits =
        [("\"rate\": 100", "\"rate\": 110"), ("\"worth\": 7 ", "\"worth\": 70 "), ("1000", "900")];
    let report = versions(&bestiary(), &edits).json(&format!("{DIFF} --entity m1"));
    assert_eq!(Vec::from_iter(items(&report["causes"]).iter().map(|it| &it["name"])), ["rate"]);
}

#[test]
fn an_edit_past_the_levels_that_are_shown_is_not_passed_over_in_silence() {
    let old = r#"(version: 1, entities: { "e": (stats: { "xp": { "1..20": 1, "21..": 11 } }) })"#;
    let folder = Folder::with(&[("old.ron", old), ("new.ron", &old.replace("11", "110"))]);
    folder.run("diff new.ron --against old.ron").says("compared only with `--levels`");
    folder.run("diff new.ron --against old.ron --levels 21").says("11 → 110");
}
