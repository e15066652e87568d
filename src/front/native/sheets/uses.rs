//! What each column of a table sets, and which columns set nothing.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::columns::{Column, are_mostly_numbers};
use super::entry::RowKind;
use super::parent::{Target, Targets};
use super::rows::Layout;
use super::split;
use crate::base::words;
use crate::diagnostic::{Report, codes};

/// The place of each column that is used, and what it sets.
type Plan = Vec<(usize, Target)>;

#[derive(Default)]
pub struct Uses {
    /// For each parent. `None` if two columns clash, which has been reported.
    plans: HashMap<Option<String>, Option<Plan>>,
    /// The places of the columns that some row uses.
    used: HashSet<usize>,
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
        report: &mut Report,
    ) -> Option<&Plan> {
        let key = parent.map(String::from);
        if !self.plans.contains_key(&key) {
            let plan = match parent {
                Some(parent) => {
                    targets_of(parent).and_then(|it| self.new_plan(layout, Some(it), report))
                }
                None => self.new_plan(layout, None, report),
            };
            self.plans.insert(key.clone(), plan);
        }
        self.plans[&key].as_ref()
    }

    pub fn add(&mut self, place: usize) {
        self.used.insert(place);
    }

    fn new_plan(
        &mut self,
        layout: &Layout,
        targets: Option<Targets>,
        report: &mut Report,
    ) -> Option<Plan> {
        let (mut places, mut is_sound) = (IndexMap::new(), true);
        for (place, column) in layout.columns.iter().enumerate() {
            let target = match &targets {
                Some(targets) => targets.get(&column.name).cloned(),
                None => is_stat(layout, column).then(|| Target::Stat(column.name.clone())),
            };
            let Some(target) = target else { continue };
            self.add(place);
            if let Some(earlier) = places.insert(target.clone(), place) {
                report.add(column.clash(&layout.columns[earlier], target.name()));
                is_sound = false;
            }
        }
        for (name, target) in targets.iter().flat_map(Targets::iter) {
            if !places.contains_key(target) {
                self.unset.insert(name.into());
            }
        }
        is_sound.then(|| places.into_iter().map(|(target, place)| (place, target)).collect())
    }

    /// Says which columns are not used, where that may be a mistake.
    pub fn report(&self, layout: &Layout, report: &mut Report) {
        let used = self.used.iter().map(|&place| layout.columns[place].number());
        if let Some(last) = used.chain(layout.level).max() {
            let read = split::Read { last, rising: layout.level, steady: None };
            report.extend(split::warnings(layout.table, &read));
        }
        let mut unused = Vec::new();
        for (place, column) in layout.columns.iter().enumerate() {
            if !self.used.contains(&place) && !layout.is_in_pattern(column.number()) {
                unused.push(column);
            }
        }
        if layout.entry.extends.is_some() {
            warn_of_near_names(&unused, &self.unset, report);
        } else if layout.entry.rows == RowKind::Entities {
            note_columns_of_text(&unused, layout, report);
        }
    }
}

fn is_stat(layout: &Layout, column: &Column) -> bool {
    !matches!(&*column.name, "" | "level")
        && are_mostly_numbers(layout.table.filled(column.number()))
}

fn warn_of_near_names(unused: &[&Column], unset: &IndexSet<String>, report: &mut Report) {
    // Among short names, one letter is all the difference that there is: `xp` is no typo for `hp`.
    for Column { heading, name, .. } in
        unused.iter().filter(|column| column.name.chars().count() > 3)
    {
        if let Some(near) = words::nearest(name, unset.iter().map(String::as_str)) {
            let message =
                format!("the column `{}` is ignored, as nothing reads `{name}`", heading.text);
            let help = format!(
                "did you mean `{near}`? Correct the heading, or give its name under `columns`"
            );
            report.add(codes::UNUSED_COLUMN.warning(heading.span, message).help(help));
        }
    }
}

fn note_columns_of_text(unused: &[&Column], layout: &Layout, report: &mut Report) {
    let filled =
        unused.iter().filter(|column| layout.table.filled(column.number()).next().is_some());
    let filled: Vec<_> = filled.collect();
    let Some(first) = filled.first() else { return };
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
    report.add(codes::UNUSED_COLUMN.note(first.heading.span, message).help(help));
}
