//! One entity beside the others of its table: rows that are pasted from another, and growth of another shape.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{LEAST_ROWS, Table};
use crate::base::words;
use crate::diagnostic::{Diagnostic, codes};

/// With fewer numbers that vary, two entities may agree because one follows from another.
const LEAST_NUMBERS_ALIKE: usize = 4;
/// How likely it may be that some two entities of the table agree so by chance.
const MOST_CHANCE: f64 = 0.01;
/// With more copies than one for so many entities, copies are the table's habit.
const ENTITIES_PER_COPY: usize = 10;
/// By how much of its whole growth an odd entity must differ halfway from all its peers.
const UNLIKE: f64 = 0.15;

pub fn check(table: &Table) -> Vec<Diagnostic> {
    let owners = table.owners();
    if owners.len() < LEAST_ROWS {
        return Vec::new();
    }
    let mut findings = pasted(table, &owners);
    findings
        .extend((0..table.columns.len()).filter_map(|column| other_shape(table, &owners, column)));
    findings
}

fn pasted(table: &Table, owners: &[Range<usize>]) -> Vec<Diagnostic> {
    let varied = Vec::from_iter(
        table
            .columns
            .iter()
            .filter(|(_, cells)| !cells.iter().map(|it| it.0.to_bits()).all_equal()),
    );
    let (mut firsts, mut copies) = (HashMap::new(), IndexMap::<_, Vec<_>>::new());
    for (owner, rows) in owners.iter().enumerate() {
        for row in rows.clone() {
            let numbers = Vec::from_iter(varied.iter().map(|(_, cells)| cells[row].0.to_bits()));
            let &mut (source, original) = firsts
                .entry((table.rows[row].level.map(f64::to_bits), numbers))
                .or_insert((owner, row));
            if source != owner {
                copies.entry((owner, source)).or_default().push((row, original));
            }
        }
    }
    let filled = |row: usize| varied.iter().filter(move |(_, cells)| cells[row].0.is_normal());
    let counts = Vec::from_iter(
        varied.iter().map(|(_, cells)| cells.iter().map(|it| it.0.to_bits()).counts()),
    );
    // How likely a row is to have these numbers, going by the other rows.
    let chance = |row: usize| {
        let shares = varied
            .iter()
            .zip(&counts)
            .map(|((_, cells), counts)| counts[&cells[row].0.to_bits()] - 1);
        shares.map(|count| count as f64 / table.rows.len() as f64).product::<f64>()
    };
    let pairs = (owners.len() * owners.len() / 2) as f64;
    // An entity that is another at all its levels is a second name for it.
    copies.retain(|&(owner, _), rows| {
        let numbers: usize = rows.iter().map(|&(row, _)| filled(row).count()).sum();
        numbers >= LEAST_NUMBERS_ALIKE
            && pairs * rows.iter().map(|&(row, _)| chance(row)).product::<f64>() <= MOST_CHANCE
            && (rows.len() < owners[owner].len() || rows.len() == 1)
    });
    if copies.len() > (owners.len() / ENTITIES_PER_COPY).max(1) {
        return Vec::new();
    }
    let note = |rows: Vec<(usize, usize)>| {
        let ((row, original), (name, cells)) = (rows[0], filled(rows[0].0).next()?);
        let more = if rows.len() > 1 {
            format!(", and at {}", words::count(rows.len() - 1, "later level"))
        } else {
            String::new()
        };
        let message = format!(
            "{} has just the numbers of `{}`{more}",
            table.describe(row),
            table.rows[original].owner
        );
        let note =
            codes::PASTED_ROWS.note(cells[row].1, message).label(cells[original].1, "the same");
        Some(table.place(note, (row, name), "the others each have numbers of their own"))
    };
    copies.into_values().filter_map(note).collect()
}

/// The one entity that has done another share of its growth by its middle level than all the others.
fn other_shape(table: &Table, owners: &[Range<usize>], column: usize) -> Option<Diagnostic> {
    let (&name, cells) = table.columns.get_index(column)?;
    let share = |rows: &Range<usize>| {
        let [first, last] = [rows.start, rows.end - 1];
        let middles = [(first + last) / 2, (first + last).div_ceil(2)];
        let halfway = (cells[middles[0]].0 + cells[middles[1]].0) / 2.0;
        let share = (halfway - cells[first].0) / (cells[last].0 - cells[first].0);
        // What goes up and down has no shape of growth.
        (0.0..=1.0).contains(&share).then_some((share, middles[0]))
    };
    let peers = owners.iter().filter(|rows| rows.len() >= LEAST_ROWS);
    let shares = Vec::from_iter(peers.filter_map(share).sorted_by(|a, b| a.0.total_cmp(&b.0)));
    if shares.len() < LEAST_ROWS {
        return None;
    }
    let is_apart = |&(&(own, _), others): &(&(f64, usize), &[(f64, usize)])| {
        let [low, high] = [others[0].0, others[others.len() - 1].0];
        (low - own).max(own - high) > UNLIKE.max(high - low)
    };
    let (&(own, row), others) =
        [shares.split_first()?, shares.split_last()?].into_iter().find(is_apart)?;
    let [own, usual] =
        [own, others[others.len() / 2].0].map(|share| format!("{:.0}%", 100.0 * share));
    let message =
        format!("`{name}` of `{}` has done {own} of its growth halfway up", table.rows[row].owner);
    let others = format!("its {} peers have done about {usual} by then", others.len());
    Some(table.place(codes::BROKEN_PATTERN.note(cells[row].1, message), (row, name), &others))
}
