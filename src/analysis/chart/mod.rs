//! A selection's numbers as charts need them: lines for each stat, or heat maps for a matchup.

mod heat_map;

pub use heat_map::{Axis, HeatMap};

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::{Itertools, iproduct};

use crate::analysis::Terms;
use crate::analysis::select::Selection;
use crate::analysis::table::{self, KeyedTable};
use crate::base::limits;
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{self, Show, StatTable, Subject};
use crate::ir::{LevelList, NumberFormat};

/// Beside a heat map, more lines than this would only be noise.
const MOST_LINES: usize = 200;

#[derive(Default)]
pub struct Pictures {
    pub lines: Vec<Lines>,
    pub heat_maps: Vec<HeatMap>,
}

#[derive(Clone, Copy)]
pub struct PictureChoice<'a> {
    /// Whether the reader can move the level. A matchup then always gets a heat map, and
    /// otherwise only if each combination has a single level, or on request.
    pub can_move_level: bool,
    pub wants_heat_map: bool,
    /// The role along the top.
    pub across: Option<&'a str>,
}

pub fn pictures(
    selection: &Selection,
    choice: PictureChoice,
    workers: Workers,
    problems: &mut Problems,
) -> Result<Pictures, Refusal> {
    selection.check_size(limits::COMBINATIONS)?;
    let is_mapped = |subject| {
        heat_map::has_heat_map(selection, subject)
            // The best few combinations are no grid.
            && (choice.wants_heat_map || selection.shaping.limit.is_none())
            && (choice.wants_heat_map
                || choice.can_move_level
                || selection.levels_of(subject).len() == 1
                || heat_map::has_own_levels(selection, subject))
    };
    if choice.wants_heat_map && !selection.subjects().any(is_mapped) {
        let Terms { vary, entity, .. } = selection.terms();
        let message = format!("a heat map needs a matchup with two roles or more, and no `{vary}`");
        let help = format!("name one, as in `{entity} fight`");
        return Err(Refusal::unknown(message, help));
    }
    let mut heat_maps = Vec::new();
    for matchup in selection.subjects().filter(|&subject| is_mapped(subject)) {
        let mut fewer = selection.clone();
        fewer.levels = fewer_levels(selection, matchup, choice, problems).or(fewer.levels);
        heat_maps.extend(heat_map::heat_maps(&fewer, matchup, choice.across, workers, problems)?);
    }
    let has_lines = |subject| {
        !is_mapped(subject) || choice.can_move_level && selection.count(subject) <= MOST_LINES
    };
    Ok(Pictures { lines: lines(&selection.narrowed(has_lines), workers, problems)?, heat_maps })
}

/// The levels for a heat map that cannot show all that are selected.
fn fewer_levels(
    selection: &Selection,
    matchup: Subject,
    choice: PictureChoice,
    problems: &mut Problems,
) -> Option<LevelList> {
    let levels = selection.levels_of(matchup);
    let [first, _, ..] = levels[..] else { return None };
    if heat_map::has_own_levels(selection, matchup) {
        return None;
    }
    if !choice.can_move_level {
        let (shown, term) = (Shortest(first), selection.terms().levels);
        problems.note(format_args!("this is level {shown}; choose another with `{term} N`"));
        return Some(LevelList::from_iter([first]));
    }
    let stats = selection.stats_of(&selection.resolve(matchup))?.len();
    let room = limits::HELD_CELLS / selection.count(matchup).saturating_mul(stats).max(1);
    if selection.levels.is_some() || !(1..levels.len()).contains(&room) {
        return None;
    }
    let step = levels.len().div_ceil(room);
    problems.note(format_args!(
        "the heat map has room for one level in {step}; choose others with `{}`",
        selection.terms().levels
    ));
    Some(levels.into_iter().step_by(step).collect())
}

pub struct Chart {
    pub stat: String,
    /// One for each entity that has the stat.
    pub series: Vec<Series>,
}

impl Chart {
    /// Whether, on a linear scale, half of some line would lie flat along the bottom.
    pub fn is_steep(&self) -> bool {
        let is_steep = |Series { points, .. }: &Series| {
            let mut values =
                Vec::from_iter(points.iter().map(|it| it.value).filter(|&it| it > 0.0));
            values.sort_by(f64::total_cmp);
            values.len() > 2 && values[values.len() - 1] >= 100.0 * values[(values.len() - 1) / 2]
        };
        self.series.iter().flat_map(|it| &it.points).all(|it| it.value >= 0.0)
            && self.series.iter().any(is_steep)
    }
}

