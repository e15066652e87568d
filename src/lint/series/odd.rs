//! The entries that do not fit those around them: what the rows around one say that it should be,
//! and what it may have been before a finger slipped.

use super::ends_at_cap;
use crate::base::number::{self, Shortest};

/// Distances are those of [`Scale::distance`]. This one is half as much again.
const FAR: f64 = 0.4;
/// Four times, or a quarter.
const VERY_FAR: f64 = 1.39;
/// No table is taken to be smoother than this.
const LEAST_DOUBT: f64 = 0.01;
/// With more odd entries than one in so many rows, they are the table's pattern.
const ROWS_PER_ODD: usize = 8;

#[derive(Clone, Debug)]
pub struct Odd {
    pub row: usize,
    /// What the rows around it suggest.
    pub expected: f64,
    pub typo: Option<Typo>,
    /// Whether the table would rise or fall steadily there but for it.
    pub breaks_order: bool,
    /// If not, it is only a suspicion.
    pub is_sure: bool,
    /// How many times further off it is than its neighbours are.
    oddness: f64,
}

/// By rising row. The levels rise, and the values are finite.
pub fn odd_entries(levels: &[f64], values: &[f64]) -> Vec<Odd> {
    // Experience starts at 0, which says nothing of how it grows.
    let zeros = values.iter().take_while(|&&value| value == 0.0).count();
    let end = values.len() - usize::from(ends_at_cap(values));
    let (levels, values) = (&levels[zeros..end], &values[zeros..end]);
    if values.len() < 3 {
        return Vec::new();
    }
    let table = Table::new(levels, values);
    let mut suspects: Vec<_> = (0..values.len()).filter_map(|row| table.judge(row)).collect();

    // One bad entry makes its neighbours look odd too.
    suspects.sort_by(|a, b| {
        (b.breaks_order.cmp(&a.breaks_order)).then(b.oddness.total_cmp(&a.oddness))
    });
    let (mut odd, most): (Vec<Odd>, _) = (Vec::new(), (values.len() / ROWS_PER_ODD).clamp(2, 100));
    for suspect in suspects {
        if odd.iter().all(|other| other.row.abs_diff(suspect.row) > 2) {
            odd.push(suspect);
        }
        if odd.len() > most {
            return Vec::new();
        }
    }
    odd.iter_mut().for_each(|odd| odd.row += zeros);
    odd.sort_by_key(|odd| odd.row);
    odd
}

struct Table {
    points: Vec<Point>,
    scale: Scale,
    /// 1 if it mostly rises, and -1 if it mostly falls.
    direction: f64,
}

impl Table {
    fn new(levels: &[f64], values: &[f64]) -> Self {
        let is_unit =
            |unit: &f64| values.iter().all(|it| number::is_whole(number::round15(it / unit)));
        let least = || values.iter().map(|it| it.abs()).filter(|&it| it > 0.0).fold(1.0, f64::min);
        let unit = [1.0, 0.1, 0.01].into_iter().find(is_unit).unwrap_or_else(|| least() / 100.0);
        let steps = || values.array_windows().map(|[before, after]| after - before);
        let falls_more =
            steps().filter(|&it| it < 0.0).count() > steps().filter(|&it| it > 0.0).count();
        Self {
            points: levels.iter().copied().zip(values.iter().copied()).collect(),
            scale: Scale { unit },
            direction: if falls_more { -1.0 } else { 1.0 },
        }
    }

