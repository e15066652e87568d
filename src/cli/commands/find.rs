use serde_json::json;

use super::TextOrJson;
use crate::base::number::Shortest;
use crate::base::words::printable;
use crate::cli::args::{Input, Output, Select, finite};
use crate::cli::selection::Selection;
use crate::cli::session::{Focus, Session};
use crate::cli::{Console, Outcome};
use crate::diagnostic::Diagnostic;
use crate::eval::Subject;
use crate::render::data::{json_document, json_number};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The value to look for, such as an experience total
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = finite)]
    value: f64,
    /// [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    select: Select,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let session = Session::open(&args.input, &args.output, console)?;
    let selection = Selection::strict(&args.select, &session)?;
    let (subject, _, stat) = selection.cell(session.model())?;
    match search(args.value, subject, stat, &selection, &session) {
        Ok((level, sentence)) => {
            session.answer(Focus::Selected(&selection), |_| match args.output.format(args.format) {
                Some(TextOrJson::Json) => json_document(&json!({"level": level.map(json_number)})),
                _ => printable(&sentence).into_owned() + "\n",
            })
        }
        Err(errors) => {
            session.fail(errors);
            session.conclude(Focus::Selected(&selection))
        }
    }
}

/// The level, and a sentence that says it.
fn search(
    value: f64,
    subject: Subject,
    stat: usize,
    selection: &Selection,
    session: &Session,
) -> Result<(Option<f64>, String), Vec<Diagnostic>> {
    let mut machine = session.model().machine(subject, &selection.setup, selection.dice)?;
    let (program, resolved) =
        (machine.program().clone(), session.model().resolve(subject, &selection.setup));
    // An entity with no first level has no table of its own to search, but the rows that it shows.
    let is_listed = selection.levels.is_some() || resolved.levels.first.is_infinite();
    let levels = is_listed
        .then(|| resolved.rows(selection.levels.as_ref()))
        .transpose()
        .map_err(|error| vec![*error])?;

    let (found, stat) = (
        machine.highest_level(stat, value, levels.as_deref()).map_err(|error| vec![*error])?,
        &program.stats[stat],
    );
    let mut at = |level| {
        program
            .reaches(level)
            .then(|| machine.at(level).stat(stat))
            .filter(|value| value.is_finite())
            .map(Shortest)
    };
    let Some((level, here)) = found.and_then(|level| Some((level, at(level)?))) else {
        return Ok((
            None,
            format!("none: {} is above {} at every level", stat.name, Shortest(value)),
        ));
    };
    let next = at(level + 1.0)
        .map(|next| format!(", and {next} at level {}", Shortest(level + 1.0)))
        .unwrap_or_default();
    Ok((found, format!("level {}: {} is {here} there{next}", Shortest(level), stat.name)))
}
