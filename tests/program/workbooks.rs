//! Workbooks in and out.

use std::fs;
use std::io::{Cursor, Write};
use std::process::Command;

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::common::{Folder, cell, findings};

const GAME: &str = r#"(version: 1,
    sheets: [
        (file: "b.xlsx", tab: "Constants", rows: Inputs, name: "Name", value: "Value"),
        (file: "b.xlsx", tab: "Monsters", name: "Name", extends: "monster"),
    ],
    curves: {"to_next": (file: "b.xlsx", tab: "XP", x: "Level", y: "XP")},
    entities: {"monster": (template: true, levels: "1..3", stats: {
        "hp": "base_hp * growth ^ (level - 1)", "xp": "to_next(level)",
    })},
)"#;

/// Each tab is its name, and its cells between commas.
fn workbook(tabs: &[(&str, &str)]) -> Workbook {
    let mut workbook = Workbook::new();
    for (name, cells) in tabs {
        let tab = workbook.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (0..).zip(cells.lines()) {
            for (column, text) in (0..).zip(line.split(',')) {
                match text.parse::<f64>() {
                    Ok(number) => tab.write(row, column, number),
                    Err(_) => tab.write(row, column, text),
                }
                .unwrap();
            }
        }
    }
    workbook
}

fn balance(rat_hp: u32) -> Workbook {
    workbook(&[
        ("Constants", "Name,Value\nGrowth,2"),
        ("Empty", ""),
        ("Monsters", &format!("Bestiary\n\nName,Base HP\nRat,{rat_hp}\n巨魔,50")),
        ("XP", "Level,XP\n1,100\n3,500"),
    ])
}

fn game(mut workbook: Workbook) -> Folder {
    let folder = Folder::with(&[("a.ron", GAME)]);
    workbook.save(folder.path("b.xlsx")).unwrap();
    folder
}

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The workbook's file, with a replacement in each of its parts.
fn edited(mut workbook: Workbook, old: &str, new: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(workbook.save_to_buffer().unwrap())).unwrap();
    let mut parts = Vec::new();
    for index in 0..archive.len() {
        let part = archive.by_index(index).unwrap();
        parts.push((
            part.name().unwrap().into_owned(),
            std::io::read_to_string(part).unwrap().replace(old, new),
        ));
    }
    zipped(&Vec::from_iter(parts.iter().map(|(name, text)| (name.as_str(), text.as_bytes()))))
}

/// Has LibreOffice open some files, and save them in `saved/` in another format.
pub fn libre_office(folder: &Folder, files: &str, format: &str) {
    let profile = format!("-env:UserInstallation=file://{}", folder.path("profile").display());
    let mut office = Command::new("soffice");
    office
        .args([&profile, "--headless", "--convert-to", format, "--outdir", "saved"])
        .args(files.split(' '));
    assert!(office.current_dir(folder.path("")).output().unwrap().status.success());
}

#[test]
fn tabs_give_entities_inputs_and_curves() {
    let folder = game(balance(12));
    let before = fs::read(folder.path("b.xlsx")).unwrap();
    let report = folder.json("eval a.ron");
    assert_eq!(cell(&report, "巨魔", 3.0, "hp"), Some(200.0));
    assert_eq!(cell(&report, "Rat", 2.0, "xp"), Some(300.0));
    folder
        .run("explain a.ron --entity Rat --stat hp --level 2")
        .says("Monsters!B4")
        .says("Constants!B2");
    folder.run("check a.ron --fix --deny-warnings").succeeds();
    folder.run("eval a.ron -o b.xlsx").exits(2).says("is one of the inputs");
    assert_eq!(fs::read(folder.path("b.xlsx")).unwrap(), before);
}

