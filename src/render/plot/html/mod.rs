//! One self-contained page: the numbers as JSON, and a script that draws them.

pub mod live;

use itertools::Itertools;
use serde::Serialize;

use super::heat::{self, STOPS};
use super::look::{self, Look, STYLE_SHEET};
use super::{Plot, Point, label};
use crate::analysis::{self, Location};
use crate::base::number::round_at_15th_digit_of;
use crate::base::words::{printable, shorten};
use crate::ir::{Keyword, NumberFormat};

/// Nothing may be fetched, and no string may become markup or a handler.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; script-src-attr 'none'; \
    style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; \
    require-trusted-types-for 'script'";

/// The script's modules, each after those that it imports.
const MODULES: [&str; 16] = [
    include_str!("../../page/numbers.js"),
    include_str!("../../page/data.js"),
    include_str!("../../page/view.js"),
    include_str!("../../page/filter.js"),
    include_str!("../../page/dom.js"),
    include_str!("../../page/pick.js"),
    include_str!("../../page/scale.js"),
    include_str!("../../page/tooltip.js"),
    include_str!("../../page/bars.js"),
    include_str!("../../page/cells.js"),
    include_str!("../../page/heat.js"),
    include_str!("../../page/crowd.js"),
    include_str!("../../page/lines.js"),
    include_str!("../../page/table.js"),
    include_str!("../../page/figures.js"),
    include_str!("../../page/report.js"),
];

/// What the live page adds to the report.
#[derive(Default)]
struct Additions<'a> {
    policy: &'a str,
    style: &'a str,
    body: &'a str,
    modules: &'a [&'a str],
}

/// The report, with a chart for each stat, the table and the findings.
pub fn html(plot: &Plot) -> String {
    page(plot, &json(&Report::new(plot)), &Additions::default())
}

fn page(plot: &Plot, data: &str, additions: &Additions) -> String {
    let title = label::escape(&shorten(&plot.title, 200));
    let caption = label::escape(&shorten(&plot.caption, 400));
    let (style, controls) =
        (include_str!("../../page/report.css"), include_str!("../../page/body.html"));
    let Additions { policy, style: more_style, body, modules } = additions;
    let script = script(modules);
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{STYLE_SHEET}{style}{more_style}</style>
</head>
<body>
<header><h1>{title}</h1><p class="quiet">{caption}</p></header>
{body}{controls}<script id="data" type="application/json">{data}</script>
<script type="module">
{script}</script>
</body>
</html>
"#
    )
}

