//! What the profiles share: a stat's modifiers, their repetition, and the record of steps.

use crate::base::glob;
use crate::diagnostic::Span;
use crate::eval::program::{Action, Adjustment, Applied, Binary, Code, Op, Reg, TracedStep, Unary};
use crate::ir::{Group, LevelRange, Modifier, Stage, When};

/// A modifier whose amount has been compiled for one stat.
#[derive(Clone, Copy)]
pub struct Term<'m> {
    pub modifier: &'m Modifier,
    pub group: &'m Group,
    /// The index among the subject's effects of the one that brought it, and its name.
    pub effect: Option<(usize, &'m str)>,
    pub when: When,
    pub level: Reg,
    pub amount: Reg,
    /// It stands for several modifiers of its stage, and its amount is their [total](StatWriter::total).
    pub is_total: bool,
    /// The word of the exclusive effects that it stands for.
    pub strongest_of: Option<&'m str>,
}

pub struct StatWriter<'a> {
    pub code: &'a mut Code,
    pub stat: &'a str,
    pub terms: &'a [Term<'a>],
    /// How many effects act on the subject, on this stat or another.
    pub effects: usize,
    /// `None` unless the program is traced.
    pub steps: Option<&'a mut Vec<TracedStep>>,
    pub is_worded: bool,
}

