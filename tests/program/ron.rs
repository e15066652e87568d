//! The RON spelling: all of its grammar, its slips, and what an error costs.

use crate::common::{Folder, cell, items};
use levelmod::{Diagnostic, Rules};

/// The knight has 10 × 2 × 3 + 5 = 65 hp at level 2, the ogre 40, and the rogue 7 + 2 = 9.
const GAME: &str = r#"Rules(
    version: 1,
    inputs: { "bulk": 20 },
    functions: { "twice(n)": "2 * n" },
    curves: {
        "xp": [(1, 0), (2, 40)],
    },
    entities: {
        "ogre": (levels: "1..2", stats: { "hp": "twice(bulk)", "xp": "xp(level)" }),
        "hero": (
            levels: "1..2",
            inputs: { "vigor": 10 },
            stats: {
                "hp": "vigor * level",
                "gold": [1, 2],
                "mana": (base: 4, round: Floor),
            },
            modifiers: [
                (at: "2..", multipliers: { "hp": 3 }),
                (at: "2..", statics: { "hp": 5 }),
            ],
        ),
        "knight": (extends: "hero", stats: { "rage": "mana + vigor" }),
        "rogue": (levels: "1..2", stats: { "hp": "7 + level" }),
    },
    effects: {
        "elite": (of: ["ogre"], inputs: { "size": 2 }, final_multipliers: { "hp": "size" }),
    },
    expect: [(entity: "rogue", that: "hp > 7")],
)
"#;

fn game_with(sound: &str, typed: &str) -> String {
    assert!(GAME.contains(sound), "{sound}");
    GAME.replacen(sound, typed, 1)
}

fn line_of(piece: &str) -> usize {
    GAME[..GAME.find(piece).unwrap()].matches('\n').count() + 1
}

