//! Single rolls.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::data::{csv_text, escape_unprintable, json_number};
use super::digits;
use super::grid::{self, Column};
use super::style::{Ink, Style};
use crate::base::number::Shortest;
use crate::base::words::printable;
use crate::eval::{Frame, Program, Resolved};
use crate::ir::PRICE;

pub struct Roll<'a> {
    entity: &'a str,
    /// From 1.
    number: u64,
    level: f64,
    stats: Vec<(&'a str, f64)>,
    /// The level at which each stat's curve was read.
    stat_levels: Vec<(&'a str, f64)>,
    /// The inputs that are drawn, such as the picture of each part.
    draws: Vec<(&'a str, f64)>,
    tags: Vec<&'a str>,
    price: Option<f64>,
}

/// What to read from each roll of one entity.
pub struct Reader<'a> {
    resolved: &'a Resolved<'a>,
    program: &'a Program,
    stats: &'a [usize],
    drawn_inputs: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(resolved: &'a Resolved<'a>, program: &'a Program, stats: &'a [usize]) -> Self {
        let drawn_inputs = (0..program.inputs.len())
            .filter(|&input| program.is_random(program.inputs[input].1))
            .collect();
        Self { resolved, program, stats, drawn_inputs }
    }

    /// `frame` is traced.
    pub fn read(&self, index: u64, frame: Frame<'_>) -> Roll<'a> {
        let present = |value| self.resolved.profile.precision.present(value);
        // An item's price is no stat of its wearer's.
        let price = self.program.stat(PRICE).filter(|_| self.resolved.is_item);
        let stats = self
            .stats
            .iter()
            .filter(|&&stat| Some(stat) != price)
            .map(|&stat| &self.program.stats[stat]);
        let level_read = |stat| {
            frame
                .steps(stat)
                .find_map(|(step, _)| frame.curve_reads(step).next())
                .map(|(_, x)| present(x))
        };
        let inputs = self.drawn_inputs.iter().map(|&input| &self.program.inputs[input]);
        Roll {
            entity: self.resolved.name,
            number: index + 1,
            level: present(frame.own_level()),
            stats: stats
                .clone()
                .map(|stat| (&*stat.name, frame.stat(stat)))
                .filter(|(_, value)| value.is_finite())
                .collect(),
            stat_levels: stats.filter_map(|stat| Some((&*stat.name, level_read(stat)?))).collect(),
            draws: inputs.map(|(name, reg)| (name.as_str(), present(frame.get(*reg)))).collect(),
            tags: self.resolved.tags_at(frame.level()),
            price: price.map(|price| frame.stat(&self.program.stats[price])),
        }
    }
}

impl Roll<'_> {
    /// Its stats, and its price as one of them.
    fn value(&self, name: &str) -> Option<f64> {
        self.stats
            .iter()
            .find(|(stat, _)| *stat == name)
            .map(|&(_, value)| value)
            .or(self.price.filter(|_| name == PRICE))
    }

    /// On one line.
    pub fn json(&self) -> String {
        let map = |pairs: &[(&str, f64)]| {
            Value::from(
                pairs
                    .iter()
                    .map(|&(name, value)| (name.into(), json_number(value)))
                    .collect::<Map<_, _>>(),
            )
        };
        let mut object = json!({"entity": self.entity, "level": json_number(self.level), "stats": map(&self.stats)});
        let optional = [
            ("stat_levels", (!self.stat_levels.is_empty()).then(|| map(&self.stat_levels))),
            ("tags", (!self.tags.is_empty()).then(|| self.tags.clone().into())),
            ("price", self.price.map(json_number)),
            ("draws", (!self.draws.is_empty()).then(|| map(&self.draws))),
        ];
        optional
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
            .for_each(|(key, value)| object[key] = value);
        escape_unprintable(object.to_string())
    }

    /// `entity,roll,level,STAT...`.
    pub fn csv(&self, stats: &IndexSet<&str>) -> String {
        let cells = stats.iter().map(|stat| {
            self.value(stat).map_or(",".into(), |value| format!(",{}", Shortest(value)))
        });
        format!(
            "{},{},{}{}\n",
            csv_text(self.entity),
            self.number,
            Shortest(self.level),
            cells.collect::<String>()
        )
    }
}

/// Rolls of one entity at one level.
pub fn terminal(rolls: &[Roll], style: Style) -> String {
    let Some(first) = rolls.first() else { return String::new() };
    let column = |heading, value: &dyn Fn(&Roll) -> Option<f64>| {
        Column::numbers(
            heading,
            digits::aligned(
                &rolls.iter().map(|roll| value(roll).unwrap_or(f64::NAN)).collect::<Vec<_>>(),
            ),
        )
    };
    let keys = [
        column("roll", &|roll| Some(roll.number as f64)),
        column("level", &|roll| Some(roll.level)),
    ];
    let names = first.stats.iter().map(|&(name, _)| name).chain(first.price.map(|_| PRICE));
    let stats: Vec<_> = names.map(|name| column(name, &|roll| roll.value(name))).collect();
    let tags = Some(printable(&first.tags.join(", ")).into_owned()).filter(|tags| !tags.is_empty());
    let tags = tags
        .map(|tags| style.paint(Ink::DIM, style.flow("tags: ", "  ", tags.split(' '))) + "\n")
        .unwrap_or_default();
    format!(
        "{}\n{}{tags}",
        style.paint(Ink::BOLD, printable(first.entity)),
        grid::terminal(&keys, &stats, style)
    )
}
