//! New values in the XML of one tab.

use quick_xml::escape::escape;

use super::{Contents, Element, elements, spliced};
use crate::base::number::Shortest;
use crate::diagnostic::cells::Address;
use crate::syntax::book::{self, Content, Fault};

pub fn with_contents(xml: &str, contents: &Contents) -> Result<String, Fault> {
    // A row or a cell that gives no address follows the one before it.
    let (mut edits, mut next_row) = (Vec::new(), 0);
    for element in elements(xml, &["row"])? {
        let number = element.attribute("r").and_then(|it| it.parse::<u32>().ok()?.checked_sub(1));
        let mut at = Address { row: number.unwrap_or(next_row), column: 0 };
        next_row = at.row.saturating_add(1);
        if contents.range(at..).next().is_none_or(|(first, _)| first.row > at.row) {
            continue;
        }
        let (row, mut in_row) = (&xml[element.inside.clone()], Vec::new());
        for cell in elements(row, &["c"])? {
            let address = cell.attribute("r").and_then(|it| book::address(&it));
            at.column = address.map_or(at.column, |[(column, _), _]| column);
            if let Some(content) = contents.get(&at) {
                in_row.push((cell.whole.clone(), with_content(&cell, row, content)?));
            }
            at.column += 1;
        }
        edits.push((element.inside, spliced(row, in_row)));
    }
    Ok(spliced(xml, edits))
}

fn with_content(cell: &Element, row: &str, content: &Content) -> Result<String, Fault> {
    let (kind, value) = match content {
        Content::Text(text) => (Some("str"), escape(&**text).into_owned()),
        Content::Bool(holds) => (Some("b"), u8::from(*holds).to_string()),
        other => (None, Shortest(other.number().unwrap_or_default()).to_string()),
    };
    let inside = &row[cell.inside.clone()];
    let after_formula = elements(inside, &["f"])?.first().map_or(0, |it| it.whole.end);
    let old = elements(inside, &["v", "is"])?.into_iter().next();
    let old = old.map_or(after_formula..after_formula, |it| it.whole);
    let name = cell.tag.name();
    let prefix = name.as_ref().trim_end_matches('c');
    let space = if value.trim() == value { "" } else { r#" xml:space="preserve""# };
    let inside = spliced(inside, [(old, format!("<{prefix}v{space}>{value}</{prefix}v>"))]);
    let is_of_its_kind = cell.attribute("t").filter(|it| it != "n").as_deref() == kind;
    let kind = [("t", kind)];
    Ok(cell.rewritten(if is_of_its_kind { &[] } else { &kind }, &inside))
}
