//! What can be typed at a location: keys, words, functions and the names in scope.

use std::ops::Range;

use itertools::Itertools;

use super::mentions::{Reach, Symbol};
use super::snapshot::Snapshot;
use crate::diagnostic::{FileId, codes};
use crate::eval::{DefinitionId, Function, KnownWords, spelling};
use crate::front::native::symbols::{Choices, Fixed, Kind, Meaning, Offer, Scope};
use crate::ir::{Expr, Keys};

pub struct Completion {
    pub label: String,
    /// What is put in the file.
    pub text: String,
    pub kind: CompletionKind,
    /// Plain text, to stand beside the label.
    pub detail: Option<String>,
    /// Markdown.
    pub manual: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CompletionKind {
    Key,
    Word,
    Name(Kind),
}

impl Completion {
    fn new(label: &str, kind: CompletionKind) -> Self {
        Self { label: label.into(), text: label.into(), kind, detail: None, manual: None }
    }

    fn name(label: &str, kind: Kind) -> Self {
        Self::new(label, CompletionKind::Name(kind))
    }
}

impl Snapshot {
    /// With the text that any of them replaces.
    pub fn completions(
        &self,
        file: FileId,
        offset: usize,
    ) -> Option<(Range<usize>, Vec<Completion>)> {
        let text = self.text_of(file);
        let Offer { choices, mut range, scope, escape } = Offer::at(text, offset)?;
        let mut completions = match &choices {
            Choices::Fixed(choices) => return Some((range, choices.iter().map(fixed).collect())),
            Choices::InFormula { meaning: Meaning::Read(None), .. }
                if let [_, .., (last, Symbol::Value(_, reach))] =
                    &self.path_in(&text[range.start..offset], &scope)[..] =>
            {
                range.start = offset - last.len();
                let facts = ["level", "own_level"].into_iter();
                let facts = facts.filter(|_| matches!(reach, Reach::Role(..)));
                let facts = facts.map(|it| Completion::new(it, CompletionKind::Word));
                self.values(reach).into_iter().chain(facts).collect()
            }
            Choices::Names { meaning, .. } | Choices::InFormula { meaning, .. } => {
                self.names(meaning, &scope)
            }
        };
        for completion in &mut completions {
            let name = &completion.label;
            completion.text = match (&choices, completion.kind) {
                (Choices::Names { needs_quotes: true, .. }, _) => format!("\"{}\"", escape(name)),
                (Choices::InFormula { is_quoted: false, meaning }, kind) => {
                    escape(&in_formula(name, kind, meaning))
                }
                (Choices::InFormula { .. }, _) => escape(&name.replace('\'', "''")),
                _ => escape(name),
            };
        }
        Some((range, completions.into_iter().unique_by(|it| it.text.clone()).collect()))
    }

    fn names(&self, meaning: &Meaning, scope: &Scope) -> Vec<Completion> {
        let (model, reach) = (self.model(), self.reach_of(meaning, scope));
        let entities =
            || model.rules.entities.keys().map(|name| Completion::name(name, Kind::Entity));
        let effects =
            || model.rules.effects.keys().map(|name| Completion::name(name, Kind::Effect));
        let only = |kind| {
            self.values(&reach).into_iter().filter(move |it| it.kind == CompletionKind::Name(kind))
        };
        let word = |word| Completion::new(word, CompletionKind::Word);
        match meaning {
            Meaning::Entity => {
                let variants = model.subjects().filter(|&subject| model.is_variant(subject));
                entities()
                    .chain(variants.map(|it| Completion::name(model.name(it), Kind::Entity)))
                    .collect()
            }
            Meaning::Effect => effects().collect(),
            Meaning::Member => entities().chain(effects()).collect(),
            Meaning::Gear => {
                let items = model.shown().filter(|&subject| model.is_item(subject));
                let items = items.map(|item| Completion::name(model.name(item), Kind::Entity));
                self.roles(&reach).into_iter().chain(effects()).chain(items).collect()
            }
            Meaning::Role => self.roles(&reach),
            Meaning::Tag => model
                .known_tags()
                .iter()
                .map(|tag| Completion::new(tag, CompletionKind::Word))
                .collect(),
            Meaning::Word(of) => {
                let keys = [1, 2].into_iter().flat_map(|count| model.rules.keys_of(of, count));
                let mut words =
                    Vec::from_iter(keys.flat_map(Keys::iter).map(|key| word(&key.text)));
                if words.is_empty() {
                    let known = KnownWords::of(&model.rules);
                    words.extend(
                        known.of_text(of).map(|it| Completion::new(it, CompletionKind::Word)),
                    );
                }
                if self.is_link(of) {
                    words.extend(entities().chain(effects()));
                }
                words
            }
            Meaning::Code => codes::all().map(|code| word(code.name)).collect(),
            Meaning::Modified | Meaning::Defines(Kind::Stat) => only(Kind::Stat).collect(),
            Meaning::Defines(Kind::Input) => self.inputs_to_set(&reach),
            Meaning::AnyValue | Meaning::Read(Some(_)) | Meaning::ReadOfGroup(_) => {
                self.values(&reach)
            }
            Meaning::Read(None) => self.in_scope(scope, &reach),
            _ => Vec::new(),
        }
    }

