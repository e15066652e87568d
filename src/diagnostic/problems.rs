//! What goes wrong while a question is answered. The answer holds whatever could still be computed.

use super::{Diagnostic, Report, Severity};

#[derive(Clone, Default)]
pub struct Problems {
    pub found: Report,
    /// Something that was asked for has no result.
    pub has_failed: bool,
    /// What is worth saying about the question itself, and has no location in a file.
    pub remarks: Vec<(Severity, String)>,
}

impl Problems {
    /// Records why something has no result. With no errors, loading has said why.
    pub fn fail(&mut self, errors: impl IntoIterator<Item = Diagnostic>) {
        self.has_failed = true;
        self.found.extend(errors);
    }

    /// Records the errors, if that is what `result` is.
    pub fn take<T>(&mut self, result: Result<T, Vec<Diagnostic>>) -> Option<T> {
        result.map_err(|errors| self.fail(errors)).ok()
    }

    /// The same note twice is one note.
    pub fn note(&mut self, remark: impl ToString) {
        let note = (Severity::Note, remark.to_string());
        if !self.remarks.contains(&note) {
            self.remarks.push(note);
        }
    }

    pub fn warn(&mut self, remark: impl ToString) {
        self.remarks.push((Severity::Warning, remark.to_string()));
    }
}

/// Why a question has no answer at all.
#[derive(Debug)]
pub enum Refusal {
    /// It is wrongly put, whatever the files hold.
    WrongCall { message: String, help: String },
    /// It names something that the files lack, perhaps only because they have errors.
    Unknown { message: String, help: String },
    /// It runs into these errors. With none, loading has said why.
    Faults(Vec<Diagnostic>),
}

impl Refusal {
    pub fn wrong_call(message: impl ToString, help: impl ToString) -> Self {
        Self::WrongCall { message: message.to_string(), help: help.to_string() }
    }

    pub fn past_limit(limit: usize, what: &str, help: impl ToString) -> Self {
        Self::wrong_call(format_args!("that is past the limit of {limit} {what}"), help)
    }

    pub fn unknown(message: impl ToString, help: impl ToString) -> Self {
        Self::Unknown { message: message.to_string(), help: help.to_string() }
    }

    /// For the error that a file would get for naming the same thing.
    pub fn unknown_name(error: Diagnostic) -> Self {
        Self::unknown(error.message, error.help.unwrap_or_default())
    }
}

impl From<Vec<Diagnostic>> for Refusal {
    fn from(errors: Vec<Diagnostic>) -> Self {
        Self::Faults(errors)
    }
}

impl From<Box<Diagnostic>> for Refusal {
    fn from(error: Box<Diagnostic>) -> Self {
        Self::Faults(vec![*error])
    }
}
