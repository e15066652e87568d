//! Any text, as a patch of a curve file and of an item, in both games.

#![no_main]

use levelmod::{Engine, Loader};

const CURVES: &str = r#"{"gain": ["linear", "clamp", [0, 1], [1, 4], [2, 9], [3, 11], [4, 20]]}"#;
const ITEM: &str = r#"{"itemName": "a", "level": 2, "statusEffects": [],
    "leveledStatusEffects": [{"stat": "grit", "amount": 2, "levelFunction": "gain"}]}"#;

libfuzzer_sys::fuzz_target!(|patch: &str| {
    let loader = Loader::new().text("a.functions", CURVES).text("a.chest", ITEM);
    levelmod_fuzz::exercise(loader.clone().text("a.chest.patch", patch));
    levelmod_fuzz::exercise(loader.clone().text("a.functions.patch", patch));
    levelmod_fuzz::exercise(loader.engine(Engine::Starbound).text("a.functions.patch", patch));
});
