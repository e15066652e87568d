//! What an asset's path says of it.

use super::Kind;

pub struct PatchPath<'a> {
    /// The path that the patch is aimed at.
    pub target: &'a str,
    /// Whether it ends in one of `.patch0` to `.patch9`.
    pub is_numbered: bool,
}

pub fn as_patch(path: &str) -> Option<PatchPath<'_>> {
    let at = path.to_ascii_lowercase().rfind(".patch")?;
    let is_numbered = match path.as_bytes()[at + ".patch".len()..] {
        [] => false,
        [b'0'..=b'9'] => true,
        _ => return None,
    };
    Some(PatchPath { target: &path[..at], is_numbered })
}

pub fn is_patch(path: &str) -> bool {
    as_patch(path).is_some()
}

/// Whether it is one of OpenStarbound's patches that levelmod does not apply.
pub fn is_unmodelled_patch(path: &str) -> bool {
    path.ends_with(".patchlist") || path.strip_suffix(".patch.lua").is_some_and(holds_stats)
}

/// Whether it is a kind of file that is lowered.
pub fn holds_stats(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    Kind::of_extension(&extension.to_ascii_lowercase()).is_some()
}

pub fn bears_on_stats(path: &str) -> bool {
    holds_stats(path) || is_patch(path) || is_unmodelled_patch(path)
}

/// How many steps the two paths have in common at their ends.
pub fn shared_ending(one: &str, other: &str) -> usize {
    let pairs = one.rsplit(['/', '\\']).zip(other.rsplit(['/', '\\']));
    pairs.take_while(|(one, other)| one == other).count()
}
