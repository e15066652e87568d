//! What an asset's path says of it.

use super::Kind;

/// Types of asset that are not JSON, and so cannot be patched.
const NOT_JSON: [&str; 8] = ["abc", "frag", "lua", "ogg", "png", "ttf", "vert", "wav"];

pub struct PatchPath<'a> {
    /// The path that the patch is aimed at.
    pub target: &'a str,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// One of `.patch0` to `.patch9`.
    Numbered,
    Lua,
}

pub fn as_patch(path: &str) -> Option<PatchPath<'_>> {
    let lower_case = path.to_ascii_lowercase();
    let at = lower_case.rfind(".patch")?;
    let form = match &lower_case.as_bytes()[at + ".patch".len()..] {
        [] => Form::Plain,
        [b'0'..=b'9'] => Form::Numbered,
        b".lua" => Form::Lua,
        _ => return None,
    };
    Some(PatchPath { target: &path[..at], form })
}

pub fn is_patch(path: &str) -> bool {
    as_patch(path).is_some()
}

pub fn is_patch_list(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("patchlist"))
}

pub fn is_json(extension: &str) -> bool {
    !NOT_JSON.contains(&extension)
}

/// Where `path` leads if it is written in the asset at `owner`.
pub fn relative_to(owner: &str, path: &str) -> String {
    match owner.rsplit_once('/') {
        Some((folder, _)) if !path.starts_with('/') => format!("{folder}/{path}"),
        _ => path.into(),
    }
}

/// Whether it is a kind of file that is lowered.
pub fn holds_stats(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    Kind::of_extension(&extension.to_ascii_lowercase()).is_some()
}

/// Whether it is read even if no other file names it.
pub fn is_read(path: &str) -> bool {
    holds_stats(path) || is_patch(path) || is_patch_list(path)
}

/// How many steps the two paths have in common at their ends.
pub fn shared_ending(one: &str, other: &str) -> usize {
    let pairs = one.rsplit(['/', '\\']).zip(other.rsplit(['/', '\\']));
    pairs.take_while(|(one, other)| one == other).count()
}
