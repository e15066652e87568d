//! How many rolls of a stat are spread.

use serde_json::{Map, Value, json};

use super::data::{csv_text, json_document, json_number};
use super::digits;
use super::grid::{self, Column};
use super::style::{Ink, Style};
use crate::base::number::{self, Shortest};
use crate::base::words::{self, printable};
use crate::eval::Interval;

const FIGURES: [&str; 8] = ["min", "p5", "p25", "p50", "mean", "p75", "p95", "max"];
const BINS: usize = 10;

/// The rolls of one entity at one level.
pub struct Summary {
    pub entity: String,
    pub level: f64,
    pub count: u64,
    pub stats: Vec<Spread>,
}

pub struct Spread {
    stat: String,
    /// In the order of [`FIGURES`].
    figures: [f64; 8],
    /// No draw can give a value outside these.
    bounds: Option<[f64; 2]>,
    histogram: Vec<usize>,
}

impl Spread {
    /// There is at least one value. `present` gives a value the digits of its engine.
    pub fn new(
        stat: &str,
        values: &mut [f64],
        bounds: Interval,
        present: impl Fn(f64) -> f64,
    ) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let (min, max, count) = (values[0], values[values.len() - 1], values.len() as f64);
        // By nearest rank, so each is a value that was really rolled.
        let percentile = |share: usize| values[(values.len() * share).div_ceil(100) - 1];
        let mean = number::significant(
            min + values.iter().map(|value| (value - min) / count).sum::<f64>(),
            10,
        );
        let figures = [
            min,
            percentile(5),
            percentile(25),
            percentile(50),
            mean,
            percentile(75),
            percentile(95),
            max,
        ];
        // A few whole numbers get a bar each; bins of unlike content would draw a false comb.
        let is_few = values.iter().all(|&value| number::is_whole(value)) && max - min < BINS as f64;
        let mut histogram =
            vec![0; if is_few || min == max { (max - min) as usize + 1 } else { BINS }];
        let bins = histogram.len();
        values.iter().for_each(|value| {
            histogram[(((value - min) / (max - min) * bins as f64) as usize).min(bins - 1)] += 1
        });
        let bounds = bounds.is_known().then(|| [bounds.low, bounds.high].map(&present));
        Self { stat: stat.into(), figures: figures.map(present), bounds, histogram }
    }

    fn bars(&self) -> String {
        let tallest = self.histogram.iter().copied().max().unwrap_or(1);
        self.histogram
            .iter()
            .map(|&count| {
                [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(count * 8).div_ceil(tallest)]
            })
            .collect()
    }
}

pub fn terminal(summary: &Summary, style: Style) -> String {
    let Summary { entity, level, count, stats } = summary;
    let brief = |value: f64| {
        digits::short(if value.abs() < 1e3 { number::significant(value, 3) } else { value.round() })
    };
    let figure = |name: &str| {
        let place = FIGURES.iter().position(|figure| *figure == name).unwrap_or_default();
        Column::numbers(name, stats.iter().map(|stat| brief(stat.figures[place])).collect())
    };
    let mut columns = Vec::from(["min", "p5", "p50", "mean", "p95", "max"].map(figure));
    let bounds =
        |stat: &Spread| stat.bounds.map_or("unknown".into(), |bounds| bounds.map(brief).join(".."));
    columns.push(Column::numbers("possible", stats.iter().map(bounds).collect()));
    if style.columns.is_some() {
        columns.push(Column::text("spread", stats.iter().map(Spread::bars)));
    }
    let heading = format!(
        "{} at level {}, {}",
        style.paint(Ink::BOLD, printable(entity)),
        Shortest(*level),
        words::count(*count as usize, "roll")
    );
    format!(
        "{heading}\n{}",
        grid::terminal(
            &[Column::text("stat", stats.iter().map(|stat| &stat.stat))],
            &columns,
            style
        )
    )
}

pub fn csv(summaries: &[Summary]) -> String {
    let mut text = format!("entity,level,stat,{},low,high\n", FIGURES.join(","));
    for Summary { entity, level, stats, .. } in summaries {
        for Spread { stat, figures, bounds, .. } in stats {
            let spell = |value: f64| Shortest(value).to_string();
            let (figures, bounds) = (
                figures.map(spell).join(","),
                bounds.map(|it| it.map(spell)).unwrap_or_default().join(","),
            );
            text += &format!(
                "{},{},{},{figures},{bounds}\n",
                csv_text(entity),
                Shortest(*level),
                csv_text(stat)
            );
        }
    }
    text
}

pub fn json(seed: u64, summaries: &[Summary]) -> String {
    let spread = |Spread { stat, figures, bounds, .. }: &Spread| {
        let bounds = ["low", "high"].into_iter().zip(bounds.iter().flatten());
        let figures = FIGURES
            .into_iter()
            .zip(figures)
            .chain(bounds)
            .map(|(key, &value)| (key.into(), json_number(value)));
        (stat.clone(), Value::from(figures.collect::<Map<_, _>>()))
    };
    let summary = |Summary { entity, level, count, stats }: &Summary| json!({"entity": entity, "level": json_number(*level), "count": count, "stats": stats.iter().map(spread).collect::<Map<_, _>>()});
    json_document(
        &json!({"seed": seed, "summaries": summaries.iter().map(summary).collect::<Value>()}),
    )
}
