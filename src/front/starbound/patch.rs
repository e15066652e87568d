//! `.patch` files. They act on the spanned tree, so a patched value keeps the patch's span.

use std::collections::HashSet;
use std::fmt::Display;

use super::pointer::{Followed, Pointer};
use crate::base::{limits, words};
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes, past_limit};
use crate::ir::Override;
use crate::syntax::{Member, Node, Value};

/// How many values one patch may copy, counting the copies kept for undoing.
const MOST_COPIED: usize = 8 * limits::NODES;

/// Passing over a value costs about this much less than copying it.
const SCANS_PER_COPY: usize = 64;

/// Applies a patch that has passed [`check_patch`], and gives what it overrode, or `None`
/// past a limit. A patch that fails is a warning. `existing` are those of its [`tested_paths`] that exist.
pub fn apply(
    document: &mut Node,
    patch: &Node,
    is_stock: bool,
    existing: &HashSet<String>,
    report: &mut Report,
) -> Option<Vec<Override>> {
    let (size, overrides) = (measure(document).0, Vec::new());
    let mut patcher = Patcher { document, is_stock, existing, overrides, report, size, copied: 0 };
    let outcome = match patch.as_list() {
        Some(entries) => patcher.list(entries, is_stock && is_batches(entries)),
        None => (patcher.spend(measure(patch).0 * size / SCANS_PER_COPY, patch.span.opening()))
            .map(|()| merge(patcher.document, patch, Nulls::Delete, &mut patcher.overrides)),
    };
    (!matches!(outcome, Err(Stop::PastLimit))).then_some(patcher.overrides)
}

/// The paths that stand in place of operations, and so test that something exists.
pub fn tested_paths(patch: &Node) -> Vec<&str> {
    match &patch.value {
        Value::Text(path) => vec![path],
        Value::List(entries) => entries.iter().flat_map(tested_paths).collect(),
        _ => Vec::new(),
    }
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
    existing: &'a HashSet<String>,
    overrides: Vec<Override>,
    report: &'a mut Report,
    /// At least as many values as the document has.
    size: usize,
    copied: usize,
}

