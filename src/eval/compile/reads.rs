//! Reading other entities: one by `of`, many as a group, and the members of a matchup's roles.
//!
//! A stat that `of` reads is compiled once, to a program of its own. A group is compiled once for
//! all who read it. A matchup's program is the same whoever its members are.

use std::sync::Arc;

use itertools::Itertools;

use super::compiler::{Asked, CompileOptions, Compiler, OpenGroup, Scope, Shared, Unfinished};
use super::member_instance;
use super::stat::no_such_stat;
use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Name, Span, codes, cycle, past_limit};
use crate::eval::model::{
    Compiled, GroupKey, Member, Model, Setup, StatUse, Subject, With, find,
    how_to_name_a_combination, is_spelt, kind_of_read, matchup_named_in, no_such_entity,
    possible_members, resolve_with, role_of_seat, splits,
};
use crate::eval::program::{
    Aggregate, Binary, Code, Fact, Foreign, Group, Note, Op, Program, Read, Reg, RolePlan, Source,
    ValueKind,
};
use crate::eval::random::Site;
use crate::ir::{Definition, Expr, Role};

/// What a program of its own counts as against the limit on operations, beside its stats.
const COST_OF_PROGRAM: usize = 50;

impl<'m> Compiler<'m, '_> {
    pub(super) fn other_entity(&mut self, call: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        let arguments = call.operands();
        let (Some(entity), Some(stat)) = (arguments[0].as_name(), arguments[1].as_name()) else {
            let help = "write it as `of('boss/ogre', hp)`, and do any arithmetic outside it";
            let message = "`of` takes the name of an entity and the name of a stat";
            return self.fail(|_| codes::FORMULA.error(call.span, message).help(help).once());
        };
        let Some(subject) = find(self.model, entity) else {
            return self.fail(|it| no_such_entity(it.model, entity, arguments[0].span).once());
        };
        if self.model.is_matchup(subject) {
            return self.combination(subject, call, scope);
        }
        let level = self.level_argument(call, scope);
        let Some(foreign) = self.read(subject, stat, arguments[1].span) else { return Code::FAULT };
        let value = self.code.emit(Op::Read(foreign, level));
        let value = self.code.narrow(value);
        self.noted(value, || Note::Elsewhere(call.to_string()))
    }

    /// The third argument of a call that reads other entities, or else the present level.
    pub(super) fn level_argument(&mut self, call: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        let level = match call.operands().get(2) {
            Some(level) => self.formula(level, scope),
            None => scope.level,
        };
        self.code.round15(level)
    }

    /// A combination runs with its members, so it is read as a group of one.
    fn combination(&mut self, subject: Subject, call: &'m Expr, scope: &mut Scope<'m>) -> Reg {
        if !self.model.is_whole_matchup(subject) {
            return self.group(Aggregate::Max, call, scope);
        }
        self.fail(|compiler| {
            let message = "`of` reads one entity, and a matchup stands for many";
            let help = how_to_name_a_combination(compiler.model, subject) + "; `mean_of` reads all";
            codes::FORMULA.error(call.operands()[0].span, message).help(help).once()
        })
    }

    fn read(&mut self, subject: Subject, stat: &'m str, span: Span) -> Option<Foreign> {
        let known = self.shared.known_reads.get(&(subject, stat)).copied();
        let links = known.map_or(1, |index| self.shared.reads[index].links);
        // A loop that passes through `previous` is not on the trail.
        let laps = self.shared.reading.iter().filter(|&&read| read == (subject, stat)).count();
        if known.is_none() && laps > 1 {
            self.fail(|compiler| loop_through_of(compiler.model.name(subject), stat, span));
            return None;
        }
        if self.shared.reading.len() + links > limits::CHAIN {
            self.fail(|_| past_limit(span, limits::CHAIN, "links in a chain of `of`").once());
            return None;
        }
        let index = known.or_else(|| self.compile_read(subject, stat, span))?;
        let read = &mut self.shared.reads[index];
        read.readers += 1;
        Some(Foreign { index, has_draws: read.program.has_draws })
    }

    fn compile_read(&mut self, subject: Subject, stat: &'m str, span: Span) -> Option<usize> {
        let resolved = resolve_with(self.model, subject, self.shared.passed_on, self.setup);
        let Some(index) = resolved.stats_named(stat, StatUse::Read).next() else {
            if resolved.is_broken {
                self.broken();
            } else {
                self.fail(|_| no_such_stat(&resolved, stat, span));
            }
            return None;
        };
        if !self.spend(resolved.stats.len() + COST_OF_PROGRAM) {
            return None;
        }
        self.shared.reading.push((subject, stat));
        let mut other = Compiler::new(self.model, self.setup, &resolved, self.shared);
        other.stat(index, span);
        let program = other.finish(index..index + 1);
        self.shared.reading.pop();

        let reads = &mut self.shared.reads;
        let links = 1 + longest_chain(&program, reads);
        reads.push(Read {
            entity: resolved.name.into(),
            program: program.into(),
            readers: 0,
            links,
        });
        self.shared.known_reads.insert((subject, stat), reads.len() - 1);
        Some(reads.len() - 1)
    }

    /// A call such as `median_of('monster', hp)`, which may have a level too.
    pub(super) fn group(
        &mut self,
        aggregate: Aggregate,
        call: &'m Expr,
        scope: &mut Scope<'m>,
    ) -> Reg {
        let arguments = call.operands();
        let name =
            |index: usize| Some(Name::new(arguments[index].as_name()?, arguments[index].span));
        let (Some(members), Some(stat)) = (name(0), name(1)) else {
            let message = "a group takes the name of some entities and the name of a stat";
            let help =
                "write it as `mean_of('monster', hp)`; for a formula, give them a stat of it";
            return self.fail(|_| codes::FORMULA.error(call.span, message).help(help).once());
        };
        // What could not be read may have held members.
        if self.resolved.is_partial {
            return self.broken();
        }
        let level = self.level_argument(call, scope);
        let written = Name::new(call.to_string(), call.span);
        let key = GroupKey {
            aggregate,
            members: members.text.clone(),
            target: None,
            stat: stat.text.clone(),
        };
        let find_members = || members_of_group(self.model, &members);
        let group = match find_group(self.reader(), key, stat.clone(), written, find_members) {
            Ok(group) => group,
            Err(errors) => return self.fail_with(errors),
        };
        if group.members.iter().any(|member| member.wanted(0).kind == ValueKind::Text) {
            let message = format!("`{stat}` is a text, and no number");
            let help = format!("give them a stat that compares it, as in `{stat} == 'word'`");
            return self.fail(|_| codes::FORMULA.error(stat.span, message).help(help).once());
        }
        let foreign = Foreign { index: self.shared.groups.len(), has_draws: group.has_draws };
        self.shared.groups.push(group);
        let value = self.code.emit(Op::Group(foreign, level));
        let value = self.code.narrow(value);
        self.noted(value, || Note::Elsewhere(call.to_string()))
    }

    pub(super) fn reader(&self) -> Reader<'m> {
        let Shared { passed_on, open_groups, depth, .. } = *self.shared;
        Reader { model: self.model, setup: self.setup, passed_on, open_groups, depth }
    }

    /// Reads a name such as `foe.hp`, which for a role that picks several is their sum. `None` if it
    /// starts with no role.
    pub(super) fn member_stat(&mut self, name: &str, span: Span) -> Option<Reg> {
        let seats = splits(name).map(|(role, stat)| (self.seats_of(role), stat));
        let (seats, stat) = seats.into_iter().find(|(seats, _)| !seats.is_empty())?;
        let values = Vec::from_iter(seats.iter().map(|&role| self.read_role(role, stat, span)));
        if let [first, _, ..] = values[..]
            && (self.kind(first) == ValueKind::Text || stat.ends_with("level"))
        {
            let seat = self.resolved.roles.keys()[seats[0]];
            let error = codes::FORMULA.error(
                span,
                format_args!("`{name}` cannot be summed over the members that are picked"),
            );
            return Some(self.fail(|_| {
                error.help(format_args!("read one of them, as in `{seat}.{stat}`")).once()
            }));
        }
        Some(self.fold(Binary::Add, &values))
    }

    pub(super) fn read_role(&mut self, role: usize, stat: &str, span: Span) -> Reg {
        if stat == "own_level" {
            return self.fact(role, Fact::OwnLevel);
        }
        let level = self.role_level(role, span);
        if stat == "level" {
            return self.code.narrow(level);
        }
        let reads = &self.roles[role].reads;
        if let Some(&(_, value)) = reads.iter().find(|(read, _)| read.text == stat) {
            return self.taken_in(value, self.kind(value));
        }
        let value = self.code.emit(Op::Member { role, read: reads.len(), level });
        self.roles[role].reads.push((Name::new(stat, span), value));
        // The first member that tells settles what all must have.
        let matchup = self.resolved.subject.and_then(|subject| self.model.matchup(subject));
        let members = matchup.into_iter().flat_map(|matchup| &matchup.roles[role].members);
        let mut kinds = members.map(|&member| kind_of_read(self.model, member, stat));
        let kind = kinds.find(|&kind| kind != ValueKind::Unknown).unwrap_or(ValueKind::Unknown);
        self.taken_in(value, kind)
    }

    /// `tagged('undead')`, or `tagged(foe, 'undead')`.
    pub(super) fn tagged(&mut self, call: &'m Expr) -> Reg {
        let names: Option<Vec<_>> = call.operands().iter().map(Expr::as_name).collect();
        match names.as_deref() {
            Some(&[tag]) => self.own_tag(tag),
            Some(&[role, tag]) => {
                let seats = self.seats_of(role).into_iter();
                match &Vec::from_iter(seats.map(|seat| self.fact(seat, Fact::Tag(tag.into()))))[..]
                {
                    [] => {
                        self.fail(|compiler| compiler.unknown_role(role, call.operands()[0].span))
                    }
                    tags => self.fold(Binary::Max, tags),
                }
            }
            _ => self.fail(|_| {
                let help = "write it as `tagged('undead')`, or as `tagged(foe, 'undead')`";
                codes::FORMULA
                    .error(call.span, "`tagged` takes names, and no numbers")
                    .help(help)
                    .once()
            }),
        }
    }

    /// Compiles the level of each role, since a row exists only where all members do.
    pub(super) fn role_plans(&mut self) -> Vec<RolePlan> {
        let resolved = self.resolved;
        let levels: Vec<_> =
            (0..resolved.roles.len()).map(|role| self.role_level(role, Span::NOWHERE)).collect();
        self.compile_postponed();
        let mut plans = Vec::new();
        for ((&name, role), level) in resolved.roles.iter().zip(levels) {
            if let Some(stat) = resolved.stats.get(name).filter(|stat| !stat.is_input()) {
                let error = codes::BAD_ROLE
                    .error(role.span, format_args!("`{name}` is both a role and a stat"));
                let help = "rename one, since each heads a column";
                self.fail(|_| error.label(stat.span, "the stat").help(help).once());
            }
            let Asked { reads, facts, .. } = std::mem::take(&mut self.roles[plans.len()]);
            let (reads, kinds) = reads.into_iter().map(|(name, it)| (name, self.kind(it))).unzip();
            plans.push(RolePlan { name: name.into(), level, reads, kinds, facts });
        }
        plans
    }

    /// The advice for an unknown name that is a role, or that nearly starts with one.
    pub(super) fn advice_on_roles(&self, name: &str) -> Option<String> {
        if !self.seats_of(name).is_empty() {
            return Some(format!("it is a role; read its member's stat, as in `{name}.hp`"));
        }
        let (role, stat) = name.split_once('.')?;
        let roles = self.resolved.roles.keys().copied();
        Some(match words::nearest(role, roles.clone()) {
            Some(role) => format!("did you mean `{role}.{stat}`?"),
            None if self.resolved.roles.is_empty() => return None,
            None => format!("its roles are {}", words::list(roles)),
        })
    }

    /// The role of that name, or all its seats.
    fn seats_of(&self, written: &str) -> Vec<usize> {
        let is_meant = |(name, role): (&&str, &&Definition<Role>)| {
            let whole = role_of_seat(name).filter(|_| !role.item.seats.is_empty());
            is_spelt(name, written) || whole.is_some_and(|whole| is_spelt(whole, written))
        };
        self.resolved.roles.iter().positions(is_meant).collect()
    }

    fn role_level(&mut self, role: usize, asked_at: Span) -> Reg {
        if let Some(level) = self.roles[role].level {
            return level;
        }
        let (resolved, name) = (self.resolved, self.resolved.roles.keys()[role]);
        let matchup = resolved.subject.and_then(|subject| self.model.matchup(subject));
        let wearer = matchup.and_then(|matchup| matchup.roles[role].wearer);
        let what = Unfinished::RoleLevel { entity: resolved.name, name };
        let level = self.refusing_cycles(what, asked_at, |compiler| {
            let Some(formula) = &resolved.roles[role].item.level else {
                return wearer.map_or(Code::LEVEL, |wearer| compiler.role_level(wearer, asked_at));
            };
            let outer = std::mem::replace(&mut compiler.code.profile, resolved.profile);
            let mut scope = Scope::per_level(Site::of_entity().text("role").text(name));
            let level = compiler.formula(formula, &mut scope);
            let level = compiler.code.round15(level);
            compiler.code.profile = outer;
            level
        });
        *self.roles[role].level.insert(level)
    }

    /// A combination has its members' tags too.
    fn own_tag(&mut self, tag: &str) -> Reg {
        let entity = self.resolved.subject.map(Member::Entity);
        let value = f64::from(entity.is_some_and(|entity| self.model.has_tag(entity, tag)));
        let is_own = self.shared.reading.is_empty();
        let source = if is_own { Source::Tag(tag.into()) } else { Source::Common };
        let mut tags = vec![self.parameter(None, source, None, value)];
        tags.extend((0..self.roles.len()).map(|role| self.fact(role, Fact::Tag(tag.into()))));
        self.fold(Binary::Max, &tags)
    }

    fn fact(&mut self, role: usize, fact: Fact) -> Reg {
        let facts = &mut self.roles[role].facts;
        facts.push(fact);
        self.code.emit(Op::Fact { role, fact: facts.len() - 1 })
    }

    fn unknown_role(&self, role: &str, span: Span) -> Diagnostic {
        let roles = &self.resolved.roles;
        let help = if roles.is_empty() {
            "ask for the entity's own tag, as in `tagged('undead')`".into()
        } else {
            words::suggest(role, roles.keys().copied())
        };
        let message = format!("`{}` has no role `{role}`", self.resolved.name);
        codes::UNKNOWN_NAME.error(span, message).help(help).once()
    }
}