fn entity(body: &str) -> String {
    format!(r#"(version: 1, entities: {{ "e": ({body}) }})"#)
}

/// The `hp` of the entity `e` at level 2, from a file that gives no diagnostic.
#[track_caller]
fn hp(text: &str) -> f64 {
    let rules = Rules::from_text("a.ron", text).unwrap();
    assert_eq!(rules.warnings(), []);
    let entity = rules.entity("e").build().unwrap();
    entity.value(entity.stat("hp").unwrap(), 2).unwrap()
}

#[track_caller]
fn only_error(text: &str) -> Diagnostic {
    let error = Rules::from_text("a.ron", text).err().unwrap_or_else(|| panic!("{text}"));
    assert_eq!(error.diagnostics().len(), 1, "{text}\n{error}");
    error.diagnostics()[0].clone()
}

#[test]
fn every_spelling_of_a_value_is_read() {
    for (spelling, value) in [
        ("0x10", 16.0),
        ("-0b101", -5.0),
        ("0o17", 15.0),
        ("7u8", 7.0),
        ("0.1f32", 0.1),
        ("1_000.5e1", 10005.0),
        ("Some(3,)", 3.0),
        ("level", 2.0),
        ("r#level", 2.0),
        (r###"r##"level + 1"##"###, 3.0),
        (r#""\x31\u{32}\t+\n1""#, 13.0),
        ("\"1\\\n    2\"", 12.0),
        ("\"1 +\n2\"", 3.0),
        ("( /* a /* b */ c */ r#base: 4)", 4.0),
        ("Something (base: 4)", 4.0),
        ("{ 1..2: (5, 6), 3..: 0 }", 6.0),
        ("{ 1: 5, 2..: 8 }", 8.0),
    ] {
        assert_eq!(hp(&entity(&format!(r#"stats: {{ "hp": {spelling} }}"#))), value, "{spelling}");
    }
}

#[test]
fn what_stands_around_the_rules_changes_nothing() {
    let rules = entity("stats: { hp: 5 }");
    for text in [
        format!("\u{feff}{rules}"),
        format!("// old Mac\r{rules}"),
        format!("{rules} // no line end"),
        format!("#![enable(implicit_some, unwrap_newtypes)]\n#![type = \"Rules\"]\n{rules}"),
    ] {
        assert_eq!(hp(&text), 5.0);
    }
    let unwrapped = entity("stats: Some(hp: 5)");
    assert_eq!(hp(&format!("#![enable(unwrap_variant_newtypes)]{unwrapped}")), 5.0);
    let function =
        "(version: 1, functions: { f(n): \"n + 1\" }, entities: { e: (stats: (hp: \"f(4)\")) })";
    assert_eq!(hp(function), 5.0);
}

#[test]
fn none_leaves_a_key_out_but_is_a_way_of_rounding() {
    let absent = "extends: None, levels: None, tags: None, engine: None, modifiers: None";
    assert_eq!(hp(&entity(&format!("{absent}, stats: {{ hp: (base: 5, max: None) }}"))), 5.0);
    for round in ["None", "Some(None)", "\"None\""] {
        let stats = format!("stats: {{ hp: (base: 2.5, round: {round}) }}");
        assert_eq!(hp(&entity(&format!("stat_defaults: (round: Floor), {stats}"))), 2.5);
    }
    assert_eq!(hp(&entity("inputs: { None: 4 }, tags: [None], stats: { hp: None }")), 4.0);
    assert_eq!(only_error(&entity("extends: \"None\"")).message(), "there is no `None` to extend");
    let effect = "(version: 1, include: None, effects: { f: (to: None, cases: []) })";
    assert_eq!(Rules::from_text("a.ron", effect).unwrap().warnings(), []);
}

#[test]
fn a_folder_search_looks_past_attributes_and_nested_comments() {
    let curve = "#![enable(implicit_some)] /* /* */ */ Rules(version: 1, curves: { xp: [(1, 9)] })";
    let folder = Folder::with(&[("rules/a.ron", curve)]);
    assert_eq!(cell(&folder.json("eval rules"), "a", 1.0, "xp"), Some(9.0));
}

#[test]
fn a_formula_error_is_placed_past_escapes() {
    for formula in [
        r#""1 +\t\x31\u{31} + oops""#,
        r#""`\xc3\xa9` + oops""#,
        "\"1 + \\\n   oops\\\n   \"",
        r##"r#"1 + oops"#"##,
        "“1 + oops”",
        "'1 +\\toops'",
        "r#oops",
    ] {
        let text = entity(&format!("inputs: {{ é: 1 }}, stats: {{ hp: {formula} }}"));
        let folder = Folder::with(&[("a.ron", &text)]);
        let report = folder.run("check a.ron --format json").exits(1).json();
        let error = items(&report["diagnostics"]).iter().find(|it| it["code"] == "unknown-name");
        let (error, at) = (error.unwrap(), text.find("oops").unwrap());
        let column = text[..at].rsplit('\n').next().unwrap().chars().count() + 1;
        assert_eq!(error["column"], column, "{error}");
    }
}

#[test]
fn a_slip_is_read_as_meant_and_mended() {
    for (sound, typed) in [
        (r#""vigor * level","#, r#""vigor * level""#),
        (r#""1..2", stats"#, r#""1..2" stats"#),
        ("(1, 0), (2", "(1, 0) (2"),
        (r#"{ "hp": 3 }),"#, r#"{ "hp": 3 })"#),
        ("version: 1,", "version: 1,,"),
        ("base: 4", "base= 4"),
        ("entities: {", "entities {"),
        (r#""hero": ("#, r#""hero" ("#),
        (r#""vigor * level""#, "“vigor * level”"),
        (r#""gold""#, "'gold'"),
        ("round:", r#""round":"#),
        (r#""1..2""#, "1..2"),
        (r#""1..2""#, "1..=2"),
        (r#""2..""#, "2.."),
        (r#""vigor * level","#, r#""vigor * level,"#),
        (r#""xp(level)" }),"#, r#""xp(level) }),"#),
        ("base: 4", "base:\u{a0}4"),
    ] {
        let folder = Folder::with(&[("a.ron", &game_with(sound, typed))]);
        let run = folder.run("eval a.ron --format json").succeeds().says("ron-syntax");
        assert_eq!(cell(&run.json(), "knight", 2.0, "hp"), Some(65.0), "{typed}");
        let report = folder.run("check a.ron --format json").exits(1).json();
        let [slip] = items(&report["diagnostics"]) else { panic!("{typed}: {report}") };
        assert_eq!(slip["line"], line_of(sound), "{typed}");
        folder.run("check a.ron --fix").succeeds();
        assert_eq!(folder.read("a.ron"), GAME);
    }
}

#[test]
fn what_has_two_meanings_is_an_error_with_advice() {
    for (value, advice) in [
        ("1,5", "decimals with a point"),
        ("1 000", "thousands"),
        ("[1 500, 2]", "thousands"),
        ("[1,000,2]", "thousands"),
        ("[1,,3]", "write the number"),
        ("[1 -2]", "double quotes"),
        ("[1,5; 2,5]", "decimals with a point"),
        ("10 * level", "double quotes"),
        ("+8%", "double quotes"),
        ("-inf", "finite"),
        ("1e999", "finite"),
        ("256u8", "write a number"),
        (r#""a\b""#, "backslash"),
        ("5 # five", "`//`"),
    ] {
        let error = only_error(&entity(&format!(r#"stats: {{ "hp": {value} }}"#)));
        assert_eq!(error.code(), "ron-syntax");
        assert!(error.help().unwrap().contains(advice), "{value}: {error}");
    }
}

#[test]
fn an_error_costs_only_what_holds_it() {
    let mana = r#""mana": (base: 4, round: Floor),"#;
    for (sound, typed, lost) in [
        (mana, r#""ma"#, "knight"),
        (mana, r#""mana":"#, "knight"),
        (mana, r#""mana": (base: 4, round: Floor,"#, "knight"),
        (mana, r#""mana": (base: "4, round: Floor),"#, "knight"),
        (mana, r#""mana": (base: 4, round: Floor],"#, "knight"),
        (mana, r#""mana": (base: 4, round: Floor)),"#, "knight"),
        (mana, r#""mana": base: 4, round: Floor),"#, "knight"),
        (mana, "/* mana", "knight"),
        (r#""hp": "vigor * level","#, r#""hp":"#, "knight"),
        (r#""hp": "vigor * level","#, r#""hp: "vigor * level","#, "knight"),
        (r#"inputs: { "vigor": 10 },"#, "inp", "knight"),
        (r#"inputs: { "vigor": 10 },"#, r#"inputs: { "vigor": 10,"#, "knight"),
        ("stats: {\n", "stats:\n", "knight"),
        (r#""hero": ("#, r#""hero: ("#, "knight"),
        (r#""hero": ("#, r#""hero":"#, "knight"),
        (r#""hero": ("#, r#"hero": ("#, "knight"),
        (r#""hero", stats"#, r#""hero"), stats"#, "knight"),
        (r#""mana + vigor" }),"#, r#""mana + vigor" },"#, "knight"),
        (r#""bulk": 20"#, r#""bulk": 2,5"#, "ogre"),
        (r#"{ "bulk": 20"#, r#""bulk": 20"#, "ogre"),
        (r#""2 * n""#, "2 * n", "ogre"),
        ("(2, 40)]", "(2, 4 0)]", "ogre"),
        ("(2, 40)]", "(2, 40)", "ogre"),
        (r#"inputs: { "size": 2 }"#, "inputs 2", "elite/ogre"),
    ] {
        let text = game_with(sound, typed);
        let folder = Folder::with(&[("a.ron", &text)]);
        let report = folder.run("check a.ron --format json").exits(1).json();
        let [error] = items(&report["diagnostics"]) else { panic!("{typed}: {report:#}") };
        assert_eq!(error["code"], "ron-syntax");
        assert_eq!(error["line"], line_of(sound), "{typed}: {error}");
        let table = folder.run("eval a.ron --format json").exits(1).json();
        assert_eq!(cell(&table, lost, 2.0, "hp"), None, "{typed}");
        assert_eq!(cell(&table, "rogue", 2.0, "hp"), Some(9.0), "{typed}");
    }
}

#[test]
fn an_error_in_one_entity_does_not_fail_a_command_about_another() {
    let folder = Folder::with(&[("a.ron", &game_with("base: 4", "base: 4 4"))]);
    folder.run("eval a.ron --entity ogre").succeeds().says("what was not selected has 1 error");
    folder.run("eval a.ron --entity knight").exits(1).says("ron-syntax");
}

#[test]
fn an_unclosed_bracket_is_found_by_indentation() {
    for (sound, typed, opened) in [
        ("            },\n", "", "stats: {\n"),
        ("            ],\n", "", "modifiers: ["),
        ("        ),\n", "", r#""hero": ("#),
        ("    },\n    effects", "    effects", "entities: {"),
        ("],\n)\n", "],\n", "Rules("),
    ] {
        let error = only_error(&game_with(sound, typed));
        assert!(error.message().contains("never closed"), "{error}");
        assert_eq!(error.location().unwrap().line, line_of(opened), "{error}");
    }
}

#[test]
fn a_missing_mark_gives_at_most_one_diagnostic() {
    for (at, lost) in GAME.char_indices().filter(|(_, it)| "()[]{}\",:".contains(*it)) {
        // Inside a formula, a bracket is not RON's.
        if GAME[..at].matches('"').count() % 2 == 1 && lost != '"' {
            continue;
        }
        let text = format!("{}{}", &GAME[..at], &GAME[at + 1..]);
        let Err(error) = Rules::from_text("a.ron", &text) else { continue };
        assert_eq!(
            error.diagnostics().len(),
            1,
            "without the `{lost}` after `{}`:\n{error}",
            &GAME[..at]
        );
    }
}

#[test]
fn a_file_that_is_cut_short_has_one_error() {
    for end in 0..GAME.trim_end().len() {
        let error = Rules::from_text("a.ron", &GAME[..end]).err().unwrap();
        assert_eq!(error.diagnostics().len(), 1, "{}\n{error}", &GAME[..end]);
    }
}

#[test]
fn the_limits_hold() {
    let values = format!("(version: 1, allow: [{}])", "1,".repeat(500_000));
    for text in ["(".repeat(100_000), "Some(".repeat(65), values] {
        assert_eq!(only_error(&text).code(), "limit");
    }
}
