//! The ancestors of a row, before the rules' inheritance has been checked.

use crate::base::limits;
use crate::diagnostic::Name;
use crate::ir::{EntityDef, Named, RuleSet};

/// The entity, then its parent, and so on.
pub fn entity_ancestors<'r>(name: &str, rules: &'r RuleSet) -> Option<Vec<&'r EntityDef>> {
    ancestors(name, &rules.entities, |it| it.extends.as_ref())
}

/// `None` if the chain breaks or has no end, which is reported with those of rule files.
pub fn ancestors<'r, T>(
    name: &str,
    named: &'r Named<T>,
    extends: fn(&T) -> Option<&Name>,
) -> Option<Vec<&'r T>> {
    let mut ancestors = vec![&named.get(name)?.item];
    while let Some(parent) = extends(ancestors[ancestors.len() - 1]) {
        ancestors.push(&named.get(&parent.text).filter(|_| ancestors.len() <= limits::CHAIN)?.item);
    }
    Some(ancestors)
}
