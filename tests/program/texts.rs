//! Texts, links between tables, grids with words for keys, and a level cap that is an input.

use levelmod::Rules;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{Folder, cell, findings, items};
use crate::properties::seeded;

const RULES: &str = r#"(version: 1,
    sheets: [
        (file: "rarities.csv", name: "Name"),
        (file: "weapons.csv", name: "Name"),
        (file: "monsters.csv", name: "Name", extends: "monster"),
    ],
    grids: {"versus": (file: "versus.csv")},
    entities: {
        "monster": (template: true, levels: "1..3", stats: {
            "hp": "base_hp * level * rarity.mult", "attack": "weapon.damage", "burns": "element != 'fire'"}),
        "fight": (
            roles: {"a": (of: ["monster"]), "b": (of: ["monster"])},
            stats: {"blow": "a.attack * versus(b.element, a.weapon.element)"}),
    })"#;

const MONSTERS: &str = "Name,Element,Rarity,Weapon,Base HP,Notes
imp,Fire,Common,claw,10,too weak?
yeti, ice ,RARE,club,30,
";

fn game() -> Folder {
    Folder::with(&[
        ("g.ron", RULES),
        ("monsters.csv", MONSTERS),
        ("rarities.csv", "Name,Mult\nCommon,1\nRare,1.5\n"),
        ("weapons.csv", "Name,Element,Damage,Rarity\nclaw,Fire,4,Rare\nclub,Earth,9,Common\n"),
        ("versus.csv", ",Fire,Ice,Earth\nFire,0.5,2,1\nIce,1,0.5,1\nEarth,2,3,1\n"),
    ])
}

