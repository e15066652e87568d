//! What the parts of an `.xlsx` file say of its tabs, merged cells and named tables. `calamine` tells of
//! those only after parsing the whole tab once more.

use std::collections::HashMap;
use std::io::{self, Read, Seek};

use calamine::Dimensions;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::syntax::book::address;

/// How many tables are looked at in one workbook.
const MOST: usize = 256;

pub struct NamedTable {
    pub name: String,
    pub tab: String,
    /// As in `A1:Q45`, with its headings and its totals.
    pub range: String,
    pub header_rows: u32,
    pub totals_rows: u32,
    pub columns: Vec<String>,
}

/// The name of each tab, and the path of its part.
pub fn tabs(archive: &mut ZipArchive<impl Read + Seek>) -> Vec<(String, String)> {
    let parts = elements(archive, "xl/_rels/workbook.xml.rels", "Relationship", ["Id", "Target"]);
    let parts = HashMap::<_, _>::from_iter(parts.into_iter().map(<(_, _)>::from));
    let with_path = |[tab, id]: [String; 2]| {
        let part = parts.get(&id)?;
        Some((tab, part.strip_prefix('/').map_or_else(|| format!("xl/{part}"), String::from)))
    };
    let tabs = elements(archive, "xl/workbook.xml", "sheet", ["name", "id"]);
    tabs.into_iter().filter_map(with_path).collect()
}

/// The merged cells in a tab's part, which follow its cells.
pub fn merged_cells(part: &[u8]) -> Vec<Dimensions> {
    const END: &[u8] = b"sheetData>";
    let Some(end) = part.windows(END.len()).rposition(|it| it == END) else { return Vec::new() };
    let after_cells = &String::from_utf8_lossy(&part[end + END.len()..]);
    let corner = |word: &str| address(word).map(|[(column, _), (row, _)]| (row, column));
    let area = |[range]: &[String; 1]| {
        let (start, end) = range.split_once(':')?;
        Some(Dimensions { start: corner(start)?, end: corner(end)? })
    };
    elements_in(after_cells, "mergeCell", ["ref"]).iter().filter_map(area).collect()
}

pub fn named_tables(archive: &mut ZipArchive<impl Read + Seek>) -> Vec<NamedTable> {
    let mut tables = Vec::new();
    for (tab, part) in tabs(archive).into_iter().take(MOST) {
        let links = format!("xl/worksheets/_rels/{}.rels", file_name(&part));
        let links = elements(archive, &links, "Relationship", ["Type", "Target"]);
        let room = MOST.saturating_sub(tables.len());
        for [_, part] in links.iter().filter(|[kind, _]| kind.ends_with("/table")).take(room) {
            let part = format!("xl/tables/{}", file_name(part));
            let keys = ["displayName", "ref", "headerRowCount", "totalsRowCount"];
            let Some([name, range, headers, totals]) =
                elements(archive, &part, "table", keys).pop()
            else {
                continue;
            };
            tables.push(NamedTable {
                name,
                tab: tab.clone(),
                range,
                header_rows: u32::from(headers != "0"),
                totals_rows: u32::from(totals == "1"),
                columns: elements(archive, &part, "tableColumn", ["name"]).into_flattened(),
            });
        }
    }
    tables
}

/// By its local name.
pub fn attribute(tag: &BytesStart, key: &str) -> Option<String> {
    let attribute = tag.attributes().flatten().find(|it| it.key.local_name().as_ref() == key)?;
    Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The attributes `keys` of each element `name` in a part. One that is missing or damaged has none.
fn elements<const N: usize>(
    archive: &mut ZipArchive<impl Read + Seek>,
    part: &str,
    name: &str,
    keys: [&str; N],
) -> Vec<[String; N]> {
    let xml = archive.by_name(part).ok().and_then(|it| io::read_to_string(it).ok());
    elements_in(&xml.unwrap_or_default(), name, keys)
}

fn elements_in<const N: usize>(xml: &str, name: &str, keys: [&str; N]) -> Vec<[String; N]> {
    let (mut reader, mut found) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(it) | Event::Empty(it)) if it.local_name().as_ref() == name => {
                found.push(keys.map(|key| attribute(&it, key).unwrap_or_default()));
            }
            Ok(Event::Eof) | Err(_) => return found,
            Ok(_) => {}
        }
    }
}
