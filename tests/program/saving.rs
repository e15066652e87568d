//! An edit is proven on the files as they would be saved, and is saved whole or not at all.

use std::collections::BTreeSet;
use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use rust_xlsxwriter::{Formula, Workbook};

use crate::common::{Folder, cell, items, project};
use crate::properties::seeded;

const FAMILY: &str = r#"Rules(version: 1,
    entities: {
        "beast": (template: true, levels: "1", inputs: {"size": 2}, stats: {"hp": "10 * size"}),
        "fox": (extends: "beast"),
        "bear": (extends: "beast", inputs: {"size": 9}),
    },
    effects: {"charm": (inputs: {"size": 3}, statics: {"hp": "size"})},
)"#;

#[test]
fn a_name_means_the_one_definition_that_the_goals_read() {
    let column = "Name,HP\nimp,15\norc,45\ntroll,45\n";
    for (call, status, saved) in [
        ("--entity orc --that hp>=70", 0, "Name,HP\nimp,15\norc,70\ntroll,45\n"),
        ("--entity orc --entity troll --that hp>=70", 0, "Name,HP\nimp,15\norc,70\ntroll,70\n"),
        ("--that hp>=70", 2, column),
    ] {
        let folder = Folder::with(&[("a.csv", column)]);
        let run = folder.run(&format!("solve a.csv --for hp=1..99:1 --write {call}")).exits(status);
        assert_eq!(folder.read("a.csv"), saved);
        if status == 2 {
            run.says("`imp.hp` is 15 at a.csv").says("`troll.hp` is 45");
        }
    }
}

#[test]
fn a_childs_own_number_and_an_effects_stay() {
    let folder = Folder::with(&[("a.ron", FAMILY)]);
    let call = "solve a.ron --for beast.size=1..20:1 --that hp>=60 --write";
    // The charm's size takes the place of its wearer's.
    folder.run(&format!("{call} --with charm")).exits(1).says("no goal depends on `beast.size`");
    folder.run(call).succeeds();
    assert_eq!(folder.read("a.ron"), FAMILY.replace(r#""size": 2"#, r#""size": 6"#));
}

#[test]
fn a_number_that_no_goal_reads_stays() {
    let rules = r#"(version: 1, entities: {
        "cart": (levels: "1", stats: {"load": 4}), "mule": (levels: "1", stats: {"pace": 2})})"#;
    let folder = Folder::with(&[("a.ron", rules)]);
    let call = "solve a.ron --entity cart --for load=1..9:1 --for pace=5..9 --that load>5 --write";
    folder.run(call).succeeds().says("no goal depends on `pace`");
    assert_eq!(folder.read("a.ron"), rules.replace(": 4", ": 6"));
}

#[test]
fn an_answer_that_breaks_another_entity_is_told_and_not_saved() {
    let rules = r#"(version: 1, inputs: {"rate": 1}, entities: {
        "mine": (levels: "1", stats: {"gold": "100 * rate"}),
        "trap": (levels: "1", stats: {"odds": (base: "rate / 4", range: "0..1")})})"#;
    let folder = Folder::with(&[("a.ron", rules)]);
    let call = "solve a.ron --entity mine --for rate=1..9:1 --that gold>=500";
    folder.run(call).succeeds().says("with these inputs there is a new error: a.ron:3");
    let refusal = folder.run(&format!("{call} --write")).exits(1).says("not saved").says("`trap`");
    assert!(!refusal.stdout.contains("solved"));
    assert_eq!(folder.read("a.ron"), rules);
}

#[test]
fn an_answer_that_leans_on_a_setting_is_not_saved() {
    let folder = Folder::with(&[("a.ron", FAMILY)]);
    let call = "solve a.ron --for bear.size=1..20:1 --set beast.size=8 --that hp>=80 --write";
    folder.run(call).exits(1).says("would not hold in the saved files");
    assert_eq!(folder.read("a.ron"), FAMILY);
}

