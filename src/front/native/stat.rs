//! Stats: their bases and their options.

use super::reader::{Reader, Record};
use super::shape;
use crate::base::number;
use crate::diagnostic::codes;
use crate::ir::{Base, LevelRange, Piece, Series, StatDef, StatOptions};
use crate::syntax::{Member, Node};

impl Reader<'_> {
    pub(super) fn stat(&mut self, node: &Node) -> StatDef {
        let Some(record) = self.record(node, &shape::STAT) else { return StatDef::default() };
        let base = record.get("base").map(|base| match base.as_object() {
            Some(pieces) => Base::Pieces(self.pieces(base, pieces)),
            None => Base::Whole(self.series(base)),
        });
        StatDef { base, options: self.stat_options(&record) }
    }

    pub(super) fn stat_options(&mut self, record: &Record) -> StatOptions {
        let options = StatOptions {
            round: self.word(record, "round"),
            decimals: self.decimals(record),
            min: record.get("min").map(|min| self.formula(min).into()),
            max: record.get("max").map(|max| self.formula(max).into()),
            is_hidden: self.flag(record, "hidden"),
            is_fixed: self.flag(record, "fixed"),
            levels: self.parsed(record, "levels"),
            engine: self.word(record, "engine"),
            allowed: self.codes(record).into_iter().map(|code| code.text).collect(),
        };
        if let (Some(min), Some(max)) = (&options.min, &options.max)
            && min.as_number().zip(max.as_number()).is_some_and(|(min, max)| min > max)
        {
            let error = codes::REVERSED_RANGE
                .error(min.span, "`min` is above `max`")
                .label(max.span, "the `max`");
            self.report.add(error.help("swap them"));
        }
        options
    }

    fn decimals(&mut self, record: &Record) -> Option<f64> {
        let node = record.get("decimals")?;
        Some(self.number_of(node, "decimals")?)
            .filter(|&it| number::is_whole(it) && it.abs() <= 15.0)
            .or_else(|| {
                let error = codes::OUT_OF_RANGE
                    .error(node.span, "`decimals` must be a whole number from -15 to 15");
                self.report.fail(error.help("2 rounds to hundredths, and -1 to tens"))
            })
    }

    fn series(&mut self, node: &Node) -> Series {
        let Some(items) = node.as_list() else { return Series::Formula(self.formula(node)) };
        let values =
            items.iter().map(|item| (self.number_of(item, "base").unwrap_or_default(), item.span));
        Series::Table(values.collect(), node.span)
    }

    /// Empty if they are at fault.
    fn pieces(&mut self, node: &Node, members: &[Member]) -> Vec<Piece> {
        let failures = self.report.failures();
        let piece = |Member { key, node }: &Member| {
            let series = self.series(node);
            Some(Piece { levels: self.parse(key)?, span: key.span, series })
        };
        let mut pieces: Vec<Piece> = members.iter().filter_map(piece).collect();
        pieces.sort_by(|a, b| a.levels.first.total_cmp(&b.levels.first));
        if members.is_empty() {
            self.report.add(
                codes::PIECES
                    .error(node.span, "this base has no pieces")
                    .help("write them as `{\"1..9\": 5, \"10..\": 8}`"),
            );
        }
        for [before, after] in pieces.array_windows().filter(|_| pieces.len() == members.len()) {
            let (overlap, gap) = (
                before.levels.intersect(after.levels),
                LevelRange::new(before.levels.last + 1.0, after.levels.first - 1.0),
            );
            let (fault, help) = if !overlap.is_empty() {
                (
                    format!("two pieces overlap at level {overlap}"),
                    "a range includes both its ends, as in \"1..9\" and \"10..\"",
                )
            } else if !gap.is_empty() {
                (
                    format!("the pieces leave a gap at level {gap}"),
                    "widen one of them, or add a piece between them",
                )
            } else {
                continue;
            };
            self.report.add(
                codes::PIECES
                    .error(after.span, fault)
                    .label(before.span, "the piece before")
                    .help(help),
            );
        }
        if self.report.failures() == failures { pieces } else { Vec::new() }
    }
}
