//! A stat that its `max` holds down, or that its `min` holds up to the end.

use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, Report, codes};
use crate::eval::{Action, Adjustment, Frame, StatPlan, TracedStep};
use crate::front::lints::{Computed, Lint};

#[derive(Default)]
pub struct Caps;

impl Lint for Caps {
    fn check_entity(&mut self, entity: &Computed, report: &mut Report) {
        let mut waiting = Vec::from_iter(&entity.program().stats);
        waiting.retain(|stat| stat.steps.iter().any(TracedStep::is_limit));
        if waiting.is_empty() {
            return;
        }
        let levels = &entity.table.levels;
        entity.machine(entity.dice).each_level(levels, |row, frame| {
            // A stat is told of only at the first level at which it is held.
            waiting.retain(|stat| {
                let is_last_level = row + 1 == levels.len();
                let Some(finding) = held(entity, frame, stat, is_last_level) else { return true };
                entity.add(Some(stat), finding, report);
                false
            });
        });
    }
}

fn held(
    entity: &Computed,
    frame: Frame,
    stat: &StatPlan,
    is_last_level: bool,
) -> Option<Diagnostic> {
    let level = Shortest(frame.level());
    for (step, unheld) in frame.steps(stat).filter(|(step, _)| step.is_limit()) {
        let limit = Shortest(stat.present(frame.get(step.running)));
        let is_max = matches!(step.action, Action::Adjust(Adjustment::Max));
        // A floor that holds only at the first levels is doing its job.
        if !limit.0.is_finite() || !(is_max || is_last_level) {
            continue;
        }
        let name = entity.describe(stat);
        let message = if is_max {
            format!("{name} is held at its `max` of {limit} from level {level}")
        } else {
            format!("{name} is still held at its `min` of {limit} at its last level, {level}")
        };
        let luck = if entity.program().is_random(stat.value) { " with this seed" } else { "" };
        let unheld = Shortest(unheld);
        let help =
            format!("it would be {unheld} there{luck}; move the limit, or allow `cap-reached`");
        return Some(
            codes::CAP_REACHED.warning(step.span, message).help(help).at_level(level.0).once(),
        );
    }
    None
}
