//! JSON pointers, with Starbound's leniencies. An error says which step could not be taken.

use crate::base::words;
use crate::diagnostic::{Name, Span};
use crate::syntax::{Member, Node, Value};

#[derive(Clone)]
pub struct Pointer(Vec<String>);

pub type Followed<T> = Result<T, String>;

impl Pointer {
    pub fn parse(text: &str) -> Followed<Self> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(format!("the path `{text}` does not start with `/`"));
        }
        if text.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
            return Err("a `~` in a path is written `~0`".into());
        }
        Ok(Self(
            text.split('/')
                .skip(1)
                .map(|step| step.replace("~1", "/").replace("~0", "~"))
                .collect(),
        ))
    }

    /// The element at that index of a list.
    pub fn index(index: usize) -> Self {
        Self(vec![index.to_string()])
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, index: usize) {
        self.0.push(index.to_string());
    }

    pub fn get<'n>(&self, root: &'n mut Node) -> Followed<&'n mut Node> {
        follow(root, &self.0)
    }

    /// Gives what stood there before, if a key is overwritten.
    pub fn add(&self, root: &mut Node, node: Node) -> Followed<Option<Span>> {
        let (parent, last) = self.parent(root)?;
        match &mut parent.value {
            Value::Object(members) => match members
                .iter_mut()
                .find(|member| member.key.text == last)
            {
                Some(member) => return Ok(Some(std::mem::replace(&mut member.node, node).span)),
                None => members.push(Member { key: Name::new(last, node.span), node }),
            },
            Value::List(items) if last == "-" => items.push(node),
            Value::List(items) => items.insert(index(last, items.len() + 1, items.len())?, node),
            _ => return Err(not_a_container(last)),
        }
        Ok(None)
    }

    pub fn remove(&self, root: &mut Node) -> Followed<Node> {
        let (parent, last) = self.parent(root)?;
        match &mut parent.value {
            Value::Object(members) => Ok(members.remove(key(members, last)?).node),
            Value::List(items) => Ok(items.remove(index(last, items.len(), items.len())?)),
            _ => Err(not_a_container(last)),
        }
    }

    fn parent<'n>(&self, root: &'n mut Node) -> Followed<(&'n mut Node, &str)> {
        let (last, steps) = self.0.split_last().ok_or("the whole document can only be replaced")?;
        Ok((follow(root, steps)?, last))
    }
}

pub fn follow<'n>(root: &'n mut Node, steps: &[String]) -> Followed<&'n mut Node> {
    steps.iter().try_fold(root, |node, step| match &mut node.value {
        Value::Object(members) => key(members, step).map(|found| &mut members[found].node),
        Value::List(items) => index(step, items.len(), items.len()).map(|found| &mut items[found]),
        _ => Err(not_a_container(step)),
    })
}

fn key(members: &[Member], step: &str) -> Followed<usize> {
    members.iter().position(|member| member.key.text == step).ok_or_else(|| {
        match words::nearest(step, members.iter().take(200).map(|member| member.key.text.as_str()))
        {
            Some(near) => format!("there is no key `{step}`, though there is `{near}`"),
            None => format!("there is no key `{step}`"),
        }
    })
}

fn index(step: &str, limit: usize, length: usize) -> Followed<usize> {
    let index = step.parse().ok().filter(|&index| index < limit && !step.starts_with('+'));
    index.ok_or_else(|| format!("there is no place `{step}` in a list of {length}"))
}

fn not_a_container(step: &str) -> String {
    format!("`{step}` is sought in something that is neither an object nor a list")
}
