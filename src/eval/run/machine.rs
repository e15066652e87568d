//! Runs a program over many levels at once, a lane for each.
//!
//! A machine allocates only when it is made.

use std::ops::Range;
use std::sync::Arc;

use super::lanes::{self, Lanes};
use super::zero_sum::Sampler;
use super::{Dice, Frame};
use crate::eval::op::{DrawKind, Op, Reg};
use crate::eval::program::Program;

const MOST_LANES: usize = 128;
/// A very long program gets fewer lanes, to keep its registers within this many values.
const MOST_VALUES: usize = 1 << 20;

#[derive(Debug)]
pub struct Machine {
    pub(super) program: Arc<Program>,
    pub(super) dice: Dice,
    lanes: usize,
    values: Vec<f64>,
    /// Where each register starts in `values`. A uniform one has a single value.
    starts: Vec<usize>,
    /// What each instruction with a memory carries over from the lanes before.
    carried: Vec<[f64; 2]>,
    /// In a program with memory, the levels that the lanes now hold.
    window: Range<f64>,
    zero_sums: Vec<Sampler>,
    pub(super) reads: Vec<Machine>,
}

impl Machine {
    /// `levels` is how many will be asked for at once.
    pub fn new(program: Arc<Program>, dice: Dice, levels: usize) -> Self {
        Self::with_memory(program, dice, levels, Vec::new())
    }

    /// The same machine for another program, without allocating its registers anew.
    pub fn reloaded(self, program: Arc<Program>, levels: usize) -> Self {
        Self::with_memory(program, self.dice, levels, self.values)
    }

    fn with_memory(program: Arc<Program>, dice: Dice, levels: usize, mut values: Vec<f64>) -> Self {
        let instructions = &program.instructions;
        let wanted = if program.has_memory { program.levels.count() as usize } else { levels };
        let lanes = wanted.min(MOST_LANES).min(MOST_VALUES / instructions.len()).max(1);
        let mut length = 0;
        let starts = instructions.iter().map(|instruction| {
            let start = length;
            length += if instruction.is_uniform { 1 } else { lanes };
            start
        });
        let starts = starts.collect();
        values.resize(length.max(values.len()), 0.0);
        // Many small readers at full width would cost more memory than they save time.
        let reader_lanes = lanes.min(MOST_LANES / program.reads.len().max(1) + 1);
        let mut machine = Self {
            dice,
            lanes,
            values,
            starts,
            carried: vec![[0.0; 2]; if program.has_memory { instructions.len() } else { 0 }],
            window: 0.0..0.0,
            zero_sums: program.zero_sums.iter().map(Sampler::new).collect(),
            reads: program
                .reads
                .iter()
                .map(|read| Self::new(read.clone(), dice, reader_lanes))
                .collect(),
            program,
        };
        machine.prepare();
        machine
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn set_dice(&mut self, dice: Dice) {
        self.reads.iter_mut().for_each(|read| read.set_dice(dice));
        self.dice = dice;
        self.prepare();
    }

    /// Computes what is the same at every level.
    fn prepare(&mut self) {
        self.window = 0.0..0.0;
        self.zero_sums.iter_mut().for_each(|sampler| sampler.draw(self.dice));
        for index in 0..self.starts.len() {
            if self.program.instructions[index].is_uniform {
                self.execute(index, 0..1);
            }
        }
    }

    /// Computes a level that the program [reaches](Program::reaches).
    pub fn at(&mut self, level: f64) -> Frame<'_> {
        self.load(&[level]);
        Frame {
            machine: self,
            lane: if self.program.has_memory { (level - self.window.start) as usize } else { 0 },
        }
    }

    /// Computes each level, and hands `visit` its registers.
    pub fn each_level(&mut self, levels: &[f64], mut visit: impl FnMut(usize, Frame)) {
        self.in_batches(levels, |machine, rows, first_lane| {
            for (lane, row) in (first_lane..).zip(rows) {
                visit(row, Frame { machine, lane });
            }
        });
    }

