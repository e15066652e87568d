//! A table that has a row for every level but one.

use std::collections::HashSet;

use super::{progression, series};
use crate::base::number::{Shortest, snap};
use crate::diagnostic::{Report, Severity, Span, codes};
use crate::front::lints::{Computed, Lint};
use crate::ir::{Curve, Interpolation};

#[derive(Default)]
pub struct MissingRows {
    /// The curves that have been looked at, by the places of their names.
    checked: HashSet<Span>,
}

impl Lint for MissingRows {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for curve in progression::curves(entity) {
            // A step curve lists only the levels at which it changes.
            if curve.interpolation != Interpolation::Step && self.checked.insert(curve.name.span) {
                check_curve(entity, curve, report);
            }
        }
        if let Some(levels) = entity.resolved.levels.list() {
            check_levels(entity, levels, report);
        }
    }
}

fn check_curve(entity: &Computed, curve: &Curve, report: &mut Report) {
    let (spacing, gaps) = series::missing_rows(&curve.xs);
    for gap in gaps {
        let (level, made_up) = (Shortest(gap.level), Shortest(snap(curve.at(gap.level))));
        let message = format!(
            "the curve `{}` has no row for {level}, though it has those around it",
            curve.name
        );
        let help = format!("so {made_up} is made up there; add the row, or allow `missing-row`");
        let finding = codes::MISSING_ROW.at(severity(spacing), curve.spans[gap.row], message);
        let stat = progression::readers(entity, curve, gap.level).first().copied();
        entity.add(stat, finding.help(help).at_level(gap.level), report);
    }
}

/// The levels of a sheet's entity are those of its rows.
fn check_levels(entity: &Computed, levels: &[f64], report: &mut Report) {
    let (spacing, gaps) = series::missing_rows(levels);
    if gaps.is_empty() {
        return;
    }
    let bases = progression::bases(entity);
    for gap in gaps {
        let entries = bases.iter().filter_map(|base| {
            Some(base.entry(entity, base.levels.iter().position(|&it| it == levels[gap.row])?))
        });
        let Some(entry) = entries.into_iter().find(|entry| entry.is_listed) else { continue };
        let (name, level) = (entity.resolved.name, Shortest(gap.level));
        let message =
            format!("`{name}` has no row for level {level}, though it has those around it");
        let finding = codes::MISSING_ROW.at(severity(spacing), entry.span, message);
        let help = "so it lacks that level; add the row, or allow `missing-row`";
        entity.add(None, finding.help(help).at_level(gap.level).once(), report);
    }
}

/// A table of every fifth level may well skip one.
fn severity(spacing: f64) -> Severity {
    if spacing == 1.0 { Severity::Warning } else { Severity::Note }
}
