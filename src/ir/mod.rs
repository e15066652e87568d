//! The one model that every format is lowered to, and that the rule language spells.
//!
//! It is declarative: templates, variants and names are kept as written, so that `convert` can
//! write them back. The evaluator resolves them.

mod curve;
mod entity;
mod expr;
mod levels;
mod literal;
mod modifier;
mod named;
mod role;
mod value_range;
mod word;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

pub use curve::{Bound, Curve, Grid, Interpolation, Lookup, LookupValue, Numbers, Point};
pub use entity::{
    Base, Engine, EntityDef, Notation, NumberFormat, Piece, Rounding, Series, StatDef, StatOptions,
};
pub use expr::{BinaryOp, Builtin, Callee, Expr, ExprKind, Precedence, is_name_character};
pub use levels::{LevelList, LevelRange, LevelSet, is_level};
pub use literal::Literal;
pub use modifier::{Case, Effect, Group, Modifier, Stage, When};
pub use named::{Definition, Named, define, free_name, insert};
pub use role::Role;
pub use value_range::{ValueRange, Width};
pub use word::{Axis, Keys, OWN_NAME, folded, word_id};

use crate::diagnostic::{Fix, Name, Span};

/// An enum whose variants have fixed spellings.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $crate::ir::Keyword for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];
            const WORDS: &[&str] = &[$($word),*];

            fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }
    };
}
pub(crate) use keywords;

pub trait Keyword: Copy + 'static {
    const ALL: &[Self];
    const WORDS: &[&str];

    fn word(self) -> &'static str;

    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|keyword| keyword.word() == word)
    }
}

/// An entity or an effect, which may have a parent of its own kind.
pub trait Extends {
    fn extends(&self) -> Option<&Name>;

    /// Whether `text` is another name for this one, whose own is `name`.
    fn has_alias(&self, _name: &str, _text: &str) -> bool {
        false
    }
}

impl Extends for EntityDef {
    fn extends(&self) -> Option<&Name> {
        self.extends.as_ref()
    }

    fn has_alias(&self, name: &str, text: &str) -> bool {
        self.qualified_names(name).any(|(_, qualified)| qualified == text)
    }
}

impl Extends for Effect {
    fn extends(&self) -> Option<&Name> {
        self.extends.as_ref()
    }
}

/// The index of what an `extends` names. Sheets need their parents before there is a model to ask.
pub fn find_parent<T: Extends>(named: &Named<T>, text: &str) -> Option<usize> {
    named.get_index_of(text).or_else(|| {
        let name = text.rsplit_once('/')?.1;
        named.get_index_of(name).filter(|&index| named[index].item.has_alias(name, text))
    })
}

/// Everything that has been loaded. A definition that is `None` had an error, which has been
/// reported: it keeps its name, so that its users are not blamed too.
#[derive(Debug, Default)]
pub struct RuleSet {
    pub inputs: Named<Expr>,
    pub functions: Named<Option<Function>>,
    pub curves: Named<Option<Arc<Curve>>>,
    pub grids: Named<Option<Arc<Grid>>>,
    pub lookups: Named<Option<Arc<Lookup>>>,
    pub entities: Named<EntityDef>,
    pub effects: Named<Effect>,
    pub expectations: Vec<Expectation>,
    /// Diagnostic codes that are not wanted in the file that names them.
    pub allowed: Vec<Name>,
    pub overrides: Vec<Override>,
    /// What may change any number in the game, and levelmod leaves out.
    pub caveats: Vec<Name>,
    pub conventions: Conventions,
    /// For the name or the call at each of these spans, should it prove unknown.
    pub advice: HashMap<Span, Advice>,
    /// The inputs, by where they are defined, that come from columns which set nothing in a parent.
    pub unread_columns: HashMap<Span, UnreadColumn>,
    pub left_out_keys: Vec<LeftOutKey>,
    pub workbook_parts: Vec<WorkbookPart>,
}

/// A rectangle of a workbook that has been read, as some cells that it spans.
#[derive(Debug)]
pub struct WorkbookPart {
    pub corners: Vec<Span>,
    /// Its cells say which rules there are, as names, levels and headings do.
    pub is_keys: bool,
}

/// An input that has its game's default, since a JSON object lacks its key.
#[derive(Debug)]
pub struct LeftOutKey {
    /// The entity that has the input. `None` stands for the files.
    pub owner: Option<String>,
    pub input: String,
    pub key: &'static str,
    pub object: Span,
}

#[derive(Debug)]
pub struct UnreadColumn {
    /// Its entry names it. Any other may be a designer's note.
    pub is_exported: bool,
}

#[derive(Debug)]
pub struct Advice {
    pub help: String,
    pub fix: Option<Fix>,
}

impl RuleSet {
    /// Whether the input that is defined there is kept out of all that is written for a game.
    pub fn is_private(&self, input: Span) -> bool {
        self.unread_columns.get(&input).is_some_and(|column| !column.is_exported)
    }

