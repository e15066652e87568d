//! Every number that a formula, a list, a curve, a grid or a look-up holds.

use std::sync::Arc;

use super::Model;
use super::subject::DefinitionId;
use crate::diagnostic::Span;
use crate::eval::program::Place;
use crate::ir::{Base, EntityDef, Expr, Group, Named, Numbers, Series, StatOptions};

/// The definition of an input or of a stat's base, or a number within something.
#[derive(Clone, Copy)]
pub struct Written {
    pub place: Place,
    /// `None` for the files.
    pub holder: Option<DefinitionId>,
    pub span: Span,
    /// `None` for a formula or a list.
    pub number: Option<f64>,
    /// Whether it is a list, a table or pieces.
    pub is_by_level: bool,
    /// Whether it is a number that is not all of an input or a base.
    pub is_part: bool,
}

/// A number, with what it is a part of.
#[derive(Clone, Copy)]
pub struct Number<'m> {
    pub written: Written,
    /// The input, stat, role, function, curve, grid or look-up.
    pub part_of: &'m str,
}

/// The order is the same for all rules that differ only in their numbers.
pub fn each_number<'m>(model: &'m Model, visit: impl FnMut(Number<'m>)) {
    let rules = &model.rules;
    let mut walk = Walk { holder: None, visit };
    walk.inputs(&rules.inputs);
    for (name, function) in &rules.functions {
        function.item.iter().for_each(|function| walk.formula(name, &function.formula, false));
    }
    walk.tables(&rules.curves);
    walk.tables(&rules.grids);
    walk.tables(&rules.lookups);
    for (index, entity) in rules.entities.values().enumerate() {
        walk.holder = Some(DefinitionId::Entity(index));
        walk.entity(&entity.item);
    }
    for (index, effect) in rules.effects.values().enumerate() {
        walk.holder = Some(DefinitionId::Effect(index));
        walk.inputs(&effect.item.inputs);
        effect.item.cases.iter().for_each(|case| walk.groups(&case.groups));
    }
}

/// The numbers that pass the test.
pub fn numbers_where<'m>(model: &'m Model, test: impl Fn(&Written) -> bool) -> Vec<Number<'m>> {
    let mut numbers = Vec::new();
    each_number(model, |number| numbers.extend(test(&number.written).then_some(number)));
    numbers
}

struct Walk<F> {
    holder: Option<DefinitionId>,
    visit: F,
}

impl<'m, F: FnMut(Number<'m>)> Walk<F> {
    fn entity(&mut self, entity: &'m EntityDef) {
        self.inputs(&entity.inputs);
        for (name, role) in &entity.roles {
            // A level that is a plain number may be pinned to an effect, outside any program.
            let formula = role.item.level.as_ref().filter(|level| level.as_number().is_none());
            formula.iter().for_each(|level| self.formula(name, level, false));
        }
        self.limits("*", &entity.stat_defaults);
        for (name, stat) in &entity.stats {
            match &stat.item.base {
                Some(Base::Whole(series)) => self.series(name, series, true),
                Some(Base::Pieces(all)) => {
                    all.iter().for_each(|it| self.series(name, &it.series, false))
                }
                None => {}
            }
            self.limits(name, &stat.item.options);
        }
        self.groups(&entity.groups);
    }

    fn inputs(&mut self, inputs: &'m Named<Expr>) {
        inputs.iter().for_each(|(name, input)| self.formula(name, &input.item, true));
    }

    fn limits(&mut self, stat: &'m str, options: &'m StatOptions) {
        for limit in [&options.min, &options.max].into_iter().flatten() {
            self.formula(stat, limit, false);
        }
    }

    fn groups(&mut self, groups: &'m [Group]) {
        for modifier in groups.iter().flat_map(|group| &group.modifiers) {
            self.formula(&modifier.stat.text, &modifier.amount, false);
        }
    }

    fn tables<T: Numbers>(&mut self, tables: &'m Named<Option<Arc<T>>>) {
        for (name, table) in tables {
            for (number, span) in table.item.iter().flat_map(|table| table.numbers()) {
                self.number(name, (Place::of_entry(number), span), *number, false);
            }
        }
    }

    fn series(&mut self, stat: &'m str, series: &'m Series, is_whole: bool) {
        match series {
            Series::Formula(formula) => self.formula(stat, formula, is_whole),
            Series::Table(values, _) => {
                for (number, span) in values {
                    self.number(stat, (Place::of_entry(number), *span), *number, false);
                }
            }
        }
    }

    /// `is_whole` says that the formula is all of an input or a base.
    fn formula(&mut self, part_of: &'m str, formula: &'m Expr, is_whole: bool) {
        if let Some(number) = formula.as_number() {
            self.number(part_of, (Place::of(formula), formula.span), number, is_whole);
        }
        formula.operands().iter().for_each(|operand| self.formula(part_of, operand, false));
    }

    fn number(
        &mut self,
        part_of: &'m str,
        (place, span): (Place, Span),
        number: f64,
        is_whole: bool,
    ) {
        let (holder, number) = (self.holder, Some(number));
        let written =
            Written { place, holder, span, number, is_by_level: false, is_part: !is_whole };
        (self.visit)(Number { written, part_of });
    }
}
