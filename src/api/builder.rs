use super::{Entity, Error, Rules};
use crate::analysis::Calculator;
use crate::eval::{Dice, Draws, Setup, With, add_base};

/// An entity with the effects, bases and seed to compute it under, from [`Rules::entity`].
///
/// ```
/// let rules = levelmod::Rules::from_text("game.ron", r#"(version: 1,
///     entities: { "hero": (stats: { "attack": 10 }) },
///     effects: { "rage": (multipliers: { "attack": "+50%" }) },
/// )"#)?;
/// let hero = rules.entity("hero").with("rage").base("attack", 12.0).build()?;
/// assert_eq!(hero.value(hero.stat("attack")?, 1), Some(18.0));
/// # Ok::<(), levelmod::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EntityBuilder {
    rules: Rules,
    name: String,
    setup: Setup,
    dice: Dice,
}

impl EntityBuilder {
    pub(super) fn new(rules: Rules, name: &str) -> Self {
        Self { rules, name: name.into(), setup: Setup::default(), dice: Dice::default() }
    }

    /// Adds an effect, an upgrade or an item, at the entity's own level. In a matchup,
    /// `hero=sword` adds it to one role.
    ///
    /// ```
    /// # let rules = levelmod::Rules::from_text("game.ron", r#"(version: 1, entities: { "hero": (stats: { "attack": 10 }) },
    /// #     effects: { "sword": (statics: { "attack": "2 * level" }) })"#)?;
    /// // The sword adds `2 * level` to an attack of 10.
    /// let hero = rules.entity("hero").with("sword").build()?;
    /// assert_eq!(hero.value(hero.stat("attack")?, 8), Some(26.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn with(mut self, effect: &str) -> Self {
        self.setup.with.push(With { name: effect.into(), level: None });
        self
    }

    /// Adds one that has a level of its own.
    ///
    /// ```
    /// # let rules = levelmod::Rules::from_text("game.ron", r#"(version: 1, entities: { "hero": (stats: { "attack": 10 }) },
    /// #     effects: { "sword": (statics: { "attack": "2 * level" }) })"#)?;
    /// // The sword adds `2 * level` to an attack of 10.
    /// let hero = rules.entity("hero").with_at("sword", 3).build()?;
    /// assert_eq!(hero.value(hero.stat("attack")?, 8), Some(16.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn with_at(mut self, effect: &str, level: impl Into<f64>) -> Self {
        self.setup.with.push(With { name: effect.into(), level: Some(level.into()) });
        self
    }

    /// Gives a stat another base, or an input another value. Any other name adds a stat.
    ///
    /// ```
    /// let rules = levelmod::Rules::from_text("scout.xml", r#"<levels><level name="elite" kills="5"/></levels>"#)?;
    /// let scout = rules.entity("scout").base("max-hp", 300.0).build()?;
    /// assert_eq!(scout.value(scout.stat("max-hp")?, 1), Some(450.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn base(mut self, stat: &str, value: f64) -> Self {
        add_base(self.rules.project.model(), &mut self.setup.changes, stat, value);
        self
    }

    /// Sets the seed of its draws, which is otherwise 0. A seed gives the same numbers everywhere.
    ///
    /// ```
    /// # let rules = levelmod::Rules::from_text("game.ron", r#"(version: 1, entities: { "chest": (stats: { "gold": "random(0, 99)" }) })"#)?;
    /// let [a, b, c] = [7, 7, 8].map(|seed| rules.entity("chest").seed(seed).build().unwrap());
    /// let gold = a.stat("gold")?;
    /// assert_eq!(a.value(gold, 1), b.value(gold, 1));
    /// assert_ne!(a.value(gold, 1), c.value(gold, 1));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn seed(mut self, seed: u64) -> Self {
        self.dice.seed = seed;
        self
    }

    /// Sets how its random ranges are settled.
    ///
    /// ```
    /// # let rules = levelmod::Rules::from_text("game.ron", r#"(version: 1, entities: { "chest": (stats: { "gold": "random(0, 99)" }) })"#)?;
    /// let chest = rules.entity("chest").draws(levelmod::Draws::Once).build()?;
    /// let gold = chest.stat("gold")?;
    /// assert_eq!(chest.value(gold, 1), chest.value(gold, 50));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn draws(mut self, draws: Draws) -> Self {
        self.dice = Dice::new(self.dice.seed, draws);
        self
    }

    /// Resolves it. Do this once, and keep the result.
    ///
    /// # Errors
    ///
    /// If the entity or an effect does not exist, or an effect's formula does not suit the entity.
    ///
    /// ```
    /// let rules = levelmod::Rules::from_path("rules/glest/ranger.xml")?;
    /// let error = rules.entity("ragner").build().unwrap_err();
    /// assert_eq!(error.diagnostics()[0].help(), Some("did you mean `ranger`?"));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn build(self) -> Result<Entity, Error> {
        let Self { rules, name, setup, dice } = self;
        let calculator = Calculator::new(rules.project.clone(), &name, setup, dice);
        calculator.map(Entity::new).map_err(|errors| Error::new(errors, &rules.project))
    }
}
