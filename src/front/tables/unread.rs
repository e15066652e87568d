//! The columns that no formula has a use for. They become inputs and texts all the same, so that
//! `--where`, `--sort` and `diff` can read them.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Itertools;

use super::columns::Column;
use super::entity;
use super::entry::RowKind;
use super::lineage::ancestors;
use super::rows::{Group, Layout};
use crate::diagnostic::{Report, Span};
use crate::ir::{self, EntityDef, Expr, RuleSet, UnreadColumn};

/// The rows of one name, and their columns that set nothing.
pub struct Unread<'a, 'b> {
    pub layout: &'b Layout<'a>,
    pub group: &'b Group<'a>,
    /// The index of each, and whether it holds numbers.
    pub columns: &'b [(usize, bool)],
}

/// Comes after every row is filled, and takes no name that could change a number.
pub fn add(rows: &[Unread], rules: &mut RuleSet) {
    if rows.is_empty() {
        return;
    }
    let of_entities = names(rules.entities.values().map(|entity| &entity.item));
    let of_rows = HashSet::<_>::from_iter(rows.iter().map(|row| &row.group.name.text));
    let descends_from_row = |name: &&String| {
        let lineage = ancestors(name, &rules.entities).unwrap_or_default();
        lineage.iter().filter_map(|it| it.extends.as_ref()).any(|it| of_rows.contains(&it.text))
    };
    let heirs = rules.entities.keys().filter(descends_from_row);
    let of_heirs = names(heirs.map(|name| &rules.entities[name].item));
    let entities = rules.entities.values().map(|it| &it.item.inputs);
    let inputs = entities.chain(rules.effects.values().map(|it| &it.item.inputs)).flatten();
    // A merged cell may be read in one row, and not in the next.
    let read = HashSet::<Span>::from_iter(inputs.map(|(_, input)| input.span));
    for &Unread { layout, group, columns } in rows {
        let is_effect = layout.entry.rows == RowKind::Effects;
        // An effect's input would take the place of its wearer's.
        let taken = if is_effect { &of_entities } else { &of_heirs };
        for &(index, has_numbers) in columns {
            let column = &layout.columns[index];
            if taken.contains(&column.name) || rules.inputs.contains_key(&column.name) {
                continue;
            }
            let input = if has_numbers {
                input(layout, group, column)
            } else {
                text(layout, group, column)
            };
            let Some(input) = input.filter(|it| !read.contains(&it.span)) else { continue };
            rules.unread_columns.insert(input.span, UnreadColumn { is_exported: column.is_named });
            let inputs = match is_effect {
                true => &mut rules.effects[&group.name.text].item.inputs,
                false => &mut rules.entities[&group.name.text].item.inputs,
            };
            ir::insert(inputs, &column.name, input.span, input);
        }
    }
}

/// The names of the entities' stats and inputs, as formulas spell them.
fn names<'r>(entities: impl Iterator<Item = &'r EntityDef>) -> HashSet<String> {
    let names = entities.flat_map(|entity| entity.stats.keys().chain(entity.inputs.keys()));
    names.unique().map(|name| name.replace(['-', ' '], "_")).collect()
}

/// `None` unless each of the rows has a number. Nothing depends on them, so no fault is told.
fn input<'a>(layout: &Layout<'a>, group: &Group<'a>, column: &Column<'a>) -> Option<Expr> {
    let values = layout.values(column, &group.rows, &IndexSet::new(), &mut Report::default());
    let numbers = values.into_iter().map(|value| value.filter(|it| it.as_number().is_some()));
    let values = group.rows.iter().zip(numbers).map(|(&(level, _), it)| Some((level, it?)));
    let values: entity::Values = values.collect::<Option<_>>()?;
    (!values.is_empty() && column.levels(group.rows[0].1).next().is_none())
        .then(|| entity::input(values))
}

fn text<'a>(layout: &Layout<'a>, group: &Group<'a>, column: &Column<'a>) -> Option<Expr> {
    let words = layout.words(column, &group.rows, &mut Report::default());
    entity::text(&group.rows, words, column.number(), None)
}
