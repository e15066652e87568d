//! What a row can set in its parent: the base of a stat, or an input or a text that formulas read.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::heading::name_for;
use super::lineage::ancestors;
use super::outside::OutsideReads;
use crate::eval::Argument;
use crate::ir::{Callee, Definition, Expr, ExprKind, RuleSet};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Target {
    Stat(String),
    Input {
        name: String,
        /// Whether an empty cell leaves it with no value.
        is_required: bool,
        /// Whether the rules make it a number, so that a word in its column is a fault.
        is_number: bool,
    },
    Text(String),
}

impl Target {
    fn optional(name: &str) -> Self {
        Self::Input { name: name.into(), is_required: false, is_number: false }
    }

    /// `declared` is the definition that an empty cell keeps.
    fn input(name: &str, declared: Option<&Definition<Expr>>, has_value: bool) -> Self {
        match declared {
            Some(input) if input.item.is_text() => Self::Text(name.into()),
            _ => Self::Input {
                name: name.into(),
                is_required: declared.is_none() && !has_value,
                is_number: declared.is_some(),
            },
        }
    }

    pub fn name(&self) -> &str {
        let (Self::Stat(name) | Self::Input { name, .. } | Self::Text(name)) = self;
        name
    }
}

/// Each target by its own name, and by the one that a heading would give it.
#[derive(Default)]
pub struct Targets(IndexMap<String, Target>);

impl Targets {
    /// `None` if the parent or an ancestor of it is unknown.
    pub fn of_entity(parent: &str, rules: &RuleSet, outside: &OutsideReads) -> Option<Self> {
        let ancestors = ancestors(parent, &rules.entities)?;
        let stats =
            ancestors.iter().flat_map(|it| it.stats.keys()).map(|it| Target::Stat(it.clone()));
        let declared: IndexSet<_> =
            ancestors.iter().flat_map(|it| it.inputs.keys()).map(String::as_str).collect();
        let mut read = names_read(ancestors.iter().flat_map(|it| it.formulas()), rules, outside);
        read.extend(ancestors.iter().flat_map(|it| it.level_ends()).map(|end| end.text.as_str()));
        let input = |name: &str| {
            let own = ancestors.iter().find_map(|it| it.inputs.get(name));
            Target::input(name, own.or(rules.inputs.get(name)), false)
        };
        let optional = outside.of(parent, &rules.entities);
        let optional = optional
            .chain(outside.by_pattern())
            .chain(outside.by_link.iter().map(String::as_str))
            .map(Target::optional);
        Some(Self::new(stats.chain(declared.iter().copied().chain(read).map(input)), optional))
    }

    /// `elsewhere` are the names that entities have, which an effect's formulas can read too.
    pub fn of_effect(
        parent: &str,
        rules: &RuleSet,
        elsewhere: &HashSet<String>,
        outside: &OutsideReads,
    ) -> Option<Self> {
        let ancestors = ancestors(parent, &rules.effects)?;
        let declared: IndexSet<_> =
            ancestors.iter().flat_map(|it| it.inputs.keys()).map(String::as_str).collect();
        let read = names_read(ancestors.iter().flat_map(|it| it.formulas()), rules, outside);
        let input = |name: &str| {
            let own = ancestors.iter().find_map(|it| it.inputs.get(name));
            Target::input(name, own.or(rules.inputs.get(name)), elsewhere.contains(name))
        };
        // An effect's input takes the place of its wearer's, so a mere pattern gives it none such.
        let optional = outside.of(parent, &rules.effects);
        let optional =
            optional.chain(outside.by_pattern().filter(|name| !elsewhere.contains(*name)));
        Some(Self::new(
            declared.iter().copied().chain(read).map(input),
            optional.chain(outside.by_link.iter().map(String::as_str)).map(Target::optional),
        ))
    }

    /// Of two targets with one name, the first counts. `outside` are those that only others read.
    fn new(targets: impl Iterator<Item = Target>, outside: impl Iterator<Item = Target>) -> Self {
        let (mut by_name, mut by_heading) = (IndexMap::new(), IndexMap::new());
        for target in targets {
            // A formula writes the stat `max-hp` as `max_hp`, which is no input.
            let is_respelt = matches!(target, Target::Input { is_required: true, .. })
                && matches!(by_heading.get(&name_for(target.name())), Some(Target::Stat(_)));
            if !is_respelt {
                by_heading.entry(name_for(target.name())).or_insert_with(|| target.clone());
                by_name.entry(target.name().to_owned()).or_insert(target);
            }
        }
        by_heading.extend(by_name);
        for target in outside {
            by_heading.entry(name_for(target.name())).or_insert(target);
        }
        Self(by_heading)
    }

    pub fn get(&self, name: &str) -> Option<&Target> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Target)> {
        self.0.iter().map(|(name, target)| (name.as_str(), target))
    }
}

/// The names in `formulas`, and in the functions and the files' inputs that those lead to.
fn names_read<'r>(
    formulas: impl Iterator<Item = &'r Expr>,
    rules: &'r RuleSet,
    outside: &OutsideReads,
) -> IndexSet<&'r str> {
    let no_parameters: &[String] = &[];
    let mut waiting: Vec<_> = formulas.map(|formula| (formula, no_parameters)).collect();
    let (mut names, mut functions) = (IndexSet::new(), HashSet::new());
    while let Some((formula, parameters)) = waiting.pop() {
        match &formula.kind {
            ExprKind::Name(name) if parameters.iter().any(|it| it == first_part(name)) => {}
            ExprKind::Name(name) if names.insert(&**name) => {
                if outside.texts.contains(first_part(name)) {
                    names.insert(first_part(name));
                }
                waiting.extend(rules.inputs.get(name).map(|input| (&input.item, no_parameters)));
            }
            ExprKind::Call(Callee::Named(name), _) if functions.insert(name) => {
                let function = rules.functions.get(name).and_then(|it| it.item.as_ref());
                waiting.extend(function.map(|it| (&it.formula, &it.parameters[..])));
            }
            _ => {}
        }
        let numbers = Argument::of(formula, rules).filter(|(kind, _)| *kind == Argument::Number);
        waiting.extend(numbers.map(|(_, operand)| (operand, parameters)));
    }
    names
}

/// In a link such as `weapon.damage`, that is the text.
fn first_part(name: &str) -> &str {
    name.split_once('.').map_or(name, |(first, _)| first)
}
