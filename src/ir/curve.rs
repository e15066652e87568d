//! Tables that a formula calls like functions. They are read as Starbound reads them.

use super::{Axis, Keys, keywords};
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, Name, Span, codes};

keywords!(Interpolation {
    Linear = "linear",
    /// The nearer point.
    HalfStep = "half-step",
    /// The last point reached.
    Step = "step",
    Cubic = "cubic",
});

keywords!(
    /// What happens outside the table.
    Bound {
        Clamp = "clamp",
        Extrapolate = "extrapolate",
        Wrap = "wrap",
    }
);

/// A curve, a grid or a look-up, as far as its numbers can be given other values.
pub trait Numbers: Clone {
    /// Each with where it is written.
    fn numbers(&self) -> impl Iterator<Item = (&f64, Span)>;

    /// `values` has one for each of its numbers.
    fn set_numbers(&mut self, values: &[f64]);
}

/// An x and a y, each with where it is written.
pub type Point = [(f64, Span); 2];

/// At least one point, by rising x, and enough of them for its interpolation.
#[derive(Clone, Debug)]
pub struct Curve {
    pub name: Name,
    pub interpolation: Interpolation,
    pub bound: Bound,
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    /// From each point to the next, kept so that a look-up need not divide. The last is 0.
    pub slopes: Vec<f64>,
    /// Where each y is written.
    pub spans: Vec<Span>,
    x_spans: Vec<Span>,
}

impl Numbers for Curve {
    fn numbers(&self) -> impl Iterator<Item = (&f64, Span)> {
        let spans = self.x_spans.iter().chain(&self.spans).copied();
        self.xs.iter().chain(&self.ys).zip(spans)
    }

    /// With two points at one x, it has no value anywhere.
    fn set_numbers(&mut self, values: &[f64]) {
        let (xs, ys) = values.split_at(self.xs.len());
        let point =
            |index: usize| [(xs[index], self.x_spans[index]), (ys[index], self.spans[index])];
        let points = (0..xs.len()).map(point).collect();
        match Self::new(self.name.clone(), (self.interpolation, self.bound), points) {
            Ok(curve) => *self = curve,
            Err(_) => self.ys.fill(f64::NAN),
        }
    }
}

impl Curve {
    pub fn new(
        name: Name,
        (interpolation, bound): (Interpolation, Bound),
        points: Vec<Point>,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut points = Vec::from_iter(points.into_iter().map(|[x, y]| (x.0, (y.0, x.1), y.1)));
        sort_by_key(&name, "x", &mut points)?;
        check_length(&name, interpolation, bound, points.len())?;
        let (xs, (ys, x_spans), spans): (Vec<_>, (Vec<_>, _), _) = points.into_iter().collect();
        let slope = |next: usize| (ys[next] - ys[next - 1]) / (xs[next] - xs[next - 1]);
        let slopes = (1..xs.len()).map(slope).chain([0.0]).collect();
        Ok(Self { name, interpolation, bound, xs, ys, slopes, spans, x_spans })
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        if (self.interpolation, self.bound) != (Interpolation::Linear, Bound::Clamp) {
            return self.at_any(x);
        }
        // The usual curve needs no detour through index space, which also costs digits.
        let x = x.clamp(self.xs[0], self.xs[self.xs.len() - 1]);
        let point = self.point_below(x);
        self.ys[point] + (x - self.xs[point]) * self.slopes[point]
    }

    /// [`Self::at`] for a column. Neighbours mostly lie between the same two points.
    pub fn at_each(&self, xs: &[f64], out: &mut [f64]) {
        if (self.interpolation, self.bound) != (Interpolation::Linear, Bound::Clamp) {
            return out.iter_mut().zip(xs).for_each(|(out, &x)| *out = self.at_any(x));
        }
        let (first, last, mut point) = (self.xs[0], self.xs[self.xs.len() - 1], 0);
        for (out, &x) in out.iter_mut().zip(xs) {
            let x = x.clamp(first, last);
            if x < self.xs[point] || self.xs.get(point + 1).is_some_and(|&next| next <= x) {
                point = self.point_below(x);
            }
            *out = self.ys[point] + (x - self.xs[point]) * self.slopes[point];
        }
    }

    fn at_any(&self, x: f64) -> f64 {
        let is_inside = (self.xs[0]..=self.xs[self.xs.len() - 1]).contains(&x);
        let point = self.point_below(x);
        match self.interpolation {
            Interpolation::Linear if is_inside => {
                self.ys[point] + (x - self.xs[point]) * self.slopes[point]
            }
            Interpolation::Step if is_inside => self.ys[point],
            _ => blend(&self.xs, x, self.interpolation, self.bound, |index| self.ys[index]),
        }
    }

