//! Any bytes, as a CSV file whose rows are entities, levels, effects and inputs.

#![no_main]

const ENTRIES: [&str; 4] = [
    r#"name: "Name", extends: "monster", tags: ["{Zone}"], blank: ["-"]"#,
    r#"name: "Name", level: "Level", extends: "{Zone}", skip: 1"#,
    r#"name: "Name", rows: Effects, extends: "gear", range: "A1:D""#,
    r#"name: "Name", rows: Inputs, value: "HP", decimal: ",""#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for entry in ENTRIES {
        let rules = format!(
            r#"(version: 1, sheets: [(file: "a.csv", {entry})],
                entities: {{"monster": (template: true, levels: "1..3", stats: {{"hp": 1, "armor": "bulk * level"}})}},
                effects: {{"gear": (template: true, statics: {{"armor": "bulk"}})}})"#
        );
        levelmod_fuzz::exercise(
            levelmod::Loader::new().bytes("a.csv", bytes).text("a.ron", &rules),
        );
    }
});
