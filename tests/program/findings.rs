//! The faults of balance that players report, each with its right place and level.

use crate::common::{Folder, items};

/// "warning sign-change hero.damage@31" for each finding, and its message.
fn found(folder: &Folder, arguments: &str) -> (Vec<String>, Vec<String>) {
    let report = folder.run(&format!("check {arguments} --format json")).json();
    let gist = |finding: &serde_json::Value| {
        let [severity, code, entity, stat] =
            ["severity", "code", "entity", "stat"].map(|key| finding[key].as_str().unwrap_or(""));
        let gist = format!("{severity} {code} {entity}.{stat}@{}", finding["level"]);
        (gist, finding["message"].as_str().unwrap().to_owned())
    };
    items(&report["diagnostics"]).iter().map(gist).unzip()
}

fn game(keys: &str) -> Folder {
    Folder::with(&[("game.ron", &format!("(version: 1,\n{keys})"))])
}

fn gists_of_stats(levels: &str, stats: &str) -> Vec<String> {
    let entity = format!(r#"entities: {{ "e": (levels: "{levels}", stats: {{ {stats} }}) }}"#);
    found(&game(&entity), "game.ron").0
}

#[test]
fn damage_that_turns_to_healing_is_a_warning() {
    // 30.5 - level is 0.5 at level 30.
    let folder = game(
        r#"entities: {
            "foe": (levels: "1..40", stats: { "armor": "10 + 3 * level", "hp": "40 + 10 * level" }),
            "hero": (levels: "1..40", stats: {
                "damage": "40.5 + 2 * level - of('foe', armor)",
                "hits": "ceil(of('foe', hp) / damage)",
            }),
        }"#,
    );
    let expected = ["warning sign-change hero.damage@31", "warning sign-change hero.hits@31"];
    assert_eq!(found(&folder, "game.ron").0, expected);
}

#[test]
fn a_chance_is_certain_at_1_if_it_starts_below_1_and_else_at_100() {
    let stats = r#""dodge_chance": "5 + 2 * level", "critRate": "level / 50", "crit_chance_rating": "9 * level""#;
    let expected =
        ["warning past-certainty e.dodge_chance@48", "warning past-certainty e.critRate@51"];
    assert_eq!(gists_of_stats("1..60", stats), expected);
}

