//! Folds findings into few messages, so that one mistake does not fill the screen.

use std::collections::HashMap;

use indexmap::IndexMap;
use indexmap::map::Entry;
use itertools::Itertools;

use super::{Code, Diagnostic, Kind, Severity, codes};
use crate::base::{limits, words};

/// The notes that guess at a slip, from the kind that sound tables get least often.
const SUSPICIONS: [&Code; 7] = [
    &codes::BROKEN_PATTERN,
    &codes::PASTED_ROWS,
    &codes::SEAM_JUMP,
    &codes::DEAD_LEVEL,
    &codes::ODD_ENTRY,
    &codes::FAR_FROM_PEERS,
    &codes::STAT_FALLS,
];

/// Makes one diagnostic, with a count, of the findings that have one cause and one severity, and of
/// those past [`limits::DIAGNOSTICS`] of a kind. The first that was found speaks for the others, and
/// keeps its position in the list. Suspicions come last, and of those the likeliest first.
pub fn fold(findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut findings = Vec::from_iter(findings.into_iter().enumerate());
    findings.sort_by_key(|(_, finding)| finding.order);
    let mut grouping = Grouping::default();
    let mut groups: Vec<Group> = Vec::new();
    for (index, finding) in findings {
        match groups.get_mut(grouping.assign(&finding)) {
            Some(group) => group.absorb(finding),
            None => groups.push(Group { index, first: finding, repeats: 0 }),
        }
    }
    groups.sort_by_key(|group| (group.unlikelihood(), group.index));
    groups.into_iter().map(Group::with_count).collect()
}

/// Makes one finding of those that say the same of one location, such as a typo in a template that
/// each of its heirs has met.
pub fn merge_equal(findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut merged: IndexMap<_, Diagnostic> = IndexMap::new();
    for finding in findings {
        match merged.entry((finding.kind(), finding.span, finding.message.clone())) {
            Entry::Occupied(mut first) => {
                let first = first.get_mut();
                first.subjects.extend(finding.subjects);
                first.left_out += finding.left_out;
                first.levels.add(&finding.levels);
            }
            Entry::Vacant(entry) => _ = entry.insert(finding),
        }
    }
    merged.into_values().collect()
}

/// Settles which findings are told together.
#[derive(Clone, Debug, Default)]
pub(super) struct Grouping {
    count: usize,
    by_cause: HashMap<(&'static Code, Severity, String), usize>,
    /// How many groups each kind has, and the last of them.
    by_kind: HashMap<Kind, (usize, usize)>,
}

impl Grouping {
    /// The number of the finding's group. Groups are numbered from 0 as they are begun.
    pub fn assign(&mut self, finding: &Diagnostic) -> usize {
        let cause = finding.cause.clone().map(|cause| (finding.code, finding.severity, cause));
        if let Some(&group) = cause.as_ref().and_then(|cause| self.by_cause.get(cause)) {
            return group;
        }
        let (groups, last) = self.by_kind.entry(finding.kind()).or_default();
        if *groups == limits::DIAGNOSTICS {
            return *last;
        }
        *groups += 1;
        *last = self.count;
        self.count += 1;
        if let Some(cause) = cause {
            self.by_cause.insert(cause, *last);
        }
        *last
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn has_cause(&self, code: &'static Code, cause: &str) -> bool {
        let has = |severity| self.by_cause.contains_key(&(code, severity, cause.into()));
        [Severity::Note, Severity::Warning, Severity::Error].into_iter().any(has)
    }
}

struct Group {
    /// Where `first` stood in the list.
    index: usize,
    /// It gathers the subjects and the safe edits of the others.
    first: Diagnostic,
    repeats: usize,
}

impl Group {
    /// `None` unless it is a suspicion. What a table does many times is more likely meant.
    fn unlikelihood(&self) -> Option<(usize, usize)> {
        let kind = SUSPICIONS.iter().position(|&code| code == self.first.code);
        Some((self.repeats.min(2), kind.filter(|_| self.first.severity == Severity::Note)?))
    }

    fn absorb(&mut self, other: Diagnostic) {
        let first = &mut self.first;
        let is_same = other.span == first.span && other.subjects == first.subjects;
        let is_news = other.span != first.span || !other.subjects.is_empty();
        self.repeats += usize::from(is_news && !is_same);
        first.left_out += other.left_out;
        first.subjects.extend(other.subjects);
        if let (Some(fix), Some(more)) = (&mut first.fix, other.fix)
            && fix.safe
            && more.safe
            && !is_same
        {
            fix.edits.extend(more.edits);
        }
    }

    fn with_count(self) -> Diagnostic {
        let Self { mut first, repeats, .. } = self;
        first.subjects = first.subjects.into_iter().unique().collect();
        let left_out = std::mem::take(&mut first.left_out);
        let others = first.subjects.get(1..).unwrap_or_default();
        // Which entities the findings that were left out concern is not known.
        if !others.is_empty() && left_out == 0 {
            first.message += &format!(" (also for {})", words::few(others));
        } else if repeats + left_out > 0 {
            let places = words::count(repeats + left_out, "more place");
            first.message += &format!(" (and {places} like it)");
        }
        first
    }
}
