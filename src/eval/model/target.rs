//! What a name such as `ogre.bulk` stands for in `--set`: some definitions, and where they are written.

use std::fmt;

use indexmap::IndexSet;
use itertools::Itertools;

use super::Model;
use super::links::{follow_links, splits};
use super::names::member_name;
use super::numbers::{Number, Written};
use super::select::own_name;
use super::setup::Setup;
use super::stats::is_spelt;
use super::subject::DefinitionId;
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Name, Span, codes};
use crate::eval::changes::{Changes, Given, GivenKind};
use crate::eval::profile::Profile;
use crate::eval::program::Place;
use crate::ir::{Base, Definition, Engine, Expr, Literal, Named, Series};

#[derive(Clone)]
pub struct Target {
    /// The name, its kind and its owner. It is the definition to add if the owner only inherits one.
    pub given: Given,
    /// Each definition that the number replaces. The owner's own comes first.
    pub written: Vec<Written>,
    /// What the owner inherits, if it has no definition of its own.
    pub inherited: Option<Written>,
    /// 0 with no owner, and else more for a child than for its parent.
    pub specificity: usize,
    /// Whether it is an input that stands for an end of some levels.
    pub is_level_end: bool,
}

impl Written {
    fn of(holder: Option<DefinitionId>, formula: &Expr, definition: Span) -> Self {
        let (place, span) = (Place::of(formula), formula.span.or(definition));
        Self {
            place,
            holder,
            span,
            number: formula.as_number(),
            is_by_level: false,
            is_part: false,
        }
    }

    fn of_base(holder: Option<DefinitionId>, base: &Base, definition: Span) -> Self {
        let span = match base {
            Base::Whole(Series::Formula(formula)) => return Self::of(holder, formula, definition),
            Base::Whole(list) => list.span(),
            Base::Pieces(_) => definition,
        };
        Self {
            place: Place::of_base(base),
            holder,
            span,
            number: None,
            is_by_level: true,
            is_part: false,
        }
    }
}

/// An owner, its descendants, and those that it inherits from, nearest first. `None` is the files.
#[derive(Default)]
struct Scope {
    own: Vec<Option<DefinitionId>>,
    heirs: Vec<Option<DefinitionId>>,
    inherited: Vec<Option<DefinitionId>>,
}

const KINDS: [GivenKind; 2] = [GivenKind::Input, GivenKind::Stat];

/// An input of the whole name comes first, and then an owner before the last dot. Where there is
/// no such input, a stat's base will do, since a game's files and a sheet's rows have little else.
pub fn find_target(model: &Model, text: &str) -> Result<Target, Box<Diagnostic>> {
    let splits = text.rmatch_indices('.').map(|(dot, _)| (Some(&text[..dot]), &text[dot + 1..]));
    let readings: Vec<_> = [(None, text)].into_iter().chain(splits).collect();
    for kind in KINDS {
        if let Some(target) =
            readings.iter().find_map(|&(owner, name)| target_of(model, owner, name, kind))
        {
            return Ok(target);
        }
    }
    linked_target(model, text).ok_or_else(|| no_such_target(model, text, &readings).into())
}

/// Adds a setting as `--base` does, and gives its index. Bases come before all other settings,
/// which override them.
pub fn add_base(model: &Model, changes: &mut Changes, name: &str, value: f64) -> usize {
    let place = changes.give(Given { name: name.into(), kind: GivenKind::Any, owner: None });
    let setting = changes.add([place], value, 0);
    if model.is_level_end(name) {
        changes.mark_level_end(setting);
    }
    setting
}

/// Every input and every base, each with its name and its kind.
pub fn all_written(model: &Model) -> impl Iterator<Item = (&str, GivenKind, Written)> {
    [None].into_iter().chain(model.definition_ids().map(Some)).flat_map(|holder| {
        let (inputs, stats) = model.definitions_of(holder);
        let inputs =
            inputs.iter().filter(|(_, input)| !input.item.is_text()).map(move |(name, input)| {
                (name.as_str(), GivenKind::Input, Written::of(holder, &input.item, input.span))
            });
        inputs.chain(stats.into_iter().flatten().filter_map(move |(name, stat)| {
            let written = Written::of_base(holder, stat.item.base.as_ref()?, stat.span);
            Some((name.as_str(), GivenKind::Stat, written))
        }))
    })
}

