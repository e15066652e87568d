//! Words, and the links that start from them.
//!
//! A word is a number in a register like any other, and the compiler keeps the two kinds apart.
//! A link is a group of one. Each instance has its own words and groups, so entities that differ
//! only in their texts share a program.

use std::sync::Arc;

use super::compiler::{CompileOptions, Compiler, Scope, StatState};
use super::formula::Meaning;
use super::reads::{Reader, find_group};
use super::sharing::own_name;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Name, Span, codes};
use crate::eval::model::{Compiled, GroupKey, Model, Setup, follow_links, member_name, splits};
use crate::eval::program::{
    Action, Aggregate, Binary, Code, Foreign, Group, Instance, LinkPlan, Note, Op, Reg, StatPlan,
    TracedStep, Unary, ValueKind, WordSource,
};
use crate::eval::random::Site;
use crate::ir::{BinaryOp, Expr, Keys, LevelRange, LevelSet, NumberFormat};

impl<'m> Compiler<'m, '_> {
    pub(super) fn kind(&self, value: Reg) -> ValueKind {
        let usual = if value == Code::FAULT { ValueKind::Unknown } else { ValueKind::Number };
        self.kinds.get(&value).copied().unwrap_or(usual)
    }

    /// Marks a new register as holding that kind.
    pub(super) fn of_kind(&mut self, value: Reg, kind: ValueKind) -> Reg {
        if kind != ValueKind::Number {
            self.kinds.insert(value, kind);
        }
        value
    }

    /// A value that comes from another entity, as this one's engine holds it.
    pub(super) fn taken_in(&mut self, value: Reg, kind: ValueKind) -> Reg {
        let value = if kind == ValueKind::Text { value } else { self.code.narrow(value) };
        self.of_kind(value, kind)
    }

    pub(super) fn word(&mut self, source: WordSource, word: Name) -> Reg {
        let value = self.code.emit(Op::Word(self.shared.words.len()));
        self.shared.word_sources.push(source);
        self.shared.words.push(word.into());
        self.of_kind(value, ValueKind::Text)
    }

    pub(super) fn own_name(&mut self) -> Reg {
        let source = match self.resolved.subject {
            Some(_) if self.shared.reading.is_empty() => WordSource::OwnName,
            _ => WordSource::Common,
        };
        let of_effect = || Name::new(self.resolved.name, self.resolved.span);
        self.word(
            source,
            self.resolved.subject.map_or_else(of_effect, |it| own_name(self.model, it)),
        )
    }

    /// `value`, which `formula` gives, unless it is a word.
    pub(super) fn as_number(&mut self, value: Reg, formula: &Expr, scope: &Scope<'m>) -> Reg {
        if self.kind(value) != ValueKind::Text {
            return value;
        }
        let span = formula.span.or(scope.call_site);
        self.fail(|compiler| {
            if let Some(word) = formula.as_word() {
                let help = format!("single quotes make a word; an odd stat name goes in backticks: `{word}`");
                return codes::FORMULA.error(span, "text in single quotes is no number").help(help).once();
            }
            let error = codes::FORMULA.error(span, format_args!("`{formula}` is a text, and no number"));
            let word = compiler.first_word(value);
            let example = word.map_or("word", |word| &word.text);
            let help = format!("compare it, as in `{formula} == '{example}'`, or give its words numbers under `lookups`");
            error.label(word.map_or(Span::NOWHERE, |word| word.span), "its word").help(help).once()
        })
    }

    /// `value`, which `formula` gives, unless it is a number and so no key among those words.
    pub(super) fn as_key(&mut self, value: Reg, formula: &Expr, table: &str, keys: &Keys) -> Reg {
        if self.kind(value) != ValueKind::Number {
            return value;
        }
        self.fail(|compiler| {
            let message = format!("`{table}` takes a text here, and `{formula}` is a number");
            let help = format!(
                "its keys are {}; a grid's first argument picks the column",
                words::list(keys.iter())
            );
            codes::FORMULA.error(formula.span.or(compiler.code.span), message).help(help).once()
        })
    }

    /// The two sides of `==`, or the branches of an `if`, unless just one of them is a word.
    pub(super) fn of_one_kind(
        &mut self,
        values: [Reg; 2],
        formulas: [&Expr; 2],
        scope: &Scope<'m>,
    ) -> [Reg; 2] {
        if values.iter().all(|&value| self.kind(value) != ValueKind::Number) {
            return values;
        }
        [0, 1].map(|side| self.as_number(values[side], formulas[side], scope))
    }

    /// Ids are compared whole, where numbers would be rounded first.
    pub(super) fn compare_words(&mut self, op: BinaryOp, words: [Reg; 2]) -> Reg {
        let op = if op == BinaryOp::Equal { Binary::Equal } else { Binary::NotEqual };
        self.code.emit(Op::Binary(op, words))
    }

    /// Reads a name such as `weapon.damage`. `None` if it starts with no text.
    pub(super) fn link(&mut self, name: &str, span: Span, scope: &Scope<'m>) -> Option<Reg> {
        let is_text = |start: &str| match self.meaning(start, scope) {
            Some(Meaning::Argument(value)) => self.kind(value) != ValueKind::Number,
            Some(Meaning::Input(_, _, input)) => input.definition.item.is_text(),
            Some(Meaning::Stat(_)) | None => false,
        };
        let (text, path) = splits(name).find(|(start, _)| is_text(start))?;
        let (text, level) = (self.name(text, span, scope), self.code.round15(scope.level));
        let value = self.read_linked(text, &Name::new(path, span), level);
        Some(self.noted(value, || Note::Elsewhere(name.into())))
    }

    /// What `path` is for whatever the word in `text` names. A choice of words is a choice of links.
    fn read_linked(&mut self, text: Reg, path: &Name, level: Reg) -> Reg {
        if !self.spend(1) {
            return Code::FAULT;
        }
        match self.code.instructions[text.index()].op {
            Op::Unary(Unary::Copy, text) => self.read_linked(text, path, level),
            Op::Select([condition, then, otherwise]) => {
                let values = [then, otherwise].map(|text| self.read_linked(text, path, level));
                let kinds = values.map(|value| self.kind(value));
                if kinds.contains(&ValueKind::Text) && kinds.contains(&ValueKind::Number) {
                    return self.fail(|_| text_or_number(path).once());
                }
                let value = self.code.select(condition, values[0], values[1]);
                self.of_kind(
                    value,
                    if kinds[0] == ValueKind::Unknown { kinds[1] } else { kinds[0] },
                )
            }
            Op::Word(word) => self.read_target(word, path, level),
            Op::Member { role, read, .. } => {
                let name = format!("{}.{path}", self.roles[role].reads[read].0);
                self.read_role(role, &name, path.span)
            }
            Op::Group(foreign, level) if let Some(link) = self.link_to(foreign.index) => {
                let (word, path) =
                    (link.word, Name::new(format!("{}.{path}", link.path), path.span));
                self.read_target(word, &path, level)
            }
            _ => self.broken(),
        }
    }

    fn link_to(&self, group: usize) -> Option<&LinkPlan> {
        self.shared.links.iter().find(|link| link.group == group)
    }

    fn read_target(&mut self, word: usize, path: &Name, level: Reg) -> Reg {
        let group = match target(self.reader(), &self.shared.words[word].written, path) {
            Ok(group) => group,
            Err(errors) => return self.fail_with(errors),
        };
        // What could not be read may have been the very thing that the word names.
        if group.dead_end.is_some() && self.resolved.is_partial {
            return self.broken();
        }
        let (kind, index) = (kind_of(&group), self.shared.groups.len());
        self.shared.is_for_one_entity |= kind == ValueKind::Unknown;
        self.shared.links.push(LinkPlan { word, group: index, path: path.clone() });
        let value = self.code.emit(Op::Group(Foreign { index, has_draws: group.has_draws }, level));
        self.shared.groups.push(group);
        self.taken_in(value, kind)
    }

    /// Makes a text or a link a hidden stat, for another entity to read. It says whether `name` is one.
    pub(super) fn as_stat(&mut self, name: &str, span: Span) -> bool {
        let scope = Scope::per_level(Site::of_entity());
        let value = match self.meaning(name, &scope) {
            Some(_) => Some(self.name(name, span, &scope)),
            None => self.beyond_own_names(name, span, &scope),
        };
        let Some(value) = value else { return false };
        self.compile_postponed();
        let plan = StatPlan {
            name: name.into(),
            span,
            profile: self.code.profile,
            is_hidden: true,
            is_input: true,
            kind: self.kind(value),
            format: NumberFormat::PLAIN,
            swallows_multiplier: false,
            levels: LevelSet::ALL,
            value,
            steps: Vec::from_iter(self.setup.is_traced.then(|| TracedStep {
                action: Action::Base(LevelRange::ALL),
                label: name.into(),
                formula: None,
                span: Span::NOWHERE,
                amount: Some(value),
                running: value,
            })),
        };
        self.stats.push(StatState { plan: Some(plan), ..StatState::default() });
        true
    }

    /// The advice for an unknown name that has a dot, and nearly starts with a text.
    pub(super) fn advice_on_links(&self, name: &str, scope: &Scope<'m>) -> Option<String> {
        let (start, path) = name.split_once('.')?;
        if matches!(self.meaning(start, scope), Some(Meaning::Input(..))) {
            return Some(format!("`{start}` is a number; only a text can name another entity"));
        }
        let text = words::nearest(start, self.resolved.texts().map(|(name, _)| name))?;
        Some(format!("did you mean `{text}.{path}`?"))
    }

    /// One of the words that a register can hold, unless another entity has it.
    fn first_word(&self, text: Reg) -> Option<&Name> {
        match self.code.instructions[text.index()].op {
            Op::Word(word) => Some(&self.shared.words[word].written),
            Op::Unary(Unary::Copy, text) | Op::Select([_, text, _]) => self.first_word(text),
            _ => None,
        }
    }
}