pub struct Series {
    pub entity: String,
    /// By rising level. An item has just one, and only a live page has a series with none.
    pub points: Vec<Point>,
}

/// All its numbers are finite.
pub struct Point {
    pub level: f64,
    pub value: f64,
    /// The least and the most that any draw can give, where the value is random.
    pub band: Option<(f64, f64)>,
    pub format: NumberFormat,
    /// The rank held at this level.
    pub rank: Option<Arc<str>>,
}

/// One entity's table. A drag sends its values on as they are, with no [`Point`] made for each.
pub struct Lines {
    pub entity: String,
    pub table: StatTable,
    /// One for each of the table's values, or none at all.
    bands: Vec<Option<(f64, f64)>>,
}

impl Lines {
    fn new(selection: &Selection, keyed: KeyedTable) -> Self {
        let (table, mut bands) = (&keyed.stats, Vec::new());
        if selection.show == Show::Value && keyed.instance.has_draws() {
            let regs = Vec::from_iter(table.columns().map(|(stat, _)| stat.value));
            let rising = table.levels.iter().copied().sorted_by(f64::total_cmp).collect_vec();
            let bounds = eval::bounds(&keyed.machine(), &rising, &regs);
            for ((column, (stat, _)), &level) in
                iproduct!(table.columns().enumerate(), &table.levels)
            {
                let band = bounds[rising.partition_point(|&it| it < level)][column];
                let ends = (stat.present(band.low), stat.present(band.high));
                bands.push((band.is_known() && ends.0 < ends.1).then_some(ends));
            }
        }
        Self { entity: line_name(selection, &keyed), table: keyed.stats, bands }
    }

    /// The level, the value and the band of each row that has a value.
    pub fn numbers(
        &self,
        column: usize,
    ) -> impl Iterator<Item = (f64, f64, Option<(f64, f64)>)> + Clone {
        let Self { table, bands, .. } = self;
        let bands = bands.get(column * table.levels.len()..).unwrap_or_default();
        let rows = table.levels.iter().zip(table.column_at(column)).enumerate();
        let rows = rows.filter(|(_, (_, value))| value.is_finite());
        rows.map(|(row, (&level, &value))| (level, value, bands.get(row).copied().flatten()))
    }
}

fn lines(
    selection: &Selection,
    workers: Workers,
    problems: &mut Problems,
) -> Result<Vec<Lines>, Refusal> {
    let (extent, mut all) = (table::extent(selection, limits::HELD_CELLS, problems)?, Vec::new());
    let convert = |table| Lines::new(selection, table);
    table::each_table(selection, &extent, workers, problems, convert, |lines| {
        all.push(lines);
        Ok::<_, Refusal>(())
    })?;
    Ok(all)
}

/// With `keeps_empty`, a line whose values are all at fault keeps its place, for when they are mended.
pub fn charts(all: Vec<Lines>, keeps_empty: bool) -> Vec<Chart> {
    let mut charts: IndexMap<String, IndexMap<String, Vec<Point>>> = IndexMap::new();
    for lines in all {
        for (column, (stat, _)) in lines.table.columns().enumerate() {
            let point = |(level, value, band)| {
                let rank = lines.table.program.rank_at(level).and_then(|rank| rank.name.clone());
                Point { level, value, band, format: stat.format, rank }
            };
            let mut points = lines.numbers(column).map(point).peekable();
            if keeps_empty || points.peek().is_some() {
                let chart = charts.entry(stat.name.clone()).or_default();
                chart.entry(lines.entity.clone()).or_default().extend(points);
            }
        }
    }
    // Sorting by a stat leaves an entity's rows in pieces, and in any order.
    let series = |(entity, mut points): (String, Vec<Point>)| {
        points.sort_by(|a, b| a.level.total_cmp(&b.level));
        Series { entity, points }
    };
    let chart = |(stat, all): (String, IndexMap<_, _>)| Chart {
        stat,
        series: all.into_iter().map(series).collect(),
    };
    charts.into_iter().map(chart).collect()
}

/// `hero`, or in a family of lines `hero k=2`. A lone entity's name goes without saying there.
fn line_name(selection: &Selection, table: &KeyedTable) -> String {
    let is_lone =
        selection.is_varied() && selection.entities.all(selection.model()).nth(1).is_none();
    let varied = table.keys.iter().filter(|key| key.number().is_some());
    let varied = varied.map(|key| format!("{}={}", key.heading(), key.text()));
    (!is_lone).then(|| table.stats.name().to_owned()).into_iter().chain(varied).join(" ")
}
