//! A keystroke and a hover in a project of 2,000 entities, beside `check`.

#[path = "../../tests/common/editor.rs"]
mod client;

use std::cell::RefCell;

use client::Editor;
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::{race, report};

const TEMPLATE: &str = r#"
        "monster": (
            template: true,
            levels: "1..50",
            stat_defaults: (round: Nearest),
            stats: {
                "hp": "40 * bulk * 1.06 ^ (level - 1)",
                "attack": "6 * bulk + 2 * level",
                "armor": "plating + level",
                "bounty": "hp / 4 + attack",
            },
        ),"#;

pub fn run(bench: &Bench) {
    let mut rules = format!("Rules(\n    version: 1,\n    entities: {{{TEMPLATE}\n");
    for n in 0..2000 {
        let inputs = format!("\"bulk\": {}, \"plating\": {}", 10 + n * 37 % 31, 5 + n * 7 % 23);
        rules +=
            &format!("        \"monster {n}\": (extends: \"monster\", inputs: {{ {inputs} }}),\n");
    }
    rules += "    },\n)\n";
    bench.write("game.ron", &rules);

    let editor = RefCell::new(Editor::start(&bench.path(""), Value::Null));
    editor.borrow_mut().open("game.ron", &rules);
    editor.borrow_mut().diagnostics("game.ron");
    let (digit, stat) = (rules.find("40 *").unwrap(), rules.find("hp").unwrap());
    let mut digits = ["5", "4"].into_iter().cycle();
    let mut type_a_digit = || {
        let mut editor = editor.borrow_mut();
        editor.edit("game.ron", digit..digit + 1, digits.next().unwrap());
        editor.diagnostics("game.ron");
    };
    // It follows the keystroke, so nothing is left over from an earlier hover.
    let mut hover = || {
        let answer = editor.borrow_mut().ask_at("hover", "game.ron", stat, json!({}));
        assert!(answer["result"].to_string().contains("monster 5"));
    };
    let [check, keystroke, hover] =
        race(31, [&mut || bench.levelmod("check game.ron"), &mut type_a_digit, &mut hover]);
    report("findings after a keystroke, 2,000 entities", keystroke, "check", check);
    report("a hover after it", hover, "check", check);
}
