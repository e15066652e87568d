//! One stat: its base, its modifiers, its rounding and its limits.

use std::collections::HashMap;
use std::sync::Arc;

use super::compiler::{Attached, Compiler, Scope, SharedAmount, StatState, Unfinished};
use crate::base::number::Shortest;
use crate::base::{glob, limits, words};
use crate::diagnostic::{Diagnostic, Name, Span, codes};
use crate::eval::model::{BaseRule, Options, Resolved, StatUse, spelling};
use crate::eval::profile::{self, Profile, StatWriter, Term};
use crate::eval::program::{
    Action, Adjustment, Binary, Code, Op, Place, Reg, Source, StatPlan, TracedStep, ValueKind,
    ValueTable,
};
use crate::eval::random::Site;
use crate::ir::{
    Base, Group, Keyword, LevelRange, LevelSet, Modifier, Rounding, Series, Stage, When,
};

impl<'m> Compiler<'m, '_> {
    /// Gives each stat the modifiers that act on it.
    pub(super) fn attach_modifiers(&mut self) {
        let (resolved, without) = (self.resolved, self.setup.without);
        self.stats = resolved.stats.iter().map(|_| StatState::default()).collect();
        let mut attached = 0;
        for &(owner, group) in &resolved.groups {
            for modifier in group.modifiers.iter().filter(|it| without != Some(it.span())) {
                for index in resolved.stats_named(&modifier.stat.text, StatUse::Modify) {
                    self.stats[index].modifiers.push(Attached { owner, group, modifier });
                    attached += 1;
                }
                // Many patterns on many stats could fill the memory before any is compiled.
                if attached > limits::OPERATIONS {
                    self.spend(attached);
                    return;
                }
            }
        }
    }

    /// The stat's finished value.
    pub(super) fn stat(&mut self, index: usize, asked_at: Span) -> Reg {
        if let Some(plan) = &self.stats[index].plan {
            return plan.value;
        }
        let Some((&name, rule)) = self.resolved.stats.get_index(index) else { return Code::FAULT };
        let what = Unfinished::Stat { entity: self.resolved.name, name };
        self.refusing_cycles(what, asked_at, |compiler| {
            let profile = rule.options.engine.map_or(compiler.resolved.profile, Profile::of);
            let outer = std::mem::replace(&mut compiler.code.profile, profile);
            let plan = compiler.plan(index, name);
            compiler.code.profile = outer;
            compiler.stats[index].plan.insert(plan).value
        })
    }

    fn plan(&mut self, index: usize, name: &'m str) -> StatPlan {
        let rule = &self.resolved.stats[index];
        let (options, site) = (&rule.options, Site::of_entity().text("stat").text(name));
        let mut steps = Vec::new();
        let base = self.base(index, &site, &mut steps);
        self.stats[index].base = Some(base);
        let terms = self.terms(index, &site);
        let limits = [("min", options.min), ("max", options.max)].map(|(side, limit)| {
            limit.map(|limit| {
                (limit.span, self.formula(limit, &mut Scope::per_level(site.clone().text(side))))
            })
        });
        let mut writer = StatWriter {
            code: &mut self.code,
            stat: name,
            terms: &terms,
            effects: self.resolved.uses.len(),
            steps: self.setup.is_traced.then_some(&mut steps),
            is_worded: self.setup.is_worded,
        };
        let rounds_itself = options.round.is_some() || options.decimals.is_some();
        let value =
            if rule.is_input() { base } else { profile::modify(&mut writer, base, rounds_itself) };
        writer.code.span = rule.span;
        let value = round(&mut writer, value, options, rule.span);
        let mut value = limit(&mut writer, value, limits);
        if let Some(levels) = &options.levels {
            let (sound, absent) = (value, self.code.emit(Op::Absent));
            value = absent;
            for run in levels.runs() {
                let exists = self.code.emit(Op::Within(run, Code::LEVEL));
                value = self.code.select(exists, sound, value);
            }
        }
        let multiplies_base = |term: &Term| term.modifier.stage < Stage::Static;
        StatPlan {
            name: name.into(),
            span: rule.span,
            profile: self.code.profile,
            is_hidden: options.is_hidden(),
            is_input: rule.is_input(),
            kind: ValueKind::Number,
            format: options.format,
            swallows_multiplier: rule.base.is_none()
                && (terms.iter().any(multiplies_base)
                    || !terms.is_empty()
                        && terms.iter().all(|term| term.modifier.stage == Stage::Final)),
            levels: options.levels.clone().unwrap_or(LevelSet::ALL),
            value,
            steps,
        }
    }

    fn terms(&mut self, index: usize, site: &Site) -> Vec<Term<'m>> {
        let mut attached = std::mem::take(&mut self.stats[index].modifiers);
        if !self.spend(attached.len()) {
            return Vec::new();
        }
        if self.code.profile.is_native {
            self.sort_by_content(&mut attached);
        }
        let (mut terms, mut twins) = (Vec::with_capacity(attached.len()), HashMap::new());
        for attached @ Attached { owner, group, modifier } in attached {
            let level = owner.map_or(Code::LEVEL, |effect| self.effect_levels[effect]);
            let effect = owner.map(|effect| (effect, self.resolved.uses[effect].name));
            let amount = self.shared_amount(modifier, owner).unwrap_or_else(|| {
                let site = modifier_site(site, effect.map(|(_, name)| name), group, modifier);
                self.amount(attached, level, site, &mut twins)
            });
            let when = self.when(group, level, amount);
            terms.push(Term {
                modifier,
                group,
                effect,
                when,
                level,
                amount,
                is_total: false,
                strongest_of: None,
            });
        }
        self.with_gear(terms)
    }

    /// `twins` counts the earlier modifiers that draw at each site, since each must draw apart.
    fn amount(
        &mut self,
        Attached { owner, modifier, .. }: Attached<'m>,
        level: Reg,
        site: Site,
        twins: &mut HashMap<Site, u64>,
    ) -> Reg {
        let twin = twins.get(&site).copied().unwrap_or(0);
        let mut scope = Scope { owner, level, ..Scope::per_level(site.clone().number(twin)) };
        let amount = self.formula(&modifier.amount, &mut scope);
        if scope.draws + scope.looks_back > 0 {
            twins.insert(site, twin + 1);
        } else if glob::is_pattern(&modifier.stat.text) {
            let precision = self.code.profile.precision;
            self.amounts.push(SharedAmount { modifier, owner, precision, amount });
        }
        amount
    }

    /// Doubles add up differently in another order, so exact arithmetic takes modifiers in an order
    /// that does not depend on how they were written down. Those of slots come last, slot by slot.
    fn sort_by_content(&mut self, attached: &mut [Attached<'m>]) {
        let kind = |attached: &Attached<'m>| {
            let Attached { owner, group, modifier } = *attached;
            let effect = owner.map(|effect| &self.resolved.uses[effect]);
            let effect = effect.map(|used| (used.rank, used.name, used.level.map(f64::to_bits)));
            let LevelRange { first, last } = group.when.range();
            let when = (first as i64, last as i64, matches!(group.when, When::Each(_)));
            (modifier.stage, effect, when, &group.name, modifier.is_percent)
        };
        if attached.len() < 2 {
            return;
        }
        attached.sort_by_cached_key(|it| (kind(it), it.modifier.amount.to_string()));
        let differs =
            |it: &Attached| it.modifier.amount.find(&|it| self.differs_at(Place::of(it))).is_some();
        let mut alike = attached.chunk_by(|a, b| kind(a) == kind(b));
        if alike.any(|alike| alike.len() > 1 && alike.iter().any(differs)) {
            self.shared.is_for_one_entity = true;
        }
    }

    fn shared_amount(&self, modifier: &Modifier, owner: Option<usize>) -> Option<Reg> {
        let is_same = |it: &&SharedAmount| {
            std::ptr::eq(it.modifier, modifier)
                && it.owner == owner
                && it.precision == self.code.profile.precision
        };
        self.amounts.iter().take(64).find(is_same).map(|it| it.amount)
    }

    /// When the group holds, among the levels that exist.
    fn when(&mut self, group: &Group, level: Reg, amount: Reg) -> When {
        let When::Each(range) = group.when else { return group.when };
        let range = LevelRange::new(range.first.max(self.resolved.start), range.last);
        if range.first.is_infinite() || !self.code.is_uniform(amount) {
            self.check_memory("`each`", level, group.span);
        }
        When::Each(range)
    }

    /// Compiles these stats, and gives their own names. Without any, it compiles every input and
    /// every stat.
    pub(super) fn stats_named(&mut self, names: Option<&'m [Name]>) -> Vec<&'m str> {
        let Some(names) = names else {
            self.all_inputs();
            for index in 0..self.resolved.stats.len() {
                self.stat(index, Span::NOWHERE);
                self.compile_postponed();
            }
            return Vec::new();
        };
        let mut own_names = Vec::new();
        for Name { text, span } in names {
            let is_text = self.resolved.text(text).is_some();
            match self.resolved.stats_named(text, StatUse::Read).next().filter(|_| !is_text) {
                Some(index) => {
                    self.stat(index, *span);
                    self.compile_postponed();
                    own_names.push(self.resolved.stats.keys()[index]);
                }
                None if self.as_stat(text, *span) => own_names.push(text),
                None if self.resolved.is_broken => {}
                None => _ = self.fail(|it| no_such_stat(it.resolved, text, *span)),
            }
        }
        own_names
    }

    pub(super) fn base(&mut self, index: usize, site: &Site, steps: &mut Vec<TracedStep>) -> Reg {
        let rule = &self.resolved.stats[index];
        let setup = self.setup;
        let mut record = |label: &str, levels, series: Option<&Series>, value| {
            if setup.is_traced {
                let formula = match series {
                    Some(Series::Formula(formula)) if setup.is_worded => formula.unless_number(),
                    _ => None,
                };
                steps.push(TracedStep {
                    action: Action::Base(levels),
                    label: if setup.is_worded { label } else { "" }.into(),
                    formula,
                    span: series.map(Series::span).unwrap_or_default(),
                    amount: Some(value),
                    running: value,
                });
            }
            value
        };
        let own_levels = rule.options.levels.as_ref().unwrap_or(&LevelSet::ALL);
        let needed = self.resolved.levels.intersect(own_levels);
        let scope =
            || Scope { base_of: Some(index), ..Scope::per_level(site.clone().text("base")) };
        match rule.base {
            None => record("no base", LevelRange::ALL, None, Code::ZERO),
            Some(BaseRule::Input) => {
                let value = self.name(self.resolved.stats.keys()[index], rule.span, &scope());
                record("input", LevelRange::ALL, None, value)
            }
            Some(BaseRule::Given(place)) => {
                let value = self.parameter(None, Source::Common, Some(place), f64::NAN);
                record("base, as given", LevelRange::ALL, None, value)
            }
            Some(BaseRule::Written(base, _))
                if setup.changes.overlay.replaced.contains(&Place::of_base(base)) =>
            {
                let value = self.parameter(None, Source::Common, rule.place(), f64::NAN);
                record("base, as given", LevelRange::ALL, None, value)
            }
            Some(BaseRule::Written(Base::Whole(series @ Series::Formula(formula)), _))
                if let Some(number) = formula.as_number() =>
            {
                self.code.span = formula.span;
                let value = self.written_number(Place::of(formula), number);
                record("base", LevelRange::ALL, Some(series), value)
            }
            Some(BaseRule::Written(Base::Whole(series), written_for)) => {
                let levels = self.resolved.closed(written_for.unwrap_or(&self.resolved.levels));
                let levels = levels.intersect(own_levels);
                if matches!(series, Series::Table(..)) {
                    self.check_cover(&levels.runs(), &needed, series.span());
                }
                record("base", LevelRange::ALL, Some(series), self.series(series, levels, scope()))
            }
            Some(BaseRule::Written(Base::Pieces(pieces), _)) => {
                let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else {
                    return self.broken();
                };
                let covered: Vec<_> = pieces.iter().map(|piece| piece.levels).collect();
                let blamed = if first.levels.first > needed.first { first } else { last };
                self.check_cover(&covered, &needed, blamed.span);
                pieces.iter().fold(self.code.emit(Op::Absent), |so_far, piece| {
                    let levels = piece.levels.open_ends_closed_by(needed.range()).into();
                    let value = self.series(&piece.series, levels, scope());
                    record("base", piece.levels, Some(&piece.series), value);
                    let holds = self.code.emit(Op::Within(piece.levels, Code::LEVEL));
                    self.code.select(holds, value, so_far)
                })
            }
        }
    }

    fn check_cover(&mut self, covered: &[LevelRange], needed: &LevelSet, span: Span) {
        let Some(missing) = needed.first_outside(covered) else { return };
        self.fail(|compiler| {
            let (entity, levels) = (compiler.resolved.name, &compiler.resolved.levels);
            codes::PIECES
                .error(span, format_args!("this base gives `{entity}` no value at level {missing}"))
                .help(format_args!("cover all of its levels, {levels}, or change its `levels`"))
                .once()
        });
    }

    fn series(&mut self, series: &'m Series, levels: LevelSet, mut scope: Scope<'m>) -> Reg {
        let (values, span) = match series {
            Series::Formula(formula) => return self.formula(formula, &mut scope),
            Series::Table(values, span) => (values, *span),
        };
        if levels.count() != values.len() as f64 && levels.count() > 0.0 {
            return self.fail(|_| misfit(values.len(), &levels, span));
        }
        self.code.span = span;
        let entries = values.iter().map(|(value, _)| (Place::of_entry(value), *value));
        let mut table = ValueTable { levels, values: values.clone(), first_parameter: None };
        let overlay = &self.setup.changes.overlay;
        if entries.clone().any(|(place, _)| self.differs_at(place) || overlay.opens(place)) {
            for (place, value) in entries {
                let index = self.add_parameter(None, self.source_of(place), Some(place), value);
                table.first_parameter.get_or_insert(index);
            }
        }
        let value = self.code.emit(Op::Table(Arc::new(table), Code::LEVEL));
        self.code.narrow(value)
    }
}

