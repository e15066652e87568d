//! All that a listing computes, sorted into the classes that can share code.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::compile::compile;
use crate::eval::model::{Compiled, Model, Setup, Subject, With, find_exact, resolve};
use crate::eval::program::{Group, Instance, Op, Program, Reg, StatPlan};

/// An exported entity, or one stat that is read of another entity or of an effect.
pub struct Unit {
    pub name: Arc<str>,
    pub instance: Instance,
    /// The index of its program among the instance's.
    pub program: usize,
    pub class: usize,
    /// Its index among the exported entities, if the game's inputs can be its own.
    pub entity: Option<usize>,
    /// The exported entities whose input it inherits, each with that input.
    pub inherited: Vec<(usize, usize)>,
    /// For each of its program's reads and groups, the units that it reads there.
    pub targets: HashMap<Reg, Arc<[usize]>>,
    /// The inputs that the game can give it, and the effects whose formulas do not suit it.
    pub takes: Vec<usize>,
    pub unfit: Vec<usize>,
}

/// What the units of one class have in common.
pub struct Shared {
    pub program: Arc<Program>,
    /// The index of the stat, if just one is read.
    pub only: Option<usize>,
    /// The effect that each member of its slot is, after the first, which is none.
    pub effects: Arc<[usize]>,
    /// The registers of the inputs that the game can give.
    pub inputs: HashMap<Reg, usize>,
    /// For each register, whether an effect or a given input can change it.
    pub moves: Vec<bool>,
    pub units: Vec<usize>,
}

/// A program's address, its stat, whether it takes inputs, and those of its reads that move.
type ClassKey = (usize, Option<usize>, bool, Vec<Reg>);

pub struct Units<'m> {
    pub model: &'m Model,
    /// The exported entities come first.
    pub list: Vec<Unit>,
    pub classes: IndexMap<ClassKey, Shared>,
    /// By name, which is the order in which their modifiers are taken.
    pub effects: Vec<String>,
    pub inputs: IndexSet<String>,
    /// The exported entities that read others, and so may be read in turn with the game's inputs.
    readers: HashMap<Arc<str>, usize>,
    /// By the addresses of what the units hold on to.
    reads: HashMap<(usize, Arc<str>), usize>,
    groups: HashMap<usize, Arc<[usize]>>,
}

impl Unit {
    fn new(name: Arc<str>, instance: Instance, program: usize) -> Self {
        let (inherited, takes, unfit) = Default::default();
        let targets = HashMap::new();
        Self { name, instance, program, class: 0, entity: None, inherited, targets, takes, unfit }
    }

    pub fn program(&self) -> &Arc<Program> {
        let linked = &self.instance.linked;
        linked.reads.get(self.program).map_or(&linked.program, |read| &read.program)
    }
}

impl Shared {
    pub fn stats(&self) -> &[StatPlan] {
        self.only.map_or(&self.program.stats, |stat| &self.program.stats[stat..=stat])
    }
}

pub fn refusal(span: Span, what: impl std::fmt::Display, help: &str) -> Diagnostic {
    codes::FORMULA
        .error(span, format_args!("{what}, so its formulas cannot be exported"))
        .help(help)
}

const LEAVE_OUT: &str = "select the other entities with `--entity`, and export this one as a table";

impl<'m> Units<'m> {
    pub fn of(model: &'m Model, subjects: &[Subject], setup: &Setup) -> Compiled<Self> {
        let effects = model.effects().map(|it| model.effect_name(it).into()).sorted().collect();
        let (list, classes, inputs, readers, reads, groups) = Default::default();
        let mut units = Self { model, list, classes, effects, inputs, readers, reads, groups };
        let all = Arc::from_iter(0..units.effects.len());
        let (open, mut worn) = (units.wearing(setup, &all), Vec::new());
        for (index, &subject) in subjects.iter().enumerate() {
            let (unit, effects) = units.exported(subject, setup, (&all, &open))?;
            if !unit.instance.linked.reads.is_empty() || !unit.instance.groups.is_empty() {
                units.readers.insert(unit.name.clone(), index);
            }
            units.list.push(Unit { entity: Some(index), ..unit });
            worn.push(effects);
        }
        for (index, effects) in worn.iter().enumerate() {
            units.classify(index, None, effects)?;
        }
        Ok(units)
    }

    fn wearing(&self, setup: &Setup, effects: &[usize]) -> Setup {
        let with = |&effect: &usize| Some(With { name: self.effects[effect].clone(), level: None });
        let optional = [None].into_iter().chain(effects.iter().map(with)).collect();
        Setup { optional: Some(optional), ..setup.clone() }
    }

    /// The subject with all the effects that suit it. `open` is the setup with `all` of them.
    fn exported(
        &mut self,
        subject: Subject,
        setup: &Setup,
        (all, open): (&Arc<[usize]>, &Setup),
    ) -> Compiled<(Unit, Arc<[usize]>)> {
        let (model, mut effects, mut unfit) = (self.model, all.clone(), Vec::new());
        let rules = resolve(model, subject, setup);
        if model.is_matchup(subject) {
            let what = format!("`{}` is a matchup", rules.name);
            return Err(vec![refusal(rules.span, what, LEAVE_OUT)]);
        }
        let instance = compile(model, subject, open).or_else(|_| {
            let suits =
                |&effect: &usize| compile(model, subject, &self.wearing(setup, &[effect])).is_ok();
            let fit: Vec<_>;
            (fit, unfit) = all.iter().copied().partition(suits);
            effects = fit.into();
            compile(model, subject, &self.wearing(setup, &effects))
        });
        let instance = instance.map_err(|errors| {
            let what = format!("`{}` cannot wear all its effects at once", rules.name);
            let help = "aim the effects with `to`, or mend what the other errors name";
            Vec::from_iter([refusal(rules.span, what, help)].into_iter().chain(errors))
        })?;

        let own = rules.inputs.iter().map(|(&name, input)| (name, input.definition));
        let of_files = model.rules.inputs.iter().map(|(name, input)| (&**name, input));
        let mut takes = Vec::new();
        for (name, input) in own.chain(of_files).unique_by(|&(name, _)| name) {
            if !input.item.is_text()
                && !model.is_level_end(name)
                && !model.rules.is_private(input.span)
            {
                takes.push(self.inputs.insert_full(name.into()).0);
            }
        }
        let program = instance.linked.reads.len();
        Ok((Unit { takes, unfit, ..Unit::new(instance.name.clone(), instance, program) }, effects))
    }

