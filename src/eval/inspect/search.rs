//! Finds the combinations of a matchup that matter, without trying all: branch and bound.
//!
//! Roles are settled one by one. While a role is open, what is read of it is an interval over its
//! members, and so is its slot in its wearer's program. The programs run on those intervals with the
//! very arithmetic that gives the values, so a part that they rule out holds nothing that is wanted.

use std::sync::Arc;

use super::region::Region;
use crate::base::limits;
use crate::base::progress::Progress;
use crate::diagnostic::{Diagnostic, past_limit};
use crate::eval::compile::{self, CompileOptions, bound_member, compile_matchup};
use crate::eval::model::{Choices, CompiledMatchup, Matchup, Model, Setup, Subject, Subset};
use crate::eval::program::{BoundMember, Instance};
use crate::eval::random::Dice;

/// How many steps of progress a search has.
const STEPS: usize = 1000;

/// What is searched for.
pub trait Quest {
    /// The best that any of some combinations may be. The lower, the better. `None` if none matters.
    fn hope(&self, region: &Region) -> Option<f64>;

    /// Whether combinations with that hope still matter. `first` gives the earliest of them.
    fn wants(&self, hope: f64, first: &dyn Fn() -> Subject) -> bool;

    fn visit(&mut self, combination: Subject, level: f64, hope: f64);
}

pub struct Search<'a> {
    pub model: &'a Model,
    pub subject: Subject,
    pub setup: &'a Setup,
    pub dice: Dice,
    pub subset: &'a Subset,
    pub levels: &'a [f64],
    /// Whether to bound all the stats of those who wear gear, and not just those that are read.
    pub bounds_wearers: bool,
    pub progress: &'a dyn Progress,
}

/// The state of one search.
struct Walk<'a, 'q> {
    search: &'a Search<'a>,
    matchup: &'a Matchup,
    compiled: Arc<CompiledMatchup>,
    quest: &'q mut dyn Quest,
    /// For each role that is bounded and not tried member by member, its members as they are read.
    members: Vec<Option<Vec<Option<Arc<BoundMember>>>>>,
    bounded: usize,
    visited: usize,
    /// The part of a step of progress that has not been told.
    untold: f64,
}

type Outcome = Result<(), Box<Diagnostic>>;

impl Search<'_> {
    /// `with` is a role and one of its members, if only the combinations that have it there count.
    /// It fails if that is too much work. A matchup that does not compile gives nothing.
    pub fn run(&self, quest: &mut dyn Quest, with: Option<(usize, usize)>) -> Outcome {
        let Self { model, subject, setup, .. } = *self;
        let compiled = compile_matchup(model, subject, setup, CompileOptions::default()).ok();
        let Some((matchup, compiled)) = model.matchup(subject).zip(compiled) else { return Ok(()) };
        let mut choices = matchup.all_choices();
        if with.is_some_and(|(role, member)| !matchup.choose(&mut choices, role, member)) {
            return Ok(());
        }
        let members = Vec::new();
        let mut walk = Walk {
            search: self,
            matchup,
            compiled,
            quest,
            members,
            bounded: 0,
            visited: 0,
            untold: 0.0,
        };
        walk.members = (0..matchup.roles.len()).map(|role| walk.members_to_bound(role)).collect();
        self.progress.begin("searching", STEPS);
        walk.settle_wearers(&choices, 0, STEPS as f64)
    }
}

impl Walk<'_, '_> {
    /// `None` for a role whose members differ in more than what is read of them.
    fn members_to_bound(&mut self, role: usize) -> Option<Vec<Option<Arc<BoundMember>>>> {
        let (Search { model, subject, levels, .. }, roles) = (self.search, &self.matchup.roles);
        let mut wearers = roles.iter().filter(|it| it.worn_roles().any(|worn| worn == role));
        if roles[role].worn_roles().next().is_some() || wearers.any(|it| !it.has_outfits(roles)) {
            return None;
        }
        let mut bind = |member| {
            let combination = self.matchup.first_with(role, member)?;
            let options = CompileOptions::default();
            let bound =
                bound_member(&self.compiled, model, self.matchup, role, combination, options);
            if bound.is_err() && self.search.subset.allowed[role][member] {
                // So that its errors are told.
                self.quest.visit(
                    subject.combined(combination),
                    *levels.first()?,
                    f64::NEG_INFINITY,
                );
            }
            Some(self.compiled.setups[role].changes.member(&*bound.ok()?))
        };
        Some((0..roles[role].members.len()).map(&mut bind).collect())
    }

