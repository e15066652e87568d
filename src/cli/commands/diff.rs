use std::io::ErrorKind;
use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};
use indexmap::IndexMap;

use crate::base::limits;
use crate::cli::args::{Input, Output, Select, keyword};
use crate::cli::selection::Selection;
use crate::cli::session::{Focus, Session, Source};
use crate::cli::{Console, Outcome, Stop};
use crate::eval::{Machine, StatTable};
use crate::ir::Engine;
use crate::load::{Backing, Revision};
use crate::render::changelog;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("old").required(true).multiple(true)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The old version's files; PATH is the new one's
    #[arg(long, group = "old", value_name = "PATH", num_args = 1..)]
    against: Vec<PathBuf>,
    /// The old version is the same paths at this git revision
    #[arg(long, group = "old", value_name = "REV")]
    against_git: Option<String>,
    /// The old version is the same files under this engine
    #[arg(long, group = "old", value_name = "ENGINE", value_parser = keyword::<Engine>())]
    against_engine: Option<Engine>,
    /// Exit with 1 if anything changed
    #[arg(long)]
    exit_code: bool,
    /// [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    select: Select,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(aliases = ["table", "text"])]
    Human,
    #[value(alias = "md")]
    Markdown,
    Json,
}

type Tables = IndexMap<String, StatTable>;

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let new = Session::open(&args.input, &args.output, console)?;
    let old = Session::of(old_source(args, &new.source, console)?, &args.output, console)
        .telling_only_errors();
    let [(old_selection, old_unknown), (new_selection, new_unknown)] =
        [&old, &new].map(|it| Selection::lenient(&args.select, it.model()));
    // What one side lacks is an addition or a removal. What both lack is a slip.
    if let Some(error) = new_unknown
        .into_iter()
        .find(|ours| old_unknown.iter().any(|theirs| theirs.message == ours.message))
    {
        return Err(new.unknown_name(error));
    }
    let (mut old_tables, mut new_tables) =
        (tables(&old_selection, &old)?, tables(&new_selection, &new)?);
    drop_phantoms(&mut old_tables, &old, &new_tables, &new);
    drop_phantoms(&mut new_tables, &new, &old_tables, &old);
    pair_lone_files([&old, &new], &mut old_tables, &new_tables);
    let changes = changelog::compare(&old_tables, &new_tables);

    if old.conclude(Focus::Selected(&old_selection)).is_err() {
        console.note("those errors are in the old version");
        new.fail([]);
    }
    new.answer(Focus::Selected(&new_selection), |style| {
        match args.output.format(args.format).unwrap_or(Format::Human) {
            Format::Human => changelog::terminal(&changes, style),
            Format::Markdown => changelog::markdown(&changes),
            Format::Json => changelog::json(&changes),
        }
    })?;
    if changes.is_empty() {
        let has_effects =
            new.model().rules.effects.values().any(|effect| effect.item.of.is_empty());
        let hint = if has_effects && args.select.with.is_empty() {
            "; an effect or upgrade counts only when `--with` names it"
        } else {
            ""
        };
        console.note(format_args!("no computed stat differs{hint}"));
    }
    if args.exit_code && !changes.is_empty() { Err(Stop::Faulty) } else { Ok(()) }
}

fn old_source(args: &Args, new: &Source, console: &Console) -> Outcome<Source> {
    let mut old = if args.against.is_empty() {
        new.clone()
    } else {
        Source::of(&Input { paths: args.against.clone(), ..args.input.clone() }, console)?
    };
    old.options.engine = args.against_engine.or(old.options.engine);
    if let Some(name) = &args.against_git {
        let help = "name a commit, a branch or a tag of the repository that holds the last PATH";
        let revision = Revision::open(name, &old.paths[old.paths.len() - 1]);
        let revision = revision
            .map_err(|error| Stop::usage(format_args!("`{name}` cannot be read: {error}"), help))?;
        // A file that the revision does not have is new, and all that it holds is added.
        old.paths.retain(|path| {
            !revision.covers(path)
                || !revision.entry(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
        });
        old.store.backing = Backing::Git(revision.into());
    }
    Ok(old)
}

fn tables(selection: &Selection, session: &Session) -> Outcome<Tables> {
    let (cells, mut tables) =
        (selection.extent(session, limits::HELD_CELLS)?.cells, IndexMap::new());
    let render = |batch: &mut Vec<_>, table: StatTable, _: &mut Machine| {
        batch.push((table.name().to_owned(), table))
    };
    selection.each_table(session, cells, render, |batch| {
        tables.extend(batch);
        Ok(())
    })?;
    Ok(tables)
}

/// Leaves out of `tables` what would only look added or removed: an entity that the other side has
/// and could not compute, and a file of curves where the other side has real entities to show.
fn drop_phantoms(tables: &mut Tables, own: &Session, other_tables: &Tables, other: &Session) {
    let (ours, theirs) = (own.model(), other.model());
    let has_entities = theirs.shown().any(|subject| !theirs.entity(subject).is_curve_file);
    tables.retain(|name, _| {
        let is_faulty_there = other.has_failed() && theirs.find(name).is_some();
        let is_curve_file =
            ours.find(name).is_some_and(|subject| ours.entity(subject).is_curve_file);
        other_tables.contains_key(name) || !(is_faulty_there || is_curve_file && has_entities)
    });
}

/// Two versions of a unit or of some curves, saved under two names, are still one entity.
fn pair_lone_files(sessions: [&Session; 2], old: &mut Tables, new: &Tables) {
    let is_named_after_file = |session: &Session, table: &StatTable| {
        session
            .model()
            .find(table.name())
            .and_then(|it| session.loaded.sources.get(session.model().span(it).file))
            .is_some_and(|source| source.stem() == table.name())
    };
    if let (Some((name, ours)), 1, 1) = (new.first(), new.len(), old.len())
        && is_named_after_file(sessions[1], ours)
        && is_named_after_file(sessions[0], &old[0])
    {
        *old = old.drain(..).map(|(_, table)| (name.clone(), table)).collect();
    }
}
