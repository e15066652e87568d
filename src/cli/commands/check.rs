use clap::ValueEnum;
use indexmap::IndexMap;

use crate::analysis::{Finding, Mended, Project};
use crate::base::words;
use crate::cli::args::{Input, Luck, Output};
use crate::cli::console::Console;
use crate::cli::console::Sink;
use crate::cli::stop::{Outcome, Stop};
use crate::cli::watch;
use crate::diagnostic::{Diagnostic, Severity, codes, fold};
use crate::render::{diagnostics, json};

/// One fix can bring another to light.
const MOST_ROUNDS_OF_FIXES: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    luck: Luck,
    /// [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<Format>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out the warnings and notes with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code)]
    allow: Vec<String>,
    /// Mend the faults that have only one possible meaning, and change nothing else
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    output: Output,
    /// Run again whenever an input changes
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
    Github,
}

fn code(name: &str) -> Result<String, String> {
    codes::find(name)
        .map(|code| code.name.into())
        .ok_or_else(|| words::suggest(name, codes::all().map(|code| code.name)))
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, Format::Human, console);
    watch::run(args.watch, &args.input, &args.output, console, |session, problems| {
        let check =
            |project: &Project| project.check(args.luck.dice(), &args.allow, &console.progress);
        let (mut found, mut mended) = (check(&session.project), None);
        let mut edits = IndexMap::new();
        for _ in 0..if args.fix { MOST_ROUNDS_OF_FIXES } else { 0 } {
            let mut files = mended.as_ref().unwrap_or(&session.project).mend(&found);
            files.retain(|file| save(file, console));
            if files.is_empty() {
                break;
            }
            for file in files {
                *edits.entry(file.path.display().to_string()).or_default() += file.edits;
            }
            found = check(mended.insert(session.origin.load()));
        }
        for (path, count) in edits {
            console.note(format_args!("made {} in {path}", words::count(count, "edit")));
        }
        let project = mended.as_ref().unwrap_or(&session.project);
        let mut sink = session.sink(problems)?;
        match format {
            Format::Human => print_for_people(&found, project, args.fix, &mut sink)?,
            Format::Json => {
                let mut list = json::List::open(&mut sink, "diagnostics")?;
                for diagnostic in &found {
                    list.push(&mut sink, &Finding::new(diagnostic, project))?;
                }
                list.close(&mut sink)?;
            }
            Format::Github => {
                for diagnostic in &fold(found.clone()) {
                    sink.put(diagnostics::github(&Finding::new(diagnostic, project)))?;
                }
            }
        }
        // The findings are the result, so they are kept whatever they say.
        sink.keep()?;
        let least_fault = if args.deny_warnings { Severity::Warning } else { Severity::Error };
        if found.iter().any(|it| it.severity >= least_fault) { Err(Stop::Faulty) } else { Ok(()) }
    })
}

fn print_for_people(
    found: &[Diagnostic],
    project: &Project,
    has_fixed: bool,
    sink: &mut Sink,
) -> Outcome {
    for diagnostic in &fold(found.into()) {
        sink.put(diagnostics::human(diagnostic, project.sources(), sink.style) + "\n")?;
    }
    let model = project.model();
    let mut entities = words::count(model.shown().count(), "entity");
    let combinations =
        model.subjects().filter_map(|it| model.matchup(it)).map(|it| it.combinations);
    if let count @ 1.. = combinations.sum() {
        entities += &format!(" and {}", words::count(count, "combination"));
    }
    sink.put(format!("checked {entities}: {}", diagnostics::tally(found)))?;
    let fixable = found.iter().filter(|it| it.fix.as_ref().is_some_and(|fix| fix.safe)).count();
    if fixable > 0 && !has_fixed {
        sink.put(format!("; `--fix` mends {fixable}"))?;
    }
    Ok(sink.put("\n")?)
}

fn save(Mended { path, old, new, .. }: &Mended, console: &Console) -> bool {
    let saved = console.guard.amend(path, old, new);
    if let Err(error) = &saved {
        console.say(Severity::Warning, format_args!("a file is left unmended: {error}"));
    }
    saved.is_ok()
}
