//! Advice is worded for RON. In an XML rule file, it is given in that file's spelling.

use super::{Diagnostic, Sources};

impl Diagnostic {
    pub fn help_in(&self, sources: &Sources) -> Option<String> {
        let help = self.help.as_deref()?;
        let text = sources.get(self.span.file).map_or("", |source| &source.text);
        if !text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with('<') {
            return Some(help.into());
        }
        // What stands in backticks is every second piece.
        let piece = |(index, piece): (usize, &str)| {
            (index % 2 == 1).then(|| as_attribute(piece)).flatten().unwrap_or(piece.into())
        };
        Some(Vec::from_iter(help.split('`').enumerate().map(piece)).join("`"))
    }
}

/// `at="1.."` for `at: "1.."`, and `width="i32"` for `width: I32`.
fn as_attribute(ron: &str) -> Option<String> {
    let (key, value) = ron.split_once(": ")?;
    let value = value.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(value);
    let value = match value.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(text) => text.into(),
        None => value.to_lowercase(),
    };
    let is_key = key.chars().all(|it| it.is_ascii_lowercase() || it == '_');
    (is_key && !value.contains(['"', '{', '(', '[']))
        .then(|| format!("{}=\"{value}\"", key.replace('_', "-")))
}
