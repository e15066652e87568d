//! Passes a change through a workbook's own formulas.
//!
//! The rules hold the formulas' saved results as plain numbers. Those that a change reaches become
//! its followers, and so take the values that the workbook would give them.

mod constants;
mod reading;
mod working;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub use constants::{Constant, constant_at, constants_behind, places_behind};
use reading::{Reading, Use};
pub use working::Teller;

use super::Project;
use crate::base::number;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::{self, Changes, Followed, Place};
use crate::front::workbook::{Formulas, Gap, Recalculation, Workbook, is_same};
use crate::syntax::book::Content;

type Outcome<T> = Result<T, Box<Diagnostic>>;

/// What is wanted of the cells that a change reaches.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// Texts are shown, and not only those that formulas read.
    pub texts: bool,
    /// Just these numbers, and without the formulas' rounding.
    pub unrounded: Option<&'a HashSet<Place>>,
}

/// Gives the changes their followers. It fails if the rules read a cell that a change reaches, and
/// that cannot be computed. For the settings' present values, [`Changes::fault`] tells.
pub fn follow(project: &Project, changes: &mut Changes, wanted: Wanted) -> Outcome<()> {
    let (mut places, mut passages) = (Vec::new(), Vec::new());
    for workbook in &project.loaded.workbooks {
        let Some(change) = Change::new(project, workbook, changes, wanted)? else { continue };
        passages.extend(change.passage(wanted, &mut places)?);
    }
    if !passages.is_empty() {
        changes.follow(&places, move |changes| -> Followed {
            let mut values = Vec::new();
            passages.iter().try_for_each(|it| it.add_values(changes, &mut values))?;
            Ok(values)
        });
    }
    Ok(())
}

/// What some settings change in one workbook.
struct Change<'p> {
    reading: Reading<'p>,
    recalculation: Arc<Recalculation>,
    /// For each changed cell.
    settings: Vec<usize>,
}

impl<'p> Change<'p> {
    /// `None` if no setting is for one of its cells.
    fn new(
        project: &'p Project,
        workbook: &'p Workbook,
        changes: &Changes,
        wanted: Wanted,
    ) -> Outcome<Option<Self>> {
        let set = spans_set(project, workbook, changes);
        let Some(&(first, _)) = set.first() else { return Ok(None) };
        let Some(reading) = Reading::new(project, workbook) else {
            let message = format!(
                "the formulas of `{}` cannot be read, and may need this cell",
                workbook.name
            );
            return Err(codes::SHEET
                .error(first, message)
                .help("make the change in the workbook")
                .into());
        };
        let cell = |&(span, setting)| Some((workbook.cell_at(span, project.sources())?, setting));
        let settings = BTreeMap::from_iter(set.iter().filter_map(cell));
        let (changed, settings): (Vec<_>, _) = settings.into_iter().unzip();
        let recalculation = workbook.recalculation(&changed, wanted.unrounded.is_some());
        Ok(recalculation.map(|recalculation| Self { reading, recalculation, settings }))
    }

    /// Adds the followers to `places`. `None` if it reaches nothing that the rules have read.
    fn passage(self, wanted: Wanted, places: &mut Vec<(Place, bool)>) -> Outcome<Option<Passage>> {
        let Self { reading, recalculation, settings } = self;
        let (formulas, mut cells) = (reading.formulas.clone(), Vec::new());
        let texts = reading.texts_needed(wanted.texts);
        for &cell in &recalculation.reached {
            let (role, span) = match reading.numbers_at(cell) {
                [] if wanted.unrounded.is_some() => continue,
                [] if texts.contains(&cell) => (Use::Key, reading.span(cell)),
                [] => match reading.use_of(cell) {
                    Some(role) => (role, reading.span(cell)),
                    None => continue,
                },
                numbers => {
                    let is_wanted = |it: &&(usize, eval::Written)| {
                        wanted.unrounded.is_none_or(|only| only.contains(&it.1.place))
                    };
                    let before = places.len();
                    places.extend(
                        numbers.iter().filter(is_wanted).map(|(_, it)| (it.place, it.is_part)),
                    );
                    if places.len() == before {
                        continue;
                    }
                    (Use::Numbers(places.len() - before), numbers[0].1.span)
                }
            };
            if let Some(gap) = recalculation.gaps.get(&cell) {
                return Err(out_of_reach(&reading, &recalculation, cell, gap).into());
            }
            cells.push((cell, role, span));
        }
        Ok((!cells.is_empty()).then_some(Passage { formulas, recalculation, settings, cells }))
    }
}

