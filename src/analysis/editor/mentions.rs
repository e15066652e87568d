//! What a name in a file stands for, and where that is defined.

use std::ops::Range;

use itertools::Itertools;

use super::snapshot::Snapshot;
use crate::diagnostic::{FileId, Name, Span};
use crate::eval::{self, DefinitionId, Purpose, With, is_last_part, is_spelt};
use crate::files;
use crate::front::native::symbols::{Kind, Mark, Meaning, Scope};
use crate::front::path_beside;
use crate::ir::Expr;
use crate::syntax::range_in;

#[derive(Clone, PartialEq)]
pub(super) enum Symbol {
    Definition(DefinitionId),
    /// A function, a curve, a grid or a look-up, which may be built in.
    Function(String),
    Parameter {
        function: String,
        name: String,
    },
    /// By the index of its definition.
    Role(Span),
    Tag(String),
    /// A stat or an input, as it is written.
    Value(String, Reach),
}

/// Whose stat or input a name can be. A formula reads those of whichever entity it runs for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// One and its descendants, and for an effect those that it acts on.
    Of(DefinitionId),
    /// The entities that an effect acts on.
    Wearers(usize),
    /// By a name or a pattern.
    Named(String, Purpose),
    Role(DefinitionId, String),
    /// Whatever the words of this text name.
    Link(Box<Reach>, String),
    Everywhere,
}

#[derive(Clone)]
pub(super) struct Mention {
    pub span: Span,
    pub symbol: Symbol,
    pub is_definition: bool,
    pub writing: Writing,
}

#[derive(Clone, Copy)]
pub(super) enum Writing {
    InFormula,
    /// As a word of RON with no quotes.
    Bare,
    Quoted,
}

/// Where one entity, one effect or the files give a stat or an input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ValueDefinition<'m> {
    /// `None` for the files.
    pub holder: Option<DefinitionId>,
    pub name: &'m str,
    pub span: Span,
    pub is_stat: bool,
}

impl Snapshot {
    /// Where the name at that offset is defined. An input that each row of a sheet gives has many.
    pub fn definitions(&self, file: FileId, offset: usize) -> Vec<Span> {
        if let Some(mark) = self.mark_at(file, offset).filter(|mark| mark.meaning == Meaning::Path)
        {
            let name = Name::new(&mark.text, Span::NOWHERE);
            let path = files::tidy(&path_beside(&self.path_of(file), &name));
            return Vec::from_iter(self.file_at(&path).map(FileId::start));
        }
        let Some(mention) = self.mention_at(file, offset) else { return Vec::new() };
        let rules = &self.model().rules;
        match &mention.symbol {
            _ if mention.is_definition => vec![mention.span],
            Symbol::Definition(holder) => vec![self.model().definition_span(*holder)],
            Symbol::Role(span) => vec![*span],
            Symbol::Function(name) => Vec::from_iter(rules.function_span(name)),
            Symbol::Value(name, reach) => {
                self.value_definitions(name, reach).iter().map(|it| it.span).unique().collect()
            }
            Symbol::Parameter { .. } | Symbol::Tag(_) => {
                let definitions =
                    self.mentions_like(&mention).into_iter().filter(|it| it.is_definition);
                definitions.map(|definition| definition.span).collect()
            }
        }
    }

    pub(super) fn mark_at(&self, file: FileId, offset: usize) -> Option<&Mark> {
        nearest(self.symbol_index(file)?.marks.iter(), offset, |mark| mark.range.clone())
    }

    pub(super) fn mention_at(&self, file: FileId, offset: usize) -> Option<Mention> {
        let mentions = self.mentions_in(file, self.mark_at(file, offset)?);
        nearest(mentions.into_iter(), offset, |mention| mention.span.range())
    }

