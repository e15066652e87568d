//! The one way to an edited file: edit in memory, load everything again, and judge that.
//!
//! Saving a solution, saving from the page, mending and renaming all make a [`Proposal`]. Only one
//! that is [`Proven`] gives up its bytes, which are then written all together or not at all.

mod moved;
mod numbers;
mod placing;
mod spelling;
mod workbooks;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use crate::analysis::baseline::new_findings;
use crate::analysis::select::{Query, Selection};
use crate::analysis::{CheckOptions, Goal, GoalResult, Origin, Project, finding, goals};
use crate::base::parallel::Workers;
use crate::base::words;
use crate::diagnostic::codes::Code;
use crate::diagnostic::{Diagnostic, Edited, FileId, Severity, Span, codes};
use crate::eval::{self, Setup};
use crate::files;
use crate::ir::Keyword;

pub use moved::moved;
pub use numbers::{NewNumber, is_written, with_numbers, with_twins};
pub use placing::left_out_key;
pub use spelling::DecimalMarks;

/// One fix can bring another to light.
const MOST_ROUNDS: usize = 5;

/// A text in the place of a span.
pub type Edit = (Span, String);

/// Why some edits are not to be saved, in a sentence each.
pub type Objections = Vec<String>;

/// A project, with all that `check` finds in it.
pub type Checked<'a> = (&'a Project, &'a [Diagnostic]);

/// A door's way to write edited files: all of them, or none.
pub type WriteFiles<'a> = &'a (dyn Fn(&[EditedFile]) -> io::Result<()> + Sync);

#[derive(Clone)]
pub struct EditedFile {
    pub path: PathBuf,
    /// `None` for a new file.
    pub old: Option<Vec<u8>>,
    pub new: Vec<u8>,
    pub edits: usize,
}

/// A project with edits that exist only in memory.
pub struct Proposal {
    pub project: Project,
    /// Where the project came from before the edits, and where it comes from now.
    origins: [Origin; 2],
    files: Vec<EditedFile>,
}

pub struct Proven {
    pub project: Project,
    /// All that `check` finds in it.
    pub findings: Vec<Diagnostic>,
    /// A line for each of the first few warnings that the edits have brought.
    pub new_warnings: Vec<String>,
    files: Vec<EditedFile>,
}

impl EditedFile {
    /// "2 numbers in game.ron"
    pub fn tally(&self, noun: &str) -> String {
        format!("{} in {}", words::count(self.edits, noun), files::shown(&self.path))
    }
}

impl Proven {
    pub fn files(&self) -> &[EditedFile] {
        &self.files
    }

    pub fn save(self, write: WriteFiles) -> Result<Self, Objections> {
        write(&self.files).map_err(|error| [error.to_string()])?;
        Ok(self)
    }
}

impl Proposal {
    /// `origin` is where `project` came from.
    pub fn new(project: &Project, origin: &Origin, edits: Vec<Edit>) -> Result<Self, Objections> {
        Self::with_files(project, origin, edits, Vec::new())
    }

    /// `files` are edited already, or new.
    fn with_files(
        project: &Project,
        origin: &Origin,
        edits: Vec<Edit>,
        mut files: Vec<EditedFile>,
    ) -> Result<Self, Objections> {
        let mut by_file: BTreeMap<FileId, Vec<Edit>> = BTreeMap::new();
        for edit in edits {
            by_file.entry(edit.0.file).or_default().push(edit);
        }
        let mut origins = [origin.clone(), origin.clone()];
        for EditedFile { path, old, new, .. } in &files {
            match old {
                Some(_) => origins[1].store.edit(path, &**new),
                None => origins[1].store.add(path, &**new),
            }
        }
        for (file, mut edits) in by_file {
            let source = &project.sources()[file];
            edits.sort();
            edits.dedup();
            let Edited { old, new } =
                source.edited(&edits).map_err(|error| [finding::one_line(project, &error)])?;
            // A text that is open in an editor goes by its path.
            let path = source.path.clone().unwrap_or_else(|| source.name.clone().into());
            origins[1].store.edit(&path, &*new);
            files.push(EditedFile { path, old: Some(old), new, edits: edits.len() });
        }
        Ok(Self { project: origins[1].load(), origins, files })
    }

    /// Adds edits whose spans are in the files as they now are.
    fn then(mut self, edits: Vec<Edit>) -> Result<Self, Objections> {
        let next = Self::new(&self.project, &self.origins[1], edits)?;
        for file in next.files {
            match self.files.iter_mut().find(|earlier| earlier.path == file.path) {
                Some(earlier) => {
                    (earlier.new, earlier.edits) = (file.new, earlier.edits + file.edits)
                }
                None => self.files.push(file),
            }
        }
        let ([first, _], [_, last]) = (self.origins, next.origins);
        Ok(Self { project: next.project, origins: [first, last], files: self.files })
    }

    /// Holds it to the project `before` it: nothing may have a new error, and each expectation must
    /// still be tested on all whom it was.
    pub fn prove(
        self,
        before: &Project,
        options: &CheckOptions,
        workers: Workers,
    ) -> Result<Proven, Objections> {
        self.prove_by(new_errors, before, options, workers)
    }

