//! Traces a value that is not finite back to the operation that made it so.

use std::borrow::Cow;

use itertools::izip;

use super::frame::Frame;
use super::machine::Machine;
use super::members::members_at;
use super::registers::Registers;
use super::words::word_in;
use crate::base::number::{self, Shortest};
use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Severity, Span, codes};
use crate::eval::program::{Binary, DeadEnd, Instance, Op, Reg, StatPlan, Unary};
use crate::eval::random::{Dice, DrawKind};
use crate::ir::{self, LevelSet};

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    help: Cow<'static, str>,
    span: Span,
    /// The span of the stat that was wanted.
    stat_span: Span,
    /// The span to show if there is no better one.
    entity_span: Span,
    entity: String,
    level: f64,
    /// How many more of the entity's stats have a fault that was not traced.
    pub(super) left_out: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Overflow,
    /// `previous` at the first level, or a stat read outside its own levels.
    NoValue,
    /// A link or a key leads nowhere. The fault is at the word, and at every level.
    Word,
    /// The value exists, but takes more work than levelmod allows.
    Limit,
    Other,
}

impl Fault {
    /// `stat` of `entity` is what was wanted at `level`; the fault may lie in something that it reads.
    pub fn diagnostic(&self, entity: &str, what: &str, span: Span, level: f64) -> Diagnostic {
        if self.kind == FaultKind::Word {
            let error =
                codes::UNKNOWN_NAME.error(self.span.or(span).or(self.entity_span), &self.message);
            return error
                .help(&self.help)
                .label(span, format_args!("needed for {what}"))
                .about(entity)
                .once();
        }
        let mut message =
            format!("{}, for `{}` at level {}", self.message, self.entity, Shortest(self.level));
        if (entity, level) != (&self.entity, self.level) {
            message += &format!(", which `{entity}` needs at level {}", Shortest(level));
        }
        let code = if self.kind == FaultKind::Limit { &codes::LIMIT } else { &codes::NOT_FINITE };
        let mut error =
            code.error(self.span.or(span).or(self.entity_span), message).help(&self.help);
        error.add_left_out(self.left_out);
        error.label(span, format_args!("needed for {what}")).about(entity).at_level(level).once()
    }

    pub fn in_stat(&self, entity: &str, stat: &StatPlan, level: f64) -> Diagnostic {
        self.diagnostic(entity, &format!("`{}`", stat.name), self.stat_span, level)
            .of_stat(&stat.name)
    }

    /// As [`Self::in_stat`], but only a warning for an overflow that the game carries on past.
    pub fn as_in_game(&self, entity: &str, stat: &StatPlan, level: f64) -> Diagnostic {
        let mut diagnostic = self.in_stat(entity, stat, level);
        if let (FaultKind::Overflow, Some(sequel)) = (self.kind, stat.profile.after_overflow) {
            diagnostic.severity = Severity::Warning;
            diagnostic.message += &format!("; {sequel}");
        }
        diagnostic
    }
}

/// Why the stat has no value at `level`.
pub fn trace_stat_fault(machine: &mut Machine, stat: &StatPlan, level: f64) -> Fault {
    Fault {
        stat_span: machine.instance().own_span(stat.span),
        ..trace_fault(machine, stat.value, level)
    }
}

/// Why `reg` is not finite at `level`.
pub fn trace_fault(machine: &mut Machine, reg: Reg, level: f64) -> Fault {
    let mut fault = fault_in(machine, machine.own(), reg, level);
    fault.entity_span = machine.instance().span;
    fault
}

