//! The IR, written out again as a rule file, in either spelling.

pub mod document;
mod ron;
mod xml;
#[cfg(test)]
pub mod xsd;

pub use xml::Unwritable;

use crate::eval::Model;
use crate::front::native::VERSION;
use crate::front::native::shape::{Field, Scalar, Shape, Xml};
use crate::front::tables::StarterRules;
use crate::syntax::{Member, Node, Value};

#[derive(Clone, Copy)]
pub enum Spelling {
    Ron,
    Xml,
}

/// One rule file that says all that `model` does.
pub fn rule_file(model: &Model, spelling: Spelling) -> Result<String, Unwritable> {
    let document = document::of(model);
    match spelling {
        Spelling::Ron => Ok(ron::write(&document)),
        Spelling::Xml => xml::write(&document),
    }
}

/// A rule file with these rules, which says how to go on from there.
pub fn starter(rules: StarterRules, spelling: Spelling) -> Result<String, Unwritable> {
    let document =
        Node::from_iter([("version", VERSION.into()), ("sheets", Node::from_iter(rules.sheets))]);
    Ok(match spelling {
        Spelling::Ron => ron::write(&document) + include_str!("next_steps.ron"),
        Spelling::Xml => xml::write(&document)? + include_str!("next_steps.xml"),
    })
}

/// Of the fields for the member's key, the one that suits its value.
fn field_for(shape: &Shape, member: &Member) -> Option<&'static Field> {
    let suits = |field: &&Field| match (&field.xml, &member.node.value) {
        (Xml::Attribute(attribute), value) => holds(attribute.kind, value),
        _ => true,
    };
    shape.fields().filter(|field| field.key == member.key.text).find(suits)
}

fn holds(kind: Scalar, value: &Value) -> bool {
    match value {
        Value::Object(_) => false,
        Value::List(items) => {
            kind == Scalar::Numbers && items.iter().all(|it| it.as_text().is_none())
        }
        _ => kind != Scalar::Numbers,
    }
}
