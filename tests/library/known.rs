//! The published numbers of six games, from `rules/known/`, and the example game.

use levelmod::{Entity, Loader, Rules};

fn entity(game: &str, name: &str) -> Entity {
    Rules::from_path(format!("rules/known/{game}.ron")).unwrap().entity(name).build().unwrap()
}

#[track_caller]
fn assert_values(entity: &Entity, stat: &str, expected: &[(i32, i32)]) {
    for &(level, value) in expected {
        assert_eq!(
            entity.value(entity.stat(stat).unwrap(), level),
            Some(value.into()),
            "level {level}"
        );
    }
}

#[test]
fn runescape() {
    let skill = entity("runescape", "skill");
    assert_values(&skill, "total", &[(1, 0), (2, 83), (3, 174), (92, 6_517_253), (99, 13_034_431)]);
    for (total, level) in [(0.0, 1.0), (13_034_430.0, 98.0), (13_034_431.0, 99.0), (2e8, 126.0)] {
        assert_eq!(skill.level_for(skill.stat("total").unwrap(), total).unwrap(), Some(level));
    }
}

#[test]
fn pokemon() {
    assert_values(&entity("pokemon", "mew"), "hp", &[(100, 404), (50, 207)]);
    assert_values(&entity("pokemon", "mew"), "attack", &[(100, 299)]);
    assert_values(&entity("pokemon", "brave/mew"), "attack", &[(100, 328), (50, 167)]);
    assert_values(&entity("pokemon", "timid/mew"), "attack", &[(100, 269)]);
    assert_values(&entity("pokemon", "shedinja"), "hp", &[(100, 1)]);
}

#[test]
fn minecraft() {
    let player = entity("minecraft", "player");
    assert_values(&player, "total", &[(1, 7), (16, 352), (30, 1395), (31, 1507), (100, 30_970)]);
    assert_values(&player, "next", &[(30, 112)]);
}

#[test]
fn dnd5e() {
    let fighter = entity("dnd5e", "fighter");
    let totals = [
        0, 300, 900, 2700, 6500, 14000, 23000, 34000, 48000, 64000, 85000, 100_000, 120_000,
        140_000, 165_000, 195_000, 225_000, 265_000, 305_000, 355_000,
    ];
    assert_values(&fighter, "xp", &Vec::from_iter((1..).zip(totals)));
    assert_values(&fighter, "proficiency", &[(1, 2), (4, 2), (5, 3), (9, 4), (17, 6)]);
    // From level 7 to 8: 6 for the level, 3 for the old modifier, and the published 8 for the new.
    assert_values(&fighter, "hp", &[(1, 13), (7, 67), (8, 67 + 6 + 3 + 8), (20, 204)]);
    let rules = Rules::from_path("rules/known/dnd5e.ron").unwrap();
    for (score, modifier) in [(1, -5), (9, -1), (10, 0), (17, 3), (18, 4)] {
        let fighter = rules.entity("fighter").base("constitution", score.into()).build().unwrap();
        assert_values(&fighter, "constitution_modifier", &[(1, modifier)]);
    }
    assert_values(
        &rules.entity("fighter").base("constitution", 20.0).build().unwrap(),
        "constitution",
        &[(8, 20)],
    );
}

#[test]
fn warcraft3() {
    assert_values(
        &entity("warcraft3", "hero_victim"),
        "xp",
        &[(2, 120), (5, 300), (6, 400), (7, 500), (8, 600)],
    );
    assert_values(
        &entity("warcraft3", "other_victim"),
        "xp",
        &[(2, 40), (3, 60), (5, 115), (10, 340)],
    );
}

#[test]
fn rpgmaker() {
    let totals =
        [(1, 0), (2, 50), (3, 162), (4, 366), (5, 695), (6, 1180), (50, 529_492), (99, 2_547_133)];
    assert_values(&entity("rpgmaker", "class"), "total", &totals);
    let actor = Rules::from_path("rules/known/rpgmaker.ron").unwrap().entity("actor");
    // (16 + 10) × 1.5 × 1.5 is 58.5, and is rounded last.
    assert_values(
        &actor.with("long_sword").with("berserk").with("double_attack_buff").build().unwrap(),
        "attack",
        &[(1, 59)],
    );
}

#[test]
fn the_example_game_is_the_same_in_both_spellings() {
    let [ron, xml] =
        ["ron", "xml"].map(|it| Rules::from_path(format!("rules/game/emberfall.{it}")).unwrap());
    assert!(ron.entities().eq(xml.entities()) && ron.entities().count() == 9);
    for name in ron.entities() {
        let [ron, xml] =
            [&ron, &xml].map(|rules| rules.entity(name).with("ember_sword").build().unwrap());
        for (_, stat) in ron.stats() {
            assert_eq!(ron.table().unwrap().column(stat), xml.table().unwrap().column(stat));
        }
    }
}

#[test]
fn the_examples_are_sound() {
    for path in [
        "rules/known",
        "rules/glest",
        "rules/starbound/wardrobe",
        "rules/game/emberfall.ron",
        "rules/game/emberfall.xml",
    ] {
        let findings = Loader::new().path(path).load().unwrap().check();
        assert!(
            findings.iter().all(|finding| finding.code() == "expectation-proven"),
            "{findings:#?}"
        );
    }
}
