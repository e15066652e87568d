//! One stat, with a column for each level, each member of a role or each value of an input.

use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

use super::each_table;
use super::extent::{self, Extent, too_many_cells};
use super::keyed::{Key, KeyedTable};
use crate::analysis::Terms;
use crate::analysis::select::Selection;
use crate::base::number::Shortest;
use crate::base::parallel::Workers;
use crate::base::{limits, words};
use crate::diagnostic::{Problems, Refusal, Span};
use crate::ir::NumberFormat;

const LEVEL: &str = "level";

#[derive(Serialize)]
pub struct Pivot {
    pub stat: String,
    #[serde(skip)]
    pub format: NumberFormat,
    pub axis: String,
    /// The headings of the rows' keys.
    #[serde(skip)]
    pub keys: Vec<String>,
    pub columns: Vec<Heading>,
    pub rows: Vec<PivotRow>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Heading {
    /// A number's bits.
    #[serde(serialize_with = "as_number")]
    Number(u64),
    Name(String),
}

#[derive(Serialize)]
pub struct PivotRow {
    /// For a combination, its matchup.
    pub entity: String,
    /// `None` if the levels are the columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<f64>,
    #[serde(flatten, serialize_with = "by_kind")]
    pub keys: Vec<Key>,
    /// One for each column. It is not finite where there is none.
    pub values: Vec<f64>,
}

fn as_number<S: Serializer>(bits: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(f64::from_bits(*bits))
}

fn by_kind<S: Serializer>(keys: &[Key], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Default, Serialize)]
    struct ByKind<'a> {
        #[serde(skip_serializing_if = "IndexMap::is_empty")]
        roles: IndexMap<&'a str, &'a str>,
        #[serde(skip_serializing_if = "IndexMap::is_empty")]
        varied: IndexMap<&'a str, f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        tags: Option<&'a [String]>,
        #[serde(skip_serializing_if = "IndexMap::is_empty")]
        texts: IndexMap<&'a str, &'a str>,
    }
    let mut all = ByKind::default();
    for key in keys {
        match key {
            Key::Role { role, member } => _ = all.roles.insert(role, member),
            Key::Varied { input, bits } => _ = all.varied.insert(input, f64::from_bits(*bits)),
            Key::Tags(tags) => all.tags = Some(tags),
            Key::Text { name, word } => _ = all.texts.insert(name, word),
        }
    }
    all.serialize(serializer)
}

impl Heading {
    fn of(key: &Key) -> Self {
        key.number().map_or_else(|| Self::Name(key.text()), |value| Self::Number(value.to_bits()))
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(bits) = *self { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Number(bits) => Shortest(f64::from_bits(*bits)).to_string(),
            Self::Name(name) => name.clone(),
        }
    }
}

impl Pivot {
    pub fn has_levels_as_columns(&self) -> bool {
        self.axis == LEVEL
    }
}

/// `axis` is `level`, a role or a varied input. The selection must have one stat.
pub fn pivot(
    selection: &Selection,
    axis: &str,
    workers: Workers,
    problems: &mut Problems,
) -> Result<Pivot, Refusal> {
    let extent = extent::extent(selection, limits::HELD_CELLS, problems)?;
    let stat = only_stat(&extent, selection.terms())?;
    check_axis(selection, axis)?;
    let mut cells = Cells { axis, ..Cells::default() };
    each_table(selection, &extent, workers, problems, |it| it, |it| cells.add(&it, selection))?;
    if cells.rows.is_empty() && !problems.has_failed {
        problems.note("no row is left");
    }
    let keys = extent.keys.iter().filter(|&&key| key != axis).map(|&key| key.into()).collect();
    Ok(cells.into_pivot(stat.into(), keys))
}

