use std::io::Write;
use std::sync::Arc;

use clap::ValueEnum;
use indexmap::IndexSet;

use super::bake;
use crate::base::{limits, words};
use crate::cli::args::{Input, Output, Select, finite};
use crate::cli::console::Sink;
use crate::cli::selection::Selection;
use crate::cli::session::{Focus, Session, Source};
use crate::cli::{Console, Outcome, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::{Dice, Frame, Instance, Machine, Program, Resolved};
use crate::ir::PRICE;
use crate::render::spread::{self, Spread, Summary};
use crate::render::{data, rolls};

/// The most values that a summary sorts at once. More stats are rolled again in further passes.
const VALUES_PER_PASS: u64 = 5_000_000;

#[derive(clap::Args)]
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
    /// `starbound` bakes items for the unmodified game into the folder -o [default: by the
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
    Table,
    Csv,
    Json,
    Starbound,
}

/// One entity at one level, ready to be rolled.
pub(super) struct Die<'a> {
    pub resolved: Resolved<'a>,
    pub program: Arc<Program>,
    instance: Instance,
    pub level: f64,
    stats: Vec<usize>,
    dice: Dice,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format).unwrap_or(Format::Table);
    let mut source = Source::of(&args.input, console)?;
    source.options.keeps_items = format == Format::Starbound;
    let session = Session::of(source, &args.output, console);
    let mut selection = Selection::strict(&args.select, &session)?;
    selection.levels = args.level.map(|level| [level].into_iter().collect()).or(selection.levels);
    selection.setup.is_traced = !args.summary;
    selection.dice.seed = console.seed_or_fresh(args.select.luck.seed);
    let count = args.count.unwrap_or(if args.summary { 10_000 } else { 1 });
    let mut dice = dice(&selection, &session)?;
    if format == Format::Starbound {
        if args.summary
            || !args.select.with.is_empty()
            || !args.select.base.is_empty()
            || !args.select.stat.is_empty()
        {
            return Err(Stop::usage(
                "an item is baked whole and by itself",
                "leave out `--summary`, `--with`, `--base` and `--stat`",
            ));
        }
        return bake::run(&dice, count, &args.output, &selection, &session);
    }
    if !selection.is_narrowed && dice.iter().any(|die| die.program.has_draws) {
        let fixed = dice.extract_if(.., |die| !die.program.has_draws).count();
        (fixed > 0).then(|| {
            console.note(format_args!(
                "not rolled: {} with no random range",
                words::count(fixed, "entity")
            ))
        });
    }
    let most =
        if format == Format::Table && !args.summary { limits::HELD_CELLS } else { limits::CELLS };
    if dice.iter().map(|die| die.stats.len().max(1) as u64 * count).sum::<u64>() > most as u64 {
        return Err(Stop::usage(
            format_args!("that is past the limit of {most} values in this command"),
            "roll fewer, or use `--summary`",
        ));
    }
    console.progress.begin("rolling", dice.len() * count as usize);
    let mut sink = session.sink()?;
    let seed = selection.dice.seed;
    if args.summary {
        summarize(&dice, count, format, seed, &session, &mut sink)
    } else {
        list(&dice, count, format, seed, &session, &mut sink)
    }?;
    sink.flush()?;
    session.conclude(Focus::Selected(&selection))?;
    Ok(sink.keep()?)
}

fn dice<'a>(selection: &'a Selection, session: &'a Session) -> Outcome<Vec<Die<'a>>> {
    let (model, setup) = (session.model(), &selection.setup);
    selection.extent(session, limits::HELD_CELLS)?;
    let of = |subject| -> Result<Vec<Die>, Vec<Diagnostic>> {
        let resolved = model.resolve(subject, setup);
        let Some(stats) = selection.stats_of(&resolved) else { return Ok(Vec::new()) };
        let instance = model.instance(subject, setup)?;
        let mut levels = resolved.rows(selection.levels.as_ref()).map_err(|error| vec![*error])?;
        levels.truncate(if selection.levels.is_some() { usize::MAX } else { 1 });
        let die = |level| Die {
            resolved: model.resolve(subject, setup),
            program: instance.linked.program.clone(),
            instance: instance.clone(),
            level,
            stats: stats.clone(),
            dice: selection.dice,
        };
        Ok(levels.into_iter().map(die).collect())
    };
    let dice: Vec<_> = selection
        .subjects
        .iter()
        .flat_map(|&it| of(it).map_err(|errors| session.fail(errors)).unwrap_or_default())
        .collect();
    if dice.is_empty() {
        session.conclude(Focus::Everything)?;
        return Err(Stop::usage(
            "no selected entity has that level",
            "leave `--level` out to roll each at its own",
        ));
    }
    Ok(dice)
}

