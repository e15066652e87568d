//! One entity, kept ready for a game to ask it for numbers again and again.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;

use super::Project;
use super::cell_formulas::{self, Wanted};
use super::explain::{self, Working};
use super::outfit::Outfit;
use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Span, codes, past_limit};
use crate::eval::{
    self, Changes, Dice, InputRule, Instance, Machine, Member, Model, Place, Program, Resolved,
    Setup, StatTable, Subject,
};

/// The most cells that are computed ahead, so that looking them up needs no lock.
const CELLS_AHEAD: usize = 1 << 16;

type Answer<T> = Result<T, Vec<Diagnostic>>;

/// A stat is known by its index in the entity's program.
pub struct Calculator {
    pub project: Arc<Project>,
    /// The levels that it shows by default.
    pub levels: Vec<f64>,
    pub inputs: Inputs,
    pub tags: Vec<String>,
    subject: Subject,
    /// What it was built with, and the settings that needed another program.
    setup: Setup,
    outfit: Outfit,
    /// A combination has only those of them at which its members exist.
    own_levels: Vec<f64>,
    ahead: StatTable,
    machine: Mutex<Machine>,
}

const TEXTS_TOO: Wanted = Wanted { texts: true, unrounded: None };

impl Calculator {
    pub fn new(project: Arc<Project>, name: &str, setup: Setup, dice: Dice) -> Answer<Self> {
        Self::wearing(project, name, setup, Outfit::default(), dice)
    }

