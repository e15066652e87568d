//! What a name such as `ogre.bulk` stands for in `--set`, and where that is written.

use indexmap::IndexSet;

use super::{Given, GivenKind, Model, is_spelt};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::ir::{Base, Definition, Expr, Named, Series, StatDef};

#[derive(Clone)]
pub struct Target {
    /// Its value is left at 0.
    pub given: Given,
    /// Each definition that the number takes the place of.
    pub written: Vec<Written>,
    /// What the owner inherits, if it has no definition of its own.
    pub inherited: Option<Written>,
}

#[derive(Clone, Copy)]
pub struct Written {
    pub span: Span,
    /// `None` for a formula or a list.
    pub number: Option<f64>,
    /// Whether it is a list, a table or pieces.
    pub is_by_level: bool,
}

impl Written {
    fn of(formula: &Expr, definition: Span) -> Self {
        Self { span: formula.span.or(definition), number: formula.as_number(), is_by_level: false }
    }

    fn by_level(span: Span) -> Self {
        Self { span, number: None, is_by_level: true }
    }
}

/// A definition's own name, and what it says.
type Found<'m> = (&'m str, Written);

/// The definitions that an owner and its descendants have, and those that it inherits, nearest first.
#[derive(Default)]
struct Scope<'m> {
    own: Vec<Part<'m>>,
    heirs: Vec<Part<'m>>,
    inherited: Vec<Part<'m>>,
}

/// The inputs of a file or an effect, or the inputs and the stats of an entity.
#[derive(Clone, Copy)]
struct Part<'m>(&'m Named<Expr>, Option<&'m Named<StatDef>>);

impl Model {
    /// An input of the whole name comes first, and then an owner before the last dot. Where there is
    /// no such input, a stat's base will do, since a game's files and a sheet's rows have little else.
    pub fn target(&self, text: &str) -> Result<Target, Box<Diagnostic>> {
        let splits =
            text.rmatch_indices('.').map(|(dot, _)| (Some(&text[..dot]), &text[dot + 1..]));
        let readings: Vec<_> = [(None, text)].into_iter().chain(splits).collect();
        for kind in [GivenKind::Input, GivenKind::Stat] {
            if let Some(target) =
                readings.iter().find_map(|&(owner, name)| self.target_of(owner, name, kind))
            {
                return Ok(target);
            }
        }
        Err(self.no_such_target(text, &readings).into())
    }

    fn target_of(&self, owner: Option<&str>, name: &str, kind: GivenKind) -> Option<Target> {
        let scope = self.scope(owner)?;
        let find = |parts: &[Part<'_>]| -> Vec<(String, Written)> {
            let found = parts.iter().flat_map(|part| part.find(name, kind));
            found.map(|(name, written)| (name.into(), written)).collect()
        };
        let (own, heirs) = (find(&scope.own), find(&scope.heirs));
        let inherited = find(&scope.inherited).into_iter().next().filter(|_| own.is_empty());
        let (name, _) = own.iter().chain(&inherited).chain(&heirs).next()?;
        Some(Target {
            given: Given { name: name.clone(), value: 0.0, kind, owner: owner.map(String::from) },
            written: own.iter().chain(&heirs).map(|&(_, written)| written).collect(),
            inherited: inherited.map(|(_, written)| written),
        })
    }

