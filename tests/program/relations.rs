//! Plants the mistakes that lie across a table's columns and entities, and holds sound tables to silence.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{Folder, findings};
use crate::properties::seeded;

fn checked(header: &str, rows: &[Vec<f64>], name: impl Fn(usize) -> String) -> Vec<String> {
    let line = |(index, row): (usize, &Vec<f64>)| {
        format!("{}{}\n", name(index), Vec::from_iter(row.iter().map(f64::to_string)).join(","))
    };
    let table = format!("{header}\n{}", String::from_iter(rows.iter().enumerate().map(line)));
    let mut found = findings(&Folder::with(&[("m.csv", &table)]).json("check m.csv"));
    found.retain(|it| !it.starts_with("far-from-peers"));
    found
}

const SHOP: &str = "Name,Cost,Value,Min Damage,Max Damage,Common,Rare,Epic,Crit";

fn item(row: usize, (cost, damage, spread, rare): (u32, u32, u32, u32)) -> Vec<f64> {
    let (row, cost, damage, rare) =
        (row as f64, f64::from(cost), f64::from(damage), f64::from(rare));
    let (cost, damage, epic) = (4.0 * (cost + row), damage + row, 1.0 + row);
    let crit = (5.0 + (row * 7.0) % 11.0) / 100.0;
    vec![
        cost,
        cost / 4.0,
        damage,
        damage + f64::from(spread),
        100.0 - rare - epic,
        rare,
        epic,
        crit,
    ]
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_row_that_breaks_a_relation_is_marked(
        items in vec((20..90_u32, 10..60_u32, 5..40_u32, 5..40_u32), 10..16),
        row in 0..10_usize,
    ) {
        let sound = Vec::from_iter(items.into_iter().enumerate().map(|(row, it)| item(row, it)));
        let found = |rows: &[Vec<f64>]| checked(SHOP, rows, |row| format!("item{row},"));
        prop_assert_eq!(found(&sound), [""; 0]);
        for (column, value, expected) in [
            (1, sound[row][1] * 2.0, "broken-pattern C"),
            (3, sound[row][2] - 1.0, "broken-pattern E"),
            (5, sound[row][5] + 3.0, "broken-pattern H"),
            (7, (sound[row][7] * 100.0).round(), "odd-entry I"),
        ] {
            let mut rows = sound.clone();
            rows[row][column] = value;
            prop_assert_eq!(found(&rows), [format!("{expected}{}", row + 2)]);
        }
    }

    #[test]
    fn an_entity_that_is_unlike_its_peers_is_marked(growths in vec(vec(3..9_u32, 3), 6), odd in 1..6_usize, level in 2..8_usize) {
        let cell = |row: usize, stat: usize| (40 + 3 * (row / 9) + row % 9 * growths[row / 9][stat] as usize) as f64;
        let sound = Vec::from_iter((0..54).map(|row| vec![(1 + row % 9) as f64, cell(row, 0), cell(row, 1), cell(row, 2)]));
        let found = |rows: &[Vec<f64>]| checked("Name,Level,A,B,C", rows, |row| format!("unit{},", row / 9));
        prop_assert_eq!(found(&sound), [""; 0]);
        let marks = |rows: &[Vec<f64>], code: &str, row: usize| found(rows).contains(&format!("{code} C{}", 9 * odd + row + 2));

        let mut rows = sound.clone();
        rows[9 * odd + level][1] -= 1.0;
        prop_assert!(marks(&rows, "broken-pattern", level), "a short step");
        let mut rows = sound.clone();
        (0..9).for_each(|row| rows[9 * odd + row][1] = (40 + row * row) as f64);
        prop_assert!(marks(&rows, "broken-pattern", 4), "another shape");
        let mut rows = sound.clone();
        rows[9 * odd + 6..9 * odd + 9].clone_from_slice(&sound[6..9]);
        prop_assert!(marks(&rows, "pasted-rows", 6), "pasted rows");
    }

    #[test]
    fn a_digit_too_many_in_a_grid_is_marked(row in 0..8_u32, column in 1..8_u32) {
        let grid = |slip: u32| {
            let cell = |x: u32, y: u32| (100 + 40 * x) * (20 - y) * if (x, y) == (column, row) { slip } else { 1 };
            let rows = (0..8).map(|y| format!("({y}, {:?}),", Vec::from_iter((0..8).map(|x| cell(x, y)))));
            let rules = format!(r#"(version: 1, grids: {{"g": (columns: [0, 1, 2, 3, 4, 5, 6, 7], rows: [{}])}},
                entities: {{"e": (levels: "1", stats: {{"x": "g(0, 0)"}})}})"#, String::from_iter(rows));
            findings(&Folder::with(&[("g.ron", &rules)]).json("check g.ron"))
        };
        prop_assert_eq!([grid(1), grid(10)], [vec![], vec!["odd-entry".to_owned()]]);
    }
}

