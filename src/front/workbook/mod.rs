//! A workbook's own formulas, lowered to the IR so that a change can pass through them.
//!
//! Tables are always read from the saved results. The formulas are read only when something asks for
//! them, and only those that a change reaches are lowered. All else that they read is then a constant.
//!
//! `dependencies` finds those cells and their order. `lowering` turns each into steps, with the help of
//! `functions`, `ranges` and `lookups`. `recalculation` runs the steps, and trusts a cell only if the
//! saved inputs give its saved result.

mod dependencies;
mod functions;
mod lints;
mod lookups;
mod lowering;
mod ranges;
mod recalculation;
mod value;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use dependencies::Formulas;
pub use recalculation::{Gap, Recalculation, is_same};

use crate::base::{limits, parallel};
use crate::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::syntax;
use crate::syntax::book::{Content, Position};

#[derive(Debug)]
pub struct Workbook {
    pub name: String,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// The source of each tab.
    pub tabs: Vec<FileId>,
    formulas: Arc<OnceLock<Option<Arc<Formulas>>>>,
    /// A slider and the solver change the same cells again and again.
    latest: Mutex<Option<Arc<Recalculation>>>,
}

impl Workbook {
    pub fn new(name: String, path: PathBuf, bytes: Vec<u8>, tabs: Vec<FileId>) -> Self {
        Self { name, path, bytes, tabs, formulas: Arc::default(), latest: Mutex::default() }
    }

    /// `None` if they cannot be read.
    pub fn formulas(&self) -> Option<&Arc<Formulas>> {
        self.formulas.get_or_init(|| read_formulas(self.bytes.clone())).as_ref()
    }

    /// Reads them on another thread, while this one reads the tables.
    pub fn read_formulas_ahead(&self) {
        let (formulas, bytes) = (self.formulas.clone(), self.bytes.clone());
        // If it cannot start, they are read when they are asked for.
        _ = parallel::thread().spawn(move || _ = formulas.get_or_init(|| read_formulas(bytes)));
    }

    /// Whether any cell may have a formula. A tab that has not been read may.
    pub fn may_have_formulas(&self, sources: &Sources) -> bool {
        let mut sheets = self.tabs.iter().filter_map(|&file| sources.sheet(file));
        sheets.any(|sheet| sheet.cells.has_formulas || sheet.text.is_empty())
    }

    /// What follows from other numbers in these cells, which are in order.
    pub fn recalculation(
        &self,
        changed: &[usize],
        is_unrounded: bool,
    ) -> Option<Arc<Recalculation>> {
        let formulas = self.formulas()?;
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|it| it.changed != changed || it.is_unrounded != is_unrounded);
        let new =
            || Recalculation::new(formulas, changed, formulas.reached_by(changed), is_unrounded);
        Some(latest.get_or_insert_with(|| new().into()).clone())
    }

    /// The result of a formula that was saved without one.
    pub fn computed_result(&self, at: Position) -> Option<Content> {
        let book = &self.formulas()?.book;
        Some(book.cells[book.find(at)?].content.clone())
    }

    pub fn position_of(&self, span: Span, sources: &Sources) -> Option<Position> {
        let tab = self.tabs.iter().position(|&file| file == span.file)?;
        Some(Position::new(tab, sources.cell(span)?.1))
    }

    /// The cell in which the span stands.
    pub fn cell_at(&self, span: Span, sources: &Sources) -> Option<usize> {
        let at = self.position_of(span, sources)?;
        self.formulas()?.book.find(at)
    }

    pub fn span_of(&self, at: Position, sources: &Sources) -> Span {
        let sheet = sources.sheet(self.tabs[at.tab as usize]);
        sheet.map_or(Span::NOWHERE, |sheet| sheet.row(at.row).cell(at.column).span)
    }

    /// What `check` says of the formulas in the tabs that have been read.
    pub fn findings(&self, sources: &Sources) -> Vec<Diagnostic> {
        let has_formulas = |tab: u32| {
            sources.sheet(self.tabs[tab as usize]).is_some_and(|sheet| sheet.cells.has_formulas)
        };
        let formulas = (0..self.tabs.len() as u32).any(has_formulas).then(|| self.formulas());
        let Some(formulas) = formulas.flatten() else { return Vec::new() };
        let at = |cell: usize| formulas.book.cells[cell].at;
        let cells = (0..formulas.book.cells.len()).filter(|&cell| has_formulas(at(cell).tab));
        let span = |cell| self.span_of(at(cell), sources);
        let stale = Recalculation::new(formulas, &[], formulas.order.clone(), false).stale;
        let stale = stale.into_iter().filter(|&(cell, _)| has_formulas(at(cell).tab));
        let stale = stale
            .filter_map(|(cell, result)| lints::stale(&formulas.book, cell, &result, span(cell)))
            .take(limits::DIAGNOSTICS);
        cells.filter_map(|cell| lints::finding(formulas, cell, &span)).chain(stale).collect()
    }
}

fn read_formulas(bytes: Vec<u8>) -> Option<Arc<Formulas>> {
    let file = syntax::workbook::Workbook::open(bytes).ok()?;
    let mut formulas = Formulas::new(file.read_whole().ok()?);
    recalculation::compute_missing(&mut formulas);
    Some(Arc::new(formulas))
}
