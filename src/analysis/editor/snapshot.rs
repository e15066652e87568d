//! A project as it was at one moment of typing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use itertools::Itertools;

use super::sheet_marks;
use crate::analysis::{Origin, Project};
use crate::diagnostic::{Diagnostic, FileId};
use crate::eval::{self, Dice, Machine, Model, Resolved, Setup, StatTable, Subject};
use crate::files;
use crate::front::native::symbols::{Heading, SymbolIndex};
use crate::ir::{NumberFormat, OWN_NAME};
use crate::lint;

/// With more faulty lines, it is not a matter of one thing being typed.
const MOST_LINES: usize = 3;

/// One stat of one entity, or a curve.
pub struct Series {
    pub label: String,
    /// At least one level with its value, rising.
    pub points: Vec<(f64, f64)>,
    pub format: NumberFormat,
    pub is_random: bool,
}

pub struct Snapshot {
    pub(super) origin: Origin,
    pub project: Project,
    /// An index is made when it is first needed. A game's file has none.
    symbol_indexes: HashMap<FileId, OnceLock<Option<SymbolIndex>>>,
    without_faulty_lines: OnceLock<Option<Box<Self>>>,
    /// Each name that stands before a dot in some formula.
    followed: OnceLock<HashSet<String>>,
}

impl Snapshot {
    pub fn load(origin: Origin) -> Self {
        let project = origin.load();
        let symbol_indexes = project.sources().ids().map(|file| (file, OnceLock::new())).collect();
        Self {
            origin,
            project,
            symbol_indexes,
            without_faulty_lines: OnceLock::new(),
            followed: OnceLock::new(),
        }
    }

    pub(super) fn model(&self) -> &Model {
        self.project.model()
    }

    /// Whether the words of the text that `name` reads are the names of entities or effects.
    pub(super) fn is_link(&self, name: &str) -> bool {
        let followed = self.followed.get_or_init(|| {
            let mut followed = HashSet::from([OWN_NAME.into()]);
            let mut formulas = Vec::from_iter(self.model().rules.formulas());
            while let Some(formula) = formulas.pop() {
                let path = formula.as_name().unwrap_or_default();
                followed.extend(path.rsplit('.').skip(1).map(eval::spelling));
                formulas.extend(formula.operands());
            }
            followed
        });
        name.rsplit('.').next().is_some_and(|text| followed.contains(&eval::spelling(text)))
    }

    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        let sources = self.project.sources();
        let name = files::file_name(path);
        sources
            .ids()
            .find(|&file| sources[file].name.ends_with(&name) && self.path_of(file) == path)
    }

    /// Whether the file was read, or looked for.
    pub fn has_looked_at(&self, path: &Path) -> bool {
        let is_it =
            |other: &PathBuf| other.file_name() == path.file_name() && files::tidy(other) == path;
        self.file_at(path).is_some() || self.project.loaded.paths.iter().any(is_it)
    }

    /// Nothing need be there: it may be that of an entry in a pak.
    pub fn path_of(&self, file: FileId) -> PathBuf {
        let source = self.project.sources().get(file);
        source.map(|source| files::tidy(source.name.as_ref())).unwrap_or_default()
    }

    pub fn text_of(&self, file: FileId) -> &str {
        self.project.sources().get(file).map_or("", |source| &source.text)
    }

    /// Does now what the first question about an open file would have to wait for.
    pub fn prepare(&self) {
        for file in self.project.sources().ids() {
            if !self.origin.store.is_on_disk(&self.path_of(file)) {
                self.symbol_index(file);
            }
        }
    }

    /// The definitions of a rule file or a sheet.
    pub fn outline(&self, file: FileId) -> &[Heading] {
        self.symbol_index(file).map_or(&[], |index| &index.outline)
    }

    pub(super) fn symbol_index(&self, file: FileId) -> Option<&SymbolIndex> {
        let index = || match self.project.sources().sheet(file) {
            Some(sheet) => Some(sheet_marks::symbol_index(sheet, &self.model().rules)),
            None => SymbolIndex::of(self.text_of(file)),
        };
        self.symbol_indexes.get(&file)?.get_or_init(index).as_ref()
    }

    /// An error costs a whole entity its numbers. While a line is being typed, those of the other
    /// lines are taken from the project as it would be without that line.
    ///
    /// `None` if no open rule file has an error, or if the project needs the lines that have one.
    /// Every other byte keeps its offset, and each file its number.
    pub(super) fn without_faulty_lines(&self) -> Option<&Self> {
        self.without_faulty_lines
            .get_or_init(|| self.load_without_faulty_lines().map(Box::new))
            .as_deref()
    }

    fn load_without_faulty_lines(&self) -> Option<Self> {
        let sources = self.project.sources();
        let mut lines = Vec::new();
        for Diagnostic { span, .. } in errors(self) {
            let source =
                sources.get(span.file).filter(|it| it.path.is_none() && it.cells.is_none())?;
            lines.push((span.file, source.line_at(span.range().start.min(source.text.len())).1));
        }
        let lines = lines.into_iter().unique().collect_vec();
        if !(1..=MOST_LINES).contains(&lines.len()) {
            return None;
        }
        let mut origin = self.origin.clone();
        for (file, lines) in lines.into_iter().into_group_map() {
            let mut bytes = self.text_of(file).as_bytes().to_vec();
            lines.into_iter().for_each(|line| bytes[line].fill(b' '));
            origin.store.insert(&self.path_of(file), bytes);
        }
        let other = Self::load(origin);
        let has_same_files =
            sources.iter().map(|it| &it.name).eq(other.project.sources().iter().map(|it| &it.name));
        (has_same_files && errors(&other).is_empty()).then_some(other)
    }

    /// The stats that `choose` picks, each labelled with its name. `None` if the entity has an error.
    /// A matchup gives its first combination's.
    pub(super) fn series(
        &self,
        subject: Subject,
        setup: &Setup,
        choose: impl FnOnce(&Resolved) -> Vec<usize>,
    ) -> Option<Vec<Series>> {
        let model = self.model();
        let subject = model.combinations(subject).next()?;
        let entity = eval::resolve(model, subject, setup);
        let stats = choose(&entity);
        if stats.is_empty() {
            return Some(Vec::new());
        }
        let mut levels = lint::levels_to_test(&entity, None).ok()?;
        let mut machine = Machine::of(model, subject, setup, Dice::default()).ok()?;
        machine.retain_rows(&mut levels);
        let table = StatTable::new(&mut machine, levels, stats);

        let mut all = Vec::new();
        for (stat, values) in table.columns() {
            let points = table.levels.iter().copied().zip(values.iter().copied());
            let points: Vec<_> = points.filter(|(_, value)| value.is_finite()).collect();
            if !points.is_empty() {
                let is_random = machine.instance().is_random(stat.value);
                all.push(Series {
                    label: stat.name.clone(),
                    points,
                    format: stat.format,
                    is_random,
                });
            }
        }
        Some(all)
    }

    /// What [`Self::series`] gives the numbers of.
    pub(super) fn shown_name(&self, subject: Subject) -> String {
        let model = self.model();
        eval::full_name(model, model.combinations(subject).next().unwrap_or(subject)).into()
    }
}

fn errors(snapshot: &Snapshot) -> Vec<Diagnostic> {
    snapshot.project.static_findings().into_iter().filter(Diagnostic::is_error).collect()
}
