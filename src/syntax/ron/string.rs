//! Where a string ends, and what its escapes stand for.

use std::ops::Range;

use super::blanks;

const SINGLE_QUOTES: [char; 4] = ['\'', '‘', '’', '‚'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

pub fn is_quote(character: char) -> bool {
    SINGLE_QUOTES.contains(&character) || DOUBLE_QUOTES.contains(&character)
}

/// The length of what stands before the text of a literal, and whether that text has escapes.
pub fn opening(literal: &str) -> (usize, bool) {
    match literal.chars().next() {
        Some(quote) if is_quote(quote) => (quote.len_utf8(), true),
        _ if literal.starts_with("r#") => (raw_opening(literal).unwrap_or(2), false),
        _ => (raw_opening(literal).unwrap_or(0), false),
    }
}

/// The length of the `r#"` that `text` starts with, with any number of `#`.
pub fn raw_opening(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('r')?.trim_start_matches('#').strip_prefix('"')?;
    Some(text.len() - inside.len())
}

pub fn raw_length(text: &str) -> Option<usize> {
    let opening = raw_opening(text)?;
    let closing = format!("\"{}", &text[1..opening - 1]);
    Some(opening + text[opening..].find(&closing)? + closing.len())
}

pub fn straight_length(text: &str) -> Option<usize> {
    let (at, _) = find_unescaped(text.strip_prefix('"')?, |character| character == '"')?;
    Some(at + 2)
}

/// The length of a string in single or curly quotes, which must end on its line.
pub fn odd_length(text: &str) -> Option<usize> {
    let opening = text.chars().next()?;
    let quotes = if SINGLE_QUOTES.contains(&opening) { SINGLE_QUOTES } else { DOUBLE_QUOTES };
    let is_end = |character| quotes.contains(&character) || matches!(character, '"' | '\n');
    let (at, closing) = find_unescaped(&text[opening.len_utf8()..], is_end)?;
    quotes.contains(&closing).then_some(opening.len_utf8() + at + closing.len_utf8())
}

fn find_unescaped(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<(usize, char)> {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if is_wanted(character) {
            return Some((at, character));
        }
    }
    None
}

/// Whether the last quote of `literal` can be its end, given the text after it. One that runs
/// straight into more text is the start of the next string, and this one lacks its own.
pub fn can_end(literal: &str, after: &str) -> bool {
    match after.chars().next() {
        None | Some(',' | ':' | '=' | ';' | ')' | ']' | '}' | '/') => true,
        Some('(' | '[' | '{') => !literal.contains('\n'),
        Some(other) => blanks::is_blank(other) || blanks::is_odd_space(other),
    }
}

/// The length of a string that lacks its closing quote, if only one place for that is possible:
/// before the commas and closing brackets that end its line.
pub fn unclosed_length(text: &str) -> Option<usize> {
    let (inside, after) = text.split_at(1 + plain_text_length(&text[1..])?);
    let next_line = after.trim_start_matches([',', ')', ']', '}', ' ', '\t', '\r']);
    let ends_line = next_line.is_empty() || next_line.starts_with('\n');
    // With neither a comma nor a bracket after it, the text may go on in the next line.
    let is_over = after.trim_start().starts_with([',', ')', ']', '}']);
    let length = inside.trim_end().len();
    (ends_line && is_over && length > 1).then_some(length)
}

/// How far `text` runs before its line, its item or its group ends. `None` if some of that may be
/// code and not text.
fn plain_text_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '\n' | ',' | ')' | ']' | '}' if depth == 0 => return Some(at),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            '\n' | ':' | '\\' => return None,
            '/' if text[at + 1..].starts_with(['/', '*']) => return None,
            _ if DOUBLE_QUOTES.contains(&character) => return None,
            _ => {}
        }
    }
    None
}

/// The text that `inside` spells, or else the place of an escape that stands for nothing.
pub fn unescape(inside: &str) -> Result<String, Range<usize>> {
    let mut text = String::with_capacity(inside.len());
    let mut at = 0;
    while let Some(run) = inside[at..].find('\\') {
        text.push_str(&inside[at..at + run]);
        at += run;
        if let Some(length) = continuation_length(&inside[at..]) {
            at += length;
        } else if let Some((character, length)) = escape(&inside[at..]) {
            text.push(character);
            at += length;
        } else {
            return Err(at..inside.ceil_char_boundary(at + 2));
        }
    }
    text.push_str(&inside[at..]);
    Ok(text)
}

/// A backslash at the end of a line joins it to the next, less that line's indentation.
pub fn continuation_length(text: &str) -> Option<usize> {
    let line_end = text.strip_prefix('\\').filter(|rest| rest.starts_with(['\n', '\r']))?;
    Some(text.len() - line_end.trim_start_matches([' ', '\t', '\n', '\r']).len())
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub fn escape(text: &str) -> Option<(char, usize)> {
    let character = match text.strip_prefix('\\')?.chars().next()? {
        same @ ('"' | '\'' | '\\') => same,
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        'x' => return byte_escapes(text),
        'u' => return unicode_escape(text),
        _ => return None,
    };
    Some((character, 2))
}

/// One to four of `\xNN`, which are the UTF-8 of one character.
fn byte_escapes(text: &str) -> Option<(char, usize)> {
    let mut bytes = Vec::new();
    for end in [4, 8, 12, 16] {
        let digits = text.get(end - 4..end)?.strip_prefix("\\x")?;
        bytes.push(u8::try_from(hexadecimal(digits)?).ok()?);
        if let Ok(character) = str::from_utf8(&bytes) {
            return Some((character.chars().next()?, end));
        }
    }
    None
}

fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let inside = text.strip_prefix("\\u{")?;
    let digits = inside.bytes().take(7).position(|byte| byte == b'}')?;
    Some((char::from_u32(hexadecimal(&inside[..digits])?)?, digits + "\\u{}".len()))
}

fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
