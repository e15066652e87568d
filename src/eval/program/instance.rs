//! A program with all that it needs to run: the programs that it reads, and its arguments.

use std::collections::{HashMap, HashSet};
use std::ptr;
use std::sync::Arc;

use super::columns::Columns;
use super::op::{Op, Reg};
use super::{Program, StatPlan};
use crate::base::{limits, number};
use crate::diagnostic::cells::Address;
use crate::diagnostic::{Diagnostic, FileId, Name, Span};
use crate::ir::{self, Base, Expr, Series};

/// All that is compiled for an entity. Entities that differ only in their numbers share it.
#[derive(Debug)]
pub struct Linked {
    pub program: Arc<Program>,
    /// Each stat of another entity that is read, directly or not. A read needs only earlier ones.
    pub reads: Vec<Read>,
    /// Where only some stats were asked for, the index of each among the program's.
    pub wanted: Vec<usize>,
    /// The parameters of the program and of all its reads.
    pub parameters: Vec<Parameter>,
    /// The inputs that are formulas somewhere, and so no parameters there.
    pub formula_inputs: Vec<(String, Place)>,
    /// Where each of the entities that share it gets each of its words.
    pub words: Vec<WordSource>,
    /// The links that start from those, and so may lead elsewhere for each entity.
    pub links: Vec<LinkPlan>,
    /// Where entities of one form share it, the spans of the one that it was compiled from.
    pub spans: Vec<Span>,
    /// Whether other entities can run it. They cannot if this one's numbers ordered its modifiers,
    /// or if a link that leads nowhere left the kind of a value open.
    pub is_shareable: bool,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub entity: Arc<str>,
    /// It has just the one stat.
    pub program: Arc<Program>,
    /// How many formulas read it.
    pub readers: usize,
    /// How many links the longest chain from here has, this one included.
    pub links: usize,
}

/// Where a number or a formula stands in a model.
///
/// A span would not do: all parts of a cell's formula have the cell's, and a game's default has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// By its address, which holds because a model never changes.
    Written(usize),
    /// By its index among the caller's [own definitions](crate::eval::Given).
    Given(usize),
    /// A cell of a workbook that only its formulas read.
    Cell(FileId, Address),
}

impl Place {
    pub fn of(formula: &Expr) -> Self {
        Self::Written(ptr::from_ref(formula).addr())
    }

    pub fn of_entry(number_in_a_list: &f64) -> Self {
        Self::Written(ptr::from_ref(number_in_a_list).addr())
    }

    pub fn of_base(base: &Base) -> Self {
        match base {
            Base::Whole(Series::Formula(formula)) => Self::of(formula),
            by_level => Self::Written(ptr::from_ref(by_level).addr()),
        }
    }
}

/// A number that can change with no new compilation.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The input, or `None` for any other number.
    pub input: Option<String>,
    pub owner: Owner,
    pub source: Source,
}

/// Whose an input is.
#[derive(Clone, Debug)]
pub enum Owner {
    File,
    /// The entity that the program is run for.
    Entity,
    /// An effect, or an entity that is read.
    Other(String),
}

/// Where each of the entities that share a program gets a parameter's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// From its input of that name.
    Entity,
    /// From whether it has this tag.
    Tag(String),
    /// From the number of that index in its own definition.
    Own(usize),
    /// All get the same: that of a file, an effect, another entity or the caller.
    Common,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WordSource {
    /// From its text of that name.
    Entity(String),
    OwnName,
    /// All get the same: that of a formula, an effect or another entity.
    Common,
}

/// A word as it is written, and its [id](ir::word_id).
#[derive(Clone, Debug)]
pub struct Word {
    pub written: Name,
    pub id: f64,
}

impl From<Name> for Word {
    fn from(written: Name) -> Self {
        Self { id: ir::word_id(&written.text), written }
    }
}

/// What is read of whatever a word names.
#[derive(Debug)]
pub struct LinkPlan {
    /// The indexes of the word, and of the group that it leads to.
    pub word: usize,
    pub group: usize,
    /// What follows the text's name: `mult`, or `rarity.mult`.
    pub path: Name,
}

/// One entity's program, ready to run.
#[derive(Clone, Debug)]
pub struct Instance {
    pub name: Arc<str>,
    pub span: Span,
    pub linked: Arc<Linked>,
    /// A value for each parameter.
    pub arguments: Vec<f64>,
    /// Where each argument is written.
    pub places: Arc<[Option<Place>]>,
    pub words: Arc<[Word]>,
    /// The entity's own span for each of the [program's](Linked::spans).
    pub(in crate::eval) spans: Arc<[Span]>,
    /// For a combination, one for each role.
    pub members: Vec<Arc<BoundMember>>,
    pub groups: Vec<Arc<Group>>,
}

