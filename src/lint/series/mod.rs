//! The shape of a run of values, whatever wrote them. It knows no rules and makes no findings.

use crate::base::number;

mod odd;

pub use odd::{Odd, Slip, odd_entries};

/// The rows after which the value falls.
pub fn falls(values: &[f64]) -> impl Iterator<Item = usize> {
    (0..values.len().saturating_sub(1)).filter(|&index| values[index + 1] < values[index])
}

pub fn first_fall(values: &[f64]) -> Option<usize> {
    falls(values).next()
}

pub fn rises(values: &[f64]) -> bool {
    values.array_windows().any(|[before, after]| after > before)
}

/// Whether it rises and then ends in 0, as the experience to the next level does.
pub fn ends_at_cap(values: &[f64]) -> bool {
    matches!(values, [before @ .., 0.0] if before.len() >= 3 && before.is_sorted() && rises(before))
}

/// Whether it falls at three rows or more, evenly spaced, as after a boss on every fifth level.
pub fn falls_in_rhythm(values: &[f64]) -> bool {
    let rows = Vec::from_iter(falls(values));
    let spacings = Vec::from_iter(rows.array_windows().map(|[one, next]| next - one));
    spacings.len() >= 2 && spacings.iter().all(|&it| it == spacings[0] && it >= 3)
}

/// In a table of even steps with one small break: the rows that lie off its line, and the usual step.
pub fn break_in_even_steps(
    levels: &[f64],
    values: &[f64],
) -> Option<(std::ops::Range<usize>, f64)> {
    const LEAST_STEPS: usize = 7;
    let steps = |values: &[f64]| {
        Vec::from_iter(values.array_windows().map(|[a, b]| number::round15(b - a)))
    };
    let (widths, steps) = (steps(levels), steps(values));
    let usual = number::significant(*steps.first().filter(|_| steps.len() >= LEAST_STEPS)?, 9);
    let is_usual = |step: f64| (step - usual).abs() <= 1e-7 * usual.abs();
    let others = Vec::from_iter((0..steps.len()).filter(|&it| !is_usual(steps[it])));
    let rows = match others[..] {
        [step] => step + 1..values.len(),
        [step, next] if next == step + 1 && is_usual(steps[step].midpoint(steps[next])) => {
            next..next + 1
        }
        _ => return None,
    };
    // A larger break is an odd entry, or a new tier.
    let is_small = (steps[others[0]] - usual).abs() < usual.abs();
    (is_small && widths.iter().all(|&it| it == widths[0])).then_some((rows, usual))
}

pub struct Gap {
    /// The row after it.
    pub row: usize,
    pub level: f64,
}

/// The spacing of the levels, and the first level of each gap of one or two rows. There are none
/// unless nearly all of the steps are equal.
pub fn missing_rows(levels: &[f64]) -> (f64, Vec<Gap>) {
    let steps = Vec::from_iter(levels.array_windows().map(|[a, b]| number::significant(b - a, 9)));
    let spacing = steps.iter().copied().fold(f64::INFINITY, f64::min);
    let gaps = Vec::from_iter((0..steps.len()).filter(|&index| steps[index] != spacing));
    let even = steps.len() - gaps.len();
    // Many a curve has its last points further apart.
    let is_plain_gap = |&index: &usize| {
        let is_inside = 0 < index && index + 1 < steps.len();
        let is_one_row = steps[index] == 2.0 * spacing && even >= if is_inside { 2 } else { 4 };
        is_one_row || steps[index] == 3.0 * spacing && is_inside && even >= 8
    };
    let are_apart = gaps.array_windows().all(|[one, next]| next - one > 1);
    let most = if even >= 5 && are_apart { 2 } else { 1 };
    if gaps.len() > (even / 8).max(most) || !gaps.iter().all(is_plain_gap) {
        return (spacing, Vec::new());
    }
    let gap =
        |index: usize| Gap { row: index + 1, level: number::round15(levels[index] + spacing) };
    (spacing, gaps.into_iter().map(gap).collect())
}

/// How many times the steps on either side a step across a seam may be.
const AT_A_SEAM: f64 = 3.0;
/// Elsewhere, tables that are made by hand are uneven, so it takes more: so many times any of so
/// many steps on either side, and such a share of the value.
const ELSEWHERE: f64 = 4.0;
const STEPS_AROUND: usize = 3;
const LEAST_SHARE: f64 = 0.25;

pub struct Jump {
    /// The first row after it.
    pub row: usize,
    /// The largest of the steps around it.
    pub usual: f64,
}

/// `is_seam` tells the rows at which one formula hands over to another.
pub fn jumps(levels: &[f64], values: &[f64], is_seam: impl Fn(usize) -> bool) -> Vec<Jump> {
    let rise = |row: usize| values[row] - values[row - 1];
    let width = |row: usize| levels[row] - levels[row - 1];
    let (mut at_seams, mut elsewhere) = (Vec::new(), Vec::new());
    for row in 2..values.len().saturating_sub(1) {
        let usual = |reach: usize| {
            let around = row.saturating_sub(reach).max(1)..values.len().min(row + reach + 1);
            let steps = around.filter(|&it| it != row).map(|it| (rise(it) / width(it)).abs());
            steps.fold(0.0, f64::max) * width(row)
        };
        // Flat stretches are a staircase, whose jumps are its point.
        let next_to_it = usual(1);
        if next_to_it == 0.0 || rise(row) <= AT_A_SEAM * next_to_it {
            continue;
        }
        let (usual, before) = (usual(STEPS_AROUND), values[row - 1]);
        let is_sudden = width(row) <= width(row - 1).min(width(row + 1));
        if is_seam(row) {
            at_seams.push(Jump { row, usual: next_to_it });
        } else if is_sudden
            && before > 0.0
            && rise(row) > f64::max(ELSEWHERE * usual, LEAST_SHARE * before)
        {
            elsewhere.push(Jump { row, usual });
        }
    }
    // Jumps that come again and again are tiers.
    let are_tiers = match &elsewhere[..] {
        [first, second] => rise(first.row) == rise(second.row) || second.row == 2 * first.row,
        others => others.len() > 2,
    };
    at_seams.extend(elsewhere.into_iter().filter(|_| !are_tiers));
    at_seams.sort_by_key(|jump| jump.row);
    at_seams
}
