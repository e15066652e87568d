use std::sync::Arc;

use super::{Error, Explanation, Row, Stat, Table};
use crate::analysis::Calculator;
use crate::diagnostic::{self, Span, codes};

/// A resolved entity, ready to be asked for numbers. It is `Send + Sync`.
///
/// ```
/// let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
/// let hp = ranger.stat("max-hp")?;
/// assert_eq!([0, 1].map(|level| ranger.value(hp, level)), [Some(600.0), Some(900.0)]);
/// # Ok::<(), levelmod::Error>(())
/// ```
pub struct Entity {
    calculator: Calculator,
    /// The key of each of its stats.
    keys: Arc<[u64]>,
}

impl Entity {
    pub(super) fn new(calculator: Calculator) -> Self {
        let keys = calculator.program().stats.iter().map(|stat| Stat::key(&stat.name)).collect();
        Self { calculator, keys }
    }

    /// Its name.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.name(), "ranger");
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        self.calculator.name()
    }

    /// Resolves a stat, hidden or not.
    ///
    /// # Errors
    ///
    /// If the entity has none of that name.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert!(ranger.stat("armor").is_ok());
    /// assert_eq!(ranger.stat("armour").unwrap_err().diagnostics()[0].help(), Some("did you mean `armor`?"));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn stat(&self, name: &str) -> Result<Stat, Error> {
        let index = self.answer(self.calculator.stat(name))?;
        Ok(Stat { key: self.keys[index], index })
    }

    /// Its stats that are not hidden, with their names.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// let (name, stat) = ranger.stats().next().unwrap();
    /// assert_eq!((name, ranger.value(stat, 0)), ("max-hp", Some(600.0)));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn stats(&self) -> impl Iterator<Item = (&str, Stat)> {
        let program = self.calculator.program();
        program
            .shown_stats()
            .map(|index| (&*program.stats[index].name, Stat { key: self.keys[index], index }))
    }

    /// Its tags, those of its ancestors first.
    ///
    /// ```
    /// let text = r#"(version: 1, entities: { "ghoul": (tags: ["undead", "cave"]) })"#;
    /// let ghoul = levelmod::Rules::from_text("game.ron", text)?.entity("ghoul").build()?;
    /// assert!(ghoul.tags().eq(["undead", "cave"]));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.calculator.tags.iter().map(String::as_str)
    }

    /// The word that one of its texts has at a level. `None` if it lacks the text or the level.
    ///
    /// ```
    /// let text = r#"(version: 1, entities: { "imp": (texts: { "element": "fire" }) })"#;
    /// let imp = levelmod::Rules::from_text("game.ron", text)?.entity("imp").build()?;
    /// assert_eq!(imp.text("element", 1).as_deref(), Some("fire"));
    /// assert_eq!(imp.text("rarity", 1), None);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn text(&self, name: &str, level: impl Into<f64>) -> Option<String> {
        self.calculator.text(name, level.into())
    }

    /// Its inputs, its effects' and the files', each with its number unless it is a formula.
    ///
    /// ```
    /// let text = r#"(version: 1, entities: { "hero": (inputs: { "vigor": 9, "luck": "random(1, 6)" }) })"#;
    /// let hero = levelmod::Rules::from_text("game.ron", text)?.entity("hero").build()?;
    /// assert!(hero.inputs().eq([("vigor", Some(9.0)), ("luck", None)]));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn inputs(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.calculator.inputs.iter()
    }

    /// Gives one of its [`inputs`](Self::inputs) another value, in the entities that it reads too.
    ///
    /// It compiles only the first time that it replaces a formula. Otherwise it allocates only in
    /// an entity that has roles or reads a group.
    ///
    /// # Errors
    ///
    /// If there is no such input, or a formula cannot take the value. Nothing is changed then.
    ///
    /// ```
    /// let mut hero = levelmod::Rules::from_text("game.ron", r#"(version: 1, entities: {
    ///     "hero": (inputs: { "vigor": 9 }, stats: { "hp": "10 * vigor + level" }),
    /// })"#)?.entity("hero").build()?;
    /// hero.set_input("vigor", 12.0)?;
    /// assert_eq!(hero.value(hero.stat("hp")?, 5), Some(125.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn set_input(&mut self, name: &str, value: f64) -> Result<(), Error> {
        let result = self.calculator.set_input(name, value);
        self.answer(result)
    }

    /// Puts on an effect or an item, as if it had been [built with it](super::EntityBuilder::with).
    ///
    /// The first call prepares the entity for all the effects that reach it. From then on, putting on and
    /// taking off compile nothing and allocate nothing. That does not hold for an entity that draws, has
    /// roles, reads other entities or follows a game's engine, which is built anew each time.
    ///
    /// # Errors
    ///
    /// If there is no such effect, or its formulas do not suit the entity. Nothing is changed then.
    ///
    /// ```
    /// let mut hero = levelmod::Rules::from_text("game.ron", r#"(version: 1,
    ///     entities: { "hero": (stats: { "attack": 10 }) },
    ///     effects: { "sword": (statics: { "attack": 5 }), "rage": (multipliers: { "attack": "+50%" }) },
    /// )"#)?.entity("hero").build()?;
    /// let attack = hero.stat("attack")?;
    /// hero.put_on("sword")?;
    /// hero.put_on("rage")?;
    /// assert_eq!(hero.value(attack, 1), Some(20.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn put_on(&mut self, effect: &str) -> Result<(), Error> {
        let result = self.calculator.put_on(effect);
        self.after_dressing(result)
    }

    /// Takes off an effect or an item once, and says whether it was on. An effect with `once` is then off,
    /// however often it was put on.
    ///
    /// # Errors
    ///
    /// If the entity does not compile without it. Nothing is changed then.
    ///
    /// ```
    /// # let rules = levelmod::Rules::from_text("game.ron", r#"(version: 1, entities: { "hero": (stats: { "attack": 10 }) },
    /// #     effects: { "sword": (statics: { "attack": 5 }) })"#)?;
    /// let mut hero = rules.entity("hero").with("sword").build()?;
    /// assert!(hero.take_off("sword")?);
    /// assert_eq!(hero.value(hero.stat("attack")?, 1), Some(10.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn take_off(&mut self, effect: &str) -> Result<bool, Error> {
        let result = self.calculator.take_off(effect);
        self.after_dressing(result)
    }

    /// An item brings the stats that it modifies.
    fn after_dressing<T>(
        &mut self,
        result: Result<T, Vec<diagnostic::Diagnostic>>,
    ) -> Result<T, Error> {
        let keys = self.calculator.program().stats.iter().map(|stat| Stat::key(&stat.name));
        if !keys.clone().eq(self.keys.iter().copied()) {
            self.keys = keys.collect();
        }
        self.answer(result)
    }

    /// The levels that it shows by default. An entity with an open range has more.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.levels(), [0.0, 1.0, 2.0, 3.0]);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn levels(&self) -> &[f64] {
        &self.calculator.levels
    }

    /// The stat's value at a level. It neither allocates nor panics.
    ///
    /// `None` if the entity lacks the level or the stat, or the value is at fault there;
    /// [`explain`](Self::explain) says which. The default levels are computed ahead, and cost one
    /// read. Any other is computed under a lock, and allocates if it needs a role or a group.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// let hp = ranger.stat("max-hp")?;
    /// assert_eq!(ranger.value(hp, 1), Some(900.0));
    /// assert_eq!(ranger.value(hp, 99), None);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn value(&self, stat: Stat, level: impl Into<f64>) -> Option<f64> {
        self.calculator.value(stat.index_in(&self.keys)?, level.into())
    }

    /// The name of the rank that it holds at a level.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!([0, 1].map(|level| ranger.rank(level)), [None, Some("veteran")]);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn rank(&self, level: impl Into<f64>) -> Option<&str> {
        let program = self.calculator.program();
        let level = Some(level.into()).filter(|&level| program.reaches(level))?;
        program.rank_at(level)?.name.as_deref()
    }

    /// The highest level at which the stat is at most `value`: the level for an experience total.
    /// It searches every level, so give an entity that is asked often a last level.
    ///
    /// # Errors
    ///
    /// If the stat is at fault on the way, or its levels have no end and it never passes `value`.
    ///
    /// ```
    /// let skill = levelmod::Rules::from_path("rules/known/runescape.ron")?.entity("skill").build()?;
    /// let total = skill.stat("total")?;
    /// assert_eq!(skill.level_for(total, 13_034_430.0)?, Some(98.0));
    /// assert_eq!(skill.level_for(total, -1.0)?, None);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn level_for(&self, stat: Stat, value: f64) -> Result<Option<f64>, Error> {
        self.answer(self.calculator.level_for(self.index(stat)?, value))
    }

    /// Every stat at every one of its default [`levels`](Self::levels).
    ///
    /// # Errors
    ///
    /// If a stat that is not hidden is at fault at some level.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.table()?.rows().count(), 4);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn table(&self) -> Result<Table, Error> {
        self.table_at(self.levels().iter().copied())
    }

    /// Every stat at those of `levels` that exist, in the order given.
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table), and if there are more levels than levelmod's limit.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert!(ranger.table_at(2..=9)?.rows().map(|row| row.level()).eq([2.0, 3.0]));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn table_at(
        &self,
        levels: impl IntoIterator<Item = impl Into<f64>>,
    ) -> Result<Table, Error> {
        let table = self.answer(self.calculator.table(levels.into_iter().map(Into::into)))?;
        Ok(Table::new(table, self.keys.clone()))
    }

    /// Roll number `index` of the entity's seed, at a level. Roll 0 is the one that every other
    /// method gives, and `levelmod roll` prints them in this order.
    ///
    /// # Errors
    ///
    /// If the level does not exist, or a stat that is not hidden is at fault there.
    ///
    /// ```
    /// let rules = levelmod::Rules::from_text("loot.ron", r#"(version: 1, entities: {
    ///     "chest": (stats: { "gold": "level * random_int(10, 20)" }),
    /// })"#)?;
    /// let chest = rules.entity("chest").seed(42).build()?;
    /// let gold = chest.roll(3, 1_000)?.value(chest.stat("gold")?).unwrap();
    /// assert!((30.0..=60.0).contains(&gold));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn roll(&self, level: impl Into<f64>, index: u64) -> Result<Row, Error> {
        let table = self.answer(self.calculator.roll(level.into(), index))?;
        Ok(Table::new(table, self.keys.clone()).row(0))
    }

    /// How one value comes about, step by step.
    ///
    /// # Errors
    ///
    /// If the entity lacks the level or the stat, or the value is at fault there.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// let working = ranger.explain(ranger.stat("max-hp")?, 1)?;
    /// assert!(working.steps.iter().map(|step| step.value).eq([600.0, 900.0]));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn explain(&self, stat: Stat, level: impl Into<f64>) -> Result<Explanation, Error> {
        self.answer(self.calculator.explain(self.index(stat)?, level.into())).map(Explanation::new)
    }

    fn index(&self, stat: Stat) -> Result<usize, Error> {
        self.answer(stat.index_in(&self.keys).ok_or_else(|| {
            let message =
                format!("`{}` lacks this stat, which was resolved for another entity", self.name());
            vec![codes::UNKNOWN_NAME.error(Span::NOWHERE, message)]
        }))
    }

    fn answer<T>(&self, result: Result<T, Vec<diagnostic::Diagnostic>>) -> Result<T, Error> {
        result.map_err(|errors| Error::new(errors, &self.calculator.project))
    }
}

impl std::fmt::Debug for Entity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Entity").field("name", &self.name()).finish_non_exhaustive()
    }
}
