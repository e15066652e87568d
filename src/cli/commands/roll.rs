use std::convert::Infallible;
use std::io;

use clap::ValueEnum;
use serde::Serialize;

use crate::analysis::Focus;
use crate::analysis::roll::{self, Purpose, Rolls, Summary};
use crate::base::progress::Progress;
use crate::base::{limits, words};
use crate::cli::args::{Input, Output, Select, finite};
use crate::cli::console::{Console, Sink};
use crate::cli::session::Session;
use crate::cli::stop::{Outcome, Stop};
use crate::diagnostic::Problems;
use crate::files;
use crate::front::starbound::bake;
use crate::render::delimited::{Delimiter, Rows};
use crate::render::{json, rolls};

#[derive(clap::Args)]
#[command(mut_arg("levels", |levels| levels.alias(None)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The level to roll at [default: the entity's own, or its first]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = finite, conflicts_with = "levels")]
    level: Option<f64>,
    /// How many rolls of each entity [default: 1, or 10000 with --summary]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=limits::ROLLS))]
    count: Option<u64>,
    /// Print how each stat is spread, in place of the rolls
    #[arg(long)]
    summary: bool,
    /// What to write; `starbound` bakes items for the unmodified game into the folder -o [default: by the
    /// extension of -o, or else table]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    select: Select,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    #[value(aliases = ["human", "text"])]
    Table,
    Csv,
    Tsv,
    Json,
    Starbound,
}

impl Format {
    fn delimiter(self) -> Delimiter {
        if self == Self::Tsv { Delimiter::Tab } else { Delimiter::Comma }
    }
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Table, console);
    let mut origin = args.input.origin(console)?;
    origin.options.keeps_documents = format == Format::Starbound;
    let session = Session::load(origin, &args.output, console);
    session.run(|problems| {
        let mut query = args.select.query();
        query.levels = args.level.map(|level| [level].into_iter().collect()).or(query.levels);
        let mut selection = session.select(&query, problems)?;
        selection.setup.is_traced = !args.summary;
        selection.dice.seed = console.seed_or_fresh(args.select.luck.seed);
        let (focus, seed) = (Focus::Selected(&selection), selection.dice.seed);
        let count = args.count.unwrap_or(if args.summary { 10_000 } else { 1 });
        let purpose = match format {
            Format::Starbound => Purpose::Bake,
            Format::Table if !args.summary => Purpose::Hold,
            _ => Purpose::Stream,
        };
        let rolls = roll::rolls(&selection, count, purpose, problems)?;
        if purpose == Purpose::Bake {
            return bake_items(args, &rolls, focus, &session, problems);
        }
        let mut sink = session.sink(problems)?;
        if args.summary {
            print_summaries(rolls.summaries(&console.progress, problems), seed, format, &mut sink)?;
        } else {
            print_rolls(&rolls, seed, format, &console.progress, &mut sink, problems)?;
        }
        session.finish(sink, focus, problems)
    })
}

fn print_rolls(
    all: &Rolls,
    seed: u64,
    format: Format,
    progress: &dyn Progress,
    sink: &mut Sink,
    problems: &mut Problems,
) -> io::Result<()> {
    match format {
        Format::Json => {
            let mut list = json::List::open(sink, seed, "rolls")?;
            all.each(progress, problems, |roll| list.push_as_line(sink, &roll))?;
            list.close(sink)
        }
        Format::Csv | Format::Tsv => {
            let headings = rolls::Headings { roles: all.roles(), stats: all.stats() };
            let mut rows = Rows::new(sink, format.delimiter());
            rolls::write_header(&mut rows, &headings)?;
            all.each(progress, problems, |roll| rolls::write_row(&mut rows, &roll, &headings))?;
            rows.finish()
        }
        Format::Table | Format::Starbound => {
            let mut tables = rolls::Tables::new(sink.style);
            let Ok(()) = all.each(progress, problems, |roll| {
                tables.add(&roll);
                Ok::<_, Infallible>(())
            });
            sink.put(tables.finish())
        }
    }
}

fn print_summaries(
    summaries: Vec<Summary>,
    seed: u64,
    format: Format,
    sink: &mut Sink,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Report<'a> {
        seed: u64,
        summaries: Vec<Summary<'a>>,
    }
    match format {
        Format::Json => sink.put(json::document(&Report { seed, summaries })),
        Format::Csv | Format::Tsv => rolls::write_summaries(sink, format.delimiter(), &summaries),
        Format::Table | Format::Starbound => sink.put(rolls::summaries(&summaries, sink.style)),
    }
}

/// Nothing is written unless everything can be baked.
fn bake_items(
    args: &Args,
    rolls: &Rolls,
    focus: Focus,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let Select { with, base, stat, .. } = &args.select;
    if args.summary || !with.is_empty() || !base.is_empty() || !stat.is_empty() {
        let help = "leave out `--summary`, `--with`, `--base` and `--stat`";
        return Err(Stop::usage("an item is baked whole and by itself", help));
    }
    let Some(folder) = args.output.file() else {
        return Err(Stop::usage("baking needs a folder to write to", "name one with `-o`"));
    };
    let loaded = &session.applied().1.loaded;
    let baked =
        bake::bake(&rolls.plans, rolls.count, &loaded.documents, &loaded.sources, problems)?;
    session.conclude(focus, problems)?;
    let files: Vec<_> =
        baked.files.into_iter().map(|(path, text)| (folder.join(path), text)).collect();
    session.console.guard.write_all(&files, args.output.force)?;
    let mut done =
        format!("baked {} into {}", words::count(files.len(), "item"), files::shown(folder));
    if baked.left_out > 0 {
        done += &format!("; left out, as no armor: {}", words::count(baked.left_out, "entity"));
    }
    problems.note(done);
    Ok(())
}
