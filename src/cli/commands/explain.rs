use crate::analysis::Focus;
use crate::cli::args::{Input, Output, Select, TextOrJson, finite};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::Outcome;
use crate::render::{explanation, json};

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
    let format = args.output.format(args.format, TextOrJson::Human, console);
    let session = Session::open(&args.input, &args.output, console)?;
    session.run(|problems| {
        let selection = session.select(&args.select.query(), problems)?;
        let (focus, working) = (Focus::Selected(&selection), selection.explain(args.level));
        session.answer_unless_refused(focus, problems, working, |working, style| match format {
            TextOrJson::Human => explanation::terminal(&working, style),
            TextOrJson::Json => json::document(&working),
        })
    })
}