    fn wearing(
        project: Arc<Project>,
        name: &str,
        mut setup: Setup,
        mut outfit: Outfit,
        dice: Dice,
    ) -> Answer<Self> {
        let model = project.model();
        let subject = eval::find(model, name)
            .ok_or_else(|| [eval::no_such_entity(model, name, Span::NOWHERE)])?;
        if model.is_whole_matchup(subject) {
            let message = format!("`{name}` is a matchup, and stands for many entities");
            let help = eval::how_to_name_a_combination(model, subject);
            return Err(vec![codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help)]);
        }
        for with in setup.with.iter().chain(outfit.worn()) {
            eval::check_with(model, &with.name, Span::NOWHERE).map_err(|error| [*error])?;
            eval::check_role_of(model, subject, with, Span::NOWHERE).map_err(|error| [*error])?;
        }
        cell_formulas::follow(&project, &mut setup.changes, TEXTS_TOO).map_err(|error| [*error])?;
        if let Some(fault) = setup.changes.fault() {
            return Err(vec![fault.clone()]);
        }
        let (wardrobe, mut compiled) = (outfit.wardrobe(model, subject, &setup), setup.clone());
        compiled.with.extend(outfit.worn().filter(|_| wardrobe.is_none()).cloned());
        let resolved = eval::resolve(model, subject, &compiled);
        let instance = wardrobe.map_or_else(|| eval::compile(model, subject, &compiled), Ok)?;
        let mut machine = Machine::new(instance, dice);
        // The first change of gear works out what that moves, which later ones need not allocate for.
        machine.wear(outfit.slots());
        let own_levels = resolved.rows(None).map_err(|error| [*error])?;
        let (levels, ahead) = compute_ahead(&mut machine, &own_levels);
        let inputs = Inputs::of(&resolved, model, &setup, machine.instance());
        let tags = model.tags(Member::Entity(subject)).into_iter().map(String::from).collect();
        let machine = machine.into();
        Ok(Self {
            project,
            levels,
            inputs,
            tags,
            subject,
            setup,
            outfit,
            own_levels,
            ahead,
            machine,
        })
    }

    pub fn name(&self) -> &str {
        self.ahead.name()
    }

    pub fn program(&self) -> &Program {
        &self.ahead.program
    }

    pub fn stat(&self, name: &str) -> Answer<usize> {
        let program = self.program();
        let alias = self.project.model().rules.conventions.alias_of(name);
        program.stat(name).or_else(|| program.stat(alias?)).ok_or_else(|| {
            let message = format!("`{}` has no stat `{name}`", self.name());
            let help = words::suggest(name, program.stats.iter().map(|stat| &*stat.name));
            vec![codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help)]
        })
    }

    /// It neither allocates nor panics.
    #[inline]
    pub fn value(&self, stat: usize, level: f64) -> Option<f64> {
        let Some(row) = self.ahead.row(level) else {
            return self.machine().value(&self.program().stats[stat], level);
        };
        Some(self.ahead.values[stat * self.ahead.levels.len() + row]).filter(|it| it.is_finite())
    }

    pub fn text(&self, name: &str, level: f64) -> Option<String> {
        let text = self.program().input(name).filter(|&it| self.program().is_text(it))?;
        let mut machine = self.machine();
        let words =
            machine.has_row(level).then(|| eval::words_by_row(&mut machine, text, &[level]));
        Some(words?.pop()?.1)
    }

    pub fn set_input(&mut self, name: &str, value: f64) -> Answer<()> {
        let machine = self.machine.get_mut().unwrap_or_else(PoisonError::into_inner);
        let input =
            self.inputs.try_out(name, value, machine.instance()).map_err(|error| [*error])?;
        if !input.is_set {
            cell_formulas::follow(&self.project, &mut input.changes, TEXTS_TOO)
                .map_err(|it| [*it])?;
        }
        // What follows in a workbook may follow from other inputs too, so all are set together.
        let needs_all = input.level_end.is_some() || input.changes.has_followers();
        if needs_all || !input.formulas.is_empty() {
            let input = input.clone();
            let mut setup = self.inputs.applied_to(&self.setup);
            input.add_to(&mut setup.changes, value);
            self.rebuild(setup, self.outfit.clone())?;
            return if needs_all { Ok(()) } else { self.set_input(name, value) };
        }
        machine.change(&input.changes)?;
        input.keep(value);
        if machine.instance().members.is_empty() {
            self.ahead.compute(machine);
        } else {
            (self.levels, self.ahead) = compute_ahead(machine, &self.own_levels);
        }
        Ok(())
    }

    pub fn put_on(&mut self, effect: &str) -> Answer<()> {
        if self.project.model().acts_once(effect) && self.is_on(effect) {
            return Ok(());
        }
        if self.outfit.has_room_for(effect) {
            self.outfit.put_on(effect);
            self.follow_outfit();
            return Ok(());
        }
        let mut outfit = self.outfit.clone();
        outfit.put_on(effect);
        self.rebuild(self.inputs.applied_to(&self.setup), outfit)
    }

    /// Says whether it was on.
    pub fn take_off(&mut self, effect: &str) -> Answer<bool> {
        if !self.outfit.slots().is_empty() && self.outfit.take_off(effect) {
            self.follow_outfit();
            return Ok(true);
        }
        if !self.is_on(effect) {
            return Ok(false);
        }
        let (mut setup, mut outfit) = (self.inputs.applied_to(&self.setup), self.outfit.clone());
        if !outfit.take_off(effect)
            && let Some(index) = setup.with.iter().rposition(|it| it.name == effect)
        {
            setup.with.remove(index);
        }
        self.rebuild(setup, outfit).map(|()| true)
    }

    fn is_on(&self, effect: &str) -> bool {
        self.setup.with.iter().chain(self.outfit.worn()).any(|it| it.name == effect)
    }

    fn follow_outfit(&mut self) {
        let machine = self.machine.get_mut().unwrap_or_else(PoisonError::into_inner);
        machine.wear(self.outfit.slots());
        self.ahead.compute(machine);
    }

    fn rebuild(&mut self, setup: Setup, outfit: Outfit) -> Answer<()> {
        let dice = self.machine().dice();
        *self = Self::wearing(self.project.clone(), self.ahead.name(), setup, outfit, dice)?;
        Ok(())
    }

    /// The highest level at which the stat is at most `value`.
    pub fn level_for(&self, stat: usize, value: f64) -> Answer<Option<f64>> {
        let levels = self.program().levels.first.is_infinite().then_some(&self.levels[..]);
        eval::highest_level(&mut self.machine(), stat, value, levels).map_err(|error| vec![*error])
    }

    /// Every stat at those of `levels` that exist.
    pub fn table(&self, levels: impl Iterator<Item = f64>) -> Answer<StatTable> {
        let mut levels: Vec<_> = levels.take(limits::LEVELS + 1).collect();
        if levels.len() > limits::LEVELS {
            return Err(vec![past_limit(Span::NOWHERE, limits::LEVELS, "levels")]);
        }
        if !self.program().levels.holds_all(&levels) {
            levels.retain(|&level| self.program().has_level(level));
        }
        let mut machine = self.machine();
        machine.retain_rows(&mut levels);
        self.compute(&mut machine, levels)
    }

    /// Roll number `index` of its seed, as a table of one level.
    pub fn roll(&self, level: f64, index: u64) -> Answer<StatTable> {
        self.check_level(level)?;
        let mut machine = self.machine();
        let dice = machine.dice();
        machine.set_dice(Dice { roll: index, ..dice });
        let table = self.compute(&mut machine, vec![level]);
        machine.set_dice(dice);
        table
    }

    pub fn explain(&self, stat: usize, level: f64) -> Answer<Working> {
        self.check_level(level)?;
        let (mut setup, dice) = (self.inputs.applied_to(&self.setup), self.machine().dice());
        setup.with.extend(self.outfit.worn().cloned());
        explain::working(&self.project, self.subject, &setup, dice, (stat, level))
    }

    fn machine(&self) -> MutexGuard<'_, Machine> {
        self.machine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_level(&self, level: f64) -> Answer<()> {
        if self.program().has_level(level) {
            return self.machine().missing_row(level).map_or(Ok(()), |error| Err(vec![error]));
        }
        let (name, levels) = (self.name(), &self.program().levels);
        let message = format!("`{name}` has no level {level}; its levels are {levels}");
        Err(vec![codes::BAD_LEVELS.error(Span::NOWHERE, message)])
    }

    /// A hidden stat's fault counts only where a shown stat reads it.
    fn compute(&self, machine: &mut Machine, levels: Vec<f64>) -> Answer<StatTable> {
        if let Some(error) = self.program().too_many_steps(levels.len(), machine.instance().span) {
            return Err(vec![error]);
        }
        let mut table = StatTable::new(machine, levels, self.ahead.stats.clone());
        table.faults.retain(|&(stat, ..)| !self.program().stats[stat].is_hidden);
        if table.faults.is_empty() { Ok(table) } else { Err(table.errors().collect()) }
    }
}

