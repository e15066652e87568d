//! `roll --format starbound`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::roll::Die;
use crate::base::number::Shortest;
use crate::base::words;
use crate::cli::args::Output;
use crate::cli::selection::Selection;
use crate::cli::session::{Focus, Session};
use crate::cli::{Outcome, Stop};
use crate::emit::bake::{self, Baked};
use crate::eval::{Dice, Draws};
use crate::ir::Keyword;

/// Far more files than any mod has.
const MOST_FILES: u64 = 100_000;

/// Nothing is written unless everything can be baked.
pub(super) fn run(
    dice: &[Die],
    count: u64,
    output: &Output,
    selection: &Selection,
    session: &Session,
) -> Outcome {
    let folder = output
        .file()
        .ok_or_else(|| Stop::usage("baking needs a folder to write to", "name one with `-o`"))?;
    let item_of = |die: &Die| {
        session.loaded.items.get(die.resolved.name).filter(|item| bake::is_bakeable(item))
    };
    let bakeable: Vec<_> = dice.iter().filter_map(|die| Some((die, item_of(die)?))).collect();
    if bakeable.is_empty() {
        let help = "only Starbound armor, and active items with an `armorType`, can be baked";
        return Err(session.unknown_name(Stop::usage("there is nothing to bake", help)));
    }
    let rolls = |die: &Die| if die.program.has_draws { count } else { 1 };
    if bakeable.iter().map(|(die, _)| rolls(die)).sum::<u64>() > MOST_FILES {
        return Err(Stop::usage(
            format_args!("that is past the limit of {MOST_FILES} baked files"),
            "roll fewer",
        ));
    }
    let mut files = Vec::new();
    for &(die, item) in &bakeable {
        die.roll(rolls(die), session, |roll, frame| {
            let suffix = suffix(die, Dice { roll, ..selection.dice });
            if let Some(Baked { path, text, warnings }) =
                bake::bake(item, &die.resolved, frame, &suffix, &session.loaded.sources)
            {
                session.warn(warnings);
                files.push((folder.join(path), text));
            }
            Ok(())
        })?;
    }
    session.conclude(Focus::Selected(selection))?;
    check_distinct(&files)?;
    session.console.guard.write_all(&files)?;
    let others = dice.len() - bakeable.len();
    let others = if others > 0 {
        format!("; left out, as no armor: {}", words::count(others, "entity"))
    } else {
        String::new()
    };
    session.note(format_args!(
        "baked {} into {}{others}",
        words::count(files.len(), "item"),
        folder.display()
    ));
    Ok(())
}

/// All that tells this file's numbers from another's of the same item, so that two runs never clash.
fn suffix(die: &Die, dice: Dice) -> String {
    let level = format!("_l{}", Shortest(die.level)).replace('.', "p");
    match dice.once {
        _ if !die.program.has_draws => {
            if die.resolved.rows(None).is_ok_and(|own| own == [die.level]) {
                String::new()
            } else {
                level
            }
        }
        Draws::Low | Draws::High => format!("{level}_{}_{}", dice.once.word(), dice.roll + 1),
        _ => format!("{level}_s{}_{}", dice.seed, dice.roll + 1),
    }
}

fn check_distinct(files: &[(PathBuf, String)]) -> Outcome {
    let mut seen = HashSet::new();
    for (path, _) in files {
        if !seen.insert(path.to_string_lossy().to_lowercase()) {
            return Err(Stop::usage(
                format_args!("two items would be baked to `{}`", path.display()),
                "name their mod's folder, not the single files",
            ));
        }
    }
    Ok(())
}
