//! Reading other levels.

use super::compiler::{Compiler, Postponed, Scope};
use super::formula::Meaning;
use crate::diagnostic::{Span, codes};
use crate::eval::program::{Code, Note, Op, Reg};
use crate::ir::{Callee, Expr, ExprKind, Keyword, LevelRange, keywords};

keywords!(LookBack {
    Previous = "previous",
    SumBefore = "sum_before",
    SumThrough = "sum_through",
});

impl<'m> Compiler<'m, '_> {
    pub(super) fn look_back(
        &mut self,
        kind: LookBack,
        call: &'m Expr,
        scope: &mut Scope<'m>,
    ) -> Reg {
        let arguments = call.operands();
        if !self.check_memory(&format!("`{}`", kind.word()), scope.level, self.code.span) {
            return Code::FAULT;
        }
        let operand = &arguments[0];
        let first = self.first_level_of(operand, scope);
        let unless_first = |compiler: &mut Self, at_first: Reg, scope: &mut Scope<'m>| {
            let previous = compiler.previous(operand, scope);
            let has_previous =
                compiler.code.emit(Op::Within(LevelRange::starting_at(first + 1.0), Code::LEVEL));
            compiler.code.select(has_previous, previous, at_first)
        };
        let value = match (kind, arguments.get(1)) {
            (LookBack::Previous, None) => self.previous(operand, scope),
            (LookBack::Previous, Some(default)) => {
                let default = self.formula(default, scope);
                unless_first(self, default, scope)
            }
            (LookBack::SumBefore, _) => {
                let addend = unless_first(self, Code::ZERO, scope);
                self.code.emit(Op::Sum(addend))
            }
            (LookBack::SumThrough, _) => {
                let addend = self.formula(operand, scope);
                let exists =
                    self.code.emit(Op::Within(LevelRange::starting_at(first), Code::LEVEL));
                let addend = self.code.select(exists, addend, Code::ZERO);
                self.code.emit(Op::Sum(addend))
            }
        };
        let value = self.code.narrow(value);
        let read = operand.as_name().and_then(|name| self.meaning(name, scope));
        let is_own_base =
            matches!(read, Some(Meaning::Stat(index)) if scope.base_of == Some(index));
        self.noted(value, || {
            Note::Elsewhere(format!(
                "{call}{}",
                if is_own_base { ", of the bare base," } else { "" }
            ))
        })
    }

    /// The entity's first level, or a stat's own if that is what `operand` names.
    fn first_level_of(&self, operand: &Expr, scope: &Scope<'m>) -> f64 {
        let own = match operand.as_name().and_then(|name| self.meaning(name, scope)) {
            Some(Meaning::Stat(index)) => self.resolved.stats[index].options.levels.as_ref(),
            _ => None,
        };
        own.map_or(self.resolved.start, |own| own.first.max(self.resolved.start))
    }

    fn previous(&mut self, operand: &'m Expr, outer: &mut Scope<'m>) -> Reg {
        let mut scope = Scope { is_in_past: true, draws: 0, looks_back: 0, ..outer.clone() };
        scope.site = outer.site.clone().text("previous").number(outer.looks_back);
        outer.looks_back += 1;
        let may_be_unfinished = |expr: &Expr| match &expr.kind {
            ExprKind::Name(name) => match self.meaning(name, &scope) {
                Some(Meaning::Stat(index)) => self.stats[index].plan.is_none(),
                Some(Meaning::Input(home, name, _)) => !self.inputs.contains_key(&(home, name)),
                _ => false,
            },
            ExprKind::Call(Callee::Named(name), _) => self.model.rules.functions.contains_key(name),
            _ => false,
        };
        if operand.find(&may_be_unfinished).is_none() {
            let source = self.formula(operand, &mut scope);
            return self.code.emit(Op::Previous(source));
        }
        let reader = self.code.emit(Op::Previous(Code::FAULT));
        self.postponed.push(Postponed { reader, operand, scope, profile: self.code.profile });
        reader
    }

    pub(super) fn compile_postponed(&mut self) {
        while let Some(Postponed { reader, operand, mut scope, profile }) = self.postponed.pop() {
            let outer = std::mem::replace(&mut self.code.profile, profile);
            let source = self.formula(operand, &mut scope);
            self.code.instructions[reader.index()].op = Op::Previous(source);
            self.code.profile = outer;
        }
    }

    /// Says whether `what` has earlier levels to look back on, and reports it if not.
    pub(super) fn check_memory(&mut self, what: &str, level: Reg, span: Span) -> bool {
        let (fault, help) = if level != Code::LEVEL {
            (
                "an effect that is pinned with `@` has only one level".into(),
                "give the effect without `@`",
            )
        } else if self.resolved.start.is_infinite() {
            (
                format!("`{}` has no first level", self.resolved.name),
                "give it one, as in `levels: \"1..\"`",
            )
        } else {
            return true;
        };
        let message = format!("{what} needs the levels before this one, but {fault}");
        self.fail(|_| codes::FORMULA.error(span, message).help(help).once());
        false
    }
}
