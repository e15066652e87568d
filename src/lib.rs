//! Level progressions for games: load rules once, then ask for any stat at any level.
//!
//! levelmod reads its own RON and XML rule files, Glest units, Starbound mods and the inputs of
//! Reldens' generators, and computes them all by one rule:
//!
//! ```text
//! value = limit(round((base × multipliers + statics) × final multipliers))
//! ```
//!
//! Load [`Rules`], resolve an [`Entity`] and its [`Stat`]s once, and keep them. A look-up then
//! neither allocates nor panics.
//!
//! ```
//! use levelmod::Rules;
//!
//! let rules = Rules::from_text("game.ron", r#"Rules(
//!     version: 1,
//!     entities: {
//!         "soldier": (
//!             levels: "1..60",
//!             stats: { "hp": (base: 120, round: Floor) },
//!             modifiers: [(each: "2..", multipliers: { "hp": "+8%" })],
//!         ),
//!     },
//! )"#)?;
//! let soldier = rules.entity("soldier").build()?;
//! let hp = soldier.stat("hp")?;
//! assert_eq!(soldier.value(hp, 20), Some(302.0));
//! # Ok::<(), levelmod::Error>(())
//! ```
//!
//! The default feature `cli` is the `levelmod` program. A game turns it off with
//! `default-features = false`, and adds the feature `workbooks` if its sheets are not CSV, or
//! `data-files` if its tables are YAML or TOML.

// Many questions are asked only by the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
mod emit;
mod eval;
mod files;
mod front;
#[cfg(all(test, feature = "cli"))]
mod generated;
mod ir;
mod lint;
mod load;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
mod render;
mod syntax;
#[cfg(feature = "cli")]
mod tune;

pub use api::{
    Curve, Diagnostic, Edit, Entity, EntityBuilder, Error, Explanation, Fix, Loader, Location, Row,
    Rules, Stat, Step, Table,
};
// Only so that `main.rs` can reach it. Programs call the `levelmod` binary.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run;
pub use diagnostic::Severity;
pub use eval::Draws;
pub use ir::Engine;
#[cfg(all(fuzzing, feature = "cli"))]
pub use {lsp::fuzzing::ask_as_an_editor, tune::fuzzing::ask_as_a_page};
