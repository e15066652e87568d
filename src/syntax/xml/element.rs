//! The tree that XML is read into.

use crate::diagnostic::{Name, Span};

#[derive(Debug)]
pub struct Element {
    pub name: Name,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
    /// The first text that stands directly in it.
    pub text: Option<Span>,
}

#[derive(Debug)]
pub struct Attribute {
    pub key: Name,
    /// Its span is what stands between the quotes.
    pub value: Name,
    /// What stands there, if references or line ends make it differ from the value.
    pub typed: Option<String>,
}

impl Element {
    pub fn is(&self, name: &str) -> bool {
        self.name.text == name
    }

    pub fn span(&self) -> Span {
        self.name.span
    }

    pub fn attribute(&self, key: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.key.text == key)
    }

    pub fn get(&self, key: &str) -> Option<&Name> {
        self.attribute(key).map(|attribute| &attribute.value)
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.is(name))
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        let is_shared = |it: &Attribute| {
            other.get(&it.key.text).is_some_and(|value| value.text == it.value.text)
        };
        (self.attributes.len(), self.children.len())
            == (other.attributes.len(), other.children.len())
            && self.name.text == other.name.text
            && self.attributes.iter().all(is_shared)
            && self.children.iter().zip(&other.children).all(|(a, b)| a.says_the_same_as(b))
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.is(name))
    }
}
