//! New values in `content.xml`, where one element may stand for several equal rows or cells.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use quick_xml::escape::escape;

use super::{Contents, Element, elements, spliced};
use crate::base::number::{self, Shortest};
use crate::diagnostic::cells::Address;
use crate::syntax::book::{Content, Fault};

type Written = Result<String, Fault>;

pub fn with_contents(xml: &str, tabs: &HashMap<&str, Contents>) -> Written {
    let mut edits = Vec::new();
    for table in elements(xml, &["table"])? {
        if let Some(contents) = table.attribute("name").and_then(|name| tabs.get(&*name)) {
            edits.push((table.inside.clone(), tab(&xml[table.inside], contents)?));
        }
    }
    Ok(spliced(xml, edits))
}

fn tab(xml: &str, contents: &Contents) -> Written {
    let rows = Vec::from_iter(contents.keys().map(|at| at.row).dedup());
    let once = [(ROWS, None)];
    rewrite_each(xml, &["table-row"], ROWS, &rows, &|element, inside, row| {
        let [first, last] = [0, u32::MAX].map(|column| Address { row, column });
        let columns = Vec::from_iter(contents.range(first..=last).map(|(at, _)| at.column));
        let names = ["table-cell", "covered-table-cell"];
        let cells = rewrite_each(inside, &names, COLUMNS, &columns, &|element, inside, column| {
            cell(element, inside, contents[&Address { row, column }])
        });
        Ok(element.rewritten(&once, &cells?))
    })
}

const ROWS: &str = "table:number-rows-repeated";
const COLUMNS: &str = "table:number-columns-repeated";

/// Has `rewrite` give the rows or the cells of these rising numbers anew. One that is repeated is
/// first parted from its copies.
fn rewrite_each(
    xml: &str,
    names: &[&str],
    repeats: &str,
    mut numbers: &[u32],
    rewrite: &dyn Fn(&Element, &str, u32) -> Written,
) -> Written {
    let (mut edits, mut next) = (Vec::new(), 0_u32);
    for element in elements(xml, names)? {
        let times = element.attribute(repeats.trim_start_matches("table:"));
        let end = next.saturating_add(times.and_then(|it| it.parse().ok()).unwrap_or(1));
        let own;
        (own, numbers) = numbers.split_at(numbers.partition_point(|&number| number < end));
        let inside = &xml[element.inside.clone()];
        let copies = |range: Range<u32>| match range.len() {
            0 => String::new(),
            times => element.rewritten(&[(repeats, Some(&times.to_string()))], inside),
        };
        let mut text = String::new();
        for &number in own {
            text += &copies(next..number);
            text += &rewrite(&element, inside, number)?;
            next = number + 1;
        }
        if !own.is_empty() {
            edits.push((element.whole.clone(), text + &copies(next..end)));
        }
        next = end;
    }
    Ok(spliced(xml, edits))
}

/// The paragraph is only what was last shown. A program shows the value anew, in the cell's style.
fn cell(element: &Element, inside: &str, content: &Content) -> Written {
    let old_kind = element.attribute("value-type");
    let of_number = old_kind.as_deref().filter(|it| ["percentage", "currency"].contains(it));
    let (kind, key, value) = match content {
        Content::Text(text) => ("string", "office:string-value", text.to_string()),
        Content::Bool(holds) => ("boolean", "office:boolean-value", holds.to_string()),
        other => {
            let number = Shortest(other.number().unwrap_or_default());
            (of_number.unwrap_or("float"), "office:value", number.to_string())
        }
    };
    let shown = match content {
        Content::Text(text) => text.to_string(),
        Content::Number(number) if kind == "percentage" => {
            format!("{}%", Shortest(number::round15(100.0 * number)))
        }
        other => other.to_string(),
    };
    let mut attributes = vec![(COLUMNS, None), ("office:value-type", Some(kind))];
    for other in ["office:value", "office:string-value", "office:boolean-value"] {
        attributes.push((other, (other == key).then_some(&*value)));
    }
    if element.tag.try_get_attribute("calcext:value-type").is_ok_and(|it| it.is_some()) {
        attributes.push(("calcext:value-type", Some(kind)));
    }
    // A comment and a drawing have paragraphs of their own.
    let children = elements(inside, &["p", "annotation", "frame", "custom-shape", "g", "rect"])?;
    let paragraphs = children.into_iter().filter(|it| it.tag.local_name().as_ref() == "p");
    let others = spliced(inside, paragraphs.map(|it| (it.whole, String::new())));
    Ok(element.rewritten(&attributes, &format!("{others}<text:p>{}</text:p>", escape(shown))))
}
