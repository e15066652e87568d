//! Bounds on a register over every possible draw, or over many outfits, by running the program on intervals.
//!
//! A bound is safe and may be loose: two reads of one draw count as two draws.

use std::collections::HashMap;

use crate::base::limits;
use crate::eval::program::{
    Binary, BoundMember, Group, Instance, Interval, Op, Program, Reg, Unary,
};
use crate::eval::random::{Dice, DrawKind};
use crate::eval::run::{Machine, members_at, read_group, read_member};
use crate::ir::{Bound, Curve, Interpolation};

/// The bounds of each of `regs` at each of `levels`, which rise; level by level.
pub fn bounds(machine: &Machine, levels: &[f64], regs: &[Reg]) -> Vec<Vec<Interval>> {
    let mut bounds = Bounds::new(machine.instance(), machine.dice());
    let mut at = |level| {
        bounds.go_to(level);
        regs.iter().map(|&reg| bounds.get(reg)).collect()
    };
    levels.iter().map(|&level| at(level)).collect()
}

/// An instance that runs on intervals.
pub struct Bounds<'p> {
    own: Bounder<'p>,
    reads: Vec<Bounder<'p>>,
    is_reached: bool,
}

impl<'p> Bounds<'p> {
    pub fn new(instance: &'p Instance, dice: Dice) -> Self {
        let bounder = |program| Bounder::new(program, instance, dice);
        let reads = instance.linked.reads.iter().map(|read| bounder(&read.program)).collect();
        Self { own: bounder(instance.program()), reads, is_reached: false }
    }

    pub fn instance(&self) -> &'p Instance {
        self.own.instance
    }

    pub fn level(&self) -> Option<f64> {
        self.own.level.filter(|_| self.is_reached)
    }

    pub fn go_to(&mut self, level: f64) {
        self.is_reached = self.own.go_to(level, &mut self.reads);
    }

    pub fn get(&self, reg: Reg) -> Interval {
        if self.is_reached { self.own.now[reg.index()] } else { Interval::UNKNOWN }
    }

    /// Has the register take these bounds, from when it is next computed.
    pub fn give(&mut self, reg: Reg, bounds: Interval) {
        self.own.given[reg.index()] = Some(bounds);
    }

    /// Computes these instructions anew, which are all that depend on some that have been given.
    pub fn run_again(&mut self, moved: &[usize]) {
        let (Some(level), program) = (self.level(), self.own.program) else { return };
        if program.has_memory && moved.iter().any(|&it| program.instructions[it].op.has_memory()) {
            self.own.level = None;
            return self.go_to(level);
        }
        for &index in moved {
            self.own.now[index] = self.own.bound(index, level, &mut self.reads);
        }
    }
}

struct Bounder<'p> {
    program: &'p Program,
    instance: &'p Instance,
    dice: Dice,
    /// The level that `now` holds, and the registers of the one before it.
    level: Option<f64>,
    now: Vec<Interval>,
    before: Vec<Interval>,
    given: Vec<Option<Interval>>,
    /// For a program that is read, its stat's bounds by level.
    known: HashMap<u64, Interval>,
}

impl<'p> Bounder<'p> {
    fn new(program: &'p Program, instance: &'p Instance, dice: Dice) -> Self {
        let now = vec![Interval::UNKNOWN; program.instructions.len()];
        let (before, given) = (now.clone(), vec![None; now.len()]);
        Self { program, instance, dice, level: None, now, before, given, known: HashMap::new() }
    }

    fn read(&mut self, level: f64, reads: &mut [Self]) -> Interval {
        if let Some(&known) = self.known.get(&level.to_bits()) {
            return known;
        }
        if self.known.len() > limits::LEVELS || !self.go_to(level, reads) {
            return Interval::UNKNOWN;
        }
        let bounds = self.now[self.program.stats[0].value.index()];
        self.known.insert(level.to_bits(), bounds);
        bounds
    }

    fn go_to(&mut self, level: f64, reads: &mut [Self]) -> bool {
        if !self.program.reaches(level) {
            return false;
        }
        if !self.program.has_memory {
            self.run(level, reads);
            return true;
        }
        let first =
            self.level.filter(|&held| held <= level).map_or(self.program.start, |held| held + 1.0);
        let steps = (0..limits::LEVELS).map(|step| first + step as f64);
        steps.take_while(|&step| step <= level).for_each(|step| self.run(step, reads));
        true
    }

