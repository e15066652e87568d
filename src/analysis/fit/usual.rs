//! Tries each of the usual shapes, sets aside the rows that lie off it, and ranks what comes of them.

use itertools::Itertools;

use super::digits::{self, Rounded};
use super::shapes::{self, Curve, Row, SHAPES, Shape, Term};
use super::{Fit, Points};
use crate::base::number;
use crate::base::progress::Progress;

/// A longer table is searched on so many of its rows, and only judged on all.
const MOST_ROWS: usize = 200;
/// At most one row in so many is an outlier, and at most so many are looked for.
const ROWS_PER_OUTLIER: usize = 5;
const MOST_SUSPECTS: usize = 10;
/// At most one row in so many of a rounded table is just one step off.
const ROWS_PER_SLIP: usize = 15;
/// An outlier is so many times further off than the median row.
const TIMES_THE_MEDIAN: f64 = 8.0;
/// Where the other rows are not exact either, a row that is nearer than this is no typo.
const LEAST_TYPO: f64 = 0.02;
/// Errors below this are those of doubles.
const EXACT: f64 = 1e-9;

struct Candidate {
    curve: Curve,
    rounded: Option<Rounded>,
    /// For each point.
    values: Vec<f64>,
    is_outlier: Vec<bool>,
    /// The lower the better.
    misfit: f64,
}

/// Best first. None is both less simple and less near than one before it.
pub fn fits(points: &Points, progress: &dyn Progress) -> Vec<Fit> {
    let table = Table::new(points);
    progress.begin("fitting", SHAPES.len());
    let candidates =
        SHAPES.iter().inspect(|_| progress.advance(1)).filter_map(|shape| table.candidate(shape));
    // One more number must cut the error by about a quarter, and by more in a short table.
    let price = f64::max(0.3, 3.0 / points.xs.len() as f64);
    let score = |it: &Candidate| it.misfit + price * it.curve.complexity();
    let mut kept: Vec<Candidate> = Vec::new();
    for candidate in candidates.sorted_by(|a, b| score(a).total_cmp(&score(b))) {
        let outdoes = |it: &Candidate| {
            it.misfit <= candidate.misfit && it.curve.complexity() <= candidate.curve.complexity()
        };
        let is_worth_a_look = kept.is_empty() || candidate.misfit < libm::log(0.2);
        if is_worth_a_look && !kept.iter().any(outdoes) {
            kept.push(candidate);
        }
    }
    let fit = |Candidate { curve, rounded, values, is_outlier, .. }| {
        let formula = rounded.map_or(curve.text(), |rounded| rounded.text(&curve.text()));
        points.fit(
            formula,
            curve.parameters().map(|(name, value)| (name.into(), value)).collect(),
            values,
            &is_outlier,
        )
    };
    kept.into_iter().map(fit).collect()
}

struct Table {
    rows: Vec<Row>,
    /// The indices of those that are searched on.
    sample: Vec<usize>,
    levels: usize,
    /// What its values seem to be rounded to, or 0.
    step: f64,
    /// The few rows that lie off the line of all the others. Any other shape would only bend to them.
    off_line: Option<std::ops::Range<usize>>,
}

impl Table {
    fn new(points: &Points) -> Self {
        let step = digits::step_of(&points.ys);
        // Rounding leaves little of a small value, so that must not weigh the most.
        let least = points.least_size().max(3.0 * step);
        let rows =
            points.xs.iter().zip(&points.ys).map(|(&x, &y)| Row { x, y, size: y.abs().max(least) });
        let off_line =
            crate::lint::break_in_even_steps(&points.xs, &points.ys).map(|(rows, _)| rows);
        Self {
            rows: rows.collect(),
            sample: points.spread(MOST_ROWS),
            levels: points.levels(),
            step,
            off_line: off_line.filter(|rows| rows.len() * ROWS_PER_OUTLIER <= points.xs.len()),
        }
    }

