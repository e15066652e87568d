//! Bounds on a register over every possible draw, by running the program on intervals.
//!
//! A bound is safe and may be loose: two reads of one draw count as two draws.

use std::collections::HashMap;

use crate::base::limits;
use crate::eval::op::{Binary, DrawKind, Op, Reg, Unary};
use crate::eval::program::Program;
use crate::ir::{Bound, Curve, Interpolation};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Nothing is known: it may be anything, or a fault.
    const UNKNOWN: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in values {
            if !value.is_finite() {
                return Self::UNKNOWN;
            }
            (low, high) = (low.min(value), high.max(value));
        }
        Self { low, high }
    }

    fn point(value: f64) -> Self {
        Self::around([value])
    }

    fn as_point(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }

    pub fn holds(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// For a function of one value; anything else is unknown.
    fn exactly(self, function: impl FnOnce(f64) -> f64) -> Self {
        self.as_point().map_or(Self::UNKNOWN, |x| Self::point(function(x)))
    }

    /// For a function that takes its extremes at the corners.
    fn corners(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let (a, b) = (self, other);
        Self::around(
            [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)]
                .map(|(a, b)| function(a, b)),
        )
    }
}

/// The bounds of each of `regs` at each of `levels`, which rise; level by level.
pub fn bounds(program: &Program, levels: &[f64], regs: &[Reg]) -> Vec<Vec<Interval>> {
    let mut bounder = Bounder::new(program);
    let mut at = |level| {
        let is_reached = bounder.go_to(level);
        regs.iter()
            .map(|reg| if is_reached { bounder.now[reg.index()] } else { Interval::UNKNOWN })
            .collect()
    };
    levels.iter().map(|&level| at(level)).collect()
}

struct Bounder<'p> {
    program: &'p Program,
    /// The level that `now` holds, and the registers of the one before it.
    level: Option<f64>,
    now: Vec<Interval>,
    before: Vec<Interval>,
    reads: Vec<(Bounder<'p>, HashMap<u64, Interval>)>,
}

impl<'p> Bounder<'p> {
    fn new(program: &'p Program) -> Self {
        let unknown = vec![Interval::UNKNOWN; program.instructions.len()];
        let reads = program.reads.iter().map(|read| (Self::new(read), HashMap::new())).collect();
        Self { program, level: None, now: unknown.clone(), before: unknown, reads }
    }

    fn go_to(&mut self, level: f64) -> bool {
        if !self.program.reaches(level) {
            return false;
        }
        if !self.program.has_memory {
            self.run(level);
            return true;
        }
        let first = self
            .level
            .filter(|&held| held <= level)
            .map_or(self.program.levels.first, |held| held + 1.0);
        let steps = (0..limits::LEVELS).map(|step| first + step as f64);
        steps.take_while(|&step| step <= level).for_each(|step| self.run(step));
        true
    }

    fn run(&mut self, level: f64) {
        std::mem::swap(&mut self.now, &mut self.before);
        for index in 0..self.now.len() {
            self.now[index] = self.bound(index, level);
        }
        self.level = Some(level);
    }

