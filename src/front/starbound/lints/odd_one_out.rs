//! One item that treats a stat unlike nearly all the others.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Report, Span, codes};
use crate::eval::Model;
use crate::front::lints::Lint;
use crate::ir::{Callee, Expr, ExprKind, Modifier, Stage};

/// A habit takes this many items, and there must be this many for each that departs from it.
const MAJORITY: usize = 5;
/// More departures than this are a second habit.
const MOST_ODD: usize = 2;
/// But among very many items, one in this many may depart.
const RARITY: usize = 50;

#[derive(Default)]
pub struct OddOneOut;

/// One modifier of one item.
#[derive(Clone, Copy)]
struct Use<'m> {
    item: &'m str,
    stat: &'m str,
    /// Starbound's word for its stage.
    key: &'static str,
    span: Span,
    /// The curve that scales it, and where that is read.
    curve: Option<(&'m str, Span)>,
}

/// What nearly all of some uses do, and the few that do otherwise.
struct Habit<'m> {
    usual: &'m str,
    count: usize,
    odd: Vec<Use<'m>>,
}

impl Lint for OddOneOut {
    fn finish(&mut self, model: &Model, report: &mut Report) {
        let by_stat = group(&uses(model), |used| Some(used.stat));
        let borrowed = borrowed_curves(&by_stat);
        for uses in by_stat.values() {
            check_keys(uses, report);
            check_curves(uses, report);
            // Where a stat has several usual curves, one that belongs to another stat stands out.
            for odd in uses {
                let habit = odd.curve_name().and_then(|curve| borrowed.get(&(curve, odd.stat)));
                report.extend(habit.and_then(|habit| odd_curve(odd, habit)));
            }
        }
    }
}

fn check_keys(uses: &[Use], report: &mut Report) {
    let Some(Habit { usual, count, odd }) = habit(uses, |used| Some(used.key)) else { return };
    for Use { item, stat, key, span, .. } in odd {
        let message =
            format!("`{item}` uses `{key}` for `{stat}`, where {count} other items use `{usual}`");
        let help =
            "an amount adds and a multiplier scales, so the same number means something else";
        report.add(codes::ODD_ONE_OUT.warning(span, message).help(help).about(item));
    }
}

fn check_curves(uses: &[Use], report: &mut Report) {
    let Some(Habit { usual, count, odd }) = habit(uses, Use::curve_name) else { return };
    for used in &odd {
        report.extend(odd_curve(used, &format!("{count} other items use `{usual}`")));
    }
}

/// For each curve and each stat that seldom reads it, what the other items do with that curve.
fn borrowed_curves<'m>(
    by_stat: &IndexMap<&'m str, Vec<Use<'m>>>,
) -> HashMap<(&'m str, &'m str), String> {
    let uses = Vec::from_iter(by_stat.values().flatten().copied());
    let mut borrowed = HashMap::new();
    for (curve, readers) in group(&uses, Use::curve_name) {
        let Some(Habit { usual, count, odd }) = habit(&readers, |used| Some(used.stat)) else {
            continue;
        };
        for used in odd {
            let habit = format!("{count} other items use that curve for `{usual}`");
            borrowed.insert((curve, used.stat), habit);
        }
    }
    borrowed
}

fn odd_curve(&Use { item, stat, curve, .. }: &Use, habit: &str) -> Option<Diagnostic> {
    let (curve, span) = curve?;
    let message = format!("`{item}` scales `{stat}` by `{curve}`, where {habit}");
    let warning = codes::ODD_ONE_OUT.warning(span, message);
    Some(warning.help("was the effect copied from another stat?").about(item).once())
}

fn uses(model: &Model) -> Vec<Use<'_>> {
    let mut uses = Vec::new();
    for item in model.shown().filter(|&it| model.is_item(it) && !model.is_variant(it)) {
        for modifier in model.entity(item).groups.iter().flat_map(|group| &group.modifiers) {
            uses.push(Use::new(model, model.name(item), modifier));
        }
    }
    uses
}

impl<'m> Use<'m> {
    fn new(model: &Model, item: &'m str, modifier: &'m Modifier) -> Self {
        let key = match modifier.stage {
            Stage::Compounded | Stage::Summed => "baseMultiplier",
            Stage::Static => "amount",
            Stage::Final => "effectiveMultiplier",
        };
        let is_curve =
            |expr: &Expr| called(expr).is_some_and(|name| model.rules.curves.contains_key(name));
        let read = modifier.amount.find(&is_curve);
        let curve = read.and_then(|read| Some((called(read)?, read.span)));
        Self { item, stat: &modifier.stat.text, key, span: modifier.span(), curve }
    }

    fn curve_name(&self) -> Option<&'m str> {
        self.curve.map(|(name, _)| name)
    }
}

fn called(expr: &Expr) -> Option<&str> {
    if let ExprKind::Call(Callee::Named(name), _) = &expr.kind { Some(name) } else { None }
}

/// The uses that have a `feature`, by that feature.
fn group<'m>(
    uses: &[Use<'m>],
    feature: impl Fn(&Use<'m>) -> Option<&'m str>,
) -> IndexMap<&'m str, Vec<Use<'m>>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for used in uses {
        if let Some(feature) = feature(used) {
            groups.entry(feature).or_default().push(*used);
        }
    }
    groups
}

/// `None` unless nearly all of the uses agree in `feature`.
fn habit<'m>(uses: &[Use<'m>], feature: impl Fn(&Use<'m>) -> Option<&'m str>) -> Option<Habit<'m>> {
    let mut groups = group(uses, feature);
    groups.sort_by_key(|_, uses| uses.len());
    let (usual, majority) = groups.pop()?;
    let count = majority.len();
    let odd = Vec::from_iter(groups.into_values().flatten());
    let are_few = odd.len() <= MOST_ODD.max(count / RARITY) && count >= MAJORITY * odd.len();
    are_few.then_some(Habit { usual, count, odd })
}
