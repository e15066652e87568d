//! The command line. Only this prints.

mod args;
mod commands;
mod console;
mod guard;
mod help;
mod progress;
mod session;
mod stop;
mod watch;

use std::ffi::OsString;
use std::panic::resume_unwind;
use std::path::Path;
use std::process::ExitCode;
use std::thread;

use clap::{CommandFactory, FromArgMatches};
use commands::Cli;
use console::Console;
use guard::Guard;

use crate::base::limits;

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
    let arguments = Vec::from_iter(arguments.into_iter().map(Into::into));
    let run = || run_here(&arguments);
    if !cfg!(windows) {
        return run();
    }
    // There, a program's first thread has only 1 MiB of stack.
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, run) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(_) => run(),
        }
    })
}

fn run_here(arguments: &[OsString]) -> ExitCode {
    let (program, mut arguments) = (help::grouped(Cli::command()), arguments.to_vec());
    // A file that is dropped on the program comes with no command.
    let is_file = |it: &OsString| {
        program.find_subcommand(it).is_none() && it != "help" && Path::new(it).exists()
    };
    if arguments.get(1).is_some_and(is_file) {
        arguments.insert(1, "tune".into());
    }
    let matches = program.try_get_matches_from(arguments);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(message) => {
            _ = message.print();
            return ExitCode::from(if message.use_stderr() { 2 } else { 0 });
        }
    };
    let console = Console::new(cli.color, cli.threads, Guard::new(cli.command.signs()));
    ExitCode::from(console.finish(commands::run(&cli.command, &console)))
}
