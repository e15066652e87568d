//! Trees to IR and diagnostics. A game's quirks of reading end here, and no stat is computed.

pub mod glest;
pub mod native;
pub mod reldens;
pub mod starbound;

use std::fmt::Display;

use crate::base::limits;
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, Name, Report, Span, codes};
use crate::ir::{self, EntityDef, Expr, LevelRange, Modifier, RuleSet, Stage};
use crate::syntax::Node;

/// Reads a number from a game's JSON. One in quotes is a slip, of which `consequence` tells.
fn json_number(
    node: &Node,
    what: impl Display,
    consequence: &str,
    report: &mut Report,
) -> Option<f64> {
    if let Some(number) = node.as_number() {
        return Some(number);
    }
    let Some(number) = node.as_text().and_then(|text| number::parse(text.trim())) else {
        return report
            .fail(node.mismatch(what, "a number").help("write a decimal such as `12` or `0.5`"));
    };
    let fault =
        codes::QUOTED_NUMBER.recoverable(node.span, format_args!("{what} is a number in quotes"));
    report.add(
        fault
            .help(format_args!("{consequence}; remove the quotes"))
            .fix(Shortest(number).to_string()),
    );
    Some(number)
}

/// The known key that `key` is a slip for, in a file where most keys are none of levelmod's business.
fn misspelling_of<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let is_near = |known: &&str| {
        known.eq_ignore_ascii_case(key)
            || known.len() >= 8
                && known.get(..1) == key.get(..1)
                && known.len().abs_diff(key.len()) <= 2
                && strsim::osa_distance(known, key) <= 2
    };
    known.iter().copied().find(is_near).filter(|_| !known.contains(&key))
}

/// Warns of each key of `object` that is nearly one of `known`, and that the game so ignores.
fn warn_of_misspelt_keys(object: &Node, known: &[&str], game: &str, report: &mut Report) {
    for Name { text, span } in
        object.as_object().unwrap_or_default().iter().map(|member| &member.key)
    {
        if let Some(meant) = misspelling_of(text, known) {
            let warning =
                codes::UNKNOWN_KEY.warning(*span, format_args!("{game} ignores the key `{text}`"));
            report.add(
                warning.help(format_args!("did you mean `{meant}`?")).guess(format!("\"{meant}\"")),
            );
        }
    }
}

/// An entity with a stat for each of these curves, shown at every x that has a point.
pub fn curve_file(rules: &RuleSet, curves: &[&str]) -> EntityDef {
    let mut entity = EntityDef {
        is_curve_file: true,
        levels: Some(LevelRange::ALL),
        is_fractional: Some(true),
        ..EntityDef::default()
    };
    let mut xs = Vec::new();
    for curve in curves.iter().filter_map(|name| rules.curves.get(*name)?.item.as_ref()) {
        let Name { text, span } = &curve.name;
        ir::insert(&mut entity.stats, text, *span, Expr::call(text, [Expr::level()], *span).into());
        xs.extend(curve.xs.iter().filter(|x| x.abs() <= limits::LEVEL_MAGNITUDE));
    }
    xs.sort_by(f64::total_cmp);
    xs.dedup();
    entity.show = (!xs.is_empty()).then(|| xs.into_iter().collect());
    entity
}

fn wildcard_as_stat(stat: &Name) -> Diagnostic {
    codes::BARRED_CHARACTER
        .error(stat.span, format_args!("levelmod would take the stat `{stat}` for a pattern"))
        .help("rename it")
}

/// A game's own modifier skips, without fault, whatever lacks its stat.
fn game_modifier(stat: &str, stat_span: Span, stage: Stage, amount: Expr) -> Modifier {
    Modifier { is_optional: true, ..Modifier::new(Name::new(stat, stat_span), stage, amount) }
}
