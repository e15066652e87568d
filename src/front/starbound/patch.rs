//! `.patch` files. They act on the spanned tree, so a patched value keeps the patch's span.

use super::pointer::{Followed, Pointer};
use crate::base::{limits, words};
use crate::diagnostic::{Report, Span, codes, past_limit};
use crate::ir::Override;
use crate::syntax::{Member, Node, Value};

const OPERATIONS: [&str; 7] = ["add", "remove", "replace", "move", "copy", "test", "merge"];
/// How many values one patch may copy, counting the copies kept for undoing.
const MOST_COPIED: usize = 8 * limits::NODES;

/// Passing over a value costs about this much less than copying it.
const SCANS_PER_COPY: usize = 64;

/// Applies `patch`. Says whether that stayed within the limits; a patch that fails is a warning.
pub fn apply(
    document: &mut Node,
    patch: &Node,
    is_stock: bool,
    overrides: &mut Vec<Override>,
    report: &mut Report,
) -> bool {
    let size = measure(document).0;
    let mut patcher = Patcher { document, is_stock, overrides, report, size, copied: 0 };
    let outcome = match patch.as_list() {
        Some(entries) => patcher.list(entries, 0),
        None if is_stock => {
            patcher.flag(patch.span.opening(), "a patch that is an object", "does not apply it")
        }
        None => (patcher.spend(measure(patch).0 * size / SCANS_PER_COPY, patch.span.opening()))
            .map(|()| merge(patcher.document, patch, Nulls::Delete, patcher.overrides)),
    };
    !matches!(outcome, Err(Stop::PastLimit))
}

/// Why a list of operations is undone.
enum Stop {
    TestFailed,
    Failed,
    PastLimit,
}

struct Patcher<'a> {
    document: &'a mut Node,
    is_stock: bool,
    overrides: &'a mut Vec<Override>,
    report: &'a mut Report,
    /// At least as many values as the document has.
    size: usize,
    copied: usize,
}

impl Patcher<'_> {
    fn list(&mut self, entries: &[Node], depth: usize) -> Result<(), Stop> {
        let is_batches =
            depth == 0 && entries.first().is_some_and(|first| first.as_list().is_some());
        let mut before = None;
        for entry in entries {
            // Each batch stands alone in the stock game, and nothing follows a test to undo it.
            if before.is_none() && !is_test(entry) && !(self.is_stock && is_batches) {
                self.spend(self.size, entry.span)?;
                before = Some((self.document.clone(), self.overrides.len(), self.size));
            }
            let outcome = match entry.as_list() {
                batch if self.is_stock && batch.is_some() != is_batches => self.flag(
                    entry.span.opening(),
                    "lists and operations mixed or nested",
                    "stops the patch here",
                ),
                Some(batch) => match self.list(batch, depth + 1) {
                    Err(Stop::TestFailed) => Ok(()),
                    Err(Stop::Failed) if !self.is_stock => Ok(()),
                    outcome => outcome,
                },
                None => self.operation(entry),
            };
            if outcome.is_err() {
                if let Some((document, overrides, size)) = before {
                    (*self.document, self.size) = (document, size);
                    self.overrides.truncate(overrides);
                }
                return outcome;
            }
        }
        Ok(())
    }

    fn operation(&mut self, operation: &Node) -> Result<(), Stop> {
        let name = operation.get("op").and_then(Node::as_text).unwrap_or_default();
        // Finding a key scans its object, and a merge or a search does so for each of its own values.
        let scans = if name == "merge" || operation.member("search").is_some() {
            measure(operation).0
        } else {
            1
        };
        self.spend(scans * self.size / SCANS_PER_COPY, operation.span)?;
        let mut search = operation.member("search").map(|member| &member.node);
        if self.is_stock {
            if name == "merge" {
                return self.flag(
                    operation.span,
                    "the operation `merge`",
                    "undoes the list that it is in",
                );
            }
            if let Some(search) = search.take() {
                _ = self.flag(
                    search.span,
                    "`search`",
                    "ignores it, and acts on the whole list at `path`",
                );
            }
        }
        let outcome = if OPERATIONS.contains(&name) {
            self.perform(name, operation, search)
        } else if operation.get("op").is_none() {
            Err("it has no `op`".into())
        } else {
            Err(format!("there is no such operation; {}", words::suggest(name, OPERATIONS)))
        };
        outcome.unwrap_or_else(|why| {
            let path = operation.get("path");
            let at = path.and_then(Node::as_text).map(|path| format!(" at `{path}`")).unwrap_or_default();
            let what = if name.is_empty() { "an operation".into() } else { format!("`{name}`") };
            let warning = codes::PATCH_FAILED.warning(operation.span, format_args!("{what}{at} fails: {why}"));
            self.report.add(warning.help("Starbound logs this and undoes the whole list; correct it, or guard it with a `test`"));
            Err(Stop::Failed)
        })
    }

    /// The outer error is the operation's own failure.
    fn perform(
        &mut self,
        name: &str,
        operation: &Node,
        search: Option<&Node>,
    ) -> Followed<Result<(), Stop>> {
        let pointer = |key| {
            Pointer::parse(
                operation
                    .get(key)
                    .and_then(Node::as_text)
                    .ok_or_else(|| format!("it has no `{key}`"))?,
            )
        };
        let value =
            || operation.member("value").map(|member| &member.node).ok_or("it has no `value`");
        let is_transfer = matches!(name, "move" | "copy");
        let mut source = pointer(if is_transfer { "from" } else { "path" })?;
        if name == "test" {
            let found = source.get(self.document).ok();
            let passes = found.is_some_and(|found| match search {
                Some(search) => position(found, search).is_ok_and(|found| found.is_some()),
                None => operation.get("value").is_none_or(|value| *found == *value),
            });
            let is_inverse = operation
                .get("inverse")
                .is_some_and(|flag| matches!(flag.value, Value::Bool(true)));
            return Ok(if passes == is_inverse { Err(Stop::TestFailed) } else { Ok(()) });
        }
        if let Some(search) = search {
            let Some(found) = position(source.get(self.document)?, search)? else {
                return Ok(Ok(()));
            };
            source.push(found);
        }
        let (target, node) = match name {
            "remove" => return source.remove(self.document).map(|_| Ok(())),
            "move" => (pointer("path")?, source.remove(self.document)?),
            "copy" => (pointer("path")?, source.get(self.document)?.clone()),
            _ => (source, value()?.clone()),
        };
        if let Err(stop) = self.make_room(&target, &node, operation.span) {
            return Ok(Err(stop));
        }
        let new = node.span;
        let old = match name {
            "merge" => {
                merge(target.get(self.document)?, &node, Nulls::Keep, self.overrides);
                None
            }
            "replace" => Some(std::mem::replace(target.get(self.document)?, node).span),
            _ => target.add(self.document, node)?,
        };
        self.overrides.extend(old.map(|old| Override { new, old }));
        Ok(Ok(()))
    }

    /// A few copies of a document into itself would otherwise fill the memory or the stack.
    fn make_room(&mut self, target: &Pointer, node: &Node, span: Span) -> Result<(), Stop> {
        let (size, depth) = measure(node);
        self.size += size;
        let error = if target.depth() + depth > limits::NESTING {
            past_limit(span, limits::NESTING, "nested brackets")
        } else if self.size > limits::NODES / 2 {
            past_limit(span, limits::NODES / 2, "values in a patched file")
        } else {
            return self.spend(size, span);
        };
        self.report.add(error);
        Err(Stop::PastLimit)
    }

    fn spend(&mut self, values: usize, span: Span) -> Result<(), Stop> {
        self.copied += values;
        if self.copied > MOST_COPIED {
            self.report.add(past_limit(
                span,
                MOST_COPIED,
                "values copied by one patch and its batches",
            ));
            return Err(Stop::PastLimit);
        }
        Ok(())
    }

    fn flag(&mut self, span: Span, what: &str, consequence: &str) -> Result<(), Stop> {
        let warning = codes::OPENSTARBOUND_ONLY
            .warning(span, format_args!("only OpenStarbound reads {what}"));
        self.report
            .add(warning.help(format_args!(
                "the stock game {consequence}; use a plain list of operations"
            )));
        Err(Stop::Failed)
    }
}

