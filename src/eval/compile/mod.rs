//! Turns a resolved entity into a program, and finds the faults that need no level.

mod base;
mod calls;
mod draws;
mod elsewhere;
mod formula;
mod names;
mod stat;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::code::Code;
use super::op::{Op, Reg, Unary, ZeroSumGroup};
use super::program::{self, Note, Program, Rank, StatPlan};
use super::resolve::{Model, Resolved, Setup, Subject};
use super::run::Key;
use crate::base::limits;
use crate::diagnostic::{Diagnostic, Name, Span, cycle, past_limit};
use crate::ir::{Engine, Expr};

/// The errors are empty if they were all reported when the rules were loaded.
pub type Compiled<T> = Result<T, Vec<Diagnostic>>;

/// `resolved` was made with `setup`, which also holds for the entities that it reads.
pub fn compile<'m>(
    model: &'m Model,
    resolved: &Resolved<'m>,
    setup: &'m Setup,
) -> Compiled<Program> {
    let mut shared = Shared::default();
    let mut compiler = Compiler::new(model, setup, resolved, &mut shared);
    compiler.everything();
    let program = compiler.finish(0..resolved.stats.len());
    if program.instructions.len() as f64
        * resolved.default_ends().count().min(limits::LEVELS as f64)
        > limits::STEPS as f64
    {
        shared.errors.push(past_limit(
            resolved.span,
            limits::STEPS,
            "operations times levels in an entity",
        ));
    }
    shared.verdict(resolved.name, program)
}

/// The faults in the formulas of these subjects, which loading alone does not find.
pub fn formula_errors(model: &Model, subjects: impl Iterator<Item = Subject>) -> Vec<Diagnostic> {
    let setup = Setup::default();
    let errors = |subject| compile(model, &model.resolve(subject, &setup), &setup).err();
    subjects.filter_map(errors).flatten().collect()
}

pub struct Condition {
    pub holds: Reg,
    /// The comparisons that it joins with `and` and `or`.
    pub comparisons: Vec<Comparison>,
}

/// Its result and its two sides, with their formulas unless they are plain numbers.
type Comparison = (Reg, [(Option<String>, Reg); 2]);

pub fn compile_with_condition<'m>(
    model: &'m Model,
    resolved: &Resolved<'m>,
    setup: &'m Setup,
    condition: &'m Expr,
) -> Compiled<(Program, Condition)> {
    let mut shared = Shared::default();
    let mut compiler = Compiler::new(model, setup, resolved, &mut shared);
    compiler.everything();
    let mut scope = Scope::per_level(compiler.key.text("expect"));
    let mut comparisons = Vec::new();
    let holds = compiler.condition(condition, &mut scope, &mut comparisons);
    let condition = Condition { holds, comparisons };
    let program = compiler.finish(0..resolved.stats.len());
    shared.verdict(resolved.name, (program, condition))
}

/// Compiles a formula that belongs to no entity.
pub fn compile_formula(model: &Model, engine: Engine, formula: &Expr) -> Compiled<(Program, Reg)> {
    let (resolved, setup, mut shared) =
        (Resolved::blank(engine), Setup::default(), Shared::default());
    let mut compiler = Compiler::new(model, &setup, &resolved, &mut shared);
    let value = compiler.formula(formula, &mut Scope::per_level(compiler.key));
    let program = compiler.finish(0..0);
    shared.verdict("", (program, value))
}

/// What a compiler shares with those that it starts for other entities' stats.
#[derive(Default)]
struct Shared<'m> {
    errors: Vec<Diagnostic>,
    is_broken: bool,
    /// What is being compiled, outermost first, each with the place that asked for it.
    trail: Vec<(Goal<'m>, Span)>,
    depth: usize,
    work: usize,
    /// The other entities' stats that are being compiled.
    reading: Vec<(Subject, &'m str)>,
}

impl Shared<'_> {
    fn verdict<T>(self, subject: &str, compiled: T) -> Compiled<T> {
        if self.errors.is_empty() && !self.is_broken {
            return Ok(compiled);
        }
        Err(self.errors.into_iter().map(|error| error.about(subject)).collect())
    }
}

