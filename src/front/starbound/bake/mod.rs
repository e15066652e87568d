//! Rolls of procedural armor, as files for the unmodified game.

mod item;

use std::collections::{HashMap, HashSet};

use crate::base::number::Shortest;
use crate::diagnostic::{Problems, Refusal, Sources};
use crate::eval::{Draws, RollPlan};
use crate::front::Document;
use crate::ir::Keyword;

/// Far more files than any mod has.
const MOST_FILES: u64 = 100_000;

#[derive(Default)]
pub struct Baked {
    /// Each file's path from the mod's root, and its text.
    pub files: Vec<(String, String)>,
    /// How many of the entities are no armor.
    pub left_out: usize,
}

/// The plans are traced. `items` are the files of the entities, by name.
pub fn bake(
    plans: &[RollPlan],
    count: u64,
    items: &HashMap<String, Document>,
    sources: &Sources,
    problems: &mut Problems,
) -> Result<Baked, Refusal> {
    let item_of = |plan: &RollPlan| items.get(plan.entity.name).filter(|it| item::is_bakeable(it));
    let armor: Vec<_> = plans.iter().filter_map(|plan| Some((plan, item_of(plan)?))).collect();
    if armor.is_empty() {
        let help = "only Starbound armor, and active items with an `armorType`, can be baked";
        return Err(Refusal::unknown("there is nothing to bake", help));
    }
    let rolls = |plan: &RollPlan| if plan.program().has_draws { count } else { 1 };
    if armor.iter().map(|(plan, _)| rolls(plan) * plan.levels.len() as u64).sum::<u64>()
        > MOST_FILES
    {
        let message = format!("that is past the limit of {MOST_FILES} baked files");
        return Err(Refusal::wrong_call(message, "roll fewer"));
    }
    let mut baked = Baked { files: Vec::new(), left_out: plans.len() - armor.len() };
    for (plan, item) in armor {
        let mut machine = plan.machine();
        for &level in &plan.levels {
            for index in 0..rolls(plan) {
                let frame = plan.roll(&mut machine, level, index).map_err(|error| vec![*error]);
                let Some(frame) = problems.take(frame) else { break };
                let suffix = suffix(plan, level, index + 1);
                let Some(file) = item::bake(item, &plan.entity, frame, &suffix, sources) else {
                    break;
                };
                problems.found.extend(file.warnings);
                baked.files.push((file.path, file.text));
            }
        }
    }
    check_distinct(&baked.files)?;
    Ok(baked)
}

/// All that tells this file's numbers from another's of the same item, so that two runs never clash.
fn suffix(plan: &RollPlan, level: f64, roll: u64) -> String {
    let at_level = format!("_l{}", Shortest(level)).replace('.', "p");
    if !plan.program().has_draws {
        let is_own_level = plan.entity.rows(None).is_ok_and(|own| own == [level]);
        return if is_own_level { String::new() } else { at_level };
    }
    match plan.dice.once {
        end @ (Draws::Low | Draws::High) => format!("{at_level}_{}_{roll}", end.word()),
        Draws::Seeded | Draws::Once => format!("{at_level}_s{}_{roll}", plan.dice.seed),
    }
}

/// The game, like some disks, takes no notice of case.
fn check_distinct(files: &[(String, String)]) -> Result<(), Refusal> {
    let mut seen = HashSet::new();
    match files.iter().find(|(path, _)| !seen.insert(path.to_lowercase())) {
        None => Ok(()),
        Some((path, _)) => Err(Refusal::wrong_call(
            format_args!("two items would be baked to `{path}`"),
            "name their mod's folder, not the single files",
        )),
    }
}
