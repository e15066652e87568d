//! Numbers and keys as they stand in a line, whatever the file's syntax is.

use std::ops::Range;

use crate::diagnostic::Span;

/// What starts a comment in JSON, RON, XML, YAML or TOML.
const COMMENTS: [&str; 4] = ["//", "/*", "<!--", " #"];

/// The bytes of each line.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    text.split(line_end).map(|line| crate::syntax::range_in(text, line))
}

/// The numbers in a part of a line, up to any comment. Digits within a word are none.
pub fn numbers(text: &str, part: Range<usize>) -> Vec<Range<usize>> {
    let line = &text[part.clone()];
    let line = &line[..COMMENTS.iter().filter_map(|it| line.find(it)).min().unwrap_or(line.len())];
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let (mut numbers, mut next) = (Vec::new(), 0);
    while let Some(start) = line[next..].find(|it: char| it.is_ascii_digit()).map(|it| next + it) {
        let run = line[start..]
            .find(|it| !is_in_word(it) && it != '.')
            .map_or(line.len(), |it| start + it);
        // Two dots make a range.
        next = line[start..run].find("..").map_or(run, |dots| start + dots);
        let before = &line[..start];
        if !before.ends_with(is_in_word) && line[start..next].parse::<f64>().is_ok() {
            let is_sign = |rest: &str| !rest.trim_end().ends_with(|it| is_in_word(it) || it == ')');
            let sign = usize::from(before.strip_suffix('-').is_some_and(is_sign));
            numbers.push(part.start + start - sign..part.start + next);
        }
    }
    numbers
}

/// The key of `"key": 5` or of `key="5"`, whose value starts at `offset`.
pub fn key_before(text: &str, offset: usize) -> Option<&str> {
    let is_gap = |it: char| it.is_whitespace() || it == '"' || it == '\'';
    let key = text.get(..offset)?.trim_end_matches(is_gap).strip_suffix([':', '='])?;
    let key = key.trim_end_matches(is_gap);
    key.rsplit(|it: char| !it.is_alphanumeric() && it != '_' && it != '-').next()
}

/// The last step of the `"path"` of the JSON patch's operation whose value starts at `offset`.
pub fn patched_key(text: &str, offset: usize) -> Option<&str> {
    let operation = &text[text[..offset].rfind('{')?..offset + text[offset..].find('}')?];
    let path = operation.split_once("\"path\"")?.1.split('"').nth(1)?;
    path.rsplit('/').next()
}

pub fn overlap(a: Span, b: Span) -> bool {
    a.range().start < b.range().end && b.range().start < a.range().end
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_found_outside_words_and_comments() {
        let line = r#"(at: "2..10", tier2: [-1.5, 3e2], "a": "b - 4 + 2x") // 7"#;
        let found = super::numbers(line, 0..line.len()).into_iter().map(|range| &line[range]);
        assert_eq!(Vec::from_iter(found), ["2", "10", "-1.5", "3e2", "4"]);
    }
}