    /// The last point at or below `x`, or else the first.
    #[inline]
    pub fn point_below(&self, x: f64) -> usize {
        let later = &self.xs[1..];
        if later.len() <= 16 {
            later.iter().filter(|&&point| point <= x).count()
        } else {
            later.partition_point(|&point| point <= x)
        }
    }
}

/// A table of two arguments: x runs along the columns and y down the rows.
#[derive(Clone, Debug)]
pub struct Grid {
    pub name: Name,
    pub interpolation: Interpolation,
    pub bound: Bound,
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    /// The words of its columns and of its rows.
    pub keys: [Keys; 2],
    /// A cell for each x, for each y.
    pub rows: Vec<Vec<(f64, Span)>>,
    /// What the game that it is from makes of a cell's number.
    pub held: fn(f64) -> f64,
}

impl Numbers for Grid {
    fn numbers(&self) -> impl Iterator<Item = (&f64, Span)> {
        self.rows.iter().flatten().map(|(value, span)| (value, *span))
    }

    fn set_numbers(&mut self, values: &[f64]) {
        for ((cell, _), &value) in self.rows.iter_mut().flatten().zip(values) {
            *cell = (self.held)(value);
        }
    }
}

impl Grid {
    /// Each of the `rows` comes with the span of the whole.
    pub fn new(
        name: Name,
        (interpolation, bound): (Interpolation, Bound),
        [xs, ys]: [Axis; 2],
        rows: Vec<(Vec<(f64, Span)>, Span)>,
    ) -> Result<Self, Box<Diagnostic>> {
        let ((xs, x_keys), (ys, y_keys)) = (xs.finish(&name)?, ys.finish(&name)?);
        for (axis, _) in [(&xs, &x_keys), (&ys, &y_keys)].iter().filter(|it| !it.1.are_words()) {
            check_length(&name, interpolation, bound, axis.len())?;
        }
        if let Some((cells, span)) = rows.iter().find(|(cells, _)| cells.len() != xs.len()) {
            let (has, wants) = (cells.len(), xs.len());
            let message = format!("`{name}` has {wants} columns, but this row fills {has}");
            return Err(codes::BAD_CURVE
                .error(*span, message)
                .help("give a cell for each column")
                .into());
        }
        let rows = rows.into_iter().map(|(cells, _)| cells).collect();
        Ok(Self {
            name,
            interpolation,
            bound,
            xs,
            ys,
            keys: [x_keys, y_keys],
            rows,
            held: |value| value,
        })
    }

    /// The warning for an axis that does not ascend.
    pub fn disorder(&self) -> Option<Diagnostic> {
        (!self.xs.is_sorted() || !self.ys.is_sorted()).then(|| {
            codes::BAD_CURVE
                .warning(self.name.span, format_args!("an axis of `{}` does not ascend", self.name))
                .help("axes are not sorted on loading, so the wrong cells are read")
        })
    }

    /// A word is given as its id. One that the grid lacks gives NaN.
    pub fn at(&self, x: f64, y: f64) -> f64 {
        self.along(0, x, |column| self.along(1, y, |row| self.rows[row][column].0))
    }

    /// Where the cell is written that both keys name outright.
    pub fn span_at(&self, x: f64, y: f64) -> Option<Span> {
        let index = |side: usize, key: f64| match &self.keys[side] {
            keys if keys.are_words() => keys.index_of(key),
            _ => [&self.xs, &self.ys][side].iter().position(|&it| it == key),
        };
        Some(self.rows[index(1, y)?][index(0, x)?].1)
    }

    fn along(&self, side: usize, key: f64, value: impl Fn(usize) -> f64) -> f64 {
        match &self.keys[side] {
            keys if keys.are_words() => keys.index_of(key).map_or(f64::NAN, value),
            _ => blend([&self.xs, &self.ys][side], key, self.interpolation, self.bound, value),
        }
    }
}

/// A table of values that are not interpolated: at least one entry, by rising whole key or by word.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub name: Name,
    pub keys: Keys,
    pub entries: Vec<(f64, LookupValue, Span)>,
}

impl Numbers for Lookup {
    fn numbers(&self) -> impl Iterator<Item = (&f64, Span)> {
        self.entries.iter().filter_map(|(_, value, span)| match value {
            LookupValue::Number(number) => Some((number, *span)),
            LookupValue::Json(_) => None,
        })
    }

