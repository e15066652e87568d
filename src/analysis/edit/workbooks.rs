//! New numbers in a workbook's cells, with new saved results for the formulas that follow from them.

use std::collections::BTreeMap;

use super::{EditedFile, Objections};
use crate::analysis::{Origin, Project};
use crate::diagnostic::Span;
use crate::files;
use crate::front::workbook::{Workbook, is_same};
use crate::syntax;
use crate::syntax::book::{BookFormat, Content, Flaw, Position};

/// Whether a number is typed there, in a cell of a workbook.
pub fn is_typed_number(project: &Project, span: Span) -> bool {
    project.loaded.workbooks.iter().any(|workbook| {
        let cell = workbook.cell_at(span, project.sources());
        let cell = cell.and_then(|cell| Some(&workbook.formulas()?.book.cells[cell]));
        cell.is_some_and(|it| it.formula.is_none() && matches!(it.content, Content::Number(_)))
    })
}

/// Each span is that of a typed number.
pub fn with_numbers(
    project: &Project,
    origin: &Origin,
    numbers: &[(Span, f64)],
) -> Result<Vec<EditedFile>, Objections> {
    let mut files = Vec::new();
    for workbook in &project.loaded.workbooks {
        let cell = |&(span, number)| Some((workbook.cell_at(span, project.sources())?, number));
        let numbers = BTreeMap::from_iter(numbers.iter().filter_map(cell));
        if !numbers.is_empty() {
            let new = saved(workbook, origin, &numbers)
                .map_err(|why| [format!("`{}` cannot be saved: {why}", workbook.name)])?;
            let (path, old) = (workbook.path.clone(), Some(workbook.bytes.clone()));
            files.push(EditedFile { path, old, new, edits: numbers.len() });
        }
    }
    Ok(files)
}

fn saved(
    workbook: &Workbook,
    origin: &Origin,
    numbers: &BTreeMap<usize, f64>,
) -> Result<Vec<u8>, String> {
    let formulas = workbook.formulas().ok_or("its formulas cannot be read")?;
    if formulas.book.format == BookFormat::Xls {
        return Err("it is an `.xls` file; save it as `.xlsx`".into());
    }
    // Excel's and LibreOffice's. The program would later save its own numbers over these.
    let name = files::file_name(&workbook.path);
    for lock in [format!("~${name}"), format!(".~lock.{name}#")] {
        if origin.store.entry(&workbook.path.with_file_name(&lock)).is_ok() {
            return Err(format!(
                "`{lock}` says that a spreadsheet program has it open; close it there"
            ));
        }
    }
    let contents = new_contents(workbook, numbers)?;
    let damaged = |_| "it is not laid out as levelmod expects; open it in a spreadsheet program, and save it anew";
    let bytes = syntax::workbook::with_contents(&workbook.bytes, &formulas.book, &contents)
        .map_err(damaged)?;

    // It is the user's only copy, so all of it is read back.
    let file = syntax::workbook::Workbook::open(bytes.clone());
    let new = file.and_then(|file| file.read_whole()).map_err(damaged)?;
    let contents = BTreeMap::from_iter(contents);
    let is_as_meant = formulas.book.cells.iter().zip(&new.cells).all(|(old, new)| {
        let meant = contents.get(&old.at).unwrap_or(&old.content);
        (old.at, old.formula) == (new.at, new.formula)
            && (is_same(meant, &new.content) || new.content == Content::Missing)
    });
    if is_as_meant && new.cells.len() == formulas.book.cells.len() {
        Ok(bytes)
    } else {
        Err("it would not read back with the new numbers".into())
    }
}

/// The typed numbers, and each result that differs from what is saved.
fn new_contents(
    workbook: &Workbook,
    numbers: &BTreeMap<usize, f64>,
) -> Result<Vec<(Position, Content)>, String> {
    let (changed, values): (Vec<_>, Vec<_>) = numbers.iter().unzip();
    let both = workbook.formulas().zip(workbook.recalculation(&changed, false));
    let (formulas, recalculation) = both.ok_or("its formulas cannot be read")?;
    let (book, results) = (&formulas.book, recalculation.results(&values));
    // Results that are missing must all be filled in, or the rest would pass for real ones.
    let computed = formulas.computed.iter().map(|&cell| (cell, book.cells[cell].content.clone()));
    let mut contents = BTreeMap::from_iter(computed.filter(|(_, it)| *it != Content::Error));
    for &cell in changed.iter().chain(&recalculation.reached) {
        let old = &book.cells[cell].content;
        if let Some(gap) = recalculation.gaps.get(&cell) {
            let flaw = book.formula(gap.cell).and_then(|formula| formula.flaw);
            if flaw == Some(Flaw::BrokenReference) && is_same(old, &Content::Error) {
                continue;
            }
            let name = book.name_of(gap.cell);
            return Err(format!(
                "the result in `{name}` would be out of date, since its formula {}",
                gap.why
            ));
        }
        match results.content(cell).unwrap_or(Content::Error) {
            Content::Error if is_same(old, &Content::Error) => {}
            Content::Error => return Err(format!("`{}` would show an error", book.name_of(cell))),
            new if new != *old => _ = contents.insert(cell, new),
            _ => {}
        }
    }
    Ok(contents.into_iter().map(|(cell, content)| (book.cells[cell].at, content)).collect())
}
