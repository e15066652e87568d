//! The objects importer's input. It holds no rules, but names what the generators should have made.

use super::array_index;
use super::attributes::Layout;
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Name, Report, codes};
use crate::syntax::{Node, Value};

pub const ATTRIBUTES_FILE: &str = "attributesPerLevelFile";
pub const EXPERIENCE_FILE: &str = "experiencePerLevelFile";

/// The names that an attributes file has, or would have once generated.
pub fn layout_of(root: &Node) -> Layout {
    let names =
        |node: Option<&Node>| node.iter().flat_map(|node| node.keys()).map(String::from).collect();
    let Some(variations) = root.get("statsByVariation") else {
        let max_level = root.get("maxLevel").and_then(Node::as_number).unwrap_or(100.0);
        return Layout {
            variations: names(root.get("typesVariations")),
            types: names(root.get("typeTemplates")),
            max_level,
            ..Layout::default()
        };
    };
    let levels = variations.children().next();
    let max_level =
        levels.iter().flat_map(|it| it.keys()).filter_map(array_index).max().unwrap_or(0).into();
    Layout {
        variations: names(Some(variations)),
        types: names(levels.and_then(|it| it.children().next())),
        max_level,
        ..Layout::default()
    }
}

/// The variations that a monsters' experience file rewards, or would once generated.
pub fn rewarded_in(root: &Node) -> Vec<String> {
    let of_input = root.get("variations").into_iter().flat_map(Node::keys);
    let first_row = root.children().next().and_then(Node::as_object).unwrap_or_default();
    let of_output = first_row
        .iter()
        .filter(|field| field.node.member("exp").is_some())
        .map(|field| field.key.text.as_str());
    of_input.chain(of_output).map(String::from).collect()
}

/// `layouts` and `rewarded` are empty where there is nothing to check against.
pub fn check(root: &Node, layouts: &[&Layout], rewarded: &[String], report: &mut Report) {
    for (key, is_unknown) in
        [(ATTRIBUTES_FILE, layouts.is_empty()), (EXPERIENCE_FILE, rewarded.is_empty())]
    {
        if let Some(file) = root.get(key).filter(|_| is_unknown) {
            let note = codes::MISSING_ATTRIBUTES.note(
                file.span,
                "no readable file of this name is beside the objects, so they were not checked against it",
            );
            report.add(note.help(
                "move it from `generated` to `generate-data`, or name its generator's input too",
            ));
        }
    }
    for object in root.get("objects").into_iter().flat_map(Node::children) {
        let field = |key| {
            let node = object.get(key).or_else(|| root.get_path(&["defaults", key]))?;
            match &node.value {
                Value::Text(text) => Some(Name::new(text, node.span)),
                Value::Number(number) => Some(Name::new(Shortest(*number).to_string(), node.span)),
                _ => None,
            }
        };
        if let Some(key) = field("experienceKey")
            .filter(|key| !rewarded.is_empty() && !rewarded.contains(&key.text))
        {
            report.add(
                miss("reward", &key, "gives no experience")
                    .help(words::suggest(&key.text, rewarded.iter().map(String::as_str))),
            );
        }
        let names = [field("attributesKey"), field("attributesSubTypeKey"), field("level")];
        let misses = layouts.iter().map(|layout| misses(layout, &names));
        report.extend(misses.min_by_key(Vec::len).unwrap_or_default());
    }
}

fn misses(layout: &Layout, [variation, kind, level]: &[Option<Name>; 3]) -> Vec<Diagnostic> {
    const CONSEQUENCE: &str = "keeps its default stats";
    let (variation, kind) = match (variation, kind) {
        (Some(variation), Some(kind)) => (variation, kind),
        (Some(only), None) | (None, Some(only)) => {
            let message = format!(
                "this object has only one of `attributesKey` and `attributesSubTypeKey`, so it {CONSEQUENCE}"
            );
            return vec![
                codes::MISSING_ATTRIBUTES.warning(only.span, message).help("give it both").once(),
            ];
        }
        (None, None) => return Vec::new(),
    };
    let lists = [("variation", variation, &layout.variations), ("type", kind, &layout.types)];
    let unknown = lists.into_iter().filter(|(_, name, known)| !known.contains(&name.text));
    let mut misses: Vec<_> = unknown
        .map(|(what, name, known)| {
            miss(what, name, CONSEQUENCE)
                .help(words::suggest(&name.text, known.iter().map(String::as_str)))
        })
        .collect();
    let exists = |level: &&Name| {
        array_index(&level.text)
            .is_some_and(|level| (1.0..=layout.max_level).contains(&level.into()))
    };
    if let Some(level) = level.as_ref().filter(|level| !exists(level)) {
        let help =
            format!("levels are matched as text, from `1` to `{}`", Shortest(layout.max_level));
        misses.push(miss("level", level, CONSEQUENCE).help(help));
    }
    misses
}

fn miss(what: &str, name: &Name, consequence: &str) -> Diagnostic {
    let message =
        format!("the generated file has no {what} `{name}`, so the object silently {consequence}");
    codes::MISSING_ATTRIBUTES.warning(name.span, message).once()
}
