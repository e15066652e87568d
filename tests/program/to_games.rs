//! Designed progressions, exported to Glest, Starbound and Reldens and read back as those games do.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{Folder, cell};
use crate::properties::seeded;

/// A unit with a rank at each level after the first.
fn unit(stats: &[(&str, Vec<f64>)]) -> Folder {
    let last = stats[0].1.len() - 1;
    let stats = Vec::from_iter(stats.iter().map(|(name, values)| format!("{name:?}: {values:?}")));
    let rank = |level| format!(r#"(at: "{level}..", name: "rank{level}", kills: {})"#, 3 * level);
    let (stats, ranks) = (stats.join(", "), Vec::from_iter((1..=last).map(rank)).join(", "));
    let entity =
        format!(r#""archer": (levels: "0..{last}", stats: {{{stats}}}, modifiers: [{ranks}])"#);
    Folder::with(&[("g.ron", &format!("(version: 1, entities: {{{entity}}})"))])
}

#[test]
fn a_level_of_glest_has_the_gains_of_its_rank() {
    let folder = unit(&[("max_hp", vec![500.0, 600.0, 720.0]), ("hp-regen", vec![1.0, 1.0, 3.0])]);
    let block = folder.run("export g.ron --to glest").succeeds().stdout;
    for _ in 0..2 {
        folder.run("export g.ron -o levels.xml").succeeds();
        folder.write("g.ron", folder.read("g.ron").replace("720", "730"));
    }
    let expected = r#"<levels>
  <level name="rank1" kills="3" defaults="false">
    <static-modifiers>
      <max-hp value="100"/>
    </static-modifiers>
  </level>
  <level name="rank2" kills="6" defaults="false">
    <static-modifiers>
      <max-hp value="120"/>
      <hp-regeneration value="2"/>
    </static-modifiers>
  </level>
</levels>
"#;
    assert!(
        block.ends_with(expected) && block.contains("built with max_hp 500, hp-regen 1."),
        "{block}"
    );
}

#[test]
fn what_glest_cannot_hold_is_an_error() {
    let cases = [
        (vec![("max-hp", vec![500.0, 600.5])], "give this one a `round`"),
        (vec![("max-hp", vec![500.0, 600_000.0])], "more than the game can hold"),
        (vec![("attack-range", vec![9.0, 8.0])], "where the game would have 9"),
        (
            vec![("bow.attack-range", vec![9.0, 10.0]), ("axe.attack-range", vec![1.0, 1.0])],
            "skills gain alike",
        ),
        (vec![("xp", vec![0.0, 1.0])], "Glest has no stat `xp`"),
    ];
    for (stats, told) in cases {
        let folder = unit(&stats);
        folder.run("export g.ron -o levels.xml").exits(1).says(told);
        assert!(!folder.path("levels.xml").exists());
    }
    let folder = unit(&[("max-hp", vec![500.0, 600.0, 700.0])]);
    folder.run("export g.ron --to glest --engine megaglest").exits(1).says("would have 750");
    folder.write(
        "g.ron",
        folder.read("g.ron").replace(r#", (at: "2..", name: "rank2", kills: 6)"#, ""),
    );
    folder.run("export g.ron --to glest").exits(1).says("changes only with its rank");
    folder.write("g.ron", folder.read("g.ron").replace(", kills: 3", ""));
    folder.run("export g.ron --to glest").exits(2).says("lacks a name or kills");
}

#[test]
fn several_entities_name_their_curves_and_reldens_gets_what_eval_writes() {
    let entity = r#"(levels: "1..2", stats: {"hp": "level / 4"})"#;
    let folder = Folder::with(&[(
        "g.ron",
        &format!(r#"(version: 1, entities: {{"a": {entity}, "b": {entity}}})"#),
    )]);
    folder.run("export g.ron -o my.functions").succeeds();
    assert_eq!(
        folder.json("curve my.functions --engine starbound --name b.hp --at 2")["points"][0]["value"],
        0.5
    );
    assert_eq!(
        folder.run("export g.ron --to reldens").succeeds().stdout,
        folder.run("eval g.ron --format reldens").stdout
    );
}

/// Mostly whole numbers that rise, and now and then one that a game may not hold.
fn progression(levels: usize) -> impl Strategy<Value = Vec<f64>> {
    let step = prop_oneof![30 => (0..400).prop_map(f64::from), 1 => Just(-250.0), 1 => Just(0.5), 1 => Just(6e5)];
    vec(step, levels).prop_map(|steps| {
        let add = |sum: &mut f64, step| {
            *sum += step;
            Some(*sum)
        };
        steps.into_iter().scan(1.0, add).collect()
    })
}

const STATS: [&str; 4] = ["max-hp", "sight", "ep-regen", "attack-strength"];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_game_reads_back_the_designed_numbers(values in (2..6_usize).prop_flat_map(|levels| vec(progression(levels), STATS.len()))) {
        let stats = Vec::from_iter(STATS.into_iter().zip(values));
        let folder = unit(&stats);
        let bases = stats.iter().map(|(stat, values)| format!(" --base {stat}={}", values[0]));
        let glest = format!("l.xml --engine gae{}", bases.collect::<String>());
        let is_plain = |values: &Vec<f64>| values.is_sorted() && values.iter().all(|it| it.fract() == 0.0 && (1.0..5e5).contains(it));
        for (target, file, reading, entity) in [
            ("glest", "l.xml", &*glest, "l"),
            ("starbound", "s.functions", "s.functions --engine starbound", "s"),
            ("reldens", "r.json", "r.json --engine reldens", "default/archer"),
        ] {
            let export = folder.run(&format!("export g.ron --to {target} -o {file}"));
            if export.status != 0 {
                let is_fair = target == "glest" && !stats.iter().all(|(_, values)| is_plain(values));
                prop_assert!(is_fair && export.stderr.contains("` of `archer` is "), "{}", export.stderr);
                continue;
            }
            let report = folder.json(&format!("eval {reading}"));
            for (stat, values) in &stats {
                for (level, &value) in values.iter().enumerate() {
                    prop_assert_eq!(cell(&report, entity, level as f64, stat), Some(value), "{} {}", target, stat);
                }
            }
        }
    }
}
