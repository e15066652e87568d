//! An entity's inputs, as a game lists and sets them.

use indexmap::IndexMap;

use crate::base::words;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::eval::{Given, Model, Resolved, Setup};

pub struct Inputs(IndexMap<String, Input>);

struct Input {
    /// `None` for a formula.
    number: Option<f64>,
    is_set: bool,
}

impl Inputs {
    pub fn of(resolved: &Resolved, model: &Model, setup: &Setup) -> Self {
        let of_files = model.rules.inputs.iter().map(|(name, input)| (name.as_str(), input));
        let mut inputs = IndexMap::new();
        for (name, definition) in resolved.settable_inputs().chain(of_files) {
            let given = resolved.given_inputs.get(name).map(|&place| setup.given[place].value);
            let number = given.or(definition.item.as_number());
            inputs.entry(name.into()).or_insert(Input { number, is_set: false });
        }
        Self(inputs)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.0.iter().map(|(name, input)| (name.as_str(), input.number))
    }

    pub fn check(&self, name: &str, value: f64) -> Result<(), Box<Diagnostic>> {
        let error = if !self.0.contains_key(name) {
            codes::UNKNOWN_NAME
                .error(Span::NOWHERE, format_args!("there is no input `{name}`"))
                .help(words::suggest(name, self.0.keys().map(String::as_str)))
        } else if !value.is_finite() {
            codes::NOT_FINITE.error(Span::NOWHERE, format_args!("`{name}` cannot be {value}"))
        } else {
            return Ok(());
        };
        Err(error.into())
    }

    pub fn set(&mut self, name: &str, value: f64) {
        if let Some(input) = self.0.get_mut(name) {
            *input = Input { number: Some(value), is_set: true };
        }
    }

    /// The setup that gives the entity as it is now.
    pub fn applied_to(&self, setup: &Setup) -> Setup {
        let mut setup = setup.clone();
        for (name, input) in self.0.iter().filter(|(_, input)| input.is_set) {
            setup.given.extend(input.number.map(|value| Given::input(name, value)));
        }
        setup
    }
}
