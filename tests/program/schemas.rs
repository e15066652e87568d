//! Holds `schemas/` to what the program reads and writes, with real validators.

use std::fs;
use std::process::Command;

use crate::common::{Folder, project};
use serde_json::{Value, json};

fn schema(name: &str) -> Value {
    serde_json::from_str(
        &fs::read_to_string(project(&format!("schemas/{name}.schema.json"))).unwrap(),
    )
    .unwrap()
}

/// The published schemas allow keys that later releases may add. This one allows none.
fn closed(mut schema: Value) -> Value {
    if let Some(object) = schema.as_object_mut() {
        object.values_mut().for_each(|inner| *inner = closed(inner.take()));
        if object.contains_key("properties") {
            object.insert("additionalProperties".into(), false.into());
        }
    }
    schema
}

/// The validator's complaints, if it has any. A crate for this would add thirty to the tests' build.
fn validate(schema: &Value, instance: &Value) -> Result<(), String> {
    let folder =
        Folder::with(&[("schema.json", &schema.to_string()), ("a.json", &instance.to_string())]);
    let mut validator = Command::new("check-jsonschema");
    let output = validator
        .args(["--schemafile", "schema.json", "a.json"])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let complaints = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success() || complaints.contains("Schema validation errors"),
        "{output:?}"
    );
    if output.status.success() { Ok(()) } else { Err(complaints) }
}

