//! A curve that rises and also falls, where no table of levels would show it.

use std::collections::HashSet;

use super::odd_entries;
use super::series::{first_fall, rises};
use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes};
use crate::eval::Model;
use crate::front::lints::{Computed, Lint};
use crate::ir::Curve;

#[derive(Default)]
pub struct CurveDips {
    checked: HashSet<Span>,
}

impl Lint for CurveDips {
    /// An item shows one level, but can be made at any, so its curves stand in for it.
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        if entity.table.levels.len() > 1 {
            return;
        }
        for curve in entity.program().curves() {
            if self.checked.insert(curve.name.span)
                && let Some(dip) = dip(curve, Severity::Warning)
            {
                let help = "so an item of that level is weaker than one below it";
                entity.add(None, dip.help(help), report);
            }
        }
    }

    /// What the curves in a file of curves are for is not known, so a dip is only worth a note.
    fn finish(&mut self, model: &Model, report: &mut Report) {
        for entity in model.subjects().map(|subject| model.entity(subject)) {
            if !entity.is_curve_file || entity.is_hidden {
                continue;
            }
            for name in entity.stats.keys() {
                let curve = model.rules.curves.get(name).and_then(|curve| curve.item.as_ref());
                report.extend(curve.and_then(|curve| dip(curve, Severity::Note)));
            }
        }
    }
}

fn dip(curve: &Curve, severity: Severity) -> Option<Diagnostic> {
    let Curve { name, xs, ys, spans, .. } = curve;
    let point = first_fall(ys).filter(|_| rises(ys))?;
    // A typo has a finding of its own, on the very point.
    if odd_entries::typos_out_of_order(curve)
        .iter()
        .any(|odd| [point, point + 1].contains(&odd.row))
    {
        return None;
    }
    let [from, to, x] = [ys[point], ys[point + 1], xs[point + 1]].map(Shortest);
    let message = format!("the curve `{name}` falls from {from} to {to} at {x}");
    Some(codes::STAT_FALLS.at(severity, spans[point + 1], message))
}
