//! Puts new numbers where the old ones are written, and changes no other byte.
//!
//! The edited files are read back, so no spelling of a number is taken on trust.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::spelling::{self, Doubts};
use super::{Objections, Proposal, placing, workbooks};
use crate::analysis::diff::{Cause, edits};
use crate::analysis::finding::MOST_LINES;
use crate::analysis::{Location, Origin, Project, places};
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::emit::document;
use crate::eval::{self, GivenKind, Number, Target, Written};

pub struct NewNumber<'a> {
    pub target: &'a Target,
    pub value: f64,
}

/// The project with all these numbers written into it. If one cannot be, the objections tell
/// a person what to change. `origin` is where the project came from.
pub fn with_numbers(
    project: &Project,
    numbers: &[NewNumber],
    origin: &Origin,
) -> Result<Proposal, Objections> {
    let (mut objections, mut in_place, mut patched, mut added) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut in_cells = Vec::new();
    for number in numbers {
        objections.extend(advice_on_inherited(project, number));
        for written in &number.target.written {
            if let Some(key) = placing::left_out_key(project, written) {
                added.extend(placing::with_key(project, key, number.value));
            } else if has_digits(project, written) && placing::needs_patch(project, written.span) {
                patched.push((written.span, number.value));
            } else if written.number.is_some() && workbooks::is_typed_number(project, written.span)
            {
                in_cells.push((written.span, number.value));
            } else if can_edit(project, written) {
                in_place.push((written, number.value));
            } else {
                objections.push(advice(project, number, written));
            }
        }
    }
    if !objections.is_empty() {
        return Err(objections);
    }
    let (in_patches, mut files) = placing::patches(project, origin, &patched)?;
    files.extend(workbooks::with_numbers(project, origin, &in_cells)?);
    // A workbook has been read back already, and its formulas have moved other numbers.
    let in_workbooks = in_cells.iter().map(|(span, _)| &*project.sources()[span.file].name);
    let workbooks = HashSet::from_iter(in_workbooks);
    let respellings = |&doubts: &Doubts| {
        let edit = |&(written, value)| spelling::respelt(written, value, project.sources(), doubts);
        in_place.iter().map(edit).collect::<Option<Vec<_>>>()
    };
    for edits in Doubts::ALL.iter().filter_map(respellings).unique() {
        let edits = [edits, added.clone(), in_patches.clone()].concat();
        let proposal = Proposal::with_files(project, origin, edits, files.clone())?;
        let reads_back = reads_back(project, numbers, &proposal.project, &workbooks);
        let others = other_changes([project, &proposal.project], numbers, reads_back, &workbooks);
        if others.is_empty() && reads_back {
            return Ok(proposal);
        }
        if objections.is_empty() {
            objections = others;
        }
    }
    if objections.is_empty() {
        let names = words::list(numbers.iter().map(|number| number.target));
        objections.push(format!("no spelling of the new {names} is read back as that number"));
    }
    Err(objections)
}

/// Adds to the target the other definitions that are read from its very digits, as from a cell
/// that is merged over several rows. An edit of the file would change those too.
pub fn with_twins(project: &Project, mut target: Target) -> Target {
    let digits = |written: &Written| Some((written.span, written.number?.to_bits()));
    let own = target.written.iter().filter(|written| has_digits(project, written));
    let own: HashSet<_> = own.filter_map(digits).collect();
    let known: HashSet<_> = target.written.iter().map(|written| written.place).collect();
    let is_twin =
        |it: &Written| digits(it).is_some_and(|it| own.contains(&it)) && !known.contains(&it.place);
    target
        .written
        .extend(eval::numbers_where(project.model(), is_twin).iter().map(|it| it.written));
    target
}

fn has_digits(project: &Project, written: &Written) -> bool {
    places::has_digits(project.sources(), written)
}

/// Whether it is a number or a formula in a file, and no default.
pub fn is_written(project: &Project, written: &Written) -> bool {
    has_digits(project, written)
        || written.number.is_none() && project.sources().get(written.span.file).is_some()
}

fn can_edit(project: &Project, written: &Written) -> bool {
    let source = project.sources().get(written.span.file);
    source.is_some_and(|source| source.path.is_some()) && has_digits(project, written)
}

