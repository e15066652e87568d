//! Numbers, operators, and what a name in a formula stands for: a parameter, an input or a stat.

use std::collections::HashMap;

use itertools::Itertools;

use super::compiler::{Compiler, Home, OddNames, Scope, Unfinished};
use super::functions::Function;
use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Name, Span, codes, past_limit};
use crate::eval::model::{InputRule, Resolved, is_spelt, spelling};
use crate::eval::program::{
    Binary, Code, Comparison, Condition, Note, Op, Place, Reg, Source, Unary, ValueKind, WordSource,
};
use crate::eval::random::Site;
use crate::ir::{BinaryOp, Callee, Expr, ExprKind, Keyword, OWN_NAME, Precedence};

pub enum Meaning<'m> {
    Argument(Reg),
    Input(Home, &'m str, InputRule<'m>),
    Stat(usize),
}

impl<'m> Compiler<'m, '_> {
    /// A formula that must give a number.
    pub(super) fn formula(&mut self, expr: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        let value = self.value(expr, scope);
        self.as_number(value, expr, scope)
    }

    /// A formula that gives a number or a word.
    pub(super) fn value(&mut self, expr: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        let span = expr.span.or(scope.call_site);
        if !self.spend(1) {
            return Code::FAULT;
        }
        if self.shared.depth >= limits::READ_DEPTH {
            let what = "operations that wait on each other, through all the stats read";
            return self.fail(|_| past_limit(span, limits::READ_DEPTH, what).caused_by("depth"));
        }
        self.shared.depth += 1;
        let outer = std::mem::replace(&mut self.code.span, span);
        let value = match &expr.kind {
            ExprKind::Broken => self.broken(),
            &ExprKind::Number(number) if self.setup.changes.overlay.opens(Place::of(expr)) => {
                let place = Place::of(expr);
                let source =
                    if scope.owner.is_none() { self.source_of(place) } else { Source::Common };
                let value = self.parameter(None, source, Some(place), number);
                if self.setup.is_worded {
                    self.noted(value, || Note::Changed(number))
                } else {
                    value
                }
            }
            // Each 1 is one register, which cannot say where this one is written.
            ExprKind::Number(1.0) if self.setup.is_worded => self.code.emit(Op::Constant(1.0)),
            // An item that wears itself does not make its numbers its wearers' own.
            &ExprKind::Number(number)
                if scope.owner.is_none() && self.differs_at(Place::of(expr)) =>
            {
                self.written_number(Place::of(expr), number)
            }
            &ExprKind::Number(number) => self.code.number(number),
            ExprKind::Level => self.code.narrow(scope.level),
            ExprKind::Name(name) => self.name(name, span, scope),
            ExprKind::Quoted(word) => self.word(WordSource::Common, Name::new(&**word, span)),
            ExprKind::Negate(operand) => {
                let operand = self.formula(operand, scope);
                self.code.apply(Unary::Negate, operand)
            }
            ExprKind::Not(operand) => {
                let operand = self.formula(operand, scope);
                self.code.compute(Binary::Equal, operand, Code::ZERO)
            }
            ExprKind::Binary(BinaryOp::Subtract, operands) if self.is_hyphenated_name(operands) => {
                Code::FAULT
            }
            ExprKind::Binary(op, operands) => {
                let values = self.operands(*op, operands, scope);
                self.binary(*op, values)
            }
            ExprKind::Call(Callee::Builtin(builtin), _) => {
                self.builtin(builtin.word(), expr, scope)
            }
            ExprKind::Call(Callee::Named(name), _) => self.call(name, expr, scope),
        };
        self.code.span = outer;
        self.shared.depth -= 1;
        value
    }

    /// A formula whose comparisons are kept, to show the sides of one that fails.
    pub(super) fn condition(&mut self, expr: &'m Expr) -> Condition {
        let mut scope = Scope::per_level(Site::of_entity().text("expect"));
        let mut comparisons = Vec::new();
        let holds = self.claim(expr, &mut scope, &mut comparisons);
        Condition { holds, comparisons }
    }

    fn claim(
        &mut self,
        expr: &'m Expr,
        scope: &mut Scope<'m>,
        comparisons: &mut Vec<Comparison>,
    ) -> Reg {
        match &expr.kind {
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), parts) => {
                let parts = parts.each_ref().map(|part| self.claim(part, scope, comparisons));
                self.binary(*op, parts)
            }
            ExprKind::Binary(op, sides) if op.precedence() == Precedence::Comparison => {
                let values = self.operands(*op, sides, scope);
                let holds = self.binary(*op, values);
                let told = |side: usize| {
                    sides[side]
                        .unless_number()
                        .filter(|_| self.kind(values[side]) != ValueKind::Text)
                };
                let sides = [0, 1].map(|side| (told(side), values[side]));
                comparisons.push(Comparison { holds, sides });
                holds
            }
            _ => self.formula(expr, scope),
        }
    }

    /// Only `==` and `!=` take texts, and then on both sides.
    fn operands(&mut self, op: BinaryOp, sides: &'m [Expr; 2], scope: &mut Scope<'m>) -> [Reg; 2] {
        if !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return sides.each_ref().map(|side| self.formula(side, scope));
        }
        let values = sides.each_ref().map(|side| self.value(side, scope));
        self.of_one_kind(values, sides.each_ref(), scope)
    }

    fn binary(&mut self, op: BinaryOp, [left, right]: [Reg; 2]) -> Reg {
        let (op, a, b) = match op {
            _ if self.kind(left) == ValueKind::Text => {
                return self.compare_words(op, [left, right]);
            }
            BinaryOp::And | BinaryOp::Or => {
                let right = self.code.compute(Binary::NotEqual, right, Code::ZERO);
                let (then, otherwise) =
                    if op == BinaryOp::And { (right, Code::ZERO) } else { (Code::ONE, right) };
                return self.code.select(left, then, otherwise);
            }
            BinaryOp::Equal => (Binary::Equal, left, right),
            BinaryOp::NotEqual => (Binary::NotEqual, left, right),
            BinaryOp::Less => (Binary::Less, left, right),
            BinaryOp::LessOrEqual => (Binary::LessOrEqual, left, right),
            BinaryOp::Greater => (Binary::Less, right, left),
            BinaryOp::GreaterOrEqual => (Binary::LessOrEqual, right, left),
            BinaryOp::Add => (Binary::Add, left, right),
            BinaryOp::Subtract => (Binary::Subtract, left, right),
            BinaryOp::Multiply => (Binary::Multiply, left, right),
            BinaryOp::Divide => (Binary::Divide, left, right),
            BinaryOp::Remainder => (Binary::Remainder, left, right),
            BinaryOp::Power => (Binary::Power, left, right),
        };
        self.code.compute(op, a, b)
    }

    pub(super) fn name(&mut self, name: &str, span: Span, scope: &Scope<'m>) -> Reg {
        match self.meaning(name, scope) {
            Some(Meaning::Argument(value)) => value,
            Some(Meaning::Input(home, name, input)) => {
                let value = self.input(home, name, input, span);
                let is_own =
                    scope.owner.is_some_and(|it| self.resolved.uses[it].inputs.contains_key(name));
                if is_own || self.slots.is_empty() {
                    value
                } else {
                    self.as_worn(name, value, input.owner)
                }
            }
            // Were this the finished value, each level would apply the modifiers once more.
            Some(Meaning::Stat(index)) if scope.is_in_past && scope.base_of == Some(index) => {
                self.stat(index, span);
                self.stats[index].base.unwrap_or(Code::FAULT)
            }
            Some(Meaning::Stat(index)) => {
                let value = self.stat(index, span);
                let name = self.resolved.stats.get_index(index).map_or(name, |(name, _)| name);
                self.noted(value, || Note::Stat(name.into()))
            }
            None if let Some(value) = self.beyond_own_names(name, span, scope) => value,
            // The name may be one that the missing parent has.
            None if self.resolved.is_orphan => Code::FAULT,
            None => self.fail(|compiler| compiler.unknown_name(name, span, scope)),
        }
    }

    /// A role's stat, a link, or the entity's own name.
    pub(super) fn beyond_own_names(
        &mut self,
        name: &str,
        span: Span,
        scope: &Scope<'m>,
    ) -> Option<Reg> {
        if scope.is_file_wide {
            return self.link(name, span, scope);
        }
        (self.member_stat(name, span))
            .or_else(|| self.link(name, span, scope))
            .or_else(|| (name == OWN_NAME).then(|| self.own_name()))
    }

    pub(super) fn meaning(&self, written: &str, scope: &Scope<'m>) -> Option<Meaning<'m>> {
        if let Some(index) = scope.parameters.iter().position(|parameter| parameter == written) {
            return Some(Meaning::Argument(scope.arguments[index]));
        }
        self.input_or_stat(written, scope).or_else(|| {
            let names = self.odd_names().by_spelling.get(&spelling(written))?;
            let mut meant = names.iter().filter(|name| is_spelt(name, written));
            meant.find_map(|name| self.input_or_stat(name, scope))
        })
    }

    fn odd_names(&self) -> &OddNames<'m> {
        self.odd_names.get_or_init(|| {
            let Resolved { uses, inputs, stats, .. } = self.resolved;
            let of_effects = uses.iter().flat_map(|effect| effect.inputs.keys());
            let of_file = self.model.rules.inputs.keys().map(String::as_str);
            let names = of_effects.chain(inputs.keys()).chain(stats.keys()).copied().chain(of_file);
            let mut odd = OddNames { by_spelling: HashMap::new(), by_parts: HashMap::new() };
            for name in names.filter(|name| name.contains(['-', ' '])) {
                odd.by_spelling.entry(spelling(name)).or_default().push(name);
                for parts in name.split('-').tuple_windows() {
                    odd.by_parts.entry(parts).or_insert(name);
                }
            }
            odd
        })
    }

    fn input_or_stat(&self, name: &str, scope: &Scope<'m>) -> Option<Meaning<'m>> {
        if let Some(effect) = scope.owner
            && let Some((name, &input)) = self.resolved.uses[effect].inputs.get_key_value(name)
        {
            return Some(Meaning::Input(Home::Effect(effect), name, input));
        }
        let of_file = || self.model.rules.inputs.get_key_value(name);
        if scope.is_file_wide {
            of_file()?;
        }
        if let Some((name, &input)) = self.resolved.inputs.get_key_value(name) {
            return Some(Meaning::Input(
                input.owner.map_or(Home::Entity, Home::Effect),
                name,
                input,
            ));
        }
        let stat = self.resolved.stats.get_index_of(name);
        let stat = stat.filter(|&it| !scope.is_file_wide && !self.resolved.stats[it].is_input());
        stat.map(Meaning::Stat).or_else(|| {
            of_file().map(|(name, input)| Meaning::Input(Home::File, name, InputRule::new(input)))
        })
    }

    pub(super) fn visible_names(&self, scope: &Scope<'m>) -> impl Iterator<Item = &'m str> {
        let of_effect =
            scope.owner.into_iter().flat_map(|effect| self.resolved.uses[effect].inputs.keys());
        let own =
            of_effect.chain(self.resolved.inputs.keys()).chain(self.resolved.stats.keys()).copied();
        let of_file = self.model.rules.inputs.keys().chain(scope.parameters).map(String::as_str);
        own.filter(|_| !scope.is_file_wide).chain(of_file)
    }

    /// Compiles the inputs that nothing reads too, so that their faults are found.
    pub(super) fn all_inputs(&mut self) {
        for (&name, &input @ InputRule { owner, definition, .. }) in &self.resolved.inputs {
            let namesake = self.resolved.stats.get(name).filter(|stat| !stat.is_input());
            if let Some(stat) = namesake.filter(|_| !self.resolved.profile.lets_names_clash) {
                let message = format!("`{name}` is both an input and a stat");
                let error = codes::DUPLICATE_NAME
                    .error(definition.span, message)
                    .label(stat.span, "the stat");
                self.fail(|_| {
                    error.help("rename one, so that a formula can tell them apart").once()
                });
            }
            let value =
                self.input(owner.map_or(Home::Entity, Home::Effect), name, input, Span::NOWHERE);
            self.as_worn(name, value, owner);
        }
    }

    pub(super) fn input(
        &mut self,
        home: Home,
        name: &'m str,
        input: InputRule<'m>,
        asked_at: Span,
    ) -> Reg {
        if let Some(&value) = self.inputs.get(&(home, name)) {
            return value;
        }
        let owner = if let Home::Effect(effect) = home { Some(effect) } else { None };
        let what = Unfinished::Input { entity: self.resolved.name, owner, name };
        self.refusing_cycles(what, asked_at, |compiler| {
            let outer = std::mem::replace(&mut compiler.code.profile, compiler.resolved.profile);
            compiler.code.span = input.definition.item.span.or(input.definition.span);
            let value = compiler.input_value(home, owner, name, input);
            compiler.code.profile = outer;
            let value = compiler.noted(value, || Note::Input(name.into()));
            compiler.code.span = asked_at;
            compiler.inputs.insert((home, name), value);
            value
        })
    }

    /// An input that is a plain number, or that the caller has given, is a parameter.
    fn input_value(
        &mut self,
        home: Home,
        owner: Option<usize>,
        name: &'m str,
        input: InputRule<'m>,
    ) -> Reg {
        let (formula, place) = (&input.definition.item, input.place);
        // A worn item's inputs are its own business, so its wearer does not list them.
        let is_listed = owner.is_none_or(|effect| !self.resolved.uses[effect].is_item);
        if let Some(word) = formula.as_word().filter(|_| !input.is_replaced(self.setup)) {
            let is_own = home == Home::Entity && self.shared.reading.is_empty();
            let source = if is_own { WordSource::Entity(name.into()) } else { WordSource::Common };
            return self.word(source, Name::new(word, formula.span));
        }
        let number = formula.as_number().filter(|_| matches!(place, Place::Written(_)));
        if number.is_some() || input.is_replaced(self.setup) {
            let is_own = home == Home::Entity && self.shared.reading.is_empty() && number.is_some();
            let source = if is_own { Source::Entity } else { Source::Common };
            let input = is_listed.then_some((home, name));
            return self.parameter(input, source, Some(place), number.unwrap_or(f64::NAN));
        }
        let is_listed = is_listed && !formula.is_text();
        self.shared.formula_inputs.extend(is_listed.then(|| (name.into(), place)));
        let mut scope = Scope {
            owner,
            is_file_wide: home == Home::File,
            level: owner.map_or(Code::LEVEL, |effect| self.effect_levels[effect]),
            is_per_level: false,
            ..Scope::per_level(self.home_site(home).text("input").text(name))
        };
        let draw = self.zero_sum(home, name, formula, &mut scope);
        let compile = if formula.is_text() { Self::value } else { Self::formula };
        draw.unwrap_or_else(|| compile(self, formula, &mut scope))
    }

    fn unknown_name(&self, name: &str, span: Span, scope: &Scope<'m>) -> Diagnostic {
        let rules = &self.model.rules;
        let error = codes::UNKNOWN_NAME
            .error(span, format_args!("there is no stat or input `{name}`"))
            .label(self.resolved.span, format_args!("needed by `{}`", self.resolved.name))
            .once();
        let names: Vec<_> =
            self.visible_names(scope).map(spelling).chain(["level".into()]).collect();
        let names = names.iter().map(String::as_str);
        if let Some(advised) = self.advised(&error) {
            advised
        } else if let Some(advice) = self.advice_on_roles(name).filter(|_| !scope.is_file_wide) {
            error.help(advice)
        } else if let Some(advice) = self.advice_on_links(name, scope) {
            error.help(advice)
        } else if rules.curves.contains_key(name) {
            error.help(format_args!("it is a curve; read it as `{name}(level)`"))
        } else if rules.functions.contains_key(name) || Function::named(name).is_some() {
            error.help(format_args!("it is a function; call it as `{name}(…)`"))
        } else if ["l", "lv", "lvl", "lev", "levels"].contains(&&*name.to_lowercase()) {
            error.help("did you mean `level`?").guess("level")
        } else if let Some(nearest) = words::nearest(name, names.clone()) {
            error.help(format_args!("did you mean `{nearest}`?")).guess(nearest)
        } else if let Some(advice) =
            self.setup.tests.first().and_then(|_| self.model.advice_on_matchups(name))
        {
            error.help(advice)
        } else {
            error.help(words::suggest(name, names))
        }
    }

    /// Reports `max-hp`, typed with no spaces, where there is such a stat.
    pub(super) fn is_hyphenated_name(&mut self, [left, right]: &[Expr; 2]) -> bool {
        let edge = |mut expr: &'_ Expr, side: usize| {
            while let ExprKind::Binary(_, operands) = &expr.kind {
                expr = &operands[side];
            }
            matches!(expr.kind, ExprKind::Name(_) | ExprKind::Level)
                .then(|| (expr.to_string(), expr.span))
        };
        let touches = left.is_just_before(right);
        let Some(((left, start), (right, end))) =
            touches.then(|| edge(left, 1).zip(edge(right, 0))).flatten()
        else {
            return false;
        };
        let Some(name) = self.odd_names().by_parts.get(&(&left, &right)).map(|it| it.to_string())
        else {
            return false;
        };
        self.fail(|_| {
            codes::FORMULA
                .error(start.to(end), format_args!("in a formula, `{name}` is a subtraction"))
                .help(format_args!(
                    "write `{}` for the stat, or put spaces around a real `-`",
                    spelling(&name)
                ))
                .once()
        });
        true
    }
}
