//! Single values as JSON, for writers of millions of cells that cannot afford a tree.

use std::fmt::Write;

use super::write::push_string;
use crate::base::words::is_unprintable;

/// As JavaScript writes it, which is `null` if it is not finite.
#[inline]
pub fn push_number(bytes: &mut Vec<u8>, value: f64) {
    // Most cells are small whole numbers, which are several times quicker to spell.
    let whole = value as i32;
    if f64::from(whole) == value {
        bytes.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    } else if value.is_finite() {
        bytes.extend_from_slice(ryu_js::Buffer::new().format_finite(value).as_bytes());
    } else {
        bytes.extend_from_slice(b"null");
    }
}

/// As JavaScript writes it.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 4);
    push_string(&mut quoted, text);
    quoted
}

/// The same, but with all that a terminal would act on escaped, where JSON itself need not.
pub fn quote_printably(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 4);
    for character in quote(text).chars() {
        if is_unprintable(character) {
            _ = write!(quoted, "\\u{:04x}", u32::from(character));
        } else {
            quoted.push(character);
        }
    }
    quoted
}
