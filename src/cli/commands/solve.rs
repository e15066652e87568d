use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::analysis::Focus;
use crate::analysis::select::Selection;
use crate::analysis::solve::{self, Answer, Range, Saving, Solver, Task};
use crate::cli::args::{Input, Output, Select, TextOrJson, finite, formula, named};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::{Outcome, Stop};
use crate::ir::Expr;
use crate::render::solution;

#[derive(clap::Args)]
#[command(mut_arg("stat", |stat| stat.hide(true)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// An input to find, its range, and the step that it keeps to if any
    #[arg(long = "for", required = true, value_name = "[ENTITY.]INPUT=LOW..HIGH[:STEP]", value_parser = unknown)]
    unknowns: Vec<(String, Range)>,
    /// What must hold for the selected entities and levels [default: the files' expectations]
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, value_parser = goal)]
    that: Vec<Arc<Expr>>,
    /// Put the numbers into the files, if the goals hold there and nothing else breaks
    #[arg(long)]
    write: bool,
    /// How many sets of inputs to try before giving up
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// What to write [default: by the extension of -o, or else human]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    select: Select,
}

fn unknown(text: &str) -> Result<(String, Range), String> {
    const EXAMPLE: &str =
        "INPUT=LOW..HIGH, such as growth=1..1.2, or might=5..30:1 for whole numbers";
    let (name, range) = named(text, EXAMPLE)?;
    let (range, step) =
        range.split_once(':').map_or((range, None), |(range, step)| (range, Some(step)));
    let ends = range.split_once("..").filter(|(low, high)| !low.is_empty() && !high.is_empty());
    let (low, high) = ends.ok_or(format!("write it as {EXAMPLE}"))?;
    let (low, high, step) = (finite(low)?, finite(high)?, step.map(finite).transpose()?);
    match step {
        _ if low > high => Err(format!("`{range}` runs backwards")),
        _ if !(high - low).is_finite() => Err("this range is too wide to search".into()),
        Some(step) if step <= 0.0 || !((high - low) / step).is_finite() => {
            Err("the step must be a number above 0".into())
        }
        _ => Ok((name, Range { low, high, step })),
    }
}

fn goal(text: &str) -> Result<Arc<Expr>, String> {
    let goal = formula(text)?;
    if goal.is_arithmetic() {
        Err("this is a number; compare it, as in `hp >= 100`".into())
    } else {
        Ok(goal)
    }
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    let format = args.output.format(args.format, TextOrJson::Human, console);
    let session = Session::open(&args.input, &args.output, console)?;
    session.run(|problems| {
        let (query, workers) = (args.select.query(), console.workers());
        // What is read with an edit in it must not be saved.
        let (project, query) =
            if args.write { (&session.project, query) } else { session.apply(&query)? };
        let selection = Selection::new(project, &query)?;
        session.check_output(problems)?;
        let interruption = on_interrupt();
        let (unknowns, budget) =
            (&solve::unknowns(&selection, &args.unknowns)?, args.budget as usize);
        let task = Task { unknowns, goals: &args.that, budget, is_interrupted: &interruption };
        let solver = Solver::new(&selection, &task, workers, problems)?;
        session.say_remarks(problems);
        let write = |files: &[_]| {
            // Ctrl-C must not end the program between two files.
            interruption.store(false, Relaxed);
            let written = console.guard.amend_all(files);
            interruption.store(true, Relaxed);
            written
        };
        let saving = Saving { origin: &session.origin, query: &query, write: &write };
        let Answer { solution: found, is_written, objections } =
            solver.answer(args.write.then_some(saving), workers, problems);
        session.answer(Focus::Selected(&selection), problems, |style| match format {
            TextOrJson::Human => solution::terminal(&found, &objections, style),
            TextOrJson::Json => {
                solution::json(selection.dice.seed, &found, is_written, &objections)
            }
        })?;
        if found.is_solved && is_written == args.write { Ok(()) } else { Err(Stop::Faulty) }
    })
}

/// A flag that Ctrl-C sets. Once it is set, Ctrl-C ends the program as usual.
fn on_interrupt() -> Arc<AtomicBool> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    // Without a handler, Ctrl-C still ends the program.
    _ = flag::register_conditional_default(SIGINT, is_interrupted.clone());
    _ = flag::register(SIGINT, is_interrupted.clone());
    is_interrupted
}
