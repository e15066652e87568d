//! Looks for inputs under which some goals hold.
//!
//! The goals may cover millions of rows, of which few decide anything. So the search runs on a
//! sample of rows. Each answer is then tried on all rows, afresh, and the worst that fail join the
//! sample, until none does.

mod problem;
mod sample;
mod search;
mod unknown;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use itertools::izip;
use problem::Problem;
use search::Search;
use unknown::Axis;

use crate::analysis::edit::{self, NewNumber, Objections, Proven, WriteFiles, new_errors};
use crate::analysis::select::{Query, Selection, remarks};
use crate::analysis::{CheckOptions, Focus, Origin, finding, goals, verdict};
use crate::base::parallel::Workers;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Problems, Refusal};
use crate::eval::{self, Model, Target};
use crate::ir::Expr;
use crate::lint::expect::{FAULT, Goal, GoalResult};

pub use unknown::{Range, Unknown, unknowns};

/// How often the sample may grow. Real rules need a handful of rounds.
const MOST_ROUNDS: usize = 100;
/// How many more rounds a search that has failed spends on a nearer miss.
const ROUNDS_AFTER_FAILURE: usize = 4;

pub struct Task<'a> {
    pub unknowns: &'a [Unknown],
    /// With none, the goals are the files' expectations.
    pub goals: &'a [Arc<Expr>],
    /// How many sets of inputs may be tried before it gives up.
    pub budget: usize,
    /// Once this is set, it ends with the best that it has.
    pub is_interrupted: &'a AtomicBool,
}

pub struct Solution {
    /// If not, the inputs are the nearest miss.
    pub is_solved: bool,
    /// Whether the goals hold as the files stand, with no input that must move into its range.
    pub is_needless: bool,
    pub inputs: Vec<InputChange>,
    pub goals: Vec<Outcome>,
    /// The indices of some goals that were not met together, though any fewer of them were.
    pub conflict: Vec<usize>,
    /// The conflict is one `==` that the search has passed from both sides, so no range would help.
    pub is_stepped_over: bool,
    /// Whether every value that the inputs may take has been tried.
    pub has_tried_all: bool,
    pub trials: usize,
}

pub struct InputChange {
    /// As it was typed.
    pub name: String,
    pub target: Target,
    /// Whose definitions it changes, unless the name says just that.
    pub owners: Vec<String>,
    pub new: f64,
    /// Whether the search has moved it. A formula that it has not moved can stay a formula.
    is_moved: bool,
    /// Whether the answer stands with the input as it is, be that a formula.
    pub is_held: bool,
    /// Whether that is an end of its range, beyond which there may be better.
    pub is_at_an_end: bool,
}

pub struct Outcome {
    pub that: String,
    /// The entities that an expectation names, and its levels.
    pub scope: Option<String>,
    pub before: GoalResult,
    pub after: GoalResult,
}

/// What it takes to put a solution into the files.
pub struct Saving<'a> {
    pub origin: &'a Origin,
    /// The query that made the selection.
    pub query: &'a Query,
    pub write: WriteFiles<'a>,
}

pub struct Answer {
    pub solution: Solution,
    pub is_written: bool,
    /// Why a solution that meets the goals was not written.
    pub objections: Objections,
}

impl InputChange {
    pub fn is_change(&self) -> bool {
        self.target.number() != Some(self.new)
    }
}

/// A task whose names have been found, ready for the search.
pub struct Solver<'a> {
    task: &'a Task<'a>,
    problem: Problem<'a>,
}

impl<'a> Solver<'a> {
    /// What it has to remark on is worth saying before a long search.
    pub fn new(
        selection: &'a Selection,
        task: &'a Task,
        workers: Workers,
        problems: &mut Problems,
    ) -> Result<Self, Refusal> {
        let problem = Problem::new(selection, task, workers, problems)?;
        remarks::on_caveats(selection, problems);
        Ok(Self { task, problem })
    }

