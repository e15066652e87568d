//! What each column of a table sets, and which columns set nothing.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::columns::{Column, are_mostly_numbers};
use super::entry::RowKind;
use super::outside::OutsideReads;
use super::parent::{Target, Targets};
use super::replaced::Setter;
use super::rows::Layout;
use super::{split, value};
use crate::base::words;
use crate::diagnostic::cells::{Cell, column_letters};
use crate::diagnostic::{Diagnostic, Name, Report, codes};
use crate::ir::OWN_NAME;

/// The index of each column that is used, and what it sets.
type Plan = Vec<(usize, Target)>;

#[derive(Default)]
pub struct Uses {
    /// For each parent. `None` if two columns clash, which has been reported.
    plans: IndexMap<Option<String>, Option<Plan>>,
    /// The indices of the columns that some row uses.
    used: HashSet<usize>,
    /// For each parent, the columns that set nothing under it: the index of each, and whether it
    /// holds numbers.
    unread: HashMap<Option<String>, Vec<(usize, bool)>>,
    /// What a parent could take from a column, and no column gives.
    unset: IndexSet<String>,
}

impl Uses {
    /// What the columns set in the rows under `parent`. `None` if that is not known.
    pub fn plan(
        &mut self,
        layout: &Layout,
        parent: Option<&str>,
        targets_of: impl FnOnce(&str) -> Option<Targets>,
        known: Known,
        report: &mut Report,
    ) -> Option<&Plan> {
        let key = parent.map(String::from);
        if !self.plans.contains_key(&key) {
            let plan = match parent {
                Some(parent) => {
                    targets_of(parent).and_then(|it| self.new_plan(layout, Some(it), known, report))
                }
                None => self.new_plan(layout, None, known, report),
            };
            if let Some(plan) = &plan {
                let used = HashSet::<_>::from_iter(plan.iter().map(|&(index, _)| index));
                let columns = layout.columns.iter().enumerate();
                // A heading may stand twice, and its name then means the column that is used.
                let mut names = HashSet::<_>::from_iter(plan.iter().map(|(_, it)| it.name()));
                let unread = columns.filter(|(index, column)| {
                    !used.contains(index) && can_be_read(column) && names.insert(&column.name)
                });
                self.unread
                    .insert(key.clone(), unread.map(|(index, it)| (index, is_stat(it))).collect());
            }
            self.plans.insert(key.clone(), plan);
        }
        self.plans[&key].as_ref()
    }

    pub fn unread(&self, parent: Option<&Name>) -> &[(usize, bool)] {
        self.unread.get(&parent.map(|parent| parent.text.clone())).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, index: usize) {
        self.used.insert(index);
    }

    fn new_plan(
        &mut self,
        layout: &Layout,
        targets: Option<Targets>,
        Known { names, outside }: Known,
        report: &mut Report,
    ) -> Option<Plan> {
        let (mut indices, mut is_sound) = (IndexMap::new(), true);
        for (index, column) in layout.columns.iter().enumerate() {
            let is_text = |name: &str| outside.texts.contains(name) || has_words(column, names);
            let target = match targets.as_ref().map(|targets| targets.get(&column.name)) {
                Some(Some(Target::Input { name, is_number: false, .. })) if is_text(name) => {
                    Some(Target::Text(name.clone()))
                }
                Some(target) => target.cloned(),
                None if outside.texts.contains(&column.name) && outside.may_read(&column.name) => {
                    Some(Target::Text(column.name.clone()))
                }
                None if is_stat(column) => Some(Target::Stat(column.name.clone())),
                None => (outside.may_read(&column.name) && can_be_read(column))
                    .then(|| Target::Text(column.name.clone())),
            };
            let Some(target) = target else { continue };
            self.add(index);
            if let Some(earlier) = indices.insert(target.clone(), index) {
                report.add(column.clash(&layout.columns[earlier], target.name()));
                is_sound = false;
            }
        }
        let given = HashSet::<_>::from_iter(indices.keys().map(Target::name));
        for (name, target) in targets.iter().flat_map(Targets::iter) {
            if !given.contains(target.name()) && !outside.by_link.contains(name) && name != OWN_NAME
            {
                self.unset.insert(name.into());
            }
        }
        is_sound.then(|| indices.into_iter().map(|(target, index)| (index, target)).collect())
    }

