//! What nearly all the rows of a table have in common, and the row that lacks it.
//!
//! A table is the written numbers of the entities, or the effects, that have one parent and one file.

mod columns;
mod entities;
mod relations;

use indexmap::IndexMap;

use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, Report, Span};
use crate::eval::{self, DefinitionId, Model};
use crate::front::lints::Lint;
use crate::ir::{Base, Series};

/// Fewer rows are no norm.
const LEAST_ROWS: usize = 5;
/// Each two columns are compared, so further ones are left out.
const MOST_COLUMNS: usize = 256;

#[derive(Default)]
pub struct Tables;

#[derive(Default)]
struct Table<'m> {
    rows: Vec<Row<'m>>,
    /// By name. Each has a cell for each row, which is NaN where there is no number.
    columns: IndexMap<&'m str, Vec<Cell>>,
}

/// One owner's rows stand together, by rising level.
#[derive(Clone, Copy)]
struct Row<'m> {
    owner: &'m str,
    level: Option<f64>,
}

type Cell = (f64, Span);

const EMPTY: Cell = (f64::NAN, Span::NOWHERE);

impl Lint for Tables {
    fn finish(&mut self, model: &Model, report: &mut Report) {
        let mut tables: IndexMap<_, Table> = IndexMap::new();
        for id in model.definition_ids() {
            let (span, parent) = match id {
                DefinitionId::Entity(index) => {
                    let entity = &model.rules.entities[index];
                    // A game's own files hold everything from a critter to a boss under one kind.
                    if entity.item.is_template
                        || entity.item.engine.is_some()
                        || entity.item.is_curve_file
                    {
                        continue;
                    }
                    (entity.span, &entity.item.extends)
                }
                DefinitionId::Effect(index) => {
                    (model.rules.effects[index].span, &model.rules.effects[index].item.extends)
                }
            };
            let kind = (
                span.file,
                matches!(id, DefinitionId::Effect(_)),
                parent.as_ref().map(|it| &it.text),
            );
            tables.entry(kind).or_default().add(model, id);
        }
        for table in tables.values_mut().filter(|table| table.rows.len() >= LEAST_ROWS) {
            table.columns.values_mut().for_each(|cells| cells.resize(table.rows.len(), EMPTY));
            let findings =
                [columns::check, relations::check, entities::check].map(|check| check(table));
            report.extend(
                findings.into_iter().flatten().filter(|it| !is_allowed_by_its_stat(model, it)),
            );
        }
    }
}

fn is_allowed_by_its_stat(model: &Model, finding: &Diagnostic) -> bool {
    let setup = eval::Setup::default();
    let rules = eval::find(model, &finding.subjects[0]).map(|it| eval::resolve(model, it, &setup));
    let stat =
        rules.as_ref().zip(finding.stat.as_deref()).and_then(|(rules, stat)| rules.stats.get(stat));
    stat.is_some_and(|stat| stat.options.allowed.contains(&finding.code.name))
}

impl<'m> Table<'m> {
    /// Adds a row for each level of its lists, or else one for its single numbers.
    fn add(&mut self, model: &'m Model, id: DefinitionId) {
        let (owner, (inputs, stats)) = (model.definition_name(id), model.definitions_of(Some(id)));
        let levels = if let DefinitionId::Entity(it) = id {
            model.rules.entities[it].item.levels.as_ref()
        } else {
            None
        };
        let (mut singles, mut lists) =
            (Vec::from_iter(inputs.iter().map(|(name, it)| (name, &it.item))), Vec::new());
        for (name, stat) in stats.into_iter().flatten() {
            match &stat.item.base {
                Some(Base::Whole(Series::Formula(formula))) => singles.push((name, formula)),
                Some(Base::Whole(Series::Table(cells, _)))
                    if stat.item.options.levels.is_none() =>
                {
                    lists.push((name, cells))
                }
                _ => {}
            }
        }
        let first = self.rows.len();
        if let Some((levels, longest)) =
            levels.zip(lists.iter().map(|(_, cells)| cells.len()).max())
        {
            let runs = levels.runs().into_iter();
            let levels =
                runs.flat_map(|run| (0..run.count() as usize).map(move |it| run.first + it as f64));
            self.rows.extend(levels.take(longest).map(|level| Row { owner, level: Some(level) }));
            lists.into_iter().for_each(|(name, cells)| self.put(name, first, cells));
            return;
        }
        self.rows
            .push(Row { owner, level: levels.filter(|it| it.count() == 1.0).map(|it| it.first) });
        for (name, formula) in singles {
            formula
                .as_number()
                .into_iter()
                .for_each(|number| self.put(name, first, &[(number, formula.span)]));
        }
    }

    fn put(&mut self, name: &'m str, first_row: usize, cells: &[Cell]) {
        if self.columns.len() < MOST_COLUMNS || self.columns.contains_key(name) {
            let column = self.columns.entry(name).or_default();
            column.resize(first_row, EMPTY);
            column.extend(cells.iter().take(self.rows.len() - first_row));
        }
    }

    /// The rows of each owner.
    fn owners(&self) -> Vec<std::ops::Range<usize>> {
        let mut end = 0;
        let owners = self.rows.chunk_by(|a, b| a.owner == b.owner);
        owners
            .map(|rows| {
                end..{
                    end += rows.len();
                    end
                }
            })
            .collect()
    }

    /// "`imp` at level 3"
    fn describe(&self, row: usize) -> String {
        let Row { owner, level } = self.rows[row];
        level
            .map_or(format!("`{owner}`"), |level| format!("`{owner}` at level {}", Shortest(level)))
    }

    /// Says which cell a finding is about. `others` is what the other rows do.
    fn place(&self, finding: Diagnostic, (row, column): (usize, &str), others: &str) -> Diagnostic {
        let help = format!("{others}; if this is meant, allow `{}`", finding.code.name);
        let finding = finding.help(help).about(self.rows[row].owner).of_stat(column);
        self.rows[row].level.into_iter().fold(finding, Diagnostic::at_level)
    }
}
