//! One stat: its base, its modifiers, its rounding and its limits.

use std::sync::Arc;

use super::{Compiler, Goal, Scope};
use crate::base::number::Shortest;
use crate::base::{glob, words};
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::arithmetic::{self, Term, Worksheet};
use crate::eval::code::Code;
use crate::eval::op::{Binary, Op, Reg, ValueTable};
use crate::eval::program::{Action, Adjustment, StatPlan, Step};
use crate::eval::resolve::{BaseRule, Options, Setup, Sheet};
use crate::eval::run::Key;
use crate::ir::{
    Base, Engine, Group, Keyword, LevelRange, Modifier, Rounding, Series, Stage, When,
};

#[derive(Default)]
pub struct Slot<'m> {
    modifiers: Vec<Placed<'m>>,
    pub base: Option<Reg>,
    pub plan: Option<StatPlan>,
}

#[derive(Clone, Copy)]
struct Placed<'m> {
    owner: Option<usize>,
    group: &'m Group,
    modifier: &'m Modifier,
}

pub struct SharedAmount<'m> {
    modifier: &'m Modifier,
    owner: Option<usize>,
    engine: Engine,
    amount: Reg,
}

/// A slot for each stat, holding the modifiers that act on it.
pub fn slots<'m>(sheet: &Sheet<'m>, setup: &Setup) -> Vec<Slot<'m>> {
    let mut slots: Vec<_> = sheet.stats.iter().map(|_| Slot::default()).collect();
    for &(owner, group) in &sheet.groups {
        for modifier in group.modifiers.iter().filter(|it| setup.without != Some(it.span())) {
            for index in sheet.targets(&modifier.stat.text) {
                slots[index].modifiers.push(Placed { owner, group, modifier });
            }
        }
    }
    slots
}

