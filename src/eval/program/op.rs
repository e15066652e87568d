//! The operations that programs are made of.
//!
//! None of them fails. A fault is a NaN, which every operation passes on and only
//! [`Op::Select`] and [`Op::Choice`] can drop. So both branches of an `if` may be computed, and only one counts.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::interval::Interval;
use crate::base::number;
use crate::diagnostic::Span;
use crate::eval::random::Draw;
use crate::ir::{Curve, Grid, LevelRange, LevelSet, Lookup, Numbers};

/// The result of an instruction, named by that instruction's index in its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub(in crate::eval) u32);

impl Reg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Constant(f64),
    /// One of the [arguments](super::Instance::arguments): an input, or a base that is given.
    Parameter(usize),
    /// The id of one of the instance's [words](super::Instance::words).
    Word(usize),
    /// The level of the row.
    Level,
    /// The level of an effect that is given as `NAME@LEVEL`.
    PinnedLevel(f64),
    /// A stat at a level at which it has no value.
    Absent,
    Unary(Unary, Reg),
    Binary(Binary, [Reg; 2]),
    Math(&'static Math, Reg),
    /// A condition, the value if it is not 0, and the value if it is.
    Select([Reg; 3]),
    /// An index from 0, and the values that it chooses among.
    Choice(Box<[Reg]>),
    /// 1 if the range covers the level, else 0.
    Within(LevelRange, Reg),
    /// How many levels of the range have been reached.
    Count(LevelRange, Reg),
    Table(Arc<ValueTable>, Reg),
    Curve(Arc<Open<Curve>>, Reg),
    Grid(Arc<Open<Grid>>, [Reg; 2]),
    Lookup(Arc<Open<Lookup>>, Reg),
    /// Its operands are the ends of its range and, if it is drawn anew at each level, the level.
    Draw(Draw, [Reg; 3]),
    /// One member of a group of draws that sum to 0.
    ZeroSum {
        group: usize,
        member: usize,
        ends: [Reg; 2],
    },
    /// The operand at the level before. Alone among operands, it may come later in the program.
    Previous(Reg),
    /// The sum of the operand over the levels so far.
    Sum(Reg),
    Product(Reg),
    /// Another entity's stat, at a level.
    Read(Foreign, Reg),
    /// One of the [groups](super::Instance::groups), at a level. A link is a group of one.
    Group(Foreign, Reg),
    /// One of the stats that are read of a role, at the role's level.
    Member {
        role: usize,
        read: usize,
        level: Reg,
    },
    /// One of the facts that are asked of a role's member.
    Fact {
        role: usize,
        fact: usize,
    },
}

impl Op {
    /// The indexes of the parameters that it reads.
    pub fn parameters(&self) -> Range<usize> {
        match self {
            &Self::Parameter(index) => index..index + 1,
            Self::Table(table, _) => {
                table.first_parameter.map_or(0..0, |it| it..it + table.values.len())
            }
            Self::Curve(curve, _) => curve.parameters.clone(),
            Self::Grid(grid, _) => grid.parameters.clone(),
            Self::Lookup(lookup, _) => lookup.parameters.clone(),
            _ => 0..0,
        }
    }

    pub fn operands(&self) -> &[Reg] {
        match self {
            Self::Constant(_)
            | Self::Parameter(_)
            | Self::Word(_)
            | Self::Level
            | Self::PinnedLevel(_)
            | Self::Fact { .. }
            | Self::Absent => &[],
            Self::Unary(_, operand)
            | Self::Math(_, operand)
            | Self::Within(_, operand)
            | Self::Count(_, operand)
            | Self::Table(_, operand)
            | Self::Curve(_, operand)
            | Self::Lookup(_, operand)
            | Self::Previous(operand)
            | Self::Sum(operand)
            | Self::Product(operand)
            | Self::Group(_, operand)
            | Self::Member { level: operand, .. }
            | Self::Read(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands)
            | Self::Grid(_, operands)
            | Self::ZeroSum { ends: operands, .. } => operands,
            Self::Choice(operands) => operands,
            Self::Draw(draw, operands) if !draw.is_per_level => &operands[..2],
            Self::Select(operands) | Self::Draw(_, operands) => operands,
        }
    }

    /// Whether it needs the levels before its own.
    pub fn has_memory(&self) -> bool {
        matches!(self, Self::Previous(_) | Self::Sum(_) | Self::Product(_))
    }

    /// Whether it depends on the seed, whatever its operands are.
    pub fn is_draw(&self) -> bool {
        match self {
            Self::Draw(..) | Self::ZeroSum { .. } => true,
            Self::Read(foreign, _) | Self::Group(foreign, _) => foreign.has_draws,
            _ => false,
        }
    }

    /// Whether it differs from one combination of a matchup to the next.
    pub fn reads_member(&self) -> bool {
        matches!(self, Self::Member { .. } | Self::Fact { .. })
    }
}

/// A function of one number.
#[derive(Debug)]
pub struct Math {
    /// Replaces each number with its value, or with NaN where it has none.
    pub apply: fn(&mut [f64]),
    /// Its bounds over an interval.
    pub bounds: fn(&Math, Interval) -> Interval,
    /// What a number has none of, if it is outside the function's domain.
    pub result: &'static str,
    /// The same in a [listing](crate::eval::listing), with `{}` for the number.
    pub listed: &'static str,
}

impl Math {
    pub fn value(&self, mut x: f64) -> f64 {
        (self.apply)(std::slice::from_mut(&mut x));
        x
    }
}

/// One of the [reads](super::Linked::reads), or of the groups.
#[derive(Clone, Copy, Debug)]
pub struct Foreign {
    pub index: usize,
    pub has_draws: bool,
}

