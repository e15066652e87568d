//! The state of one entity's compilation, and the steps that every part of it takes.
//!
//! The compiler descends a formula recursively. The files beside this one each add the methods for
//! one kind of thing that it meets there.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::limits;
use crate::diagnostic::{Diagnostic, Name, Span, cycle, past_limit};
use crate::eval::model::{Contents, GroupKey, Model, OwnNumbers, Resolved, Setup, Subject, With};
use crate::eval::profile::{Precision, Profile};
use crate::eval::program::{
    Code, Fact, Group, LinkPlan, Memos, Note, Op, Owner, Parameter, Place, Program, Rank, Read,
    Reg, Requirement, Source, StatPlan, Unary, ValueKind, Word, WordSource, recurrences,
};
use crate::eval::random::{Site, ZeroSumGroup};
use crate::ir::{self, Advice, Expr, Modifier};

/// What is wanted of a subject, and by whom. By default, a caller wants all of it.
#[derive(Clone, Copy, Default)]
pub struct CompileOptions<'a> {
    /// The stats that a role or a group reads.
    pub only: Option<&'a [Name]>,
    /// The groups that wait for it, outermost first.
    pub open_groups: &'a [OpenGroup],
    /// How many operations wait for it.
    pub depth: usize,
    pub own_numbers: Option<OwnNumbers<'a>>,
}

/// A group that is being compiled, and must not need itself.
pub type OpenGroup = (GroupKey, Name);

/// What a compiler shares with those that it starts for other entities' stats.
#[derive(Default)]
pub struct Shared<'m> {
    pub errors: Vec<Diagnostic>,
    failed_spans: HashSet<Span>,
    /// It uses something whose error was reported when the rules were loaded.
    pub is_broken: bool,
    pub parameters: Vec<Parameter>,
    pub arguments: Vec<f64>,
    pub places: Vec<Option<Place>>,
    pub formula_inputs: Vec<(String, Place)>,
    /// The parameters of each curve, grid or look-up that has any, by its address.
    pub open_tables: HashMap<usize, std::ops::Range<usize>>,
    pub word_sources: Vec<WordSource>,
    pub words: Vec<Word>,
    pub links: Vec<LinkPlan>,
    pub own: Option<Own<'m>>,
    /// The entity's own numbers or words have shaped the program, so no other can run it.
    pub is_for_one_entity: bool,
    pub reads: Vec<Read>,
    /// The index in `reads` of each stat that has been compiled.
    pub known_reads: HashMap<(Subject, &'m str), usize>,
    /// The other entities' stats that are being compiled.
    pub reading: Vec<(Subject, &'m str)>,
    /// The effects that act on those entities.
    pub passed_on: &'m [With],
    pub groups: Vec<Arc<Group>>,
    pub open_groups: &'m [OpenGroup],
    pub depth: usize,
    pub work: usize,
    /// What is being compiled, outermost first, each with the span that asked for it.
    trail: Vec<(Unfinished<'m>, Span)>,
}

impl<'m> Shared<'m> {
    pub fn new(passed_on: &'m [With], options: CompileOptions<'m>) -> Self {
        let CompileOptions { open_groups, depth, own_numbers, .. } = options;
        let own = own_numbers.map(|own| {
            let Contents { numbers, spans, .. } = Contents::of(own.entity);
            let indexes = numbers.into_iter().map(|(place, _)| place).zip(0..).collect();
            Own { indexes, differ: own.differ, spans }
        });
        Self { passed_on, open_groups, depth, own, ..Self::default() }
    }
}

/// The numbers of the entity's own definition, where others of its form are to run its program.
pub struct Own<'m> {
    indexes: HashMap<Place, usize>,
    differ: &'m [bool],
    pub spans: Vec<Span>,
}

/// Something that is being compiled, and must not need itself.
#[derive(PartialEq, Eq)]
pub enum Unfinished<'m> {
    Stat { entity: &'m str, name: &'m str },
    Input { entity: &'m str, owner: Option<usize>, name: &'m str },
    Function { entity: &'m str, name: &'m str, site: Site },
    RoleLevel { entity: &'m str, name: &'m str },
}

/// Whose an input is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    File,
    Entity,
    Effect(usize),
}