#[test]
fn a_declared_range_or_width_makes_a_suspicion_an_error_or_ends_it() {
    // 500 × 1.1 ^ 160 is 2.098e9, and 2 ^ 31 is 2.147e9.
    let xp = |options: &str| {
        gists_of_stats("1..175", &format!(r#""xp": (base: "500 * 1.1 ^ level", {options})"#))
    };
    assert_eq!(xp("round: Floor"), ["note integer-range e.xp@161"]);
    assert_eq!(xp("width: I32"), ["error stat-range e.xp@161"]);
    assert_eq!(xp("width: I64"), [""; 0]);
    // 500 × 1.1 ^ 8 is 1072.
    assert_eq!(xp(r#"range: "0..1000""#), ["error stat-range e.xp@8"]);
    assert_eq!(gists_of_stats("1..9", r#""luck": (base: "level - 4.5", range: "-5..5")"#), [""; 0]);
}

#[test]
fn a_declared_range_holds_in_every_combination_and_with_every_effect() {
    let folder = game(
        r#"entities: {
            "hero": (levels: "1..5", stats: { "hp": (base: "250 + level", width: U8) }),
            "rat": (levels: "1..5", tags: ["foe"], stats: { "bite": "level" }),
            "ogre": (levels: "1..5", tags: ["foe"], stats: { "bite": "20 * level" }),
            "fight": (roles: { "hero": (of: ["hero"]), "foe": (tags: ["foe"]) },
                stats: { "hits": (base: "hero.hp / foe.bite", range: "3..") }),
        },
        effects: { "ring": (to: ["hero"], statics: { "hp": 2 }) }"#,
    );
    // 254 / 80 is 3.2, and 255 / 100 is 2.55.
    let (gists, messages) = found(&folder, "game.ron");
    assert_eq!(gists, ["error stat-range hero.hp@4", "error stat-range fight/hero/ogre.hits@5"]);
    assert!(messages[0].contains("with `ring` is 256"), "{messages:?}");
}

#[test]
fn a_jump_is_found_however_it_is_written() {
    let folder = game(
        r#"curves: { "sheet": (file: "t.csv", x: "level", y: "value") },
        entities: { "e": (levels: "1..10", stats: {
            "pieces": { "1..5": "10 * level", "6..": "240 + 10 * level" },
            "branch": "if(level < 6, 10 * level, 240 + 10 * level)",
            "list": [10, 20, 30, 40, 50, 300, 310, 320, 330, 340],
            "table": "sheet(level)",
        }) }"#,
    );
    folder.write(
        "t.csv",
        "level,value\n1,10\n2,20\n3,30\n4,40\n5,50\n6,300\n7,310\n8,320\n9,330\n10,340",
    );
    let expected =
        ["pieces", "branch", "list", "table"].map(|it| format!("warning seam-jump e.{it}@6"));
    assert_eq!(found(&folder, "game.ron").0, expected);
}

#[test]
fn the_mark_is_on_the_odd_entry_in_the_first_and_last_rows_too() {
    for (list, level, meant) in [
        ("100, 120, 140, 160, 1800, 200, 220, 240", 5, "180 would fit"),
        ("1000, 120, 140, 160, 180, 200, 220, 240", 1, "100 would fit"),
        ("100, 120, 140, 160, 180, 200, 220, 24", 8, "240 would fit"),
    ] {
        let folder = game(&format!(
            "entities: {{ \"e\": (levels: \"1..8\", stats: {{ \"hp\": [\n{}] }}) }}",
            list.replace(' ', "\n")
        ));
        let report = folder.json("check game.ron");
        let [finding] = items(&report["diagnostics"]) else { panic!("{report}") };
        assert_eq!((&finding["level"], &finding["line"]), (&level.into(), &(level + 2).into()));
        assert!(finding["help"].as_str().unwrap().contains(meant), "{finding}");
    }
}

#[test]
fn a_missing_row_is_a_warning_unless_the_table_is_one_of_milestones() {
    let folder = game(
        r#"curves: { "xp": (file: "t.csv", x: "level", y: "xp") },
        entities: { "e": (levels: "1..9", stats: { "xp": "xp(level)" }) }"#,
    );
    folder.write("t.csv", "level,xp\n1,10\n2,40\n3,90\n4,160\n6,360\n7,490\n8,640\n9,810");
    folder.run("check game.ron").says("no row for 5").says("260 is made up").says("1 warning");
    folder.write("t.csv", "level,xp\n1,10\n3,90\n6,360\n9,810");
    folder.run("check game.ron").says("no findings");
}

#[test]
fn levels_that_change_nothing_are_listed() {
    let folder = game(
        r#"entities: {
            "gem": (levels: "1..20", stats: { "bonus": (base: "10 + 0.75 * level", round: Floor) }),
            "critter": (levels: "1..50", stats: { "hp": "6 * max(level, 10) + 40" }),
            "tiers": (levels: "1..50", stats: { "tier": "ceil(level / 10)" }),
        }"#,
    );
    let expected = [
        "levels 5, 9, 13 and 17 of `gem` change nothing",
        "levels 2..10 of `critter` change nothing",
    ];
    assert_eq!(found(&folder, "game.ron").1, expected);
}

#[test]
fn one_entity_far_above_or_below_its_siblings_is_a_note() {
    let with_last = |last: f64| {
        let rates = [3.2, 3.0, 3.0, 3.3, 3.5, 3.1, last].into_iter().zip('a'..);
        let tanks = rates.map(|(rate, name)| {
            format!(r#""{name}": (extends: "tank", inputs: {{ "rate": {rate} }}),"#)
        });
        let tank =
            r#""tank": (template: true, levels: "1..40", stats: { "damage": "rate * level" })"#;
        found(&game(&format!("entities: {{ {tank}, {} }}", String::from_iter(tanks))), "game.ron")
    };
    // The mean of the six is 3.183.
    let (gists, messages) = with_last(8.7);
    assert_eq!(gists, ["note far-from-peers g.damage@40"]);
    assert!(messages[0].contains("2.7 times"), "{messages:?}");
    assert!(with_last(0.32).1[0].contains("10% of"));
    assert_eq!(with_last(4.5).0, [""; 0]);
}

#[test]
fn a_curve_is_not_overrun_where_its_stat_has_no_value() {
    let folder = game(
        r#"curves: { "xp": [(1, 10), (2, 20)] },
        entities: { "e": (levels: "1..3", stats: { "to_next": (levels: "1..2", base: "xp(level)") }) }"#,
    );
    assert_eq!(found(&folder, "game.ron").0, [""; 0]);
}

#[test]
fn a_huge_number_written_on_purpose_is_no_warning() {
    let curves = r#"{"monsterLevelHealthMultiplier": ["linear", "clamp", [1, 1], [10, 5]],
        "monsterLevelPowerMultiplier": ["linear", "clamp", [1, 1], [10, 5]]}"#;
    let with_protection = |protection: u32| {
        let monster = format!(
            r#"{{"type": "crate", "baseParameters": {{"statusSettings": {{"stats": {{
                "maxHealth": {{"baseValue": 10}}, "protection": {{"baseValue": {protection}}},
                "knockbackThreshold": {{"baseValue": 1000000000}}}}}}}}}}"#
        );
        let folder = Folder::with(&[("mod/a.functions", curves), ("mod/a.monstertype", &monster)]);
        folder.run("check mod --deny-warnings")
    };
    with_protection(999_999).succeeds();
    with_protection(135).exits(1).says("full-protection");
}

