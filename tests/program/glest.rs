//! What Glest's levels, upgrades and attacks do that no stat shows, and markup that the games skip.

use crate::common::{Folder, cell, findings, project};

#[test]
fn a_level_with_only_life_steal_or_point_boosts_is_said_to_have_them_and_is_not_idle() {
    let cases = [
        (
            r#"<static-modifiers><attack-percent-stolen value="5"/></static-modifiers>"#,
            "not-modelled",
        ),
        (r#"<point-boosts><hp-boost value="50"/></point-boosts>"#, "not-modelled"),
        ("<point-boosts/>", "idle-rank"),
    ];
    for (block, code) in cases {
        let levels = format!(
            r#"<levels><level name="elite" kills="5" defaults="false">{block}</level></levels>"#
        );
        let folder = Folder::with(&[("unit.xml", &levels)]);
        folder.run("convert unit.xml --to ron -o unit.ron").succeeds();
        for file in ["unit.xml", "unit.xml --engine gae", "unit.ron"] {
            assert_eq!(findings(&folder.json(&format!("check {file}"))), [code], "{block}");
            let said = folder.run(&format!("eval {file}")).succeeds().stderr;
            assert_eq!(said.contains("of the level `elite`"), code == "not-modelled");
        }
    }
}

fn with_upgrades(upgrades: &[(&str, &str)]) -> Folder {
    let folder = Folder::empty();
    folder.write("ranger.xml", ranger());
    for (name, gains) in upgrades {
        let text = format!(r#"<upgrade><effects><unit name="ranger"/></effects>{gains}</upgrade>"#);
        folder.write(&format!("{name}.xml"), text);
    }
    folder
}

#[test]
fn an_upgrades_point_boosts_are_told_of_where_it_is_used() {
    let folder =
        with_upgrades(&[("feast", r#"<point-boosts><hp-boost value="50"/></point-boosts>"#)]);
    let caveat = "the `<point-boosts>` of the upgrade `feast`";
    assert!(!folder.run("eval . --engine gae").succeeds().stderr.contains(caveat));
    folder.run("convert . --engine gae --to xml -o all.rules").succeeds();
    for call in ["eval . --with feast", "check .", "explain . --with feast --stat armor --level 0"]
    {
        folder.run(&format!("{call} --engine gae")).succeeds().says(caveat);
    }
    folder.run("eval all.rules --with feast").succeeds().says(caveat);
}

#[test]
fn a_percentage_that_differs_in_the_last_megaglest_gets_a_note() {
    let percent = |stat| format!(r#"<{stat} value="50" value-percent-multiplier="true"/>"#);
    let flat = ("whetstone", r#"<attack-strenght value="10"/>"#);
    let cases = [
        ("max-hp", false, true),
        ("armor", true, false),
        ("attack-strenght", false, false),
        ("attack-strenght", true, true),
    ];
    for (stat, has_another, differs) in cases {
        let gain = percent(stat);
        let upgrades = [("drill", gain.as_str()), flat];
        let folder = with_upgrades(&upgrades[..1 + usize::from(has_another)]);
        for call in ["check .", "eval . --with drill"] {
            let run = folder.run(&format!("{call} --engine megaglest")).succeeds();
            assert_eq!((run.stdout + &run.stderr).contains("MegaGlest 3.13.0"), differs, "{stat}");
        }
    }
}

fn ranger() -> String {
    std::fs::read_to_string(project("rules/glest/ranger.xml")).unwrap()
}

#[test]
fn a_fight_says_that_it_leaves_out_damage_multipliers_and_the_spread_of_hits() {
    let fight = r#"(version: 1, include: ["ranger.xml"], entities: { "duel": (levels: "0",
        roles: { "a": (of: ["ranger"]), "b": (of: ["ranger"]) },
        stats: { "hits": "b.max_hp / a.attack_strength" }) })"#;
    let cases = [
        (r#"<attack-var value="0"/>"#, [false, false]),
        (r#"<attack-var value="40"/>"#, [false, true]),
        (r#"<attack-type value="piercing"/><attack-var value="40"/>"#, [true, true]),
    ];
    for (elements, expected) in cases {
        let unit = ranger().replace("<attack-range", &format!("{elements}<attack-range"));
        let folder = Folder::with(&[("ranger.xml", &unit), ("fight.ron", fight)]);
        for call in [
            "eval --entity duel",
            "plot --entity duel",
            "find --entity duel --stat hits --value 9",
            "diff --set max-hp=9",
            "solve --entity duel --for ranger.max-hp=1..900 --that hits<3",
            "explain --entity duel/ranger/ranger --stat hits",
            "check",
        ] {
            let run = folder.run(&format!("{call} fight.ron")).succeeds();
            let said = run.stdout + &run.stderr;
            let told = ["damage multipliers", "`<attack-var>`"].map(|words| said.contains(words));
            assert_eq!(told, expected, "{call}: {said}");
        }
    }
}

/// A tech tree with one faction, whose `ranger` pierces and wears leather, and whose `golem` is of stone.
fn tree_with_multipliers(more_rules: &str) -> Folder {
    let unit = |armor: &str| {
        let unit =
            ranger().replace("<attack-range", r#"<attack-type value="piercing"/><attack-range"#);
        unit.replace("<sight value", &format!(r#"<armor-type value="{armor}"/><sight value"#))
    };
    let tree = r#"<tech-tree>
        <attack-types><attack-type name="impact"/><attack-type name="piercing"/></attack-types>
        <armor-types><armor-type name="leather"/><armor-type name="stone"/></armor-types>
        <damage-multipliers><damage-multiplier attack="piercing" armor="stone" value="0.6"/></damage-multipliers>
    </tech-tree>"#;
    let fight = format!(
        r#"(version: 1, include: ["tree"], {more_rules} entities: {{ "duel": (levels: "0",
        roles: {{ "a": (of: ["ranger"]), "b": (faction: "folk") }},
        stats: {{ "hit": "a.attack_strength * damage_multiplier(a.attack_type, b.armor_type)" }}) }})"#
    );
    Folder::with(&[
        ("tree/tree.xml", tree),
        ("tree/factions/folk/units/ranger/ranger.xml", &unit("leather")),
        ("tree/factions/folk/units/golem/golem.xml", &unit("stone")),
        ("fight.ron", &fight),
    ])
}

#[test]
fn a_fight_uses_the_tech_trees_damage_multipliers() {
    let hits = |folder: &Folder, engine: &str| {
        let report = folder.json(&format!("eval fight.ron --entity duel --engine {engine}"));
        ["ranger", "golem"]
            .map(|foe| cell(&report, &format!("duel/ranger/{foe}"), 0.0, "hit").unwrap())
    };
    let folder = tree_with_multipliers("");
    assert_eq!(hits(&folder, "exact"), [150.0, 90.0]);
    // GAE makes 38/64 of 0.6.
    assert_eq!(hits(&folder, "gae"), [150.0, 89.0625]);
    assert!(!folder.run("eval fight.ron").stderr.contains("damage multipliers"));
    folder.run("eval tree --faction folk --entity golem").succeeds();
    folder.run("eval tree --faction flok").exits(2).says("`folk`");
    let own = tree_with_multipliers(r#"functions: {"damage_multiplier(a, b)": "2"},"#);
    assert_eq!(hits(&own, "exact"), [300.0, 300.0]);
}

#[test]
fn a_type_that_the_tech_tree_lacks_is_an_error_at_its_place() {
    for file in ["tree/tree.xml", "tree/factions/folk/units/golem/golem.xml"] {
        let folder = tree_with_multipliers("");
        let text = folder.read(file).replace(r#"armor="stone""#, r#"armor="stnoe""#);
        folder.write(file, text.replace(r#"value="stone""#, r#"value="stnoe""#));
        folder
            .run("check tree/factions/folk")
            .exits(1)
            .says("no armor type `stnoe`")
            .says("`stone`");
    }
}

#[test]
fn unknown_markup_is_skipped_up_to_its_first_closing_bracket() {
    let hidden = r#"<armor value="99"/>"#;
    let markups =
        ["<!>", "<!disabled a='1'/>", "<!- note ->", "<![if old]>", &format!("<! {hidden}")];
    for markup in markups {
        let unit = ranger().replace("<armor", &format!("{markup}<armor"));
        let unit = unit.replace("<unit>", &format!("{markup}<unit>")) + markup;
        let folder = Folder::with(&[("ranger.xml", &unit)]);
        for engine in ["exact", "gae", "megaglest"] {
            let run = folder.run(&format!("eval . --engine {engine} --format json")).succeeds();
            assert_eq!(cell(&run.json(), "ranger", 0.0, "armor"), Some(15.0), "{markup}");
            assert!(!run.stderr.contains("xml-"), "{}", run.stderr);
        }
        folder.write("own.xml", format!(r#"<rules version="1">{markup}</rules>"#));
        folder.run("check own.xml").exits(1).says("xml-syntax");
    }
}

#[test]
fn a_number_that_the_game_would_misread_is_not_passed_off_as_read() {
    let folder = Folder::with(&[("ranger.xml", &ranger())]);
    let hp = |flags: &str| {
        cell(&folder.json(&format!("eval . --levels 2 {flags}")), "ranger", 2.0, "max-hp")
    };
    // The veteran has 600 × 1.5, and the elite's bonus comes on top, unless GAE drops it.
    assert_eq!(hp("--set ranger.xml:16=200.5"), Some(1100.5));
    assert_eq!(hp("--engine gae --set ranger.xml:16=200.5"), Some(900.0));
    let gae = "eval . --engine gae";
    folder.run(&format!("{gae} --set ranger.xml:16=200.5")).says("dropped-modifier");
    folder.run(&format!("{gae} --set max-hp=600.5")).exits(1).says("`600.5` is no number");
    folder.run(&format!("{gae} --vary ranger.xml:16=200,200.5")).exits(1).says("a whole number");
    folder.run(&format!("{gae} --vary ranger.xml:13=1,-0.5")).exits(1).says("no negative fraction");
    folder.run(&format!("{gae} --base armor=15.5")).exits(1).says("a whole number");
    folder.run(&format!("{gae} --vary ranger.xml:13=1.125,1.5")).succeeds();
}

#[test]
fn solve_keeps_to_the_numbers_that_the_game_reads() {
    let folder = Folder::with(&[("ranger.xml", &ranger())]);
    let solve = |range: &str, more: &[&str]| {
        let unknown = format!("ranger.xml:16={range}");
        let call = ["solve", ".", "--engine", "gae", "--levels", "2", "--for", &unknown];
        folder
            .run_with(&[&call, more, &["--that", "max_hp > 1200.25 and max_hp < 1201.75"]].concat())
    };
    let sixteenths = "solve . --engine gae --for ranger.xml:13=1..2:0.0625 --that armor>0";
    folder.run(sixteenths).exits(1).says("cannot be 1.9375");
    solve("0..500:0.5", &[]).exits(1).says("cannot be 0.5");
    solve("0.5..500", &["--write"]).succeeds();
    assert!(folder.read("ranger.xml").contains(r#"<max-hp value="301"/>"#));
}

#[test]
fn a_value_that_overflows_in_the_game_is_not_shown() {
    let with = |old: &str, new: &str| Folder::with(&[("ranger.xml", &ranger().replace(old, new))]);
    // 400,000 fits GAE's numbers, and a veteran's 600,000 does not.
    let folder = with(r#""600""#, r#""400000""#);
    let run = folder.run("eval . --engine gae --format json").exits(1).says("past the 524287");
    let hp = [0.0, 1.0].map(|level| cell(&run.json(), "ranger", level, "max-hp"));
    assert_eq!(hp, [Some(400_000.0), None]);
    folder.run("check . --engine gae").succeeds().says("a quite different number");
    folder.run("eval . --engine megaglest").succeeds();
    with(r#""600""#, r#""2000000000""#)
        .run("eval . --engine megaglest")
        .exits(1)
        .says("2147483647");
    with(r#""1.1""#, r#""1.50000""#).run("eval . --engine gae").exits(1).says("integer-range");
}

#[test]
fn energy_that_is_set_to_or_from_0_takes_its_regeneration_along_in_megaglest() {
    let with = |energy: &str| {
        let unit = ranger().replace(r#""0"/>"#, &format!(r#""{energy}" regeneration="3"/>"#));
        Folder::with(&[("ranger.xml", &unit)])
    };
    for (old, new, rate) in [("0", 100, 3.0), ("100", 0, 0.0)] {
        let table = with(old).json(&format!("eval . --engine megaglest --set max-ep={new}"));
        assert_eq!(cell(&table, "ranger", 0.0, "ep-regen"), Some(rate));
    }
    let solve = "solve . --engine megaglest --levels 2 --for max-ep=0..500 --that max_ep==500";
    with("100").run(solve).succeeds().says("100 → 250");
}
