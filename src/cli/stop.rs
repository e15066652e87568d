//! How a command ends.

use std::io;

use crate::diagnostic::Refusal;

pub type Outcome<T = ()> = Result<T, Stop>;

/// Why a command ends without success.
pub enum Stop {
    /// The input has errors, which have been printed.
    Faulty,
    /// Its question has no answer, and that has yet to be said.
    Refused(Refusal),
    Output(io::Error),
}

impl Stop {
    pub fn usage(message: impl ToString, help: impl ToString) -> Self {
        Self::Refused(Refusal::wrong_call(message, help))
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}
