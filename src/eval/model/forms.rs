//! Finds the entities that differ only in their numbers and words: the rows of a sheet, or a game's types.
//!
//! All of a definition but its numbers, the words of its texts and its spans is its *form*. Entities of one form can run
//! one program, in which each number that differs among them is a parameter.

use std::collections::HashMap;
use std::fmt::Debug;
use std::io::Write;

use crate::diagnostic::Span;
use crate::eval::program::Place;
use crate::ir::{
    Base, BinaryOp, Callee, EntityDef, Expr, ExprKind, Group, Modifier, Named, Series, StatOptions,
};

#[derive(Debug)]
pub struct Forms {
    /// The index of each entity's form.
    of_entity: Vec<usize>,
    forms: Vec<Form>,
}

#[derive(Debug)]
pub struct Form {
    pub entities: usize,
    /// For each of an entity's [numbers](Contents::numbers), whether some other has another there.
    pub differs: Vec<bool>,
}

/// What an entity has that others of its form need not, in the order in which it is written.
#[derive(Default)]
pub struct Contents {
    pub numbers: Vec<(Place, f64)>,
    pub spans: Vec<Span>,
    /// All the rest, if that is wanted.
    form: Option<Vec<u8>>,
}

/// The definition that a subject's numbers come from, where others of its form share its program.
#[derive(Clone, Copy)]
pub struct OwnNumbers<'m> {
    pub entity: &'m EntityDef,
    /// Which of them differ among those.
    pub differ: &'m [bool],
}

impl Forms {
    pub fn of(entities: &Named<EntityDef>) -> Self {
        let mut known = HashMap::new();
        let mut all = Self { of_entity: Vec::with_capacity(entities.len()), forms: Vec::new() };
        for entity in entities.values() {
            let mut contents = Contents { form: Some(Vec::new()), ..Contents::default() };
            contents.entity(&entity.item);
            let Contents { numbers, form, .. } = contents;
            let (index, first_numbers) =
                known.entry(form.unwrap_or_default()).or_insert_with(|| {
                    all.forms.push(Form { entities: 0, differs: vec![false; numbers.len()] });
                    (all.forms.len() - 1, numbers.clone())
                });
            let form = &mut all.forms[*index];
            form.entities += 1;
            for (differs, (own, first)) in
                form.differs.iter_mut().zip(numbers.iter().zip(&*first_numbers))
            {
                *differs |= own.1.to_bits() != first.1.to_bits();
            }
            all.of_entity.push(*index);
        }
        all
    }

    /// The entity's form, with its index.
    pub fn get(&self, entity: usize) -> (usize, &Form) {
        (self.of_entity[entity], &self.forms[self.of_entity[entity]])
    }
}

impl Contents {
    pub fn of(entity: &EntityDef) -> Self {
        let mut contents = Self::default();
        contents.entity(entity);
        contents
    }

    fn entity(&mut self, entity: &EntityDef) {
        // Every field is named, so that a new one cannot be forgotten here.
        let EntityDef {
            extends,
            is_curve_file,
            is_item,
            engine,
            levels,
            is_fractional,
            inputs,
            stat_defaults,
            stats,
            groups,
            show,
            is_broken,
            is_partial,
            // A matchup keeps its own program.
            roles: _,
            is_template: _,
            is_hidden: _,
            level_span: _,
            faction: _,
            slot: _,
            tags: _,
            level_tags: _,
            caveats: _,
            allowed: _,
            literals: _,
        } = entity;
        self.fact(&(extends.as_ref().map(|it| &it.text), is_curve_file, is_item, engine));
        self.fact(&(levels, is_fractional, show, is_broken, is_partial));
        self.options(stat_defaults);
        for (name, input) in inputs {
            self.word(b'i', name);
            self.spans.push(input.span);
            match input.item.as_word() {
                Some(_) => self.word(b't', ""),
                None => self.formula(&input.item),
            }
        }
        for (name, stat) in stats {
            self.word(b's', name);
            self.spans.push(stat.span);
            self.options(&stat.item.options);
            match &stat.item.base {
                None => {}
                Some(Base::Whole(series)) => self.series(series),
                Some(Base::Pieces(pieces)) => {
                    for piece in pieces {
                        self.fact(&piece.levels);
                        self.spans.push(piece.span);
                        self.series(&piece.series);
                    }
                }
            }
        }
        for Group { span, name, when, kills, modifiers, note: _ } in groups {
            self.fact(&(name, when, kills));
            self.spans.push(*span);
            for Modifier { stat, stage, amount, is_percent, .. } in modifiers {
                self.word(*stage as u8 + 4 * u8::from(*is_percent), &stat.text);
                self.spans.push(stat.span);
                self.formula(amount);
            }
        }
    }

    fn options(&mut self, options: &StatOptions) {
        if options.is_empty() {
            return;
        }
        let StatOptions { round, decimals, format, is_hidden, is_fixed, levels, engine, .. } =
            options;
        self.fact(&(round, decimals, format, is_hidden, is_fixed, levels, engine));
        for limit in [&options.min, &options.max] {
            self.fact(&limit.is_some());
            limit.iter().for_each(|limit| self.formula(limit));
        }
    }

    fn series(&mut self, series: &Series) {
        match series {
            Series::Formula(formula) => self.formula(formula),
            Series::Table(values, span) => {
                self.fact(&values.len());
                self.spans.push(*span);
                self.numbers
                    .extend(values.iter().map(|(value, _)| (Place::of_entry(value), *value)));
            }
        }
    }

    fn formula(&mut self, formula: &Expr) {
        self.spans.push(formula.span);
        match &formula.kind {
            ExprKind::Number(number) => {
                self.numbers.push((Place::of(formula), *number));
                self.word(b'#', "");
            }
            ExprKind::Broken => self.word(b'?', ""),
            ExprKind::Level => self.word(b'l', ""),
            ExprKind::Name(name) => self.word(b'n', name),
            ExprKind::Quoted(name) => self.word(b'q', name),
            ExprKind::Negate(_) => self.word(b'-', ""),
            ExprKind::Not(_) => self.word(b'!', ""),
            // Without spaces, `max-hp` is an error.
            ExprKind::Binary(BinaryOp::Subtract, operands) => {
                self.fact(&operands[0].is_just_before(&operands[1]));
            }
            ExprKind::Binary(op, _) => self.word(128 + *op as u8, ""),
            ExprKind::Call(Callee::Named(name), _) => self.word(b'c', name),
            ExprKind::Call(builtin, _) => self.fact(builtin),
        }
        if !formula.operands().is_empty() {
            formula.operands().iter().for_each(|operand| self.formula(operand));
            self.word(b')', "");
        }
    }

    /// For the parts that are many. No text holds the byte that ends one.
    fn word(&mut self, kind: u8, text: &str) {
        if let Some(form) = &mut self.form {
            form.push(kind);
            form.extend(text.as_bytes());
            form.push(0xff);
        }
    }

    fn fact(&mut self, fact: &dyn Debug) {
        if let Some(form) = &mut self.form {
            _ = write!(form, "f{fact:?}");
            form.push(0xff);
        }
    }
}
