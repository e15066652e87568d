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
