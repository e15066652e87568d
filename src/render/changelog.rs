//! What differs between two sets of tables: cell by cell, or as a balance changelog.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::data::{json_document, json_number};
use super::digits;
use super::grid::{self, Column, markdown_text};
use super::style::{Ink, Style};
use crate::base::number::Shortest;
use crate::base::words::{self, printable};
use crate::eval::StatTable;
use crate::ir::LevelRange;

/// More runs of levels than this are noise, as from random ranges, and are folded into one.
const MOST_RUNS: usize = 6;

pub struct Changed<'a> {
    name: &'a str,
    old: Option<&'a StatTable>,
    new: Option<&'a StatTable>,
    stats: Vec<(&'a str, Vec<Change>)>,
}

#[derive(Clone, Copy)]
struct Change {
    /// Its place among the levels of both sides, to tell which changes are neighbours.
    row: usize,
    level: f64,
    old: Option<f64>,
    new: Option<f64>,
}

impl Change {
    fn percent(self) -> Option<f64> {
        Some(100.0 * (self.new? - self.old?) / self.old?.abs())
            .filter(|percent| percent.is_finite())
    }

    /// What grows from 0 outweighs any percentage, and what is added or removed comes last.
    fn weight(self) -> f64 {
        self.percent()
            .map_or(if self.old.and(self.new).is_some() { f64::MAX } else { 0.0 }, f64::abs)
    }

    fn direction(self) -> (bool, bool, bool) {
        (self.old.is_some(), self.new.is_some(), self.new > self.old)
    }
}

/// The entities that differ. Each side is keyed by the name that pairs it with the other.
pub fn compare<'a>(
    old: &'a IndexMap<String, StatTable>,
    new: &'a IndexMap<String, StatTable>,
) -> Vec<Changed<'a>> {
    let names: IndexSet<_> = new.keys().chain(old.keys()).collect();
    let changed = |name: &'a String| {
        let (old, new) = (old.get(name), new.get(name));
        let sides = || new.into_iter().chain(old);
        let mut levels: Vec<_> = sides().flat_map(|table| table.levels.iter().copied()).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let stats: IndexSet<_> =
            sides().flat_map(StatTable::columns).map(|(stat, _)| stat.name.as_str()).collect();
        let changes = |stat: &'a str| {
            let [old, new] =
                [old, new].map(|side| side.and_then(|table| Some((table, table.column(stat)?))));
            let cell = |side: Option<(&StatTable, &[f64])>, level| {
                Some(side?.1[side?.0.row(level)?]).filter(|it: &f64| it.is_finite())
            };
            let all = levels.iter().enumerate().map(|(row, &level)| Change {
                row,
                level,
                old: cell(old, level),
                new: cell(new, level),
            });
            (stat, all.filter(|change| change.old != change.new).collect::<Vec<_>>())
        };
        Changed {
            name,
            old,
            new,
            stats: stats
                .into_iter()
                .map(changes)
                .filter(|(_, changes)| !changes.is_empty())
                .collect(),
        }
    };
    names
        .into_iter()
        .map(changed)
        .filter(|it| !it.stats.is_empty() || it.old.is_none() || it.new.is_none())
        .collect()
}

pub fn json(entities: &[Changed]) -> String {
    let changes = entities.iter().flat_map(|entity| {
        entity.stats.iter().flat_map(move |(stat, changes)| {
            changes.iter().map(move |&Change { level, old, new, .. }| {
                json!({"entity": entity.name, "level": json_number(level), "stat": stat, "old": old.map(json_number), "new": new.map(json_number)})
            })
        })
    });
    json_document(&json!({"changes": changes.collect::<Value>()}))
}

/// A run of levels at which one stat changes in one direction.
struct Entry {
    stat: String,
    levels: String,
    values: String,
    percent: String,
    rises: Option<bool>,
}

struct Section {
    title: String,
    weight: f64,
    entries: Vec<Entry>,
}

fn weight(changes: &[Change]) -> f64 {
    changes.iter().map(|change| change.weight()).fold(0.0, f64::max)
}

fn section(entity: &Changed) -> Section {
    let (mut title, mut stats) = (entity.name.to_owned(), entity.stats.clone());
    // An item that moves to another level is the same item, not one row lost and another gained.
    if let (Some([old]), Some([new])) =
        (entity.old.map(|it| &it.levels[..]), entity.new.map(|it| &it.levels[..]))
        && old != new
    {
        title += &format!(" (level {} → {})", Shortest(*old), Shortest(*new));
        for (_, changes) in &mut stats {
            let moved = Change {
                row: 0,
                level: *new,
                old: changes.iter().find_map(|it| it.old),
                new: changes.iter().find_map(|it| it.new),
            };
            *changes = Vec::from_iter((moved.old != moved.new).then_some(moved));
        }
    }
    stats.sort_by(|a, b| weight(&b.1).total_cmp(&weight(&a.1)));
    let entries = stats.iter().flat_map(|(stat, changes)| {
        let mut runs: Vec<_> =
            changes.chunk_by(|a, b| a.row + 1 == b.row && a.direction() == b.direction()).collect();
        if runs.len() > MOST_RUNS {
            runs = changes
                .chunk_by(|a, b| {
                    (a.old.is_some(), a.new.is_some()) == (b.old.is_some(), b.new.is_some())
                })
                .collect();
        }
        runs.into_iter().map(|run| entry(stat, run))
    });
    Section {
        title,
        weight: stats.first().map_or(0.0, |(_, changes)| weight(changes)),
        entries: entries.collect(),
    }
}