impl<'a> StatWriter<'a> {
    pub(super) fn of_stage(&self, stage: Stage) -> impl Iterator<Item = &'a Term<'a>> + use<'a> {
        self.terms.iter().filter(move |term| term.modifier.stage == stage)
    }

    /// All that a term has come to by the level: a gain, a sum or a factor, by its stage.
    pub fn total(code: &'a mut Code, term: &Term) -> Reg {
        let mut writer =
            Self { code, stat: "", terms: &[], effects: 0, steps: None, is_worded: false };
        let once = match term.modifier.stage {
            Stage::Summed => writer.gain(term),
            Stage::Static => term.amount,
            Stage::Compounded | Stage::Final => {
                let factor = writer.factor(term);
                return writer.product_over(term, factor);
            }
        };
        writer.sum_over(term, once)
    }

    /// What a multiplier adds to 1, once.
    pub(super) fn gain(&mut self, term: &Term) -> Reg {
        self.code.span = term.modifier.span();
        if term.is_total {
            term.amount
        } else if term.modifier.is_percent {
            self.code.compute_with(Binary::Divide, term.amount, 100.0)
        } else {
            self.code.compute(Binary::Subtract, term.amount, Code::ONE)
        }
    }

    /// What a multiplier multiplies by, once.
    pub(super) fn factor(&mut self, term: &Term) -> Reg {
        let is_gain = if term.is_total {
            term.modifier.stage == Stage::Summed
        } else {
            term.modifier.is_percent
        };
        if !is_gain {
            return term.amount;
        }
        let gain = self.gain(term);
        self.code.add(Code::ONE, gain)
    }

    /// `each_time` added up over the times that the term has been gained.
    pub(super) fn sum_over(&mut self, term: &Term, each_time: Reg) -> Reg {
        self.code.span = term.modifier.span();
        match term.when {
            When::Always => each_time,
            When::At(range) => self.only_within(term, range, each_time, Code::ZERO),
            When::Each(range) if self.code.is_uniform(each_time) => {
                let times = self.times_gained(term, range);
                self.code.multiply(each_time, times)
            }
            When::Each(range) => {
                let gained = self.only_within(term, range, each_time, Code::ZERO);
                let sum = self.code.emit(Op::Sum(gained));
                self.code.narrow(sum)
            }
        }
    }

    fn product_over(&mut self, term: &Term, each_time: Reg) -> Reg {
        self.code.span = term.modifier.span();
        match term.when {
            When::Always => each_time,
            When::At(range) => self.only_within(term, range, each_time, Code::ONE),
            When::Each(range) if self.code.is_uniform(each_time) => {
                let times = self.times_gained(term, range);
                self.code.compute(Binary::Power, each_time, times)
            }
            When::Each(range) => {
                let gained = self.only_within(term, range, each_time, Code::ONE);
                let product = self.code.emit(Op::Product(gained));
                self.code.narrow(product)
            }
        }
    }

    fn only_within(&mut self, term: &Term, range: LevelRange, value: Reg, neutral: Reg) -> Reg {
        let holds = self.code.emit(Op::Within(range, term.level));
        self.code.select(holds, value, neutral)
    }

    fn times_gained(&mut self, term: &Term, range: LevelRange) -> Reg {
        self.code.emit(Op::Count(range, term.level))
    }

    /// Multiplies `value` by each term of a compounding stage in turn.
    pub(super) fn multiply_by(&mut self, stage: Stage, value: Reg) -> Reg {
        self.of_stage(stage).fold(value, |value, term| {
            let factor = self.factor(term);
            let total = self.product_over(term, factor);
            let value = self.code.multiply(value, total);
            self.record(term, total, |_| value);
            value
        })
    }

    /// Adds each static to `value` in turn.
    pub(super) fn add_statics(&mut self, value: Reg) -> Reg {
        self.of_stage(Stage::Static).fold(value, |value, term| {
            let total = self.sum_over(term, term.amount);
            let value = self.code.add(value, total);
            self.record(term, total, |_| value);
            value
        })
    }

    /// Records a modifier's step. `running` is asked only if the program is traced.
    pub(super) fn record(
        &mut self,
        term: &Term,
        total: Reg,
        running: impl FnOnce(&mut Code) -> Reg,
    ) {
        let Some(steps) = &mut self.steps else { return };
        let Term { modifier, group, effect, when, level, mut amount, is_total, strongest_of } =
            *term;
        let is_percent =
            if is_total { modifier.stage == Stage::Summed } else { modifier.is_percent };
        if is_total && is_percent {
            amount = self.code.compute_with(Binary::Multiply, amount, 100.0);
        }
        let names = [effect.map(|(_, name)| name), group.name.as_deref(), group.note.as_deref()];
        let implied = (modifier.is_implied && group.is_rank()).then_some("the game's default");
        let names = names.into_iter().chain([implied]).flatten().filter(|_| self.is_worded);
        steps.push(TracedStep {
            action: Action::Modify(Applied {
                stage: modifier.stage,
                when,
                is_percent,
                is_named: !is_total
                    && !modifier.is_implied
                    && !glob::is_pattern(&modifier.stat.text),
                is_from_effect: effect.is_some() || is_total,
                group: group.span,
                level,
                total,
            }),
            label: match strongest_of {
                Some(word) => format!("the strongest of `{word}`"),
                None => Vec::from_iter(names).join(", "),
            },
            formula: (self.is_worded && !is_total)
                .then(|| modifier.amount.unless_number())
                .flatten(),
            span: modifier.span(),
            amount: Some(amount),
            running: running(self.code),
        });
    }

    /// Records that the game turns the value into `running`.
    pub(super) fn quirk(&mut self, why: &str, running: Reg) -> Reg {
        self.adjust(Adjustment::Game, || why.into(), Span::NOWHERE, None, running)
    }

    pub(super) fn at_least(&mut self, least: f64, why: &str, value: Reg) -> Reg {
        let lifted = self.code.compute_with(Binary::Max, value, least);
        self.quirk(why, lifted)
    }

    /// The value, or a fault where the game's numbers of so many bits would overflow.
    pub(super) fn fit(&mut self, bits: u8, value: Reg) -> Reg {
        // The fault is the stat's, and not that of its last modifier.
        self.code.span = Span::NOWHERE;
        self.code.emit(Op::Unary(Unary::Fit(bits), value))
    }

    /// A rounding with none of exact arithmetic's forgiveness.
    pub(super) fn cut(&mut self, rounding: Unary, value: Reg) -> Reg {
        self.code.emit(Op::Unary(rounding, value))
    }

    pub fn adjust(
        &mut self,
        kind: Adjustment,
        label: impl FnOnce() -> String,
        span: Span,
        amount: Option<Reg>,
        running: Reg,
    ) -> Reg {
        if let Some(steps) = &mut self.steps {
            let label = if self.is_worded { label() } else { String::new() };
            steps.push(TracedStep {
                action: Action::Adjust(kind),
                label,
                formula: None,
                span,
                amount,
                running,
            });
        }
        running
    }
}