/// A member as it takes a role, with its effects. All the combinations that it is in share it.
#[derive(Debug)]
pub struct BoundMember {
    /// It has just the stats that are read of the role.
    pub instance: Instance,
    /// The facts that are asked of the role.
    pub facts: Vec<f64>,
    pub(in crate::eval) unmet_requirements: Vec<Diagnostic>,
    pub(in crate::eval) values: Columns,
}

/// One stat, taken over several entities.
#[derive(Debug)]
pub struct Group {
    /// The name or the pattern of its members.
    pub name: String,
    pub aggregate: Aggregate,
    /// Each has just that stat.
    pub members: Vec<Instance>,
    pub has_draws: bool,
    /// For a link that leads nowhere, and so has no member.
    pub dead_end: Option<DeadEnd>,
    /// The errors of the first member that has any.
    unmet_requirements: Vec<Diagnostic>,
    pub(in crate::eval) values: Columns,
}

/// A word that names nothing. It is a fault only where its link is read.
#[derive(Debug)]
pub struct DeadEnd {
    pub word: Name,
    /// Why it names nothing, unless it is simply unknown.
    pub reason: Option<&'static str>,
    /// All that it could have named, in order.
    pub names: Arc<[String]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    /// The one member that a link leads to.
    Link,
    Min,
    Max,
    Mean,
    Median,
    Sum,
}

impl Aggregate {
    /// NaN if any is at fault, or if there are none to take anything but a sum of.
    pub fn of(self, values: &mut [f64]) -> f64 {
        if values.iter().any(|value| !value.is_finite()) || values.is_empty() && self != Self::Sum {
            return f64::NAN;
        }
        // In order, so that the order of the file changes no sum.
        values.sort_by(f64::total_cmp);
        let (count, mut carried) = (values.len(), [0.0; 2]);
        let sum = values.iter().fold(0.0, |_, &value| number::add_compensated(&mut carried, value));
        match self {
            Self::Min | Self::Link => values[0],
            Self::Max => values[count - 1],
            Self::Mean => sum / count as f64,
            Self::Median => values[(count - 1) / 2].midpoint(values[count / 2]),
            Self::Sum => sum,
        }
    }
}

impl BoundMember {
    pub(in crate::eval) fn new(instance: Instance, facts: Vec<f64>, values: Columns) -> Self {
        Self { unmet_requirements: instance.unmet_requirements(), instance, facts, values }
    }
}

impl Group {
    pub(in crate::eval) fn new(name: String, aggregate: Aggregate, members: Vec<Instance>) -> Self {
        let mut unmet = members.iter().map(Instance::unmet_requirements);
        Self {
            name,
            aggregate,
            has_draws: members.iter().any(Instance::has_draws),
            dead_end: None,
            unmet_requirements: unmet.find(|errors| !errors.is_empty()).unwrap_or_default(),
            members,
            values: Columns::with_room(limits::LEVELS),
        }
    }

    pub(in crate::eval) fn nowhere(dead_end: DeadEnd) -> Self {
        let name = dead_end.word.text.clone();
        Self { dead_end: Some(dead_end), ..Self::new(name, Aggregate::Link, Vec::new()) }
    }

    /// The member that it leads to, if it is a link.
    pub fn target(&self) -> Option<&Instance> {
        self.members.first().filter(|_| self.aggregate == Aggregate::Link)
    }

    /// The level at which its members are read. A link's target that has just one is read there.
    pub fn level_for(&self, level: f64) -> f64 {
        let levels = self.target().map(|target| &target.program().levels);
        levels.filter(|levels| levels.count() == 1.0).map_or(level, |levels| levels.first)
    }
}

impl Instance {
    pub fn program(&self) -> &Arc<Program> {
        &self.linked.program
    }

    /// One of the stats that were asked for, where only some were.
    pub(in crate::eval) fn wanted(&self, index: usize) -> &StatPlan {
        &self.program().stats[self.linked.wanted[index]]
    }

    /// Where the entity has what its program has at `span`, which may be in another of its form.
    pub fn own_span(&self, span: Span) -> Span {
        let index = self.linked.spans.iter().position(|&other| other == span);
        let own = index.filter(|_| span != Span::NOWHERE).and_then(|index| self.spans.get(index));
        own.copied().unwrap_or(span)
    }

    /// Whether it draws, or anything that it reads does.
    pub fn has_draws(&self) -> bool {
        self.program().has_draws || self.has_random_member()
    }

    /// Whether `reg` may depend on a draw.
    pub fn is_random(&self, reg: Reg) -> bool {
        self.program().is_random(reg)
            || self.has_random_member() && self.program().reads_members(reg)
    }