fn entry(stat: &str, run: &[Change]) -> Entry {
    let (first, last) = (run[0], run[run.len() - 1]);
    let pair = |change: Change| match (change.old.map(digits::short), change.new.map(digits::short))
    {
        (Some(old), Some(new)) if old != new => format!("{old} → {new}"),
        (Some(_), Some(_)) => [change.old, change.new]
            .map(|value| Shortest(value.unwrap_or_default()).to_string())
            .join(" → "),
        (old, new) => old.or(new).unwrap_or_default(),
    };
    let mut values = vec![pair(first), pair(last)];
    values.dedup();
    let percents = || run.iter().filter_map(|change| change.percent());
    let signed = |percent: f64| {
        if percent.abs() < 0.05 {
            format!("{percent:+.0e}%")
        } else {
            format!("{percent:+.1}%").replace(".0%", "%")
        }
    };
    let mut range: Vec<_> = [percents().reduce(f64::min), percents().reduce(f64::max)]
        .into_iter()
        .flatten()
        .map(signed)
        .collect();
    range.dedup();
    let (levels, is_unbroken) =
        (LevelRange::new(first.level, last.level), last.row - first.row + 1 == run.len());
    Entry {
        stat: stat.into(),
        levels: if is_unbroken { levels.to_string() } else { format!("{} of {levels}", run.len()) },
        values: values.join(" … "),
        percent: match (first.old, first.new) {
            (None, _) => "added".into(),
            (_, None) => "removed".into(),
            _ if range.is_empty() => "from 0".into(),
            _ => range.join(" to "),
        },
        rises: Some(first.new > first.old)
            .filter(|_| run.iter().all(|it| it.direction() == first.direction())),
    }
}

/// The sections with the largest change first, and the names of the entities added and removed.
fn changelog<'a>(entities: &[Changed<'a>]) -> (Vec<Section>, [(&'static str, Vec<&'a str>); 2]) {
    let mut sections: Vec<_> =
        entities.iter().filter(|it| it.old.and(it.new).is_some()).map(section).collect();
    sections.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let names = |is_absent: fn(&Changed) -> bool| {
        entities.iter().filter(|it| is_absent(it)).map(|it| it.name).collect()
    };
    (sections, [("Added", names(|it| it.old.is_none())), ("Removed", names(|it| it.new.is_none()))])
}

pub fn terminal(entities: &[Changed], style: Style) -> String {
    let (sections, lists) = changelog(entities);
    let section = |Section { title, entries, .. }: &Section| {
        let stats = entries.iter().enumerate().map(|(index, it)| {
            if index > 0 && entries[index - 1].stat == it.stat { "" } else { &it.stat }
        });
        let cells: Vec<_> = stats
            .zip(entries)
            .map(|(stat, it)| [printable(stat).into_owned(), format!("level {}", it.levels)])
            .collect();
        let [stat_width, level_width] = [0, 1].map(|field| {
            cells.iter().map(|it| it[field].chars().count()).max().unwrap_or(0).min(30)
        });
        let line = |([stat, levels], entry): (&[String; 2], &Entry)| {
            let ink =
                entry.rises.map_or(Ink::YELLOW, |rises| if rises { Ink::GREEN } else { Ink::RED });
            let change = [
                entry.values.clone(),
                format!(" {}", style.paint(ink, format_args!("({})", entry.percent))),
            ];
            style.flow(
                &format!("  {stat:stat_width$}  {levels:level_width$}  "),
                &" ".repeat(stat_width + 3),
                change,
            ) + "\n"
        };
        format!(
            "{}\n{}",
            style.paint(Ink::BOLD, printable(title)),
            cells.iter().zip(entries).map(line).collect::<String>()
        )
    };
    let list = |(title, names): &(&str, Vec<&str>)| {
        let title = style
            .paint(Ink::BOLD, format_args!("{title}: {}", words::count(names.len(), "entity")));
        format!("{title}\n{}\n", style.flow("  ", "  ", printable(&names.join(", ")).split(' ')))
    };
    sections
        .iter()
        .map(section)
        .chain(lists.iter().filter(|(_, names)| !names.is_empty()).map(list))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn markdown(entities: &[Changed]) -> String {
    let (sections, lists) = changelog(entities);
    let section = |Section { title, entries, .. }: &Section| {
        let column = |heading, field: fn(&Entry) -> &String| {
            Column::text(heading, entries.iter().map(field))
        };
        let columns = [
            column("stat", |it| &it.stat),
            column("level", |it| &it.levels),
            column("old → new", |it| &it.values),
            column("change", |it| &it.percent),
        ];
        format!("### {}\n\n{}", markdown_text(title), grid::markdown(&columns))
    };
    let list = |(title, names): &(&str, Vec<&str>)| {
        format!("### {title}\n\nEntities: {}\n", markdown_text(&names.join(", ")))
    };
    sections
        .iter()
        .map(section)
        .chain(lists.iter().filter(|(_, names)| !names.is_empty()).map(list))
        .collect::<Vec<_>>()
        .join("\n")
}