    /// Adds the units that this one reads, and then gives it its class.
    fn classify(
        &mut self,
        unit: usize,
        only: Option<usize>,
        effects: &Arc<[usize]>,
    ) -> Compiled<()> {
        let (instance, program) =
            (self.list[unit].instance.clone(), self.list[unit].program().clone());
        if let Some(stat) = program.stats.iter().find(|stat| !stat.profile.is_native) {
            let what = format!("`{}` follows a game engine's own arithmetic", self.list[unit].name);
            let help = "that game computes it itself; `--engine exact` exports exact arithmetic";
            return Err(vec![refusal(stat.span.or(instance.span), what, help)]);
        }
        if !instance.members.is_empty() {
            let what = format!("a formula reads the matchup `{}`", instance.name);
            return Err(vec![refusal(instance.span, what, LEAVE_OUT)]);
        }
        let mut moving = Vec::new();
        for reg in program.regs() {
            let targets = match *program.op(reg) {
                Op::Read(read, _) => [self.read(&instance, read.index, effects)?].into(),
                Op::Group(group, _) => self.group(&instance.groups[group.index], effects)?,
                _ => continue,
            };
            let moves = |&target: &usize| {
                let class = &self.classes[self.list[target].class];
                class.moves[class.stats()[0].value.index()]
            };
            moving.extend(targets.iter().any(moves).then_some(reg));
            self.list[unit].targets.insert(reg, targets);
        }

        let takes_inputs =
            self.list[unit].entity.is_some() || !self.list[unit].inherited.is_empty();
        let key = (Arc::as_ptr(&program).addr(), only, takes_inputs, moving.clone());
        let class = self.classes.entry(key);
        self.list[unit].class = class.index();
        let shared = class.or_insert_with(|| {
            let inputs =
                program.inputs.iter().filter(|&&(_, reg)| takes_inputs && !program.is_text(reg));
            let inputs = HashMap::from_iter(
                inputs.filter_map(|(name, reg)| Some((*reg, self.inputs.get_index_of(name)?))),
            );
            let sources =
                HashSet::<_>::from_iter(inputs.keys().chain(&moving).chain(&program.slots));
            // An input that is given leaves its zero-sum group, whose other members then draw anew.
            let moves = program.dependents_of(|reg, op| {
                sources.contains(&reg) || takes_inputs && matches!(op, Op::ZeroSum { .. })
            });
            Shared { program, only, effects: effects.clone(), inputs, moves, units: Vec::new() }
        });
        shared.units.push(unit);
        Ok(())
    }

    fn read(
        &mut self,
        instance: &Instance,
        index: usize,
        effects: &Arc<[usize]>,
    ) -> Compiled<usize> {
        let read = &instance.linked.reads[index];
        let key = (Arc::as_ptr(&read.program).addr(), read.entity.clone());
        if let Some(&unit) = self.reads.get(&key) {
            return Ok(unit);
        }
        let unit = self.add(Unit::new(read.entity.clone(), instance.clone(), index), 0, effects)?;
        self.reads.insert(key, unit);
        Ok(unit)
    }

    fn group(&mut self, group: &Arc<Group>, effects: &Arc<[usize]>) -> Compiled<Arc<[usize]>> {
        if let Some(units) = self.groups.get(&Arc::as_ptr(group).addr()) {
            return Ok(units.clone());
        }
        let mut units = Vec::new();
        for member in &group.members {
            let unit = Unit::new(member.name.clone(), member.clone(), member.linked.reads.len());
            units.push(self.add(unit, member.linked.wanted[0], effects)?);
        }
        Ok(self.groups.entry(Arc::as_ptr(group).addr()).or_insert(units.into()).clone())
    }

    fn add(&mut self, mut unit: Unit, stat: usize, effects: &Arc<[usize]>) -> Compiled<usize> {
        let model = self.model;
        unit.entity = self.readers.get(&unit.name).copied();
        let entity = find_exact(model, &unit.name).map(|it| model.makeup(it).entity);
        for ancestor in entity.into_iter().flat_map(|it| model.entity_family.ancestors(it)) {
            let Some(&reader) = self.readers.get(model.entity_name(ancestor)) else { continue };
            for &input in self.list[reader].takes.iter().filter(|_| unit.entity != Some(reader)) {
                let definition =
                    |it| model.input_of(it, &self.inputs[input]).map(std::ptr::from_ref);
                if entity.and_then(definition) == definition(ancestor) {
                    unit.inherited.push((reader, input));
                }
            }
        }
        self.list.push(unit);
        let index = self.list.len() - 1;
        self.classify(index, Some(stat), effects).map(|()| index)
    }
}
