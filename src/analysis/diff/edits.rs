//! Compares the trees of two rule files, key by key.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::analysis::{Location, Project};
use crate::base::number::Shortest;
use crate::diagnostic::Span;
use crate::syntax::{Node, Value};

/// The parts of a rule file, and what each of their entries is.
const KINDS: [(&str, &str); 8] = [
    ("inputs", "input"),
    ("functions", "function"),
    ("curves", "curve"),
    ("grids", "grid"),
    ("lookups", "lookup"),
    ("entities", "entity"),
    ("effects", "effect"),
    ("expect", "expectation"),
];
/// These keys only hold others, so a path reads better without them.
const HOLDERS: [&str; 8] =
    ["inputs", "texts", "stats", "base", "modifiers", "points", "entries", "rows"];
/// These keys hold names of the author's own, and no keys.
const BY_NAME: [&str; 7] =
    ["inputs", "texts", "stats", "roles", "multipliers", "statics", "final_multipliers"];
/// These keys change no number.
const REMARKS: [&str; 3] = ["allow", "note", "optional"];

#[derive(Clone, Serialize)]
pub struct Cause {
    pub kind: &'static str,
    /// Of the definition that holds it.
    pub name: String,
    /// The way to it in that definition, such as `["statics", "hp"]`.
    pub path: Vec<String>,
    /// Which of a table's entries it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
    /// In the old version, if it was removed.
    #[serde(flatten)]
    pub location: Location,
}

/// Something in the old version and in the new.
type Both<'a> = [Option<&'a Node>; 2];

/// Every edit, in the order of a rule file.
pub fn between([old, new]: [&Node; 2], projects: [&Project; 2]) -> Vec<Cause> {
    let mut causes = Vec::new();
    for (kind, name, both) in definitions([old, new]) {
        let (name, causes) = (&name, &mut causes);
        let mut walk = Walk { projects, kind, name, path: Vec::new(), entry: None, causes };
        walk.compare("", both, [Span::NOWHERE; 2]);
    }
    causes
}

/// The names of the definitions that differ, even if only in the order of their parts.
pub fn edited(versions: [&Node; 2]) -> HashSet<String> {
    let differ =
        definitions(versions).filter(|(kind, _, [old, new])| *kind != "expectation" && old != new);
    differ.map(|(_, name, _)| name).collect()
}

/// Each definition of either version, with its kind and its name.
fn definitions([old, new]: [&Node; 2]) -> impl Iterator<Item = (&'static str, String, Both<'_>)> {
    KINDS.into_iter().flat_map(move |(key, kind)| {
        paired(key, [old.get(key), new.get(key)]).into_iter().map(move |(mut name, both)| {
            // A function's key holds its parameters too.
            if let Some(end) = name.find('(').filter(|_| kind == "function") {
                name.truncate(end);
            }
            (kind, name, both)
        })
    })
}

/// The way down one definition.
struct Walk<'a> {
    projects: [&'a Project; 2],
    kind: &'static str,
    name: &'a str,
    path: Vec<String>,
    entry: Option<String>,
    causes: &'a mut Vec<Cause>,
}

