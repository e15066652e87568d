//! The short answers of `find` and `curve`.

use super::grid::{self, Column};
use super::json;
use super::style::Style;
use crate::analysis::cell::Found;
use crate::analysis::curve::Reading;
use crate::base::number::Shortest;
use crate::base::words::printable;

/// `value` is the one that was looked for.
pub fn found(found: &Found, value: f64) -> String {
    let stat = printable(&found.stat);
    let (Some(level), Some(there)) = (found.level, found.value) else {
        let (entity, value) = (printable(&found.entity), Shortest(value));
        return match found.among.as_deref() {
            None => format!("none: {stat} is above {value} at every level\n"),
            Some([]) => format!("none: {entity} has none of the selected levels\n"),
            Some(_) => format!("none: {stat} is above {value} at every selected level\n"),
        };
    };
    let next = found
        .next
        .map(|next| format!(", and {} at level {}", Shortest(next), Shortest(level + 1.0)));
    let (level, there) = (Shortest(level), Shortest(there));
    format!("level {level}: {stat} is {there} there{}\n", next.unwrap_or_default())
}

pub fn curve(Reading { points, .. }: &Reading, style: Style) -> String {
    let spell = |number: Option<f64>| number.map(|it| Shortest(it).to_string()).unwrap_or_default();
    let mut columns = vec![
        Column::numbers("x", points.iter().map(|point| spell(Some(point.at.x)))),
        Column::numbers("y", points.iter().map(|point| spell(point.at.y))),
    ];
    columns.retain(|column| !column.is_blank());
    let mut values = Column::numbers("value", points.iter().map(|it| json::line(&it.value)));
    values.is_text = points.iter().any(|point| !point.value.is_number());
    columns.push(values);
    grid::terminal(&columns, &[], Style { columns: None, ..style })
}