    pub fn setters<'a>(&'a self, layout: &'a Layout<'a>) -> Vec<Setter<'a>> {
        let mut setters = Vec::new();
        for (parent, plan) in &self.plans {
            for (index, target) in plan.iter().flatten() {
                if let (Some(parent), Target::Stat(stat)) = (parent, target)
                    && layout.columns[*index].numbers().nth(1).is_none()
                {
                    setters.push(Setter { parent, stat, column: &layout.columns[*index] });
                }
            }
        }
        setters
    }

    /// Says which columns are not used. Those that seem left out on purpose go to `check_only`.
    pub fn report(&self, layout: &Layout, report: &mut Report, check_only: &mut Report) {
        let used = self.used.iter().flat_map(|&index| layout.columns[index].numbers());
        if let Some(last) = used.chain(layout.level).max() {
            let read = split::Read { last, rising: layout.level, steady: None };
            report.extend(split::warnings(layout.table, &read));
        }
        let used = self.used.iter().sorted().map(|&index| &layout.columns[index]);
        report.extend(used.filter_map(|column| unheaded_neighbour(column, layout)));
        let mut unused = Vec::new();
        for (index, column) in layout.columns.iter().enumerate() {
            if !self.used.contains(&index) && !layout.is_in_pattern(column.number()) {
                unused.push(column);
            }
        }
        if layout.entry.extends.is_some() {
            unused.retain(|column| !warn_of_near_name(column, &self.unset, report));
            // Without a plan, the columns are unused only because of an error.
            if self.plans.values().all(Option::is_some) && !self.plans.is_empty() {
                check_only.extend(note_on_ignored_numbers(&unused, layout));
            }
        } else if layout.entry.rows == RowKind::Entities {
            let has_digits =
                |column: &Column| column.filled().any(|it| it.text.contains(char::is_numeric));
            // A column of plain words is a text, as it was meant to be.
            unused.retain(|column| has_digits(column));
            report.extend(note_on_text(&unused));
        }
    }
}

/// What tells a column of words from one of numbers.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    /// Every name that a formula in a cell could mean.
    pub names: &'a IndexSet<String>,
    pub outside: &'a OutsideReads,
}

fn can_be_read(column: &Column) -> bool {
    !matches!(&*column.name, "" | "level") && column.filled().next().is_some()
}

/// Whether it has words, and not one cell that could be a number or a formula.
fn has_words(column: &Column, names: &IndexSet<String>) -> bool {
    column.filled().next().is_some() && column.filled().all(|cell| value::is_word(&cell, names))
}

fn is_stat(column: &Column) -> bool {
    let is_readable = |cell: Cell| value::is_value(&cell) || value::is_arithmetic(&cell);
    let is_kept = || column.is_named && column.filled().all(is_readable);
    !matches!(&*column.name, "" | "level") && (are_mostly_numbers(column.filled()) || is_kept())
}

/// The warning for numbers with no heading just right of the column, as under a merged heading.
fn unheaded_neighbour(column: &Column, layout: &Layout) -> Option<Diagnostic> {
    let (table, next) = (layout.table, column.number() + 1);
    // Past the end of a CSV file's header, each row is reported as too long.
    let is_within = table.sheet.cells.tab.is_some() || next < table.header.width();
    let is_said = layout.left_out.contains(&next)
        || layout.is_in_pattern(next)
        || layout.columns.binary_search_by_key(&next, Column::number).is_ok();
    if !is_within || is_said || !table.header.cell(next).text.is_empty() {
        return None;
    }
    let own = table.filled(next).filter(|cell| !table.sheet.is_covered(cell));
    let first = own.clone().next().filter(|_| are_mostly_numbers(own.clone()))?;
    let message = format!(
        "the numbers in column {} are left out, as it has no heading of its own",
        column_letters(next)
    );
    let help = format!(
        "give it one; if `{}` is merged over both columns, unmerge it, and head each of them",
        column.heading.text
    );
    Some(codes::UNUSED_COLUMN.warning(first.span, message).help(help))
}

/// Says whether it warned.
fn warn_of_near_name(column: &Column, unset: &IndexSet<String>, report: &mut Report) -> bool {
    let Column { heading, name, .. } = column;
    // Among short names, one letter is all the difference that there is: `xp` is no typo for `hp`.
    let near = words::nearest(name, unset.iter().map(String::as_str));
    let Some(near) = near.filter(|_| name.chars().count() > 3) else { return false };
    let message = format!("the column `{}` is ignored, as nothing reads `{name}`", heading.text);
    let help =
        format!("did you mean `{near}`? Correct the heading, or give its name under `columns`");
    report.add(codes::UNUSED_COLUMN.warning(heading.span, message).help(help));
    true
}

fn note_on_ignored_numbers(unused: &[&Column], layout: &Layout) -> Option<Diagnostic> {
    let numbers = Vec::from_iter(unused.iter().filter(|column| is_stat(column)));
    let Column { heading, name, .. } = numbers.first()?;
    let headings = words::list(numbers.iter().map(|column| &column.heading.text));
    let stat = if layout.entry.rows == RowKind::Entities { "a stat or " } else { "" };
    let help =
        format!("to use `{}`, give the rows' parent {stat}an input named `{name}`", heading.text);
    let message = format!("nothing reads the numbers under {headings}");
    Some(codes::UNUSED_COLUMN.note(heading.span, message).help(help))
}

fn note_on_text(unused: &[&Column]) -> Option<Diagnostic> {
    let filled = unused.iter().filter(|column| column.filled().next().is_some());
    let filled: Vec<_> = filled.collect();
    let first = filled.first()?;
    let headings = words::list(filled.iter().map(|column| &column.heading.text));
    let help = if filled.iter().any(|column| column.name == "level") {
        "a column of levels is named with `level`; any other is a stat if most of its cells are plain numbers"
    } else {
        "a column is a stat if most of its cells are plain numbers"
    };
    let message = format!(
        "{} no stat: {headings}",
        if filled.len() == 1 { "this column is" } else { "these columns are" }
    );
    Some(codes::UNUSED_COLUMN.note(first.heading.span, message).help(help))
}
