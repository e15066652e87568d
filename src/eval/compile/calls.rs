//! Calls of the built-in functions, of the rules' own, and of curves.

use std::borrow::Cow;
use std::sync::Arc;

use super::compiler::{Compiler, Scope, Unfinished};
use super::functions::{Body, Function};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::program::{Binary, Note, Op, Open, Place, Reg, Requirement, Source, ValueKind};
use crate::ir::{self, Expr, Numbers, Rounding};

impl<'m> Compiler<'m, '_> {
    /// A name that the rules define wins over a built-in function.
    pub(super) fn call(&mut self, name: &'m str, call: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        let (rules, span) = (&self.model.rules, self.code.span);
        if Function::named(name).is_some() && self.own_parameters(name).is_none() {
            return self.builtin(name, call, scope);
        }
        let mut values = Vec::from_iter(call.operands().iter().map(|it| self.value(it, scope)));
        if let Some(function) = rules.functions.get(name) {
            return match &function.item {
                Some(function) if function.parameters.len() == values.len() => {
                    self.expand(name, function, values, span, scope)
                }
                Some(_) => self.fail(|compiler| compiler.bad_call(name, span)),
                None => self.broken(),
            };
        }
        let keys = rules.keys_of(name, values.len());
        // A table that is broken or unknown says nothing of its arguments.
        let is_known = !keys.is_empty() || rules.curves.contains_key(name);
        for (index, (value, argument)) in
            values.iter_mut().zip(call.operands()).enumerate().filter(|_| is_known)
        {
            *value = match keys.get(index).filter(|keys| keys.are_words()) {
                Some(keys) => self.as_key(*value, argument, name, keys),
                None => self.as_number(*value, argument, scope),
            };
        }
        let tables = (rules.curves.get(name), rules.lookups.get(name), rules.grids.get(name));
        let op = match (&values[..], tables) {
            (&[x], (Some(curve), ..)) => self.open(&curve.item).map(|it| Op::Curve(it, x)),
            (&[x], (_, Some(lookup), _)) => self.open(&lookup.item).map(|it| Op::Lookup(it, x)),
            (&[x, y], (.., Some(grid))) => self.open(&grid.item).map(|it| Op::Grid(it, [x, y])),
            _ => return self.fail(|compiler| compiler.bad_call(name, span)),
        };
        let Some(op) = op else { return self.broken() };
        let value = self.code.emit(op);
        self.code.narrow(value)
    }

    /// If one of its numbers is to change, all are parameters, which its other calls share.
    fn open<T: Numbers>(&mut self, table: &Option<Arc<T>>) -> Option<Arc<Open<T>>> {
        let (written, overlay) = (table.as_ref()?, &self.setup.changes.overlay);
        let numbers = || written.numbers().map(|(number, _)| (Place::of_entry(number), *number));
        let (address, mut parameters) = (Arc::as_ptr(written).addr(), 0..0);
        if let Some(known) = self.shared.open_tables.get(&address) {
            parameters = known.clone();
        } else if (overlay.opens_all || !overlay.replaced.is_empty())
            && numbers().any(|(place, _)| overlay.opens(place))
        {
            parameters.start = self.shared.parameters.len();
            for (place, number) in numbers() {
                parameters.end = self.add_parameter(None, Source::Common, Some(place), number) + 1;
            }
            self.shared.open_tables.insert(address, parameters.clone());
        }
        Some(Open { written: written.clone(), parameters }.into())
    }

    pub(super) fn builtin(&mut self, name: &str, call: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        let suits = |function: &&Function| function.arity.contains(&call.operands().len());
        let Some(function) = Function::named(name).filter(suits) else {
            return self.fail(|compiler| compiler.bad_call(name, compiler.code.span));
        };
        match &function.body {
            Body::Math(math) => {
                let x = self.formula(&call.operands()[0], scope);
                let value = self.code.emit(Op::Math(math, x));
                self.code.narrow(value)
            }
            Body::Composed(compose) => {
                let values = self.arguments(call, scope);
                compose(self, &values)
            }
            Body::Lazy(compile) | Body::Draw(compile) => compile(self, call, scope),
        }
    }

    fn arguments(&mut self, call: &'m Expr, scope: &mut Scope<'m>) -> Vec<Reg> {
        call.operands().iter().map(|argument| self.formula(argument, scope)).collect()
    }

    /// An `if`, whose branches are both numbers or both words.
    pub(super) fn choice(&mut self, call: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        let [condition, then, otherwise] = call.operands() else { return self.broken() };
        let condition = self.formula(condition, scope);
        let values = [then, otherwise].map(|branch| self.value(branch, scope));
        let [a, b] = self.of_one_kind(values, [then, otherwise], scope);
        let kind = if self.kind(a) == ValueKind::Unknown { self.kind(b) } else { self.kind(a) };
        let value = self.code.select(condition, a, b);
        self.of_kind(value, kind)
    }

    pub(super) fn fold(&mut self, op: Binary, values: &[Reg]) -> Reg {
        values[1..].iter().fold(values[0], |so_far, &next| self.code.compute(op, so_far, next))
    }

    pub(super) fn clamp(&mut self, value: Reg, ends: [Reg; 2]) -> Reg {
        if ends.iter().all(|&end| self.code.is_uniform(end)) {
            self.require(Requirement::ClampInOrder { ends });
        }
        let raised = self.code.compute(Binary::Max, value, ends[0]);
        self.code.compute(Binary::Min, raised, ends[1])
    }

    /// `values` are the number to round, and perhaps how many decimals.
    pub(super) fn round(&mut self, rounding: Rounding, values: &[Reg]) -> Reg {
        let decimals = values.get(1).copied();
        if let Some(decimals) = decimals {
            self.require(Requirement::Decimals { rounding, decimals });
        }
        self.code.round(rounding, values[0], decimals)
    }

    /// Writes a function's formula out in place.
    fn expand(
        &mut self,
        name: &'m str,
        function: &'m ir::Function,
        arguments: Vec<Reg>,
        span: Span,
        caller: &mut Scope<'m>,
    ) -> Reg {
        let parameters = std::mem::replace(&mut caller.parameters, &function.parameters);
        let arguments = std::mem::replace(&mut caller.arguments, arguments);
        let call_site = std::mem::replace(&mut caller.call_site, span);
        // One function may serve a stat and also a stat that it reads; that is no recursion.
        let what =
            Unfinished::Function { entity: self.resolved.name, name, site: caller.site.clone() };
        let value =
            self.refusing_cycles(what, span, |compiler| compiler.value(&function.formula, caller));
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

    /// The parameters of the rules' own function, curve, grid or look-up of that name.
    fn own_parameters(&self, name: &str) -> Option<Cow<'m, [String]>> {
        let rules = &self.model.rules;
        if let Some(function) = rules.functions.get(name) {
            return Some(function.item.as_ref().map_or(&[][..], |it| &it.parameters).into());
        }
        if rules.curves.contains_key(name) || rules.lookups.contains_key(name) {
            return Some(vec!["x".into()].into());
        }
        rules.grids.contains_key(name).then(|| vec!["x".into(), "y".into()].into())
    }

    fn bad_call(&self, name: &str, span: Span) -> Diagnostic {
        let help = match (self.own_parameters(name), Function::named(name)) {
            (Some(parameters), _) => format!("call it as `{name}({})`", parameters.join(", ")),
            (None, Some(function)) => function.usage(),
            (None, None) => return self.unknown_function(name, span),
        };
        let message = format!("`{name}` is given the wrong number of arguments");
        codes::FORMULA.error(span, message).help(help).once()
    }

    fn unknown_function(&self, name: &str, span: Span) -> Diagnostic {
        let rules = &self.model.rules;
        let own = rules
            .functions
            .keys()
            .chain(rules.curves.keys())
            .chain(rules.grids.keys())
            .chain(rules.lookups.keys());
        let names =
            own.map(String::as_str).chain(Function::all().iter().map(|function| function.name));
        let message = format!("there is no function or curve `{name}`");
        let error = codes::UNKNOWN_NAME.error(span, message).once();
        self.advised(&error).unwrap_or_else(|| error.help(words::suggest(name, names)))
    }
}
