//! What `export` says and writes. `tests/export/` loads its code in each language.

use crate::common::Folder;

fn game(entities: &str) -> Folder {
    Folder::with(&[("game.ron", &format!("(version: 1, entities: {{ {entities} }})"))])
}

const HERO: &str = r#""hero": (levels: "1..3", stats: {"hp": "10 * level"})"#;

#[test]
fn check_fails_on_a_file_that_is_missing_or_stale_and_writes_nothing() {
    let folder = game(HERO);
    let check = "export game.ron -o Balance.lua --check";
    folder.run(check).exits(1).says("`Balance.lua` is missing");
    folder.run("export game.ron -o Balance.lua").succeeds();
    folder.run(check).succeeds();

    let fresh = folder.read("Balance.lua");
    folder.write("Balance.lua", fresh.replace('\n', "\r\n"));
    folder.run(check).exits(1).says("line ends");
    let stale = fresh.replace("10, 20, 30", "10, 21, 30");
    folder.write("Balance.lua", &stale);
    let line = 1 + stale.lines().position(|line| line.contains("21")).unwrap();
    folder.run(check).exits(1).says(&format!("out of date, from line {line};"));
    assert_eq!(folder.read("Balance.lua"), stale);
}

#[test]
fn the_bytes_depend_on_neither_the_folder_nor_the_threads() {
    let (folder, elsewhere) = (game(HERO), Folder::empty());
    let whole_path = folder.path("game.ron").display().to_string();
    for target in ["csharp", "gdscript", "typescript", "lua", "unreal-data", "mediawiki"] {
        let near = folder.run(&format!("export . --to {target}"));
        let far = elsewhere.run_with(&["export", &whole_path, "--to", target, "--threads", "1"]);
        assert_eq!(near.succeeds().stdout, far.succeeds().stdout, "{target}");
    }
}

#[test]
fn an_open_range_needs_an_end_and_a_closed_one_is_whole() {
    let folder = game(
        r#""open": (stats: {"hp": "level"}),
           "closed": (levels: "1..4", show: "1,4", stats: {"hp": "2 * level"})"#,
    );
    let export = |flags: &str| folder.run(&format!("export game.ron --to unreal-curves {flags}"));
    export("--stat hp").exits(2).says("`open` are an open range").says("--levels 1..100");
    export("--levels 2..").exits(2).says("open range");
    assert_eq!(export("--entity closed").succeeds().stdout, "Name,1,2,3,4\nclosed.hp,2,4,6,8\n");
    let both = export("--levels 3..5").succeeds().says("repeated where `closed.hp` has none");
    assert_eq!(both.stdout, "Name,3,4,5\nopen.hp,3,4,5\nclosed.hp,6,8,8\n");
    export("--entity closed --levels 9").exits(2).says("no selected entity has level 9");
}

#[test]
fn a_random_stat_wants_a_seed() {
    let folder = game(r#""chest": (levels: "1..2", stats: {"gold": "random_int(1, 9)", "hp": 1})"#);
    folder.run("export game.ron --to lua").succeeds().says("`chest.gold`; choose with `--seed N`");
    for flags in ["--seed 0", "--draws high", "--stat hp"] {
        assert_eq!(folder.run(&format!("export game.ron --to lua {flags}")).succeeds().stderr, "");
    }
}

#[test]
fn a_whole_stat_gets_the_first_type_that_holds_it() {
    let folder = game(
        r#""a": (levels: "1..2", stats: {
            "most": 2147483647, "more": 2147483648, "half": "level / 2", "vast": 1e19,
            "small": (base: 255, width: U8), "shared": (base: 1, width: U8),
        }),
        "b": (levels: "1..2", stats: {"shared": 256})"#,
    );
    let run = folder
        .run("export game.ron --to csharp")
        .succeeds()
        .says("`vast` of `a` is 10000000000000000000 at level 1");
    let fields =
        ["int> Most", "long> More", "double> Half", "double> Vast", "byte> Small", "int> Shared"];
    for field in fields {
        assert!(run.stdout.contains(&format!("Column<{field} =")), "{field}");
    }
}