/// Where a formula stands, which settles what its names and its draws mean.
#[derive(Clone)]
pub struct Scope<'m> {
    /// The effect whose inputs come first.
    pub owner: Option<usize>,
    /// In a file's input, only the file's inputs can be read.
    pub is_file_wide: bool,
    pub level: Reg,
    pub parameters: &'m [String],
    pub arguments: Vec<Reg>,
    /// The span to blame for a formula that no file spells.
    pub call_site: Span,
    /// The stat whose base this is, and whether the formula is reading an earlier level.
    pub base_of: Option<usize>,
    pub is_in_past: bool,
    pub site: Site,
    pub is_per_level: bool,
    pub draws: u64,
    pub looks_back: u64,
}

impl Scope<'_> {
    pub fn per_level(site: Site) -> Self {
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

pub struct Compiler<'m, 'a> {
    pub model: &'m Model,
    pub setup: &'m Setup,
    pub resolved: &'a Resolved<'m>,
    pub shared: &'a mut Shared<'m>,
    pub code: Code,
    /// The level that each effect sees.
    pub effect_levels: Vec<Reg>,
    /// The parameter of each slot that has a choice, and the inputs that their members replace.
    pub slots: Vec<Reg>,
    pub worn_inputs: IndexMap<&'m str, Reg>,
    pub stats: Vec<StatState<'m>>,
    /// The amounts of modifiers that several stats share.
    pub amounts: Vec<SharedAmount<'m>>,
    pub inputs: IndexMap<(Home, &'m str), Reg>,
    pub odd_names: OnceCell<OddNames<'m>>,
    pub postponed: Vec<Postponed<'m>>,
    pub roles: Vec<Asked>,
    pub sites: Vec<Site>,
    pub zero_sums: IndexMap<(Home, &'m str), ZeroSumGroupPlan<'m>>,
    /// The registers that hold no number.
    pub kinds: HashMap<Reg, ValueKind>,
    requirements: Vec<(Requirement, Span)>,
    notes: HashMap<Reg, Note>,
}

/// One stat, as far as it has been compiled.
#[derive(Default)]
pub struct StatState<'m> {
    pub modifiers: Vec<Attached<'m>>,
    pub base: Option<Reg>,
    pub plan: Option<StatPlan>,
}

/// A modifier that acts on a stat, with the effect that brought it.
#[derive(Clone, Copy)]
pub struct Attached<'m> {
    pub owner: Option<usize>,
    pub group: &'m ir::Group,
    pub modifier: &'m Modifier,
}

pub struct SharedAmount<'m> {
    pub modifier: &'m Modifier,
    pub owner: Option<usize>,
    pub precision: Precision,
    pub amount: Reg,
}

/// The names that have a `-` or a space, and so are written otherwise in a formula.
pub struct OddNames<'m> {
    pub by_spelling: HashMap<String, Vec<&'m str>>,
    /// By each two neighbouring parts of a name with hyphens.
    pub by_parts: HashMap<(&'m str, &'m str), &'m str>,
}

/// The operand of an [`Op::Previous`], which waits until the stats that it reads are finished.
pub struct Postponed<'m> {
    pub reader: Reg,
    pub operand: &'m Expr,
    pub scope: Scope<'m>,
    pub profile: &'static Profile,
}

/// What has been asked of a role so far.
#[derive(Default)]
pub struct Asked {
    pub level: Option<Reg>,
    pub reads: Vec<(Name, Reg)>,
    pub facts: Vec<Fact>,
}

pub struct ZeroSumGroupPlan<'m> {
    pub group: ZeroSumGroup,
    /// In the order of their names, so that the order of the file changes no number.
    pub members: Vec<&'m str>,
    /// The ends of the first member that was compiled.
    pub ends: [Reg; 2],
}