    fn bound(&mut self, index: usize, level: f64) -> Interval {
        let (op, now) = (&self.program.instructions[index].op, |reg: Reg| self.now[reg.index()]);
        let is_first = level == self.program.levels.first;
        let so_far = |start| if is_first { Interval::point(start) } else { self.before[index] };
        let looks_at_all = !matches!(op, Op::Select(_) | Op::Previous(_));
        if looks_at_all && !op.operands().iter().all(|&operand| now(operand).is_known()) {
            return Interval::UNKNOWN;
        }
        match *op {
            Op::Constant(value) | Op::PinnedLevel(value) => Interval::point(value),
            Op::Level => Interval::point(level),
            Op::Absent => Interval::UNKNOWN,
            Op::Unary(op, x) => unary(op, now(x)),
            Op::Binary(Binary::Multiply, [a, b]) if a == b => {
                binary(Binary::Power, now(a), Interval::point(2.0))
            }
            Op::Binary(op, [a, b]) => binary(op, now(a), now(b)),
            Op::Select([condition, then, otherwise]) => {
                match (now(condition), now(then), now(otherwise)) {
                    (condition, ..) if !condition.is_known() => condition,
                    (condition, then, _) if !condition.holds(0.0) => then,
                    (condition, _, otherwise) if condition.as_point().is_some() => otherwise,
                    (_, a, b) => Interval::around([a.low, a.high, b.low, b.high]),
                }
            }
            Op::Within(range, level) => {
                now(level).exactly(|level| f64::from(u8::from(range.covers(level))))
            }
            Op::Count(range, level) => now(level).exactly(|level| range.reached_by(level)),
            Op::Table(ref table, level) => {
                now(level).exactly(|level| table.at(level).map_or(f64::NAN, |it| it.0))
            }
            Op::Curve(ref curve, x) => along(curve, now(x)),
            Op::Grid(ref grid, [x, y]) => {
                now(x).exactly(|x| now(y).as_point().map_or(f64::NAN, |y| grid.at(x, y)))
            }
            Op::Lookup(ref lookup, x) => now(x).exactly(|x| lookup.number_at(x)),
            Op::Draw(draw, [low, high, _]) => match (now(low), now(high)) {
                (low, high) if low.as_point().and(high.as_point()).is_some() => Interval::around(
                    [0.0, 1.0_f64.next_down()].map(|end| draw.kind.place(end, low.low, high.low)),
                ),
                (low, high) if low.high <= high.low && draw.kind != DrawKind::Steps => {
                    Interval::around([low.low, high.high])
                }
                _ => Interval::UNKNOWN,
            },
            Op::ZeroSum { group, .. } => {
                // The others must be able to make up for it.
                let group = &self.program.zero_sums[group];
                let others = group.members as f64 - 1.0;
                Interval::around([
                    group.low.max(-group.high * others),
                    group.high.min(-group.low * others),
                ])
            }
            Op::Previous(_) if is_first => Interval::UNKNOWN,
            Op::Previous(source) => self.before[source.index()],
            Op::Sum(addend) => binary(Binary::Add, so_far(0.0), now(addend)),
            Op::Product(factor) => binary(Binary::Multiply, so_far(1.0), now(factor)),
            Op::Read(read, level) => {
                let Some(level) = now(level).as_point() else { return Interval::UNKNOWN };
                let (other, known) = &mut self.reads[read];
                *known.entry(level.to_bits()).or_insert_with(|| {
                    if other.go_to(level) {
                        other.now[other.program.stats[0].value.index()]
                    } else {
                        Interval::UNKNOWN
                    }
                })
            }
        }
    }
}

/// All but `abs` only rise or only fall.
fn unary(op: Unary, x: Interval) -> Interval {
    let turning_point = (op == Unary::Abs && x.holds(0.0)).then_some(0.0);
    Interval::around([x.low, x.high].into_iter().chain(turning_point).map(|x| op.apply(x)))
}

fn binary(op: Binary, a: Interval, b: Interval) -> Interval {
    let at_corners = a.corners(b, |a, b| op.apply(a, b));
    let is_exact = a.as_point().and(b.as_point()).is_some();
    match op {
        _ if is_exact => at_corners,
        Binary::Divide | Binary::Remainder if b.holds(0.0) => Interval::UNKNOWN,
        Binary::Remainder => Interval::around([0.0, b.low, b.high]),
        Binary::Power if a.low > 0.0 => at_corners,
        Binary::Power => b.as_point().map_or(Interval::UNKNOWN, |power| {
            let turning_point = a.holds(0.0).then_some(0.0);
            Interval::around(
                [a.low, a.high].into_iter().chain(turning_point).map(|a| op.apply(a, power)),
            )
        }),
        Binary::Equal | Binary::NotEqual if a.low <= b.high && b.low <= a.high => {
            Interval::around([0.0, 1.0])
        }
        _ => at_corners,
    }
}

fn along(curve: &Curve, x: Interval) -> Interval {
    let is_inside = curve.xs[0] <= x.low && x.high <= curve.xs[curve.xs.len() - 1];
    if x.as_point().is_some() || curve.bound == Bound::Wrap && !is_inside {
        return x.exactly(|x| curve.at(x));
    }
    let points =
        curve.xs.iter().zip(&curve.ys).filter(|&(&point, _)| x.holds(point)).map(|(_, &y)| y);
    let hull = Interval::around(points.chain([curve.at(x.low), curve.at(x.high)]));
    if curve.interpolation != Interpolation::Cubic {
        return hull;
    }
    // A cubic stays within its points but for its negative weights, which come to 1/8 at most.
    let all = Interval::around(curve.ys.iter().copied());
    let overshoot = (all.high - all.low) / 8.0;
    Interval::around([hull.low, hull.high, all.low - overshoot, all.high + overshoot])
}
