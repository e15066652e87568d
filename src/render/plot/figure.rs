//! Decides what a still picture shows of each stat, and says what it leaves out.

use indexmap::IndexSet;

use super::look::{self, Look};
use super::scale::{Scale, extent};
use super::{Chart, Plot, Point, Series, label};
use crate::base::words::count;

const MOST_FIGURES: usize = 60;

/// How much a medium can show legibly in one chart.
#[derive(Clone, Copy)]
pub struct Room {
    pub lines: usize,
    pub bars: usize,
    /// Whether a stat that changes for no entity is put in words rather than in bars.
    pub folds_steady_stats: bool,
}

pub struct Page<'a> {
    pub figures: Vec<Figure<'a>>,
    /// The stats that need no chart, each with a sentence.
    pub folded: Vec<(&'a str, String)>,
    pub notes: Vec<String>,
}

pub struct Figure<'a> {
    pub stat: &'a str,
    pub values: Scale,
    pub shape: Shape<'a>,
    pub notes: Vec<String>,
}

pub enum Shape<'a> {
    /// By falling last value.
    Lines(Vec<Line<'a>>),
    /// By falling value.
    Bars(Vec<Bar<'a>>),
}

pub struct Line<'a> {
    pub entity: &'a str,
    pub look: Look,
    /// The stretches between the points that a log scale cannot show. None is empty.
    pub runs: Vec<&'a [Point]>,
    pub end: &'a Point,
}

pub struct Bar<'a> {
    /// One, or in a crowd all that have this value.
    pub entities: Vec<&'a str>,
    /// `None` in a crowd, where colours would be noise.
    pub look: Option<Look>,
    pub point: &'a Point,
}

impl<'a> Page<'a> {
    pub fn new(plot: &'a Plot, room: Room) -> Self {
        let entities = look::entities(plot);
        let mut page = Self { figures: Vec::new(), folded: Vec::new(), notes: Vec::new() };
        for chart in plot.charts.iter().take(MOST_FIGURES) {
            let lines = lines(chart, &entities, false);
            match in_words(&lines, room, plot.is_log) {
                Some(sentence) => page.folded.push((&chart.stat, sentence)),
                None => page.figures.push(Figure::new(chart, &entities, room, plot.is_log)),
            }
        }
        if plot.charts.is_empty() && plot.heat_maps.is_empty() {
            page.notes.push("There is nothing to plot.".into());
        }
        if plot.charts.len() > MOST_FIGURES {
            let rest = count(plot.charts.len() - MOST_FIGURES, "more stat");
            page.notes.push(format!("{rest} left out: choose with --stat"));
        }
        page
    }
}

impl<'a> Figure<'a> {
    fn new(chart: &'a Chart, entities: &IndexSet<&str>, room: Room, is_log: bool) -> Self {
        let mut notes = Vec::new();
        let points = chart.series.iter().flat_map(|series| &series.points);
        let hidden = points.filter(|point| !is_shown(point.value, is_log)).count();
        if hidden > 0 {
            notes
                .push(format!("{} of 0 or less left out of the log scale", count(hidden, "value")));
        }
        let is_steady = chart.series.iter().all(|series| is_steady(series.points.iter()));
        let lines = lines(chart, entities, is_log);
        if is_steady && has_levels(&lines) {
            notes.push("the same at every level".into());
        }
        let shape = if is_steady {
            Shape::Bars(choose_bars(&lines, room.bars, &mut notes))
        } else {
            Shape::Lines(choose_lines(lines, room.lines, &mut notes))
        };
        let numbers = || shape.points().flat_map(Point::numbers);
        if !numbers().all(|number| is_shown(number, is_log)) {
            notes.push("draws of 0 or less are cut off by the log scale".into());
        }
        let shown = numbers().filter(|&number| is_shown(number, is_log));
        let mut values =
            if is_steady { Scale::of_bars(shown, is_log) } else { Scale::of_values(shown, is_log) };
        values.notation = shape.points().next().and_then(|point| point.format.notation);
        Self { stat: &chart.stat, values, shape, notes }
    }

    pub fn has_bands(&self) -> bool {
        self.shape.points().any(|point| point.spread().is_some())
    }
}

impl Shape<'_> {
    fn points(&self) -> Box<dyn Iterator<Item = &Point> + '_> {
        match self {
            Self::Lines(lines) => Box::new(lines.iter().flat_map(Line::points)),
            Self::Bars(bars) => Box::new(bars.iter().map(|bar| bar.point)),
        }
    }
}

impl Line<'_> {
    pub fn points(&self) -> impl Iterator<Item = &Point> + Clone {
        self.runs.iter().copied().flatten()
    }
}

impl Bar<'_> {
    /// "sword", or "sword +2" for three entities, in at most so many columns.
    pub fn name(&self, most: usize) -> String {
        let others = self.entities.len() - 1;
        let others = if others == 0 { String::new() } else { format!(" +{others}") };
        label::name(self.entities[0], most.saturating_sub(others.len()).max(1)) + &others
    }
}

impl Point {
    /// The band, unless every draw gives the same.
    pub(super) fn spread(&self) -> Option<(f64, f64)> {
        self.band.filter(|(low, high)| low < high)
    }