    fn judge(&self, row: usize) -> Option<Odd> {
        let (value, breaks_order) = (self.points[row].1, self.breaks_order(row));
        if !breaks_order && (self.points.len() < 4 || self.is_near_a_line(row)) {
            return None;
        }
        let Guess { value: expected, doubt } = guess(&self.points, row, self.scale)?;
        let distance = self.scale.distance(value, expected);
        let mut oddness = distance / doubt.max(LEAST_DOUBT);
        if oddness < 1.5 || !breaks_order && distance < FAR {
            return None;
        }
        let typo = self.typo(row, expected, (0.03 + 2.0 * doubt).min(distance / 2.5));
        let is_likely = match typo.map(|typo| typo.slip) {
            _ if breaks_order => true,
            Some(Slip::Sign) => true,
            Some(Slip::SwappedDigits) if oddness >= 12.0 => true,
            Some(_) => distance >= VERY_FAR && oddness >= 4.0,
            None => false,
        };
        // A few numbers, such as the parts of a colour, say little of the one at their end.
        let is_guessed = if row == 0 {
            expected == 0.0
        } else {
            row + 1 == self.points.len() && row < 4 && self.direction < 0.0
        };
        let is_sure = is_likely && self.is_steady_without(row, typo.is_some()) && !is_guessed;
        let is_meant = typo.is_none() && (number::is_sentinel(value) || self.is_flat_without(row));
        // Many a table starts gently, so it takes more to suspect its first row.
        let least_oddness = if row == 0 { 30.0 } else { 8.0 };
        if !is_likely && (oddness < least_oddness || is_meant) {
            return None;
        }
        // Three rows cannot tell which of them is off, and a guess between two is the safest.
        if self.points.len() == 3 && row == 1 {
            oddness = f64::INFINITY;
        }
        Some(Odd { row, expected, typo, breaks_order, is_sure, oddness })
    }

    /// Whether the rows nearby are in order without it, and are not with it.
    fn breaks_order(&self, row: usize) -> bool {
        let rows = |reach: usize| row.saturating_sub(reach)..self.points.len().min(row + reach + 1);
        let value = |row: usize| self.direction * self.points[row].1;
        !rows(1).map(value).is_sorted() && rows(3).filter(|&it| it != row).map(value).is_sorted()
    }

    /// Whether the other rows nearly always go one way. With no slip to explain the row, they must always rise.
    fn is_steady_without(&self, row: usize, has_typo: bool) -> bool {
        let others = without(&self.points, row);
        let steps = others.array_windows().map(|[before, after]| after.1 - before.1);
        if has_typo {
            steps.filter(|step| step * self.direction < 0.0).count() <= others.len() / ROWS_PER_ODD
        } else {
            steps.filter(|&step| step <= 0.0).count() <= others.len() / ROWS_PER_ODD
        }
    }

    /// A quick test, which spares most rows the work of a guess.
    fn is_near_a_line(&self, row: usize) -> bool {
        let middle = row.clamp(1, self.points.len() - 2);
        let [before, value, after] = [middle - 1, middle, middle + 1].map(|it| self.points[it].1);
        (before + after - 2.0 * value).abs() <= 0.2 * value.abs().min(self.points[row].1.abs())
    }

    /// A staircase is made of such steps.
    fn is_flat_without(&self, row: usize) -> bool {
        let next = if row == 0 { [1, 2] } else { [row - 1, row.abs_diff(2)] };
        self.points[next[0]].1 == self.points[next[1]].1
    }

    /// The slip whose mending comes nearest to what is expected, if that is within `tolerance`.
    fn typo(&self, row: usize, expected: f64, tolerance: f64) -> Option<Typo> {
        let distance = |typo: &Typo| self.scale.distance(typo.meant, expected);
        // A steep start suggests a first value below 0, where the table has none.
        let is_plausible = |typo: &Typo| {
            typo.slip != Slip::Sign || self.points.iter().any(|it| it.1 * typo.meant > 0.0)
        };
        let typos = typos(self.points[row].1)
            .into_iter()
            .filter(|it| distance(it) <= tolerance && is_plausible(it));
        typos.min_by(|a, b| (a.meant - expected).abs().total_cmp(&(b.meant - expected).abs()))
    }
}

/// A level and its value.
type Point = (f64, f64);

/// How many rows on either side have a say.
const REACH: usize = 5;

#[derive(Clone, Copy)]
enum Shape {
    Line,
    Growth,
    Power,
    Logarithm,
    Parabola,
}

struct Guess {
    pub value: f64,
    /// How far off the same way of guessing is for the rows nearby.
    pub doubt: f64,
}

/// Tells how far apart two values of one table are.
#[derive(Clone, Copy)]
struct Scale {
    /// What its values are rounded to. Values that near count as equal.
    pub unit: f64,
}

impl Scale {
    /// About the logarithm of their ratio, so 0.1 is 10% and 2.3 is a digit. It also spans 0.
    pub fn distance(self, a: f64, b: f64) -> f64 {
        let (low, high) = (a.min(b) / self.unit, a.max(b) / self.unit);
        let distance = libm::asinh(high - 0.5) - libm::asinh(low + 0.5);
        if (a + b).is_finite() { distance.max(0.0) } else { f64::INFINITY }
    }
}

