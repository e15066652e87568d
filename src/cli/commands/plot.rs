use clap::ValueEnum;
use indexmap::IndexMap;

use super::check;
use crate::base::limits;
use crate::base::number::Shortest;
use crate::cli::args::{Input, Output, Select, keyword};
use crate::cli::selection::Selection;
use crate::cli::session::{Focus, Session};
use crate::cli::{Console, Outcome, Stop, watch};
use crate::diagnostic::Diagnostic;
use crate::eval::{Draws, Machine, Show, StatTable};
use crate::ir::Keyword;
use crate::render::plot::{self, Chart, Finding, Plot, Point, Series};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Each value, what it gained since the level before, or its sum over the levels so far
    #[arg(long, default_value = "value", value_parser = keyword::<Show>())]
    show: Show,
    /// Draw values on a log scale
    #[arg(long)]
    log: bool,
    /// [default: by the extension of -o, or else terminal]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// Run again whenever an input changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    select: Select,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Terminal,
    Svg,
    #[value(alias = "htm")]
    Html,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format).or(args
        .output
        .file()
        .is_none()
        .then_some(Format::Terminal));
    let format = format.ok_or_else(|| {
        Stop::usage("the file's extension names no kind of picture", "end it in `.svg` or `.html`")
    })?;
    watch::run(args.watch, &args.input, &args.output, console, |session| {
        let mut selection = Selection::strict(&args.select, session)?;
        selection.show = args.show;
        let plot = Plot {
            title: Vec::from_iter(session.source.paths.iter().map(|path| path.to_string_lossy()))
                .join(" "),
            charts: charts(&selection, session)?,
            caption: caption(args),
            is_log: args.log,
            findings: if format == Format::Html {
                findings(&selection, session)
            } else {
                Vec::new()
            },
        };
        session.answer(Focus::Selected(&selection), |style| match format {
            Format::Terminal => plot::terminal(&plot, style),
            Format::Svg => plot::svg(&plot),
            Format::Html => plot::html(&plot),
        })
    })
}

fn charts(selection: &Selection, session: &Session) -> Outcome<Vec<Chart>> {
    let cells = selection.extent(session, limits::HELD_CELLS)?.cells;
    let mut charts: IndexMap<String, Vec<Series>> = IndexMap::new();
    let has_bands = selection.show == Show::Value;
    let render = |batch: &mut Vec<_>, table: StatTable, machine: &mut Machine| {
        batch.extend(series(&table, machine, has_bands))
    };
    selection.each_table(session, cells, render, |batch| {
        batch.into_iter().for_each(|(stat, series)| charts.entry(stat).or_default().push(series));
        Ok(())
    })?;
    Ok(charts.into_iter().map(|(stat, series)| Chart { stat, series }).collect())
}

fn series(table: &StatTable, machine: &Machine, has_bands: bool) -> Vec<(String, Series)> {
    let regs: Vec<_> = table.columns().map(|(stat, _)| stat.value).collect();
    let bounds =
        (has_bands && table.program.has_draws).then(|| machine.bounds(&table.levels, &regs));
    let series = table.columns().enumerate().map(|(column, (stat, values))| {
        let point = |row: usize| {
            let band = bounds
                .as_ref()
                .map(|bounds| bounds[row][column])
                .filter(|band| band.is_known() && band.low < band.high);
            let (level, band) = (
                table.levels[row],
                band.map(|band| (stat.present(band.low), stat.present(band.high))),
            );
            Point {
                level,
                value: values[row],
                band,
                rank: table.program.rank_at(level).and_then(|rank| rank.name.clone()),
            }
        };
        let points = (0..values.len()).filter(|&row| values[row].is_finite()).map(point).collect();
        (stat.name.clone(), Series { entity: table.name().into(), points })
    });
    series.filter(|(_, series)| !series.points.is_empty()).collect()
}

/// The options that shaped the numbers, as they would be typed.
fn caption(Args { input, select, show, .. }: &Args) -> String {
    let with = select.with.iter().map(|with| {
        format!(
            "--with {}{}",
            with.name,
            with.level.map(|it| format!("@{}", Shortest(it))).unwrap_or_default()
        )
    });
    let bases =
        select.base.iter().map(|(stat, value)| format!("--base {stat}={}", Shortest(*value)));
    let single = [
        input.engine.map(|engine| format!("--engine {}", engine.word())),
        select.luck.seed.map(|seed| format!("--seed {seed}")),
        (select.luck.draws != Draws::Seeded)
            .then(|| format!("--draws {}", select.luck.draws.word())),
        (*show != Show::Value).then(|| format!("--show {}", show.word())),
    ];
    Vec::from_iter(single.into_iter().flatten().chain(with).chain(bases)).join(" ")
}

fn findings(selection: &Selection, session: &Session) -> Vec<Finding> {
    let finding = |Diagnostic { severity, code, message, help, span, .. }| {
        let place = session
            .loaded
            .sources
            .place(span)
            .map(|it| format!("{}:{}:{}", it.file, it.line, it.column));
        Finding { severity, code: code.name, message, help, place: place.unwrap_or_default() }
    };
    check::findings(&session.loaded, selection.dice, &[], session.console)
        .into_iter()
        .map(finding)
        .collect()
}
