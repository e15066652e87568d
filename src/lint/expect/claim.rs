//! One expectation on one entity: whether it holds, and whether it does for every draw.

use std::sync::Arc;

use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, codes};
use crate::eval::{Compiled, Condition, Dice, Draws, FaultKind, Machine};
use crate::ir::{Expr, Keyword};

pub struct Claim<'a> {
    that: &'a Expr,
    condition: Arc<Condition>,
    machine: &'a mut Machine,
    dice: Dice,
    /// Those at which it has a value.
    levels: Vec<f64>,
}

impl<'a> Claim<'a> {
    /// `that` is the test that the machine was set up with.
    pub fn new(machine: &'a mut Machine, levels: &[f64], that: &'a Expr) -> Compiled<Self> {
        let condition = machine.program().conditions[0].clone();
        let mut claim =
            Self { that, condition, dice: machine.dice(), machine, levels: levels.into() };
        claim.skip_levels_without_a_value()?;
        if claim.levels.is_empty() {
            let (name, levels) = (claim.machine.name(), &claim.machine.program().levels);
            let message = format!(
                "this expectation is never tested: `{name}` has no level at which it has a value"
            );
            let error = codes::UNREACHABLE_LEVEL.error(that.span, message);
            return Err(vec![error.help(format_args!("its levels are {levels}"))]);
        }
        Ok(claim)
    }

    /// `None` if it plainly holds.
    pub fn verdict(mut self) -> Option<Diagnostic> {
        let is_random = self.machine.instance().is_random(self.condition.holds);
        let verdict = match self.failure() {
            Some(failure) => {
                let luck = if is_random {
                    format!("with seed {}; ", self.dice.seed)
                } else {
                    String::new()
                };
                let help = format!("{luck}`levelmod explain` shows how each stat comes about");
                codes::EXPECTATION_FAILED.error(self.that.span, failure).help(help)
            }
            None if is_random => self.verdict_on_all_draws(),
            None => return None,
        };
        Some(verdict.about(self.machine.name()).once())
    }

    fn verdict_on_all_draws(&mut self) -> Diagnostic {
        let that = self.that;
        let bounds = self.machine.bounds(&self.levels, &[self.condition.holds]);
        if bounds.iter().all(|of_level| !of_level[0].holds(0.0)) {
            let message = format!("`{that}` is proven for every draw");
            return codes::EXPECTATION_PROVEN.note(that.span, message);
        }
        let seen = format!("is only seen to hold for seed {}", self.dice.seed);
        for draws in [Draws::Low, Draws::High] {
            self.machine.set_dice(Dice::new(self.dice.seed, draws));
            let failure = self.failure();
            self.machine.set_dice(self.dice);
            if let Some(failure) = failure {
                let message = format!("this {seen}; with `--draws {}`, {failure}", draws.word());
                let warning = codes::EXPECTATION_UNPROVEN.warning(that.span, message);
                return warning.help("narrow the ranges");
            }
        }
        let message = format!("`{that}` {seen}, and is not proven for every draw");
        let help = "the bounds on its sides overlap; `levelmod roll --summary` shows their spread";
        codes::EXPECTATION_UNPROVEN.note(that.span, message).help(help)
    }

    /// The levels at which the claim's value passes `test`. It is 0 where the claim is false.
    fn levels_where(&mut self, test: impl Fn(f64) -> bool) -> Vec<f64> {
        let mut values = vec![0.0; self.levels.len()];
        self.machine.fill(&self.levels, std::iter::once(self.condition.holds), &mut values);
        let rows = (0..values.len()).filter(|&row| test(values[row]));
        rows.map(|row| self.levels[row]).collect()
    }

    /// `previous` has no value at the first level, which is then skipped. Any other fault is an error.
    fn skip_levels_without_a_value(&mut self) -> Result<(), Vec<Diagnostic>> {
        let faulty = self.levels_where(|value| !value.is_finite());
        let (Some(&first), Some(&last)) = (faulty.first(), faulty.last()) else { return Ok(()) };
        for level in [first, last] {
            let fault = self.machine.fault(self.condition.holds, level);
            if fault.kind != FaultKind::NoValue {
                let (name, span) = (self.machine.name(), self.that.span);
                return Err(vec![fault.diagnostic(name, "this expectation", span, level)]);
            }
        }
        self.levels.retain(|level| faulty.binary_search_by(|it| it.total_cmp(level)).is_err());
        Ok(())
    }

    /// Where and how it fails, if it does.
    fn failure(&mut self) -> Option<String> {
        let failing = self.levels_where(|value| value == 0.0);
        let (&level, later) = failing.split_first()?;
        let (that, name) = (self.that, self.machine.name());
        let mut text = format!("`{that}` fails for `{name}` at level {}", Shortest(level));
        if !later.is_empty() {
            text += &format!(" (and at {})", words::count(later.len(), "later level"));
        }
        let sides = self.machine.at(level).sides(&self.condition);
        if !sides.is_empty() {
            text += &format!(": {}", sides.join(" and "));
        }
        Some(text)
    }
}
