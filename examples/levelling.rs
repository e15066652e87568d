//! Turns experience into a level and a progress bar.

use levelmod::{Error, Rules};

fn main() -> Result<(), Error> {
    let rules = Rules::from_text("runescape.ron", include_str!("../rules/known/runescape.ron"))?;
    let skill = rules.entity("skill").build()?;
    let total = skill.stat("total")?;

    let (mut experience, mut level) = (0.0, 1.0);
    for gain in [40.0, 50.0, 1_000.0, 25_000.0] {
        experience += gain;
        let reached = skill.level_for(total, experience)?.unwrap_or(level);
        if reached > level {
            println!("level up: {level} to {reached}");
            level = reached;
        }
        if let Some((start, next)) = skill.value(total, level).zip(skill.value(total, level + 1.0))
        {
            println!(
                "{experience} xp: {:.0}% of the way through level {level}",
                100.0 * (experience - start) / (next - start)
            );
        }
    }
    Ok(())
}
