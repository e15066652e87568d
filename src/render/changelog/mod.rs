//! What differs between two versions, as a balance changelog.

mod entry;

use itertools::Itertools;

use entry::{Entry, Section};

use super::grid::{self, Column, markdown_text};
use super::style::{Ink, Style};
use crate::analysis::Difference;
use crate::base::words::{self, printable};

/// It keeps a few lines for each stat, and none of the cells.
#[derive(Default)]
pub struct Changelog {
    sections: Vec<Section>,
    added: Vec<String>,
    removed: Vec<String>,
    /// About how much memory it takes.
    pub bytes: usize,
}

impl Changelog {
    pub fn add(&mut self, difference: &Difference) {
        match (&difference.old, &difference.new) {
            (None, _) => self.added.push(difference.entity.clone()),
            (_, None) => self.removed.push(difference.entity.clone()),
            _ => {
                let section = Section::of(difference);
                self.bytes += section.entries.iter().map(Entry::bytes).sum::<usize>();
                self.sections.push(section);
            }
        }
    }

    pub fn terminal(&self, style: Style) -> String {
        let mut parts: Vec<_> =
            self.sections().map(|section| terminal_section(section, style)).collect();
        for (title, names) in self.lists() {
            let title = format!("{title}: {}", words::count(names.len(), "entity"));
            let names = style.flow("  ", "  ", printable(&names.join(", ")).split(' '));
            parts.push(format!("{}\n{names}\n", style.paint(Ink::BOLD, title)));
        }
        parts.join("\n")
    }

    pub fn markdown(&self) -> String {
        let mut parts: Vec<_> = self.sections().map(markdown_section).collect();
        for (title, names) in self.lists() {
            parts.push(format!("### {title}\n\nEntities: {}\n", markdown_text(&names.join(", "))));
        }
        parts.join("\n")
    }

    /// The largest change first.
    fn sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().sorted_by(|a, b| b.weight.total_cmp(&a.weight))
    }

    fn lists(&self) -> impl Iterator<Item = (&str, &Vec<String>)> {
        let lists = [("Added", &self.added), ("Removed", &self.removed)];
        lists.into_iter().filter(|(_, names)| !names.is_empty())
    }
}

fn terminal_section(Section { title, entries, .. }: &Section, style: Style) -> String {
    const WIDEST: usize = 30;
    let width = |text: &str| printable(text).chars().count().min(WIDEST);
    let stat_width = entries.iter().map(|entry| width(&entry.stat)).max().unwrap_or(0);
    let level_width =
        entries.iter().map(|it| width(&format!("level {}", it.levels))).max().unwrap_or(0);
    let mut text = style.paint(Ink::BOLD, printable(title)) + "\n";
    for (index, entry) in entries.iter().enumerate() {
        let is_repeat = index > 0 && entries[index - 1].stat == entry.stat;
        let stat = printable(if is_repeat { "" } else { &entry.stat });
        let levels = format!("level {}", entry.levels);
        let ink = match entry.rises {
            Some(true) => Ink::GREEN,
            Some(false) => Ink::RED,
            None => Ink::YELLOW,
        };
        let percent = format!(" {}", style.paint(ink, format_args!("({})", entry.percent)));
        let lead = format!("  {stat:stat_width$}  {levels:level_width$}  ");
        text += &style.flow(&lead, &" ".repeat(stat_width + 3), [&entry.values, &percent]);
        text.push('\n');
    }
    text
}

fn markdown_section(Section { title, entries, .. }: &Section) -> String {
    let column =
        |heading, field: fn(&Entry) -> &String| Column::text(heading, entries.iter().map(field));
    let columns = [
        column("stat", |entry| &entry.stat),
        column("level", |entry| &entry.levels),
        column("old → new", |entry| &entry.values),
        column("change", |entry| &entry.percent),
    ];
    format!("### {}\n\n{}", markdown_text(title), grid::markdown(&columns))
}
