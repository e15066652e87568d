//! Collects diagnostics, and keeps one cause to one message.

use std::collections::HashMap;

use super::{Code, Diagnostic, FileId, Severity};
use crate::base::{limits, words};

#[derive(Clone, Debug, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    /// How many errors have stopped something from being read.
    failures: usize,
    subject: Option<String>,
    by_cause: HashMap<(&'static str, String), usize>,
    /// How many each code has had in each file, and the last that was kept.
    by_file: HashMap<(&'static str, FileId, Severity), (usize, usize)>,
}

impl Report {
    pub fn add(&mut self, mut diagnostic: Diagnostic) {
        self.failures += usize::from(diagnostic.is_error());
        if diagnostic.subjects.is_empty() {
            diagnostic.subjects.extend(self.subject.clone());
        }
        let code = diagnostic.code.name;
        let cause = diagnostic.cause.clone().map(|cause| (code, cause));
        if let Some(&first) = cause.as_ref().and_then(|cause| self.by_cause.get(cause)) {
            return self.diagnostics[first].absorb(diagnostic);
        }
        let kind = (code, diagnostic.span.file, diagnostic.severity);
        let (seen, last) = self.by_file.entry(kind).or_default();
        if *seen == limits::DIAGNOSTICS {
            return self.diagnostics[*last].absorb(diagnostic);
        }
        (*seen, *last) = (*seen + 1, self.diagnostics.len());
        self.by_cause.extend(cause.map(|cause| (cause, self.diagnostics.len())));
        self.diagnostics.push(diagnostic);
    }

    /// Adds the error, if that is what `result` is.
    pub fn take<T>(&mut self, result: Result<T, Box<Diagnostic>>) -> Option<T> {
        result.map_err(|error| self.add(*error)).ok()
    }

    /// Adds `diagnostic`, for a caller that then has nothing to give.
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.add(diagnostic);
        None
    }

    /// Runs `read`, and says whether it went without error. What it reports concerns `subject`.
    pub fn about<T>(&mut self, subject: &str, read: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = self.subject.replace(subject.into());
        let failures = self.failures;
        let result = read(self);
        self.subject = outer;
        (result, self.failures == failures)
    }

    /// Sets what the diagnostics from now on concern, and gives what they concerned before.
    pub fn set_subject(&mut self, subject: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.subject, subject)
    }

    /// The candidates for a "did you mean": none once errors are so many that searching would be slow.
    pub fn candidates<I: Iterator>(&self, names: I) -> std::iter::Take<I> {
        names.take(if self.failures + self.diagnostics.len() > limits::DIAGNOSTICS {
            0
        } else {
            usize::MAX
        })
    }

    pub fn has_cause(&self, code: &Code, cause: &str) -> bool {
        self.by_cause.contains_key(&(code.name, cause.into()))
    }

    pub fn failures(&self) -> usize {
        self.failures
    }

    /// Makes each recoverable fault so far an error, as it is to the game.
    pub fn make_strict(&mut self) {
        self.diagnostics
            .iter_mut()
            .filter(|it| it.is_recoverable)
            .for_each(|fault| fault.severity = Severity::Error);
    }

    /// The diagnostics in the order of the files, each with the count of those folded into it.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        self.diagnostics.iter_mut().for_each(Diagnostic::tell_count);
        self.diagnostics
    }
}

impl Extend<Diagnostic> for Report {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }
}

impl Diagnostic {
    fn absorb(&mut self, other: Self) {
        let is_news = other.span != self.span || !other.subjects.is_empty();
        let is_same = other.span == self.span && other.subjects == self.subjects;
        self.repeats += usize::from(is_news && !is_same) + other.repeats;
        self.is_mixed |= other.message != self.message;
        self.subjects.extend(other.subjects);
        if let (Some(fix), Some(more)) = (&mut self.fix, other.fix)
            && fix.safe
            && more.safe
            && !is_same
        {
            fix.edits.extend(more.edits);
        }
    }

    fn tell_count(&mut self) {
        let repeats = std::mem::take(&mut self.repeats);
        self.subjects.sort();
        self.subjects.dedup();
        if repeats == 0 {
            return;
        }
        self.message += &match self.subjects.len() {
            0 | 1 => format!(" (and {} like it)", words::count(repeats, "more place")),
            entities if self.is_mixed => format!(" (and the like, {entities} entities in all)"),
            entities => format!(" ({entities} entities in all)"),
        };
    }
}