    /// Tries each member in the roles that cannot be bounded, from this role on.
    fn settle_wearers(&mut self, choices: &Choices, first: usize, share: f64) -> Outcome {
        let Some(role) = (first..choices.len()).find(|&role| self.members[role].is_none()) else {
            return self.search_levels(choices, share);
        };
        for member in choices[role].clone() {
            let (mut narrowed, share) = (choices.to_vec(), share / choices[role].len() as f64);
            if self.search.subset.allowed[role][member]
                && self.matchup.choose(&mut narrowed, role, member)
            {
                self.settle_wearers(&narrowed, role + 1, share)?;
            } else {
                self.advance(share);
            }
        }
        Ok(())
    }

    fn search_levels(&mut self, choices: &Choices, share: f64) -> Outcome {
        let Some((own, wearers)) = self.instances(self.matchup.first_of(choices)) else {
            return self.try_all(choices, share);
        };
        let mut region = Region::new(self.matchup, &own, &wearers, self.search.dice);
        let mut levels = Vec::new();
        for &level in self.search.levels {
            self.count(100)?;
            let has_rows = region.go_to(level, choices, &self.members);
            levels
                .extend(has_rows.then(|| self.quest.hope(&region)).flatten().map(|it| (it, level)));
        }
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        if levels.is_empty() {
            self.advance(share);
        }
        let share = share / levels.len().max(1) as f64;
        for (hope, level) in levels {
            if self.wants(hope, choices) {
                region.go_to(level, choices, &self.members);
                let roles = self.roles_by_weight(&mut region, choices);
                self.branch(&mut region, choices, &roles, (hope, share))?;
            } else {
                self.advance(share);
            }
        }
        Ok(())
    }

    /// The combination's instance, and a wardrobe for each role that has outfits. `None` if there can be no bounds.
    fn instances(&self, combination: usize) -> Option<(Instance, Vec<(usize, Instance)>)> {
        let Search { model, setup, bounds_wearers, .. } = *self.search;
        let (roles, mut own) = (&self.matchup.roles, self.compiled.instance.clone());
        let program = own.program().clone();
        let varies = |level| program.reads_members(level) || program.is_random(level);
        if program.has_memory || program.roles.iter().any(|role| varies(role.level)) {
            return None;
        }
        let mut wearers = Vec::new();
        for role in 0..roles.len() {
            let options = CompileOptions::default();
            let member = match &self.members[role] {
                Some(members) => members.iter().flatten().next()?.clone(),
                None => {
                    bound_member(&self.compiled, model, self.matchup, role, combination, options)
                        .ok()?
                        .into_owned()
                }
            };
            own.members.push(member);
            if roles[role].has_outfits(roles) {
                let wearer = roles[role].member_in(combination).subject()?;
                let mut wardrobe = compile::wardrobe_in(
                    &self.compiled,
                    model,
                    self.matchup,
                    (role, wearer),
                    bounds_wearers,
                    options,
                )?;
                setup.changes.apply(&mut wardrobe);
                wearers.push((role, wardrobe));
            }
        }
        setup.changes.apply(&mut own);
        Some((own, wearers))
    }

    /// With no bounds, every combination is visited.
    fn try_all(&mut self, choices: &Choices, share: f64) -> Outcome {
        let Search { subject, subset, levels, .. } = *self.search;
        if subset.len() > limits::COMBINATIONS {
            return Err(self.too_much("nothing bounds its values"));
        }
        let Some(role) = (0..choices.len()).find(|&role| choices[role].len() > 1) else {
            let combination = subject.combined(self.matchup.first_of(choices));
            levels.iter().for_each(|&it| self.quest.visit(combination, it, f64::NAN));
            self.advance(share);
            return Ok(());
        };
        for member in choices[role].clone().filter(|&member| subset.allowed[role][member]) {
            let mut narrowed = choices.to_vec();
            if self.matchup.choose(&mut narrowed, role, member)
                && self.wants(f64::NEG_INFINITY, &narrowed)
            {
                self.try_all(&narrowed, share / choices[role].len() as f64)?;
            }
        }
        Ok(())
    }