    /// Whether a call of that name is a call of the rules' own function, curve, grid or look-up.
    pub fn defines_function(&self, name: &str) -> bool {
        self.functions.contains_key(name)
            || self.curves.contains_key(name)
            || self.grids.contains_key(name)
            || self.lookups.contains_key(name)
    }

    /// Where the function, curve, grid or look-up of that name is defined.
    pub fn function_span(&self, name: &str) -> Option<Span> {
        (self.functions.get(name).map(|function| function.span))
            .or_else(|| Some(self.curves.get(name)?.span))
            .or_else(|| Some(self.grids.get(name)?.span))
            .or_else(|| Some(self.lookups.get(name)?.span))
    }

    /// The caveats of the entity and the effect that have this name, less what they inherit.
    pub fn caveats_of(&self, name: &str) -> impl Iterator<Item = &Name> {
        let of_entity = self.entities.get(name).into_iter().flat_map(|it| &it.item.caveats);
        of_entity.chain(self.effects.get(name).into_iter().flat_map(|it| &it.item.caveats))
    }

    /// Whether some effect or role takes only the entities of one faction.
    pub fn chooses_by_faction(&self) -> bool {
        let mut cases = self.effects.values().flat_map(|effect| &effect.item.cases);
        let mut roles = self.entities.values().flat_map(|entity| entity.item.roles.values());
        cases.any(|case| case.faction.is_some()) || roles.any(|role| role.item.faction.is_some())
    }

    /// The keys for each argument, if a call of that name reads a look-up or a grid.
    pub fn keys_of(&self, name: &str, arguments: usize) -> &[Keys] {
        let keys = match arguments {
            _ if self.functions.contains_key(name) => None,
            1 if !self.curves.contains_key(name) => (self.lookups.get(name))
                .and_then(|it| Some(std::slice::from_ref(&it.item.as_ref()?.keys))),
            2 => self.grids.get(name).and_then(|it| Some(&it.item.as_ref()?.keys[..])),
            _ => None,
        };
        keys.unwrap_or_default()
    }

    /// The texts of the files, the entities and the effects, each with its name.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &Expr)> {
        let of_entities = self.entities.values().map(|entity| &entity.item.inputs);
        let of_effects = self.effects.values().map(|effect| &effect.item.inputs);
        let inputs = [&self.inputs].into_iter().chain(of_entities).chain(of_effects).flatten();
        inputs.map(|(name, input)| (name.as_str(), &input.item)).filter(|(_, it)| it.is_text())
    }

    /// Each use of an input as an end of some levels.
    pub fn level_ends(&self) -> impl Iterator<Item = &Name> {
        let of_entities = self.entities.values().flat_map(|entity| entity.item.level_ends());
        let tested = self.expectations.iter().filter_map(|it| match it.levels.as_ref()? {
            TestedLevels::WithInputs(levels) => Some(levels),
            TestedLevels::Listed(_) => None,
        });
        of_entities.chain(tested.flat_map(LevelSet::inputs))
    }

    /// Every formula, wherever it stands.
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let functions = self.functions.values().flat_map(|function| &function.item);
        (self.inputs.values().map(|input| &input.item))
            .chain(self.entities.values().flat_map(|entity| entity.item.formulas()))
            .chain(self.effects.values().flat_map(|effect| effect.item.formulas()))
            .chain(functions.map(|function| &function.formula))
            .chain(self.expectations.iter().map(|expectation| &*expectation.that))
    }
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<String>,
    pub formula: Expr,
}

#[derive(Debug)]
pub struct Expectation {
    /// A name or a pattern.
    pub entity: Name,
    pub levels: Option<TestedLevels>,
    pub with: Vec<Name>,
    pub that: Arc<Expr>,
}

#[derive(Debug)]
pub enum TestedLevels {
    Listed(LevelList),
    /// A range of which an end is an input.
    WithInputs(LevelSet),
}

impl fmt::Display for TestedLevels {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Listed(levels) => levels.fmt(formatter),
            Self::WithInputs(levels) => levels.fmt(formatter),
        }
    }
}

/// What follows a stat's name in that of the input which a Reldens player's stat grows from.
pub const AT_START: &str = "_at_start";

/// A value that a patch put in the place of another.
#[derive(Debug)]
pub struct Override {
    pub new: Span,
    pub old: Span,
    /// Why the patch's mod has the last word, where the old value was another mod's.
    pub why: Option<String>,
}

/// Names that mean more than they say.
///
/// The front ends fill these in, so that no other layer needs to know a name.
#[derive(Debug, Default)]
pub struct Conventions {
    /// The input by which an entity's own level differs from the level asked for.
    pub level_offset: Option<&'static str>,
    /// The stat of an item that is its price, and so no stat of its wearer's.
    pub price: Option<&'static str>,
    /// Other spellings of stats, each with the name that it stands for.
    pub aliases: Vec<(&'static str, &'static str)>,
}

impl Conventions {
    /// The stat that `name` is another spelling of.
    pub fn alias_of(&self, name: &str) -> Option<&str> {
        let &(_, stat) = self.aliases.iter().find(|(alias, _)| *alias == name)?;
        Some(stat)
    }
}
