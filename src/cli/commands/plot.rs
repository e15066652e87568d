use clap::ValueEnum;
use itertools::Itertools;

use crate::analysis::chart::{self, PictureChoice, Pictures};
use crate::analysis::select::{Query, remarks};
use crate::analysis::{Focus, check, verdict};
use crate::cli::args::{Input, Output, Select, Shape, Variations, keyword};
use crate::cli::console::Console;
use crate::cli::stop::{Outcome, Stop};
use crate::cli::watch;
use crate::eval::Show;
use crate::files;
use crate::ir::Keyword;
use crate::render::plot::{self, Plot};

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
    /// Draw a matchup as a heat map; it is one anyway at a single level, and in the report
    #[arg(long)]
    heatmap: bool,
    /// The role along the top of a heat map [default: the last]
    #[arg(long, value_name = "ROLE")]
    across: Option<String>,
    /// What to write [default: by the extension of -o, or else terminal]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    select: Select,
    #[command(flatten)]
    variations: Variations,
    #[command(flatten)]
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    #[value(aliases = ["human", "text", "txt"])]
    Terminal,
    Svg,
    #[value(alias = "htm")]
    Html,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = match (args.format, args.output.file()) {
        (Some(format), _) => format,
        (None, None) => Format::Terminal,
        (None, Some(_)) => Format::from_str(&args.output.extension(), true).map_err(|_| {
            Stop::usage(
                "the file's extension names no kind of picture",
                "end it in `.svg` or `.html`",
            )
        })?,
    };
    watch::run(args.watch, &args.input, &args.output, console, |session, problems| {
        let (vary, shaping) = (args.variations.vary.clone(), args.shape.shaping());
        let query = Query { show: args.show, vary, shaping, ..args.select.query() };
        let selection = session.select(&query, problems)?;
        remarks::on_game_numbers(&selection, session.applied().0, problems);
        let choice = PictureChoice {
            can_move_level: format == Format::Html,
            wants_heat_map: args.heatmap || args.across.is_some(),
            across: args.across.as_deref(),
        };
        let Pictures { lines, heat_maps } =
            chart::pictures(&selection, choice, console.workers(), problems)?;
        let mut plot = Plot {
            title: session.origin.paths.iter().map(|path| files::shown(path)).join(" "),
            charts: chart::charts(lines, false),
            heat_maps,
            caption: caption(args),
            is_log: args.log,
            findings: Vec::new(),
            remarks: problems.remarks.iter().map(|(_, remark)| remark.clone()).collect(),
        };
        let focus = Focus::Selected(&selection);
        if format == Format::Html {
            plot.findings = check::folded(selection.project, Some(&selection), console.workers());
            // The report marks and lists the values that cannot be computed, so it is whole with them.
            if problems.has_failed
                && !verdict(selection.project, focus, problems.clone()).is_broken()
            {
                let mut sink = session.sink(problems)?;
                sink.put(plot::html(&plot))?;
                sink.keep()?;
                return session.conclude(focus, problems);
            }
        }
        session.answer(focus, problems, |style| match format {
            Format::Terminal => plot::terminal(&plot, style),
            Format::Svg => plot::svg(&plot),
            Format::Html => plot::html(&plot),
        })
    })
}

/// The options that shaped the numbers, as they would be typed.
fn caption(Args { input, select, show, shape, .. }: &Args) -> String {
    let show = (*show != Show::Value).then(|| format!("--show {}", show.word()));
    select.spelt(input).into_iter().chain(show).chain(shape.spelt()).join(" ")
}
