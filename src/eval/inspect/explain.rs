//! Puts a traced stat's registers into words. It computes nothing anew.

use std::collections::HashSet;

use itertools::Itertools;

use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::diagnostic::{Name, Span};
use crate::eval::model::is_spelt;
use crate::eval::program::{
    Action, Aggregate, Applied, Instance, Note, Op, Reg, StatPlan, TracedStep, Unary,
};
use crate::eval::random::{Dice, DrawKind};
use crate::eval::run::{Frame, Machine, members_at, word_in};
use crate::ir::{Bound, Curve, Keyword, LevelRange, Stage, When};

/// One line of the working.
#[derive(Clone, Debug)]
pub struct Line {
    pub what: String,
    /// The stat's value after it.
    pub value: f64,
    /// Where it is written: the main span first.
    pub spans: Vec<Span>,
    /// 0 for a step. A deeper line tells of what the line above it read, and changes nothing.
    pub depth: usize,
    source: Option<Source>,
}

/// A value that has a working of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    Stat(usize),
    Member { role: usize, read: usize, level: Reg },
    Link { group: usize, level: Reg },
}

/// How many of the terms of a sum over levels are listed; the latest are.
const MOST_TERMS: f64 = 8.0;

/// The working of a stat. It goes on into each link's target and each member of a matchup, down to
/// their lines and cells. The machine's program is worded, and reaches `level`.
pub fn explain(machine: &mut Machine, stat: &StatPlan, level: f64) -> Vec<Line> {
    let follows_stats = !machine.instance().members.is_empty();
    follow(machine, (stat, level), follows_stats, &mut HashSet::new())
}

/// `told` has what has been worked out already, for this entity and level.
fn follow(
    machine: &mut Machine,
    (stat, level): (&StatPlan, f64),
    follows_stats: bool,
    told: &mut HashSet<Source>,
) -> Vec<Line> {
    let (mut lines, dice) = (Vec::new(), machine.dice());
    let of_member = |member: &Instance, read: usize, level: f64| {
        let (mut machine, stat) = (Machine::new(member.clone(), dice), member.wanted(read));
        follow(&mut machine, (stat, level), follows_stats, &mut HashSet::new())
    };
    for line in own_lines(machine, stat, level) {
        let (value, depth) = (line.value, line.depth + 1);
        let inner = match line.source.filter(|&source| told.insert(source)) {
            Some(Source::Stat(stat)) if follows_stats => {
                follow(machine, (&machine.program().clone().stats[stat], level), true, told)
            }
            Some(Source::Member { role, read, level: at }) => {
                let at = machine.at(level).get(at);
                of_member(&machine.instance().members[role].instance, read, at)
            }
            Some(Source::Link { group, level: at }) => {
                let at = machine.at(level).get(at);
                let link = &machine.instance().groups[group];
                link.target().map_or_else(Vec::new, |it| of_member(it, 0, link.level_for(at)))
            }
            Some(Source::Stat(_)) | None => Vec::new(),
        };
        lines.push(line);
        for mut line in inner {
            if line.depth == 0 {
                line.what = format!("{}: {}", Shortest(line.value), line.what);
            }
            lines.push(Line { value, depth: depth + line.depth, ..line });
        }
    }
    lines
}

/// The program reaches `level`.
fn own_lines(machine: &mut Machine, stat: &StatPlan, level: f64) -> Vec<Line> {
    let (instance, dice) = (&machine.instance().clone(), machine.dice());
    let (mut steps, mut terms) = (Vec::new(), Vec::new());
    let teller = Teller { frame: machine.at(level), stat, instance, dice };
    for (step, _) in teller.frame.steps(stat) {
        let (mut details, series) = teller.details(step);
        for (reg, levels) in series {
            let (left_out, listed) = split_series(levels, level);
            if !left_out.is_empty() {
                details.push(Detail::new(format!("level {left_out}: not listed"), []));
            }
            for level in listed {
                terms.push(Term { reg, level, step: steps.len(), detail: details.len() });
                details.push(Detail::default());
            }
        }
        let (what, spans) = (teller.step(step), vec![teller.frame.span_of(step)]);
        steps.push((
            Line { what, value: teller.value(step.running), spans, depth: 0, source: None },
            details,
        ));
    }
    // In this order, each earlier level is computed once, however many terms need it.
    terms.sort_by(|a, b| a.level.total_cmp(&b.level));
    for Term { reg, level, step, detail } in terms {
        steps[step].1[detail] = Teller { frame: machine.at(level), stat, instance, dice }.term(reg);
    }
    let mut lines = Vec::new();
    for (line, details) in steps {
        let value = line.value;
        lines.push(line);
        for Detail { what, spans, source } in details.into_iter().unique_by(|it| it.what.clone()) {
            lines.push(Line { what, value, spans, depth: 1, source });
        }
    }
    lines
}

