//! Any text, as a base and as the amount of a modifier.

#![no_main]

libfuzzer_sys::fuzz_target!(|formula: &str| {
    let rules = format!(
        r#"(version: 1, functions: {{"f(x)": "x * b"}}, curves: {{"c": [(1, 2), (5, 9)]}}, entities: {{
            "e": (inputs: {{"i": "random(1, 2)"}}, stats: {{"a": {formula:?}, "b": "level - 3", "d": 5}},
                modifiers: [(each: "2..", statics: {{"d": {formula:?}}})]),
            "o": (levels: "0..4", stats: {{"a": "previous(a, 1) * 2"}}),
        }}, expect: [(entity: "e", that: {formula:?})])"#
    );
    levelmod_fuzz::exercise(levelmod::Loader::new().text("a.ron", &rules));
});
