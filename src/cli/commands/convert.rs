use crate::base::words;
use crate::cli::args::{Input, Output, keyword};
use crate::cli::session::{Focus, Session};
use crate::cli::{Console, Outcome, Stop};
use crate::emit::{self, Spelling, Unwritable};
use crate::ir::Keyword;
use crate::load;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// [default: by the extension of -o, or else ron]
    #[arg(long, value_parser = keyword::<Spelling>())]
    to: Option<Spelling>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let session = Session::open(&args.input, &args.output, console)?;
    let (model, rules) = (session.model(), &session.model().rules);
    // A file that lacked what is at fault would pass for the whole.
    session.warn(model.formula_errors(model.subjects(), usize::MAX));
    session.conclude(Focus::Everything)?;
    if [
        rules.entities.len(),
        rules.effects.len(),
        rules.grids.len(),
        rules.lookups.len(),
        rules.inputs.len(),
        rules.functions.len(),
    ] == [0; 6]
    {
        let help =
            "Reldens' monsters' experience is a search and not a rule; `levelmod reldens` runs it";
        return Err(Stop::usage("there are no rules to convert in these files", help));
    }
    for &file in &session.loaded.procedures {
        console.note(format_args!(
            "{} is left out: it is a search and not a rule",
            session.loaded.sources[file].name
        ));
    }
    let spelling = args
        .to
        .or_else(|| Spelling::from_word(&load::extension(args.output.file()?)))
        .unwrap_or(Spelling::Ron);
    let text = emit::rule_file(model, spelling).map_err(refuse)?;
    let mut sink = session.sink()?;
    sink.put(text)?;
    Ok(sink.keep()?)
}

fn refuse(Unwritable { text, character }: Unwritable) -> Stop {
    let (text, code) = (words::printable(&text), u32::from(character));
    Stop::usage(
        format_args!("XML cannot hold the character U+{code:04X} in `{text}`"),
        "remove that character, or convert with `--to ron`",
    )
}
