//! Name patterns: `*` stands for any run of characters and `?` for one.
//!
//! Brackets and braces are plain text, because games allow them in names.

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
    if pattern == EVERYTHING {
        return true;
    }
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    // Only the latest `*` ever has to take more, so no deeper backtracking is needed.
    let mut latest_star = None;
    loop {
        match (pattern.next(), name.clone().next()) {
            (None, None) => return true,
            (Some('*'), _) => latest_star = Some((pattern.clone(), name.clone())),
            (Some(wanted), Some(found)) if wanted == '?' || wanted == found => {
                name.next();
            }
            _ => {
                let Some((after_star, rest)) = &mut latest_star else { return false };
                if rest.next().is_none() {
                    return false;
                }
                (pattern, name) = (after_star.clone(), rest.clone());
            }
        }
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
        assert!(!matches("boss/*", "elite/boss/ogre"));
        assert!(!matches("*a", "ab"));
        assert!(!matches("?", ""));
    }
}
