//! How long work tells its caller how far it has come.

pub trait Progress: Sync {
    fn begin(&self, task: &'static str, steps: usize);
    fn advance(&self, steps: usize);

    /// Whether the result is no longer wanted. The work may then end early, with any result.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// For a caller that does not want to know.
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: usize) {}
    fn advance(&self, _: usize) {}
}