impl Die<'_> {
    /// Hands `visit` each roll, and says whether all were sound. It stops at the first that is not.
    pub fn roll(
        &self,
        count: u64,
        session: &Session,
        mut visit: impl FnMut(u64, Frame) -> Outcome,
    ) -> Outcome<bool> {
        let mut machine = Machine::new(self.instance.clone(), self.dice);
        let stats: Vec<_> = self
            .stats
            .iter()
            .map(|&it| &self.program.stats[it])
            .filter(|it| it.levels.covers(self.level))
            .collect();
        for roll in 0..count {
            machine.set_dice(Dice { roll, ..self.dice });
            let frame = self.program.reaches(self.level).then(|| machine.at(self.level));
            if let Some(stat) = stats
                .iter()
                .find(|stat| !frame.is_some_and(|frame| frame.get(stat.value).is_finite()))
            {
                let mut error = machine.fault(stat.value, self.level).in_stat(
                    self.resolved.name,
                    stat,
                    self.level,
                );
                error.message += &format!(", in roll {}", roll + 1);
                session.fail([error]);
                return Ok(false);
            }
            frame.map(|frame| visit(roll, frame)).transpose()?;
            session.console.progress.advance(1);
        }
        Ok(true)
    }
}

fn list(
    dice: &[Die],
    count: u64,
    format: Format,
    seed: u64,
    session: &Session,
    sink: &mut Sink,
) -> Outcome {
    let names =
        dice.iter().flat_map(|die| die.stats.iter().map(|&stat| &*die.program.stats[stat].name));
    let has_price =
        dice.iter().any(|die| die.resolved.is_item && die.program.stat(PRICE).is_some());
    let columns: IndexSet<_> = names.chain(has_price.then_some(PRICE)).collect();
    match format {
        Format::Json => sink.put(format!("{{\"seed\": {seed}, \"rolls\": ["))?,
        Format::Csv => {
            sink.put(data::csv_header(&["entity", "roll", "level"], columns.iter().copied()))?
        }
        _ => {}
    }
    let mut separator = "";
    for (place, die) in dice.iter().enumerate() {
        let (reader, mut held) =
            (rolls::Reader::new(&die.resolved, &die.program, &die.stats), Vec::new());
        die.roll(count, session, |index, frame| {
            let roll = reader.read(index, frame);
            match format {
                Format::Json => sink.put(format!(
                    "{}\n  {}",
                    std::mem::replace(&mut separator, ","),
                    roll.json()
                ))?,
                Format::Csv => sink.put(roll.csv(&columns))?,
                _ => held.push(roll),
            }
            Ok(())
        })?;
        sink.put(if place > 0 && !held.is_empty() { "\n" } else { "" })?;
        sink.put(rolls::terminal(&held, sink.style))?;
    }
    Ok(sink.put(if format == Format::Json { "\n]}\n" } else { "" })?)
}

fn summarize(
    dice: &[Die],
    count: u64,
    format: Format,
    seed: u64,
    session: &Session,
    sink: &mut Sink,
) -> Outcome {
    let summaries: Vec<_> = dice
        .iter()
        .filter_map(|die| summary(die, count, session).transpose())
        .collect::<Outcome<_>>()?;
    Ok(sink.put(match format {
        Format::Json => spread::json(seed, &summaries),
        Format::Csv => spread::csv(&summaries),
        _ => Vec::from_iter(summaries.iter().map(|summary| spread::terminal(summary, sink.style)))
            .join("\n"),
    })?)
}

fn summary(die: &Die, count: u64, session: &Session) -> Outcome<Option<Summary>> {
    let stats: Vec<_> = die
        .stats
        .iter()
        .map(|&it| &die.program.stats[it])
        .filter(|stat| stat.levels.covers(die.level))
        .collect();
    let mut spreads = Vec::new();
    for stats in stats.chunks((VALUES_PER_PASS / count).max(1) as usize) {
        let mut columns: Vec<_> =
            stats.iter().map(|_| Vec::with_capacity(count as usize)).collect();
        let keep = |_, frame: Frame| {
            stats
                .iter()
                .zip(&mut columns)
                .for_each(|(stat, values)| values.push(frame.get(stat.value)));
            Ok(())
        };
        if !die.roll(count, session, keep)? {
            return Ok(None);
        }
        let bounds = Machine::new(die.instance.clone(), die.dice)
            .bounds(&[die.level], &Vec::from_iter(stats.iter().map(|stat| stat.value)))
            .concat();
        for ((stat, mut values), bounds) in stats.iter().zip(columns).zip(bounds) {
            spreads.push(Spread::new(&stat.name, &mut values, bounds, |value| stat.present(value)));
        }
    }
    Ok(Some(Summary { entity: die.resolved.name.into(), level: die.level, count, stats: spreads }))
}
