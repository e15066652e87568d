//! Loops over a register's lanes, written so that the compiler vectorizes each operation's own.

use std::cell::RefCell;

use crate::base::number;
use crate::eval::program::{Binary, Unary, is_near_a_half, select};

pub const MOST_LANES: usize = 128;

/// An operand: one value for every lane, or one for each.
#[derive(Clone, Copy)]
pub enum Lanes<'a> {
    Same(f64),
    Each(&'a [f64]),
}

impl Lanes<'_> {
    /// For an operation whose result is uniform just where this operand is.
    pub fn as_slice(&self) -> &[f64] {
        match self {
            Self::Same(value) => std::slice::from_ref(value),
            Self::Each(values) => values,
        }
    }

    /// A member's word has a lane for each level, but is mostly the same in all.
    pub fn uniform_if_alike(self) -> Self {
        let first = self.get(0);
        if self.all(|value| value == first) { Self::Same(first) } else { self }
    }

    #[inline(always)]
    pub fn all(self, test: impl Fn(f64) -> bool) -> bool {
        number::all(self.as_slice(), test)
    }

    #[inline(always)]
    pub fn get(self, lane: usize) -> f64 {
        match self {
            Self::Same(value) => value,
            Self::Each(values) => values[lane],
        }
    }
}

#[inline(always)]
pub fn map(out: &mut [f64], x: Lanes, operation: impl Fn(f64) -> f64) {
    match x {
        Lanes::Same(x) => out.fill(operation(x)),
        Lanes::Each(xs) => out.iter_mut().zip(xs).for_each(|(out, &x)| *out = operation(x)),
    }
}

#[inline(always)]
pub fn zip(out: &mut [f64], a: Lanes, b: Lanes, operation: impl Fn(f64, f64) -> f64) {
    match (a, b) {
        (Lanes::Same(a), b) => map(out, b, |b| operation(a, b)),
        (a, Lanes::Same(b)) => map(out, a, |a| operation(a, b)),
        (Lanes::Each(a), Lanes::Each(b)) => {
            out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = operation(a, b));
        }
    }
}

