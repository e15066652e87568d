//! Stats: their bases and their options.

use super::reader::{Reader, Record};
use super::shape;
use crate::base::number;
use crate::diagnostic::codes;
use crate::ir::{
    Base, LevelRange, LevelSet, NumberFormat, Piece, Series, StatDef, StatOptions, ValueRange,
};
use crate::syntax::{Member, Node};

impl Reader<'_> {
    pub(super) fn stat(&mut self, node: &Node, entity_levels: Option<&LevelSet>) -> StatDef {
        let Some(record) = self.record(node, &shape::STAT) else { return StatDef::default() };
        let options = self.stat_options(&record);
        let may_leave_gaps =
            options.levels.iter().chain(entity_levels).any(|it| it.list().is_some());
        let base = record.get("base").map(|base| match base.as_object() {
            Some(pieces) => Base::Pieces(self.pieces(base, pieces, may_leave_gaps)),
            None => Base::Whole(self.series(base)),
        });
        StatDef { base, options }
    }

    pub(super) fn stat_options(&mut self, record: &Record) -> StatOptions {
        let options = StatOptions {
            round: self.word(record, "round"),
            decimals: self.decimals(record),
            format: NumberFormat {
                notation: self.word(record, "format"),
                places: self.places(record),
            },
            min: record.get("min").map(|min| self.formula(min).into()),
            max: record.get("max").map(|max| self.formula(max).into()),
            range: self.range(record),
            width: self.word(record, "width"),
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

    fn range(&mut self, record: &Record) -> Option<ValueRange> {
        let text = self.text(record, "range")?;
        let help = "a range is written as \"0..100\" (both ends included), \"1..\" or \"..0.75\"";
        let error = |fault| codes::WRONG_TYPE.error(text.span, fault).help(help).into();
        self.report.take(text.text.parse().map_err(|fault: String| error(fault)))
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

    fn places(&mut self, record: &Record) -> Option<u8> {
        let node = record.get("places")?;
        let places = self.number_of(node, "places")?;
        if number::is_whole(places) && (0.0..=15.0).contains(&places) {
            return Some(places as u8);
        }
        let error =
            codes::OUT_OF_RANGE.error(node.span, "`places` must be a whole number from 0 to 15");
        self.report.fail(
            error.help("it is how many decimals are shown; `decimals` rounds the value itself"),
        )
    }

    fn series(&mut self, node: &Node) -> Series {
        let Some(items) = node.as_list() else { return Series::Formula(self.formula(node)) };
        let values =
            items.iter().map(|item| (self.number_of(item, "base").unwrap_or_default(), item.span));
        Series::Table(values.collect(), node.span)
    }

    /// Empty if they are at fault.
    fn pieces(&mut self, node: &Node, members: &[Member], may_leave_gaps: bool) -> Vec<Piece> {
        let failures = self.report.failures();
        let piece = |Member { key, node }: &Member| {
            let series = self.series(node);
            Some(Piece { levels: self.parse(key)?, span: key.span, series })
        };
        let written: Vec<Piece> = members.iter().filter_map(piece).collect();
        let are_all_read = written.len() == members.len();
        let pieces = in_order(written);
        if members.is_empty() {
            self.report.add(
                codes::PIECES
                    .error(node.span, "this base has no pieces")
                    .help("write them as `{\"1..9\": 5, \"10..\": 8}`"),
            );
        }
        for [before, after] in pieces.array_windows().filter(|_| are_all_read) {
            let (overlap, gap) = (
                before.levels.intersect(after.levels),
                LevelRange::new(before.levels.last + 1.0, after.levels.first - 1.0),
            );
            let (fault, help) = if !overlap.is_empty() {
                (
                    format!("two pieces overlap at level {overlap}"),
                    "a range includes both its ends, as in \"1..9\" and \"10..\"",
                )
            } else if !gap.is_empty() && !may_leave_gaps {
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

/// Sorts the pieces. A piece of one level overrides a wider one, which is cut in two around it.
fn in_order(mut written: Vec<Piece>) -> Vec<Piece> {
    let by_level = |a: &Piece, b: &Piece| a.levels.first.total_cmp(&b.levels.first);
    written.sort_by(by_level);
    let (mut pieces, wide): (Vec<_>, Vec<_>) =
        written.into_iter().partition(|piece| piece.levels.count() == 1.0);
    let overridden: Vec<_> = pieces.iter().map(|piece| piece.levels.first).collect();
    for piece in wide {
        let mut rest = piece.levels;
        let from_here = &overridden[overridden.partition_point(|&level| level < rest.first)..];
        let can_be_cut = match &piece.series {
            Series::Formula(_) => true,
            Series::Table(values, _) => values.len() as f64 == piece.levels.count(),
        };
        for &level in from_here.iter().take_while(|&&it| can_be_cut && piece.levels.covers(it)) {
            pieces.extend(part_of(&piece, LevelRange::new(rest.first, level - 1.0)));
            rest.first = level + 1.0;
        }
        pieces.extend(if rest == piece.levels { Some(piece) } else { part_of(&piece, rest) });
    }
    pieces.sort_by(by_level);
    pieces
}

fn part_of(piece: &Piece, levels: LevelRange) -> Option<Piece> {
    if levels.is_empty() {
        return None;
    }
    let series = match &piece.series {
        Series::Formula(formula) => Series::Formula(formula.clone()),
        Series::Table(values, span) => {
            let skipped = (levels.first - piece.levels.first) as usize;
            Series::Table(values[skipped..][..levels.count() as usize].into(), *span)
        }
    };
    Some(Piece { levels, span: piece.span, series })
}