#[test]
fn a_goal_keeps_its_members() {
    let rules = r#"(version: 1, entities: {
        "mage": (levels: "1..9", stats: {"bolt": "level"}),
        "imp": (levels: "1..20", tags: ["foe"], stats: {"hp": 2}),
        "golem": (levels: "1..2", tags: ["foe"], stats: {"hp": "8 / level"}),
        "duel": (inputs: {"lead": 0}, roles: {"a": (of: ["mage"]), "b": (tags: ["foe"], level: "level + lead")},
            stats: {"casts": "b.hp / a.bolt"})})"#;
    let folder = Folder::with(&[("a.ron", rules)]);
    // A lead of 1 leaves the golem one fight, of 4 casts. A lead of 2 leaves it none.
    let call = "solve a.ron --entity duel --for lead=0..4:1 --budget 300 --write --that";
    folder.run(&format!("{call} casts<=3")).exits(1).says("not solved");
    assert_eq!(folder.read("a.ron"), rules);
    folder.run(&format!("{call} casts<=4")).succeeds();
    assert_eq!(folder.read("a.ron"), rules.replace(r#""lead": 0"#, r#""lead": 1"#));
}

#[test]
fn a_cell_keeps_its_columns_style() {
    let rules = r#"(version: 1, sheets: [(file: "m.csv", name: "Name", extends: "m")], entities: {"m": (template: true, levels: "1..1", stats: {"x": "k"})})"#;
    for (old, value, new) in [
        ("Name,K\r\nrat, 2 \r\nbat,2\r\n", "2.5", " 2.5 "),
        ("\u{feff}Name;K\nrat;2\nbat;1,5\n", "2.5", "2,5"),
        ("Name;K\nrat;2\nbat;1.5\n", "2.5", "2.5"),
        ("Name,K\nrat,\"1,5\"\n", "2.5", "\"2,5\""),
        ("Name,K\nrat,2\nbat,\"1,5\"\n", "2.5", "\"2,5\""),
        ("Name;K\nrat;2\n", "1.125", "1,1250"),
        ("Name,K\nrat,\"1,5\"\nbat,\"1,250\"\n", "3", "\"3,0\""),
        ("Name,K\nrat,15%\n", "0.07", "7%"),
        ("Name,K\nrat,$-3\n", "4", "$4"),
        ("Name,K\nrat,$3.50\nbat,($1.25)\n", "-2", "($2.00)"),
        ("Name,K\nrat,900\nbat,\"12,000\"\n", "1500", "\"1,500\""),
        ("Name;K\nrat;1.200,50 €\nbat;3,25 €\n", "12345.5", "12.345,50 €"),
        ("Name;K\nrat;1 200\n", "34000", "34 000"),
        ("Name,K\nrat,\"1,20,000\"\n", "3400000", "\"34,00,000\""),
        ("Name,K\nrat,+5\nbat,−1\n", "-2", "−2"),
        ("Name,K\nrat,-5\nbat,+1\n", "2", "+2"),
        ("Name,K\nrat,0\nbat,12%\nowl,0\n", "0.07", "7%"),
        ("Name,K\nrat,0\nbat,+12\n", "7", "+7"),
        ("Name,K\nrat, 5\nbat,\"1,200\"\n", "7000", "\"7,000\""),
    ] {
        let folder = Folder::with(&[("a.ron", rules), ("m.csv", old)]);
        let call = format!("solve a.ron --entity rat --for k={value}..{value} --that x=={value}");
        folder.run(&format!("{call} --write")).succeeds();
        let start = old.find("rat").unwrap() + 4;
        let end = start + old[start..].find(['\r', '\n']).unwrap();
        assert_eq!(folder.read("m.csv"), [&old[..start], new, &old[end..]].concat());
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_proven_under_each_path_that_leads_to_it() {
    let folder =
        Folder::with(&[("a.ron", FAMILY), ("all.ron", r#"(version: 1, include: ["link.ron"])"#)]);
    std::os::unix::fs::symlink("a.ron", folder.path("link.ron")).unwrap();
    folder
        .run("solve a.ron all.ron --for bear.size=1..20:1 --entity bear --that hp==50 --write")
        .succeeds();
    assert_eq!(folder.read("link.ron"), FAMILY.replace(r#""size": 9"#, r#""size": 5"#));
}

#[test]
fn an_edit_that_moves_another_number_is_not_saved() {
    let vest = r#"{"itemName": "vest", "level": 1, "price": 90, "statusEffects": [{"stat": "protection", "amount": 1}]}"#;
    let patch = r#"[[{"op": "test", "path": "/price", "value": 90},
        {"op": "replace", "path": "/statusEffects/0/amount", "value": 77}]]"#;
    let folder = Folder::with(&[("base/vest.chest", vest), ("base/vest.chest.patch", patch)]);
    let call = "solve base --for price=1..500:1 --that price>=190 --write";
    folder.run(call).exits(1).says("would also change").says("protection");
    assert_eq!(folder.read("base/vest.chest"), vest);
}

#[test]
fn a_number_that_the_game_would_refuse_is_not_saved() {
    let unit = fs::read_to_string(project("rules/glest/ranger.xml")).unwrap();
    let folder = Folder::with(&[("ranger.xml", &unit)]);
    let call = "solve ranger.xml --levels 1 --for max-hp=1..5000 --that max_hp==1000 --write";
    folder.run(call).exits(1).says("under `--engine");
    let call = "solve ranger.xml --levels 2 --for ranger.xml:16=1..500 --that max_hp==1200.5";
    folder.run(&format!("{call} --write")).exits(1).says("GAE drops this");
    assert_eq!(folder.read("ranger.xml"), unit);

    let levels = &unit[unit.find("<levels>").unwrap()..unit.find("</parameters>").unwrap()];
    folder.write("ranks.xml", levels);
    let call = "solve ranks.xml --base max-hp=600 --levels 2 --for ranks.xml:8=1..500";
    folder.run(&format!("{call} --that max_hp==1200.5 --write")).exits(1).says("GAE drops this");
    folder.run(&format!("{call} --that max_hp==1200 --write")).succeeds();
}

#[test]
fn a_fix_may_uncover_an_error_and_an_old_one_elsewhere_stops_no_write() {
    let rules = r#"(version: 1, entities: {
        "a": (levels: "1", stats: {"hp": "level ** 2 + bse"}), "b": (levels: "1", stats: {"hp": 4}),
        "c": (extends: "nobody")})"#;
    let folder = Folder::with(&[("a.ron", rules)]);
    folder.run("check a.ron --fix").exits(1).says("`bse`");
    folder.run("solve a.ron --entity b --for hp=1..9:1 --that hp>6 --write").succeeds();
    assert_eq!(folder.read("a.ron"), rules.replace("**", "^").replace(": 4", ": 7"));
}

const BOOK_RULES: &str = r#"(version: 1, sheets: [
    (file: "b.xlsx", tab: "Knobs", rows: Inputs, name: "Name", value: "Value"),
    (file: "b.xlsx", tab: "Foes", name: "Name", extends: "foe"),
], entities: {"foe": (template: true, levels: "1", stats: {"hp": 0, "gold": "hp * pay + tip + bulk"})})"#;

/// `Foes!C2` reads `Knobs!B2` through a name and a tab that no entry reads. Only a note reads `B3`.
fn computing_workbook() -> Folder {
    let mut book = Workbook::new();
    let formula = |text, result: &str| Formula::new(text).set_result(result);
    let knobs = book.add_worksheet().set_name("Knobs").unwrap();
    knobs.write_column(0, 0, ["Name", "Pay", "Tip"]).unwrap().write(0, 1, "Value").unwrap();
    knobs.write_column(1, 1, [3, 1]).unwrap();
    let foes = book.add_worksheet().set_name("Foes").unwrap();
    foes.write_row(0, 0, ["Name", "Bulk", "HP"]).unwrap().write(1, 0, "imp").unwrap();
    foes.write(1, 1, 2).unwrap().write(1, 2, formula("=Scratch!A1*5", "30")).unwrap();
    let scratch = book.add_worksheet().set_name("Scratch").unwrap();
    scratch.write(0, 0, formula("=SUM(Rate, 3)", "6")).unwrap();
    scratch.write(1, 0, formula("=Knobs!B3*2", "2")).unwrap();
    book.define_name("Rate", "=Knobs!$B$2").unwrap();
    let folder = Folder::with(&[("a.ron", BOOK_RULES)]);
    book.save(folder.path("b.xlsx")).unwrap();
    folder
}

#[test]
fn an_input_passes_through_a_named_range_and_a_tab_that_no_entry_reads() {
    // With a pay of 4, the hit points are (4 + 3) × 5.
    let folder = computing_workbook();
    for change in ["--set pay=4", "--base pay=4"] {
        assert_eq!(
            cell(&folder.json(&format!("eval a.ron {change}")), "imp", 1.0, "gold"),
            Some(143.0)
        );
    }
    let rules = levelmod::Rules::from_path(folder.path("a.ron")).unwrap();
    let mut imp = rules.entity("imp").build().unwrap();
    for (input, value, gold) in
        [("tip", 8.0, 100.0), ("pay", 4.0, 150.0), ("bulk", 0.0, 148.0), ("pay", 1.0, 28.0)]
    {
        imp.set_input(input, value).unwrap();
        assert_eq!(imp.value(imp.stat("gold").unwrap(), 1.0), Some(gold));
    }
    folder.run("solve a.ron --for pay=1..9:1 --that gold==143 --write").succeeds();
    assert_eq!(cell(&folder.json("eval a.ron"), "imp", 1.0, "hp"), Some(35.0));
}

#[test]
fn nobody_is_told_to_type_over_a_formula() {
    let run = computing_workbook().run("solve a.ron --for imp.hp=1..99:1 --that gold==123 --write");
    assert!(!run.exits(1).says("is the result of the formula").stdout.contains("put 40"));
}

/// Each `#` is one of [`NUMBERS`].
const FILES: [(&str, &str); 2] = [
    (
        "a.ron",
        r#"(version: 1, inputs: {"k": #}, sheets: [(file: "m.csv", name: "Name", extends: "monster")],
        entities: {
            "monster": (template: true, levels: "1..3", inputs: {"size": #}, stats: {
                "hp": "size * k * level", "armor": (base: #, range: "0..12"), "pace": (base: "k + size", range: "0..24")}),
            "wolf": (extends: "monster"),
            "alpha": (extends: "wolf", inputs: {"size": #}),
        },
        effects: {
            "ring": (inputs: {"size": #}, statics: {"hp": "size"}),
            "boss": (of: ["wolf"], inputs: {"k": #}, multipliers: {"armor": 1.5}),
        },
        expect: [(entity: "wolf", with: ["ring"], that: "hp >= 20"), (entity: "rat", that: "hp <= 150")])"#,
    ),
    ("m.csv", "Name;Size;Armor\nrat;#;#\nbat;#;#\nowl;;0,5\n"),
];

/// The owner and the name of each.
const NUMBERS: [(&str, &str); 10] = [
    ("", "k"),
    ("monster", "size"),
    ("monster", "armor"),
    ("alpha", "size"),
    ("ring", "size"),
    ("boss", "k"),
    ("rat", "size"),
    ("rat", "armor"),
    ("bat", "size"),
    ("bat", "armor"),
];

/// The numbers in the files, whose other text must be that of [`FILES`].
fn numbers_in(folder: &Folder) -> Vec<f64> {
    let mut numbers = Vec::new();
    for (name, pattern) in FILES {
        let text = folder.read(name);
        let mut pieces = pattern.split('#');
        let mut rest = text.strip_prefix(pieces.next().unwrap()).unwrap();
        for piece in pieces {
            let (number, after) = rest.split_once(piece).unwrap();
            numbers.push(number.replace(',', ".").parse().unwrap());
            rest = after;
        }
        assert_eq!(rest, "");
    }
    numbers
}

/// The code and the entity of each error.
fn errors(folder: &Folder) -> BTreeSet<String> {
    let report = folder.run("check a.ron --format json").json();
    let errors = items(&report["diagnostics"]).iter().filter(|it| it["severity"] == "error");
    let each = |error: &serde_json::Value| {
        let what = format!("{} {} {}", error["code"], error["line"], error["column"]);
        Vec::from_iter(items(&error["entities"]).iter().map(|entity| format!("{what} {entity}")))
    };
    errors.flat_map(each).collect()
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn a_write_is_true_and_whole_or_changes_no_byte(
        numbers in vec(1..8_u8, NUMBERS.len()),
        unknowns in subsequence(vec!["k", "size", "armor", "monster.size", "wolf.size", "alpha.size", "ring.size", "boss.k", "rat.size", "bat.armor"], 1..3),
        step in select(vec!["", ":1", ":0.5"]),
        selection in select(vec!["", " --entity wolf", " --entity alpha", " --entity rat", " --entity boss/wolf", " --entity ?at", " --entity wolf --with ring", " --levels 2"]),
        goal in select(vec!["", "hp>=30", "hp<=9", "armor>=7", "hp+armor>=25"]),
    ) {
        let (folder, mut unplaced) = (Folder::empty(), numbers.iter());
        for (name, pattern) in FILES {
            let mut pieces = pattern.split('#');
            let first = pieces.next().unwrap().to_owned();
            folder.write(name, pieces.fold(first, |text, it| format!("{text}{}{it}", unplaced.next().unwrap())));
        }
        let bytes = || FILES.map(|(name, _)| fs::read(folder.path(name)).unwrap());
        let (old_bytes, old_numbers, old_errors) = (bytes(), numbers_in(&folder), errors(&folder));

        let mut call = String::from("solve a.ron --write --format json --budget 300");
        call.extend(unknowns.iter().map(|name| format!(" --for {name}=0..16{step}")));
        call.extend((!goal.is_empty()).then(|| format!("{selection} --that {goal}")));
        let run = folder.run(&call);
        if run.status != 0 {
            prop_assert_eq!(bytes(), old_bytes, "{}", call);
            return Ok(());
        }

        let (answer, new_errors) = (run.json(), errors(&folder));
        prop_assert!(new_errors.is_subset(&old_errors), "{call}: {new_errors:?}");
        if goal.is_empty() {
            prop_assert!(!new_errors.iter().any(|it| it.contains("expectation")), "{call}");
        } else {
            let failing = folder.json(&format!("eval a.ron{selection} --where not({goal})"));
            prop_assert!(items(&failing["entities"]).is_empty(), "{call}: {failing}");
        }
        for (((owner, name), old), new) in NUMBERS.iter().zip(old_numbers).zip(numbers_in(&folder)) {
            let is_reported = |unknown: &&str| {
                unknown.rsplit('.').next() == Some(name)
                    && answer["old"][unknown].as_f64() == Some(old)
                    && answer["inputs"][unknown].as_f64() == Some(new)
            };
            prop_assert!(old == new || unknowns.iter().any(is_reported), "{call}: {owner}.{name}");
        }
    }
}
