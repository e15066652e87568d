//! Computes every combination of a matchup, to find the faults in it and in its geared members.
//!
//! Most lints leave matchups alone. It is no fault that a fight gets shorter with the level.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Either;

use super::effects::{Effects, Unsuited};
use super::{Checker, outfits, workload};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::eval::{
    self, CombinationRunner, Compiled, Machine, Member, Model, Resolved, RoleMembers, Setup,
    StatTable, Subject, With,
};
use crate::front::lints::Computed;

/// Checks the matchup with the caller's effects, and then with each effect that is aimed at it.
pub fn check(checker: &mut Checker, effects: &mut Effects, matchup: Subject) {
    let &mut Checker { model, options, .. } = checker;
    for with in &options.with {
        if let Err(mut doubt) = eval::check_role_of(model, matchup, with, model.span(matchup)) {
            doubt.severity = Severity::Warning;
            doubt.message += ", so it acts on none";
            checker.report.add(*doubt);
        }
    }
    let setup = |with| Setup { with, changes: options.changes.clone(), ..Setup::default() };
    if let Err(errors) = check_as_it_is(checker, effects, matchup, &setup(options.with.clone())) {
        return checker.report.extend(errors);
    }
    for effect in model.optional_effects().filter(|&it| model.is_aimed_at(it, matchup)) {
        let setup = setup(vec![With { name: model.effect_name(effect).into(), level: None }]);
        // A pattern may match the matchup, where the effect is only for its members' stats.
        if !eval::resolve(model, matchup, &setup).uses.is_empty() {
            let tried = check_with_effect(checker, effects, matchup, &setup);
            checker.report.extend(tried.err().unwrap_or_default());
        }
    }
}

fn check_as_it_is(
    checker: &mut Checker,
    effects: &mut Effects,
    matchup: Subject,
    setup: &Setup,
) -> Compiled<()> {
    let &mut Checker { model, progress, .. } = checker;
    let (mut runner, mut computed) = begin(checker, matchup, setup)?;
    let cells = workload::cells(&computed.resolved, None);
    let (mut members, mut gear) = (MembersSeen::new(model, matchup), Gear::default());
    let (combinations, has_suspects) = combinations(&computed, runner.levels())?;
    let failures = checker.report.failures();
    for combination in combinations {
        let number = combination.number();
        progress.advance(cells);
        if progress.is_cancelled() {
            return Ok(());
        }
        match runner.go_to(combination) {
            Ok((_, [])) => continue,
            Ok((machine, rows)) => {
                computed.table.refill(machine, rows);
                let found = checker.check_combination(&computed);
                effects.tell(found, &[], checker.report);
                gear.try_on_members(checker, effects, combination, number, machine, &computed);
            }
            Err(errors) => checker.report.extend(errors),
        }
        members.add(number);
    }
    let resolved = &computed.resolved;
    if has_suspects && checker.report.failures() == failures {
        let message = format!(
            "`{}` has too many combinations to try, and bounds do not clear them all",
            resolved.name
        );
        let help =
            "a draw or a division may be the reason; narrow a role, so that all can be tried";
        checker
            .report
            .add(codes::LIMIT.warning(resolved.span, message).help(help).about(resolved.name));
    }
    let warnings =
        members.absences(model, resolved).chain(unworn_roles(model, resolved, members.roles));
    checker.report.extend(warnings.map(|warning| warning.about(resolved.name)));
    checker.report.extend(gear.unsuited.note(model, &format!("the gear of `{}`", resolved.name)));
    Ok(())
}

fn check_with_effect(
    checker: &mut Checker,
    effects: &mut Effects,
    matchup: Subject,
    setup: &Setup,
) -> Compiled<()> {
    let (mut runner, mut computed) = begin(checker, matchup, setup)?;
    for combination in combinations(&computed, runner.levels())?.0 {
        if effects.has_no_room_for(&setup.with) || checker.progress.is_cancelled() {
            break;
        }
        match runner.go_to(combination) {
            Ok((machine, rows)) => {
                computed.table.refill(machine, rows);
                effects.spend(computed.table.values.len());
                let found = checker.check_combination(&computed);
                effects.tell(found, &setup.with, checker.report);
            }
            Err(errors) => checker.report.extend(errors),
        }
    }
    Ok(())
}

/// All of them, or of too many those that matter. It says whether some others are in doubt.
fn combinations(
    computed: &Computed,
    levels: &[f64],
) -> Compiled<(impl Iterator<Item = Subject> + use<>, bool)> {
    let Computed { model, subject, setup, dice, ref resolved, .. } = *computed;
    if !outfits::is_searched(model, subject) {
        return Ok((Either::Left(model.combinations(subject)), false));
    }
    let found =
        outfits::to_check(model, resolved, (subject, setup, dice), levels).map_err(|it| [*it])?;
    Ok((Either::Right(found.0.into_iter()), found.1))
}

