//! Random ranges. A draw is known by where it stands, never by how many came before it.

use super::names::Home;
use super::{Compiler, Scope};
use crate::base::number::{self, Shortest};
use crate::diagnostic::codes;
use crate::eval::op::{Draw, DrawKind, Op, Reg, ZeroSumGroup};
use crate::ir::{Builtin, Callee, Expr, ExprKind};

/// The call, if the formula is one zero-sum draw: whether it is whole, its ends and its group.
fn as_zero_sum(formula: &Expr) -> Option<(bool, &[Expr], &str)> {
    let ExprKind::Call(
        Callee::Builtin(builtin @ (Builtin::ZeroSum | Builtin::ZeroSumInt)),
        arguments,
    ) = &formula.kind
    else {
        return None;
    };
    let group = arguments.get(2).and_then(Expr::as_name).unwrap_or_default();
    Some((*builtin == Builtin::ZeroSumInt, &arguments[..2], group))
}

impl<'m> Compiler<'m, '_> {
    pub(super) fn draw(&mut self, builtin: Builtin, ends: [Reg; 2], scope: &mut Scope<'m>) -> Reg {
        let kind = match builtin {
            Builtin::RandomInt => self.code.profile.whole_draws,
            _ => DrawKind::Real,
        };
        let draw = Draw {
            key: scope.site.number(scope.draws).finish(),
            kind,
            is_per_level: scope.is_per_level,
        };
        scope.draws += 1;
        let [low, high] = ends.map(|end| self.code.snap(end));
        let value = self.code.emit(Op::Draw(draw, [low, high, scope.level]));
        self.code.narrow(value)
    }

    /// Compiles an input that is a zero-sum draw; `None` if it is something else.
    pub(super) fn zero_sum(
        &mut self,
        home: Home,
        name: &str,
        formula: &'m Expr,
        scope: &mut Scope<'m>,
    ) -> Option<Reg> {
        let (is_whole, ends, group_name) = as_zero_sum(formula)?;
        let ends =
            [0, 1].map(|end| self.formula(&ends[end], scope)).map(|end| self.code.known(end));
        let fault = |fault: String, help: &str| {
            codes::ZERO_SUM.error(formula.span, fault).help(help).once()
        };
        let [Some(low), Some(high)] = ends else {
            let error = fault(
                "the ends of a zero-sum draw must be fixed numbers".into(),
                "leave `level` and draws out of them",
            );
            return Some(self.fail(|_| error));
        };
        let range = format!("{} to {}", Shortest(low), Shortest(high));
        if !(low <= 0.0 && 0.0 <= high && (high - low).is_finite()) {
            let error =
                fault(format!("draws from {range} cannot sum to 0"), "the range must hold 0");
            return Some(self.fail(|_| error));
        }
        if is_whole && !(number::is_whole(low) && number::is_whole(high) && high - low < 1e9) {
            let error = fault(
                format!("{range} is no range of small whole numbers"),
                "use `zero_sum` for fractions",
            );
            return Some(self.fail(|_| error));
        }
        let members = self.zero_sum_members(home, group_name);
        let key = self.home_key(home).text("zero sum").text(group_name).finish();
        let group = self.zero_sums.iter().position(|group| group.key == key).unwrap_or_else(|| {
            self.zero_sums.push(ZeroSumGroup { key, members: members.len(), low, high, is_whole });
            self.zero_sums.len() - 1
        });
        let first = &self.zero_sums[group];
        if (first.low, first.high, first.is_whole) != (low, high, is_whole) {
            let help =
                "give them the same range, or name another group: `zero_sum(-1, 1, 'other')`";
            let error = fault("this draw differs from the others of its group".into(), help);
            return Some(self.fail(|_| error));
        }
        self.spend(members.len() / 16);
        self.code.span = formula.span;
        let member = members.iter().filter(|&&other| other < name).count();
        let value = self.code.emit(Op::ZeroSum { group, member });
        Some(self.code.narrow(value))
    }

    fn zero_sum_members(&self, home: Home, group: &str) -> Vec<&'m str> {
        let inputs: Vec<_> = match home {
            Home::File => {
                self.model.rules.inputs.iter().map(|(name, input)| (name.as_str(), input)).collect()
            }
            Home::Effect(effect) => self.resolved.uses[effect]
                .inputs
                .iter()
                .map(|(&name, &input)| (name, input))
                .collect(),
            Home::Entity => {
                let own = self.resolved.inputs.iter().filter(|(_, input)| input.owner.is_none());
                own.map(|(&name, input)| (name, input.definition)).collect()
            }
        };
        let is_member = |formula| as_zero_sum(formula).is_some_and(|(.., name)| name == group);
        inputs
            .into_iter()
            .filter(|(_, input)| is_member(&input.item))
            .map(|(name, _)| name)
            .collect()
    }
}
