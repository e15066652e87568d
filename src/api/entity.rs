use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

use super::inputs::Inputs;
use super::{Error, Explanation, Row, Rules, Stat, Table};
use crate::base::{limits, words};
use crate::diagnostic::{Span, codes, past_limit};
use crate::eval::{self, Dice, Given, Machine, Program, Setup, Subject};
use crate::front::glest;

/// The most cells that an entity computes ahead, so that looking them up needs no lock.
const CELLS_AHEAD: usize = 1 << 16;

/// A resolved entity, ready to be asked for numbers. It is `Send + Sync`.
///
/// ```
/// let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
/// let hp = ranger.stat("max-hp")?;
/// assert_eq!([0, 1].map(|level| ranger.value(hp, level)), [Some(600.0), Some(900.0)]);
/// # Ok::<(), levelmod::Error>(())
/// ```
pub struct Entity {
    rules: Rules,
    subject: Subject,
    setup: Setup,
    dice: Dice,
    levels: Vec<f64>,
    keys: Arc<[u64]>,
    inputs: Inputs,
    tags: Vec<String>,
    ahead: eval::StatTable,
    machine: Mutex<Machine>,
}

impl Entity {
    pub(super) fn new(
        rules: Rules,
        subject: Subject,
        setup: Setup,
        dice: Dice,
    ) -> Result<Self, Error> {
        let model = &rules.loaded.model;
        let resolved = model.resolve(subject, &setup);
        let mut machine = model
            .machine(subject, &setup, dice)
            .map_err(|errors| Error::new(errors, &rules.loaded.sources))?;
        let levels = resolved.rows(None).map_err(|error| rules.error(*error))?;
        let stats: Vec<_> = (0..machine.program().stats.len()).collect();

        let ahead = levels.iter().copied().take(CELLS_AHEAD / stats.len().max(1)).collect();
        let ahead = eval::StatTable::new(&mut machine, ahead, stats);
        let keys = ahead.program.stats.iter().map(|stat| Stat::key(&stat.name)).collect();
        let inputs = Inputs::of(&resolved, model, &setup);
        let tags = resolved.tags().unique().map(String::from).collect();
        let machine = Mutex::new(machine);
        Ok(Self { rules, subject, setup, dice, levels, keys, inputs, tags, ahead, machine })
    }

    fn program(&self) -> &Program {
        &self.ahead.program
    }

