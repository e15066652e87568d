//! An override that overrides nothing, because its name differs in case, spaces or hyphens.

use std::collections::HashMap;

use crate::diagnostic::{Report, Span, codes};
use crate::front::lints::{Computed, Lint};

#[derive(Default)]
pub struct LookAlikes;

impl Lint for LookAlikes {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        let resolved = &entity.resolved;
        // The games' names are the games' business.
        if !resolved.profile.is_native {
            return;
        }
        let stats = resolved.stats.iter().map(|(name, stat)| (*name, stat.span));
        check_names(entity, "stat", stats, report);
        let groups = resolved.groups.iter();
        let named = groups.filter_map(|(_, group)| Some((group.name.as_deref()?, group.span)));
        check_names(entity, "modifier", named, report);
    }
}

fn check_names<'a>(
    entity: &Computed,
    kind: &str,
    names: impl Iterator<Item = (&'a str, Span)>,
    report: &mut Report,
) {
    let mut seen = HashMap::new();
    for (name, span) in names {
        let bare = name.to_lowercase().replace([' ', '-', '_'], "");
        let (first, first_span) = *seen.entry(bare).or_insert((name, span));
        if first != name {
            let warning = codes::LOOK_ALIKE
                .warning(span, format_args!("`{name}` is another {kind} than `{first}`"))
                .label(first_span, "the other")
                .help("if it is meant to replace that one, spell it the same");
            entity.add(None, warning.once(), report);
        }
    }
}
