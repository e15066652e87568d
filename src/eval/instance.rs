//! A program with all that it needs to run: the programs that it reads, and its arguments.

use std::sync::Arc;

use super::program::Program;
use crate::diagnostic::{Diagnostic, Span};

/// All that is compiled for an entity. Entities that differ only in their inputs share it.
#[derive(Debug)]
pub struct Linked {
    pub program: Arc<Program>,
    /// Each stat of another entity that is read, directly or not. A read needs only earlier ones.
    pub reads: Vec<Read>,
    /// Those of the program and of all its reads.
    pub parameters: Vec<Parameter>,
    /// The inputs that are formulas somewhere, and so no parameters there.
    pub formula_inputs: Vec<String>,
}

#[derive(Debug)]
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
#[derive(Debug)]
pub struct Parameter {
    /// The input, or `None` for a stat's base.
    pub input: Option<String>,
    pub source: Source,
}

/// Where a parameter's value comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// One of the setup's [given numbers](super::Setup::given).
    Given(usize),
    /// The entity that the program is run for.
    Entity,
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

    /// Whether the given number of that place in the setup has a part in any of these stats.
    #[cfg(feature = "cli")]
    pub fn depends_on_given(&self, stats: &[usize], given: usize) -> bool {
        use super::op::Op;

        let mut reads_depend = Vec::new();
        let dependents = |program: &Program, reads_depend: &[bool]| {
            program.dependents(|op| match *op {
                Op::Parameter(index) => self.parameters[index].source == Source::Given(given),
                Op::Read(read, _) => reads_depend[read.index],
                _ => false,
            })
        };
        for Read { program, .. } in &self.reads {
            reads_depend.push(dependents(program, &reads_depend)[program.stats[0].value.index()]);
        }
        let dependents = dependents(&self.program, &reads_depend);
        stats.iter().any(|&stat| dependents[self.program.stats[stat].value.index()])
    }
}
