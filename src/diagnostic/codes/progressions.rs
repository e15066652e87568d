//! Faults of substance, which `check` finds by computing every level.

use super::chapter;
#[cfg(test)]
use super::hero;

#[cfg(test)]
macro_rules! cap {
    ($file:literal, $key:literal) => {
        concat!(
            "{\"itemName\": \"",
            $file,
            "\", \"statusEffects\": [{\"stat\": \"powerMultiplier\", \"",
            $key,
            "\": 1.1}]}"
        )
    };
}

#[cfg(test)]
macro_rules! pack {
    ($last:literal) => {
        concat!(
            r#"Rules(version: 1, entities: {
    "a": (stats: {"hp": 30}), "b": (stats: {"hp": 32}), "c": (stats: {"hp": 33}),
    "d": (stats: {"hp": 35}), "e": (stats: {"hp": 36}), "f": (stats: {"hp": "#,
            $last,
            "}),\n})"
        )
    };
}

#[cfg(test)]
macro_rules! pets {
    ($last:literal) => {
        concat!(
            "Name,A,B,C,D,E,F,G,H\ncat,5,6,7,8,5,6,7,8\ndog,6,7,8,5,7,8,5,6\n",
            "owl,7,8,5,6,6,5,8,7\nfox,8,5,6,7,8,7,6,5\nrat,",
            $last,
            "\n"
        )
    };
}

chapter! { PROGRESSIONS:
    /// A stat falls on level-up, or a curve that an item reads dips. Where one entry is to blame, the
    /// mark is on it. It is a warning for health, and for a stat that otherwise rises steadily. Any other
    /// fall gets a note, as a cooldown's does. A ratio of other stats, or one that reads another entity, is left alone.
    STAT_FALLS = "stat-falls" {
        bad: hero!(r#"levels: "1..4", stats: {"hp": [100, 120, 14, 160]}"#),
        good: hero!(r#"levels: "1..4", stats: {"hp": [100, 120, 140, 160]}"#),
    }
    /// A range is drawn anew at each level, and is wider than a level's growth, so a stat can fall
    /// on level-up. Reldens' ranges are drawn so. It is told once for a file.
    RANDOM_FALLS = "random-falls" {
        bad: hero!(r#"stats: {"hp": "random(50, 90) + 5 * level"}"#),
        good: hero!(r#"inputs: {"build": "random(50, 90)"}, stats: {"hp": "build + 5 * level"}"#),
    }
    /// One entry of a list, a sheet, a curve or a formula is far from what those around it suggest,
    /// though nothing falls for it. It is a warning if one slip of the finger explains it and the other
    /// entries are steady, and else a note. A grid's cell, and a fraction among percentages, are told too.
    ODD_ENTRY = "odd-entry" {
        bad: hero!(r#"levels: "1..5", stats: {"hp": [100, 120, 140, 160, 1800]}"#),
        good: hero!(r#"levels: "1..5", stats: {"hp": [100, 120, 140, 160, 180]}"#),
    }
    /// A curve or a sheet has a row for every level but one. A curve then makes the value up. Where
    /// the rows are several levels apart, it is a note.
    MISSING_ROW = "missing-row" {
        bad: r#"Rules(version: 1, curves: {"cost": [(1, 10), (2, 30), (4, 100), (5, 150)]},
    entities: {"hero": (levels: "1..5", stats: {"xp": "cost(level)"})})"#,
        good: r#"Rules(version: 1, curves: {"cost": [(1, 10), (2, 30), (3, 60), (4, 100), (5, 150)]},
    entities: {"hero": (levels: "1..5", stats: {"xp": "cost(level)"})})"#,
    }
    /// A base or a curve rises at one level by much more than the steps around it: three times as much
    /// where one piece hands over to the next, and elsewhere four times and a quarter of its value.
    /// Modifiers, staircases and jumps that repeat are taken as meant.
    SEAM_JUMP = "seam-jump" {
        bad: hero!(r#"stats: {"xp": {"1..5": "2 * level", "6..": "5 * level"}}"#),
        good: hero!(r#"stats: {"xp": {"1..5": "2 * level", "6..": "5 * level - 15"}}"#),
    }
    /// A stat is above 0 at some levels and below it at others, as damage is once armor outgrows it.
    /// Where its name says that it has two sides, as `bonus` or `gap` do, it is a note.
    SIGN_CHANGE = "sign-change" {
        bad: hero!(r#"stats: {"damage": "12 * level - 30"}"#),
        good: hero!(r#"stats: {"damage": "12 * level - 10"}"#),
    }
    /// A stat that is named as a chance, a probability or a rate of hits, crits or drops is more than
    /// certain: past 1 if it starts below 1 or is shown in percent, and else past 100.
    PAST_CERTAINTY = "past-certainty" {
        bad: hero!(r#"levels: "1..60", stats: {"dodge_chance": "5 + 2 * level"}"#),
        good: hero!(r#"levels: "1..60", stats: {"dodge_chance": "5 + level"}"#),
    }
    /// A stat leaves the `range` or the `width` that it declares, or what the target of an export holds.
    STAT_RANGE = "stat-range" {
        bad: hero!(r#"levels: "1..99", stats: {"might": (base: "3 * level", width: U8)}"#),
        good: hero!(r#"levels: "1..99", stats: {"might": (base: "2 * level", width: U8)}"#),
    }
    /// Some levels change none of an entity's stats. Where that is half of them or more, the entity is
    /// taken to grow by tiers.
    DEAD_LEVEL = "dead-level" {
        bad: hero!(r#"stats: {"might": "floor(10 + 0.75 * level)"}"#),
        good: hero!(r#"stats: {"might": "floor(10 + 1.25 * level)"}"#),
    }
    /// At its last level, a stat of one entity is at least twice or at most half that of every peer,
    /// and further from them than they are from each other. Peers are five or more others with the same
    /// parent, or with none and in the same file. A mod's item has those of its slot and level. An effect's
    /// inputs are compared too.
    FAR_FROM_PEERS = "far-from-peers" {
        bad: pack!("87"),
        good: pack!("37"),
    }
    /// Nearly all the rows of a table keep a ratio between two columns, an order, a sum, an even step
    /// or a shape of growth, and this one does not.
    BROKEN_PATTERN = "broken-pattern" {
        file: "shop.csv",
        bad: "Name,Cost,Value\ncap,40,10\nbow,60,15\naxe,36,18\nrod,48,12\nvest,72,18\nring,56,14\n",
        good: "Name,Cost,Value\ncap,40,10\nbow,60,15\naxe,36,9\nrod,48,12\nvest,72,18\nring,56,14\n",
    }
    /// An entity has just the numbers of another in some of its rows, in a table where that is rare.
    PASTED_ROWS = "pasted-rows" {
        file: "pets.csv",
        bad: pets!("5,6,7,8,5,6,7,8"),
        good: pets!("5,6,7,8,5,6,8,7"),
    }
    /// A rank changes no stat.
    IDLE_RANK = "idle-rank" {
        file: "ranks.xml",
        bad: r#"<levels><level name="elite" kills="5" defaults="false"/></levels>"#,
        good: r#"<levels><level name="elite" kills="5"/></levels>"#,
    }
    /// A modifier, rank, piece, override or expectation is for levels that do not exist.
    UNREACHABLE_LEVEL = "unreachable-level" {
        bad: hero!(r#"levels: "1..20", stats: {"hp": 9}, modifiers: [(at: "25..", statics: {"hp": 5})]"#),
        good: hero!(r#"levels: "1..20", stats: {"hp": 9}, modifiers: [(at: "15..", statics: {"hp": 5})]"#),
    }
    /// A stat is held at its `max`, so that later levels gain nothing, or is still held at its `min`
    /// at the last level.
    CAP_REACHED = "cap-reached" {
        bad: hero!(r#"levels: "1..99", stats: {"hp": (base: "150 * level", max: 9999)}"#),
        good: hero!(r#"levels: "1..99", stats: {"hp": (base: "100 * level", max: 9999)}"#),
    }
    /// A level reads a clamped curve past its last point, where it no longer grows. It is a note if the
    /// files never name that level.
    CURVE_OVERRUN = "curve-overrun" {
        bad: r#"Rules(version: 1, curves: {"plating": [(1, 9), (10, 43)]},
    entities: {"hero": (levels: "1..20", stats: {"armor": "plating(level)"})})"#,
        good: r#"Rules(version: 1, curves: {"plating": [(1, 9), (10, 43), (20, 60)]},
    entities: {"hero": (levels: "1..20", stats: {"armor": "plating(level)"})})"#,
    }
    /// Starbound's `protection` is the percentage of damage that is stopped, so 100 is immunity.
    /// A number such as 999999 is taken as meant, and a round one such as 100 gets a note.
    FULL_PROTECTION = "full-protection" {
        file: "cap.head",
        bad: r#"{"itemName": "cap", "statusEffects": [{"stat": "protection", "amount": 120}]}"#,
        good: r#"{"itemName": "cap", "statusEffects": [{"stat": "protection", "amount": 12}]}"#,
    }
    /// A value is past the whole numbers that its engine holds: 2^24 in Starbound and 2^53 in exact
    /// arithmetic. It is an error for a multiplier such as 1.50000, on whose digits GAE overflows.
    /// A value past 32 bits gets a note, unless its stat declares a `width` or a `range`.
    INTEGER_RANGE = "integer-range" {
        bad: hero!(r#"levels: "1..60", stats: {"xp": "100 * 2 ^ level"}"#),
        good: hero!(r#"levels: "1..60", stats: {"xp": "100 * 1.2 ^ level"}"#),
    }
    /// A multiplier acts only on bases of 0. Multipliers come before statics, so it does nothing.
    ZERO_BASE = "zero-base" {
        bad: hero!(r#"stats: {"armor": 0}, modifiers: [(statics: {"armor": 8}, multipliers: {"armor": 2})]"#),
        good: hero!(r#"stats: {"armor": 8}, modifiers: [(multipliers: {"armor": 2})]"#),
    }
    /// After rounding, every number is the same without this multiplier. In GAE, which counts in
    /// whole 64ths, that is so of any multiplier from 1 to 1.015.
    ERASED_MULTIPLIER = "erased-multiplier" {
        bad: hero!(r#"stats: {"armor": (base: 8, round: Floor)}, modifiers: [(multipliers: {"armor": 1.1})]"#),
        good: hero!(r#"stats: {"armor": (base: 8, round: Floor)}, modifiers: [(multipliers: {"armor": 1.25})]"#),
    }
    /// One or two items use another kind of effect, or another curve, for a stat than at least five
    /// times as many others do. It is most often an effect that was copied and half edited.
    ODD_ONE_OUT = "odd-one-out" {
        beside: &[
            ("a.head", cap!("a", "baseMultiplier")),
            ("b.head", cap!("b", "baseMultiplier")),
            ("c.head", cap!("c", "baseMultiplier")),
            ("d.head", cap!("d", "baseMultiplier")),
            ("e.head", cap!("e", "baseMultiplier")),
        ],
        file: "f.head",
        bad: cap!("f", "amount"),
        good: cap!("f", "baseMultiplier"),
    }
}
