use serde_json::{Value, json};

use super::TextOrJson;
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::cli::args::{Input, Output, finite};
use crate::cli::session::{Focus, Session};
use crate::cli::{Console, Outcome, Stop};
use crate::diagnostic::{Span, codes};
use crate::ir::{LevelList, LevelRange, LookupValue, RuleSet};
use crate::render::data::{json_document, json_number};
use crate::render::grid::{self, Column};
use crate::render::style::Style;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The curve, 2-D table or config function
    #[arg(long)]
    name: String,
    /// Where to read it: X, X:Y for a 2-D table, or a range such as 1..10 [default: at its points]
    #[arg(long, value_name = "X[:Y],...", value_delimiter = ',', allow_hyphen_values = true, value_parser = points)]
    at: Vec<Points>,
    /// Read the config function, where a curve has the same name
    #[arg(long)]
    config: bool,
    /// [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
}

type Point = (f64, Option<f64>);
type Points = Vec<Point>;

fn points(text: &str) -> Result<Points, String> {
    if text.contains("..") {
        let xs = text.parse::<LevelList>()?.expand(LevelRange::new(0.0, 10.0)).unwrap_or_default();
        return Ok(xs.into_iter().map(|x| (x, None)).collect());
    }
    match text.split_once(':') {
        Some((x, y)) => Ok(vec![(finite(x)?, Some(finite(y)?))]),
        None => Ok(vec![(finite(text)?, None)]),
    }
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let session = Session::open(&args.input, &args.output, console)?;
    let (rules, name) = (&session.model().rules, &args.name);
    let names = rules
        .curves
        .keys()
        .chain(rules.grids.keys())
        .chain(rules.lookups.keys())
        .map(String::as_str);
    if !names.clone().any(|known| known == name) {
        return Err(session.unknown_name(Stop::usage(
            format_args!("there is no curve `{name}`"),
            words::suggest(name, names),
        )));
    }
    let points = if args.at.is_empty() { own_points(args, rules) } else { args.at.concat() };
    let mut rows = Vec::new();
    for point in points {
        match read(args, rules, point)? {
            Some(Ok(value)) => rows.push((point, value)),
            Some(Err(span)) => {
                let error = codes::NOT_FINITE
                    .error(span, format_args!("`{name}` overflows at {}", Shortest(point.0)));
                session.fail([error.help("read it nearer to its points").once()]);
            }
            None => session.fail([]),
        }
    }
    session.answer(Focus::Curve(name), |style| match args.output.format(args.format) {
        Some(TextOrJson::Json) => as_json(name, &rows),
        _ => {
            let column = |heading, cell: &dyn Fn(&(Point, Value)) -> Option<String>| {
                Column::numbers(
                    heading,
                    rows.iter().map(|row| cell(row).unwrap_or_default()).collect(),
                )
            };
            let x = column("x", &|((x, _), _)| Some(Shortest(*x).to_string()));
            let y = column("y", &|((_, y), _)| y.map(|y| Shortest(y).to_string()));
            let mut values =
                column("value", &|(_, value)| Some(words::printable(&value.to_string()).into()));
            values.is_text = rows.iter().any(|(_, value)| !value.is_number());
            let keys: Vec<_> =
                [x, y].into_iter().filter(|column| !column.is_blank()).chain([values]).collect();
            grid::terminal(&keys, &[], Style { columns: None, ..style })
        }
    })
}

fn own_points(args: &Args, rules: &RuleSet) -> Points {
    let curve =
        rules.curves.get(&args.name).filter(|_| !args.config).and_then(|it| it.item.as_ref());
    let grid = rules.grids.get(&args.name).and_then(|it| it.item.as_ref());
    let lookup = rules.lookups.get(&args.name).and_then(|it| it.item.as_ref());
    match (curve, lookup, grid) {
        (Some(curve), ..) => curve.xs.iter().map(|&x| (x, None)).collect(),
        // An entry answers for what lies above its key.
        (_, Some(lookup), _) => lookup.entries.iter().map(|(key, ..)| (key + 1.0, None)).collect(),
        (.., Some(grid)) => {
            grid.ys.iter().flat_map(|&y| grid.xs.iter().map(move |&x| (x, Some(y)))).collect()
        }
        _ => vec![(0.0, rules.grids.contains_key(&args.name).then_some(0.0))],
    }
}

/// `None` if the function has an error of its own; its place if the value is not finite.
fn read(args: &Args, rules: &RuleSet, (x, y): Point) -> Outcome<Option<Result<Value, Span>>> {
    let name = &args.name;
    let computed = |value: f64, span| {
        if value.is_finite() { Ok(json_number(number::snap(value))) } else { Err(span) }
    };
    Ok(
        match (
            y,
            rules.curves.get(name).filter(|_| !args.config),
            rules.grids.get(name),
            rules.lookups.get(name),
        ) {
            (Some(y), _, Some(grid), _) => {
                grid.item.as_ref().map(|it| computed(it.at(x, y), grid.span))
            }
            (None, Some(curve), ..) => curve.item.as_ref().map(|it| computed(it.at(x), curve.span)),
            (None, .., Some(lookup)) => lookup.item.as_ref().map(|lookup| match &lookup.at(x).1 {
                LookupValue::Number(number) => Ok(json_number(*number)),
                LookupValue::Json(text) => Ok(serde_json::from_str(text).unwrap_or_default()),
            }),
            (Some(_), ..) => {
                return Err(Stop::usage(
                    format_args!("`{name}` takes one argument"),
                    "write `--at=1,2,3`",
                ));
            }
            (None, _, Some(_), _) => {
                return Err(Stop::usage(
                    format_args!("`{name}` is a 2-D table"),
                    "write `--at=X:Y`",
                ));
            }
            (None, ..) => {
                return Err(Stop::usage(
                    format_args!("`{name}` is no config function"),
                    "leave `--config` out",
                ));
            }
        },
    )
}

fn as_json(name: &str, rows: &[(Point, Value)]) -> String {
    let point = |((x, y), value): &(Point, Value)| match y {
        Some(y) => json!({"x": json_number(*x), "y": json_number(*y), "value": value}),
        None => json!({"x": json_number(*x), "value": value}),
    };
    json_document(&json!({"curve": name, "points": rows.iter().map(point).collect::<Value>()}))
}
