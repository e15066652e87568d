use std::convert::Infallible;
use std::io::{self, Write};

use clap::ValueEnum;

use crate::analysis::{Extent, Focus, Query, Selection};
use crate::base::limits;
use crate::cli::args::{Input, Output, Select, keyword};
use crate::cli::console::Console;
use crate::cli::console::Sink;
use crate::cli::session::Session;
use crate::cli::stop::Outcome;
use crate::cli::watch;
use crate::diagnostic::Problems;
use crate::eval::{Machine, Show, StatTable};
use crate::front::reldens::generator::ByVariation;
use crate::ir::LevelList;
use crate::render::delimited::{self, Delimiter, Layout};
use crate::render::json_tables;
use crate::render::tables::{self, Block};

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
    Reldens,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Table, console);
    watch::run(args.watch, &args.input, &args.output, console, |session, problems| {
        let selection =
            session.select(&Query { show: args.show, ..args.select.query() }, problems)?;
        selection.remark_on_other_engines(&session.origin, problems);
        match format {
            Format::Table | Format::Markdown => {
                for_people(format, args.long, selection, session, problems)
            }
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
    let block = |table, machine: &mut Machine| Block::new(&table, is_traced.then_some(machine));
    let Ok(()) =
        selection.each_table(&extent, session.console.workers(), problems, block, |block| {
            blocks.push(block);
            Ok::<_, Infallible>(())
        });
    session.answer(Focus::Selected(&selection), problems, |style| match (format, is_long) {
        (Format::Markdown, true) => tables::long_markdown(&blocks),
        (Format::Markdown, false) => tables::markdown(&blocks),
        (_, true) => tables::long_terminal(&blocks, style),
        (_, false) => tables::terminal(&blocks, style),
    })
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
        let layout = if is_long { Layout::Long } else { Layout::Wide(&self.extent.stats) };
        delimited::write_header(self.sink, delimiter, layout)?;
        self.tables("", |out, table| delimited::write_table(out, delimiter, layout, table))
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
        write: impl Fn(&mut dyn Write, &StatTable) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let Self { selection, extent, session, sink, problems } = self;
        // The workers spell each table out ahead, unless the text could be too much to hold.
        let spell = |table: StatTable, _: &mut Machine| {
            if extent.is_bulky() {
                return Piece::Table(table);
            }
            let mut bytes = Vec::with_capacity(16 * table.values.len());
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
    Table(StatTable),
}
