//! What one command has loaded, and the diagnostics that it owes the user.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use super::args::{Input, Output};
use super::console::Sink;
use super::selection::Selection;
use super::{Console, Outcome, Stop};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Report};
use crate::eval::Model;
use crate::lint;
use crate::load::{self, Loaded, Options, Store};
use crate::render::style::Style;

const STANDARD_INPUT: &str = "<stdin>";

pub struct Session<'a> {
    pub console: &'a Console,
    output: &'a Output,
    pub source: Source,
    pub loaded: Loaded,
    /// What computing has found.
    faults: RefCell<Report>,
    /// A selected entity could not be computed.
    has_failed: Cell<bool>,
    tells_only_errors: bool,
}

/// What a command is about, which settles whose faults count.
#[derive(Clone, Copy)]
pub enum Focus<'a> {
    Everything,
    Selected(&'a Selection),
    Curve(&'a str),
}

/// All that is needed to load the same files again.
#[derive(Clone)]
pub struct Source {
    pub store: Store,
    pub paths: Vec<PathBuf>,
    pub options: Options,
}

impl Source {
    pub fn of(input: &Input, console: &Console) -> Outcome<Self> {
        let (mut store, mut paths) = (console.guard.store(), input.paths.clone());
        if paths.iter().any(|path| path.as_os_str() == "-") {
            let bytes = load::read_limited(io::stdin()).map_err(|error| {
                Stop::usage(format_args!("standard input cannot be read: {error}"), "name a file")
            })?;
            store.insert(STANDARD_INPUT.as_ref(), bytes);
            // Where the shell has given a file, this leads to it.
            store.inputs.add("/dev/stdin".as_ref());
            paths
                .iter_mut()
                .filter(|path| path.as_os_str() == "-")
                .for_each(|path| *path = STANDARD_INPUT.into());
        }
        Ok(Self {
            store,
            paths,
            options: Options { engine: input.engine, format: input.from, ..Options::default() },
        })
    }

    pub fn load(&self) -> Loaded {
        load::load(&self.store, &self.paths, self.options)
    }
}

impl<'a> Session<'a> {
    pub fn open(input: &Input, output: &'a Output, console: &'a Console) -> Outcome<Self> {
        Ok(Self::of(Source::of(input, console)?, output, console))
    }

    pub fn of(source: Source, output: &'a Output, console: &'a Console) -> Self {
        console.progress.begin("reading", 0);

        Self::with(source.load(), source, output, console)
    }

    pub fn with(loaded: Loaded, source: Source, output: &'a Output, console: &'a Console) -> Self {
        Self {
            console,
            output,
            loaded,
            source,
            faults: RefCell::default(),
            has_failed: Cell::new(false),
            tells_only_errors: false,
        }
    }

    /// For a version that is only compared with, whose warnings nobody can mend.
    pub fn telling_only_errors(self) -> Self {
        Self { tells_only_errors: true, ..self }
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.get()
    }

    pub fn note(&self, message: impl std::fmt::Display) {
        if !self.tells_only_errors {
            self.console.note(message);
        }
    }

    pub fn model(&self) -> &Model {
        &self.loaded.model
    }

    pub fn sink(&self) -> Outcome<Sink<'a>> {
        let extension = self.output.file().map(load::extension).unwrap_or_default();
        if ["xlsx", "xls", "ods", "pdf", "png", "jpg"].contains(&&*extension) {
            return Err(Stop::usage(
                format_args!("levelmod writes no `.{extension}` files"),
                "a spreadsheet opens `.csv`, and `plot` writes `.svg` and `.html`",
            ));
        }
        self.console.sink(self.output.file())
    }

    /// Records why something that was asked for has no result. With no errors, loading has said why.
    pub fn fail(&self, errors: impl IntoIterator<Item = Diagnostic>) {
        self.has_failed.set(true);
        self.faults.borrow_mut().extend(errors);
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = Diagnostic>) {
        self.faults.borrow_mut().extend(warnings);
    }

    /// A name on the command line may be missing only because its file could not be read.
    pub fn unknown_name(&self, error: impl Into<Stop>) -> Stop {
        let error = error.into();
        let Err(faulty) = self.conclude(Focus::Everything) else { return error };
        if let Stop::Usage(message, _) = error {
            self.note(format_args!("{message}, perhaps for that reason"));
        }
        faulty
    }

    /// Prints the whole result, and concludes.
    pub fn answer(&self, focus: Focus, result: impl FnOnce(Style) -> String) -> Outcome {
        let mut sink = self.sink()?;
        // What matters most comes last, to stay on the screen: an error, or else the result.
        let early = (!self.has_failed() && self.loaded.report.failures() == 0)
            .then(|| self.conclude(focus));
        sink.put(result(sink.style))?;
        sink.flush()?;
        early.unwrap_or_else(|| self.conclude(focus))?;
        Ok(sink.keep()?)
    }

    /// The diagnostics of loading and of computing, less those that the files allow.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.loaded.report.clone().finish();
        diagnostics.extend(self.faults.take().finish());
        diagnostics.retain(|diagnostic| diagnostic.is_error() || !self.tells_only_errors);
        lint::without_allowed(diagnostics, self.model(), &[])
    }

    /// Prints the diagnostics. Those of entities that were not selected cost one line.
    pub fn conclude(&self, focus: Focus) -> Outcome {
        let mut diagnostics = self.diagnostics();
        let concerns = self.concerns(focus);
        let is_aside = |it: &mut Diagnostic| {
            concerns.as_ref().is_some_and(|names| {
                !it.subjects.is_empty() && !it.subjects.iter().any(|name| names.contains(&**name))
            })
        };
        let mut aside: Vec<_> = diagnostics.extract_if(.., is_aside).collect();
        if let Some(names) = &concerns {
            let others = self
                .model()
                .subjects()
                .filter(|&subject| !names.contains(self.model().name(subject)));
            aside.extend(self.model().formula_errors(others, 200_000));
        }
        // What broke a selected entity may lie in another that it reads.
        if self.has_failed.get() && !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.extend(aside.extract_if(.., |it| it.is_error()));
        }
        let has_errors = self.console.report(&diagnostics, &self.loaded.sources);
        let places: HashSet<_> =
            aside.iter().filter(|it| it.is_error()).map(|it| it.span).collect();
        if !places.is_empty() {
            let count = words::count(places.len(), "error");
            self.note(format_args!(
                "what was not selected has {count}; `levelmod check` shows them"
            ));
        }
        if has_errors || self.has_failed.get() { Err(Stop::Faulty) } else { Ok(()) }
    }

    /// The names of all that has a part in the focus; `None` if everything has.
    fn concerns<'s>(&'s self, focus: Focus<'s>) -> Option<HashSet<&'s str>> {
        let selection = match focus {
            Focus::Selected(selection) if selection.is_narrowed => selection,
            Focus::Curve(name) => return Some([name].into()),
            _ => return None,
        };
        let (model, with) =
            (self.model(), selection.setup.with.iter().map(|with| with.name.as_str()));
        let worn = with.clone().filter_map(|name| model.find(name));
        let makers: Vec<_> = selection
            .subjects
            .iter()
            .copied()
            .chain(worn)
            .flat_map(|subject| model.makers(subject))
            .collect();
        let files = makers
            .iter()
            .filter_map(|name| self.loaded.sources.get(model.rules.entities.get(*name)?.span.file));
        Some(
            files
                .map(|file| file.name.as_str())
                .chain(makers.iter().copied())
                .chain(with)
                .collect(),
        )
    }
}
