//! Effects and variants.

use super::reader::{Reader, Record};
use super::shape;
use crate::diagnostic::codes;
use crate::ir::{Case, Effect, Stage, When};
use crate::syntax::Node;

impl Reader<'_> {
    pub(super) fn effect(&mut self, node: &Node) -> Effect {
        let Some(record) = self.record(node, &shape::EFFECT) else { return Effect::default() };
        let mut effect = Effect {
            extends: self.text(&record, "extends"),
            is_template: self.flag(&record, "template").unwrap_or_default(),
            labels: self.strings(&record, "labels"),
            of: self.names(&record, "of").unwrap_or_default(),
            acts_once: self.flag(&record, "once").unwrap_or_default(),
            caveats: self.names(&record, "not_modelled").unwrap_or_default(),
            cases: self.cases(&record),
            ..Effect::default()
        };
        self.inputs(&record, &mut effect.inputs);
        if !effect.of.is_empty() {
            self.warn_of_plain_multipliers(&effect);
        }
        effect
    }

    /// An effect without `cases` is its own only case.
    fn cases(&mut self, effect: &Record) -> Vec<Case> {
        if effect.get("cases").is_none() {
            return vec![self.case(effect)];
        }
        let mut given = shape::CASE.fields().filter(|field| effect.get(field.key).is_some());
        if let Some(stray) = given.find_map(|field| effect.node.member(field.key)) {
            let error = codes::UNKNOWN_KEY.error(
                stray.key.span,
                format_args!("an effect with `cases` takes no `{}`", stray.key),
            );
            self.report.add(error.help("move it into each case"));
        }
        let nodes = self.items(effect, "cases");
        nodes
            .iter()
            .filter_map(|node| self.record(node, &shape::CASE).map(|record| self.case(&record)))
            .collect()
    }

    fn case(&mut self, record: &Record) -> Case {
        let own = Some(self.group(record)).filter(|group| !group.modifiers.is_empty());
        Case {
            faction: self.string(record, "faction"),
            to: self.names(record, "to"),
            tags: self.names(record, "tags").unwrap_or_default(),
            groups: own.into_iter().chain(self.groups(record)).collect(),
        }
    }

    fn warn_of_plain_multipliers(&mut self, variant: &Effect) {
        let groups = variant
            .cases
            .iter()
            .flat_map(|case| &case.groups)
            .filter(|group| !matches!(group.when, When::Each(_)));
        for modifier in groups
            .flat_map(|group| &group.modifiers)
            .filter(|modifier| modifier.stage == Stage::Summed)
        {
            let warning = codes::VARIANT_MULTIPLIER.warning(
                modifier.span(),
                "this multiplier adds to the entity's growth, and does not multiply it",
            );
            self.report.add(warning.help("for a variant that is so many times the entity at every level, use `final_multipliers`"));
        }
    }
}