    /// Hands `visit` the instance and all its members, each with the name that its inputs go by.
    /// A group's members go by the group's name.
    pub fn each_instance<'a>(&'a self, visit: &mut impl FnMut(&'a Self, &'a str)) {
        let (mut waiting, mut seen) = (vec![(self, &*self.name)], HashSet::new());
        while let Some((instance, name)) = waiting.pop() {
            visit(instance, name);
            for group in instance.groups.iter().rev().filter(|it| seen.insert(Arc::as_ptr(it))) {
                waiting.extend(group.members.iter().rev().map(|member| (member, &*group.name)));
            }
            waiting
                .extend(instance.members.iter().rev().map(|it| (&it.instance, &*it.instance.name)));
        }
    }

    /// The errors for what its formulas, and its members', cannot do with their arguments.
    pub(in crate::eval) fn unmet_requirements(&self) -> Vec<Diagnostic> {
        let own = self.linked.programs().flat_map(|it| it.unmet_requirements(&self.arguments));
        let of_groups = self.groups.iter().flat_map(|it| it.unmet_requirements.iter().cloned());
        let mut errors = Vec::new();
        for mut error in own.chain(of_groups) {
            (error.span, error.subjects) = (self.own_span(error.span), vec![self.name.to_string()]);
            errors.push(error);
        }
        errors.extend(
            self.members.iter().flat_map(|member| member.unmet_requirements.iter().cloned()),
        );
        errors
    }

    /// Whether any arguments and words at all would do.
    pub(in crate::eval) fn has_no_requirements(&self) -> bool {
        self.linked.links.is_empty()
            && self.linked.programs().all(|program| program.requirements.is_empty())
            && self.groups.iter().all(|group| group.unmet_requirements.is_empty())
    }

    /// For each register, whether a place that passes `is_changed` has a part in it.
    pub fn moved_by(&self, is_changed: &impl Fn(Place) -> bool) -> Vec<bool> {
        let has_part_in =
            |member: &Self, read| member.moved_by(is_changed)[member.wanted(read).value.index()];
        let mut reads_depend = Vec::new();
        let dependents = |program: &Program, reads_depend: &[bool]| {
            program.dependents(|op| match *op {
                Op::Read(read, _) => reads_depend[read.index],
                Op::Group(foreign, _) => {
                    self.groups[foreign.index].members.iter().any(|it| has_part_in(it, 0))
                }
                Op::Member { role, read, .. } => has_part_in(&self.members[role].instance, read),
                _ => self.places[op.parameters()].iter().any(|it| it.is_some_and(is_changed)),
            })
        };
        for Read { program, .. } in &self.linked.reads {
            reads_depend.push(dependents(program, &reads_depend)[program.stats[0].value.index()]);
        }
        dependents(self.program(), &reads_depend)
    }

    fn has_random_member(&self) -> bool {
        self.members.iter().any(|member| member.instance.has_draws())
    }
}

impl Linked {
    /// Each read's program, and then the entity's own.
    pub fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        self.reads.iter().map(|read| &read.program).chain([&self.program])
    }
}

/// The places that some values are computed from. A member that several share is followed once.
#[derive(Default)]
pub struct PlacesRead {
    pub places: HashSet<Place>,
    /// By address, and held so that nothing else gets that address. A member counts for each stat.
    members: HashMap<(usize, usize), Arc<BoundMember>>,
    groups: HashMap<usize, Arc<Group>>,
}

impl PlacesRead {
    /// Adds the places behind these registers, and behind the levels that its roles are read at.
    pub fn add(&mut self, instance: &Instance, regs: impl IntoIterator<Item = Reg>) {
        let programs = Vec::from_iter(instance.linked.programs());
        let regs = regs.into_iter().chain(instance.program().roles.iter().map(|role| role.level));
        let mut waiting = Vec::from_iter(regs.map(|reg| (programs.len() - 1, reg)));
        let mut seen = Vec::from_iter(programs.iter().map(|it| vec![false; it.instructions.len()]));
        while let Some((program, reg)) = waiting.pop() {
            if std::mem::replace(&mut seen[program][reg.index()], true) {
                continue;
            }
            let op = programs[program].op(reg);
            waiting.extend(op.operands().iter().map(|&operand| (program, operand)));
            match *op {
                Op::Read(foreign, _) => {
                    waiting.push((foreign.index, programs[foreign.index].stats[0].value))
                }
                Op::Group(foreign, _) => self.add_group(&instance.groups[foreign.index]),
                Op::Member { role, read, .. } => self.add_member(&instance.members[role], read),
                _ => self.places.extend(instance.places[op.parameters()].iter().flatten()),
            }
        }
    }

    fn add_group(&mut self, group: &Arc<Group>) {
        if self.groups.insert(Arc::as_ptr(group).addr(), group.clone()).is_none() {
            for member in &group.members {
                self.add(member, [member.wanted(0).value]);
            }
        }
    }

    fn add_member(&mut self, member: &Arc<BoundMember>, read: usize) {
        if self.members.insert((Arc::as_ptr(member).addr(), read), member.clone()).is_none() {
            self.add(&member.instance, [member.instance.wanted(read).value]);
        }
    }
}