#[test]
fn a_value_that_cannot_be_held_is_told_with_its_place() {
    let folder = game(
        r#""a": (levels: "1..3", stats: {
            "might": (base: "100 * level", width: U8), "xp": "2 ^ 24 + level - 1", "gold": 1e39,
        })"#,
    );
    let export = |flags: &str| folder.run(&format!("export game.ron {flags}"));
    export("--stat might -o a.cs").exits(1).says("is 300 at level 3").says("game.ron:2");
    export("--stat gold --to unreal-curves").exits(1).says("32-bit floats");
    export("--stat xp --to unreal-curves").succeeds().says("is 16777217 at level 2");
    assert_eq!(export("--stat xp --to unreal-data").succeeds().stderr, "");
}

#[test]
fn an_error_leaves_the_old_file_and_prints_no_part() {
    let folder =
        game(&format!(r#"{HERO}, "odd": (levels: "1..3", stats: {{"hp": "1 / (level - 2)"}})"#));
    folder.write("Balance.ts", "old");
    folder.run("export game.ron -o Balance.ts").exits(1).says("level 2");
    assert_eq!(folder.read("Balance.ts"), "old");
    assert_eq!(folder.run("export game.ron --to lua").exits(1).stdout, "");
    folder.run("export game.ron --to lua --entity hero").succeeds();
}

#[test]
fn inputs_are_exported_as_they_are_set_unless_they_have_no_single_value() {
    let rules = r#"(version: 1, inputs: {"k": 2, "twice": "2 * k", "ramp": "level"},
        entities: {"hero": (levels: "1..2", inputs: {"own": "k + 1", "rising": "level"},
            stats: {"hp": "own + rising + twice + ramp"})},
        effects: {"ring": (inputs: {"tier": "k * 5", "share": "hp / 2"}, statics: {"hp": "tier"})})"#;
    let run = Folder::with(&[("game.ron", rules)])
        .run("export game.ron --to lua --set k=3")
        .succeeds()
        .says("`hero.rising`, `ring.share` and `ramp`");
    for expected in ["  k = 3,\n  twice = 6,\n}", "own = 4", "inputs = {tier = 15}"] {
        assert!(run.stdout.contains(expected), "{expected}");
    }
}

#[test]
fn an_identifier_does_not_depend_on_the_order_of_the_rules() {
    let [a, b] = ["iron sword", "iron_sword"]
        .map(|name| format!(r#""{name}": (levels: "1..2", stats: {{"hp": 1}})"#));
    for entities in [format!("{a}, {b}"), format!("{b}, {a}")] {
        let run = game(&entities)
            .run("export game.ron --to gdscript")
            .succeeds()
            .says("`iron_sword` is `IRON_SWORD_2`");
        assert!(run.stdout.contains("\"iron sword\": Entity.IRON_SWORD,"));
    }
}

#[test]
fn the_class_takes_the_name_of_the_file() {
    let folder = game(HERO);
    for (file, class) in [("game_data.g.cs", "GameData"), ("RPGData.cs", "RPGData")] {
        folder.run(&format!("export game.ron -o {file}")).succeeds();
        assert!(folder.read(file).contains(&format!("public static class {class}\n")));
    }
    folder.run("export game.ron -o Stat.cs").exits(2).says("another use for `Stat`");
    folder.run("export game.ron -o stats.csv").exits(2).says("name a target with `--to`");
}

#[test]
fn unreals_row_names_are_unique_whatever_their_case() {
    let folder = game(
        r#""Rat King": (levels: "1..1", tags: ["a\"b"], stats: {"max-hp": 1, "name": 2}),
           "rat_king": (levels: "1..1", stats: {"max-hp": 3}),
           "=x": (levels: "1..1", stats: {"max-hp": -4})"#,
    );
    let expected = r#"Name,Entity,Level,Rank,Tags,max_hp,name_2
Rat_King_1,Rat King,1,,"(""a\""b"")",1,2
rat_king_1_2,rat_king,1,,,3,
=x_1,=x,1,,,-4,
"#;
    assert_eq!(folder.run("export game.ron --to unreal-data").succeeds().stdout, expected);
}

#[test]
fn unreal_gets_a_name_that_starts_with_a_sign_as_it_is() {
    let folder = game(
        r#""-ring": (levels: "1", stats: {"hp": 1}, modifiers: [(name: "+2", at: "1..", statics: {"hp": 2})])"#,
    );
    let data = folder.run("export game.ron --to unreal-data").succeeds().says("`-ring` and `+2`");
    assert_eq!(data.stdout.lines().last(), Some("-ring_1,-ring,1,+2,,3"));
    let curves = folder.run("export game.ron --to unreal-curves").succeeds();
    assert_eq!(curves.stdout, "Name,1\n-ring.hp,3\n");
}

#[test]
fn a_name_is_no_markup_to_a_wiki() {
    let folder = game(
        r#""{{a|b}} ''c'' ~~~": (levels: "1..1", stats: {"[[d]]": (base: 0.25, format: Percent)})"#,
    );
    let run = folder.run_with(&["export", "game.ron", "--to", "mediawiki", "--base", "a-->=1"]);
    let text = &run.succeeds().stdout;
    assert_eq!(text.matches("-->").count(), 1);
    assert!(text.contains("| &#91;&#91;d&#93;&#93;"));
    let name = "&#123;&#123;a&#124;b&#125;&#125; '&#39;c'&#39; ~&#126;&#126;";
    assert!(text.contains(&format!("| {name} || 1 || data-sort-value=\"0.25\" | 25% || 1\n")));
}

#[test]
fn watch_writes_the_file_anew_after_each_edit() {
    let folder = game(HERO);
    let watch = folder.start("export game.ron -o Balance.lua --watch");
    watch.prints("watching");
    folder.write("game.ron", folder.read("game.ron").replace("10 *", "7 *"));
    watch.prints("watching");
    assert!(folder.read("Balance.lua").contains("hp = {7, 14, 21}"));
}

#[test]
fn an_entity_keeps_an_input_that_an_effect_replaces_or_that_no_stat_reads() {
    let rules = r#"(version: 1, entities: {
            "hero": (levels: "1..2", inputs: {"might": 3}, stats: {"attack": "might"}),
            "potion": (inputs: {"price": 5})},
        effects: {"hard": (of: ["hero"], inputs: {"might": 10})})"#;
    let run = Folder::with(&[("game.ron", rules)]).run("export game.ron --to lua").succeeds();
    assert!(run.stdout.contains("  inputs = {might = 10},\n  stats = {\n    attack = {10, 10}"));
    assert!(run.stdout.contains("inputs = {price = 5}"));
}