#[derive(Default)]
struct Detail {
    what: String,
    spans: Vec<Span>,
    source: Option<Source>,
}

impl Detail {
    fn new(what: String, spans: impl IntoIterator<Item = Span>) -> Self {
        Self { what, spans: Vec::from_iter(spans), source: None }
    }
}

/// One level's part in a sum over levels, and the line that is kept for it.
struct Term {
    reg: Reg,
    level: f64,
    step: usize,
    detail: usize,
}

/// Of the levels of a series up to `last`, those that are left out and those that are listed.
fn split_series(levels: LevelRange, last: f64) -> (LevelRange, impl Iterator<Item = f64>) {
    let levels = LevelRange::new(levels.first, levels.last.min(last));
    // To say that one term is not listed takes as much room as to list it.
    let listed = if levels.count() > MOST_TERMS + 1.0 { MOST_TERMS } else { levels.count() };
    let left_out = LevelRange::new(levels.first, levels.last - listed);
    (left_out, (1..=listed as u32).map(move |step| left_out.last + f64::from(step)))
}

struct Teller<'a> {
    frame: Frame<'a>,
    stat: &'a StatPlan,
    instance: &'a Instance,
    dice: Dice,
}

impl Teller<'_> {
    fn value(&self, reg: Reg) -> f64 {
        self.stat.present(self.frame.get(reg))
    }

    fn show(&self, reg: Reg) -> String {
        self.word(reg).map_or_else(|| Shortest(self.value(reg)).to_string(), |it| format!("'{it}'"))
    }

    fn word(&self, reg: Reg) -> Option<Name> {
        let is_text = self.frame.program().is_text(reg);
        is_text.then(|| word_in(self.frame, reg, self.instance, self.dice))?
    }

    /// If `reg` is a link's value: whose that is, and where the word stands that leads there.
    fn link(&self, mut reg: Reg, name: &str) -> Option<Detail> {
        let (value, word) = (self.show(reg), self.word(reg));
        while let Op::Unary(..) | Op::Select(_) = self.frame.program().op(reg) {
            reg = self.frame.operands_used(reg).last()?;
        }
        let Op::Group(foreign, level) = *self.frame.program().op(reg) else { return None };
        let (group, link) = (foreign.index, &self.instance.groups[foreign.index]);
        let (target, at) = (&link.target()?.name, Shortest(link.level_for(self.frame.get(level))));
        if let Some(word) = word {
            return Some(Detail::new(format!("{name} = {value}, of {target}"), [word.span]));
        }
        let plan = self.instance.linked.links.iter().find(|plan| plan.group == group)?;
        let start = self.instance.words[plan.word].written.span;
        let detail = Detail::new(format!("{name} = {value}, of {target} at level {at}"), [start]);
        Some(Detail { source: Some(Source::Link { group, level }), ..detail })
    }

    /// What the step read, and each series that it adds up, with its levels.
    fn details(&self, step: &TracedStep) -> (Vec<Detail>, Vec<(Reg, LevelRange)>) {
        let mut details = Vec::new();
        if let Some(formula) = &step.formula {
            details.push(Detail::new(format!("from {}", words::shorten(formula, 400)), []));
        }
        if let (Some(applied), Some(gain)) = (step.applied(), step.amount)
            && self.varies_by_gain(step, applied)
        {
            return (details, vec![(gain, applied.when.range())]);
        }
        let inputs = self.frame.inputs_of(step.amount);
        details.extend(inputs.iter().filter_map(|&reg| self.detail(reg)));
        (details, inputs.into_iter().filter_map(|reg| self.terms_of_sum(reg)).collect())
    }

    /// What `term` is at this level, with the curves read and the draws made for it.
    fn term(&self, term: Reg) -> Detail {
        let mut text = format!("level {}: {}", Shortest(self.frame.level()), self.show(term));
        let mut spans = Vec::new();
        for reg in self.frame.inputs_of(Some(term)) {
            if matches!(self.frame.program().op(reg), Op::Curve(..) | Op::Draw(..))
                && let Some(detail) = self.detail(reg)
            {
                text += &format!("; {}", detail.what);
                spans.extend(detail.spans);
            }
        }
        Detail::new(text, spans)
    }

    fn step(&self, step: &TracedStep) -> String {
        match &step.action {
            Action::Base(LevelRange::ALL) | Action::Adjust(_) => step.label.clone(),
            Action::Base(levels) => format!("{} for level {levels}", step.label),
            Action::Modify(applied) if step.label.is_empty() => self.modifier(step, applied),
            Action::Modify(applied) => format!("{} ({})", self.modifier(step, applied), step.label),
        }
    }

    fn modifier(&self, step: &TracedStep, applied: &Applied) -> String {
        let signed = |value: f64| {
            format!("{}{}", if value < 0.0 { "-" } else { "+" }, Shortest(value.abs()))
        };
        let written = |amount: f64| match applied.stage {
            Stage::Static => signed(amount),
            _ if applied.is_percent => signed(amount) + "%",
            _ => format!("×{}", Shortest(amount)),
        };
        let once = written(step.amount.map_or(0.0, |amount| self.value(amount)));
        let kind = match applied.stage {
            Stage::Summed => " of the base",
            Stage::Final => " final",
            Stage::Compounded | Stage::Static => "",
        };
        match applied.when {
            When::Always => format!("{once}{kind}"),
            When::At(range) if range.last.is_infinite() => {
                format!("{once}{kind} from level {}", Shortest(range.first))
            }
            When::At(range) => format!("{once}{kind} at level {range}"),
            When::Each(range) => {
                let times = range.reached_by(self.frame.get(applied.level));
                let levels = LevelRange::new(range.first, range.first + times - 1.0);
                let total = match applied.stage {
                    Stage::Summed => {
                        signed(self.stat.present(100.0 * self.frame.get(applied.total))) + "%"
                    }
                    Stage::Static => signed(self.value(applied.total)),
                    Stage::Compounded | Stage::Final => format!("×{}", self.show(applied.total)),
                };
                if self.varies_by_gain(step, applied) {
                    format!("{total}{kind}, gained over level {levels}")
                } else {
                    format!(
                        "{total}{kind}: {once} at {}, {levels}",
                        words::count(times as usize, "level")
                    )
                }
            }
        }
    }

    fn varies_by_gain(&self, step: &TracedStep, applied: &Applied) -> bool {
        let varies = |amount: Reg| !self.frame.program().instructions[amount.index()].is_uniform;
        matches!(applied.when, When::Each(_)) && step.amount.is_some_and(varies)
    }

    /// If `reg` is a `sum_before` or a `sum_through`, what it adds up and over which levels.
    fn terms_of_sum(&self, mut reg: Reg) -> Option<(Reg, LevelRange)> {
        let program = self.frame.program();
        program.notes.get(&reg).filter(|note| matches!(note, Note::Elsewhere(_)))?;
        while let Op::Unary(_, inner) = *program.op(reg) {
            reg = inner;
        }
        let Op::Sum(addend) = *program.op(reg) else { return None };
        let Op::Select([counts, term, _]) = *program.op(addend) else { return None };
        let Op::Within(levels, _) = *program.op(counts) else { return None };
        Some(match *program.op(term) {
            Op::Previous(term) => {
                (term, LevelRange::new(levels.first - 1.0, self.frame.level() - 1.0))
            }
            _ => (term, levels),
        })
    }

    /// Where the number is written that a choice by level comes to, as among the rows of a sheet.
    fn chosen_span(&self, mut reg: Reg) -> Span {
        let (program, mut span) = (self.frame.program(), Span::NOWHERE);
        while let Op::Select([condition, then, otherwise]) = *program.op(reg) {
            reg = if self.frame.get(condition) == 0.0 { otherwise } else { then };
            span = program.instructions[reg.index()].span;
        }
        if matches!(program.op(reg), Op::Constant(_)) { span } else { Span::NOWHERE }
    }

    /// If `reg` is a group's value: how many count, and whose it is if it is one member's.
    fn members_of_group(&self, mut reg: Reg) -> Option<String> {
        let program = self.frame.program();
        while let Op::Unary(Unary::Copy | Unary::Single, inner) = *program.op(reg) {
            reg = inner;
        }
        let Op::Group(foreign, level) = *program.op(reg) else { return None };
        let group = &self.instance.groups[foreign.index];
        let members: Vec<_> = members_at(group, self.frame.get(level), self.dice).collect();
        let is_extreme = matches!(group.aggregate, Aggregate::Min | Aggregate::Max);
        Some(match members.iter().find(|(_, value)| is_extreme && *value == self.frame.get(reg)) {
            Some((member, _)) => format!(", that of {} among {}", member.name, members.len()),
            None => format!(", over {}", words::count(members.len(), "member")),
        })
    }

    fn detail(&self, reg: Reg) -> Option<Detail> {
        let program = self.frame.program();
        let (value, span) = (self.show(reg), program.instructions[reg.index()].span);
        let what = match (program.notes.get(&reg), program.op(reg)) {
            (Some(Note::Input(name)), _) if let Some(word) = self.word(reg) => {
                return Some(Detail::new(format!("text {name} = {value}"), [word.span]));
            }
            (Some(Note::Elsewhere(name)), _) if let Some(link) = self.link(reg, name) => {
                return Some(link);
            }
            (Some(Note::Input(name)), input) => {
                let chosen = self.chosen_span(input.operands()[0]).or(span);
                return Some(Detail::new(format!("input {name} = {value}"), [chosen]));
            }
            (Some(Note::Elsewhere(formula) | Note::Function(formula)), _) => {
                format!("{formula} = {value}{}", self.members_of_group(reg).unwrap_or_default())
            }
            (Some(&Note::Changed(written)), _) => {
                format!("{value} is set in place of {}", Shortest(written))
            }
            (Some(Note::Stat(name)), _) => {
                let stat = program.stat(name);
                let detail = Detail::new(
                    format!("stat {name} = {value}"),
                    stat.map(|it| program.stats[it].span),
                );
                return Some(Detail { source: stat.map(Source::Stat), ..detail });
            }
            (None, &Op::Member { role, read, level }) => {
                let (plan, member) = (&program.roles[role], &self.instance.members[role]);
                let (stat, own) = (&plan.reads[read].text, &member.instance.wanted(read).name);
                let own = if is_spelt(own, stat) { String::new() } else { format!("{own} ") };
                let (name, at) = (&member.instance.name, self.show(level));
                if let Some(word) = self.word(reg) {
                    let what = format!("{}.{stat} = {value}, of {name}", plan.name);
                    return Some(Detail::new(what, [word.span]));
                }
                let what = format!("{}.{stat} = {value}, {own}of {name} at level {at}", plan.name);
                return Some(Detail {
                    source: Some(Source::Member { role, read, level }),
                    ..Detail::new(what, [])
                });
            }
            (None, Op::Curve(curve, x)) => {
                let (position, spans) =
                    position_on(&curve.with(&self.instance.arguments), self.frame.get(*x));
                return Some(Detail::new(
                    format!("{}({}) = {value}, {position}", curve.name, self.show(*x)),
                    spans,
                ));
            }
            (None, &Op::Grid(ref grid, [x, y])) => {
                let what = format!("{}({}, {}) = {value}", grid.name, self.show(x), self.show(y));
                let cell = grid.span_at(self.frame.get(x), self.frame.get(y));
                return Some(Detail::new(what, [cell.unwrap_or(grid.name.span)]));
            }
            (None, &Op::Lookup(ref lookup, x)) => {
                let &(key, _, span) = lookup.at(self.frame.get(x))?;
                let mut what = format!("{}({}) = {value}", lookup.name, self.show(x));
                if !lookup.keys.are_words() {
                    what += &format!(", under key {}", Shortest(key));
                }
                return Some(Detail::new(what, [span]));
            }
            (None, Op::Draw(draw, [low, high, _])) => {
                let kind = if draw.kind == DrawKind::Real { "" } else { "whole numbers " };
                format!("drew {value} from {kind}{} to {}", self.show(*low), self.show(*high))
            }
            (None, Op::ZeroSum { group, ends, .. }) => {
                let [low, high] = ends.map(|end| Shortest(self.frame.get(end)));
                let members = program.zero_sums[*group].members;
                format!("drew {value} from {low} to {high}, one of {members} that sum to 0")
            }
            _ => return None,
        };
        Some(Detail::new(what, [span]))
    }
}

/// Where `x` lies among the curve's points, and where those points are written.
fn position_on(curve: &Curve, x: f64) -> (String, Vec<Span>) {
    let point =
        |index: usize| format!("({}, {})", Shortest(curve.xs[index]), Shortest(curve.ys[index]));
    let below = curve.point_below(number::round15(x));
    let beyond = match curve.bound {
        Bound::Clamp => "held at",
        Bound::Extrapolate => "extrapolated from",
        Bound::Wrap => "wrapped around from",
    };
    let position = if number::round15(x) == curve.xs[below] {
        format!("at the point {}", point(below))
    } else if x < curve.xs[0] {
        format!("{beyond} its first point {}", point(0))
    } else if below + 1 == curve.xs.len() {
        format!("{beyond} its last point {}", point(below))
    } else {
        let position = format!(
            "{} between {} and {}",
            curve.interpolation.word(),
            point(below),
            point(below + 1)
        );
        return (position, curve.spans[below..=below + 1].to_vec());
    };
    (position, vec![curve.spans[below]])
}
