//! The built-in functions: one entry each, with its manual, its arguments, its value and its bounds.
//!
//! The names in [`Builtin`](crate::ir::Builtin) are reserved. Any function that is added here later
//! is found only after the rules' own functions and curves, so that it breaks no file.

use std::ops::RangeInclusive;

use self::Argument::{Entity, Group, Label, Number, Role, Stat, Tag};
use super::compiler::{Compiler, Scope};
use super::levels::LookBack;
use crate::eval::program::{Aggregate, Binary, Interval, Math, Reg};
use crate::eval::random::DrawKind;
use crate::ir::{Callee, Expr, ExprKind, Keyword, Rounding, RuleSet};

pub struct Function {
    pub name: &'static str,
    pub parameters: &'static str,
    pub arity: RangeInclusive<usize>,
    /// What each argument is. The last stands for any further ones too.
    arguments: &'static [Argument],
    /// What it gives, in words that follow "gives".
    pub manual: &'static str,
    pub(super) body: Body,
}

/// What an argument is: a number, or the name of something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Number,
    Entity,
    /// Entities or effects, named as a role's members are.
    Group,
    /// A stat of the entity or the group that the first argument names.
    Stat,
    /// A role of the matchup. It may be left out.
    Role,
    Tag,
    /// A name that only ties some calls together.
    Label,
}

type Compile = for<'m> fn(&mut Compiler<'m, '_>, &'m Expr, &mut Scope<'m>) -> Reg;

pub(super) enum Body {
    /// An operation of its own, which states its value and its bounds.
    Math(Math),
    /// Other operations on its arguments' values. Those have their own values and bounds.
    Composed(fn(&mut Compiler, &[Reg]) -> Reg),
    /// Other operations too, but it is handed the call and compiles the arguments itself.
    Lazy(Compile),
    /// A random number. It is compiled as `Lazy` is.
    Draw(Compile),
}

impl Function {
    pub fn all() -> &'static [Self] {
        FUNCTIONS
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// The function that `formula` is a call of. `None` too where the rules' own hides it.
    pub fn called_by(formula: &Expr, rules: &RuleSet) -> Option<&'static Self> {
        match &formula.kind {
            ExprKind::Call(Callee::Builtin(builtin), _) => Self::named(builtin.word()),
            ExprKind::Call(Callee::Named(name), _) if !rules.defines_function(name) => {
                Self::named(name)
            }
            _ => None,
        }
    }

    pub fn argument(&self, index: usize, is_last: bool) -> Argument {
        match self.arguments[index.min(self.arguments.len() - 1)] {
            Role if is_last => self.arguments[index + 1],
            argument => argument,
        }
    }

    pub fn is_draw(&self) -> bool {
        matches!(self.body, Body::Draw(_))
    }

    /// The advice for a call with the wrong arguments.
    pub fn usage(&self) -> String {
        format!("call it as `{}({})`, which gives {}", self.name, self.parameters, self.manual)
    }
}

impl Argument {
    /// Each operand of `formula`, with what it is there. Only a built-in function takes names.
    pub fn of<'e>(formula: &'e Expr, rules: &RuleSet) -> impl Iterator<Item = (Self, &'e Expr)> {
        let (function, operands) = (Function::called_by(formula, rules), formula.operands());
        operands.iter().enumerate().map(move |(index, operand)| {
            let is_last = index + 1 == operands.len();
            (function.map_or(Number, |function| function.argument(index, is_last)), operand)
        })
    }
}

/// Each function gets a loop of its own, which is quicker than a call for each number.
fn each(numbers: &mut [f64], function: impl Fn(f64) -> f64) {
    for x in numbers {
        *x = function(*x);
    }
}

fn monotonic(math: &Math, x: Interval) -> Interval {
    x.monotonic(|x| math.value(x))
}

const fn logarithm(apply: fn(&mut [f64]), listed: &'static str) -> Body {
    Body::Math(Math { apply, bounds: monotonic, result: "logarithm", listed })
}

/// The logarithm of 0 is a fault like that of -1, and no overflow.
fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}

