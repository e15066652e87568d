//! Gathers a table's rows by name.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::columns::{self, Column};
use super::decimal::{self, Decimal};
use super::digits::read_number;
use super::entry::{Naming, RowKind, SheetEntry};
use super::pattern::{self, Pattern};
use super::table::SheetTable;
use super::{literals, value};
use crate::base::number::Shortest;
use crate::diagnostic::cells::{Cell, Row};
use crate::diagnostic::{Diagnostic, Name, Report, codes};
use crate::ir::{Expr, is_level};

/// A table, and what its entry makes of each column.
pub struct Layout<'a> {
    pub entry: &'a SheetEntry,
    pub table: &'a SheetTable<'a>,
    /// The first column of the names.
    pub name: Option<u32>,
    pub level: Option<u32>,
    pub value: Option<u32>,
    /// All the others, but for those that the entry ignores.
    pub columns: Vec<Column<'a>>,
    /// The columns of the names and the levels, and those that are ignored.
    pub left_out: Vec<u32>,
    naming: Option<Pattern<'a>>,
    extends: Option<Pattern<'a>>,
    tags: Vec<Pattern<'a>>,
    /// The texts that the entry builds.
    pub texts: Vec<(&'a Name, Pattern<'a>)>,
}

/// The rows of one entity, effect or input.
pub struct Group<'a> {
    pub name: Name,
    pub parent: Option<Name>,
    pub tags: IndexSet<String>,
    /// By rising level. Without blocks or a column of levels there is one row.
    pub rows: Vec<(f64, Row<'a>)>,
    pub is_broken: bool,
    /// A cell that gives it tags could not be read.
    pub lacks_tags: bool,
}

impl<'a> Layout<'a> {
    /// `None` if a heading stands twice or shows an error, which has been reported.
    pub fn new(entry: &'a SheetEntry, table: &'a SheetTable, report: &mut Report) -> Option<Self> {
        let failures = report.failures();
        let naming = match &entry.naming {
            Naming::Column(name) => Some(Pattern::of_name(name, table, report)),
            Naming::Fixed(_) => None,
        };
        let mut left_out = Vec::from_iter(naming.iter().flat_map(Pattern::columns));
        let name = left_out.first().copied();
        let mut column = |heading: &Name| table.column(heading, report);
        let level = entry.level.as_ref().and_then(&mut column);
        let value = entry.value.as_ref().filter(|_| entry.stat.is_none()).and_then(&mut column);
        left_out.extend(level);
        // The rows have been chosen by it already, but it may be a reference that leads nowhere.
        let needs = entry.location.needs.as_ref().filter(|_| entry.stat.is_none());
        needs.filter(|it| table.columns_meant(it).is_empty()).and_then(&mut column);
        for heading in &entry.ignore {
            let meant = table.columns_meant(heading);
            left_out.extend(if meant.is_empty() { Vec::from_iter(column(heading)) } else { meant });
        }
        let mut pattern = |text| Pattern::new(text, table, report);
        let texts = entry.texts.iter().map(|(name, text)| (name, pattern(text))).collect();
        let (extends, tags) =
            (entry.extends.as_ref().map(&mut pattern), entry.tags.iter().map(pattern).collect());
        let mut columns = columns::of(table, entry, &left_out, report);
        columns.retain(|column| entry.texts.iter().all(|(name, _)| name.text != column.name));
        for Column { heading, .. } in columns.iter().filter(|it| literals::has_failed(&it.heading))
        {
            if columns::are_mostly_numbers(table.filled(heading.at.column)) {
                report.extend(value::fault(heading));
            }
        }
        (report.failures() == failures).then_some(Self {
            entry,
            table,
            name,
            level,
            value,
            columns,
            left_out,
            naming,
            extends,
            tags,
            texts,
        })
    }

