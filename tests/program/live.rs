//! A workbook's own formulas follow a change, and a change is saved into the workbook.

use std::fs;
use std::io::Read;

use rust_xlsxwriter::{Chart, ChartType, Format, Formula, Note, Table, TableColumn, Workbook};
use serde_json::Value;
use zip::ZipArchive;

use crate::common::{Folder, cell, findings, items};
use crate::workbooks::{libre_office, open_document};

/// Each tab has `|` between its cells. A formula may have `=>` before its saved result.
pub fn workbook(tabs: &[(&str, &str)]) -> Workbook {
    let mut workbook = Workbook::new();
    for (name, rows) in tabs {
        let tab = workbook.add_worksheet().set_name(*name).unwrap().set_formula_result_default("");
        for (row, line) in (0..).zip(rows.lines()) {
            for (column, cell) in (0..).zip(line.split('|')) {
                let (text, result) = cell.split_once(" => ").unwrap_or((cell, ""));
                match text.parse::<f64>() {
                    Ok(number) => tab.write(row, column, number),
                    Err(_) if text.starts_with('=') => {
                        tab.write(row, column, Formula::new(text).set_result(result))
                    }
                    Err(_) => tab.write(row, column, text),
                }
                .unwrap();
            }
        }
    }
    workbook
}

fn with_book(mut workbook: Workbook) -> Folder {
    let folder = Folder::empty();
    workbook.save(folder.path("b.xlsx")).unwrap();
    folder
}

/// The constants stand beside their labels, in no table.
fn levels() -> Workbook {
    let rows = "Level|XP|Total|Title||Base:|100
1|=ROUND($G$1*A2^Notes!$B$3,0) => 100|=B2 => 100|=\"of \"&B2 => of 100
2|=ROUND($G$1*A3^Notes!$B$3,0) => 400|=C2+B3 => 500|=\"of \"&B3 => of 400
3|=ROUND($G$1*A4^Notes!$B$3,0) => 900|=SUM(B$2:B4) => 1400|=\"of \"&B4 => of 900";
    workbook(&[("Levels", rows), ("Notes", "\n\nSteepness|2")])
}

fn total(folder: &Folder, call: &str) -> Option<f64> {
    cell(&folder.json(&format!("eval {call}")), "Levels", 3.0, "total")
}

