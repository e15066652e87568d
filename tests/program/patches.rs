//! Starbound's patches: each is checked, and the game's finer points are followed.

use serde_json::{Value, json};

use crate::common::{Folder, cell, findings};

const CAP: &str = r#"{"itemName": "cap", "spare": [{"stat": "grit", "amount": 7, "tags": [{"a": 1}]}],
    "statusEffects": [{"stat": "protection", "amount": 3}]}"#;

fn set_to(amount: u32) -> Value {
    json!({"op": "replace", "path": "/statusEffects/0/amount", "value": amount})
}

fn patched(patch: &Value) -> Folder {
    Folder::with(&[("game/cap.head", CAP), ("mod/cap.head.patch", &patch.to_string())])
}

fn stat(folder: &Folder, stat: &str) -> Option<f64> {
    cell(&folder.json("eval game mod"), "cap", 1.0, stat)
}

fn found(folder: &Folder, arguments: &str) -> Vec<String> {
    findings(&folder.run(&format!("check {arguments} --format json")).json())
}

#[test]
fn a_patch_is_checked_against_a_target_of_any_type_but_only_by_check() {
    let folder = patched(&json!([]));
    folder.write("game/bird.species", r#"{"kind": "bird"}"#);
    folder.write("game/bird.png", [0x89, 1, 2]);
    let cases = [
        ("bird.species.patch", r#"[{"op": "remove", "path": "/kind"}]"#, &[][..]),
        ("bird.species.patch", r#"[{"op": "remove", "path": "/absent"}]"#, &["patch-failed"]),
        ("bird.species.patch", r#"[{"op" "remove"}]"#, &["json-syntax"]),
        ("brid.species.patch", "[]", &["patch-without-target"]),
        ("bird.png.patch", "[]", &["not-read"]),
    ];
    for (number, (name, patch, expected)) in cases.into_iter().enumerate() {
        folder.write(&format!("{number}/{name}"), patch);
        assert_eq!(found(&folder, &format!("game {number}")), expected, "{patch}");
        assert_eq!(folder.run(&format!("eval game {number}")).succeeds().stderr, "");
    }
}

#[test]
fn a_patch_without_its_target_is_checked_for_its_form() {
    let cases = [
        (json!([{"op": "ad", "path": "/a", "value": 1}]), "", "patch-failed"),
        (json!([{"op": "add", "path": "a", "value": 1}]), "", "patch-failed"),
        (json!([[{"op": "add", "path": "/a"}]]), "", "patch-failed"),
        (set_to(1), "", "not-read"),
        (json!([set_to(1), [set_to(2)]]), "--engine starbound", "openstarbound-only"),
    ];
    for (patch, engine, code) in cases {
        assert_eq!(
            found(&patched(&patch), format!("mod {engine}").trim_end()),
            [code, "patch-without-target"]
        );
    }
}

#[test]
fn a_patch_that_leaves_the_stock_game_unable_to_load_its_target_is_an_error() {
    for patch in [json!({"level": 1}), json!([[set_to(4)], set_to(5)])] {
        let folder = patched(&patch);
        folder.run("check game mod").succeeds();
        for command in ["check", "eval"] {
            let run = folder.run(&format!("{command} game mod --engine starbound"));
            run.exits(1).says("cannot load its target");
        }
    }
}

#[test]
fn the_finer_points_follow_the_game() {
    let search = |tags: Value| json!({"op": "test", "path": "/spare", "search": {"tags": tags}});
    let cases = [
        (json!(["/CAP.head", set_to(9)]), 9.0),
        (json!(["/absent.config", set_to(9)]), 3.0),
        (json!(["/cap.head:absent", set_to(9)]), 3.0),
        (json!([set_to(9), {"op": "add", "path": "/a~b", "value": 1}]), 3.0),
        (json!([set_to(9), {"op": "test", "path": "/level", "inverse": "true"}]), 3.0),
        // Within a list, it is the searched element that must contain the other.
        (json!([search(json!([{"a": 1, "b": 2}])), set_to(9)]), 9.0),
        (json!([search(json!([{}])), set_to(9)]), 3.0),
    ];
    for (patch, expected) in cases {
        assert_eq!(stat(&patched(&patch), "protection"), Some(expected), "{patch}");
    }
}

#[test]
fn a_searched_move_within_one_list_loses_its_element() {
    let moved = |from: &str, name: &str| {
        patched(
            &json!([{"op": "move", "from": from, "search": {"stat": name}, "path": "/statusEffects/-"}]),
        )
    };
    assert_eq!(stat(&moved("/spare", "grit"), "grit"), Some(7.0));
    assert_eq!(stat(&moved("/statusEffects", "protection"), "protection"), None);
}

#[test]
fn a_patch_that_sorts_before_its_target_in_one_folder_is_dropped() {
    let patch = json!([set_to(9)]).to_string();
    let folder =
        Folder::with(&[("game/a.txt", ""), ("mod/z.head", CAP), ("mod/Z.head.patch", &patch)]);
    assert_eq!(cell(&folder.json("eval mod"), "cap", 1.0, "protection"), Some(3.0));
    assert_eq!(found(&folder, "mod"), ["patch-without-target"]);
}

#[test]
fn a_patch_list_gives_each_target_each_patch_in_order() {
    let grit =
        json!([{"op": "add", "path": "/statusEffects/-", "value": {"stat": "grit", "amount": 2}}]);
    let list = json!([
        {"paths": ["/cap.head", "/HAT.head"], "patches": [[set_to(8)], "/shared/grit.patch", {"level": 1}]},
        {"paths": ["/hat.head"], "patches": [[set_to(9)]]},
    ]);
    let folder = Folder::with(&[
        ("game/cap.head", CAP),
        ("game/hat.head", &CAP.replace("cap", "hat")),
        ("mod/all.patchlist", &list.to_string()),
        ("mod/shared/grit.patch", &grit.to_string()),
    ]);
    let table = folder.json("eval game mod");
    let stats = ["cap", "hat"]
        .map(|item| ["protection", "grit"].map(|it| cell(&table, item, 1.0, it).unwrap()));
    assert_eq!(stats, [[8.0, 2.0], [9.0, 2.0]]);
    assert_eq!(found(&folder, "game mod"), [""; 0]);
    folder.run("explain game mod --entity cap --stat protection").says("a patch of `mod` set this");
    assert_eq!(
        cell(&folder.json("eval game mod --engine starbound"), "cap", 1.0, "protection"),
        Some(3.0)
    );
    folder.run("check game mod --engine starbound").says("only OpenStarbound reads a `.patchlist`");

    folder
        .write("mod/all.patchlist", r#"[{"paths": ["/cap.head"], "patches": ["/absent.patch"]}]"#);
    folder.run("check game mod").exits(1).says("this mod has no file `/absent.patch`");
}

#[test]
fn a_lua_patch_is_said_to_be_left_out_of_its_target_alone() {
    let folder = Folder::with(&[
        ("cap.head", CAP),
        ("cap.head.patch.lua", ""),
        ("hat.head", &CAP.replace("cap", "hat")),
    ]);
    let said = folder.run("eval . --entity cap").succeeds().stderr;
    assert_eq!(said, "note: not modelled: the Lua patch `/cap.head.patch.lua`\n");
    assert_eq!(folder.run("eval . --entity hat").succeeds().stderr, "");
}

#[test]
fn a_path_in_place_of_an_operation_is_followed_into_its_patched_asset() {
    let cases = [
        ("a[0].b", 9.0),
        ("added", 9.0),
        ("a[1]", 3.0),
        ("a[0].c", 3.0),
        ("gone", 3.0),
        ("none", 9.0),
    ];
    for (place, expected) in cases {
        let folder = patched(&json!([format!("/my.config:{place}"), set_to(9)]));
        folder.write("game/my.config", r#"{"a": [{"b": 1}], "gone": 1, "none": null}"#);
        let patch = json!([{"op": "move", "from": "/gone", "path": "/added"}]);
        folder.write("mod/my.config.patch", patch.to_string());
        assert_eq!(stat(&folder, "protection"), Some(expected), "{place}");
    }
    let folder = patched(&json!(["/broken.config", set_to(9)]));
    folder.write("game/broken.config", "{");
    assert_eq!(stat(&folder, "protection"), Some(3.0));
}
