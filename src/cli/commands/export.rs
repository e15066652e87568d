use std::path::Path;
use std::{fs, io};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::analysis::select::remarks;
use crate::analysis::{Focus, export};
use crate::base::words;
use crate::cli::args::{Input, Output, Select};
use crate::cli::console::Console;
use crate::cli::stop::{Outcome, Stop};
use crate::cli::watch;
use crate::diagnostic::Severity;
use crate::files;
use crate::render::export::{Request, TARGETS, TEST_VECTORS, Target};
use crate::render::reldens;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// What to write [default: by the extension of -o]
    #[arg(long, alias = "format", value_name = "FORMAT", value_parser = target())]
    to: Option<To>,
    /// Add `compute`, which gives any stat with any effects and inputs
    #[arg(long)]
    formulas: bool,
    #[command(flatten)]
    output: Output,
    /// Write nothing, and fail if the file is missing or out of date
    #[arg(long, requires = "path")]
    check: bool,
    /// Run again whenever a file changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    select: Select,
}

#[derive(Clone, Copy)]
enum To {
    Target(Target),
    /// It is written as it is computed, and so is no [`Target`].
    Reldens,
}

impl To {
    fn all() -> impl Iterator<Item = Self> {
        TARGETS.into_iter().map(Self::Target).chain([Self::Reldens])
    }

    fn name(self) -> &'static str {
        if let Self::Target(target) = self { target.name } else { "reldens" }
    }
}

fn target() -> impl TypedValueParser<Value = To> {
    PossibleValuesParser::new(To::all().map(To::name))
        .try_map(|word| To::all().find(|to| to.name() == word).ok_or("it is no such word"))
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let target = chosen_target(args, console)?;
    let file = args.output.file();
    if args.check && file.is_none() {
        return Err(Stop::usage("`--check` needs a file to check", "name it with `-o`"));
    }
    let file_name = file.map_or("Balance".into(), files::file_name);
    let name = file_name.split('.').next().unwrap_or_default();
    let has_vectors = target.name() == TEST_VECTORS.name;
    if args.formulas && !has_vectors && !matches!(target, To::Target(it) if it.has_formulas) {
        let names = words::list(TARGETS.iter().filter(|it| it.has_formulas).map(|it| it.name));
        let message = format!("`{}` cannot hold formulas", target.name());
        return Err(Stop::usage(message, format!("`--formulas` is for {names}")));
    }

    watch::run(args.watch, &args.input, &args.output, console, |session, problems| {
        let selection = session.select(&args.select.query(), problems)?;
        remarks::on_game_numbers(&selection, session.applied().0, problems);
        let (has_seed, workers) = (args.select.luck.seed.is_some(), console.workers());
        let mut bytes = Vec::new();
        if let To::Target(target) = target {
            let mut export = export::export(&selection, has_seed, workers, problems)?;
            if (args.formulas || has_vectors) && !problems.has_failed {
                let listing = export::formulas(&selection, &export, problems)?;
                if has_vectors {
                    export.vectors =
                        export::vectors(&selection, &args.select.query(), &export, &listing);
                }
                export.formulas = Some(listing);
            }
            // Reading a pipe or a device could wait for ever.
            let old = file.filter(|it| it.is_file()).and_then(|it| fs::read_to_string(it).ok());
            let request = Request {
                name,
                flags: flags(args),
                engine: args.input.engine,
                old: old.unwrap_or_default(),
            };
            bytes = target.render(&export, &request, problems)?;
        } else {
            reldens::check(&selection, false)?;
            export::check_size(&selection, problems)?;
            reldens::write(&selection, workers, &mut bytes, problems)?;
        }
        // A game must not get a part of its numbers, so any error comes first and ends it.
        session.conclude(Focus::Selected(&selection), problems)?;

        match file.map(|file| (file, staleness(file, &bytes))) {
            // An engine would compile a file again for a new date alone.
            Some((_, None)) => Ok(()),
            Some((file, Some(why))) if args.check => {
                console.say(Severity::Error, format_args!("`{}` {why}", files::shown(file)));
                Err(Stop::Faulty)
            }
            _ => {
                let mut sink = session.sink(problems)?;
                sink.put(bytes)?;
                sink.keep()
            }
        }
    })
}

fn chosen_target(args: &Args, console: &Console) -> Outcome<To> {
    let extension = args.output.extension();
    let by_extension = TARGETS.into_iter().find(|target| target.extension == Some(&extension));
    if let (Some(named), Some(other)) = (args.to, by_extension)
        && named.name() != other.name
    {
        let message =
            format!("a `.{extension}` file is for `{}`, but gets `{}`", other.name, named.name());
        console.say(Severity::Warning, message);
    }
    args.to.or(by_extension.map(To::Target)).ok_or_else(|| {
        let names = words::list(To::all().map(To::name));
        let help = format!("choose from {names}; `levelmod eval` writes JSON, CSV and workbooks");
        Stop::usage("name a target with `--to`", help)
    })
}

fn flags(Args { input, select, formulas, .. }: &Args) -> String {
    let mut flags = Vec::from_iter(select.entity.iter().map(|name| format!("--entity {name}")));
    flags.extend(select.stat.iter().map(|name| format!("--stat {name}")));
    flags.extend(select.levels.iter().map(|levels| format!("--levels {levels}")));
    flags.extend(select.spelt(input));
    flags.extend(formulas.then(|| "--formulas".into()));
    flags.join(" ")
}

/// Why the file does not hold just these bytes, and what to do about it.
fn staleness(file: &Path, fresh: &[u8]) -> Option<String> {
    let advice = "run the same command without `--check`";
    // Reading a pipe or a device could wait for ever.
    let old = if file.is_file() { fs::read(file) } else { Err(io::ErrorKind::NotFound.into()) };
    let old = match old {
        Ok(old) if old == fresh => return None,
        Ok(old) => old,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Some(format!("is missing; {advice}"));
        }
        Err(error) => return Some(format!("cannot be read: {error}")),
    };
    let (old, fresh) = (String::from_utf8_lossy(&old), String::from_utf8_lossy(fresh));
    if old.replace("\r\n", "\n") == fresh {
        return Some("differs in its line ends; give it `eol=lf` in `.gitattributes`".into());
    }
    let same = old.lines().zip(fresh.lines()).take_while(|(old, fresh)| old == fresh).count();
    Some(format!("is out of date, from line {}; {advice}", same + 1))
}