fn check_axis(selection: &Selection, axis: &str) -> Result<(), Refusal> {
    if axis == LEVEL || selection.variations.varied.iter().any(|varied| varied.name == axis) {
        return Ok(());
    }
    let mut entities = selection.resolved().filter(|entity| selection.stats_of(entity).is_some());
    let Some(entity) = entities.find(|it| !it.roles.contains_key(axis)) else {
        return Ok(());
    };
    let roles = IndexSet::<_>::from_iter(selection.resolved().flat_map(|it| it.roles.into_keys()));
    if roles.contains(axis) {
        let message = format!("`{}` has no role `{axis}`", entity.name);
        return Err(Refusal::wrong_call(message, "select only the matchups that have it"));
    }
    let varied = selection.variations.varied.iter().map(|varied| varied.name.as_str());
    let help = words::suggest(axis, [LEVEL].into_iter().chain(roles).chain(varied));
    let message =
        format!("`{axis}` is not `level`, a role of a selected matchup, or a varied input");
    Err(Refusal::unknown(message, help))
}

fn only_stat<'m>(extent: &Extent<'m>, terms: &Terms) -> Result<&'m str, Refusal> {
    match extent.stats.first() {
        Some(stat) if extent.stats.len() == 1 => Ok(stat),
        _ => Err(Refusal::wrong_call(
            format!("name one stat with `{}`", terms.stat),
            format_args!("the cells hold one stat; choose from {}", words::list(&extent.stats)),
        )),
    }
}

/// A row's entity, its level's bits, and its keys.
type RowKey = (String, Option<u64>, Vec<Key>);

/// Rows and columns come in the order in which they are first seen.
#[derive(Default)]
struct Cells<'a> {
    axis: &'a str,
    format: Option<NumberFormat>,
    columns: IndexSet<Heading>,
    rows: IndexMap<RowKey, Vec<f64>>,
}

impl Cells<'_> {
    fn add(&mut self, table: &KeyedTable, selection: &Selection) -> Result<(), Refusal> {
        let Some((stat, values)) = table.stats.columns().next() else { return Ok(()) };
        self.format.get_or_insert(stat.format);
        let (across, down): (Vec<_>, Vec<_>) =
            table.keys.iter().cloned().partition(|key| key.heading() == self.axis);
        let member = across.first().map(|key| self.columns.insert_full(Heading::of(key)).0);
        let mut key = (table.short_name().to_owned(), None, down);
        for (level, &value) in table.stats.levels.iter().zip(values) {
            key.1 = member.map(|_| level.to_bits());
            let column = member
                .unwrap_or_else(|| self.columns.insert_full(Heading::Number(level.to_bits())).0);
            let row = match self.rows.get_index_of(&key) {
                Some(row) => row,
                None => self.rows.insert_full(key.clone(), Vec::new()).0,
            };
            if self.rows.len() * self.columns.len() > limits::HELD_CELLS {
                return Err(too_many_cells(selection, Span::NOWHERE, limits::HELD_CELLS));
            }
            let row = &mut self.rows[row];
            row.resize(row.len().max(column + 1), f64::NAN);
            row[column] = value;
        }
        Ok(())
    }

    /// Columns of numbers are put in rising order.
    fn into_pivot(self, stat: String, keys: Vec<String>) -> Pivot {
        let mut order: Vec<_> = (0..self.columns.len()).collect();
        let number = |column: usize| self.columns[column].number().unwrap_or_default();
        order.sort_by(|&a, &b| number(a).total_cmp(&number(b)));
        let mut rows = Vec::new();
        for ((entity, level, keys), values) in self.rows {
            let values =
                order.iter().map(|&column| values.get(column).copied().unwrap_or(f64::NAN));
            rows.push(PivotRow {
                entity,
                level: level.map(f64::from_bits),
                keys,
                values: values.collect(),
            });
        }
        let columns = order.iter().map(|&column| self.columns[column].clone()).collect();
        Pivot {
            stat,
            format: self.format.unwrap_or_default(),
            axis: self.axis.into(),
            keys,
            columns,
            rows,
        }
    }
}
