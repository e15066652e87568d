//! A project whose numbers are changed by hand, looked at, solved for, and in the end saved.
//!
//! A change takes the place of one written number in the model, so all that is shown is just what
//! the files will give once it is saved.

mod inputs;
mod saving;

use std::sync::atomic::AtomicBool;

use indexmap::IndexMap;
pub use inputs::Input;
pub use saving::{Change, Saving};

use super::solve::{Expectations, Expected, Solution, Task, Unknown};
use super::{Focus, PictureChoice, Pictures, Query, Selection};
use crate::analysis::{CheckOptions, Finding, Origin, Project, Working};
use crate::base::parallel::Workers;
use crate::diagnostic::{Diagnostic, Problems, Refusal, fold};
use crate::eval::Subject;
use crate::ir::Expr;

/// Matchups that are not named are shown if together they have no more cells than this.
const MOST_MATCHUP_CELLS: usize = 200_000;

/// As for `solve`.
const BUDGET: usize = 100_000;

pub struct Tuner {
    origin: Origin,
    query: Query,
    project: Project,
    /// By id.
    pub inputs: IndexMap<String, Input>,
    /// The place of each input that is changed, with what is written there.
    replaced: Vec<(usize, Expr)>,
    expectations: Expectations,
    /// What keeps some numbers from being computed, as the files stand.
    pub errors: Vec<String>,
}

/// All that is shown for some values of the inputs.
#[derive(Default)]
pub struct View {
    pub pictures: Pictures,
    pub expectations: Vec<Expected>,
    pub errors: Vec<String>,
    pub remarks: Vec<String>,
}

