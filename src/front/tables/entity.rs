//! A column's cells for one entity, as a stat, an input or a text.

use crate::diagnostic::cells::Row;
use crate::diagnostic::{Name, Span};
use crate::ir::{
    Base, BinaryOp, Builtin, EntityDef, Expr, LevelRange, LevelSet, Piece, Series, StatDef,
    StatOptions,
};

/// A value for each of some levels, which rise.
pub type Values = Vec<(f64, Expr)>;

/// The levels of an entity that has these rows. Under a parent they are always a list, which
/// picks among the parent's levels, so that growth still counts from its first.
pub fn levels(levels: Vec<f64>, has_parent: bool) -> LevelSet {
    let listed = LevelSet::listed(levels);
    if !has_parent && listed.count() == listed.range().count() {
        listed.range().into()
    } else {
        listed
    }
}

/// `needs_levels` if the stat is not to have all the levels that it otherwise would.
pub fn stat(mut values: Values, needs_levels: bool) -> StatDef {
    let levels =
        needs_levels.then(|| LevelSet::listed(Vec::from_iter(values.iter().map(|it| it.0))));
    let numbers: Option<Vec<_>> =
        values.iter().map(|(_, it)| Some((it.as_number()?, it.span))).collect();
    let base = match numbers {
        _ if values.len() == 1 => Base::Whole(Series::Formula(values.remove(0).1)),
        Some(numbers) => Base::Whole(Series::Table(numbers, values[0].1.span)),
        None => Base::Pieces(values.into_iter().map(piece).collect()),
    };
    StatDef { base: Some(base), options: StatOptions { levels, ..StatOptions::default() }.into() }
}

fn piece((level, formula): (f64, Expr)) -> Piece {
    Piece {
        levels: LevelRange::new(level, level),
        span: formula.span,
        series: Series::Formula(formula),
    }
}

/// An input is one formula, so this one chooses among the values by halving their levels.
pub fn input(mut values: Values) -> Expr {
    if values.len() == 1 {
        return values.remove(0).1;
    }
    let later = values.split_off(values.len() / 2);
    let is_earlier = Expr::binary(BinaryOp::Less, Expr::level(), later[0].0.into());
    let span = values[0].1.span;
    Expr::builtin(Builtin::If, [is_earlier, input(values), input(later)], span)
}

/// A text from the words of some rows. An empty cell, in that `column`, keeps the `inherited` text,
/// or else is the empty word. `None` if all is inherited.
pub fn text(
    rows: &[(f64, Row)],
    words: Vec<Option<Expr>>,
    column: u32,
    inherited: Option<&Expr>,
) -> Option<Expr> {
    if rows.is_empty() || inherited.is_some() && words.iter().all(Option::is_none) {
        return None;
    }
    let mut values = Values::new();
    for (&(level, row), word) in rows.iter().zip(words) {
        let empty = || Expr::word(Name::new("", row.cell(column).span));
        let word = word.or_else(|| inherited.cloned()).unwrap_or_else(empty);
        if values.last().is_none_or(|(_, above)| above.to_string() != word.to_string()) {
            values.push((level, word));
        }
    }
    Some(input(values))
}

/// The levels to which the nearest of `ancestors` that says so holds the stat.
pub fn inherited_levels<'r>(stat: &str, ancestors: &[&'r EntityDef]) -> Option<&'r LevelSet> {
    ancestors.iter().find_map(|it| it.stats.get(stat)?.item.options.levels.as_ref())
}

/// What an empty cell keeps: the base that `ancestors` give the stat at one level, if any.
pub fn inherited_base(stat: &str, level: f64, ancestors: &[&EntityDef]) -> Option<Expr> {
    let own_levels = inherited_levels(stat, ancestors).unwrap_or(&LevelSet::ALL);
    if !own_levels.covers(level) {
        return None;
    }
    let base_of =
        |entity: &'_ EntityDef| entity.stats.get(stat).is_some_and(|it| it.item.base.is_some());
    let Some(owner) = ancestors.iter().position(|it| base_of(it)) else {
        return Some(Expr::number(0.0, Span::NOWHERE));
    };
    let written_for = ancestors[owner..].iter().find_map(|it| it.levels.clone());
    let levels = written_for.unwrap_or(LevelRange::starting_at(1.0).into()).intersect(own_levels);
    let (series, levels) = match ancestors[owner].stats[stat].item.base.as_ref()? {
        Base::Whole(series) => (series, levels),
        Base::Pieces(pieces) => {
            let piece = pieces.iter().find(|piece| piece.levels.covers(level))?;
            (&piece.series, piece.levels.open_ends_closed_by(levels.range()).into())
        }
    };
    match series {
        Series::Formula(formula) => Some(formula.clone()),
        Series::Table(values, _) => {
            values.get(levels.index_of(level)?).map(|&(it, span)| Expr::number(it, span))
        }
    }
}
