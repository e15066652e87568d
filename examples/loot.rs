//! Rolls loot. A drop is saved as its level and its number, and rolls the same on every machine.

use levelmod::{Error, Rules};

const LOOT: &str = r#"Rules(
    version: 1,
    entities: {
        "blade": (
            levels: "1..50",
            // What a blade gains in one stat, it loses in the other.
            inputs: { "edge": "zero_sum_int(-3, 3)", "heft": "zero_sum_int(-3, 3)" },
            stats: {
                "speed": "10 + edge",
                "damage": (base: "(10 + heft) * (1 + level / 5) * random(0.95, 1.05)", round: Nearest),
            },
        ),
    },
)"#;

fn main() -> Result<(), Error> {
    let world_seed = 2026;
    let blade = Rules::from_text("loot.ron", LOOT)?.entity("blade").seed(world_seed).build()?;
    for (number, level) in (0..).zip([3, 3, 12, 40]) {
        let drop = blade.roll(level, number)?;
        let stats =
            blade.stats().filter_map(|(name, stat)| Some(format!("{name} {}", drop.value(stat)?)));
        println!("drop {number}, level {level}: {}", Vec::from_iter(stats).join(", "));
    }
    Ok(())
}
