use super::TextOrJson;
use crate::api::Explanation;
use crate::base::number::Shortest;
use crate::cli::args::{Input, Output, Select, finite};
use crate::cli::selection::Selection;
use crate::cli::session::{Focus, Session};
use crate::cli::{Console, Outcome, Stop};
use crate::render::explanation::{self, Cell};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The level; an item has one of its own
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = finite)]
    level: Option<f64>,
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
    let (subject, resolved, stat) = selection.cell(session.model())?;
    let its_levels = || format!("the levels of `{}` are {}", resolved.name, resolved.levels);
    let level = match (args.level, resolved.rows(selection.levels.as_ref()).as_deref()) {
        (Some(level), _) | (None, Ok(&[level])) if resolved.has_level(level) => level + 0.0,
        (Some(level), _) => {
            return Err(session.unknown_name(Stop::usage(
                format_args!("there is no level {}", Shortest(level)),
                its_levels(),
            )));
        }
        (None, _) => return Err(Stop::usage("name one level with `--level`", its_levels())),
    };
    let cell = Cell { entity: resolved.name, stat: resolved.stats.keys()[stat], level };
    match Explanation::new(
        &session.loaded,
        subject,
        &selection.setup,
        selection.dice,
        cell.stat,
        level,
    ) {
        Ok(working) => session.answer(Focus::Selected(&selection), |style| {
            match args.output.format(args.format) {
                Some(TextOrJson::Json) => explanation::json(&cell, &working),
                _ => explanation::terminal(&cell, &working, style),
            }
        }),
        Err(errors) => {
            session.fail(errors);
            session.conclude(Focus::Selected(&selection))
        }
    }
}
