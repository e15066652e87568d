use clap::ValueEnum;

use crate::analysis::check::{self, Answer, Request};
use crate::analysis::{CheckOptions, Finding, Project};
use crate::base::words;
use crate::cli::args::{Input, Output, Select, at_revision};
use crate::cli::console::{Console, Sink};
use crate::cli::stop::{Outcome, Stop};
use crate::cli::watch;
use crate::diagnostic::{Diagnostic, Severity, codes, fold};
use crate::render::diagnostics::{self, sarif};
use crate::render::json;

#[derive(clap::Args)]
#[command(mut_arg("with", |with| with.help("Also check these upgrades, items and effects together, and test the expectations with them")))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// What to write [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<Format>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out the warnings and notes with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code)]
    allow: Vec<String>,
    /// Report, and fail on, only what the same paths did not have at this git revision
    #[arg(long, value_name = "REV")]
    against_git: Option<String>,
    /// Mend the mistakes that have only one possible meaning, and change nothing else
    #[arg(long)]
    fix: bool,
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
    Json,
    Github,
    Sarif,
}

fn code(name: &str) -> Result<String, String> {
    codes::find(name)
        .map(|code| code.name.into())
        .ok_or_else(|| words::suggest(name, codes::all().map(|code| code.name)))
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Human, console);
    // What needs the game is still checked, as far as it can be.
    let input = Input { without_game: false, ..args.input.clone() };
    watch::run(args.watch, &input, &args.output, console, |session, problems| {
        let old = args.against_git.as_ref().map(|name| at_revision(session.origin.clone(), name));
        let old = old.transpose()?.map(|origin| origin.load());
        session.check_output(problems)?;
        let write = |files: &[_]| console.guard.amend_all(files);
        // A fix is for the files as they are, not as a setting has edited them.
        let query = args.select.query();
        let (project, query) =
            if args.fix { (&session.project, query) } else { session.apply(&query)? };
        let request = Request {
            options: CheckOptions {
                allowed: args.allow.clone(),
                is_without_game: args.input.without_game,
                ..CheckOptions::default()
            },
            query: &query,
            old: old.as_ref(),
            fix: args.fix.then_some((&session.origin, &write)),
        };
        let Answer { mended, has_failed_to_mend, findings: found, older, unselected } =
            check::run(project, request, console.workers(), problems)?;

        let project = mended.as_ref().unwrap_or(project);
        let mut sink = session.sink(problems)?;
        print(&found, project, query.dice.seed, format, &mut sink)?;
        if let Format::Human = format {
            sink.put(summary(&found, project, args, [older, unselected]))?;
        }
        // The findings are the result, so they are kept whatever they say.
        sink.keep()?;
        let least_fault = if args.deny_warnings { Severity::Warning } else { Severity::Error };
        let has_failed = has_failed_to_mend || found.iter().any(|it| it.severity >= least_fault);
        if has_failed { Err(Stop::Faulty) } else { Ok(()) }
    })
}

fn print(
    found: &[Diagnostic],
    project: &Project,
    seed: u64,
    format: Format,
    sink: &mut Sink,
) -> Outcome {
    let placed = |diagnostic| Finding::new(diagnostic, project);
    match format {
        Format::Human => {
            for diagnostic in &fold(found.into()) {
                sink.put(diagnostics::human(diagnostic, project.sources(), sink.style) + "\n")?;
            }
        }
        Format::Json => {
            let mut list = json::List::open(sink, seed, "diagnostics")?;
            for diagnostic in found {
                list.push(sink, &placed(diagnostic))?;
            }
            list.close(sink)?;
        }
        Format::Github => {
            for diagnostic in fold(found.into()) {
                sink.put(diagnostics::github(&Finding::new(&diagnostic, project)))?;
            }
        }
        Format::Sarif => {
            let findings = Vec::from_iter(found.iter().map(placed));
            sink.put(json::document(&sarif::log(&findings)))?;
        }
    }
    Ok(())
}

/// The two counts are of findings that are left out.
fn summary(
    found: &[Diagnostic],
    project: &Project,
    args: &Args,
    [older, unselected]: [usize; 2],
) -> String {
    let model = project.model();
    let mut text = format!("checked {}", words::count(model.shown().count(), "entity"));
    if let Some((count, level)) = crate::analysis::partly_checked(model) {
        text += &format!(" ({count} only up to level {level})");
    }
    let combinations =
        model.subjects().filter_map(|it| model.matchup(it)).map(|it| it.combinations);
    if let count @ 1.. = combinations.fold(0, usize::saturating_add) {
        text += &format!(" and {}", words::count(count, "combination"));
    }
    if !args.select.with.is_empty() {
        text += &format!(" with {}", words::list(args.select.with.iter().map(|with| &with.name)));
    }
    text += &match found {
        [] if older > 0 => ": nothing new".into(),
        [] if unselected > 0 => ": nothing in the selection".into(),
        _ => format!(": {}", diagnostics::tally(found)),
    };
    for (count, kind) in [(older, "older finding"), (unselected, "other finding")] {
        if count > 0 {
            text += &format!(" ({} left out)", words::count(count, kind));
        }
    }
    let fixable = found.iter().filter(|it| it.fix.as_ref().is_some_and(|fix| fix.safe)).count();
    if fixable > 0 && !args.fix {
        text += &format!("; `--fix` mends {fixable}");
    }
    text + "\n"
}
