//! Things with stats.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use super::literal::Literal;
use super::{
    Expr, Group, LevelList, LevelRange, LevelSet, Named, Role, ValueRange, Width, keywords,
};
use crate::diagnostic::{Name, Span};

keywords!(
    /// Whose arithmetic an entity is computed in.
    ///
    /// ```
    /// use levelmod::{Engine, Loader};
    ///
    /// let levels = r#"<levels><level name="elite" kills="5"/></levels>"#;
    /// let sight = |engine| -> Result<_, levelmod::Error> {
    ///     let rules = Loader::new().engine(engine).text("scout.xml", levels).load()?;
    ///     let scout = rules.entity("scout").base("sight", 20.0).build()?;
    ///     Ok(scout.value(scout.stat("sight")?, 1))
    /// };
    /// assert_eq!(sight(Engine::Exact)?, Some(24.0));
    /// assert_eq!(sight(Engine::Gae)?, Some(23.0));
    /// # Ok::<(), levelmod::Error>(())
    /// ```
    #[non_exhaustive]
    Engine {
        /// What a designer gets on paper.
        Exact = "exact",
        /// The Glest Advanced Engine's whole 64ths.
        Gae = "gae",
        /// MegaGlest's whole numbers.
        MegaGlest = "megaglest",
        /// Starbound's single precision.
        Starbound = "starbound",
        /// The doubles and the rounding of Reldens' generators.
        Reldens = "reldens",
    }
);

keywords!(Rounding {
    None = "none",
    Floor = "floor",
    Ceil = "ceil",
    Nearest = "nearest",
    Trunc = "trunc",
});

keywords!(
    /// How a stat is written for people.
    Notation {
        Plain = "plain",
        Thousands = "thousands",
        Percent = "percent",
        Short = "short",
    }
);

/// It changes no value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NumberFormat {
    pub notation: Option<Notation>,
    /// How many decimals are shown.
    pub places: Option<u8>,
}

impl NumberFormat {
    pub const PLAIN: Self = Self { notation: None, places: None };

    pub fn or(self, fallback: Self) -> Self {
        Self {
            notation: self.notation.or(fallback.notation),
            places: self.places.or(fallback.places),
        }
    }
}

/// What is `None` or empty is inherited.
#[derive(Debug, Default)]
pub struct EntityDef {
    pub extends: Option<Name>,
    /// Neither shown nor varied itself.
    pub is_template: bool,
    /// Shown only when asked for by name, but varied like any other.
    pub is_hidden: bool,
    /// Made up to show a file's curves. It is no part of the rules.
    pub is_curve_file: bool,
    /// Others can wear it through `--with`.
    pub is_item: Option<bool>,
    pub engine: Option<Engine>,
    /// The levels that exist.
    pub levels: Option<LevelSet>,
    /// Whether the levels between whole ones exist too.
    pub is_fractional: Option<bool>,
    /// The levels shown unless others are asked for.
    pub show: Option<LevelList>,
    /// Where an item's own level is written.
    pub level_span: Span,
    pub faction: Option<String>,
    /// Where a game's item is worn or held.
    pub slot: Option<Box<str>>,
    pub tags: Vec<String>,
    /// More tags, by the level from which they hold. The first row also holds below its level.
    pub level_tags: Vec<(f64, Vec<String>)>,
    pub inputs: Named<Expr>,
    /// With any, it is a matchup, and stands for every combination of their members.
    pub roles: Named<Role>,
    /// For stats that are not hidden and do not say otherwise.
    pub stat_defaults: BoxedOptions,
    pub stats: Named<StatDef>,
    pub groups: Vec<Group>,
    /// What bears on its numbers in the game and is not modelled.
    pub caveats: Vec<Name>,
    /// The numbers that its game reads in a narrower way than levelmod does.
    pub literals: BTreeMap<Span, Literal>,
    /// Diagnostic codes that are not wanted for it.
    pub allowed: Vec<String>,
    /// It has an error, which has been reported.
    pub is_broken: bool,
    /// An error kept a part of it, or of its file, from being read.
    pub is_partial: bool,
}

impl EntityDef {
    /// Its other names, `faction/name`, each with its faction. `name` is its own.
    pub fn qualified_names(&self, name: &str) -> impl Iterator<Item = (&str, String)> {
        let faction = self.faction.as_deref();
        // A Glest faction that two tech trees have is `tree/faction`.
        let short = faction.and_then(|faction| Some(faction.rsplit_once('/')?.1));
        let stem = faction.and_then(|it| name.strip_prefix(it)?.strip_prefix('/')).unwrap_or(name);
        let names = faction.into_iter().chain(short).map(move |it| (it, format!("{it}/{stem}")));
        names.filter(move |(_, qualified)| qualified != name)
    }

