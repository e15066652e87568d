//! Name patterns: `*` stands for any run of characters and `?` for one.
//!
//! Brackets and braces are plain text, because games allow them in names.

use wildmatch::WildMatch;

/// The pattern that every name matches.
pub const EVERYTHING: &str = "*";

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// What every name that matches `pattern` starts with.
pub fn literal_prefix(pattern: &str) -> &str {
    &pattern[..pattern.find(['*', '?']).unwrap_or(pattern.len())]
}

pub fn matches(pattern: &str, name: &str) -> bool {
    // `WildMatch::new` allocates, which the commonest cases are spared.
    if pattern == EVERYTHING {
        return true;
    }
    if !is_pattern(pattern) {
        return pattern == name;
    }
    name.starts_with(literal_prefix(pattern)) && WildMatch::new(pattern).matches(name)
}

/// A pattern that is ready to be tried on many names.
#[derive(Clone, Debug)]
pub struct Pattern(WildMatch);

impl Pattern {
    pub fn new(pattern: &str) -> Self {
        Self(WildMatch::new(pattern))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(name)
    }
}

/// Follows a pattern through a name piece by piece. Each set says which places in the pattern can be reached.
pub struct Stepper(Vec<char>);

impl Stepper {
    pub fn new(pattern: &str) -> Self {
        Self(pattern.chars().collect())
    }

    pub fn start(&self) -> Vec<bool> {
        (0..=self.0.len()).map(|place| place == 0).collect()
    }

    pub fn end(&self) -> Vec<bool> {
        (0..=self.0.len()).map(|place| place == self.0.len()).collect()
    }

    /// Where the text leads from these places.
    pub fn after(&self, places: &[bool], text: &str) -> Vec<bool> {
        step(&self.0, places.to_vec(), text.chars())
    }

    /// The places from which the text leads to one of these.
    pub fn before(&self, places: &[bool], text: &str) -> Vec<bool> {
        let (pattern, places) = (self.0.iter().rev().copied(), places.iter().rev().copied());
        step(&Vec::from_iter(pattern), places.collect(), text.chars().rev())
            .into_iter()
            .rev()
            .collect()
    }
}

fn step(pattern: &[char], mut places: Vec<bool>, text: impl Iterator<Item = char>) -> Vec<bool> {
    // The places on both sides of a star are one.
    let join_at_stars = |places: &mut [bool]| {
        for star in (0..pattern.len()).filter(|&it| pattern[it] == '*') {
            let is_reached = places[star] || places[star + 1];
            places[star..=star + 1].fill(is_reached);
        }
    };
    join_at_stars(&mut places);
    for character in text {
        for place in (0..places.len()).rev() {
            let passes =
                place > 0 && places[place - 1] && ['?', character].contains(&pattern[place - 1]);
            places[place] = passes || places[place] && pattern.get(place) == Some(&'*');
        }
        join_at_stars(&mut places);
    }
    places
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn stars_and_question_marks() {
        assert!(matches("boss/*", "boss/ogre"));
        assert!(matches("*o*e", "boss/ogre"));
        assert!(matches("h?", "hé"));
        assert!(matches("*", ""));
        assert!(matches("[a]", "[a]"));
        assert!(matches("{a,b}[c]*", "{a,b}[c]d"));
        assert!(!matches("[ab]*", "a"));
        assert!(!matches("{a,b}*", "a"));
        assert!(!matches("hp", "hp2"));
        assert!(!matches("boss/*", "elite/boss/ogre"));
        assert!(!matches("*a", "ab"));
        assert!(!matches("?", ""));
    }
}
