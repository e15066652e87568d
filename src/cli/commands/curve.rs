use crate::analysis::Focus;
use crate::analysis::curve::{self, At, Key};
use crate::cli::args::{Input, Output, TextOrJson, finite};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::Outcome;
use crate::ir::{LevelList, LevelRange};
use crate::render::{json, readings};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The curve, 2-D table or config function
    #[arg(long)]
    name: String,
    /// Where to read it: a number or a word X, X:Y for a 2-D table, or a range such as 1..10, whose ends default to 0 and 10 [default: at its points]
    #[arg(long, value_name = "X[:Y],...", value_delimiter = ',', allow_hyphen_values = true, value_parser = points)]
    at: Vec<Points>,
    /// Read the config function, where a curve has the same name
    #[arg(long)]
    config: bool,
    /// What to write [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
}

/// Named, so that clap does not take it for one value each.
type Points = Vec<At>;

fn points(text: &str) -> Result<Points, String> {
    if text.contains("..") {
        let xs = text.parse::<LevelList>()?.expand(LevelRange::new(0.0, 10.0)).unwrap_or_default();
        if xs.is_empty() {
            return Err("give the range both its ends, as in `-10..-5`".into());
        }
        return Ok(xs.into_iter().map(|x| At { x: Key::Number(x), y: None }).collect());
    }
    let key = |text: &str| finite(text).map_or_else(|_| Key::Word(text.into()), Key::Number);
    match text.split_once(':') {
        Some((x, y)) => Ok(vec![At { x: key(x), y: Some(key(y)) }]),
        None => Ok(vec![At { x: key(text), y: None }]),
    }
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, TextOrJson::Human, console);
    let session = Session::open(&args.input, &args.output, console)?;
    session.run(|problems| {
        let reading =
            curve::read(&session.project, &args.name, &args.at.concat(), args.config, problems);
        let focus = Focus::Curve(&args.name);
        session.answer_unless_refused(focus, problems, reading, |reading, style| match format {
            TextOrJson::Human => readings::curve(&reading, style),
            TextOrJson::Json => json::document(&reading),
        })
    })
}