    /// Writes each register's value at each level into `out`, register by register. A level that
    /// the program does not reach gives NaN.
    pub fn fill(
        &mut self,
        levels: &[f64],
        regs: impl Iterator<Item = Reg> + Clone,
        out: &mut [f64],
    ) {
        self.in_batches(levels, |machine, rows, first_lane| {
            for (reg, column) in regs.clone().zip(out.chunks_mut(levels.len())) {
                let lanes = machine.lanes_of(reg, first_lane..first_lane + rows.len());
                lanes::map(&mut column[rows.clone()], lanes, |value| value);
            }
        });
        for (row, _) in
            levels.iter().enumerate().filter(|&(_, &level)| !self.program.reaches(level))
        {
            out.iter_mut().skip(row).step_by(levels.len()).for_each(|value| *value = f64::NAN);
        }
    }

    /// Hands `visit` each run of rows whose levels lie side by side in the lanes, and its first lane.
    fn in_batches(&mut self, levels: &[f64], mut visit: impl FnMut(&Self, Range<usize>, usize)) {
        let mut row = 0;
        while row < levels.len() {
            let rest = &levels[row..];
            if self.program.has_memory && !self.program.reaches(rest[0]) {
                row += 1;
                continue;
            }
            let (first_lane, count) = self.load(rest);
            visit(self, row..row + count, first_lane);
            row += count;
        }
    }

    /// Computes the first of `levels` and as many more as come with it. Gives their first lane and
    /// their number.
    fn load(&mut self, levels: &[f64]) -> (usize, usize) {
        if !self.program.has_memory {
            let count = levels.len().min(self.lanes);
            self.values[..count].copy_from_slice(&levels[..count]);
            self.run(count);
            return (0, count);
        }
        let wanted = levels[0];
        if self.window.is_empty() || wanted < self.window.start {
            self.forget();
        }
        while wanted >= self.window.end {
            self.window = self.window.end..self.window.end + self.lanes as f64;
            for (lane, level) in self.values[..self.lanes].iter_mut().enumerate() {
                *level = self.window.start + lane as f64;
            }
            self.run(self.lanes);
        }
        let first_lane = (wanted - self.window.start) as usize;
        let held = &self.values[first_lane..self.lanes];
        (
            first_lane,
            levels.iter().zip(held).take_while(|(wanted, held)| wanted == held).count().max(1),
        )
    }

    /// Goes back to before the first level.
    fn forget(&mut self) {
        self.window = self.program.levels.first..self.program.levels.first;
        for (carried, instruction) in self.carried.iter_mut().zip(&self.program.instructions) {
            *carried = match instruction.op {
                Op::Previous(_) => [f64::NAN, 0.0],
                Op::Product(_) => [1.0, 0.0],
                _ => [0.0, 0.0],
            };
        }
    }

    fn run(&mut self, count: usize) {
        let mut next = 0;
        for recurrence in 0..self.program.recurrences.len() {
            let recurrence = self.program.recurrences[recurrence].clone();
            self.run_part(next..recurrence.start, 0..count);
            (0..count).for_each(|lane| self.run_part(recurrence.clone(), lane..lane + 1));
            next = recurrence.end;
        }
        self.run_part(next..self.starts.len(), 0..count);
        for index in 0..self.carried.len() {
            if let Op::Previous(source) = self.program.instructions[index].op {
                self.carried[index][0] = self.value(source, count - 1);
            }
        }
    }

    fn run_part(&mut self, instructions: Range<usize>, lanes: Range<usize>) {
        for index in instructions {
            if !self.program.instructions[index].is_uniform {
                self.execute(index, lanes.clone());
            }
        }
    }