    fn run(&mut self, level: f64, reads: &mut [Self]) {
        std::mem::swap(&mut self.now, &mut self.before);
        for index in 0..self.now.len() {
            self.now[index] = self.bound(index, level, reads);
        }
        self.level = Some(level);
    }

    /// Nearly all that a search computes is here, so that it needs no call.
    #[inline(always)]
    fn bound(&self, index: usize, level: f64, reads: &mut [Self]) -> Interval {
        let now = |reg: Reg| self.now[reg.index()];
        let ends = |low: f64, high: f64| {
            if (high - low).is_finite() { Interval { low, high } } else { Interval::UNKNOWN }
        };
        match self.program.instructions[index].op {
            Op::Binary(add @ Binary::AddDecimal, [a, b]) => {
                let (a, b) = (now(a), now(b));
                ends(add.apply(a.low, b.low), add.apply(a.high, b.high))
            }
            Op::Binary(Binary::Multiply, [a, b]) if now(a).low >= 0.0 && now(b).low >= 0.0 => {
                ends(now(a).low * now(b).low, now(a).high * now(b).high)
            }
            Op::Choice(ref operands) if let Some(chosen) = now(operands[0]).as_point() => {
                now(operands[1 + chosen as usize])
            }
            _ => self.given[index].unwrap_or_else(|| self.bound_any(index, level, reads)),
        }
    }

    fn bound_any(&self, index: usize, level: f64, reads: &mut [Self]) -> Interval {
        let (op, now) = (&self.program.instructions[index].op, |reg: Reg| self.now[reg.index()]);
        match *op {
            Op::Binary(Binary::Multiply, [a, b]) if a == b => {
                return binary(Binary::Power, now(a), Interval::point(2.0));
            }
            Op::Binary(op, [a, b]) => return binary(op, now(a), now(b)),
            Op::Choice(ref operands) => {
                let Interval { low, high } = now(operands[0]);
                let options = operands[1..][low as usize..=high as usize].iter();
                return options
                    .map(|&it| now(it))
                    .reduce(Interval::hull)
                    .unwrap_or(Interval::UNKNOWN);
            }
            _ => {}
        }
        let Self { instance, dice, .. } = *self;
        let is_first = level == self.program.start;
        let so_far = |start| if is_first { Interval::point(start) } else { self.before[index] };
        let looks_at_all = !matches!(op, Op::Select(_) | Op::Previous(_));
        if looks_at_all && !op.operands().iter().all(|&operand| now(operand).is_known()) {
            return Interval::UNKNOWN;
        }
        match *op {
            Op::Constant(value) | Op::PinnedLevel(value) => Interval::point(value),
            Op::Parameter(index) => Interval::point(instance.arguments[index]),
            Op::Word(index) => Interval::point(instance.words[index].id),
            Op::Level => Interval::point(level),
            Op::Absent | Op::Binary(..) | Op::Choice(_) => Interval::UNKNOWN,
            Op::Unary(op, x) => unary(op, now(x)),
            Op::Math(math, x) => (math.bounds)(math, now(x)),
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
                now(level).exactly(|level| table.value(level, &instance.arguments))
            }
            Op::Curve(ref curve, x) => along(&curve.with(&instance.arguments), now(x)),
            Op::Grid(ref grid, [x, y]) => {
                let grid = grid.with(&instance.arguments);
                now(x).exactly(|x| now(y).as_point().map_or(f64::NAN, |y| grid.at(x, y)))
            }
            Op::Lookup(ref lookup, x) => {
                now(x).exactly(|x| lookup.with(&instance.arguments).number_at(x))
            }
            Op::Draw(draw, [low, high, _]) => match (now(low), now(high)) {
                (low, high) if low.as_point().and(high.as_point()).is_some() => Interval::around(
                    [0.0, 1.0_f64.next_down()]
                        .map(|end| draw.kind.value_at(end, low.low, high.low)),
                ),
                (low, high) if low.high <= high.low && draw.kind != DrawKind::Steps => {
                    Interval::around([low.low, high.high])
                }
                _ => Interval::UNKNOWN,
            },
            Op::ZeroSum { group, ends, .. } => {
                // The others must be able to make up for it.
                let others = self.program.zero_sums[group].members as f64 - 1.0;
                let (low, high) = (now(ends[0]).low, now(ends[1]).high);
                Interval::around([low.max(-high * others), high.min(-low * others)])
            }
            Op::Previous(_) if is_first => Interval::UNKNOWN,
            Op::Previous(source) => self.before[source.index()],
            Op::Sum(addend) => binary(Binary::Add, so_far(0.0), now(addend)),
            Op::Product(factor) => binary(Binary::Multiply, so_far(1.0), now(factor)),
            Op::Group(foreign, level) => {
                let group = &instance.groups[foreign.index];
                now(level).as_point().map_or(Interval::UNKNOWN, |at| group_bounds(group, at, dice))
            }
            Op::Member { role, read, level } => {
                let member = &instance.members[role];
                now(level)
                    .as_point()
                    .map_or(Interval::UNKNOWN, |at| member_bounds(member, read, at, dice))
            }
            Op::Fact { role, fact } => Interval::point(instance.members[role].facts[fact]),
            Op::Read(read, level) => {
                let (earlier, rest) = reads.split_at_mut(read.index);
                now(level).as_point().map_or(Interval::UNKNOWN, |at| rest[0].read(at, earlier))
            }
        }
    }
}