impl<'m> Compiler<'m, '_> {
    /// The stat's finished value.
    pub(super) fn stat(&mut self, index: usize, asked_at: Span) -> Reg {
        if let Some(plan) = &self.stats[index].plan {
            return plan.value;
        }
        let Some((&name, rule)) = self.sheet.stats.get_index(index) else { return Code::FAULT };
        self.pursue(Goal::Stat { entity: self.sheet.name, name }, asked_at, |compiler| {
            let engine = rule.options.engine.unwrap_or(compiler.sheet.engine);
            let outer = std::mem::replace(&mut compiler.code.engine, engine);
            let plan = compiler.plan(index, name);
            compiler.code.engine = outer;
            compiler.stats[index].plan.insert(plan).value
        })
    }

    fn plan(&mut self, index: usize, name: &'m str) -> StatPlan {
        let rule = &self.sheet.stats[index];
        let (options, site) = (&rule.options, self.key.text("stat").text(name));
        let mut steps = Vec::new();
        let base = self.base(index, site, &mut steps);
        self.stats[index].base = Some(base);
        let terms = self.terms(index, site);
        let limits = [("min", options.min), ("max", options.max)].map(|(side, limit)| {
            limit.map(|limit| {
                (limit.span, self.formula(limit, &mut Scope::per_level(site.text(side))))
            })
        });
        let mut worksheet = Worksheet {
            code: &mut self.code,
            stat: name,
            terms: &terms,
            effects: self.sheet.uses.len(),
            steps: self.setup.is_traced.then_some(&mut steps),
        };
        let rounds_itself = options.round.is_some() || options.decimals.is_some();
        let value = arithmetic::modify(&mut worksheet, base, rounds_itself);
        worksheet.code.span = rule.span;
        let value = round(&mut worksheet, value, options, rule.span);
        let mut value = limit(&mut worksheet, value, limits);
        if let Some(levels) = options.levels {
            let (exists, absent) =
                (self.code.emit(Op::Within(levels, Code::LEVEL)), self.code.emit(Op::Absent));
            value = self.code.select(exists, value, absent);
        }
        let multiplies_base = |term: &Term| term.modifier.stage < Stage::Static;
        StatPlan {
            name: name.into(),
            span: rule.span.or(self.sheet.span),
            engine: self.code.engine,
            is_hidden: options.is_hidden(),
            has_base: rule.base.is_some(),
            swallows_multiplier: rule.base.is_none()
                && (terms.iter().any(multiplies_base)
                    || !terms.is_empty()
                        && terms.iter().all(|term| term.modifier.stage == Stage::Final)),
            levels: options.levels.unwrap_or(LevelRange::ALL),
            value,
            steps,
        }
    }

    fn base(&mut self, index: usize, site: Key, steps: &mut Vec<Step>) -> Reg {
        let rule = &self.sheet.stats[index];
        let is_traced = self.setup.is_traced;
        let mut record = |label: &str, levels, span, value| {
            if is_traced {
                let action = Action::Base(levels);
                steps.push(Step {
                    action,
                    label: label.into(),
                    span,
                    amount: Some(value),
                    running: value,
                });
            }
            value
        };
        let own_levels = rule.options.levels.unwrap_or(LevelRange::ALL);
        let needed = self.sheet.levels.intersect(own_levels);
        let scope = || Scope { base_of: Some(index), ..Scope::per_level(site.text("base")) };
        match rule.base {
            None => record("no base", LevelRange::ALL, Span::NOWHERE, Code::ZERO),
            Some(BaseRule::Given(value)) => {
                record("base, as given", LevelRange::ALL, Span::NOWHERE, self.code.number(value))
            }
            Some(BaseRule::Written(Base::Whole(series), written_for)) => {
                let levels = written_for.unwrap_or(self.sheet.levels).intersect(own_levels);
                if matches!(series, Series::Table(..)) {
                    self.check_cover(levels, needed, series.span());
                }
                record("base", LevelRange::ALL, series.span(), self.series(series, levels, scope()))
            }
            Some(BaseRule::Written(Base::Pieces(pieces), _)) => {
                let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else {
                    return self.broken();
                };
                let covered = LevelRange::new(first.levels.first, last.levels.last);
                self.check_cover(
                    covered,
                    needed,
                    if covered.first > needed.first { first.span } else { last.span },
                );
                pieces.iter().fold(Code::FAULT, |so_far, piece| {
                    let levels = piece.levels.open_ends_closed_by(needed);
                    let value = self.series(&piece.series, levels, scope());
                    record("base", piece.levels, piece.series.span(), value);
                    let holds = self.code.emit(Op::Within(piece.levels, Code::LEVEL));
                    self.code.select(holds, value, so_far)
                })
            }
        }
    }

    fn check_cover(&mut self, covered: LevelRange, needed: LevelRange, span: Span) {
        let missing = if covered.first > needed.first {
            LevelRange::new(needed.first, needed.last.min(covered.first - 1.0))
        } else {
            LevelRange::new(needed.first.max(covered.last + 1.0), needed.last)
        };
        if missing.is_empty() || missing.first == f64::INFINITY {
            return;
        }
        self.fail(|compiler| {
            let (entity, levels) = (compiler.sheet.name, compiler.sheet.levels);
            codes::PIECES
                .error(span, format_args!("this base gives `{entity}` no value at level {missing}"))
                .help(format_args!("cover all of its levels, {levels}, or change its `levels`"))
                .once()
        });
    }

    fn series(&mut self, series: &'m Series, levels: LevelRange, mut scope: Scope<'m>) -> Reg {
        let (values, span) = match series {
            Series::Formula(formula) => return self.formula(formula, &mut scope),
            Series::Table(values, span) => (values, *span),
        };
        if levels.count() != values.len() as f64 && !levels.is_empty() {
            return self.fail(|_| misfit(values.len(), levels, span));
        }
        self.code.span = span;
        let table = ValueTable { first: levels.first, values: values.clone() };
        let value = self.code.emit(Op::Table(Arc::new(table), Code::LEVEL));
        self.code.narrow(value)
    }

    fn terms(&mut self, index: usize, site: Key) -> Vec<Term<'m>> {
        let mut placed = std::mem::take(&mut self.stats[index].modifiers);
        if !self.spend(placed.len()) {
            return Vec::new();
        }
        if self.code.engine == Engine::Exact {
            self.sort_by_content(&mut placed);
        }
        let mut sites_with_draws = Vec::new();
        let term = |Placed { owner, group, modifier }: Placed<'m>| {
            let level = owner.map_or(Code::LEVEL, |effect| self.effect_levels[effect]);
            let effect = owner.map(|effect| (effect, self.sheet.uses[effect].name));
            let amount = self.shared_amount(modifier, owner).unwrap_or_else(|| {
                let site = modifier_site(site, effect.map(|(_, name)| name), group, modifier);
                let twins = sites_with_draws.iter().filter(|&&earlier| earlier == site).count();
                let mut scope =
                    Scope { owner, level, ..Scope::per_level(site.number(twins as u64)) };
                let amount = self.formula(&modifier.amount, &mut scope);
                if scope.draws + scope.looks_back > 0 {
                    sites_with_draws.push(site);
                } else if glob::is_pattern(&modifier.stat.text) {
                    self.amounts.push(SharedAmount {
                        modifier,
                        owner,
                        engine: self.code.engine,
                        amount,
                    });
                }
                amount
            });
            Term { modifier, group, effect, when: self.when(group, level, amount), level, amount }
        };
        placed.into_iter().map(term).collect()
    }

    /// Doubles add up differently in another order, so exact arithmetic takes modifiers in an order
    /// that does not depend on how they were written down.
    fn sort_by_content(&self, placed: &mut [Placed<'m>]) {
        let content = |placed: &Placed<'m>| {
            let Placed { owner, group, modifier } = *placed;
            let effect = owner.map(|effect| {
                (self.sheet.uses[effect].name, self.sheet.uses[effect].level.map(f64::to_bits))
            });
            let LevelRange { first, last } = group.when.range();
            let when = (first as i64, last as i64, matches!(group.when, When::Each(_)));
            (
                modifier.stage,
                effect,
                when,
                &group.name,
                modifier.is_percent,
                modifier.amount.to_string(),
            )
        };
        if placed.len() > 1 {
            placed.sort_by_cached_key(content);
        }
    }

    fn shared_amount(&self, modifier: &Modifier, owner: Option<usize>) -> Option<Reg> {
        let is_same = |it: &&SharedAmount| {
            std::ptr::eq(it.modifier, modifier)
                && it.owner == owner
                && it.engine == self.code.engine
        };
        self.amounts.iter().take(64).find(is_same).map(|it| it.amount)
    }

    /// When the group holds, among the levels that exist.
    fn when(&mut self, group: &Group, level: Reg, amount: Reg) -> When {
        let When::Each(range) = group.when else { return group.when };
        let range = LevelRange::new(range.first.max(self.sheet.levels.first), range.last);
        if range.first.is_infinite() || !self.code.is_uniform(amount) {
            self.check_memory("`each`", level, group.span);
        }
        When::Each(range)
    }
}

