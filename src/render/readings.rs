//! The short answers of `find` and `curve`.

use super::grid::{self, Column};
use super::json;
use super::style::Style;
use crate::analysis::cell::Found;
use crate::analysis::curve::{At, Key, Reading};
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
    let side = |heading, key: fn(&At) -> Option<&Key>| {
        let keys = points.iter().map(|point| key(&point.at));
        let cells = keys.clone().map(|key| key.map(Key::to_string).unwrap_or_default());
        match keys.flatten().any(|key| matches!(key, Key::Word(_))) {
            true => Column::text(heading, cells),
            false => Column::numbers(heading, cells),
        }
    };
    let mut columns = vec![side("x", |at| Some(&at.x)), side("y", |at| at.y.as_ref())];
    columns.retain(|column| !column.is_blank());
    let mut values = Column::numbers("value", points.iter().map(|it| json::line(&it.value)));
    values.is_text = points.iter().any(|point| !point.value.is_number());
    columns.push(values);
    grid::terminal(&columns, &[], Style { columns: None, ..style })
}
