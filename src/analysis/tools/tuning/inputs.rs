//! The numbers that can be tuned: each input where it is defined, and each base that is a plain number.

use indexmap::IndexMap;

use crate::analysis::tools::select::Selection;
use crate::analysis::{Focus, Place};
use crate::diagnostic::Span;
use crate::eval::{Holder, Setup, Slot};
use crate::ir::{Base, Expr, Named, Series};

pub struct Input {
    pub(super) slot: Slot,
    pub(super) span: Span,
    /// The entity or the effect that defines it.
    pub owner: Option<String>,
    pub place: Place,
    /// `None` for a formula that has no single value.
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
    let mut add = |slot: Slot, formula: &Expr, definition: Span, computed: Option<f64>| {
        let span = formula.span.or(definition);
        let Some(place) = Place::of(span, project.sources()) else { return };
        let owner = slot.holder.map(|holder| model.holder_name(holder).to_owned());
        let is_effect = matches!(slot.holder, Some(Holder::Effect(_)));
        let id = format!("{:?}", (is_effect, &owner, slot.is_stat, &slot.name));
        let (value, formula) = (formula.as_number().or(computed), formula.unless_number());
        inputs.insert(id, Input { slot, span, owner, place, value, formula });
    };
    let slot = |holder, name: &str, is_stat| Slot { holder, name: name.into(), is_stat };

    let setup = Setup { shows_inputs: true, ..Setup::default() };
    for (computed, (name, input)) in
        model.file_inputs(&setup, selection.dice).iter().zip(&model.rules.inputs)
    {
        add(slot(None, name, false), &input.item, input.span, computed.value);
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
            add(slot(Some(holder), name, false), &input.item, input.span, None);
        }
        for (name, stat) in stats {
            if let Some(Base::Whole(Series::Formula(base))) = &stat.item.base
                && base.as_number().is_some()
            {
                add(slot(Some(holder), name, true), base, stat.span, None);
            }
        }
    }
    inputs
}