#[test]
fn only_a_true_open_range_is_told_as_one() {
    let export = |entities: &str| game(entities).run("export game.ron --to lua");
    export(r#""ring": (item: true, stats: {"attack": "level"})"#).exits(2).says("open range");
    export(r#""ring": (item: true, show: "4", stats: {"attack": "level"})"#).succeeds();
    export(r#""a": (levels: "1-10", stats: {"hp": 1})"#).exits(1).says("bad-levels");
    export(r#""a": (extends: "b", stats: {"hp": 1})"#).exits(1).says("unknown-name");
}

#[test]
fn a_rank_begins_where_it_is_gained_whichever_levels_are_exported() {
    let folder = game(
        r#""a": (levels: "1..20", fractional: true, stats: {"hp": 1}, modifiers: [
            (at: "3..", name: "old", statics: {"hp": 1}), (at: "7..8", name: "wise", statics: {"hp": 1}),
        ])"#,
    );
    let run = folder.run("export game.ron --to lua --levels 5,8.5,10").succeeds();
    for (name, first, last) in [("old", 3, 6.0), ("wise", 7, 8.5), ("old", 9, 10.0)] {
        let rank = format!(r#"{{name = "{name}", first = {first}, last = {last}}}"#);
        assert!(run.stdout.contains(&rank), "{rank}");
    }
}

#[test]
fn what_a_stat_declares_is_kept_or_told() {
    let folder = game(
        r#""a": (levels: "1..2", stats: {
            "speed": (base: 2, decimals: 1), "odd": (base: 1.5, width: U8),
            "luck": (base: "100 * level", range: "0..150"),
        })"#,
    );
    let export = |stat: &str| folder.run(&format!("export game.ron --to csharp --stat {stat}"));
    assert!(export("speed").succeeds().stdout.contains("Column<double> Speed ="));
    export("odd").succeeds().says("`odd` has a `width`, but is no integer");
    export("luck").exits(1).says("is 200 at level 2, outside its range");
}

fn hero(keys: &str, effects: &str) -> Folder {
    let hero = format!(r#""hero": (inputs: {{"luck": 2}}, {keys})"#);
    Folder::with(&[(
        "g.ron",
        &format!("(version: 1, entities: {{{hero}}}, effects: {{{effects}}})"),
    )])
}

#[test]
fn formulas_that_a_game_cannot_run_are_refused_by_name() {
    let plain = r#"levels: "1..3", stats: {"a": 1, "b": 2}"#;
    for (keys, effects, words) in [
        (
            r#"levels: "1..3", stats: {"a": "random(0, luck)"}"#,
            "",
            "`a` of `hero` has a draw that depends on an input",
        ),
        (r#"levels: "1..", stats: {"a": "random(0, 1)"}"#, "", "`a` of `hero` draws anew"),
        (&format!("engine: Gae, {plain}"), "", "`hero` follows a game engine's own arithmetic"),
        (
            plain,
            r#""x": (statics: {"a": "b"}), "y": (statics: {"b": "a"})"#,
            "cannot wear all its effects",
        ),
    ] {
        let folder = hero(keys, effects);
        folder.run("export g.ron --levels 1..3 --seed 1 --formulas -o a.lua").exits(1).says(words);
        assert!(!folder.path("a.lua").exists());
    }
    hero(plain, "")
        .run("export g.ron --formulas --to mediawiki")
        .exits(2)
        .says("cannot hold formulas");
}

#[test]
fn entities_that_differ_in_their_numbers_share_their_code() {
    let rows = String::from_iter(
        (0..50).map(|n| format!(r#""m{n}": (extends: "m", inputs: {{"size": {n}}}),"#)),
    );
    let rules = format!(
        r#"(version: 1, entities: {{{rows} "m": (template: true, levels: "1..3", stats: {{"hp": "size * level"}})}})"#
    );
    let code = Folder::with(&[("g.ron", &rules)])
        .run("export g.ron --formulas --to lua")
        .succeeds()
        .stdout;
    assert_eq!(code.matches("-- hp, from size * level\nfunction").count(), 1);
}

#[test]
fn a_stat_that_is_no_longer_an_integer_gets_a_warning() {
    for file in ["Balance.cs", "Balance.gd", "Balance.lua"] {
        let folder = hero(r#"levels: "2..30", stats: {"hp": "luck * level", "crit": 0.5}"#, "");
        let export = |luck| {
            folder.run(&format!("export g.ron -o {file} --set luck={luck}")).succeeds().stderr
        };
        assert_eq!([export("2"), export("3")], ["", ""]);
        let warning = export("2.5");
        assert!(
            warning.contains("`hp` was an integer") && warning.contains("7.5 at level 3"),
            "{file}: {warning}"
        );
        assert!(!warning.contains("crit"));
        assert_eq!(export("3.5"), "");
    }
}
