//! What rule files mean. Version 1 is promised for good, so none of these may ever change.

use levelmod::{Entity, Loader, Rules};

fn rules(body: &str) -> Result<Rules, levelmod::Error> {
    Rules::from_text("a.ron", &format!("Rules(version: 1,\n{body})"))
}

fn hero(keys: &str) -> Entity {
    rules(&format!(r#"entities: {{"hero": ({keys})}}"#)).unwrap().entity("hero").build().unwrap()
}

fn column(entity: &Entity, stat: &str) -> Vec<f64> {
    entity.table().unwrap().column(entity.stat(stat).unwrap()).unwrap().into()
}

/// Each error's code, and the text from its place to the end of the line.
fn errors(body: &str) -> Vec<(String, String)> {
    let error = rules(body).unwrap_err();
    let place = |it: &levelmod::Diagnostic| {
        let location = it.location().unwrap();
        (
            it.code().into(),
            body.lines()
                .nth(location.line - 2)
                .unwrap()
                .chars()
                .skip(location.column - 1)
                .collect(),
        )
    };
    error.diagnostics().iter().map(place).collect()
}

#[test]
fn formulas_are_checked_in_every_engine() {
    for engine in ["Exact", "Gae", "Megaglest", "Starbound", "Reldens"] {
        let text = format!(
            r#"(version: 1, entities: {{"e": (engine: {engine}, stats: {{"hp": "nope"}})}})"#
        );
        let error = Rules::from_text("a.ron", &text).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), "unknown-name", "{engine}");
    }
}

#[test]
fn a_power_has_one_value_however_its_exponent_arrives() {
    for exponent in ["0.5", "1.5", "2"] {
        let entity = hero(&format!(
            r#"levels: "1..400", inputs: {{"e": {exponent}}}, stats: {{"written": "(level / 3) ^ {exponent}",
                "input": "(level / 3) ^ e", "computed": "(level / 3) ^ ({exponent} + 0 * level)"}}"#
        ));
        assert_eq!(column(&entity, "written"), column(&entity, "computed"));
        assert_eq!(column(&entity, "input"), column(&entity, "computed"));
    }
}

#[test]
fn a_function_that_is_not_reserved_gives_way_to_the_files_own() {
    // In backticks, a name is looked up as that of any later function will be.
    let rules = rules(
        r#"curves: {"abs": [(0, 7)]}, entities: {"e": (stats: {"own": "`abs`(-4)", "reserved": "abs(-4)", "found": "`sqrt`(4)"})}"#,
    );
    let entity = rules.unwrap().entity("e").build().unwrap();
    assert_eq!(["own", "reserved", "found"].map(|stat| column(&entity, stat)[0]), [7.0, 4.0, 2.0]);
}

