//! Tells the findings that a change brings from those that were there before it.

use std::collections::HashMap;

use crate::analysis::project::Project;
use crate::diagnostic::{Code, Diagnostic, Severity, Sources, codes};

/// How much of a line, on each side of a finding, tells it from others.
const CONTEXT_BYTES: usize = 80;

/// These name the level at which a stat passes a limit, which any tuning moves.
const CROSSINGS: [&Code; 4] =
    [&codes::PAST_CERTAINTY, &codes::INTEGER_RANGE, &codes::STAT_RANGE, &codes::SIGN_CHANGE];

/// How alike two findings must be to be the same. Lines move, so no line's number has a part.
#[derive(Clone, Copy)]
enum Likeness {
    /// The same words, about the same text.
    Text,
    Message,
    /// The same fault of the same stat, whose numbers have since been tuned.
    Stat,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    code: &'static Code,
    severity: Severity,
    subject: Option<&'a str>,
    /// What else must be equal.
    details: [&'a str; 3],
    /// As bits, so that it can be hashed.
    level: Option<u64>,
}

/// One finding as it concerns one of its subjects.
struct Case<'a> {
    finding: &'a Diagnostic,
    subject: Option<&'a str>,
    /// How many of those that it stands for have no match yet.
    unmatched: usize,
}

/// Those of `found` that the old version did not have. Each old finding excuses only one, so a
/// second copy of an old fault is new.
pub fn new_findings(
    (project, found): (&Project, &[Diagnostic]),
    (old_project, old_found): (&Project, &[Diagnostic]),
) -> Vec<Diagnostic> {
    let (mut new, mut old) = (cases(found), cases(old_found));
    for likeness in [Likeness::Text, Likeness::Message, Likeness::Stat] {
        let mut by_key: HashMap<_, Vec<&mut Case>> = HashMap::new();
        for case in old.iter_mut().rev().filter(|case| case.unmatched > 0) {
            by_key.entry(case.key(likeness, old_project.sources())).or_default().push(case);
        }
        for case in new.iter_mut().filter(|case| case.unmatched > 0) {
            let likes = by_key.get_mut(&case.key(likeness, project.sources()));
            if let Some(like) = likes.and_then(Vec::pop) {
                case.unmatched = case.unmatched.saturating_sub(std::mem::take(&mut like.unmatched));
            }
        }
    }
    new.retain(|case| case.unmatched > 0);
    let finding = |cases: &[Case]| {
        let subjects = cases.iter().filter_map(|case| case.subject.map(String::from)).collect();
        let mut finding = cases[0].finding.clone();
        finding.subjects = subjects;
        finding
    };
    new.chunk_by(|a, b| std::ptr::eq(a.finding, b.finding)).map(finding).collect()
}

fn cases(findings: &[Diagnostic]) -> Vec<Case<'_>> {
    let mut cases = Vec::new();
    for finding in findings {
        let case = |subject| Case { finding, subject, unmatched: finding.count() };
        cases.extend(finding.subjects.iter().map(|subject| case(Some(subject.as_str()))));
        if finding.subjects.is_empty() {
            cases.push(case(None));
        }
    }
    cases
}

impl<'a> Case<'a> {
    fn key(&self, likeness: Likeness, sources: &'a Sources) -> Key<'a> {
        let finding @ &Diagnostic { code, severity, span, .. } = self.finding;
        let (message, marked) = (finding.message.as_str(), sources.text(span));
        // A file of a revision has `REV:` before its path.
        let file =
            sources.get(span.file).and_then(|it| it.name.rsplit(':').next()).unwrap_or_default();
        let (details, level) = match (likeness, &finding.stat) {
            (Likeness::Text, _) => ([message, file, context(finding, sources)], None),
            (Likeness::Message, _) => ([message, "", ""], None),
            (Likeness::Stat, Some(stat)) if CROSSINGS.contains(&code) => ([stat, "", ""], None),
            (Likeness::Stat, Some(stat)) if !code.name.starts_with("expectation") => {
                ([stat, "", ""], finding.level().map(f64::to_bits))
            }
            (Likeness::Stat, _) => ([marked, file, ""], None),
        };
        Key { code, severity, subject: self.subject, details, level }
    }
}

/// What is marked, and what stands beside it on its line.
fn context<'a>(finding: &Diagnostic, sources: &'a Sources) -> &'a str {
    let Some(source) = sources.get(finding.span.file) else { return "" };
    let (text, marked) = (&source.text, finding.span.range());
    let [start, end] = [marked.start, marked.end].map(|at| text.floor_char_boundary(at));
    let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
    let to = text.floor_char_boundary(end + CONTEXT_BYTES);
    let from = text[from..start].rfind('\n').map_or(from, |at| from + at);
    let to = text[end..to].find('\n').map_or(to, |at| end + at);
    text[from..to].trim()
}