    fn machine(&self) -> MutexGuard<'_, Machine> {
        self.machine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its name.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.name(), "ranger");
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        self.ahead.name()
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
        let index = self
            .program()
            .stat(name)
            .or_else(|| self.program().stat(glest::stat_name(name)))
            .ok_or_else(|| {
                let error = codes::UNKNOWN_NAME
                    .error(Span::NOWHERE, format_args!("`{}` has no stat `{name}`", self.name()));
                self.rules.error(error.help(words::suggest(
                    name,
                    self.program().stats.iter().map(|stat| &*stat.name),
                )))
            })?;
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
        self.program().shown_stats().map(|index| {
            (&*self.program().stats[index].name, Stat { key: self.keys[index], index })
        })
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
        self.tags.iter().map(String::as_str)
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
        self.inputs.iter()
    }

    /// Gives one of its [`inputs`](Self::inputs) another value, in the entities that it reads too.
    ///
    /// It neither compiles nor allocates, except the first time that it replaces a formula.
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
        self.inputs.check(name, value).map_err(|error| self.rules.error(*error))?;
        let machine = self.machine.get_mut().unwrap_or_else(PoisonError::into_inner);
        if machine.instance().linked.formula_inputs.iter().any(|input| input == name) {
            let mut setup = self.inputs.applied_to(&self.setup);
            setup.given.push(Given::input(name, value));
            *self = Self::new(self.rules.clone(), self.subject, setup, self.dice)?;
            return Ok(());
        }
        machine.set_input(name, value).map_err(|it| Error::new(it, &self.rules.loaded.sources))?;
        self.ahead.compute(machine);
        self.inputs.set(name, value);
        Ok(())
    }

    /// The levels that it shows by default. An entity with an open range has more.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!(ranger.levels(), [0.0, 1.0, 2.0, 3.0]);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn levels(&self) -> &[f64] {
        &self.levels
    }

    /// The stat's value at a level. It neither allocates nor panics.
    ///
    /// `None` if the entity lacks the level or the stat, or the value is at fault there;
    /// [`explain`](Self::explain) says which. The default levels are computed ahead, and cost one
    /// read. Any other is computed under a lock.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// let hp = ranger.stat("max-hp")?;
    /// assert_eq!(ranger.value(hp, 1), Some(900.0));
    /// assert_eq!(ranger.value(hp, 99), None);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn value(&self, stat: Stat, level: impl Into<f64>) -> Option<f64> {
        let (index, level, ahead) = (stat.index_in(&self.keys)?, level.into(), &self.ahead);
        let value = match ahead.row(level) {
            Some(row) => ahead.values[index * ahead.levels.len() + row],
            None if self.program().reaches(level) => {
                self.machine().at(level).stat(&self.program().stats[index])
            }
            None => return None,
        };
        value.is_finite().then_some(value)
    }

    /// The name of the rank that it holds at a level.
    ///
    /// ```
    /// # let ranger = levelmod::Rules::from_path("rules/glest/ranger.xml")?.entity("ranger").build()?;
    /// assert_eq!([0, 1].map(|level| ranger.rank(level)), [None, Some("veteran")]);
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    pub fn rank(&self, level: impl Into<f64>) -> Option<&str> {
        let level = Some(level.into()).filter(|&level| self.program().reaches(level))?;
        self.program().rank_at(level)?.name.as_deref()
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
        let levels = self.program().levels.first.is_infinite().then_some(&self.levels[..]);
        self.machine()
            .highest_level(self.index(stat)?, value, levels)
            .map_err(|error| self.rules.error(*error))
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
        self.compute(&mut self.machine(), self.levels.clone())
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
        let mut levels: Vec<f64> =
            levels.into_iter().take(limits::LEVELS + 1).map(Into::into).collect();
        if levels.len() > limits::LEVELS {
            return Err(self.rules.error(past_limit(Span::NOWHERE, limits::LEVELS, "levels")));
        }
        levels.retain(|&level| self.program().has_level(level));
        self.compute(&mut self.machine(), levels)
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
        let level = self.existing(level.into())?;
        let mut machine = self.machine();
        machine.set_dice(Dice { roll: index, ..self.dice });
        let table = self.compute(&mut machine, vec![level]);
        machine.set_dice(self.dice);
        Ok(table?.row(0))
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
        let (name, level) =
            (&self.program().stats[self.index(stat)?].name, self.existing(level.into())?);
        let loaded = &self.rules.loaded;
        Explanation::new(
            loaded,
            self.subject,
            &self.inputs.applied_to(&self.setup),
            self.dice,
            name,
            level,
        )
        .map_err(|errors| Error::new(errors, &loaded.sources))
    }

    fn index(&self, stat: Stat) -> Result<usize, Error> {
        let message =
            || format!("`{}` lacks this stat, which was resolved for another entity", self.name());
        stat.index_in(&self.keys)
            .ok_or_else(|| self.rules.error(codes::UNKNOWN_NAME.error(Span::NOWHERE, message())))
    }

    fn existing(&self, level: f64) -> Result<f64, Error> {
        let message = || {
            format!(
                "`{}` has no level {level}; its levels are {}",
                self.name(),
                self.program().levels
            )
        };
        let no_such_level = || self.rules.error(codes::BAD_LEVELS.error(Span::NOWHERE, message()));
        self.program().has_level(level).then_some(level).ok_or_else(no_such_level)
    }

    fn compute(&self, machine: &mut Machine, levels: Vec<f64>) -> Result<Table, Error> {
        let mut table = eval::StatTable::new(machine, levels, self.ahead.stats.clone());
        table.faults.retain(|&(stat, ..)| !self.program().stats[stat].is_hidden);
        if table.faults.is_empty() {
            return Ok(Table::new(table, self.keys.clone()));
        }
        Err(Error::new(table.errors().collect(), &self.rules.loaded.sources))
    }
}

impl std::fmt::Debug for Entity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Entity").field("name", &self.name()).finish_non_exhaustive()
    }
}