    /// Searches, and then saves the solution or says what new errors it would bring. The task counts
    /// as interrupted once the search is over, as nothing is left to stop.
    pub fn answer(
        &self,
        saving: Option<Saving>,
        workers: Workers,
        problems: &mut Problems,
    ) -> Answer {
        let solution = self.solve(workers);
        let is_interrupted = self.task.is_interrupted.swap(true, Relaxed);
        if is_interrupted {
            problems.note("the search was interrupted, so this is only the best so far");
        } else if !solution.is_solved && !solution.has_tried_all {
            let budget = self.task.budget;
            problems.note(format_args!(
                "the budget of {budget} trials is spent; `{}` allows more",
                self.problem.selection.terms().budget
            ));
        }
        let Selection { dice, project, .. } = self.problem.selection;
        if solution.is_solved
            && self.problem.rests_on_seed(&Vec::from_iter(solution.inputs.iter().map(|it| it.new)))
        {
            problems.note(format_args!(
                "the goals read random values, so this answer holds for seed {} and perhaps no other; `{}` tries the ends of their ranges",
                dice.seed, project.terms.draws
            ));
        }
        let (mut is_written, mut objections) = (false, Vec::new());
        match saving {
            Some(saving) if solution.is_solved && !is_interrupted => {
                match self.save(&solution, saving, workers) {
                    Ok(saved) => {
                        is_written = true;
                        for file in saved.files() {
                            problems.note(format_args!("changed {}", file.tally("number")));
                        }
                        self.remark_on_saved(&saved, workers, problems);
                    }
                    Err(why) => objections = why,
                }
            }
            Some(_) => problems.note("nothing is written"),
            None if solution.is_solved && !solution.is_needless => {
                self.remark_on_new_errors(&solution, workers, problems);
            }
            None => {}
        }
        Answer { solution, is_written, objections }
    }

    pub fn solve(&self, workers: Workers) -> Solution {
        let Self { task, problem } = self;
        workers.progress.begin("searching", task.budget);
        let mut search = Search::new(problem, task, workers.progress);
        // A formula has no one value that could be outside its range.
        let may_stay = |axis: &Axis| {
            axis.is_formula || axis.present.is_none_or(|present| axis.is_allowed(present))
        };
        let is_sound = all_hold(&problem.before) && problem.axes.iter().all(may_stay);
        let (values, after) = if is_sound {
            let present = problem.axes.iter().map(|axis| axis.present.unwrap_or(axis.start()));
            (present.collect(), problem.before.clone())
        } else {
            best_values(problem, &mut search, workers)
        };
        let (is_solved, has_tried_all) = (all_hold(&after), search.has_tried_all);
        let conflict = if is_solved { Vec::new() } else { search.conflict(&values) };

        let change = |(axis, new): (&Axis, f64)| InputChange {
            name: axis.name.clone(),
            target: axis.target.clone(),
            owners: owners(&axis.target, problem.selection.model()),
            new,
            is_moved: !is_sound && axis.present != Some(new),
            is_held: is_sound || axis.is_held,
            is_at_an_end: axis.is_an_end(new),
        };
        let stays = |(axis, &new): (&Axis, &f64)| {
            axis.target.number().or(axis.present).is_none_or(|old| old == new)
        };
        let outcome = |(goal, before, after): (&Goal, &GoalResult, _)| Outcome {
            that: goal.that.to_string(),
            scope: goal.scope.clone(),
            before: before.clone(),
            after,
        };
        Solution {
            is_solved,
            is_needless: all_hold(&problem.before) && problem.axes.iter().zip(&values).all(stays),
            inputs: problem.axes.iter().zip(values).map(change).collect(),
            goals: izip!(&problem.goals.list, &problem.before, after).map(outcome).collect(),
            is_stepped_over: matches!(conflict[..], [goal] if search.sample.has_stepped_over(goal)),
            conflict,
            has_tried_all: has_tried_all && !is_solved,
            trials: search.trials,
        }
    }

    /// Warns of each error that the files would newly have with the answer in them.
    fn remark_on_new_errors(&self, solution: &Solution, workers: Workers, problems: &mut Problems) {
        let Selection { project, dice, setup, .. } = self.problem.selection;
        let check = |changes| {
            let options = CheckOptions { dice: *dice, changes, ..CheckOptions::default() };
            project.check(&options, workers.progress)
        };
        let values = Vec::from_iter(solution.inputs.iter().map(|input| input.new));
        let findings = check(self.problem.changes_for(&values));
        if findings.iter().any(Diagnostic::is_error) {
            let old = check(setup.changes.clone());
            for error in
                finding::few_lines(project, new_errors((project, &findings), (project, &old)))
            {
                problems.warn(format_args!("with these inputs there is a new error: {error}"));
            }
        }
    }

    /// Says what else a saved answer has done.
    fn remark_on_saved(&self, saved: &Proven, workers: Workers, problems: &mut Problems) {
        let selection = self.problem.selection;
        let (project, model) = (selection.project, selection.model());
        let is_asked = |name: &String| {
            selection.is_narrowed
                && eval::find(model, name).is_some_and(|it| selection.entities.has(model, it))
        };
        match edit::moved(project, &saved.project, selection.dice, workers) {
            Some(mut names) => {
                names.retain(|name| !is_asked(name));
                let also = if selection.is_narrowed { "also " } else { "" };
                if !names.is_empty() {
                    problems.note(format_args!(
                        "that {also}moved {}",
                        words::few(&Vec::from_iter(names))
                    ));
                }
            }
            None => problems.note(
                "there is too much to tell what else that moved; `levelmod diff` can tell a part",
            ),
        }
        saved
            .new_warnings
            .iter()
            .for_each(|line| problems.warn(format_args!("the files have a new warning: {line}")));
    }

