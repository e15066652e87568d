//! What a game that embeds the library relies on.

use levelmod::{Curve, Diagnostic, Entity, Error, Rules, Stat, Table};

#[test]
fn a_loader_can_be_moved_into_catch_unwind() {
    let loader = levelmod::Loader::new().path("rules/known/minecraft.ron");
    assert!(std::panic::catch_unwind(move || loader.load().is_ok()).unwrap());
}

#[test]
fn what_a_game_keeps_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe + 'static>() {}
    shareable::<(Rules, Entity, Stat, Table, Curve, Diagnostic, Error)>();
    let player =
        Rules::from_path("rules/known/minecraft.ron").unwrap().entity("player").build().unwrap();
    let total = player.stat("total").unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..200).for_each(|_| {
                    assert_eq!(
                        [100, 16].map(|level| player.value(total, level)),
                        [Some(30_970.0), Some(352.0)]
                    )
                })
            });
        }
    });
}

#[test]
fn a_look_up_neither_allocates_nor_panics() {
    let sources = [
        "tests/fixtures/everything.ron",
        "rules/known",
        "rules/starbound/wardrobe",
        "rules/reldens",
    ];
    let levels = [0.0, 2.0, 2.5, 300.0, 41.0, -1.0, 1e-9, 1e18, f64::MAX, f64::INFINITY, f64::NAN];
    let mut found = 0;
    for rules in sources.map(|path| Rules::from_path(path).unwrap()) {
        for entity in rules.entities().map(|name| rules.entity(name).build().unwrap()) {
            let stats: Vec<_> = entity.stats().map(|(_, stat)| stat).collect();
            let allocations = allocation_counter::measure(|| {
                found += stats
                    .iter()
                    .flat_map(|&stat| levels.map(|level| entity.value(stat, level)))
                    .flatten()
                    .count();
            });
            assert_eq!(allocations.count_total, 0, "{}", entity.name());
        }
    }
    assert!(found > 1000);
}

#[test]
fn a_text_reaches_no_file_on_the_disk() {
    let error = Rules::from_text("a.ron", r#"(version: 1, include: ["rules/glest/ranger.xml"])"#)
        .unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "unreadable");
}

#[test]
fn a_roll_leaves_the_entity_as_it_was() {
    let salvage =
        Rules::from_path("rules/starbound/wardrobe").unwrap().entity("salvage").build().unwrap();
    let health = salvage.stat("maxHealth").unwrap();
    let before = salvage.value(health, 2.5);
    assert_ne!(salvage.roll(2.5, 9).unwrap().value(health), before);
    assert_eq!(
        [salvage.value(health, 2.5), salvage.roll(2.5, 0).unwrap().value(health)],
        [before; 2]
    );
}

/// Every way in which a formula can use an input. `N` stands for the hero's numbers.
const INPUTS: &str = r#"(version: 1, inputs: {"k": N}, entities: {
    "beast": (template: true, levels: "1..5", inputs: {"places": 0, "cap": 9, "spread": 1, "power": 1, "luck": "random(1, 2)",
            "edge": "zero_sum(-spread, 9)", "heft": "zero_sum(-spread, 9)"},
        stats: {
            "a": "round(clamp(level * 7 / 3, 1, cap), places) + edge * luck",
            "b": "previous(b, 1) * level ^ power + of('wall', c)",
        }),
    "rat": (extends: "beast"),
    "hero": (extends: "beast", inputs: {"places": N, "cap": N, "spread": N, "power": N, LUCK}),
    "wall": (stats: {"c": "k * level"}),
})"#;

fn hero_with(number: &str, luck: &str) -> Entity {
    let text = INPUTS.replace('N', number).replace("LUCK", luck);
    Rules::from_text("a.ron", &text).unwrap().entity("hero").build().unwrap()
}

fn cells(entity: &Entity) -> Vec<f64> {
    let mut cells = Vec::new();
    for (_, stat) in entity.stats() {
        for &level in entity.levels() {
            cells.push(entity.value(stat, level).unwrap());
            cells.push(entity.explain(stat, level).unwrap().value);
        }
        cells.extend(entity.table().unwrap().column(stat).unwrap());
    }
    cells
}

#[test]
fn setting_an_input_allocates_nothing_and_is_the_same_as_writing_it() {
    let mut hero = hero_with("2", "");
    assert_ne!(cells(&hero), cells(&hero_with("3", "")));
    let allocations = allocation_counter::measure(|| {
        for input in ["places", "cap", "spread", "power", "k"] {
            hero.set_input(input, 3.0).unwrap();
        }
    });
    assert_eq!(allocations.count_total, 0);
    assert_eq!(cells(&hero), cells(&hero_with("3", "")));
    hero.set_input("luck", 4.0).unwrap();
    assert_eq!(cells(&hero), cells(&hero_with("3", r#""luck": 4"#)));
    assert!(hero.inputs().any(|input| input == ("luck", Some(4.0))));
}

#[test]
fn an_input_that_a_formula_cannot_take_changes_nothing() {
    let mut hero = hero_with("2", "");
    let refusals = [
        ("places", 0.5, "formula"),
        ("cap", 0.0, "reversed-range"),
        ("spread", -1.0, "zero-sum"),
        ("power", f64::NAN, "not-finite"),
        ("powr", 1.0, "unknown-name"),
    ];
    for (input, value, code) in refusals {
        assert_eq!(hero.set_input(input, value).unwrap_err().diagnostics()[0].code(), code);
    }
    assert_eq!(cells(&hero), cells(&hero_with("2", "")));
}

#[test]
fn changing_gear_allocates_nothing() {
    let rules = r#"(version: 1, entities: {"hero": (levels: "1..9", stats: {"attack": "10 * level"})},
        effects: {"sword": (statics: {"attack": 5}), "rage": (multipliers: {"attack": "+50%"})})"#;
    let mut hero = Rules::from_text("g.ron", rules).unwrap().entity("hero").build().unwrap();
    let attack = hero.stat("attack").unwrap();
    hero.put_on("sword").unwrap();
    let allocations = allocation_counter::measure(|| {
        hero.put_on("rage").unwrap();
        assert_eq!(hero.value(attack, 2), Some(35.0));
        assert!(hero.take_off("sword").unwrap());
        assert!(!hero.take_off("sword").unwrap());
        assert_eq!(hero.value(attack, 2), Some(30.0));
    });
    assert_eq!(allocations.count_total, 0);
    assert_eq!(hero.put_on("swrd").unwrap_err().diagnostics()[0].code(), "unknown-name");
    assert_eq!(hero.value(attack, 2), Some(30.0));
}