/// The modules as one. They share a scope then, so their imports go.
fn script(more: &[&str]) -> String {
    let lines = MODULES.iter().chain(more).flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

fn json(data: &impl Serialize) -> String {
    // Without a `<`, nothing can close the element that holds this.
    serde_json::to_string(data).expect("it has no maps").replace('<', "\\u003c")
}

fn prose(text: &str) -> String {
    printable(&shorten(text, 2000)).into_owned()
}

// `data.js` describes these to the script.

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    is_log: bool,
    entities: Vec<LegendEntry>,
    charts: Vec<Chart>,
    heat_maps: Vec<HeatMap>,
    colours: [[u8; 3]; 5],
    findings: Vec<Finding>,
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct LegendEntry {
    name: String,
    classes: String,
    marker: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Chart {
    stat: String,
    is_steep: bool,
    series: Vec<Series>,
}

#[derive(Serialize)]
struct Series {
    entity: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Format>,
    levels: Vec<Value>,
    values: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bands: Option<Bands>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranks: Option<Vec<Option<String>>>,
}

type Bands = Vec<Option<(f64, f64)>>;

#[derive(Serialize)]
pub struct Format {
    #[serde(skip_serializing_if = "Option::is_none")]
    notation: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    places: Option<u8>,
}

#[derive(Serialize)]
struct Finding {
    severity: String,
    code: &'static str,
    message: String,
    help: Option<String>,
    place: String,
}

impl Report {
    fn new(plot: &Plot) -> Self {
        let names = look::entities(plot);
        let entity = |(index, text): (usize, &&str)| LegendEntry {
            name: name(text),
            classes: Look(index).classes(),
            marker: Look(index).marker(),
        };
        let series = |series: &super::Series| {
            Some(Series::new(names.get_index_of(series.entity.as_str())?, &series.points))
        };
        let chart = |chart: &super::Chart| Chart {
            stat: name(&chart.stat),
            is_steep: chart.is_steep(),
            series: chart.series.iter().filter_map(series).collect(),
        };
        Self {
            is_log: plot.is_log,
            entities: names.iter().enumerate().map(entity).collect(),
            charts: plot.charts.iter().map(chart).collect(),
            heat_maps: plot.heat_maps.iter().map(HeatMap::new).collect(),
            colours: STOPS,
            findings: plot.findings.iter().map(Finding::new).collect(),
            remarks: plot.remarks.iter().map(|it| prose(it)).collect(),
        }
    }
}

impl Series {
    fn new(entity: usize, points: &[Point]) -> Self {
        let bands = points.iter().map(Point::spread);
        let ranks = points.iter().map(|point| point.rank.as_deref());
        Self {
            entity,
            format: points.first().and_then(|point| Format::new(point.format)),
            levels: points.iter().map(|point| Value::new(point.level)).collect(),
            values: points.iter().map(|point| Value::new(point.value)).collect(),
            bands: bands.clone().any(|it| it.is_some()).then(|| bands.collect()),
            ranks: ranks
                .clone()
                .any(|it| it.is_some())
                .then(|| ranks.map(|it| it.map(name)).collect()),
        }
    }
}

impl Format {
    pub fn new(format: NumberFormat) -> Option<Self> {
        let NumberFormat { notation, places } = format;
        (format != NumberFormat::PLAIN)
            .then(|| Self { notation: notation.map(Keyword::word), places })
    }
}

impl Finding {
    fn new(finding: &analysis::Finding) -> Self {
        Self {
            severity: finding.severity.to_string(),
            code: finding.code,
            message: prose(&finding.message),
            help: finding.help.as_deref().map(prose),
            place: match &finding.location {
                Location { file, cell: Some(cell), .. } => prose(&format!("{file} {cell}")),
                location if location.is_known() => {
                    prose(&format!("{}:{}:{}", location.file, location.line, location.column))
                }
                _ => String::new(),
            },
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HeatMap {
    stat: String,
    matchup: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Format>,
    across: Axis,
    down: Axis,
    levels: Vec<f64>,
    /// These three are in the order in which they are shown.
    names: Vec<[String; 2]>,
    own_levels: Option<Vec<Value>>,
    values: Vec<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Axis {
    roles: String,
    members: Vec<String>,
    is_sorted: bool,
    /// Where each member stood before they were sorted.
    indexes: Vec<usize>,
}

/// There may be millions, so each is as short as it can be.
#[derive(Serialize)]
#[serde(untagged)]
enum Value {
    Whole(i32),
    /// NaN is written as `null`.
    Other(f64),
    Word(&'static str),
}

impl HeatMap {
    fn new(map: &analysis::chart::HeatMap) -> Self {
        let [rows, columns] = heat::orders(map);
        let cell = |value: f64| match value {
            f64::INFINITY => Value::Word("fault"),
            // With no format, the page shows six digits.
            _ if map.format == NumberFormat::PLAIN && (1e-6..1e5).contains(&value.abs()) => {
                Value::new(round_at_15th_digit_of(1e9 * value, value))
            }
            _ => Value::new(value),
        };
        let mut values = Vec::with_capacity(map.values.len());
        for level in 0..map.levels.len() {
            for &row in &rows {
                values.extend(columns.iter().map(|&column| cell(map.at(level, row, column))));
            }
        }
        let own_levels = map.own_levels.as_ref().map(|levels| {
            let cells = rows.iter().cartesian_product(&columns);
            cells.map(|(row, column)| Value::new(levels[row * columns.len() + column])).collect()
        });
        Self {
            own_levels,
            stat: name(&map.stat),
            matchup: name(&map.matchup),
            format: Format::new(map.format),
            names: rows.iter().map(|&row| map.names[row].each_ref().map(|it| prose(it))).collect(),
            across: Axis::new(&map.across, &columns),
            down: Axis::new(&map.down, &rows),
            levels: map.levels.clone(),
            values,
        }
    }
}

impl Axis {
    fn new(axis: &analysis::chart::Axis, order: &[usize]) -> Self {
        let members = order.iter().map(|&member| name(&axis.members[member])).collect();
        Self {
            roles: name(&axis.roles),
            members,
            is_sorted: heat::is_sorted(axis),
            indexes: order.into(),
        }
    }
}

impl Value {
    fn new(value: f64) -> Self {
        match value as i32 {
            whole if f64::from(whole) == value => Self::Whole(whole),
            _ => Self::Other(value),
        }
    }
}

fn name(text: &str) -> String {
    printable(&shorten(text, 200)).into_owned()
}
