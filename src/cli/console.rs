//! Standard output, standard error and `-o`.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZero;
use std::path::Path;

use clap::ColorChoice;

use super::Outcome;
use super::guard::{Guard, Replacement};
use super::progress::Progress;
use crate::diagnostic::{Diagnostic, Severity, Sources};
use crate::output::diagnostics;
use crate::output::style::Style;

pub struct Console {
    colour: ColorChoice,
    threads: Option<u16>,
    pub progress: Progress,
    pub guard: Guard,
}

impl Console {
    pub fn new(colour: ColorChoice, threads: Option<u16>) -> Self {
        let progress = Progress::new(io::stderr().is_terminal());
        Self { colour, threads, progress, guard: Guard::default() }
    }

    pub fn threads(&self) -> usize {
        self.threads.map_or_else(
            || std::thread::available_parallelism().map_or(1, NonZero::get).min(8),
            usize::from,
        )
    }

    fn style(&self, is_terminal: bool) -> Style {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let is_welcome = is_terminal
            && variable("NO_COLOR").is_none()
            && variable("TERM").as_deref() != Some("dumb");
        let measured = || {
            terminal_size::terminal_size()
                .map(|(width, _)| width.0.into())
                .or(Some(80))
                .filter(|_| is_terminal)
        };
        Style {
            columns: variable("COLUMNS")
                .and_then(|it| it.parse().ok())
                .filter(|&columns| columns > 0)
                .or_else(measured),
            has_colour: self.colour == ColorChoice::Always
                || self.colour == ColorChoice::Auto && is_welcome,
        }
    }

    /// Where a result goes: that file, or else standard output.
    pub fn sink(&self, file: Option<&Path>) -> Outcome<Sink<'_>> {
        let (target, style) = match file {
            Some(path) => (Target::File(self.guard.replace(path)?), Style::PLAIN),
            None => {
                let is_terminal = io::stdout().is_terminal();
                (Target::Stdout(is_terminal.then_some(&self.progress)), self.style(is_terminal))
            }
        };
        Ok(Sink { writer: BufWriter::with_capacity(1 << 16, target), style })
    }

    /// Nothing can be done about a standard error that cannot be written.
    fn print(&self, text: impl FnOnce(Style) -> String) {
        let text = text(self.style(io::stderr().is_terminal()));
        _ = self.progress.aside(|| io::stderr().write_all(text.as_bytes()));
    }

    pub fn say(&self, severity: Severity, message: impl Display) {
        self.print(|style| diagnostics::heading(severity, "", &message.to_string(), style));
    }

    pub fn note(&self, message: impl Display) {
        self.say(Severity::Note, message);
    }

    pub fn help(&self, help: &str) {
        self.print(|style| diagnostics::advice(help, style));
    }

    /// Prints them, and says whether there is an error among them.
    pub fn report(&self, diagnostics: &[Diagnostic], sources: &Sources) -> bool {
        for diagnostic in diagnostics {
            self.print(|style| diagnostics::human(diagnostic, sources, style) + "\n");
        }
        diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The seed that was given, or else a fresh one, which is printed.
    pub fn seed_or_fresh(&self, seed: Option<u64>) -> u64 {
        seed.unwrap_or_else(|| {
            // JSON's readers hold 53 bits.
            let seed = rand::random::<u64>() >> 11;
            self.note(format_args!("the seed is {seed}; give `--seed` to get these numbers again"));
            seed
        })
    }
}

pub struct Sink<'a> {
    writer: BufWriter<Target<'a>>,
    pub style: Style,
}

enum Target<'a> {
    /// With the progress line, if they share a terminal.
    Stdout(Option<&'a Progress>),
    File(Replacement),
}

impl Sink<'_> {
    #[inline]
    pub fn put(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.writer.write_all(bytes.as_ref())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// A file that is not kept is left as it was.
    pub fn keep(self) -> io::Result<()> {
        match self.writer.into_inner()? {
            Target::Stdout(_) => io::stdout().flush(),
            Target::File(file) => file.keep(),
        }
    }
}

impl Write for Target<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stdout(progress) => {
                progress.iter().for_each(|progress| progress.end());
                io::stdout().write(bytes)
            }
            Self::File(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        if matches!(self, Self::Stdout(_)) { io::stdout().flush() } else { Ok(()) }
    }
}
