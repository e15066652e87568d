//! The worst fights among 20 million, beside the same sum in NumPy.

use crate::bench::Bench;
use crate::{race, report};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/python/worst_fights.py");

const RULES: &str = r#"Rules(
    version: 1,
    inputs: { "armor_k": 100 },
    sheets: [
        (file: "classes.csv", name: "Name", extends: "hero"),
        (file: "weapons.csv", rows: Effects, name: "Name", extends: "weapon"),
        (file: "monsters.csv", name: "Name", extends: "monster"),
    ],
    functions: { "blow(attack, armor)": "attack * armor_k / (armor_k + armor)" },
    entities: {
        "hero": (template: true, levels: "1..100", stats: { "attack": "might + 2 * level" }),
        "monster": (
            template: true,
            levels: "1..100",
            stats: { "hp": "base_hp * growth ^ (level - 1)", "armor": "plating + level / 2" },
        ),
        "fight": (
            inputs: { "gap": 0 },
            roles: {
                "hero": (of: ["hero"], with: ["gear"]),
                "gear": (of: ["weapon"]),
                "foe": (of: ["monster"], level: "level + gap"),
            },
            stats: { "hits": "ceil(foe.hp / blow(hero.attack, foe.armor))" },
        ),
    },
    effects: { "weapon": (template: true, statics: { "attack": "power" }) },
)"#;

pub fn run(bench: &Bench) {
    let sheet = |name: &str, header: &str, count: u32, row: fn(u32) -> String| {
        bench
            .write(name, format!("{header}\n{}\n", Vec::from_iter((0..count).map(row)).join("\n")));
    };
    sheet("classes.csv", "Name,Might", 5, |n| format!("class {n},{}", 8 + n * 3 % 5 * 2));
    sheet("weapons.csv", "Name,Power", 40, weapon);
    sheet("monsters.csv", "Name,Base HP,Growth,Plating", 1000, monster);
    bench.write("game.ron", RULES);

    let worst = "eval game.ron --entity fight --sort hits:desc --limit 20 -o ours.csv";
    let numpy = format!("{SCRIPT} theirs.csv");
    let [ours, theirs] =
        race(21, [&mut || bench.levelmod(worst), &mut || bench.call("python3", &numpy)]);
    assert_eq!(bench.read("ours.csv"), bench.read("theirs.csv"));
    report("the worst 20 of 5 × 40 × 1,000 × 100 fights", ours, "NumPy", theirs);
    bench.report_memory(worst);

    let [check, again] =
        race(5, [&mut || bench.levelmod("check game.ron"), &mut || bench.levelmod(worst)]);
    report("check of the same", check, "the worst 20", again);

    let kinds = Vec::from_iter((0..KINDS).map(|kind| format!("kind {kind}")));
    sheet("versus.csv", &format!(",{}", kinds.join(",")), KINDS, |row| {
        let cells = (0..KINDS)
            .map(|column| ["1", "0.5", "1", "2"][(row * 5 + column * column) as usize % 4]);
        format!("kind {row},{}", Vec::from_iter(cells).join(","))
    });
    sheet("weapons.csv", "Name,Power,Edge", 40, |n| {
        format!("{},kind {}", weapon(n), n * 7 % KINDS)
    });
    sheet("monsters.csv", "Name,Base HP,Growth,Plating,Element", 1000, |n| {
        format!("{},kind {}", monster(n), n * 11 % KINDS)
    });
    let with_grid =
        RULES.replace("functions:", r#"grids: { "versus": (file: "versus.csv") }, functions:"#);
    bench.write(
        "game.ron",
        with_grid
            .replace("blow(hero.attack,", "blow(hero.attack * versus(foe.element, gear.edge),"),
    );
    let numpy = format!("{numpy} versus.csv");
    let [ours, theirs] =
        race(21, [&mut || bench.levelmod(worst), &mut || bench.call("python3", &numpy)]);
    assert_eq!(bench.read("ours.csv"), bench.read("theirs.csv"));
    report("the same, with a grid of 18 × 18 elements", ours, "NumPy", theirs);
}

const KINDS: u32 = 18;

fn weapon(n: u32) -> String {
    format!("weapon {n},{}", 3 + n * 17 % 40)
}

fn monster(n: u32) -> String {
    format!("monster {n},{},1.0{},{}", 20 + n * 37 % 211, 30 + n * 13 % 41, n * 7 % 53)
}
