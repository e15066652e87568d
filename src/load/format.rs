//! Tells a file's format from its extension and its content.

use crate::front::{reldens, starbound};
use crate::ir::keywords;
use crate::syntax::ron;

keywords!(Format {
    Ron = "ron",
    /// levelmod's own or Glest's: the root element tells.
    Xml = "xml",
    Glest = "glest",
    Reldens = "reldens",
    Starbound = "starbound",
});

impl Format {
    /// For a file that was named outright, and so must be something.
    pub fn of_named(extension: &str, text: &str) -> Option<Self> {
        let start = first_code(text);
        Some(match extension {
            "ron" => Self::Ron,
            "xml" => Self::Xml,
            _ if starbound::Kind::of_extension(extension).is_some() => Self::Starbound,
            _ if start.starts_with('<') => Self::Xml,
            _ if start.starts_with("#![") || starts_as_ron(text) => Self::Ron,
            _ if start.starts_with(['{', '"'])
                && starbound_kind(text).is_some()
                && !has_reldens_key(text) =>
            {
                Self::Starbound
            }
            _ if extension == "json" || start.starts_with('{') => Self::Reldens,
            _ => return None,
        })
    }

    /// For a file that was found in a folder, among others that are none of levelmod's business.
    pub fn of_found(extension: &str, text: &str) -> Option<Self> {
        let has_root = |root: &str| {
            let mut tags =
                text.split('<').skip(1).filter(|tag| tag.starts_with(char::is_alphabetic));
            tags.next()
                .and_then(|tag| tag.strip_prefix(root))
                .is_some_and(|rest| rest.starts_with([' ', '>', '/', '\t', '\r', '\n']))
        };
        let is_rule_file = || {
            ron::from_value(text).starts_with("Rules")
                || text.contains("version") && text.contains("entities")
        };
        match extension {
            "ron" if is_rule_file() => Some(Self::Ron),
            "xml"
                if ["rules", "unit", "levels", "upgrade"].into_iter().any(has_root)
                    || text.contains("</rules>") =>
            {
                Some(Self::Xml)
            }
            "json" if has_reldens_key(text) => Some(Self::Reldens),
            _ => None,
        }
    }
}

fn starts_as_ron(text: &str) -> bool {
    let value = ron::from_value(text);
    value.starts_with("Rules") || value.starts_with('(')
}

/// The text from its first character that is neither blank nor in a comment of Starbound's JSON.
fn first_code(text: &str) -> &str {
    let mut text = text.trim_start_matches('\u{feff}');
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text.split_once(end).map_or("", |(_, rest)| rest);
    }
}

fn has_key(text: &str, key: &str) -> bool {
    text.contains(&format!("\"{key}\""))
}

fn has_reldens_key(text: &str) -> bool {
    // Many other files have these two keys, and generated ones hold no rules.
    let is_telling = |key: &&&str| !["variations", "objects", "statsByVariation"].contains(key);
    reldens::TELLING_KEYS
        .iter()
        .flat_map(|(_, keys)| keys.iter())
        .filter(is_telling)
        .any(|key| has_key(text, key))
}

/// The extension that a Starbound file without one would have.
pub fn starbound_kind(text: &str) -> Option<&'static str> {
    let telling = [
        ("armorType", "activeitem"),
        ("primaryAbility", "activeitem"),
        ("itemName", "chest"),
        ("baseParameters", "monstertype"),
        ("statusControllerSettings", "npctype"),
        ("clamp", "functions"),
        ("extrapolate", "functions"),
        ("wrap", "functions"),
    ];
    telling.into_iter().find(|(key, _)| has_key(text, key)).map(|(_, extension)| extension)
}