    fn candidate(&self, shape: Shape) -> Option<Candidate> {
        if self.off_line.is_some() && shape != [Term::Whole(1), Term::One] {
            return None;
        }
        let numbers = shape.len() + usize::from(shape[0].bends());
        // Any shape goes through as many points as it has numbers. Only a line may count on that.
        let spare = self
            .levels
            .checked_sub(numbers)
            .filter(|&spare| numbers <= 2 && !shape[0].bends() || spare >= numbers / 2)?;
        let most_outliers = (self.rows.len() / ROWS_PER_OUTLIER).min(spare / 2);
        let suspects = most_outliers.min(MOST_SUSPECTS).min(self.sample.len() / ROWS_PER_OUTLIER);
        let mut is_outlier = self.outliers(&self.without_suspects(shape, suspects)?, most_outliers);
        if let Some(rows) = &self.off_line {
            is_outlier = (0..self.rows.len()).map(|row| rows.contains(&row)).collect();
        }

        let rows: Vec<_> = self
            .sample
            .iter()
            .filter(|&&row| !is_outlier[row])
            .map(|&row| self.rows[row])
            .collect();
        let best = shapes::with_best_bend(shape, &rows, 70)?.curve;
        let (mut curve, mut rounded) = (digits::shortened(&best, &rows), None);
        let is_exact = rows.iter().all(|row| row.error(&curve) < EXACT);
        // Among a few rows, some rounded formula is exact by mere chance.
        let may_be_rounded = self.step > 0.0 && rows.len() >= 4 * (numbers - 1);
        if !is_exact && may_be_rounded {
            let with_slips = |slips| digits::exactly_rounded(&best, &rows, self.step, slips);
            let slips = (rows.len() / ROWS_PER_SLIP).min(MOST_SUSPECTS);
            if let Some(found) = with_slips(0).or_else(|| (slips > 0).then(|| with_slips(slips))?) {
                (curve, rounded) = (found.0, Some(found.1));
            }
        }
        let value = |row: &Row| {
            rounded.map_or(number::round15(curve.at(row.x)), |it| it.apply(curve.at(row.x)))
        };
        let values: Vec<_> = self.rows.iter().map(value).collect();
        let errors: Vec<_> = self
            .rows
            .iter()
            .zip(&values)
            .map(|(row, value)| (value - row.y).abs() / row.size)
            .collect();
        let least_typo = if is_exact || rounded.is_some() { EXACT } else { LEAST_TYPO };
        for (is_outlier, &error) in is_outlier.iter_mut().zip(&errors) {
            *is_outlier &= error >= least_typo;
        }
        for &row in self.sample.iter().filter(|_| rounded.is_some()) {
            is_outlier[row] = errors[row] >= EXACT;
        }
        let misfit = misfit(&errors, &is_outlier);
        (misfit.is_finite() && number::all(&values, f64::is_finite)).then_some(Candidate {
            curve,
            rounded,
            values,
            is_outlier,
            misfit,
        })
    }

    /// The fit that is left when the row that spoils it most has been dropped so many times.
    fn without_suspects(&self, shape: Shape, suspects: usize) -> Option<Curve> {
        let mut rows: Vec<_> = self.sample.iter().map(|&row| self.rows[row]).collect();
        for _ in 0..suspects {
            // A value that has lost a digit is small, so its relative error would rule the fit.
            let blame = shapes::with_best_bend(shape, &evenly_sized(&rows), 16)?.blame;
            rows.remove(blame.into_iter().position_max_by(f64::total_cmp)?);
        }
        Some(shapes::with_best_bend(shape, &rows, 70)?.curve)
    }

    /// None is one if too many would be, since it is then the shape that is wrong.
    fn outliers(&self, curve: &Curve, most: usize) -> Vec<bool> {
        let errors: Vec<_> = self.rows.iter().map(|row| row.error(curve)).collect();
        let median = errors
            .iter()
            .copied()
            .sorted_by(f64::total_cmp)
            .nth(errors.len() / 2)
            .unwrap_or_default();
        let rounding = if median < EXACT { 0.0 } else { 1.5 * self.step };
        let is_off = |(row, &error): (&Row, &f64)| {
            error > f64::max(TIMES_THE_MEDIAN * median, 1e-6) && error * row.size > rounding
        };
        let mut is_outlier: Vec<_> = self.rows.iter().zip(&errors).map(is_off).collect();
        spare_runs(&mut is_outlier);
        if is_outlier.iter().filter(|&&it| it).count() > most {
            vec![false; errors.len()]
        } else {
            is_outlier
        }
    }
}

/// Typos come singly. Three in a row, or two of the three at an end, are a stretch that the shape
/// does not follow.
fn spare_runs(is_outlier: &mut [bool]) {
    is_outlier
        .chunk_by_mut(|a, b| a == b)
        .filter(|run| run.len() >= 3)
        .for_each(|run| run.fill(false));
    let rows = is_outlier.len();
    for end in [0..rows.min(3), rows.saturating_sub(3)..rows] {
        if is_outlier[end.clone()].iter().filter(|&&it| it).count() >= 2 {
            is_outlier[end].fill(false);
        }
    }
}

/// The rows, with each at least as large as the smaller of its neighbours.
fn evenly_sized(rows: &[Row]) -> Vec<Row> {
    let size = |index: usize| {
        let neighbours =
            [index.wrapping_sub(1), index + 1].into_iter().filter_map(|it| rows.get(it));
        neighbours.map(|row| row.size).reduce(f64::min).unwrap_or_default().max(rows[index].size)
    };
    (0..rows.len()).map(|index| Row { size: size(index), ..rows[index] }).collect()
}

/// About the logarithm of a row's error. An outlier counts as wholly wrong, and below a thousandth
/// only being exact is any better.
fn misfit(errors: &[f64], is_outlier: &[bool]) -> f64 {
    let squares: Vec<_> = errors
        .iter()
        .zip(is_outlier)
        .filter(|(_, is_outlier)| !**is_outlier)
        .map(|(error, _)| error * error)
        .collect();
    let typical = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
    let counted = if typical < EXACT { 1e-5 } else { libm::hypot(typical, 1e-3) };
    libm::log(counted) * squares.len() as f64 / errors.len() as f64
}