#[test]
fn formulas_give_what_paper_does() {
    let cases = [
        ("100 * 1.1", 110.0),
        ("floor(100 * 1.15)", 115.0),
        ("ceil(100 * 1.1)", 110.0),
        ("0.1 + 0.2 == 0.3", 1.0),
        ("100.1 - 100", 0.1),
        ("round(2.5) + round(-2.5)", 1.0),
        ("round(1.005, 2)", 1.01),
        ("floor(1289, -1) + trunc(-2.7)", 1278.0),
        ("-7 % 3", 2.0),
        ("0.3 % 0.1", 0.0),
        ("-2 ^ 2", -4.0),
        ("2 ^ 53 - 1", 9_007_199_254_740_991.0),
        ("9 ^ 0.5 + 9 ^ 1.5 + 9 ^ 2 + 9 ^ 2.5", 354.0),
        ("floor(log10(1000)) + log2(8) + ln(exp(2)) + sqrt(abs(-9))", 11.0),
        ("clamp(15, 1, 10) + min(3, 2, 4) + max(1, 5)", 17.0),
        ("if(level == 1, 5, 1 / (level - 1))", 5.0),
        ("level > 1 and 1 / (level - 1) > 0", 0.0),
        ("not 0 or 1 / 0", 1.0),
    ];
    for (formula, expected) in cases {
        assert_eq!(
            column(&hero(&format!(r#"levels: "1", stats: {{"x": "{formula}"}}"#)), "x"),
            [expected],
            "{formula}"
        );
    }
}

#[test]
fn multipliers_come_before_statics_and_final_multipliers_after() {
    let hero = hero(
        r#"levels: "1", stats: {"hp": (base: 100, max: 700)}, modifiers: [
            (final_multipliers: {"hp": 2}), (statics: {"hp": 7}), (multipliers: {"hp": 1.5}),
            (multipliers: {"hp": "+20%"}), (compound: true, multipliers: {"hp": 2})]"#,
    );
    assert_eq!(column(&hero, "hp"), [(100.0 * 2.0 * 17.0 / 10.0 + 7.0) * 2.0]);
}

#[test]
fn each_gain_is_computed_at_the_level_at_which_it_was_gained() {
    let hero = hero(
        r#"levels: "1..5", stats: {"a": 0, "b": 1, "c": 100}, modifiers: [
            (each: "2..4", statics: {"a": "level"}, multipliers: {"c": "+(level)%"}),
            (each: "2..4", compound: true, multipliers: {"b": "level"})]"#,
    );
    assert_eq!(column(&hero, "a"), [0.0, 2.0, 5.0, 9.0, 9.0]);
    assert_eq!(column(&hero, "b"), [1.0, 2.0, 6.0, 24.0, 24.0]);
    assert_eq!(column(&hero, "c"), [100.0, 102.0, 105.0, 109.0, 109.0]);
}

#[test]
fn in_its_own_base_previous_is_the_previous_base() {
    let hero = hero(
        r#"levels: "1..3", stats: {"seen": "previous(hp, 0)", "hp": "previous(hp, 9) + 1"}, modifiers: [(multipliers: {"hp": 2})]"#,
    );
    assert_eq!(column(&hero, "hp"), [20.0, 22.0, 24.0]);
    assert_eq!(column(&hero, "seen"), [0.0, 20.0, 22.0]);
}

#[test]
fn a_level_alone_equals_that_level_of_a_long_recurrence() {
    let hero = hero(
        r#"levels: "0..", stats: {"a": "previous(b, 0) + 1", "b": "a + 1", "tenths": "sum_before(0.1)"}"#,
    );
    for level in [90_000, 129, 128, 127, 0] {
        assert_eq!(hero.value(hero.stat("a").unwrap(), level), Some(f64::from(2 * level + 1)));
        assert_eq!(hero.value(hero.stat("tenths").unwrap(), level), Some(f64::from(level) / 10.0));
    }
}

#[test]
fn a_child_merges_inputs_and_options_and_replaces_bases_and_named_modifiers() {
    let rules = rules(
        r#"entities: {
            "parent": (levels: "1..2", inputs: {"a": 1.5, "b": 10},
                stats: {"x": (base: {"1": 0, "2..": 0}, round: Floor), "y": "a + b"},
                modifiers: [(name: "growth", statics: {"x": 100}), (statics: {"x": 20})]),
            "child": (extends: "parent", inputs: {"a": 2.5}, stats: {"x": "a * level"},
                modifiers: [(name: "growth", statics: {"x": 300})]),
        }"#,
    );
    let child = rules.unwrap().entity("child").build().unwrap();
    assert_eq!(column(&child, "x"), [322.0, 325.0]);
    assert_eq!(column(&child, "y"), [12.5, 12.5]);
}

