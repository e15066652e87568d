//! A modifier skips an entity that lacks its stat. One that skips them all is a slip.

use super::{Model, Setup, Subject};
use crate::base::words;
use crate::diagnostic::{Report, codes};
use crate::ir::{Group, Modifier};

impl Model {
    /// Each modifier that passes `filter`, reaches some entity, and finds its stat in none; with
    /// the name of its owner and one of those entities.
    pub fn unmatched(&self, filter: impl Fn(&Modifier) -> bool) -> Vec<(&str, &Modifier, Subject)> {
        let entities = || self.subjects().filter(|&subject| !self.is_variant(subject));
        let mut heirs = vec![Vec::new(); self.rules.entities.len()];
        for subject in entities() {
            for (ancestor, _) in self.lineage(self.origin(subject).entity) {
                heirs[self.rules.entities.get_index_of(ancestor).unwrap_or_default()].push(subject);
            }
        }
        let mut found = Vec::new();
        for ((name, entity), heirs) in self.rules.entities.iter().zip(heirs) {
            let unmatched = self.skipping_all(&entity.item.groups, &filter, heirs.into_iter());
            found.extend(unmatched.map(|(modifier, subject)| (name.as_str(), modifier, subject)));
        }
        for (index, (name, effect)) in self.rules.effects.iter().enumerate() {
            for case in &effect.item.cases {
                let reached = entities().filter(|&subject| {
                    self.is_reached(subject, index)
                        && self.reaches(case, self.origin(subject).entity)
                });
                let unmatched = self.skipping_all(&case.groups, &filter, reached);
                found.extend(
                    unmatched.map(|(modifier, subject)| (name.as_str(), modifier, subject)),
                );
            }
        }
        found
    }

    fn skipping_all<'m>(
        &self,
        groups: &'m [Group],
        filter: impl Fn(&Modifier) -> bool,
        mut reached: impl Iterator<Item = Subject>,
    ) -> impl Iterator<Item = (&'m Modifier, Subject)> {
        let mut left: Vec<_> =
            groups.iter().flat_map(|it| &it.modifiers).filter(|it| filter(it)).collect();
        let (mut example, setup) = (None, Setup::default());
        while !left.is_empty()
            && let Some(subject) = reached.next()
        {
            let resolved = self.resolve(subject, &setup);
            left.retain(|modifier| {
                !resolved.is_broken && resolved.targets(&modifier.stat.text).next().is_none()
            });
            example.get_or_insert(subject);
        }
        left.into_iter().filter_map(move |modifier| Some((modifier, example?)))
    }

    /// Reports each such modifier, and withholds the numbers of its owner.
    pub(super) fn check_modifiers(&mut self, report: &mut Report) {
        let (mut owners, setup) = (Vec::new(), Setup::default());
        for (owner, Modifier { stat, .. }, example) in self.unmatched(|it| !it.is_optional) {
            let message = format!("no entity that this reaches has a stat `{stat}`");
            let resolved = report
                .candidates(std::iter::once(example))
                .map(|it| self.resolve(it, &setup))
                .next();
            let help = words::suggest(
                &stat.text,
                resolved.iter().flat_map(|resolved| resolved.stats.keys().copied()),
            );
            report.add(codes::UNKNOWN_NAME.error(stat.span, message).help(help).about(owner));
            owners.push((owner.to_owned(), stat.span));
        }
        let holds = |groups: &[Group], span| {
            groups.iter().flat_map(|it| &it.modifiers).any(|it| it.stat.span == span)
        };
        for (owner, span) in owners {
            if let Some(entity) = self.rules.entities.get_mut(&owner).map(|it| &mut it.item) {
                entity.is_broken = entity.is_broken || holds(&entity.groups, span);
            }
            if let Some(effect) = self.rules.effects.get_mut(&owner).map(|it| &mut it.item) {
                effect.is_broken =
                    effect.is_broken || effect.cases.iter().any(|case| holds(&case.groups, span));
            }
        }
    }
}
