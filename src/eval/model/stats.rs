//! One stat's rule, merged from an entity and its ancestors, and the names that a stat goes by.

use crate::diagnostic::Span;
use crate::eval::program::Place;
use crate::ir::{
    Base, Engine, Expr, LevelSet, NumberFormat, Rounding, StatOptions, ValueRange, Width,
};

#[derive(Debug, Default)]
pub struct StatRule<'m> {
    pub span: Span,
    pub base: Option<BaseRule<'m>>,
    pub options: Options<'m>,
}

impl<'m> StatRule<'m> {
    pub fn written_base(&self) -> Option<&'m Base> {
        if let Some(BaseRule::Written(base, _)) = self.base { Some(base) } else { None }
    }

    /// Where its base stands.
    pub fn place(&self) -> Option<Place> {
        match self.base? {
            BaseRule::Given(place) => Some(place),
            BaseRule::Written(base, _) => Some(Place::of_base(base)),
            BaseRule::Input => None,
        }
    }

    pub fn is_input(&self) -> bool {
        matches!(self.base, Some(BaseRule::Input))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum BaseRule<'m> {
    Given(Place),
    /// The input of the stat's own name, which is only being shown.
    Input,
    /// With the levels of the entity that it is written in, which is where a list starts.
    Written(&'m Base, Option<&'m LevelSet>),
}

/// [`StatOptions`], merged.
#[derive(Clone, Debug, Default)]
pub struct Options<'m> {
    pub round: Option<Rounding>,
    pub decimals: Option<f64>,
    pub format: NumberFormat,
    pub min: Option<&'m Expr>,
    pub max: Option<&'m Expr>,
    pub range: Option<ValueRange>,
    pub width: Option<Width>,
    pub is_hidden: Option<bool>,
    pub is_fixed: Option<bool>,
    pub levels: Option<LevelSet>,
    pub engine: Option<Engine>,
    pub allowed: Vec<&'m str>,
}

impl<'m> From<&'m StatOptions> for Options<'m> {
    fn from(options: &'m StatOptions) -> Self {
        Self {
            round: options.round,
            decimals: options.decimals,
            format: options.format,
            min: options.min.as_deref(),
            max: options.max.as_deref(),
            range: options.range,
            width: options.width,
            is_hidden: options.is_hidden,
            is_fixed: options.is_fixed,
            levels: options.levels.clone(),
            engine: options.engine,
            allowed: options.allowed.iter().map(String::as_str).collect(),
        }
    }
}

impl Options<'_> {
    pub(super) fn or(mut self, fallback: Self) -> Self {
        self.allowed.extend(fallback.allowed);
        Self {
            round: self.round.or(fallback.round),
            decimals: self.decimals.or(fallback.decimals),
            format: self.format.or(fallback.format),
            min: self.min.or(fallback.min),
            max: self.max.or(fallback.max),
            range: self.range.or(fallback.range),
            width: self.width.or(fallback.width),
            is_hidden: self.is_hidden.or(fallback.is_hidden),
            is_fixed: self.is_fixed.or(fallback.is_fixed),
            levels: self.levels.or(fallback.levels),
            engine: self.engine.or(fallback.engine),
            allowed: self.allowed,
        }
    }

    /// Whether the rules say which values it may have.
    pub fn is_bounded(&self) -> bool {
        self.range.is_some() || self.width.is_some()
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden == Some(true)
    }
}

/// What stats are looked up for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatUse {
    /// For `--stat` and `--sort`. Only its whole name shows a hidden stat.
    Show,
    /// For a modifier, which changes no input. A pattern passes over hidden and fixed stats.
    Modify,
    /// For a formula, which takes no pattern. Of several skills' stats, it reads the first.
    Read,
}

/// How a name is written in a formula, where `-` subtracts.
pub fn spelling(name: &str) -> String {
    name.replace(['-', ' '], "_")
}

pub fn is_spelt(name: &str, written: &str) -> bool {
    let is_same = |(own, typed)| own == typed || typed == b'_' && matches!(own, b'-' | b' ');
    name.len() == written.len() && name.bytes().zip(written.bytes()).all(is_same)
}

/// Whether `written` is what follows a dot in the name, as `attack_speed` in `bow.attack-speed`.
/// Glest's units call their skills by different names.
pub fn is_last_part(name: &str, written: &str) -> bool {
    name.match_indices('.').any(|(dot, _)| is_spelt(&name[dot + 1..], written))
}
