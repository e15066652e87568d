//! One cell, worked as on paper.

use serde_json::{Value, json};

use super::data::{json_document, json_number};
use super::style::{self, Ink, Style};
use crate::api::{Explanation, Location, Step};
use crate::base::number::Shortest;
use crate::base::words::printable;

pub struct Cell<'a> {
    pub entity: &'a str,
    pub stat: &'a str,
    pub level: f64,
}

pub fn terminal(cell: &Cell, explanation: &Explanation, style: Style) -> String {
    let Explanation { value, steps, caveats } = explanation;
    let heading = format!(
        "{} of {} at level {} = {}",
        cell.stat,
        cell.entity,
        Shortest(cell.level),
        Shortest(*value)
    );
    let mut text =
        style.paint(Ink::BOLD, style.flow("", "  ", printable(&heading).split(' '))) + "\n\n";
    let value_width =
        steps.iter().map(|step| Shortest(step.value).to_string().len()).max().unwrap_or(0);
    let mut files: Vec<&str> =
        steps.iter().filter_map(|step| Some(&*step.location.as_ref()?.file)).collect();
    files.sort_unstable();
    files.dedup();
    // A file is called by its name alone, unless another has the same; the paths follow below.
    let name_of = |file: &str| file.rsplit(['/', '\\']).next().unwrap_or(file).to_owned();
    let call = |file: &str| {
        if files.iter().filter(|other| name_of(other) == name_of(file)).count() > 1 {
            file.into()
        } else {
            name_of(file)
        }
    };
    for Step { what, value, location, is_detail } in steps {
        let value = if *is_detail { String::new() } else { Shortest(*value).to_string() };
        let lead = format!("  {value:>value_width$}  {}", if *is_detail { "  " } else { "" });
        let line = style.flow(&lead, &" ".repeat(value_width + 8), printable(what).split(' '));
        text += &if *is_detail { style.paint(Ink::DIM, &line) } else { line.clone() };
        if let Some(Location { file, line: number, .. }) = location {
            let place = format!("{}:{number}", printable(&call(file)));
            let (used, right) =
                (style::width(line.lines().last().unwrap_or_default()), style.width().min(100));
            let gap = match right.checked_sub(used + style::width(&place)) {
                Some(gap @ 2..) => " ".repeat(gap),
                _ => format!("\n{}", " ".repeat(right.saturating_sub(style::width(&place)))),
            };
            text += &(gap + &style.paint(Ink::CYAN, place));
        }
        text.push('\n');
    }
    let paths = files.iter().filter(|file| call(file) != **file).map(|file| format!("in {file}"));
    let notes: Vec<_> =
        paths.chain(caveats.iter().map(|caveat| format!("not modelled: {caveat}"))).collect();
    text += if notes.is_empty() { "" } else { "\n" };
    notes.iter().fold(text, |text, note| {
        text + &style.paint(Ink::DIM, style.flow("", "  ", printable(note).split(' '))) + "\n"
    })
}

pub fn json(cell: &Cell, explanation: &Explanation) -> String {
    let step = |step: &Step| {
        let mut object = json!({"what": step.what, "value": json_number(step.value)});
        if let Some(Location { file, line, .. }) = &step.location {
            (object["file"], object["line"]) = (file.as_str().into(), (*line).into());
        }
        if step.is_detail {
            object["detail"] = true.into();
        }
        object
    };
    json_document(&json!({
        "entity": cell.entity,
        "stat": cell.stat,
        "level": json_number(cell.level),
        "value": json_number(explanation.value),
        "steps": explanation.steps.iter().map(step).collect::<Value>(),
        "not_modelled": explanation.caveats,
    }))
}