impl Tuner {
    /// With the view of the files as they stand.
    pub fn open(origin: Origin, mut query: Query, workers: Workers) -> (Self, View) {
        let project = origin.load();
        query.has_matchups = matchup_cells(&project) <= MOST_MATCHUP_CELLS;
        let (mut inputs, mut expectations) = (IndexMap::new(), Ok(Expectations::default()));
        if let Ok(selection) = project.select(&query) {
            (inputs, expectations) = (inputs::of(&selection), Expectations::of(&selection));
        }
        let errors_of_expectations = expectations.as_ref().err().map(|it| errors_in(it, &project));
        let expectations = expectations.unwrap_or_default();
        let mut tuner = Self {
            origin,
            query,
            project,
            inputs,
            replaced: Vec::new(),
            expectations,
            errors: Vec::new(),
        };

        let mut view = tuner.view(workers);
        tuner.errors = std::mem::take(&mut view.errors);
        tuner.errors.extend(errors_of_expectations.into_iter().flatten());
        if !tuner.query.has_matchups && tuner.query.entities.is_empty() {
            view.remarks.push(
                "the matchups are too large to follow a drag; name a part of one with `--entity`"
                    .into(),
            );
        }
        (tuner, view)
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Those of `check`.
    pub fn findings(&self, workers: Workers) -> Vec<Finding> {
        let options = CheckOptions { dice: self.query.dice, ..CheckOptions::default() };
        let findings = fold(self.project.check(&options, workers.progress));
        findings.iter().map(|finding| Finding::new(finding, &self.project)).collect()
    }

    /// Gives the inputs of these ids these values, and all others what is written.
    pub fn set<'a>(&mut self, values: impl IntoIterator<Item = (&'a str, f64)>) {
        let model = &mut self.project.loaded.model;
        for (place, written) in self.replaced.drain(..).rev() {
            model.replace_formula(&self.inputs[place].slot, written);
        }
        self.add(values);
    }

    fn add<'a>(&mut self, values: impl IntoIterator<Item = (&'a str, f64)>) {
        let model = &mut self.project.loaded.model;
        for (id, value) in values {
            let span = self.inputs.get(id).map(|input| input.span);
            // Two entities can be read from one cell.
            for (place, input) in
                self.inputs.values().enumerate().filter(|(_, it)| Some(it.span) == span)
            {
                let written = model.replace_formula(&input.slot, Expr::number(value, input.span));
                self.replaced.extend(written.map(|written| (place, written)));
            }
        }
    }

    pub fn view(&self, workers: Workers) -> View {
        let problems = &mut Problems::default();
        let choice = PictureChoice { can_move_level: true, wants_heat_map: false, across: None };
        let mut view = |selection: Selection| {
            // Each has long stretches that only one thread can do, so they go side by side.
            let half = Workers { threads: workers.threads.div_ceil(2), ..workers };
            let (pictures, expectations) = workers.both(
                || selection.pictures(choice, half, problems),
                || self.expectations.standings(&selection, half),
            );
            let pictures = pictures?;
            let remarks = problems.remarks.drain(..).map(|(_, remark)| remark).collect();
            let mut errors = Vec::new();
            if problems.has_failed || self.project.loaded.report.failures() > 0 {
                let verdict =
                    self.project.verdict(Focus::Selected(&selection), std::mem::take(problems));
                errors = error_lines(verdict.diagnostics, &self.project);
            }
            Ok(View { pictures, expectations, errors, remarks })
        };
        let view = self.project.select(&self.query).and_then(&mut view);
        view.unwrap_or_else(|refusal| View {
            errors: errors_in(&refusal, &self.project),
            ..View::default()
        })
    }

    pub fn entity_named(&self, name: &str) -> Option<Subject> {
        self.project.model().find(name)
    }

    /// The working, or why there is none.
    pub fn explain(
        &self,
        subject: Subject,
        stat: &str,
        level: f64,
    ) -> Result<Working, Vec<String>> {
        let explain = |selection: Selection| {
            let entity = selection.resolve(subject);
            let stat = entity.stats.get_index_of(stat).filter(|_| entity.has_level(level));
            let stat = stat.ok_or(Refusal::unknown("there is no such value", "choose another"))?;
            Ok(self.project.explain(subject, &selection.setup, selection.dice, (stat, level))?)
        };
        self.project
            .select(&self.query)
            .and_then(explain)
            .map_err(|it| errors_in(&it, &self.project))
    }

    /// Meets the expectations, from the values that are set, and sets the answer. Each unknown is
    /// named by its id. It also says whether they then hold: the search gives a descendant with a
    /// formula of its own the same number, and a slider does not.
    pub fn solve(
        &mut self,
        unknowns: &[Unknown],
        stop: &AtomicBool,
        workers: Workers,
    ) -> Result<(Solution, bool), Vec<String>> {
        let (mut query, mut named) = (self.query.clone(), Vec::new());
        for unknown in unknowns {
            let input = self.inputs.get(&unknown.name).ok_or(vec!["an input is gone".into()])?;
            named.push(Unknown { name: input.full_name(), ..unknown.clone() });
            query.set.extend(self.overrides_of(input));
        }
        let task = Task { unknowns: &named, goals: &[], budget: BUDGET, is_interrupted: stop };
        let problems = &mut Problems::default();
        let solve =
            |selection: Selection| selection.solver(&task, problems)?.solve(workers, problems);
        let solution = self
            .project
            .select(&query)
            .and_then(solve)
            .map_err(|it| errors_in(&it, &self.project))?;
        self.add(
            unknowns
                .iter()
                .zip(&solution.inputs)
                .map(|(unknown, input)| (&*unknown.name, input.new)),
        );
        let holds = self.view(workers).expectations.iter().all(|it| it.standing.holds());
        Ok((solution, holds))
    }

    /// A name covers the descendants' own numbers too, and a slider does not. So those are held.
    fn overrides_of(&self, input: &Input) -> Vec<(String, f64)> {
        let written = self
            .project
            .model()
            .target(&input.full_name())
            .map(|target| target.written)
            .unwrap_or_default();
        let numbers: IndexMap<_, _> = written.iter().map(|it| (it.span, it.number)).collect();
        let others = self
            .inputs
            .values()
            .filter(|other| other.span != input.span && other.name() == input.name());
        others
            .filter_map(|other| Some((other.full_name(), (*numbers.get(&other.span)?)?)))
            .collect()
    }
}

fn matchup_cells(project: &Project) -> usize {
    let (model, plain) = (project.model(), Default::default());
    let cells = |matchup| {
        let rules = model.resolve(matchup, &plain);
        model.count(matchup)
            * rules.stats.len()
            * rules.levels_among(None).map_or(0, |levels| levels.len())
    };
    model.subjects().filter(|&subject| model.is_matchup(subject)).map(cells).sum()
}

/// A name may be missing only because its file could not be read, so that comes first.
fn errors_in(refusal: &Refusal, project: &Project) -> Vec<String> {
    let mut errors = project.loaded.report.clone().finish();
    match refusal {
        Refusal::Faults(faults) => {
            errors.extend(faults.iter().cloned());
            error_lines(errors, project)
        }
        Refusal::Unknown { message, .. } | Refusal::WrongCall { message, .. } => {
            error_lines(errors, project).into_iter().chain([message.clone()]).collect()
        }
    }
}

fn error_lines(mut diagnostics: Vec<Diagnostic>, project: &Project) -> Vec<String> {
    diagnostics.retain(Diagnostic::is_error);
    let line = |error: &Diagnostic| match Finding::new(error, project) {
        Finding { place, message, .. } if place.is_known() => format!("{place}: {message}"),
        Finding { message, .. } => message,
    };
    fold(diagnostics).iter().map(line).collect()
}
