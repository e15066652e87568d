//! How long work says how far it has come.

pub trait Progress: Sync {
    fn begin(&self, task: &'static str, steps: usize);
    fn advance(&self, steps: usize);
}

pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: usize) {}
    fn advance(&self, _: usize) {}
}
