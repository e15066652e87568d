//! Exported formulas in C#, beside the same rules written by hand.

use crate::bench::Bench;
use crate::report;

const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/Worn.cs");

const RULES: &str = r#"Rules(
    version: 1,
    entities: {
        "hero": (
            levels: "1..30",
            inputs: { "might": 12 },
            stats: { "attack": (base: "10 + 2 * might", round: Floor) },
            modifiers: [(each: "2..", multipliers: { "attack": "+15%" }), (at: "20..", statics: { "attack": 6 })],
        ),
    },
    effects: {
        "sword": (statics: { "attack": 20 }),
        "ruby": (multipliers: { "attack": "+25%" }),
        "zeal": (statics: { "attack": 45 }),
        "gloves": (multipliers: { "attack": "+10%" }, statics: { "attack": 3 }),
        "fury": (final_multipliers: { "attack": 1.15 }),
    },
)"#;

pub fn run(bench: &Bench) {
    bench.write("game.ron", RULES);
    bench.levelmod("export game.ron --formulas -o Balance.cs");
    bench.call("mcs", &format!("-optimize -out:worn.exe {PROGRAM} Balance.cs"));
    bench.call("mono", "worn.exe");
    let times = Vec::from_iter(bench.read("times").split(' ').map(|it| it.parse().unwrap()));
    report("a value with five effects, in exported C#", times[0], "by hand", times[1]);
}
