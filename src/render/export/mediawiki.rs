//! Sortable tables in MediaWiki's markup: one for each entity, and one for all those with one level.

use std::io::{self, Write};

use indexmap::IndexSet;
use itertools::Itertools;

use super::literals::one_line;
use super::target::{Request, Target, accept};
use crate::analysis::export::{Column, Entity, Export};
use crate::base::number::Shortest;
use crate::diagnostic::Problems;
use crate::render::digits;

pub const TARGET: Target = Target {
    name: "mediawiki",
    extension: Some("wiki"),
    has_inputs: false,
    has_formulas: false,
    largest_whole: f64::INFINITY,
    check: accept,
    write,
};

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    _: &mut Problems,
) -> io::Result<()> {
    writeln!(out, "<!--\n{}\n-->", request.head(export).join("\n").replace('>', "&gt;"))?;
    let has_one_level = |entity: &&Entity| export.levels(entity).len() == 1;
    let (items, growing): (Vec<_>, Vec<_>) =
        export.entities.iter().filter(|entity| !entity.columns.is_empty()).partition(has_one_level);
    for entity in growing {
        let words = entity.texts.iter().filter(|(_, word)| !word.is_empty());
        let words = words.map(|(name, word)| format!(", {name} {word}"));
        write_table(out, export, Some(&format!("{}{}", entity.name, words.format(""))), &[entity])?;
    }
    if !items.is_empty() {
        write_table(out, export, None, &items)?;
    }
    Ok(())
}

/// With no caption, each row names its entity, and has its texts.
fn write_table(
    out: &mut Vec<u8>,
    export: &Export,
    caption: Option<&str>,
    entities: &[&Entity],
) -> io::Result<()> {
    let columns = entities.iter().flat_map(|entity| &entity.columns);
    let stats: IndexSet<_> = columns.map(|column| &*column.stat).collect();
    let texts = entities.iter().filter(|_| caption.is_none()).flat_map(|entity| &entity.texts);
    let texts: IndexSet<_> = texts.map(|(name, _)| &**name).collect();
    let ranks = || entities.iter().flat_map(|entity| &entity.ranks);
    let has_ranks = ranks().any(|rank| rank.name.is_some());
    let has_kills = ranks().any(|rank| rank.kills.is_some());

    let numeric = |name: &str| format!("data-sort-type=\"number\" | {}", text(name));
    let mut headings = Vec::from_iter(caption.is_none().then(|| "Name".into()));
    headings.extend(texts.iter().map(|name| text(name)));
    headings.push(numeric("Level"));
    headings.extend(has_ranks.then(|| "Rank".into()));
    headings.extend(has_kills.then(|| numeric("Kills")));
    headings.extend(stats.iter().map(|stat| numeric(stat)));

    writeln!(out, "\n{{| class=\"wikitable sortable\"")?;
    if let Some(caption) = caption {
        writeln!(out, "|+ {}", text(caption))?;
    }
    writeln!(out, "! {}", headings.join(" !! "))?;
    for entity in entities {
        let columns = stats.iter().map(|stat| entity.column(stat)).collect_vec();
        for (row, &level) in export.levels(entity).iter().enumerate() {
            let rank = entity.rank_at(level);
            let name = rank.and_then(|rank| rank.name.as_deref());
            let kills = rank.and_then(|rank| rank.kills).map(|kills| Shortest(kills).to_string());
            let mut cells = Vec::from_iter(caption.is_none().then(|| text(&entity.name)));
            cells.extend(texts.iter().map(|name| text(entity.word(name))));
            cells.push(Shortest(level).to_string());
            cells.extend(has_ranks.then(|| text(name.unwrap_or_default())));
            cells.extend(has_kills.then(|| kills.unwrap_or_default()));
            cells.extend(columns.iter().map(|&column| cell(column, row).unwrap_or_default()));
            writeln!(out, "|-\n| {}", cells.join(" || ").trim_end())?;
        }
    }
    writeln!(out, "|}}")
}

/// Every digit, unless the stat has a format. Then the cell still sorts by its true value.
fn cell(column: Option<&Column>, row: usize) -> Option<String> {
    let (value, format) = (column?.value(row)?, column?.format);
    Some(match digits::in_format(value, format) {
        Some(shown) => format!("data-sort-value=\"{}\" | {shown}", Shortest(value)),
        None => Shortest(value).to_string(),
    })
}

/// What the wiki would take for markup becomes a character reference.
fn text(name: &str) -> String {
    let (mut text, mut last) = (String::new(), None);
    for character in one_line(name).chars() {
        let is_doubled = last == Some(character);
        if "&<>[]{}|!:".contains(character) || is_doubled && "'_~".contains(character) {
            text += &format!("&#{};", u32::from(character));
        } else {
            text.push(character);
        }
        last = Some(character);
    }
    text
}
