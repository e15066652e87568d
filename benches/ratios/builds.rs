//! The best builds, beside NumPy over all of them.

use crate::bench::Bench;
use crate::{race, report};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/python/best_builds.py");

const RULES: &str = r#"Rules(
    version: 1,
    sheets: [(file: "gear.csv", rows: Effects, name: "Name", extends: "gear")],
    entities: {
        "hero": (
            levels: "1..1",
            stats: { "attack": 100, "crit": 0.05, "speed": 1, "dps": "attack * (1 + crit) * speed" },
        ),
        "build": (roles: { "who": (of: ["hero"], with: [WORN]), ROLES }, stats: { "dps": "who.dps" }),
    },
    effects: { "gear": (template: true, statics: { "attack": "might", "crit": "luck", "speed": "haste" }) },
)"#;

const BEST: &str = "eval game.ron --entity build --sort dps:desc --limit 20 -o ours.csv --force";

pub fn run(bench: &Bench) {
    write_game(bench, 7, 10);
    let numpy = format!("{SCRIPT} theirs.txt");
    let [ours, theirs] =
        race(11, [&mut || bench.levelmod(BEST), &mut || bench.call("python3", &numpy)]);
    let (table, names) = (bench.read("ours.csv"), bench.read("theirs.txt"));
    assert!(table.lines().skip(1).filter_map(|row| row.split(',').next()).eq(names.lines()));
    report("the best 20 builds of 7 slots × 10 items", ours, "NumPy", theirs);
    bench.report_memory(BEST);

    for (slots, items) in [(10, 12), (12, 20)] {
        write_game(bench, slots, items);
        let [ours] = race(3, [&mut || bench.levelmod(BEST)]);
        report(&format!("of {slots} slots × {items} items"), ours, "NumPy for the 7", theirs);
        bench.report_memory(BEST);
    }
}

/// Each item adds to all three stats, by amounts that have nothing to do with each other.
fn write_game(bench: &Bench, slots: u32, items: u32) {
    let mut state = 1_u64;
    let mut draw = |most: f64| {
        state = state * 48_271 % 2_147_483_647;
        (state % 10_000) as f64 * most / 10_000.0
    };
    let (mut sheet, mut worn, mut roles) =
        (String::from("Name,Slot,Might,Luck,Haste\n"), String::new(), String::new());
    for slot in 0..slots {
        worn += &format!(r#""slot{slot}", "#);
        roles += &format!(r#""slot{slot}": (of: ["item{slot}_*"]), "#);
        for item in 0..items {
            let (might, luck, haste) = (draw(20.0), draw(0.2), draw(0.2));
            sheet += &format!("item{slot}_{item},slot{slot},{might:.3},{luck:.5},{haste:.5}\n");
        }
    }
    bench.write("gear.csv", sheet);
    bench.write("game.ron", RULES.replace("WORN", &worn).replace("ROLES", &roles));
}
