//! Roles and groups, as a designer meets them.

use crate::common::{Folder, cell, items, project};

const CAST: &str = r#"
    "hero": (template: true, levels: "1..3", stats: {"attack": "might * level", "armor": 1}),
    "knight": (extends: "hero", inputs: {"might": 10}),
    "mage": (extends: "hero", inputs: {"might": 4}),
    "monster": (template: true, levels: "1..3", stats: {"hp": "size * level", "armor": 2}),
    "rat": (extends: "monster", inputs: {"size": 8}, tags: ["cave"]),
    "bat": (extends: "monster", inputs: {"size": 12}, tags: ["cave"], stats: {"wings": 2}),
    "ogre": (extends: "monster", inputs: {"size": 100}, levels: "2..3"),"#;

const EFFECTS: &str = r#"
    "boss": (of: ["ogre"], final_multipliers: {"hp": 3}),
    "plate": (labels: ["metal"], statics: {"armor": 50}),
    "rage": (to: ["hero"], statics: {"attack": 100, "armor": -1}),"#;

const DUEL: &str = r#""hero": (of: ["hero"]), "foe": (of: ["monster"])"#;

/// A folder whose `a.ron` has the cast, these entities, and these expectations.
fn game(entities: &str, expect: &str) -> Folder {
    let text = format!(
        "(version: 1, entities: {{{CAST}\n{entities}}}, effects: {{{EFFECTS}}}, expect: [{expect}])"
    );
    Folder::with(&[("a.ron", &text)])
}

