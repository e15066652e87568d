//! A program with all that it needs to run: the programs that it reads, and its arguments.

use std::sync::Arc;

use super::columns::Columns;
use super::op::Reg;
use super::program::{Program, StatPlan};
use crate::diagnostic::{Diagnostic, Span};

/// All that is compiled for an entity. Entities that differ only in their inputs share it.
#[derive(Clone, Debug)]
pub struct Linked {
    pub program: Arc<Program>,
    /// Each stat of another entity that is read, directly or not. A read needs only earlier ones.
    pub reads: Vec<Read>,
    pub groups: Vec<Arc<Group>>,
    /// Where only some stats were asked for, the place of each among the program's.
    pub wanted: Vec<usize>,
    /// Those of the program and of all its reads.
    pub parameters: Vec<Parameter>,
    /// The inputs that are formulas somewhere, and so no parameters there.
    pub formula_inputs: Vec<String>,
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

/// A number that can change with no new compilation.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The input, or `None` for any other number.
    pub input: Option<String>,
    #[cfg(feature = "cli")]
    pub owner: Owner,
    pub source: Source,
}

/// Whose an input is.
#[cfg(feature = "cli")]
#[derive(Clone, Debug)]
pub enum Owner {
    File,
    /// The entity that the program is run for.
    Entity,
    /// An effect, or an entity that is read.
    Other(String),
}

/// Where a parameter's value comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// One of the setup's [given numbers](super::Setup::given).
    Given(usize),
    /// The entity that the program is run for.
    Entity,
    /// Whether that entity has this tag.
    Tag(String),
    /// One of the numbers in that entity's own modifiers.
    Modifier(usize),
    /// A file, an effect or another entity, and so the same for all who share the program.
    Written(f64),
}

/// One entity's program, ready to run.
#[derive(Clone, Debug)]
pub struct Instance {
    pub name: Arc<str>,
    pub span: Span,
    pub linked: Arc<Linked>,
    /// A value for each parameter.
    pub arguments: Vec<f64>,
    /// For a combination, one for each role.
    pub sides: Vec<Arc<Side>>,
}

/// A member as it takes a role, with its effects. All the combinations that it is in share it.
#[derive(Debug)]
pub struct Side {
    /// It has what is read of the role.
    pub instance: Instance,
    /// Those that are asked of the role.
    pub facts: Vec<f64>,
    pub(super) values: Columns,
}

/// One stat, taken over several entities.
#[derive(Debug)]
pub struct Group {
    /// The name or the pattern of its members.
    #[cfg(feature = "cli")]
    pub name: String,
    pub aggregate: Aggregate,
    /// Each has just that stat.
    pub members: Vec<Instance>,
    pub has_draws: bool,
    pub(super) values: Columns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    Min,
    Max,
    Mean,
    Median,
    Sum,
}

impl Instance {
    pub fn program(&self) -> &Arc<Program> {
        &self.linked.program
    }

    /// Where only some stats were asked for, those.
    pub(super) fn wanted(&self, place: usize) -> &StatPlan {
        &self.program().stats[self.linked.wanted[place]]
    }

    /// Whether the seed has a say in it, or in anything that it reads.
    pub fn has_draws(&self) -> bool {
        self.program().has_draws || self.has_random_side()
    }

    /// Whether the seed may have a say in `reg`.
    pub fn is_random(&self, reg: Reg) -> bool {
        self.program().is_random(reg) || self.has_random_side() && self.program().reads_members(reg)
    }

    /// Whether giving the input another value takes a new compilation.
    pub fn has_compiled_in(&self, input: &str) -> bool {
        !self.sides.is_empty()
            || !self.linked.groups.is_empty()
            || self.linked.formula_inputs.iter().any(|name| name == input)
    }

    /// Whether the given number of that place in the setup has a part in any of these values.
    #[cfg(feature = "cli")]
    pub fn depends_on_given(&self, regs: &[Reg], given: usize) -> bool {
        let is_moved = self.moved_by_given(&(given..given + 1));
        regs.iter().any(|reg| is_moved[reg.index()])
    }

    /// For each register, whether one of the given numbers at these places has a part in it.
    #[cfg(feature = "cli")]
    pub(super) fn moved_by_given(&self, given: &std::ops::Range<usize>) -> Vec<bool> {
        use super::op::Op;

        let Linked { program, reads, groups, parameters, .. } = &*self.linked;
        let has_part_in =
            |member: &Self, read| member.moved_by_given(given)[member.wanted(read).value.index()];
        let mut reads_depend = Vec::new();
        let dependents = |program: &Program, reads_depend: &[bool]| {
            program.dependents(|op| match *op {
                Op::Parameter(index) => {
                    matches!(parameters[index].source, Source::Given(it) if given.contains(&it))
                }
                Op::Read(read, _) => reads_depend[read.index],
                Op::Group(link, _) => {
                    groups[link.index].members.iter().any(|it| has_part_in(it, 0))
                }
                Op::Member { role, read, .. } => has_part_in(&self.sides[role].instance, read),
                _ => false,
            })
        };
        for Read { program, .. } in reads {
            reads_depend.push(dependents(program, &reads_depend)[program.stats[0].value.index()]);
        }
        dependents(program, &reads_depend)
    }

    fn has_random_side(&self) -> bool {
        self.sides.iter().any(|side| side.instance.has_draws())
    }
}

impl Linked {
    /// Each read's program, and then the entity's own.
    pub fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        self.reads.iter().map(|read| &read.program).chain([&self.program])
    }

    /// The errors for what the formulas cannot do with these arguments.
    pub fn unmet_requirements(&self, arguments: &[f64]) -> Vec<Diagnostic> {
        self.programs().flat_map(|program| program.unmet_requirements(arguments)).collect()
    }
}