static FUNCTIONS: &[Function] = &[
    Function {
        name: "if",
        parameters: "condition, then, otherwise",
        arity: 3..=3,
        arguments: &[Number],
        manual: "`then` unless the condition is 0; only the branch taken counts",
        body: Body::Lazy(|compiler, call, scope| compiler.choice(call, scope)),
    },
    Function {
        name: "min",
        parameters: "a, b, …",
        arity: 2..=usize::MAX,
        arguments: &[Number],
        manual: "the least of them",
        body: Body::Composed(|compiler, values| compiler.fold(Binary::Min, values)),
    },
    Function {
        name: "max",
        parameters: "a, b, …",
        arity: 2..=usize::MAX,
        arguments: &[Number],
        manual: "the greatest of them",
        body: Body::Composed(|compiler, values| compiler.fold(Binary::Max, values)),
    },
    Function {
        name: "clamp",
        parameters: "x, lowest, highest",
        arity: 3..=3,
        arguments: &[Number],
        manual: "`x`, held between the two",
        body: Body::Composed(|compiler, values| compiler.clamp(values[0], [values[1], values[2]])),
    },
    Function {
        name: "floor",
        parameters: "x[, decimals]",
        arity: 1..=2,
        arguments: &[Number],
        manual: "`x` rounded down",
        body: Body::Composed(|compiler, values| compiler.round(Rounding::Floor, values)),
    },
    Function {
        name: "ceil",
        parameters: "x[, decimals]",
        arity: 1..=2,
        arguments: &[Number],
        manual: "`x` rounded up",
        body: Body::Composed(|compiler, values| compiler.round(Rounding::Ceil, values)),
    },
    Function {
        name: "round",
        parameters: "x[, decimals]",
        arity: 1..=2,
        arguments: &[Number],
        manual: "`x` rounded to the nearest, with halves going up",
        body: Body::Composed(|compiler, values| compiler.round(Rounding::Nearest, values)),
    },
    Function {
        name: "trunc",
        parameters: "x[, decimals]",
        arity: 1..=2,
        arguments: &[Number],
        manual: "`x` rounded toward 0",
        body: Body::Composed(|compiler, values| compiler.round(Rounding::Trunc, values)),
    },
    Function {
        name: "abs",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "`x` without its sign",
        body: Body::Math(Math {
            apply: |xs| each(xs, f64::abs),
            bounds: |math, x| x.turning_at_zero(|x| math.value(x)),
            result: "size",
            listed: "abs({})",
        }),
    },
    Function {
        name: "sqrt",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "the square root",
        body: Body::Math(Math {
            apply: |xs| each(xs, f64::sqrt),
            bounds: monotonic,
            result: "square root",
            listed: "sqrt({})",
        }),
    },
    Function {
        name: "exp",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "e to the power of `x`",
        body: Body::Math(Math {
            apply: |xs| each(xs, libm::exp),
            bounds: monotonic,
            result: "exponential",
            listed: "exp({})",
        }),
    },
    Function {
        name: "ln",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "the natural logarithm",
        body: logarithm(|xs| each(xs, |x| libm::log(positive(x))), "logarithm({})"),
    },
    Function {
        name: "log2",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "the logarithm to base 2",
        body: logarithm(|xs| each(xs, |x| libm::log2(positive(x))), "logarithm({}) / log(2)"),
    },
    Function {
        name: "log10",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "the logarithm to base 10",
        body: logarithm(|xs| each(xs, |x| libm::log10(positive(x))), "logarithm({}) / log(10)"),
    },
    Function {
        name: "has_value",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "0 if `x` cannot be computed, as after a division by 0, and else 1",
        body: Body::Math(Math {
            apply: |xs| each(xs, |x| x.is_finite().into()),
            bounds: |_, _| Interval { low: 0.0, high: 1.0 },
            result: "value",
            listed: "finite({})",
        }),
    },
    Function {
        name: "previous",
        parameters: "x[, at_first_level]",
        arity: 1..=2,
        arguments: &[Number],
        manual: "`x` at the level before; at the first level, the second argument or an error",
        body: Body::Lazy(|compiler, call, scope| {
            compiler.look_back(LookBack::Previous, call, scope)
        }),
    },
    Function {
        name: "sum_before",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "the sum of `x` over the earlier levels",
        body: Body::Lazy(|compiler, call, scope| {
            compiler.look_back(LookBack::SumBefore, call, scope)
        }),
    },
    Function {
        name: "sum_through",
        parameters: "x",
        arity: 1..=1,
        arguments: &[Number],
        manual: "the sum of `x` over the earlier levels and this one",
        body: Body::Lazy(|compiler, call, scope| {
            compiler.look_back(LookBack::SumThrough, call, scope)
        }),
    },
    Function {
        name: "of",
        parameters: "'entity', stat[, level]",
        arity: 2..=3,
        arguments: &[Entity, Stat, Number],
        manual: "another entity's stat, with the same `--with` and `--base`",
        body: Body::Lazy(|compiler, call, scope| compiler.other_entity(call, scope)),
    },
    Function {
        name: "min_of",
        parameters: "'kind', stat[, level]",
        arity: 2..=3,
        arguments: &[Group, Stat, Number],
        manual: "the least value of a stat among the entities of that kind",
        body: Body::Lazy(|compiler, call, scope| compiler.group(Aggregate::Min, call, scope)),
    },
    Function {
        name: "max_of",
        parameters: "'kind', stat[, level]",
        arity: 2..=3,
        arguments: &[Group, Stat, Number],
        manual: "the greatest value of a stat among the entities of that kind",
        body: Body::Lazy(|compiler, call, scope| compiler.group(Aggregate::Max, call, scope)),
    },
    Function {
        name: "mean_of",
        parameters: "'kind', stat[, level]",
        arity: 2..=3,
        arguments: &[Group, Stat, Number],
        manual: "the mean of a stat over the entities of that kind",
        body: Body::Lazy(|compiler, call, scope| compiler.group(Aggregate::Mean, call, scope)),
    },
    Function {
        name: "median_of",
        parameters: "'kind', stat[, level]",
        arity: 2..=3,
        arguments: &[Group, Stat, Number],
        manual: "the median of a stat over the entities of that kind",
        body: Body::Lazy(|compiler, call, scope| compiler.group(Aggregate::Median, call, scope)),
    },
    Function {
        name: "sum_of",
        parameters: "'kind', stat[, level]",
        arity: 2..=3,
        arguments: &[Group, Stat, Number],
        manual: "the sum of a stat over the entities of that kind",
        body: Body::Lazy(|compiler, call, scope| compiler.group(Aggregate::Sum, call, scope)),
    },
    Function {
        name: "tagged",
        parameters: "[role, ]'tag'",
        arity: 1..=2,
        arguments: &[Role, Tag],
        manual: "1 if the entity, or the member in that role, has the tag, and else 0",
        body: Body::Lazy(|compiler, call, _| compiler.tagged(call)),
    },
    Function {
        name: "random",
        parameters: "lowest, highest",
        arity: 2..=2,
        arguments: &[Number],
        manual: "a real number drawn from that range",
        body: Body::Draw(|compiler, call, scope| compiler.draw(DrawKind::Real, call, scope)),
    },
    Function {
        name: "random_int",
        parameters: "lowest, highest",
        arity: 2..=2,
        arguments: &[Number],
        manual: "a whole number drawn from that range",
        body: Body::Draw(|compiler, call, scope| {
            compiler.draw(compiler.code.profile.whole_draws, call, scope)
        }),
    },
    Function {
        name: "zero_sum",
        parameters: "lowest, highest[, 'group']",
        arity: 2..=3,
        arguments: &[Number, Number, Label],
        manual: "a real number, drawn so that the inputs of its group sum to 0",
        body: Body::Draw(|compiler, _, _| compiler.misplaced_zero_sum("zero_sum")),
    },
    Function {
        name: "zero_sum_int",
        parameters: "lowest, highest[, 'group']",
        arity: 2..=3,
        arguments: &[Number, Number, Label],
        manual: "a whole number, drawn so that the inputs of its group sum to 0",
        body: Body::Draw(|compiler, _, _| compiler.misplaced_zero_sum("zero_sum_int")),
    },
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Builtin;

    #[test]
    fn every_reserved_name_is_a_function() {
        assert_eq!(Builtin::WORDS.len(), 22, "a later function must not hide a file's own name");
        assert!(Builtin::WORDS.iter().all(|name| Function::named(name).is_some()));
    }

    #[test]
    fn the_bounds_of_a_function_hold_its_values() {
        let points: Vec<_> = (-40..=40).map(|step| f64::from(step) / 4.0).collect();
        for Function { name, body, .. } in FUNCTIONS {
            let Body::Math(math) = body else { continue };
            let mut known = 0;
            for run in (2..points.len()).flat_map(|length| points.windows(length)) {
                let bounds =
                    (math.bounds)(math, Interval { low: run[0], high: run[run.len() - 1] });
                known += usize::from(bounds.is_known());
                assert!(
                    !bounds.is_known() || run.iter().all(|&x| bounds.holds(math.value(x))),
                    "{name}"
                );
            }
            assert!(known > 0, "{name}");
        }
    }
}
