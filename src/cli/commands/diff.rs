use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};

use crate::analysis::diff::{Review, Versions};
use crate::analysis::{Focus, Origin};
use crate::base::limits;
use crate::cli::args::{Input, Output, Select, at_revision, finite, keyword};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::{Outcome, Stop};
use crate::cli::watch;
use crate::diagnostic::{Diagnostic, Problems, Refusal};
use crate::ir::Engine;
use crate::render::changelog::ChangelogBuilder;
use crate::render::json;

/// In percent. A changelog that has larger changes leaves the smaller ones out.
const USUAL_THRESHOLD: f64 = 1.0;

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
    /// A stat that changes by fewer percent at every level counts as unchanged
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    threshold: Option<f64>,
    /// Tell every cause and every entity, with nothing folded or left out
    #[arg(long)]
    all: bool,
    /// Exit with 1 if anything changed
    #[arg(long)]
    exit_code: bool,
    /// What to write [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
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

fn percent(text: &str) -> Result<f64, String> {
    let percent = finite(text.trim().trim_end_matches('%'))?;
    if percent < 0.0 {
        Err("write it without a sign; it holds both ways".into())
    } else {
        Ok(percent)
    }
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Human, console);
    let has_old_files = !args.against.is_empty() || args.against_git.is_some();
    let has_old_side = has_old_files || args.against_engine.is_some();
    watch::run(args.watch, &args.input, &args.output, console, |session, problems| {
        let old = has_old_side.then(|| old_origin(args, session)).transpose()?;
        let old = old.map(|origin| origin.load());
        let (new, query) = session.apply(&args.select.query())?;
        let versions = match &old {
            Some(old) if has_old_files => Versions::Files { old, new },
            Some(old) => Versions::Engines { old, new },
            None => Versions::Settings { old: &session.project, new },
        };
        let review = Review::new(versions, query, args.threshold, problems)?;
        let has_changes = match format {
            Format::Json => list_changes(&review, session, problems)?,
            _ => print_changelog(&review, (args, format), session, problems)?,
        };
        if !has_changes {
            let by =
                args.threshold.map(|percent| format!(" by {percent}% or more")).unwrap_or_default();
            console.note(format_args!("no computed stat differs{by}"));
        }
        if args.exit_code && has_changes { Err(Stop::Faulty) } else { Ok(()) }
    })
}

/// Gives whether anything has changed.
fn list_changes(review: &Review, session: &Session, problems: &mut Problems) -> Outcome<bool> {
    let mut sink = session.sink(problems)?;
    let mut list = json::List::open(&mut sink, review.new_version().dice.seed, "changes")?;
    let mut next_key = Some("changes_with_effects");
    let conclusion = review.run(session.console.workers(), problems, |difference| -> Outcome {
        if let Some(key) = next_key.take_if(|_| difference.with.is_some()) {
            list.then(&mut sink, key)?;
        }
        Ok(difference.by_stat().flatten().try_for_each(|change| list.push(&mut sink, &change))?)
    })?;
    if let Some(key) = next_key {
        list.then(&mut sink, key)?;
    }
    for (key, causes) in [("causes", conclusion.causes), ("other_changes", conclusion.attributes)] {
        list.then(&mut sink, key)?;
        causes.iter().try_for_each(|cause| list.push(&mut sink, cause))?;
    }
    list.close(&mut sink)?;
    report_old_errors(review, conclusion.old_errors, session.console);
    session.finish(sink, Focus::Selected(review.new_version()), problems)?;
    Ok(conclusion.has_changes)
}

/// Gives whether anything has changed.
fn print_changelog(
    review: &Review,
    (args, format): (&Args, Format),
    session: &Session,
    problems: &mut Problems,
) -> Outcome<bool> {
    let threshold = args.threshold.unwrap_or(USUAL_THRESHOLD);
    let mut builder =
        if args.all { ChangelogBuilder::full() } else { ChangelogBuilder::short(threshold) };
    let conclusion = review.run(session.console.workers(), problems, |difference| {
        builder.add(&difference);
        if builder.bytes > limits::CHANGELOG_BYTES {
            let help = "select less, or write JSON, which is streamed";
            return Err(Refusal::past_limit(limits::CHANGELOG_BYTES, "bytes in a changelog", help));
        }
        Ok(())
    })?;
    let changelog = builder.finish(&conclusion);
    report_old_errors(review, conclusion.old_errors, session.console);
    session.answer(Focus::Selected(review.new_version()), problems, |style| match format {
        Format::Markdown => changelog.markdown(),
        _ => changelog.terminal(style),
    })?;
    Ok(conclusion.has_changes)
}

fn report_old_errors(review: &Review, errors: Option<Vec<Diagnostic>>, console: &Console) {
    if let Some(errors) = errors {
        console.report(errors, review.old_version().project.sources());
        console.note("those errors are in the old version");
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