    /// The value, the lowest draw and the highest.
    pub(super) fn numbers(&self) -> [f64; 3] {
        let (low, high) = self.spread().unwrap_or((self.value, self.value));
        [self.value, low, high]
    }
}

/// The axis along which `lines` run, in about so many steps.
pub fn levels(lines: &[Line], steps: u32) -> Scale {
    Scale::of_levels(lines.iter().flat_map(Line::points).map(|point| point.level), steps)
}

fn is_shown(number: f64, is_log: bool) -> bool {
    number > 0.0 || !is_log
}

fn is_steady<'a>(mut points: impl Iterator<Item = &'a Point>) -> bool {
    points.next().is_none_or(|first| points.all(|point| point.numbers() == first.numbers()))
}

fn has_levels(lines: &[Line]) -> bool {
    lines.iter().any(|line| line.points().count() > 1)
}

fn lines<'a>(chart: &'a Chart, entities: &IndexSet<&str>, is_log: bool) -> Vec<Line<'a>> {
    let line = |Series { entity, points }: &'a Series| {
        let runs = points.split(|point| !is_shown(point.value, is_log));
        let runs: Vec<_> = runs.filter(|run| !run.is_empty()).collect();
        let look = Look(entities.get_index_of(entity.as_str())?);
        Some(Line { entity, look, end: runs.last()?.last()?, runs })
    };
    chart.series.iter().filter_map(line).collect()
}

/// A sentence that says all that a chart of `lines` would.
fn in_words(lines: &[Line], room: Room, is_log: bool) -> Option<String> {
    const MOST_VALUES: usize = 8;
    const NAME: usize = 24;
    let points = || lines.iter().flat_map(Line::points);
    let has_levels = has_levels(lines);
    if is_steady(points()) {
        let whom = match lines {
            [] => return Some("no values".into()),
            [only] => label::name(only.entity, NAME),
            [a, b] => {
                format!("{} and {}", label::name(a.entity, NAME), label::name(b.entity, NAME))
            }
            _ => format!("all {} that have it", count(lines.len(), "entity")),
        };
        let always = if has_levels { "always " } else { "" };
        return Some(format!("{always}{} for {whom}", label::reading(lines[0].end)));
    }
    if room.folds_steady_stats && has_levels && lines.iter().all(|line| is_steady(line.points())) {
        let bars = bars(lines, true);
        if bars.len() <= MOST_VALUES {
            let item = |bar: &Bar| format!("{} {}", bar.name(NAME), label::reading(bar.point));
            let items: Vec<_> = bars.iter().map(item).collect();
            return Some(format!("never changes: {}", items.join(", ")));
        }
        let (low, high) = extent(points().map(|point| point.value));
        let (low, high, all) = (label::value(low), label::value(high), lines.len());
        return Some(format!("never changes: {low} to {high} among {all} entities (see --entity)"));
    }
    let is_blank = !points().any(|point| is_shown(point.value, is_log));
    is_blank.then(|| "left out of the log scale: no value is above 0".into())
}

fn choose_lines<'a>(
    mut lines: Vec<Line<'a>>,
    most: usize,
    notes: &mut Vec<String>,
) -> Vec<Line<'a>> {
    if lines.len() > most {
        // Those that change have most to show.
        lines.sort_by_cached_key(|line| is_steady(line.points()));
        let rest = lines.split_off(most);
        let are_steady = rest.iter().all(|line| is_steady(line.points()));
        let why = if are_steady { ", with no change," } else { "" };
        let rest = count(rest.len(), "more entity");
        notes.push(format!("{rest}{why} left out: choose with --entity"));
    }
    lines.sort_by(|a, b| b.end.value.total_cmp(&a.end.value));
    lines
}

fn choose_bars<'a>(lines: &[Line<'a>], most: usize, notes: &mut Vec<String>) -> Vec<Bar<'a>> {
    let mut bars = bars(lines, lines.len() > most);
    if bars.len() > most {
        // The extremes are what a designer looks for.
        let middle: Vec<_> = bars.drain(most / 2..bars.len() - most / 2).collect();
        let rest = count(middle.iter().map(|bar| bar.entities.len()).sum(), "entity");
        let (low, high) = extent(middle.iter().map(|bar| bar.point.value));
        let (low, high) = (label::value(low), label::value(high));
        notes.push(format!("{rest} from {low} to {high} left out: choose with --entity"));
    }
    if bars.iter().any(|bar| bar.entities.len() > 1) {
        notes.push("+N is how many others have that value: see them with --entity".into());
    }
    bars
}

fn bars<'a>(lines: &[Line<'a>], is_crowd: bool) -> Vec<Bar<'a>> {
    let mut lines: Vec<_> = lines.iter().collect();
    lines.sort_by(|a, b| b.end.value.total_cmp(&a.end.value));
    let bar = |equals: &[&Line<'a>]| Bar {
        entities: equals.iter().map(|line| line.entity).collect(),
        look: (!is_crowd).then_some(equals[0].look),
        point: equals[0].end,
    };
    lines.chunk_by(|a, b| is_crowd && a.end.numbers() == b.end.numbers()).map(bar).collect()
}
