//! Puts a traced stat's registers into words. It computes nothing anew.

use super::Frame;
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::diagnostic::Span;
use crate::eval::op::{DrawKind, Op, Reg};
use crate::eval::program::{Action, Applied, Note, StatPlan, Step};
use crate::ir::{Bound, Curve, Keyword, LevelRange, Stage, When};

/// One line of the working.
#[derive(Clone, Debug)]
pub struct Line {
    pub what: String,
    /// The stat's value after it.
    pub value: f64,
    /// Where it is written: the main place first.
    pub spans: Vec<Span>,
    /// It tells of something that the step above it read, and changes nothing.
    pub is_detail: bool,
}

pub fn explain(frame: Frame, stat: &StatPlan) -> Vec<Line> {
    let teller = Teller { frame, stat };
    let mut lines = Vec::new();
    for (step, _) in frame.steps(stat) {
        let value = teller.value(step.running);
        lines.push(Line {
            what: teller.step(step),
            value,
            spans: vec![frame.span_of(step)],
            is_detail: false,
        });
        // A gain that changes by level has other details at each level; this one's would mislead.
        if !matches!(&step.action, Action::Modify(applied) if teller.varies_by_gain(step, applied))
        {
            let details = frame.inputs_of(step).into_iter().filter_map(|reg| teller.detail(reg));
            let first_detail = lines.len();
            for (what, spans) in details {
                if lines[first_detail..].iter().all(|line: &Line| line.what != what) {
                    lines.push(Line { what, value, spans, is_detail: true });
                }
            }
        }
    }
    lines
}

struct Teller<'a> {
    frame: Frame<'a>,
    stat: &'a StatPlan,
}

impl Teller<'_> {
    fn value(&self, reg: Reg) -> f64 {
        self.stat.present(self.frame.get(reg))
    }

    fn show(&self, reg: Reg) -> Shortest {
        Shortest(self.value(reg))
    }

    fn step(&self, step: &Step) -> String {
        match &step.action {
            Action::Base(LevelRange::ALL) | Action::Adjust(_) => step.label.clone(),
            Action::Base(levels) => format!("{} for level {levels}", step.label),
            Action::Modify(applied) if step.label.is_empty() => self.modifier(step, applied),
            Action::Modify(applied) => format!("{} ({})", self.modifier(step, applied), step.label),
        }
    }

    fn modifier(&self, step: &Step, applied: &Applied) -> String {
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

    fn varies_by_gain(&self, step: &Step, applied: &Applied) -> bool {
        let varies = |amount: Reg| !self.frame.program().instructions[amount.index()].is_uniform;
        matches!(applied.when, When::Each(_)) && step.amount.is_some_and(varies)
    }

    fn detail(&self, reg: Reg) -> Option<(String, Vec<Span>)> {
        let program = self.frame.program();
        let (value, span) = (self.show(reg), program.instructions[reg.index()].span);
        let what = match (program.notes.get(&reg), program.op(reg)) {
            (Some(Note::Input(name)), _) => format!("input {name} = {value}"),
            (Some(Note::Elsewhere(formula)), _) => format!("{formula} = {value}"),
            (Some(Note::Stat(name)), _) => {
                let stat = program.stat(name).map(|stat| program.stats[stat].span);
                return Some((format!("stat {name} = {value}"), Vec::from_iter(stat)));
            }
            (None, Op::Curve(curve, x)) => {
                let (place, spans) = place_on(curve, self.frame.get(*x));
                return Some((
                    format!("{}({}) = {value}, {place}", curve.name, self.show(*x)),
                    spans,
                ));
            }
            (None, Op::Grid(grid, [x, y])) => {
                return Some((
                    format!("{}({}, {}) = {value}", grid.name, self.show(*x), self.show(*y)),
                    vec![grid.name.span],
                ));
            }
            (None, Op::Lookup(lookup, x)) => {
                let &(key, _, span) = lookup.at(self.frame.get(*x));
                return Some((
                    format!(
                        "{}({}) = {value}, under key {}",
                        lookup.name,
                        self.show(*x),
                        Shortest(key)
                    ),
                    vec![span],
                ));
            }
            (None, Op::Draw(draw, [low, high, _])) => {
                let kind = if draw.kind == DrawKind::Real { "" } else { "whole numbers " };
                format!("drew {value} from {kind}{} to {}", self.show(*low), self.show(*high))
            }
            (None, Op::ZeroSum { group, .. }) => {
                let group = &program.zero_sums[*group];
                let (low, high) = (Shortest(group.low), Shortest(group.high));
                format!("drew {value} from {low} to {high}, one of {} that sum to 0", group.members)
            }
            _ => return None,
        };
        Some((what, vec![span]))
    }
}

/// Where `x` lies among the curve's points, and where those points are written.
fn place_on(curve: &Curve, x: f64) -> (String, Vec<Span>) {
    let point =
        |index: usize| format!("({}, {})", Shortest(curve.xs[index]), Shortest(curve.ys[index]));
    let below = curve.point_below(number::snap(x));
    let beyond = match curve.bound {
        Bound::Clamp => "held at",
        Bound::Extrapolate => "extrapolated from",
        Bound::Wrap => "wrapped around from",
    };
    let place = if number::snap(x) == curve.xs[below] {
        format!("at the point {}", point(below))
    } else if x < curve.xs[0] {
        format!("{beyond} its first point {}", point(0))
    } else if below + 1 == curve.xs.len() {
        format!("{beyond} its last point {}", point(below))
    } else {
        let place = format!(
            "{} between {} and {}",
            curve.interpolation.word(),
            point(below),
            point(below + 1)
        );
        return (place, curve.spans[below..=below + 1].to_vec());
    };
    (place, vec![curve.spans[below]])
}
