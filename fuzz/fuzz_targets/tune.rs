//! Requests to `tune`: on each line, a route, a space and a body.

#![no_main]

const RULES: &str = r#"(version: 1, inputs: {"k": 2, "cap": 3, "twice": "2 * k"},
    curves: {"c": [(1, 2), (5, 9)]},
    entities: {
        "base": (template: true, levels: "1..cap", inputs: {"size": 10}, stats: {"hp": "size * c(level) / k"}),
        "a": (extends: "base", stats: {"luck": "random(0, twice)"}),
        "b": (extends: "base", inputs: {"size": 50}),
        "fight": (roles: {"x": (of: ["base"]), "y": (of: ["base"])}, stats: {"odds": "x.hp / y.hp"}),
    },
    expect: [(entity: "a", that: "hp >= 10")])"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    levelmod::ask_as_a_page(RULES, text.lines().take(3).filter_map(|line| line.split_once(' ')));
});
