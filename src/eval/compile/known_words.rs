//! Finds the tags and the words in formulas that nothing has. Such a test can only fail.

use std::cell::LazyCell;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::functions::Argument;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Report, codes};
use crate::eval::model::{Model, spelling};
use crate::ir::{self, BinaryOp, Expr, ExprKind, OWN_NAME, RuleSet};

/// A warning for each tag that these formulas ask for and nothing has, and for each such word that
/// they compare a text with.
pub fn check_words<'a>(
    model: &Model,
    formulas: impl Iterator<Item = &'a Expr>,
    report: &mut Report,
) {
    let (tags, known) =
        (LazyCell::new(|| model.known_tags()), LazyCell::new(|| KnownWords::of(&model.rules)));
    let mut waiting = Vec::from_iter(formulas.filter(|it| !it.operands().is_empty()));
    waiting.reverse();
    while let Some(formula) = waiting.pop() {
        if let ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) = &formula.kind {
            for (word, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                report.extend(word.as_word().and_then(|text| known.warning(text, word, other)));
            }
        }
        for (kind, operand) in Argument::of(formula, &model.rules) {
            match operand.as_name() {
                Some(tag) if kind == Argument::Tag => {
                    report.extend(tags.warning(tag, operand.span))
                }
                _ => waiting.push(operand),
            }
        }
    }
}

/// Words by their folded form, each as it is first written.
type Words = IndexMap<String, String>;

pub struct KnownWords {
    by_text: HashMap<String, Words>,
    all: Words,
    /// A part of the rules could not be read, and may have held any word.
    is_partial: bool,
}

impl KnownWords {
    pub fn of(rules: &RuleSet) -> Self {
        let is_partial = rules.entities.values().any(|entity| entity.item.is_partial);
        let mut known = Self { by_text: HashMap::new(), all: Words::new(), is_partial };
        for (name, text) in rules.texts() {
            text.words().iter().for_each(|word| known.add(name, &word.text));
        }
        rules
            .entities
            .keys()
            .chain(rules.effects.keys())
            .for_each(|name| known.add(OWN_NAME, name));
        known
    }

    /// The words of the text that `name` reads, or all words if that is no text.
    pub fn of_text(&self, name: &str) -> impl Iterator<Item = &str> + Clone {
        let words = self.text_read_by(name).map_or(&self.all, |(_, words)| words);
        words.values().map(String::as_str).filter(|word| !word.is_empty())
    }

    fn text_read_by(&self, name: &str) -> Option<(&String, &Words)> {
        self.by_text.get_key_value(&spelling(name.rsplit('.').next()?))
    }

    fn add(&mut self, text: &str, word: &str) {
        for words in [self.by_text.entry(spelling(text)).or_default(), &mut self.all] {
            words.entry(ir::folded(word)).or_insert_with(|| word.trim().into());
        }
    }

    /// `other` is what the word is compared with. A function's parameter may hold any text.
    fn warning(&self, word: &str, at: &Expr, other: &Expr) -> Option<Diagnostic> {
        let name = other.as_name().unwrap_or_default();
        let own = self.text_read_by(name);
        let known = own.map_or(&self.all, |(_, words)| words);
        if self.is_partial || word.trim().is_empty() || known.contains_key(&ir::folded(word)) {
            return None;
        }
        let message = format!("nothing has the {} `{word}`", own.map_or("word", |(name, _)| name));
        let help = words::suggest(word, self.of_text(name));
        Some(codes::UNKNOWN_NAME.warning(at.span, message).help(help))
    }
}