#[test]
fn variants_take_in_descendants_and_others_read_them_with_their_effects() {
    let rules = rules(
        r#"entities: {
            "beast": (template: true, levels: "1..2", stats: {"hp": "10 * level"}),
            "wolf": (extends: "beast"),
            "hero": (levels: "1..2", stats: {"foe": "of('boss/wolf', hp)", "first": "of('wolf', hp, 1)"}),
        },
        effects: {"boss": (of: ["beast"], final_multipliers: {"hp": 3}), "fed": (statics: {"hp": 1})}"#,
    )
    .unwrap();
    assert!(rules.entities().eq(["wolf", "hero", "boss/wolf"]));
    let hero = rules.entity("hero").with("fed").build().unwrap();
    assert_eq!(
        (column(&hero, "foe"), column(&hero, "first")),
        (vec![33.0, 63.0], vec![11.0, 11.0])
    );
}

#[test]
fn patterns_and_defaults_pass_over_helpers() {
    let hero = hero(
        r#"levels: "1", stat_defaults: (round: Floor), modifiers: [(multipliers: {"*": 3})],
        stats: {"rate": (base: 0.25, hidden: true), "hp": "10 * rate", "size": (base: 2.5, fixed: true)}"#,
    );
    assert_eq!(["rate", "hp", "size"].map(|stat| column(&hero, stat)[0]), [0.25, 7.0, 2.0]);
}