fn modifier_site(stat: Key, effect: Option<&str>, group: &Group, modifier: &Modifier) -> Key {
    let stage = match modifier.stage {
        Stage::Compounded | Stage::Summed => "multiplier",
        Stage::Static => "static",
        Stage::Final => "final",
    };
    let site = stat.text(stage).text(effect.unwrap_or_default());
    match &group.name {
        Some(name) => site.text(name),
        None => site.number(group.when.range().first.to_bits()),
    }
}

fn round(sheet: &mut Worksheet, value: Reg, options: &Options, span: Span) -> Reg {
    let Some(rounding) = options.round.or(options.decimals.map(|_| Rounding::Nearest)) else {
        return value;
    };
    let rounded =
        sheet.code.round(rounding, value, options.decimals.map(|decimals| decimals as i8));
    let label = || match options.decimals {
        Some(decimals) => format!("round: {}, to {} decimals", rounding.word(), Shortest(decimals)),
        None => format!("round: {}", rounding.word()),
    };
    sheet.adjust(Adjustment::Rounding, label, (span, None), rounded)
}

fn limit(sheet: &mut Worksheet, mut value: Reg, [min, max]: [Option<(Span, Reg)>; 2]) -> Reg {
    let sides = [
        (min, Binary::Max, Adjustment::Min, "held at its min"),
        (max, Binary::Min, Adjustment::Max, "held at its max"),
    ];
    for (limit, op, kind, label) in sides {
        if let Some((span, limit)) = limit {
            let held = sheet.code.compute(op, value, limit);
            value = sheet.adjust(kind, || label.into(), (span, Some(limit)), held);
        }
    }
    value
}

fn misfit(values: usize, levels: LevelRange, span: Span) -> Diagnostic {
    let has = words::count(values, "value");
    let (message, first) = if levels.count().is_finite() {
        (
            format!(
                "this list has {has} for the {} of {levels}",
                words::count(levels.count() as usize, "level")
            ),
            levels.first,
        )
    } else {
        (
            format!("this list has {has}, but the levels {levels} have no end"),
            if levels.first.is_finite() { levels.first } else { 1.0 },
        )
    };
    let fitting = LevelRange::new(first, first + values as f64 - 1.0);
    codes::PIECES
        .error(span, message)
        .help(format_args!("give one value for each level; these fit {fitting}"))
        .once()
}
