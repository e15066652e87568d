//! `--tag`, `--where`, `--sort`, `--limit` and `--pivot`.

use crate::common::Folder;

const RULES: &str = r#"(version: 1, entities: {
    "rat": (levels: "1..3", tags: ["cave"], stats: {"hp": [5, 20, 30], "gold": [3, 2, 1]}),
    "bat": (levels: "2..3", tags: ["cave", "air"], stats: {"hp": [20, 25]}),
    "chest": (levels: "1..1", stats: {"gold": 9}),
})"#;

fn folder() -> Folder {
    Folder::with(&[("a.ron", RULES)])
}

/// Each row's entity and level.
fn rows(arguments: &str) -> String {
    let run = folder().run(&format!("eval a.ron --format csv {arguments}")).succeeds();
    let row = |line: &str| line.split(',').take(2).collect::<String>();
    Vec::from_iter(run.stdout.lines().skip(1).map(row)).join(" ")
}

#[test]
fn rows_are_filtered_then_sorted_then_limited() {
    for (arguments, expected) in [
        ("--tag air", "bat2 bat3"),
        ("--where hp>=20", "rat2 rat3 bat2 bat3"),
        ("--where hp>previous(hp)+5", "rat2 rat3"),
        ("--where tagged('air')", "bat2 bat3"),
        ("--sort hp", "rat1 rat2 bat2 bat3 rat3 chest1"),
        ("--sort hp:desc", "rat3 bat3 rat2 bat2 rat1 chest1"),
        ("--sort level:desc --limit 3", "rat3 bat3 rat2"),
        ("--stat hp --sort gold --limit 1", "rat3"),
        ("--limit 2 --sort hp:DESC --where hp<30 --tag cave", "bat3 rat2"),
        ("--show gain --sort hp:desc --limit 2", "rat2 rat3"),
        ("--limit 4", "rat1 rat2 rat3 bat2"),
        ("--limit 0", ""),
    ] {
        assert_eq!(rows(arguments), expected, "{arguments}");
    }
}

#[test]
fn every_format_keeps_the_order() {
    for format in ["table", "markdown", "tsv", "json", "table --long", "csv --long"] {
        let run = folder()
            .run(&format!("eval a.ron --stat hp --sort hp:desc --limit 3 --format {format}"));
        let places = ["30", "25", "20"].map(|value| run.stdout.find(value).unwrap());
        assert!(places.is_sorted(), "{format}");
    }
}

#[test]
fn a_pivot_has_rising_levels_and_empty_cells() {
    let pivot = |format| {
        folder()
            .run(&format!("eval a.ron --stat hp --sort hp:desc --pivot level --format {format}"))
            .succeeds()
    };
    assert_eq!(pivot("csv").stdout, "entity,1,2,3\nrat,5,20,30\nbat,,20,25\n");
    assert_eq!(
        pivot("json").json()["pivot"]["rows"][1]["values"],
        serde_json::json!([null, 20, 25])
    );
    pivot("markdown").says("| bat |  | 20 | 25 |");

    let folder = folder();
    folder.run("eval a.ron --stat hp --pivot level -o a.xlsx").succeeds();
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(folder.path("a.xlsx")).unwrap();
    let cells = calamine::Reader::worksheet_range(&mut workbook, "Stats").unwrap();
    assert_eq!(cells[(2, 3)], 25.0);
}

#[test]
fn a_wrong_shape_is_a_wrong_call() {
    for (arguments, words) in [
        ("--tag caev", "did you mean `cave`?"),
        ("--tag air --entity rat", "no selected entity has the tag `air`"),
        ("--where hpp>3", "did you mean `hp`?"),
        ("--where hp>", "--where"),
        ("--sort gld", "did you mean `gold`?"),
        ("--pivot level", "name one stat"),
        ("--stat hp --pivot foe", "is not `level`, a role"),
        ("--sort hp --format reldens", "no shaping"),
    ] {
        folder().run(&format!("eval a.ron {arguments}")).exits(2).says(words);
    }
    folder()
        .run("eval a.ron --where 1/(hp-5)>0")
        .exits(1)
        .says("division by zero, for `rat` at level 1, in `--where`");
}
