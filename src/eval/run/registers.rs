//! Runs one program over many levels at once, a lane for each, and serves it the stats that it
//! reads of other entities.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::lanes::{self, Lanes, powers};
use super::members::{read_group, read_member};
use crate::base::{limits, number};
use crate::eval::program::{Binary, Instance, Op, Program, Read, Reg};
use crate::eval::random::{Dice, DrawKind, Sampler, hash};

/// A very long program gets fewer lanes, to keep its registers within this many values.
const MOST_VALUES: usize = 1 << 20;

thread_local! {
    /// The values of the last registers that were dropped. Fresh memory for each of thousands of
    /// entities would cost more than computing them.
    static SPARE: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

#[derive(Debug)]
pub struct Registers {
    pub entity: Arc<str>,
    pub program: Arc<Program>,
    lanes: usize,
    /// The first register is the level.
    values: Vec<f64>,
    /// Where each register starts in `values`. A uniform one has a single value.
    starts: Vec<usize>,
    /// How many lanes hold a computed level.
    filled: usize,
    /// Whether those are known to be levels that the entity has.
    has_only_own_levels: bool,
    /// What each instruction with a memory carries over from the lanes before.
    carried: Vec<[f64; 2]>,
    /// The key of each of the program's sites, for this entity.
    keys: Vec<u64>,
    zero_sums: Vec<Sampler>,
}

impl Registers {
    /// They must be [prepared](Self::prepare) before they are used.
    pub fn new(entity: Arc<str>, program: Arc<Program>, most_lanes: usize) -> Self {
        let instructions = &program.instructions;
        let levels = if program.is_fractional {
            usize::MAX
        } else {
            (program.levels.last - program.start + 1.0) as usize
        };
        let lanes = levels.min(most_lanes).min(MOST_VALUES / instructions.len()).max(1);
        let (mut starts, mut length) = (Vec::with_capacity(instructions.len()), 0);
        for instruction in instructions {
            starts.push(length);
            length += if instruction.is_uniform { 1 } else { lanes };
        }
        let mut values = SPARE.try_with(Cell::take).unwrap_or_default();
        values.resize(length, 0.0);
        let (keys, zero_sums) = draws_of(&entity, &program);
        let carried = vec![[0.0; 2]; if program.has_memory { instructions.len() } else { 0 }];
        Self {
            entity,
            program,
            lanes,
            values,
            starts,
            filled: 0,
            has_only_own_levels: false,
            carried,
            keys,
            zero_sums,
        }
    }

    /// Makes them those of another combination, which has the same members in its first `kept`
    /// roles. Only what the other roles have a part in is computed again.
    pub fn next_combination(&mut self, kept: usize, context: &mut Context) {
        self.entity = context.instance.name.clone();
        if self.program.has_memory || !self.keys.is_empty() || kept == 0 {
            (self.keys, self.zero_sums) = draws_of(&self.entity, &self.program);
            return self.prepare(context);
        }
        context.begin_batch();
        for index in 0..self.starts.len() {
            let lanes = if self.program.instructions[index].is_uniform { 1 } else { self.filled };
            if lanes > 0 && self.program.roles_needed()[index] > kept {
                self.execute(index, 0..lanes, context);
            }
        }
    }

    /// Computes again what depends on the slots, which hold other gear now.
    pub fn next_outfit(&mut self, context: &mut Context) {
        let program = self.program.clone();
        if program.has_memory {
            self.filled = 0;
        }
        context.begin_batch();
        for &index in program.moved_by_slots() {
            let lanes = if program.instructions[index].is_uniform { 1 } else { self.filled };
            if lanes > 0 {
                self.execute(index, 0..lanes, context);
            }
        }
    }

    /// Computes what is the same at every level, and forgets the rest.
    pub fn prepare(&mut self, context: &mut Context) {
        self.filled = 0;
        self.zero_sums.iter_mut().for_each(Sampler::forget);
        for index in 0..self.starts.len() {
            if self.program.instructions[index].is_uniform {
                self.execute(index, 0..1, context);
            }
        }
    }

    /// The lane of a level that the program [reaches](Program::reaches), computed if need be.
    pub fn lane_of(&mut self, level: f64, context: &mut Context) -> usize {
        let held = self.values[..self.filled].iter().position(|&held| held == level);
        held.unwrap_or_else(|| self.load(&[level], context).start)
    }

    /// Writes each register's value at each level into `out`, register by register. A level that
    /// the program does not reach gives NaN.
    pub fn fill(
        &mut self,
        levels: &[f64],
        regs: impl Iterator<Item = Reg> + Clone,
        out: &mut [f64],
        context: &mut Context,
    ) {
        let mut reaches_all = !self.program.has_memory;
        self.in_batches(levels, context, |registers, rows, lanes| {
            reaches_all &= registers.has_only_own_levels;
            for (reg, column) in regs.clone().zip(out.chunks_mut(levels.len())) {
                let values = registers.lanes_of(reg, lanes.clone());
                lanes::map(&mut column[rows.clone()], values, |value| value);
            }
        });
        if reaches_all || self.program.reaches_all(levels) {
            return;
        }
        for (row, &level) in levels.iter().enumerate() {
            if !self.program.reaches(level) {
                out.iter_mut().skip(row).step_by(levels.len()).for_each(|value| *value = f64::NAN);
            }
        }
    }

    /// Hands `visit` each run of rows whose levels lie side by side in the lanes, and those lanes.
    pub fn in_batches(
        &mut self,
        levels: &[f64],
        context: &mut Context,
        mut visit: impl FnMut(&Self, Range<usize>, Range<usize>),
    ) {
        let mut row = 0;
        while row < levels.len() {
            if self.program.has_memory && !self.program.reaches(levels[row]) {
                row += 1;
                continue;
            }
            let lanes = self.load(&levels[row..], context);
            let rows = row..row + lanes.len();
            row = rows.end;
            visit(self, rows, lanes);
        }
    }

    /// Computes the first of `levels` and as many more as come with it, and gives their lanes.
    fn load(&mut self, levels: &[f64], context: &mut Context) -> Range<usize> {
        if !self.program.has_memory {
            let count = levels.len().min(self.lanes);
            if !number::are_equal(&self.values[..self.filled], &levels[..count]) {
                self.values[..count].copy_from_slice(&levels[..count]);
                self.has_only_own_levels = self.program.levels.holds_all(&levels[..count]);
                self.run(count, context);
            }
            return 0..count;
        }
        let wanted = levels[0];
        if self.filled == 0 || wanted < self.values[0] {
            self.forget();
            self.run_from(self.program.start, context);
        }
        while wanted >= self.values[0] + self.lanes as f64 {
            self.run_from(self.values[0] + self.lanes as f64, context);
        }
        let first = (wanted - self.values[0]) as usize;
        let held = &self.values[first..self.lanes];
        let mut count = levels.len().min(held.len());
        if !number::are_equal(&levels[..count], &held[..count]) {
            count = levels.iter().zip(held).take_while(|(wanted, held)| wanted == held).count();
        }
        first..first + count.max(1)
    }

    /// Goes back to before the first level.
    fn forget(&mut self) {
        for (carried, instruction) in self.carried.iter_mut().zip(&self.program.instructions) {
            *carried = match instruction.op {
                Op::Previous(_) => [f64::NAN, 0.0],
                Op::Product(_) => [1.0, 0.0],
                _ => [0.0, 0.0],
            };
        }
    }

    /// Fills the lanes with `first` and the levels that follow it.
    fn run_from(&mut self, first: f64, context: &mut Context) {
        for (level, lane) in self.values[..self.lanes].iter_mut().zip(0_i32..) {
            *level = first + f64::from(lane);
        }
        self.run(self.lanes, context);
    }

    fn run(&mut self, count: usize, context: &mut Context) {
        context.begin_batch();
        self.filled = count;
        let mut next = 0;
        for recurrence in 0..self.program.recurrences.len() {
            let recurrence = self.program.recurrences[recurrence].clone();
            self.run_part(next..recurrence.start, 0..count, context);
            for lane in 0..count {
                self.run_part(recurrence.clone(), lane..lane + 1, context);
            }
            next = recurrence.end;
        }
        self.run_part(next..self.starts.len(), 0..count, context);
        for index in 0..self.carried.len() {
            if let Op::Previous(source) = self.program.instructions[index].op {
                self.carried[index][0] = self.value(source, count - 1);
            }
        }
    }

    fn run_part(&mut self, instructions: Range<usize>, lanes: Range<usize>, context: &mut Context) {
        for index in instructions {
            if !self.program.instructions[index].is_uniform {
                self.execute(index, lanes.clone(), context);
            }
        }
    }

    fn execute(&mut self, index: usize, lanes: Range<usize>, context: &mut Context) {
        let (instructions, starts) = (&self.program.instructions, &self.starts);
        if let Op::Previous(source) = instructions[index].op {
            return self.look_back(index, source, lanes);
        }
        let (earlier, rest) = self.values.split_at_mut(starts[index]);
        let out = &mut rest[lanes.clone()];
        let read = |reg: Reg| match &earlier[starts[reg.index()]..] {
            values if instructions[reg.index()].is_uniform => Lanes::Same(values[0]),
            values => Lanes::Each(&values[lanes.clone()]),
        };
        let arguments = &context.instance.arguments;
        match instructions[index].op {
            Op::Level | Op::Previous(_) => {}
            Op::Constant(value) | Op::PinnedLevel(value) => out.fill(value),
            Op::Parameter(index) => out.fill(arguments[index]),
            Op::Word(index) => out.fill(context.instance.words[index].id),
            Op::Absent => out.fill(f64::NAN),
            Op::Unary(op, x) => lanes::unary(op, read(x), out),
            Op::Binary(Binary::Power, [a, b]) => powers(read(a), read(b), out),
            Op::Binary(op, [a, b]) => lanes::binary(op, read(a), read(b), out),
            Op::Math(math, x) => {
                lanes::map(out, read(x), |x| x);
                (math.apply)(out);
            }
            Op::Select([condition, then, otherwise]) => {
                lanes::choose(read(condition), read(then), read(otherwise), out)
            }
            Op::Choice(ref operands) => {
                lanes::map(out, read(operands[1 + read(operands[0]).get(0) as usize]), |it| it)
            }
            Op::Within(range, level) => {
                lanes::map(out, read(level), |level| if range.covers(level) { 1.0 } else { 0.0 })
            }
            Op::Count(range, level) => {
                lanes::map(out, read(level), |level| range.reached_by(level))
            }
            Op::Table(ref table, level) => {
                lanes::map(out, read(level), |level| table.value(level, arguments))
            }
            Op::Curve(ref curve, x) => curve.with(arguments).at_each(read(x).as_slice(), out),
            Op::Grid(ref grid, [x, y]) => {
                let [x, y] = [x, y].map(|key| read(key).uniform_if_alike());
                let grid = grid.with(arguments);
                lanes::zip(out, x, y, |x, y| grid.at(x, y))
            }
            Op::Lookup(ref lookup, x) => {
                let lookup = lookup.with(arguments);
                lanes::map(out, read(x).uniform_if_alike(), |x| lookup.number_at(x))
            }
            Op::ZeroSum { group, member, ends } => {
                let ends = ends.map(|end| read(end).get(0));
                out.fill(self.zero_sums[group].value(member, ends, context.dice));
            }
            Op::Draw(draw, [low, high, level]) => {
                let levels = read(level);
                context.dice.fractions(draw, self.keys[draw.site], |lane| levels.get(lane), out);
                scale_to_range(draw.kind, read(low), read(high), out);
            }
            Op::Sum(addend) => {
                // A copy can stay in the processor's registers.
                let (addends, mut sum) = (read(addend), self.carried[index]);
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = number::add_compensated(&mut sum, addends.get(lane));
                }
                self.carried[index] = sum;
            }
            Op::Product(factor) => {
                let (factors, [product, _]) = (read(factor), &mut self.carried[index]);
                for (lane, out) in out.iter_mut().enumerate() {
                    *product *= factors.get(lane);
                    *out = *product;
                }
            }
            Op::Read(foreign, level) => context.read(foreign.index, read(level).as_slice(), out),
            Op::Group(foreign, level) => {
                read_group(
                    &context.instance.groups[foreign.index],
                    read(level).as_slice(),
                    context.dice,
                    out,
                );
            }
            Op::Member { role, read: stat, level } => match context.instance.members.get(role) {
                Some(member) => {
                    read_member(member, stat, read(level).as_slice(), context.dice, out)
                }
                None => out.fill(f64::NAN),
            },
            Op::Fact { role, fact } => {
                let member = context.instance.members.get(role);
                out.fill(member.map_or(f64::NAN, |member| member.facts[fact]));
            }
        }
    }

    /// Gives each lane the value that `source` has in the lane before it.
    fn look_back(&mut self, index: usize, source: Reg, mut lanes: Range<usize>) {
        let (to, from) = (self.starts[index], self.starts[source.index()]);
        if lanes.start == 0 {
            self.values[to] = self.carried[index][0];
            lanes.start = 1;
        }
        if self.program.instructions[source.index()].is_uniform {
            let value = self.values[from];
            self.values[to..][lanes].fill(value);
        } else {
            self.values.copy_within(from + lanes.start - 1..from + lanes.end - 1, to + lanes.start);
        }
    }

    pub fn lanes_of(&self, reg: Reg, lanes: Range<usize>) -> Lanes<'_> {
        match &self.values[self.starts[reg.index()]..] {
            values if self.program.instructions[reg.index()].is_uniform => Lanes::Same(values[0]),
            values => Lanes::Each(&values[lanes]),
        }
    }

    pub fn value(&self, reg: Reg, lane: usize) -> f64 {
        self.lanes_of(reg, lane..lane + 1).get(0)
    }
}

