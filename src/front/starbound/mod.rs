//! Starbound's curves, items, monsters and NPCs, and the mods that they come in.

mod asset_paths;
pub mod bake;
mod creatures;
mod effects;
mod front_end;
mod functions;
mod item;
mod lints;
mod load_order;
mod lowering;
mod mods;
mod mods_folder;
pub mod new_patch;
mod other_order;
mod parameters;
mod patch;
mod patch_list;
mod patcher;
mod pointer;
mod proposal;
mod stack;

use std::fmt::Display;

pub use front_end::{FORMAT, Starbound};
pub use lints::LINTS;

use crate::base::words;
use crate::diagnostic::{Name, Report, codes};
use crate::ir::Expr;
use crate::syntax::Node;

/// The kinds of file that bear on stats, in the order in which they must be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Curves,
    Grids,
    Lookups,
    Part,
    Skill,
    Item,
    Monster,
    Npc,
}

pub const ARMOR_EXTENSIONS: [&str; 4] = ["head", "chest", "legs", "back"];

impl Kind {
    /// `extension` is in lower case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "functions" => Self::Curves,
            "2functions" => Self::Grids,
            "configfunctions" => Self::Lookups,
            "activeitem" => Self::Item,
            "monsterpart" => Self::Part,
            "monsterskill" => Self::Skill,
            "monstertype" => Self::Monster,
            "npctype" => Self::Npc,
            armor if ARMOR_EXTENSIONS.contains(&armor) => Self::Item,
            _ => return None,
        })
    }
}

fn number(node: &Node, what: impl Display, report: &mut Report) -> Option<f64> {
    super::json_number(node, what, "Starbound refuses it", report)
}

/// The number under `key`, if there is one.
fn number_at(object: &Node, key: &str, report: &mut Report) -> Option<Expr> {
    let node = object.get(key)?;
    Some(Expr::number(number(node, format_args!("`{key}`"), report)?, node.span))
}

fn text(node: &Node, what: impl Display, report: &mut Report) -> Option<Name> {
    match node.as_text() {
        Some(text) => Some(Name::new(text, node.span)),
        None => report.fail(
            node.mismatch(what, "text").help("Starbound refuses it; put it in double quotes"),
        ),
    }
}

fn list<'n>(node: &'n Node, what: impl Display, report: &mut Report) -> &'n [Node] {
    let list = node
        .as_list()
        .or_else(|| report.fail(node.mismatch(what, "a list").help("put it in `[ ]`")));
    list.unwrap_or_default()
}

fn required<'n>(object: &'n Node, key: &str, what: &str, report: &mut Report) -> Option<&'n Node> {
    object.get(key).or_else(|| {
        let help = match words::nearest(key, object.keys()).filter(|near| *near != key) {
            Some(near) => format!("Starbound refuses it; is `{near}` meant to be `{key}`?"),
            None => "Starbound refuses it; add one".into(),
        };
        report.fail(
            codes::MISSING_KEY
                .error(object.span.opening(), format_args!("{what} has no `{key}`"))
                .help(help),
        )
    })
}