fn is_test(operation: &Node) -> bool {
    operation.get("op").and_then(Node::as_text) == Some("test")
}

/// How many values a tree has, and how deep it is. Long text counts as the values of its size.
fn measure(node: &Node) -> (usize, usize) {
    let text: usize = node.keys().chain(node.as_text()).map(str::len).sum();
    node.children()
        .map(measure)
        .fold((1 + text / size_of::<Member>(), 0), |(size, depth), child| {
            (size + child.0, depth.max(child.1 + 1))
        })
}

fn position(list: &Node, search: &Node) -> Followed<Option<usize>> {
    let items = list.as_list().ok_or("`search` needs a list")?;
    Ok(items.iter().position(|item| is_match(item, search)))
}

fn is_match(node: &Node, search: &Node) -> bool {
    match (&node.value, &search.value) {
        (Value::Object(_), Value::Object(wanted)) => wanted.iter().all(|it| {
            node.member(&it.key.text).is_some_and(|member| is_match(&member.node, &it.node))
        }),
        (Value::List(items), Value::List(wanted)) => {
            wanted.iter().all(|it| items.iter().any(|item| is_match(item, it)))
        }
        _ => node == search,
    }
}

/// What a null does to the value under its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    Keep,
    Delete,
}

/// Objects merge by key; anything else replaces.
pub fn merge(base: &mut Node, over: &Node, nulls: Nulls, overrides: &mut Vec<Override>) {
    let (Value::Object(members), Value::Object(new_members)) = (&mut base.value, &over.value)
    else {
        if !over.is_null() {
            overrides
                .push(Override { new: over.span, old: std::mem::replace(base, over.clone()).span });
        }
        return;
    };
    for new @ Member { key, node } in new_members {
        match members.iter().position(|member| member.key.text == key.text) {
            Some(found) if node.is_null() && nulls == Nulls::Delete => _ = members.remove(found),
            Some(found) => merge(&mut members[found].node, node, nulls, overrides),
            None if node.is_null() && nulls == Nulls::Delete => {}
            None => members.push(new.clone()),
        }
    }
}
