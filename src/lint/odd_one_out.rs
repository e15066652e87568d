//! One item that treats a stat unlike nearly all the others.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::diagnostic::{Report, codes};
use crate::eval::Model;
use crate::ir::{Callee, Expr, ExprKind, Modifier, Stage};

/// A habit takes this many items, and there must be this many for each that departs from it.
const MAJORITY: usize = 5;
/// More departures than this are a second habit.
const MOST_ODD: usize = 2;

struct Use<'m> {
    item: &'m str,
    modifier: &'m Modifier,
    curve: Option<&'m Expr>,
}

impl<'m> Use<'m> {
    fn curve_name(&self) -> Option<&'m str> {
        if let ExprKind::Call(Callee::Named(name), _) = &self.curve?.kind {
            Some(name)
        } else {
            None
        }
    }
}

pub fn check(model: &Model, report: &mut Report) {
    let is_curve = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(Callee::Named(name), _) if model.rules.curves.contains_key(&**name));
    let mut by_stat: IndexMap<&str, Vec<Use>> = IndexMap::new();
    for subject in
        model.shown().filter(|&subject| model.is_item(subject) && !model.is_variant(subject))
    {
        for modifier in model.entity(subject).groups.iter().flat_map(|group| &group.modifiers) {
            let used =
                Use { item: model.name(subject), modifier, curve: modifier.amount.find(&is_curve) };
            by_stat.entry(&modifier.stat.text).or_default().push(used);
        }
    }
    let mut borrowings = HashMap::new();
    for (curve, readers) in tally(by_stat.values().flatten(), Use::curve_name) {
        let strays = departures(readers.into_iter(), |it| Some(&it.modifier.stat.text));
        borrowings.extend(
            strays.map(|(odd, usual, count)| ((curve, &*odd.modifier.stat.text), (usual, count))),
        );
    }
    for (stat, uses) in &by_stat {
        for (odd, usual, count) in departures(uses.iter(), |it| Some(key_of(it.modifier.stage))) {
            let message = format!(
                "`{}` uses `{}` for `{stat}`, where {count} other items use `{usual}`",
                odd.item,
                key_of(odd.modifier.stage)
            );
            let help =
                "an amount adds and a multiplier scales, so the same number means something else";
            report.add(
                codes::ODD_ONE_OUT.warning(odd.modifier.span(), message).help(help).about(odd.item),
            );
        }
        let unusual = departures(uses.iter(), Use::curve_name)
            .map(|(odd, usual, count)| (odd, format!("{count} other items use `{usual}`")));
        // Where a stat has several usual curves, one that belongs to another stat still stands out.
        let borrowed = uses.iter().filter_map(|odd| {
            let &(usual, count) = borrowings.get(&(odd.curve_name()?, *stat))?;
            Some((odd, format!("{count} other items use that curve for `{usual}`")))
        });
        for (odd, habit) in unusual.chain(borrowed) {
            let message = format!(
                "`{}` scales `{stat}` by `{}`, where {habit}",
                odd.item,
                odd.curve_name().unwrap_or_default()
            );
            let span = odd.curve.map_or(odd.modifier.span(), |curve| curve.span);
            report.add(
                codes::ODD_ONE_OUT
                    .warning(span, message)
                    .help("was the effect copied from another stat?")
                    .about(odd.item)
                    .once(),
            );
        }
    }
}

/// Starbound's word for the stage.
fn key_of(stage: Stage) -> &'static str {
    match stage {
        Stage::Compounded | Stage::Summed => "baseMultiplier",
        Stage::Static => "amount",
        Stage::Final => "effectiveMultiplier",
    }
}

fn tally<'a, 'm: 'a>(
    uses: impl Iterator<Item = &'a Use<'m>>,
    key: impl Fn(&Use<'m>) -> Option<&'m str>,
) -> IndexMap<&'m str, Vec<&'a Use<'m>>> {
    let mut tally: IndexMap<_, Vec<_>> = IndexMap::new();
    uses.filter_map(|used| Some((key(used)?, used)))
        .for_each(|(key, used)| tally.entry(key).or_default().push(used));
    tally
}

/// The few uses whose key is not that of nearly all, each with the usual key and its count.
fn departures<'a, 'm: 'a>(
    uses: impl Iterator<Item = &'a Use<'m>>,
    key: impl Fn(&Use<'m>) -> Option<&'m str>,
) -> impl Iterator<Item = (&'a Use<'m>, &'m str, usize)> {
    let mut tally = tally(uses, key);
    tally.sort_by_key(|_, uses| uses.len());
    let (usual, count) = tally.pop().map_or(("", 0), |(key, uses)| (key, uses.len()));
    let odd: Vec<_> = tally.into_values().flatten().collect();
    let is_habit = odd.len() <= MOST_ODD.max(count / 50) && count >= MAJORITY * odd.len();
    odd.into_iter().filter(move |_| is_habit).map(move |odd| (odd, usual, count))
}
