//! The table of front ends, and the questions that are put to all of them.

use std::path::Path;

use crate::diagnostic::Report;
use crate::eval::Model;
use crate::front::lints::NewLint;
use crate::front::{self, FileReader, Format, FrontEnd, Lowered, Settings};
use crate::front::{glest, native, reldens, starbound};
use crate::ir::{self, Engine, Keyword};

struct Row {
    /// A file goes to the last row that has its format and takes it.
    formats: &'static [Format],
    /// The engines that can compute its files.
    engines: &'static [Engine],
    /// What it finds in a folder, as a message puts it.
    finds: &'static str,
    /// What `check` looks for in this game alone.
    lints: &'static [NewLint],
    start: fn(Settings) -> Box<dyn FrontEnd>,
}

/// In the order in which they lower. Rule files come last, since they may build on the games'.
///
/// Either word for XML stands for both kinds, which the root element tells apart.
const TABLE: &[Row] = &[
    Row {
        formats: &[glest::FORMAT, native::XML],
        engines: &[Engine::Exact, Engine::Gae, Engine::MegaGlest],
        finds: "Glest factions",
        lints: &[],
        start: |settings| Box::new(glest::Glest::new(settings)),
    },
    Row {
        formats: &[starbound::FORMAT],
        engines: &[Engine::Starbound],
        finds: "Starbound mods",
        lints: starbound::LINTS,
        start: |settings| Box::new(starbound::Starbound::new(settings)),
    },
    Row {
        formats: &[reldens::FORMAT],
        engines: &[Engine::Reldens],
        finds: "Reldens generator inputs",
        lints: &[],
        start: |_| Box::new(reldens::Reldens::default()),
    },
    Row {
        formats: &[
            native::RON,
            native::XML,
            native::CSV,
            native::JSON,
            native::YAML,
            native::TOML,
            glest::FORMAT,
        ],
        engines: &[Engine::Exact],
        finds: "its own rule files",
        lints: &[],
        start: |settings| {
            let games = native::Games { read_ranks: glest::ranks_in_rule_file, share_files };
            Box::new(native::Native::new(settings, games))
        },
    },
];

const _: () = assert!(has_every_engine(), "an engine has no row in the table of front ends");

/// A constant can run no `for` loop.
const fn has_every_engine() -> bool {
    let mut seen = 0_u64;
    let mut rows = TABLE;
    while let [row, later_rows @ ..] = rows {
        let mut engines = row.engines;
        while let [engine, later_engines @ ..] = engines {
            seen |= 1 << *engine as u32;
            engines = later_engines;
        }
        rows = later_rows;
    }
    seen.count_ones() as usize == Engine::ALL.len()
}

/// Whether the two engines compute the same files.
fn share_files(one: Engine, other: Engine) -> bool {
    TABLE.iter().any(|row| row.engines.contains(&one) && row.engines.contains(&other))
}

/// Every format that can be named, with levelmod's own first.
pub fn formats() -> Vec<Format> {
    let mut formats = Vec::new();
    for row in TABLE.iter().rev() {
        for &format in row.formats {
            if !formats.contains(&format) {
                formats.push(format);
            }
        }
    }
    formats
}

pub fn game_lints() -> impl Iterator<Item = NewLint> {
    TABLE.iter().flat_map(|row| row.lints).copied()
}

/// All that can be found in a folder, as a phrase.
pub fn finds() -> String {
    let mut phrases: Vec<_> = TABLE.iter().map(|row| row.finds).collect();
    let last = phrases.pop().unwrap_or_default();
    format!("{} and {last}", phrases.join(", "))
}

/// A front end for each row of the table.
pub struct FrontEnds(Vec<Box<dyn FrontEnd>>);

impl FrontEnds {
    pub fn new(settings: Settings) -> Self {
        Self(TABLE.iter().map(|row| (row.start)(settings)).collect())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn FrontEnd>> {
        self.0.iter_mut()
    }

    pub fn at(&mut self, row: usize) -> &mut dyn FrontEnd {
        &mut *self.0[row]
    }

    /// The rows that a file of this format is offered to, in that order.
    pub fn rows_for(format: Format) -> impl Iterator<Item = usize> {
        (0..TABLE.len()).rev().filter(move |&row| TABLE[row].formats.contains(&format))
    }

    /// The format with the strongest evidence. Of two that are equal, the later row's wins.
    pub fn tell_named(&self, extension: &str, text: &str) -> Option<Format> {
        let claims = self.0.iter().filter_map(|front_end| front_end.tell_named(extension, text));
        let (format, _) = claims.max_by_key(|&(_, evidence)| evidence)?;
        Some(format)
    }

    pub fn searches(&self, extension: &str) -> bool {
        self.0.iter().any(|front_end| front_end.searches(extension))
    }

    pub fn unsearched(&self, folder: &Path, reader: &FileReader) -> Vec<&'static str> {
        let mut extensions = Vec::new();
        for front_end in &self.0 {
            extensions.extend(front_end.unsearched(folder, reader));
        }
        extensions
    }

    pub fn tell_found(&self, extension: &str, text: &str) -> Option<Format> {
        self.0.iter().find_map(|front_end| front_end.tell_found(extension, text))
    }

    pub fn lower(&mut self, reader: &mut FileReader) -> Lowered {
        let mut lowered = Lowered::default();
        for front_end in &mut self.0 {
            front_end.lower(&mut lowered, reader);
        }
        for (name, grid) in &lowered.game_grids {
            if !lowered.rules.defines_function(name) {
                ir::insert(&mut lowered.rules.grids, name, grid.span, grid.item.clone());
            }
        }
        front::add_curve_files(&mut lowered.rules, &reader.sources);
        lowered
    }

    pub fn check(&self, model: &Model, report: &mut Report) {
        for front_end in &self.0 {
            front_end.check(model, report);
        }
    }
}