fn fight(roles: &str, formula: &str) -> Folder {
    game(&format!(r#""fight": (roles: {{{roles}}}, stats: {{"x": "{formula}"}})"#), "")
}

/// The lines of the CSV under its header, from the first role on.
fn rows(folder: &Folder, arguments: &str) -> Vec<String> {
    let run = folder.run(&format!("eval a.ron --format csv {arguments}")).succeeds();
    run.stdout.lines().skip(1).map(|line| line.splitn(4, ',').last().unwrap().into()).collect()
}

#[test]
fn a_role_chooses_its_members() {
    for (role, members) in [
        (r#"of: ["monster"]"#, "rat bat ogre"),
        (r#"of: ["ogre", "monster"]"#, "ogre rat bat"),
        (r#"of: ["monster"], except: ["bat"]"#, "rat ogre"),
        (r#"of: ["*"], tags: ["cave"]"#, "rat bat"),
        (r#"having: ["wings"]"#, "bat"),
        (r#"of: ["*gre"]"#, "ogre"),
        (r#"of: ["boss/*", "rat"]"#, "boss/ogre rat"),
        (r#"of: ["boss/ogre"]"#, "boss/ogre"),
        (r#"tags: ["metal"]"#, "plate"),
    ] {
        let rows = rows(&fight(&format!(r#""foe": ({role})"#), "1"), "--entity fight --levels 2");
        assert_eq!(rows.join(" ").replace(",1", ""), members, "{role}");
    }
}

#[test]
fn matchups_are_shown_only_when_asked_for() {
    let folder = fight(DUEL, "foe.hp - hero.attack");
    for selection in ["", " --entity *", " --entity f*t"] {
        assert!(
            !folder.run(&format!("eval a.ron --format csv{selection}")).stdout.contains("fight")
        );
    }
    assert_eq!(
        rows(&folder, "--entity fight/*/ogre --levels 1..2"),
        ["knight,ogre,180", "mage,ogre,192"]
    );
    assert_eq!(
        rows(&folder, "--entity fight/mage/rat --entity fight/mage/* --levels 1"),
        ["mage,rat,4", "mage,bat,8"]
    );
    let json = folder.json("eval a.ron --entity fight/mage/bat");
    assert_eq!(json["entities"][0]["roles"], serde_json::json!({"hero": "mage", "foe": "bat"}));
    folder.run("eval a.ron --entity fight/bat/*").exits(2).says("as in `fight/knight/rat`");
}

#[test]
fn an_effect_never_lands_on_the_other_side() {
    let armors = "100 * hero.armor + foe.armor + 1000 * of('rat', armor)";
    let x = |roles: &str, with: &str| {
        let run = fight(roles, armors)
            .run(&format!("eval a.ron --entity fight --format json{with}"))
            .succeeds();
        (cell(&run.json(), "fight/mage/rat", 1.0, "x").unwrap(), run.stderr.contains("say which"))
    };
    assert_eq!(x(DUEL, ""), (2102.0, false));
    assert_eq!(x(DUEL, " --with plate"), (2102.0, true));
    assert_eq!(x(DUEL, " --with foe=plate"), (2152.0, false));
    assert_eq!(x(DUEL, " --with rage"), (2002.0, false));
    assert_eq!(
        x(r#""hero": (of: ["hero"], with: ["plate"]), "foe": (of: ["monster"])"#, ""),
        (7102.0, false)
    );
    fight(DUEL, "1")
        .run("eval a.ron --entity fight --with fo=plate")
        .exits(2)
        .says("did you mean `foe`?");

    let matchup = format!(r#""fight": (roles: {{{DUEL}}}, stats: {{"x": "foe.armor"}})"#);
    game(&matchup, r#"(entity: "fight", with: ["foe=plate"], that: "x == 52")"#)
        .run("check a.ron")
        .succeeds();
    game(&matchup, r#"(entity: "fight", with: ["plate"], that: "x > 0")"#)
        .run("check a.ron")
        .exits(1)
        .says("bad-role");
}

#[test]
fn a_level_may_follow_another_member() {
    let folder = fight(
        r#""hero": (of: ["knight"], level: "foe.level"), "foe": (of: ["rat", "ogre"], level: "foe.own_level")"#,
        "hero.attack",
    );
    assert_eq!(rows(&folder, "--entity fight --levels 7"), ["knight,rat,10", "knight,ogre,20"]);
}

#[test]
fn faulty_roles_get_one_clear_error() {
    let many = (0..40).map(|n| format!(r#""r{n}": (of: ["monster"]),"#)).collect::<String>();
    for (roles, formula, code, words) in [
        (r#""foe": (of: ["hero"], tags: ["cave"])"#, "1", "bad-role", "has no members"),
        (r#""foe": (of: ["monstr"])"#, "1", "unknown-name", "did you mean `monster`?"),
        (r#""foe": (of: ["fight"])"#, "1", "cycle", "fight → fight"),
        (
            r#""a": (of: ["rat"], level: "b.hp"), "b": (of: ["bat"], level: "a.hp")"#,
            "1",
            "cycle",
            "a.level → b.level",
        ),
        (r#""foe": (of: ["rat"])"#, "of('fight/rat', x)", "cycle", "in a loop"),
        (r#""level": (of: ["rat"])"#, "1", "bad-role", "cannot be called"),
        (r#""x": (of: ["rat"])"#, "1", "bad-role", "both a role and a stat"),
        (
            r#""a": (of: ["rat"], with: ["b"]), "b": (of: ["bat"])"#,
            "1",
            "bad-role",
            "no effect or item",
        ),
        (DUEL, "foe.hpp", "unknown-name", "did you mean `hp`?"),
        (DUEL, "fo.hp", "unknown-name", "did you mean `foe.hp`?"),
        (DUEL, "1 / (foe.hp - 8)", "not-finite", "`fight/knight/rat` at level 1"),
        (&many, "1", "limit", "3 `r0` × 3 `r1`"),
    ] {
        let folder = fight(roles, formula);
        let run = folder.run("check a.ron").exits(1).says(&format!("error[{code}]"));
        assert_eq!(run.stdout.matches("error[").count(), 1, "{roles} {formula}");
        for command in [
            "eval a.ron --entity fight",
            "eval a.ron --entity fight --sort x",
            "diff a.ron --against a.ron --entity fight",
            "plot a.ron --entity fight --levels 1",
        ] {
            folder.run(command).exits(1).says(words);
        }
        folder.run("eval a.ron --entity rat").succeeds();
    }
}

#[test]
fn a_member_that_lacks_a_stat_breaks_only_its_own_combinations() {
    let run =
        fight(DUEL, "foe.wings").run("eval a.ron --entity fight --levels 1 --format csv").exits(1);
    assert_eq!(run.says("`rat` has no stat `wings`").stdout.lines().count(), 1 + 2);
}

#[test]
fn a_combination_is_an_ordinary_entity() {
    let entities = format!(
        r#""fight": (roles: {{{DUEL}}}, stats: {{"x": "foe.hp - hero.attack"}}),
        "league": (levels: "1..3", roles: {{"bout": (of: ["fight/mage/*"])}}, stats: {{"y": "2 * bout.x"}}),
        "judge": (levels: "2..2", stats: {{"one": "of('fight/knight/bat', x)", "worst": "max_of('fight', x)"}}),"#
    );
    let folder = game(&entities, r#"(entity: "fight/mage/*", that: "x < 200")"#);
    let table = folder.json("eval a.ron --entity judge --entity league");
    let value = |entity, stat| cell(&table, entity, 2.0, stat).unwrap();
    assert_eq!(
        [value("judge", "one"), value("judge", "worst"), value("league/fight/mage/ogre", "y")],
        [4.0, 192.0, 384.0]
    );
    assert_eq!(cell(&table, "league/fight/mage/ogre", 1.0, "y"), None);
    assert_eq!(folder.json("find a.ron --entity fight/mage/bat --stat x --value 17")["level"], 2);
    assert_eq!(
        rows(&folder, "--entity fight/mage/ogre --show total"),
        ["mage,ogre,192", "mage,ogre,480"]
    );
    folder.run("check a.ron").exits(1).says("`fight/mage/ogre` at level 3");
    folder
        .run("explain a.ron --entity fight/mage/ogre --stat x --level 1")
        .exits(1)
        .says("`ogre` has no level 1");

    folder.write(
        "b.ron",
        folder.read("a.ron").replace(r#""size": 8"#, r#""size": 9"#).replace("\"bat\"", "\"owl\""),
    );
    let changes = folder
        .run("diff b.ron --against a.ron --entity fight/mage/* --levels 1 --format json")
        .json();
    let change = |it: &serde_json::Value| {
        format!("{} {} {}", it["entity"].as_str().unwrap(), it["old"], it["new"])
    };
    let changes = Vec::from_iter(items(&changes["changes"]).iter().map(change));
    assert_eq!(changes, ["fight/mage/rat 4 5", "fight/mage/owl null 8", "fight/mage/bat 8 null"]);

    for spelling in ["ron", "xml"] {
        folder.run(&format!("convert a.ron -o c.{spelling}")).succeeds();
        assert_eq!(
            folder.json(&format!("eval c.{spelling} --entity judge --entity league")),
            table
        );
    }
}

#[test]
fn a_members_draws_are_its_own_and_the_matchups_are_each_combinations() {
    let entities = r#""imp": (stats: {"hp": "random(10, 20)"}),
        "fight": (levels: "1..1", roles: {"hero": (of: ["hero"]), "foe": (of: ["imp"])}, stats: {"hp": "foe.hp", "luck": "random(0, 1)"})"#;
    let folder = game(entities, r#"(entity: "fight", that: "hp >= 10")"#);
    let table = folder.json("eval a.ron --entity imp --entity fight --seed 5");
    let value = |entity, stat| cell(&table, entity, 1.0, stat).unwrap();
    assert_eq!(
        [value("fight/knight/imp", "hp"), value("fight/mage/imp", "hp")],
        [value("imp", "hp"); 2]
    );
    assert_ne!(value("fight/knight/imp", "luck"), value("fight/mage/imp", "luck"));
    let rolls = folder.json("roll a.ron --entity fight/mage/imp --seed 5 --count 2");
    assert_eq!(rolls["rolls"][0]["stats"]["luck"], value("fight/mage/imp", "luck"));
    assert_ne!(rolls["rolls"][0]["stats"]["hp"], rolls["rolls"][1]["stats"]["hp"]);
    folder.run("check a.ron").succeeds().says("is proven for every draw");
}

#[test]
fn groups_leave_out_the_members_that_lack_the_level() {
    let stats = ["min", "max", "mean", "median", "sum"]
        .map(|it| format!(r#""{it}": "{it}_of('monster', hp)""#));
    let folder = game(&format!(r#""all": (levels: "1..2", stats: {{{}}})"#, stats.join(", ")), "");
    assert_eq!(rows(&folder, "--entity all"), ["8,12,10,10,20", "16,200,80,24,240"]);
    assert_eq!(rows(&folder, "--entity all --levels 1 --base size=3"), ["3,3,3,3,6,3"]);

    game(r#""own": (extends: "rat", stats: {"hp": "mean_of('monster', hp)"})"#, "")
        .run("check a.ron")
        .exits(1)
        .says("in a loop");
    let folder = game(r#""own": (extends: "rat", stats: {"share": "hp / sum_of('rat', hp)"})"#, "");
    assert_eq!(rows(&folder, "--entity own --stat share --levels 1"), ["0.5"]);
}

#[test]
fn a_users_own_function_wins_over_a_group() {
    let text = r#"(version: 1, functions: {"mean_of(a, b)": "(a + b) / 2", "tagged(a)": "a"},
        entities: {"a": (levels: "1..1", stats: {"x": "mean_of(2, tagged(4))"})})"#;
    assert_eq!(rows(&Folder::with(&[("a.ron", text)]), "--entity a"), ["3"]);
}

#[test]
fn a_role_reads_a_sheet_and_explain_names_the_cells() {
    let rules = r#"(version: 1,
        sheets: [(file: "m.csv", name: "Name", extends: "monster"), (file: "w.csv", rows: Effects, name: "Name", extends: "weapon")],
        entities: {
            "monster": (template: true, stats: {"hp": 1}),
            "hero": (stats: {"attack": 1}),
            "fight": (roles: {"hero": (of: ["hero"], with: ["gear"]), "gear": (of: ["weapon"]), "foe": (of: ["monster"])},
                stats: {"blow": "hero.attack * gear.speed", "x": "foe.hp * foe.dodge / blow"}),
        },
        effects: {"weapon": (template: true, statics: {"attack": "power"})})"#;
    let folder = Folder::with(&[
        ("a.ron", rules),
        ("m.csv", "Name,HP,Dodge\nrat,30,2\n"),
        ("w.csv", "Name,Note,Note 2,Power,Speed\naxe,,,4,3\n"),
    ]);
    let working = folder.json("explain a.ron --entity fight --stat x --level 1");
    assert_eq!(working["value"], 4);
    let cells = items(&working["steps"]).iter().filter_map(|step| step["cell"].as_str());
    assert_eq!(Vec::from_iter(itertools::Itertools::dedup(cells)), ["B2", "C2", "D2", "E2"]);
    folder.run("check a.ron --deny-warnings").succeeds();

    folder.write("b.ron", rules.replace("foe.hp * foe.dodge / blow", "max_of('weapon', power)"));
    folder.run("explain b.ron --entity fight --stat x --level 1").says("= 4, that of axe among 1");
    folder.write("m.csv", "Name,HP,Dodge\nrat,30,2\nbat,oops,1\n");
    folder.run("eval a.ron --entity fight/*/rat").succeeds();
    folder.run("eval a.ron --entity fight").exits(1).says("oops");
}

#[test]
fn the_members_may_be_any_games() {
    let rules = r#"(version: 1, entities: {"x": (levels: "1..1",
        roles: {"gun": (having: ["dps"], level: "gun.own_level"), "foe": (having: ["touchDamage"]), "unit": (of: ["ranger"])},
        stats: {"seconds": "foe.maxHealth / gun.dps", "shot": "unit.attack_strength"})})"#;
    let folder = Folder::with(&[
        ("a.ron", rules),
        (
            "mod/a.functions",
            r#"{"weaponDamageLevelMultiplier": ["linear", "clamp", [1, 1], [5, 5]], "monsterLevelHealthMultiplier": ["linear", "clamp", [1, 2], [5, 2]], "monsterLevelPowerMultiplier": ["linear", "clamp", [1, 1], [5, 1]]}"#,
        ),
        (
            "mod/gun.activeitem",
            r#"{"itemName": "gun", "level": 4, "builder": "/items/buildscripts/buildunrandweapon.lua", "primaryAbility": {"baseDps": 5, "fireTime": 1}}"#,
        ),
        (
            "mod/poptop.monstertype",
            r#"{"type": "poptop", "baseParameters": {"touchDamage": {"damage": 1}, "statusSettings": {"stats": {"maxHealth": {"baseValue": 30}}}}}"#,
        ),
    ]);
    let ranger = project("rules/glest/ranger.xml");
    let table = folder
        .run_with(&[
            "eval", "a.ron", "mod", &ranger, "--entity", "x", "--entity", "ranger", "--format",
            "json",
        ])
        .succeeds()
        .json();
    assert_eq!(cell(&table, "x/gun/poptop/ranger", 1.0, "seconds"), Some(30.0 * 2.0 / (5.0 * 4.0)));
    let own = cell(&table, "ranger", 1.0, "bow.attack-strength").unwrap();
    assert_eq!(cell(&table, "x/gun/poptop/ranger", 1.0, "shot"), Some(own));
}

#[test]
fn a_heat_map_has_a_role_on_each_axis() {
    let folder = fight(DUEL, "foe.hp");
    let map = folder.run("plot a.ron --entity fight --levels 2 --across hero").succeeds().stdout;
    let lines =
        Vec::from_iter(map.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    assert_eq!(
        lines[1..5],
        ["knight mage", "rat 16 ·· 16 ··", "bat 24 ·· 24 ··", "ogre 200 ██ 200 ██"]
    );
    folder.run("plot a.ron --heatmap").exits(2).says("needs a matchup");
}

#[test]
fn no_member_drops_out_in_silence() {
    let late = r#""imp": (stats: {"hp": 1}), "dragon": (levels: "40..40", stats: {"hp": 900}),
        "fight": (roles: {"a": (of: ["imp"]), "b": (of: ["dragon"], level: "level + 2")}, stats: {"x": "b.hp"})"#;
    assert_eq!(rows(&game(late, ""), "--entity fight"), ["imp,dragon,900"]);
    let folder = fight(r#""foe": (of: ["monster"], level: 1), "gear": (of: ["plate"])"#, "foe.hp");
    folder.run("check a.ron").succeeds().says("has `ogre` as its `foe`").says("act on nobody");
}

#[test]
fn monsters_of_one_level_each_share_one_heat_map() {
    let folder = Folder::with(&[
        ("m.csv", "Name,Level,HP\nrat,1,10\nogre,4,120"),
        (
            "a.ron",
            r#"(version: 1, sheets: [(file: "m.csv", name: "Name", level: "Level", extends: "monster")],
            entities: {
                "monster": (template: true, stats: {"hp": 0}),
                "knight": (levels: "1..5", stats: {"attack": "10 * level"}),
                "mage": (levels: "1..5", stats: {"attack": "5 * level"}),
                "fight": (roles: {"hero": (of: ["knight", "mage"]), "foe": (of: ["monster"])},
                    stats: {"hits": "foe.hp / hero.attack"}),
            })"#,
        ),
    ]);
    let map =
        folder.run("plot a.ron --entity fight").succeeds().says("each at its own level").stdout;
    let numbers = |line: &str| Vec::from_iter(line.split(' ').filter_map(|it| it.parse().ok()));
    let rows: Vec<Vec<u32>> = map.lines().skip(2).take(2).map(numbers).collect();
    assert_eq!(rows, [[1, 120 / 40], [2, 120 / 20]]);
    folder.run("plot a.ron --entity fight --format html").says(r#""ownLevels":[1,4,1,4]"#);
}

#[test]
fn what_has_lost_its_parent_fails_all_that_could_have_held_it() {
    let readers = r#"
        "by_name": (levels: "2..2", stats: {"x": "max_of('monster', hp)"}),
        "by_pattern": (levels: "2..2", stats: {"x": "max_of('mon*', hp)"}),
        "by_tag": (roles: {"foe": (tags: ["cave"])}, stats: {"x": "foe.hp"}),
        "duel": (roles: {"foe": (of: ["monster"])}, stats: {"x": "foe.hp"}),
        "of_duels": (levels: "2..2", stats: {"x": "max_of('duel', x)"}),"#;
    let selections = ["by_name", "by_pattern", "by_tag", "duel", "of_duels", "monster"];
    let sound = game(&format!(r#"{readers} "wyrm": (extends: "rat")"#), "");
    for name in selections {
        sound.run(&format!("eval a.ron --entity {name}")).succeeds();
    }
    for wyrm in [
        r#""wyrm": (extends: "ratt")"#,
        r#""wyrm": (extend: "rat")"#,
        r#""wyrm": (extends: ["rat"])"#,
        r#""wyrm": (extends: "drake"), "drake": (template: true, extends: "ratt")"#,
    ] {
        let folder = game(&format!("{readers} {wyrm}"), "");
        for name in selections {
            let run = folder.run(&format!("eval a.ron --entity {name} --format json")).exits(1);
            assert_eq!(cell(&run.json(), name, 2.0, "x"), None, "{name}, {wyrm}");
        }
        folder.run("eval a.ron --tag cave").exits(1);
        let other = folder.json("eval a.ron --entity duel/ogre");
        assert_eq!(cell(&other, "duel/ogre", 2.0, "x"), Some(200.0));
        let report = folder.run("check a.ron --format json").exits(1).json();
        assert_eq!(items(&report["diagnostics"]).len(), 1, "nothing else is blamed: {report}");
    }
}

#[test]
fn an_effect_that_has_lost_its_parent_fails_only_groups_of_effects() {
    let rules = r#"(version: 1,
        entities: {
            "best": (levels: "1", stats: {"x": "max_of('blade', edge)"}),
            "rat": (levels: "1", stats: {"hp": 4}),
            "most": (levels: "1", stats: {"x": "max_of('rat', hp)"}),
        },
        effects: {
            "blade": (template: true, statics: {"hp": "edge"}),
            "knife": (extends: "blade", inputs: {"edge": 2}),
            "sabre": (extends: "blaed", inputs: {"edge": 9}),
        })"#;
    let folder = Folder::with(&[("a.ron", rules)]);
    folder.run("eval a.ron --entity best").exits(1).says("there is no `blaed` to extend");
    assert_eq!(cell(&folder.json("eval a.ron --entity most"), "most", 1.0, "x"), Some(4.0));
}

#[test]
fn a_limit_keeps_the_first_rows_and_still_tells_the_fault_of_a_later_combination() {
    for formula in
        ["foe.hp / hero.attack", "-foe.hp", "random(1, 9)", "previous(x, 0) + hero.attack"]
    {
        let folder = fight(DUEL, formula);
        for order in ["x", "x:desc"] {
            let all = rows(&folder, &format!("--entity fight --sort {order}"));
            let first = rows(&folder, &format!("--entity fight --sort {order} --limit 2"));
            assert_eq!(first, all[..2], "{formula} by {order}");
        }
    }
    // Only the mage has 12 attack, at level 3. The knight's rows come first, and lead.
    let folder = fight(DUEL, "if(hero.attack == 12, 1 / 0, hero.attack)");
    folder.run("eval a.ron --entity fight --sort x:desc --limit 1").exits(1).says("by zero");
}
