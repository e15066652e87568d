//! Single rolls, and how many rolls of a stat are spread.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::delimited::{Delimiter, Rows, Text};
use super::digits;
use super::grid::{self, Column};
use super::style::{Ink, Style};
use crate::analysis::roll::{Roll, Spread, Summary};
use crate::base::number::{self, Shortest};
use crate::base::words::{self, printable};

/// A table for each entity and level, gathered a roll at a time.
pub struct Tables {
    style: Style,
    finished: Vec<String>,
    /// The present table's title, its closing line, and its columns with their headings.
    title: String,
    tags: String,
    columns: Vec<(String, Vec<f64>)>,
}

impl Tables {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            finished: Vec::new(),
            title: String::new(),
            tags: String::new(),
            columns: Vec::new(),
        }
    }

    pub fn add(&mut self, roll: &Roll) {
        if roll.number == 1 {
            self.finish_table();
            (self.title, self.tags) = (roll.entity.into(), roll.tags.join(", "));
            let headings = ["roll", "level"].into_iter().chain(roll.names());
            self.columns.extend(headings.map(|heading| (heading.into(), Vec::new())));
        }
        let stats = roll.names().map(|name| roll.value(name).unwrap_or(f64::NAN));
        let values = [roll.number as f64, roll.level].into_iter().chain(stats);
        self.columns.iter_mut().zip(values).for_each(|((_, column), value)| column.push(value));
    }

    pub fn finish(mut self) -> String {
        self.finish_table();
        self.finished.join("\n")
    }

    fn finish_table(&mut self) {
        let column = |(heading, values): (String, Vec<f64>)| {
            Column::numbers(&heading, digits::aligned(&values))
        };
        let (style, columns) = (self.style, Vec::from_iter(self.columns.drain(..).map(column)));
        let Some((keys, stats)) = columns.split_at_checked(2) else { return };
        let mut text = style.paint(Ink::BOLD, printable(&self.title)) + "\n";
        text += &grid::terminal(keys, stats, style);
        if !self.tags.is_empty() {
            let tags = style.flow("tags: ", "  ", printable(&self.tags).split(' '));
            text += &(style.paint(Ink::DIM, tags) + "\n");
        }
        self.finished.push(text);
    }
}

/// The columns that follow those which every roll has.
pub struct Headings<'a> {
    pub roles: IndexSet<&'a str>,
    pub stats: IndexSet<&'a str>,
}

pub fn write_header(
    rows: &mut Rows<impl Write>,
    Headings { roles, stats }: &Headings,
) -> io::Result<()> {
    rows.header(["entity", "roll", "level"].iter().chain(roles).chain(stats).copied())
}

pub fn write_row(
    rows: &mut Rows<impl Write>,
    roll: &Roll,
    Headings { roles, stats }: &Headings,
) -> io::Result<()> {
    rows.text(&Text::new(roll.entity))?;
    rows.number(Some(roll.number as f64))?;
    rows.number(Some(roll.level))?;
    for role in roles {
        rows.text(&Text::new(roll.roles.get(role).copied().unwrap_or_default()))?;
    }
    for stat in stats {
        rows.number(roll.value(stat))?;
    }
    rows.end_row()
}

pub fn summaries(summaries: &[Summary], style: Style) -> String {
    summaries.iter().map(|it| summary(it, style)).collect::<Vec<_>>().join("\n")
}

fn summary(Summary { entity, level, count, stats, .. }: &Summary, style: Style) -> String {
    let column = |heading, figure: fn(&Spread) -> f64| {
        Column::numbers(heading, stats.values().map(|spread| brief(figure(spread))))
    };
    let mut columns = vec![
        column("min", |spread| spread.min),
        column("p5", |spread| spread.p5),
        column("p50", |spread| spread.p50),
        column("mean", |spread| spread.mean),
        column("p95", |spread| spread.p95),
        column("max", |spread| spread.max),
        Column::numbers("possible", stats.values().map(bounds)),
    ];
    if style.columns.is_some() {
        columns.push(Column::text("spread", stats.values().map(bars)));
    }
    let entity = style.paint(Ink::BOLD, printable(entity));
    let rolls = words::count(*count as usize, "roll");
    let grid = grid::terminal(&[Column::text("stat", stats.keys())], &columns, style);
    format!("{entity} at level {}, {rolls}\n{grid}", Shortest(*level))
}

fn brief(value: f64) -> String {
    digits::short(if value.abs() < 1e3 { number::significant(value, 3) } else { value.round() })
}

fn bounds(spread: &Spread) -> String {
    match (spread.low, spread.high) {
        (Some(low), Some(high)) => format!("{}..{}", brief(low), brief(high)),
        _ => "unknown".into(),
    }
}

fn bars(spread: &Spread) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let tallest = spread.histogram.iter().copied().max().unwrap_or(1);
    spread.histogram.iter().map(|&count| BARS[(count * 8).div_ceil(tallest)]).collect()
}

pub fn write_summaries(
    out: &mut dyn Write,
    delimiter: Delimiter,
    summaries: &[Summary],
) -> io::Result<()> {
    let mut rows = Rows::new(out, delimiter);
    let roles: IndexSet<_> = summaries.iter().flat_map(|it| it.roles.keys().copied()).collect();
    let figures = "stat min p5 p25 p50 mean p75 p95 max low high".split(' ');
    rows.header(["entity", "level"].into_iter().chain(roles.iter().copied()).chain(figures))?;
    for summary in summaries {
        for (stat, &Spread { min, p5, p25, p50, mean, p75, p95, max, low, high, .. }) in
            &summary.stats
        {
            rows.text(&Text::new(summary.entity))?;
            rows.number(Some(summary.level))?;
            for role in &roles {
                rows.text(&Text::new(summary.roles.get(role).copied().unwrap_or_default()))?;
            }
            rows.text(&Text::new(stat))?;
            for figure in [min, p5, p25, p50, mean, p75, p95, max] {
                rows.number(Some(figure))?;
            }
            rows.number(low)?;
            rows.number(high)?;
            rows.end_row()?;
        }
    }
    rows.finish()
}
