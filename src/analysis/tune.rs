//! A project whose numbers are changed by hand, looked at, solved for, and in the end saved.
//!
//! A change is for the place where one number is written, so all that is shown is just what the
//! files will give once it is saved.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::chart::{self, PictureChoice, Pictures};
use super::edit::{self, DecimalMarks, NewNumber, Objections, Proven};
use super::select::{Query, Selection, remarks};
use super::solve::{Range, Solution, Solver, Task, Unknown};
use super::{
    CheckOptions, Finding, Focus, Location, Origin, Project, Working, cell_formulas, check,
    explain, finding, goals, places, sensitivity, verdict,
};
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::diagnostic::{Diagnostic, Problems, Refusal, fold};
use crate::eval::{self, DefinitionId, Given, GivenKind, Number, Place, Subject, Target};
use crate::lint::expect::{Goal, GoalResult, Goals};

/// Matchups that are not named are shown if together they have no more cells than this.
const MOST_MATCHUP_CELLS: usize = 200_000;

/// How many of a workbook's constants get a slider at once. The rest get one when a value is clicked.
const MOST_CONSTANTS: usize = 100;

/// As for `solve`.
const BUDGET: usize = 100_000;

/// A copy shares the project, and so can do long work while the original follows a drag.
#[derive(Clone)]
pub struct Tuner {
    origin: Origin,
    query: Query,
    project: Arc<Project>,
    /// By id.
    pub inputs: Arc<IndexMap<String, Input>>,
    /// The numbers within formulas, lists and curves that have been asked for, by id.
    numbers: IndexMap<String, Input>,
    expectations: Arc<Goals>,
}

#[derive(Clone)]
pub struct Input {
    /// Just the one definition.
    pub target: Target,
    /// What people call it, after its owner.
    pub name: String,
    pub location: Location,
    /// `None` for a formula.
    pub value: Option<f64>,
    /// What is written, unless that is a plain number.
    pub formula: Option<String>,
    /// The decimal mark of the file or the column in which it is written.
    pub decimal_mark: char,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Change {
    pub id: String,
    /// What people call it.
    #[serde(default)]
    pub name: String,
    /// What the input was when it was first changed.
    pub old: Option<f64>,
    pub new: f64,
}

/// All that is shown for some values of the inputs.
#[derive(Default)]
pub struct View {
    pub pictures: Pictures,
    pub expectations: Vec<(Goal, GoalResult)>,
    pub errors: Vec<String>,
    /// Whether any error is worse than a value that cannot be computed.
    pub is_broken: bool,
    pub remarks: Vec<String>,
}

impl Tuner {
    /// With the view of the files as they stand.
    pub fn open(origin: Origin, mut query: Query, workers: Workers) -> (Self, View) {
        let project = origin.load();
        query.has_matchups = matchup_cells(&project) <= MOST_MATCHUP_CELLS;
        let (mut inputs, mut expectations) = (constants_of(&project), Ok(Goals::default()));
        let numbers = inputs.split_off(inputs.len().min(MOST_CONSTANTS));
        let mut problems = Problems::default();
        project.loaded.remarks.iter().for_each(|remark| problems.note(remark));
        if let Ok(selection) = Selection::new(&project, &query) {
            inputs.extend(inputs_of(&selection));
            expectations = goals::of(&selection, &[]).map_err(Refusal::from);
            remarks::on_game_numbers(&selection, &origin, &mut problems);
        }
        let errors_of_expectations = expectations.as_ref().err().map(|it| errors_in(it, &project));
        let expectations = expectations.unwrap_or_default().into();
        let (project, inputs) = (project.into(), inputs.into());
        let tuner = Self { origin, query, project, inputs, numbers, expectations };

        let mut view = tuner.view(workers);
        if let Some(errors) = errors_of_expectations {
            view.errors = view.errors.into_iter().chain(errors).unique().collect();
            view.is_broken = true;
        }
        view.remarks.extend(problems.remarks.into_iter().map(|(_, remark)| remark));
        if !tuner.query.has_matchups && tuner.query.entities.is_empty() {
            view.remarks.push(format!(
                "the matchups are too large to follow a drag; name a part of one with `{}`",
                tuner.project.terms.entity
            ));
        }
        (tuner, view)
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn findings(&self, workers: Workers) -> Vec<Finding> {
        let selection = Selection::new(&self.project, &self.query).ok();
        check::folded(&self.project, selection.as_ref(), workers)
    }

    /// Gives the inputs of these ids these values, and all others what is written.
    pub fn set<'a>(&mut self, values: impl IntoIterator<Item = (&'a str, f64)>) {
        let values = Vec::from_iter(values);
        self.find_numbers(values.iter().map(|&(id, _)| id));
        let changed = values.into_iter().filter_map(|(id, value)| Some((self.target(id)?, value)));
        self.query.changed = changed.collect();
    }