fn target_of(model: &Model, owner: Option<&str>, name: &str, kind: GivenKind) -> Option<Target> {
    let owner = owner.map(|owner| own_name(model, owner));
    let scope = scope(model, owner)?;
    let find = |holders: &[Option<DefinitionId>]| {
        Vec::from_iter(holders.iter().filter_map(|&holder| definition(model, holder, name, kind)))
    };
    let (own, heirs) = (find(&scope.own), find(&scope.heirs));
    let inherited = find(&scope.inherited).into_iter().next().filter(|_| own.is_empty());
    let &(name, _) = own.iter().chain(&inherited).chain(&heirs).next()?;
    Some(Target {
        given: Given { name: name.into(), kind, owner: owner.map(String::from) },
        written: own.iter().chain(&heirs).map(|&(_, written)| written).collect(),
        inherited: inherited.map(|(_, written)| written),
        specificity: usize::from(owner.is_some()) + scope.inherited.len(),
        is_level_end: kind == GivenKind::Input && model.is_level_end(name),
    })
}

/// What `ogre.rarity.mult` reads, or with no entity before it, `rarity.mult` for any.
fn linked_target(model: &Model, text: &str) -> Option<Target> {
    let plain = Setup::default();
    let at_end = |word: &Name, path: &str| {
        let (member, name) = follow_links(model, word, path, &plain).ok()?;
        let owner = member_name(model, member);
        KINDS.iter().find_map(|&kind| target_of(model, Some(&owner), name, kind))
    };
    let of_entity = |(owner, path): (&str, &str)| at_end(&Name::new(owner, Span::NOWHERE), path);
    if let Some(target) = splits(text).filter(|(_, path)| path.contains('.')).find_map(of_entity) {
        return Some(target);
    }
    let (link, path) = text.split_once('.')?;
    let texts = model.rules.texts().filter(|(name, _)| is_spelt(name, link));
    let words = texts.flat_map(|(_, text)| text.words()).unique_by(|word| word.text.clone());
    let targets = Vec::from_iter(words.filter_map(|word| at_end(&word, path)));
    let written = targets.iter().flat_map(|it| it.inherited.iter().chain(&it.written));
    let written = written.copied().unique_by(|written| written.place).collect();
    let (owner, name) = text.rsplit_once('.')?;
    let first = targets.into_iter().next()?;
    let given = Given { name: name.into(), owner: Some(owner.into()), ..first.given };
    Some(Target { given, written, inherited: None, ..first })
}

/// The holder's own definition of what a formula calls so, with the name as it is defined.
fn definition<'m>(
    model: &'m Model,
    holder: Option<DefinitionId>,
    written: &str,
    kind: GivenKind,
) -> Option<(&'m str, Written)> {
    fn by_name<'m, T>(
        named: &'m Named<T>,
        written: &str,
    ) -> Option<(&'m String, &'m Definition<T>)> {
        named
            .get_key_value(written)
            .or_else(|| named.iter().find(|(name, _)| is_spelt(name, written)))
    }
    let (inputs, stats) = model.definitions_of(holder);
    if kind == GivenKind::Input {
        let (name, input) = by_name(inputs, written).filter(|(_, it)| !it.item.is_text())?;
        return Some((name, Written::of(holder, &input.item, input.span)));
    }
    let (name, stat) = by_name(stats?, written)?;
    // A stat that grows from a start is set through that.
    let start = Profile::of(engine_of(model, holder?)).start_suffix;
    if let Some(start) = start.and_then(|suffix| inputs.get(&format!("{name}{suffix}"))) {
        return Some((name, Written::of(holder, &start.item, start.span)));
    }
    Some((name, Written::of_base(holder, stat.item.base.as_ref()?, stat.span)))
}

fn engine_of(model: &Model, holder: DefinitionId) -> Engine {
    let DefinitionId::Entity(entity) = holder else { return Engine::Exact };
    model.ancestors(entity).find_map(|it| it.engine).unwrap_or(Engine::Exact)
}

/// `None` if nothing has the owner's name.
fn scope(model: &Model, owner: Option<&str>) -> Option<Scope> {
    let mut scope = Scope::default();
    let Some(owner) = owner else {
        scope.own.push(None);
        scope.heirs.extend(model.definition_ids().map(Some));
        return Some(scope);
    };
    let effect = model.rules.effects.get_index_of(owner).map(DefinitionId::Effect);
    let entity = model.rules.entities.get_index_of(owner).map(DefinitionId::Entity);
    for holder in effect.into_iter().chain(entity) {
        scope.own.push(Some(holder));
        scope.heirs.extend(model.descendants_of(holder).skip(1).map(Some));
        scope.inherited.extend(model.ancestors_of(holder).skip(1).map(Some));
    }
    let variant = model.find_listed(owner).filter(|_| entity.is_none());
    if let Some(makeup) = variant.map(|subject| model.makeup(subject)) {
        let parts = makeup.variant.map(DefinitionId::Effect).into_iter();
        for holder in parts.chain([DefinitionId::Entity(makeup.entity)]) {
            scope.inherited.extend(model.ancestors_of(holder).map(Some));
        }
    }
    if entity.is_some() || variant.is_some() {
        scope.inherited.push(None);
    }
    (!scope.own.is_empty() || !scope.inherited.is_empty()).then_some(scope)
}

