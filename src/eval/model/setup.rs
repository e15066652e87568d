//! What a caller adds to the rules.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::base::number;
use crate::diagnostic::Span;
use crate::eval::changes::Changes;
use crate::ir::Expr;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub with: Vec<With>,
    /// What is worn before those. A slot that has a choice is one of the program's first parameters.
    pub slots: Vec<Slot>,
    /// For a [listing](crate::eval::listing): a last slot, for the subject and all that it reads, which
    /// stands for any number of its members.
    pub optional: Option<Slot>,
    /// Whether those effects stay with the subject, and do not act on the entities that it reads.
    pub keeps_effects: bool,
    pub changes: Changes,
    /// Whether to keep the steps of each stat. It changes no value.
    pub is_traced: bool,
    /// Whether to put those steps into words too, which only `explain` needs.
    pub is_worded: bool,
    /// Whether each input is a stat too, so that it can be shown or read from outside.
    pub shows_inputs: bool,
    /// A modifier to leave out, to see what difference it makes.
    pub without: Option<Span>,
    /// Whether to leave out the rounding of all that an input can move.
    pub is_unrounded: bool,
    /// Formulas to compute beside the subject's stats.
    pub tests: Vec<Test>,
}

impl Setup {
    /// The effects that act on the entities that a subject reads.
    pub fn passed_on(&self, is_matchup: bool) -> &[With] {
        if self.keeps_effects || is_matchup { &[] } else { &self.with }
    }
}

/// A formula that holds or fails. Two are equal only if one is a clone of the other.
#[derive(Clone, Debug)]
pub struct Test(pub Arc<Expr>);

impl PartialEq for Test {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Test {}

impl Hash for Test {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// A place for gear, with all that it can hold. `None` stands for nothing.
pub type Slot = Arc<[Option<With>]>;

/// An effect or an item, and the level to which it is pinned.
#[derive(Clone, Debug, PartialEq)]
pub struct With {
    pub name: String,
    pub level: Option<f64>,
}

impl With {
    /// Reads `NAME` or `NAME@LEVEL`.
    pub fn parse(text: &str) -> Self {
        match text.rsplit_once('@').and_then(|(name, level)| Some((name, number::parse(level)?))) {
            Some((name, level)) => Self { name: name.into(), level: Some(level) },
            None => Self { name: text.into(), level: None },
        }
    }
}