    /// Whether `extends`, `tags` or `texts` reads the column.
    pub fn is_in_pattern(&self, column: u32) -> bool {
        let patterns =
            self.extends.iter().chain(&self.tags).chain(self.texts.iter().map(|it| &it.1));
        patterns.flat_map(Pattern::columns).any(|read| read == column)
    }

    /// The columns that say which entity a row is of, at which level, and with which tags.
    pub fn keys(&self) -> impl Iterator<Item = u32> {
        let patterns = self.naming.iter().chain(&self.extends).chain(&self.tags);
        patterns.flat_map(Pattern::columns).chain(self.level)
    }

    pub fn parent(&self, row: Row<'a>) -> Option<Name> {
        self.extends.as_ref()?.fill(self.table, row).ok()
    }

    /// The groups of these rows, and whether every name could be read.
    pub fn groups(&self, rows: &[Row<'a>], report: &mut Report) -> (Vec<Group<'a>>, bool) {
        let levels = self.level.into_iter().flat_map(|column| self.table.filled(column));
        let decimal = Decimal::of(levels, self.table, report);
        let mut is_whole = true;
        let mut groups: IndexMap<String, Group> = IndexMap::new();
        // The cells that name the latest row.
        let mut naming = Vec::new();
        for &row in rows {
            let continues = self.continues(row);
            if !continues {
                self.read_naming(row, &mut naming);
            }
            if let Some(error) = naming.iter().find_map(value::fault) {
                report.extend((!continues).then_some(error));
                is_whole = false;
                continue;
            }
            if continues && self.data(row).next().is_none() {
                continue;
            }
            let Some(name) = self.name_of(row, &naming, report) else { continue };
            if self.level.is_none()
                && !continues
                && let Some(first) = groups.get_mut(&name.text)
            {
                // Either row may be the one that was meant.
                first.is_broken = true;
                report.add(self.repeated(&name, first, row));
                continue;
            }
            let group = groups.entry(name.text.clone()).or_insert_with(|| Group {
                name,
                parent: None,
                tags: IndexSet::new(),
                rows: Vec::with_capacity(1),
                is_broken: false,
                lacks_tags: false,
            });
            for finding in self.add_row(group, row, decimal) {
                group.is_broken |= finding.is_error();
                report.add(finding.about(&group.name.text));
            }
        }
        for group in groups.values_mut() {
            for error in self.finish(group) {
                group.is_broken = true;
                report.add(error.about(&group.name.text));
            }
        }
        for column in self.tags.iter().flat_map(Pattern::columns) {
            let cells = rows.iter().map(|&row| self.table.cell(row, column));
            report.extend(pattern::mistyped_tags(cells));
        }
        (groups.into_values().collect(), is_whole)
    }

    /// The cells of the row that stand in the table's columns and hold anything.
    pub fn data(&self, row: Row<'a>) -> impl Iterator<Item = Cell<'a>> {
        let columns = self.columns.iter().flat_map(Column::numbers).chain(self.level);
        columns.map(move |column| self.table.cell(row, column)).filter(|cell| !cell.text.is_empty())
    }

    /// Whether the row is the next level of a block.
    pub fn continues(&self, row: Row<'a>) -> bool {
        if !self.entry.blocks {
            return false;
        }
        let is_absent = |cell: Cell| cell.text.is_empty() || self.table.sheet.is_covered(&cell);
        if let (Some(column), Some(first)) = (self.level, self.entry.first_level)
            && read_number(&row.cell(column).text, '.').is_some_and(|level| level != first)
        {
            return true;
        }
        self.naming.iter().flat_map(Pattern::columns).all(|it| is_absent(row.cell(it)))
    }

    /// Puts the row's cells in place of those of the row above. In a block, `Item` may be given once
    /// for each `Grade` after it.
    fn read_naming(&self, row: Row<'a>, naming: &mut Vec<Cell<'a>>) {
        let columns = || self.naming.iter().flat_map(Pattern::columns);
        let absent = columns().take_while(|&it| self.entry.blocks && row.cell(it).text.is_empty());
        naming.truncate(absent.count());
        let kept = naming.len();
        naming.extend(columns().skip(kept).map(|column| self.table.cell(row, column)));
    }

    /// `None` for a row that is no data.
    fn name_of(&self, row: Row<'a>, naming: &[Cell], report: &mut Report) -> Option<Name> {
        let has_numbers = || self.data(row).any(|cell| decimal::is_number(&cell));
        if let Naming::Fixed(name) = &self.entry.naming {
            let is_data = has_numbers() || self.data(row).nth(1).is_some();
            return is_data.then(|| name.clone());
        }
        let Some(mut name) = self.naming.as_ref()?.name(naming) else {
            if has_numbers() {
                let warning = codes::SKIPPED_ROW
                    .warning(row.cell(self.name?).span, "this row has no name, so it is left out");
                let help = "name it; if it is the next level of the row above, give its entry \
                    `blocks: true`; if it is a total or a draft, allow `skipped-row`";
                report.add(warning.help(help));
            }
            return None;
        };
        if self.entry.rows == RowKind::Inputs {
            name.text = super::heading::name_for(&name.text);
        }
        Some(name)
    }

    /// `None` for a name that stands alone above its block.
    fn level_of(
        &self,
        group: &Group,
        row: Row<'a>,
        decimal: Decimal,
    ) -> Result<Option<f64>, Box<Diagnostic>> {
        if self.entry.blocks && self.data(row).next().is_none() {
            return Ok(None);
        }
        let first = self.entry.first_level.unwrap_or(1.0);
        let above = group.rows.last().filter(|_| self.continues(row));
        match self.level.map(|column| self.table.cell(row, column)) {
            Some(cell) if !cell.text.is_empty() || !self.entry.blocks => {
                level_in(&cell, decimal).map(Some)
            }
            _ => Ok(Some(above.map_or(first, |(level, _)| level + 1.0))),
        }
    }

    fn add_row(&self, group: &mut Group<'a>, row: Row<'a>, decimal: Decimal) -> Vec<Diagnostic> {
        let mut errors = Vec::from_iter(self.table.overflow(row));
        match self.level_of(group, row, decimal) {
            Ok(level) => group.rows.extend(level.map(|level| (level, row))),
            Err(error) => errors.push(*error),
        }
        match (self.parent(row), &group.parent) {
            (Some(parent), Some(first)) if parent.text != first.text => {
                let message = format!(
                    "`{}` extends `{first}` in one row, and `{parent}` in another",
                    group.name
                );
                let error =
                    codes::BAD_CELL.error(parent.span, message).label(first.span, "the other");
                errors.push(error.help("give all its rows one parent"));
            }
            (parent, None) => group.parent = parent,
            _ => {}
        }
        for pattern in &self.tags {
            let mut cells = pattern.columns().map(|column| self.table.cell(row, column));
            match cells.find(literals::has_failed) {
                Some(cell) => {
                    errors.extend(value::fault(&cell));
                    group.lacks_tags = true;
                }
                None => group.tags.extend(pattern.tags(self.table, row)),
            }
        }
        errors
    }

    /// The column's value in each of the rows. In a block, an empty cell keeps the value above.
    pub fn values(
        &self,
        column: &Column<'a>,
        rows: &[(f64, Row<'a>)],
        names: &IndexSet<String>,
        report: &mut Report,
    ) -> Vec<Option<Expr>> {
        let values = rows.iter().map(|&row| column.value(row, names, report)).collect();
        self.kept_in_blocks(values, rows, column.number())
    }

    /// The column's word in each of the rows, as [`Self::values`] has its numbers.
    pub fn words(
        &self,
        column: &Column<'a>,
        rows: &[(f64, Row<'a>)],
        report: &mut Report,
    ) -> Vec<Option<Expr>> {
        let word = |&row: &(f64, Row<'a>)| {
            let cell = Some(column.cell(row)).filter(|cell| !cell.text.is_empty())?;
            report.extend(value::fault(&cell));
            Some(Expr::word(Name::new(cell.text, cell.span)))
        };
        self.kept_in_blocks(rows.iter().map(word).collect(), rows, column.number())
    }

    /// The word that one of the entry's patterns gives in each of the rows.
    pub fn built_words(
        &self,
        pattern: &Pattern,
        rows: &[(f64, Row<'a>)],
        report: &mut Report,
    ) -> Vec<Option<Expr>> {
        let word = |&(_, row): &(f64, Row<'a>)| {
            report
                .extend(pattern.columns().filter_map(|it| value::fault(&self.table.cell(row, it))));
            pattern.fill(self.table, row).ok().map(Expr::word)
        };
        self.kept_in_blocks(
            rows.iter().map(word).collect(),
            rows,
            pattern.columns().next().unwrap_or(0),
        )
    }

    fn kept_in_blocks(
        &self,
        mut values: Vec<Option<Expr>>,
        rows: &[(f64, Row<'a>)],
        column: u32,
    ) -> Vec<Option<Expr>> {
        if self.entry.blocks && self.entry.stat.is_none() {
            let downwards = (0..rows.len()).sorted_by_key(|&index| rows[index].1.number);
            for (above, index) in downwards.tuple_windows() {
                // A cell that `blank` empties, such as `-`, says that there is no value.
                let (_, row) = rows[index];
                if row.cell(column).text.is_empty() && self.continues(row) {
                    values[index] = values[above].clone();
                }
            }
        }
        values
    }

    /// Puts the group's rows in order, with one for each level.
    fn finish(&self, group: &mut Group<'a>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        group.rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        for [(level, first), (_, second)] in group.rows.array_windows().filter(|[a, b]| a.0 == b.0)
        {
            let [first, second] = [first, second].map(|row| row.cell(self.level.unwrap_or(0)).span);
            let message = format!("`{}` has two rows for level {}", group.name, Shortest(*level));
            let error = codes::DUPLICATE_NAME.error(second, message).label(first, "first here");
            errors.push(error.help("delete one, or correct its name or its level"));
        }
        group.rows.dedup_by_key(|&mut (level, _)| level);
        if let (None, Some(extends), Some(&(_, row))) =
            (&group.parent, &self.extends, group.rows.first())
            && let Err(empty) = extends.fill(self.table, row)
        {
            let message = format!("this cell is empty, so `{}` has nothing to extend", group.name);
            errors.push(codes::BAD_CELL.error(empty, message).help("fill it in"));
        }
        errors
    }

    fn repeated(&self, name: &Name, first: &Group, row: Row) -> Diagnostic {
        let span_of = |row: Row| row.filled().next().map_or(name.span, |cell| cell.span);
        let (span, first_span) = match self.name {
            Some(_) => (name.span, first.name.span),
            None => (span_of(row), first.rows.first().map_or(name.span, |&(_, row)| span_of(row))),
        };
        let help = match self.entry.rows {
            RowKind::Entities => {
                "rename one; if the rows are levels of one entity, name their column with `level`"
            }
            _ => "rename or delete one",
        };
        codes::DUPLICATE_NAME
            .error(span, format_args!("`{name}` has two rows"))
            .label(first_span, "first here")
            .help(help)
            .about(&name.text)
    }
}

fn level_in(cell: &Cell, decimal: Decimal) -> Result<f64, Box<Diagnostic>> {
    if cell.text.is_empty() {
        return Err(codes::BAD_CELL
            .error(cell.span, "this row has no level")
            .help("fill it in")
            .into());
    }
    let level = value::number(cell, decimal)?;
    if is_level(level) {
        return Ok(level + 0.0);
    }
    let error = codes::BAD_CELL.error(cell.span, format_args!("{} is no level", Shortest(level)));
    Err(error.help("a level is a whole number of at most nine digits").into())
}