    /// Writes the solution into the files, if the goals hold there too.
    fn save(
        &self,
        solution: &Solution,
        Saving { origin, query, write }: Saving,
        workers: Workers,
    ) -> Result<Proven, Objections> {
        let project = self.problem.selection.project;
        if verdict(project, Focus::Selected(self.problem.selection), Problems::default()).has_failed
        {
            return Err(vec!["what is selected has errors".into()]);
        }
        let mut numbers = Vec::new();
        for input @ InputChange { target, new, is_moved, .. } in &solution.inputs {
            if input.is_change() && (*is_moved || target.number().is_some()) {
                numbers.push(NewNumber { target, value: *new });
            }
        }
        let proposal = edit::with_numbers(project, &numbers, origin)?;

        // Of what the caller gives, only a base that no file has can be part of a saved answer.
        let mut saved = Query { set: Vec::new(), ..query.clone() };
        saved.bases.retain(|(name, _)| {
            let target = eval::find_target(project.model(), name);
            !target
                .is_ok_and(|target| target.written.iter().any(|it| edit::is_written(project, it)))
        });
        let reason = if query.set.is_empty() && query.bases.len() == saved.bases.len() {
            String::new()
        } else {
            format!(", which have nothing of `{}` and `{}`", project.terms.set, project.terms.base)
        };
        let results = Selection::new(&proposal.project, &saved).ok().and_then(|selection| {
            let goals = goals::of(&selection, self.task.goals).ok()?;
            Some(goals::results(&selection, &goals, &selection.setup.changes, workers))
        });
        for (index, Outcome { that, before, .. }) in solution.goals.iter().enumerate() {
            let after = results.as_ref().and_then(|results| results.get(index));
            if !after.is_some_and(|after| after.holds() && !after.has_lost_a_member(before)) {
                return Err(vec![format!("`{that}` would not hold in the saved files{reason}")]);
            }
        }
        let options = CheckOptions { dice: query.dice, ..CheckOptions::default() };
        proposal.prove(project, &options, workers)?.save(write)
    }
}

fn owners(target: &Target, model: &Model) -> Vec<String> {
    let holders = target.written.iter().filter_map(|written| written.holder);
    let owners = Vec::from_iter(holders.map(|holder| model.definition_name(holder).to_owned()));
    if owners == target.given.owner.as_slice() { Vec::new() } else { owners }
}

/// An answer, or else the nearest miss, with how all rows stand under it.
fn best_values(
    problem: &Problem,
    search: &mut Search,
    workers: Workers,
) -> (Vec<f64>, Vec<GoalResult>) {
    let mut values: Vec<_> = problem.axes.iter().map(Axis::start).collect();
    let mut results = problem.results(&values, workers);
    let mut best = (values.clone(), results.clone());
    let mut failures = 0;
    for _ in 0..MOST_ROUNDS {
        if !all_hold(&results) && !search.sample.add_worst(problem, &results) && failures == 0 {
            break;
        }
        let is_polishing = all_hold(&best.1);
        if is_polishing {
            values = search.polish(&best.0, !problem.goals.list[0].is_tolerant());
        } else {
            let found = search.find(&values);
            failures += usize::from(!found.holds);
            values = if found.holds { found.values } else { search.shortened(&found.values) };
        }
        if is_polishing && values == best.0 {
            break;
        }
        results = problem.results(&values, workers);
        if all_hold(&results) || !is_polishing && miss(&results) < miss(&best.1) {
            best = (values.clone(), results.clone());
        }
        let has_given_up = failures > ROUNDS_AFTER_FAILURE && !all_hold(&best.1);
        if is_polishing && all_hold(&results) || has_given_up || search.is_interrupted() {
            break;
        }
    }
    best
}

fn all_hold(results: &[GoalResult]) -> bool {
    results.iter().all(GoalResult::holds)
}

/// Each goal counts alike, however many rows it has.
fn miss(results: &[GoalResult]) -> f64 {
    let mean =
        |it: &GoalResult| if it.rows == 0 { FAULT * FAULT } else { it.miss / it.rows as f64 };
    results.iter().map(mean).sum()
}