/// `index` is the program's among the machine's.
fn fault_in(machine: &mut Machine, index: usize, mut reg: Reg, mut level: f64) -> Fault {
    let Registers { program, entity, .. } = machine.registers(index);
    let (program, entity) = (program.clone(), entity.clone());
    let mut span = Span::NOWHERE;
    let own = (index == machine.own()).then(|| machine.instance().clone());
    let span_of = |reg: Reg| {
        let span = program.instructions[reg.index()].span;
        own.as_ref().map_or(span, |instance| instance.own_span(span))
    };
    let fault = |(kind, message, help): Cause, span, level| Fault {
        kind,
        message,
        help: help.into(),
        span,
        stat_span: Span::NOWHERE,
        entity_span: Span::NOWHERE,
        entity: entity.to_string(),
        level,
        left_out: 0,
    };
    let bad_word = |(word, message, help): BadWord, span: Span, level| Fault {
        help: help.into(),
        ..fault((FaultKind::Word, message, ""), word.or(span), level)
    };
    if !program.reaches(level) {
        return fault(out_of_reach(&program.levels, level), span, level);
    }
    loop {
        let frame = machine.frame(index, level);
        while let Some(operand) = faulty_operand(frame, reg) {
            span = span_of(reg).or(span);
            reg = operand;
        }
        if !matches!(program.op(reg), Op::Absent) {
            span = span_of(reg).or(span);
        }
        match *program.op(reg) {
            Op::Previous(source) if level > program.start => {
                (reg, level) = (source, start_of_faults(machine, index, source, level - 1.0));
            }
            Op::Sum(source) | Op::Product(source) => {
                let mut levels = levels_through(program.start, level);
                match levels.find(|&level| !machine.frame(index, level).get(source).is_finite()) {
                    Some(earlier) => (reg, level) = (source, earlier),
                    None => return fault(overflow(), span, level),
                }
            }
            Op::Read(foreign, at) => {
                let at = frame.get(at);
                if machine.memo.is_past_limit {
                    return fault(read_too_often(), span, level);
                }
                let stat = machine.registers(foreign.index).program.stats[0].value;
                let inner = fault_in(machine, foreign.index, stat, at);
                return Fault { span: inner.span.or(span), ..inner };
            }
            Op::Member { role, read, level: at } => {
                let at = frame.get(at);
                let inner = member_fault(
                    &machine.instance().members[role].instance,
                    read,
                    at,
                    machine.dice(),
                );
                return Fault { span: inner.span.or(span), ..inner };
            }
            Op::Group(foreign, at) => {
                let (at, dice) = (frame.get(at), machine.dice());
                let group = &machine.instance().groups[foreign.index];
                if let Some(dead_end) = &group.dead_end {
                    let (word, message, help) = leads_nowhere(dead_end);
                    return bad_word(
                        (machine.instance().own_span(word), message, help),
                        span,
                        level,
                    );
                }
                let at = group.level_for(at);
                let members: Vec<_> = members_at(group, at, dice).collect();
                let Some((member, _)) = members.iter().find(|(_, value)| !value.is_finite()) else {
                    return fault(
                        if members.is_empty() { empty_group(at) } else { overflow() },
                        span,
                        level,
                    );
                };
                let inner = member_fault(member, 0, at, dice);
                return Fault { span: inner.span.or(span), ..inner };
            }
            _ => {
                let cause = cause(frame, reg);
                return match missing_key(machine, index, reg, level) {
                    Some(word) => bad_word(word, span, level),
                    None => fault(cause, span, level),
                };
            }
        }
    }
}

/// The first of the unbroken run of faulty levels that ends at `last`.
fn start_of_faults(machine: &mut Machine, index: usize, reg: Reg, last: f64) -> f64 {
    let first = machine.registers(index).program.start;
    let is_sound = |&level: &f64| machine.frame(index, level).get(reg).is_finite();
    let last_sound = levels_through(first, last).filter(is_sound).last();
    last_sound.map_or(first, |level| level + 1.0).min(last)
}

fn member_fault(instance: &Instance, wanted: usize, level: f64, dice: Dice) -> Fault {
    trace_fault(&mut Machine::new(instance.clone(), dice), instance.wanted(wanted).value, level)
}

fn levels_through(first: f64, last: f64) -> impl Iterator<Item = f64> {
    (0..=(last - first) as usize).map(move |step| first + step as f64)
}

fn faulty_operand(frame: Frame, reg: Reg) -> Option<Reg> {
    let looks_back = frame.program().op(reg).has_memory();
    frame.operands_used(reg).find(|&operand| !looks_back && !frame.get(operand).is_finite())
}