impl Drop for Registers {
    fn drop(&mut self) {
        _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.values)));
    }
}

/// The key of each of the program's sites for that entity, and its zero-sum draws.
fn draws_of(entity: &str, program: &Program) -> (Vec<u64>, Vec<Sampler>) {
    let entity = hash(entity);
    let keys: Vec<_> = program.sites.iter().map(|site| site.key(entity)).collect();
    let zero_sums = program.zero_sums.iter().map(|it| Sampler::new(it, keys[it.site])).collect();
    (keys, zero_sums)
}

/// Turns fractions of a range into its values.
fn scale_to_range(kind: DrawKind, low: Lanes, high: Lanes, fractions: &mut [f64]) {
    if let (DrawKind::Steps, Lanes::Same(low), Lanes::Same(high)) = (kind, low, high) {
        return fractions.iter_mut().for_each(|it| *it = DrawKind::Steps.value_at(*it, low, high));
    }
    for (lane, fraction) in fractions.iter_mut().enumerate() {
        *fraction = kind.value_at(*fraction, low.get(lane), high.get(lane));
    }
}

/// How many values a [`Memo`] holds at once.
const MOST_REMEMBERED: usize = 50_000;

/// All that a running program needs from outside itself.
pub struct Context<'a> {
    pub dice: Dice,
    /// It has the arguments, the members and the groups.
    pub instance: &'a Instance,
    /// The registers of the reads that come before the running program.
    pub earlier: &'a mut [Registers],
    pub memo: &'a mut Memo,
    /// Whether the running program is the one that was asked, and not one that it reads.
    pub is_outermost: bool,
}

