//! Rows of CSV files as entities, effects and inputs, however untidy the file is.

use serde_json::json;

use crate::common::{Folder, cell, findings, items};

const MONSTER: &str = r#"entities: {
    "monster": (template: true, levels: "1..3", stats: {"hp": "base_hp * level", "armor": 10}),
    "Brute": (template: true, extends: "monster", stats: {"armor": 30}),
}"#;

/// A game whose monsters are the rows of `sheet`, read with these further keys.
fn game(keys: &str, sheet: impl AsRef<[u8]>) -> Folder {
    let entry = format!(r#"(file: "m.csv", name: "Name", extends: "monster", {keys})"#);
    let folder = Folder::with(&[("a.ron", &format!("(version: 1, sheets: [{entry}], {MONSTER})"))]);
    folder.write("m.csv", sheet);
    folder
}

fn checked(folder: &Folder, path: &str) -> Vec<String> {
    findings(&folder.run(&format!("check {path} --format json")).json())
}

/// The rows of level 2, without the header.
fn second_level(folder: &Folder) -> String {
    let table = folder.run("eval a.ron --levels 2 --format csv").stdout;
    Vec::from_iter(table.lines().skip(1)).join(" ")
}

const ONLY_NAMES: &str = "note: m.csv: names from `Name`, no column of levels\n";
const RAT_AND_OGRE: &str = "Rat,2,,25,10 Ogre,2,,2400,45";

#[test]
fn separators_encodings_and_line_ends_change_nothing() {
    let table = "Name|Base HP|Armor\nRät|12.5|\nOgre|1200|45\n";
    for separator in [",", ";", "\t", "|"] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = table.replace('|', separator).replace('\n', line_end);
            let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
            let encodings = [
                text.clone().into_bytes(),
                format!("\u{feff}{text}").into_bytes(),
                units().flat_map(u16::to_le_bytes).collect(),
                units().flat_map(u16::to_be_bytes).collect(),
            ];
            for bytes in encodings {
                assert_eq!(second_level(&game("", bytes)), RAT_AND_OGRE.replace("Rat", "Rät"));
            }
        }
    }
}

