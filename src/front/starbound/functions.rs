//! `.functions`, `.2functions` and `.configfunctions`.

use std::sync::Arc;

use super::{Kind, number};
use crate::base::words;
use crate::diagnostic::{Name, Report, codes};
use crate::ir::{
    self, Axis, Bound, Curve, Expr, Grid, Interpolation, Lookup, LookupValue, Named, RuleSet,
};
use crate::syntax::json;
use crate::syntax::{Member, Node};

const INTERPOLATIONS: [(&str, Interpolation); 3] = [
    ("halfStep", Interpolation::HalfStep),
    ("linear", Interpolation::Linear),
    ("cubic", Interpolation::Cubic),
];
const BOUNDS: [(&str, Bound); 3] =
    [("clamp", Bound::Clamp), ("extrapolate", Bound::Extrapolate), ("wrap", Bound::Wrap)];

pub fn read(kind: Kind, root: &Node, rules: &mut RuleSet, report: &mut Report) {
    for member in root.as_object().unwrap_or_default() {
        match kind {
            Kind::Grids => define(&mut rules.grids, member, grid, report),
            Kind::Lookups => define(&mut rules.lookups, member, lookup, report),
            _ => define(&mut rules.curves, member, curve, report),
        }
    }
}

fn define<T>(
    named: &mut Named<Option<Arc<T>>>,
    Member { key, node }: &Member,
    read: fn(&Name, &[Node], &mut Report) -> Option<T>,
    report: &mut Report,
) {
    let (function, _) = report.about(&key.text, |report| match node.as_list() {
        Some(parts) => read(key, parts, report),
        None => report.fail(
            node.mismatch(format_args!("`{key}`"), "a list").help("a function is a list in `[ ]`"),
        ),
    });
    if let Some(first) = named.get(&key.text) {
        let error = codes::DUPLICATE_NAME
            .error(key.span, format_args!("the function `{key}` is defined twice"));
        let help = "Starbound does not start; to change another mod's function, patch its file or replace that file whole";
        return report.add(error.label(first.span, "first here").help(help));
    }
    ir::insert(named, &key.text, key.span, function.map(Arc::new));
}

/// Reads every item, so that each reports its own fault.
fn all<T>(nodes: &[Node], read: impl FnMut(&Node) -> Option<T>) -> Option<Vec<T>> {
    nodes.iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

fn pair<'n>(
    name: &Name,
    node: &'n Node,
    shape: &str,
    report: &mut Report,
) -> Option<&'n [Node; 2]> {
    node.as_list().and_then(|items| items.try_into().ok()).or_else(|| {
        let error =
            node.mismatch(format_args!("each entry of `{name}`"), &format!("a pair `{shape}`"));
        report.fail(error.help("Starbound does not start; give each pair brackets of its own"))
    })
}

fn modes<'n>(
    name: &Name,
    parts: &'n [Node],
    report: &mut Report,
) -> Option<((Interpolation, Bound), &'n [Node])> {
    let [interpolation, bound, rest @ ..] = parts else { return missing_modes(name, report) };
    if interpolation.as_text().is_none() || bound.as_text().is_none() {
        return missing_modes(name, report);
    }
    let interpolation = mode(name, interpolation, "interpolation", &INTERPOLATIONS, report)?;
    Some(((interpolation, mode(name, bound, "bound", &BOUNDS, report)?), rest))
}

fn missing_modes<T>(name: &Name, report: &mut Report) -> Option<T> {
    let error = codes::BAD_CURVE
        .error(name.span, format_args!("`{name}` does not start with its two modes"));
    report.fail(error.help("Starbound does not start; begin the list with `\"linear\", \"clamp\"`"))
}

fn mode<T: Copy>(
    name: &Name,
    node: &Node,
    what: &str,
    known: &[(&str, T)],
    report: &mut Report,
) -> Option<T> {
    let word = node.as_text().unwrap_or_default();
    known.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|&(_, mode)| mode).or_else(
        || {
            let error = codes::BAD_CURVE
                .error(node.span, format_args!("`{name}` has the unknown {what} `{word}`"));
            report.fail(error.help(words::suggest(word, known.iter().map(|(word, _)| *word))))
        },
    )
}