/// The game with one more stat for the monsters.
fn game_with(formula: &str) -> Folder {
    let folder = game();
    folder.write("g.ron", RULES.replace(r#""burns":"#, &format!(r#""x": "{formula}", "burns":"#)));
    folder
}

fn rules(keys: &str) -> Folder {
    Folder::with(&[("g.ron", &format!("(version: 1, {keys})"))])
}

fn value(folder: &Folder, entity: &str, level: u32, stat: &str) -> Option<f64> {
    cell(&folder.json(&format!("eval g.ron --entity {entity}")), entity, level.into(), stat)
}

fn checked(folder: &Folder) -> Vec<String> {
    let report = folder.run("check g.ron --format json").json();
    let mut findings = findings(&report);
    findings.dedup();
    findings
}

#[test]
fn links_and_grids_take_words_in_any_letter_case() {
    let folder = game();
    assert_eq!(value(&folder, "yeti", 2, "hp"), Some(90.0));
    assert_eq!(value(&folder, "yeti", 3, "attack"), Some(9.0));
    assert_eq!(value(&folder, "imp", 1, "burns"), Some(0.0));
    assert_eq!(value(&folder, "yeti", 1, "burns"), Some(1.0));
    assert_eq!(value(&folder, "fight/imp/yeti", 2, "blow"), Some(8.0));
    assert_eq!(value(&folder, "fight/yeti/yeti", 2, "blow"), Some(27.0));
    assert_eq!(checked(&folder), [""; 0]);
}

#[test]
fn texts_pass_through_chains_choices_and_functions() {
    for (formula, of_imp, of_yeti) in [
        ("weapon.rarity.mult", 1.5, 1.0),
        ("weapon.element == element", 1.0, 0.0),
        ("versus(if(level > 1, 'ICE', element), weapon.element)", 2.0, 3.0),
        ("name == 'Yeti'", 0.0, 1.0),
        ("weapon.name == 'claw'", 1.0, 0.0),
        ("worth(weapon)", 6.0, 9.0),
    ] {
        let folder = game_with(formula);
        let function = r#"functions: {"worth(thing)": "thing.damage * thing.rarity.mult"}, grids:"#;
        folder.write("g.ron", folder.read("g.ron").replace("grids:", function));
        let values = ["imp", "yeti"].map(|monster| value(&folder, monster, 2, "x"));
        assert_eq!(values, [Some(of_imp), Some(of_yeti)], "{formula}");
    }
}

#[test]
fn a_chain_ends_at_the_level_of_its_reader() {
    let folder = rules(
        r#"entities: {"steel": (stats: {"edge": "10 * level"}),
            "axe": (levels: "1", texts: {"metal": "steel"}),
            "dwarf": (levels: "1..5", texts: {"arm": "axe"}, stats: {"cut": "arm.metal.edge"})}"#,
    );
    assert_eq!(value(&folder, "dwarf", 4, "cut"), Some(40.0));
}

#[test]
fn either_spelling_of_the_converted_rules_gives_the_same() {
    let (folder, all) = (game(), "--entity * --entity fight --format csv");
    let before = folder.run(&format!("eval g.ron {all}")).succeeds().stdout;
    for file in ["all.xml", "all.ron"] {
        folder.run(&format!("convert g.ron -o {file}")).succeeds();
        assert_eq!(folder.run(&format!("eval {file} {all}")).succeeds().stdout, before);
        assert!(!folder.read(file).contains("too weak"));
    }
}

#[test]
fn explain_follows_links_and_grids_to_their_cells() {
    let run = game().run("explain g.ron --entity yeti --stat hp --level 2").succeeds();
    run.says("rarity.mult = 1.5, of Rare at level 1").says("rarities.csv B3");
    let run = game().run("explain g.ron --entity fight/imp/yeti --stat blow --level 1").succeeds();
    run.says("versus('ice', 'Fire') = 2").says("versus.csv C2").says("weapons.csv C2");
}

#[test]
fn set_and_solve_reach_the_number_behind_a_link() {
    let folder = game();
    for name in ["Rare.mult", "yeti.rarity.mult", "rarity.mult"] {
        let report = folder.json(&format!("eval g.ron --entity yeti --set {name}=2"));
        assert_eq!(cell(&report, "yeti", 1.0, "hp"), Some(60.0), "{name}");
    }
    let solve = "solve g.ron --entity yeti --levels 1 --for rarity.mult=1..9 --that hp==120";
    folder.run(&format!("{solve} --write")).succeeds();
    assert_eq!(folder.read("rarities.csv"), "Name,Mult\nCommon,1\nRare,4\n");
    folder.run("eval g.ron --set element=1").exits(2).says("`element` is a text");
}

#[test]
fn a_word_that_leads_nowhere_is_an_error_at_its_cell() {
    for (right, wrong, finding, help) in [
        ("RARE", "Raer", "unknown-name C3", "did you mean `Rare`?"),
        (" ice ", "icy", "unknown-name B3", "did you mean `Ice`?"),
        ("club", "", "unknown-name D3", "this text is empty"),
        ("club", "monster", "unknown-name D3", "it is a template"),
    ] {
        let folder = game();
        folder.write("monsters.csv", MONSTERS.replace(right, wrong));
        assert_eq!(checked(&folder), [finding], "{wrong}");
        folder.run("check g.ron").exits(1).says(help);
        assert_eq!(value(&folder, "imp", 1, "hp"), Some(10.0));
    }
}

#[test]
fn a_link_that_is_not_taken_may_lead_nowhere() {
    let folder = game();
    let guarded = "if(weapon == '', 1, weapon.damage + (weapon.element == 'earth'))";
    folder.write("g.ron", RULES.replace("weapon.damage", guarded));
    folder.write("monsters.csv", MONSTERS.replace("claw", ""));
    let report = folder.json("eval g.ron");
    assert_eq!(cell(&report, "imp", 1.0, "attack"), Some(1.0));
    assert_eq!(cell(&report, "yeti", 1.0, "attack"), Some(10.0));
}

#[test]
fn texts_and_numbers_do_not_mix() {
    for (formula, message) in [
        ("element", "`element` is a text, and no number"),
        ("2 * weapon.element", "`weapon.element` is a text, and no number"),
        ("element == 1", "`element` is a text, and no number"),
        ("element < rarity", "`element` is a text, and no number"),
        ("if(level > 1, element, 0)", "`element` is a text, and no number"),
        ("previous(element, 0)", "`element` is a text, and no number"),
        ("mean_of('cl*', element)", "`element` is a text, and no number"),
        ("versus(level, element)", "`versus` takes a text here"),
        ("base_hp.mult", "`base_hp` is a"),
        ("raritty.mult", "did you mean `rarity.mult`?"),
        ("rarity.mutl", "did you mean `mult`?"),
    ] {
        game_with(formula).run("eval g.ron").exits(1).says(message);
    }
    let folder = game();
    folder.write("g.ron", RULES.replace("a.attack *", "a.element *"));
    folder.run("eval g.ron --entity fight").exits(1).says("`a.element` is a text, and no number");
}

#[test]
fn a_role_has_a_text_in_all_its_members_or_in_none() {
    let folder = rules(
        r#"entities: {"a": (texts: {"size": "big"}), "b": (inputs: {"size": 2}),
            "duel": (roles: {"foe": (of: ["a", "b"])}, stats: {"odds": "foe.size == 'big'"})}"#,
    );
    folder.run("eval g.ron --entity duel").exits(1).says("a text for some that this reads");
}

