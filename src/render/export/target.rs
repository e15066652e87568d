//! What each target states about itself, and what all of them share.

use std::io;

use super::literals::one_line;
use crate::analysis::export::Export;
use crate::base::{number, words};
use crate::diagnostic::{Problems, Refusal};
use crate::ir::Engine;

#[derive(Clone, Copy)]
pub struct Target {
    /// As `--to` takes it.
    pub name: &'static str,
    /// The extension that means this target, if one does.
    pub extension: Option<&'static str>,
    pub(super) has_inputs: bool,
    pub has_formulas: bool,
    /// Up to this size, it holds every whole number.
    pub(super) largest_whole: f64,
    /// Refuses what it cannot write at all.
    pub(super) check: fn(&Export, &Request) -> Result<(), Refusal>,
    pub(super) write: fn(&mut Vec<u8>, &Export, &Request, &mut Problems) -> io::Result<()>,
}

pub struct Request<'a> {
    /// The name of the file that is written, up to its first dot.
    pub name: &'a str,
    /// The flags that shaped the numbers, as they would be typed.
    pub flags: String,
    pub engine: Option<Engine>,
    /// The text of the file that is replaced, or else nothing.
    pub old: String,
}

/// 2^63, for the targets with integers of 64 bits.
pub(super) const LARGEST_I64: f64 = i64::MAX as f64;

impl Target {
    pub fn render(
        &self,
        export: &Export,
        request: &Request,
        problems: &mut Problems,
    ) -> Result<Vec<u8>, Refusal> {
        (self.check)(export, request)?;
        if self.has_inputs && !export.inputs_left_out.is_empty() {
            problems.note(format_args!(
                "inputs and texts that have no single value are left out: {}",
                words::few(&export.inputs_left_out)
            ));
        }
        let is_too_large = |value: f64| number::is_whole(value) && value.abs() > self.largest_whole;
        for cell in export.first_cells(|_, value| is_too_large(value)) {
            problems.warn(format_args!(
                "{}; past {:.0}, `{}` holds a whole number only to the nearest floating-point number",
                cell.phrase(),
                self.largest_whole,
                self.name
            ));
        }
        let mut text = Vec::new();
        (self.write)(&mut text, export, request, problems).expect("memory takes any bytes");
        Ok(text)
    }
}

/// For a target that can write anything.
pub(super) fn accept(_: &Export, _: &Request) -> Result<(), Refusal> {
    Ok(())
}

impl Request<'_> {
    /// Warns of each stat that is no integer, though `was_integer` finds it one in the old text. The
    /// game's code may count on its type.
    pub(super) fn warn_of_lost_integers(
        &self,
        export: &Export,
        problems: &mut Problems,
        was_integer: impl Fn(&str) -> bool,
    ) {
        let fractions = export.first_cells(|_, value| !number::is_whole(value));
        for stat in export.stats.keys().filter(|&stat| !export.is_whole(stat) && was_integer(stat))
        {
            let cause = fractions.iter().find(|cell| cell.column.stat == *stat);
            let cause = cause
                .map(|cell| format!(": {}; `round` keeps it whole", cell.phrase()))
                .unwrap_or_default();
            problems.warn(format_args!("`{stat}` was an integer in the file that is replaced, and is now floating point{cause}"));
        }
    }

    /// Whether the first number after `opening` in the old text is an integer.
    pub(super) fn has_integer_after(&self, opening: &str) -> bool {
        let Some((_, list)) = self.old.split_once(opening) else { return false };
        let values = list.split([',', '}']).filter_map(|item| item.rsplit(['=', '{']).next());
        let mut values =
            values.map(|it| it.trim_matches(|it: char| it.is_whitespace() || it == ']'));
        values.find(|&it| it != "null").is_some_and(|it| it.parse::<i128>().is_ok())
    }

    /// The lines that say what made the file. levelmod's version is not among them, since a file
    /// would go stale with each new one.
    pub(super) fn head(&self, export: &Export) -> Vec<String> {
        let mut lines = vec![format!("Made by levelmod from {}.", words::list(&export.files))];
        if !self.flags.is_empty() {
            lines.push(format!("Flags: `{}`.", self.flags));
        }
        lines.push("Do not edit it: change the rules, and run `levelmod export` again.".into());
        lines.iter().map(|line| one_line(line)).collect()
    }
}
