//! The records of JSON, YAML and TOML files as tables.

use crate::common::Folder;
use crate::layouts::{first_error, reading, table};

/// The same two records. In each, the orc's `vigour` is the only 70, and its `hp` is on line 4.
const FILES: [(&str, &str); 3] = [
    (
        "m.json",
        r#"{"game": {"foes": [null, // é
            {"name": "\u00efmp", "hp": [4, 6, 9, 12, 15], "body": {"vigour": 3}, "kin": ["a", "b"]},
            {"name": "orc", "body": {"vigour": 70},
             "hp": [100, 120, 14, 160, 180]},
        ]}}"#,
    ),
    (
        "m.yaml",
        "game: # éé 世界\n  foes:\n  - {name: ïmp, hp: [4, 6, 9, 12, 15], body: {vigour: 3}, kin: [a, b]}\n  \
         - hp: [100, 120, 14, 160, 180]\n    name: 'orc'\n    body:\n      vigour: 70 # é\n",
    ),
    (
        "m.toml",
        "game.foes = [ # é\n{name = 'ïmp', hp = [4, 6, 9, 0xc, 1_5], body.vigour = 3, kin = ['a', 'b']},\n\n\
         {name = 'orc', hp = [100, 120, 14, 160, 1.8e2], body = {vigour = 70}}]",
    ),
];
const KEYS: &str = r#"at: "game.foes", name: "name", tags: "{kin}""#;

#[test]
fn each_format_gives_the_same_table_however_it_is_saved() {
    for (file, text) in FILES {
        for text in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let folder = reading(file, KEYS, &text);
            let numbers = table(&folder, "a.ron --levels 4..5 --stat hp --stat body_vigour");
            let expected =
                "entity,level,hp,body_vigour ïmp,4,12,3 ïmp,5,15,3 orc,4,160,70 orc,5,180,70";
            assert_eq!(numbers, expected, "{file}");
            assert_eq!(
                table(&folder, "a.ron --tag b --levels 1 --stat hp"),
                "entity,level,hp ïmp,1,4"
            );
        }
    }
}

#[test]
fn every_number_keeps_its_line() {
    for (file, text) in FILES {
        let folder = reading(file, KEYS, text);
        let place = format!("{file}:4");
        folder.run("check a.ron").says("falls from 120 to 14").says(&place);
        folder.run("explain a.ron --entity orc --stat hp --level 2").succeeds().says(&place);
    }
}

#[test]
fn a_number_is_set_solved_for_and_compared_where_it_is_written() {
    let keys = r#"at: "game.foes", name: "name", extends: "foe", ignore: "hp", columns: {"body.vigour": "vigour"}"#;
    for (file, text) in FILES {
        let folder = reading(file, keys, text);
        let set = table(&folder, "a.ron --entity orc --levels 1 --set orc.vigour=5");
        assert_eq!(set, "entity,level,hp orc,1,10");
        folder.write("old/a.ron", folder.read("a.ron"));
        folder.write(&format!("old/{file}"), text);
        folder
            .run("solve a.ron --entity orc --for vigour=1..500:1 --that hp==250 --write")
            .succeeds();
        assert_eq!(folder.read(file), text.replace("70", "125"));
        folder.run("diff a.ron --against old/a.ron").says("140").says("250").says(file);
    }
}