type Cause = (FaultKind, String, &'static str);

/// Where the word is written, the message and the help.
type BadWord = (Span, String, String);

const FILL_IT_IN: &str = "fill it in, or let the formula test for `''` first";

fn leads_nowhere(DeadEnd { word, reason, names }: &DeadEnd) -> BadWord {
    if word.text.trim().is_empty() {
        return (
            word.span,
            "this text is empty, so its link leads nowhere".into(),
            FILL_IT_IN.into(),
        );
    }
    // A very large sheet may have a fault in each row, so there only the neighbours are searched.
    const MOST_NAMES: usize = 2000;
    let folded = ir::folded(&word.text);
    let start =
        names.partition_point(|name| ir::folded(name) < folded).saturating_sub(MOST_NAMES / 2);
    let near = &names[start.min(names.len().saturating_sub(MOST_NAMES))..];
    let near = near.iter().take(MOST_NAMES).map(String::as_str);
    let help = reason.map_or_else(|| words::suggest(&word.text, near), String::from);
    (word.span, format!("there is no entity or effect `{word}` for this link"), help)
}

/// The fault, if `reg` reads a grid or a look-up with a word that it lacks.
fn missing_key(machine: &mut Machine, index: usize, reg: Reg, level: f64) -> Option<BadWord> {
    let (instance, dice) = (machine.instance().clone(), machine.dice());
    let frame = machine.frame(index, level);
    let op = frame.program().op(reg);
    let (table, keys, sides): (_, &[_], &[_]) = match op {
        Op::Grid(grid, _) => (&grid.name, &grid.keys, &["column", "row"]),
        Op::Lookup(lookup, _) => (&lookup.name, std::slice::from_ref(&lookup.keys), &["key"]),
        _ => return None,
    };
    let (keys, side, &key) = izip!(keys, sides, op.operands())
        .find(|&(keys, _, &key)| keys.are_words() && keys.index_of(frame.get(key)).is_none())?;
    let word = word_in(frame, key, &instance, dice)?;
    if word.text.trim().is_empty() {
        return Some((
            word.span,
            format!("this text is empty, so it is no {side} of `{table}`"),
            FILL_IT_IN.into(),
        ));
    }
    let help = words::suggest(&word.text, keys.iter().map(|key| key.text.as_str()));
    Some((word.span, format!("`{table}` has no {side} `{word}`"), help))
}

fn overflow() -> Cause {
    (FaultKind::Overflow, "the value overflows".into(), "slow the growth, or end the levels sooner")
}

fn empty_group(level: f64) -> Cause {
    let message = format!("none of these has a value at level {}", Shortest(level));
    (FaultKind::NoValue, message, "name a level that one of them has, as the third argument")
}

fn read_too_often() -> Cause {
    let message = format!("an entity is read at more than the limit of {} levels", limits::LEVELS);
    (FaultKind::Limit, message, "look for a chain of `of` that asks for new levels at each link")
}

fn out_of_reach(levels: &LevelSet, level: f64) -> Cause {
    if !levels.holds(level, true) {
        let help = "name a level that exists, as in `of('boss', hp, min(level, 10))`";
        (FaultKind::Other, format!("there are only the levels {levels}"), help)
    } else if number::is_whole(level) {
        let message = format!("a recurrence is followed for a limit of {} levels", limits::LEVELS);
        (FaultKind::Limit, message, "write it as a formula of `level` alone")
    } else {
        (FaultKind::Other, "only whole levels can be computed".into(), "ask for a whole level")
    }
}

fn cause(frame: Frame, reg: Reg) -> Cause {
    let show = |reg| Shortest(number::round15(frame.get(reg)));
    let guard = "guard it with `if(…)`, or keep it in range with `max(…)`";
    let (message, help) = match *frame.program().op(reg) {
        Op::Previous(_) => {
            let help = "say what to start from: `previous(x, default)`";
            return (FaultKind::NoValue, "there is no level before the first".into(), help);
        }
        Op::Absent | Op::Table(..) => {
            let help = "read it only within its own `levels`";
            return (FaultKind::NoValue, "a stat is read where it has no value".into(), help);
        }
        Op::Binary(Binary::Divide | Binary::Remainder, [_, b]) if frame.get(b) == 0.0 => {
            ("division by zero".into(), guard)
        }
        Op::Binary(Binary::Power, [a, b]) if frame.get(reg).is_nan() => {
            (format!("{} to the power of {} has no value", show(a), show(b)), guard)
        }
        Op::Unary(Unary::Fit(bits), x) => {
            let largest = (1_u64 << (bits - 1)) - 1;
            let message = format!("{} is past the {largest} that the game's numbers hold", show(x));
            return (FaultKind::Overflow, message, "lower the number, or its gains");
        }
        Op::Math(math, x) if frame.get(reg).is_nan() => {
            (format!("{} has no {}", show(x), math.result), guard)
        }
        Op::Draw(draw, [low, high, _]) if frame.get(reg).is_nan() => {
            let help = match draw.kind {
                DrawKind::Real => "put the lower end first",
                _ => "`random_int` takes whole numbers, the lower first",
            };
            (format!("nothing can be drawn from {} to {}", show(low), show(high)), help)
        }
        Op::Lookup(ref lookup, x) => (
            format!("`{}` holds no number for {}", lookup.name, show(x)),
            "a formula can read only numbers",
        ),
        _ => return overflow(),
    };
    (FaultKind::Other, message, help)
}
