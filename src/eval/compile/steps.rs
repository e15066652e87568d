//! A long calculation outside any entity, as a workbook's is: steps that each apply a short formula
//! to numbers and to the values of earlier steps.

use std::sync::LazyLock;

use super::compile_by;
use super::compiler::{CompileOptions, Scope};
use crate::eval::model::{Compiled, Model, Resolved, Setup};
use crate::eval::program::{Code, Instance, Reg, Source};
use crate::eval::random::Site;
use crate::ir::{Engine, Expr};

/// What a step's formula calls its operands.
static PARAMETERS: LazyLock<[String; 3]> = LazyLock::new(|| ["a", "b", "c"].map(String::from));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Number(f64),
    /// The value of the step of that index.
    Step(u32),
}

pub enum Step {
    /// The instance's next argument, which is this number at first.
    Argument(f64),
    /// The formula of that index.
    Formula(u32, [Operand; 3]),
}

/// Gives the register of each step too. The formulas may call the model's curves.
pub fn compile_steps(
    model: &Model,
    formulas: &[Expr],
    steps: &[Step],
    is_unrounded: bool,
) -> Compiled<(Instance, Vec<Reg>)> {
    let resolved = Resolved::blank(Engine::Exact);
    let setup = Setup { is_unrounded, ..Setup::default() };
    compile_by(model, &resolved, &setup, CompileOptions::default(), |compiler| {
        let mut scope = Scope { parameters: &*PARAMETERS, ..Scope::per_level(Site::of_entity()) };
        let mut regs = Vec::with_capacity(steps.len());
        for step in steps {
            // The limit on operations holds for each step.
            compiler.shared.work = 0;
            let value = match *step {
                Step::Argument(number) => compiler.parameter(None, Source::Common, None, number),
                Step::Formula(formula, operands) => {
                    scope.arguments.clear();
                    scope.arguments.extend(operands.map(|operand| match operand {
                        Operand::Number(0.0) => Code::ZERO,
                        Operand::Number(number) => compiler.code.number(number),
                        Operand::Step(step) => regs[step as usize],
                    }));
                    compiler.formula(&formulas[formula as usize], &mut scope)
                }
            };
            regs.push(value);
        }
        regs
    })
}
