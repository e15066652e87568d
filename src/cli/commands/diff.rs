use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};

use crate::analysis::{Comparison, Focus, Origin};
use crate::base::limits;
use crate::cli::args::{Input, Output, Select, at_revision, keyword};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::{Outcome, Stop};
use crate::diagnostic::{Diagnostic, Problems};
use crate::ir::Engine;
use crate::render::changelog::Changelog;
use crate::render::json;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("old").required(true).multiple(true).arg("set")))]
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

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Human, console);
    let session = Session::open(&args.input, &args.output, console)?;
    let has_old_files =
        !args.against.is_empty() || args.against_git.is_some() || args.against_engine.is_some();
    let old =
        has_old_files.then(|| old_origin(args, &session)).transpose()?.map(|origin| origin.load());
    session.run(|problems| {
        let (new, query) = (&session.project, args.select.query());
        let comparison = match &old {
            Some(old) => Comparison::new(old, new, &query)?,
            None => Comparison::of_settings(new, &query)?,
        };
        comparison.new.remark_on_idle_options(problems);
        let has_changes = match format {
            Format::Json => list_changes(&comparison, &session, problems)?,
            _ => print_changelog(&comparison, format, &session, problems)?,
        };
        if !has_changes {
            let has_unused_effects = args.select.with.is_empty()
                && session.project.model().optional_effects().next().is_some();
            let hint = "; an effect or upgrade counts only when `--with` names it";
            console.note(format_args!(
                "no computed stat differs{}",
                if has_unused_effects { hint } else { "" }
            ));
        }
        if args.exit_code && has_changes { Err(Stop::Faulty) } else { Ok(()) }
    })
}

/// Says whether there are any.
fn list_changes(
    comparison: &Comparison,
    session: &Session,
    problems: &mut Problems,
) -> Outcome<bool> {
    let (mut sink, mut old_problems, mut has_changes) =
        (session.sink(problems)?, Problems::default(), false);
    let mut list = json::List::open(&mut sink, "changes")?;
    comparison.each_difference(
        session.console.workers(),
        [&mut old_problems, problems],
        |difference| -> Outcome {
            has_changes = true;
            Ok(difference
                .by_stat()
                .flatten()
                .try_for_each(|change| list.push(&mut sink, &change))?)
        },
    )?;
    list.close(&mut sink)?;
    report_old_errors(comparison, old_problems, session.console, problems);
    session.finish(sink, Focus::Selected(&comparison.new), problems)?;
    Ok(has_changes)
}

/// Says whether there are any changes.
fn print_changelog(
    comparison: &Comparison,
    format: Format,
    session: &Session,
    problems: &mut Problems,
) -> Outcome<bool> {
    let (mut changelog, mut old_problems, mut has_changes) =
        (Changelog::default(), Problems::default(), false);
    comparison.each_difference(
        session.console.workers(),
        [&mut old_problems, problems],
        |difference| {
            has_changes = true;
            changelog.add(&difference);
            if changelog.bytes > limits::CHANGELOG_BYTES {
                let message = format!(
                    "that is past the limit of {} bytes in a changelog",
                    limits::CHANGELOG_BYTES
                );
                return Err(Stop::usage(message, "select less, or write JSON, which is streamed"));
            }
            Ok(())
        },
    )?;
    report_old_errors(comparison, old_problems, session.console, problems);
    session.answer(Focus::Selected(&comparison.new), problems, |style| match format {
        Format::Markdown => changelog.markdown(),
        _ => changelog.terminal(style),
    })?;
    Ok(has_changes)
}

/// Nobody can mend the old version's warnings, but its errors leave the comparison short.
fn report_old_errors(
    comparison: &Comparison,
    old_problems: Problems,
    console: &Console,
    problems: &mut Problems,
) {
    let project = comparison.old.project;
    if std::ptr::eq(project, comparison.new.project) {
        if old_problems.has_failed {
            problems.fail(old_problems.found.finish());
        }
        return;
    }
    let mut verdict = project.verdict(Focus::Selected(&comparison.old), old_problems);
    if verdict.has_failed {
        verdict.diagnostics.retain(Diagnostic::is_error);
        console.report(verdict.diagnostics, project.sources());
        console.note("those errors are in the old version");
        problems.fail([]);
    }
}

fn old_origin(args: &Args, new: &Session) -> Outcome<Origin> {
    let mut old = if args.against.is_empty() {
        new.origin.clone()
    } else {
        Input { paths: args.against.clone(), ..args.input.clone() }.origin(new.console)?
    };
    old.options.engine = args.against_engine.or(old.options.engine);
    match &args.against_git {
        Some(revision) => at_revision(old, revision),
        None => Ok(old),
    }
}