pub fn member_bounds(member: &BoundMember, read: usize, level: f64, dice: Dice) -> Interval {
    if member.instance.has_draws() {
        return wanted_bounds(&member.instance, read, level, dice);
    }
    let mut value = [0.0];
    read_member(member, read, &[level], dice, &mut value);
    Interval::around(value)
}

/// No aggregate falls where a member rises, so its bounds are those of the members' bounds.
fn group_bounds(group: &Group, level: f64, dice: Dice) -> Interval {
    if !group.has_draws {
        let mut value = [0.0];
        read_group(group, &[level], dice, &mut value);
        return Interval::around(value);
    }
    let level = group.level_for(level);
    let bounds =
        members_at(group, level, dice).map(|(member, _)| wanted_bounds(member, 0, level, dice));
    let (mut lows, mut highs): (Vec<_>, Vec<_>) = bounds.map(|it| (it.low, it.high)).unzip();
    Interval::around([group.aggregate.of(&mut lows), group.aggregate.of(&mut highs)])
}

fn wanted_bounds(instance: &Instance, read: usize, level: f64, dice: Dice) -> Interval {
    let mut bounds = Bounds::new(instance, dice);
    bounds.go_to(level);
    bounds.get(instance.wanted(read).value)
}

fn unary(op: Unary, x: Interval) -> Interval {
    use Unary::*;
    match op {
        Copy | Negate | Floor | Ceil | Trunc | Round | Round15 | Round15NearHalf | Single
        | Fit(_) => x.monotonic(|x| op.apply(x)),
    }
}

fn binary(op: Binary, a: Interval, b: Interval) -> Interval {
    use Binary::*;
    if !a.is_known() || !b.is_known() {
        return Interval::UNKNOWN;
    }
    let at_corners = a.corners(b, |a, b| op.apply(a, b));
    if a.as_point().is_some() && b.as_point().is_some() {
        return at_corners;
    }
    match op {
        Divide | Remainder if b.holds(0.0) => Interval::UNKNOWN,
        Remainder => Interval::around([0.0, b.low, b.high]),
        Power if a.low > 0.0 => at_corners,
        Power | Fixed => match b.as_point() {
            Some(b) => a.turning_at_zero(|a| op.apply(a, b)),
            None => Interval::UNKNOWN,
        },
        Stronger if a.low.min(b.low) < 0.0 && a.high.max(b.high) > 0.0 => a.hull(b),
        Stronger => at_corners,
        Equal | NotEqual if a.low <= b.high && b.low <= a.high => Interval::around([0.0, 1.0]),
        Add | Subtract | AddDecimal | SubtractDecimal | Multiply | Divide | Min | Max => at_corners,
        Equal | NotEqual | Less | LessOrEqual => at_corners,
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
