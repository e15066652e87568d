//! A player's stats: each cell of `statsByVariation.player` acts once, as its level is reached.

use super::tables::{Column, Table};
use super::{is_truthy, lenient_number};
use crate::diagnostic::{Name, Report, Span, codes};
use crate::ir::{
    self, AT_START, Base, Builtin, Engine, EntityDef, Expr, LevelRange, LevelSet, Piece, Series,
    StatDef,
};
use crate::syntax::Node;

/// What a file's `operationId` does with a stat and a cell.
#[derive(Clone, Copy)]
pub enum Operation {
    Add,
    Subtract,
    Divide,
    Multiply,
    AddPercent,
    SubtractPercent,
    Set,
    /// It calls a method that only a game's own code has.
    Method(Span),
}

impl Operation {
    pub fn of_file(root: &Node, report: &mut Report) -> Option<Self> {
        let Some(id) = root.get("operationId").filter(|id| is_truthy(id)) else {
            return Some(Self::Add);
        };
        Some(match lenient_number(id, "`operationId`", report)? {
            1.0 => Self::Add,
            2.0 => Self::Subtract,
            3.0 => Self::Divide,
            4.0 => Self::Multiply,
            5.0 => Self::AddPercent,
            6.0 => Self::SubtractPercent,
            7.0 | 9.0 => Self::Set,
            8.0 => Self::Method(id.span),
            _ => {
                let error =
                    codes::UNKNOWN_NAME.error(id.span, "Reldens has no operation of this number");
                let help = "1 adds, 2 subtracts, 3 divides, 4 multiplies, 5 and 6 add and subtract a percentage, and 7 sets";
                return report.fail(error.help(help));
            }
        })
    }

    fn apply(self, before: Expr, cell: Expr) -> Expr {
        let percent = |of: &Expr, cell| {
            Expr::builtin(Builtin::Round, [of.clone() * cell / 100.0.into()], Span::NOWHERE)
        };
        match self {
            Self::Add => before + cell,
            Self::Subtract => before - cell,
            Self::Divide => before / cell,
            Self::Multiply => before * cell,
            Self::AddPercent => before.clone() + percent(&before, cell),
            Self::SubtractPercent => before.clone() - percent(&before, cell),
            Self::Set => cell,
            Self::Method(_) => before,
        }
    }
}

/// `root` may define the starting stats.
pub fn player(table: Table, operation: Operation, root: &Node, report: &mut Report) -> EntityDef {
    let last = table.levels.last().map_or(1.0, |last| last.max(1.0));
    let levels = Some(LevelRange::new(1.0, last).into());
    let mut entity = EntityDef { engine: Some(Engine::Reldens), levels, ..EntityDef::default() };
    if let Operation::Method(span) = operation {
        entity.caveats.push(Name::new("the custom method of operation 8", span));
    }
    // Every stat comes first, so that no helper takes the name of one.
    for (name, column) in &table.columns {
        ir::insert(&mut entity.stats, name, column.span, StatDef::default());
    }
    for (name, column) in table.columns {
        let (start, span) = (format!("{name}{AT_START}"), column.span);
        if let Some(stat) = entity.stats.get(&start) {
            let message = format!("levelmod needs the name `{start}` for the starting `{name}`");
            report.add(codes::DUPLICATE_NAME.error(stat.span, message).help("rename this stat"));
        }
        let value = starting_value(&name, root, report).unwrap_or(0.0.into());
        ir::insert(&mut entity.inputs, &start, span, value);

        let cells = ir::free_name(&entity.stats, &format!("{name}_modifier"));
        let before = Expr::builtin(Builtin::Previous, [Expr::name(&name)], Span::NOWHERE);
        let after = operation.apply(before.clone(), Expr::name(&cells));
        entity.stats[&name].item.base = Some(pieces(&column, Expr::name(&start), &before, &after));
        // The last piece is there for a child that has more levels.
        entity.stats[&name].item.options.allowed.push(codes::UNREACHABLE_LEVEL.name.into());
        let mut stat = column.into_stat(&[]);
        stat.options.is_hidden = Some(true);
        ir::insert(&mut entity.stats, cells, span, stat);
    }

    entity
}

fn starting_value(stat: &str, root: &Node, report: &mut Report) -> Option<Expr> {
    let node = root.get_path(&["stats", stat, "base_value"])?;
    Some(Expr::number(lenient_number(node, "`base_value`", report)?, node.span))
}

/// Players start at level 1, so its cell never acts. A level without a cell changes nothing.
fn pieces(column: &Column, start: Expr, unchanged: &Expr, changed: &Expr) -> Base {
    let piece =
        |levels, formula| Piece { levels, span: column.span, series: Series::Formula(formula) };
    let (mut pieces, mut next) = (vec![piece(LevelRange::new(1.0, 1.0), start)], 2.0);
    let acting = Vec::from_iter(column.levels.iter().copied().filter(|&level| level >= next));
    let runs = if acting.is_empty() { Vec::new() } else { LevelSet::listed(acting).runs() };
    for run in runs {
        if next < run.first {
            pieces.push(piece(LevelRange::new(next, run.first - 1.0), unchanged.clone()));
        }
        pieces.push(piece(run, changed.clone()));
        next = run.last + 1.0;
    }
    pieces.push(piece(LevelRange::starting_at(next), unchanged.clone()));
    Base::Pieces(pieces)
}
