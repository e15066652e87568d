//! `--watch`: runs a command again whenever something that it read changes.

mod changes;
mod followed;

use std::io::{self, IsTerminal, Write};

use super::args::{Input, Output};
use super::console::Console;
use super::session::Session;
use super::stop::{Outcome, Stop};
use crate::diagnostic::Problems;
pub use changes::Changes;

/// Runs `command` once, or with `is_watching` for ever.
pub fn run(
    is_watching: bool,
    input: &Input,
    output: &Output,
    console: &Console,
    command: impl Fn(&Session, &mut Problems) -> Outcome,
) -> Outcome {
    let command = |session: &Session| session.run(|problems| command(session, problems));
    if !is_watching {
        return command(&Session::open(input, output, console)?);
    }
    if input.reads_standard_input() {
        return Err(Stop::usage("standard input cannot be watched", "name a file"));
    }
    let mut changes = Changes::new(output.file());
    loop {
        if io::stdout().is_terminal() {
            write!(io::stdout(), "\x1b[H\x1b[2J").and_then(|()| io::stdout().flush())?;
        }
        console.guard.forget_inputs();
        let session = Session::open(input, output, console)?;
        changes.follow(&session.project.loaded.paths)?;
        console.finish(command(&session));
        if console.has_lost_reader() {
            return Ok(());
        }
        console.progress.end();
        console.note("watching for changes; Ctrl-C ends it");
        changes.wait();
    }
}