/// The guess of the shape that does best on the nearby rows. The row itself has no part in it.
fn guess(points: &[Point], row: usize, scale: Scale) -> Option<Guess> {
    let (first, end) = (row.saturating_sub(REACH), points.len().min(row + REACH + 1));
    let others = without(&points[first..end], row - first);
    let index = row - first;
    let nearby = index.saturating_sub(2)..others.len().min(index + 2);
    let mut best: Option<Guess> = None;
    for shape in [Shape::Line, Shape::Power, Shape::Growth, Shape::Logarithm, Shape::Parabola] {
        let Some(value) = shape.at(&others, points[row].0).filter(|it| it.is_finite()) else {
            continue;
        };
        let mut doubt: f64 = 0.0;
        for test in nearby.clone().filter(|_| others.len() > 2) {
            let (level, value) = others[test];
            let guessed = shape.at(&without(&others, test), level);
            doubt = doubt.max(scale.distance(guessed.unwrap_or(f64::NAN), value));
        }
        if best.as_ref().is_none_or(|best| doubt < best.doubt) {
            best = Some(Guess { value, doubt });
        }
    }
    best
}

fn without(points: &[Point], index: usize) -> Vec<Point> {
    [&points[..index], &points[index + 1..]].concat()
}

impl Shape {
    /// Through the points that are nearest to `x`. `None` if they are too few.
    fn at(self, points: &[Point], x: f64) -> Option<f64> {
        let count = if matches!(self, Self::Parabola) { 3 } else { 2 };
        let before = points.partition_point(|point| point.0 < x);
        let first = before.saturating_sub(count - 1).min(points.len().checked_sub(count)?);
        let [(x0, y0), (x1, y1)] = [points[first], points[first + 1]];
        let slope = (y1 - y0) / (x1 - x0);
        Some(match self {
            Self::Line => y0 + slope * (x - x0),
            Self::Growth => y0 * libm::pow(y1 / y0, (x - x0) / (x1 - x0)),
            Self::Power | Self::Logarithm if x0 <= 0.0 || x <= 0.0 => return None,
            Self::Logarithm => y0 + (y1 - y0) * libm::log(x / x0) / libm::log(x1 / x0),
            Self::Power => y0 * libm::pow(y1 / y0, libm::log(x / x0) / libm::log(x1 / x0)),
            Self::Parabola => {
                let (x2, y2) = points[first + 2];
                let bend = ((y2 - y1) / (x2 - x1) - slope) / (x2 - x0);
                y0 + (x - x0) * (slope + bend * (x - x1))
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    Sign,
    ExtraDigit,
    DroppedDigit,
    SwappedDigits,
    DecimalPoint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Typo {
    pub slip: Slip,
    pub meant: f64,
}

/// Every number that one slip turns into `value`, the likelier slips first.
fn typos(value: f64) -> Vec<Typo> {
    let digits: Vec<char> = Shortest(value.abs()).to_string().chars().collect();
    let mut typos = vec![Typo { slip: Slip::Sign, meant: -value }];
    let mut add = |slip, digits: Vec<char>| {
        let meant = number::parse(&String::from_iter(digits));
        typos.extend(meant.map(|meant| Typo { slip, meant: meant.copysign(value) }));
    };
    for index in (0..digits.len()).filter(|&index| digits[index].is_ascii_digit()) {
        add(Slip::ExtraDigit, [&digits[..index], &digits[index + 1..]].concat());
        // Nobody meant 0500.
        if digits
            .get(index + 1)
            .is_some_and(|&next| next.is_ascii_digit() && (index, next) != (0, '0'))
        {
            let mut swapped = digits.clone();
            swapped.swap(index, index + 1);
            add(Slip::SwappedDigits, swapped);
        }
    }
    for index in (0..=digits.len()).rev() {
        for digit in '0'..='9' {
            add(Slip::DroppedDigit, [&digits[..index], &[digit], &digits[index..]].concat());
        }
    }
    for factor in [10.0, 0.1, 100.0, 0.01, 1000.0, 0.001] {
        typos.push(Typo { slip: Slip::DecimalPoint, meant: number::round15(value * factor) });
    }
    typos
}
