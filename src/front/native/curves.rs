//! Curves, grids and look-ups.

use std::sync::Arc;

use super::reader::{Reader, Record};
use super::shape::{self, Shape};
use crate::base::{number, words};
use crate::diagnostic::{Name, Report, Span, codes};
use crate::ir::{
    self, Axis, Bound, Builtin, Curve, Grid, Interpolation, Keyword, Lookup, LookupValue, Named,
    RuleSet,
};
use crate::syntax::json::{self, Dialect};
use crate::syntax::{Member, Node};

type Read<T> = fn(&mut Reader, &Name, &Record) -> Option<T>;

/// The first of each pair, and the second of each with its span.
type Pairs<K, T> = (Vec<K>, Vec<(T, Span)>);

impl Reader<'_> {
    pub(super) fn curves(&mut self, file: &Record, rules: &mut RuleSet) {
        self.tables(file, "curves", &shape::CURVE, curve, &mut rules.curves);
        self.tables(file, "grids", &shape::GRID, grid, &mut rules.grids);
        self.tables(file, "lookups", &shape::LOOKUP, lookup, &mut rules.lookups);
        for Member { key, .. } in file.get("curves").and_then(Node::as_object).unwrap_or_default() {
            if let Some(function) = rules.functions.get(&key.text) {
                let error = codes::DUPLICATE_NAME
                    .error(key.span, format_args!("`{key}` is both a curve and a function"));
                self.report.add(error.label(function.span, "the function").help("rename one"));
            } else if Builtin::from_word(&key.text).is_some() {
                let warning = codes::DUPLICATE_NAME.warning(
                    key.span,
                    format_args!("in a formula, `{key}(…)` is the built-in function"),
                );
                self.report
                    .add(warning.help("rename the curve, or put its name in backticks to read it"));
            }
        }
    }

    fn tables<T>(
        &mut self,
        file: &Record,
        key: &str,
        shape: &'static Shape,
        read: Read<T>,
        named: &mut Named<Option<Arc<T>>>,
    ) {
        for member @ Member { key: name, node } in self.entries(file, key) {
            let (table, is_sound) = self.about(member, |reader| {
                let record = reader.record(node, shape)?;
                // One from a sheet is filled in with the sheets.
                record.file_key().is_none().then(|| read(reader, name, &record))?
            });
            ir::define(
                named,
                shape.name,
                name.clone(),
                table.filter(|_| is_sound).map(Arc::new),
                self.report,
            );
        }
    }

    /// Reports the first key that goes with the other source of a table's numbers. `own` are those
    /// that hold them in the rule file itself.
    pub(super) fn refuse_strangers(&mut self, record: &Record, own: &[&str]) -> Option<()> {
        let has_file = record.file_key().is_some();
        let is_stranger = |key: &&str| match *key {
            "interpolation" | "bound" => false,
            "file" => record.get("csv").is_some(),
            key => own.contains(&key) == has_file,
        };
        let mut keys = record.shape.fields().map(|field| field.key).filter(is_stranger);
        let Some(stranger) = keys.find_map(|key| record.get(key)) else { return Some(()) };
        let (kind, own) = (
            record.shape.name,
            words::with_and(&Vec::from_iter(own.iter().map(|it| format!("`{it}`")))),
        );
        let message =
            format!("a {kind} has either {own}, or a `file` and the keys that go with it");
        self.report.fail(codes::BAD_CURVE.error(stranger.span, message).help("remove this"))
    }

    pub(super) fn modes(&mut self, record: &Record) -> (Interpolation, Bound) {
        let interpolation = self.word(record, "interpolation").unwrap_or(Interpolation::Linear);
        (interpolation, self.word(record, "bound").unwrap_or(Bound::Clamp))
    }

    /// Reads each pair under `key`.
    fn pairs<K, T>(
        &mut self,
        record: &Record,
        key: &str,
        first: fn(&mut Self, &Node, &str) -> Option<K>,
        second: impl Fn(&mut Self, &Node) -> Option<T>,
    ) -> Option<Pairs<K, T>> {
        let list = self.required(record, key)?;
        let pairs = self.list(list, key)?.iter().map(|pair| match pair.as_list() {
            Some([left, right]) => {
                Some((first(self, left, key)?, (second(self, right)?, right.span)))
            }
            _ => self.report.fail(
                pair.mismatch(format_args!("each of `{key}`"), "a pair")
                    .help("write it as `(1, 9)`"),
            ),
        });
        pairs.collect::<Vec<_>>().into_iter().collect()
    }

    /// A key of a grid or a look-up, with its number if it is one.
    fn key_of(&mut self, node: &Node, key: &str) -> Option<(Name, Option<f64>)> {
        let word = self.text_of(node, key)?;
        let number = node.as_number().or_else(|| number::parse(word.text.trim()));
        Some((word, number))
    }

    fn cells(&mut self, node: &Node) -> Option<Vec<(f64, Span)>> {
        let cells = self.list(node, "rows")?.iter();
        cells.map(|cell| Some((self.number_of(cell, "rows")?, cell.span))).collect()
    }
}

