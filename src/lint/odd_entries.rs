//! One entry of a list, a curve or a formula that does not fit the others, and its likely typo.

use std::collections::{HashMap, HashSet};

use super::progression::{self, Base};
use super::series::{self, Odd, Slip};
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes};
use crate::eval::{Model, StatPlan};
use crate::front::lints::{Computed, Lint};
use crate::ir::Curve;

#[derive(Default)]
pub struct OddEntries {
    /// By the span of the curve's name, since many entities may read one curve.
    of_curves: HashMap<Span, Vec<Odd>>,
}

struct Found<'a> {
    stat: Option<&'a StatPlan>,
    finding: Diagnostic,
    /// The entry after it, which the stat may fall to.
    next: Option<Span>,
}

impl Lint for OddEntries {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        for Found { stat, finding, .. } in self.find(entity) {
            entity.add(stat, finding, report);
        }
    }

    /// What a curve is for is not known if nothing reads it, so its typo is only worth a note.
    fn finish(&mut self, model: &Model, report: &mut Report) {
        for curve in model.rules.curves.values().flat_map(|curve| &curve.item) {
            if self.of_curves.contains_key(&curve.name.span) {
                continue;
            }
            for odd in &typos_out_of_order(curve) {
                let mut note = of_curve(curve, odd);
                note.severity = Severity::Note;
                report.add(note);
            }
        }
    }
}

/// The odd points that are found whatever the curve is read with.
pub fn typos_out_of_order(curve: &Curve) -> Vec<Odd> {
    let mut odd = series::odd_entries(&curve.xs, &curve.ys);
    odd.retain(|odd| odd.breaks_order && is_plain_typo(curve, odd));
    odd
}

/// A curve of something other than the level may have any shape, so it takes more to suspect it.
fn is_plain_typo(curve: &Curve, odd: &Odd) -> bool {
    odd.typo.is_some() && curve.xs.len() >= 5
}

fn of_curve(curve: &Curve, odd: &Odd) -> Diagnostic {
    let (who, at) =
        (format!("the curve `{}`", curve.name), Shortest(curve.xs[odd.row]).to_string());
    finding(&who, &at, odd, &curve.ys, curve.spans[odd.row])
}

impl OddEntries {
    /// The spans at which a fall is only the sign of an odd entry.
    pub fn explained_falls(&mut self, entity: &Computed) -> HashSet<Span> {
        let falls =
            self.find(entity).into_iter().filter(|it| *it.finding.code == codes::STAT_FALLS);
        falls.flat_map(|it| [Some(it.finding.span), it.next]).flatten().collect()
    }

    fn find<'a>(&mut self, entity: &'a Computed) -> Vec<Found<'a>> {
        let mut found = Vec::new();
        for base in progression::bases(entity) {
            for odd in series::odd_entries(&base.levels, &base.values) {
                found.extend(in_base(entity, &base, &odd));
            }
        }
        for curve in progression::curves(entity) {
            let odd = self.of_curves.entry(curve.name.span);
            for odd in odd.or_insert_with(|| series::odd_entries(&curve.xs, &curve.ys)) {
                found.extend(in_curve(entity, curve, odd));
            }
        }
        found
    }
}

fn in_base<'a>(entity: &Computed, base: &Base<'a>, odd: &Odd) -> Option<Found<'a>> {
    let entry = base.entry(entity, odd.row);
    let level = base.levels[odd.row];
    let has_next = odd.row + 1 < base.values.len();
    let (who, at) = (entity.describe(base.stat), format!("level {}", Shortest(level)));
    entry.is_own.then(|| Found {
        stat: Some(base.stat),
        finding: finding(&who, &at, odd, &base.values, entry.span).at_level(level),
        next: has_next.then(|| base.entry(entity, odd.row + 1).span),
    })
}

fn in_curve<'a>(entity: &'a Computed, curve: &Curve, odd: &Odd) -> Vec<Found<'a>> {
    let x = curve.xs[odd.row];
    let readers = progression::readers(entity, curve, x);
    // A curve's ends are often set apart, for levels that nothing has.
    let is_end = odd.row == 0 || odd.row + 1 == curve.xs.len();
    if readers.is_empty() && (!is_plain_typo(curve, odd) || is_end && !odd.is_sure) {
        return Vec::new();
    }
    let finding = of_curve(curve, odd);
    let next = curve.spans.get(odd.row + 1).copied();
    if readers.is_empty() {
        return vec![Found { stat: None, finding, next }];
    }
    let found = |stat| Found { stat: Some(stat), finding: finding.clone().at_level(x), next };
    readers.into_iter().map(found).collect()
}

fn finding(who: &str, at: &str, odd: &Odd, values: &[f64], span: Span) -> Diagnostic {
    let around = &values[odd.row.saturating_sub(1)..values.len().min(odd.row + 2)];
    let others = [&values[..odd.row], &values[odd.row + 1..]].concat();
    let makes_a_fall = !around.is_sorted() && (odd.breaks_order || others.is_sorted());
    let code = if makes_a_fall { &codes::STAT_FALLS } else { &codes::ODD_ENTRY };
    let severity = if odd.is_sure { Severity::Warning } else { Severity::Note };

    // It has the digits that the other entries have.
    let has_only = |decimals| others.iter().all(|&it| number::to_fixed(it, decimals) == it);
    let expected = number::significant(odd.expected, 3);
    let expected =
        (0..6).find(|&it| has_only(it)).map_or(expected, |it| number::to_fixed(expected, it));
    let [before, value, expected] = [around[0], values[odd.row], expected].map(Shortest);
    let is_dip = makes_a_fall && value.0 < before.0;
    let message = if is_dip {
        format!("{who} falls from {before} to {value} at {at}")
    } else if expected.0 < 0.0 && values.iter().all(|&it| it >= 0.0) {
        format!("{who} is {value} at {at}, which is far from the entries around it")
    } else {
        format!("{who} is {value} at {at}, where the entries around it suggest about {expected}")
    };
    let question = match odd.typo.map(|typo| typo.slip) {
        Some(Slip::Sign) => "is its sign wrong?",
        Some(Slip::ExtraDigit) => "has it a digit too many?",
        Some(Slip::DroppedDigit) => "has it lost a digit?",
        Some(Slip::SwappedDigits) => "are two digits swapped?",
        Some(Slip::DecimalPoint) => "is its decimal point in the wrong place?",
        None if is_dip => "players lose by levelling up;",
        None => "is it a typo?",
    };
    let fits =
        odd.typo.map(|typo| format!(" {} would fit;", Shortest(typo.meant))).unwrap_or_default();
    let help = format!("{question}{fits} if that is meant, allow `{}`", code.name);
    code.at(severity, span, message).help(help).once()
}
