//! The `#![…]` lines at the top of a file.

use super::{blanks, string};

/// The one extension that changes what a file without types says: `Some(a: 1)` is `Some((a: 1))`.
const UNWRAP_VARIANTS: &str = "unwrap_variant_newtypes";
const EXTENSIONS: [&str; 4] =
    ["implicit_some", "unwrap_newtypes", UNWRAP_VARIANTS, "explicit_struct_names"];

pub struct Header<'a> {
    /// The text after the last sound attribute.
    pub rest: &'a str,
    pub unwraps_variants: bool,
}

pub fn read(text: &str) -> Header<'_> {
    let mut header = Header { rest: text, unwraps_variants: false };
    while let Some((rest, extensions)) = attribute(header.rest) {
        header.rest = rest;
        header.unwraps_variants |= extensions.contains(&UNWRAP_VARIANTS);
    }
    header
}

/// The text after one attribute, and the extensions that it enables.
fn attribute(text: &str) -> Option<(&str, Vec<&'static str>)> {
    let inside = after(text, &["#", "!", "["])?;
    if let Some(list) = after(inside, &["enable", "("]) {
        let (rest, extensions) = extensions(list)?;
        return Some((after(rest, &[")", "]"])?, extensions));
    }
    let value = after(inside, &["type", "="]).or_else(|| after(inside, &["schema", "="]))?;
    Some((after(after_string(blanks::skip(value))?, &["]"])?, Vec::new()))
}

fn extensions(mut text: &str) -> Option<(&str, Vec<&'static str>)> {
    let mut names = Vec::new();
    while let Some(name) = EXTENSIONS.into_iter().find(|name| after(text, &[name]).is_some()) {
        names.push(name);
        text = after(text, &[name])?;
        let Some(rest) = after(text, &[","]) else { break };
        text = rest;
    }
    (!names.is_empty()).then_some((text, names))
}

fn after_string(text: &str) -> Option<&str> {
    if string::raw_opening(text).is_some() {
        return Some(&text[string::raw_length(text)?..]);
    }
    let length = string::straight_length(text)?;
    string::unescape(&text[1..length - 1]).ok()?;
    Some(&text[length..])
}

/// The text after these pieces, if it starts with them. Blanks may stand before each.
fn after<'a>(mut text: &'a str, pieces: &[&str]) -> Option<&'a str> {
    for piece in pieces {
        text = blanks::skip(text).strip_prefix(piece)?;
    }
    Some(text)
}
