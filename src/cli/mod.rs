//! The command line. Only this prints.

mod args;
mod commands;
mod console;
mod guard;
mod progress;
mod selection;
mod session;
mod watch;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::diagnostic::{Diagnostic, Severity};
use console::Console;

/// Runs the `levelmod` program with these arguments, the first of which is its own name.
///
/// It prints to standard output and standard error, and gives 0 for done, 1 for faulty input and 2
/// for a wrong call.
///
/// ```
/// let status = levelmod::run(["levelmod", "check", "rules/known/minecraft.ron"]);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let cli = match args::Cli::try_parse_from(arguments.into_iter().map(Into::into)) {
        Ok(cli) => cli,
        Err(message) => {
            _ = message.print();
            return ExitCode::from(if message.use_stderr() { 2 } else { 0 });
        }
    };
    let console = Console::new(cli.color, cli.threads);
    ExitCode::from(conclude(commands::run(&cli.command, &console), &console))
}

/// Why a command ends without success.
enum Stop {
    /// The input has errors, which have been printed.
    Faulty,
    /// The call is wrong: what is wrong, and what to do.
    Usage(String, Option<String>),
    Output(io::Error),
}

type Outcome<T = ()> = Result<T, Stop>;

impl Stop {
    fn usage(message: impl ToString, help: impl ToString) -> Self {
        Self::Usage(message.to_string(), Some(help.to_string()))
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// A name on the command line that nothing has.
impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Usage(diagnostic.message, diagnostic.help)
    }
}

/// Says what is left to say, and gives the exit status.
fn conclude(outcome: Outcome, console: &Console) -> u8 {
    match outcome {
        Ok(()) => 0,
        Err(Stop::Output(error)) => {
            console.say(Severity::Error, format_args!("the result cannot be written: {error}"));
            1
        }
        Err(Stop::Faulty) => 1,
        Err(Stop::Usage(message, help)) => {
            console.say(Severity::Error, message);
            help.into_iter().for_each(|help| console.help(&help));
            2
        }
    }
}
