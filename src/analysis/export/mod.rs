//! A selection's finished numbers, as a game takes them.

mod formulas;
mod gather;

pub use formulas::{Vector, formulas, vectors};
pub(super) use gather::{TextValue, effect_texts, own_inputs, own_texts, ranks};
pub use gather::{check_size, export};
use indexmap::{IndexMap, IndexSet};

use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, Problems, Span, codes};
use crate::eval::Listing;
use crate::ir::{Keyword, NumberFormat, ValueRange, Width};

/// Nothing in it depends on the machine, or on where the files are.
#[derive(Default)]
pub struct Export {
    /// The names of the files that were read, without their folders.
    pub files: Vec<String>,
    pub entities: Vec<Entity>,
    pub effects: Vec<Effect>,
    /// The inputs of the files.
    pub inputs: Inputs,
    /// The names of the inputs and texts that have no single value.
    pub inputs_left_out: Vec<String>,
    /// Each stat, with the integer type that holds all its values, if there is one.
    pub stats: IndexMap<String, Option<Width>>,
    /// Each list rises. Entities with the same levels share one.
    pub level_lists: Vec<Vec<f64>>,
    pub formulas: Option<Listing>,
    pub vectors: Vec<Vector>,
}

pub type Inputs = Vec<(String, f64)>;

/// Each with its word, which is spelt alike throughout an export.
pub type Texts = Vec<(String, String)>;

pub struct Entity {
    pub name: String,
    /// The index of its levels among the export's lists. It has at least one level.
    pub level_list: usize,
    pub columns: Vec<Column>,
    pub ranks: Vec<Rank>,
    pub tags: Vec<String>,
    pub inputs: Inputs,
    pub texts: Texts,
}

/// One stat of one entity.
pub struct Column {
    pub stat: String,
    pub span: Span,
    pub format: NumberFormat,
    /// One for each of the entity's levels, and NaN where the stat has none. Not all are NaN.
    values: Vec<f64>,
    declared_width: Option<Width>,
    declared_range: Option<ValueRange>,
    /// Whether it is rounded to some decimals, and so is no integer even if its values are whole.
    has_decimals: bool,
}

/// An entity's ranks rise, and do not overlap.
pub struct Rank {
    pub name: Option<String>,
    pub kills: Option<f64>,
    pub first: f64,
    pub last: f64,
}

pub struct Effect {
    pub name: String,
    pub tags: Vec<String>,
    pub inputs: Inputs,
    pub texts: Texts,
}

/// One value, with its entity, stat and level.
pub struct Cell<'a> {
    pub entity: &'a Entity,
    pub column: &'a Column,
    pub level: f64,
    pub value: f64,
}

impl Export {
    pub fn levels(&self, entity: &Entity) -> &[f64] {
        &self.level_lists[entity.level_list]
    }

    /// Each level at which the entity's column has a value, with that value.
    pub fn points(&self, entity: &Entity, column: &Column) -> impl Iterator<Item = (f64, f64)> {
        let levels = self.levels(entity).iter();
        levels.zip(column.values()).filter_map(|(&level, value)| Some((level, value?)))
    }

