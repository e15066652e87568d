//! Six inputs under ten expectations on 200 entities, beside SciPy's differential evolution.

use crate::bench::Bench;
use crate::{race, report};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/python/evolve.py");

const RULES: &str = r#"Rules(
    version: 1,
    inputs: {
        "growth": 1.1, "armor_k": 40, "attack_gain": 1, "xp_power": 2.4, "xp_scale": 30, "gold_rate": 2,
    },
    sheets: [(file: "monsters.csv", name: "Name", extends: "monster")],
    entities: {
        "monster": (
            template: true,
            levels: "1..50",
            stats: {
                "hp": "floor(base_hp * growth ^ (level - 1))",
                "attack": "12 + attack_gain * level",
                "hits": "ceil(hp / (attack * armor_k / (armor_k + plating + level / 2)))",
                "xp": "floor(hp / 4) + level",
                "kills": "ceil(xp_scale * level ^ xp_power / xp)",
                "gold": "min(round(gold_rate * hp / 10), 900)",
            },
        ),
    },
    expect: [
        (entity: "monster", that: "hits >= 2"),
        (entity: "monster", that: "hits <= 14"),
        (entity: "monster", levels: "50", that: "hits >= 6"),
        (entity: "monster", levels: "50", that: "hp >= 550"),
        (entity: "monster", that: "kills <= 150"),
        (entity: "monster", levels: "1", that: "kills >= 3 and kills <= 7"),
        (entity: "monster", levels: "50", that: "kills >= 28"),
        (entity: "monster", that: "gold >= 3"),
        (entity: "monster", that: "gold < 130 or hits > 12"),
        (entity: "monster", that: "gold <= 4 * xp"),
    ],
)"#;

const RANGES: &str = "--for growth=1..1.2 --for armor_k=10..300 --for attack_gain=0..10 \
    --for xp_power=1..3 --for xp_scale=5..200 --for gold_rate=0.1..5";

pub fn write_game(bench: &Bench) {
    let row = |n: u32| format!("monster {n},{},{}\n", 40 + n * 37 % 31, n * 7 % 23);
    bench.write(
        "monsters.csv",
        format!("Name,Base HP,Plating\n{}", String::from_iter((0..200).map(row))),
    );
    bench.write("game.ron", RULES);
}

pub fn run(bench: &Bench) {
    write_game(bench);
    let (solve, mut seed) = (format!("solve game.ron {RANGES}"), 0);
    let mut evolve = || {
        seed += 1;
        bench.call("python3", &format!("{SCRIPT} {seed}"));
    };
    let [ours, theirs] = race(11, [&mut || bench.levelmod(&solve), &mut evolve]);
    report("solve, 6 inputs under 10 expectations on 200 entities", ours, "SciPy", theirs);
}
