//! The names in a sheet's cells, marked as those of a rule file are.

use std::collections::HashSet;

use crate::diagnostic::cells::{Address, Cell, Sheet};
use crate::diagnostic::{Name, Span};
use crate::front::native::symbols::{
    Heading, Kind, Mark, Meaning, Scope, SymbolIndex, marks_in_formula,
};
use crate::front::tables::name_for;
use crate::ir::{Expr, Named, RuleSet};

pub fn symbol_index(sheet: Sheet, rules: &RuleSet) -> SymbolIndex {
    let mut marker = Marker { sheet, index: SymbolIndex::default(), marked: HashSet::new() };
    let is_here = |span: Span| span.file == sheet.file;
    for (name, input) in rules.inputs.iter().filter(|(_, input)| is_here(input.span)) {
        marker.define(Scope::File, Kind::Input, name, input.span);
        marker.formula(&input.item);
    }
    for (name, entity) in rules.entities.iter().filter(|(_, entity)| is_here(entity.span)) {
        marker.define(Scope::Entity(name.clone()), Kind::Entity, name, entity.span);
        marker.tags(&entity.item.tags, entity.span);
        let entity = &entity.item;
        marker.parent(&entity.extends, Meaning::Entity);
        marker.inputs(&entity.inputs);
        for (name, stat) in &entity.stats {
            marker.heading(
                Kind::Stat,
                name,
                stat.item.base.as_ref().map_or(stat.span, |it| it.span()),
            );
        }
        entity.formulas().for_each(|formula| marker.formula(formula));
    }
    for (name, effect) in rules.effects.iter().filter(|(_, effect)| is_here(effect.span)) {
        marker.define(Scope::Effect(name.clone()), Kind::Effect, name, effect.span);
        marker.tags(&effect.item.labels, effect.span);
        marker.parent(&effect.item.extends, Meaning::Effect);
        marker.inputs(&effect.item.inputs);
        effect.item.formulas().for_each(|formula| marker.formula(formula));
    }
    marker.index
}

struct Marker<'a> {
    sheet: Sheet<'a>,
    index: SymbolIndex,
    /// A heading serves many rows, and is marked for the first.
    marked: HashSet<Address>,
}

impl<'a> Marker<'a> {
    fn define(&mut self, scope: Scope, kind: Kind, name: &str, span: Span) {
        self.index.scopes.push(scope);
        let is_it =
            |cell: &Cell| cell.text == name || kind == Kind::Input && name_for(&cell.text) == name;
        if let Some(cell) = self.cell(span).filter(is_it) {
            self.mark(&cell, name, Meaning::Defines(kind));
            let (name_range, whole) = (cell.span.range(), cell.span.range());
            self.index.outline.push(Heading {
                name: name.into(),
                kind,
                name_range,
                whole,
                children: Vec::new(),
            });
        }
    }

    fn parent(&mut self, parent: &Option<Name>, meaning: Meaning) {
        if let Some(Name { text, span }) = parent
            && let Some(cell) = self.cell(*span).filter(|cell| cell.text == *text)
        {
            self.mark(&cell, text, meaning);
        }
    }

    /// Marks the other cells in the row of `name` that hold one of its tags.
    fn tags(&mut self, tags: &[String], name: Span) {
        let Some(Cell { at, .. }) = self.cell(name) else { return };
        for cell in self.sheet.row(at.row).filled().filter(|cell| cell.at != at) {
            if let Some(tag) = tags.iter().find(|tag| **tag == cell.text) {
                self.mark(&cell, tag, Meaning::Tag);
            }
        }
    }

    fn inputs(&mut self, inputs: &Named<Expr>) {
        for (name, input) in inputs {
            self.heading(Kind::Input, name, input.span);
            for Name { text, span } in input.item.words() {
                if let Some(cell) = self.cell(span).filter(|cell| cell.text == text)
                    && self.marked.insert(cell.at)
                {
                    self.mark(&cell, &text, Meaning::Word(name.clone()));
                }
            }
        }
    }

    /// Marks the heading above the value at `span`, if that is where it has its name from.
    fn heading(&mut self, kind: Kind, name: &str, span: Span) {
        let Some(Address { row, column }) = self.cell(span).map(|cell| cell.at) else { return };
        let headers = self.sheet.cells.headers.iter();
        let above = headers.filter(|header| header.row < row && header.columns.contains(&column));
        let Some(header) = above.max_by_key(|header| header.row) else { return };
        let cell = self.sheet.row(header.row).cell(column);
        if name_for(&cell.text) == name_for(name) && self.marked.insert(cell.at) {
            self.mark(&cell, name, Meaning::Defines(kind));
        }
    }

    fn formula(&mut self, formula: &Expr) {
        let is_plain = formula.as_number().is_some() || formula.is_text();
        let Some(cell) = self.cell(formula.span).filter(|_| !is_plain) else { return };
        let (range, scope) = (cell.span.range(), self.index.scopes.len() - 1);
        if self.marked.insert(cell.at) {
            for mark in marks_in_formula(self.sheet.text.get(range.clone()).unwrap_or_default()) {
                let range = range.start + mark.range.start..range.start + mark.range.end;
                self.index.marks.push(Mark { range, scope, ..mark });
            }
        }
        // The rows of one entity make one formula.
        formula.operands().iter().for_each(|operand| self.formula(operand));
    }

    fn cell(&self, span: Span) -> Option<Cell<'a>> {
        let at = self.sheet.address_of(span).filter(|_| span.file == self.sheet.file)?;
        Some(self.sheet.row(at.row).cell(at.column))
    }

    fn mark(&mut self, cell: &Cell, text: &str, meaning: Meaning) {
        let (range, scope) = (cell.span.range(), self.index.scopes.len() - 1);
        self.index.marks.push(Mark { range, text: text.into(), meaning, scope, is_bare: false });
    }
}