    /// `None` if nothing has the owner's name.
    fn scope(&self, owner: Option<&str>) -> Option<Scope<'_>> {
        let (entities, effects) = (&self.rules.entities, &self.rules.effects);
        let of_entity = |it: usize| Part(&entities[it].item.inputs, Some(&entities[it].item.stats));
        let of_effect = |it: usize| Part(&effects[it].item.inputs, None);
        let (mut scope, of_files) = (Scope::default(), Part(&self.rules.inputs, None));
        let Some(owner) = owner else {
            scope.own.push(of_files);
            scope.heirs.extend(
                (0..entities.len()).map(of_entity).chain((0..effects.len()).map(of_effect)),
            );
            return Some(scope);
        };
        if let Some(effect) = effects.get_index_of(owner) {
            scope.own.push(of_effect(effect));
            scope.heirs.extend(
                self.effect_family
                    .heirs(effect)
                    .iter()
                    .filter(|&&it| it != effect)
                    .map(|&it| of_effect(it)),
            );
            scope.inherited.extend(self.effect_family.ancestors(effect).skip(1).map(of_effect));
        }
        if let Some(entity) = entities.get_index_of(owner) {
            scope.own.push(of_entity(entity));
            scope.heirs.extend(
                self.entity_family
                    .heirs(entity)
                    .iter()
                    .filter(|&&it| it != entity)
                    .map(|&it| of_entity(it)),
            );
            scope.inherited.extend(
                self.entity_family.ancestors(entity).skip(1).map(of_entity).chain([of_files]),
            );
        } else if let Some(variant) = self.find_listed(owner).map(|subject| self.makeup(subject)) {
            scope.inherited.extend(
                variant
                    .variant
                    .into_iter()
                    .flat_map(|it| self.effect_family.ancestors(it))
                    .map(of_effect),
            );
            scope.inherited.extend(
                self.entity_family.ancestors(variant.entity).map(of_entity).chain([of_files]),
            );
        }
        (!scope.own.is_empty() || !scope.inherited.is_empty()).then_some(scope)
    }

    fn no_such_target(&self, text: &str, readings: &[(Option<&str>, &str)]) -> Diagnostic {
        let names_in = |scope: Scope<'_>| -> IndexSet<String> {
            let parts = scope.own.into_iter().chain(scope.inherited).chain(scope.heirs);
            parts
                .flat_map(|Part(inputs, stats)| {
                    inputs.keys().chain(stats.into_iter().flat_map(Named::keys))
                })
                .cloned()
                .collect()
        };
        let with_owner = readings[1..]
            .iter()
            .find_map(|&(owner, name)| Some((owner?, name, self.scope(owner)?)));
        let (message, help) = match (with_owner, readings.get(1)) {
            (Some((owner, name, scope)), _) => (
                format!("`{owner}` has no input `{name}`"),
                words::suggest(name, names_in(scope).iter().map(String::as_str)),
            ),
            (None, Some(&(Some(owner), _))) => (
                format!("there is no input `{text}`, and no entity or effect `{owner}`"),
                words::suggest(
                    owner,
                    self.rules.entities.keys().chain(self.rules.effects.keys()).map(String::as_str),
                ),
            ),
            _ => (
                format!("there is no input `{text}`"),
                words::suggest(
                    text,
                    names_in(self.scope(None).unwrap_or_default()).iter().map(String::as_str),
                ),
            ),
        };
        codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help)
    }
}

impl<'m> Part<'m> {
    fn find(self, written: &str, kind: GivenKind) -> Option<Found<'m>> {
        fn by_name<'m, T>(
            named: &'m Named<T>,
            written: &str,
        ) -> Option<(&'m String, &'m Definition<T>)> {
            named
                .get_key_value(written)
                .or_else(|| named.iter().find(|(name, _)| is_spelt(name, written)))
        }
        if kind == GivenKind::Input {
            let (name, Definition { item, span }) = by_name(self.0, written)?;
            return Some((name, Written::of(item, *span)));
        }
        let (name, Definition { item, span }) = by_name(self.1?, written)?;
        let written = match item.base.as_ref()? {
            Base::Whole(Series::Formula(base)) => Written::of(base, *span),
            Base::Whole(list) => Written::by_level(list.span()),
            Base::Pieces(_) => Written::by_level(*span),
        };
        Some((name, written))
    }
}

impl Target {
    /// The number that it now is, wherever it is written.
    pub fn number(&self) -> Option<f64> {
        let mut numbers = self.inherited.iter().chain(&self.written).map(|written| written.number);
        let first = numbers.next()??;
        numbers.all(|number| number == Some(first)).then_some(first)
    }

    pub fn set_to(&self, value: f64) -> Given {
        Given { value, ..self.given.clone() }
    }
}