#[test]
fn every_way_to_change_a_number_passes_through_the_formulas() {
    let folder = with_book(levels());
    assert_eq!(total(&folder, "b.xlsx --set Notes!B3=1"), Some(600.0));
    assert_eq!(total(&folder, "b.xlsx --set Notes!B3=3 --set Levels!G1=1"), Some(36.0));
    assert_eq!(total(&folder, "b.xlsx --set Levels!B3=1"), Some(1001.0));
    assert_eq!(total(&folder, "b.xlsx --set xp=5"), Some(15.0));
    let varied =
        folder.run("eval b.xlsx --vary Levels!G1=1,2 --levels 3 --stat total --format csv");
    assert!(varied.succeeds().stdout.ends_with("1,14\nLevels,3,,2,28\n"));
    folder.run("diff b.xlsx --set Levels!G1=50").says("1400 → 700");
    folder.run("diff b.xlsx --against b.xlsx --set Levels!G1=50").says("1400 → 700");
    folder.run("solve b.xlsx --levels 3 --for Levels!G1=1..99:1 --that total==98").says("100 → 7");

    // No table is read from the tab of notes here.
    folder.write("a.ron", r#"(version: 1, sheets: [(file: "b.xlsx", tab: "Levels", range: "A1:C4", entity: "Levels", level: "Level")])"#);
    assert_eq!(total(&folder, "a.ron --set b.xlsx:Notes!B3=1"), Some(600.0));
}

#[test]
fn a_value_is_explained_down_to_the_typed_numbers() {
    let folder = with_book(levels());
    let call = "explain b.xlsx --stat xp --level 2";
    let run = folder.run(&format!("{call} --set Notes!B3=3"));
    run.says("Levels!B3 = ROUND($G$1*A3^Notes!$B$3,0) = 800")
        .says("Levels!G1 (Base) = 100")
        .says("Notes!B3 (Steepness) = 3, as given");

    // 100 × 2 ^ 2 rises by 2 ln 2 percent for each percent of its power.
    let report = folder.json(&format!("{call} --sensitivity"));
    let line = |it: &Value| format!("{} {} {}", it["label"], it["place"], it["elasticity"]);
    assert_eq!(
        Vec::from_iter(items(&report["sensitivity"]).iter().map(line)),
        [
            r#""Steepness (Notes!B3)" "b.xlsx:Notes!B3" 1.3863"#,
            r#""Base (Levels!G1)" "b.xlsx:Levels!G1" 1"#
        ]
    );
}

/// Each is computed as it was saved, with `K!A1` at 1, and then with that at 2.5.
const MEANINGS: [(&str, f64, f64); 40] = [
    ("-K!A1^2", 1.0, 6.25),
    ("2^K!A1^2", 4.0, 32.0),
    ("K!A1*50%", 0.5, 1.25),
    ("ROUND(-K!A1,0)", -1.0, -3.0),
    ("ROUNDUP(-K!A1/10,1)", -0.1, -0.3),
    ("ROUNDDOWN(K!A1*130,-2)", 100.0, 300.0),
    ("INT(-K!A1)", -1.0, -3.0),
    ("MOD(-K!A1,2)", 1.0, 1.5),
    ("FLOOR(-K!A1,2)", -2.0, -4.0),
    ("CEILING(-K!A1,-2)", -2.0, -4.0),
    ("_xlfn.CEILING.MATH(K!A1,2)", 2.0, 4.0),
    ("MROUND(K!A1*3,5)", 5.0, 10.0),
    ("LOG(K!A1*40,10)+LOG(25)", 3.0, 3.39794000867204),
    ("IFERROR(1/(K!A1-1),7)", 7.0, 0.666666666666667),
    ("IF(K!A1>2,K!A1,K!A9)", 0.0, 2.5),
    ("IF(IF(K!A1>2,\"hot\",\"cold\")=\"HOT\",1,2)", 2.0, 1.0),
    ("(K!A1>2)+AND(K!A1>0,K!A1<2)*10+OR(K!A1=1,FALSE)*100", 110.0, 1.0),
    ("IF(1>2,BESSELJ(1,1),K!A1)", 1.0, 2.5),
    ("SUM(K!A1:B3,4)", 14.0, 15.5),
    ("AVERAGE(K!A:A)", 2.0, 2.5),
    ("MIN(K!A1:A3)+MAX(K!C1:C3)", 1.0, 2.0),
    ("MEDIAN(K!A1:A3)", 2.0, 2.5),
    ("LARGE(K!A1:A3,3)", 1.0, 2.0),
    ("COUNT(K!A1:B3)+COUNTA(K!A1:B3)", 9.0, 9.0),
    ("SUMPRODUCT(K!A1:A3,T!B1:B3)", 270.0, 285.0),
    ("COUNTIF(K!A1:A3,\">\"&K!A1)", 2.0, 1.0),
    ("SUMIFS(T!B1:B3,K!A1:A3,\">=2\",T!C1:C3,\"<>mid\")", 70.0, 80.0),
    ("VLOOKUP(K!A1,T!A1:B3,2)", 10.0, 25.0),
    ("VLOOKUP(2.2,T!A1:B3,K!A1,TRUE)", 2.0, 25.0),
    ("_xlfn.IFNA(VLOOKUP(K!A1*2,T!A1:B3,2,FALSE),-1)", 25.0, -1.0),
    ("INDEX(T!B1:B3,MATCH(IF(K!A1>2,\"high\",\"low\"),T!C1:C3,0))", 10.0, 70.0),
    ("INDEX(T!A1:B3,K!A1,2)", 10.0, 25.0),
    ("IFERROR(MATCH(2.5,K!A1:A3,0),9)", 9.0, 1.0),
    ("LOOKUP(K!A1,{0,2},{5,6})", 5.0, 6.0),
    ("HLOOKUP(K!A1,{0,2;5,6},2)", 5.0, 6.0),
    ("_xlfn.XLOOKUP(K!A1*2,T!A1:A3,T!B1:B3,0)", 25.0, 0.0),
    ("CHOOSE(K!A1,4,5)", 4.0, 5.0),
    ("_xlfn.IFS(K!A1>2,1,TRUE,2)+_xlfn.SWITCH(K!A1,1,10,20)", 12.0, 21.0),
    ("Rate*ROW(K!A7)", 7.0, 17.5),
    ("SUM(Loot[Gold])", 3.0, 7.5),
];

#[test]
fn a_formula_means_what_the_spreadsheet_means() {
    let row = |(index, (formula, saved, _))| format!("\nf{index}|={formula} => {saved}");
    let rows =
        String::from("Name|Result") + &String::from_iter(MEANINGS.into_iter().enumerate().map(row));
    let tables =
        [("K", "1|4\n2|word\n3"), ("T", "0|10|low\n2|25|mid\n9|70|high"), ("L", "\n=K!A1*3 => 3")];
    let mut book = workbook(&[&[("M", &*rows)], &tables[..]].concat());
    book.define_name("Rate", "=K!$A$1").unwrap();
    let loot = Table::new().set_name("Loot").set_columns(&[TableColumn::new().set_header("Gold")]);
    book.worksheet_from_name("L").unwrap().add_table(0, 0, 1, 0, &loot).unwrap();
    let folder = with_book(book);
    folder.write("a.ron", r#"(version: 1, sheets: [(file: "b.xlsx", tab: "M", name: "Name")])"#);
    let report = folder.json("eval a.ron --set K!A1=2.5");
    for (index, (formula, _, changed)) in MEANINGS.into_iter().enumerate() {
        assert_eq!(cell(&report, &format!("f{index}"), 1.0, "result"), Some(changed), "{formula}");
    }
}

#[test]
fn what_cannot_be_followed_names_its_cell_and_stops_only_a_change_that_reaches_it() {
    for (formula, told) in [
        ("=BESSELJ(B2,1) => 0.5", "`M!D2` calls `BESSELJ`"),
        ("=B2*2 => 5", "`M!D2` gives 4 here, but was saved with 5"),
        ("=B2+F2 => 5", "circular reference"),
        ("=IFERROR(#REF!,B2) => 2", "`M!D2` has a broken reference"),
        ("=B2*[1]Costs!A1 => 5", "`M!D2` reads another workbook"),
        ("=1/(B2-5) => -0.333333333333333", "`M!D2` would go from -0.333333333333333 to an error"),
        ("=IF(B2>4,\"\",1) => 1", "`M!D2` would go from 1 to \"\""),
    ] {
        let rows = format!("Name|K|J|Odd|Twice|Zero\na|2|3|{formula}|=C2*2 => 6|=D2*0 => 0");
        let folder = with_book(workbook(&[("M", &rows)]));
        assert_eq!(cell(&folder.json("eval b.xlsx --set M!C2=5"), "a", 1.0, "twice"), Some(10.0));
        for change in ["--set M!B2=5", "--vary k=2,5"] {
            let run = folder.run(&format!("eval b.xlsx {change} --format json")).exits(1);
            let words = Vec::from_iter(run.stderr.split_whitespace()).join(" ");
            assert!(words.contains(told), "{words}");
        }
    }
}

#[test]
fn a_name_a_level_or_a_word_that_counts_is_not_left_stale() {
    let rows = "Name|Level|HP|Bonus|Kind||5
=\"rat\"&G1 => rat5|1|4|1|=IF(G4>5,\"big\",\"small\") => small||5
bat|=G2-4 => 1|6|=IF(G3>5,1,\"-\") => -|small||5
||||||5";
    let folder = with_book(workbook(&[("M", rows)]));
    let entry = r#"(file: "b.xlsx", range: "A1:E3", name: "Name", level: "Level", blank: ["-"])"#;
    folder.write("a.ron", format!("(version: 1, sheets: [{entry}])"));
    for (change, cell) in [("G1", "A2"), ("G2", "B3"), ("G3", "D3"), ("G4", "E2")] {
        folder
            .run(&format!("eval a.ron --texts --set M!{change}=6"))
            .exits(1)
            .says(&format!("`M!{cell}` would go"));
    }
    folder.run("eval a.ron --set M!G4=6").succeeds();
    folder.run("eval a.ron --set M!B2=6").exits(2).says("shapes the rules");
}

/// The name and the bytes of each part.
fn parts(folder: &Folder, file: &str) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(fs::File::open(folder.path(file)).unwrap()).unwrap();
    let indexes = 0..archive.len();
    let part = |index| {
        let (mut part, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        part.read_to_end(&mut bytes).unwrap();
        (part.name().unwrap().into_owned(), bytes)
    };
    indexes.map(part).collect()
}

const SAVE: &str = "solve b.xlsx --levels 3 --for Levels!G1=1..99:1 --that total==98 --write";

#[test]
fn saving_changes_the_typed_number_and_the_results_and_nothing_else() {
    let mut book = levels();
    let (tab, mut chart) =
        (book.worksheet_from_name("Levels").unwrap(), Chart::new(ChartType::Line));
    chart.add_series().set_values("Levels!$B$2:$B$4");
    tab.insert_chart(9, 0, &chart).unwrap().insert_note(0, 6, &Note::new("mine")).unwrap();
    tab.write_with_format(0, 6, 100, &Format::new().set_bold()).unwrap();
    let folder = with_book(book);
    let mut expected = parts(&folder, "b.xlsx");
    folder.run(SAVE).succeeds().says("changed 1 number in b.xlsx");
    let (_, tab) = expected.iter_mut().find(|(name, _)| name.ends_with("sheet1.xml")).unwrap();
    let mut xml = String::from_utf8(tab.clone()).unwrap();
    for (old, new) in [(1400, 98), (100, 7), (400, 28), (500, 35), (900, 63)] {
        xml = xml.replace(&format!("{old}</v>"), &format!("{new}</v>"));
    }
    *tab = xml.into();
    assert!(parts(&folder, "b.xlsx") == expected);
}

#[test]
fn a_workbook_is_not_saved_over_a_formula_while_open_or_with_a_stale_result() {
    let refuses = |folder: Folder, call: &str, told: &str| {
        let before = fs::read(folder.path("b.xlsx")).unwrap();
        folder.run(&format!("{call} --format json")).exits(1).says(told);
        assert_eq!(fs::read(folder.path("b.xlsx")).unwrap(), before);
    };
    let over = "solve b.xlsx --levels 3 --for Levels!B4=1..99:1 --that total==505 --write";
    refuses(with_book(levels()), over, "is the result of the formula");
    for lock in ["~$b.xlsx", ".~lock.b.xlsx#"] {
        let folder = with_book(levels());
        folder.write(lock, "");
        refuses(folder, SAVE, "has it open");
    }
    for (formula, told) in [
        ("=SIN(Levels!G1)", "`Notes!E9` would be out of date"),
        ("=93/(Levels!G1-7)", "would show an error"),
    ] {
        let mut book = levels();
        book.worksheet_from_name("Notes")
            .unwrap()
            .write(8, 4, Formula::new(formula).set_result("1"))
            .unwrap();
        refuses(with_book(book), SAVE, told);
    }
}

#[test]
fn a_repeated_cell_of_an_ods_file_is_parted_from_its_copies() {
    let text = |text: &str| format!(r#"<c office:value-type="string"><text:p>{text}</text:p></c>"#);
    let note = "<office:annotation><text:p>mine</text:p></office:annotation>";
    let folder = Folder::empty();
    let rows = [
        ["Name", "A", "B", "C", "Sum"].map(text).concat(),
        text("rat")
            + r#"<c office:value-type="float" office:value="5" table:number-columns-repeated="3"><text:p>5</text:p></c>"#
            + &format!(
                r#"<c table:formula="of:=SUM([.B4:.D4])" office:value-type="float" office:value="15">{note}<text:p>15</text:p></c>"#
            ),
    ];
    folder.write("b.ods", open_document(&rows));
    folder.run("solve b.ods --for b=0..9:1 --that sum==12 --write").succeeds();
    assert!(folder.run("eval b.ods --format csv").stdout.ends_with("rat,1,,5,2,5,12\n"));
    let content = String::from_utf8(parts(&folder, "b.ods").remove(2).1).unwrap();
    assert!(content.contains(&format!("{note}<text:p>12</text:p>")), "{content}");
}

#[test]
fn formulas_with_no_result_are_computed_and_all_get_one_on_saving() {
    let folder =
        with_book(workbook(&[("M", "Name|Size|HP|Gold\nrat|5|=B2*10|=C2+1\nbat|7|=B3*10|=C3+1")]));
    assert!(
        folder.run("eval b.xlsx --format csv").stdout.ends_with("rat,1,,5,50,51\nbat,1,,7,70,71\n")
    );
    folder.run("solve b.xlsx --entity rat --for size=1..9:1 --that gold==21 --write").succeeds();
    assert!(
        folder.run("eval b.xlsx --format csv").stdout.ends_with("rat,1,,2,20,21\nbat,1,,7,70,71\n")
    );
}

#[test]
fn check_notes_a_cell_that_breaks_a_run_of_one_formula() {
    let row = |level: u32| match level {
        4 => "\n4|120".into(),
        8 => "\n8|=A9*31 => 248".into(),
        _ => format!("\n{level}|=A{}*30 => {}", level + 1, level * 30),
    };
    let folder = with_book(workbook(&[(
        "L",
        &(String::from("Level|XP") + &String::from_iter((1..12).map(row))),
    )]));
    let run = folder.run("check b.xlsx --format json").says("it would be `=A5*30`");
    let found = findings(&run.json()).into_iter().filter(|it| it.starts_with("odd"));
    assert_eq!(Vec::from_iter(found), ["odd-formula L!B5", "odd-formula L!B9"]);
}

#[test]
fn check_warns_of_the_first_result_that_is_out_of_date() {
    let rows = "Level|XP|Total
1|40|=B2 => 40
2|=B2*2 => 60|=C2+B3 => 100
3|=FACT(5) => 120|=B4+50 => 160
4|=MROUND(145.5,97) => 97|=B5*2 => 194";
    let run = with_book(workbook(&[("L", rows)])).run("check b.xlsx --format json");
    let found = findings(&run.says("gives 80, but was saved with 60").json());
    let stale = Vec::from_iter(found.iter().filter_map(|it| it.strip_prefix("stale-result ")));
    assert_eq!(stale, ["L!B3", "L!C4"]);
}

#[test]
fn many_results_on_which_programs_differ_hide_no_stale_one() {
    let disputed = (1..=120).map(|level| format!("\n{level}|=MROUND(145.5,97) => 97"));
    let rows = format!("Level|XP{}\n121|=A122*2 => 5", String::from_iter(disputed));
    with_book(workbook(&[("L", &rows)]))
        .run("check b.xlsx")
        .says("gives 242, but was saved with 5");
}

/// Formulas for row `#` of a table whose column B is typed.
struct Random(u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    /// It may read the columns before this one. In a shape, `_` is a formula and `@` such a column.
    #[rustfmt::skip]
    fn formula(&mut self, column: u8, depth: u32) -> String {
        const SHAPES: [&str; 36] = [
            "(_+_)", "(_-_)", "(_*_)", "(_/_)", "(-(_)^2)", "POWER(ABS(_)+1,0.7)", "ROUND(_/3,1)", "ROUNDUP(_/7,0)",
            "ROUNDDOWN(_,-1)", "INT(_)", "MOD(_,3)", "FLOOR(ABS(_),0.5)", "CEILING(_,2)", "MROUND(ABS(_),3)", "SQRT(_)",
            "LN(_)", "MIN(_,_)", "MAX(_,K!$B$2:$B$4)", "IF(_>_,_,_)", "IF(AND(_>=2,_<>3),_,_)", "IFERROR(_,_)",
            "VLOOKUP(_,T!$A$1:$B$4,2)", "VLOOKUP(INT(_),T!$A$1:$B$4,2,FALSE)", "INDEX(T!$B$1:$B$4,MOD(INT(_),4)+1)",
            "MATCH(IF(_>4,\"c\",\"a\"),T!$C$1:$C$4,0)", "CHOOSE(MOD(INT(_),2)+1,_,_)", "SUM(@$2:@#)", "AVERAGE(B#:@#)",
            "COUNTIF(@$2:@$7,\">\"&INT(_))", "SUMIF(B$2:B$7,\">3\",@$2:@$7)", "MEDIAN(@$2:@$7)", "SUMPRODUCT(B$2:B$7,@$2:@$7)",
            "SIGN(_)", "QUOTIENT(_,2)", "(_*15%)", "EVEN(_)",
        ];
        let earlier = char::from(b'B' + self.below(usize::from(column - b'B')) as u8);
        if depth == 0 {
            let leaves = ["K!$B$2", "K!$B$2", "K!$B$3", "Rate", "@#", "@#", "2", "0.35", "7"];
            return leaves[self.below(leaves.len())].replace('@', &earlier.to_string());
        }
        let shape = SHAPES[self.below(SHAPES.len())].replace('@', &earlier.to_string());
        let part = |it: char| match it {
            '_' => {
                let depth = self.below(depth as usize) as u32;
                self.formula(column, depth)
            }
            other => other.to_string(),
        };
        shape.chars().map(part).collect()
    }

    fn workbook(&mut self, knob: f64) -> Workbook {
        let formulas = Vec::from_iter((b'D'..b'L').map(|column| self.formula(column, 3)));
        let mut rows = String::from("Name|Typed|Knob|Aa|Bb|Cc|Dd|Ee|Ff|Gg|Hh");
        for row in 2..8 {
            rows += &format!(
                "\nrow{}|{}|=K!$B$2",
                char::from(b'a' + row),
                self.below(90) as f64 / 8.0 - 2.0
            );
            rows.extend(
                formulas
                    .iter()
                    .map(|it| format!("|=IFERROR({},-1)", it.replace('#', &row.to_string()))),
            );
        }
        let constants = format!("Name|Value\nKnob|{knob}\nOther|1.25\nRate|6");
        let mut book =
            workbook(&[("M", &rows), ("K", &constants), ("T", "0|3|a\n2|-8|b\n5|0.5|c\n9|40|d")]);
        book.define_name("Rate", "=K!$B$4").unwrap();
        book
    }
}

#[test]
#[ignore = "needs LibreOffice"]
fn a_change_gives_what_libreoffice_recalculates_and_libreoffice_opens_what_is_saved() {
    let (folder, seeds) = (Folder::empty(), 0..40);
    let knobs = |seed: u64| [1.5 + (seed % 5) as f64, 0.25 * (seed % 31) as f64 - 1.125];
    let files = |pattern: &str| {
        Vec::from_iter(seeds.clone().map(|it| pattern.replace('#', &it.to_string()))).join(" ")
    };
    for seed in seeds.clone() {
        for (name, knob) in ["old", "new"].into_iter().zip(knobs(seed)) {
            Random(seed).workbook(knob).save(folder.path(&format!("{name}{seed}.xlsx"))).unwrap();
        }
    }
    libre_office(&folder, &files("new#.xlsx"), "xlsx");
    let read_from = |file: &str| {
        // By chance, a row may look like a total.
        let rows = Vec::from_iter(('c'..='h').map(|it| format!("row{it}")));
        let entry = format!(r#"(file: "{file}", tab: "M", name: "Name", keep: {rows:?})"#);
        folder.write("a.ron", format!("(version: 1, sheets: [{entry}])"));
    };
    let values = |file: &str, change: &str| {
        read_from(file);
        let run = folder.run(&format!("eval a.ron --format csv{change}")).succeeds();
        assert_eq!(run.stderr, "");
        let table = run.stdout;
        Vec::from_iter(table.split([',', '\n']).filter_map(|it| it.parse::<f64>().ok()))
    };
    let compare = |seed: u64, file: &str, change: &str| {
        let (found, expected) =
            (values(file, change), values(&format!("saved/new{seed}.xlsx"), ""));
        assert_eq!((found.len(), expected.len()), (66, 66), "{file}");
        for (index, (a, b)) in found.into_iter().zip(expected).enumerate() {
            assert!(
                (a - b).abs() <= 1e-9 * (1.0 + b.abs()),
                "{file}{change}, value {index}: {a}, not {b}"
            );
        }
    };
    for (format, other) in [("xlsx", "ods"), ("ods", "xlsx")] {
        libre_office(&folder, &files("old#.xlsx"), format);
        for seed in seeds.clone() {
            let ([_, knob], file) = (knobs(seed), format!("tuned{seed}.{format}"));
            fs::copy(folder.path(&format!("saved/old{seed}.{format}")), folder.path(&file))
                .unwrap();
            compare(seed, &format!("new{seed}.xlsx"), "");
            compare(seed, &file, &format!(" --set K!B2={knob}"));
            read_from(&file);
            folder
                .run(&format!("solve a.ron --for K!B2={knob}..{knob} --that knob=={knob} --write"))
                .succeeds();
            compare(seed, &file, "");
        }
        libre_office(&folder, &files(&format!("tuned#.{format}")), other);
        seeds.clone().for_each(|seed| compare(seed, &format!("saved/tuned{seed}.{other}"), ""));
    }
}