    /// All that a formula can name, the nearest first.
    fn in_scope(&self, scope: &Scope, reach: &Reach) -> Vec<Completion> {
        let rules = &self.model().rules;
        let mut names = Vec::new();
        if let Scope::Function { parameters, .. } = scope {
            names.extend(parameters.iter().map(|name| Completion::name(name, Kind::Parameter)));
        }
        // A file's input reads only other inputs of the files.
        if *scope != Scope::File {
            names.extend(self.values(reach).into_iter().chain(self.roles(reach)));
        }
        names.extend(rules.inputs.keys().map(|name| Completion::name(name, Kind::Input)));
        names.push(Completion::new("level", CompletionKind::Word));

        for (name, function) in &rules.functions {
            let detail =
                function.item.as_ref().map(|it| format!("{name}({})", it.parameters.join(", ")));
            names.push(Completion { detail, ..Completion::name(name, Kind::Function) });
        }
        let tables = rules.curves.keys().chain(rules.grids.keys()).chain(rules.lookups.keys());
        names.extend(tables.map(|name| Completion::name(name, Kind::Curve)));
        for Function { name, parameters, manual, .. } in Function::all() {
            let (detail, manual) =
                (Some(format!("{name}({parameters})")), Some(format!("Gives {manual}.")));
            names.push(Completion { detail, manual, ..Completion::name(name, Kind::Function) });
        }
        names
    }

    fn values(&self, reach: &Reach) -> Vec<Completion> {
        let values = self.with_ancestors(reach).flat_map(|holder| self.own_values(holder));
        let kind = |is_stat| if is_stat { Kind::Stat } else { Kind::Input };
        values
            .unique_by(|it| it.name)
            .map(|it| Completion::name(it.name, kind(it.is_stat)))
            .collect()
    }

    /// The inputs that it inherits, and those that its relatives give.
    fn inputs_to_set(&self, reach: &Reach) -> Vec<Completion> {
        let Reach::Of(holder) = *reach else { return Vec::new() };
        let eldest = self.model().ancestors_of(holder).last().unwrap_or(holder);
        let mut inputs = self.values(&Reach::Of(eldest));
        inputs.retain(|value| value.kind == CompletionKind::Name(Kind::Input));
        inputs.extend(
            self.model().rules.inputs.keys().map(|name| Completion::name(name, Kind::Input)),
        );
        inputs
    }

    fn roles(&self, reach: &Reach) -> Vec<Completion> {
        let mut roles = Vec::new();
        for holder in self.with_ancestors(reach) {
            if let DefinitionId::Entity(location) = holder {
                let names = self.model().rules.entities[location].item.roles.keys();
                roles.extend(names.map(|name| Completion::name(name, Kind::Role)));
            }
        }
        roles
    }

    fn with_ancestors(&self, reach: &Reach) -> impl Iterator<Item = DefinitionId> {
        self.holders_in(reach).into_iter().flat_map(|it| self.model().ancestors_of(it)).unique()
    }
}

fn fixed(Fixed { label, text, manual, is_key }: &Fixed) -> Completion {
    let kind = if *is_key { CompletionKind::Key } else { CompletionKind::Word };
    Completion {
        text: text.clone(),
        manual: Some((*manual).into()),
        ..Completion::new(label, kind)
    }
}

/// How a formula writes the name, where no quote has been typed.
fn in_formula(name: &str, kind: CompletionKind, meaning: &Meaning) -> String {
    match (meaning, kind) {
        (Meaning::Entity | Meaning::Member | Meaning::Tag | Meaning::Word(_), _) => {
            format!("'{}'", name.replace('\'', "''"))
        }
        (_, CompletionKind::Name(Kind::Stat | Kind::Input | Kind::Role)) => {
            Expr::name(&spelling(name)).to_string()
        }
        (_, CompletionKind::Name(_)) => Expr::name(name).to_string(),
        _ => name.into(),
    }
}
