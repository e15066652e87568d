//! Numbers that are spelt for people, and the inputs and tags beside them.

use serde_json::json;

use crate::common::Folder;

const GAME: &str = r#"(version: 1, inputs: {"rate": 2}, entities: {"mine": (
    levels: "1..2", tags: ["idle", "=cave"], inputs: {"depth": "3 * level"},
    stats: {
        "cost": (base: "1234567.8 * level", format: Thousands, places: 0),
        "luck": (base: "0.125 * level", format: Percent),
        "gold": (base: "20.66e12 / level ^ 30", format: Short),
        "speed": (base: "rate * depth / 9", places: 3),
    },
)})"#;

#[test]
fn people_see_the_format_and_programs_the_value() {
    let folder = Folder::with(&[("a.ron", GAME)]);
    for call in ["eval a.ron", "eval a.ron --format markdown"] {
        let mut run = folder.run(call).succeeds();
        // 20.66e12 / 2^30 is 19,241.1.
        for text in ["1,234,568", "2,469,136", "12.5%", "20.7T", "19.2k", "0.667", "1.333"] {
            run = run.says(text);
        }
    }
    folder.run("plot a.ron --stat gold").succeeds().says("19.2k");
    folder.run("plot a.ron --stat luck --format svg").succeeds().says("25%");
    folder.run("eval a.ron --format csv").says("mine,1,,1234567.8,0.125,20660000000000,");
}

#[test]
fn inputs_and_tags_are_printed_when_asked_for() {
    let folder = Folder::with(&[("a.ron", GAME)]);
    let table = folder.run("eval a.ron --inputs --show-tags --levels 2 --format csv").stdout;
    let [header, row] = Vec::from_iter(table.lines())[..] else { panic!("{table}") };
    assert!(header.contains(",tags,") && header.ends_with(",speed,depth,rate"), "{header}");
    assert!(row.contains("idle") && row.ends_with(",6,2"), "{row}");
    let entity = &folder.json("eval a.ron --inputs --show-tags")["entities"][0];
    assert_eq!(entity["levels"][1]["inputs"], json!({"depth": 6, "rate": 2}));
    assert_eq!(entity["tags"], json!(["idle", "=cave"]));
}