/// The values of other entities' stats that are read more than once. Where each stat of a chain is
/// read twice, the work would otherwise double with each link.
#[derive(Debug)]
pub struct Memo {
    /// By read and level. It is emptied when it is full, and so never allocates again.
    values: HashMap<(usize, u64), f64>,
    /// For each read that is remembered, how many levels the present batch has had it compute.
    computed: Vec<Option<usize>>,
    /// A read was needed at too many levels. All that are remembered have no value from then on.
    pub is_past_limit: bool,
}

impl Memo {
    pub fn new(reads: &[Read]) -> Self {
        let is_remembered = |read: &Read| read.readers > 1 && read.links > 1;
        let capacity = if reads.iter().any(is_remembered) { MOST_REMEMBERED } else { 0 };
        Self {
            values: HashMap::with_capacity(capacity),
            computed: reads.iter().map(|read| is_remembered(read).then_some(0)).collect(),
            is_past_limit: false,
        }
    }

    pub fn forget(&mut self) {
        self.values.clear();
        self.computed.iter_mut().flatten().for_each(|levels| *levels = 0);
        self.is_past_limit = false;
    }

    /// Says whether it has them all.
    fn recall(&self, read: usize, levels: &[f64], out: &mut [f64]) -> bool {
        for (level, out) in levels.iter().zip(out) {
            let Some(&value) = self.values.get(&(read, level.to_bits())) else { return false };
            *out = value;
        }
        true
    }