/// The error for a name that is a text for some of those that are read, and a number for others.
pub fn text_or_number(name: &Name) -> Diagnostic {
    let message = format!("`{name}` is a text for some that this reads, and a number for others");
    codes::FORMULA.error(name.span, message).help("rename one of the two")
}

/// The instance with each link leading where its own word does. `None` if that needs a program of
/// its own, or fails; compiling it then tells why.
pub fn with_own_links(
    model: &Model,
    mut instance: Instance,
    setup: &Setup,
    options: CompileOptions,
) -> Option<Instance> {
    let passed_on = setup.passed_on(!instance.program().roles.is_empty());
    let CompileOptions { open_groups, depth, .. } = options;
    let reader = Reader { model, setup, passed_on, open_groups, depth };
    for LinkPlan { word, group, path } in &instance.linked.links {
        if instance.linked.words[*word] == WordSource::Common {
            continue;
        }
        let (own, other) =
            (target(reader, &instance.words[*word].written, path).ok()?, &instance.groups[*group]);
        let suits = kind_of(&own) == kind_of(other) && own.has_draws == other.has_draws;
        instance.groups[*group] = (suits || own.dead_end.is_some()).then_some(own)?;
    }
    Some(instance)
}

/// The group of one that gives `path` of what the word names.
fn target(reader: Reader, word: &Name, path: &Name) -> Compiled<Arc<Group>> {
    let setup = Setup {
        with: reader.passed_on.into(),
        optional: reader.setup.optional.clone(),
        ..Setup::default()
    };
    let (member, stat) = match follow_links(reader.model, word, &path.text, &setup) {
        Ok(end) => end,
        Err(dead_end) => return Ok(Group::nowhere(dead_end).into()),
    };
    let members = member_name(reader.model, member).into_owned();
    let link = Name::new(format!("{stat} of {members}"), word.span);
    let key =
        GroupKey { aggregate: Aggregate::Link, members, target: Some(member), stat: stat.into() };
    let group = find_group(reader, key, Name::new(stat, path.span), link, || Ok(vec![member]));
    group.map_err(|mut errors| {
        for error in errors.iter_mut().filter(|it| it.span == path.span && *it.code != codes::CYCLE)
        {
            *error = error.clone().label(word.span, "the link");
        }
        errors
    })
}

fn kind_of(link: &Group) -> ValueKind {
    link.target().map_or(ValueKind::Unknown, |target| target.wanted(0).kind)
}
