//! Which definitions can have a part in some others. In doubt, one has.

use indexmap::IndexSet;

use crate::eval::{Member, Model};
use crate::ir::{Callee, Expr, ExprKind};

/// `starts`, and the names of all that their formulas use, and so on. It is `None` if they read a
/// group of entities, which any entity may join.
pub fn used_by<'m>(
    model: &'m Model,
    starts: impl IntoIterator<Item = &'m str>,
) -> Option<IndexSet<&'m str>> {
    let mut names = IndexSet::from_iter(starts);
    let mut next = 0;
    while let Some(&name) = names.get_index(next) {
        let mut parts = formulas_of(model, name);
        while let Some(part) = parts.pop() {
            match &part.kind {
                ExprKind::Name(name) | ExprKind::Call(Callee::Named(name), _) => {
                    _ = names.insert(name)
                }
                ExprKind::Quoted(name) => {
                    names.extend(model.definitions_in(Member::Entity(model.find(name)?)))
                }
                _ => {}
            }
            parts.extend(part.operands());
        }
        next += 1;
    }
    Some(names)
}

fn formulas_of<'m>(model: &'m Model, name: &str) -> Vec<&'m Expr> {
    let rules = &model.rules;
    let mut formulas = Vec::from_iter(rules.inputs.get(name).map(|input| &input.item));
    formulas.extend(rules.functions.get(name).and_then(|it| Some(&it.item.as_ref()?.formula)));
    formulas.extend(rules.entities.get(name).into_iter().flat_map(|it| it.item.formulas()));
    formulas.extend(rules.effects.get(name).into_iter().flat_map(|it| it.item.formulas()));
    formulas
}
