//! What the rules have made of each cell of a workbook.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use crate::analysis::Project;
use crate::diagnostic::Span;
use crate::eval::{self, Written};
use crate::front::workbook::{Formulas, Workbook};
use crate::ir::{Expr, ExprKind, WorkbookPart};
use crate::syntax::book::{Content, Position, Region};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// It gives so many of the rules' numbers.
    Numbers(usize),
    /// It says which rules there are, or gives a word that counts.
    Key,
    /// It is in a table, and a number there would have been read.
    Blank,
}

pub struct Reading<'p> {
    pub project: &'p Project,
    pub workbook: &'p Workbook,
    pub formulas: &'p Arc<Formulas>,
    /// By cell.
    numbers: Vec<(usize, Written)>,
    /// Each with whether it holds keys.
    parts: Vec<(Region, bool)>,
}

impl<'p> Reading<'p> {
    /// `None` if its formulas cannot be read.
    pub fn new(project: &'p Project, workbook: &'p Workbook) -> Option<Self> {
        let (formulas, sources, mut numbers) =
            (workbook.formulas()?, project.sources(), Vec::new());
        eval::each_number(project.model(), |eval::Number { written, .. }| {
            // The numbers of a text, which may be a formula of levelmod's, are not the cell's.
            let is_number = |&cell: &usize| formulas.book.cells[cell].content.number().is_some();
            let cell = workbook.cell_at(written.span, sources).filter(is_number);
            numbers.extend(cell.map(|cell| (cell, written)));
        });
        numbers.sort_by_key(|&(cell, _)| cell);
        let region = |WorkbookPart { corners, is_keys }: &WorkbookPart| {
            let corners = corners.iter().filter_map(|&span| workbook.position_of(span, sources));
            let rows = corners.clone().map(|at| at.row).minmax().into_option()?.into();
            let columns = corners.clone().map(|at| at.column).minmax().into_option()?.into();
            Some((Region { tab: corners.clone().next()?.tab, rows, columns }, *is_keys))
        };
        let parts = project.model().rules.workbook_parts.iter().filter_map(region).collect();
        Some(Self { project, workbook, formulas, numbers, parts })
    }

    /// Each workbook that may have formulas.
    pub fn of_all(project: &'p Project) -> impl Iterator<Item = Self> {
        let workbooks = project.loaded.workbooks.iter();
        let workbooks = workbooks.filter(|it| it.may_have_formulas(project.sources()));
        workbooks.filter_map(|workbook| Self::new(project, workbook))
    }

    pub fn span(&self, cell: usize) -> Span {
        self.workbook.span_of(self.formulas.book.cells[cell].at, self.project.sources())
    }

    pub fn numbers(&self) -> &[(usize, Written)] {
        &self.numbers
    }

    pub fn numbers_at(&self, cell: usize) -> &[(usize, Written)] {
        let later = &self.numbers[self.numbers.partition_point(|it| it.0 < cell)..];
        &later[..later.iter().take_while(|it| it.0 == cell).count()]
    }

    /// Of a cell that gives no number.
    pub fn use_of(&self, cell: usize) -> Option<Use> {
        let cell = &self.formulas.book.cells[cell];
        let Position { tab, column, row } = cell.at;
        let is_between = |it: u32, [first, last]: [u32; 2]| (first..=last).contains(&it);
        let around = self.parts.iter().filter(|(region, _)| {
            region.tab == tab && is_between(row, region.rows) && is_between(column, region.columns)
        });
        match (around.map(|&(_, is_keys)| is_keys).max()?, &cell.content) {
            (true, _) => Some(Use::Key),
            (false, Content::Text(text)) if !text.contains(char::is_alphabetic) => Some(Use::Blank),
            _ => None,
        }
    }

    /// The cells of the texts that a formula reads, or of all if they `are_shown`.
    pub fn texts_needed(&self, are_shown: bool) -> HashSet<usize> {
        fn add_names(formula: &Expr, names: &mut HashSet<String>) {
            if let ExprKind::Name(name) = &formula.kind {
                names.extend(name.split('.').map(eval::spelling));
            }
            formula.operands().iter().for_each(|operand| add_names(operand, names));
        }
        let (rules, mut names) = (&self.project.model().rules, HashSet::new());
        rules.formulas().for_each(|formula| add_names(formula, &mut names));
        let texts =
            rules.texts().filter(|(name, _)| are_shown || names.contains(&eval::spelling(name)));
        let words = texts.flat_map(|(_, text)| text.words());
        words.filter_map(|word| self.workbook.cell_at(word.span, self.project.sources())).collect()
    }
}
