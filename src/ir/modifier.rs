//! Modifiers, which are all that happens to a stat between its base and its rounding, and effects,
//! whose modifiers belong to no entity: upgrades, gear and variants.

use std::collections::BTreeMap;

use super::literal::Literal;
use super::{Expr, LevelRange, Named};
use crate::diagnostic::{Name, Span};

/// `(base × multipliers + statics) × final multipliers`, in the order in which they act.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    /// A multiplier that multiplies the others.
    Compounded,
    /// A multiplier whose gain adds to the others' gains.
    Summed,
    Static,
    Final,
}

#[derive(Clone, Debug)]
pub struct Modifier {
    /// A stat's name, the last part of dotted names, or a pattern.
    pub stat: Name,
    pub stage: Stage,
    pub amount: Expr,
    /// The amount is a gain in percent. It stays one because 15% is not the double 1.15 less 1.
    pub is_percent: bool,
    /// It is no fault if no entity has the stat.
    pub is_optional: bool,
    /// The game supplies it and no file spells it, so no lint blames it.
    pub is_implied: bool,
}

impl Modifier {
    pub fn new(stat: Name, stage: Stage, amount: Expr) -> Self {
        Self { stat, stage, amount, is_percent: false, is_optional: false, is_implied: false }
    }

    pub fn span(&self) -> Span {
        self.amount.span.or(self.stat.span)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum When {
    #[default]
    Always,
    /// Holds once at these levels.
    At(LevelRange),
    /// Is gained anew at each of these levels, and kept.
    Each(LevelRange),
}

impl When {
    pub fn range(self) -> LevelRange {
        match self {
            Self::Always => LevelRange::ALL,
            Self::At(range) | Self::Each(range) => range,
        }
    }
}

/// Modifiers that come and go together.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub span: Span,
    /// A child's group replaces its parent's of the same name. With [`When::At`], it names a rank.
    pub name: Option<String>,
    /// What `explain` calls it.
    pub note: Option<String>,
    pub when: When,
    pub kills: Option<f64>,
    pub modifiers: Vec<Modifier>,
}

impl Group {
    pub fn noted(note: &str, span: Span, modifiers: Vec<Modifier>) -> Self {
        Self { span, note: Some(note.into()), modifiers, ..Self::default() }
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        self.modifiers.iter().map(|modifier| &modifier.amount)
    }

    pub fn is_rank(&self) -> bool {
        matches!(self.when, When::At(_)) && (self.name.is_some() || self.kills.is_some())
    }
}

#[derive(Debug, Default)]
pub struct Effect {
    pub extends: Option<Name>,
    /// It is only for other effects to extend.
    pub is_template: bool,
    /// What it is, as tags say of an entity. Its own tags say whom it reaches.
    pub labels: Vec<String>,
    /// The entities that it makes variants of, named `effect/entity`.
    pub of: Vec<Name>,
    /// Giving it twice is the same as giving it once.
    pub acts_once: bool,
    /// Of the effects that have this word, only the strongest counts.
    pub exclusive: Option<Name>,
    pub inputs: Named<Expr>,
    /// An entity gets the last case that reaches it.
    pub cases: Vec<Case>,
    /// What it does in the game that is not modelled.
    pub caveats: Vec<Name>,
    /// The numbers that its game reads in a narrower way than levelmod does.
    pub literals: BTreeMap<Span, Literal>,
    /// It has an error, which has been reported.
    pub is_broken: bool,
    /// An error kept a part of it, or of its file, from being read.
    pub is_partial: bool,
}

impl Effect {
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let groups = self.cases.iter().flat_map(|case| &case.groups);
        self.inputs.values().map(|input| &input.item).chain(groups.flat_map(Group::formulas))
    }
}

#[derive(Debug, Default)]
pub struct Case {
    pub faction: Option<String>,
    /// With neither these nor tags, it reaches every entity of the faction.
    pub to: Option<Vec<Name>>,
    pub tags: Vec<Name>,
    pub groups: Vec<Group>,
}