    fn set_numbers(&mut self, values: &[f64]) {
        let numbers = self.entries.iter_mut().filter(|it| matches!(it.1, LookupValue::Number(_)));
        numbers.zip(values).for_each(|(entry, &value)| entry.1 = LookupValue::Number(value));
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum LookupValue {
    Number(f64),
    /// Any other value, as JSON text.
    Json(String),
}

impl Lookup {
    pub fn new(
        name: Name,
        keys: Axis,
        values: Vec<(LookupValue, Span)>,
    ) -> Result<Self, Box<Diagnostic>> {
        let (numbers, keys) = keys.finish(&name)?;
        let entries = numbers.into_iter().zip(values);
        let mut entries = Vec::from_iter(entries.map(|(key, it)| (key.trunc(), it.0, it.1)));
        sort_by_key(&name, "key (once cut to a whole number)", &mut entries)?;
        check_length(&name, Interpolation::Step, Bound::Clamp, entries.len())?;
        Ok(Self { name, keys, entries })
    }

    /// The entry of the word whose id is `x`. Among numbers, it is that of the greatest key
    /// strictly below `x`, or else the first.
    pub fn at(&self, x: f64) -> Option<&(f64, LookupValue, Span)> {
        if self.keys.are_words() {
            return self.entries.get(self.keys.index_of(x)?);
        }
        let below = self.entries.partition_point(|(key, ..)| *key < x.trunc());
        self.entries.get(below.saturating_sub(1))
    }

    pub fn number_at(&self, x: f64) -> f64 {
        match self.at(x) {
            Some(&(_, LookupValue::Number(number), _)) if !x.is_nan() => number,
            _ => f64::NAN,
        }
    }
}

fn sort_by_key<T>(
    name: &Name,
    key: &str,
    entries: &mut [(f64, T, Span)],
) -> Result<(), Box<Diagnostic>> {
    // Adding 0 makes -0 and 0 one key.
    entries.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
    let Some([first, second]) = entries.array_windows().find(|[a, b]| a.0 == b.0) else {
        return Ok(());
    };
    let message = format!("`{name}` has two entries whose {key} is {}", Shortest(first.0));
    let error = codes::BAD_CURVE.error(second.2, message).label(first.2, "the other one");
    Err(error.help("remove or move one of them").into())
}

fn check_length(
    name: &Name,
    interpolation: Interpolation,
    bound: Bound,
    points: usize,
) -> Result<(), Box<Diagnostic>> {
    let (fault, help) = match (interpolation, bound, points) {
        (.., 0) => ("has no points", "give it at least one"),
        (Interpolation::Cubic, Bound::Clamp | Bound::Extrapolate, 2 | 3) => (
            "is cubic, which takes four points",
            "add points or make it linear; Starbound reads past the end of such a table",
        ),
        _ => return Ok(()),
    };
    Err(codes::BAD_CURVE.error(name.span, format_args!("`{name}` {fault}")).help(help).into())
}

/// Interpolates in index space: past the first step, the axis's own values play no part.
fn blend(
    axis: &[f64],
    input: f64,
    interpolation: Interpolation,
    bound: Bound,
    value: impl Fn(usize) -> f64,
) -> f64 {
    if input.is_nan() {
        return input;
    }
    if axis.len() == 1 {
        return value(0);
    }
    let segment = axis.partition_point(|&point| point < input).clamp(1, axis.len() - 1) - 1;
    let width = axis[segment + 1] - axis[segment];
    let position =
        segment as f64 + if width == 0.0 { 0.0 } else { (input - axis[segment]) / width };

    let count = axis.len() as f64;
    let (cell, t) = if bound == Bound::Wrap {
        let wrapped = position - count * number::floor(position / count);
        (number::floor(wrapped), wrapped - number::floor(wrapped))
    } else {
        let inside = position.clamp(0.0, count - 1.0);
        let beyond = if bound == Bound::Extrapolate { position - inside } else { 0.0 };
        let margin = if interpolation == Interpolation::Cubic { 1.0 } else { 0.0 };
        let cell = number::floor(inside).min(count - 2.0 - margin).max(margin);
        (cell, beyond + (inside - cell))
    };
    let at = |offset: f64| value((cell + offset).rem_euclid(count) as usize % axis.len());
    match interpolation {
        Interpolation::Step => at(if t < 1.0 { 0.0 } else { 1.0 }),
        Interpolation::HalfStep => at(if t < 0.5 { 0.0 } else { 1.0 }),
        Interpolation::Linear => at(0.0) * (1.0 - t) + at(1.0) * t,
        Interpolation::Cubic => {
            let [before, left, right, after] = cubic_weights(t);
            at(-1.0) * before + at(0.0) * left + at(1.0) * right + at(2.0) * after
        }
    }
}

/// Catmull-Rom inside the cell, and straight lines outside it.
fn cubic_weights(t: f64) -> [f64; 4] {
    let (square, cube) = (t * t, t * t * t);
    if t < 0.0 {
        [-t, 1.0 + t, 0.0, 0.0]
    } else if t > 1.0 {
        [0.0, 0.0, 2.0 - t, t - 1.0]
    } else {
        [
            -0.5 * cube + square - 0.5 * t,
            1.5 * cube - 2.5 * square + 1.0,
            -1.5 * cube + 2.0 * square + 0.5 * t,
            0.5 * cube - 0.5 * square,
        ]
    }
}
