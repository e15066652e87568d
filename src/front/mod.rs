//! A folder for each format, with all that is particular to it, and here what they share.
//!
//! A front end reads only through [`FileReader`], and knows no other front end. Only rule files
//! build on other folders: `tables`, with its `workbook`, and `formula`, which those read cells with.

mod curve_files;
mod data_file;
mod detect;
pub mod encoding;
mod file_reader;
pub mod formula;
mod front_end;
pub mod glest;
pub mod lints;
pub mod native;
pub mod reldens;
pub mod starbound;
pub mod tables;
pub mod workbook;

use std::fmt::Display;

pub use curve_files::add_curve_files;
pub use file_reader::{FileReader, Total, path_beside};
pub use front_end::{
    Document, Evidence, Format, FrontEnd, Home, LastMod, Lowered, Settings, Taken,
};

use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, Name, Report, Span, codes};
use crate::ir::{Expr, Modifier, Stage};
use crate::syntax::Node;

// Rule files and Starbound's items must agree on these names, or `convert` would change a roll.
pub const LEVEL_OFFSET: &str = "level_offset";
pub const PRICE: &str = "price";

/// Reads a number from a game's JSON. One in quotes is a recoverable fault, of which `consequence` tells.
fn json_number(
    node: &Node,
    what: impl Display,
    consequence: &str,
    report: &mut Report,
) -> Option<f64> {
    if let Some(number) = node.as_number() {
        return Some(number);
    }
    let Some(number) = node.as_text().and_then(|text| number::parse(text.trim())) else {
        return report
            .fail(node.mismatch(what, "a number").help("write a decimal such as `12` or `0.5`"));
    };
    let fault =
        codes::QUOTED_NUMBER.recoverable(node.span, format_args!("{what} is a number in quotes"));
    report.add(
        fault
            .help(format_args!("{consequence}; remove the quotes"))
            .fix(Shortest(number).to_string()),
    );
    Some(number)
}

/// The known key that `key` is a typo for, in a file where most keys are none of levelmod's business.
fn misspelling_of<'a>(key: &str, known: &[&'a str]) -> Option<&'a str> {
    let is_near = |known: &&str| {
        known.eq_ignore_ascii_case(key)
            || known.len() >= 8
                && known.get(..1) == key.get(..1)
                && known.len().abs_diff(key.len()) <= 2
                && strsim::osa_distance(known, key) <= 2
    };
    known.iter().copied().find(is_near).filter(|_| !known.contains(&key))
}

/// Warns of each key of `object` that is nearly one of `known`, and that the game so ignores.
fn warn_of_misspelt_keys(object: &Node, known: &[&str], game: &str, report: &mut Report) {
    for Name { text, span } in
        object.as_object().unwrap_or_default().iter().map(|member| &member.key)
    {
        if let Some(meant) = misspelling_of(text, known) {
            let warning =
                codes::UNKNOWN_KEY.warning(*span, format_args!("{game} ignores the key `{text}`"));
            report.add(
                warning.help(format_args!("did you mean `{meant}`?")).guess(format!("\"{meant}\"")),
            );
        }
    }
}

fn wildcard_as_stat(stat: &Name) -> Diagnostic {
    codes::BARRED_CHARACTER
        .error(stat.span, format_args!("levelmod would take the stat `{stat}` for a pattern"))
        .help("rename it")
}

/// A game's own modifier skips, without fault, whatever lacks its stat.
fn game_modifier(stat: &str, stat_span: Span, stage: Stage, amount: Expr) -> Modifier {
    Modifier { is_optional: true, ..Modifier::new(Name::new(stat, stat_span), stage, amount) }
}
