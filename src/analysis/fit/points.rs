//! The numbers that a formula is sought for: a stat by level, or two columns of a sheet.

use itertools::Itertools;

use super::Fit;
use crate::analysis::chart::{Chart, Point, Series};
use crate::analysis::select::Selection;
use crate::analysis::{Location, Origin, Project, Terms, cell, table};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Refusal, Span, codes};
use crate::eval;
use crate::front::tables;
use crate::ir::NumberFormat;

pub struct Points<'a> {
    /// `xp of hero`, or a column's heading.
    pub name: String,
    /// Rising, and perhaps repeated.
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    source: Source<'a>,
}

enum Source<'a> {
    Stat(&'a Selection<'a>),
    Cells(&'a Project, Vec<Span>),
}

/// An x, its y, and where that is written.
type Row = crate::ir::Point;

/// Loads nothing but two columns of a sheet. There are no rows if it has errors.
pub fn load_columns(
    origin: &Origin,
    table: &tables::Location,
    headings: [&str; 2],
) -> (Project, Option<Vec<Row>>) {
    origin.load_with(|reader, _| tables::read_columns(table, headings, reader))
}

/// The selection must have one stat of one entity.
pub fn points_of<'a>(selection: &'a Selection) -> Result<Points<'a>, Refusal> {
    let (subject, entity, stat) = selection.only_stat()?;
    let name =
        format!("{} of {}", entity.stats.keys()[stat], eval::full_name(selection.model(), subject));
    let (mut xs, mut ys) = (Vec::new(), Vec::new());
    if let Some(table) = table::table_of(selection, subject)? {
        if !table.faults.is_empty() {
            return Err(Refusal::Faults(table.errors().collect()));
        }
        if table.levels.is_empty() {
            return Err(selection.no_such_levels());
        }
        let rows = table.levels.iter().copied().zip(table.values);
        (xs, ys) = rows.filter(|(_, value)| value.is_finite()).unzip();
    }
    Ok(Points { name, xs, ys, source: Source::Stat(selection) })
}

impl<'a> Points<'a> {
    /// `rows` and `project` are what [`load_columns`] gave.
    pub fn of_rows(
        name: &str,
        rows: Option<Vec<Row>>,
        project: &'a Project,
    ) -> Result<Self, Refusal> {
        // An error with no span is about a column or a tab that was typed.
        let is_typed = |it: &&Diagnostic| *it.code == codes::SHEET && it.span == Span::NOWHERE;
        let report = &project.loaded.report;
        let is_misread = report.iter().any(|it| *it.code == codes::ENCODING);
        if let Some(error) = report.iter().find(is_typed).filter(|_| !is_misread) {
            let help = error.help.as_deref().unwrap_or_default();
            return Err(Refusal::wrong_call(&error.message, help));
        }
        let mut rows = rows.ok_or(Refusal::Faults(Vec::new()))?;
        rows.sort_by(|[a, _], [b, _]| a.0.total_cmp(&b.0));
        let (xs, ys, spans) = rows.into_iter().map(|[x, y]| (x.0, y.0, y.1)).multiunzip();
        Ok(Self { name: name.into(), xs, ys, source: Source::Cells(project, spans) })
    }

    /// The table and a fit, as two lines.
    pub fn chart(&self, fit: &Fit) -> Chart {
        let series = |name: &str, values: &[f64]| {
            let point = |(&level, &value)| Point {
                level,
                value,
                band: None,
                format: NumberFormat::PLAIN,
                rank: None,
            };
            Series { entity: name.into(), points: self.xs.iter().zip(values).map(point).collect() }
        };
        Chart {
            stat: self.name.clone(),
            series: vec![series("table", &self.ys), series("formula", &fit.values)],
        }
    }

    pub(super) fn terms(&self) -> &'static Terms {
        match self.source {
            Source::Stat(selection) => selection.terms(),
            Source::Cells(project, _) => project.terms,
        }
    }

    /// How many different levels there are.
    pub(super) fn levels(&self) -> usize {
        self.xs.iter().dedup().count()
    }

    pub(super) fn check_count(&self, needed: usize) -> Result<(), Refusal> {
        if self.levels() >= needed {
            return Ok(());
        }
        let message = format!(
            "{} has {}, and this needs {needed}",
            self.name,
            words::count(self.levels(), "level")
        );
        let help =
            format!("give it more rows; for an entity, `{}` names them", self.terms().levels);
        Err(Refusal::wrong_call(message, help))
    }

    /// What an error is relative to where the value is 0.
    pub(super) fn least_size(&self) -> f64 {
        self.ys.iter().map(|y| y.abs()).filter(|&size| size > 0.0).reduce(f64::min).unwrap_or(1.0)
    }

    /// The indices of at most so many points, evenly spread, with the first and the last among them.
    pub(super) fn spread(&self, most: usize) -> Vec<usize> {
        let (count, last) = (self.xs.len().min(most), self.xs.len() - 1);
        (0..count).map(|turn| turn * last / (count - 1).max(1)).collect()
    }

    pub(super) fn location(&self, row: usize) -> Option<Location> {
        match &self.source {
            Source::Stat(selection) => {
                cell::explain(selection, Some(self.xs[row])).ok()?.steps.swap_remove(0).location
            }
            Source::Cells(project, spans) => Location::of(spans[row], project.sources()),
        }
    }
}