fn no_such_target(model: &Model, text: &str, readings: &[(Option<&str>, &str)]) -> Diagnostic {
    let last = text.rsplit('.').next().unwrap_or(text);
    if model.rules.texts().any(|(name, _)| is_spelt(name, last)) {
        let message = format!("`{last}` is a text, and only a number can be given");
        let help = "change its word in the file, or let an effect give another";
        return codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help);
    }
    let names_in = |scope: Scope| {
        let mut names = IndexSet::new();
        for holder in [scope.own, scope.inherited, scope.heirs].concat() {
            let (inputs, stats) = model.definitions_of(holder);
            let with_base = stats.into_iter().flatten().filter(|(_, it)| it.item.base.is_some());
            names.extend(inputs.keys().chain(with_base.map(|(name, _)| name)).cloned());
        }
        names
    };
    let with_owner = readings[1..].iter().find_map(|&(owner, name)| {
        Some((owner?, name, scope(model, Some(own_name(model, owner?)))?))
    });
    let (message, help) = match (with_owner, readings.get(1)) {
        (Some((owner, name, scope)), _) => (
            format!("`{owner}` has no input `{name}`"),
            words::suggest(name, names_in(scope).iter().map(String::as_str)),
        ),
        (None, Some(&(Some(owner), _))) => (
            format!("there is no input `{text}`, and no entity or effect `{owner}`"),
            words::suggest(
                owner,
                model.rules.entities.keys().chain(model.rules.effects.keys()).map(String::as_str),
            ),
        ),
        _ => (
            format!("there is no input `{text}`"),
            words::suggest(
                text,
                names_in(scope(model, None).unwrap_or_default()).iter().map(String::as_str),
            ),
        ),
    };
    codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help)
}

impl Target {
    /// These very numbers, whoever inherits them. `name` is what they were asked for as.
    pub fn of_numbers(model: &Model, name: String, numbers: &[Number]) -> Self {
        let is_end = |it: &Number| !it.written.is_part && model.is_level_end(it.part_of);
        Self {
            given: Given { name, kind: GivenKind::Input, owner: None },
            written: numbers.iter().map(|number| number.written).collect(),
            inherited: None,
            specificity: usize::MAX,
            is_level_end: numbers.iter().any(is_end),
        }
    }

    /// The number that it now is, wherever it is written.
    pub fn number(&self) -> Option<f64> {
        let mut numbers = self.inherited.iter().chain(&self.written).map(|written| written.number);
        let first = numbers.next()??;
        numbers.all(|number| number == Some(first)).then_some(first)
    }

    /// Those of its numbers that a game reads in a narrower way, each with that way.
    pub fn literals(&self, model: &Model) -> impl Iterator<Item = (Span, Literal)> {
        self.written.iter().filter_map(|written| {
            let literals = match written.holder? {
                DefinitionId::Entity(entity) => &model.rules.entities[entity].item.literals,
                DefinitionId::Effect(effect) => &model.rules.effects[effect].item.literals,
            };
            Some((written.span, *literals.get(&written.span)?))
        })
    }

    /// The error, if a game could not read that value where one of its numbers is written.
    pub fn check_value(&self, model: &Model, value: f64) -> Result<(), Box<Diagnostic>> {
        let Some((span, literal)) = self.literals(model).find(|it| !it.1.holds(value)) else {
            return Ok(());
        };
        let message = format!("`{self}` cannot be {}", Shortest(value));
        Err(codes::BAD_NUMBER.error(span, message).help(literal.advice()).into())
    }

    /// Adds a setting that gives it this value, and gives the setting's index.
    pub fn set(&self, changes: &mut Changes, value: f64) -> usize {
        let mut places = Vec::from_iter(self.written.iter().map(|written| written.place));
        // A base hides what is written, unless that is marked as replaced.
        let has_bases = changes.has_bases();
        for written in
            self.written.iter().filter(|it| it.number.is_none() || it.is_part || has_bases)
        {
            changes.replace(written.place);
        }
        places.extend(self.inherited.map(|_| changes.give(self.given.clone())));
        let setting = changes.add(places, value, self.specificity);
        if self.is_level_end {
            changes.mark_level_end(setting);
        }
        setting
    }
}

/// As a user types it: `ogre.bulk`.
impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.given.owner.iter().try_for_each(|owner| write!(formatter, "{owner}."))?;
        formatter.write_str(&self.given.name)
    }
}
