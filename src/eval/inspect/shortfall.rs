//! How far a value must fall short of its bound, since no one item is the best at everything.
//!
//! Bounds let an open slot have the most attack of its items together with the most speed. Whichever
//! item it gets falls short in one of them, and the value falls short by at least a multiple of that.
//! Those multiples are the weights, which are passed back through the program as derivatives would be.

use super::bounds::Bounds;
use crate::eval::program::{Binary, Interval, Op, Reg, Unary};

/// The most that one operation's rounding can add, as a part of its numbers.
const NOISE: f64 = 1e-13;

#[derive(Clone, Copy)]
pub enum End {
    Low,
    High,
}

impl End {
    fn other(self) -> Self {
        match self {
            Self::Low => Self::High,
            Self::High => Self::Low,
        }
    }

    pub fn of(self, bounds: Interval) -> f64 {
        match self {
            Self::Low => bounds.low,
            Self::High => bounds.high,
        }
    }
}

/// The value's shortfall is at least the sum of each register's, at each end, times its weight; less `slack`.
pub struct Weights {
    by_register: Vec<[f64; 2]>,
    pub slack: f64,
}

impl Weights {
    pub fn new(bounds: &Bounds) -> Self {
        let count = bounds.instance().program().instructions.len();
        Self { by_register: vec![[0.0; 2]; count], slack: 0.0 }
    }

    pub fn add(&mut self, reg: Reg, end: End, weight: f64) {
        self.by_register[reg.index()][end as usize] += weight;
    }

    /// Adds those of a register in another program, which reads `reg` of this one.
    pub fn add_from(&mut self, reg: Reg, other: &Self, reader: Reg) {
        for end in [End::Low, End::High] {
            self.add(reg, end, other.by_register[reader.index()][end as usize]);
        }
    }

    /// What it costs the value if the register, which has the bounds `all`, is within `one`.
    pub fn cost(&self, reg: Reg, all: Interval, one: Interval) -> f64 {
        let [low, high] = self.by_register[reg.index()];
        // `max` also drops the NaN that comes of unknown bounds.
        (low * (one.low - all.low)).max(0.0) + (high * (all.high - one.high)).max(0.0)
    }

    /// Passes each weight on to the operands, as far as the open slots and what is read of others.
    /// `open` are the registers that any role has a part in.
    pub fn pass_back(&mut self, bounds: &Bounds, open: &[Reg]) {
        for &reg in open.iter().rev() {
            let own = bounds.get(reg);
            if !own.is_known() || own.as_point().is_some() {
                self.by_register[reg.index()] = [0.0; 2];
            }
            for end in [End::Low, End::High] {
                let weight = self.by_register[reg.index()][end as usize];
                if weight > 0.0 {
                    self.slack += weight * NOISE * size(own);
                    self.pass_on(bounds.instance().program().op(reg), bounds, end, weight);
                }
            }
        }
    }

    fn pass_on(&mut self, op: &Op, bounds: &Bounds, end: End, weight: f64) {
        let point = |reg| bounds.get(reg).as_point();
        match *op {
            Op::Unary(Unary::Copy | Unary::Round15 | Unary::Round15NearHalf, x) => {
                self.add(x, end, weight)
            }
            Op::Unary(Unary::Negate, x) => self.add(x, end.other(), weight),
            Op::Unary(Unary::Floor | Unary::Ceil | Unary::Round, x) => {
                self.slack += weight;
                self.add(x, end, weight);
            }
            Op::Choice(ref operands) if let Some(chosen) = point(operands[0]) => {
                self.add(operands[1 + chosen as usize], end, weight);
            }
            Op::Select([condition, then, otherwise]) if let Some(condition) = point(condition) => {
                self.add(if condition == 0.0 { otherwise } else { then }, end, weight);
            }
            Op::Binary(op, regs) => {
                let operands = regs.map(|it| bounds.get(it));
                for (reg, factor) in regs.into_iter().zip(factors(op, operands, end)) {
                    self.slack += weight * factor.abs() * NOISE * size(bounds.get(reg));
                    self.add(
                        reg,
                        if factor < 0.0 { end.other() } else { end },
                        weight * factor.abs(),
                    );
                }
            }
            _ => {}
        }
    }
}

fn size(bounds: Interval) -> f64 {
    bounds.low.abs().max(bounds.high.abs())
}

/// The least that each operand's shortfall counts in the result's. If that is negative, it is the
/// shortfall at the operand's other end.
fn factors(op: Binary, [a, b]: [Interval; 2], end: End) -> [f64; 2] {
    let first_if = |is_first: bool| if is_first { [1.0, 0.0] } else { [0.0, 1.0] };
    match (op, end) {
        (Binary::Add | Binary::AddDecimal, _) => [1.0, 1.0],
        (Binary::Subtract | Binary::SubtractDecimal, _) => [1.0, -1.0],
        (Binary::Multiply, _) if a.low >= 0.0 && b.low >= 0.0 => [end.of(b), a.low],
        (Binary::Multiply, _) if let Some(b) = b.as_point() => [b, 0.0],
        (Binary::Multiply, _) if let Some(a) = a.as_point() => [0.0, a],
        (Binary::Divide, _) if a.low >= 0.0 && b.low > 0.0 => {
            let divisor = end.other().of(b);
            [1.0 / divisor, -a.low / (divisor * b.high)]
        }
        (Binary::Min, End::High) => first_if(a.high <= b.high),
        (Binary::Max, End::Low) => first_if(a.low >= b.low),
        (Binary::Min, End::Low) if a.high <= b.low || b.high <= a.low => first_if(a.high <= b.low),
        (Binary::Max, End::High) if a.high <= b.low || b.high <= a.low => first_if(b.high <= a.low),
        _ => [0.0; 2],
    }
}
