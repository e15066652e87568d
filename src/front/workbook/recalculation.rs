//! Some cells' formulas as one program, of which only those are trusted that give their saved results.

use std::borrow::Cow;
use std::collections::HashMap;

use super::dependencies::{Formulas, Marked};
use super::lowering::Lowering;
use super::value::Value;
use crate::diagnostic::Report;
use crate::eval::{self, Dice, Instance, Machine, Reg};
use crate::syntax::book::Content;

#[derive(Debug)]
pub struct Recalculation {
    /// The cells that are given other numbers.
    pub changed: Vec<usize>,
    /// The cells that are computed from those.
    pub reached: Vec<usize>,
    /// Those of them that cannot be.
    pub gaps: HashMap<usize, Gap>,
    /// Those that were saved with another result than they give, and read no other such cell.
    /// Each comes with its own result.
    pub stale: Vec<(usize, Content)>,
    pub is_unrounded: bool,
    values: Vec<Option<Value>>,
    /// With the register of each step.
    program: Option<(Instance, Vec<Reg>)>,
}

/// Why a cell cannot be computed.
#[derive(Clone, Debug)]
pub struct Gap {
    /// The cell itself, or one that it reads.
    pub cell: usize,
    /// In words that follow "the formula".
    pub why: Cow<'static, str>,
}

/// What the cells of a recalculation come to.
pub struct Results<'r> {
    values: &'r [Option<Value>],
    steps: Vec<f64>,
}

impl Results<'_> {
    /// `None` for a cell that is not changed or reached.
    pub fn content(&self, cell: usize) -> Option<Content> {
        Some(self.values.get(cell)?.as_ref()?.content(&self.steps))
    }
}

impl Recalculation {
    /// `reached` is in the order of the formulas.
    pub fn new(
        formulas: &Formulas,
        changed: &[usize],
        reached: Vec<usize>,
        is_unrounded: bool,
    ) -> Self {
        let book = &formulas.book;
        let (mut lowering, mut reasons) = (Lowering::new(book), HashMap::new());
        changed.iter().for_each(|&cell| lowering.open(cell));
        for &cell in &reached {
            let is_circular = formulas.circular.contains(&cell);
            let lowered = if is_circular { Err(CIRCULAR.into()) } else { lowering.lower(cell) };
            reasons.extend(lowered.err().map(|why| (cell, why)));
        }
        let Lowering { rules, formulas: exprs, steps, values, .. } = lowering;
        let model = eval::build_model(rules, &mut Report::default());
        let compile = |is_unrounded| eval::compile_steps(&model, &exprs, &steps, is_unrounded).ok();
        let (changed, gaps, program) = (changed.to_vec(), HashMap::new(), compile(false));
        let stale = Vec::new();
        let mut new = Self { changed, reached, gaps, stale, is_unrounded, values, program };

        let (as_saved, mut stale, mut doubted) = (new.results(&[]), Vec::new(), Marked::new(book));
        for &cell in &new.reached {
            let inherits_doubt = doubted.read_by(cell).is_some();
            if inherits_doubt {
                doubted.insert(cell);
            }
            let why = match (as_saved.content(cell), &book.cells[cell].content) {
                (None, _) => "is one of too many to follow".into(),
                (Some(_), Content::Missing) => continue,
                (Some(found), saved) if is_same(&found, saved) => continue,
                (Some(found), saved) => {
                    let why = format!("gives {found} here, but was saved with {saved}");
                    doubted.insert(cell);
                    stale.extend((!inherits_doubt).then_some((cell, found)));
                    why.into()
                }
            };
            reasons.entry(cell).or_insert(why);
        }
        let mut lost = Marked::new(book);
        for &cell in new.reached.iter().filter(|cell| formulas.circular.contains(cell)) {
            lost.insert(cell);
            new.gaps.insert(cell, Gap { cell, why: CIRCULAR.into() });
        }
        for &cell in &new.reached {
            let inherited = lost.read_by(cell).map(|read| new.gaps[&read].clone());
            if let Some(gap) = inherited.or_else(|| Some(Gap { cell, why: reasons.remove(&cell)? }))
            {
                lost.insert(cell);
                new.gaps.insert(cell, gap);
                new.values[cell] = None;
            }
        }
        new.stale = stale;
        if is_unrounded {
            new.program = compile(true);
        }
        new
    }

    /// `numbers` are for the first of the changed cells. The others have their saved ones.
    pub fn results(&self, numbers: &[f64]) -> Results<'_> {
        let Some((instance, regs)) = &self.program else {
            return Results { values: &[], steps: Vec::new() };
        };
        let mut instance = instance.clone();
        instance.arguments[..numbers.len()].copy_from_slice(numbers);
        let mut machine = Machine::new(instance, Dice::default());
        let frame = machine.at(1.0);
        Results { values: &self.values, steps: regs.iter().map(|&reg| frame.get(reg)).collect() }
    }
}

pub const CIRCULAR: &str = "is part of a circular reference";

/// Programs differ in their last digits, and some save only 15. An `.ods` file has an error as a text.
pub fn is_same(a: &Content, b: &Content) -> bool {
    let is_error = |it: &Content| match it {
        Content::Text(text) => text.starts_with("Err:") || text.starts_with('#') && text.len() > 3,
        other => *other == Content::Error,
    };
    match a.number().zip(b.number()) {
        Some((a, b)) => (a - b).abs() <= 1e-9 * a.abs().max(b.abs()) + 1e-12,
        None => {
            a == b || (*a == Content::Error || *b == Content::Error) && is_error(a) && is_error(b)
        }
    }
}

/// Gives a result to each formula that was saved without one, if it can be computed.
pub fn compute_missing(formulas: &mut Formulas) {
    let is_missing = |&cell: &usize| formulas.book.cells[cell].content == Content::Missing;
    let missing = Vec::from_iter(formulas.order.iter().copied().filter(is_missing));
    if missing.is_empty() {
        return;
    }
    let recalculation = Recalculation::new(formulas, &[], missing, false);
    let results = recalculation.results(&[]);
    for &cell in &recalculation.reached {
        if let Some(content) = results.content(cell) {
            formulas.book.cells[cell].content = content;
            formulas.computed.push(cell);
        }
    }
}
