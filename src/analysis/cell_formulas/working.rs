//! A cell's formula in words, down to the typed numbers.

use std::collections::HashSet;

use super::constants::label;
use super::{Change, Wanted};
use crate::analysis::Project;
use crate::base::words;
use crate::diagnostic::Span;
use crate::eval::Changes;
use crate::front::workbook::{Recalculation, Workbook};

/// How many of the cells behind one formula are told of. The nearest are.
const MOST_CELLS: usize = 40;

/// How deep it stands under the first, what it says, and the cell.
pub type Line = (usize, String, Span);

/// Tells of each cell once.
pub struct Teller<'p> {
    project: &'p Project,
    changes: &'p Changes,
    told: HashSet<Span>,
}

impl<'p> Teller<'p> {
    pub fn new(project: &'p Project, changes: &'p Changes) -> Self {
        Self { project, changes, told: HashSet::new() }
    }

    /// Nothing, unless a workbook computes what stands at the span.
    pub fn lines(&mut self, span: Span) -> Vec<Line> {
        let (project, sources) = (self.project, self.project.sources());
        let has_formulas = sources.sheet(span.file).is_some_and(|it| it.cells.has_formulas);
        let workbooks = project.loaded.workbooks.iter().filter(|_| has_formulas);
        let mut lines = workbooks.filter_map(|it| self.lines_in(it, it.cell_at(span, sources)?));
        lines.next().unwrap_or_default()
    }

    fn lines_in(&mut self, workbook: &Workbook, first: usize) -> Option<Vec<Line>> {
        let (formulas, sources) = (workbook.formulas()?, self.project.sources());
        let book = &formulas.book;
        book.formula(first)?;
        let change = Change::new(self.project, workbook, self.changes, Wanted::default()).ok()?;
        let results = change.as_ref().map(|Change { recalculation, settings, .. }| {
            recalculation
                .results(&Vec::from_iter(settings.iter().map(|&it| self.changes.value_of(it))))
        });
        let is_set =
            |cell| change.as_ref().is_some_and(|it| it.recalculation.changed.contains(&cell));

        let behind = formulas.behind([first], MOST_CELLS + 1);
        let near = &behind[..behind.len().min(MOST_CELLS)];
        let in_order = formulas.order.iter().filter(|&cell| *cell == first || near.contains(cell));
        let gaps = Recalculation::new(formulas, &[], in_order.copied().collect(), false).gaps;
        let (mut lines, mut waiting) = (Vec::new(), vec![(0, first)]);
        while let Some((depth, cell)) = waiting.pop() {
            let (at, name) = (book.cells[cell].at, book.name_of(cell));
            let span = workbook.span_of(at, sources);
            if !self.told.insert(span) {
                continue;
            }
            let value = results.as_ref().and_then(|it| it.content(cell));
            let value = value.as_ref().unwrap_or(&book.cells[cell].content);
            let Some(formula) = book.formula(cell).filter(|_| !is_set(cell)) else {
                let label =
                    label(book, cell).map(|label| format!(" ({label})")).unwrap_or_default();
                let how = if is_set(cell) { ", as given" } else { "" };
                lines.push((depth, format!("{name}{label} = {value}{how}"), span));
                continue;
            };
            let text = formula.shown_at(at);
            lines.push((depth, format!("{name} = {} = {value}", words::shorten(&text, 400)), span));
            if let Some(gap) = gaps.get(&cell).filter(|gap| gap.cell == cell) {
                let why = format!("that is its saved result; the formula {}", gap.why);
                lines.push((depth + 1, why, Span::NOWHERE));
            }
            let read =
                book.read_by(cell).flat_map(|run| near.iter().filter(move |it| run.contains(it)));
            let next = waiting.len();
            waiting.extend(read.map(|&cell| (depth + 1, cell)));
            waiting[next..].reverse();
        }
        if behind.len() > near.len() && !lines.is_empty() {
            lines.push((1, "further cells are not listed".into(), Span::NOWHERE));
        }
        Some(lines)
    }
}
