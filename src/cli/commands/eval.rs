use std::io::Write;

use clap::ValueEnum;

use super::by_variation;
use crate::base::{limits, words};
use crate::cli::args::{Input, Output, Select, keyword};
use crate::cli::selection::{Extent, Selection};
use crate::cli::session::{Focus, Session};
use crate::cli::{Console, Outcome, watch};
use crate::eval::{Machine, Show, StatTable};
use crate::ir::{Engine, Keyword};
use crate::render::tables::{self, Block};
use crate::render::{data, grid};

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
    Json,
    #[value(alias = "md")]
    Markdown,
    Reldens,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    watch::run(args.watch, &args.input, &args.output, console, |session| {
        let mut selection = Selection::strict(&args.select, session)?;
        selection.show = args.show;
        name_differing_engines(args, &selection, session);
        match args.output.format(args.format).unwrap_or(Format::Table) {
            format @ (Format::Table | Format::Markdown) => {
                for_people(format, args.long, selection, session)
            }
            format => for_programs(format, args.long, &selection, session),
        }
    })
}

fn for_people(
    format: Format,
    is_long: bool,
    mut selection: Selection,
    session: &Session,
) -> Outcome {
    let is_traced = selection.show == Show::Value;
    selection.setup.is_traced = is_traced;
    let (cells, mut blocks) = (selection.extent(session, limits::HELD_CELLS)?.cells, Vec::new());
    let render = |batch: &mut Vec<_>, table: StatTable, machine: &mut Machine| {
        batch.push(Block::new(&table, is_traced.then_some(machine)))
    };
    selection.each_table(session, cells, render, |batch| {
        blocks.extend(batch);
        Ok(())
    })?;
    session.answer(Focus::Selected(&selection), |style| match (format, is_long) {
        (Format::Markdown, true) => grid::markdown(&tables::long(&blocks)),
        (Format::Markdown, false) => tables::markdown(&blocks),
        (_, true) => grid::terminal(&tables::long(&blocks), &[], style),
        (_, false) => tables::terminal(&blocks, style),
    })
}

/// Streams, so that the output may be far larger than the memory that it takes.
fn for_programs(
    format: Format,
    is_long: bool,
    selection: &Selection,
    session: &Session,
) -> Outcome {
    let Extent { stats, cells } = selection.extent(session, limits::CELLS)?;
    let mut sink = session.sink()?;
    match format {
        Format::Reldens => by_variation::write_selection(selection, session, &mut sink)?,
        Format::Json => {
            sink.put(format!("{{\"seed\": {}, \"entities\": [", selection.dice.seed))?;
            let mut is_first = true;
            let render = |bytes: &mut Vec<u8>, table: StatTable, _: &mut Machine| {
                data::push_json_entity(bytes, &table)
            };
            selection.each_table(session, cells, render, |bytes| {
                let comma = usize::from(!bytes.is_empty() && std::mem::take(&mut is_first));
                Ok(sink.put(&bytes[comma..])?)
            })?;
            sink.put("\n]}\n")?;
        }
        _ => {
            sink.put(if is_long {
                "entity,level,stat,value\n".into()
            } else {
                data::csv_header(&["entity", "level", "name"], stats.iter().copied())
            })?;
            let render = |bytes: &mut Vec<u8>, table: StatTable, _: &mut Machine| {
                if is_long {
                    data::push_long_csv(bytes, &table)
                } else {
                    data::push_wide_csv(bytes, &table, &stats)
                }
            };
            selection.each_table(session, cells, render, |bytes| Ok(sink.put(bytes)?))?;
        }
    }
    sink.flush()?;
    session.conclude(Focus::Selected(selection))?;
    Ok(sink.keep()?)
}

/// The default numbers for a Glest unit are the wiki's, and a modder wants the game's.
fn name_differing_engines(args: &Args, selection: &Selection, session: &Session) {
    if !session.loaded.has_glest_units || args.input.engine.is_some() {
        return;
    }
    let differs = |engine: &Engine| {
        let mut source = session.source.clone();
        source.options.engine = Some(*engine);
        let (ours, theirs) = (session.model(), source.load().model);
        selection.subjects.iter().any(|&subject| {
            let other = theirs
                .find(ours.name(subject))
                .filter(|&other| theirs.resolve(other, &selection.setup).engine() == *engine);
            let tables = other.and_then(|other| {
                Some((
                    selection.table(ours, subject).ok()??.0,
                    selection.table(&theirs, other).ok()??.0,
                ))
            });
            tables.is_some_and(|(ours, theirs)| {
                ours.columns()
                    .any(|(stat, values)| theirs.column(&stat.name).is_some_and(|it| it != values))
            })
        })
    };
    let flags: Vec<_> = [Engine::Gae, Engine::MegaGlest]
        .iter()
        .filter(|it| differs(it))
        .map(|it| format!("--engine {}", it.word()))
        .collect();
    if !flags.is_empty() {
        session.console.note(format_args!(
            "the game's own numbers differ from these; see {}",
            words::list(flags)
        ));
    }
}
