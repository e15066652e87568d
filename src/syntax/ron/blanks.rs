//! White space and comments.

pub fn is_blank(character: char) -> bool {
    matches!(
        character,
        ' ' | '\t'..='\r' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}'
    )
}

/// Whether it looks like a space, or like nothing, and yet is no blank to RON.
pub fn is_odd_space(character: char) -> bool {
    let is_invisible = character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}');
    is_invisible && !is_blank(character)
}

/// `text` past its blanks and comments. A comment that is never closed is left in it.
pub fn skip(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        let length = if text.starts_with("//") {
            text.find(['\n', '\r']).unwrap_or(text.len())
        } else if let Some(length) = block_comment_length(text) {
            length
        } else {
            return text;
        };
        text = &text[length..];
    }
}

fn block_comment_length(text: &str) -> Option<usize> {
    if !text.starts_with("/*") {
        return None;
    }
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}
