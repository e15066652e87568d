//! The handles by which the things in a model are known.

/// An entity, a variant of one, a matchup, or one combination of a matchup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Subject {
    pub(super) index: usize,
    pub(in crate::eval) combination: Option<usize>,
}

impl Subject {
    pub(super) fn new(index: usize) -> Self {
        Self { index, combination: None }
    }

    pub(in crate::eval) fn combined(self, combination: usize) -> Self {
        Self { combination: Some(combination), ..self }
    }

    /// A combination's index among those of its matchup.
    pub fn number(self) -> usize {
        self.combination.unwrap_or(0)
    }

    /// A combination's matchup. Any other subject is itself.
    pub fn whole(self) -> Self {
        Self::new(self.index)
    }
}

/// What a subject is made of: an entity, and for a variant its effect.
#[derive(Clone, Copy, Debug)]
pub struct Makeup {
    pub entity: usize,
    pub variant: Option<usize>,
}

/// An entity or an effect, as a member of a role or of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Entity(Subject),
    Effect(usize),
}

impl Member {
    /// `None` for an effect.
    pub fn subject(self) -> Option<Subject> {
        match self {
            Self::Entity(subject) => Some(subject),
            Self::Effect(_) => None,
        }
    }
}

/// An entity or an effect, by its index in the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DefinitionId {
    Entity(usize),
    Effect(usize),
}

impl DefinitionId {
    pub(super) fn sibling(self, index: usize) -> Self {
        match self {
            Self::Entity(_) => Self::Entity(index),
            Self::Effect(_) => Self::Effect(index),
        }
    }
}