#[test]
#[ignore = "needs check-jsonschema"]
fn every_json_output_has_just_what_its_schema_says() {
    let folder = Folder::with(&[
        ("a.head", r#"{"itemName": "a", "itemName": "a", "level": "2"}"#),
        ("a.2functions", r#"{"t": ["linear", "clamp", [[0, 1], [1, [5]]]]}"#),
        ("u.xml", "<levels/>"),
    ]);
    let [ranger, wardrobe, enemies] =
        ["rules/glest/ranger.xml", "rules/starbound/wardrobe", "rules/reldens/enemies.json"]
            .map(project);
    let game = project("rules/game/emberfall.ron");
    let runs: [(&str, &[&str]); _] = [
        ("eval", &["eval", &game, "--entity", "fight", "--limit", "1"]),
        ("pivot", &["eval", &game, "--entity", "fight", "--stat", "*win", "--pivot", "foe"]),
        ("pivot", &["eval", &game, "--stat", "hp", "--pivot", "level", "--show-tags"]),
        (
            "explain",
            &["explain", &game, "--entity", "fight/r*/i*/ogre", "--stat", "*win", "--level", "2"],
        ),
        ("eval", &["eval", &ranger]),
        ("eval", &["eval", &game, "--vary", "might=1,2", "--limit", "1"]),
        (
            "solve",
            &["solve", &game, "--for", "might=1..99", "--entity", "rogue", "--that", "attack > 20"],
        ),
        ("fit", &["fit", &game, "--entity", "wolf", "--stat", "hp"]),
        (
            "explain",
            &[
                "explain",
                &game,
                "--entity",
                "wolf",
                "--stat",
                "hp",
                "--level",
                "2",
                "--sensitivity",
            ],
        ),
        ("curve", &["curve", "a.2functions", "--name", "t"]),
        ("check", &["check", "a.head"]),
        (
            "explain",
            &["explain", &enemies, "--entity", "chief/brute", "--stat", "hp", "--level", "3"],
        ),
        ("find", &["find", &ranger, "--stat", "max-hp", "--value", "0"]),
        ("find", &["find", &ranger, "--stat", "max-hp", "--value", "999"]),
        ("diff", &["diff", &ranger, "--against", "u.xml"]),
        ("diff", &["diff", &game, "--set", "ember_sword.tier=5", "--levels", "1"]),
        ("roll", &["roll", &wardrobe]),
        ("roll", &["roll", &wardrobe, "--summary", "--count", "9"]),
        ("reldens-output", &["eval", &enemies]),
    ];
    for (name, arguments) in runs {
        let format = if name == "reldens-output" { "reldens" } else { "json" };
        let output = folder.run_with(&[arguments, &["--format", format]].concat()).json();
        validate(&closed(schema(name)), &output).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(validate(&schema(name), &json!({})).is_err(), "{name}");
    }
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_input_schemas_and_check_agree() {
    let example = |name: &str| {
        serde_json::from_str(
            &fs::read_to_string(project(&format!("rules/reldens/{name}.json"))).unwrap(),
        )
        .unwrap()
    };
    let curve = json!({"c": ["HalfStep", "wrap", [0, 1], [1, 2]]});
    let grid = json!({"c": ["linear", "clamp", [["corner", 1, 2], [0, [3, 4]]]]});
    // Each has places in it, and a value that makes each place wrong.
    type Faults<'a> = &'a [(&'a str, Value)];
    let inputs: [(&str, &str, Value, Faults); 6] = [
        (
            "reldens-attributes",
            "json",
            example("enemies"),
            &[
                ("/typesVariations/chief", json!(2)),
                ("/typeTemplates/brute/hp", json!([1, 2])),
                ("/typeTemplates/brute/hp/min", json!("6")),
                ("/templateBase", json!(null)),
                ("/maxLevel", json!(1e18)),
            ],
        ),
        (
            "reldens-players",
            "json",
            example("players"),
            &[("/startExp", json!(0)), ("/jsonFileName", json!(""))],
        ),
        (
            "reldens-monsters",
            "json",
            example("rewards"),
            &[("/variations/chief", json!({"min": 1, "max": 2}))],
        ),
        (
            "starbound-functions",
            "functions",
            curve,
            &[("/c/0", json!("step")), ("/c/2", json!([1])), ("/c", json!(["linear", "clamp"]))],
        ),
        (
            "starbound-2functions",
            "2functions",
            grid,
            &[("/c/2/1", json!([0, 3, 4])), ("/c/1", json!("mirror"))],
        ),
        (
            "starbound-configfunctions",
            "configfunctions",
            json!({"c": [[0, {"any": []}]]}),
            &[("/c/0/0", json!("a"))],
        ),
    ];
    for (name, extension, sound, faults) in inputs {
        let verdicts = |input: &Value| {
            let file = format!("a.{extension}");
            (
                validate(&schema(name), input).is_ok(),
                Folder::with(&[(&file, &input.to_string())]).run(&format!("check {file}")).status
                    == 0,
            )
        };
        assert_eq!(verdicts(&sound), (true, true), "{name}");
        for (place, value) in faults {
            let mut faulty = sound.clone();
            *faulty.pointer_mut(place).unwrap() = value.clone();
            assert_eq!(verdicts(&faulty), (false, false), "{name} {place}");
        }
    }
}

/// Whether `xmllint` and `check` each take the text.
fn xml_verdicts(schema: &str, text: &str, options: &str) -> (bool, bool) {
    let folder = Folder::with(&[("a.xml", text)]);
    for sheet in ["monsters.csv", "versus.csv", "weapons.csv", "xp.csv"] {
        folder.write(sheet, fs::read(project(&format!("rules/game/{sheet}"))).unwrap());
    }
    let schema = project(&format!("schemas/{schema}.xsd"));
    let xmllint = Command::new("xmllint")
        .args(["--noout", "--schema", &schema])
        .arg(folder.path("a.xml"))
        .output()
        .unwrap();
    (xmllint.status.success(), folder.run(&format!("check a.xml{options}")).status == 0)
}

#[test]
#[ignore = "needs xmllint"]
fn the_xsd_of_rule_files_and_check_agree() {
    let converted = [
        "tests/fixtures/everything.ron",
        "rules/known",
        "rules/starbound/wardrobe",
        "rules/reldens",
    ]
    .map(|path| {
        Folder::empty().run_with(&["convert", &project(path), "--to", "xml"]).succeeds().stdout
    });
    let written = ["rules/game/emberfall.xml", "src/cli/commands/starter.xml"]
        .map(|path| fs::read_to_string(project(path)).unwrap());
    let entity =
        |inside: &str| format!(r#"<rules version="1"><entity name="e">{inside}</entity></rules>"#);
    let block = entity(
        r#"<stat name="hp" base="1"/><levels><level name="a" kills="1"><multipliers><hp value="2"/></multipliers></level></levels>"#,
    );
    for text in converted.iter().chain(&written).chain([&block]) {
        assert_eq!(xml_verdicts("rules", text, ""), (true, true), "{text}");
    }
    for inside in [
        r#"<stat base="1"/>"#,
        r#"<stat name="a" round="up"/>"#,
        r#"<stats/>"#,
        r#"<stat name="a" values="1 x"/>"#,
        "text",
    ] {
        assert_eq!(xml_verdicts("rules", &entity(inside), ""), (false, false), "{inside}");
    }
}

#[test]
#[ignore = "needs xmllint"]
fn the_xsd_of_gae_levels_and_check_agree() {
    let sound = r#"<levels><level name="elite" kills="5" defaults="true"><multipliers><armor value="1.25"/></multipliers>
        <static-modifiers><hp-regeneration value="+7"/></static-modifiers></level></levels>"#;
    let verdicts = |text: &str| xml_verdicts("gae-levels", text, " --engine gae --deny-warnings");
    assert_eq!(verdicts(sound), (true, true));
    for (right, wrong) in [
        ("regeneration", "regen"),
        ("+7", "2.5"),
        ("1.25", "-0.5"),
        ("1.25", "1.9999"),
        ("elite", "Elite"),
        ("true", "1"),
    ] {
        assert_eq!(verdicts(&sound.replace(right, wrong)), (false, false), "{wrong}");
    }
}