fn curve(reader: &mut Reader, name: &Name, record: &Record) -> Option<Curve> {
    let modes = reader.modes(record);
    reader.refuse_strangers(record, &["points"])?;
    if let Some([interpolation, bound, ..]) = record.get("points").and_then(Node::as_list)
        && let Some((first, second)) = interpolation.as_text().zip(bound.as_text())
    {
        let error = codes::WRONG_TYPE
            .error(interpolation.span.to(bound.span), "this is a curve as Starbound writes it");
        let [first, second] = [first, second].map(shape::ron_word);
        let help = format!(
            "write `(interpolation: {first}, bound: {second}, points: […])` around its points, or name its `.functions` file under `include`"
        );
        return reader.report.fail(error.help(help));
    }
    let y = |reader: &mut Reader, y: &Node| reader.number_of(y, "points");
    let x = |reader: &mut Reader, x: &Node, key: &str| Some((reader.number_of(x, key)?, x.span));
    let (xs, ys) = reader.pairs(record, "points", x, y)?;
    let points = xs.into_iter().zip(ys).map(Into::into).collect();
    reader.report.take(Curve::new(name.clone(), modes, points))
}

fn grid(reader: &mut Reader, name: &Name, record: &Record) -> Option<Grid> {
    let modes = reader.modes(record);
    reader.refuse_strangers(record, &["columns", "rows"])?;
    let columns = reader.required(record, "columns").and_then(|it| reader.list(it, "columns"));
    let xs: Option<Vec<_>> =
        columns.and_then(|it| it.iter().map(|x| reader.key_of(x, "columns")).collect());
    let (ys, rows) = reader.pairs(record, "rows", Reader::key_of, Reader::cells)?;
    let grid = reader.report.take(Grid::new(name.clone(), modes, [xs?, ys].map(Axis::of), rows))?;
    reader.report.extend(grid.disorder());
    Some(grid)
}

fn lookup(reader: &mut Reader, name: &Name, record: &Record) -> Option<Lookup> {
    reader.refuse_strangers(record, &["entries"])?;
    let (keys, values) = reader.pairs(record, "entries", Reader::key_of, |reader, node| {
        let Name { text, span } = reader.text_of(node, "entries")?;
        if let Some(number) = number::parse(text.trim()) {
            return Some(LookupValue::Number(number));
        }
        match json::parse(&format!("[{text}]"), span.file, Dialect::Reldens, &mut Report::default())
            .as_ref()
            .and_then(Node::as_list)
        {
            Some([value]) => Some(LookupValue::Json(json::to_text(value))),
            _ => reader.report.fail(
                node.mismatch("an entry", "a number or one JSON value")
                    .help("text needs quotes of its own inside the quotes"),
            ),
        }
    })?;
    reader.report.take(Lookup::new(name.clone(), Axis::of(keys), values))
}
