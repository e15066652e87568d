//! What Glest's levels and upgrades do that no stat shows.

use crate::common::{Folder, findings, project};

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
    folder.write("ranger.xml", std::fs::read(project("rules/glest/ranger.xml")).unwrap());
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
