//! Rules that change nothing. One that is inherited or shared need only work somewhere.

use indexmap::IndexMap;

use super::Case;
use crate::base::number::Shortest;
use crate::diagnostic::{Code, Diagnostic, Report, Span, codes};
use crate::eval::{Action, Adjustment, Applied, Setup, StatPlan, StatTable, TracedStep};
use crate::ir::{LevelRange, Stage};

/// How many of an entity's multipliers, and of its ranks, are tried. Each trial computes the whole
/// entity again, so one with thousands of both steps and levels gets fewer.
fn most_trials(case: &Case) -> usize {
    let steps: usize = case.table.program.stats.iter().map(|stat| stat.steps.len()).sum();
    (20_000_000 / (steps * case.table.levels.len()).max(1)).clamp(1, 200)
}

#[derive(Default)]
pub struct Idle {
    /// By rule: the finding, or `None` once it has been seen to work.
    verdicts: IndexMap<(&'static str, Span), Option<Diagnostic>>,
}

impl Idle {
    fn has_worked(&self, code: &Code, span: Span) -> bool {
        span == Span::NOWHERE || matches!(self.verdicts.get(&(code.name, span)), Some(None))
    }

    fn judge(&mut self, code: &'static Code, span: Span, finding: Option<Diagnostic>) {
        match finding {
            Some(finding) => _ = self.verdicts.entry((code.name, span)).or_insert(Some(finding)),
            None => _ = self.verdicts.insert((code.name, span), None),
        }
    }

    pub fn finish(self, report: &mut Report) {
        report.extend(self.verdicts.into_values().flatten());
    }

    pub fn check(&mut self, case: &mut Case, report: &mut Report) {
        self.check_modifiers(case);
        let program = case.table.program.clone();
        for rank in &program.ranks {
            self.check_reach(case, None, rank.levels, rank.span);
        }
        for (stat, step) in
            program.stats.iter().flat_map(|stat| stat.steps.iter().map(move |step| (stat, step)))
        {
            if let Action::Base(levels) = step.action {
                self.check_reach(case, Some(stat), levels, step.span);
            }
        }
        for stat in &program.stats {
            self.check_reach(case, Some(stat), stat.levels, stat.span);
        }
        if case.resolved.rows(None).is_ok_and(|rows| rows.is_empty()) {
            let message = format!(
                "`{}` shows none of its levels, {}",
                case.resolved.name, case.resolved.levels
            );
            case.add(
                None,
                codes::UNREACHABLE_LEVEL
                    .warning(case.resolved.span, message)
                    .help("correct its `show`"),
                report,
            );
        }
        check_ranks(case, report);
    }

    fn check_reach(
        &mut self,
        case: &Case,
        stat: Option<&StatPlan>,
        levels: LevelRange,
        span: Span,
    ) {
        if levels == LevelRange::ALL || self.has_worked(&codes::UNREACHABLE_LEVEL, span) {
            return;
        }
        let finding = levels.intersect(case.resolved.levels).is_empty().then(|| {
            let message = format!(
                "this never holds: `{}` has only the levels {}",
                case.resolved.name, case.resolved.levels
            );
            codes::UNREACHABLE_LEVEL
                .warning(span, message)
                .help("widen the entity's `levels`, or move this within them")
        });
        self.judge(
            &codes::UNREACHABLE_LEVEL,
            span,
            finding.and_then(|it| case.unless_allowed(stat, it)),
        );
    }

