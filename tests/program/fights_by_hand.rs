//! Holds every combination of a random matchup equal to the same fight, written out with `of`.

use itertools::{Itertools, iproduct};
use levelmod::Rules;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::{Folder, cell, items};
use crate::properties::seeded;

const LAST_LEVEL: i32 = 6;

#[derive(Debug)]
struct Game {
    mights: Vec<i32>,
    powers: Vec<i32>,
    monsters: Vec<Monster>,
    gap: i32,
    formula: String,
}

#[derive(Debug)]
struct Monster {
    hp: &'static str,
    first_level: i32,
    is_undead: bool,
}

fn game() -> impl Strategy<Value = Game> {
    let hp = select(vec!["20 * 1.3 ^ level", "previous(hp, 9) + level", "random(5, 50)", "35"]);
    let monster = (hp, 1..4, any::<bool>()).prop_map(|(hp, first_level, is_undead)| Monster {
        hp,
        first_level,
        is_undead,
    });
    let leaves = [
        "hero.attack",
        "hero.might",
        "gear.power",
        "foe.hp",
        "foe.level",
        "tagged(foe, 'undead')",
        "level",
    ];
    let formula =
        select(leaves.to_vec()).prop_map(String::from).prop_recursive(3, 10, 2, |inner| {
            let forms = [
                "(A + B)",
                "(A - B)",
                "(A * B)",
                "ceil(A / (abs(B) + 1))",
                "if(A > 9, B, 2)",
                "sum_through(A)",
                "previous(A, B)",
            ];
            (select(forms.to_vec()), inner.clone(), inner)
                .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
        });
    (vec(1..30, 1..3), vec(1..9, 1..3), vec(monster, 1..4), -1..2, formula).prop_map(
        |(mights, powers, monsters, gap, formula)| Game { mights, powers, monsters, gap, formula },
    )
}

impl Game {
    /// The rules with one more entity. A weapon makes variants too, for `of` to read.
    fn with(&self, name: &str, rules: &str) -> String {
        let heroes = self.mights.iter().zip(0..).map(|(might, n)| {
            format!(r#""h{n}": (extends: "hero", inputs: {{"might": {might}}}),"#)
        });
        let weapons = self.powers.iter().zip(0..).map(|(power, n)| {
            format!(r#""w{n}": (extends: "weapon", inputs: {{"power": {power}}}),"#)
        });
        let monsters = self.monsters.iter().zip(0..).map(|(Monster { hp, first_level, is_undead }, n)| {
            let tag = if *is_undead { "undead" } else { "beast" };
            format!(r#""m{n}": (extends: "monster", levels: "{first_level}..{LAST_LEVEL}", tags: ["{tag}"], stats: {{"hp": "{hp}"}}),"#)
        });
        format!(
            r#"(version: 1, entities: {{
                "hero": (template: true, stats: {{"attack": "might + level / 3"}}),
                "monster": (template: true), {} {}
                "{name}": (levels: "1..{LAST_LEVEL}", {rules}),
            }}, effects: {{
                "weapon": (template: true, of: ["hero"], statics: {{"attack": "power"}}, final_multipliers: {{"attack": 1.1}}), {}
            }})"#,
            heroes.format(""),
            monsters.format(""),
            weapons.format("")
        )
    }

    fn matchup(&self) -> String {
        let Self { gap, formula, .. } = self;
        let foe = format!(r#"(of: ["monster"], level: "level + {gap}")"#);
        let roles = format!(
            r#""hero": (of: ["hero"], with: ["gear"]), "gear": (of: ["weapon"]), "foe": {foe}"#
        );
        self.with("fight", &format!(r#"roles: {{{roles}}}, stats: {{"x": "{formula}"}}"#))
    }

    fn by_hand(&self, hero: usize, gear: usize, foe: usize) -> String {
        let foe_level = format!("(level + {})", self.gap);
        let formula = (self.formula)
            .replace("hero.attack", &format!("of('w{gear}/h{hero}', attack)"))
            .replace("hero.might", &self.mights[hero].to_string())
            .replace("gear.power", &self.powers[gear].to_string())
            .replace("foe.hp", &format!("of('m{foe}', hp, {foe_level})"))
            .replace("foe.level", &foe_level)
            .replace("tagged(foe, 'undead')", if self.monsters[foe].is_undead { "1" } else { "0" });
        self.with("by hand", &format!(r#"stats: {{"x": "{formula}"}}"#))
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_combination_is_the_fight_written_out_by_hand(game in game()) {
        let folder = Folder::with(&[("a.ron", &game.matchup())]);
        let table = folder.run("eval a.ron --entity fight --format json").json();
        let rules = Rules::from_text("a.ron", &game.matchup()).unwrap();

        let mut rows = Vec::new();
        for (hero, gear, foe) in iproduct!(0..game.mights.len(), 0..game.powers.len(), 0..game.monsters.len()) {
            let name = format!("fight/h{hero}/w{gear}/m{foe}");
            let combination = rules.entity(&name).build().unwrap();
            let by_hand = Rules::from_text("b.ron", &game.by_hand(hero, gear, foe)).unwrap();
            let by_hand = by_hand.entity("by hand").build().unwrap();
            for level in 1..=LAST_LEVEL {
                let has_row = (game.monsters[foe].first_level..=LAST_LEVEL).contains(&(level + game.gap));
                let expected = by_hand.value(by_hand.stat("x").unwrap(), level).filter(|_| has_row);
                prop_assert_eq!(combination.levels().contains(&level.into()), has_row);
                prop_assert_eq!(combination.value(combination.stat("x").unwrap(), level), expected);
                prop_assert_eq!(cell(&table, &name, level.into(), "x"), expected, "{} {}", name, level);
                rows.extend(expected.map(|value| (name.clone(), f64::from(level), value)));
            }
        }

        rows.sort_by(|a, b| b.2.total_cmp(&a.2));
        rows.truncate(5);
        let sorted = folder.run(&format!("eval a.ron --entity fight --sort x:desc --limit {} --format json", rows.len())).json();
        let mut found = Vec::new();
        for entity in items(&sorted["entities"]) {
            for row in items(&entity["levels"]) {
                let name = entity["name"].as_str().unwrap().to_owned();
                found.push((name, row["level"].as_f64().unwrap(), row["stats"]["x"].as_f64().unwrap()));
            }
        }
        prop_assert_eq!(found, rows);
    }
}
