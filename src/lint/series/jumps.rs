//! A rise that is much larger than the steps around it, and that stays.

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
