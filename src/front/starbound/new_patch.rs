//! Writes changed numbers of an earlier mod as a patch that the stock game loads.

use std::path::{Component, Path, PathBuf};

use itertools::Itertools;

use super::pointer;
use crate::base::number::Shortest;
use crate::diagnostic::{Name, Report, Sources, Span};
use crate::front::Document;
use crate::syntax::json::{self, Dialect};
use crate::syntax::{Member, Node, Value};

pub enum Patch {
    /// A file that the mod lacks, with its text.
    New(PathBuf, String),
    /// Insertions into the patch that it has.
    Added(Vec<(Span, String)>),
}

/// A new number, with the keys and indices that lead to it.
type Change = (Vec<String>, f64);

/// The patch that gives the asset those of `numbers` that stand in it, for the mod in `folder`.
/// `None` if there are none, or no patch can be written.
pub fn of(
    asset: &Document,
    numbers: &[(Span, f64)],
    folder: &Path,
    sources: &Sources,
) -> Option<Patch> {
    let mut changes = Vec::new();
    find(&asset.root, numbers, &mut Vec::new(), &mut changes);
    if changes.is_empty() {
        return None;
    }
    let operations = changes.iter().map(operation);
    let Some(file) = asset.own_patch else {
        // A pak can give its entries any path.
        let path = PathBuf::from(format!("{}.patch", asset.path.trim_start_matches('/')));
        let is_inside = path.components().all(|step| matches!(step, Component::Normal(_)));
        let text = format!("[\n  {}\n]\n", operations.format(",\n  "));
        return is_inside.then(|| Patch::New(folder.join(path), text));
    };
    let patch =
        json::parse(&sources[file].text, file, Dialect::OpenStarbound, &mut Report::default())?;
    let mut edits = Vec::new();
    match patch.as_list() {
        // A list of lists has batches, each of which may fail by itself.
        Some([first, ..]) if first.as_list().is_some() => {
            edits.push(json::appending(&patch, [format!("[{}]", operations.format(", "))], sources))
        }
        Some(_) => edits.push(json::appending(&patch, operations, sources)),
        None => merge(&patch, &changed_part(&asset.root, &changes, 0), sources, &mut edits),
    }
    Some(Patch::Added(edits))
}

fn find(node: &Node, numbers: &[(Span, f64)], path: &mut Vec<String>, changes: &mut Vec<Change>) {
    let own = numbers.iter().find(|(span, _)| *span == node.span);
    changes.extend(own.map(|&(_, value)| (path.clone(), value)));
    for (step, child) in steps(node) {
        path.push(step);
        find(child, numbers, path, changes);
        path.pop();
    }
}

fn steps(node: &Node) -> Vec<(String, &Node)> {
    match node.as_object() {
        Some(members) => members.iter().map(|it| (it.key.text.clone(), &it.node)).collect(),
        None => node.children().enumerate().map(|(index, it)| (index.to_string(), it)).collect(),
    }
}

fn operation((path, value): &Change) -> String {
    let steps = path.iter().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1")));
    let path = json::quote(&steps.collect::<String>());
    format!(r#"{{ "op": "replace", "path": {path}, "value": {} }}"#, Shortest(*value))
}

/// What a patch that is an object must hold: the keys that lead to a change, and any list whole.
fn changed_part(node: &Node, changes: &[Change], depth: usize) -> Node {
    let Some(members) = node.as_object() else {
        let mut whole = node.clone();
        for (path, value) in changes {
            if let Ok(number) = pointer::follow(&mut whole, &path[depth..]) {
                number.value = Value::Number(*value);
            }
        }
        return whole;
    };
    let mut parts = Vec::new();
    for Member { key, node } in members {
        let inner =
            Vec::from_iter(changes.iter().filter(|(path, _)| path[depth] == key.text).cloned());
        if !inner.is_empty() {
            parts.push((key.text.clone(), changed_part(node, &inner, depth + 1)));
        }
    }
    Node::from_iter(parts)
}

fn merge(patch: &Node, part: &Node, sources: &Sources, edits: &mut Vec<(Span, String)>) {
    let mut added = Vec::new();
    for Member { key: Name { text: key, .. }, node } in part.as_object().unwrap_or_default() {
        match patch.get(key).filter(|own| own.as_object().is_some()) {
            Some(own) => merge(own, node, sources, edits),
            None => added.push(format!("{}: {}", json::quote(key), json::to_text(node))),
        }
    }
    if !added.is_empty() {
        edits.push(json::appending(patch, added, sources));
    }
}