/// Matches on the operation outside the loop, so that each listed one gets a loop of its own.
macro_rules! specialize {
    ($op:ident: $kind:ident::{$($variant:ident),*}, $run:ident $operands:tt, $values:tt) => {
        match $op {
            $($kind::$variant => specialize!(@run $kind::$variant, $run $operands, $values),)*
            _ => specialize!(@run $op, $run $operands, $values),
        }
    };
    (@run $op:expr, $run:ident($($operand:ident),*), ($($value:ident),*)) => {
        $run($($operand,)* #[inline(always)] |$($value),*| $op.apply($($value),*))
    };
}

pub fn unary(op: Unary, x: Lanes, out: &mut [f64]) {
    if let (Unary::Round15, Lanes::Each(xs)) = (op, x) {
        out.copy_from_slice(xs);
        return number::round15_all(out);
    }
    // It changes few values, and the test for that is much quicker than the change.
    if let (Unary::Round15NearHalf, Lanes::Each(xs)) = (op, x)
        && number::all(xs, |x| number::is_whole(x) | !is_near_a_half(x))
    {
        return out.copy_from_slice(xs);
    }
    specialize!(op: Unary::{Negate, Floor, Ceil, Round, Round15NearHalf, Single}, map(out, x), (x));
}

pub fn binary(op: Binary, a: Lanes, b: Lanes, out: &mut [f64]) {
    // The power function gives just this for a square, but takes several times as long.
    if let (Binary::Power, Lanes::Same(2.0)) = (op, b) {
        return map(out, a, |a| a * a);
    }
    // No digits cancel in a sum of numbers that are not negative.
    let is_plain_sum = op == Binary::AddDecimal && a.all(|a| a >= 0.0) && b.all(|b| b >= 0.0);
    let op = if is_plain_sum { Binary::Add } else { op };
    specialize!(
        op: Binary::{Add, Subtract, AddDecimal, SubtractDecimal, Multiply, Divide, Power, Min, Max, Less, LessOrEqual},
        zip(out, a, b),
        (a, b)
    );
}

pub fn choose(condition: Lanes, then: Lanes, otherwise: Lanes, out: &mut [f64]) {
    match otherwise {
        Lanes::Same(otherwise) => {
            zip(out, condition, then, |condition, then| select(condition, then, otherwise))
        }
        Lanes::Each(otherwise) => {
            for (lane, (out, &otherwise)) in out.iter_mut().zip(otherwise).enumerate() {
                *out = select(condition.get(lane), then.get(lane), otherwise);
            }
        }
    }
}

/// How many columns of powers are kept. Few entities need more, counting each batch of levels.
const KEPT_COLUMNS: usize = 8;

/// A shorter column is not worth pushing another out.
const FEWEST_LANES: usize = 4;

#[derive(Clone, Copy)]
struct Column {
    /// The bits of the operand that is the same in every lane, and whether that is the base.
    same: (u64, bool),
    lanes: usize,
    others: [f64; MOST_LANES],
    powers: [f64; MOST_LANES],
}

/// It has a fixed size, since a look-up must not allocate.
struct Kept {
    columns: [Column; KEPT_COLUMNS],
    oldest: usize,
}

thread_local! {
    static KEPT: RefCell<Kept> = const {
        let empty = Column { same: (0, false), lanes: 0, others: [0.0; MOST_LANES], powers: [0.0; MOST_LANES] };
        RefCell::new(Kept { columns: [empty; KEPT_COLUMNS], oldest: 0 })
    };
}

/// A power takes as long as dozens of other operations, and most, such as `level ^ 1.7` and
/// `growth ^ (level - 1)`, are the same for every entity of a family. So their columns are kept.
pub fn powers(base: Lanes, exponent: Lanes, out: &mut [f64]) {
    let compute = |out: &mut [f64]| binary(Binary::Power, base, exponent, out);
    let (same, others) = match (base, exponent) {
        _ if out.len() < FEWEST_LANES => return compute(out),
        (Lanes::Same(base), Lanes::Each(exponents)) => ((base.to_bits(), true), exponents),
        (Lanes::Each(bases), Lanes::Same(exponent)) => ((exponent.to_bits(), false), bases),
        _ => return compute(out),
    };
    let lanes = out.len();
    let is_it = |column: &&Column| {
        (column.same, column.lanes) == (same, lanes)
            && column.others.iter().zip(others).all(|(a, b)| a.to_bits() == b.to_bits())
    };
    KEPT.with_borrow_mut(|Kept { columns, oldest }| {
        if let Some(column) = columns.iter().find(is_it) {
            return out.copy_from_slice(&column.powers[..lanes]);
        }
        compute(out);
        let column = &mut columns[*oldest];
        (column.same, column.lanes) = (same, lanes);
        column.others[..lanes].copy_from_slice(others);
        column.powers[..lanes].copy_from_slice(out);
        *oldest = (*oldest + 1) % KEPT_COLUMNS;
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kept_column_serves_only_the_same_operands() {
        let (levels, later) = ([1.0, 2.0, 3.0, 4.0, 5.0], [1.0, 2.0, 3.0, 4.0, 6.0]);
        let cases: [(Lanes, Lanes, &[f64]); 5] = [
            (Lanes::Each(&levels), Lanes::Same(3.0), &[1.0, 8.0, 27.0, 64.0, 125.0]),
            (Lanes::Same(3.0), Lanes::Each(&levels), &[3.0, 9.0, 27.0, 81.0, 243.0]),
            (Lanes::Each(&later), Lanes::Same(3.0), &[1.0, 8.0, 27.0, 64.0, 216.0]),
            (Lanes::Each(&levels[..4]), Lanes::Same(3.0), &[1.0, 8.0, 27.0, 64.0]),
            (Lanes::Each(&levels), Lanes::Same(4.0), &[1.0, 16.0, 81.0, 256.0, 625.0]),
        ];
        for (base, exponent, expected) in cases.iter().chain(&cases) {
            let mut out = vec![0.0; expected.len()];
            powers(*base, *exponent, &mut out);
            assert_eq!(out, *expected);
        }
    }
}