impl<'m, 'a> Compiler<'m, 'a> {
    pub fn new(
        model: &'m Model,
        setup: &'m Setup,
        resolved: &'a Resolved<'m>,
        shared: &'a mut Shared<'m>,
    ) -> Self {
        let mut code = Code::new(resolved.profile);
        let mut effect_levels = Vec::new();
        for effect in &resolved.uses {
            effect_levels
                .push(effect.level.map_or(Code::LEVEL, |at| code.emit(Op::PinnedLevel(at))));
        }
        shared.is_broken |= resolved.is_broken;
        let mut compiler = Self {
            model,
            setup,
            resolved,
            shared,
            code,
            effect_levels,
            slots: Vec::new(),
            worn_inputs: IndexMap::new(),
            stats: Vec::new(),
            amounts: Vec::new(),
            inputs: IndexMap::new(),
            odd_names: OnceCell::new(),
            postponed: Vec::new(),
            roles: resolved.roles.iter().map(|_| Asked::default()).collect(),
            sites: Vec::new(),
            zero_sums: IndexMap::new(),
            kinds: HashMap::new(),
            requirements: Vec::new(),
            notes: HashMap::new(),
        };
        for _ in &resolved.slots {
            let slot = compiler.parameter(None, Source::Common, None, 0.0);
            compiler.slots.push(slot);
        }
        for fault in &resolved.faults {
            compiler.fail(|_| fault.clone());
        }
        compiler.attach_modifiers();
        compiler
    }

    /// The program, with those of these stats that have been compiled.
    pub fn finish(mut self, stats: std::ops::Range<usize>) -> Program {
        let roles = self.role_plans();
        self.compile_postponed();
        let mut instructions = self.code.instructions;
        instructions.shrink_to_fit();

        let worn = self.worn_inputs.into_iter();
        let replaced = self.resolved.inputs.iter().filter_map(|(&name, input)| {
            Some((name, *self.inputs.get(&(Home::Effect(input.owner?), name))?))
        });
        let mut program = Program {
            levels: self.resolved.levels.clone(),
            start: self.resolved.start,
            is_fractional: self.resolved.is_fractional,
            stats: self.stats.drain(stats).filter_map(|stat| stat.plan).collect(),
            inputs: (self.inputs.iter())
                .filter(|((home, _), _)| !matches!(home, Home::Effect(_)))
                .map(|(&(_, name), &reg)| (name.into(), reg))
                .collect(),
            replaced_inputs: worn.chain(replaced).map(|(name, reg)| (name.into(), reg)).collect(),
            slots: self.slots,
            ranks: ranks(self.resolved),
            roles,
            conditions: Vec::new(),
            has_memory: instructions.iter().any(|instruction| instruction.op.has_memory()),
            has_draws: instructions.iter().any(|instruction| instruction.op.is_draw()),

            recurrences: recurrences(&instructions),
            instructions,
            zero_sums: self.zero_sums.into_values().map(|plan| plan.group).collect(),
            sites: self.sites,
            requirements: self.requirements,
            notes: self.notes,
            kinds: self.kinds,
            memos: Memos::default(),
        };
        if self.setup.is_unrounded {
            program.drop_rounding();
        }
        program
    }

    /// A number that can be changed later. `place` and `value` are this entity's.
    pub fn parameter(
        &mut self,
        input: Option<(Home, &str)>,
        source: Source,
        place: Option<Place>,
        value: f64,
    ) -> Reg {
        let index = self.add_parameter(input, source, place, value);
        let parameter = self.code.emit(Op::Parameter(index));
        self.code.narrow(parameter)
    }

    /// The number that is written at `place`, as a parameter.
    pub fn written_number(&mut self, place: Place, value: f64) -> Reg {
        self.parameter(None, self.source_of(place), Some(place), value)
    }

    /// As [`Self::parameter`], but it gives the parameter's index, and no register.
    pub fn add_parameter(
        &mut self,
        input: Option<(Home, &str)>,
        source: Source,
        place: Option<Place>,
        value: f64,
    ) -> usize {
        self.shared.parameters.push(Parameter {
            input: input.map(|(_, name)| name.into()),
            owner: self.owner(input.map_or(Home::Entity, |(home, _)| home)),
            source,
        });
        self.shared.arguments.push(value);
        self.shared.places.push(place);
        self.shared.places.len() - 1
    }

    /// Where the others who run the program get the number that stands at `place`.
    pub fn source_of(&self, place: Place) -> Source {
        let own = self.shared.own.as_ref().filter(|_| self.shared.reading.is_empty());
        own.and_then(|own| own.indexes.get(&place)).map_or(Source::Common, |&it| Source::Own(it))
    }

    /// Whether some of the others who run the program have another number at `place`.
    pub fn differs_at(&self, place: Place) -> bool {
        let own = self.shared.own.as_ref();
        matches!(self.source_of(place), Source::Own(index) if own.is_some_and(|it| it.differ[index]))
    }

