//! An attribute's value, from what stands between its quotes.

use quick_xml::escape;

/// The value, and each reference in it that XML does not define. Those stay as they are typed,
/// and so does a bare `&`, as in the Glest games.
pub fn read(typed: &str) -> (String, Vec<&str>) {
    let (mut value, mut undefined) = (String::with_capacity(typed.len()), Vec::new());
    let mut rest = typed;
    while let Some(at) = rest.find(['&', '\t', '\r', '\n']) {
        value += &rest[..at];
        rest = &rest[at..];
        let mut length = 1;
        if let Some(reference) = reference_at_start(rest) {
            length = reference.len();
            match escape::unescape(reference) {
                Ok(character) => value += &character,
                Err(_) => {
                    value += reference;
                    undefined.push(reference);
                }
            }
        } else if rest.starts_with('&') {
            value.push('&');
        } else if !rest.starts_with("\r\n") {
            // XML reads a tab, or a line end of any kind, as one space.
            value.push(' ');
        }
        rest = &rest[length..];
    }
    (value + rest, undefined)
}

/// The `&name;` or `&#number;` that `text` starts with.
fn reference_at_start(text: &str) -> Option<&str> {
    let is_in_name = |it: char| it.is_alphanumeric() || "#_-.:".contains(it);
    let after_name = text.strip_prefix('&')?.trim_start_matches(is_in_name);
    let reference = &text[..text.len() - after_name.strip_prefix(';')?.len()];
    (reference != "&;").then_some(reference)
}
