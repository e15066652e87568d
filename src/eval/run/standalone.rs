//! Values that belong to no entity: a loose formula, and the inputs of files and effects.

use super::machine::Machine;
use crate::eval::compile::{compile_formula, compile_input};
use crate::eval::model::{Compiled, Member, Model, Resolved, Setup, give, resolve_member};
use crate::eval::random::Dice;
use crate::ir::{Engine, Expr};

pub struct InputValue<'m> {
    pub name: &'m str,
    /// `None` if it differs with the level, or with the entity that reads it.
    pub value: Option<f64>,
    pub is_random: bool,
}

/// The value of a formula that reads only the files' inputs.
pub fn evaluate(model: &Model, formula: &Expr, engine: Engine, dice: Dice) -> Compiled<f64> {
    let (instance, value) = compile_formula(model, formula, engine)?;
    Ok(Machine::new(instance, dice).at(1.0).get(value))
}

/// The inputs of the files. `setup` must show inputs.
pub fn file_inputs<'m>(model: &'m Model, setup: &'m Setup, dice: Dice) -> Vec<InputValue<'m>> {
    let mut files = Resolved::blank(Engine::Exact);
    give(model, &mut files, setup, None);
    let numbers = model.rules.inputs.iter().filter(|(_, input)| !input.item.is_text());
    numbers.map(|(name, _)| input_value(model, &files, name, setup, dice)).collect()
}

/// The inputs of an effect. `setup` must show inputs.
pub fn effect_inputs<'m>(
    model: &'m Model,
    effect: usize,
    setup: &'m Setup,
    dice: Dice,
) -> Vec<InputValue<'m>> {
    let effect = resolve_member(model, Member::Effect(effect), setup);
    let mut inputs = Vec::new();
    for (name, _) in effect.settable_inputs() {
        let input = input_value(model, &effect, name, setup, dice);
        // An effect draws anew for each entity that it acts on.
        let value = input.value.filter(|_| !input.is_random);
        inputs.push(InputValue { value, is_random: false, ..input });
    }
    inputs
}

/// Each input is compiled alone, since one that reads an entity's stats does not compile here.
fn input_value<'m>(
    model: &Model,
    owner: &Resolved,
    name: &'m str,
    setup: &Setup,
    dice: Dice,
) -> InputValue<'m> {
    let Ok(instance) = compile_input(model, owner, name, setup) else {
        return InputValue { name, value: None, is_random: false };
    };
    let input = instance.wanted(0);
    let value = Machine::new(instance.clone(), dice).value(input, 1.0);
    let value = value.filter(|_| !instance.program().reads_level(input.value));
    InputValue { name, value, is_random: value.is_some() && instance.is_random(input.value) }
}
