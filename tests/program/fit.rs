//! `fit`, on tables whose formulas are known.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::common::{Folder, items, project};

fn sheet(values: impl IntoIterator<Item = (f64, f64)>) -> Folder {
    let rows = values.into_iter().map(|(level, value)| format!("{level},{value}\n")).join("");
    Folder::with(&[("t.csv", &format!("Level,XP\n{rows}"))])
}

fn table(levels: u8, value: impl Fn(f64) -> f64) -> Folder {
    sheet((1..=levels).map(f64::from).map(|level| (level, value(level))))
}

fn best(folder: &Folder) -> Value {
    folder.json("fit t.csv --x Level --y XP")["fits"][0].take()
}

#[test]
fn the_authors_formula_is_recovered() {
    type Formula = fn(f64) -> f64;
    let cases: [(&str, Formula); _] = [
        ("floor(0.8 * level ^ 3)", |l| (4.0 * l.powi(3) / 5.0).floor()),
        ("12 * level + 88", |l| 100.0 + 12.0 * (l - 1.0)),
        ("round(50 * level ^ 1.5)", |l| (50.0 * l.powf(1.5)).round()),
        ("25 * level ^ 2 - 25 * level", |l| 25.0 * l * (l - 1.0)),
        ("floor(100 * 1.15 ^ (level - 1))", |l| (100.0 * 1.15_f64.powf(l - 1.0) + 1e-9).floor()),
        ("3 * 0.9 ^ level + 0.5", |l| 3.0 * 0.9_f64.powf(l) + 0.5),
        ("round((42 * level ^ 2.2) / 10) * 10", |l| (4.2 * l.powf(2.2)).round() * 10.0),
        ("7", |_| 7.0),
    ];
    for (formula, value) in cases {
        let best = best(&table(40, value));
        assert_eq!((&best["formula"], &best["outliers"]), (&json!(formula), &json!([])));
        assert!(best["worst_error"].as_f64().unwrap() < 1e-12, "{best}");
    }
}

#[test]
fn typos_are_named_and_do_not_bend_the_fit() {
    let folder = table(30, |level| match (level as u8, (20.0 * level.powf(2.5)).round()) {
        (1, value) => 10.0 * value,
        (12, value) => (value / 10.0).floor(),
        (30, value) => value + 270.0,
        (_, value) => value,
    });
    let best = best(&folder);
    assert_eq!(
        (&best["formula"], &best["outliers"]),
        (&json!("round(20 * level ^ 2.5)"), &json!([1, 12, 30]))
    );
    folder.run("fit t.csv --x level --y xp --plot").succeeds().says("t.csv B13").says("formula");
}

#[test]
fn a_rough_power_law_is_no_polynomial() {
    let wobble = |level: f64| 1.0 + 0.02 * (level * 12.9898).sin();
    let best = best(&table(50, |level| (35.0 * level.powf(1.7) * wobble(level)).round()));
    assert!((best["parameters"]["power"].as_f64().unwrap() - 1.7).abs() < 0.01, "{best}");
    assert_eq!(
        (best["parameters"].as_object().unwrap().len(), items(&best["outliers"]).len()),
        (2, 0)
    );
    assert!(best["worst_error"].as_f64().unwrap() < 0.03);
}

#[test]
fn a_formula_can_be_pasted_and_is_as_good_as_it_says() {
    let rules = project("rules/known/runescape.ron");
    let folder = Folder::empty();
    let fits = folder
        .run_with(&["fit", &rules, "--levels", "2..99", "--format", "json"])
        .succeeds()
        .json();
    let skill = levelmod::Rules::from_path(&rules).unwrap().entity("skill").build().unwrap();
    assert!(!items(&fits["fits"]).is_empty());
    for fit in items(&fits["fits"]) {
        let text =
            format!(r#"(version: 1, entities: {{"a": (stats: {{"total": {}}})}})"#, fit["formula"]);
        let pasted =
            levelmod::Rules::from_text("a.ron", &text).unwrap().entity("a").build().unwrap();
        let total = |entity: &levelmod::Entity, level| {
            entity.value(entity.stat("total").unwrap(), level).unwrap()
        };
        let levels = (2..=99).filter(|&level| !items(&fit["outliers"]).contains(&json!(level)));
        let worst = levels
            .map(|level| (total(&pasted, level) / total(&skill, level) - 1.0).abs())
            .fold(0.0, f64::max);
        assert!((worst - fit["worst_error"].as_f64().unwrap()).abs() < 1e-9, "{fit}");
    }
}

#[test]
fn an_own_formula_gets_plain_least_squares() {
    // The means are 1.5 and 4, so the slope is 12 / 4 and the line passes through them.
    let folder = sheet([(2.5, 6.0), (0.5, 0.0), (2.5, 8.0), (0.5, 2.0)]);
    let fit = folder.json("fit t.csv --x Level --y XP --formula a*level+b")["fits"][0].take();
    assert_eq!(fit["parameters"], json!({"a": 3, "b": -0.5}));

    for (arguments, words) in [
        ("--formula a*x+b", "lacks `level`"),
        ("--formula a*level --start b=1", "no name `b`"),
        ("--formula a+b*level+c*level^2", "has 2 levels"),
        ("--formula a*lg(level)", "no function"),
        ("--formula a/(level-level)", "no value"),
    ] {
        folder.run(&format!("fit t.csv --x Level --y XP {arguments}")).exits(2).says(words);
    }
    folder.run("fit t.csv --x Level --y Gold").exits(2).says("no column `Gold`");
}

#[test]
fn a_row_that_is_one_off_does_not_hide_the_formula() {
    let slip = |level: f64| f64::from(level == 9.0);
    let best = best(&table(20, |level| (100.0 * level.powf(1.5)).round() + slip(level)));
    assert_eq!(
        (&best["formula"], &best["outliers"]),
        (&json!("round(100 * level ^ 1.5)"), &json!([9]))
    );
}

#[test]
fn an_own_formula_may_round() {
    let folder = table(20, |level| (37.0 * level.powf(1.6)).floor());
    let fit = folder.json("fit t.csv --x Level --y XP --formula floor(a*level^b)");
    assert_eq!(fit["fits"][0]["formula"], "floor(37 * level ^ 1.6)");
}
