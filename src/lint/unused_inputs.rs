//! An input that no formula reads, most often because its name is slightly off.

use std::collections::BTreeSet;

use crate::base::words;
use crate::diagnostic::{Report, codes};
use crate::eval::{Function, Model};
use crate::front::lints::Lint;
use crate::ir::{Definition, Expr, Named};

/// How many names are searched for a "did you mean".
const MOST_CANDIDATES: usize = 500;

#[derive(Default)]
pub struct UnusedInputs;

impl Lint for UnusedInputs {
    fn finish(&mut self, model: &Model, report: &mut Report) {
        let owners = owners(model);
        // A formula that is at fault may be the very one that should read the input.
        if owners.is_empty() || report.failures() > 0 {
            return;
        }
        let mut read = BTreeSet::from_iter(model.rules.level_ends().map(|end| end.text.as_str()));
        for formula in model.rules.formulas() {
            collect_names(formula, &mut read);
        }
        let is_draw =
            |part: &Expr| Function::called_by(part, &model.rules).is_some_and(Function::is_draw);
        for (owner, inputs) in owners {
            for (name, Definition { span, item: formula }) in inputs {
                // `roll` shows a drawn input, whether or not anything reads it.
                let is_shown = formula.find(&is_draw).is_some();
                let is_offset = Some(&**name) == model.rules.conventions.level_offset;
                // The reader of tables tells of these, once for each column.
                let is_column = model.rules.unread_columns.contains_key(span);
                // A text may be there only to be shown, chosen by and exported.
                if formula.is_text() || is_read(name, &read) || is_shown || is_offset || is_column {
                    continue;
                }
                let message = format!("no formula reads the input `{name}`");
                let warning = codes::UNUSED_INPUT.warning(*span, message);
                report.add(warning.help(advice(name, &read)).about(owner));
            }
        }
    }
}

/// The names and inputs of the effects, and of those entities that are a designer's own.
fn owners(model: &Model) -> Vec<(&str, &Named<Expr>)> {
    let mut owners = Vec::new();
    for subject in model.subjects() {
        let entity = model.entity(subject);
        if !model.is_variant(subject) && entity.engine.is_none() && !model.is_item(subject) {
            owners.push((model.name(subject), &entity.inputs));
        }
    }
    for (name, effect) in &model.rules.effects {
        owners.push((name, &effect.item.inputs));
    }
    owners.retain(|(_, inputs)| !inputs.is_empty());
    owners
}

fn collect_names<'a>(formula: &'a Expr, names: &mut BTreeSet<&'a str>) {
    names.extend(formula.as_name());
    // `foe.power` reads the input `power` of whoever takes that role, or that link leads to.
    let name = formula.as_name().unwrap_or_default();
    names.extend(name.match_indices('.').map(|(dot, _)| &name[dot + 1..]));
    for operand in formula.operands() {
        collect_names(operand, names);
    }
}

fn is_read(name: &str, read: &BTreeSet<&str>) -> bool {
    read.contains(name) || read.contains(&*name.replace(['-', ' '], "_"))
}

fn advice(name: &str, read: &BTreeSet<&str>) -> String {
    match words::nearest(name, read.iter().copied().take(MOST_CANDIDATES)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "remove it, or use it in a formula".into(),
    }
}