#[test]
fn a_tag_that_is_one_slip_from_a_commoner_one_is_marked() {
    let rules = r#"(version: 1, sheets: [(file: "m.csv", name: "Name", tags: ["{Kind}"])])"#;
    for (word, expected) in [
        ("Raer", &["look-alike B4"][..]),
        ("Rarre", &["look-alike B4"]),
        ("Bare", &[]),
        ("Rare2", &[]),
    ] {
        let table = format!("Name,Kind,HP\na,Rare,1\nb,Rare,2\nc,{word},3\n");
        assert_eq!(
            findings(&Folder::with(&[("g.ron", rules), ("m.csv", &table)]).json("check g.ron")),
            expected
        );
    }
}

#[test]
fn fit_names_the_rows_that_are_one_step_short() {
    let rows = [0, 5, 10, 15, 20, 25, 30, 35, 39, 44]
        .iter()
        .zip(1..)
        .map(|(xp, level)| format!("{level},{xp}\n"));
    let report = Folder::with(&[("m.csv", &format!("Level,XP\n{}", String::from_iter(rows)))])
        .json("fit m.csv --x Level --y XP");
    assert_eq!(report["fits"][0]["formula"], "5 * level - 5");
    assert_eq!(report["fits"][0]["outliers"], serde_json::json!([9, 10]));
}

#[test]
fn the_likeliest_suspicion_comes_first() {
    let costs = [40, 52, 60, 72, 88, 96, 104, 120];
    let row = |(index, cost): (usize, &u32)| {
        let (value, range) = (
            if index == 7 { 60 } else { cost / 4 },
            if index == 0 { 900 } else { 10 + index * 5 % 8 },
        );
        format!("item{index},{range},{cost},{value}\n")
    };
    let table =
        format!("Name,Range,Cost,Value\n{}", String::from_iter(costs.iter().enumerate().map(row)));
    let run = Folder::with(&[("m.csv", &table)]).run("check m.csv").succeeds();
    let [ratio, far] =
        ["note[broken-pattern]", "note[far-from-peers]"].map(|it| run.stdout.find(it).unwrap());
    assert!(ratio < far, "{}", run.stdout);
}

#[test]
fn a_heading_that_stands_over_numbers_and_over_words_is_no_error() {
    let table = "Level,Chance,Chance\n1,<b>half</b>,0.5\n2,<b>most</b>,0.7\n3,<b>all</b>,0.9\n";
    Folder::with(&[("m.csv", table)]).run("check m.csv").succeeds();
}

#[test]
fn a_slip_in_a_tag_of_several_words_is_marked() {
    let rules = r#"(version: 1, sheets: [(file: "m.csv", name: "Name", tags: ["{Kind}"])])"#;
    for (tag, count) in [("Iron Gaint II", 1), ("Iron Giant I", 0)] {
        let table = format!("Name,Kind,HP\na,Iron Giant II,1\nb,Iron Giant II,2\nc,{tag},3\n");
        let folder = Folder::with(&[("g.ron", rules), ("m.csv", &table)]);
        assert_eq!(findings(&folder.json("check g.ron")).len(), count);
    }
}
