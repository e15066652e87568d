//! What must hold, and for which entities and levels. It stays the same whatever the numbers are.

use std::sync::Arc;

use indexmap::IndexMap;

use super::result::GoalResult;
use crate::base::limits;
use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, Span, codes, past_limit};
use crate::eval::{self, Changes, Model, Resolved, Setup, Subject, Test, With};
use crate::ir::{Expectation, Expr, LevelList, LevelRange};
use crate::lint::{outfits, workload};

/// How many levels of an entity that has no last one are tested, at the least.
const LEVELS_OF_ENDLESS: f64 = 100.0;
/// More goals than these in one program could pass the limit on its operations.
const MOST_GOALS_IN_A_UNIT: usize = 64;

#[derive(Clone, Default)]
pub struct Goals {
    pub list: Vec<Goal>,
    pub units: Vec<Unit>,
}

/// An expectation, or a formula from the command line.
#[derive(Clone)]
pub struct Goal {
    pub that: Arc<Expr>,
    /// The entities and levels that an expectation names.
    pub scope: Option<String>,
    with: Vec<With>,
    /// The name or pattern that picks among a matchup's combinations.
    pub(super) pattern: Option<String>,
    /// What is known of it before any row is computed.
    pub(super) start: GoalResult,
}

/// A subject, and the levels at which it is tested.
#[derive(Clone)]
pub struct Rows {
    pub subject: Subject,
    pub levels: Vec<f64>,
    /// If the levels have no end, the last that it shows. It need have no value beyond that.
    pub last_shown: Option<f64>,
    /// If it has more levels than can be tested, the one up to which none is left out.
    pub covered_to: Option<f64>,
}

/// The goals that have the same rows, which one program computes together.
#[derive(Clone)]
pub struct Unit {
    pub rows: Rows,
    /// Their indexes in the list.
    pub goals: Vec<usize>,
}

impl Goal {
    pub fn of_formula(that: Arc<Expr>) -> Self {
        Self { that, scope: None, with: Vec::new(), pattern: None, start: GoalResult::default() }
    }

    pub fn of_expectation(
        model: &Model,
        expectation: &Expectation,
        changes: &Changes,
    ) -> (Self, Vec<Rows>) {
        let Expectation { entity, levels, with, that } = expectation;
        let mut scope = entity.text.clone();
        scope.extend(with.iter().map(|name| format!(" with {name}")));
        scope.extend(levels.iter().map(|levels| format!(" at level {levels}")));
        let mut goal = Self {
            scope: Some(scope),
            with: with.iter().map(|name| With::parse(&name.text)).collect(),
            pattern: Some(entity.text.clone()),
            ..Self::of_formula(that.clone())
        };
        let rows = goal.rows(model, expectation, changes).unwrap_or_else(|errors| {
            goal.start.fail_with(errors);
            Vec::new()
        });
        (goal, rows)
    }

    /// A formula from the command line may miss an `==` by a hair, since few numbers meet one.
    pub fn is_tolerant(&self) -> bool {
        self.scope.is_none()
    }

    fn rows(
        &mut self,
        model: &Model,
        expectation: &Expectation,
        changes: &Changes,
    ) -> Result<Vec<Rows>, Vec<Diagnostic>> {
        let (name, subjects) = (&expectation.entity, eval::tested_by(model, expectation));
        for (with, written) in self.with.iter().zip(&expectation.with) {
            eval::check_with(model, &with.name, written.span).map_err(|error| [*error])?;
            for &subject in &subjects {
                eval::check_role_of(model, subject, with, written.span)
                    .map_err(|error| [*error])?;
            }
        }
        if subjects.is_empty() {
            // A matchup whose roles are at fault has no combinations to match, and has its error.
            let is_unknown = eval::matchup_named_in(model, &name.text)
                .is_none_or(|it| model.matchup(it).is_some());
            return Err(Vec::from_iter(
                is_unknown.then(|| eval::no_such_entity(model, &name.text, name.span)),
            ));
        }
        let setup = Setup { with: self.with.clone(), changes: changes.clone(), ..Setup::default() };
        let mut all = Vec::new();
        for subject in subjects {
            let resolved = eval::resolve(model, subject, &setup);
            let asked = eval::levels_tested(model, expectation, &resolved).map_err(|it| [*it])?;
            if eval::find(model, &name.text).is_some_and(|named| named == subject) {
                self.start.warnings.extend(untested_level(expectation, asked.as_ref(), &resolved));
            }
            match rows_of(subject, &resolved, expectation, asked.as_ref()) {
                Ok(rows) => all.push(rows),
                Err(error) => self.start.fail_with(vec![*error]),
            }
        }
        Ok(all)
    }

    /// Whether the errors say only that an entity lacks something that the goal reads.
    pub(super) fn is_lacking(&self, errors: &[Diagnostic]) -> bool {
        let is_lack =
            |it: &Diagnostic| self.that.span.contains(it.span) && *it.code == codes::UNKNOWN_NAME;
        !errors.is_empty() && errors.iter().all(is_lack)
    }
}

