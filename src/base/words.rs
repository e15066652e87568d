//! Phrases for messages.

use std::borrow::Cow;
use std::fmt::Display;

/// The candidate that `name` is most likely a typo for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Bounds on the work, for files with thousands of faults or of names.
    const LONGEST: usize = 80;
    const MOST_CANDIDATES: usize = 25_000;
    if name.len() > LONGEST {
        return None;
    }
    let name = name.to_lowercase();
    let tolerance = (name.chars().count() + 1).div_euclid(3).clamp(1, 4);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        if candidate.rsplit(['/', '.']).next() == Some(&name) {
            return Some(usize::from(candidate != name));
        }
        (candidate.len().abs_diff(name.len()) <= tolerance)
            .then(|| strsim::osa_distance(&name, &candidate))
            .filter(|&edits| edits <= tolerance && edits < name.len())
    };
    candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter_map(|candidate| Some((distance(candidate)?, candidate)))
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// "did you mean …?", or else what there is to choose from.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    if let Some(nearest) = nearest(name, candidates.clone()) {
        return format!("did you mean `{nearest}`?");
    }
    match candidates.clone().into_iter().next() {
        Some(_) => format!("choose from {}", list(candidates)),
        None => "check its spelling, and that the file which defines it is loaded".into(),
    }
}

/// Quoted names, cut short when there are many.
pub fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    const MOST: usize = 14;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Quoted names as in a sentence: "`a`, `b` and `c`", or "`a`, `b`, `c` and 5 more".
pub fn few(names: &[impl Display]) -> String {
    const MOST: usize = 3;
    let mut parts: Vec<_> = names.iter().take(MOST).map(|name| format!("`{name}`")).collect();
    if names.len() > MOST {
        parts.push(format!("{} more", names.len() - MOST));
    }
    with_and(&parts)
}

/// "a, b and c".
pub fn with_and(parts: &[String]) -> String {
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}

/// "1 level", "2 levels", "2 entities".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with('e') => format!("{number} {stem}ies"),
        _ if noun.ends_with(['x', 'h']) => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// Whether a terminal would act on `character` instead of showing it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with everything that a terminal would act on spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// `text`, without its middle if it has more than `most` characters.
pub fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let tail = most.saturating_sub(1) / 2;
    let head = most.saturating_sub(1) - tail;
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_near() {
        assert_eq!(nearest("lienar", ["cubic", "linear"]), Some("linear"));
        assert_eq!(nearest("matk", ["atk", "mAtk"]), Some("mAtk"));
        assert_eq!(nearest("melee", ["boss/mage", "boss/melee"]), Some("boss/melee"));
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest("stamina", ["life", "mana"]), None);
    }

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("a\u{1b}[2J\n"), "a\\u{1b}[2J\\n");
    }
}
