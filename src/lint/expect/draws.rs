//! Whether an expectation that holds for this seed holds for every draw.

use super::result::Side;
use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, codes};
use crate::eval::{self, Condition, Dice, Draws, Machine};
use crate::ir::{Expr, Keyword};

/// `condition` is `that` in the machine's program, and has a value at all `levels`.
pub fn verdict(
    that: &Expr,
    condition: &Condition,
    machine: &mut Machine,
    levels: &[f64],
) -> Diagnostic {
    let (dice, bounds) = (machine.dice(), eval::bounds(machine, levels, &[condition.holds]));
    let seen = format!("is only seen to hold for seed {}", dice.seed);
    let finding = if bounds.iter().all(|of_level| !of_level[0].holds(0.0)) {
        codes::EXPECTATION_PROVEN.note(that.span, format_args!("`{that}` is proven for every draw"))
    } else if let Some((failure, failing)) = failure_at_an_end(that, condition, machine, levels) {
        let warning =
            codes::EXPECTATION_UNPROVEN.warning(that.span, format_args!("this {seen}; {failure}"));
        warning.help("narrow the ranges").covering(failing)
    } else {
        let message = format!("`{that}` {seen}, and is not proven for every draw");
        let help = "the bounds on its sides overlap; `levelmod roll --summary` shows their spread";
        codes::EXPECTATION_UNPROVEN.note(that.span, message).help(help)
    };
    machine.set_dice(dice);
    finding.about(machine.name()).once()
}

/// How and where it fails with every draw at its lowest or at its highest, if it does. It changes the dice.
fn failure_at_an_end(
    that: &Expr,
    condition: &Condition,
    machine: &mut Machine,
    levels: &[f64],
) -> Option<(String, Vec<f64>)> {
    let mut values = vec![0.0; levels.len()];
    for draws in [Draws::Low, Draws::High] {
        machine.set_dice(Dice::new(machine.dice().seed, draws));
        machine.fill(levels, std::iter::once(condition.holds), &mut values);
        let failing = Vec::from_iter(
            (0..levels.len()).filter(|&row| values[row] == 0.0).map(|row| levels[row]),
        );
        let Some(&level) = failing.first() else { continue };
        let (draws, name) = (draws.word(), machine.name());
        let mut text = format!(
            "with `--draws {draws}`, `{that}` fails for `{name}` at level {}",
            Shortest(level)
        );
        text += &Side::tell(&Side::all(machine, condition, level), Side::in_full);
        return Some((text, failing));
    }
    None
}