    fn target(&self, id: &str) -> Option<Target> {
        Some(edit::with_twins(&self.project, self.input(id)?.target.clone()))
    }

    /// An input, or a number that has been [found](Self::find_numbers).
    pub fn input(&self, id: &str) -> Option<&Input> {
        self.inputs.get(id).or_else(|| self.numbers.get(id))
    }

    pub fn find_numbers<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        let ids = HashSet::<_>::from_iter(ids.filter(|id| self.input(id).is_none()));
        if !ids.is_empty() {
            self.numbers.extend(numbers_of(&self.project, |id, _| ids.contains(id)));
        }
    }

    /// The ids of the inputs and the other numbers that move a value.
    pub fn behind(&mut self, subject: Subject, stat: &str, level: f64) -> Vec<String> {
        let places = Selection::new(&self.project, &self.query).ok().and_then(|selection| {
            let stat = selection.resolve(subject).stats.get_index_of(stat)?;
            sensitivity::places_behind(&selection, (subject, stat, level)).ok()
        });
        let places = places.unwrap_or_default();
        self.numbers.extend(numbers_of(&self.project, |_, place| places.contains(&place)));
        let all = self.inputs.iter().chain(&self.numbers);
        let behind = all.filter(|(_, input)| places.contains(&input.target.written[0].place));
        let once = behind.unique_by(|(id, input)| match input.target.written[0] {
            written if written.is_part => Ok(written.span),
            _ => Err(*id),
        });
        once.map(|(id, _)| id.clone()).collect()
    }

    pub fn view(&self, workers: Workers) -> View {
        let problems = &mut Problems::default();
        let choice = PictureChoice { can_move_level: true, wants_heat_map: false, across: None };
        let mut view = |selection: Selection| {
            let has_other_levels = self.query.changed.iter().any(|(it, _)| it.is_level_end);
            let own_goals = has_other_levels.then(|| goals::of(&selection, &[])).transpose()?;
            let goals = own_goals.as_ref().unwrap_or(&self.expectations);
            // Each has long stretches that only one thread can do, so they go side by side.
            let half = Workers { threads: workers.threads.div_ceil(2), ..workers };
            let (pictures, expectations) = workers.both(
                || chart::pictures(&selection, choice, half, problems),
                || goals::results(&selection, goals, &selection.setup.changes, half),
            );
            let pictures = pictures?;
            for result in expectations.iter().filter(|result| result.is_broken) {
                problems.fail(result.errors.clone().finish());
            }
            let expectations = goals.list.iter().cloned().zip(expectations).collect();
            let remarks = problems.remarks.drain(..).map(|(_, remark)| remark).collect();
            let (mut errors, mut is_broken) = (Vec::new(), false);
            if problems.has_failed || self.project.loaded.report.failures() > 0 {
                let verdict =
                    verdict(&self.project, Focus::Selected(&selection), std::mem::take(problems));
                is_broken = verdict.is_broken();
                errors = error_lines(verdict.diagnostics, &self.project);
            }
            Ok(View { pictures, expectations, errors, is_broken, remarks })
        };
        let view = Selection::new(&self.project, &self.query).and_then(&mut view);
        view.unwrap_or_else(|refusal| View {
            errors: errors_in(&refusal, &self.project),
            is_broken: true,
            ..View::default()
        })
    }

    pub fn entity_named(&self, name: &str) -> Option<Subject> {
        eval::find(self.project.model(), name)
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
            let Selection { project, setup, dice, .. } = &selection;
            Ok(explain::working(project, subject, setup, *dice, (stat, level))?)
        };
        Selection::new(&self.project, &self.query)
            .and_then(explain)
            .map_err(|it| errors_in(&it, &self.project))
    }

    /// Meets the expectations, from the values that are set. `ranges` are by id.
    pub fn solve(
        &mut self,
        ranges: &[(String, Range)],
        stop: &AtomicBool,
        workers: Workers,
    ) -> Result<Solution, Vec<String>> {
        self.find_numbers(ranges.iter().map(|(id, _)| &**id));
        let mut unknowns = Vec::new();
        for (id, range) in ranges {
            let target = self.target(id).ok_or(["an input is gone".into()])?;
            unknowns.push(Unknown { name: target.to_string(), target, range: *range });
        }
        let task = Task { unknowns: &unknowns, goals: &[], budget: BUDGET, is_interrupted: stop };
        let solve = |selection: Selection| {
            Ok(Solver::new(&selection, &task, workers, &mut Problems::default())?.solve(workers))
        };
        Selection::new(&self.project, &self.query)
            .and_then(solve)
            .map_err(|it| errors_in(&it, &self.project))
    }

    /// The files with all the changes in them. An input that has been edited in its file since it
    /// was changed here is not overwritten.
    pub fn save(&mut self, changes: &[Change], workers: Workers) -> Result<Proven, Objections> {
        self.set(changes.iter().map(|change| (&*change.id, change.new)));
        // What cannot be read cannot be judged either, whether or not that is new.
        let View { errors, is_broken, .. } = self.view(workers);
        if let Some(error) = errors.first().filter(|_| is_broken) {
            return Err(vec![format!("the files would have an error, at {error}")]);
        }
        let (mut targets, mut clashes) = (Vec::new(), Vec::new());
        for Change { id, old, new, .. } in changes {
            let Some(Input { target, value, location, .. }) = self.input(id) else {
                clashes.push("the files no longer have one of the changed inputs".into());
                continue;
            };
            if *value == *old {
                targets.extend(self.target(id).map(|target| (target, *new)));
            } else if *value != Some(*new) {
                let now = value.map_or("a formula".into(), |value| Shortest(value).to_string());
                clashes.push(format!("`{target}` was changed to {now} at {location}"));
            }
        }
        if !clashes.is_empty() {
            return Err(clashes);
        }
        let numbers = targets.iter().map(|(target, value)| NewNumber { target, value: *value });
        let proposal = edit::with_numbers(&self.project, &Vec::from_iter(numbers), &self.origin)?;
        let options = CheckOptions { dice: self.query.dice, ..CheckOptions::default() };
        proposal.prove(&self.project, &options, workers)
    }

    /// Whose values differ in the saved files.
    pub fn moved_in(&self, saved: &Proven, workers: Workers) -> Vec<String> {
        edit::moved(&self.project, &saved.project, self.query.dice, workers)
            .into_iter()
            .flatten()
            .collect()
    }
}

