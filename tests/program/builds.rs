//! Gear that combines freely: `pick`, `exclusive`, `--per`, the search, and putting effects on.

use levelmod::Rules;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::{Folder, cell, findings};
use crate::properties::seeded;

const RINGS: &str = r#"(version: 1,
    entities: {
        "hero": (levels: "1..3", stats: {"attack": "10 * level", "hp": 100}),
        "build": (
            levels: "1..1",
            roles: {"who": (of: ["hero"], with: ["arm", "rings"]), "arm": (of: ["weapon"]), "rings": (of: ["ring"], pick: 2)},
            stats: {"attack": "who.attack", "price": "arm.cost + rings.cost"}),
    },
    effects: {
        "weapon": (template: true, statics: {"attack": "power"}),
        "club": (extends: "weapon", inputs: {"power": 5, "cost": 1}),
        "sword": (extends: "weapon", inputs: {"power": 20, "cost": 2}),
        "ring": (template: true, multipliers: {"attack": "1 + rage"}),
        "opal": (extends: "ring", inputs: {"rage": 0.1, "cost": 10}),
        "jade": (extends: "ring", inputs: {"rage": 0.2, "cost": 20}),
        "ruby": (extends: "ring", inputs: {"rage": 0.4, "cost": 40}),
        "zeal": (exclusive: "aura", statics: {"attack": 30, "hp": 7}),
        "fury": (exclusive: "Aura", statics: {"attack": 45}, multipliers: {"attack": 2}),
        "dread": (exclusive: "aura", statics: {"attack": -50}),
    })"#;

/// The name and the last value of each row.
fn rows(folder: &Folder, options: &str) -> Vec<(String, String)> {
    let run = folder.run(&format!("eval g.ron --format csv {options}")).succeeds();
    let ends =
        |row: &str| (row.split(',').next().unwrap().into(), row.rsplit(',').next().unwrap().into());
    run.stdout.lines().skip(1).map(ends).collect()
}

fn values(folder: &Folder, options: &str) -> Vec<String> {
    rows(folder, options).into_iter().map(|(_, value)| value).collect()
}

#[test]
fn of_exclusive_effects_the_strongest_counts_for_each_stat_and_stage() {
    let folder = Folder::with(&[("g.ron", RINGS)]);
    let value = |with: &str, stat| {
        cell(&folder.json(&format!("eval g.ron --entity hero {with}")), "hero", 1.0, stat).unwrap()
    };
    for with in ["--with zeal --with fury", "--with fury --with zeal --with fury"] {
        assert_eq!([value(with, "attack"), value(with, "hp")], [10.0 * 2.0 + 45.0, 107.0]);
    }
    assert_eq!(value("--with zeal --with dread", "attack"), 10.0 - 50.0);
    assert_eq!(value("--with zeal --with club", "attack"), 10.0 + 30.0 + 5.0);
}

#[test]
fn a_role_picks_different_members_in_no_order() {
    let folder = Folder::with(&[("g.ron", RINGS)]);
    let prices = values(&folder, "--entity build --stat price");
    assert_eq!(prices, ["31", "51", "61", "32", "52", "62"]);
    assert_eq!(rows(&folder, "--entity build")[0].0, "build/hero/club/opal/jade");
    folder.write("g.ron", RINGS.replace("pick: 2", "pick: 4"));
    folder.run("eval g.ron --entity build").exits(1).says("picks 4 different members, and has 3");
}

#[test]
fn a_limit_can_count_for_each_member_of_a_role() {
    let folder = Folder::with(&[("g.ron", RINGS)]);
    let best = "--entity build --stat attack --sort attack:desc --limit 1";
    // Jade and ruby add 60% of 10, and opal and ruby 50%.
    assert_eq!(values(&folder, &format!("{best} --per arm")), ["36", "21"]);
    assert_eq!(values(&folder, &format!("{best} --per rings")), ["36", "35"]);
    folder.run(&format!("eval g.ron {best} --per arms")).exits(2).says("`arm`");
}

/// Item `n` of each slot blocks `n` percent, and weighs as much.
fn armory(slots: usize, expectations: &str) -> Folder {
    let (mut worn, mut roles, mut items) = (String::new(), String::new(), String::new());
    for slot in 0..slots {
        worn += &format!(r#""s{slot}","#);
        roles += &format!(r#""s{slot}": (of: ["i{slot}_*"]),"#);
        for item in 0..10 {
            items +=
                &format!(r#""i{slot}_{item}": (statics: {{"block": {item}, "load": {item}}}),"#);
        }
    }
    let rules = format!(
        r#"(version: 1, effects: {{{items}}}, expect: [{expectations}], entities: {{
        "hero": (levels: "1..1", stats: {{"block": 1, "load": 0}}),
        "build": (roles: {{"who": (of: ["hero"], with: [{worn}]), {roles}}}, stats: {{"block": "who.block", "load": "who.load"}})}})"#
    );
    Folder::with(&[("g.ron", &rules)])
}