    /// For each stat, the first of its cells that passes the test.
    pub fn first_cells(&self, test: impl Fn(&Column, f64) -> bool) -> Vec<Cell<'_>> {
        let mut cells = IndexMap::new();
        for entity in &self.entities {
            for column in &entity.columns {
                let first = self.points(entity, column).find(|&(_, value)| test(column, value));
                if let Some((level, value)) = first {
                    cells.entry(&column.stat).or_insert(Cell { entity, column, level, value });
                }
            }
        }
        cells.into_values().collect()
    }

    pub fn is_whole(&self, stat: &str) -> bool {
        self.stats[stat].is_some()
    }

    pub fn entity_names(&self) -> IndexSet<&str> {
        self.entities.iter().map(|entity| &*entity.name).collect()
    }

    pub fn effect_names(&self) -> IndexSet<&str> {
        self.effects.iter().map(|effect| &*effect.name).collect()
    }

    pub fn stat_names(&self) -> IndexSet<&str> {
        self.stats.keys().map(String::as_str).collect()
    }

    /// The tags of entities and of effects.
    pub fn tags(&self) -> IndexSet<&str> {
        let of_entities = self.entities.iter().flat_map(|entity| &entity.tags);
        let of_effects = self.effects.iter().flat_map(|effect| &effect.tags);
        of_entities.chain(of_effects).map(String::as_str).collect()
    }

    /// The inputs of the files, of entities and of effects.
    pub fn input_names(&self) -> IndexSet<&str> {
        let of_entities = self.entities.iter().flat_map(|entity| &entity.inputs);
        let of_effects = self.effects.iter().flat_map(|effect| &effect.inputs);
        self.inputs.iter().chain(of_entities).chain(of_effects).map(|(name, _)| &**name).collect()
    }

    /// Each text of an entity or an effect, with all its words.
    pub fn texts(&self) -> IndexMap<&str, IndexSet<&str>> {
        let of_entities = self.entities.iter().flat_map(|entity| &entity.texts);
        let of_effects = self.effects.iter().flat_map(|effect| &effect.texts);
        let mut texts = IndexMap::<_, IndexSet<_>>::new();
        for (name, word) in of_entities.chain(of_effects) {
            texts.entry(&**name).or_default().insert(&**word);
        }
        texts
    }

    fn choose_widths(&mut self, problems: &mut Problems) {
        let mut columns: IndexMap<&str, Vec<&Column>> = IndexMap::new();
        for column in self.entities.iter().flat_map(|entity| &entity.columns) {
            columns.entry(&column.stat).or_default().push(column);
        }
        for (stat, columns) in columns {
            let width = width(&columns);
            if width.is_none() && columns.iter().any(|column| column.declared_width.is_some()) {
                problems.warn(format_args!(
                    "`{stat}` has a `width`, but is no integer here, as not all its values are; give it a `round`"
                ));
            }
            self.stats.insert(stat.into(), width);
        }
    }

    /// An error for each stat that leaves the width or the range which it declares.
    fn past_declared_bounds(&self) -> Vec<Diagnostic> {
        let broken_bound = |column: &Column, value| {
            let width = column.declared_width.filter(|width| !width.range().contains(value));
            let range = column.declared_range.filter(|range| !range.contains(value));
            let of_width = width.map(|width| format!("its width, `{}`", width.word()));
            of_width.or_else(|| Some(format!("its range of {}", range?)))
        };
        let mut errors = Vec::new();
        for cell in self.first_cells(|column, value| broken_bound(column, value).is_some()) {
            let bound = broken_bound(cell.column, cell.value).unwrap_or_default();
            let error = cell.error(&format!("outside {bound}"));
            errors.push(error.help("change the rules, or hold the stat with `min` or `max`"));
        }
        errors
    }
}

impl Entity {
    pub fn column(&self, stat: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.stat == stat)
    }

    /// The empty word, if it lacks the text.
    pub fn word(&self, text: &str) -> &str {
        self.texts.iter().find(|(name, _)| name == text).map_or("", |(_, word)| word)
    }

    pub fn rank_at(&self, level: f64) -> Option<&Rank> {
        let rank = self.ranks.get(self.ranks.partition_point(|rank| rank.last < level))?;
        (rank.first <= level).then_some(rank)
    }
}

impl Column {
    /// The value at the entity's level of that index.
    pub fn value(&self, row: usize) -> Option<f64> {
        Some(self.values[row]).filter(|value| value.is_finite())
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = Option<f64>> {
        (0..self.values.len()).map(|row| self.value(row))
    }
}

impl Cell<'_> {
    /// "`hp` of `ogre` is 300 at level 9"
    pub fn phrase(&self) -> String {
        let (stat, entity) = (&self.column.stat, &self.entity.name);
        format!(
            "`{stat}` of `{entity}` is {} at level {}",
            Shortest(self.value),
            Shortest(self.level)
        )
    }

    /// The error for a value that does not fit.
    pub fn error(&self, why: &str) -> Diagnostic {
        codes::STAT_RANGE.error(self.column.span, format_args!("{}, {why}", self.phrase()))
    }
}

/// The first declared width that holds all the values, or else 32 bits, or else 64.
fn width(columns: &[&Column]) -> Option<Width> {
    if columns.iter().any(|column| column.has_decimals) {
        return None;
    }
    let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
    for value in columns.iter().flat_map(|column| column.values()).flatten() {
        // Not every target has an unsigned integer of 64 bits.
        if !number::is_whole(value) || !Width::I64.range().contains(value.abs()) {
            return None;
        }
        (least, most) = (least.min(value), most.max(value));
    }
    let mut widths: IndexSet<_> = columns.iter().filter_map(|it| it.declared_width).collect();
    widths.extend([Width::I32, Width::I64]);
    widths.into_iter().find(|width| width.range().contains(least) && width.range().contains(most))
}
