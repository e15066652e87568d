//! Which rows of a table are wanted, and in what order.

use std::borrow::Cow;
use std::sync::Arc;

use crate::analysis::Terms;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::{self, Compiled, FaultKind, Machine, Resolved, StatUse};
use crate::ir::{Expr, OWN_NAME};

/// Its parts act in this order, on the rows of all the selected entities together.
#[derive(Clone, Default)]
pub struct Shaping {
    /// A formula from no file, which holds for the rows that are kept.
    pub filter: Option<Arc<Expr>>,
    pub sort: Option<Sort>,
    pub limit: Option<usize>,
    /// A role, for each of whose members the limit counts.
    pub per: Option<String>,
}

#[derive(Clone)]
pub struct Sort {
    /// A stat, an input or a text of the entity, `level` or `name`.
    pub by: String,
    pub is_descending: bool,
}

pub enum SortKey {
    Level,
    Stat(usize),
    /// An input or a text.
    Input(String),
    OwnName,
    /// The entity lacks the stat, or nothing is sorted.
    None,
}

impl Shaping {
    pub fn is_plain(&self) -> bool {
        !self.drops_rows() && self.sort.is_none()
    }

    pub fn drops_rows(&self) -> bool {
        self.filter.is_some() || self.limit.is_some()
    }

    /// Whether all rows must be seen, or counted, before the first is given.
    pub fn picks_rows(&self) -> bool {
        self.sort.is_some() || self.limit.is_some()
    }

    pub fn sort_key(&self, entity: &Resolved) -> SortKey {
        let Some(Sort { by, .. }) = &self.sort else { return SortKey::None };
        match Vec::from_iter(entity.stats_named(by, StatUse::Show))[..] {
            _ if by == "level" => SortKey::Level,
            [stat] => SortKey::Stat(stat),
            [] if let Some(name) = entity.inputs.keys().find(|name| eval::is_spelt(name, by)) => {
                SortKey::Input((*name).into())
            }
            [] if by == OWN_NAME => SortKey::OwnName,
            _ => SortKey::None,
        }
    }

    /// `None` for an entity that lacks something that the filter reads, and so has no rows.
    pub fn unless_unsuited<T>(&self, result: Compiled<T>) -> Compiled<Option<T>> {
        let is_lack =
            |error: &Diagnostic| is_in_filter(error) && *error.code == codes::UNKNOWN_NAME;
        match result {
            Err(errors)
                if self.filter.is_some() && !errors.is_empty() && errors.iter().all(is_lack) =>
            {
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    /// A row at which the filter has no value, as at the first level for `previous`, does not pass.
    pub fn rows_that_pass<'a>(
        &self,
        machine: &mut Machine,
        levels: &'a [f64],
        terms: &Terms,
    ) -> Compiled<Cow<'a, [f64]>> {
        let Some(holds) = machine.program().conditions.first().map(|it| it.holds) else {
            return Ok(levels.into());
        };
        let (mut values, mut kept) = (vec![0.0; levels.len()], Vec::new());
        machine.fill(levels, std::iter::once(holds), &mut values);
        for (&level, value) in levels.iter().zip(values) {
            if !value.is_finite() {
                let fault = eval::trace_fault(machine, holds, level);
                if fault.kind != FaultKind::NoValue {
                    let mut error = fault.diagnostic(machine.name(), "", Span::NOWHERE, level);
                    error.message += &format!(", in `{}`", terms.filter);
                    return Err(vec![error]);
                }
            } else if value != 0.0 {
                kept.push(level);
            }
        }
        Ok(kept.into())
    }
}

pub fn is_in_filter(error: &Diagnostic) -> bool {
    error.span.file == Span::NOWHERE.file
}
