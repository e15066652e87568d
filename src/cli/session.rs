//! One run of a command: its project, where its result goes, and what it owes the user.

use std::io::Write;
use std::sync::OnceLock;

use super::args::{Input, Output};
use super::console::{Console, Sink};
use super::stop::{Outcome, Stop};
use crate::analysis::select::{self, Query, Selection, remarks};
use crate::analysis::{Focus, Origin, Project, Verdict, named_files, verdict};
use crate::base::progress::Progress;
use crate::base::words;
use crate::diagnostic::{Problems, Refusal};
use crate::render::style::Style;

pub struct Session<'a> {
    pub console: &'a Console,
    pub output: &'a Output,
    pub origin: Origin,
    /// As the files have it.
    pub project: Project,
    /// Where a setting has made it necessary to read the files again, the project with that edit.
    edited: OnceLock<(Origin, Project)>,
}

impl<'a> Session<'a> {
    pub fn open(input: &Input, output: &'a Output, console: &'a Console) -> Outcome<Self> {
        Ok(Self::load(input.origin(console)?, output, console))
    }

    pub fn load(origin: Origin, output: &'a Output, console: &'a Console) -> Self {
        console.progress.begin("reading", 0);
        let project = origin.load();
        project.loaded.remarks.iter().for_each(|remark| console.note(remark));
        Self::new(origin, project, output, console)
    }

    pub fn new(origin: Origin, project: Project, output: &'a Output, console: &'a Console) -> Self {
        Self { console, output, project, origin, edited: OnceLock::new() }
    }

    /// The project with those of the query's settings that shape the rules, and the rest of the query.
    pub fn apply(&self, query: &Query) -> Outcome<(&Project, Query)> {
        let mut query = query.clone();
        if let Some(origin) = select::with_edits(&self.project, &self.origin, &mut query)? {
            self.edited.get_or_init(|| (origin.clone(), origin.load()));
        }
        Ok((self.applied().1, query))
    }

    /// The project that was selected from, and where it came from.
    pub fn applied(&self) -> (&Origin, &Project) {
        self.edited
            .get()
            .map_or((&self.origin, &self.project), |(origin, project)| (origin, project))
    }

    /// Runs a command's body, and says why if its question is refused.
    pub fn run(&self, body: impl FnOnce(&mut Problems) -> Outcome) -> Outcome {
        let mut problems = Problems::default();
        let outcome = body(&mut problems);
        self.say_remarks(&mut problems);
        match outcome {
            Err(Stop::Refused(Refusal::Faults(errors))) => {
                problems.fail(errors);
                self.conclude(Focus::Everything, &mut problems)
            }
            // A name may be missing only because its file could not be read.
            Err(Stop::Refused(Refusal::Unknown { message, help })) => {
                let concluded = self.conclude(Focus::Everything, &mut problems);
                concluded.inspect_err(|_| {
                    self.console.note(format_args!("{message}, perhaps for that reason"))
                })?;
                Err(Stop::usage(message, help))
            }
            outcome => outcome,
        }
    }

    /// Selects at least one entity.
    pub fn select(&self, query: &Query, problems: &mut Problems) -> Outcome<Selection<'_>> {
        let (project, query) = self.apply(query)?;
        let selection = Selection::new(project, &query)?;
        if selection.subjects().len() == 0 {
            let help = "it needs an entity or a curve; a Reldens monsters' input is run by `levelmod reldens`, and an upgrade needs its faction";
            return Err(
                Refusal::unknown("there is nothing to evaluate in these files", help).into()
            );
        }
        remarks::on_idle_options(&selection, problems);
        Ok(selection)
    }

    /// Where to write the result. It must be [finished](Self::finish), or kept.
    pub fn sink(&self, problems: &mut Problems) -> Outcome<Sink<'a>> {
        self.say_remarks(problems);
        let extension = self.output.extension();
        if ["xlsx", "xls", "ods", "pdf", "png", "jpg"].contains(&&*extension) {
            return Err(Stop::usage(
                format_args!("this cannot be written as a `.{extension}` file"),
                "`eval` writes `.xlsx` and `.csv`, and `plot` writes `.svg` and `.html`",
            ));
        }
        self.open_output()
    }

    /// Where to write a workbook, which is nothing to show on a terminal.
    pub fn workbook_sink(&self, problems: &mut Problems) -> Outcome<Sink<'a>> {
        self.say_remarks(problems);
        if self.output.extension() != "xlsx" {
            return Err(Stop::usage("a workbook needs a file", "name one, as in `-o stats.xlsx`"));
        }
        self.open_output()
    }

    fn open_output(&self) -> Outcome<Sink<'a>> {
        let Some(file) = self.output.file() else { return Ok(self.console.standard_output()) };
        named_files::mark_if_named(&self.project, file, &self.origin.store);
        self.console.file(file, self.output.force)
    }

    /// Refuses an output that cannot be written, for a command that is about to change other files.
    pub fn check_output(&self, problems: &mut Problems) -> Outcome {
        // A pipe can be opened only once.
        if self.output.file().is_some_and(|path| path.is_file() || !path.exists()) {
            self.sink(problems)?;
        }
        Ok(())
    }

    /// Concludes, and keeps what was written if all went well.
    pub fn finish(&self, mut sink: Sink, focus: Focus, problems: &mut Problems) -> Outcome {
        sink.flush()?;
        self.conclude(focus, problems)?;
        sink.keep()
    }

    /// Prints a whole result, and concludes.
    pub fn answer(
        &self,
        focus: Focus,
        problems: &mut Problems,
        result: impl FnOnce(Style) -> String,
    ) -> Outcome {
        let mut sink = self.sink(problems)?;
        // What matters most comes last, to stay on the screen: an error, or else the result.
        if problems.has_failed || self.applied().1.loaded.report.failures() > 0 {
            sink.put(result(sink.style))?;
            return self.finish(sink, focus, problems);
        }
        let concluded = self.conclude(focus, problems);
        sink.put(result(sink.style))?;
        sink.flush()?;
        concluded?;
        sink.keep()
    }

    /// Prints a result that faults in the focus may leave wholly out.
    pub fn answer_unless_refused<T>(
        &self,
        focus: Focus,
        problems: &mut Problems,
        answer: Result<T, Refusal>,
        result: impl FnOnce(T, Style) -> String,
    ) -> Outcome {
        match answer {
            Ok(answer) => self.answer(focus, problems, |style| result(answer, style)),
            Err(Refusal::Faults(errors)) => {
                problems.fail(errors);
                self.conclude(focus, problems)
            }
            Err(refusal) => Err(refusal.into()),
        }
    }

    /// Prints the diagnostics, and fails if any is an error. Those outside the focus cost one line.
    pub fn conclude(&self, focus: Focus, problems: &mut Problems) -> Outcome {
        self.say_remarks(problems);
        let Verdict { diagnostics, errors_elsewhere, may_have_more, has_failed } =
            verdict(self.applied().1, focus, std::mem::take(problems));
        self.console.report(diagnostics, self.applied().1.sources());
        if errors_elsewhere > 0 {
            let errors = words::count(errors_elsewhere, "error");
            let at_least = if may_have_more { "at least " } else { "" };
            self.console.note(format_args!(
                "what was not selected has {at_least}{errors}; `levelmod check` shows them"
            ));
        }
        if has_failed { Err(Stop::Faulty) } else { Ok(()) }
    }

    pub fn say_remarks(&self, problems: &mut Problems) {
        for (severity, remark) in problems.remarks.drain(..) {
            self.console.say(severity, remark);
        }
    }
}
