//! One cell, worked as on paper.

use std::collections::{BTreeMap, BTreeSet};

use super::digits;
use super::grid::{self, Column};
use super::style::{self, Ink, Style};
use crate::analysis::Working;
use crate::analysis::sensitivity::Sensitivity;
use crate::base::number::{Shortest, significant};
use crate::base::words::printable;

/// Deeper lines are indented no further, so that they keep some room.
const MOST_DEPTH: usize = 12;

pub fn terminal(working: &Working, style: Style) -> String {
    let Working { entity, stat, level, value, steps, not_modelled, .. } = working;
    let wrap = |text: &str| style.flow("", "  ", printable(text).split(' '));
    let heading =
        format!("{stat} of {entity} at level {} = {}", Shortest(*level), Shortest(*value));
    let mut text = style.paint(Ink::BOLD, wrap(&heading)) + "\n\n";

    let value_width =
        steps.iter().map(|step| Shortest(step.value).to_string().len()).max().unwrap_or(0);
    let files =
        short_names(steps.iter().filter_map(|step| Some(&*step.location.as_ref()?.file)).collect());
    for step in steps {
        let indent = value_width + 6 + 2 * step.depth.min(MOST_DEPTH);
        let lead = if step.is_detail {
            " ".repeat(indent)
        } else {
            format!("  {:>value_width$}  ", Shortest(step.value))
        };
        let line = style.flow(&lead, &" ".repeat(indent + 2), printable(&step.what).split(' '));
        text += &if step.is_detail { style.paint(Ink::DIM, &line) } else { line.clone() };
        // A line that tells of a workbook's cell starts with its name.
        let is_told = |cell: &String| step.what.starts_with(cell);
        if let Some(location) = step.location.as_ref().filter(|it| !it.cell.iter().any(is_told)) {
            let file = files[&*location.file];
            let location = match &location.cell {
                Some(cell) => printable(&format!("{file} {cell}")).into_owned(),
                None => format!("{}:{}", printable(file), location.line),
            };
            text += &gap_before(&location, &line, style);
            text += &style.paint(Ink::CYAN, location);
        }
        text.push('\n');
    }

    let paths =
        files.iter().filter(|(path, name)| path != name).map(|(path, _)| format!("in {path}"));
    let notes: Vec<_> =
        paths.chain(not_modelled.iter().map(|it| format!("not modelled: {it}"))).collect();
    if !notes.is_empty() {
        text.push('\n');
    }
    for note in notes {
        text += &(style.paint(Ink::DIM, wrap(&note)) + "\n");
    }
    text
}

/// It follows the working.
pub fn sensitivity(inputs: &[Sensitivity], style: Style) -> String {
    if inputs.is_empty() {
        return "\nno number moves it\n".into();
    }
    let percent = |it: &Sensitivity| {
        let sign = if it.elasticity > 0.0 { "+" } else { "" };
        format!("{sign}{}%", digits::short(significant(it.elasticity, 3)))
    };
    let names = Column::text("1% more of", inputs.iter().map(|it| &it.label));
    let place =
        |it: &Sensitivity| if it.place == it.label { String::new() } else { it.place.clone() };
    let places = Column::text("place", inputs.iter().map(place));
    let moves = Column::numbers("moves it by", inputs.iter().map(percent));
    format!("\n{}", grid::terminal(&[names, moves, places], &[], Style { columns: None, ..style }))
}

/// A file is called by its name alone, or by as much of its path as tells it from the others.
fn short_names(paths: BTreeSet<&str>) -> BTreeMap<&str, &str> {
    let mut names = BTreeMap::new();
    for &path in &paths {
        let mut ends = path.rmatch_indices(['/', '\\']).map(|(slash, _)| &path[slash..]);
        let is_shared = |end: &str| {
            paths.iter().any(|&other| other != path && (other.ends_with(end) || other == &end[1..]))
        };
        names.insert(path, ends.find(|end| !is_shared(end)).map_or(path, |end| &end[1..]));
    }
    names
}

/// What puts `location` at the right margin: on the last of `lines`, or under it if there is no room.
fn gap_before(location: &str, lines: &str, style: Style) -> String {
    let start = style.width().min(100).saturating_sub(style::width(location));
    match start.checked_sub(style::width(lines.lines().last().unwrap_or_default())) {
        Some(gap @ 2..) => " ".repeat(gap),
        _ => format!("\n{}", " ".repeat(start)),
    }
}
