//! Calls of the built-in functions, of the rules' own, and of curves.

use super::{Compiler, Goal, Scope};
use crate::base::{number, words};
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::op::{Binary, Op, Reg, Unary};
use crate::eval::program::Note;
use crate::ir::{Builtin, Expr, Function, Keyword, Rounding};

impl<'m> Compiler<'m, '_> {
    /// The parser has checked the number of arguments.
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        call: &'m Expr,
        arguments: &'m [Expr],
        scope: &mut Scope<'m>,
    ) -> Reg {
        match builtin {
            Builtin::Previous | Builtin::SumBefore | Builtin::SumThrough => {
                self.other_levels(builtin, call, arguments, scope)
            }
            Builtin::Of => self.other_entity(call, arguments, scope),
            Builtin::Random | Builtin::RandomInt => {
                let ends = [self.formula(&arguments[0], scope), self.formula(&arguments[1], scope)];
                self.draw(builtin, ends, scope)
            }
            Builtin::ZeroSum | Builtin::ZeroSumInt => self.fail(|_| {
                codes::FORMULA
                    .error(
                        call.span,
                        format_args!("`{}` must be the whole of an input", builtin.word()),
                    )
                    .help("give each draw an input of its own, and read those inputs here")
                    .once()
            }),
            _ => {
                let values = self.arguments(arguments, scope);
                self.plain_builtin(builtin, &values)
            }
        }
    }

    fn arguments(&mut self, arguments: &'m [Expr], scope: &mut Scope<'m>) -> Vec<Reg> {
        arguments.iter().map(|argument| self.formula(argument, scope)).collect()
    }

    fn plain_builtin(&mut self, builtin: Builtin, values: &[Reg]) -> Reg {
        let (first, rest) = (values[0], &values[1..]);
        let mut fold =
            |op| rest.iter().fold(first, |so_far, &next| self.code.compute(op, so_far, next));
        let op = match builtin {
            Builtin::Min => return fold(Binary::Min),
            Builtin::Max => return fold(Binary::Max),
            Builtin::If => return self.code.select(first, rest[0], rest[1]),
            Builtin::Clamp => {
                if self
                    .code
                    .known(rest[0])
                    .zip(self.code.known(rest[1]))
                    .is_some_and(|(low, high)| low > high)
                {
                    let error = codes::REVERSED_RANGE
                        .error(self.code.span, "this `clamp` has its lowest above its highest");
                    return self
                        .fail(|_| error.help("call it as `clamp(x, lowest, highest)`").once());
                }
                let raised = self.code.compute(Binary::Max, first, rest[0]);
                return self.code.compute(Binary::Min, raised, rest[1]);
            }
            Builtin::Floor => return self.round(Rounding::Floor, first, rest),
            Builtin::Ceil => return self.round(Rounding::Ceil, first, rest),
            Builtin::Round => return self.round(Rounding::Nearest, first, rest),
            Builtin::Trunc => return self.round(Rounding::Trunc, first, rest),
            Builtin::Abs => Unary::Abs,
            Builtin::Sqrt => Unary::Sqrt,
            Builtin::Exp => Unary::Exp,
            Builtin::Log2 => Unary::Log2,
            Builtin::Log10 => Unary::Log10,
            _ => Unary::Ln,
        };
        self.code.apply(op, first)
    }

    fn round(&mut self, rounding: Rounding, value: Reg, decimals: &[Reg]) -> Reg {
        let Some(&decimals) = decimals.first() else {
            return self.code.round(rounding, value, None);
        };
        match self.code.known(decimals).filter(|&it| number::is_whole(it) && it.abs() <= 15.0) {
            // A spreadsheet's FLOOR and CEILING take a step there, which is most often 5 or 10.
            Some(step @ (5.0 | 10.0)) if matches!(rounding, Rounding::Floor | Rounding::Ceil) => {
                let word = rounding.word();
                let error = codes::FORMULA.error(
                    self.code.span,
                    format_args!("the second argument of `{word}` counts decimals, and is no step"),
                );
                self.fail(|_| {
                    error
                        .help(format_args!(
                            "to round to a step, write `{word}(x / {step}) * {step}`"
                        ))
                        .once()
                })
            }
            Some(decimals) => self.code.round(rounding, value, Some(decimals as i8)),
            None => self.fail(|compiler| {
                codes::FORMULA
                    .error(
                        compiler.code.span,
                        "the number of decimals must be a fixed whole number from -15 to 15",
                    )
                    .help("to round to a step, write `round(x / step) * step`")
                    .once()
            }),
        }
    }

    pub(super) fn call(
        &mut self,
        name: &'m str,
        span: Span,
        arguments: &'m [Expr],
        scope: &mut Scope<'m>,
    ) -> Reg {
        let rules = &self.model.rules;
        let values = self.arguments(arguments, scope);
        if let Some(function) = rules.functions.get(name) {
            return match &function.item {
                Some(function) if function.parameters.len() == values.len() => {
                    self.expand(name, function, values, span, scope)
                }
                Some(_) => self.fail(|compiler| compiler.bad_call(name, span)),
                None => self.broken(),
            };
        }
        let op = match values[..] {
            [x] => {
                (rules.curves.get(name).map(|it| it.item.clone().map(|curve| Op::Curve(curve, x))))
                    .or_else(|| {
                        rules
                            .lookups
                            .get(name)
                            .map(|it| it.item.clone().map(|lookup| Op::Lookup(lookup, x)))
                    })
            }
            [x, y] => {
                rules.grids.get(name).map(|it| it.item.clone().map(|grid| Op::Grid(grid, [x, y])))
            }
            _ => None,
        };
        match op {
            Some(Some(op)) => {
                let value = self.code.emit(op);
                self.code.narrow(value)
            }
            Some(None) => self.broken(),
            None => self.fail(|compiler| compiler.bad_call(name, span)),
        }
    }

    /// Writes a function's formula out in place.
    fn expand(
        &mut self,
        name: &'m str,
        function: &'m Function,
        arguments: Vec<Reg>,
        span: Span,
        caller: &mut Scope<'m>,
    ) -> Reg {
        let parameters = std::mem::replace(&mut caller.parameters, &function.parameters);
        let arguments = std::mem::replace(&mut caller.arguments, arguments);
        let call_site = std::mem::replace(&mut caller.call_site, span);
        // One function may serve a stat and also a stat that it reads; that is no recursion.
        let goal = Goal::Function { name, site: caller.site };
        let value = self
            .refusing_cycles(goal, span, |compiler| compiler.formula(&function.formula, caller));
        (caller.parameters, caller.arguments, caller.call_site) =
            (parameters, arguments, call_site);
        if !self.setup.is_worded {
            return value;
        }
        self.noted(value, || {
            Note::Function(format!(
                "{name}({}) = {}",
                function.parameters.join(", "),
                function.formula
            ))
        })
    }

    fn bad_call(&self, name: &str, span: Span) -> Diagnostic {
        let rules = &self.model.rules;
        let parameters = match rules.functions.get(name).and_then(|function| function.item.as_ref())
        {
            Some(function) => function.parameters.join(", "),
            None if rules.curves.contains_key(name) || rules.lookups.contains_key(name) => {
                "x".into()
            }
            None if rules.grids.contains_key(name) => "x, y".into(),
            None => {
                let own =
                    rules.functions.keys().chain(rules.curves.keys()).chain(rules.grids.keys());
                let names = own.map(String::as_str).chain(Builtin::WORDS.iter().copied());
                let help = match name.to_lowercase().as_str() {
                    "pow" | "power" => "write a power as `x ^ y`".into(),
                    "mod" => "write a remainder as `x % y`".into(),
                    "log" => "write `ln`, `log2` or `log10`".into(),
                    "int" | "rounddown" => "write `floor` or `trunc`".into(),
                    "ceiling" | "roundup" => "write `ceil`".into(),
                    _ => words::suggest(name, names),
                };
                let message = format!("there is no function or curve `{name}`");
                return codes::UNKNOWN_NAME.error(span, message).help(help).once();
            }
        };
        codes::FORMULA
            .error(span, format_args!("`{name}` is given the wrong number of arguments"))
            .help(format_args!("call it as `{name}({parameters})`"))
            .once()
    }
}