    fn remember(&mut self, read: usize, levels: &[f64], values: &[f64]) {
        if self.values.len() + levels.len() > MOST_REMEMBERED {
            self.values.clear();
        }
        for (level, &value) in levels.iter().zip(values) {
            self.values.insert((read, level.to_bits()), value);
        }
    }

    /// Counts these levels against the limit, and says whether there is room for them.
    fn spend(&mut self, read: usize, levels: usize) -> bool {
        let computed = self.computed[read].get_or_insert_default();
        *computed += levels;
        // A recurrence may read each of its levels, and the one before it.
        self.is_past_limit |= *computed > 2 * limits::LEVELS;
        !self.is_past_limit
    }
}

impl Context<'_> {
    pub fn begin_batch(&mut self) {
        if self.is_outermost {
            self.memo.computed.iter_mut().flatten().for_each(|levels| *levels = 0);
        }
    }

    /// Writes the read's stat at each of `levels` into `out`.
    pub fn read(&mut self, read: usize, levels: &[f64], out: &mut [f64]) {
        if self.memo.computed[read].is_none() {
            return self.compute(read, levels, out);
        }
        if self.memo.recall(read, levels, out) {
            return;
        }
        if !self.memo.spend(read, levels.len()) {
            return out.fill(f64::NAN);
        }
        self.compute(read, levels, out);
        self.memo.remember(read, levels, out);
    }

    fn compute(&mut self, read: usize, levels: &[f64], out: &mut [f64]) {
        let (earlier, rest) = self.earlier.split_at_mut(read);
        let (dice, instance) = (self.dice, self.instance);
        let mut context = Context { dice, instance, earlier, memo: self.memo, is_outermost: false };
        let stat = std::iter::once(rest[0].program.stats[0].value);
        rest[0].fill(levels, stat, out, &mut context);
    }
}