fn gists_of_sheet(sheet: &str) -> Vec<String> {
    found(&Folder::with(&[("e.csv", sheet)]), "e.csv").0
}

#[test]
fn an_open_range_is_judged_as_far_as_its_last_piece() {
    let stats = r#""xp": { "1..20": "level * 10", "21..": "level * 110" }"#;
    assert_eq!(gists_of_stats("1..", stats), ["warning seam-jump e.xp@21"]);
}

#[test]
fn an_effect_does_not_change_the_scale_of_a_chance() {
    let folder = game(
        r#"entities: { "e": (levels: "1..10", stats: { "dodge_chance": "0.05 * level" }) },
        effects: { "cloak": (statics: { "dodge_chance": 5 }) }"#,
    );
    assert_eq!(found(&folder, "game.ron").0, ["warning past-certainty e.dodge_chance@1"]);
}

#[test]
fn a_monster_of_one_level_is_compared_with_those_of_the_nearest_levels() {
    let rows = "a,1,12\nb,2,15\nc,3,30\nd,4,35\ne,5,4200\nf,6,50\ng,7,70\nh,8,80";
    assert_eq!(gists_of_sheet(&format!("Name,Level,HP\n{rows}")), ["note far-from-peers e.hp@5"]);
    assert_eq!(gists_of_sheet(&format!("Name,Level,HP\n{}", rows.replace("4200", "42"))), [""; 0]);
}

#[test]
fn a_boss_hides_no_typo_and_a_lone_negative_stands_out() {
    let sheet = "Name,HP,Attack\nrat,1200,3\nb,15,4\nc,30,7\nd,35,8\ne,28,-5\nf,45,9\nboss,5000,9";
    let expected =
        ["rat.hp", "e.attack", "boss.hp"].map(|it| format!("note far-from-peers {it}@1"));
    assert_eq!(gists_of_sheet(sheet), expected);
}

#[test]
fn two_missing_rows_and_an_empty_cell_are_found() {
    let without = |gone: [u32; 2], last: u32| {
        let rows = (1..=last).filter(|it| !gone.contains(it)).map(|it| format!("{it},{it}0\n"));
        gists_of_sheet(&format!("Level,XP\n{}", String::from_iter(rows)))
    };
    assert_eq!(without([20, 21], 50), ["warning missing-row e.@20"]);
    assert_eq!(without([3, 7], 10), ["warning missing-row e.@3", "warning missing-row e.@7"]);
    let sheet = "Level,HP,MP\n1,10,2\n2,20,4\n3,30,6\n4,,8\n5,50,10\n6,60,12";
    assert_eq!(gists_of_sheet(sheet), ["note missing-row e.hp@4"]);
}

#[test]
fn a_typo_in_a_curve_has_one_finding_whoever_reads_the_curve() {
    let curve = r#"{"c": ["linear", "clamp", [1,10], [2,20], [3,300], [4,40], [5,50], [6,60]]}"#;
    let reader = r#"{"itemName": "cap",
        "leveledStatusEffects": [{"stat": "maxHealth", "amount": 1, "levelFunction": "c"}]}"#;
    for item in [("readme.txt", ""), ("cap.head", r#"{"itemName": "cap"}"#), ("cap.head", reader)] {
        let folder = Folder::with(&[("c.functions", curve), item]);
        let expected = "the curve `c` is 300 at 3, where the entries around it suggest about 30";
        assert_eq!(found(&folder, ".").1, [expected]);
        folder.run("check .").says("a digit too many? 30 would fit");
    }
}

#[test]
fn tiers_bosses_and_a_cap_are_no_warning() {
    let tiers = r#""x": [10, 11, 12, 13, 14, 30, 32, 34, 36, 38, 80, 84, 88, 92, 96]"#;
    assert_eq!(gists_of_stats("1..15", tiers), [""; 0]);
    let bosses = r#""x": "(90 + 10 * level) * if(level % 5 == 0, 5, 1)""#;
    assert_eq!(gists_of_stats("1..20", bosses), ["note stat-falls e.x@6"]);
    assert_eq!(gists_of_stats("1..5", r#""x": [10, 20, 40, 80, 0]"#), ["note stat-falls e.x@5"]);
}
