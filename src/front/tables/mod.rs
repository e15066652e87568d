//! Rows of a spreadsheet as entities, effects, inputs, or a table that formulas call.
//!
//! Sheets are lowered after all rule files, since what a column means depends on the row's parent.

mod area;
mod bare;
mod columns;
mod curve;
mod decimal;
mod digits;
mod entity;
mod entry;
mod finder;
mod grids;
mod heading;
mod label;
mod lineage;
mod literals;
mod locate;
mod lowering;
mod no_data;
mod open;
mod outside;
mod parent;
mod pattern;
mod pivot;
mod reading;
mod records;
mod replaced;
mod rows;
mod split;
mod starter;
mod summary;
mod table;
mod tabs;
mod undecodable;
mod unread;
mod uses;
mod value;

use std::path::PathBuf;

pub use area::Area;
use bare::Faulty;
pub use curve::read_columns;
pub use digits::{mark_shown, other_mark, read_number, two_readings};
pub use entry::{CurveEntry, CurveKind, LEVEL, Location, Naming, RowKind, SheetEntry};
pub use heading::name_for;
use open::Opened;
pub use open::{is_delimited, is_spreadsheet, is_workbook};
pub use starter::StarterRules;

use crate::diagnostic::FileId;
use crate::front::{FileReader, Format};
use crate::ir::RuleSet;

/// What is to be read from sheets.
#[derive(Default)]
pub struct Sheets {
    pub entries: Vec<SheetEntry>,
    pub curves: Vec<CurveEntry>,
    /// Those that were named with no rule file, each with its text and format if that has been read.
    pub bare: Vec<(PathBuf, Option<(FileId, Format)>)>,
    /// An entry had an error, so some names are missing.
    pub is_incomplete: bool,
}

impl Sheets {
    pub fn lower(self, rules: &mut RuleSet, reader: &mut FileReader) {
        let mut opened = Opened::default();
        let curves = self.curves.iter().map(|curve| &curve.location);
        for location in curves.chain(self.entries.iter().map(|entry| &entry.location)) {
            opened.note_encoding(location, reader);
        }
        for (path, file) in &self.bare {
            opened.adopt(path, *file, reader);
        }
        for entry in &self.curves {
            curve::lower(entry, &mut opened, rules, reader);
        }

        let is_whole = reading::read(&self.entries, &mut opened, rules, reader);
        let bare = self.bare.iter().map(|(path, _)| path.as_path());
        let bare = Vec::from_iter(bare.filter(|path| !opened.is_used(path, reader)));
        let (_, are_bare_whole) = bare::read(&bare, Faulty::IsRead, &mut opened, rules, reader);
        if self.is_incomplete || !is_whole || !are_bare_whole {
            excuse_missing_names(rules);
        }
    }
}

/// Whatever names a row of a sheet that could not be read is not at fault itself.
fn excuse_missing_names(rules: &mut RuleSet) {
    rules.entities.values_mut().for_each(|entity| entity.item.is_partial = true);
    rules.effects.values_mut().for_each(|effect| effect.item.is_partial = true);
    rules.expectations.clear();
}