/// The `levels` at which the entity has a row, and the values of the first of them.
fn compute_ahead(machine: &mut Machine, levels: &[f64]) -> (Vec<f64>, StatTable) {
    let mut levels = levels.to_vec();
    machine.retain_rows(&mut levels);
    let stats: Vec<_> = (0..machine.program().stats.len()).collect();
    let first_levels = levels.iter().copied().take(CELLS_AHEAD / stats.len().max(1)).collect();
    (levels, StatTable::new(machine, first_levels, stats))
}

pub struct Inputs {
    by_name: IndexMap<String, Input>,
    has_places: bool,
}

#[derive(Clone, Default)]
pub struct Input {
    /// `None` for a formula.
    number: Option<f64>,
    pub is_set: bool,
    /// One setting, for each number of that name that the entity reads.
    pub changes: Changes,
    /// The formulas of that name that it reads.
    pub formulas: Vec<Place>,
    /// Where it is written, if it stands for an end of some levels.
    level_end: Option<Place>,
}

impl Inputs {
    pub fn of(resolved: &Resolved, model: &Model, setup: &Setup, instance: &Instance) -> Self {
        let of_files = model
            .rules
            .inputs
            .iter()
            .filter(|(_, input)| !input.item.is_text())
            .map(|(name, it)| (&**name, InputRule::new(it)));
        let mut inputs = Self { by_name: IndexMap::new(), has_places: false };
        for (name, InputRule { definition, place, .. }) in
            resolved.settable_inputs().chain(of_files)
        {
            let number = setup.changes.value(place).or(definition.item.as_number());
            inputs.by_name.entry(name.into()).or_insert_with(|| Input {
                number,
                level_end: model.is_level_end(name).then_some(place),
                ..Input::default()
            });
        }
        // A group may have thousands of members, so those wait until an input is set.
        if instance.members.is_empty() && instance.groups.is_empty() {
            inputs.find_places(instance);
        }
        inputs
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.by_name.iter().map(|(name, input)| (name.as_str(), input.number))
    }

    /// The input, with `value` in its changes. It counts as set once it is [kept](Input::keep).
    pub fn try_out(
        &mut self,
        name: &str,
        value: f64,
        instance: &Instance,
    ) -> Result<&mut Input, Box<Diagnostic>> {
        let Some(index) = self.by_name.get_index_of(name) else {
            let error = codes::UNKNOWN_NAME
                .error(Span::NOWHERE, format_args!("there is no input `{name}`"))
                .help(words::suggest(name, self.by_name.keys().map(String::as_str)));
            return Err(error.into());
        };
        if !value.is_finite() {
            let message = format!("`{name}` cannot be {value}");
            return Err(codes::NOT_FINITE.error(Span::NOWHERE, message).into());
        }
        if !self.has_places {
            self.find_places(instance);
        }
        let input = &mut self.by_name[index];
        input.changes.set(0, value);
        Ok(input)
    }

    /// The setup that gives the entity as it is now.
    pub fn applied_to(&self, setup: &Setup) -> Setup {
        let mut setup = setup.clone();
        for input in self.by_name.values().filter(|input| input.is_set) {
            input.add_to(&mut setup.changes, input.number.unwrap_or_default());
        }
        setup
    }

    fn find_places(&mut self, instance: &Instance) {
        let mut places = vec![Vec::new(); self.by_name.len()];
        instance.each_instance(&mut |instance, _| {
            for (parameter, &place) in instance.linked.parameters.iter().zip(&*instance.places) {
                if let Some(index) =
                    parameter.input.as_ref().and_then(|it| self.by_name.get_index_of(it))
                {
                    places[index].extend(place);
                }
            }
            for (name, place) in &instance.linked.formula_inputs {
                if let Some(input) = self.by_name.get_mut(name) {
                    input.formulas.push(*place);
                }
            }
        });
        for (input, places) in self.by_name.values_mut().zip(places) {
            input.changes.add(places, f64::NAN, 0);
        }
        self.has_places = true;
    }
}

impl Input {
    pub fn keep(&mut self, value: f64) {
        (self.number, self.is_set) = (Some(value), true);
    }

    /// Adds a setting for its numbers and its formulas.
    pub fn add_to(&self, changes: &mut Changes, value: f64) {
        self.formulas.iter().for_each(|&formula| changes.replace(formula));
        let places = self.changes.places().chain(self.formulas.iter().copied());
        let setting = changes.add(places.chain(self.level_end), value, 0);
        if self.level_end.is_some() {
            changes.mark_level_end(setting);
        }
    }
}
