//! What a cell holds: a number, a percentage, a check box or a formula.

use std::ops::Range;

use crate::base::number;
use crate::diagnostic::Span;
use indexmap::IndexSet;

use super::decimal::{self, Decimal, no_number};
use super::literals;
use crate::base::words;
use crate::diagnostic::cells::Cell;
use crate::diagnostic::{Diagnostic, codes};
use crate::front::formula;
use crate::ir::{Callee, Expr, ExprKind};

type Read<T> = Result<T, Box<Diagnostic>>;

/// Whether the cell is a number or a check box, or was surely meant as one and has failed.
pub fn is_value(cell: &Cell) -> bool {
    decimal::is_number(cell) || literals::check_box(cell).is_some() || literals::has_failed(cell)
}

/// Whether the cell is a formula that no description would be: `5 * 2`, but not `0-99` or `int(11)`.
pub fn is_arithmetic(cell: &Cell) -> bool {
    let text = &*cell.text;
    let is_builtin_call = |part: &Expr| matches!(part.kind, ExprKind::Call(Callee::Builtin(_), _));
    text.contains(|it: char| it.is_ascii_digit())
        && formula::parse(text, &|_| cell.span).is_ok_and(|formula| {
            text.contains(['*', '+', '^'])
                || formula
                    .find(&|it| is_builtin_call(it) || matches!(it.kind, ExprKind::Level))
                    .is_some()
        })
}

/// Whether the cell starts with a letter, and is neither a check box nor a formula of these `names`.
pub fn is_word(cell: &Cell, names: &IndexSet<String>) -> bool {
    let is_formula = |formula: Expr| !is_stray_word(&formula, names);
    cell.text.starts_with(char::is_alphabetic)
        && !is_value(cell)
        && !formula::parse(&cell.text, &|_| cell.span).is_ok_and(is_formula)
}

/// A person finds a cell by its address, so only a formula's numbers, which can be changed one by
/// one, have spans of their own. That needs a cell whose text is its bytes, with or without quotes.
fn span_in(cell: &Cell, part: Range<usize>) -> Span {
    let is_number = cell.text.get(part.clone()).and_then(number::parse).is_some();
    let start = match cell.span.range().len().checked_sub(cell.text.len()) {
        Some(quotes @ (0 | 2)) if is_number => cell.span.range().start + quotes / 2,
        _ => return cell.span,
    };
    cell.span.file.span(start + part.start..start + part.end)
}

/// The error for a cell that can give neither a number nor a name.
pub fn fault(cell: &Cell) -> Option<Diagnostic> {
    match cell.kind.fault() {
        Some((message, help)) => Some(codes::BAD_CELL.error(cell.span, message).help(help)),
        None if literals::has_failed(cell) => {
            let shown = words::shorten(&cell.text, 40);
            let message = format!("this cell shows the spreadsheet's error `{shown}`");
            Some(codes::BAD_CELL.error(cell.span, message).help("mend its formula there"))
        }
        None => None,
    }
}

/// For a cell that may hold no formula.
pub fn number(cell: &Cell, decimal: Decimal) -> Read<f64> {
    let help = "correct the cell; if the row is a note or a total, delete it";
    number_if_any(cell, decimal)?.ok_or_else(|| no_number(cell).help(help).into())
}

/// `names` are all that anything has, which tells a formula from a stray word.
pub fn formula(cell: &Cell, decimal: Decimal, names: &IndexSet<String>) -> Read<Expr> {
    if let Some(number) = number_if_any(cell, decimal)? {
        return Ok(Expr::number(number, cell.span));
    }
    let text = &*cell.text;
    let shown = words::shorten(text, 40);
    if are_joined_numbers(text) {
        let help = "write one number; a range to draw from is `random(76, 90)`, and arithmetic goes in parentheses";
        let message =
            format!("`{shown}` may be a range or a date, so it is not taken for a formula");
        return Err(codes::BAD_CELL.error(cell.span, message).help(help).into());
    }
    match formula::parse(text, &|part| span_in(cell, part)) {
        Ok(formula) if !is_stray_word(&formula, names) => return Ok(formula),
        Err(mut errors)
            if text.contains(['=', '(', '*', '^', '+']) && text.contains(char::is_alphanumeric) =>
        {
            // A fix would replace the whole cell.
            errors[0].fix = None;
            return Err(errors.swap_remove(0).into());
        }
        _ => {}
    }
    let help = match words::nearest(text, names.iter().map(String::as_str)).filter(|_| text.len() > 3) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "correct it; `blank` lists texts that count as empty, and `skip` passes over rows of descriptions".into(),
    };
    let message = format!("`{shown}` is neither a number nor a formula");
    Err(codes::BAD_CELL.error(cell.span, message).help(help).into())
}

fn number_if_any(cell: &Cell, decimal: Decimal) -> Read<Option<f64>> {
    if let Some(error) = fault(cell) {
        return Err(error.into());
    }
    match literals::check_box(cell) {
        Some(is_ticked) => Ok(Some(is_ticked.into())),
        None => decimal.read(cell),
    }
}

/// As `76 - 90`, `5%-10%` or `3/4/2024`.
fn are_joined_numbers(text: &str) -> bool {
    const JOINTS: [char; 4] = ['-', '/', '–', '~'];
    text.split(JOINTS).filter(|part| part.contains(|it: char| it.is_ascii_digit())).count() > 1
        && text.chars().all(|it| {
            it.is_ascii_digit() || it.is_whitespace() || JOINTS.contains(&it) || ".,%".contains(it)
        })
}

/// Whether it reads only names that nothing has, as `tbd` and `n/a` do.
fn is_stray_word(formula: &Expr, names: &IndexSet<String>) -> bool {
    let is_meaningful = |part: &Expr| match &part.kind {
        ExprKind::Name(name) => names.contains(&**name),
        ExprKind::Level | ExprKind::Call(..) => true,
        _ => false,
    };
    formula.find(&|part| part.as_name().is_some()).is_some()
        && formula.find(&is_meaningful).is_none()
}