#[test]
fn the_best_of_a_hundred_billion_builds_are_found() {
    let folder = armory(11, "");
    let best = "--entity build --stat block --sort block:desc --limit 3";
    assert_eq!(values(&folder, best), ["100", "99", "99"]);
    assert_eq!(values(&folder, &format!("{best} --where load<=4")), ["5", "5", "5"]);
}

#[test]
fn check_proves_that_no_outfit_is_immune_or_names_one() {
    let immune = r#"(entity: "build", that: "block < 100")"#;
    assert_eq!(findings(&armory(10, immune).json("check g.ron")), [""; 0]);
    let nines = Vec::from_iter((0..11).map(|slot| format!("i{slot}_9"))).join("/");
    armory(11, immune).run("check g.ron").exits(1).says(&nines);
}

#[test]
fn check_proves_a_limit_that_only_a_trade_between_stats_keeps() {
    // Each slot shares 9 points between two stats. With 11 slots, the product is at most 50 × 50.
    let folder = armory(11, r#"(entity: "build", that: "block * (99 - load) <= 2500")"#);
    folder.write("near.ron", folder.read("g.ron").replace("2500", "2499"));
    folder.run("check near.ron").exits(1).says("2500");
    folder.write("far.ron", folder.read("g.ron").replace("2500", "4000"));
    assert_eq!(findings(&folder.json("check far.ron")), [""; 0]);
}

#[test]
fn what_must_try_too_many_combinations_is_refused_with_what_to_narrow() {
    let folder = armory(11, "");
    for command in [
        "eval",
        "eval --format csv",
        "plot",
        "roll",
        "export -o a.lua",
        "diff --against g.ron --exit-code",
    ] {
        let run = folder.run(&format!("{command} g.ron --entity build"));
        assert_ne!(run.status, 0, "{command}");
        run.says("combinations");
    }
    let most = Vec::from_iter((0..10).map(|slot| format!("i{slot}_1"))).join("/");
    let blocks = values(&folder, &format!("--stat block --entity build/hero/{most}/*"));
    assert_eq!(blocks, Vec::from_iter((11..21).map(|block| block.to_string())));
}

#[test]
fn diff_gives_no_all_clear_on_a_matchup_that_it_leaves_out() {
    let folder = armory(11, "");
    folder.write("new.ron", folder.read("g.ron").replace(r#""who.load""#, r#""2 * who.load""#));
    folder.run("diff new.ron --against g.ron --exit-code").exits(1).says("too many combinations");
    folder.run("diff g.ron --against g.ron --exit-code").succeeds();
}

const HERO: &str = r#""hero": (levels: "1..3", inputs: {"vigor": 3}, stats: {
    "hp": (base: "20 + vigor * level", round: Floor, min: 5),
    "attack": "4 + level",
    "crit": (base: 0.25, min: 0, max: 1),
    "dps": "if(hp < 24, 2 * attack, attack - hp / 8) * (1 + crit)"},
    modifiers: [(each: "2..", multipliers: {"attack": "+25%"})])"#;

/// Few numbers, all exact in binary, so that there are many ties.
fn effect() -> impl Strategy<Value = String> {
    let change = select(vec![
        r#"statics: {"attack": N}"#,
        r#"statics: {"hp": N, "crit": "N / 4"}"#,
        r#"statics: {"attack": "N * level - hp / 16"}"#,
        r#"multipliers: {"attack": "1 + N / 4", "hp": "1 + N / 8"}"#,
        r#"final_multipliers: {"dps": "N / 2"}"#,
        r#"modifiers: [(each: "2..", compound: true, multipliers: {"attack": "1 + N / 8"})]"#,
        r#"modifiers: [(at: "3..", statics: {"dps": N})]"#,
        r#"inputs: {"vigor": N}"#,
    ]);
    let group = select(vec!["", "", r#"exclusive: "a", "#, r#"exclusive: "b", "#, "once: true, "]);
    (group, change, -3..6_i32).prop_map(|(group, change, number)| {
        format!("({group}{})", change.replace('N', &number.to_string()))
    })
}

fn game(effects: &[String]) -> String {
    let effects = effects.iter().enumerate();
    let effects =
        String::from_iter(effects.map(|(n, it)| format!(r#""e{}_{}": {it},"#, n / 6, n % 6)));
    format!(
        r#"(version: 1, effects: {{{effects}}}, entities: {{{HERO}, "squire": (extends: "hero", inputs: {{"vigor": 1}}),
        "build": (
            roles: {{"who": (of: ["hero"], with: ["a", "b", "c"]), "a": (of: ["e0_*"]), "b": (of: ["e1_*"]), "c": (of: ["e2_*"], pick: 2)}},
            stats: {{"hp": "who.hp", "dps": "who.dps", "worth": "min(who.dps, 30) * who.hp / (1 + abs(who.attack))"}})}})"#
    )
}

/// Formulas in which one stat is traded against another, through each operation that passes a shortfall on.
const TRADES: [&str; 6] = [
    "who.a * (1 + who.b) * who.c",
    "floor(who.a * who.b) / who.c",
    "min(who.a, 2 * who.b) * max(who.c, 19) - 3 * s0.x",
    "who.a - who.b * who.c / 7 + s1.y * s2.z",
    "round(-2 * who.a / (who.b + who.c), 1) + who.b",
    "if(level > 0, ceil(who.a * who.c), 0) - max(who.a, who.b) * (who.c - 18)",
];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_search_is_exact_where_stats_are_traded(
        items in vec([0..60, 0..60, 0..60], 24),
        formula in select(&TRADES[..]),
        order in select(vec!["desc", "asc"]),
    ) {
        let item = |(n, [x, y, z]): (usize, &[i32; 3])| {
            format!(r#""i{}_{n}": (extends: "gear", inputs: {{"x": {x}e-1, "y": {y}e-1, "z": {z}e-1}}),"#, n % 4)
        };
        let roles = String::from_iter((0..4).map(|n| format!(r#""s{n}": (of: ["i{n}_*"]),"#)));
        let rules = format!(
            r#"(version: 1, effects: {{"gear": (template: true, statics: {{"a": "x", "b": "y", "c": "z"}}), {}}}, entities: {{
            "hero": (levels: "1..1", stats: {{"a": 5, "b": 1, "c": 7}}),
            "build": (roles: {{"who": (of: ["hero"], with: ["s0", "s1", "s2", "s3"]), {roles}}}, stats: {{"v": "{formula}"}})}})"#,
            String::from_iter(items.iter().enumerate().map(item)),
        );
        let folder = Folder::with(&[("g.ron", &rules)]);
        let all = rows(&folder, &format!("--entity build --sort v:{order}"));
        prop_assert_eq!(rows(&folder, &format!("--entity build --sort v:{order} --limit 5")), &all[..5]);
    }

    #[test]
    fn the_search_gives_what_trying_everything_gives(
        effects in vec(effect(), 18),
        sort in select(vec!["dps:desc", "dps", "worth:desc", "hp"]),
        filter in select(vec!["", " --where hp>25", " --where dps<12"]),
        limit in 1..25_usize,
    ) {
        let folder = Folder::with(&[("g.ron", &game(&effects))]);
        let table = |options: &str| {
            let call = format!("eval g.ron --entity build --format csv --sort {sort}{filter}{options}");
            Vec::from_iter(folder.run(&call).succeeds().stdout.lines().skip(1).map(String::from))
        };
        let all = table("");
        prop_assert_eq!(&table(&format!(" --limit {limit}")), &all[..limit.min(all.len())]);

        let mut counts = [0; 6];
        let is_among_first = |row: &&String| {
            let member = (0..6).find(|n| row.contains(&format!("/e1_{n}/"))).unwrap();
            counts[member] += 1;
            counts[member] <= 2
        };
        prop_assert_eq!(table(" --limit 2 --per b"), Vec::from_iter(all.iter().filter(is_among_first).cloned()));
    }

    #[test]
    fn gear_that_is_put_on_equals_the_entity_built_with_it(
        effects in vec(effect(), 18),
        steps in vec((0..18_usize, any::<bool>()), 1..30),
    ) {
        let rules = Rules::from_text("g.ron", &game(&effects)).unwrap();
        let (mut hero, mut worn) = (rules.entity("hero").build().unwrap(), Vec::new());
        for (effect, takes_off) in steps {
            let name = format!("e{}_{}", effect / 6, effect % 6);
            if let Some(last) = worn.iter().rposition(|it| *it == name).filter(|_| takes_off) {
                worn.remove(last);
                prop_assert!(hero.take_off(&name).unwrap());
            } else {
                hero.put_on(&name).unwrap();
                if !(effects[effect].contains("once") && worn.contains(&name)) {
                    worn.push(name);
                }
            }
            let built = worn.iter().fold(rules.entity("hero"), |hero, it| hero.with(it)).build().unwrap();
            for (name, stat) in built.stats() {
                for level in 1..=3 {
                    let (ours, theirs) = (hero.value(stat, level).unwrap(), built.value(stat, level).unwrap());
                    prop_assert!((ours - theirs).abs() <= 1e-13 * theirs.abs(), "{name} with {worn:?}: {ours}, {theirs}");
                }
            }
        }
    }

    #[test]
    fn a_build_equals_its_wearer_with_that_gear(effects in vec(effect(), 18), a in 0..6, b in 0..6, c in 0..5) {
        let folder = Folder::with(&[("g.ron", &game(&effects))]);
        let gear = [format!("e0_{a}"), format!("e1_{b}"), format!("e2_{c}"), "e2_5".into()];
        let builds = rows(&folder, "--entity build --stat dps");
        let name = format!("build/hero/{}", gear.join("/"));
        let ours = Vec::from_iter(builds.into_iter().filter(|it| it.0 == name).map(|it| it.1));
        prop_assert_eq!(ours, values(&folder, &format!("--entity hero --stat dps --with {}", gear.join(" --with "))));
    }
}
