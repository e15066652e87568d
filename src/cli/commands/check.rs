use std::collections::BTreeMap;

use clap::ValueEnum;

use crate::base::words;
use crate::cli::args::{Input, Luck, Output};
use crate::cli::session::Session;
use crate::cli::{Console, Outcome, Stop, watch};
use crate::diagnostic::{Diagnostic, FileId, Severity, Span, codes};
use crate::eval::Dice;
use crate::lint;
use crate::load::Loaded;
use crate::render::diagnostics;
use crate::syntax::decode;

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
    watch::run(args.watch, &args.input, &args.output, console, |session| {
        let mut mended = None;
        for _ in 0..if args.fix { MOST_ROUNDS_OF_FIXES } else { 0 } {
            if !apply_fixes(mended.as_ref().unwrap_or(&session.loaded), &args.allow, console) {
                break;
            }
            mended = Some(session.source.load());
        }
        check(args, mended.as_ref().unwrap_or(&session.loaded), session)
    })
}

pub(super) fn findings(
    loaded: &Loaded,
    dice: Dice,
    allowed: &[String],
    console: &Console,
) -> Vec<Diagnostic> {
    console.progress.begin("checking", loaded.model.subjects().count());
    lint::findings(&loaded.model, loaded.report.clone(), dice, allowed, &|| {
        console.progress.advance(1)
    })
}

fn check(args: &Args, loaded: &Loaded, session: &Session) -> Outcome {
    let findings = findings(
        loaded,
        Dice::new(args.luck.seed.unwrap_or(0), args.luck.draws),
        &args.allow,
        session.console,
    );
    let (mut sink, sources) = (session.sink()?, &loaded.sources);
    match args.output.format(args.format).unwrap_or(Format::Human) {
        Format::Json => sink.put(diagnostics::json(&findings, sources))?,
        Format::Github => findings
            .iter()
            .try_for_each(|finding| sink.put(diagnostics::github(finding, sources)))?,
        Format::Human => {
            findings.iter().try_for_each(|finding| {
                sink.put(diagnostics::human(finding, sources, sink.style) + "\n")
            })?;
            let entities = loaded.model.shown().count();
            let fixable =
                findings.iter().filter(|it| it.fix.as_ref().is_some_and(|fix| fix.safe)).count();
            let hint = if fixable > 0 && !args.fix {
                format!("; `--fix` mends {fixable}")
            } else {
                String::new()
            };
            sink.put(format!(
                "checked {}: {}{hint}\n",
                words::count(entities, "entity"),
                diagnostics::tally(&findings)
            ))?;
        }
    }
    // The findings are the result, so they are kept whatever they say.
    sink.keep()?;
    let least_fault = if args.deny_warnings { Severity::Warning } else { Severity::Error };
    if findings.iter().any(|finding| finding.severity >= least_fault) {
        Err(Stop::Faulty)
    } else {
        Ok(())
    }
}

/// Says whether any file was changed.
fn apply_fixes(loaded: &Loaded, allowed: &[String], console: &Console) -> bool {
    let mut report = loaded.report.clone();
    report.make_strict();
    let fixes = lint::without_allowed(report.finish(), &loaded.model, allowed)
        .into_iter()
        .filter_map(|it| it.fix.filter(|fix| fix.safe));
    let mut by_file: BTreeMap<FileId, Vec<(Span, String)>> = BTreeMap::new();
    fixes
        .flat_map(|fix| fix.edits)
        .for_each(|edit| by_file.entry(edit.0.file).or_default().push(edit));
    let mut has_changed = false;
    for (file, mut edits) in by_file {
        let source = &loaded.sources[file];
        let Some(path) = &source.path else { continue };
        edits.sort();
        edits.dedup();
        let (mut text, mut copied) = (String::with_capacity(source.text.len()), 0);
        for (range, replacement) in
            edits.iter().map(|(span, replacement)| (span.range(), replacement))
        {
            if let Some(kept) = source.text.get(copied..range.start) {
                text.extend([kept, replacement]);
                copied = range.end;
            }
        }
        text += &source.text[copied..];
        let [old, new] = [&source.text, &text].map(|text| decode::encode(text, source.encoding));
        if let Err(error) = console.guard.amend(path, &old, &new) {
            console.say(Severity::Warning, format_args!("a file is left unmended: {error}"));
            continue;
        }
        console.note(format_args!("made {} in {}", words::count(edits.len(), "edit"), source.name));
        has_changed = true;
    }
    has_changed
}