impl Patcher<'_> {
    fn list(&mut self, entries: &[Node], is_stock_batches: bool) -> Result<(), Stop> {
        let mut before = None;
        for entry in entries {
            // Each batch stands alone in the stock game, and nothing follows a test to undo it.
            if before.is_none() && !is_test(entry) && !is_stock_batches {
                self.spend(self.size, entry.span)?;
                before = Some((self.document.clone(), self.overrides.len(), self.size));
            }
            let outcome = match &entry.value {
                Value::List(_) if self.is_stock && !is_stock_batches => Err(Stop::Failed),
                Value::List(batch) => match self.list(batch, false) {
                    Err(Stop::TestFailed) => Ok(()),
                    Err(Stop::Failed) if !self.is_stock => Ok(()),
                    outcome => outcome,
                },
                Value::Text(path) if !self.is_stock && self.existing.contains(path) => Ok(()),
                Value::Text(_) if !self.is_stock => Err(Stop::TestFailed),
                _ => self.operation(entry),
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

    fn operation(&mut self, node: &Node) -> Result<(), Stop> {
        let operation = Operation::read(node, self.is_stock).map_err(|_| Stop::Failed)?;
        let is_merge = matches!(operation.action, Action::Merge(_));
        if is_merge && self.is_stock {
            return Err(Stop::Failed);
        }
        // Finding a key scans its object, and a merge or a search does so for each of its own values.
        let scans = if is_merge || operation.search.is_some() { measure(node).0 } else { 1 };
        self.spend(scans * self.size / SCANS_PER_COPY, node.span)?;
        self.perform(operation, node.span).unwrap_or_else(|why| {
            self.report.add(failure(node, why));
            Err(Stop::Failed)
        })
    }

    /// The outer error is the operation's own failure.
    fn perform(&mut self, operation: Operation, span: Span) -> Followed<Result<(), Stop>> {
        let Operation { mut source, search, action } = operation;
        if let Action::Test { value, is_inverse } = action {
            let passes = source.get(self.document).is_ok_and(|found| match search {
                Some(search) => position(found, search).is_ok_and(|found| found.is_some()),
                None => value.is_none_or(|value| *found == *value),
            });
            return Ok(if passes == is_inverse { Err(Stop::TestFailed) } else { Ok(()) });
        }
        if let Some(search) = search {
            let Some(found) = position(source.get(self.document)?, search)? else {
                return Ok(Ok(()));
            };
            if let Action::Move(target) = &action {
                return self.move_found(&source, found, target, span);
            }
            source.push(found);
        }
        let (target, node) = match &action {
            Action::Remove | Action::Test { .. } => {
                return source.remove(self.document).map(|_| Ok(()));
            }
            Action::Move(target) => (target, source.remove(self.document)?),
            Action::Copy(target) => (target, source.get(self.document)?.clone()),
            &(Action::Add(value) | Action::Replace(value) | Action::Merge(value)) => {
                (&source, value.clone())
            }
        };
        if let Err(stop) = self.make_room(target, &node, span) {
            return Ok(Err(stop));
        }
        let new = node.span;
        let old = match action {
            Action::Merge(_) => {
                merge(target.get(self.document)?, &node, Nulls::Keep, &mut self.overrides);
                None
            }
            Action::Replace(_) => Some(std::mem::replace(target.get(self.document)?, node).span),
            _ => target.add(self.document, node)?,
        };
        self.overrides.extend(old.map(|old| Override { new, old, why: None }));
        Ok(Ok(()))
    }

    /// The game adds the element, and then adds the old list without it. So a move within one list
    /// loses the element.
    fn move_found(
        &mut self,
        list: &Pointer,
        found: usize,
        target: &Pointer,
        span: Span,
    ) -> Followed<Result<(), Stop>> {
        let mut rest = list.get(self.document)?.clone();
        let element = Pointer::index(found).remove(&mut rest)?;
        for (pointer, node) in [(target, element), (list, rest)] {
            if let Err(stop) = self.make_room(pointer, &node, span) {
                return Ok(Err(stop));
            }
            pointer.add(self.document, node)?;
        }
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
        // The game swaps the two at each list.
        (Value::List(items), Value::List(wanted)) => {
            wanted.iter().all(|it| items.iter().any(|item| is_match(it, item)))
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
            let old = std::mem::replace(base, over.clone()).span;
            overrides.push(Override { new: over.span, old, why: None });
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

const NAMES: [&str; 7] = ["add", "remove", "replace", "move", "copy", "test", "merge"];

struct Operation<'n> {
    /// What it acts on: `from` for a move or a copy, and otherwise `path`.
    source: Pointer,
    /// With this, `source` is a list, and it acts on the first element that matches.
    search: Option<&'n Node>,
    action: Action<'n>,
}

enum Action<'n> {
    Add(&'n Node),
    Remove,
    Replace(&'n Node),
    Merge(&'n Node),
    Move(Pointer),
    Copy(Pointer),
    Test { value: Option<&'n Node>, is_inverse: bool },
}

impl<'n> Operation<'n> {
    fn read(node: &'n Node, is_stock: bool) -> Followed<Self> {
        let pointer = |key| {
            let path = node.get(key).ok_or_else(|| format!("it has no `{key}`"))?;
            Pointer::parse(path.as_text().ok_or_else(|| format!("its `{key}` is not text"))?)
        };
        let value = || node.member("value").map(|member| &member.node).ok_or("it has no `value`");
        let action = match node.get("op").ok_or("it has no `op`")?.as_text().unwrap_or_default() {
            "add" => Action::Add(value()?),
            "remove" => Action::Remove,
            "replace" => Action::Replace(value()?),
            "merge" => Action::Merge(value()?),
            "move" => Action::Move(pointer("path")?),
            "copy" => Action::Copy(pointer("path")?),
            "test" => Action::Test { value: node.get("value"), is_inverse: is_inverse(node)? },
            name => {
                return Err(format!("there is no such operation; {}", words::suggest(name, NAMES)));
            }
        };
        let is_transfer = matches!(action, Action::Move(_) | Action::Copy(_));
        Ok(Self {
            source: pointer(if is_transfer { "from" } else { "path" })?,
            search: node.member("search").filter(|_| !is_stock).map(|member| &member.node),
            action,
        })
    }
}

fn is_inverse(operation: &Node) -> Followed<bool> {
    match operation.get("inverse").map(|flag| &flag.value) {
        None => Ok(false),
        Some(&Value::Bool(flag)) => Ok(flag),
        Some(_) => Err("`inverse` must be `true` or `false`, without quotes".into()),
    }
}

fn failure(operation: &Node, why: impl Display) -> Diagnostic {
    let text = |key| operation.get(key).and_then(Node::as_text);
    let what = text("op")
        .filter(|name| !name.is_empty())
        .map_or("an operation".into(), |name| format!("`{name}`"));
    let at = text("path").map(|path| format!(" at `{path}`")).unwrap_or_default();
    codes::PATCH_FAILED.warning(operation.span, format_args!("{what}{at} fails: {why}")).help(
        "Starbound logs this and undoes the whole list; correct it, or guard it with a `test`",
    )
}

/// Whether the patch is a list of lists. Only its first entry tells the stock game.
fn is_batches(entries: &[Node]) -> bool {
    entries.first().is_some_and(|first| first.as_list().is_some())
}

/// Reports what is wrong with the patch on any target. Says whether the target can still be loaded.
pub fn check_patch(patch: &Node, is_stock: bool, report: &mut Report) -> bool {
    let failures = report.failures();
    let fatal = |span, what| only_open(Severity::Error, span, what, "cannot load its target");
    match patch.as_list() {
        None if is_stock => report.add(fatal(patch.span.opening(), "a patch that is an object")),
        None if patch.as_object().is_none() => report.add(
            patch.mismatch("a patch", "a list or an object").help("write its operations in `[ ]`"),
        ),
        None if patch.get("op").is_some() && patch.get("path").is_some() => {
            let warning = codes::NOT_READ.warning(
                patch.span.opening(),
                "this operation is in no list, so its keys are merged into the target",
            );
            report.add(warning.help("put it in `[ ]`"));
        }
        None => {}
        Some(entries) if is_stock && is_batches(entries) => {
            for entry in entries {
                match entry.as_list() {
                    Some(batch) => check_list(batch, is_stock, report),
                    None => report.add(fatal(entry.span.opening(), "an operation among batches")),
                }
            }
        }
        Some(entries) => check_list(entries, is_stock, report),
    }
    report.failures() == failures
}

fn check_list(entries: &[Node], is_stock: bool, report: &mut Report) {
    let warning = |span, what, consequence| only_open(Severity::Warning, span, what, consequence);
    for entry in entries {
        match &entry.value {
            Value::List(_) if is_stock => report.add(warning(
                entry.span.opening(),
                "lists and operations mixed or nested",
                "stops the patch here",
            )),
            Value::List(batch) => check_list(batch, is_stock, report),
            Value::Text(_) if is_stock => report.add(warning(
                entry.span,
                "an asset's path among operations",
                "stops the patch here",
            )),
            Value::Text(_) => {}
            _ => match Operation::read(entry, is_stock) {
                Err(why) => report.add(failure(entry, why)),
                Ok(Operation { action: Action::Merge(_), .. }) if is_stock => {
                    report.add(warning(
                        entry.span,
                        "the operation `merge`",
                        "undoes the list that it is in",
                    ));
                }
                Ok(_) => {
                    if let Some(search) = entry.member("search").filter(|_| is_stock) {
                        report.add(warning(
                            search.node.span,
                            "`search`",
                            "ignores it, and acts on the whole list at `path`",
                        ));
                    }
                }
            },
        }
    }
}

fn only_open(severity: Severity, span: Span, what: &str, consequence: &str) -> Diagnostic {
    codes::OPENSTARBOUND_ONLY
        .at(severity, span, format_args!("only OpenStarbound reads {what}"))
        .help(format_args!("the stock game {consequence}; use a plain list of operations"))
}
