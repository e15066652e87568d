//! What the rows around one row say that it should be.

/// A level and its value.
pub type Point = (f64, f64);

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

pub struct Guess {
    pub value: f64,
    /// How far off the same way of guessing is for the rows nearby.
    pub doubt: f64,
}

/// Tells how far apart two values of one table are.
#[derive(Clone, Copy)]
pub struct Scale {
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
pub fn guess(points: &[Point], row: usize, scale: Scale) -> Option<Guess> {
    let (first, end) = (row.saturating_sub(REACH), points.len().min(row + REACH + 1));
    let others = without(&points[first..end], row - first);
    let place = row - first;
    let nearby = place.saturating_sub(2)..others.len().min(place + 2);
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

fn without(points: &[Point], place: usize) -> Vec<Point> {
    [&points[..place], &points[place + 1..]].concat()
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
