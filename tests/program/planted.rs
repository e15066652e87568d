//! Plants inputs in random rules, turns the values that they give into expectations, and has
//! `solve` find its way back from other inputs.

use itertools::Itertools;
use levelmod::{Entity, Rules};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::Folder;
use crate::properties::seeded;

/// Each has an input `A`, and some read the stat `P` before them. `size` is the entity's own.
const FORMULAS: [&str; 12] = [
    "size * A * level + P / 4",
    "floor(A * size * level ^ 1.5)",
    "size * 20 * (1 + A / 100) ^ (level - 1)",
    "ceil(40 * size * level ^ (A / 10))",
    "min(P + A * level, 30 * A)",
    "max(P - A * size, level * A / 4)",
    "if(level < A, P, 1.5 * P + A)",
    "round(P * 100 / (100 + A * level), 1)",
    "sum_through(floor(A * level + size))",
    "clamp(A * level, 15, 400) + P / 10",
    "ceil(10 * P / (A + level))",
    "P + floor(level / 4) * A",
];

#[derive(Debug)]
struct Game {
    inputs: Vec<Input>,
    sizes: Vec<u8>,
    /// The levels at which every stat is held to its value.
    levels: Vec<u8>,
}

#[derive(Debug)]
struct Input {
    formula: &'static str,
    planted: f64,
    start: f64,
    is_whole: bool,
    /// How far its stat may be off, as a share. With 0, it must be equal.
    slack: f64,
}

fn game() -> impl Strategy<Value = Game> {
    let input = (
        select(&FORMULAS[..]),
        100..2000_i32,
        1..=20_i32,
        any::<bool>(),
        select(&[0.0, 0.0, 0.01, 0.05][..]),
    );
    let input = input.prop_map(|(formula, hundredths, start, is_whole, slack)| {
        let planted =
            if is_whole { f64::from(hundredths / 100) } else { f64::from(hundredths) / 100.0 };
        Input { formula, planted, start: start.into(), is_whole, slack }
    });
    // Most are small, since a dozen inputs take ten times as long as five.
    let inputs = prop_oneof![4 => vec(input.clone(), 1..=5), 1 => vec(input, 6..=12)];
    (inputs, vec(1..9_u8, 1..3), vec(1..=20_u8, 1..4)).prop_map(|(inputs, sizes, levels)| Game {
        inputs,
        sizes,
        levels,
    })
}

impl Game {
    fn text(&self, values: &[f64], expect: &str) -> String {
        let inputs =
            values.iter().zip(0..).map(|(value, n)| format!(r#""k{n}": {value}"#)).join(", ");
        let stat = |(input, n): (&Input, i32)| {
            let before = if n == 0 { "level".into() } else { format!("s{}", n - 1) };
            format!(
                r#""s{n}": "{}""#,
                input.formula.replace('A', &format!("k{n}")).replace('P', &before)
            )
        };
        let stats = self.inputs.iter().zip(0..).map(stat).join(", ");
        let entities =
            self.sizes.iter().zip(0..).map(|(size, n)| {
                format!(r#""e{n}": (extends: "all", inputs: {{"size": {size}}})"#)
            });
        format!(
            r#"(version: 1, inputs: {{{inputs}}}, expect: [{expect}],
                entities: {{"all": (template: true, levels: "1..20", stats: {{{stats}}}), {}}})"#,
            entities.format(", ")
        )
    }

    /// Each entity, level and stat, with its value under these inputs.
    fn cells(&self, values: &[f64]) -> Vec<(usize, u8, usize, f64)> {
        let rules = Rules::from_text("a.ron", &self.text(values, "")).unwrap();
        let entities: Vec<Entity> =
            rules.entities().map(|name| rules.entity(name).build().unwrap()).collect();
        let cells = itertools::iproduct!(0..entities.len(), &self.levels, 0..self.inputs.len());
        let value = |entity: &Entity, level: u8, stat| {
            entity.value(entity.stat(&format!("s{stat}")).unwrap(), level).unwrap()
        };
        cells
            .map(|(entity, &level, stat)| {
                (entity, level, stat, value(&entities[entity], level, stat))
            })
            .collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(100) })]

    #[test]
    fn planted_inputs_are_found_again(game in game()) {
        let wanted = game.cells(&Vec::from_iter(game.inputs.iter().map(|input| input.planted)));
        let expectation = |&(entity, level, stat, value): &(usize, u8, usize, f64)| {
            let that = match game.inputs[stat].slack {
                0.0 => format!("s{stat} == {value}"),
                slack => format!("s{stat} >= {} and not s{stat} > {}", value * (1.0 - slack), value * (1.0 + slack)),
            };
            format!(r#"(entity: "e{entity}", levels: "{level}", that: "{that}")"#)
        };
        let starts = Vec::from_iter(game.inputs.iter().map(|input| input.start));
        let text = game.text(&starts, &wanted.iter().map(expectation).join(",\n"));
        let range = |(input, n): (&Input, i32)| format!("--for k{n}=1..20{}", if input.is_whole { ":1" } else { "" });
        let command = format!("solve a.ron --format json {}", game.inputs.iter().zip(0..).map(range).join(" "));
        let run = Folder::with(&[("a.ron", &text)]).run(&command);
        prop_assert_eq!(run.status, 0, "{}\n{}\n{}", command, text, run.stderr);

        let found = Vec::from_iter(run.json()["inputs"].as_object().unwrap().values().map(|it| it.as_f64().unwrap()));
        for ((.., stat, wanted), (.., value)) in wanted.into_iter().zip(game.cells(&found)) {
            prop_assert!((value - wanted).abs() <= wanted * (game.inputs[stat].slack + 1e-6), "{value} for {wanted}");
        }
    }
}
