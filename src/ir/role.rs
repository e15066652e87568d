//! A part in a matchup, which each of its members takes in turn.

use super::Expr;
use crate::diagnostic::Name;

#[derive(Debug, Default)]
pub struct Role {
    /// Names or patterns of entities or effects. With none, the other keys choose among all.
    pub of: Vec<Name>,
    pub except: Vec<Name>,
    /// A member has at least one of these.
    pub tags: Vec<Name>,
    /// A member has all of these stats or inputs.
    pub having: Vec<Name>,
    pub faction: Option<Name>,
    /// Effects, or roles of effects, that act on this role alone.
    pub with: Vec<Name>,
    /// The level at which its member is read, if not the matchup's.
    pub level: Option<Expr>,
    /// If it picks several members, the name of each one's seat: `rings_1`, `rings_2`.
    pub seats: Vec<String>,
}