fn matchup_cells(project: &Project) -> usize {
    let (model, plain) = (project.model(), Default::default());
    let cells = |matchup| {
        let rules = eval::resolve(model, matchup, &plain);
        let rows = rules.levels_among(None).map_or(0, |levels| levels.len());
        model.count(matchup).saturating_mul(rules.stats.len() * rows)
    };
    model
        .subjects()
        .filter(|&subject| model.is_matchup(subject))
        .map(cells)
        .fold(0, usize::saturating_add)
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
    fold(diagnostics).iter().map(|error| finding::one_line(project, error)).unique().collect()
}

/// By an id that stays the same when the files are edited. Those with no part in the selection are
/// left out.
fn inputs_of(selection: &Selection) -> IndexMap<String, Input> {
    let (project, model) = (selection.project, selection.model());
    let wanted = verdict::names_in(project, Focus::Selected(selection));
    let (mut inputs, mut marks) = (IndexMap::new(), DecimalMarks::default());
    for (name, kind, written) in eval::all_written(model) {
        let owner = written.holder.map(|holder| model.definition_name(holder));
        let is_wanted = wanted.as_ref().zip(owner).is_none_or(|(all, owner)| all.contains(owner));
        let is_stat = kind == GivenKind::Stat;
        let span = match edit::left_out_key(project, &written) {
            _ if !is_wanted || is_stat && written.number.is_none() => continue,
            Some(key) => key.object,
            None if project.is_computed(written.span) => continue,
            None if edit::is_written(project, &written) => written.span,
            None => continue,
        };
        let Some(location) = Location::of(span, project.sources()) else { continue };
        let is_effect = matches!(written.holder, Some(DefinitionId::Effect(_)));
        let formula = model.definitions_of(written.holder).0.get(name).filter(|_| !is_stat);
        let given = Given { name: name.into(), kind, owner: owner.map(String::from) };
        let is_level_end = !is_stat && model.is_level_end(name);
        let input = Input {
            target: Target {
                given,
                written: vec![written],
                inherited: None,
                specificity: 0,
                is_level_end,
            },
            name: name.into(),
            location,
            value: written.number,
            formula: formula.and_then(|formula| formula.item.unless_number()),
            decimal_mark: marks.of(&written, project.sources()),
        };
        inputs.insert(format!("{:?}", (is_effect, owner, is_stat, name)), input);
    }
    inputs
}

