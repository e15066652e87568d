//! Inputs that stand for an end of some levels, as in `1..cap`.
//!
//! A program is compiled for its levels, so such an input is no mere parameter: another value needs
//! another program.

use super::Model;
use super::resolved::{InputRule, Resolved};
use super::setup::Setup;
use crate::base::number::Shortest;
use crate::base::words;
use crate::diagnostic::{Diagnostic, Name, codes};
use crate::ir::{Expectation, LevelList, LevelSet, TestedLevels, is_level};

/// Gives each such end the value that its input has for this entity.
pub fn close_levels<'m>(model: &'m Model, resolved: &mut Resolved<'m>, setup: &Setup) {
    for name in &model.level_ends {
        let of_file = || model.rules.inputs.get(name).map(InputRule::new);
        if let Some(input) = resolved.inputs.get(name.as_str()).copied().or_else(of_file) {
            let value = setup.changes.value(input.place).or(input.definition.item.as_number());
            resolved.ends.push((name, value, input.definition.item.span));
        }
    }
    let mut faults = Vec::from_iter(fault(model, resolved, &resolved.levels));
    resolved.levels = resolved.closed(&resolved.levels);
    resolved.start = resolved.start_of_growth();
    for stat in 0..resolved.stats.len() {
        let Some(levels) = &resolved.stats[stat].options.levels else { continue };
        faults.extend(fault(model, resolved, levels));
        resolved.stats[stat].options.levels = Some(resolved.closed(levels));
    }
    resolved.faults = faults;
}

/// The levels at which the entity is tested, unless that is all.
pub fn levels_tested(
    model: &Model,
    expectation: &Expectation,
    resolved: &Resolved,
) -> Result<Option<LevelList>, Box<Diagnostic>> {
    match &expectation.levels {
        Some(TestedLevels::WithInputs(levels)) => match fault(model, resolved, levels) {
            Some(error) => Err(error.into()),
            None => Ok(Some(resolved.closed(levels).range().into())),
        },
        Some(TestedLevels::Listed(levels)) => Ok(Some(levels.clone())),
        None => Ok(None),
    }
}

fn fault(model: &Model, resolved: &Resolved, levels: &LevelSet) -> Option<Diagnostic> {
    for Name { text: name, span } in levels.inputs() {
        let error = |message: String| codes::BAD_LEVELS.error(*span, message).once();
        let Some(&(_, value, defined)) = resolved.ends.iter().find(|it| it.0 == name) else {
            let inputs = model.rules.inputs.keys().map(String::as_str);
            let help = words::suggest(name, resolved.inputs.keys().copied().chain(inputs));
            return Some(
                error(format!("`{name}` is no level, and there is no such input")).help(help),
            );
        };
        if !value.is_some_and(is_level) {
            let value = value.map_or("no plain number".into(), |it| Shortest(it).to_string());
            let error = error(format!("`{name}` ends these levels, but it is {value}"));
            return Some(error.label(defined, "the input").help("give it a whole number"));
        }
    }
    let (span, closed) = (levels.inputs().next()?.span, resolved.closed(levels));
    closed.range().is_empty().then(|| {
        let message = format!("`{levels}` comes to {closed}, which runs backwards");
        codes::BAD_LEVELS.error(span, message).help("put the lower end first").once()
    })
}