#[test]
fn a_rule_file_builds_on_the_games_files() {
    let rules = Loader::new()
        .text("a.ron", r#"(version: 1, include: ["c.functions"], entities: {"e": (extends: "u", stats: {"armor": "plating(level)"})})"#)
        .text("c.functions", r#"{"plating": ["linear", "clamp", [0, 10], [2, 30]]}"#)
        .text("u.xml", r#"<levels><level name="elite" kills="1"/></levels>"#);
    assert_eq!(column(&rules.load().unwrap().entity("e").build().unwrap(), "armor"), [10.0, 30.0]);
}

#[test]
fn many_errors_come_in_one_run_each_at_its_characters() {
    let found = errors(
        r#"entities: {"hero": (stats: {
            "a": "1 +\t\u{e9}lan * 2",
            "b": "max(1, 2))",
            "c": (base: 1, rond: Floor),
            "d": "curv(level)",
        })}"#,
    );
    let expected = [
        ("unknown-name", r#"\u{e9}lan * 2","#),
        ("formula", r#")","#),
        ("unknown-key", "rond: Floor),"),
        ("unknown-name", r#"curv(level)","#),
    ];
    assert_eq!(found, expected.map(|(code, rest)| (code.into(), rest.into())));
}

#[test]
fn an_xml_escape_does_not_shift_the_place_of_an_error() {
    let text = r#"<rules version="1"><entity name="e"><stat name="a" base="if(1 &lt; 2, nope, 3)"/></entity></rules>"#;
    let error = Rules::from_text("a.xml", text).unwrap_err();
    assert_eq!(error.diagnostics()[0].location().unwrap().column, text.find("nope").unwrap() + 1);
}

#[test]
fn a_cycle_is_told_once_and_whole() {
    let cases = [
        (r#"entities: {"e": (stats: {"a": "b", "b": "c + 1", "c": "a"})}"#, "a → b → c → a"),
        (r#"entities: {"e": (extends: "f"), "f": (extends: "e")}"#, "e → f → e"),
        (
            r#"functions: {"f(x)": "g(x)", "g(x)": "f(x)"}, entities: {"e": (stats: {"a": "f(1)"})}"#,
            "f() → g() → f()",
        ),
        (r#"include: ["a.ron"]"#, "a.ron → a.ron"),
    ];
    for (body, path) in cases {
        let error = rules(body).unwrap_err();
        assert!(matches!(error.diagnostics(), [only] if only.message().contains(path)), "{error}");
    }
}

#[test]
fn a_division_by_zero_names_the_entity_and_the_level_at_which_it_arose() {
    let hero = hero(r#"stats: {"total": "sum_through(1 / (level - 3))"}"#);
    let error = hero.table_at([9]).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("a.ron:2:51: error[not-finite]: division by zero, for `hero` at level 3"),
        "{error}"
    );
}

#[test]
fn spreadsheets_as_they_are_saved_give_the_clean_files_numbers() {
    let read = |csv: &str| {
        let text = r#"(version: 1, curves: {"xp": (csv: "xp.csv", x: "Level", y: "XP")})"#;
        Loader::new()
            .text("a.ron", text)
            .text("xp.csv", csv)
            .load()
            .map(|rules| rules.curve("xp").unwrap().at(2.0))
    };
    let saved = [
        "Level,XP\n1,0\n2,1250.5\n",
        "\u{feff}level;xp\r\n1;0\r\n2;1250,5\r\n",
        "LEVEL\tXP\n1\t0\n2\t1.250,5",
        "Experience, by level\n\n,,\nNote,Level, XP \nstart,1,0\n,,\n\"a, \"\"b\"\"\",2,\"1,250.50\"\n",
        "sep=;\nLevel;XP\r1;0\r2;1\u{202f}250,5\r",
    ];
    for csv in saved {
        assert_eq!(read(csv).unwrap(), 1250.5, "{csv}");
    }
    for (csv, cause) in [
        ("Level;XP\n2;1.250", "thousands"),
        ("Level,XP\n2,1,250", "more cells"),
        ("Level,XP\n2,5\nTotal,5", "`Total`"),
    ] {
        assert!(read(csv).unwrap_err().to_string().contains(cause), "{csv}");
    }
}

#[test]
fn a_piece_of_one_level_overrides_a_wider_one() {
    let mob = hero(
        r#"levels: "1..30", stats: {
            "hp": { "1..": "20 + level", "15": 36 },
            "gold": { "1..4": [1, 2, 3, 4], "3": 9, "5..": 0, "4": 8 },
        }"#,
    );
    let values = |stat, levels: [i32; 3]| levels.map(|it| mob.value(mob.stat(stat).unwrap(), it));
    assert_eq!(values("hp", [14, 15, 16]), [34.0, 36.0, 36.0].map(Some));
    assert_eq!(values("gold", [2, 3, 4]), [2.0, 9.0, 8.0].map(Some));
    assert!(rules(r#"entities: {"e": (stats: {"hp": {"1..": 1, "4": 2, "4..4": 3}})}"#).is_err());
}

#[test]
fn a_list_of_levels_has_just_those_and_grows_from_its_parents_first() {
    let rules = rules(
        r#"entities: {
            "beast": (template: true, levels: "1..50", stats: {"hp": 100, "xp": "sum_before(level)"},
                modifiers: [(each: "2..", statics: {"hp": 10})]),
            "rat": (extends: "beast", levels: "3,5,9", stats: {"gold": [1, 2, 3]}),
            "boss": (extends: "beast", levels: "7,"),
        }"#,
    )
    .unwrap();
    let [rat, boss] = ["rat", "boss"].map(|name| rules.entity(name).build().unwrap());
    let value = |entity: &Entity, stat, level| entity.value(entity.stat(stat).unwrap(), level);
    assert_eq!(rat.levels(), [3.0, 5.0, 9.0]);
    assert_eq!([3, 4, 9].map(|level| value(&rat, "gold", level)), [Some(1.0), None, Some(3.0)]);
    assert_eq!([value(&rat, "xp", 5), value(&boss, "hp", 7)], [Some(10.0), Some(160.0)]);
    assert!(rules.check().is_empty());
}

#[test]
fn a_template_effect_is_only_extended() {
    let rules = rules(
        r#"entities: {"hero": (stats: {"attack": 1})},
        effects: {
            "weapon": (template: true, statics: {"attack": "power"}),
            "axe": (extends: "weapon", inputs: {"power": 5}, labels: ["heavy"]),
        }"#,
    )
    .unwrap();
    assert!(rules.effects().eq(["axe"]) && rules.check().is_empty());
    assert!(rules.entity("hero").with("weapon").build().is_err());
    let hero = rules.entity("hero").with("axe").build().unwrap();
    assert_eq!(hero.value(hero.stat("attack").unwrap(), 1), Some(6.0));
}
