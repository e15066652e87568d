//! Settings that no parameter can give, since their numbers shape the rules, or a game misreads them.

use itertools::Itertools;

use super::entities::Entities;
use super::query::Query;
use crate::analysis::places::{self, Meant};
use crate::analysis::{Location, Origin, Project};
use crate::base::number::Shortest;
use crate::diagnostic::{Refusal, Span};
use crate::eval::Target;

/// Takes such settings out of the query, and gives the origin with those edits made in memory.
/// `None` if there are none.
pub fn with_edits(
    project: &Project,
    origin: &Origin,
    query: &mut Query,
) -> Result<Option<Origin>, Refusal> {
    let sources = project.sources();
    let holders = || Entities::new(project, query, &mut Vec::new()).holders(project, &query.with);
    let (mut edits, mut others) = (Vec::<(Span, String)>::new(), Vec::new());
    for (name, value) in &query.set {
        let spans = match places::find(project, name, &holders) {
            Ok(Meant::Texts(spans)) => Some(spans),
            Ok(Meant::Target(target)) => misread(project, &target, *value),
            Err(_) => None,
        };
        match spans {
            Some(spans) => edits.extend(spans.iter().map(|&it| (it, Shortest(*value).to_string()))),
            None => others.push((name.clone(), *value)),
        }
    }
    if edits.is_empty() {
        return Ok(None);
    }
    // An edit moves the columns after it.
    let line = |span| Location::of(span, sources).map(|it| (it.file, it.line));
    for name in others.iter().map(|(name, _)| name).chain(query.vary.iter().map(|(name, _)| name)) {
        if let Ok(Meant::Target(target)) = places::find(project, name, &holders)
            && let Some(own) =
                target.written.first().filter(|_| places::is_line(name)).map(|it| it.span)
            && edits.iter().any(|&(span, _)| span < own && line(span) == line(own))
        {
            let message =
                format!("`{name}` stands after a number that shapes the rules, and is set too");
            return Err(Refusal::wrong_call(message, "put the two on lines of their own"));
        }
    }
    query.set = others;

    let mut origin = origin.clone();
    for (file, edits) in edits.into_iter().sorted().into_group_map_by(|(span, _)| span.file) {
        let source = &sources[file];
        let Some(path) = source
            .path
            .as_ref()
            .filter(|_| source.cells.as_ref().is_none_or(|it| it.tab.is_none()))
        else {
            let message = format!(
                "that number of `{}` shapes the rules, and cannot be set from here",
                source.name
            );
            return Err(Refusal::wrong_call(
                message,
                "change it in a file of its own, or in a patch",
            ));
        };
        origin.store.edit(path, source.edited(&edits)?.new);
    }
    Ok(Some(origin))
}

/// Where the one number is written that the target stands for, if its game would not read the value as it is.
fn misread(project: &Project, target: &Target, value: f64) -> Option<Vec<Span>> {
    let (span, literal) = target.literals(project.model()).next()?;
    let is_one = target.inherited.is_none() && target.written.iter().all(|it| it.span == span);
    (is_one && !literal.holds(value)).then(|| vec![span])
}
