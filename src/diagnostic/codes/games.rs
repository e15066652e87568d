//! What Glest, Starbound or Reldens refuses, drops or misreads.

use super::chapter;

#[cfg(test)]
macro_rules! elite {
    ($blocks:literal) => {
        concat!(
            "<levels>\n  <level name=\"elite\" kills=\"5\">\n    ",
            $blocks,
            "\n  </level>\n</levels>"
        )
    };
}

#[cfg(test)]
const PLATING: (&str, &str) = (
    "armor.functions",
    r#"{"armorLevelProtectionMultiplier": ["linear", "clamp", [0, 0], [9, 80]]}"#,
);

chapter! { GAMES:
    /// A Glest value is not a number that the engine reads. Both games take only whole numbers, but
    /// for GAE's multipliers.
    BAD_NUMBER = "bad-number" {
        file: "ranks.xml",
        bad: elite!(r#"<multipliers><armor value="1,5"/></multipliers>"#),
        good: elite!(r#"<multipliers><armor value="1.5"/></multipliers>"#),
    }
    /// GAE logs an unknown stat or a bad value in a level's block, and drops it together with the
    /// rest of that block. The wiki's `hp-regen` and `ep-regen` are such stats.
    DROPPED_MODIFIER = "dropped-modifier" {
        file: "ranks.xml",
        engine: Some("gae"),
        bad: elite!(r#"<static-modifiers><hp-regen value="2"/></static-modifiers>"#),
        good: elite!(r#"<static-modifiers><hp-regeneration value="2"/></static-modifiers>"#),
    }
    /// The game passes over this in silence, so it changes nothing.
    NOT_READ = "not-read" {
        file: "ranks.xml",
        bad: elite!(r#"<armor value="3"/>"#),
        good: elite!(r#"<static-modifiers><armor value="3"/></static-modifiers>"#),
    }
    /// A Glest element stands where the game does not load it.
    MISPLACED_ELEMENT = "misplaced-element" {
        file: "ranks.xml",
        bad: r#"<levels><rank name="elite" kills="5"/></levels>"#,
        good: r#"<levels><level name="elite" kills="5"/></levels>"#,
    }
    /// The Glest games allow only `a-z 0-9 . _ - /` in level names, tags and unit references, and
    /// MegaGlest in skill names too.
    BARRED_CHARACTER = "barred-character" {
        file: "ranks.xml",
        engine: Some("megaglest"),
        bad: r#"<levels><level name="Elite" kills="5"/></levels>"#,
        good: r#"<levels><level name="elite" kills="5"/></levels>"#,
    }
    /// A level needs no more kills than the one before it. Levels come in file order, one for a kill
    /// at most, so it cannot be reached when it says.
    KILLS_NOT_RISING = "kills-not-rising" {
        file: "ranks.xml",
        bad: r#"<levels><level name="elite" kills="9"/><level name="hero" kills="3"/></levels>"#,
        good: r#"<levels><level name="elite" kills="9"/><level name="hero" kills="30"/></levels>"#,
    }
    /// GAE gives a multiplier's sign to its whole part alone: -0.5 acts as 0.5, and -1.25 as -0.75.
    NEGATIVE_MULTIPLIER = "negative-multiplier" {
        file: "ranks.xml",
        engine: Some("gae"),
        bad: elite!(r#"<multipliers><armor value="-0.25"/></multipliers>"#),
        good: elite!(r#"<multipliers><armor value="0.75"/></multipliers>"#),
    }
    /// A MegaGlest faction link leads to no faction, or the engine is GAE, which has no links.
    BROKEN_LINK = "broken-link" {
        beside: &[("pack/factions/north/units/hut/hut.xml", "<unit><parameters/></unit>")],
        file: "mine/factions/north/north.xml",
        bad: r#"<link><techtree name="megapack"/></link>"#,
        good: r#"<link><techtree name="pack"/></link>"#,
    }
    /// A Starbound item, monster or NPC needs a curve that is not loaded. Most often it is one of
    /// the game's own: name the game's assets before the mod.
    MISSING_CURVE = "missing-curve" {
        beside: &[("armor.functions", r#"{"plating": ["linear", "clamp", [0, 0], [9, 80]]}"#)],
        file: "cap.head",
        bad: r#"{"itemName": "cap", "leveledStatusEffects": [
  {"stat": "protection", "amount": 0.3, "levelFunction": "Plating"}
]}"#,
        good: r#"{"itemName": "cap", "leveledStatusEffects": [
  {"stat": "protection", "amount": 0.3, "levelFunction": "plating"}
]}"#,
    }
    /// Under `--without-game`: the curves, NPC types and patched files that the mod names and does
    /// not define. They are taken to be the game's, so read the list for typos.
    NEEDS_GAME = "needs-game" {
        file: "cap.head",
        is_without_game: true,
        bad: r#"{"itemName": "cap", "leveledStatusEffects": [
  {"stat": "protection", "amount": 0.3, "levelFunction": "standardArmorLevelProtectionMultiplier"}
]}"#,
        good: r#"{"itemName": "cap", "statusEffects": [{"stat": "protection", "amount": 6}]}"#,
    }
    /// A Starbound mod `requires` one that is not loaded, so the game will not start. It is an error
    /// in a mods folder, and a warning for a mod that is named alone.
    MISSING_MOD = "missing-mod" {
        beside: &[("mods/core/_metadata", r#"{"name": "core"}"#)],
        file: "mods/extra/_metadata",
        bad: r#"{"name": "extra", "requires": ["Core"]}"#,
        good: r#"{"name": "extra", "requires": ["core"]}"#,
    }

    /// Starbound would not load the mods as levelmod was asked to, or as it may seem: its own order
    /// changes a number, or it leaves out one of two mods that have the same name.
    LOAD_ORDER = "load-order" {
        beside: &[("mods/core/_metadata", r#"{"name": "core"}"#)],
        file: "mods/extra/_metadata",
        bad: r#"{"name": "core"}"#,
        good: r#"{"name": "extra"}"#,
    }

    /// A patch operation fails. Starbound logs it, undoes the whole list that it is in, and goes on.
    /// A `test` that fails is no fault.
    PATCH_FAILED = "patch-failed" {
        beside: &[("cap.head", r#"{"itemName": "cap"}"#)],
        file: "cap.head.patch",
        bad: r#"[{"op": "replace", "path": "/level", "value": 3}]"#,
        good: r#"[{"op": "add", "path": "/level", "value": 3}]"#,
    }
    /// No file at the patch's path is loaded before it, so Starbound drops the patch.
    /// That is ordinary where the patch is aimed at the game or at another mod.
    PATCH_WITHOUT_TARGET = "patch-without-target" {
        beside: &[("cap.head", r#"{"itemName": "cap"}"#)],
        file: "cap.chest.patch",
        good_file: Some("cap.head.patch"),
        bad: r#"[{"op": "add", "path": "/level", "value": 3}]"#,
        good: r#"[{"op": "add", "path": "/level", "value": 3}]"#,
    }
    /// Under `--engine starbound`: only OpenStarbound reads this. It may be an exponent without a
    /// dot, a patch that is an object, nested or numbered, a `.patchlist`, a load script, or
    /// the patch words `merge` and `search`. It is an error where the game cannot load the patched file.
    OPENSTARBOUND_ONLY = "openstarbound-only" {
        beside: &[("cap.head", r#"{"itemName": "cap"}"#)],
        file: "cap.head.patch",
        engine: Some("starbound"),
        bad: r#"{"level": 3}"#,
        good: r#"[{"op": "add", "path": "/level", "value": 3}]"#,
    }
    /// Under `--engine starbound`: this belongs to the armor proposal, and the game ignores or
    /// refuses it. `levelmod roll --format starbound` bakes such an item for the game, and
    /// gives this warning where the baked file needs more.
    PROPOSAL_ONLY = "proposal-only" {
        file: "cap.head",
        engine: Some("starbound"),
        bad: r#"{"itemName": "cap", "statusEffects": [{"stat": "maxHealth", "amount": [4, 6]}]}"#,
        good: r#"{"itemName": "cap", "statusEffects": [{"stat": "maxHealth", "amount": 5}]}"#,
    }
    /// An item varies by both `statLevelVariance` and `amount` ranges. The spreads multiply, and the
    /// stats no longer make up for each other.
    DOUBLE_VARIANCE = "double-variance" {
        beside: &[PLATING],
        file: "cap.head",
        bad: r#"{"itemName": "cap", "statLevelVariance": [-1, 1],
 "statusEffects": [{"stat": "protection", "amount": [0.2, 0.4]}]}"#,
        good: r#"{"itemName": "cap", "statLevelVariance": [-1, 1],
 "statusEffects": [{"stat": "protection", "amount": 0.3}]}"#,
    }
    /// Draws that must sum to 0 cannot: their range does not hold 0, is not fixed, or differs within
    /// their group.
    ZERO_SUM = "zero-sum" {
        beside: &[PLATING],
        file: "cap.head",
        bad: r#"{"itemName": "cap", "statLevelVariance": [1, 2],
 "statusEffects": [{"stat": "protection", "amount": 0.3}]}"#,
        good: r#"{"itemName": "cap", "statLevelVariance": [-1, 2],
 "statusEffects": [{"stat": "protection", "amount": 0.3}]}"#,
    }
    /// Reldens' generator writes nothing, and says nothing, if its output folder is empty or holds
    /// `./`, or if its file name has a folder that does not exist.
    NOTHING_WRITTEN = "nothing-written" {
        file: "players.json",
        bad: r#"{"startExp": 100, "baseGrowthFactor": 1.2, "maxLevel": 9, "generateFolderPath": "./out"}"#,
        good: r#"{"startExp": 100, "baseGrowthFactor": 1.2, "maxLevel": 9, "generateFolderPath": "out"}"#,
    }
    /// A Reldens object names a variation, type, level or reward that the generated file lacks, or
    /// that file is not there. The importer then gives it the default stats, or no experience, without
    /// a word.
    MISSING_ATTRIBUTES = "missing-attributes" {
        beside: &[("stats.json", r#"{"statsByVariation": {"boss": {"1": {"melee": {"hp": 90}}}}}"#)],
        file: "objects.json",
        bad: r#"{"attributesPerLevelFile": "stats.json",
 "objects": [{"attributesKey": "boss", "attributesSubTypeKey": "mele"}]}"#,
        good: r#"{"attributesPerLevelFile": "stats.json",
 "objects": [{"attributesKey": "boss", "attributesSubTypeKey": "melee"}]}"#,
    }
    /// In the game, the numbers also depend on something that levelmod does not run: a Lua builder,
    /// a scripted status effect, or Glest's effects, attack boosts and `attack-var`.
    /// It is a note, and no fault.
    NOT_MODELLED = "not-modelled" {
        file: "cap.head",
        bad: r#"{"itemName": "cap", "statusEffects": ["regeneration1"]}"#,
        good: r#"{"itemName": "cap", "statusEffects": []}"#,
    }
}
