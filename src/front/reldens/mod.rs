//! The inputs of Reldens' three generators, and of its importers.

pub mod attributes;
mod front_end;
#[cfg(feature = "cli")]
pub mod generator;
mod imports;
mod job;
mod level_modifiers;
pub mod monsters;
mod object_stats;
pub mod objects;
pub mod players;
mod tables;

use std::fmt::Display;

pub use front_end::{FORMAT, Reldens};
pub use job::read_job;

use crate::base::{limits, number};
use crate::diagnostic::{FileId, Name, Report, codes, past_limit};
use crate::front::FileReader;
use crate::ir::{LeftOutKey, RuleSet};
use crate::syntax::json::Dialect;
use crate::syntax::{Member, Node, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Attributes,
    Players,
    Monsters,
    Objects,
    ClassPaths,
    /// What a generator wrote.
    Generated,
}

/// No file names its kind; these keys tell.
const TELLING_KEYS: [(Kind, &[&str]); 6] = [
    (Kind::Attributes, &["templateBase", "typeTemplates", "typesVariations"]),
    (Kind::Players, &["startExp", "baseGrowthFactor"]),
    (Kind::Monsters, &["decrementProportionPerLevel", "variations"]),
    (Kind::Objects, &["attributesPerLevelFile", "experiencePerLevelFile", "objects"]),
    (Kind::ClassPaths, &["classPaths", "levelsSets"]),
    (Kind::Generated, &["statsByVariation"]),
];

impl Kind {
    pub fn of(root: &Node) -> Option<Self> {
        let is_told = |keys: &[&str]| {
            root.keys().any(|key| keys.iter().any(|telling| telling.eq_ignore_ascii_case(key)))
        };
        let is_table = || root.children().any(|row| row.member("req").is_some());
        let told = TELLING_KEYS.iter().find(|(_, keys)| is_told(keys)).map(|&(kind, _)| kind);
        told.or_else(|| is_table().then_some(Self::Generated))
    }
}

/// The file's tree as JavaScript holds it.
fn parse(file: FileId, reader: &mut FileReader) -> Option<Node> {
    let mut root = reader.parse_json(file, Dialect::Reldens)?;
    sort_keys(&mut root);
    Some(root)
}

/// Puts every object's keys in JavaScript's order: whole numbers first, rising.
pub fn sort_keys(node: &mut Node) {
    match &mut node.value {
        Value::Object(members) => {
            members.sort_by_key(|member| array_index(&member.key.text).unwrap_or(u32::MAX));
            members.iter_mut().for_each(|member| sort_keys(&mut member.node));
        }
        Value::List(items) => items.iter_mut().for_each(sort_keys),
        _ => {}
    }
}

/// The number that `key` spells, if it spells it with no sign and no leading zero.
fn array_index(key: &str) -> Option<u32> {
    key.parse().ok().filter(|_| key == "0" || !key.starts_with(['0', '+']))
}

/// Where a generator writes.
#[derive(Debug, PartialEq)]
pub struct Destination {
    pub folder: String,
    pub file: Option<Name>,
}

impl Destination {
    const KEYS: [&str; 2] = ["generateFolderPath", "jsonFileName"];

    /// `None`, with a finding, if the original would write nothing.
    pub fn read(root: &Node, report: &mut Report) -> Option<Self> {
        let mut read = |key: &str| {
            let Some(Member { node, .. }) = root.member(key) else { return Some(None) };
            let fault = match node.as_text() {
                None => "is not text",
                Some("") => "is empty",
                Some(folder) if key == Self::KEYS[0] && folder.contains("./") => "holds `./`",
                Some(text) => return Some(Some(Name::new(text, node.span))),
            };
            let fault = codes::NOTHING_WRITTEN.recoverable(
                node.span,
                format_args!("`{key}` {fault}, so the generator writes nothing"),
            );
            report.fail(fault.help("write a plain name such as `generated`, or leave the key out"))
        };
        let (folder, file) = (read(Self::KEYS[0]), read(Self::KEYS[1]));
        Some(Self { folder: folder?.map_or("generated".into(), |folder| folder.text), file: file? })
    }
}

fn check_keys(root: &Node, keys: &[&str], report: &mut Report) {
    super::warn_of_misspelt_keys(root, &[keys, &Destination::KEYS].concat(), "Reldens", report);
}

/// Tells where the key would go that gives an input, if the file leaves it out.
fn note_if_left_out(
    root: &Node,
    key: &'static str,
    (owner, input): (Option<&str>, &str),
    rules: &mut RuleSet,
) {
    if root.member(key).is_none() {
        let (owner, input) = (owner.map(String::from), input.into());
        rules.left_out_keys.push(LeftOutKey { owner, input, key, object: root.span });
    }
}

/// Whether JavaScript finds it true.
fn is_truthy(node: &Node) -> bool {
    !matches!(node.value, Value::Null | Value::Bool(false) | Value::Number(0.0))
        && node.as_text() != Some("")
}

/// The value of a key without which the generator stops, in silence.
fn required<'n>(root: &'n Node, key: &str, report: &mut Report) -> Option<&'n Node> {
    let (span, fault) = match root.member(key).map(|member| &member.node) {
        None => (root.span.opening(), "is missing"),
        Some(node) if is_truthy(node) => return Some(node),
        Some(node) => (node.span, "counts as missing with this value"),
    };
    let error = codes::MISSING_KEY.error(span, format_args!("`{key}` {fault}"));
    report
        .fail(error.help("the generator needs it, and without it writes nothing and says nothing"))
}

fn members<'n>(node: &'n Node, what: impl Display, report: &mut Report) -> &'n [Member] {
    // To JavaScript, an empty list has the keys of an empty object.
    let is_empty_list = node.as_list().is_some_and(<[Node]>::is_empty);
    node.as_object()
        .or(is_empty_list.then_some(&[]))
        .or_else(|| {
            report.fail(node.mismatch(what, "an object").help("write it as `{\"name\": …}`"))
        })
        .unwrap_or_default()
}

/// A number that the generator adds, so that quotes make it join text or crash.
fn strict_number(node: &Node, what: impl Display, report: &mut Report) -> Option<f64> {
    super::json_number(node, what, "the original generator joins it as text, or crashes", report)
}

/// An entry of a table by level, in which what JavaScript finds false is as good as 0.
fn entry_number(node: &Node, what: impl Display, report: &mut Report) -> Option<f64> {
    if matches!(node.value, Value::Null | Value::Bool(false)) {
        Some(0.0)
    } else {
        strict_number(node, what, report)
    }
}

/// A number that the generator only multiplies or compares, which works in quotes too.
fn lenient_number(node: &Node, what: impl Display, report: &mut Report) -> Option<f64> {
    let Some(number) = node.as_text().and_then(|text| number::parse(text.trim())) else {
        return strict_number(node, what, report);
    };
    let warning =
        codes::QUOTED_NUMBER.warning(node.span, format_args!("{what} is a number in quotes"));
    let help = "it is read as a number all the same; remove the quotes";
    report.add(warning.help(help).fix(number::Shortest(number).to_string()));
    Some(number)
}

/// The last whole level.
fn max_level(node: &Node, report: &mut Report) -> Option<f64> {
    match lenient_number(node, "`maxLevel`", report)?.floor() {
        level if level > limits::LEVELS as f64 => {
            report.fail(past_limit(node.span, limits::LEVELS, "levels, by `maxLevel`"))
        }
        level => Some(level),
    }
}
