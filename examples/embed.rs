//! Ships a rule file inside the game, and asks it for numbers in the game's loop.

use levelmod::{Entity, Error, Loader, Stat};

/// Everything is resolved once, at start-up. A slip in the rules stops the game there.
struct Balance {
    knight: Entity,
    armed_knight: Entity,
    hp: Stat,
    attack: Stat,
}

impl Balance {
    fn load() -> Result<Self, Error> {
        let rules = Loader::new()
            .text("emberfall.ron", include_str!("../rules/game/emberfall.ron"))
            .text("monsters.csv", include_str!("../rules/game/monsters.csv"))
            .text("weapons.csv", include_str!("../rules/game/weapons.csv"))
            .text("versus.csv", include_str!("../rules/game/versus.csv"))
            .text("xp.csv", include_str!("../rules/game/xp.csv"))
            .load()?;
        let knight = rules.entity("knight").build()?;
        let armed_knight = rules.entity("knight").with("ember_sword").build()?;
        Ok(Self { hp: knight.stat("hp")?, attack: knight.stat("attack")?, knight, armed_knight })
    }

    /// No allocation, and no panic: `None` means that there is no such level.
    fn hp_and_attack(&self, level: u32, is_armed: bool) -> Option<(f64, f64)> {
        let knight = if is_armed { &self.armed_knight } else { &self.knight };
        knight.value(self.hp, level).zip(knight.value(self.attack, level))
    }
}

fn main() -> Result<(), Error> {
    let balance = Balance::load()?;
    for (level, is_armed) in [(1, false), (20, false), (20, true)] {
        if let Some((hp, attack)) = balance.hp_and_attack(level, is_armed) {
            println!(
                "level {level}, {}: {hp} hp, {attack} attack",
                balance.knight.rank(level).unwrap_or("recruit")
            );
        }
    }
    Ok(())
}