    /// The inputs that stand for an end of its levels, or of a stat's.
    pub fn level_ends(&self) -> impl Iterator<Item = &Name> {
        let of_stats = self.stats.values().flat_map(|stat| &stat.item.options.levels);
        self.levels.iter().chain(of_stats).flat_map(LevelSet::inputs)
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let stats = || self.stats.values().map(|stat| &stat.item);
        let options = stats().map(|stat| &stat.options).chain([&self.stat_defaults]);
        (self.inputs.values().map(|input| &input.item))
            .chain(self.roles.values().flat_map(|role| &role.item.level))
            .chain(stats().flat_map(|stat| &stat.base).flat_map(Base::formulas))
            .chain(options.flat_map(|it| [&it.min, &it.max]).filter_map(Option::as_deref))
            .chain(self.groups.iter().flat_map(Group::formulas))
    }
}

#[derive(Debug, Default)]
pub struct StatDef {
    /// A stat with no base counts from 0.
    pub base: Option<Base>,
    pub options: BoxedOptions,
}

impl From<Expr> for StatDef {
    fn from(base: Expr) -> Self {
        Self { base: Some(Base::Whole(Series::Formula(base))), ..Self::default() }
    }
}

#[derive(Debug, Default)]
pub struct StatOptions {
    pub round: Option<Rounding>,
    pub decimals: Option<f64>,
    pub format: NumberFormat,
    pub min: Option<Box<Expr>>,
    pub max: Option<Box<Expr>>,
    pub range: Option<ValueRange>,
    pub width: Option<Width>,
    /// A helper: shown only when asked for by name, and passed over by patterns.
    pub is_hidden: Option<bool>,
    /// Passed over by modifiers that do not name it.
    pub is_fixed: Option<bool>,
    /// The levels at which it has a value, if not all of the entity's.
    pub levels: Option<LevelSet>,
    /// Where it is not the entity's, as when a game's script computes the stat.
    pub engine: Option<Engine>,
    /// Diagnostic codes that are not wanted for it.
    pub allowed: Vec<String>,
}

/// Options that take no room until one is set. A large sheet has millions of stats with none.
#[derive(Debug, Default)]
pub struct BoxedOptions(Option<Box<StatOptions>>);

impl From<StatOptions> for BoxedOptions {
    fn from(options: StatOptions) -> Self {
        Self((!options.is_empty()).then(|| options.into()))
    }
}

impl Deref for BoxedOptions {
    type Target = StatOptions;

    fn deref(&self) -> &StatOptions {
        static NONE: LazyLock<StatOptions> = LazyLock::new(StatOptions::default);
        self.0.as_deref().unwrap_or(&NONE)
    }
}

impl DerefMut for BoxedOptions {
    fn deref_mut(&mut self) -> &mut StatOptions {
        self.0.get_or_insert_default()
    }
}

impl StatOptions {
    pub fn is_empty(&self) -> bool {
        matches!(
            self,
            Self { round: None, decimals: None, format: NumberFormat::PLAIN, min: None, max: None, range: None, width: None, is_hidden: None, is_fixed: None, levels: None, engine: None, allowed }
                if allowed.is_empty()
        )
    }
}

#[derive(Debug)]
pub enum Base {
    Whole(Series),
    /// By rising level, with no overlap.
    Pieces(Vec<Piece>),
}

impl Base {
    /// That of its first piece.
    pub fn span(&self) -> Span {
        match self {
            Self::Whole(series) => series.span(),
            Self::Pieces(pieces) => {
                pieces.first().map_or(Span::NOWHERE, |piece| piece.series.span())
            }
        }
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let (whole, pieces) = match self {
            Self::Whole(series) => (Some(series), &[][..]),
            Self::Pieces(pieces) => (None, &pieces[..]),
        };
        let series = whole.into_iter().chain(pieces.iter().map(|piece| &piece.series));
        series.filter_map(
            |series| if let Series::Formula(formula) = series { Some(formula) } else { None },
        )
    }
}

#[derive(Debug)]
pub struct Piece {
    pub levels: LevelRange,
    pub span: Span,
    pub series: Series,
}

#[derive(Debug)]
pub enum Series {
    Formula(Expr),
    /// A value for each level, and the span of the whole list.
    Table(Vec<(f64, Span)>, Span),
}

impl Series {
    pub fn span(&self) -> Span {
        match self {
            Self::Formula(formula) => formula.span,
            Self::Table(_, span) => *span,
        }
    }
}
