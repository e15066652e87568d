//! The library against the same work written by hand.

use std::hint::black_box;

use levelmod::Rules;

use crate::{race, report};

const POINTS: [(f64, f64); 11] = [
    (0., 0.),
    (10., 9.),
    (20., 24.),
    (30., 43.),
    (40., 59.),
    (50., 69.),
    (60., 76.),
    (70., 80.),
    (80., 84.),
    (90., 86.),
    (100., 88.),
];
/// More than the evaluator holds at once. A shorter table would be remembered, and not computed.
const LEVELS: u32 = 250;
const STATS: [&str; 6] = ["hp", "attack", "armor", "crit", "xp", "toughness"];
const SOLDIER: &str = r#"(
    levels: "1..250",
    inputs: { "vigor": 10 },
    stats: {
        "hp": (base: "100 + 2 * vigor", round: Floor, max: 9999),
        "attack": 14,
        "armor": "0.5 * plating(level)",
        "crit": "min(0.5, 0.05 + sqrt(level) / 40)",
        "xp": "sum_before(floor(50 * level ^ STEEPNESS))",
        "toughness": "round(hp * (100 + armor) / 100)",
    },
    modifiers: [
        (each: "2..", multipliers: { "hp": "+8%" }, statics: { "attack": 2 }),
        (at: "20..", name: "elite", multipliers: { "attack": 1.1 }, statics: { "hp": 500 }),
    ],
)"#;

pub fn run() {
    whole_table(1.7);
    after_setting_an_input(&rules(1.7));
    curve(&rules(1.7));
}

fn rules(steepness: f64) -> Rules {
    let soldier = SOLDIER.replace("STEEPNESS", &steepness.to_string());
    let text = format!(
        r#"(version: 1, curves: {{ "plating": {POINTS:?} }}, entities: {{ "soldier": {soldier} }})"#
    );
    Rules::from_text("bench.ron", &text).unwrap()
}

fn plating(points: &[(f64, f64)], x: f64) -> f64 {
    match points.partition_point(|point| point.0 <= x) {
        0 => points[0].1,
        after if after == points.len() => points[after - 1].1,
        after => {
            let ((x0, y0), (x1, y1)) = (points[after - 1], points[after]);
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        }
    }
}

/// In plain doubles: it does not pay for exact arithmetic's 15 digits, as levelmod does.
fn soldier_by_hand(vigor: f64, steepness: f64, last_level: u32) -> Vec<[f64; 6]> {
    let mut xp = 0.0;
    let row = |level: f64| {
        let (gains, is_elite) = (level - 1.0, level >= 20.0);
        let hp = ((100.0 + 2.0 * vigor) * (1.0 + 0.08 * gains)
            + if is_elite { 500.0 } else { 0.0 })
        .floor()
        .min(9999.0);
        let attack = 14.0 * if is_elite { 1.1 } else { 1.0 } + 2.0 * gains;
        let armor = 0.5 * plating(&POINTS, level);
        let row = [
            hp,
            attack,
            armor,
            (0.05 + level.sqrt() / 40.0).min(0.5),
            xp,
            (hp * (100.0 + armor) / 100.0).round(),
        ];
        xp += (50.0 * level.powf(steepness)).floor();
        row
    };
    (1..=last_level).map(f64::from).map(row).collect()
}

fn whole_table(steepness: f64) {
    const REPEATS: u32 = 800;
    let soldier = rules(steepness).entity("soldier").build().unwrap();
    for (row, by_hand) in
        soldier.table().unwrap().rows().zip(soldier_by_hand(10.0, steepness, LEVELS))
    {
        for (stat, by_hand) in STATS.into_iter().zip(by_hand) {
            // Plain doubles may fall one short under `floor`, and 2 with that in `toughness`.
            let slack = if by_hand.fract() == 0.0 { 2.0 } else { 1e-9 };
            assert!((row.value(soldier.stat(stat).unwrap()).unwrap() - by_hand).abs() <= slack);
        }
    }
    // Recent columns of powers are kept, so only a table with another exponent is a first one.
    let others = (0..16).map(|step| rules(steepness + f64::from(step) / 1e4));
    let soldiers: Vec<_> = others.map(|rules| rules.entity("soldier").build().unwrap()).collect();
    let times = race(
        41,
        [
            &mut || {
                soldiers
                    .iter()
                    .cycle()
                    .take(REPEATS as usize)
                    .for_each(|it| _ = black_box(it.table()))
            },
            &mut || {
                (0..REPEATS).for_each(|_| {
                    _ = black_box(soldier_by_hand(black_box(10.0), steepness, black_box(LEVELS)))
                })
            },
        ],
    );
    let [ours, theirs] = times.map(|time| time / f64::from(REPEATS));
    report(
        &format!("a first table of 6 stats at 250 levels, with level ^ {steepness}"),
        ours,
        "by hand",
        theirs,
    );
}

fn after_setting_an_input(rules: &Rules) {
    const REPEATS: u32 = 200;
    let build = |vigor: u32| rules.entity("soldier").base("vigor", vigor.into()).build().unwrap();
    let mut soldier = build(10);
    let hp = soldier.stat("hp").unwrap();
    let mut set = |vigor: u32| {
        soldier.set_input("vigor", vigor.into()).unwrap();
        soldier.value(hp, 30)
    };
    assert_eq!(set(17), build(17).value(hp, 30));
    let mut set_each = || (0..REPEATS).for_each(|vigor| _ = black_box(set(vigor)));
    let allocations = allocation_counter::measure(&mut set_each).count_total;
    let mut build_each =
        || (0..REPEATS).for_each(|vigor| _ = black_box(build(vigor).value(hp, 30)));
    let times = race(41, [&mut set_each, &mut build_each]);
    let [ours, theirs] = times.map(|time| time / f64::from(REPEATS));
    report("a value after setting an input", ours, "after building the entity anew", theirs);
    println!("  allocations: {allocations}");
}

fn curve(rules: &Rules) {
    let curve = rules.curve("plating").unwrap();
    let states = std::iter::successors(Some(1_u64), |state| Some(state * 48_271 % 2_147_483_647));
    let inputs: Vec<_> =
        states.take(1 << 16).map(|state| state as f64 / 2_147_483_647.0 * 100.0).collect();
    assert!(inputs.iter().all(|&x| (curve.at(x) - plating(&POINTS, x)).abs() < 1e-12));
    let points = POINTS.to_vec();
    let times = race(
        201,
        [&mut || inputs.iter().for_each(|&x| _ = black_box(black_box(&curve).at(x))), &mut || {
            inputs.iter().for_each(|&x| _ = black_box(plating(black_box(&points), x)))
        }],
    );
    let [ours, theirs] = times.map(|time| time / inputs.len() as f64);
    report("a curve look-up", ours, "by hand", theirs);
}