fn rows_of(
    subject: Subject,
    resolved: &Resolved,
    expectation: &Expectation,
    asked: Option<&LevelList>,
) -> Result<Rows, Box<Diagnostic>> {
    let levels = workload::levels(resolved, asked)?;
    let has_end = resolved.levels.range().last.is_finite()
        || asked.and_then(|asked| asked.range()).is_some_and(|range| range.last.is_finite());
    let Some((&first, &last)) = levels.first().zip(levels.last()).filter(|_| !has_end) else {
        let covered_to = workload::end_of_cover(resolved, &levels).filter(|_| asked.is_none());
        return Ok(Rows { subject, levels, last_shown: None, covered_to });
    };
    let past_its_rules = workload::level_past_all_rules(resolved, Some(&expectation.that));
    let end = past_its_rules.max(first + LEVELS_OF_ENDLESS - 1.0).max(last);
    let ends = LevelRange::new(resolved.default_ends().first, end);
    let mut further = asked.unwrap_or(&ends.into()).expand(ends).unwrap_or(levels);
    further.retain(|&level| resolved.has_level(level));
    Ok(Rows { subject, levels: further, last_shown: Some(last), covered_to: Some(end) })
}

/// The warning for an entity that has only some of the expectation's levels.
fn untested_level(
    expectation: &Expectation,
    asked: Option<&LevelList>,
    resolved: &Resolved,
) -> Option<Diagnostic> {
    let asked = asked?.expand(resolved.default_ends())?;
    if !asked.iter().any(|&level| resolved.has_level(level)) {
        return None;
    }
    let missing = Shortest(asked.into_iter().find(|&level| !resolved.has_level(level))?);
    let message = format!("this is not tested at level {missing}, which `{}` lacks", resolved.name);
    let warning = codes::UNREACHABLE_LEVEL.warning(expectation.that.span, message);
    Some(warning.help(format_args!("its levels are {}", resolved.levels)))
}

impl Rows {
    /// How many entities are tried one by one. A search counts as one, and has a limit of its own.
    pub fn tried(&self, model: &Model) -> usize {
        if outfits::is_searched(model, self.subject) { 1 } else { model.count(self.subject) }
    }
}

impl Goals {
    /// `setup` is what the caller adds to the rules.
    pub fn new(
        model: &Model,
        setup: &Setup,
        all: Vec<(Goal, Vec<Rows>)>,
    ) -> Result<Self, Box<Diagnostic>> {
        let (mut goals, mut count) = (Self::default(), 0);
        let mut alike: IndexMap<_, (Rows, Vec<usize>)> = IndexMap::new();
        for (index, (goal, rows)) in all.into_iter().enumerate() {
            for rows in rows {
                count += rows.tried(model) * rows.levels.len();
                if count > limits::CELLS {
                    let span = goal.scope.as_ref().map_or(Span::NOWHERE, |_| goal.that.span);
                    return Err(past_limit(span, limits::CELLS, "rows to be tested").into());
                }
                // A member may suit one goal and not another, so a matchup's goals stay apart.
                let is_apart = model.is_matchup(rows.subject) || !goal.with.is_empty();
                let levels = rows.levels.iter().chain(&rows.last_shown).map(|it| it.to_bits());
                let key = (rows.subject, Vec::from_iter(levels), is_apart.then_some(index));
                alike.entry(key).or_insert((rows, Vec::new())).1.push(index);
            }
            goals.list.push(goal);
        }
        for (rows, indexes) in alike.into_values() {
            for indexes in indexes.chunks(MOST_GOALS_IN_A_UNIT) {
                goals.units.push(Unit { rows: rows.clone(), goals: indexes.into() });
            }
        }
        goals.part_the_unsuited(model, setup);
        Ok(goals)
    }

    /// The setup that computes these goals of one unit. The caller's effects come after their own.
    pub fn setup(&self, goals: &[usize], setup: &Setup, changes: &Changes) -> Setup {
        let own = &self.list[goals[0]].with;
        let more = setup.with.iter().filter(|with| own.iter().all(|own| own.name != with.name));
        Setup {
            with: own.iter().chain(more).cloned().collect(),
            tests: goals.iter().map(|&goal| Test(self.list[goal].that.clone())).collect(),
            changes: changes.clone(),
            ..setup.clone()
        }
    }

    /// Gives a unit of its own to each goal that would keep its neighbours from compiling.
    fn part_the_unsuited(&mut self, model: &Model, setup: &Setup) {
        for Unit { rows, mut goals } in std::mem::take(&mut self.units) {
            let compiles = |goals: &[usize]| {
                eval::compile_as_written(
                    model,
                    rows.subject,
                    &self.setup(goals, setup, &setup.changes),
                )
                .is_ok()
            };
            let mut unsuited = Vec::new();
            if goals.len() > 1 && !compiles(&goals) {
                unsuited.extend(goals.extract_if(.., |&mut goal| !compiles(&[goal])));
            }
            for goals in unsuited.into_iter().map(|goal| vec![goal]).chain([goals]) {
                self.units.extend((!goals.is_empty()).then(|| Unit { rows: rows.clone(), goals }));
            }
        }
    }
}