/// The matchup's runner, and an empty table of the stats that are shown or have bounds.
fn begin<'m>(
    checker: &Checker<'m>,
    subject: Subject,
    setup: &'m Setup,
) -> Compiled<(CombinationRunner<'m>, Computed<'m>)> {
    let (model, dice) = (checker.model, checker.options.dice);
    let resolved = eval::resolve(model, subject, setup);
    let levels = workload::levels(&resolved, None).map_err(|error| [*error])?;
    let runner = CombinationRunner::new(model, subject, setup, dice, levels)?;
    let rules = resolved.stats.values().enumerate();
    let stats = rules.filter(|(_, it)| !it.options.is_hidden() || it.options.is_bounded());
    let table = StatTable::empty(runner.machine(), stats.map(|(index, _)| index).collect());
    let instance = runner.machine().instance().clone();
    Ok((runner, Computed { model, subject, setup, dice, resolved, instance, table }))
}

/// Tries each member in its gear once, however many combinations it is in.
#[derive(Default)]
struct Gear {
    /// The levels at which some role has been read, as bits.
    level_lists: IndexSet<Vec<u64>>,
    /// A role, the index of its bound member, and the index of a list of levels.
    tried: HashSet<(usize, usize, usize)>,
    unsuited: Unsuited,
}

impl Gear {
    /// `machine` and the table of `computed` are those of the combination.
    fn try_on_members(
        &mut self,
        checker: &mut Checker,
        effects: &mut Effects,
        combination: Subject,
        number: usize,
        machine: &mut Machine,
        computed: &Computed,
    ) {
        let (model, with) = (checker.model, &computed.setup.with);
        let Some(matchup) = model.matchup(combination) else { return };
        for role in 0..matchup.roles.len() {
            let Member::Entity(member) = matchup.roles[role].member_in(number) else { continue };
            if matchup.roles[role].with.is_empty() && with.is_empty() {
                continue;
            }
            let levels = machine.levels_of_role(role, &computed.table.levels);
            let bits = levels.iter().map(|level| level.to_bits()).collect();
            let list = self.level_lists.insert_full(bits).0;
            if self.tried.insert((role, matchup.bound_index(role, number), list)) {
                let mut worn = eval::worn_in(model, matchup, role, number);
                worn.extend(eval::added_to_role(model, combination, role, with));
                let span = computed.resolved.roles[role].span;
                if let Err(errors) = effects.try_on_member(checker, (member, span), worn, levels) {
                    self.unsuited.add(member, errors, checker.report);
                }
            }
        }
    }
}

/// For each role, which of its members are in some row.
struct MembersSeen<'m> {
    roles: &'m [RoleMembers],
    is_present: Vec<Vec<bool>>,
}

impl<'m> MembersSeen<'m> {
    fn new(model: &'m Model, matchup: Subject) -> Self {
        let roles = model.matchup(matchup).map_or(&[][..], |matchup| &matchup.roles);
        Self {
            roles,
            is_present: roles.iter().map(|role| vec![false; role.members.len()]).collect(),
        }
    }

    fn add(&mut self, combination: usize) {
        for (role, is_present) in self.roles.iter().zip(&mut self.is_present) {
            is_present[role.index_in(combination)] = true;
        }
    }

    fn absences(&self, model: &Model, matchup: &Resolved) -> impl Iterator<Item = Diagnostic> {
        let roles = self.roles.iter().zip(matchup.roles.values()).enumerate();
        roles.filter(|(_, (role, _))| role.seat == 0).filter_map(|(index, (role, written))| {
            let seats = &self.is_present[index..=index + role.later_seats];
            let absent = (0..role.members.len()).filter(|&it| !seats.iter().any(|seat| seat[it]));
            let names = words::list(absent.map(|it| eval::member_name(model, role.members[it])));
            let message = format!("no row of `{}` has {names} as its `{}`", matchup.name, role.name);
            let help = format!(
                "a row needs each member to have its level, and the matchup is checked at {}; give a role whose members have just level 1 `level: \"1\"`, or see the matchup's `levels`",
                matchup.default_ends()
            );
            (!names.is_empty()).then(|| codes::UNREACHABLE_LEVEL.warning(written.span, message).help(help))
        })
    }
}

/// A warning for each role of effects whose modifiers act on nobody.
fn unworn_roles(
    model: &Model,
    matchup: &Resolved,
    roles: &[RoleMembers],
) -> impl Iterator<Item = Diagnostic> {
    let is_unworn = |role: &RoleMembers| {
        role.wearer.is_none()
            && role.seat == 0
            && role.members.iter().any(|&it| model.has_modifiers(it))
    };
    roles.iter().zip(matchup.roles.values()).filter(move |(role, _)| is_unworn(role)).map(
        |(role, written)| {
            let message = format!("the effects of `{}` act on nobody", role.name);
            let help = format!("give the role that they are for `with: [\"{}\"]`", role.name);
            codes::BAD_ROLE.warning(written.span, message).help(help)
        },
    )
}
