//! Overrides that override nothing, because their names are slightly off.

use std::collections::{HashMap, HashSet};

use crate::base::words;
use crate::diagnostic::{Diagnostic, Report, Span, codes};
use crate::eval::{Model, Resolved};
use crate::ir::{Builtin, Callee, Definition, Expr, ExprKind};

/// Two stats, or two modifiers' names, that differ only in case, spaces or hyphens.
pub fn look_alikes(resolved: &Resolved) -> Vec<Diagnostic> {
    let stats = resolved.stats.iter().map(|(name, stat)| ("stat", *name, stat.span));
    let groups = resolved
        .groups
        .iter()
        .filter_map(|(_, group)| Some(("modifier", group.name.as_deref()?, group.span)));
    let mut seen: HashMap<_, (&str, Span)> = HashMap::new();
    let finding = |(kind, name, span): (&'static str, _, _)| {
        let folded = str::to_lowercase(name).replace([' ', '-', '_'], "");
        let (first, first_span) = *seen.entry((kind, folded)).or_insert((name, span));
        (first != name).then(|| {
            let warning = codes::LOOK_ALIKE
                .warning(span, format_args!("`{name}` is another {kind} than `{first}`"));
            warning
                .label(first_span, "the other")
                .help("if it is meant to replace that one, spell it the same")
                .once()
        })
    };
    // The games' names are the games' business.
    stats.chain(groups).filter(|_| resolved.profile.is_native).filter_map(finding).collect()
}

pub fn check_inputs(model: &Model, report: &mut Report) {
    let rules = &model.rules;
    let of_entities = model.subjects().filter(|&it| {
        !model.is_variant(it) && model.entity(it).engine.is_none() && !model.is_item(it)
    });
    let of_entities =
        of_entities.map(|subject| (model.name(subject), &model.entity(subject).inputs));
    let of_effects =
        rules.effects.iter().map(|(name, effect)| (name.as_str(), &effect.item.inputs));
    let mut owners =
        of_entities.chain(of_effects).filter(|(_, inputs)| !inputs.is_empty()).peekable();

    // A formula that is at fault may be the very one that should read the input.
    if owners.peek().is_none() || report.failures() > 0 {
        return;
    }
    let mut read = HashSet::new();
    rules.formulas().for_each(|formula| collect_names(formula, &mut read));
    let mut names = Vec::from_iter(read.iter().copied());
    names.sort_unstable();
    for (owner, inputs) in owners {
        let is_read = |name: &str| {
            read.contains(name)
                || read.contains(&*name.replace(['-', ' '], "_"))
                || Some(name) == rules.conventions.level_offset
        };
        // `roll` shows a drawn input, whether or not anything reads it.
        for (name, Definition { span, .. }) in
            inputs.iter().filter(|(name, it)| !is_read(name) && it.item.find(&is_draw).is_none())
        {
            let near = words::nearest(name, names.iter().copied().take(500));
            let help = near.map_or("remove it, or use it in a formula".into(), |near| {
                format!("did you mean `{near}`?")
            });
            report.add(
                codes::UNUSED_INPUT
                    .warning(*span, format_args!("no formula reads the input `{name}`"))
                    .help(help)
                    .about(owner),
            );
        }
    }
}

fn collect_names<'a>(formula: &'a Expr, names: &mut HashSet<&'a str>) {
    names.extend(formula.as_name());
    formula.operands().iter().for_each(|operand| collect_names(operand, names));
}

fn is_draw(expr: &Expr) -> bool {
    use Builtin::{Random, RandomInt, ZeroSum, ZeroSumInt};
    matches!(
        expr.kind,
        ExprKind::Call(Callee::Builtin(Random | RandomInt | ZeroSum | ZeroSumInt), _)
    )
}
