//! Selects as a game's modders do: by faction, by mod, and by an item's slot.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::query::Query;
use crate::analysis::Project;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::{self, DefinitionId, Member, Subject};
use crate::ir::EntityDef;

/// Keeps the subjects that have one of the query's factions, one of its mods and one of its slots.
/// A matchup has what one of its members has.
pub fn narrow(
    subjects: &mut IndexSet<Subject>,
    project: &Project,
    query: &Query,
    unknown: &mut Vec<Diagnostic>,
) {
    let kinds: [(_, _, WordsOf); 3] = [
        ("faction", &query.factions, factions),
        ("mod", &query.mods, mods),
        ("slot", &query.slots, slots),
    ];
    let model = project.model();
    for (kind, wanted, words_of) in kinds.into_iter().filter(|(_, wanted, _)| !wanted.is_empty()) {
        let all = words_of(project);
        let words = |subject: Subject| {
            let members = [Member::Entity(subject)].into_iter().chain(model.all_members(subject));
            let holders =
                members.flat_map(|member| model.ancestors_of(model.definition_id(member)));
            Vec::from_iter(holders.filter_map(|holder| all.get(&holder)).flatten().copied())
        };
        let known = IndexSet::<_>::from_iter(subjects.iter().flat_map(|&subject| words(subject)));
        for word in
            wanted.iter().filter(|word| !known.iter().any(|it| it.eq_ignore_ascii_case(word)))
        {
            let message = format!("no selected entity has the {kind} `{word}`");
            let help = match known.is_empty() {
                true => {
                    "Glest's units have factions, and Starbound's items have mods and slots".into()
                }
                false => words::suggest(word, known.iter().copied()),
            };
            unknown.push(codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help));
        }
        let is_wanted = |word: &&str| wanted.iter().any(|it| it.eq_ignore_ascii_case(word));
        subjects.retain(|&subject| words(subject).iter().any(is_wanted));
    }
}

type Words<'p> = HashMap<DefinitionId, Vec<&'p str>>;
type WordsOf = fn(&Project) -> Words;

/// A faction that two tech trees have is `tree/faction`, and answers to its own name too.
fn factions(project: &Project) -> Words<'_> {
    of_entities(project, |entity| {
        let faction = entity.faction.as_deref().into_iter();
        faction.clone().chain(faction.filter_map(|it| Some(it.rsplit_once('/')?.1))).collect()
    })
}

fn slots(project: &Project) -> Words<'_> {
    of_entities(project, |entity| Vec::from_iter(entity.slot.as_deref()))
}

/// The mod that defines an entity, and each that has patched one of its numbers or its level.
fn mods(project: &Project) -> Words<'_> {
    let (model, mut files) = (project.model(), HashSet::new());
    for (index, entity) in model.rules.entities.values().enumerate() {
        files.extend(
            [entity.span, entity.item.level_span].map(|it| (DefinitionId::Entity(index), it.file)),
        );
    }
    eval::each_number(model, |it| files.extend(it.written.holder.zip(Some(it.written.span.file))));
    let mut mods = Words::new();
    for (holder, file) in files {
        let source = project.sources().get(file);
        mods.entry(holder).or_default().extend(source.and_then(|it| it.asset_source.as_deref()));
    }
    mods.values_mut().for_each(|names| names.sort_unstable());
    mods
}

fn of_entities<'p>(
    project: &'p Project,
    words: impl Fn(&'p EntityDef) -> Vec<&'p str>,
) -> Words<'p> {
    let entities = project.model().rules.entities.values().enumerate();
    entities.map(|(index, entity)| (DefinitionId::Entity(index), words(&entity.item))).collect()
}