/// Whether the edited project has the new numbers, and all the others as they were. Their order
/// does not count, since a curve sorts its points. Nor do the files that are set `apart`.
fn reads_back(
    project: &Project,
    numbers: &[NewNumber],
    edited: &Project,
    apart: &HashSet<&str>,
) -> bool {
    let counts = |project: &Project, written: &Written| {
        project.sources().get(written.span.file).is_none_or(|it| !apart.contains(&*it.name))
    };
    let (mut values, mut expected, mut found) = (HashMap::new(), Vec::new(), Vec::new());
    for NewNumber { target, value } in numbers {
        let written = target.written.iter().filter(|written| counts(project, written));
        values.extend(written.map(|written| (written.place, *value)));
    }
    let mut add = |project: &Project, all: &mut Vec<_>| {
        eval::each_number(project.model(), |Number { written, part_of }| {
            // A key that is added takes the place of its default, which may be a draw.
            if has_digits(project, &written) && counts(project, &written) {
                let value = values.remove(&written.place).or(written.number).unwrap_or_default();
                all.push((written.holder, part_of.len(), as_held(&written, value)));
            }
        });
    };
    add(project, &mut expected);
    add(edited, &mut found);
    let mut missing = found.into_iter().counts();
    let is_found =
        |number| missing.get_mut(number).filter(|it| **it > 0).map(|it| *it -= 1).is_some();
    expected.iter().all(is_found) && {
        let added = missing.into_iter().flat_map(|((.., bits), count)| vec![bits; count]);
        added.sorted().eq(values.into_values().map(|it| (it + 0.0).to_bits()).sorted())
    }
}

/// Starbound's grids are in single precision.
fn as_held(written: &Written, value: f64) -> u64 {
    let is_in_table = written.is_part && written.holder.is_none();
    (if is_in_table { f64::from(value as f32) } else { value } + 0.0).to_bits()
}

/// What else differs in the edited project. One cell can decide how all others are read, as
/// without `12,5` a `1,250` is a thousand; and a patch can test the old number.
/// Where the edit `reads_back`, no other number that is computed with has changed.
fn other_changes(
    [project, edited]: [&Project; 2],
    numbers: &[NewNumber],
    reads_back: bool,
    apart: &HashSet<&str>,
) -> Objections {
    let line = |location: &Location| (location.file.clone(), location.line);
    let mut intended = Vec::new();
    for NewNumber { target, value } in numbers {
        for Written { span, number, .. } in &target.written {
            let digits = [*number, Some(*value)]
                .map(|it| it.map(|it| Shortest(it.abs()).to_string()).unwrap_or_default());
            intended.push((Location::of(*span, project.sources()).map(|it| line(&it)), digits));
        }
    }
    // A game's number may also stand in a formula that its front end has made up.
    let is_intended = |Cause { old, new, location, kind, .. }: &Cause| {
        if reads_back && ["curve", "grid"].contains(kind) || apart.contains(&*location.file) {
            return true;
        }
        let (Some(old), Some(new)) = (old, new) else { return false };
        intended.iter().any(|(at, [from, to])| {
            (reads_back || *at == Some(line(location)) || number::parse(new).is_none())
                && old.contains(from)
                && new.contains(to)
        })
    };
    let [old, new] = document::of_versions([project.model(), edited.model()]);
    let others =
        edits::between([&old, &new], [project, edited]).into_iter().filter(|it| !is_intended(it));
    let objection = |Cause { name, path, old, new, location, .. }| {
        let what = [name].into_iter().chain(path).join(" › ");
        let [old, new] = [old, new].map(|it: Option<String>| it.unwrap_or("nothing".into()));
        format!("the edit would also change `{what}` from {old} to {new}, at {location}")
    };
    others.take(MOST_LINES).map(objection).collect()
}

fn advice(project: &Project, NewNumber { target, value }: &NewNumber, written: &Written) -> String {
    let value = Shortest(*value);
    let Some(location) = Location::of(written.span, project.sources()) else {
        return format!("`{target}` is a default that no file has, so give it as {value} by hand");
    };
    let what = match written {
        _ if project.is_computed(written.span) => {
            return format!(
                "`{target}` is the result of the formula at {location}; change what that reads, until it gives {value}"
            );
        }
        _ if project.loaded.last_mod.as_ref().is_some_and(|it| it.folder.is_none())
            && has_digits(project, written) =>
        {
            return format!(
                "`{target}` is in a pak, at {location}; to save it as a patch, name your own mod's folder last"
            );
        }
        _ if has_digits(project, written) => "the number",
        _ if project.sources().cell(written.span).is_some() && !written.is_by_level => "the cell",
        Written { number: Some(_), .. } => "the default, beside what is",
        Written { is_by_level: true, .. } => "the value of every level, starting",
        _ => "the formula",
    };
    format!("for `{target}`, put {value} in place of {what} at {location}")
}

/// Changing what the owner inherits would change others too.
fn advice_on_inherited(
    project: &Project,
    NewNumber { target, value }: &NewNumber,
) -> Option<String> {
    let location = Location::of(target.inherited?.span, project.sources())
        .map(|location| format!(" from {location}"));
    let (owner, name) = (target.given.owner.as_ref()?, &target.given.name);
    let kind = if target.given.kind == GivenKind::Stat { "stat" } else { "input" };
    Some(format!(
        "give `{owner}` its own {kind} `{name}` of {}; it now takes one{}",
        Shortest(*value),
        location.unwrap_or_default()
    ))
}
