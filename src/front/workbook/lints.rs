//! What `check` notes of a workbook's formulas.

use super::dependencies::Formulas;
use super::lowering::flaw_in_words;
use super::recalculation::CIRCULAR;
use crate::base::{number, words};
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::syntax::book::{Book, Content, Position};

/// How many cells around an odd one must share a formula.
const LEAST_NEIGHBOURS: usize = 4;

pub fn finding(
    formulas: &Formulas,
    cell: usize,
    span: &dyn Fn(usize) -> Span,
) -> Option<Diagnostic> {
    let (book, is_circular) = (&formulas.book, formulas.circular.contains(&cell));
    let flaw = book.formula(cell).and_then(|formula| formula.flaw).map(flaw_in_words);
    if let Some(why) = flaw.or(is_circular.then_some(CIRCULAR)) {
        let note = codes::CELL_REFERENCE.note(span(cell), format_args!("this formula {why}"));
        return Some(note.help("it keeps its saved result, and no change can pass through it"));
    }
    let own = &book.cells[cell];
    if own.formula.is_none() && !matches!(own.content, Content::Number(_)) {
        return None;
    }
    let [down, across] = [(0, 1), (1, 0)].map(|direction| run_around(book, cell, direction));
    // In a table whose rows each have their formula, a cell is like those beside it.
    let is_in_own_run = [(0, 1), (1, 0)].into_iter().any(|(columns, rows)| {
        [-1, 1].iter().any(|side| {
            own.formula.is_some()
                && formula_at(book, own.at, side * columns, side * rows) == own.formula
        })
    });
    let (usual, beside) =
        down.map(|it| (it, "above and below")).or(across.map(|it| (it, "beside")))?;
    if is_in_own_run {
        return None;
    }
    let usual = book.formulas[usual as usize].shown_at(own.at);
    let message = match book.formula(cell) {
        Some(formula) => format!(
            "`={}` differs from the formula {beside} it",
            words::shorten(&formula.shown_at(own.at), 80)
        ),
        None => format!("{} is typed over the formula {beside} it", own.content),
    };
    let help = format!("as its neighbours are, it would be `={}`", words::shorten(&usual, 200));
    Some(codes::ODD_FORMULA.note(span(cell), message).help(help))
}

/// The warning for a formula that gives `result` and was saved with another number, unless
/// spreadsheet programs differ on it.
pub fn stale(book: &Book, cell: usize, result: &Content, span: Span) -> Option<Diagnostic> {
    let (&Content::Number(new), saved @ &Content::Number(old)) =
        (result, &book.cells[cell].content)
    else {
        return None;
    };
    let is_noise = (new - old).abs() <= 1e-6 * new.abs().max(1.0);
    let is_disputed = |cell: usize| match &book.cells[cell].content {
        Content::Bool(_) => true,
        Content::Text(text) => number::parse(text.trim()).is_some(),
        _ => false,
    };
    if is_noise
        || book.formula(cell)?.text.to_uppercase().contains("MROUND")
        || book.read_by(cell).any(|mut run| run.is_empty() || run.any(is_disputed))
    {
        return None;
    }
    let message = format!("this formula gives {result}, but was saved with {saved}");
    let help = "the saved result is what is read; recalculate the workbook, and save it again";
    let warning = codes::STALE_RESULT.warning(span, message).help(help);
    Some(warning.caused_by(format_args!("the results in {:?}", span.file)))
}

/// The formula that the cells on both sides of this one share, in a direction of columns and rows.
fn run_around(book: &Book, cell: usize, (columns, rows): (i32, i32)) -> Option<u32> {
    let (at, own) = (book.cells[cell].at, book.cells[cell].formula);
    let nth = |step: i32| formula_at(book, at, step * columns, step * rows);
    let usual = nth(1).filter(|&usual| Some(usual) != own && nth(-1) == Some(usual))?;
    let length = |side: i32| (1..4).take_while(|&step| nth(side * step) == Some(usual)).count();
    (length(-1) + length(1) >= LEAST_NEIGHBOURS).then_some(usual)
}

fn formula_at(book: &Book, at: Position, columns: i32, rows: i32) -> Option<u32> {
    let (column, row) = (at.column.checked_add_signed(columns)?, at.row.checked_add_signed(rows)?);
    book.cells[book.find(Position { column, row, ..at })?].formula
}
