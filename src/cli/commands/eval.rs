use std::convert::Infallible;
use std::io::{self, Write};

use clap::ValueEnum;

use crate::analysis::{Extent, Focus, KeyedTable, Query, Selection};
use crate::base::limits;
use crate::cli::args::{Input, Output, Select, keyword};
use crate::cli::console::Console;
use crate::cli::console::Sink;
use crate::cli::session::Session;
use crate::cli::stop::Outcome;
use crate::cli::watch;
use crate::diagnostic::Problems;
use crate::eval::{Machine, Show};
use crate::front::reldens::generator::ByVariation;
use crate::ir::LevelList;
use crate::render::delimited::{Delimiter, Rows};
use crate::render::json_tables;
use crate::render::records::Layout;
use crate::render::tables::{self, Arrangement, Block};
use crate::render::workbook::Workbook;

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
    /// Print each entity's tags too
    #[arg(long)]
    tags: bool,
    /// [default: by the extension of -o, or else table]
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
    Table,
    Csv,
    Tsv,
    Json,
    #[value(alias = "md")]
    Markdown,
    Xlsx,
    Reldens,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Table, console);
    watch::run(args.watch, &args.input, &args.output, console, |session, problems| {
        let (show, shows_inputs, shows_tags) = (args.show, args.inputs, args.tags);
        let query = Query { show, shows_inputs, shows_tags, ..args.select.query() };
        let selection = session.select(&query, problems)?;
        selection.remark_on_other_engines(&session.origin, problems);
        match format {
            Format::Table | Format::Markdown => {
                for_people(format, args.long, selection, session, problems)
            }
            Format::Xlsx => as_workbook(args.long, &selection, session, problems),
            _ => for_programs(format, args.long, &selection, session, problems),
        }
    })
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
    let extent = selection.extent(limits::HELD_CELLS, problems)?;
    extent.check_text(is_long)?;
    let mut blocks = Vec::new();
    let block = |table, machine: &mut Machine| Block::new(table, is_traced.then_some(machine));
    let Ok(()) =
        selection.each_table(&extent, session.console.workers(), problems, block, |block| {
            blocks.push(block);
            Ok::<_, Infallible>(())
        });
    let arrangement = if is_long { Arrangement::Long } else { Arrangement::ByEntity };
    session.answer(Focus::Selected(&selection), problems, |style| match format {
        Format::Markdown => tables::markdown(&blocks, arrangement),
        _ => tables::terminal(&blocks, arrangement, style),
    })
}

fn as_workbook(
    is_long: bool,
    selection: &Selection,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let extent = selection.extent(limits::HELD_CELLS, problems)?;
    extent.check_text(is_long)?;
    let (layout, mut sink) = (layout(&extent, is_long), session.workbook_sink(problems)?);
    let mut workbook = Workbook::new(&layout.headings())?;
    let (workers, keep) = (session.console.workers(), |table, _: &mut Machine| table);
    selection.each_table(&extent, workers, problems, keep, |table| {
        layout.write(&mut workbook, &table)
    })?;
    sink.put(workbook.finish()?)?;
    session.finish(sink, Focus::Selected(selection), problems)
}

fn layout<'a>(extent: &'a Extent, is_long: bool) -> Layout<'a> {
    Layout { keys: &extent.keys, stats: (!is_long).then_some(&extent.stats) }
}

/// Streams, so that the output may be far larger than the memory that it takes.
fn for_programs(
    format: Format,
    is_long: bool,
    selection: &Selection,
    session: &Session,
    problems: &mut Problems,
) -> Outcome {
    let extent = selection.extent(limits::CELLS, problems)?;
    let mut sink = session.sink(problems)?;
    let mut stream = Stream { selection, extent: &extent, session, sink: &mut sink, problems };
    match format {
        Format::Reldens => stream.by_variation()?,
        Format::Json => stream.json()?,
        Format::Tsv => stream.delimited(Delimiter::Tab, is_long)?,
        _ => stream.delimited(Delimiter::Comma, is_long)?,
    }
    session.finish(sink, Focus::Selected(selection), problems)
}

struct Stream<'a, 's> {
    selection: &'a Selection<'a>,
    extent: &'a Extent<'a>,
    session: &'a Session<'a>,
    sink: &'a mut Sink<'s>,
    problems: &'a mut Problems,
}

impl Stream<'_, '_> {
    fn delimited(&mut self, delimiter: Delimiter, is_long: bool) -> io::Result<()> {
        let layout = layout(self.extent, is_long);
        let mut rows = Rows::new(&mut *self.sink, delimiter);
        rows.header(layout.headings())?;
        rows.finish()?;
        self.tables("", |out, table| {
            let mut rows = Rows::new(out, delimiter);
            layout.write(&mut rows, table)?;
            rows.finish()
        })
    }

    fn json(&mut self) -> io::Result<()> {
        self.sink.put(json_tables::opening(self.selection.dice.seed))?;
        self.tables(json_tables::SEPARATOR, json_tables::write_entity)?;
        self.sink.put(json_tables::CLOSING)
    }

    fn by_variation(&mut self) -> io::Result<()> {
        let (selection, workers) = (self.selection, self.session.console.workers());
        let table = |subject, levels: &LevelList| selection.table_at(subject, Some(levels));
        let writer = ByVariation {
            model: selection.model(),
            dice: selection.dice,
            table: &table,
            layout: None,
            workers,
        };
        writer.write_entities(
            &selection.subjects,
            selection.levels.as_ref(),
            self.sink,
            self.problems,
        )
    }

    fn tables(
        &mut self,
        separator: &str,
        write: impl Fn(&mut dyn Write, &KeyedTable) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let Self { selection, extent, session, sink, problems } = self;
        // The workers spell each table out ahead, unless the text could be too much to hold.
        let spell = |table: KeyedTable, _: &mut Machine| {
            if extent.is_bulky() {
                return Piece::Table(table);
            }
            let mut bytes = Vec::with_capacity(16 * table.stats.values.len());
            Piece::Text(write(&mut bytes, &table).map(|()| bytes))
        };
        let mut before = "";
        selection.each_table(extent, session.console.workers(), problems, spell, |piece| {
            sink.put(std::mem::replace(&mut before, separator))?;
            match piece {
                Piece::Text(bytes) => sink.put(bytes?),
                Piece::Table(table) => write(sink, &table),
            }
        })
    }
}

enum Piece {
    Text(io::Result<Vec<u8>>),
    Table(KeyedTable),
}
