//! The names in a formula, found without parsing it, since it may be half typed.

use super::{Mark, Meaning};
use crate::eval::{Argument, Function};
use crate::front::formula::lexer::{self, Kind, Token};

/// Parentheses that are open.
#[derive(Default)]
struct Call {
    name: String,
    argument: usize,
    first_argument: Option<String>,
}

/// Their ranges are in `formula`, and their scope is the first.
pub fn marks_in_formula(formula: &str) -> Vec<Mark> {
    let (mut marks, mut outer_calls) = (Vec::<Mark>::new(), Vec::new());
    let (mut call, mut callee) = (Call::default(), String::new());
    for token in lexer::whole_words(formula) {
        match token.text {
            "(" => {
                let inner = Call { name: std::mem::take(&mut callee), ..Call::default() };
                outer_calls.push(std::mem::replace(&mut call, inner));
            }
            ")" if let Some(outer) = outer_calls.pop() => call = outer,
            "," => call.argument += 1,
            _ if token.kind == Kind::Sign => {}
            _ => {
                let (range, text) = (token.inside(), token.name());
                let mut meaning = meaning(token, formula[token.end()..].trim_start(), &call);
                if meaning == Meaning::Call {
                    callee.clone_from(&text);
                }
                if let (Meaning::Word(of), Some(last)) = (&mut meaning, marks.last())
                    && formula[last.range.end..range.start].contains('=')
                {
                    of.clone_from(&last.text);
                }
                if call.argument == 0 {
                    call.first_argument = Some(text.clone());
                }
                if meaning != Meaning::Other {
                    marks.push(Mark { range, text, meaning, scope: 0, is_bare: false });
                }
            }
        }
    }
    marks
}

/// `after` is the rest of the formula.
fn meaning(token: Token, after: &str, call: &Call) -> Meaning {
    let argument = |index| match Function::named(&call.name) {
        Some(function) => function.argument(index, !after.starts_with(',')),
        None => Argument::Number,
    };
    match argument(call.argument) {
        _ if token.kind == Kind::Number => Meaning::Other,
        _ if matches!(token.text, "and" | "or" | "not") => Meaning::Other,
        _ if after.starts_with('(') => Meaning::Call,
        Argument::Entity => Meaning::Entity,
        Argument::Group => Meaning::Member,
        Argument::Stat => match call.first_argument.clone() {
            Some(group) if argument(0) == Argument::Group => Meaning::ReadOfGroup(group),
            entity => Meaning::Read(entity),
        },
        Argument::Role => Meaning::Role,
        Argument::Tag => Meaning::Tag,
        Argument::Label => Meaning::Other,
        Argument::Number if token.text.starts_with('\'') => Meaning::Word(call.name.clone()),
        Argument::Number if token.text == "level" => Meaning::Level,
        Argument::Number => Meaning::Read(None),
    }
}