#[test]
fn a_missing_tab_gets_the_nearest_name() {
    let folder = game(balance(12));
    folder.write("a.ron", GAME.replace(r#"tab: "Monsters""#, r#"tab: "Monster""#));
    folder.run("check a.ron").exits(1).says("did you mean `Monsters`");
    folder.write("a.ron", GAME.replace(r#"tab: "Monsters","#, ""));
    folder.run("check a.ron").exits(1).says("3 tabs with cells");
}

#[test]
fn dates_errors_and_formulas_without_a_result_are_bad_cells() {
    let mut workbook = balance(12);
    let tab = workbook.worksheet_from_name("Monsters").unwrap();
    tab.write_column(5, 0, ["Wisp", "Imp", "Golem", "Bat"]).unwrap();
    let date = ExcelDateTime::from_ymd(2024, 3, 4).unwrap();
    tab.write_with_format(5, 1, date, &Format::new().set_num_format("d-m")).unwrap();
    tab.write(6, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    tab.set_formula_result_default("").write(7, 1, Formula::new("=SIN(B4)")).unwrap();
    tab.write(8, 1, Formula::new("=B4/4").set_result("3")).unwrap();
    let folder = Folder::with(&[("a.ron", GAME)]);
    // So marked, the empty result would be the text "".
    folder.write("b.xlsx", edited(workbook, r#" t="str""#, ""));
    let report = folder.run("eval a.ron --format json").exits(1).json();
    assert_eq!(cell(&report, "Bat", 1.0, "hp"), Some(3.0));
    let report = folder.run("check a.ron --format json").json();
    assert_eq!(findings(&report), [6, 7, 8].map(|row| format!("bad-cell Monsters!B{row}")));
}

#[test]
fn a_result_that_only_holds_a_place_is_not_believed() {
    let book = || {
        let mut book = workbook(&[("M", "Name,Size,HP,Over\nRat,5\nOgre,0")]);
        let tab = book.worksheet_from_index(0).unwrap();
        tab.write_column(1, 2, ["=B2*9", "=SIN(B3)"].map(Formula::new)).unwrap();
        tab.write(1, 3, Formula::new("=B2*2").set_result("10")).unwrap();
        tab.write(2, 3, Formula::new("=B3*2").set_result("0")).unwrap();
        book
    };
    let folder = Folder::empty();
    book().save(folder.path("b.xlsx")).unwrap();
    let report = folder.run("check b.xlsx --format json").exits(1).says("without its result");
    assert_eq!(findings(&report.json()), ["bad-cell M!C3"]);
    assert_eq!(cell(&folder.run("eval b.xlsx --format json").json(), "Rat", 1.0, "hp"), Some(45.0));

    folder.write("b.xlsx", edited(book(), r#" fullCalcOnLoad="1""#, ""));
    assert_eq!(cell(&folder.json("eval b.xlsx"), "Ogre", 1.0, "hp"), Some(0.0));
}

/// A title across, names and numbers down, a number across, a row within another, and check boxes.
fn merged() -> Workbook {
    let rows = "\nName,Level,Armor,Ward,Boss,Skill\n,1,,3\n,2,,4\n\n,,,,,bite\n,,,,,howl";
    let mut book = workbook(&[("Empty", ""), ("M", rows)]);
    let (tab, plain) = (book.worksheet_from_name("M").unwrap(), Format::new());
    for (top, left, bottom, right, text) in [
        (0, 0, 0, 5, "Bestiary"),
        (2, 0, 3, 0, "Rat"),
        (4, 0, 4, 5, "Bosses:"),
        (5, 0, 6, 0, "Wolf"),
    ] {
        tab.merge_range(top, left, bottom, right, text, &plain).unwrap();
    }
    for (top, left, bottom, right, number) in [(2, 2, 3, 2, 7), (5, 1, 6, 1, 1), (5, 2, 6, 3, 9)] {
        tab.merge_range(top, left, bottom, right, "", &plain).unwrap();
        tab.write(top, left, number).unwrap();
    }
    tab.write_column(2, 4, [false, false]).unwrap().write(5, 4, true).unwrap();
    book
}

const MERGED: &str =
    "entity,level,name,armor,ward,boss\nRat,1,,7,3,0\nRat,2,,7,4,0\nWolf,1,,9,9,1\n";

#[test]
fn a_merged_cell_counts_wherever_it_is_seen() {
    let folder = Folder::empty();
    merged().save(folder.path("b.xlsx")).unwrap();
    assert_eq!(folder.run("eval b.xlsx --format csv").succeeds().stdout, MERGED);
    folder.run("explain b.xlsx --entity Rat --stat armor --level 2").says("M!C3");
}

#[test]
fn a_heading_that_is_merged_over_two_columns_of_numbers_is_told() {
    let mut book = workbook(&[("M", "Name\nRat,10,14\nWolf,33,41")]);
    book.worksheet_from_name("M").unwrap().merge_range(0, 1, 0, 2, "HP", &Format::new()).unwrap();
    game(book).run("eval b.xlsx").says("the numbers in column C are left out");
}

#[test]
fn a_formula_over_the_rows_above_makes_its_row_a_summary() {
    for (formula, is_data) in [
        ("=SUM(B2:B3)", false),
        ("=ROUND(AVERAGE(B2:B3),0)", false),
        ("=SUBTOTAL(109,Foes[HP])", false),
        ("=SUM(B2:B3)*2", true),
        ("=SUM(C2:C3)", true),
        ("=MAX(Other!B2:B3)", true),
    ] {
        let mut book = workbook(&[("M", "Name,HP\nrat,10\nwolf,20\nall")]);
        let tab = book.worksheet_from_name("M").unwrap();
        tab.write(3, 1, Formula::new(formula).set_result("60")).unwrap();
        let table = game(book).run("eval b.xlsx --format csv").succeeds().stdout;
        assert_eq!(table.contains("all,1,,60"), is_data, "{formula}");
    }
}

/// An `.ods` file with a tab `M`, whose rows start at 3. Each row has its cells as `<c …>`.
pub fn open_document(rows: &[String]) -> Vec<u8> {
    let rows = rows.iter().map(|row| format!("<table:table-row>{row}</table:table-row>"));
    let gap = r#"<table:table-row table:number-rows-repeated="2"><c /></table:table-row>"#;
    let content =
        format!(r#"<table:table table:name="M">{gap}{}</table:table>"#, String::from_iter(rows))
            .replace("<c ", "<table:table-cell ")
            .replace("</c>", "</table:table-cell>");
    zipped(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

#[test]
fn each_cell_of_an_array_in_an_ods_file_is_a_formula() {
    let text = |text: &str| format!(r#"<c office:value-type="string"><text:p>{text}</text:p></c>"#);
    let number = |number: u32, more: &str| format!(r#"<c office:value="{number}" {more}/>"#);
    let array = r#"table:formula="of:=[.B4:.B5]*2" table:number-matrix-rows-spanned="2"
        table:number-matrix-columns-spanned="1""#;
    let folder = Folder::empty();
    let rows = [
        ["Name", "Size", "HP"].map(text).concat(),
        text("rat") + &number(5, "") + &number(10, array),
        text("bat") + &number(9, "") + &number(18, ""),
        text("all") + &number(99, r#"table:formula="of:=SUM([.B4:.B5])""#),
    ];
    folder.write("b.ods", open_document(&rows));
    folder.run("eval b.ods --set bat.size=1").exits(1).says("`M!C4`");
    assert!(!folder.run("eval b.ods").succeeds().stdout.contains("all"));
}

#[test]
fn a_formula_that_reaches_past_its_references_may_read_any_cell() {
    for (formula, reads_growth) in [
        ("=SUM(Constants!B1:INDEX(Constants!B3:B3,1))", true),
        (r#"=SUMIF(Constants!A1:A3,"Growth",Constants!B1)"#, true),
        (r#"=LOOKUP("Growth",Constants!A1:A3,Constants!B1)"#, true),
        (r#"=indirect("Constants!B2")"#, true),
        ("=NA()", true),
        ("=Beside", true),
        (r#"=SUMIF(XP!A2:A3,1,XP!B2:B3)"#, false),
        (r#"=LEN("OFFSET(")+IF(XP!A2>0,5,NA())"#, false),
    ] {
        let mut book = balance(12);
        let tab = book.worksheet_from_name("Monsters").unwrap();
        tab.write(3, 1, Formula::new(formula).set_result("12")).unwrap();
        book.define_name("Beside", "=Constants!A1").unwrap();
        let folder = game(book);
        let run = folder.run("eval a.ron --set growth=3");
        assert_eq!(run.stderr.contains("`Monsters!B4`"), reads_growth, "{formula}");

        let run = folder.run("explain a.ron --entity Rat --stat hp --level 2 --sensitivity");
        assert_eq!(run.stderr.contains("read it too: `growth`"), reads_growth, "{formula}");
        assert_eq!(run.stdout.contains("\ngrowth "), !reads_growth, "{formula}");
    }
}

#[test]
fn an_ods_file_has_merged_cells_and_empty_results() {
    let text = |text: &str| format!(r#"<c office:value-type="string"><text:p>{text}</text:p></c>"#);
    let file = |result: &str| {
        open_document(&[
            ["Name", "Armor", "Gold"].map(text).concat(),
            text("Rat")
                + r#"<c office:value="7" table:number-rows-spanned="2"/><c office:value="5"/>"#,
            text("Bat")
                + r#"<table:covered-table-cell office:value="99"/>"#
                + &format!(r#"<c table:formula="of:=IF(0;5;&quot;&quot;)">{result}</c>"#),
        ])
    };
    let folder = Folder::empty();
    for (name, result) in [("computed.ods", "<text:p/>"), ("raw.ods", "")] {
        folder.write(name, file(result));
    }
    let table = folder.run("eval computed.ods --format csv").succeeds().stdout;
    assert_eq!(table, "entity,level,name,armor,gold\nRat,1,,7,5\nBat,1,,7,\n");
    assert_eq!(folder.run("eval raw.ods --format csv").succeeds().stdout, table);
}

#[test]
fn the_first_look_passes_over_empty_tabs_and_keeps_a_pivot_tables_names_apart() {
    let folder = game(workbook(&[
        ("Empty", ""),
        ("Monsters", "Name,HP\nRat,3\nBat,4"),
        ("Pivot", "Row Labels,Sum of HP\nBat,4\nRat,3\nGrand Total,7"),
    ]));
    let table = folder.run("eval b.xlsx --format csv").succeeds().says("is left out").stdout;
    assert_eq!(
        table,
        "entity,level,name,hp,sum_of_hp\nRat,1,,3,\nBat,1,,4,\nPivot Bat,1,,,4\nPivot Rat,1,,,3\n"
    );
}

#[test]
fn init_starts_a_rule_file_from_a_workbooks_tabs() {
    let folder = game(balance(12));
    for name in ["rules/start.ron", "start.xml"] {
        fs::create_dir_all(folder.path("rules")).unwrap();
        folder.run(&format!("init {name} --sheet b.xlsx")).succeeds();
        let report = folder.json(&format!("eval {name} --inputs"));
        assert_eq!(cell(&report, "Rat", 1.0, "base_hp"), Some(12.0));
        assert_eq!(cell(&report, "XP", 3.0, "xp"), Some(500.0));
        assert_eq!(report["entities"][0]["levels"][0]["inputs"], json!({"growth": 2}));
    }
}

#[test]
fn a_workbook_that_cannot_be_read_says_why() {
    let whole = balance(12).save_to_buffer().unwrap();
    let manifest = br#"<manifest:manifest><manifest:file-entry><manifest:encryption-data/>
        </manifest:file-entry></manifest:manifest>"#;
    let encrypted = zipped(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", manifest),
        ("content.xml", b"\x8f\x03\xe1"),
    ]);
    let files: [(&[u8], _); 5] = [
        (&whole[..whole.len() / 2], "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 and no more", "damaged"),
        (b"Name,HP\nRat,3", "no workbook"),
        (b"", "no workbook"),
        (&encrypted, "has a password"),
    ];
    for (bytes, why) in files {
        let folder = Folder::with(&[("a.ron", GAME)]);
        folder.write("b.xlsx", bytes);
        for path in ["a.ron", "b.xlsx"] {
            let report = folder.run(&format!("check {path} --format json")).exits(1).says(why);
            assert_eq!(findings(&report.json()), ["unreadable"], "{why}");
        }
    }
}

#[test]
fn a_small_file_that_stands_for_a_huge_one_is_read_or_refused() {
    let mut far = balance(12);
    far.worksheet_from_name("Monsters").unwrap().write(1_048_575, 16_383, "stray").unwrap();
    let folder = game(far);
    assert_eq!(cell(&folder.json("eval a.ron"), "Rat", 2.0, "hp"), Some(24.0));

    folder.write("spaces.xlsx", zipped(&[("xl/workbook.xml", &vec![b' '; 24 << 20])]));
    let repeated = r#"<table:table><table:table-row table:number-rows-repeated="1048576">
        <table:table-cell table:number-columns-repeated="16384" office:value="1"/>"#;
    folder.write("repeats.ods", zipped(&[("content.xml", repeated.as_bytes())]));
    for bomb in ["spaces.xlsx", "repeats.ods"] {
        let report = folder.run(&format!("check {bomb} --format json")).exits(1).json();
        assert_eq!(findings(&report), ["limit"]);
    }
}

#[test]
fn watch_follows_a_spreadsheet_program_through_a_save() {
    let folder = game(balance(111));
    let watch = folder.start("eval a.ron --watch");
    watch.prints("111");
    // Excel writes a new file, moves the old one away, and gives the new one its name.
    folder.write("~$b.xlsx", "owner");
    balance(777).save(folder.path("A1B2.tmp")).unwrap();
    fs::rename(folder.path("b.xlsx"), folder.path("C3D4.tmp")).unwrap();
    fs::rename(folder.path("A1B2.tmp"), folder.path("b.xlsx")).unwrap();
    watch.prints("777");
}

#[test]
#[ignore = "needs git"]
fn diff_reads_a_workbook_of_an_earlier_revision() {
    let folder = game(balance(12));
    for step in ["init", "add .", "commit -m old"] {
        folder.git(step);
    }
    balance(15).save(folder.path("b.xlsx")).unwrap();
    for (path, stat) in [("a.ron", "hp"), ("b.xlsx", "base_hp")] {
        let report = folder.json(&format!("diff {path} --against-git HEAD --levels 1"));
        let change = json!({"entity": "Rat", "level": 1, "stat": stat, "old": 12, "new": 15});
        assert_eq!(report["changes"], json!([change]));
    }
}

const ODD_NAMES: &str = r#"(version: 1, entities: {
    "=1+1": (levels: "1..1", stats: {"hp": 0.25}),
    "007": (levels: "2..2", stats: {"hp": (base: 1234567, format: Thousands)}),
})"#;

#[test]
fn a_written_workbook_has_a_frozen_header_and_no_formula() {
    let folder = Folder::with(&[("a.ron", ODD_NAMES)]);
    folder.run("eval a.ron -o out.xlsx").succeeds();
    let mut archive = ZipArchive::new(fs::File::open(folder.path("out.xlsx")).unwrap()).unwrap();
    let tab =
        std::io::read_to_string(archive.by_name("xl/worksheets/sheet1.xml").unwrap()).unwrap();
    for part in [r#"state="frozen""#, "customWidth", "<v>0.25</v>", "<v>1234567</v>"] {
        assert!(tab.contains(part), "no {part} in {tab}");
    }
    assert!(!tab.contains("<f>"));
    assert_eq!(cell(&folder.json("eval out.xlsx"), "=1+1", 1.0, "hp"), Some(0.25));
}

#[test]
#[ignore = "needs LibreOffice"]
fn libre_office_opens_what_eval_writes() {
    let folder = Folder::with(&[("a.ron", ODD_NAMES)]);
    folder.run("eval a.ron -o out.xlsx").succeeds();
    // Split by semicolons, with all text in quotes, and each number as it is shown.
    libre_office(
        &folder,
        "out.xlsx",
        "csv:Text - txt - csv (StarCalc):59,34,76,1,,1033,true,true,true",
    );
    let saved = folder.read("saved/out.csv");
    assert_eq!(
        Vec::from_iter(saved.lines().skip(1)),
        [r#""=1+1";1;;0.25"#, r#""007";2;;1,234,567"#]
    );
}

#[test]
#[ignore = "needs LibreOffice"]
fn each_format_that_libre_office_writes_gives_the_same_numbers() {
    let mut workbook = balance(12);
    let tab = workbook.worksheet_from_name("Monsters").unwrap();
    tab.write_column(6, 0, ["Bat", "Imp", "Wisp"]).unwrap();
    tab.set_formula_result_default("").write(6, 1, Formula::new("=B4*0.1")).unwrap();
    tab.write_with_format(7, 1, 0.15, &Format::new().set_num_format("0%")).unwrap();
    tab.write(8, 1, Formula::new("=1/0")).unwrap();
    let folder = game(workbook);
    let rows =
        "entity,level,name,hp,xp\nRat,2,,24,300\n巨魔,2,,100,300\nBat,2,,2.4,300\nImp,2,,0.3,300\n";
    for extension in ["xlsx", "xls", "ods"] {
        libre_office(&folder, "b.xlsx", extension);
        folder.write("a.ron", GAME.replace("b.xlsx", &format!("saved/b.{extension}")));
        assert_eq!(folder.run("eval a.ron --levels 2 --format csv").stdout, rows, "{extension}");
        let report = folder.run("check a.ron --format json").exits(1).json();
        assert_eq!(findings(&report), ["bad-cell Monsters!B9"], "{extension}");
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn libre_office_keeps_merged_cells_check_boxes_and_empty_results() {
    let mut book = merged();
    let tab = book.worksheet_from_name("M").unwrap().set_formula_result_default("");
    tab.write(1, 6, "Gold").unwrap().write(2, 6, Formula::new(r#"=IF(B3>5,5,"")"#)).unwrap();
    let folder = Folder::empty();
    book.save(folder.path("b.xlsx")).unwrap();
    for extension in ["xlsx", "xls", "ods"] {
        libre_office(&folder, "b.xlsx", extension);
        let run = folder.run(&format!("eval saved/b.{extension} --format csv")).succeeds();
        assert_eq!(run.stdout, MERGED, "{extension}");
    }
}