#[test]
fn each_untidy_layout_gives_the_numbers_of_the_clean_one() {
    let layouts = [
        ("", "\nName,Base HP,Armor\nRat,12.5,\nOgre,1200,45"),
        ("", "Bestiary v3,,\n,,\nName,Base HP,Armor\nRat,12.5,\nOgre,1200,45"),
        ("", ",NAME , base  hp ,ARMOR\n, Rat ,12.5,\n,Ogre,\"1,200\",45"),
        ("", "Name;Base HP;Armor\nRat;12,5;\nOgre;1.200;45"),
        ("", "Name,Base HP,Armor\nForest,,\nRat,12.5,\n\n\nCaves,,\nOgre,1200,45"),
        ("", "Name,Base HP,Armor\nRat,12.5,\nName,Base HP,Armor\nOgre,1200,45"),
        ("", "Notes,Armor,Name,Base HP\n\"small,\nquick\",,Rat,1250%\n,40 + 5,Ogre,1200"),
        (
            "skip: 2",
            "Name,Base HP,Armor\nid,hit points,0 to 99\nstr,float,int\nRat,12.5,\nOgre,1200,45",
        ),
        (r#"blank: ["-", "n/a"]"#, "Name,Base HP,Armor\nRat,12.5,N/A\nOgre,1200,45"),
        (r#"columns: {"生命": "base_hp"}"#, "Name,生命,Armor\nRat,12.5,\nOgre,1200,45"),
        (
            r#"range: "D1:F""#,
            "Name,Power,,Name,Base HP,Armor\nAxe,3,,Rat,12.5,\nBow,4,,Ogre,1200,45",
        ),
        (r#"range: "A1:C3""#, "Name,Base HP,Armor\nRat,12.5,\nOgre,1200,45\nTotal,1212.5,45"),
    ];
    for (keys, sheet) in layouts {
        let folder = game(keys, sheet);
        assert_eq!(second_level(&folder), RAT_AND_OGRE, "{sheet}");
        folder.run("check a.ron --deny-warnings").succeeds();
    }
}

#[test]
fn a_bad_cell_breaks_only_its_own_entity() {
    for bad in ["???", "tbd", "76 - 90", "3/4/2024", "#DIV/0!", "Err:502", "12 hp", ""] {
        let folder = game("", format!("Name,Base HP,Armor\nRat,12.5,\nBat,{bad},1\nOgre,1200,45"));
        assert_eq!(checked(&folder, "a.ron"), ["bad-cell B3"], "{bad}");
        assert_eq!(second_level(&folder), RAT_AND_OGRE, "{bad}");
        folder.run("eval a.ron").exits(1);
    }
}

/// The names of the entities of a sheet by itself, and its findings. `/` ends a row.
fn read_alone(sheet: &str) -> (String, Vec<String>) {
    let folder = Folder::with(&[("m.csv", &sheet.replace(" / ", "\n"))]);
    let table = folder.run("eval m.csv --format csv").stdout;
    let mut names = Vec::from_iter(table.lines().skip(1).flat_map(|row| row.split(',').next()));
    names.dedup();
    (names.join(" "), checked(&folder, "m.csv"))
}

#[test]
fn a_row_of_sums_or_averages_is_no_entity_whatever_its_name() {
    let sheets: [(_, &[_]); 10] = [
        ("N,HP / a,12.5 / b,1200 / c,7 / Summe,1219.5", &["A5"]),
        ("N,HP / a,10 / b,20 / c,30 / 合計,60", &["A5"]),
        ("N;HP;Def / a;7;1 / b;12;1 / c;31;2 / Moyenne;16,67;1,33", &["A5"]),
        ("N,HP / a,20 / b,50 / c,110 / Итого,180 / Среднее,60", &["A5", "A6"]),
        ("N,HP,Hit / a,14,50% / b,31,70% / c,9,90% / ,, / All,54,70%", &["A6"]),
        ("N,HP,Gold / a,14,3 / b,31,8 / c,9,40 / Sum,,51", &["A5"]),
        ("N,HP,Gold / Razem,54,51 / a,14,3 / b,31,8 / c,9,40", &["A2"]),
        ("N,HP,Gold / a,14,3 / b,31,8 / Part,45,11 / c,9,40 / Whole,54,51", &["A4", "A6"]),
        ("N,Level,HP / a,1,14 / b,2,31 / c,6,9 / Mean,3,18", &["A5"]),
        ("N,Level,HP / a,1,1 / a,2,2 / b,1,3 / c,1,4 / Yhteensä,,10", &["A6"]),
    ];
    for (sheet, cells) in sheets {
        let skipped = Vec::from_iter(cells.iter().map(|cell| format!("skipped-row {cell}")));
        assert_eq!(read_alone(sheet), ("a b c".into(), skipped), "{sheet}");
        Folder::with(&[("m.csv", &sheet.replace(" / ", "\n"))]).run("eval m.csv").says("left out");
    }
    assert_eq!(read_alone("Level,XP / 1,5 / 2,9 / Gesamt,14").1, ["skipped-row A4"]);
}

#[test]
fn a_monster_that_equals_a_sum_by_chance_stays() {
    let sheets: [(_, &[_]); 7] = [
        ("N,HP,Gold / a,10,1 / b,20,2 / c,30,3", &["skipped-row A4"]),
        ("N,HP,Gold / a,10,100 / b,30,300 / c,20,200", &["skipped-row A4"]),
        ("N,HP / a,3 / b,4 / c,7", &["skipped-row A4"]),
        ("N,HP,Gold / a,14,3 / b,31,8 / c,45,2", &[]),
        ("N,HP / a,5 / b,5 / c,5", &[]),
        ("N,Level,HP / a,1,0 / b,1,0 / c,1,130 / c,2,250 / c,3,380", &[]),
        ("N,HP / a,0 / b,8 / c,8", &[]),
    ];
    for (sheet, findings) in sheets {
        let (names, found) = read_alone(sheet);
        assert_eq!(names, "a b c", "{sheet}");
        assert_eq!(found, findings, "{sheet}");
    }
    assert_eq!(read_alone("N,HP / a,1 / b,1 / c,2 / d,4 / e,8 / f,16").0, "a b c d e f");
}

#[test]
fn round_numbers_are_a_sum_only_in_a_row_that_is_set_apart() {
    for (above, numbers) in [
        ("N,HP / a,10 / b,20 / c,50", "80"),
        ("N,HP / a,50 / b,100 / c,25", "175"),
        ("N,HP / a,10 / b,30 / c,80", "40"),
        ("N,HP,Hit / a,10,1 / b,20,2 / c,50,5", "80,8"),
        ("N,HP,Hit / a,10,9 / b,20,2 / c,50,5", "50,9"),
        ("N,HP,Hit / a,10,9 / b,20,2 / c,50,5", "10,2"),
    ] {
        let told = vec!["skipped-row A5".to_owned()];
        assert_eq!(read_alone(&format!("{above} / d,{numbers}")), ("a b c d".into(), told));
        for name in ["Kaikki", "KAIKKI", "kaikki:", " / kaikki", "全部", "total hp"] {
            let sheet = format!("{above} / {name},{numbers}");
            assert_eq!(read_alone(&sheet).0, "a b c", "{sheet}");
        }
    }
    assert_eq!(read_alone("N,HP,Hit / a,10,2 / b,15,3 / c,25,5").0, "a b c");
    // Digits that agree need no such help, and another column may hold its greatest.
    assert_eq!(read_alone("N,HP,Hit / a,10,1 / b,33,7 / c,90,12 / kaikki,133,12").0, "a b c");
}

#[test]
fn a_usual_word_for_a_total_is_enough_though_its_numbers_are_stale() {
    for foot in ["Total,6", "grand total:,6", "Moyenne,6", "Итого,6", "平均,6", "Sum,6 / Max,7"]
    {
        let sheet = format!("N,HP / Rat,14 / Bat,31 / {foot}");
        assert_eq!(read_alone(&sheet).0, "Rat Bat", "{sheet}");
    }
    assert_eq!(read_alone("N,HP / Rat,14 / Bat,31 / Max,31").0, "Rat Bat");
    for names in ["Easy Average Hard", "Rex Bob Max", "Nova Flare Total_Eclipse"] {
        let rows = names.split(' ').zip([3, 8, 17]).map(|(name, hp)| format!(" / {name},{hp}"));
        assert_eq!(read_alone(&format!("N,HP{}", String::from_iter(rows))), (names.into(), vec![]));
    }

    let folder = Folder::with(&[("m.csv", "Name,HP\nRat,10\nBat,33\nTotal,43\n")]);
    folder.run("solve m.csv --entity Rat --for Rat.hp=1..20:1 --that hp==12 --write").succeeds();
    assert_eq!(folder.read("m.csv"), "Name,HP\nRat,12\nBat,33\nTotal,43\n");
}

#[test]
fn keep_says_that_a_row_is_data() {
    let sheet = "Name,Base HP\nRat,14\nBat,31\nTotal,45";
    game("", sheet).run("eval a.ron").succeeds().says(r#"`keep: ["Total"]`"#);
    let folder = game(r#"keep: ["Total"]"#, sheet);
    assert_eq!(second_level(&folder), "Rat,2,,28,10 Bat,2,,62,10 Total,2,,90,10");
    assert_eq!(checked(&folder, "a.ron"), [""; 0]);
}

#[test]
fn a_formula_in_the_first_row_is_no_description() {
    for formula in ["5 * 2", "level/2", "floor(7.5)"] {
        let sheet = format!("N,HP / a,{formula} / b,12 / c,37");
        assert_eq!(read_alone(&sheet), ("a b c".into(), vec![]), "{formula}");
    }
    for description in ["0-99", "int(11)", "int32", "1+", "per 10 s"] {
        assert_eq!(read_alone(&format!("N,HP / id,{description} / b,12 / c,37")).0, "b c");
    }
}

#[test]
fn numbers_with_no_heading_beside_a_stat_are_told() {
    assert_eq!(read_alone("N,HP,,Hit / a,10,14,1 / b,33,41,7").1, ["unused-column C2"]);
    assert_eq!(read_alone("N,HP,,Hit / a,10,low,1 / b,33,,7").1, [""; 0]);
}

#[test]
fn a_second_header_must_repeat_the_first() {
    let with =
        |header| game("", format!("Name,Base HP,Armor\nRat,12.5,\n\n{header}\nOgre,1200,45"));
    for same in ["NAME,base hp,Armor", "Bosses,Base HP,Armor", "Name,Base HP,"] {
        assert_eq!(second_level(&with(same)), RAT_AND_OGRE, "{same}");
        assert_eq!(checked(&with(same), "a.ron"), [""; 0], "{same}");
    }
    for other in
        ["Name,Armor,Base HP", "boss,armor,base hp", "Name,Cost,Mass", "Armor,Name,Base HP"]
    {
        let folder = with(other);
        assert_eq!(second_level(&folder), "Rat,2,,25,10", "{other}");
        assert_eq!(checked(&folder, "a.ron"), ["sheet B4"], "{other}");
        folder.run("eval a.ron --entity Rat").exits(1);
    }
    assert_eq!(read_alone("Level,XP / 1,5 / Level,XP / 2,9"), ("m".into(), vec![]));
}

#[test]
fn a_spreadsheets_error_is_one_wherever_it_stands() {
    for error in ["#REF!", "#N/A", "#WERT!", "#NV", "#¡NUM!", "#ИМЯ?", "Err:502", "Fehler:511"]
    {
        let sheets = [
            ("N,HP / a,@ / b,4 / c,9", "B2"),
            ("N,HP / a,@ / b,@ / c,9", "B2"),
            ("N,HP / a,4 / @,9", "A3"),
            ("N,HP / a,4 / @,", "A3"),
            ("N,@ / a,4 / b,9", "B1"),
        ];
        for (sheet, cell) in sheets {
            let (names, found) = read_alone(&sheet.replace('@', error));
            assert_eq!(found[0], format!("bad-cell {cell}"), "{error} in {sheet}");
            assert!(!names.contains(error));
        }
    }
}

#[test]
fn a_check_box_is_1_or_0() {
    for (no, yes) in [("FALSE", "TRUE"), ("false", "True"), ("FALSCH", "WAHR")] {
        let sheet =
            format!("Name,Boss,Flies,HP\nBat,{no},{yes},\nOgre,{yes},{no},90\n,{no},{no},\n");
        let run = Folder::with(&[("m.csv", &sheet)]).run("eval m.csv --format csv").succeeds();
        assert_eq!(run.stdout, "entity,level,name,boss,flies,hp\nBat,1,,0,1,\nOgre,1,,1,0,90\n");
        assert_eq!(run.stderr, ONLY_NAMES);
    }
}

#[test]
fn a_quote_that_is_left_open_is_an_error_though_a_later_one_follows() {
    for delimiter in [",", ";"] {
        for last in ["\"slow\"", "is 9\"", "slow"] {
            let sheet = format!("Name,Base HP,Notes\nRat,1,\"big\nBat,2,fast\nOgre,3,{last}\n");
            let folder = game("", sheet.replace(',', delimiter));
            folder.run("eval a.ron").exits(1).says("never closed").says("m.csv:2");
            folder.run("eval m.csv").exits(1).says("never closed");
        }
    }
    for sheet in [
        "Name,HP,Notes,Gold,Zone / a,1,\"two / lines\",5,bog / b,2,\"drops: / gold, 5, rare\",3,",
        "Notes;Name;HP / \"two / lines\";a;1 / ;b;2",
        "Name,HP,Notes / a,1,\"drops: / fur, teeth, 2 claws / \"\"rare\"\"\" / b,2,x;\"",
    ] {
        assert_eq!(read_alone(sheet).0, "a b", "{sheet}");
    }
}

#[test]
fn a_cell_too_many_breaks_its_row_unless_it_may_be_a_note() {
    for delimiter in [";", "\t", "|"] {
        let with =
            |row: &str| format!("Name,Base HP,Armor\nRat,12.5,\n{row}").replace(',', delimiter);
        let shifted = game("", with("Ogre,1,200,45"));
        assert_eq!(checked(&shifted, "a.ron"), ["sheet D3"]);
        assert_eq!(second_level(&shifted), "Rat,2,,25,10");

        let noted = game("", with("Ogre,1200,45,too strong"));
        assert_eq!(second_level(&noted), RAT_AND_OGRE);
        noted.run("eval a.ron").succeeds().says("more cells than the header");
    }
}

#[test]
fn a_row_just_past_the_range_gets_a_warning() {
    let with = |rest| {
        game(r#"range: "A1:C3""#, format!("Name,Base HP,Armor\nRat,12.5,\nOgre,1200,45\n{rest}"))
    };
    assert_eq!(checked(&with("Wyrm,900,3"), "a.ron"), ["skipped-row A4"]);
    with("Wyrm,900,3").run("check a.ron --deny-warnings").exits(1).says(r#"`range: "A1:C"`"#);
    for apart in ["\nWyrm,900,3", "Item,Cost,Mass", ",,,,7"] {
        assert_eq!(checked(&with(apart), "a.ron"), [""; 0], "{apart}");
    }

    let rules =
        r#"(version: 1, curves: {"xp": (file: "xp.csv", x: "Level", y: "XP", range: "A1:B3")})"#;
    let folder = Folder::with(&[("a.ron", rules), ("xp.csv", "Level,XP\n1,5\n2,9\n3,20")]);
    folder.run("check a.ron").says("just past the range A1:B3");
}

#[test]
fn a_cell_may_list_several_tags() {
    let sheet = "Name,Base HP,Zone,Tier\nRat,1,\"deep caves, hills; bog,\",\"1,5\"";
    let folder = game(r#"tags: ["in {Zone}", "{Tier}"]"#, sheet);
    let tags = &folder.json("eval a.ron --show-tags")["entities"][0]["tags"];
    assert_eq!(*tags, json!(["in deep caves", "in hills", "in bog", "1,5"]));
}

#[test]
fn a_row_that_is_lost_fails_what_it_could_have_been_part_of() {
    let rules = r#"(version: 1,
        sheets: [(file: "m.csv", name: "Name", extends: "{Kind}", tags: ["{Zone}"])],
        entities: {
            "monster": (template: true, levels: "1", stats: {"hp": 0}),
            "duel": (roles: {"foe": (tags: ["bog"])}, stats: {"x": "foe.hp"}),
            "most": (levels: "1", stats: {"x": "max_of('monster', hp)"}),
            "worst": (levels: "1", stats: {"x": "max_of('duel', x)"}),
        })"#;
    let results = |row: &str, status| {
        let sheet = format!("Name,Kind,Zone,HP\nRat,monster,bog,4\n{row}");
        let folder = Folder::with(&[("a.ron", rules), ("m.csv", &sheet)]);
        ["most", "worst"].map(|name| {
            let run = folder.run(&format!("eval a.ron --entity {name} --format json"));
            cell(&run.exits(status).json(), name, 1.0, "x")
        })
    };
    assert_eq!(results("Wyrm,monster,bog,70", 0), [Some(70.0); 2]);
    for row in [
        "Wyrm,monstre,bog,70",
        "Wyrm,,bog,70",
        "Wyrm,monster,#REF!,70",
        "#REF!,monster,bog,70",
        "Rat,monster,bog,70",
        "Name,Kind,HP,Zone\nWyrm,monster,70,bog",
    ] {
        assert_eq!(results(row, 1), [None; 2], "{row}");
    }
}

#[test]
fn a_row_with_no_name_or_a_repeated_one_is_reported_at_its_cell() {
    let nameless = game("", "Name,Base HP,Armor\nRat,12.5,\n,7,7\nOgre,1200,45");
    assert_eq!(checked(&nameless, "a.ron"), ["skipped-row A3"]);
    assert_eq!(second_level(&nameless), RAT_AND_OGRE);

    let repeated = game("", "Name,Base HP,Armor\nRat,12.5,\nOgre,1200,45\nRat,1,1");
    assert_eq!(checked(&repeated, "a.ron"), ["duplicate-name A4"]);
    repeated.run("eval a.ron --entity Ogre --levels 2").says("2400");
}

#[test]
fn a_column_that_replaces_a_formula_in_every_row_gets_a_warning() {
    let sheet = "Name,HP\nRat,5\nOgre,90";
    assert_eq!(checked(&game("", sheet), "a.ron"), ["replaced-formula B1"]);
    game("", sheet).run("eval a.ron").succeeds().says(r#"`columns: {"HP": "base_hp"}`"#);
    assert_eq!(
        second_level(&game(r#"columns: {"HP": "base_hp"}"#, sheet)),
        "Rat,2,,10,10 Ogre,2,,180,10"
    );

    let one_keeps_it = game("", "Name,HP,Base HP\nRat,5,1\nOgre,,90");
    let level_by_level = game(r#"level: "Level""#, "Name,Level,HP\nRat,1,5\nRat,2,8");
    for folder in [one_keeps_it, level_by_level] {
        assert_eq!(checked(&folder, "a.ron"), [""; 0]);
    }
}

#[test]
fn only_check_tells_of_columns_that_are_probably_left_out_on_purpose() {
    let folder = game("", "Name,Base HP,Speed,Lore\nRat,1,5,old");
    folder.run("check a.ron").says("nothing reads the numbers under `Speed`").says("1 note");
    assert_eq!(folder.run("eval a.ron").stderr, "");

    folder.run("check m.csv").says("no findings");
    assert_eq!(folder.run("eval m.csv").stderr, ONLY_NAMES);
    folder.write("m.csv", "Name,HP,Damage\nRat,1,2d6");
    folder.run("eval m.csv").says("this column is no stat: `Damage`");
}

#[test]
fn a_slip_in_a_heading_gets_the_nearest_name() {
    game("", "Nmae,Base HP\nRat,1").run("check a.ron").exits(1).says("did you mean `Nmae`");
    let folder = game("", "Name,Base HP,Armour,Lore\nRat,1,5,old");
    assert_eq!(checked(&folder, "a.ron"), ["unused-column C1"]);
    folder.run("check a.ron").says("did you mean `armor`");
}

#[test]
fn a_diagnostic_draws_the_row_under_its_header() {
    let drawn = game("", "Name,Base HP\nRat,1\nOgre,???").run("check a.ron").exits(1).stdout;
    let picture = "
   ╭─[m.csv:3 B3]
   │ A     B
 1 │ Name  Base HP
 3 │ Ogre  ???
   ·       ───────";
    assert!(drawn.contains(picture), "{drawn}");
}

#[test]
fn explain_cites_the_cell() {
    let folder = game("", "Name,Base HP,Armor\nRat,12.5,\nOgre,1200,45");
    folder.run("explain a.ron --entity Ogre --stat hp --level 2").succeeds().says("m.csv B3");
    let steps = folder.json("explain a.ron --entity Ogre --stat armor --level 2");
    assert_eq!(steps["steps"][0]["cell"], "C3");
}

const WHOLE_GAME: [(&str, &str); 4] = [
    ("constants.csv", "Name,Value,Why\nArmor K,100,halves a blow\nToughness,2 * armor_k,\n"),
    ("m.tsv", "Name\tArchetype\tZone\tBase HP\n狼\tmonster\tforest\t8\nOgre\tBrute\t\ttoughness\n"),
    ("weapons.csv", "Name,Power\nIron Shield,4\nTower Shield,2 * level\n"),
    (
        "a.ron",
        r#"(version: 1,
        sheets: [
            (file: "m.tsv", name: "Name", extends: "{Archetype}", tags: ["in {Zone}"]),
            (file: "constants.csv", rows: Inputs, name: "Name", value: "Value"),
            (file: "weapons.csv", rows: Effects, name: "Name", extends: "shield"),
        ],
        include: ["parents.ron"],
        effects: {
            "shield": (template: true, statics: {"armor": "power"}),
            "moss": (tags: ["in forest"], statics: {"hp": 1}),
        })"#,
    ),
];

fn whole_game() -> Folder {
    let folder = Folder::with(&WHOLE_GAME);
    folder.write("parents.ron", format!("(version: 1, {MONSTER})"));
    folder
}

#[test]
fn rows_are_entities_effects_or_inputs() {
    let folder = whole_game();
    let report = folder.json("eval a.ron --with moss");
    assert_eq!(cell(&report, "狼", 3.0, "hp"), Some(25.0));
    assert_eq!(cell(&report, "Ogre", 3.0, "hp"), Some(600.0));
    let arguments = ["eval", "a.ron", "--with", "Tower Shield", "--format", "json"];
    assert_eq!(cell(&folder.run_with(&arguments).json(), "Ogre", 3.0, "armor"), Some(36.0));
    folder.run("check a.ron --deny-warnings").succeeds();
    folder.run("eval a.ron --with shield").exits(2).says("template");
}

#[test]
fn a_converted_game_needs_no_sheet_and_gives_the_same_numbers() {
    let folder = whole_game();
    let eval = |folder: &Folder, path| {
        let arguments = ["eval", path, "--with", "Iron Shield", "--show-tags", "--format", "csv"];
        folder.run_with(&arguments).succeeds().stdout
    };
    for (spelling, name) in [("ron", "b.ron"), ("xml", "b.xml")] {
        let converted = folder.run(&format!("convert a.ron --to {spelling}")).succeeds().stdout;
        assert_eq!(eval(&Folder::with(&[(name, &converted)]), name), eval(&folder, "a.ron"));
    }
}

#[test]
fn a_column_of_levels_makes_one_entity_of_many_rows() {
    let folder = game(r#"level: "Lv""#, "Name,Lv,Base HP,Armor\nRat,3,7,\nOgre,2,50,1\nRat,1,5,4");
    let table = folder.run("eval a.ron --format csv").succeeds().stdout;
    assert_eq!(table, "entity,level,name,hp,armor\nRat,1,,5,4\nRat,3,,21,10\nOgre,2,,100,1\n");
}

#[test]
fn a_sheet_needs_no_rule_file() {
    let sheet =
        "Monster,LVL,HP,Crit %,Lore\nimp,1,4,5%,\nimp,2,5,6%,\ngolem,1,10,0,old\ngolem,5,1,0,";
    let folder = Folder::with(&[("m.csv", sheet)]);
    assert_eq!(checked(&folder, "m.csv"), ["stat-falls C5"]);
    let report = folder.json("eval m.csv");
    assert_eq!(cell(&report, "imp", 2.0, "crit"), Some(0.06));
    assert_eq!(items(&report["entities"][1]["levels"]).len(), 2, "no row is made up");
    folder.run("plot m.csv --stat hp").succeeds().says("golem");
    folder.run("eval .").exits(1).says("a sheet is read only when it is named");
}

#[test]
fn a_sheet_with_no_names_or_no_levels_is_read_too() {
    let folder = Folder::with(&[("xp.csv", "Level,XP\n1,5\n2,9"), ("m.csv", "Name,HP\nRat,3")]);
    assert_eq!(cell(&folder.json("eval xp.csv"), "xp", 2.0, "xp"), Some(9.0));
    let levels = &folder.json("eval m.csv")["entities"][0]["levels"];
    assert_eq!((items(levels).len(), &levels[0]["stats"]), (1, &json!({"hp": 3})));
}

#[test]
fn a_piece_of_one_level_overrides_a_wider_one() {
    let rules =
        r#"(version: 1, entities: {"mob": (stats: {"hp": {"1..": "20 + level", "15": 99}})})"#;
    let report = Folder::with(&[("a.ron", rules)]).json("eval a.ron --levels 14..16");
    let values = [14.0, 15.0, 16.0].map(|level| cell(&report, "mob", level, "hp").unwrap());
    assert_eq!(values, [34.0, 99.0, 36.0]);
}
