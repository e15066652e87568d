//! The numbers that can be tuned: each input where it is defined, and each base that is a plain number.

use indexmap::IndexMap;

use crate::analysis::tools::select::Selection;
use crate::analysis::{Focus, Place};
use crate::diagnostic::Span;
use crate::eval::{Holder, Slot};
use crate::ir::{Base, Expr, Named, Series};

pub struct Input {
    pub(super) slot: Slot,
    pub(super) span: Span,
    /// The entity or the effect that defines it.
    pub owner: Option<String>,
    pub place: Place,
    /// `None` for a formula.
    pub value: Option<f64>,
    /// What is written, unless that is a plain number.
    pub formula: Option<String>,
}

impl Input {
    pub fn name(&self) -> &str {
        &self.slot.name
    }

    /// As `--set` takes it.
    pub fn full_name(&self) -> String {
        self.owner
            .as_ref()
            .map_or_else(|| self.name().into(), |owner| format!("{owner}.{}", self.name()))
    }
}

/// By an id that stays the same when the files are edited. Those with no part in the selection are
/// left out.
pub fn of(selection: &Selection) -> IndexMap<String, Input> {
    let (project, model) = (selection.project, selection.model());
    let mut inputs = IndexMap::new();
    let mut add = |slot: Slot, formula: &Expr, definition: Span| {
        let span = formula.span.or(definition);
        // A game's default has the place of whatever stands near it.
        let is_written = formula.as_number().is_none()
            || project.sources().text(span).contains(|it: char| it.is_ascii_digit());
        let Some(place) = Place::of(span, project.sources()).filter(|_| is_written) else { return };
        let owner = slot.holder.map(|holder| model.holder_name(holder).to_owned());
        let is_effect = matches!(slot.holder, Some(Holder::Effect(_)));
        let id = format!("{:?}", (is_effect, &owner, slot.is_stat, &slot.name));
        let (value, formula) = (formula.as_number(), formula.unless_number());
        inputs.insert(id, Input { slot, span, owner, place, value, formula });
    };
    let slot = |holder, name: &str, is_stat| Slot { holder, name: name.into(), is_stat };

    for (name, input) in &model.rules.inputs {
        add(slot(None, name, false), &input.item, input.span);
    }
    let wanted = project.names_in(Focus::Selected(selection));
    let is_wanted =
        |&holder: &Holder| wanted.as_ref().is_none_or(|it| it.contains(model.holder_name(holder)));
    for holder in model.holders().filter(is_wanted) {
        let (own, stats) = match holder {
            Holder::Entity(place) => {
                let entity = &model.rules.entities[place].item;
                (&entity.inputs, &entity.stats)
            }
            Holder::Effect(place) => (&model.rules.effects[place].item.inputs, &Named::new()),
        };
        for (name, input) in own {
            add(slot(Some(holder), name, false), &input.item, input.span);
        }
        for (name, stat) in stats {
            if let Some(Base::Whole(Series::Formula(base))) = &stat.item.base
                && base.as_number().is_some()
            {
                add(slot(Some(holder), name, true), base, stat.span);
            }
        }
    }
    inputs
}