#[test]
fn every_key_of_a_sheet_applies() {
    let cases = [
        ("", r#"{"imp": {"hp": 4}, "orc": {"hp": [7, 9]}}"#, "hp imp,1,4 orc,1,7 orc,2,9"),
        (
            r#"entity: "xp", level: """#,
            r#"{"2": {"cost": 4}, "5": {"cost": 9}}"#,
            "cost xp,2,4 xp,5,9",
        ),
        (r#"entity: "xp", at: "a.b", first_level: 0"#, r#"{"a.b": [0, 40]}"#, "b xp,0,0 xp,1,40"),
        (r#"entity: "w", blocks: true"#, r#"[{"n": 3}, {"n": 5}]"#, "n w,1,3 w,2,5"),
        (r#"name: "foe {id}", at: "1""#, r#"[0, [{"id": 7, "fly": true}]]"#, "fly foe 7,1,1"),
        (r#"name: "n", needs: "hp""#, r#"[{"n": "a", "hp": 2}, {"n": "b"}]"#, "hp a,1,2"),
        (r#"name: "n""#, r#"[["n", "hp"], ["imp", 4]]"#, "hp imp,1,4"),
        (r#"name: "n""#, r#"[{"n": "Total", "hp": 4}, {"n": "n", "hp": 2}]"#, "hp Total,1,4 n,1,2"),
        (
            r#"name: "n", columns: {"p[0]": "hp", "p[1]": "mp"}"#,
            r#"[{"n": "imp", "p": [4, 2]}]"#,
            "hp,mp imp,1,4,2",
        ),
        (
            r#"name: "n", columns: {"ranks[{level}].hp": "hp"}"#,
            r#"[{"n": "imp", "ranks": [{"hp": 4}, {"hp": 6}]}]"#,
            "hp imp,1,4 imp,2,6",
        ),
        (
            r#"name: "n", stat: "k", value: "v""#,
            r#"[{"n": "imp", "k": "hp", "v": [4, 6]}, {"n": "imp", "k": "mp", "v": 2}]"#,
            "hp,mp imp,1,4,2 imp,2,6,2",
        ),
        (
            r#"across: true, name: "1:1""#,
            r#"{"hp": {"imp": 4, "orc": 9}, "mp": {"imp": 1, "orc": 2}}"#,
            "hp,mp imp,1,4,1 orc,1,9,2",
        ),
    ];
    for (keys, text, numbers) in cases {
        assert_eq!(
            table(&reading("m.json", keys, text), "a.ron"),
            format!("entity,level,{numbers}")
        );
    }
}

#[test]
fn a_map_of_constants_gives_inputs() {
    let rules = r#"(version: 1, entities: {"imp": (levels: "1", stats: {"hp": "base * pay_rate"})},
        sheets: [(file: "m.toml", rows: Inputs, across: true, value: "value")])"#;
    let folder = Folder::with(&[("a.ron", rules), ("m.toml", "base = 4\n[pay]\nrate = 1.5")]);
    assert_eq!(table(&folder, "a.ron"), "entity,level,hp imp,1,6");
}

#[test]
fn yaml_merges_aliases_and_unity_packs_lists() {
    let text = "imp: &small {hp: 4, mp: 2}\norc:\n  hp: 9\n  <<: *small\n";
    assert_eq!(
        table(&reading("m.yml", "", text), "a.ron"),
        "entity,level,hp,mp imp,1,4,2 orc,1,9,2"
    );
    let text = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &1\nA: {}\n--- !u!114 &2\n\
        B:\n  foes:\n  - id: imp\n    hp: 40000000\n    drops: 05000000\n";
    let folder = reading("m.asset", r#"at: "1.B.foes", name: "id""#, text);
    assert_eq!(table(&folder, "a.ron"), "entity,level,hp imp,1,40000000");
}

#[test]
fn bad_input_is_an_error_at_its_line() {
    let laughs = (1..30).map(|it| format!("a{it}: &a{it} [*a{0}, *a{0}]\n", it - 1));
    let laughs = format!("a0: &a0 [1]\n{}", String::from_iter(laughs));
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(70), close.repeat(70));
    let wide = Vec::from_iter((0..20_000).map(|it| format!(r#"{{"k{it}": 1}}"#))).join(",");
    let cases = [
        ("m.json", "{\"a\": {\"hp\": 1},\n\"b\": {\"hp\" 2}}".into(), "m.json:2 expected `:`"),
        ("m.yaml", "a: {hp: 1}\nb: {hp: 2\n".into(), "this is not YAML"),
        ("m.yaml", "a: {hp: 1}\na: {hp: 2}".into(), "m.yaml:2 `a` is given twice"),
        ("m.yaml", "a: {hp: 1}\nb: {hp: 2}\nc: {hp: .inf}".into(), "m.yaml:3 `.inf` is"),
        ("m.yaml", "a: &a\n  b: *a".into(), "m.yaml:2 this alias lies within"),
        ("m.yaml", "# nothing".into(), "there are no records here"),
        ("m.toml", "[a]\nhp = 1\nhp = 2".into(), "m.toml:3 this is not TOML"),
        ("m.yaml", laughs, "aliases written out"),
        ("m.yaml", deep("[", "]"), "nested brackets"),
        ("m.toml", format!("a = {}", deep("[", "]")), "nested brackets"),
        ("m.json", deep("[", "]"), "nested brackets"),
        ("m.json", format!("[{wide}]"), "columns in a table"),
        ("m.json", r#"{"a": {"b.c": 1, "b": {"c": 2}}}"#.into(), "two values have the same path"),
    ];
    for (file, text, words) in cases {
        let error = first_error(&reading(file, "", &text));
        assert!(error.contains(words), "{error}");
    }
    reading("m.toml", "", "[a]\nhp =\u{a0}1").run("check a.ron").exits(1).says("U+00A0");
    let error = first_error(&reading("m.json", r#"at: "game.fose""#, FILES[0].1));
    assert_eq!(error, "a.ron:1 the file has no `fose` there");
}

#[test]
fn a_folder_search_passes_over_data_files() {
    let folder = reading("m.csv", r#"name: "Foe""#, "Foe,HP\nimp,4");
    FILES.iter().for_each(|(file, text)| folder.write(file, text));
    assert_eq!(table(&folder, "."), "entity,level,hp imp,1,4");
}

#[test]
fn eight_digits_are_bytes_in_unity_if_their_key_has_bytes_elsewhere() {
    let asset = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &1\nfoes:\n\
        - name: imp\n  gold: 64000000\n  drops: 64000000\n\
        - name: orc\n  gold: 5\n  drops: 64000000\n\
        - name: rat\n  gold: 1\n  drops: 05000000\n";
    let run = Folder::with(&[("a.asset", asset)]).run("eval a.asset --entity imp --format csv");
    assert_eq!(run.succeeds().stdout, "entity,level,name,gold\nimp,1,,64000000\n");
}