/// The numbers outside any table that a workbook's formulas read, by their cells.
fn constants_of(project: &Project) -> IndexMap<String, Input> {
    let mut inputs = IndexMap::new();
    let constants = cell_formulas::constants_behind(project, &|_| true);
    for constant in constants.into_iter().filter(|it| it.is_outside_tables()) {
        let written = constant.written[0];
        let Some(location) = Location::of(written.span, project.sources()) else { continue };
        let numbers = [Number { written, part_of: "" }];
        let target = Target::of_numbers(project.model(), constant.name(), &numbers);
        let (id, value) = (location.to_string(), written.number);
        let name = constant.label.unwrap_or(constant.cell);
        inputs
            .insert(id, Input { target, name, location, value, formula: None, decimal_mark: '.' });
    }
    inputs
}

/// The numbers within formulas, lists and curves that are wanted, by their ids or their places. An
/// id counts the numbers of one stat, input or curve, and so outlasts an edit to any other.
fn numbers_of(project: &Project, is_wanted: impl Fn(&str, Place) -> bool) -> Vec<(String, Input)> {
    let (model, sources) = (project.model(), project.sources());
    let (mut found, mut counts, mut marks) = (Vec::new(), HashMap::new(), DecimalMarks::default());
    eval::each_number(model, |number @ Number { written, part_of }| {
        if !written.is_part {
            return;
        }
        let count = *counts.entry((written.holder, part_of)).and_modify(|it| *it += 1).or_insert(1);
        let is_effect = matches!(written.holder, Some(DefinitionId::Effect(_)));
        let owner = written.holder.map(|holder| model.definition_name(holder));
        let id = format!("{:?}", (is_effect, owner, part_of, count));
        if is_wanted(&id, written.place)
            && places::has_digits(sources, &written)
            && let Some(location) = Location::of(written.span, sources)
        {
            let (name, decimal_mark) =
                (places::label(&number, project), marks.of(&written, sources));
            let target = Target::of_numbers(model, name.clone(), &[number]);
            found.push((
                id,
                Input {
                    target,
                    name,
                    location,
                    value: written.number,
                    formula: None,
                    decimal_mark,
                },
            ));
        }
    });
    found
}
