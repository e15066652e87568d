//! The objects importer's input. It names what the generators should have made.

use std::path::Path;

use super::attributes::Layout;
use super::{array_index, object_stats};
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Name, Report, Span, codes};
use crate::front::FileReader;
use crate::syntax::Node;
use crate::syntax::json::{self, Dialect};

/// Where the importer's paths start.
const DATA_FOLDER: &str = "generate-data";

pub const ATTRIBUTES: Link = Link {
    file_key: "attributesPerLevelFile",
    object_key: "attributesKey",
    generator: "attributes-per-level",
    consequence: "keep their default stats",
};

pub const EXPERIENCE: Link = Link {
    file_key: "experiencePerLevelFile",
    object_key: "experienceKey",
    generator: "monsters-experience-per-level",
    consequence: "give no experience",
};

/// The names that a generated attributes file has, if it is one.
pub fn layout_of(root: &Node) -> Option<Layout> {
    let names =
        |node: Option<&Node>| node.iter().flat_map(|node| node.keys()).map(String::from).collect();
    let variations = root.get("statsByVariation")?;
    let levels = variations.children().next();
    let max_level =
        levels.iter().flat_map(|it| it.keys()).filter_map(array_index).max().unwrap_or(0).into();
    Some(Layout {
        variations: names(Some(variations)),
        types: names(levels.and_then(|it| it.children().next())),
        max_level,
        ..Layout::default()
    })
}

/// The variations that a generated monsters' experience file rewards, if it is one.
pub fn rewarded_in(root: &Node) -> Option<Vec<String>> {
    let first_row = root.children().next()?.as_object()?;
    let rewards = first_row.iter().filter(|field| field.node.member("exp").is_some());
    Some(Vec::from_iter(rewards.map(|field| field.key.text.clone()))).filter(|it| !it.is_empty())
}

/// A generated file that the objects name.
pub struct Link {
    /// The key that has its path.
    file_key: &'static str,
    /// The key by which an object asks for a part of it.
    object_key: &'static str,
    generator: &'static str,
    /// What befalls the objects without it.
    consequence: &'static str,
}

impl Link {
    /// The file that the objects at `path` name, and what `read` finds in it. Otherwise it reports why the
    /// importer will find nothing. The file's other faults are its own, and are not reported.
    pub fn follow<T>(
        &self,
        (path, root): (&Path, &Node),
        read: fn(&Node) -> Option<T>,
        reader: &mut FileReader,
    ) -> Option<(Node, T)> {
        let Self { file_key, object_key, generator, consequence } = self;
        let Some(node) = root.get(file_key) else {
            let objects = root.get("objects").into_iter().flat_map(Node::children);
            let asker = objects.chain(root.get("defaults")).find_map(|it| it.member(object_key))?;
            let message =
                format!("there is no `{file_key}`, so the objects silently {consequence}");
            let warning = codes::MISSING_ATTRIBUTES.warning(asker.key.span, message);
            return reader.report.fail(warning.help("name the generated file under that key"));
        };
        let Some(name) = node.as_text() else {
            let error = node.mismatch(format_args!("`{file_key}`"), "text");
            return reader.report.fail(error.help("put the file's path in double quotes"));
        };
        let data_folder = path.ancestors().find(|folder| folder.ends_with(DATA_FOLDER));
        let path = data_folder.unwrap_or(&path.with_file_name("")).join(name);
        reader.looked_at.push(path.clone());
        if reader.entry(&path).is_none() {
            // Many projects do not keep what they generate, so it is no fault yet.
            let message = format!(
                "there is no file `{name}`; without it, the objects silently {consequence}"
            );
            let help = format!("run `{generator}`, and move its file into `{DATA_FOLDER}`");
            return reader
                .report
                .fail(codes::MISSING_ATTRIBUTES.note(node.span, message).help(help));
        }
        let parse = |text: String| {
            json::parse(&text, Span::NOWHERE.file, Dialect::Reldens, &mut Report::default())
        };
        let file = reader.read_quietly(&path).and_then(parse);
        file.and_then(|file| read(&file).map(|found| (file, found))).or_else(|| {
            let message = format!(
                "`{name}` is not what `{generator}` writes, so the objects silently {consequence}"
            );
            let warning = codes::MISSING_ATTRIBUTES.warning(node.span, message);
            reader.report.fail(warning.help("name that generator's output, and not its input"))
        })
    }
}

/// `layouts` and `rewarded` are empty where there is nothing to check against.
pub fn check(root: &Node, layouts: &[&Layout], rewarded: &[String], report: &mut Report) {
    for object in root.get("objects").into_iter().flat_map(Node::children) {
        let field = |key| object_stats::field(root, object, key);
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
