use std::io::Write;

use clap::ValueEnum;

use crate::analysis::Focus;
use crate::analysis::select::{Query, Selection, remarks};
use crate::analysis::table::{self, Extent, KeyedTable};
use crate::cli::args::{Input, Output, Select, Shape, Variations, keyword};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::{Outcome, Stop};
use crate::cli::watch;
use crate::diagnostic::Problems;
use crate::eval::Show;
use crate::render::delimited::{Delimiter, Rows};
use crate::render::records::Layout;
use crate::render::tables::{Arrangement, Block, Tables};
use crate::render::workbook::Workbook;
use crate::render::{json_tables, pivot, reldens};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Each value, what it gained since the level before, or its sum over the levels so far
    #[arg(long, default_value = "value", value_parser = keyword::<Show>())]
    show: Show,
    /// A row for each cell: entity, level, stat, value
    #[arg(long)]
    long: bool,
    /// Print the inputs too, after the stats
    #[arg(long)]
    inputs: bool,
    /// Print each entity's texts too, such as its element
    #[arg(long)]
    texts: bool,
    /// Print each entity's tags too
    #[arg(long)]
    show_tags: bool,
    /// What to write [default: by the extension of -o, or else table]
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
    /// Give one stat a column for each `level`, each member of a role or each value of a varied input
    #[arg(long, value_name = "AXIS", conflicts_with = "long", help_heading = Shape::HEADING)]
    pivot: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    #[value(aliases = ["human", "text"])]
    Table,
    Csv,
    Tsv,
    Json,
    #[value(alias = "md")]
    Markdown,
    Xlsx,
    Reldens,
}

impl Format {
    fn delimiter(self) -> Delimiter {
        if self == Self::Tsv { Delimiter::Tab } else { Delimiter::Comma }
    }
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Table, console);
    let mut input = args.input.clone();
    input.expects_changes = !args.select.set.is_empty() || !args.variations.vary.is_empty();
    watch::run(args.watch, &input, &args.output, console, |session, problems| {
        let (show, shows_inputs, shows_tags) = (args.show, args.inputs, args.show_tags);
        let pivot = &args.pivot;
        let query = Query {
            show,
            shows_inputs,
            shows_tags,
            shows_texts: args.texts,
            shaping: args.shape.shaping(),
            vary: args.variations.vary.clone(),
            ..args.select.query()
        };
        let selection = session.select(&query, problems)?;
        remarks::on_game_numbers(&selection, session.applied().0, problems);
        if format == Format::Reldens {
            reldens::check(&selection, pivot.is_some())?;
        }
        match (format, pivot) {
            (_, Some(axis)) => pivoted(format, axis, &selection, session, problems),
            (Format::Table | Format::Markdown, _) => {
                for_people(format, args.long, selection, session, problems)
            }
            (Format::Xlsx, _) => as_workbook(args.long, &selection, session, problems),
            _ => for_programs(format, args.long, &selection, session, problems),
        }
    })
}

fn pivoted(
    format: Format,
    axis: &str,
    selection: &Selection,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let table = table::pivot(selection, axis, session.console.workers(), problems)?;
    let (focus, headings) = (Focus::Selected(selection), pivot::headings(&table));
    let sink = match format {
        Format::Xlsx => {
            let (mut sink, mut workbook) =
                (session.workbook_sink(problems)?, Workbook::new(&headings)?);
            pivot::write_rows(&table, &mut workbook)?;
            sink.put(workbook.finish()?)?;
            sink
        }
        Format::Csv | Format::Tsv => {
            let mut sink = session.sink(problems)?;
            let mut rows = Rows::new(&mut sink, format.delimiter());
            rows.header(headings.iter().map(String::as_str))?;
            pivot::write_rows(&table, &mut rows)?;
            rows.finish()?;
            sink
        }
        Format::Json => {
            return session.answer(focus, problems, |_| pivot::json(&table, selection.dice.seed));
        }
        Format::Markdown => return session.answer(focus, problems, |_| pivot::markdown(&table)),
        _ => return session.answer(focus, problems, |style| pivot::terminal(&table, style)),
    };
    session.finish(sink, focus, problems)
}

fn for_people(
    format: Format,
    is_long: bool,
    mut selection: Selection,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let is_traced = selection.show == Show::Value;
    selection.setup.is_traced = is_traced;
    let extent = Extent::held(&selection, is_long, problems)?;
    let mut tables = Tables::new(match is_long {
        true => Arrangement::Long,
        false if selection.shaping.is_plain() && !selection.is_varied() => Arrangement::ByEntity,
        false => Arrangement::Flat,
    });
    let block = |table| Block::new(table, is_traced);
    table::each_table(&selection, &extent, session.console.workers(), problems, block, |block| {
        tables.add(block);
        Ok::<_, Stop>(())
    })?;
    if tables.is_empty() && !problems.has_failed {
        problems.note("no row is left");
    }
    session.answer(Focus::Selected(&selection), problems, |style| match format {
        Format::Markdown => tables.markdown(),
        _ => tables.terminal(style),
    })
}

fn as_workbook(
    is_long: bool,
    selection: &Selection,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let extent = Extent::held(selection, is_long, problems)?;
    let (layout, mut sink) = (layout(&extent, is_long), session.workbook_sink(problems)?);
    let mut workbook = Workbook::new(&layout.headings())?;
    let (workers, keep) = (session.console.workers(), |table| table);
    table::each_table(selection, &extent, workers, problems, keep, |table| {
        layout.write(&mut workbook, &table).map_err(Stop::from)
    })?;
    sink.put(workbook.finish()?)?;
    session.finish(sink, Focus::Selected(selection), problems)
}

fn layout<'a>(extent: &'a Extent, is_long: bool) -> Layout<'a> {
    Layout { keys: &extent.keys, stats: (!is_long).then_some(&extent.stats) }
}

fn for_programs(
    format: Format,
    is_long: bool,
    selection: &Selection,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let (extent, workers) = (Extent::streamed(selection, problems)?, session.console.workers());
    let mut sink = session.sink(problems)?;
    match format {
        Format::Reldens => reldens::write(selection, workers, &mut sink, problems)?,
        Format::Json => {
            sink.put(json_tables::opening(selection.dice.seed))?;
            let out = (&mut sink as &mut dyn Write, json_tables::SEPARATOR);
            let write = json_tables::write_entity;
            table::stream::<Stop>(selection, &extent, workers, problems, out, write)?;
            sink.put(json_tables::CLOSING)?;
        }
        _ => {
            let layout = layout(&extent, is_long);
            let mut rows = Rows::new(&mut sink, format.delimiter());
            rows.header(layout.headings())?;
            rows.finish()?;
            let write = |out: &mut dyn Write, table: &KeyedTable| {
                let mut rows = Rows::new(out, format.delimiter());
                layout.write(&mut rows, table)?;
                rows.finish()
            };
            table::stream::<Stop>(selection, &extent, workers, problems, (&mut sink, ""), write)?;
        }
    }
    session.finish(sink, Focus::Selected(selection), problems)
}
