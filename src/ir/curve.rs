//! Tables that a formula calls like functions.

use super::keywords;
use crate::base::number::Shortest;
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

/// At least one point, by rising x, and enough of them for its interpolation.
#[derive(Debug)]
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
}

impl Curve {
    pub fn new(
        name: Name,
        (interpolation, bound): (Interpolation, Bound),
        mut points: Vec<(f64, f64, Span)>,
    ) -> Result<Self, Box<Diagnostic>> {
        sort_by_key(&name, "x", &mut points)?;
        check_length(&name, interpolation, bound, points.len())?;
        let slope = |pair: &[(f64, f64, Span)]| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0);
        let slopes = points.windows(2).map(slope).chain([0.0]).collect();
        let (xs, ys, spans) = points.into_iter().collect();
        Ok(Self { name, interpolation, bound, xs, ys, slopes, spans })
    }
}

/// A table of two arguments: x runs along the columns and y down the rows.
#[derive(Debug)]
pub struct Grid {
    pub name: Name,
    pub interpolation: Interpolation,
    pub bound: Bound,
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    /// A cell for each x, for each y.
    pub rows: Vec<Vec<f64>>,
}

impl Grid {
    pub fn new(
        name: Name,
        (interpolation, bound): (Interpolation, Bound),
        xs: Vec<f64>,
        rows: Vec<(f64, Vec<f64>, Span)>,
    ) -> Result<Self, Box<Diagnostic>> {
        check_length(&name, interpolation, bound, xs.len())?;
        check_length(&name, interpolation, bound, rows.len())?;
        if let Some((_, cells, span)) = rows.iter().find(|(_, cells, _)| cells.len() != xs.len()) {
            let (has, wants) = (cells.len(), xs.len());
            let message = format!("`{name}` has {wants} columns, but this row fills {has}");
            return Err(codes::BAD_CURVE
                .error(*span, message)
                .help("give a cell for each column")
                .into());
        }
        let (ys, rows) = rows.into_iter().map(|(y, cells, _)| (y, cells)).unzip();
        Ok(Self { name, interpolation, bound, xs, ys, rows })
    }

    /// The warning for an axis that does not ascend.
    pub fn disorder(&self) -> Option<Diagnostic> {
        (!self.xs.is_sorted() || !self.ys.is_sorted()).then(|| {
            codes::BAD_CURVE
                .warning(self.name.span, format_args!("an axis of `{}` does not ascend", self.name))
                .help("axes are not sorted on loading, so the wrong cells are read")
        })
    }
}

/// A table of values that are not interpolated: at least one entry, by rising whole key.
#[derive(Debug)]
pub struct Lookup {
    pub name: Name,
    pub entries: Vec<(f64, LookupValue, Span)>,
}

#[derive(Debug, PartialEq)]
pub enum LookupValue {
    Number(f64),
    /// Any other value, as JSON text.
    Json(String),
}

impl Lookup {
    pub fn new(
        name: Name,
        mut entries: Vec<(f64, LookupValue, Span)>,
    ) -> Result<Self, Box<Diagnostic>> {
        entries.iter_mut().for_each(|(key, ..)| *key = key.trunc());
        sort_by_key(&name, "key (once cut to a whole number)", &mut entries)?;
        check_length(&name, Interpolation::Step, Bound::Clamp, entries.len())?;
        Ok(Self { name, entries })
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