/// The way from some settings to the cells of one workbook that the rules have read.
struct Passage {
    formulas: Arc<Formulas>,
    recalculation: Arc<Recalculation>,
    settings: Vec<usize>,
    cells: Vec<(usize, Use, Span)>,
}

impl Passage {
    fn add_values(&self, changes: &Changes, values: &mut Vec<f64>) -> Outcome<()> {
        let numbers = Vec::from_iter(self.settings.iter().map(|&it| changes.value_of(it)));
        let (book, results) = (&self.formulas.book, self.recalculation.results(&numbers));
        for &(cell, role, span) in &self.cells {
            let (old, new) =
                (&book.cells[cell].content, results.content(cell).unwrap_or(Content::Error));
            let help = match (role, new.number()) {
                (Use::Numbers(count), Some(number)) => {
                    values.extend(std::iter::repeat_n(number::round15(number), count));
                    continue;
                }
                (Use::Numbers(_), None) => "the rules need a number there; try another value",
                (Use::Key, _) if !is_same(old, &new) => {
                    "it is read as a name, a level, a heading or a text, and those cannot follow; make the change in the workbook"
                }
                (Use::Blank, Some(_)) => {
                    "a number cannot come into being; make the change in the workbook"
                }
                _ => continue,
            };
            let message =
                format!("with that change, `{}` would go from {old} to {new}", book.name_of(cell));
            return Err(codes::BAD_CELL.error(span, message).help(help).into());
        }
        Ok(())
    }
}

/// The workbook's cells that have a setting, with that.
fn spans_set(project: &Project, workbook: &Workbook, changes: &Changes) -> Vec<(Span, usize)> {
    let (model, sources, mut set) = (project.model(), project.sources(), Vec::new());
    if changes.is_empty() || !workbook.may_have_formulas(sources) {
        return set;
    }
    for place in changes.places() {
        if let Place::Cell(file, at) = place
            && let Some(sheet) = sources.sheet(file).filter(|_| workbook.tabs.contains(&file))
        {
            set.extend(
                changes.setting_of(place).map(|it| (sheet.row(at.row).cell(at.column).span, it)),
            );
        }
    }
    // A setting for a whole list is one for each of its cells.
    let mut wholes = HashMap::new();
    for (name, _, written) in eval::all_written(model) {
        let setting = changes.setting_of(written.place).or_else(|| changes.base(name));
        wholes.extend(setting.map(|setting| ((written.holder, name), setting)));
    }
    eval::each_number(model, |eval::Number { written, part_of }| {
        if workbook.tabs.contains(&written.span.file) {
            let of_whole = || wholes.get(&(written.holder, part_of)).copied();
            set.extend(
                changes.setting_of(written.place).or_else(of_whole).map(|it| (written.span, it)),
            );
        }
    });
    set
}

fn out_of_reach(
    reading: &Reading,
    recalculation: &Recalculation,
    cell: usize,
    gap: &Gap,
) -> Diagnostic {
    let book = &reading.formulas.book;
    let changed = Vec::from_iter(recalculation.changed.iter().map(|&cell| book.name_of(cell)));
    let mut message = format!(
        "{} cannot be changed from here, since the formula in `{}` {}",
        crate::base::words::few(&changed),
        book.name_of(gap.cell),
        gap.why
    );
    if cell != gap.cell {
        message += &format!(", and `{}` needs it", book.name_of(cell));
    }
    let help = "make the change in the workbook, or write that formula in another way";
    codes::SHEET.error(reading.span(gap.cell), message).help(help)
}
