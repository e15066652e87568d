use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;

use crate::analysis::Focus;
use crate::analysis::fit::{self, Points};
use crate::cli::args::{Input, Output, Select, formula, setting};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::{Outcome, Stop};
use crate::diagnostic::{Name, Problems, Span};
use crate::front::tables::{Area, Location};
use crate::ir::Expr;
use crate::render::fits;
use crate::render::plot::{self, Plot};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The column of a sheet that holds the levels, in place of --entity and --stat
    #[arg(long, value_name = "COLUMN", requires = "y", allow_hyphen_values = true, conflicts_with_all = ["entity", "stat", "tag", "levels", "base", "set", "with"])]
    x: Option<String>,
    /// The column that holds the values
    #[arg(long, value_name = "COLUMN", requires = "x")]
    y: Option<String>,
    /// Find the numbers of this formula over `level`, such as 'a * level ^ b'
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, value_parser = formula)]
    formula: Option<Arc<Expr>>,
    /// A first guess for one of its names
    #[arg(long, value_name = "NAME=N", requires = "formula", value_parser = setting)]
    start: Vec<(String, f64)>,
    /// Also draw the table and the best formula
    #[arg(long)]
    plot: bool,
    /// What to write [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    select: Select,
    #[command(flatten)]
    table: Table,
}

/// The keys of a sheet's entry that say where two columns are.
#[derive(clap::Args)]
#[group(requires = "x")]
#[command(next_help_heading = "Where --x and --y are")]
struct Table {
    /// The tab of a workbook that has those columns
    #[arg(long, value_name = "NAME")]
    tab: Option<String>,
    /// The path to the records of a JSON, YAML or TOML file, such as data.levels
    #[arg(long, value_name = "PATH")]
    at: Option<String>,
    /// The table's cells, header first, such as I2:P24
    #[arg(long, value_name = "CELLS", value_parser = range)]
    range: Option<Area>,
    /// The headings run down the side
    #[arg(long)]
    across: bool,
    /// How many rows of headings there are; with 0, name a column as B:B
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(0..=2))]
    header: u32,
    /// How many rows under the header are no data
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u32,
    /// Leave out the rows that start with this
    #[arg(long, value_name = "MARK")]
    comment: Option<String>,
    /// Leave out the rows with nothing in this column
    #[arg(long, value_name = "COLUMN")]
    needs: Option<String>,
    /// A text that counts as an empty cell
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    blank: Vec<String>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = [".", ","])]
    decimal: Option<String>,
}

fn range(text: &str) -> Result<Area, &'static str> {
    Area::parse(text).ok_or("write I2:P24, or I2:P for all rows")
}

impl Table {
    fn location(&self, path: &Path) -> Location {
        let name = |text: &Option<String>| Some(Name::new(text.as_ref()?, Span::NOWHERE));
        Location {
            tab: name(&self.tab),
            at: name(&self.at),
            area: self.range.clone().unwrap_or(Area::ALL),
            across: self.across,
            header: self.header,
            skip: self.skip,
            comment: self.comment.clone().filter(|mark| !mark.is_empty()),
            needs: name(&self.needs),
            blank: self.blank.clone(),
            decimal: self.decimal.as_ref().and_then(|mark| mark.chars().next()),
            ..Location::of_file(path)
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(aliases = ["table", "text"])]
    Human,
    Json,
    Svg,
    #[value(alias = "htm")]
    Html,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let (Some(x), Some(y)) = (&args.x, &args.y) else {
        let session = Session::open(&args.input, &args.output, console)?;
        return session.run(|problems| {
            let selection = session.select(&args.select.query(), problems)?;
            let points = fit::points_of(&selection)?;
            answer(args, &points, Focus::Selected(&selection), &session, problems)
        });
    };
    let origin = args.input.origin(console)?;
    let [path] = &origin.paths[..] else {
        return Err(Stop::usage("`--x` and `--y` are columns of one sheet", "name just that file"));
    };
    let (project, rows) = fit::load_columns(&origin, &args.table.location(path), [x, y]);
    let session = Session::new(origin, project, &args.output, console);
    session.run(|problems| {
        let points = Points::of_rows(y, rows, &session.project)?;
        answer(args, &points, Focus::Everything, &session, problems)
    })
}

fn answer(
    args: &Args,
    points: &Points,
    focus: Focus,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let (console, format) =
        (session.console, args.output.format(args.format, Format::Human, session.console));
    let found = match &args.formula {
        Some(formula) => vec![points.own_fit(formula, &args.start, &console.progress)?],
        None => points.usual_fits(&console.progress)?,
    };
    let picture = Plot {
        title: found.first().map(|best| best.formula.clone()).unwrap_or_default(),
        charts: Vec::from_iter(found.first().map(|best| points.chart(best))),
        ..Plot::default()
    };
    session.answer(focus, problems, |style| match format {
        Format::Human if args.plot => {
            fits::terminal(points, &found, style) + "\n" + &plot::terminal(&picture, style)
        }
        Format::Human => fits::terminal(points, &found, style),
        Format::Json => fits::json(args.select.luck.dice().seed, &found),
        Format::Svg => plot::svg(&picture),
        Format::Html => plot::html(&picture),
    })
}
