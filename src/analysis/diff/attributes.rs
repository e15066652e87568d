//! What an export holds beside its cells: inputs, texts, tags, ranks and the types of stats.
//!
//! Each version's are laid out as a rule file would have them, and compared as rules are.

use indexmap::IndexMap;

use super::difference::is_under;
use super::{Cause, Comparison, edits};
use crate::analysis::export::{Rank, TextValue, effect_texts, own_inputs, own_texts, ranks};
use crate::analysis::select::Selection;
use crate::analysis::table::KeyedTable;
use crate::base::number::{self, Shortest};
use crate::diagnostic::Span;
use crate::eval::{self, InputValue, Member, Options, Setup};
use crate::ir::{Keyword, LevelRange};
use crate::syntax::Node;

/// The attributes that differ. One that all the combinations of a matchup share is here once.
pub struct Attributes {
    /// A number that changes by fewer percent counts as unchanged.
    threshold: f64,
    changes: IndexMap<Key, Cause>,
}

/// The name, the path and both values of a change.
type Key = (String, Vec<String>, [Option<String>; 2]);

impl Attributes {
    pub fn new(threshold: Option<f64>) -> Self {
        Self { threshold: threshold.unwrap_or(0.0), changes: IndexMap::new() }
    }

    pub fn add(&mut self, changes: Vec<Cause>) {
        for change in changes {
            let values = [change.old.clone(), change.new.clone()];
            let [old, new] = values.each_ref().map(|it| it.as_deref().and_then(number::parse));
            if !is_under(old, new, self.threshold) {
                self.changes.insert((change.name.clone(), change.path.clone(), values), change);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn finish(self) -> Vec<Cause> {
        self.changes.into_values().collect()
    }
}

/// How the inputs of the files, and the inputs and labels of the effects, differ.
pub fn of_files(Comparison { old, new, .. }: &Comparison) -> Vec<Cause> {
    edits::between([&files(old), &files(new)], [old.project, new.project])
}

/// How the two versions of one entity differ, beside their cells.
pub fn of_entity(comparison: &Comparison, [old, new]: [&KeyedTable; 2]) -> Vec<Cause> {
    if old.stats.levels.is_empty() || new.stats.levels.is_empty() {
        return Vec::new();
    }
    let name = comparison.new.model().name(new.subject);
    let [old, new] = [entity(&comparison.old, old, new), entity(&comparison.new, new, old)]
        .map(|entity| Node::from_iter([("entities", Node::from_iter([(name, entity)]))]));
    edits::between([&old, &new], [comparison.old.project, comparison.new.project])
}

fn files(side: &Selection) -> Node {
    let (model, changes) = (side.model(), side.setup.changes.clone());
    let setup = Setup { changes, shows_inputs: true, ..Setup::default() };
    let effect = |index| {
        let labels = list(model.tags(Member::Effect(index)));
        let inputs =
            inputs(eval::effect_inputs(model, index, &setup, side.dice), |_| Span::NOWHERE);
        let texts = words(effect_texts(model, index, &setup));
        let node = record([("labels", labels), ("inputs", Some(inputs)), ("texts", Some(texts))]);
        (model.effect_name(index), Node { span: model.rules.effects[index].span, ..node })
    };
    let inputs =
        inputs(eval::file_inputs(model, &setup, side.dice), |name| model.rules.inputs[name].span);
    Node::from_iter([("inputs", inputs), ("effects", model.effects().map(effect).collect())])
}

/// A stat that the `other` version lacks is told with the cells.
fn entity(side: &Selection, table: &KeyedTable, other: &KeyedTable) -> Node {
    let rules = side.resolve(table.subject);
    let shared = table.stats.columns().filter(|(stat, _)| other.stats.column(&stat.name).is_some());
    let stats =
        shared.map(|(stat, _)| (&*stat.name, number_type(&rules.stats[&*stat.name].options)));
    let span_of =
        |name: &str| rules.inputs.get(name).map_or(Span::NOWHERE, |it| it.definition.span);
    let node = record([
        ("tags", list(side.model().tags(Member::Entity(table.subject)))),
        ("inputs", Some(inputs(own_inputs(&rules, table), span_of))),
        ("texts", Some(words(own_texts(&rules, table)))),
        ("ranks", list(ranks(&table.stats).iter().map(rank))),
        ("stats", Some(stats.collect())),
    ]);
    Node { span: rules.span, ..node }
}

fn number_type(options: &Options) -> Node {
    record([
        ("width", options.width.map(|width| width.word().into())),
        ("decimals", options.decimals.filter(|&decimals| decimals > 0.0).map(Node::from)),
        ("format", options.format.notation.map(|notation| notation.word().into())),
        ("places", options.format.places.map(|places| f64::from(places).into())),
    ])
}

/// "elder at 10..60 after 5 kills".
fn rank(Rank { name, kills, first, last }: &Rank) -> String {
    let kills = kills.map(|kills| format!(" after {} kills", Shortest(kills))).unwrap_or_default();
    format!("{} at {}{kills}", name.as_deref().unwrap_or("a rank"), LevelRange::new(*first, *last))
}

/// The inputs that have a single value.
fn inputs(inputs: Vec<InputValue>, span_of: impl Fn(&str) -> Span) -> Node {
    let member = |InputValue { name, value, .. }| {
        Some((String::from(name), Node { span: span_of(name), ..Node::from(value?) }))
    };
    inputs.into_iter().filter_map(member).collect()
}

/// The texts that have a single word.
fn words(texts: Vec<TextValue>) -> Node {
    let member = |TextValue { name, span, word }| {
        Some((String::from(name), Node { span, ..Node::from(word?.as_str()) }))
    };
    texts.into_iter().filter_map(member).collect()
}

/// `None` if there are none.
fn list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Node> {
    let list = Node::from_iter(texts.into_iter().map(|text| Node::from(text.as_ref())));
    Some(list).filter(|list| list.children().next().is_some())
}

fn record<const N: usize>(members: [(&str, Option<Node>); N]) -> Node {
    members.into_iter().filter_map(|(key, node)| Some((key, node?))).collect()
}
