//! What a formula comes to while the changed numbers are still open.

use std::sync::Arc;

use crate::base::number::{self, Shortest};
use crate::eval::Operand;
use crate::syntax::book::Content;

/// Only numbers are computed. A text is known, is chosen by a number, or is joined from others.
#[derive(Clone, Debug)]
pub enum Value {
    Empty,
    /// One that is not finite is an error.
    Number(Operand),
    Bool(Operand),
    Text(Arc<str>),
    Joined(Arc<[Value]>),
    Choice(Arc<Choice>),
}

#[derive(Debug)]
pub struct Choice {
    pub condition: Operand,
    pub then: Value,
    pub otherwise: Value,
    size: usize,
}

pub const ERROR: Operand = Operand::Number(f64::NAN);

impl Value {
    pub const ERROR: Self = Self::Number(ERROR);

    pub fn number(number: f64) -> Self {
        Self::Number(Operand::Number(number))
    }

    pub fn truth(holds: bool) -> Self {
        Self::Bool(Operand::Number(holds.into()))
    }

    pub fn choice(condition: Operand, then: Self, otherwise: Self) -> Self {
        let size = then.size() + otherwise.size();
        Self::Choice(Arc::new(Choice { condition, then, otherwise, size }))
    }

    /// How many values it is made of.
    pub fn size(&self) -> usize {
        match self {
            Self::Choice(choice) => choice.size,
            Self::Joined(parts) => parts.iter().map(Self::size).sum(),
            _ => 1,
        }
    }

    /// The number, if no change bears on it.
    pub fn constant(&self) -> Option<f64> {
        match *self {
            Self::Number(Operand::Number(number)) | Self::Bool(Operand::Number(number)) => {
                Some(number)
            }
            _ => None,
        }
    }

    /// `steps` has the value of each step.
    pub fn content(&self, steps: &[f64]) -> Content {
        let read = |operand: Operand| match operand {
            Operand::Number(number) => Some(number),
            Operand::Step(step) => Some(steps[step as usize]),
        };
        let read = |operand| read(operand).filter(|number| number.is_finite());
        let content = match self {
            Self::Empty => Some(Content::Number(0.0)),
            &Self::Number(number) => read(number).map(|number| Content::Number(number + 0.0)),
            &Self::Bool(holds) => read(holds).map(|holds| Content::Bool(holds != 0.0)),
            Self::Text(text) => Some(Content::Text((**text).into())),
            Self::Choice(choice) => read(choice.condition).map(|condition| {
                if condition == 0.0 { &choice.otherwise } else { &choice.then }.content(steps)
            }),
            Self::Joined(parts) => {
                let parts = parts.iter().map(|part| text_of(part.content(steps)));
                parts.collect::<Option<String>>().map(|text| Content::Text(text.into()))
            }
        };
        content.unwrap_or(Content::Error)
    }
}

/// What a value adds to a text. Programs spell very large and very small numbers in their own ways.
pub fn text_of(content: Content) -> Option<String> {
    match content {
        Content::Text(text) => Some(text.into()),
        Content::Number(number) if number == 0.0 || (1e-9..1e15).contains(&number.abs()) => {
            Some(Shortest(number::round15(number)).to_string())
        }
        Content::Bool(_) => Some(content.to_string()),
        _ => None,
    }
}