    /// As [`Self::prove`], where `new_faults` tells which findings of the first the second lacks.
    pub fn prove_by(
        self,
        new_faults: fn(Checked, Checked) -> Vec<Diagnostic>,
        before: &Project,
        options: &CheckOptions,
        workers: Workers,
    ) -> Result<Proven, Objections> {
        let Self { project, origins, files } = self;
        let findings = project.check(options, workers.progress);
        let expectations = expectations([before, &project], options, workers);
        let (mut objections, mut new_warnings) = (Vec::new(), Vec::new());
        if findings.iter().any(|finding| finding.severity > Severity::Note) {
            // An expectation that could not even be computed is no worse off for failing.
            let was_faulty = |error: &Diagnostic| {
                *error.code == codes::EXPECTATION_FAILED
                    && expectations
                        .iter()
                        .any(|[old, new]| old.1.has_faults && new.0.that.span == error.span)
            };
            let old = before.check(options, workers.progress);
            let mut warnings = new_findings((&project, &findings), (before, &old));
            warnings.retain(|finding| finding.severity == Severity::Warning);
            new_warnings = finding::few_lines(&project, warnings);
            let mut faults = new_faults((&project, &findings), (before, &old));
            faults.retain(|fault| !was_faulty(fault));
            let lines = finding::few_lines(&project, faults).into_iter();
            objections.extend(lines.map(|line| format!("there would be a new fault: {line}")));
        }
        // The game's own reader is stricter than the default: Glest takes no fraction of a hit point.
        for &engine in
            before.loaded.game_engines.iter().filter(|_| origins[0].options.engine.is_none())
        {
            let [old, new] = origins.clone().map(|mut origin| {
                origin.options.engine = Some(engine);
                let project = origin.load();
                let mut report = project.loaded.report.clone();
                report.make_strict();
                (report.finish(), project)
            });
            let checked = [&new, &old].map(|(findings, project)| (project, &findings[..]));
            let mut faults = new_findings(checked[0], checked[1]);
            faults.retain(|fault| MISREAD.contains(&fault.code));
            faults.extend(new_faults(checked[0], checked[1]));
            for line in finding::few_lines(&new.1, faults) {
                let choice = format!("{} {}", before.terms.engine, engine.word());
                objections.push(format!("under `{choice}` there would be a new fault: {line}"));
            }
        }
        for [(goal, old), (_, new)] in expectations {
            if new.has_lost_a_member(&old) {
                objections
                    .push(format!("`{}` would no longer be tested on all its entities", goal.that));
            }
        }
        if objections.is_empty() {
            Ok(Proven { project, findings, new_warnings, files })
        } else {
            Err(objections)
        }
    }
}

/// The warnings for a number that a game loads, but not as it is written.
const MISREAD: [&Code; 2] = [&codes::DROPPED_MODIFIER, &codes::NEGATIVE_MULTIPLIER];

pub fn new_errors(new: Checked, old: Checked) -> Vec<Diagnostic> {
    new_findings(new, old).into_iter().filter(Diagnostic::is_error).collect()
}

/// How each expectation stands in both projects. There are none unless both have the same ones.
fn expectations(
    projects: [&Project; 2],
    options: &CheckOptions,
    workers: Workers,
) -> Vec<[(Goal, GoalResult); 2]> {
    let [old, new] = projects.map(|project| {
        let selection =
            Selection::new(project, &Query { dice: options.dice, ..Query::default() }).ok()?;
        let goals = goals::of(&selection, &[]).ok()?;
        let results = goals::results(&selection, &goals, &selection.setup.changes, workers);
        Some(Vec::from_iter(goals.list.into_iter().zip(results)))
    });
    let both = old.zip(new).filter(|(old, new)| old.len() == new.len());
    both.into_iter().flat_map(|(old, new)| old.into_iter().zip(new)).map(Into::into).collect()
}

/// Applies the fixes of those `findings` that have only one possible meaning. `None` if there are none.
pub fn mend(
    project: &Project,
    origin: &Origin,
    findings: &[Diagnostic],
    options: &CheckOptions,
    workers: Workers,
) -> Result<Option<Proven>, Objections> {
    let edits = safe_fixes(project, findings);
    if edits.is_empty() {
        return Ok(None);
    }
    let mut proposal = Proposal::new(project, origin, edits)?;
    for _ in 1..MOST_ROUNDS {
        let project = &proposal.project;
        let edits = safe_fixes(project, &project.check(options, workers.progress));
        if edits.is_empty() {
            break;
        }
        proposal = proposal.then(edits)?;
    }
    proposal.prove_by(errors_not_uncovered, project, options, workers).map(Some)
}

/// The safe edits to the files that are on the disk.
fn safe_fixes(project: &Project, findings: &[Diagnostic]) -> Vec<Edit> {
    let fixes = findings.iter().filter_map(|finding| finding.fix.clone()).filter(|it| it.safe);
    let edits = fixes.flat_map(|fix| fix.edits);
    edits.filter(|(span, _)| project.sources()[span.file].path.is_some()).collect()
}

/// An entity that did not compile has hidden its other errors, so those are not the fixes' doing.
fn errors_not_uncovered(new: Checked, old: Checked) -> Vec<Diagnostic> {
    let model = old.0.model();
    let was_broken = |name: &String| {
        eval::find(model, name)
            .is_none_or(|subject| eval::compile(model, subject, &Setup::default()).is_err())
    };
    let mut errors = new_errors(new, old);
    errors.retain(|error| error.subjects.is_empty() || !error.subjects.iter().all(was_broken));
    errors
}