#[test]
fn a_circle_of_links_is_an_error_at_a_word() {
    let folder = rules(
        r#"sheets: [(file: "m.csv", name: "Name", extends: "m")],
        entities: {"m": (template: true, stats: {"hp": "if(prey == '', 1, 2 * prey.hp)"})}"#,
    );
    folder.write("m.csv", "Name,Prey\nfly,\nfrog,fly\nstork,frog\n");
    assert_eq!(value(&folder, "stork", 1, "hp"), Some(4.0));
    folder.write("m.csv", "Name,Prey\nfly,stork\nfrog,fly\nstork,frog\n");
    folder.run("eval g.ron").exits(1).says("links lead in a circle");
    assert!(checked(&folder).iter().all(|finding| finding.starts_with("cycle B")));
}

#[test]
fn comparing_with_a_word_that_nobody_has_is_a_warning() {
    game_with("element == 'fier'").run("check g.ron").succeeds().says("did you mean `Fire`?");
    game_with("element == 'rare'").run("check g.ron").says("nothing has the element `rare`");
    let filter = ["eval", "g.ron", "--where", "element == 'icy'"];
    game().run_with(&filter).says("nothing has the element `icy`");
}

#[test]
fn every_column_of_words_can_be_asked_about() {
    let names = |filter| {
        let arguments =
            ["eval", "g.ron", "--entity", "monster", "--format", "json", "--where", filter];
        let report = game().run_with(&arguments).succeeds().json();
        Vec::from_iter(items(&report["entities"]).iter().map(|it| it["name"].to_string())).concat()
    };
    assert_eq!(names("notes != ''"), r#""imp""#);
    assert_eq!(names("notes != 'too weak?'"), r#""yeti""#);
    assert_eq!(names("weapon.damage > 5 and element == 'ICE'"), r#""yeti""#);
}

#[test]
fn eval_shows_texts_on_request_and_sorts_by_them() {
    let folder = game();
    let csv = |flags: &str| {
        folder
            .run(&format!("eval g.ron --entity monster --stat hp --levels 1 --format csv{flags}"))
            .succeeds()
            .stdout
    };
    assert_eq!(csv(""), "entity,level,name,hp\nimp,1,,10\nyeti,1,,45\n");
    assert_eq!(
        csv(" --texts"),
        "entity,level,name,element,rarity,weapon,notes,hp\nimp,1,,Fire,Common,claw,too weak?,10\nyeti,1,,ice,RARE,club,,45\n"
    );
    assert_eq!(
        csv(" --sort element:desc"),
        "entity,level,name,element,hp\nyeti,1,,ice,45\nimp,1,,Fire,10\n"
    );
    assert_eq!(csv(" --sort name:desc"), "entity,level,name,hp\nyeti,1,,45\nimp,1,,10\n");
    let report = folder.json("eval g.ron --entity imp --texts");
    assert_eq!(report["entities"][0]["texts"]["element"], "Fire");
    folder.run("eval g.ron --stat element").exits(2).says("--texts");
}

#[test]
fn a_text_that_changes_with_the_level_is_shown_at_each() {
    let folder = rules(
        r#"entities: {"hero": (levels: "1..3", inputs: {"title": "if(level < 3, 'squire', 'knight')"}, stats: {"hp": "level"})}"#,
    );
    let rows = folder.run("eval g.ron --texts --show gain --format csv").succeeds().stdout;
    assert_eq!(
        rows,
        "entity,level,name,title,hp\nhero,1,,squire,\nhero,2,,squire,1\nhero,3,,knight,1\n"
    );
    let sorted = folder.run("eval g.ron --sort title --format csv").succeeds().stdout;
    assert_eq!(
        sorted,
        "entity,level,name,title,hp\nhero,3,,knight,3\nhero,1,,squire,1\nhero,2,,squire,2\n"
    );
    folder.run("export g.ron --to lua").succeeds().says("left out: `hero.title`");
    let hero = Rules::from_path(folder.path("g.ron")).unwrap().entity("hero").build().unwrap();
    assert_eq!(
        [2, 3, 4].map(|level| hero.text("title", level)),
        [Some("squire".into()), Some("knight".into()), None]
    );
}

#[test]
fn diff_tells_of_words_cells_and_what_they_move() {
    let cases = [
        ("monsters.csv", ",claw,", ",club,", ["claw → club", "4 → 9"]),
        ("monsters.csv", "too weak?", "fine", ["too weak? → fine", "notes"]),
        ("rarities.csv", "1.5", "2", ["1.5 → 2", "yeti"]),
        ("versus.csv", "Earth,2,", "Earth,4,", ["2 → 4", "18 → 36"]),
    ];
    for (file, old, new, told) in cases {
        let folder = game();
        ["init -q", "add .", "commit -qm old"].iter().for_each(|step| _ = folder.git(step));
        folder.write(file, folder.read(file).replace(old, new));
        let run = folder.run("diff g.ron --against-git HEAD");
        assert!(told.iter().all(|words| run.stdout.contains(words)), "{}", run.stdout);
    }
}

#[test]
fn an_export_spells_each_word_once_and_has_no_notes() {
    let folder = game();
    for target in ["lua", "typescript", "csharp", "gdscript", "unreal-data", "mediawiki"] {
        let text =
            folder.run(&format!("export g.ron --entity monster --to {target}")).succeeds().stdout;
        assert!(
            text.contains("Rare") && !text.contains("RARE") && !text.contains("too weak"),
            "{text}"
        );
    }
    assert!(!folder.run("export monsters.csv --to lua").succeeds().stdout.contains("too weak"));
    let lua = folder.run("export g.ron --entity yeti --to lua").stdout;
    assert!(lua.contains("inputs = {base_hp = 30},"), "{lua}");
    assert!(
        lua.contains(r#"texts = {element = "ice", rarity = "Rare", weapon = "club"},"#),
        "{lua}"
    );
}

#[test]
fn curve_reads_a_grid_by_its_words() {
    let folder = game();
    let read = folder.json("curve g.ron --name versus --at ice:earth");
    assert_eq!(read["points"][0]["value"], 3.0);
    let all = folder.json("curve g.ron --name versus");
    assert_eq!(all["points"][1], serde_json::json!({"x": "Ice", "y": "Fire", "value": 2}));
    folder.run("curve g.ron --name versus --at icy:fire").exits(2).says("`Ice`");
}

#[test]
fn an_effect_has_texts_and_replaces_those_of_its_wearer() {
    let folder = rules(
        r#"lookups: {"heat": [("fire", 9), ("ice", 1)]},
        entities: {"mage": (texts: {"element": "ice", "focus": "wand"}, stats: {"heat": "heat(element)", "range": "focus.reach"})},
        effects: {"wand": (inputs: {"reach": 7}), "blaze": (texts: {"element": "fire"})}"#,
    );
    assert_eq!(value(&folder, "mage", 1, "heat"), Some(1.0));
    assert_eq!(value(&folder, "mage", 1, "range"), Some(7.0));
    assert_eq!(cell(&folder.json("eval g.ron --with blaze"), "mage", 1.0, "heat"), Some(9.0));
}

#[test]
fn an_entry_builds_a_text_and_a_text_may_change_with_the_level() {
    let folder = rules(
        r#"sheets: [(file: "items.csv", name: "item {Id}"),
            (file: "towers.csv", name: "Name", level: "Tier", extends: "tower", texts: {"gun": "item {Gun}"})],
        entities: {"tower": (template: true, stats: {"dps": "gun.power"})}"#,
    );
    folder.write("items.csv", "Id,Power\n7,10\n8,25\n");
    folder.write("towers.csv", "Name,Tier,Gun\nkeep,1,7\nkeep,2,7\nkeep,3,8\nfort,1,8\n");
    let report = folder.json("eval g.ron");
    assert_eq!(
        [1.0, 2.0, 3.0].map(|it| cell(&report, "keep", it, "dps").unwrap()),
        [10.0, 10.0, 25.0]
    );
    assert_eq!(cell(&report, "fort", 1.0, "dps"), Some(25.0));
}

#[test]
fn a_wave_is_a_sum_over_a_grid() {
    let folder = rules(
        r#"sheets: [(file: "enemies.csv", name: "Name", extends: "enemy")],
        grids: {"count": (file: "waves.csv", empty: 0)}, lookups: {"bounty": (file: "bounty.csv")},
        entities: {
            "enemy": (template: true, levels: "1..2", stats: {"hp": 0, "all_hp": "hp * count(name, level)", "gold": "bounty(name)"}),
            "wave": (levels: "1..2", stats: {"hp": "sum_of('enemy', all_hp)"})}"#,
    );
    folder.write("enemies.csv", "Name,HP\ngrunt,20\nboss,900\n");
    folder.write("waves.csv", "Wave;Grunt;Boss;Notes\n1;5;;easy\n2;8;1;\n");
    folder.write("bounty.csv", "Enemy,Remark,Gold\nboss,too much,50\ngrunt,,2\n");
    assert_eq!(value(&folder, "wave", 1, "hp"), Some(100.0));
    assert_eq!(value(&folder, "wave", 2, "hp"), Some(1060.0));
    assert_eq!(value(&folder, "boss", 2, "gold"), Some(50.0));
    folder.write("g.ron", folder.read("g.ron").replace(", empty: 0", ""));
    assert_eq!(checked(&folder), ["bad-cell C2"]);
}

#[test]
fn a_faulty_grid_is_an_error_at_its_cell() {
    for (grid, finding) in [
        (",Fire,Ice,Earth\nFire,1,2,1\nIce,1,x2,1\nEarth,2,3,1\n", "bad-cell C3"),
        (",Fire,Ice,ICE\nFire,1,2,1\nIce,1,1,1\nEarth,2,3,1\n", "bad-curve D1"),
        (",Fire,Ice,Earth\nFire,1,2,1\n,1,1,1\nEarth,2,3,1\n", "bad-cell A3"),
    ] {
        let folder = game();
        folder.write("versus.csv", grid);
        assert_eq!(checked(&folder), [finding]);
    }
}

const CAPPED: &str = r#"inputs: {"cap": 12},
    entities: {
        "hero": (levels: "1..cap", stats: {"hp": "level"}),
        "elder": (extends: "hero", inputs: {"cap": 15}),
        "duel": (roles: {"a": (of: ["hero"], except: ["elder"])}, stats: {"hp": "a.hp"}),
    },
    expect: [(entity: "hero", levels: "cap", that: "hp < 16")]"#;

#[test]
fn a_level_cap_is_an_input() {
    let folder = rules(CAPPED);
    let last = |arguments: &str| {
        let report = folder.json(&format!("eval g.ron --entity {arguments}"));
        let counts = items(&report["entities"]).iter().map(|it| items(&it["levels"]).len());
        counts.collect::<Vec<_>>()
    };
    assert_eq!(last("hero"), [12]);
    assert_eq!(last("elder"), [15]);
    assert_eq!(last("hero --set cap=20"), [20]);
    assert_eq!(last("hero --vary cap=3,30"), [3, 30]);
    assert_eq!(last("duel --vary cap=3,30"), [3, 30]);
    assert_eq!(checked(&folder), [""; 0]);
    folder.run("check g.ron --set cap=16").exits(1).says("at level 16");
    folder.run("eval g.ron --set cap=2.5").exits(1).says("`cap` ends these levels, but it is 2.5");
    folder.run("convert g.ron --to xml").succeeds().says(r#"levels="1..cap""#);
    rules(&CAPPED.replace("..cap", "..cop")).run("eval g.ron").exits(1).says("did you mean `cap`?");

    let rules = Rules::from_path(folder.path("g.ron")).unwrap();
    let mut hero = rules.entity("hero").build().unwrap();
    for cap in [20, 5] {
        hero.set_input("cap", cap.into()).unwrap();
        let hp = hero.stat("hp").unwrap();
        assert_eq!([cap, cap + 1].map(|level| hero.value(hp, level)), [Some(cap.into()), None]);
    }
}

/// Each monster has a weapon, and each weapon a metal. The first of each has only level 1.
/// With `uses_links` false, each monster spells out what it reads.
fn linked_game(monsters: &[usize], metals: &[usize], uses_links: bool) -> String {
    let levels = |index: usize| if index == 0 { "1" } else { "1..9" };
    let of = |kind: &str, index: usize, stat: &str| {
        format!("of('{kind}{index}', {stat}, {})", if index == 0 { "1" } else { "level" })
    };
    let mut entities = String::new();
    for (index, &metal) in metals.iter().enumerate() {
        let (levels, edge) =
            (levels(index), ["level ^ 1.5", "random(1, 5)", "previous(edge, 3) * 2"][index]);
        entities += &format!(
            r#""metal{index}": (levels: "{levels}", inputs: {{"k": {index}}}, stats: {{"edge": "k + {edge}"}}),"#
        );
        let edge = if uses_links { "metal.edge".into() } else { of("metal", metal, "edge") };
        entities += &format!(
            r#""arm{index}": (levels: "{levels}", texts: {{"metal": "Metal{metal}"}}, stats: {{"cut": "{edge} * level"}}),"#
        );
    }
    let hp = |arm: usize| match uses_links {
        true => "arm.cut + 1000 * arm.metal.edge".into(),
        false => format!("{} + 1000 * {}", of("arm", arm, "cut"), of("metal", metals[arm], "edge")),
    };
    for (index, &arm) in monsters.iter().enumerate() {
        let own =
            if uses_links { String::new() } else { format!(r#", stats: {{"hp": "{}"}}"#, hp(arm)) };
        entities += &format!(r#""m{index}": (extends: "m", texts: {{"arm": "arm{arm}"}}{own}),"#);
    }
    format!(
        r#"(version: 1, effects: {{"hone": (statics: {{"edge": 2}})}}, entities: {{{entities}
        "m": (template: true, levels: "1..4", stats: {{"hp": "{}", "share": "hp / sum_of('m', hp)"}}),
        "duel": (roles: {{"a": (of: ["m"]), "b": (of: ["m"])}}, stats: {{"odds": "a.hp / b.hp"}})}})"#,
        hp(0)
    )
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_link_equals_the_same_rules_written_with_of(
        monsters in vec(0..3_usize, 1..6),
        metals in vec(0..3_usize, 3),
        flags in proptest::sample::select(vec!["", " --with hone", " --set k=7", " --vary metal2.k=1,2"]),
    ) {
        let [linked, spelt] = [true, false].map(|uses_links| {
            let folder = Folder::with(&[("g.ron", &linked_game(&monsters, &metals, uses_links))]);
            folder.run(&format!("eval g.ron --entity * --entity duel --seed 3 --format csv{flags}")).succeeds().stdout
        });
        prop_assert_eq!(linked, spelt);
    }
}