fn curve(name: &Name, parts: &[Node], report: &mut Report) -> Option<Curve> {
    let (modes, points) = modes(name, parts, report)?;
    let points = all(points, |point| {
        let [x, y] = pair(name, point, "[x, y]", report)?;
        let mut read = |node| number(node, format_args!("a point of `{name}`"), report);
        Some([(read(x)?, x.span), (read(y)?, y.span)])
    })?;
    report.take(Curve::new(name.clone(), modes, points))
}

fn grid(name: &Name, parts: &[Node], report: &mut Report) -> Option<Grid> {
    let (modes, rest) = modes(name, parts, report)?;
    let table = rest.first().and_then(Node::as_list).and_then(<[Node]>::split_first);
    let Some(([_corner, xs @ ..], rows)) =
        table.and_then(|(header, rows)| Some((header.as_list()?, rows)))
    else {
        let error = codes::BAD_CURVE
            .error(name.span, format_args!("`{name}` has no table after its modes"));
        return report.fail(error.help("write `[[0, x0, x1], [y0, [a, b]], [y1, [c, d]]]`"));
    };
    // The game keeps these in single precision.
    let held = |value: f64| f64::from((value as f32).clamp(f32::MIN, f32::MAX));
    let single = |node: &Node, report: &mut Report| {
        number(node, format_args!("a number of `{name}`"), report).map(held)
    };
    let xs = all(xs, |x| single(x, report));
    let rows = all(rows, |row| {
        let [y, cells] = pair(name, row, "[y, [cells]]", report)?;
        let cells = super::list(cells, format_args!("a row of `{name}`"), report);
        let y = single(y, report)?;
        Some((y, (all(cells, |cell| Some((single(cell, report)?, cell.span)))?, row.span)))
    });
    let (ys, rows) = rows?.into_iter().unzip();
    let grid = report.take(Grid::new(name.clone(), modes, [xs?, ys].map(Axis::Numbers), rows))?;
    report.extend(grid.disorder());
    Some(Grid { held, ..grid })
}

fn lookup(name: &Name, parts: &[Node], report: &mut Report) -> Option<Lookup> {
    let entries = all(parts, |entry| {
        let [key, node] = pair(name, entry, "[key, value]", report)?;
        let value = node
            .as_number()
            .map_or_else(|| LookupValue::Json(json::to_text(node)), LookupValue::Number);
        Some((number(key, format_args!("a key of `{name}`"), report)?, (value, node.span)))
    })?;
    if entries.is_empty() {
        let warning = codes::BAD_CURVE.warning(name.span, format_args!("`{name}` has no entries"));
        return report.fail(warning.help("Starbound loads it, and fails when it is used"));
    }
    let (keys, values) = entries.into_iter().unzip();
    report.take(Lookup::new(name.clone(), Axis::Numbers(keys), values))
}

/// The curves that items and creatures can read.
#[derive(Clone, Copy)]
pub struct Curves<'a> {
    pub rules: &'a RuleSet,
    /// A file of curves could not be read, so a curve that is missing may be in it.
    pub is_incomplete: bool,
}

impl Curves<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.rules.curves.contains_key(name)
    }

    /// A read of the curve, or an error if it is not loaded.
    pub fn read(&self, name: &Name, level: Expr, report: &mut Report) -> Expr {
        if self.has(&name.text) {
            return Expr::call(&name.text, [level], name.span);
        }
        if !self.is_incomplete {
            let error =
                codes::MISSING_CURVE.error(name.span, format_args!("there is no curve `{name}`"));
            let curves = report.candidates(self.rules.curves.keys().map(String::as_str));
            let base_game = "if it is the game's or another mod's, name that first: `levelmod check assets/packed.pak mymod`";
            let help = match words::nearest(&name.text, curves) {
                Some(nearest) => format!("did you mean `{nearest}`? Or {base_game}"),
                None => format!("the base game's curves must be loaded too: {base_game}"),
            };
            report.add(error.help(help).caused_by(name).unless_the_game_has(name));
        }
        Expr { kind: ir::ExprKind::Broken, span: name.span }
    }
}
