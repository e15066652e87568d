//! The generated inputs.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

/// A Reldens input of 100 levels, in which every stat has a range.
pub fn attributes(variations: usize, types: usize, stats: usize) -> String {
    let named = |prefix: &str, count: usize, value: &dyn Fn(usize) -> Value| {
        Map::from_iter((0..count).map(|index| (format!("{prefix}{index}"), value(index))))
    };
    let ranges = |kind: usize| {
        named("stat", stats, &|stat| json!({"min": 1 + (kind + stat) % 9, "max": 12 + kind % 7}))
            .into()
    };
    let input = json!({
        "templateBase": named("stat", stats, &|stat| (10 + stat).into()),
        "typeTemplates": named("type", types, &ranges),
        "typesVariations": named("variation", variations, &|index| json!({"min": 1.0 + index as f64 / 4.0, "max": 1.5 + index as f64 / 4.0})),
        "jsonFileName": "out.json",
    });
    input.to_string()
}

/// `base`, with four curves and four fifths of the files as items; and `mod`, whose files each
/// patch one of those.
pub fn starbound_stack(folder: &Path, files: usize) {
    let write = |path: String, content: Value| {
        fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), format!("{content:#}")).unwrap();
    };
    let stats = ["powerMultiplier", "protection", "maxEnergy", "maxHealth"];
    let curve =
        |stat: &str| (format!("{stat}Curve"), json!(["linear", "clamp", [0, 0], [5, 6], [10, 10]]));
    write("base/leveling/armor.functions".into(), Map::from_iter(stats.map(curve)).into());
    for item in 0..files * 4 / 5 {
        let path = format!("items/armors/set{}/piece{item}.chest", item / 20);
        let effect = |stat: &str| {
            let key = if stat == "powerMultiplier" { "baseMultiplier" } else { "amount" };
            json!({"levelFunction": format!("{stat}Curve"), "stat": stat, key: 1.25})
        };
        let frames =
            json!({"body": "chest.png", "backSleeve": "bsleeve.png", "frontSleeve": "fsleeve.png"});
        write(
            format!("base/{path}"),
            json!({
                "itemName": format!("piece{item}"), "price": 480, "inventoryIcon": "icons.png:chest", "maxStack": 1,
                "rarity": "Common", "description": "A piece of armor like thousands of others.", "tooltipKind": "armor",
                "maleFrames": frames, "femaleFrames": frames, "level": 1 + item % 6, "leveledStatusEffects": stats.map(effect),
            }),
        );
        if item % 4 == 0 {
            let operations = json!([{"op": "test", "path": "/level"}, {"op": "replace", "path": "/leveledStatusEffects/1/amount", "value": 2}]);
            write(format!("mod/{path}.patch"), operations);
        }
    }
}
