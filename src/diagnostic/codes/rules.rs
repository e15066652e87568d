//! Faults in levelmod's own rule files.

use super::chapter;
#[cfg(test)]
use super::hero;

#[cfg(test)]
macro_rules! expecting {
    ($hp:literal, $that:literal) => {
        concat!(
            "Rules(version: 1,\n    entities: {\"hero\": (levels: \"10..10\", stats: {\"hp\": \"",
            $hp,
            "\"})},\n",
            "    expect: [(entity: \"hero\", that: \"",
            $that,
            "\")],\n)"
        )
    };
}

#[cfg(test)]
macro_rules! fight {
    ($foe:literal) => {
        concat!(
            "Rules(version: 1, entities: {\n",
            "    \"rat\": (tags: [\"cave\"], stats: {\"hp\": 20}),\n",
            "    \"fight\": (roles: {\"foe\": ",
            $foe,
            "}, stats: {\"hits\": \"foe.hp / 5\"}),\n})"
        )
    };
}

chapter! { RULES:
    /// A rule file does not give its `version`, or gives one that is newer than this levelmod.
    VERSION = "version" {
        bad: "Rules(version: 2)",
        good: "Rules(version: 1)",
    }
    /// A formula cannot be read, or calls a function wrongly.
    FORMULA = "formula" {
        bad: hero!(r#"stats: {"max-hp": 90, "shield": "max-hp / 3"}"#),
        good: hero!(r#"stats: {"max-hp": 90, "shield": "max_hp / 3"}"#),
    }
    /// Stats, inputs or functions need each other, or `extends`, `baseType` or `include` leads back
    /// to where it started. The message shows the whole loop.
    CYCLE = "cycle" {
        bad: hero!(r#"stats: {"hp": "hp * 1.1"}"#),
        good: hero!(r#"stats: {"hp": "previous(hp, 50) * 1.1"}"#),
    }
    /// A role of a matchup, or a group, has no members. Or a role has a name that is taken, or it is
    /// not clear which role an effect is for. A role of effects that no `with` names gets a warning.
    BAD_ROLE = "bad-role" {
        bad: fight!(r#"(of: ["rat"], tags: ["boss"])"#),
        good: fight!(r#"(of: ["rat"], tags: ["cave"])"#),
    }
    /// A value has no finite result: a division by zero, an overflow, `previous` at the first level,
    /// or a level that another entity lacks. Where Reldens writes `null` and goes on, it is a warning.
    NOT_FINITE = "not-finite" {
        bad: hero!(r#"stats: {"hp": "60 - 50 / (level - 1)"}"#),
        good: hero!(r#"stats: {"hp": "60 - 50 / level"}"#),
    }
    /// A range of levels cannot be read, or could be read in two ways.
    BAD_LEVELS = "bad-levels" {
        bad: hero!(r#"levels: "1-20", stats: {"hp": 10}"#),
        good: hero!(r#"levels: "1..20", stats: {"hp": 10}"#),
    }
    /// A base does not have exactly one value for each level: its pieces overlap or leave a gap, or
    /// its list is too long or too short.
    PIECES = "pieces" {
        bad: hero!(r#"stats: {"gold": {"1..10": 5, "10..": 8}}"#),
        good: hero!(r#"stats: {"gold": {"1..9": 5, "10..": 8}}"#),
    }
    /// `1.08` at each level reads as compound growth, but plain multipliers add up. Over 60 levels
    /// that is ×94 against ×5.7, so the file must say which it means.
    AMBIGUOUS_GROWTH = "ambiguous-growth" {
        bad: hero!(r#"stats: {"hp": 90}, modifiers: [(each: "2..", multipliers: {"hp": 1.08})]"#),
        good: hero!(r#"stats: {"hp": 90}, modifiers: [(each: "2..", multipliers: {"hp": "+8%"})]"#),
    }
    /// A percentage has no sign, so that it might be a gain or a share, or it stands among the statics.
    /// Or a multiplier has the sign and lacks the `%`.
    PERCENTAGE = "percentage" {
        bad: hero!(r#"stats: {"hp": 90}, modifiers: [(multipliers: {"hp": "8%"})]"#),
        good: hero!(r#"stats: {"hp": 90}, modifiers: [(multipliers: {"hp": "+8%"})]"#),
    }
    /// A variant's plain multiplier adds to the entity's growth. On an entity that has grown to ×7,
    /// a ×3 boss would be ×9, not ×21.
    VARIANT_MULTIPLIER = "variant-multiplier" {
        bad: r#"Rules(version: 1, entities: {"ogre": (stats: {"hp": 90})},
    effects: {"boss": (of: ["ogre"], multipliers: {"hp": 3})})"#,
        good: r#"Rules(version: 1, entities: {"ogre": (stats: {"hp": 90})},
    effects: {"boss": (of: ["ogre"], final_multipliers: {"hp": 3})})"#,
    }
    /// No formula reads an input. In a child or an effect, that is most often a misspelt override,
    /// which leaves the parent's value in force.
    UNUSED_INPUT = "unused-input" {
        bad: r#"Rules(version: 1, entities: {
    "hero": (inputs: {"vigor": 1}, stats: {"hp": "9 * vigor"}),
    "knight": (extends: "hero", inputs: {"vigour": 5}),
})"#,
        good: r#"Rules(version: 1, entities: {
    "hero": (inputs: {"vigor": 1}, stats: {"hp": "9 * vigor"}),
    "knight": (extends: "hero", inputs: {"vigor": 5}),
})"#,
    }
    /// Two of an entity's stats, or of its modifiers' names, differ only in case, spaces or hyphens.
    /// Both count, where one was probably meant to replace the other. Or a word in a column of tags is
    /// one slip from a word that several rows have.
    LOOK_ALIKE = "look-alike" {
        bad: r#"Rules(version: 1, entities: {
    "hero": (stats: {"hp": 90}), "knight": (extends: "hero", stats: {"HP": 120}),
})"#,
        good: r#"Rules(version: 1, entities: {
    "hero": (stats: {"hp": 90}), "knight": (extends: "hero", stats: {"hp": 120}),
})"#,
    }
    /// `--engine` names one Glest engine, and a converted entity records another. The engines also
    /// read files differently, so convert the game's files again.
    ENGINE_MISMATCH = "engine-mismatch" {
        engine: Some("gae"),
        bad: hero!(r#"engine: Exact, stats: {"sight": 12}"#),
        good: hero!(r#"engine: Gae, stats: {"sight": 12}"#),
    }
    /// An expectation does not hold. The message has the level at which it fails worst, and the
    /// values of both sides there.
    EXPECTATION_FAILED = "expectation-failed" {
        bad: expecting!("12 * level", "hp <= 100"),
        good: expecting!("10 * level", "hp <= 100"),
    }
    /// An expectation was not tested on all that it names. It is a warning for an entity that lacks a
    /// stat which it reads. It is a note for one that lacks its levels, for the levels of an endless
    /// entity past those that were tested, and for what an expectation on everyone does not suit.
    EXPECTATION_UNTESTED = "expectation-untested" {
        bad: r#"Rules(version: 1,
    entities: {"elf": (levels: "1", stats: {"armor": 2}), "orc": (levels: "1", stats: {"armour": 90})},
    expect: [(that: "armor < 50")],
)"#,
        good: r#"Rules(version: 1,
    entities: {"elf": (levels: "1", stats: {"armor": 2}), "orc": (levels: "1", stats: {"armor": 9})},
    expect: [(that: "armor < 50")],
)"#,
    }
    /// An expectation on random ranges holds for this seed, but bounds on the draws do not prove it.
    /// It is a warning if `--draws low` or `--draws high` breaks it, and otherwise a note.
    EXPECTATION_UNPROVEN = "expectation-unproven" {
        bad: expecting!("random(50, 100)", "hp < 100"),
        good: expecting!("75", "hp < 100"),
    }
    /// An expectation on random ranges holds for every possible draw. It is a note, and good news.
    EXPECTATION_PROVEN = "expectation-proven" {
        bad: expecting!("random(50, 99)", "hp < 100"),
        good: expecting!("75", "hp < 100"),
    }
}