    pub fn check_modifiers(&mut self, case: &mut Case) {
        let program = case.table.program.clone();
        // Such an entity's bases are its wearer's, or wait for `--base`.
        let has_bases = program.stats.iter().any(|stat| stat.has_base) && !case.resolved.is_item;
        let (mut trials, most_trials) = (0, most_trials(case));
        for stat in &program.stats {
            for (step, applied) in
                stat.steps.iter().filter_map(|step| Some((step, step.applied()?)))
            {
                self.check_reach(case, Some(stat), applied.when.range(), applied.group);
                let is_loss = applied.stage == Stage::Static
                    && applied.is_named
                    && step.amount.is_some_and(|amount| {
                        case.machine.at(case.resolved.default_ends().first).get(amount) < 0.0
                    });
                if let Some(help) = stat.profile.ignored_static
                    && is_loss
                    && has_bases
                    && trials < most_trials
                    && !self.has_worked(&codes::NOT_READ, step.span)
                {
                    trials += 1;
                    let finding = (!matters(case, step.span)).then(|| {
                        let message = format!("this changes nothing for {}", case.describe(stat));
                        codes::NOT_READ.warning(step.span, message).help(help)
                    });
                    self.judge(&codes::NOT_READ, step.span, finding);
                }
                if has_bases
                    && applied.is_named
                    && applied.stage != Stage::Static
                    && !self.has_worked(&codes::ZERO_BASE, step.span)
                {
                    trials += 1;
                    let finding = if trials > most_trials {
                        None
                    } else {
                        idle_multiplier(case, stat, step, applied)
                    };
                    self.judge(
                        &codes::ZERO_BASE,
                        step.span,
                        finding.and_then(|it| case.unless_allowed(Some(stat), it)),
                    );
                }
            }
        }
    }
}

fn idle_multiplier(
    case: &mut Case,
    stat: &StatPlan,
    step: &TracedStep,
    applied: &Applied,
) -> Option<Diagnostic> {
    let neutral = if applied.stage == Stage::Summed { 0.0 } else { 1.0 };
    let (mut acts, mut has_base, mut is_limited) = (false, false, false);
    case.machine.each_level(&case.table.levels, |_, frame| {
        acts |= frame.get(applied.total) != neutral;
        for (other, before) in frame.steps(stat) {
            has_base |= std::ptr::eq(other, step) && before != 0.0;
            is_limited |= matches!(other.action, Action::Adjust(Adjustment::Min | Adjustment::Max));
        }
    });
    if acts && !has_base {
        let message = format!("this multiplier acts on {}, whose base is 0", case.describe(stat));
        let help =
            "multipliers come before statics, so it has nothing to multiply; give the stat a base";
        return Some(
            codes::ZERO_BASE.warning(step.span, message).label(stat.span, "the base").help(help),
        );
    }
    let help = stat.profile.erased_multiplier?;
    let is_rounded = |step: &TracedStep| {
        matches!(step.action, Action::Adjust(Adjustment::Game | Adjustment::Rounding))
    };
    if !acts || is_limited || !stat.steps.iter().any(is_rounded) || matters(case, step.span) {
        return None;
    }
    let message =
        format!("rounding erases this multiplier: {} is the same without it", case.describe(stat));
    Some(codes::ERASED_MULTIPLIER.warning(step.span, message).help(help))
}

/// Whether any number changes without the modifier at `span`.
fn matters(case: &Case, span: Span) -> bool {
    let setup = Setup { without: Some(span), is_traced: false, ..case.setup.clone() };
    let Ok(mut machine) = case.model.machine(case.subject, &setup, case.dice) else { return true };
    let without = StatTable::new(&mut machine, case.table.levels.clone(), case.table.stats.clone());
    without
        .values
        .iter()
        .zip(&case.table.values)
        .any(|(a, b)| a != b && (a.is_finite() || b.is_finite()))
}

fn check_ranks(case: &mut Case, report: &mut Report) {
    let program = case.table.program.clone();
    for rank in program.ranks.iter().take(most_trials(case)) {
        let Some(row) = case.table.levels.iter().position(|&level| level == rank.levels.first)
        else {
            continue;
        };
        let frame = case.machine.at(rank.levels.first);
        let (mut has_effect, mut awaits_base) = (false, false);
        for stat in &program.stats {
            for (step, before) in frame
                .steps(stat)
                .filter(|(step, _)| step.applied().is_some_and(|it| it.group == rank.span))
            {
                has_effect |= stat.present(frame.get(step.running)) != before;
                awaits_base |= frame.swallowed_multiplier(stat).is_some();
            }
        }
        let is_as_before =
            row > 0 && case.table.columns().all(|(_, values)| values[row] == values[row - 1]);
        if !awaits_base && (!has_effect || is_as_before) {
            let name =
                rank.name.as_ref().map_or("this rank".into(), |name| format!("the rank `{name}`"));
            let message = format!(
                "{name} changes no stat of `{}` at level {}",
                case.resolved.name,
                Shortest(rank.levels.first)
            );
            let help = "give it a gain on a stat that the entity has; if it is only a title, allow `idle-rank`";
            case.add(None, codes::IDLE_RANK.warning(rank.span, message).help(help).once(), report);
        }
    }
}
