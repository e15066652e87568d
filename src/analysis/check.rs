//! What is wrong with a project, perhaps after mending it or compared with an older version.

use std::collections::HashSet;

use super::baseline::new_findings;
use super::edit::{self, WriteFiles};
use super::select::{Query, Selection, remarks};
use super::{CheckOptions, Finding, Focus, Origin, Project, verdict};
use crate::base::parallel::Workers;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Problems, Refusal, fold};

pub struct Request<'a> {
    pub options: CheckOptions,
    /// All is checked with its effects and numbers. Only the findings about what it selects are kept.
    pub query: &'a Query,
    /// An older version, whose findings are left out.
    pub old: Option<&'a Project>,
    /// To save the safe fixes: where the project came from, and how to write.
    pub fix: Option<(&'a Origin, WriteFiles<'a>)>,
}

pub struct Answer {
    /// The project as it was saved. If there is one, the findings are about it.
    pub mended: Option<Project>,
    pub has_failed_to_mend: bool,
    pub findings: Vec<Diagnostic>,
    /// How many findings are left out because the older version had them too.
    pub older: usize,
    /// How many are left out because they are about something else.
    pub unselected: usize,
}

pub fn run(
    project: &Project,
    Request { mut options, query, old, fix }: Request,
    workers: Workers,
    problems: &mut Problems,
) -> Result<Answer, Refusal> {
    let selection = Selection::new(project, query)?;
    remarks::on_idle_options(&selection, problems);
    (options.dice, options.with) = (query.dice, query.with.clone());
    options.changes = selection.setup.changes.clone();
    let mut findings = project.check(&options, workers.progress);
    let (mut mended, mut has_failed_to_mend) = (None, false);
    if let Some((origin, write)) = fix {
        let proven = edit::mend(project, origin, &findings, &options, workers).transpose();
        match proven.map(|proven| proven?.save(write)) {
            Some(Ok(saved)) => {
                for file in saved.files() {
                    problems.note(format_args!("made {}", file.tally("edit")));
                }
                (mended, findings) = (Some(saved.project), saved.findings);
            }
            Some(Err(objections)) => {
                has_failed_to_mend = true;
                for why in objections {
                    problems.warn(format_args!("the files are left unmended: {why}"));
                }
            }
            None => {}
        }
    }
    let count = |findings: &[Diagnostic]| findings.iter().map(Diagnostic::count).sum::<usize>();
    let (found, is_selected) = (count(&findings), concerns(&selection, query));
    let others = Vec::from_iter(findings.extract_if(.., |it| !is_selected(it)));
    if let errors @ 1.. = others.iter().filter(|it| it.is_error()).count() {
        problems.note(format_args!("what was not selected has {}", words::count(errors, "error")));
    }
    let all = count(&findings);
    if let Some(old) = old {
        let new = (mended.as_ref().unwrap_or(project), &*findings);
        findings = new_findings(new, (old, &old.check(&options, workers.progress)));
    }
    Ok(Answer {
        mended,
        has_failed_to_mend,
        older: all - count(&findings),
        unselected: found - all,
        findings,
    })
}

/// Whether a finding is about the selection. An error in one stat may spoil any other, so it always is.
fn concerns<'a>(selection: &'a Selection, query: &'a Query) -> impl Fn(&Diagnostic) -> bool + 'a {
    let names = verdict::names_in(selection.project, Focus::Selected(selection));
    let (mut stats, mut levels) = (HashSet::new(), HashSet::new());
    for subject in
        selection.subjects().filter(|_| !query.stats.is_empty() || query.levels.is_some())
    {
        let entity = selection.resolve(subject);
        stats.extend(
            selection.stats_of(&entity).into_iter().flatten().map(|it| entity.stats.keys()[it]),
        );
        levels.extend(selection.levels_of(subject).into_iter().map(f64::to_bits));
    }
    move |finding| {
        let has_stat =
            query.stats.is_empty() || finding.stat.as_ref().is_none_or(|it| stats.contains(&**it));
        let has_level = query.levels.is_none()
            || finding.level().is_none()
            || finding.levels.iter().any(|level| levels.contains(&level.to_bits()));
        names.as_ref().is_none_or(|names| !verdict::is_outside(finding, names, selection.model()))
            && (finding.is_error() || has_stat && has_level)
    }
}

/// The findings with the changes and the effects of a selection, if there is one, folded for a page to list.
pub fn folded(project: &Project, selection: Option<&Selection>, workers: Workers) -> Vec<Finding> {
    let options = selection.map_or_else(CheckOptions::default, |it| CheckOptions {
        dice: it.dice,
        with: it.setup.with.clone(),
        changes: it.setup.changes.clone(),
        is_without_game: project.loaded.is_without_game,
        ..CheckOptions::default()
    });
    let findings = fold(project.check(&options, workers.progress));
    findings.iter().map(|finding| Finding::new(finding, project)).collect()
}
