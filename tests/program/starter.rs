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
fn it_gives_the_numbers_of_the_sheets() {
    let folder = Folder::with(&FILES);
    let bare = folder.run("eval classes.csv monsters.csv weapons.csv xp.csv --format csv").stdout;
    for name in ["a.ron", "a.xml"] {
        init(&folder, name);
        assert_eq!(folder.run(&format!("eval {name} --format csv")).succeeds().stdout, bare);
        assert_eq!(findings(&folder.json(&format!("check {name}"))), [""; 0]);
    }
}

#[test]
fn an_empty_cell_gives_no_number() {
    let folder = Folder::with(&[("m.csv", "Name,HP,Gold\nRat,3,\nOgre,90,7")]);
    folder.run("init --sheet m.csv").succeeds();
    folder.write("m.csv", "Name,HP,Gold\nRat,3,\nOgre,,7");
    let table = folder.run("eval rules.ron --format csv").succeeds().stdout;
    assert_eq!(table, "entity,level,name,hp,gold\nRat,1,,3,\nOgre,1,,,7\n");
}

#[test]
fn a_percent_sign_tells_two_headings_apart() {
    let folder = Folder::with(&[("m.csv", "Name,Def,Def %,Crit %\nRat,3,20%,5%")]);
    folder.run("init --sheet m.csv").succeeds();
    for path in ["m.csv", "rules.ron"] {
        let table = folder.run(&format!("eval {path} --format csv")).succeeds().stdout;
        assert_eq!(table, "entity,level,name,def,def_pct,crit\nRat,1,,3,0.2,0.05\n");
    }
}

#[test]
fn it_says_which_row_it_skips() {
    let folder = Folder::with(&[("m.csv", "Name,HP\nRat,tbd\nBat,4\nOgre,90")]);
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
    let rules = r#"(version: 1, entities: {"weapons": (template: true)},
        sheets: [(file: "weapons.csv", name: "Weapon", rows: Effects, extends: "weapons")])"#;
    folder.write("a.ron", rules);
    folder.run("check a.ron").exits(1).says("move `weapons` among the effects");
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
    folder.write("classes.csv", FILES[0].1.replace("HP", "Health"));
    for name in ["b.ron", "b.xml"] {
        folder
            .run(&format!("export {name} --entity Knight --to lua"))
            .exits(1)
            .says("no column `HP`");
    }
}