/// A curve, a grid or a look-up whose numbers may be parameters. It derefs to what is written.
#[derive(Debug)]
pub struct Open<T> {
    pub written: Arc<T>,
    /// One for each of its numbers, or none.
    pub parameters: Range<usize>,
}

impl<T: Numbers> Open<T> {
    #[inline]
    pub fn with(&self, arguments: &[f64]) -> Cow<'_, T> {
        let values = &arguments[self.parameters.clone()];
        let mut table = Cow::Borrowed(&*self.written);
        if values.iter().zip(self.written.numbers()).any(|(value, (written, _))| value != written) {
            table.to_mut().set_numbers(values);
        }
        table
    }
}

impl<T> Deref for Open<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.written
    }
}

/// A value for each of its levels.
#[derive(Debug)]
pub struct ValueTable {
    pub levels: LevelSet,
    pub values: Vec<(f64, Span)>,
    /// If its values are parameters, the index of the first.
    pub first_parameter: Option<usize>,
}

impl ValueTable {
    pub fn at(&self, level: f64) -> Option<&(f64, Span)> {
        self.values.get(self.levels.index_of(level)?)
    }

    /// NaN at a level that it lacks.
    pub fn value(&self, level: f64, arguments: &[f64]) -> f64 {
        match (
            self.levels.index_of(level).filter(|&row| row < self.values.len()),
            self.first_parameter,
        ) {
            (None, _) => f64::NAN,
            (Some(row), None) => self.values[row].0,
            (Some(row), Some(first)) => arguments[first + row],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// Gives a value a second register, for a note of its own.
    Copy,
    Negate,
    Floor,
    Ceil,
    Trunc,
    Round,
    /// To 15 significant digits.
    Round15,
    /// To 15 digits only where that could change how the value rounds, which is much quicker.
    Round15NearHalf,
    /// To single precision.
    Single,
    /// Has no value unless a signed number of so many bits holds it.
    Fit(u8),
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Copy => x,
            Self::Negate => -x,
            Self::Floor => number::floor(x),
            Self::Ceil => -number::floor(-x),
            Self::Trunc => number::floor(x.abs()).copysign(x),
            Self::Round => number::round_half_up(x),
            Self::Round15 => number::round15(x),
            Self::Round15NearHalf if is_near_a_half(x) => number::round15(x),
            Self::Round15NearHalf => x,
            Self::Single => f64::from(x as f32),
            Self::Fit(bits) if x.abs() < (1_u64 << (bits - 1)) as f64 => x,
            Self::Fit(_) => f64::NAN,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    /// Adds, and drops the binary noise that is left where digits cancel: 1.01 - 1 is 0.01.
    AddDecimal,
    SubtractDecimal,
    Multiply,
    Divide,
    /// Has the sign of the divisor, as in a spreadsheet.
    Remainder,
    Power,
    /// JavaScript's `toFixed`, to so many decimals.
    Fixed,
    Min,
    Max,
    /// The one that is further from 0, or else the greater.
    Stronger,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        let unless_faulty = |result: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { result };
        let truth = |holds: bool| unless_faulty(if holds { 1.0 } else { 0.0 });
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::AddDecimal => add_decimal(a, b),
            Self::SubtractDecimal => add_decimal(a, -b),
            Self::Multiply => a * b,
            Self::Divide => a / if b == 0.0 { f64::NAN } else { b },
            Self::Remainder => remainder(a, b),
            Self::Power if a == 0.0 && b < 0.0 => f64::NAN,
            Self::Power => unless_faulty(libm::pow(a, b)),
            Self::Fixed => number::to_fixed(a, b.clamp(0.0, 15.0) as u8),
            Self::Min => unless_faulty(if a < b { a } else { b }),
            Self::Max => unless_faulty(if a > b { a } else { b }),
            Self::Stronger => unless_faulty(if (a.abs(), a) > (b.abs(), b) { a } else { b }),
            Self::Equal => truth(a == b),
            Self::NotEqual => truth(a != b),
            Self::Less => truth(a < b),
            Self::LessOrEqual => truth(a <= b),
        }
    }
}

/// Whether noise could put `x` on the wrong side of a multiple of a half.
#[inline(always)]
pub fn is_near_a_half(x: f64) -> bool {
    (2.0 * x - number::nearest_small_whole(2.0 * x)).abs() < x.abs() * 2e-14
}

#[inline(always)]
pub fn select(condition: f64, then: f64, otherwise: f64) -> f64 {
    let chosen = if condition == 0.0 { otherwise } else { then };
    if condition.is_nan() { condition } else { chosen }
}

#[inline(always)]
fn add_decimal(a: f64, b: f64) -> f64 {
    let sum = a + b;
    if sum.abs() < 0.5 * a.abs() { without_noise(sum, a.abs().max(b.abs())) } else { sum }
}

/// Rounds `sum` to the digits that operands of size `scale` had, if that takes only noise away.
fn without_noise(sum: f64, scale: f64) -> f64 {
    if number::is_whole(sum) || !(1e-7..1e14).contains(&scale) {
        return sum;
    }
    let rounded = number::round_at_15th_digit_of(scale, sum);
    if (rounded - sum).abs() <= scale * f64::EPSILON * 2.0 { rounded } else { sum }
}

fn remainder(a: f64, b: f64) -> f64 {
    if b == 0.0 {
        f64::NAN
    } else if number::is_whole(a) && number::is_whole(b) {
        let remainder = a % b;
        if remainder * b < 0.0 { remainder + b } else { remainder }
    } else {
        add_decimal(a, -b * number::floor(number::round15(a / b)))
    }
}
