//! A ratio, an order or a sum that nearly all the rows keep.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{LEAST_ROWS, Table};
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::diagnostic::{Diagnostic, codes};

/// At most one row in so many may break a relation, or else just one.
const ROWS_PER_BREAK: usize = 20;
/// A relation is first tried on so many rows, so that two unrelated columns cost next to nothing.
const SAMPLE: usize = 9;
/// With fewer different values, a relation may hold by chance.
const LEAST_VARIETY: usize = 4;
const MOST_ADDENDS: usize = 8;

/// What one row does, unlike the others.
struct Break {
    row: usize,
    columns: Vec<usize>,
    own: String,
    others: String,
}

pub fn check(table: &Table) -> Vec<Diagnostic> {
    let mut by_row: IndexMap<_, Vec<_>> = IndexMap::new();
    for last in 1..table.columns.len() {
        // One relation settles a column, which keeps the work near linear.
        let ratio = (0..last).rev().find_map(|first| ratio(table, [first, last]));
        let sum = (last.saturating_sub(MOST_ADDENDS)..last)
            .rev()
            .find_map(|first| sum(table, first..=last));
        for found in [ratio, sum, order(table, [last - 1, last])].into_iter().flatten().flatten() {
            by_row.entry(found.row).or_default().push(found);
        }
    }
    let note = |breaks: Vec<Break>| {
        // The cell that has a part in the most broken relations is the likeliest slip.
        let counts: HashMap<_, _> =
            breaks.iter().flat_map(|it| it.columns.iter().copied()).counts();
        let column =
            counts.iter().max_by_key(|&(column, count)| (count, column)).map_or(0, |(&it, _)| it);
        let Break { row, own, others, columns } =
            breaks.iter().find(|it| it.columns.contains(&column))?;
        let span = |column: usize| table.columns[column][*row].1;
        let mut note = codes::BROKEN_PATTERN
            .note(span(column), format_args!("for {}, {own}", table.describe(*row)));
        for &other in columns.iter().filter(|&&it| it != column) {
            note = note.label(span(other), name(table, other));
        }
        Some(table.place(note, (*row, table.columns.keys()[column]), others))
    };
    by_row.into_values().filter_map(note).collect()
}

fn name(table: &Table, column: usize) -> String {
    format!("`{}`", table.columns.keys()[column])
}

/// Some rows from all over the table.
fn sample(table: &Table) -> impl Iterator<Item = usize> + Clone {
    (0..table.rows.len()).step_by((table.rows.len() / SAMPLE).max(1))
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values = Vec::from_iter(values.filter(|it| it.is_finite()).sorted_by(f64::total_cmp));
    values.get(values.len() / 2).copied()
}

/// The rows that break a relation, if it is one, and how many keep it. `keeps` gives `None` for a row that has no say.
fn breaking(
    table: &Table,
    columns: &[usize],
    keeps: impl Fn(usize) -> Option<bool>,
) -> Option<(Vec<usize>, usize)> {
    if sample(table).filter(|&row| keeps(row) == Some(false)).count() > 2 {
        return None;
    }
    let (kept, broken): (Vec<_>, Vec<_>) = (0..table.rows.len())
        .filter(|&row| keeps(row).is_some())
        .partition(|&row| keeps(row) == Some(true));
    let is_varied = |&&column: &&usize| {
        kept.iter()
            .map(|&row| table.columns[column][row].0.to_bits())
            .unique()
            .nth(LEAST_VARIETY - 1)
            .is_some()
    };
    let is_relation = kept.len() >= LEAST_ROWS
        && broken.len() <= (kept.len() / ROWS_PER_BREAK).max(1)
        && [columns[0], columns[columns.len() - 1]].iter().filter(is_varied).count() == 2;
    is_relation.then_some((broken, kept.len()))
}

fn ratio(table: &Table, columns: [usize; 2]) -> Option<Vec<Break>> {
    let [a, b] = columns.map(|it| &table.columns[it]);
    let own = |row: usize| Some(b[row].0 / a[row].0).filter(|it| it.is_normal());
    let usual = median(sample(table).filter_map(own))?;
    let off = |row: usize| Some((own(row)? / usual - 1.0).abs());
    // A row that may be only rounded has no say.
    let is_rounded = |row: usize| {
        let is_near =
            |value: f64, exact: f64| number::is_whole(value) && (value - exact).abs() < 1.0;
        is_near(b[row].0, usual * a[row].0) || is_near(a[row].0, b[row].0 / usual)
    };
    let keeps = |row| off(row).filter(|&off| off < 0.02 || !is_rounded(row)).map(|off| off < 0.02);
    let (broken, kept) =
        breaking(table, &columns, keeps).filter(|(_, kept)| 2 * kept > table.rows.len())?;
    let [a, b] = columns.map(|it| name(table, it));
    let times = |ratio| format!("{} times", Shortest(number::significant(ratio, 3)));
    let found = |row| Break {
        row,
        columns: columns.into(),
        own: format!("{b} is {} {a}", times(own(row).unwrap_or_default())),
        others: format!("in {kept} other rows it is {}", times(usual)),
    };
    Some(broken.into_iter().filter(|&row| off(row) > Some(0.1)).map(found).collect())
}

/// Neighbouring columns that add up to one number, or to the last of them.
fn sum(table: &Table, columns: std::ops::RangeInclusive<usize>) -> Option<Vec<Break>> {
    let columns = Vec::from_iter(columns);
    let total = |row: usize, addends: &[usize]| {
        number::significant(addends.iter().map(|&it| table.columns[it][row].0).sum(), 9)
    };
    let (&last, addends) = columns.split_last()?;
    let usual = median(sample(table).map(|row| total(row, &columns)))?;
    let equal = |a: f64, b: f64| (a + b).is_finite().then_some(a == b);
    let to_number = breaking(table, &columns, |row| equal(total(row, &columns), usual));
    let to_last = || {
        breaking(table, &columns, |row| equal(total(row, addends), total(row, &[last])))
            .filter(|_| addends.len() > 1)
    };
    let (addends, goal, (broken, kept)) = match to_number {
        Some(found) => (&columns[..], Shortest(usual).to_string(), found),
        None => (addends, name(table, last), to_last()?),
    };
    let names = words::with_and(&Vec::from_iter(addends.iter().map(|&it| name(table, it))));
    let found = |row| Break {
        row,
        columns: columns.clone(),
        own: format!("{names} add up to {}", Shortest(total(row, addends))),
        others: format!("in {kept} other rows they add up to {goal}"),
    };
    Some(broken.into_iter().map(found).collect())
}

/// Unrelated columns are often in order by chance, so their names must ask for it.
fn order(table: &Table, columns: [usize; 2]) -> Option<Vec<Break>> {
    let [a, b] = columns.map(|it| &table.columns[it]);
    let [first, second] = columns.map(|it| name(table, it));
    let ends = [("min", "max"), ("low", "high"), ("first", "last"), ("start", "end")];
    if !ends.iter().any(|(low, high)| first.contains(low) && first.replace(low, high) == second) {
        return None;
    }
    let keeps = |row: usize| (a[row].0 * b[row].0).is_normal().then(|| a[row].0 <= b[row].0);
    let (broken, kept) = breaking(table, &columns, keeps)?;
    let found = |row| Break {
        row,
        columns: columns.into(),
        own: format!("{first} is above {second}"),
        others: format!("in {kept} other rows it is not"),
    };
    Some(broken.into_iter().map(found).collect())
}
