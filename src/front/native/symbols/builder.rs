//! What both spellings do with a key, a name and a value, once they have found it.

use std::ops::Range;

use super::formula::marks_in_formula;
use super::{Choices, Fixed, Heading, Kind, Mark, Meaning, Offer, Scope, SymbolIndex};
use crate::diagnostic::Span;
use crate::front::native::shape::{EXPECTATION, Field, ron_word};
use crate::ir::is_name_character;
use crate::syntax::quoted::{Escapes, Offsets};
use crate::syntax::ron::partial::Atom;

pub struct Builder<'t> {
    pub text: &'t str,
    pub escapes: Escapes,
    pub index: SymbolIndex,
    /// The index of the scope that is being read.
    scope: usize,
    cursor: Option<usize>,
    /// Each part of the text that holds the cursor replaces the offer of the part around it.
    offer: Option<(Choices, Range<usize>, usize)>,
}

impl<'t> Builder<'t> {
    pub fn new(text: &'t str, cursor: Option<usize>) -> Self {
        let index = SymbolIndex { scopes: vec![Scope::File], ..SymbolIndex::default() };
        Self { text, escapes: Escapes::Backslash, index, scope: 0, cursor, offer: None }
    }

    pub fn into_offer(self) -> Option<Offer> {
        let (choices, range, scope) = self.offer?;
        let escape: fn(&str) -> String = match self.escapes {
            Escapes::Backslash => |name| name.replace('\\', "\\\\").replace('"', "\\\""),
            Escapes::Entity => {
                |name| quick_xml::escape::partial_escape(name).replace('"', "&quot;")
            }
        };
        Some(Offer { choices, range, scope: self.index.scopes[scope].clone(), escape })
    }

    pub fn cursor_in(&self, range: &Range<usize>) -> Option<usize> {
        self.cursor.filter(|cursor| (range.start..=range.end).contains(cursor))
    }

    pub fn offer(&mut self, choices: Choices, range: Range<usize>) {
        self.offer = Some((choices, range, self.scope));
    }

    /// Offers `choices` if the cursor is in `room`, where nothing is typed yet.
    pub fn offer_in(&mut self, room: &Range<usize>, choices: impl FnOnce(&Self) -> Choices) {
        if let Some(cursor) = self.cursor_in(room) {
            self.offer(choices(self), cursor..cursor);
        }
    }

    /// Offers `choices` if the cursor is in `word`, which a choice replaces.
    pub fn offer_for(&mut self, word: &Range<usize>, choices: impl FnOnce(&Self) -> Choices) {
        if self.cursor_in(word).is_some() {
            self.offer(choices(self), word.clone());
        }
    }

    /// A text's word is read just after its name.
    fn meaning_of(&self, field: &Field) -> Meaning {
        let mut marks = self.index.marks.iter();
        match marks.rfind(|mark| !matches!(mark.meaning, Meaning::Key(_))) {
            Some(name) if matches!(field.values, Meaning::Word(_)) => {
                Meaning::Word(name.text.clone())
            }
            _ => field.values.clone(),
        }
    }

    pub fn values_of(&self, field: &'static Field, needs_quotes: bool) -> Choices {
        if field.words().is_empty() {
            return Choices::Names { meaning: self.meaning_of(field), needs_quotes };
        }
        let fixed = |&word: &&str| {
            let is_variant =
                self.escapes == Escapes::Backslash && !matches!(word, "true" | "false");
            let label = if is_variant { ron_word(word) } else { word.into() };
            Fixed { text: label.clone(), label, manual: field.manual, is_key: false }
        };
        Choices::Fixed(field.words().iter().map(fixed).collect())
    }

    /// The name of a stat, where that is the name of an element.
    pub fn modified(&mut self, range: Range<usize>) {
        let text = self.text[range.clone()].into();
        self.mark(&Atom { text, whole: range.clone(), inside: range }, Meaning::Modified);
    }

    pub fn key(&mut self, field: &'static Field, range: Range<usize>) {
        let (text, meaning) = (self.text[range.clone()].into(), Meaning::Key(field.manual));
        self.index.marks.push(Mark { range, text, meaning, scope: self.scope, is_bare: false });
    }

    pub fn value(&mut self, field: &'static Field, atom: &Atom) {
        self.offer_for(&atom.inside, |builder| builder.values_of(field, builder.is_bare(atom)));
        if let Scope::Expectation(entities) = &mut self.index.scopes[self.scope]
            && field.values == Meaning::Entity
        {
            entities.clone_from(&atom.text);
        }
        match self.meaning_of(field) {
            Meaning::Formula => self.formula(atom),
            Meaning::Other if field.words().is_empty() => {}
            _ if field.is_per_row && atom.text.contains('{') => {}
            Meaning::Other => self.key(field, atom.inside.clone()),
            meaning => self.mark(atom, meaning),
        }
    }

