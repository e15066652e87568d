//! One entity beside the others of its table: rows that are pasted from another, and growth of another shape.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{LEAST_ROWS, Table};
use crate::base::words;
use crate::diagnostic::{Diagnostic, codes};

/// With fewer numbers that vary, two entities may agree by chance.
const LEAST_NUMBERS_ALIKE: usize = 8;
/// With more copies than one for so many entities, copies are the table's habit.
const ENTITIES_PER_COPY: usize = 10;
/// By how much of their whole growth the peers may differ halfway, and an odd one must.
const ALIKE: f64 = 0.04;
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
    // An entity that is another at all its levels is a second name for it.
    copies.retain(|&(owner, _), rows| {
        let numbers: usize = rows.iter().map(|&(row, _)| filled(row).count()).sum();
        numbers >= LEAST_NUMBERS_ALIKE && (rows.len() < owners[owner].len() || rows.len() == 1)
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
    let length = owners[owners.len() / 2].len();
    let share = |rows: &Range<usize>| {
        let middle = rows.start + length / 2;
        let [first, halfway, last] = [rows.start, middle, rows.end - 1].map(|row| cells[row].0);
        Some(((halfway - first) / (last - first), middle)).filter(|it| it.0.is_finite())
    };
    let peers = owners.iter().filter(|rows| rows.len() == length && length >= LEAST_ROWS);
    let shares = Vec::from_iter(peers.filter_map(share).sorted_by(|a, b| a.0.total_cmp(&b.0)));
    let usual = shares.get(shares.len() / 2).filter(|_| shares.len() >= LEAST_ROWS)?.0;
    let &(own, row) = shares.iter().filter(|it| (it.0 - usual).abs() > ALIKE).exactly_one().ok()?;
    let [own_share, usual_share] = [own, usual].map(|share| format!("{:.0}%", 100.0 * share));
    let message = format!("`{name}` of {} has done {own_share} of its growth", table.describe(row));
    let others = format!("its {} peers have done about {usual_share} by then", shares.len() - 1);
    ((own - usual).abs() > UNLIKE).then(|| {
        table.place(codes::BROKEN_PATTERN.note(cells[row].1, message), (row, name), &others)
    })
}
