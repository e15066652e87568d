//! Where a formula stands, which settles what its names and its draws mean.

use crate::diagnostic::Span;
use crate::eval::code::Code;
use crate::eval::op::Reg;
use crate::eval::site::Site;

/// Whose an input is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    File,
    Entity,
    Effect(usize),
}

#[derive(Clone)]
pub struct Scope<'m> {
    /// The effect whose inputs come first.
    pub owner: Option<usize>,
    /// In a file's input, only the file's inputs can be read.
    pub is_file_wide: bool,
    pub level: Reg,
    pub parameters: &'m [String],
    pub arguments: Vec<Reg>,
    /// The place to blame for a formula that no file spells.
    pub call_site: Span,
    /// The stat whose base this is, and whether the formula is reading an earlier level.
    pub base_of: Option<usize>,
    pub is_in_past: bool,
    pub site: Site,
    pub is_per_level: bool,
    pub draws: u64,
    pub looks_back: u64,
}

impl Scope<'_> {
    pub fn per_level(site: Site) -> Self {
        Self {
            owner: None,
            is_file_wide: false,
            level: Code::LEVEL,
            parameters: &[],
            arguments: Vec::new(),
            call_site: Span::NOWHERE,
            base_of: None,
            is_in_past: false,
            site,
            is_per_level: true,
            draws: 0,
            looks_back: 0,
        }
    }
}