    /// An item of the key's list, which `read` reads.
    pub fn item(&mut self, field: &'static Field, read: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        if field.key == EXPECTATION.name {
            self.enter(Scope::Expectation("*".into()));
        }
        read(self);
        self.scope = outer;
    }

    /// An entry of the key's map, whose value `read` reads.
    pub fn entry(
        &mut self,
        field: &'static Field,
        name: &Atom,
        whole: Range<usize>,
        read: impl FnOnce(&mut Self),
    ) {
        let (outer, meaning) = (self.scope, field.keys.clone());
        let needs_quotes = self.is_bare(name);
        self.offer_for(&name.inside, |_| Choices::Names { meaning: meaning.clone(), needs_quotes });
        match meaning {
            Meaning::Defines(Kind::Entity) => self.enter(Scope::Entity(name.text.clone())),
            Meaning::Defines(Kind::Effect) => self.enter(Scope::Effect(name.text.clone())),
            _ => {}
        }
        match &meaning {
            Meaning::Defines(Kind::Function) => self.signature(name),
            Meaning::Other => {}
            meaning => self.mark(name, meaning.clone()),
        }
        let earlier = self.index.outline.len();
        read(self);
        self.scope = outer;
        if let Meaning::Defines(kind) = meaning {
            let children = self.index.outline.split_off(earlier);
            let (name_range, name) = (name.inside.clone(), name.text.clone());
            let whole = whole.start..whole.end.max(name_range.end);
            self.index.outline.push(Heading { name, kind, name_range, whole, children });
        }
    }

    fn enter(&mut self, scope: Scope) {
        self.scope = self.index.scopes.len();
        self.index.scopes.push(scope);
    }

    fn is_bare(&self, atom: &Atom) -> bool {
        self.escapes == Escapes::Backslash && atom.whole == atom.inside
    }

    fn mark(&mut self, atom: &Atom, meaning: Meaning) {
        let (range, text, is_bare) = (atom.inside.clone(), atom.text.clone(), self.is_bare(atom));
        self.index.marks.push(Mark { range, text, meaning, scope: self.scope, is_bare });
    }

    /// `blow(attack, armor)`
    fn signature(&mut self, atom: &Atom) {
        let mut marks = self.marks_in(atom);
        let mut names = marks.iter().map(|mark| mark.text.clone());
        let name = names.next().unwrap_or_default();
        self.enter(Scope::Function { name, parameters: names.collect() });
        for (index, mark) in marks.iter_mut().enumerate() {
            mark.meaning =
                Meaning::Defines(if index == 0 { Kind::Function } else { Kind::Parameter });
            mark.scope = self.scope;
        }
        self.index.marks.append(&mut marks);
    }

    fn formula(&mut self, atom: &Atom) {
        let marks = self.marks_in(atom);
        self.index.marks.extend(marks);
        let Some(cursor) = self.cursor_in(&atom.inside).filter(|_| !self.is_bare(atom)) else {
            return;
        };
        // One more letter makes a name of what is typed so far, even of nothing.
        let typed = format!("{}x", &self.text[atom.inside.start..cursor]);
        let last = marks_in_formula(&typed).pop().filter(|mark| mark.range.end == typed.len());
        let Some(Mark { range, meaning, .. }) = last else { return };
        let after = self.text[cursor..atom.inside.end].trim_start_matches(is_name_character);
        let is_quoted = typed[..range.start].ends_with(['\'', '`']);
        let range = atom.inside.start + range.start..atom.inside.end - after.len();
        self.offer(Choices::InFormula { meaning, is_quoted }, range);
    }

    fn marks_in(&self, atom: &Atom) -> Vec<Mark> {
        let mut marks = marks_in_formula(&atom.text);
        let whole = Span::NOWHERE.file.span(atom.whole.clone());
        let has_escapes = atom.text != self.text[atom.inside.clone()];
        let offsets = has_escapes
            .then(|| Offsets::new(&atom.text, &self.text[whole.range()], whole, self.escapes));
        for mark in &mut marks {
            mark.scope = self.scope;
            mark.range = match &offsets {
                Some(offsets) => offsets.span(mark.range.clone()).range(),
                None => atom.inside.start + mark.range.start..atom.inside.start + mark.range.end,
            };
        }
        marks
    }
}