/// Something that must not need itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal<'m> {
    Stat { entity: &'m str, name: &'m str },
    Input { entity: &'m str, owner: Option<usize>, name: &'m str },
    Function { name: &'m str, site: Key },
}

/// Where a formula stands, which settles what its names and its draws mean.
#[derive(Clone)]
struct Scope<'m> {
    /// The effect whose inputs come first.
    owner: Option<usize>,
    /// In a file's input, only the file's inputs can be read.
    is_file_wide: bool,
    level: Reg,
    parameters: &'m [String],
    arguments: Vec<Reg>,
    /// The place to blame for a formula that no file spells.
    call_site: Span,
    /// The stat whose base this is, and whether the formula is reading an earlier level.
    base_of: Option<usize>,
    is_in_past: bool,
    site: Key,
    is_per_level: bool,
    draws: u64,
    looks_back: u64,
}

impl Scope<'_> {
    fn per_level(site: Key) -> Self {
        Self {
            owner: None,
            is_file_wide: false,
            level: Code::LEVEL,
            parameters: &[],
            arguments: Vec::new(),
            call_site: Span::NOWHERE,
            base_of: None,
            is_in_past: false,
            site,
            is_per_level: true,
            draws: 0,
            looks_back: 0,
        }
    }
}

struct Compiler<'m, 'a> {
    model: &'m Model,
    setup: &'m Setup,
    resolved: &'a Resolved<'m>,
    shared: &'a mut Shared<'m>,
    code: Code,
    /// The subject's part of the key of each of its draws.
    key: Key,
    /// The level that each effect sees.
    effect_levels: Vec<Reg>,
    stats: Vec<stat::Slot<'m>>,
    /// The amounts of modifiers that several stats share.
    amounts: Vec<stat::SharedAmount<'m>>,
    inputs: IndexMap<(names::Home, &'m str), Reg>,
    postponed: Vec<elsewhere::Postponed<'m>>,
    zero_sums: Vec<ZeroSumGroup>,
    reads: IndexMap<(Subject, &'m str), Arc<Program>>,
    notes: HashMap<Reg, Note>,
}

impl<'m, 'a> Compiler<'m, 'a> {
    fn new(
        model: &'m Model,
        setup: &'m Setup,
        resolved: &'a Resolved<'m>,
        shared: &'a mut Shared<'m>,
    ) -> Self {
        let mut code = Code::new(resolved.profile);
        let pinned = resolved.uses.iter().map(|effect| effect.level);
        let effect_levels = pinned
            .map(|level| level.map_or(Code::LEVEL, |level| code.emit(Op::PinnedLevel(level))))
            .collect();
        shared.is_broken |= resolved.is_broken;
        Self {
            model,
            setup,
            resolved,
            shared,
            code,
            key: Key::ROOT.text(resolved.name),
            effect_levels,
            stats: stat::slots(resolved, setup),
            amounts: Vec::new(),
            inputs: IndexMap::new(),
            postponed: Vec::new(),
            zero_sums: Vec::new(),
            reads: IndexMap::new(),
            notes: HashMap::new(),
        }
    }

    fn everything(&mut self) {
        self.all_inputs();
        for index in 0..self.resolved.stats.len() {
            self.stat(index, Span::NOWHERE);
            self.compile_postponed();
        }
    }

    fn finish(mut self, stats: std::ops::Range<usize>) -> Program {
        self.compile_postponed();
        let Self { resolved, code, stats: slots, .. } = self;
        let plans: Vec<StatPlan> = slots
            .into_iter()
            .take(stats.end)
            .skip(stats.start)
            .filter_map(|slot| slot.plan)
            .collect();
        let is_own = |home: &names::Home| !matches!(home, names::Home::Effect(_));
        let inputs = self.inputs.iter().filter(|((home, _), _)| is_own(home));
        Program {
            name: resolved.name.into(),
            span: resolved.span,
            levels: resolved.levels,
            is_fractional: resolved.is_fractional,
            stats: plans,
            inputs: inputs.map(|(&(_, name), &reg)| (name.into(), reg)).collect(),
            ranks: ranks(resolved),
            has_memory: code.instructions.iter().any(|instruction| instruction.op.has_memory()),
            recurrences: program::recurrences(&code.instructions),
            instructions: code.instructions,
            zero_sums: self.zero_sums,
            reads: self.reads.into_values().collect(),
            notes: self.notes,
        }
    }

    /// Reports an error, and gives a register to stand for what could not be compiled.
    fn fail(&mut self, error: impl FnOnce(&Self) -> Diagnostic) -> Reg {
        if self.shared.errors.len() < limits::DIAGNOSTICS {
            let error = error(self);
            self.shared.errors.push(error);
        }
        Code::FAULT
    }

    /// Stands for something whose error has been reported already.
    fn broken(&mut self) -> Reg {
        self.shared.is_broken = true;
        Code::FAULT
    }

    /// Counts work against the limit, and says whether there is room for it.
    fn spend(&mut self, work: usize) -> bool {
        let had_room = self.shared.work <= limits::OPERATIONS;
        self.shared.work += work;
        let has_room = self.shared.work <= limits::OPERATIONS;
        if had_room && !has_room {
            self.fail(|it| {
                past_limit(it.resolved.span, limits::OPERATIONS, "operations in an entity")
            });
        }
        has_room
    }

    /// Compiles `goal`, unless that is already under way and so would never end.
    fn refusing_cycles(
        &mut self,
        goal: Goal<'m>,
        asked_at: Span,
        compile: impl FnOnce(&mut Self) -> Reg,
    ) -> Reg {
        if let Some(start) = self.shared.trail.iter().position(|(pursued, _)| *pursued == goal) {
            return self.fail(|compiler| compiler.cycle_from(start, asked_at));
        }
        self.shared.trail.push((goal, asked_at));
        let value = compile(self);
        self.shared.trail.pop();
        value
    }

    fn cycle_from(&self, start: usize, closed_at: Span) -> Diagnostic {
        let trail = &self.shared.trail[start..];
        let places = trail[1..].iter().map(|&(_, span)| span).chain([closed_at]);
        let link = |(&(goal, _), span): (&(Goal, Span), Span)| match goal {
            Goal::Stat { entity, name } if entity != self.resolved.name => {
                Name::new(format!("{name} of {entity}"), span)
            }
            Goal::Stat { name, .. } | Goal::Input { name, .. } => Name::new(name, span),
            Goal::Function { name, .. } => Name::new(format!("{name}()"), span),
        };
        let links: Vec<_> = trail.iter().zip(places).map(link).collect();
        cycle("formulas read each other", &links)
            .help("to build on the level before, read `previous(…)`")
    }

    /// In a traced program, marks `value` as standing for something that `explain` should name.
    fn noted(&mut self, value: Reg, note: impl FnOnce() -> Note) -> Reg {
        if !self.setup.is_traced {
            return value;
        }
        let copy = self.code.emit(Op::Unary(Unary::Copy, value));
        self.notes.insert(copy, note());
        copy
    }
}

fn ranks(resolved: &Resolved) -> Vec<Rank> {
    let groups = resolved.groups.iter().filter(|(owner, group)| owner.is_none() && group.is_rank());
    let mut ranks: Vec<_> = groups
        .map(|(_, group)| Rank {
            name: group.name.clone(),
            kills: group.kills,
            levels: group.when.range(),
            span: group.span,
        })
        .collect();
    ranks.sort_by(|a, b| a.levels.first.total_cmp(&b.levels.first));
    ranks
}
