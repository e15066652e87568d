//! What the lints of rules that change nothing share: trying an entity without one rule.

use crate::diagnostic::Span;
use crate::eval::Setup;
use crate::front::lints::Computed;

const MOST_TRIALS: usize = 200;
/// Steps times levels, over all of one lint's trials on one entity.
const MOST_WORK: usize = 20_000_000;

/// How many of an entity's rules a lint tries. Each trial computes the whole entity again, so one
/// with thousands of both steps and levels gets fewer.
pub fn budget(entity: &Computed) -> usize {
    let steps: usize = entity.program().stats.iter().map(|stat| stat.steps.len()).sum();
    let work = steps * entity.table.levels.len();
    (MOST_WORK / work.max(1)).clamp(1, MOST_TRIALS)
}

/// Without bases, its modifiers cannot be judged: they wait for a wearer, or for `--base`.
pub fn has_bases(entity: &Computed) -> bool {
    !entity.resolved.is_item && entity.program().stats.iter().any(|stat| stat.has_base)
}

/// Whether any number changes without the modifier at `span`.
pub fn matters(entity: &Computed, span: Span) -> bool {
    let setup = Setup { without: Some(span), is_traced: false, ..entity.setup.clone() };
    let Ok(mut machine) = entity.model.machine(entity.subject, &setup, entity.dice) else {
        return true;
    };
    let without = entity.table_from(&mut machine);
    let mut pairs = without.values.iter().zip(&entity.table.values);
    pairs.any(|(a, b)| a != b && (a.is_finite() || b.is_finite()))
}