fn longest_chain(program: &Program, reads: &[Read]) -> usize {
    let links = program.instructions.iter().map(|instruction| match instruction.op {
        Op::Read(foreign, _) => reads[foreign.index].links,
        _ => 0,
    });
    links.max().unwrap_or(0)
}

fn loop_through_of(entity: &str, stat: &str, span: Span) -> Diagnostic {
    codes::CYCLE
        .error(span, format_args!("`{stat}` of `{entity}` leads back to itself through `of`"))
        .help("a recurrence must stay within one entity")
        .once()
}

/// What the members of a group or a link are compiled for.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub model: &'a Model,
    pub setup: &'a Setup,
    pub passed_on: &'a [With],
    pub open_groups: &'a [OpenGroup],
    pub depth: usize,
}

/// The group, compiled unless it is kept. `call` is what a circle of groups calls it.
pub fn find_group(
    Reader { model, setup, passed_on, open_groups: open, depth }: Reader,
    key: GroupKey,
    stat: Name,
    call: Name,
    find_members: impl FnOnce() -> Compiled<Vec<Member>>,
) -> Compiled<Arc<Group>> {
    let is_link = key.aggregate == Aggregate::Link;
    if let Some(start) = open.iter().position(|(earlier, _)| *earlier == key) {
        let links: Vec<_> = open[start..].iter().map(|(_, call)| call.clone()).collect();
        return Err(vec![match is_link {
            true => cycle("links lead in a circle", &links)
                .help("let one of these words name something else"),
            false => cycle("formulas read each other", &links)
                .help("a stat cannot be read over a group that needs that very stat"),
        }]);
    }
    if open.len() >= limits::CHAIN {
        return Err(vec![past_limit(call.span, limits::CHAIN, "links in a chain of `of`").once()]);
    }
    // `explain` goes on into a link's target.
    let is_worded = is_link && setup.is_worded;
    let setup = Setup {
        with: passed_on.into(),
        optional: setup.optional.clone(),
        changes: setup.changes.clone(),
        without: setup.without,
        shows_inputs: true,
        is_unrounded: setup.is_unrounded,
        is_traced: is_worded,
        is_worded,
        ..Setup::default()
    };
    if let Some(group) = model.cache.groups.get(&key, &setup) {
        return group;
    }
    let (only, open_groups) = ([stat], [open, &[(key.clone(), call)]].concat());
    let options =
        CompileOptions { only: Some(&only), open_groups: &open_groups, depth, own_numbers: None };
    let group = find_members().and_then(|members| {
        let members = members.into_iter().map(|it| member_instance(model, it, &setup, options));
        let members = members.collect::<Compiled<_>>()?;
        Ok(Arc::new(Group::new(key.members.clone(), key.aggregate, members)))
    });
    model.cache.groups.keep(key, setup, group.clone());
    group
}

fn members_of_group(model: &Model, name: &Name) -> Compiled<Vec<Member>> {
    let members = possible_members(model, name, false).map_err(|error| [error.once()])?;
    let is_broken = |matchup| model.matchup(matchup).is_none();
    if matchup_named_in(model, &name.text).is_some_and(is_broken) {
        return Err(Vec::new());
    }
    if members.is_empty() {
        let message = format!("the group `{name}` has no members");
        let help = "a template is no member, and nothing else goes by this name or extends it";
        return Err(vec![codes::BAD_ROLE.error(name.span, message).help(help).once()]);
    }
    if members.len() > limits::ENTITIES {
        return Err(vec![past_limit(name.span, limits::ENTITIES, "members of a group").once()]);
    }
    Ok(members)
}