fn modifier_site(stat: &Site, effect: Option<&str>, group: &Group, modifier: &Modifier) -> Site {
    let stage = match modifier.stage {
        Stage::Compounded | Stage::Summed => "multiplier",
        Stage::Static => "static",
        Stage::Final => "final",
    };
    let site = stat.clone().text(stage).text(effect.unwrap_or_default());
    match &group.name {
        Some(name) => site.text(name),
        None => site.number(group.when.range().first.to_bits()),
    }
}

fn round(writer: &mut StatWriter, value: Reg, options: &Options, span: Span) -> Reg {
    let Some(rounding) = options.round.or(options.decimals.map(|_| Rounding::Nearest)) else {
        return value;
    };
    let decimals = options.decimals.map(|decimals| writer.code.number(decimals));
    let rounded = writer.code.round(rounding, value, decimals);
    let label = || match options.decimals {
        Some(decimals) => format!("round: {}, to {} decimals", rounding.word(), Shortest(decimals)),
        None => format!("round: {}", rounding.word()),
    };
    writer.adjust(Adjustment::Rounding, label, span, None, rounded)
}

fn limit(writer: &mut StatWriter, mut value: Reg, [min, max]: [Option<(Span, Reg)>; 2]) -> Reg {
    let sides = [
        (min, Binary::Max, Adjustment::Min, "held at its min"),
        (max, Binary::Min, Adjustment::Max, "held at its max"),
    ];
    for (limit, op, kind, label) in sides {
        if let Some((span, limit)) = limit {
            let held = writer.code.compute(op, value, limit);
            value = writer.adjust(kind, || label.into(), span, Some(limit), held);
        }
    }
    value
}

pub fn no_such_stat(resolved: &Resolved, written: &str, span: Span) -> Diagnostic {
    let names = resolved.stats.keys().copied().chain(resolved.texts().map(|(name, _)| name));
    let names: Vec<_> = names.map(spelling).collect();
    codes::UNKNOWN_NAME
        .error(span, format_args!("`{}` has no stat `{written}`", resolved.name))
        .help(words::suggest(written, names.iter().map(String::as_str)))
        .once()
}

fn misfit(values: usize, levels: &LevelSet, span: Span) -> Diagnostic {
    let has = words::count(values, "value");
    let message = if levels.count().is_finite() {
        let count = words::count(levels.count() as usize, "level");
        format!("this list has {has} for the {count} of {levels}")
    } else {
        format!("this list has {has}, but the levels {levels} have no end")
    };
    let first = if levels.first.is_finite() { levels.first } else { 1.0 };
    let fitting = LevelRange::new(first, first + values as f64 - 1.0);
    codes::PIECES
        .error(span, message)
        .help(format_args!("give one value for each level; these fit {fitting}"))
        .once()
}