impl Walk<'_> {
    /// `key` is the nodes' own, unless that is a name. `around` is the nearest location of each version.
    fn compare(&mut self, key: &str, both @ [old, new]: Both, around: [Span; 2]) {
        let spans =
            [0, 1].map(|side| both[side].map_or(around[side], |node| node.span.or(around[side])));
        let is_holder = HOLDERS.contains(&key) && key != "base" || BY_NAME.contains(&key);
        match (old.map(|it| &it.value), new.map(|it| &it.value)) {
            _ if is_holder => self.compare_parts(key, both, spans),
            (Some(Value::Object(_)), Some(Value::Object(_))) => {
                self.compare_parts(key, both, spans)
            }
            (Some(Value::List(_)), Some(Value::List(_))) if key == "cases" => {
                self.compare_parts(key, both, spans)
            }
            (Some(Value::List(old)), Some(Value::List(new)))
                if old.iter().chain(new).all(|it| it.as_number().is_some()) =>
            {
                self.compare_numbers(old, new, spans);
            }
            _ if old == new => {}
            _ => self.add([old.map(text), new.map(text)], spans),
        }
    }

    fn compare_parts(&mut self, key: &str, both: Both, spans: [Span; 2]) {
        let is_table = ["points", "entries", "rows"].contains(&key);
        let has_keys =
            !BY_NAME.contains(&key) && both.iter().flatten().all(|it| it.as_object().is_some());
        let causes = self.causes.len();
        for (label, parts) in paired(key, both) {
            let (depth, key) = (self.path.len(), if has_keys { label.as_str() } else { "" });
            if is_table {
                self.entry = Some(format!("at {label}"));
            } else if !label.is_empty() && !HOLDERS.contains(&key) {
                self.path.push(label.clone());
            }
            if !REMARKS.contains(&key) && (key != "faction" || self.faction_counts(parts)) {
                self.compare(key, parts, spans);
            }
            self.path.truncate(depth);
            self.entry = None;
        }
        // An entity gets the last case that reaches it, and a game takes modifiers in their order.
        if self.causes.len() == causes && ["cases", "modifiers"].contains(&key) {
            let labels = both.map(|node| node.map(|it| labelled(key, it)).unwrap_or_default());
            let [old, new] =
                labels.map(|parts| parts.into_iter().map(|(label, _)| label).join(", "));
            if old != new {
                self.entry = Some(format!("order of {key}"));
                self.add([Some(old), Some(new)], spans);
                self.entry = None;
            }
        }
    }

    /// Whether another faction can change a number. A Glest faction is named after its folder, and
    /// a copy to compare with lies in another.
    fn faction_counts(&self, [old, new]: Both) -> bool {
        old != new && self.projects.iter().any(|it| it.model().rules.chooses_by_faction())
    }

    /// An entry that is put in or taken out moves all after it, which are not edited for that.
    fn compare_numbers(&mut self, old: &[Node], new: &[Node], around: [Span; 2]) {
        let row = self.entry.take().map(|row| row + ", ").unwrap_or_default();
        let mut add = |index: usize, stretches: [&[Node]; 2]| {
            self.entry = Some(format!("{row}entry {}", index + 1));
            let texts =
                stretches.map(|it| (!it.is_empty()).then(|| it.iter().map(text).join(", ")));
            self.add(
                texts,
                [0, 1].map(|side| {
                    stretches[side].first().map_or(around[side], |it| it.span.or(around[side]))
                }),
            );
        };
        if old.len() == new.len() {
            for index in (0..old.len()).filter(|&index| old[index] != new[index]) {
                add(index, [&old[index..=index], &new[index..=index]]);
            }
        } else {
            let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            let (old, new) = (&old[start..], &new[start..]);
            let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
            add(start, [&old[..old.len() - end], &new[..new.len() - end]]);
        }
        self.entry = None;
    }

    fn add(&mut self, [old, new]: [Option<String>; 2], spans: [Span; 2]) {
        let side = usize::from(new.is_some());
        let location = Location::of(spans[side], self.projects[side].sources()).unwrap_or_default();
        let (path, entry) = (self.path.clone(), self.entry.clone());
        self.causes.push(Cause {
            kind: self.kind,
            name: self.name.into(),
            path,
            entry,
            old,
            new,
            location,
        });
    }
}

/// The parts of two objects or two lists, each with its label and its counterpart.
fn paired<'a>(key: &str, both: Both<'a>) -> Vec<(String, Both<'a>)> {
    let [old, new] = both.map(|node| node.map(|node| labelled(key, node)).unwrap_or_default());
    let mut by_label: IndexMap<String, [Vec<&Node>; 2]> = IndexMap::new();
    for (side, parts) in [(1, new), (0, old)] {
        for (label, part) in parts {
            by_label.entry(label).or_default()[side].push(part);
        }
    }
    let mut pairs = Vec::new();
    for (label, [mut old, mut new]) in by_label {
        // Of several with one label, those that are as they were pair off first.
        if old.len() > 1 || new.len() > 1 {
            let mut unpaired = old.iter().map(|&it| text(it)).counts();
            new.retain(|it| !take_one(&mut unpaired, it));
            old.retain(|it| take_one(&mut unpaired, it));
        }
        for index in 0..old.len().max(new.len()) {
            pairs.push((label.clone(), [old.get(index).copied(), new.get(index).copied()]));
        }
    }
    pairs
}

fn take_one(counts: &mut HashMap<String, usize>, node: &Node) -> bool {
    counts.get_mut(&text(node)).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

fn labelled<'a>(key: &str, node: &'a Node) -> Vec<(String, &'a Node)> {
    if let Some(members) = node.as_object() {
        return members.iter().map(|member| (member.key.text.clone(), &member.node)).collect();
    }
    let label = |item: &'a Node| {
        let with_key = |key| item.get(key).map(|value| format!("{key} {}", text(value)));
        let label = match (key, item.as_list()) {
            (_, Some([x, y])) => return (text(x), y),
            ("modifiers", _) => item.get("name").map(text).or(with_key("at")).or(with_key("each")),
            ("cases", _) => with_key("to").or(with_key("tags")).or(with_key("faction")),
            _ => item.get("entity").map(text),
        };
        (label.unwrap_or_default(), item)
    };
    node.children().map(label).collect()
}

/// On one line, much as a rule file has it.
fn text(node: &Node) -> String {
    match &node.value {
        Value::Null => String::new(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => Shortest(*number).to_string(),
        Value::Text(text) => text.clone(),
        Value::List(items) => format!("[{}]", items.iter().map(text).join(", ")),
        Value::Object(members) => match &members[..] {
            [only] if only.key.text == "base" => text(&only.node),
            _ => format!(
                "({})",
                members.iter().map(|it| format!("{}: {}", it.key, text(&it.node))).join(", ")
            ),
        },
    }
}