    fn execute(&mut self, index: usize, lanes: Range<usize>) {
        let (instructions, starts) = (&self.program.instructions, &self.starts);
        if let Op::Previous(source) = instructions[index].op {
            for lane in lanes {
                let value = lane
                    .checked_sub(1)
                    .map_or(self.carried[index][0], |before| self.value(source, before));
                self.values[starts[index] + lane] = value;
            }
            return;
        }
        let (earlier, rest) = self.values.split_at_mut(starts[index]);
        let out = &mut rest[lanes.clone()];
        let read = |reg: Reg| match &earlier[starts[reg.index()]..] {
            values if instructions[reg.index()].is_uniform => Lanes::Same(values[0]),
            values => Lanes::Each(&values[lanes.clone()]),
        };
        match instructions[index].op {
            Op::Level | Op::Previous(_) => {}
            Op::Constant(value) | Op::PinnedLevel(value) => out.fill(value),
            Op::Absent => out.fill(f64::NAN),
            Op::Unary(op, x) => lanes::unary(op, read(x), out),
            Op::Binary(op, [a, b]) => lanes::binary(op, read(a), read(b), out),
            Op::Select([condition, then, otherwise]) => {
                lanes::choose(read(condition), read(then), read(otherwise), out)
            }
            Op::Within(range, level) => {
                lanes::map(out, read(level), |level| if range.covers(level) { 1.0 } else { 0.0 })
            }
            Op::Count(range, level) => {
                lanes::map(out, read(level), |level| range.reached_by(level))
            }
            Op::Table(ref table, level) => {
                lanes::map(out, read(level), |level| table.at(level).map_or(f64::NAN, |it| it.0))
            }
            Op::Curve(ref curve, x) => lanes::map(out, read(x), |x| curve.at(x)),
            Op::Grid(ref grid, [x, y]) => lanes::zip(out, read(x), read(y), |x, y| grid.at(x, y)),
            Op::Lookup(ref lookup, x) => lanes::map(out, read(x), |x| lookup.number_at(x)),
            Op::ZeroSum { group, member } => out.fill(self.zero_sums[group].values[member]),
            Op::Draw(draw, [low, high, level]) => {
                let levels = read(level);
                self.dice.fractions(draw, |lane| levels.get(lane), out);
                place(draw.kind, read(low), read(high), out);
            }
            Op::Sum(addend) => {
                let addends = read(addend);
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = add_compensated(&mut self.carried[index], addends.get(lane));
                }
            }
            Op::Product(factor) => {
                let (factors, [product, _]) = (read(factor), &mut self.carried[index]);
                for (lane, out) in out.iter_mut().enumerate() {
                    *product *= factors.get(lane);
                    *out = *product;
                }
            }
            Op::Read(other, level) => {
                let other = &mut self.reads[other];
                let stat = std::iter::once(other.program.stats[0].value);
                match read(level) {
                    Lanes::Same(level) => other.fill(&[level], stat, out),
                    Lanes::Each(levels) => other.fill(levels, stat, out),
                }
            }
        }
    }

    fn lanes_of(&self, reg: Reg, lanes: Range<usize>) -> Lanes<'_> {
        match &self.values[self.starts[reg.index()]..] {
            values if self.program.instructions[reg.index()].is_uniform => Lanes::Same(values[0]),
            values => Lanes::Each(&values[lanes]),
        }
    }

    pub(super) fn value(&self, reg: Reg, lane: usize) -> f64 {
        self.lanes_of(reg, lane..lane + 1).get(0)
    }
}

/// Turns fractions of a range into its values.
fn place(kind: DrawKind, low: Lanes, high: Lanes, fractions: &mut [f64]) {
    if let (DrawKind::Steps, Lanes::Same(low), Lanes::Same(high)) = (kind, low, high) {
        return fractions.iter_mut().for_each(|it| *it = DrawKind::Steps.place(*it, low, high));
    }
    for (lane, fraction) in fractions.iter_mut().enumerate() {
        *fraction = kind.place(*fraction, low.get(lane), high.get(lane));
    }
}

/// Adds to a running sum, and keeps what each addition rounds away, so that it does not drift.
pub(super) fn add_compensated([sum, lost]: &mut [f64; 2], addend: f64) -> f64 {
    let total = *sum + addend;
    let taken = total - *sum;
    *lost += (*sum - (total - taken)) + (addend - taken);
    *sum = total;
    if total.is_finite() { total + *lost } else { total }
}