    /// The bounded roles. Those that are narrowed go first, and then those that make the most difference.
    fn roles_by_weight(&self, region: &mut Region, choices: &Choices) -> Vec<usize> {
        let mut weights = Vec::new();
        for role in (0..choices.len()).filter(|&role| self.members[role].is_some()) {
            let weight = match weights.last() {
                Some(&(weight, _)) if self.matchup.roles[role].seat > 0 => weight,
                _ if self.search.subset.allowed[role].contains(&false) => f64::INFINITY,
                _ => {
                    let hopes = self.hopes(region, choices, role);
                    let ruled_out = choices[role].len() - hopes.len();
                    let finite = hopes.iter().map(|it| it.0).filter(|it| it.is_finite());
                    let spread = finite.clone().next_back().zip(finite.clone().next());
                    spread.map_or(0.0, |(worst, best)| worst - best) + ruled_out as f64
                }
            };
            weights.push((weight, role));
        }
        weights.sort_by(|a, b| b.0.total_cmp(&a.0));
        weights.into_iter().map(|(_, role)| role).collect()
    }

    /// The role's members that may matter, each after its hope, the best first.
    fn hopes(&self, region: &mut Region, choices: &Choices, role: usize) -> Vec<(f64, usize)> {
        let (mut hopes, mut narrowed) = (Vec::with_capacity(choices[role].len()), choices.to_vec());
        for member in choices[role].clone() {
            narrowed.clone_from_slice(choices);
            if self.search.subset.allowed[role][member]
                && region.exists[role][member]
                && self.matchup.choose(&mut narrowed, role, member)
            {
                region.narrow(&narrowed);
                hopes.extend(self.quest.hope(region).map(|hope| (hope, member)));
            }
        }
        hopes.sort_by(|a, b| a.0.total_cmp(&b.0));
        hopes
    }

    /// `roles` are those that are still open.
    fn branch(
        &mut self,
        region: &mut Region,
        choices: &Choices,
        roles: &[usize],
        (hope, share): (f64, f64),
    ) -> Outcome {
        let [role, later @ ..] = roles else {
            self.visited += 1;
            let combination = self.search.subject.combined(self.matchup.first_of(choices));
            self.quest.visit(combination, region.level, hope);
            self.advance(share);
            return Ok(());
        };
        self.count(choices[*role].len())?;
        let (hopes, mut narrowed) = (self.hopes(region, choices, *role), choices.to_vec());
        let mut rest = share;
        for &(hope, member) in &hopes {
            narrowed.clone_from_slice(choices);
            self.matchup.choose(&mut narrowed, *role, member);
            if !self.wants(hope, &narrowed) {
                break;
            }
            // The hopeful members take most of the work.
            rest /= 2.0;
            self.branch(region, &narrowed, later, (hope, rest))?;
        }
        self.advance(rest);
        Ok(())
    }

    fn wants(&self, hope: f64, choices: &Choices) -> bool {
        self.quest.wants(hope, &|| self.search.subject.combined(self.matchup.first_of(choices)))
    }

    fn advance(&mut self, share: f64) {
        self.untold += share;
        if self.untold >= 1.0 {
            self.search.progress.advance(self.untold as usize);
            self.untold = self.untold.fract();
        }
    }

    fn count(&mut self, bounds: usize) -> Outcome {
        self.bounded += bounds;
        let is_too_much = self.bounded > limits::CELLS || self.visited > limits::COMBINATIONS;
        if is_too_much || self.search.progress.is_cancelled() {
            return Err(self.too_much("bounds rule out too few of them"));
        }
        Ok(())
    }

    fn too_much(&self, why: &str) -> Box<Diagnostic> {
        too_many_combinations(self.search.model, self.search.subject, limits::COMBINATIONS, why)
            .into()
    }
}

/// `why` says why they would all have to be tried.
pub fn too_many_combinations(
    model: &Model,
    subject: Subject,
    most: usize,
    why: &str,
) -> Diagnostic {
    let roles = model.matchup(subject).map_or(&[][..], |matchup| &matchup.roles);
    let sizes =
        Vec::from_iter(roles.iter().map(|it| format!("{} `{}`", it.members.len(), it.name)));
    let (name, sizes) = (model.name(subject), sizes.join(" × "));
    let first = roles.iter().take_while(|it| it.members.len() == 1).count() + 1;
    let some = model.combinations(subject).next().map(|it| crate::eval::full_name(model, it));
    let some = Vec::from_iter(some.iter().flat_map(|it| it.split('/').take(first + 1))).join("/");
    let help = format!(
        "`{name}` has {sizes}, and {why}; name some members, as in `{some}/*`, or narrow a role with `tags`"
    );
    past_limit(model.span(subject), most, "combinations that are tried").help(help)
}
