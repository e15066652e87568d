//! Which of a project's faults concern the question that was asked.

use std::collections::HashSet;

use super::Project;
use super::select::Selection;
use crate::diagnostic::{Diagnostic, Problems};
use crate::eval::{self, Member, Model};
use crate::lint;

/// How many stats of the entities that were not selected are compiled, to count their errors.
const MOST_OTHER_STATS: usize = 200_000;

/// What a question is about.
#[derive(Clone, Copy)]
pub enum Focus<'a> {
    Everything,
    Selected(&'a Selection<'a>),
    Curve(&'a str),
}

pub struct Verdict {
    /// The findings of loading and of computing, less what the files allow.
    pub diagnostics: Vec<Diagnostic>,
    /// How many errors there are in what was not asked about.
    pub errors_elsewhere: usize,
    /// Whether that may be too large to be searched whole, and so have more.
    pub may_have_more: bool,
    pub has_failed: bool,
}

impl Verdict {
    /// Whether any error is worse than a value that cannot be computed.
    pub fn is_broken(&self) -> bool {
        self.diagnostics.iter().any(|it| it.is_error() && it.level().is_none())
    }
}

pub fn verdict(project: &Project, focus: Focus, problems: Problems) -> Verdict {
    let model = project.model();
    let mut all = project.loaded.report.clone().finish();
    all.extend(problems.found.finish());
    if project.loaded.is_without_game {
        all = lint::missing_names_as_one_note(all, model);
    }
    let mut diagnostics = lint::without_allowed(all, model, &[]);
    let (mut elsewhere, mut may_have_more) = (Vec::new(), false);
    if let Some(names) = names_in(project, focus) {
        let is_elsewhere = |it: &mut Diagnostic| is_outside(it, &names, model);
        elsewhere.extend(diagnostics.extract_if(.., is_elsewhere).filter(Diagnostic::is_error));
        let others = model.subjects().filter(|&subject| !names.contains(model.name(subject)));
        may_have_more = others.clone().map(|it| model.size(it)).sum::<usize>() > MOST_OTHER_STATS;
        elsewhere.extend(eval::formula_errors(model, others, MOST_OTHER_STATS));
    }
    // What broke a selected entity may lie in another that it reads.
    if problems.has_failed && !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.append(&mut elsewhere);
    }
    let spans: HashSet<_> = elsewhere.iter().map(|error| error.span).collect();
    let has_failed = problems.has_failed || diagnostics.iter().any(Diagnostic::is_error);
    Verdict { diagnostics, errors_elsewhere: spans.len(), may_have_more, has_failed }
}

/// Whether the finding is about others only.
pub fn is_outside(finding: &Diagnostic, names: &HashSet<&str>, model: &Model) -> bool {
    let is_here = |name: &String| {
        let matchup = || eval::matchup_named_in(model, name).map(|matchup| model.name(matchup));
        names.contains(&**name) || matchup().is_some_and(|name| names.contains(name))
    };
    !finding.subjects.is_empty() && !finding.subjects.iter().any(is_here)
}

/// The names of the definitions and files that have a part in the focus; `None` if all have.
pub fn names_in<'s>(project: &'s Project, focus: Focus<'s>) -> Option<HashSet<&'s str>> {
    let selection = match focus {
        Focus::Selected(selection) if selection.is_narrowed => selection,
        Focus::Curve(name) => return Some([name].into()),
        _ => return None,
    };
    let model = project.model();
    let mut names: HashSet<_> = selection.setup.with.iter().map(|it| it.name.as_str()).collect();
    let worn: Vec<_> = names.iter().filter_map(|name| eval::find(model, name)).collect();
    let subjects = selection.subjects().chain(worn).map(Member::Entity);
    for member in subjects.chain(selection.entities.members(model)) {
        names.extend(model.definitions_in(member));
    }
    let entities = names.iter().filter_map(|&name| model.rules.entities.get(name));
    let files: Vec<_> = entities.filter_map(|it| project.sources().get(it.span.file)).collect();
    names.extend(files.iter().map(|file| file.name.as_str()));
    Some(names)
}