    fn owner(&self, home: Home) -> Owner {
        match home {
            Home::File => Owner::File,
            Home::Effect(effect) => Owner::Other(self.resolved.uses[effect].name.into()),
            Home::Entity if self.shared.reading.is_empty() => Owner::Entity,
            Home::Entity => Owner::Other(self.resolved.name.into()),
        }
    }

    pub fn require(&mut self, requirement: Requirement) {
        if !self.resolved.is_partial {
            self.requirements.push((requirement, self.code.span));
        }
    }

    /// Reports an error, and gives a register to stand for what could not be compiled.
    pub fn fail(&mut self, error: impl FnOnce(&Self) -> Diagnostic) -> Reg {
        if self.resolved.is_partial {
            return self.broken();
        }
        let is_new_span = self.shared.failed_spans.insert(self.code.span);
        if self.shared.errors.len() < limits::DIAGNOSTICS {
            let error = error(self);
            self.shared.errors.push(error);
        } else if is_new_span {
            self.shared.errors[limits::DIAGNOSTICS - 1].add_left_out(1);
        }
        Code::FAULT
    }

    /// Takes on the errors of something that was compiled apart.
    pub fn fail_with(&mut self, errors: Vec<Diagnostic>) -> Reg {
        for mut error in errors {
            error.subjects.clear();
            self.fail(|_| error);
        }
        self.broken()
    }

    /// The error with what the front end has to say of the name at its span, if anything.
    pub fn advised(&self, error: &Diagnostic) -> Option<Diagnostic> {
        let Advice { help, fix } = self.model.rules.advice.get(&error.span)?;
        let mut error = error.clone().help(help);
        error.fix.clone_from(fix);
        Some(error)
    }

    /// Stands for something whose error has been reported already.
    pub fn broken(&mut self) -> Reg {
        self.shared.is_broken = true;
        Code::FAULT
    }

    /// Counts work against the limit, and says whether there is room for it.
    pub fn spend(&mut self, work: usize) -> bool {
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

    /// Runs `compile` for `what`, unless that is already under way and so would never end.
    pub fn refusing_cycles(
        &mut self,
        what: Unfinished<'m>,
        asked_at: Span,
        compile: impl FnOnce(&mut Self) -> Reg,
    ) -> Reg {
        if let Some(start) = self.shared.trail.iter().position(|(earlier, _)| *earlier == what) {
            return self.fail(|compiler| compiler.cycle_from(start, asked_at));
        }
        self.shared.trail.push((what, asked_at));
        let value = compile(self);
        self.shared.trail.pop();
        value
    }

    fn cycle_from(&self, start: usize, closed_at: Span) -> Diagnostic {
        let trail = &self.shared.trail[start..];
        let spans = trail[1..].iter().map(|&(_, span)| span).chain([closed_at]);
        let mut links = Vec::new();
        for ((what, _), span) in trail.iter().zip(spans) {
            let name = match *what {
                Unfinished::Stat { entity, name } if entity != self.resolved.name => {
                    format!("{name} of {entity}")
                }
                Unfinished::Stat { name, .. } | Unfinished::Input { name, .. } => name.into(),
                Unfinished::Function { name, .. } => format!("{name}()"),
                Unfinished::RoleLevel { name, .. } => format!("{name}.level"),
            };
            links.push(Name::new(name, span));
        }
        cycle("formulas read each other", &links)
            .help("to build on the level before, read `previous(…)`")
    }

    /// In a traced program, marks `value` as standing for something that `explain` should name.
    pub fn noted(&mut self, value: Reg, note: impl FnOnce() -> Note) -> Reg {
        if !self.setup.is_traced && self.setup.optional.is_none() {
            return value;
        }
        let copy = self.code.emit(Op::Unary(Unary::Copy, value));
        self.notes.insert(copy, note());
        self.of_kind(copy, self.kind(value))
    }
}

fn ranks(resolved: &Resolved) -> Vec<Rank> {
    let groups = resolved.groups.iter().filter(|(owner, group)| owner.is_none() && group.is_rank());
    let mut ranks: Vec<_> = groups
        .map(|(_, group)| Rank {
            name: group.name.as_deref().map(Into::into),
            kills: group.kills,
            levels: group.when.range(),
            span: group.span,
        })
        .collect();
    ranks.sort_by(|a, b| a.levels.first.total_cmp(&b.levels.first));
    ranks
}
