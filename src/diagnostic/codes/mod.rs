//! Every diagnostic's one home: its name, which never changes, and its manual.
//!
//! A test holds each bad example to its code and each good one to silence, and writes
//! `docs/diagnostics.md` from them.

mod files;
mod games;
mod progressions;
mod rules;
mod sheets;

pub use files::*;
pub use games::*;
pub use progressions::*;
pub use rules::*;
pub use sheets::*;

#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    /// What it finds, and why that matters.
    pub about: &'static str,
    #[cfg(test)]
    pub example: Example,
}

#[cfg(test)]
#[derive(Debug)]
pub struct Example {
    pub file: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
    /// The good file's name, where that is what differs.
    pub good_file: Option<&'static str>,
    /// Other files that are loaded with it.
    pub beside: &'static [(&'static str, &'static str)],
    pub engine: Option<&'static str>,
    /// The bad file is saved as Windows-1252.
    pub is_legacy: bool,
    pub is_without_game: bool,
}

#[cfg(test)]
impl Example {
    const PLAIN: Self = Self {
        file: "rules.ron",
        bad: "",
        good: "",
        good_file: None,
        beside: &[],
        engine: None,
        is_legacy: false,
        is_without_game: false,
    };
}

/// The codes by the heading that the manual puts them under.
pub const CHAPTERS: [(&str, &[&Code]); 5] = [
    ("Files and values", FILES),
    ("The games' own rules", GAMES),
    ("Rule files", RULES),
    ("Sheets", SHEETS),
    ("Progressions", PROGRESSIONS),
];

pub fn all() -> impl Iterator<Item = &'static Code> + Clone {
    CHAPTERS.into_iter().flat_map(|(_, codes)| codes.iter().copied())
}

pub fn find(name: &str) -> Option<&'static Code> {
    all().find(|code| code.name == name)
}

/// Defines a chapter. A code's doc comment is its manual.
macro_rules! chapter {
    ($chapter:ident: $($(#[doc = $about:literal])+ $code:ident = $name:literal { $($field:ident: $value:expr,)* })*) => {
        pub const $chapter: &[&super::Code] = &[$(&$code),*];
        $(
            $(#[doc = $about])+
            pub static $code: super::Code = super::Code {
                name: $name,
                about: concat!($($about),+).trim_ascii(),
                #[cfg(test)]
                example: super::Example { $($field: $value,)* ..super::Example::PLAIN },
            };
        )*
    };
}
use chapter;

/// A rule file whose one entity has these keys.
#[cfg(test)]
macro_rules! hero {
    ($keys:literal) => {
        concat!("Rules(version: 1, entities: {\n    \"hero\": (", $keys, "),\n})")
    };
}
#[cfg(test)]
use hero;