    /// One mark can name several things: `foe.hp` names a role and a stat.
    pub(super) fn mentions_in(&self, file: FileId, mark: &Mark) -> Vec<Mention> {
        let Some(index) = self.symbol_index(file) else { return Vec::new() };
        let has_parts = self.text_of(file).get(mark.range.clone()) == Some(&*mark.text);
        let writing = match mark.meaning {
            Meaning::Read(_) | Meaning::ReadOfGroup(_) => Writing::InFormula,
            _ if mark.is_bare => Writing::Bare,
            _ => Writing::Quoted,
        };
        let mention = |(part, symbol): (&str, Symbol)| {
            let inside = range_in(&mark.text, part);
            let start = mark.range.start;
            let range = if has_parts {
                start + inside.start..start + inside.end
            } else {
                mark.range.clone()
            };
            let is_definition = matches!(mark.meaning, Meaning::Defines(_));
            Mention { span: file.span(range), symbol, is_definition, writing }
        };
        self.symbols_in(&mark.text, &mark.meaning, &index.scopes[mark.scope])
            .into_iter()
            .map(mention)
            .collect()
    }

    /// Each symbol, with the part of `text` that names it.
    fn symbols_in<'t>(
        &self,
        text: &'t str,
        meaning: &Meaning,
        scope: &Scope,
    ) -> Vec<(&'t str, Symbol)> {
        let value = |reach| Some(Symbol::Value(text.into(), reach));
        let symbol = match (meaning, scope) {
            (Meaning::Defines(Kind::Entity) | Meaning::Entity | Meaning::Member, _) => {
                return self.members_in(text);
            }
            (Meaning::Defines(Kind::Effect) | Meaning::Effect, _) => self.effect_named(text),
            (Meaning::Defines(Kind::Function | Kind::Curve) | Meaning::Call, _) => {
                Some(Symbol::Function(text.into()))
            }
            (
                Meaning::Defines(Kind::Parameter) | Meaning::Read(None),
                Scope::Function { name, parameters },
            ) if parameters.iter().any(|parameter| parameter == text) => {
                Some(Symbol::Parameter { function: name.clone(), name: text.into() })
            }
            (Meaning::Defines(Kind::Role) | Meaning::Role, _) => {
                self.role_named(text, scope).map(|it| it.1)
            }
            (Meaning::Gear, _) => return self.gear_in(text, scope),
            (Meaning::Tag, _) => Some(Symbol::Tag(text.into())),
            (Meaning::Word(of), _) => self.link_named(of, text).map(Symbol::Definition),
            (Meaning::Read(None), _) => return self.path_in(text, scope),
            (
                Meaning::Defines(_)
                | Meaning::Read(_)
                | Meaning::ReadOfGroup(_)
                | Meaning::Modified
                | Meaning::AnyValue,
                _,
            ) => value(self.reach_of(meaning, scope)),
            _ => None,
        };
        Vec::from_iter(symbol.map(|symbol| (text, symbol)))
    }

    pub(super) fn reach_of(&self, meaning: &Meaning, scope: &Scope) -> Reach {
        let rules = &self.model().rules;
        let reach = match (meaning, scope) {
            (Meaning::AnyValue, _) => None,
            (Meaning::Read(Some(name)), _) => Some(Reach::Named(name.clone(), Purpose::Show)),
            (Meaning::ReadOfGroup(name), _) => Some(Reach::Named(name.clone(), Purpose::Member)),
            (_, Scope::Expectation(name)) => Some(Reach::Named(name.clone(), Purpose::Test)),
            (Meaning::Modified, Scope::Effect(name)) => {
                rules.effects.get_index_of(name).map(Reach::Wearers)
            }
            (_, Scope::Effect(name)) => {
                rules.effects.get_index_of(name).map(DefinitionId::Effect).map(Reach::Of)
            }
            (_, Scope::Entity(name)) => {
                rules.entities.get_index_of(name).map(DefinitionId::Entity).map(Reach::Of)
            }
            _ => None,
        };
        reach.unwrap_or(Reach::Everywhere)
    }

    /// `ogre`, or the parts of `boss/ogre` and of `fight/knight/*`.
    fn members_in<'t>(&self, text: &'t str) -> Vec<(&'t str, Symbol)> {
        let member = |name: &'t str| {
            let entity = self.model().rules.entities.get_index_of(name).map(DefinitionId::Entity);
            Some((name, entity.map(Symbol::Definition).or_else(|| self.effect_named(name))?))
        };
        member(text)
            .map_or_else(|| text.split('/').filter_map(member).collect(), |whole| vec![whole])
    }

    fn effect_named(&self, name: &str) -> Option<Symbol> {
        Some(Symbol::Definition(DefinitionId::Effect(
            self.model().rules.effects.get_index_of(name)?,
        )))
    }

    /// `sword`, or the parts of `hero=sword@3`.
    fn gear_in<'t>(&self, text: &'t str, scope: &Scope) -> Vec<(&'t str, Symbol)> {
        let name = &text[..With::parse(text).name.len()];
        let (role, name) = name.split_once('=').unwrap_or((&name[..0], name));
        let mut parts =
            Vec::from_iter(self.role_named(role, scope).map(|(_, symbol)| (role, symbol)));
        match self.role_named(name, scope).map(|it| it.1).or_else(|| self.effect_named(name)) {
            Some(symbol) => parts.push((name, symbol)),
            None => parts.extend(self.members_in(name)),
        }
        parts
    }

    /// The role, and the matchup in the scope that has it.
    pub(super) fn role_named(&self, name: &str, scope: &Scope) -> Option<(DefinitionId, Symbol)> {
        let holders = self.holders_in(&self.reach_of(&Meaning::Role, scope)).into_iter();
        let mut roles = holders.filter_map(|it| Some((it, self.model().role_of(it, name)?)));
        roles.next().map(|(matchup, role)| (matchup, Symbol::Role(role.span)))
    }

    /// The parts of `foe.weapon.damage`: perhaps a role, then any links, and last a stat or an input.
    pub(super) fn path_in<'t>(&self, mut path: &'t str, scope: &Scope) -> Vec<(&'t str, Symbol)> {
        let (mut parts, mut reach) = (Vec::new(), self.reach_of(&Meaning::Read(None), scope));
        if let Some((role, rest)) = path.split_once('.')
            && let Some((matchup, symbol)) = self.role_named(role, scope)
        {
            parts.push((role, symbol));
            (path, reach) = (rest, Reach::Role(matchup, role.into()));
        }
        let is_text = |name, reach: &Reach| {
            self.inherited_values(name, reach).iter().any(|it| self.text_in(it).is_some())
        };
        while let Some((text, rest)) = eval::splits(path).find(|(name, _)| is_text(name, &reach)) {
            parts.push((text, Symbol::Value(text.into(), reach.clone())));
            (path, reach) = (rest, Reach::Link(reach.into(), text.into()));
        }
        parts.push((path, Symbol::Value(path.into(), reach)));
        parts
    }

    fn text_in(&self, value: &ValueDefinition) -> Option<&Expr> {
        let input = self.model().definitions_of(value.holder).0.get(value.name)?;
        Some(&input.item).filter(|input| input.is_text())
    }

    /// What a word of the text names. An element may well be called as some effect is, so that
    /// counts only if a formula follows the text.
    fn link_named(&self, text: &str, word: &str) -> Option<DefinitionId> {
        self.is_link(text).then(|| self.named_by(&Name::new(word, Span::NOWHERE)))?
    }

    fn named_by(&self, word: &Name) -> Option<DefinitionId> {
        Some(self.model().definition_id(eval::linked(self.model(), word).ok()?))
    }

    /// The nearest come first.
    pub(super) fn holders_in(&self, reach: &Reach) -> Vec<DefinitionId> {
        let model = self.model();
        match reach {
            Reach::Of(holder @ DefinitionId::Entity(_)) => model.descendants_of(*holder).collect(),
            Reach::Of(holder @ DefinitionId::Effect(effect)) => {
                model.descendants_of(*holder).chain(model.definitions_reached(*effect)).collect()
            }
            Reach::Wearers(effect) => model.definitions_reached(*effect).collect(),
            Reach::Named(name, _) => eval::select_definitions(model, name),
            Reach::Role(matchup, role) => eval::definitions_in_role(model, *matchup, role),
            Reach::Link(reach, text) => {
                let texts = self.inherited_values(text, reach);
                let words = texts.iter().filter_map(|it| self.text_in(it)).flat_map(Expr::words);
                words.filter_map(|word| self.named_by(&word)).unique().collect()
            }
            Reach::Everywhere => model.definition_ids().collect(),
        }
    }

    /// The one that plainly counts, or else each that may.
    pub(super) fn value_definitions(&self, name: &str, reach: &Reach) -> Vec<ValueDefinition<'_>> {
        let own =
            if let Reach::Of(holder) = reach { self.inherited_value(*holder, name) } else { None };
        if let Reach::Named(..) | Reach::Role(..) | Reach::Link(..) = reach
            && let definitions @ [_, ..] = &self.inherited_values(name, reach)[..]
        {
            return definitions.into();
        }
        let can_be_of_file = !matches!(reach, Reach::Wearers(_));
        match own.or_else(|| self.file_input(name).filter(|_| can_be_of_file)) {
            Some(definition) => vec![definition],
            None => self.inherited_values(name, reach),
        }
    }

    pub(super) fn inherited_values(&self, name: &str, reach: &Reach) -> Vec<ValueDefinition<'_>> {
        let holders = self.holders_in(reach).into_iter();
        holders.filter_map(|holder| self.inherited_value(holder, name)).unique().collect()
    }

    pub(super) fn inherited_value(
        &self,
        holder: DefinitionId,
        name: &str,
    ) -> Option<ValueDefinition<'_>> {
        let mut own = self.model().ancestors_of(holder).flat_map(|it| self.own_values(it));
        own.find(|value| is_spelt(value.name, name) || is_last_part(value.name, name))
    }

    pub(super) fn file_input(&self, written: &str) -> Option<ValueDefinition<'_>> {
        let (name, input) =
            self.model().rules.inputs.iter().find(|(name, _)| is_spelt(name, written))?;
        Some(ValueDefinition { holder: None, name, span: input.span, is_stat: false })
    }

    pub(super) fn own_values(
        &self,
        holder: DefinitionId,
    ) -> impl Iterator<Item = ValueDefinition<'_>> {
        let rules = &self.model().rules;
        let (inputs, stats) = match holder {
            DefinitionId::Entity(index) => {
                let entity = &rules.entities[index].item;
                (&entity.inputs, Some(&entity.stats))
            }
            DefinitionId::Effect(index) => (&rules.effects[index].item.inputs, None),
        };
        let holder = Some(holder);
        let inputs = inputs.iter().map(move |(name, it)| ValueDefinition {
            holder,
            name,
            span: it.span,
            is_stat: false,
        });
        let stats = stats.into_iter().flatten().map(move |(name, stat)| {
            let span =
                stat.span.or(stat.item.base.as_ref().map_or(Span::NOWHERE, |base| base.span()));
            ValueDefinition { holder, name, span, is_stat: true }
        });
        inputs.chain(stats)
    }
}

/// The one that holds the offset, or else one that ends there.
fn nearest<T>(
    items: impl Iterator<Item = T>,
    offset: usize,
    range: impl Fn(&T) -> Range<usize>,
) -> Option<T> {
    let touching = items.filter(|item| (range(item).start..=range(item).end).contains(&offset));
    touching.min_by_key(|item| range(item).end == offset)
}
