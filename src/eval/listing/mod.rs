//! Compiled programs as source code for a game, in a small notation that each language only spells.
//!
//! A line is a `#` comment, `let NAME = VALUE`, an assignment or `return VALUE`. `fn NAME(…)`, `if`,
//! `while`, `for effect in LIST`, `switch` and `case` each open a block, which `end` closes. An `if` may have an `else`.
//! Every value is a double, and NaN stands for none; only `#3`, an effect, a stat and an id are integers.
//! `prelude.txt` has the functions that all games share.
//!
//! `outfit` holds what the game has chosen: an entity, its effects and its inputs. `TABLES` holds all
//! the data. It starts with a row for each [unit](units::Unit), which its functions get as `own`.

mod class;
mod functions;
mod tables;
mod units;

use indexmap::IndexSet;
use itertools::Itertools;

use super::model::{Model, Setup, Subject};
use super::random::Dice;
use crate::diagnostic::Diagnostic;
use class::Class;
use functions::Functions;
pub use tables::Table;
use tables::Tables;
use units::Units;

/// Each list of names is in the order of the numbers that the code knows them by.
pub struct Listing {
    pub entities: Vec<String>,
    pub stats: Vec<String>,
    pub effects: Vec<String>,
    pub inputs: IndexSet<String>,
    /// For each entity, the inputs that it can be given.
    pub inputs_taken: Vec<Vec<usize>>,
    pub tables: Vec<Table>,
    /// How many numbers an outfit needs to step through earlier levels.
    pub memory: usize,
    pub code: String,
}

/// What a language's own `compute` calls of the prelude.
const ENTRIES: [&str; 2] = ["takes", "finite"];

/// The code for these stats of these subjects, with the setup's effects and numbers built in.
pub fn listing(
    model: &Model,
    subjects: &[Subject],
    stats: Vec<String>,
    setup: &Setup,
    dice: Dice,
) -> Result<Listing, Vec<Diagnostic>> {
    let units = Units::of(model, subjects, setup)?;
    let (mut tables, mut functions) = (Tables::new(&units), Functions::default());
    let (mut cases, mut drawing, mut memory) = (Vec::new(), IndexSet::new(), 0);

    // What is read only for a table needs no code.
    let mut needed =
        IndexSet::<_>::from_iter(units.list[..subjects.len()].iter().map(|it| it.class));
    while let Some(&index) = needed.get_index(cases.len()) {
        let mut class = Class::new(&units, index, &mut tables, &mut functions, dice);
        let function = class.write(&stats, &mut memory).map_err(|error| vec![*error])?;
        cases.push(format!("case {index}\nreturn {function}(outfit, own, stat, level)\nend"));
        drawing.extend(&class.drawing);
        needed.extend(class.finish());
    }

    let once = units.effects.iter().positions(|effect| model.acts_once(effect));
    let once = tables.add("the effects that act once", once.map(|it| it as f64).collect());
    let may_spoil = if drawing.is_empty() { "own[6] >= 0 && " } else { "" };
    let drawing = drawing.into_iter().map(|effect: usize| effect as f64).collect();
    let drawing = tables.add("the effects that draw, and so can be worn only once", drawing);
    let (code, cases) = (functions.code(), cases.join("\n"));
    let code = format!(
        "{code}\n# The stat's value, or NaN if it has none.\nfn answer(outfit, stat, level)\n\
         let own = TABLES[outfit.entity]\nif {may_spoil}is_spoilt(outfit, own) == 1\nreturn NAN\nend\n\
         let result = dispatch(outfit, own, stat, level)\n\
         if abs(result) < INF\nreturn digits15(result) + 0\nend\nreturn NAN\nend\n\n\
         fn dispatch(outfit, own, stat, level)\n\
         switch own[0]\n{cases}\nend\nreturn NAN\nend\n\n\
         fn acts_once(effect)\nreturn at_most(0, position(TABLES[{once}], effect))\nend\n\n\
         fn draws(effect)\nreturn at_most(0, position(TABLES[{drawing}], effect))\nend\n"
    );
    Ok(Listing {
        entities: subjects.iter().map(|&it| model.name(it).into()).collect(),
        stats,
        inputs_taken: units.list[..subjects.len()].iter().map(|it| it.takes.clone()).collect(),
        tables: tables.finish(),
        effects: units.effects,
        inputs: units.inputs,
        memory,
        code: with_prelude(&code),
    })
}

/// The code, followed by as much of the prelude as it needs.
fn with_prelude(code: &str) -> String {
    fn calls(code: &str) -> impl Iterator<Item = &str> {
        let lines = code.lines().filter(|line| !line.starts_with('#'));
        let openings =
            lines.flat_map(|line| line.split_inclusive('(').filter_map(|it| it.strip_suffix('(')));
        openings.filter_map(|it| it.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next())
    }
    let prelude = Vec::from_iter(include_str!("prelude.txt").trim().split("\n\n"));
    let mut used = IndexSet::<_>::from_iter(ENTRIES.into_iter().chain(calls(code)));
    let mut next = 0;
    while let Some(&name) = used.get_index(next) {
        let function = prelude.iter().find(|function| calls(function).next() == Some(name));
        used.extend(function.into_iter().flat_map(|function| calls(function)));
        next += 1;
    }
    let is_used = |function: &&str| calls(function).next().is_some_and(|it| used.contains(it));
    format!("{code}\n{}\n", prelude.into_iter().filter(is_used).join("\n\n"))
}
