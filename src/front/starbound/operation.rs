//! The operations of a patch, and the faults that show without its target.

use std::fmt::Display;

use super::pointer::{Followed, Pointer};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes};
use crate::syntax::{Node, Value};

const NAMES: [&str; 7] = ["add", "remove", "replace", "move", "copy", "test", "merge"];

pub struct Operation<'n> {
    /// What it acts on: `from` for a move or a copy, and otherwise `path`.
    pub source: Pointer,
    /// With this, `source` is a list, and it acts on the first element that matches.
    pub search: Option<&'n Node>,
    pub action: Action<'n>,
}

pub enum Action<'n> {
    Add(&'n Node),
    Remove,
    Replace(&'n Node),
    Merge(&'n Node),
    Move(Pointer),
    Copy(Pointer),
    Test { value: Option<&'n Node>, is_inverse: bool },
}

impl<'n> Operation<'n> {
    pub fn read(node: &'n Node, is_stock: bool) -> Followed<Self> {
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

pub fn failure(operation: &Node, why: impl Display) -> Diagnostic {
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
pub fn is_batches(entries: &[Node]) -> bool {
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
