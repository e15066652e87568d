//! The rule file that `init` writes for a designer's own sheets.

use crate::common::{Folder, cell, findings};

const FILES: [(&str, &str); 4] = [
    ("classes.csv", "Class,HP,Attack,Attack gain,Notes\nKnight,100,10,2,sturdy"),
    ("monsters.csv", "Name,Level,HP\nRat,1,30\nOgre,3,130"),
    ("weapons.csv", "Weapon,Damage\nClub,5"),
    ("xp.csv", "Level,XP to next\n1,100\n2,200\n3,300"),
];

fn init(folder: &Folder, name: &str) {
    let sheets = FILES.map(|(file, _)| format!("--sheet {file}")).join(" ");
    folder.run(&format!("init {name} {sheets}")).succeeds();
}

#[test]
fn it_gives_the_numbers_of_the_sheets_and_no_findings() {
    let folder = Folder::with(&FILES);
    let bare = folder.run("eval classes.csv monsters.csv weapons.csv xp.csv --format csv").stdout;
    for name in ["a.ron", "a.xml"] {
        init(&folder, name);
        assert_eq!(folder.run(&format!("eval {name} --format csv")).succeeds().stdout, bare);
        assert_eq!(findings(&folder.json(&format!("check {name}"))), [""; 0]);
    }
}

#[test]
fn an_empty_cell_keeps_the_parents_zero() {
    let folder = Folder::with(&[("m.csv", "Name,HP,Gold\nRat,3,\nOgre,90,7")]);
    folder.run("init --sheet m.csv").succeeds();
    assert!(folder.read("rules.ron").contains(r#"stats: { "hp": 0, "gold": 0 }"#));
    assert_eq!(cell(&folder.json("eval rules.ron"), "Rat", 1.0, "gold"), Some(0.0));
}

#[test]
fn it_says_which_row_it_skips() {
    let folder = Folder::with(&[("m.csv", "Name,HP\nRat,n/a\nBat,4\nOgre,90")]);
    folder.run("init --sheet m.csv").succeeds().says("taken for descriptions").says("m.csv:2");
}

#[test]
fn a_column_headed_name_has_the_names_wherever_it_stands() {
    let folder = Folder::with(&[("m.csv", "HP,Zone,NAME\n3,caves,Rat\n4,caves,Bat")]);
    folder.run("init --sheet m.csv").succeeds();
    for path in ["m.csv", "rules.ron"] {
        assert_eq!(cell(&folder.json(&format!("eval {path}")), "Bat", 1.0, "hp"), Some(4.0));
    }
}

#[test]
fn a_heading_that_is_renamed_later_is_an_error() {
    let folder = Folder::with(&FILES);
    init(&folder, "a.ron");
    folder.write("weapons.csv", "Weapon,Power\nClub,5");
    folder.run("eval a.ron").exits(1).says("no column `Damage`");
}

#[test]
fn rows_that_become_effects_are_told_to_move_their_parent() {
    let folder = Folder::with(&FILES);
    init(&folder, "a.ron");
    let rules = folder.read("a.ron");
    folder.write(
        "a.ron",
        rules.replacen(r#"name: "Weapon","#, r#"name: "Weapon", rows: Effects,"#, 1),
    );
    folder.run("check a.ron").exits(1).says("move `weapons` among the effects");
}

#[test]
fn a_parent_takes_no_name_that_a_row_has() {
    let folder =
        Folder::with(&[("a/bats.csv", "Name,HP\nbats,3"), ("b/bats.csv", "Name,HP\nbats_2,4")]);
    folder.run("init --sheet a/bats.csv --sheet b/bats.csv").succeeds();
    let table = folder.json("eval rules.ron");
    assert_eq!(
        ["bats", "bats_2"].map(|name| cell(&table, name, 1.0, "hp")),
        [Some(3.0), Some(4.0)]
    );
}

#[test]
fn the_example_in_its_comment_works() {
    let folder = Folder::with(&FILES);
    ["a.ron", "a.xml"].into_iter().for_each(|name| init(&folder, name));
    let [ron, xml] = ["a.ron", "a.xml"].map(|name| folder.read(name));
    folder.write("b.ron", ron[ron.find("// Rules(").unwrap() - 1..].replace("\n//", "\n"));
    folder.write("b.xml", xml[xml.rfind("<rules ").unwrap()..].replace("-->", ""));
    for name in ["b.ron", "b.xml"] {
        let table = folder.json(&format!("eval {name} --entity Knight --entity fight"));
        let at_3 = |entity, stat| cell(&table, entity, 3.0, stat);
        assert_eq!([at_3("Knight", "hp"), at_3("Knight", "xp")], [Some(120.0), Some(300.0)]);
        // The knight strikes for 10 + 2 × 2 + 5.
        assert_eq!(at_3("fight/Knight/Club/Ogre", "hits"), Some((130.0_f64 / 19.0).ceil()));
        folder.run(&format!("check {name} --deny-warnings")).succeeds();
    }
}
