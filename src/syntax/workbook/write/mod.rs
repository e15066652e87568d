//! Puts new contents into some cells of an `.xlsx` or `.ods` file, and keeps every other byte of its parts.

mod ods;
mod xlsx;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor, Write};
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{damaged, parts};
use crate::diagnostic::cells::Address;
use crate::syntax::book::{Book, BookFormat, Content, Fault, Position};

/// The new contents of one tab.
type Contents<'a> = BTreeMap<Address, &'a Content>;

/// `bytes` are those that `book` was read from, and each position is one of its cells.
pub fn with_contents(
    bytes: &[u8],
    book: &Book,
    contents: &[(Position, Content)],
) -> Result<Vec<u8>, Fault> {
    let mut tabs: HashMap<&str, Contents> = HashMap::new();
    for (at, content) in contents {
        tabs.entry(&book.tabs[at.tab as usize]).or_default().insert(at.address(), content);
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let parts_of_tabs = parts::tabs(&mut archive);
    let mut new_parts = HashMap::new();
    let mut rewrite = |part: &str, new: &dyn Fn(&str) -> Result<String, Fault>| {
        let index = archive.index_for_name(part).ok_or_else(|| damaged("a tab is missing"))?;
        let old = io::read_to_string(archive.by_index(index).map_err(damaged)?).map_err(damaged)?;
        let xml = old.trim_start_matches('\u{feff}');
        new_parts.insert(index, old[..old.len() - xml.len()].to_owned() + &new(xml)?);
        Ok(())
    };
    if book.format == BookFormat::Ods {
        rewrite("content.xml", &|xml| ods::with_contents(xml, &tabs))?;
    }
    for (tab, part) in &parts_of_tabs {
        if let Some(contents) = tabs.get(&**tab) {
            rewrite(part, &|xml| xlsx::with_contents(xml, contents))?;
        }
    }

    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(damaged)?;
        let Some(xml) = new_parts.get(&index) else {
            writer.raw_copy_file(part).map_err(damaged)?;
            continue;
        };
        let name = part.name().map_err(damaged)?.into_owned();
        writer.start_file(name, SimpleFileOptions::default()).map_err(damaged)?;
        writer.write_all(xml.as_bytes()).map_err(damaged)?;
    }
    Ok(writer.finish().map_err(damaged)?.into_inner())
}

/// An element, by where it stands in some XML.
struct Element<'a> {
    tag: BytesStart<'a>,
    whole: Range<usize>,
    inside: Range<usize>,
}

impl Element<'_> {
    fn attribute(&self, key: &str) -> Option<String> {
        parts::attribute(&self.tag, key)
    }

    /// The element with another inside, and with these attributes set or, for `None`, removed.
    fn rewritten(&self, attributes: &[(&str, Option<&str>)], inside: &str) -> String {
        let name = self.tag.name();
        let mut text = format!("<{}", name.as_ref());
        for old in self.tag.attributes().flatten() {
            if attributes.iter().all(|(key, _)| *key != old.key.as_ref()) {
                text += &format!(r#" {}="{}""#, old.key.as_ref(), old.value.replace('"', "&quot;"));
            }
        }
        for (key, value) in attributes {
            text.extend(value.map(|it| format!(r#" {key}="{}""#, quick_xml::escape::escape(it))));
        }
        format!("{text}>{inside}</{}>", name.as_ref())
    }
}

/// The outermost elements that have one of these local names.
fn elements<'a>(xml: &'a str, names: &[&str]) -> Result<Vec<Element<'a>>, Fault> {
    let (mut reader, mut found) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        let start = reader.buffer_position() as usize;
        let (tag, inside) = match reader.read_event().map_err(damaged)? {
            Event::Start(tag) if names.contains(&tag.local_name().as_ref()) => {
                let inside = reader.read_to_end(tag.name()).map_err(damaged)?;
                (tag, inside.start as usize..inside.end as usize)
            }
            Event::Empty(tag) if names.contains(&tag.local_name().as_ref()) => (tag, 0..0),
            Event::Eof => return Ok(found),
            _ => continue,
        };
        found.push(Element { tag, whole: start..reader.buffer_position() as usize, inside });
    }
}

/// The text with others in place of some of its parts, which are in order.
fn spliced(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut new, mut done) = (String::with_capacity(text.len()), 0);
    for (part, replacement) in edits {
        new += &text[done..part.start];
        new += &replacement;
        done = part.end;
    }
    new + &text[done..]
}
