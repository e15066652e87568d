//! The formulas that `fit` offers.

use serde::Serialize;

use super::grid::{self, Column};
use super::style::{Ink, Style};
use super::{digits, json};
use crate::analysis::fit::{Fit, Outlier, Points};
use crate::base::number::{Shortest, significant};
use crate::base::words::{self, printable};

/// A best fit that is further off than this on average is called loose.
const LOOSE: f64 = 0.1;

/// A formula is never wrapped or cut, so that it can be copied.
pub fn terminal(points: &Points, fits: &[Fit], style: Style) -> String {
    let Some((best, others)) = fits.split_first() else {
        return "no shape fits these numbers\n".into();
    };
    let mut text = format!(
        "{}, {}\n  {}\n  {}\n",
        printable(&points.name),
        words::count(points.xs.len(), "row"),
        style.paint(Ink::BOLD, printable(&best.formula)),
        errors(best)
    );
    if best.mean_error > LOOSE {
        text += "  this is a loose fit; if the table is made in pieces, fit the rows of each by themselves\n";
    }
    if !best.outliers.is_empty() {
        let column = |heading, cell: &dyn Fn(&Outlier) -> String| {
            Column::numbers(heading, best.outliers.iter().map(cell))
        };
        let locations = best
            .outliers
            .iter()
            .map(|it| it.location.as_ref().map(ToString::to_string).unwrap_or_default());
        let columns = [
            column("level", &|it| Shortest(it.level).to_string()),
            column("has", &|it| Shortest(it.value).to_string()),
            column("formula", &|it| digits::short(it.expected)),
            Column::text("", locations),
        ];
        text += &format!(
            "\nrows that lie off it, and may be typos\n{}",
            grid::terminal(&columns, &[], Style { columns: None, ..style })
        );
    }
    if !others.is_empty() {
        text += "\nother fits\n";
    }
    for fit in others {
        text +=
            &format!("  {}\n    {}\n", printable(&fit.formula), style.paint(Ink::DIM, errors(fit)));
    }
    text
}

pub fn json(seed: u64, fits: &[Fit]) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        fits: &'a [Fit],
    }
    json::seeded(seed, &Document { fits })
}

fn errors(fit: &Fit) -> String {
    let percent = |error: f64| digits::short(significant(100.0 * error, 2));
    let but = match fit.outliers.len() {
        0 => String::new(),
        count => format!(", but for {}", words::count(count, "row")),
    };
    if fit.worst_error < 1e-12 {
        return format!("exact{but}");
    }
    format!(
        "off by {}% at worst and {}% on average{but}",
        percent(fit.worst_error),
        percent(fit.mean_error)
    )
}
