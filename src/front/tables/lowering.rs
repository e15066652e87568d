//! Defines an entity, an effect or an input for each row, and fills it from the row's cells.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Itertools;

use super::columns::Column;
use super::entity::{self, Values};
use super::entry::{RowKind, SheetEntry};
use super::lineage;
use super::no_data;
use super::outside::OutsideReads;
use super::parent::{Target, Targets};
use super::replaced;
use super::rows::{Group, Layout};
use super::table::SheetTable;
use super::unread::{self, Unread};
use super::uses::{Known, Uses};
use crate::base::limits;
use crate::diagnostic::cells::Row;
use crate::diagnostic::{Report, Span, codes, past_limit};
use crate::ir::{self, Case, Effect, EntityDef, Expr, ExprKind, Named, RuleSet, StatDef};

/// Says whether every table could be read, with the name of each row.
pub fn lower(
    tables: &[(&SheetEntry, SheetTable)],
    rules: &mut RuleSet,
    report: &mut Report,
    check_only: &mut Report,
) -> bool {
    if tables.is_empty() {
        return true;
    }
    let layouts: Vec<_> =
        tables.iter().filter_map(|(entry, table)| Layout::new(entry, table, report)).collect();
    rules.workbook_parts.extend(layouts.iter().flat_map(|it| it.table.parts(it.keys())));
    let mut lowering = Lowering::new(&layouts, rules);
    let (mut groups, mut is_whole) = (Vec::new(), layouts.len() == tables.len());
    for (table, layout) in layouts.iter().enumerate() {
        let needs_no_cell = |parent: &str| lowering.needs_no_cell(layout, parent);
        let (rows, has_all_rows) = no_data::data_rows(layout, &needs_no_cell, report);
        let (own, has_all_names) = layout.groups(&rows, report);
        is_whole &= has_all_rows && has_all_names;
        let room = limits::ENTITIES.saturating_sub(groups.len());
        if let Some(first_too_many) = own.get(room) {
            report.add(past_limit(
                first_too_many.name.span,
                limits::ENTITIES,
                "rows with a name of their own",
            ));
            return false;
        }
        groups.extend(
            own.into_iter().filter(|it| lowering.define(layout, it, report)).map(|it| (table, it)),
        );
    }
    // A parent may be a row itself, and must be filled before its children are.
    groups.sort_by_cached_key(|(table, group)| lowering.depth(&layouts[*table], group));
    let mut uses = Vec::from_iter(layouts.iter().map(|_| Uses::default()));
    for (table, group) in &groups {
        lowering.fill(&layouts[*table], group, &mut uses[*table], report);
    }
    let unread = groups.iter().filter_map(|(table, group)| {
        let columns = uses[*table].unread(group.parent.as_ref());
        (!columns.is_empty()).then(|| Unread { layout: &layouts[*table], group, columns })
    });
    unread::add(&Vec::from_iter(unread), lowering.rules);
    for (layout, uses) in layouts.iter().zip(&uses) {
        uses.report(layout, report, check_only);
    }
    // A table with several rows to a name gives each level a number, and so means to replace a formula.
    let by_level = groups.iter().filter(|(_, group)| group.rows.len() > 1);
    let by_level: HashSet<_> = by_level.map(|&(table, _)| table).collect();
    let others = (0..layouts.len()).filter(|table| !by_level.contains(table));
    let setters = Vec::from_iter(others.flat_map(|table| uses[table].setters(&layouts[table])));
    replaced::warn(&setters, lowering.rules, report);
    is_whole
}

struct Lowering<'a> {
    rules: &'a mut RuleSet,
    /// Every name that a formula in a cell could mean.
    names: IndexSet<String>,
    /// The names of entities' stats and inputs in rule files.
    of_entities: HashSet<String>,
    outside: OutsideReads,
}

/// What a row's cells give.
#[derive(Default)]
struct Filling {
    stats: Named<StatDef>,
    inputs: Named<Expr>,
    /// Those that have columns of their own.
    levels: Vec<f64>,
}

impl<'a> Lowering<'a> {
    fn new(layouts: &[Layout], rules: &'a mut RuleSet) -> Self {
        let spelt = |name: &String| name.replace(['-', ' '], "_");
        let entities = rules.entities.values().map(|entity| &entity.item);
        let of_entities: Vec<_> =
            entities.flat_map(|it| it.stats.keys().chain(it.inputs.keys())).map(spelt).collect();
        let of_effects = rules.effects.values().flat_map(|effect| effect.item.inputs.keys());
        let mut names: IndexSet<_> =
            rules.inputs.keys().chain(of_effects).chain(&of_entities).map(spelt).collect();
        for layout in layouts {
            match (layout.entry.rows, layout.name) {
                (RowKind::Inputs, Some(column)) => names.extend(
                    layout.table.filled(column).map(|cell| super::heading::name_for(&cell.text)),
                ),
                _ => names.extend(layout.columns.iter().map(|column| column.name.clone())),
            }
        }
        let of_entities = HashSet::from_iter(of_entities);
        let defined = rules.inputs.keys().chain(&of_entities).filter(|name| name.contains('.'));
        let outside = OutsideReads::new(rules, &defined.cloned().collect());
        Self { outside, rules, names, of_entities }
    }

    fn targets(&self, layout: &Layout, parent: &str) -> Option<Targets> {
        match layout.entry.rows {
            RowKind::Effects => {
                Targets::of_effect(parent, self.rules, &self.of_entities, &self.outside)
            }
            _ => Targets::of_entity(parent, self.rules, &self.outside),
        }
    }

    fn needs_no_cell(&self, layout: &Layout, parent: &str) -> bool {
        let Some(targets) = self.targets(layout, parent) else { return false };
        let mut set = layout.columns.iter().filter_map(|column| targets.get(&column.name));
        let is_number = |name: &String| !self.outside.texts.contains(name);
        !set.any(
            |it| matches!(it, Target::Input { name, is_required: true, .. } if is_number(name)),
        )
    }

    /// Takes the group's name, and says whether that was free.
    fn define(&mut self, layout: &Layout, group: &Group, report: &mut Report) -> bool {
        let (name, extends) = (group.name.clone(), group.parent.clone());
        let tags = group.tags.iter().cloned().collect();
        let failures = report.failures();
        match layout.entry.rows {
            RowKind::Entities => {
                let levels = Vec::from_iter(group.rows.iter().map(|&(level, _)| level));
                let are_rows_levels =
                    layout.level.is_some() || layout.entry.blocks && layout.entry.stat.is_none();
                let has_own = !levels.is_empty() && (are_rows_levels || extends.is_none());
                let levels = has_own.then(|| entity::levels(levels, extends.is_some()));
                let entity = EntityDef { extends, tags, levels, ..EntityDef::default() };
                ir::define(&mut self.rules.entities, "entity", name, entity, report);
            }
            RowKind::Effects => {
                let effect = Effect {
                    extends,
                    labels: tags,
                    cases: vec![Case::default()],
                    ..Effect::default()
                };
                ir::define(&mut self.rules.effects, "effect", name, effect, report);
            }
            RowKind::Inputs if matches!(&*name.text, "" | "level") => {
                let error = codes::BAD_CELL.error(name.span, "this cannot be the name of an input");
                report.add(
                    error.help("it needs a letter or a digit, and `level` is always the level"),
                );
            }
            RowKind::Inputs => {
                let unread = Expr { kind: ExprKind::Broken, span: name.span };
                ir::define(&mut self.rules.inputs, "input", name, unread, report);
            }
        }
        report.failures() == failures
    }

    /// How many ancestors the group has. Inputs have none, and so come first.
    fn depth(&self, layout: &Layout, group: &Group) -> usize {
        let name = &group.name.text;
        match layout.entry.rows {
            RowKind::Entities => {
                lineage::ancestors(name, &self.rules.entities).map_or(0, |it| it.len())
            }
            RowKind::Effects => {
                lineage::ancestors(name, &self.rules.effects).map_or(0, |it| it.len())
            }
            RowKind::Inputs => 0,
        }
    }

    fn fill(
        &mut self,
        layout: &Layout<'a>,
        group: &Group<'a>,
        uses: &mut Uses,
        report: &mut Report,
    ) {
        let name = group.name.text.as_str();
        if layout.entry.rows == RowKind::Inputs {
            return self.fill_input(layout, group, uses, report);
        }
        let (filling, is_sound) =
            report.about(name, |report| self.filling(layout, group, uses, report));
        let is_broken = group.is_broken || !is_sound || filling.is_none();
        // Without its cells, it would be blamed for every name that they should have given.
        let is_partial = filling.is_none() || group.rows.is_empty() || group.lacks_tags;
        let Filling { mut stats, mut inputs, levels } = filling.unwrap_or_default();
        if layout.entry.rows == RowKind::Effects {
            let effect = &mut self.rules.effects[name].item;
            (effect.inputs, effect.is_broken, effect.is_partial) = (inputs, is_broken, is_partial);
        } else {
            let entities = &mut self.rules.entities;
            let index = entities.get_index_of(name).expect("the row was defined");
            let above = &entities[index.saturating_sub(1)].item;
            stats.shrink_beside(&above.stats);
            inputs.shrink_beside(&above.inputs);
            let entity = &mut entities[index].item;
            if !levels.is_empty() {
                entity.levels = Some(entity::levels(levels, group.parent.is_some()));
            }
            (entity.stats, entity.inputs, entity.is_broken, entity.is_partial) =
                (stats, inputs, is_broken, is_partial);
        }
    }

    fn fill_input(
        &mut self,
        layout: &Layout<'a>,
        group: &Group<'a>,
        uses: &mut Uses,
        report: &mut Report,
    ) {
        let Some(index) = layout.columns.iter().position(|it| Some(it.number()) == layout.value)
        else {
            return;
        };
        let (column, row) = (&layout.columns[index], group.rows[0]);
        uses.add(index);
        match column.value(row, &self.names, report) {
            Some(_) if group.is_broken => {}
            Some(value) => self.rules.inputs[&group.name.text].item = value,
            None => {
                let message = format!("the input `{}` has no value", group.name);
                report.add(
                    codes::BAD_CELL
                        .error(column.cell(row).span, message)
                        .help("fill it in, or delete the row"),
                );
            }
        }
    }

    /// `None` if what the columns mean is not known, which has been reported or will be.
    fn filling(
        &self,
        layout: &Layout<'a>,
        group: &Group<'a>,
        uses: &mut Uses,
        report: &mut Report,
    ) -> Option<Filling> {
        if group.parent.is_none() && layout.entry.extends.is_some() {
            return None;
        }
        let parent = group.parent.as_ref().map(|parent| parent.text.as_str());
        let known = Known { names: &self.names, outside: &self.outside };
        let plan = uses.plan(layout, parent, |it| self.targets(layout, it), known, report)?;
        let tiers =
            |index: usize| group.rows.iter().flat_map(move |it| layout.columns[index].levels(it.1));
        let levels = plan.iter().flat_map(|&(index, _)| tiers(index));
        let levels = Vec::from_iter(levels.sorted_by(f64::total_cmp).dedup());
        let tiered = Vec::from_iter(levels.iter().map(|&level| (level, group.rows[0].1)));
        let mut filling = Filling { levels, ..Filling::default() };
        for (index, target) in plan {
            let column = &layout.columns[*index];
            let rows = if tiers(*index).next().is_some() { &tiered } else { &group.rows };
            if let Target::Text(name) = target {
                let words = layout.words(column, rows, report);
                let text =
                    entity::text(rows, words, column.number(), self.inherited(layout, group, name));
                text.into_iter().for_each(|it| ir::insert(&mut filling.inputs, name, it.span, it));
                continue;
            }
            let cells = layout.values(column, rows, &self.names, report);
            let is_required = matches!(target, Target::Input { is_required: true, .. });
            if cells.is_empty() || cells.iter().all(Option::is_none) && !is_required {
                continue;
            }
            match target {
                Target::Stat(name) => {
                    // Under a parent, the stat's own span stays the one that has its options.
                    let span =
                        if group.parent.is_some() { Span::NOWHERE } else { column.heading.span };
                    ir::insert(&mut filling.stats, name, span, self.stat(name, group, rows, cells));
                }
                Target::Input { name, .. } | Target::Text(name) => {
                    let input = input(
                        name,
                        group,
                        rows,
                        (column, cells),
                        self.inherited(layout, group, name),
                        report,
                    );
                    ir::insert(&mut filling.inputs, name, input.span, input);
                }
            }
        }
        for (name, pattern) in &layout.texts {
            let (words, column) =
                (layout.built_words(pattern, &group.rows, report), pattern.columns().next());
            let inherited = self.inherited(layout, group, &name.text);
            let text = entity::text(&group.rows, words, column.unwrap_or(0), inherited);
            text.into_iter()
                .for_each(|it| ir::insert(&mut filling.inputs, &name.text, it.span, it));
        }
        Some(filling)
    }

    /// The input or the text that an empty cell keeps.
    fn inherited(&self, layout: &Layout, group: &Group, name: &str) -> Option<&Expr> {
        let of_parent = match layout.entry.rows {
            RowKind::Effects => (group.parent.as_ref())
                .and_then(|parent| lineage::ancestors(&parent.text, &self.rules.effects))
                .and_then(|ancestors| ancestors.into_iter().find_map(|it| it.inputs.get(name))),
            _ => self.ancestors(group).into_iter().find_map(|it| it.inputs.get(name)),
        };
        Some(&of_parent.or(self.rules.inputs.get(name))?.item)
    }

    fn ancestors(&self, group: &Group) -> Vec<&EntityDef> {
        let parent = group.parent.as_ref();
        parent.and_then(|it| lineage::ancestors(&it.text, &self.rules.entities)).unwrap_or_default()
    }

    fn stat(
        &self,
        name: &str,
        group: &Group,
        rows: &[(f64, Row)],
        cells: Vec<Option<Expr>>,
    ) -> StatDef {
        let ancestors = self.ancestors(group);
        let mut values = Values::new();
        for (&(level, _), cell) in rows.iter().zip(cells) {
            let inherited = || {
                group.parent.as_ref().and_then(|_| entity::inherited_base(name, level, &ancestors))
            };
            values.extend(cell.or_else(inherited).map(|value| (level, value)));
        }
        let is_held = rows.len() > 1 && entity::inherited_levels(name, &ancestors).is_some();
        let needs_levels = values.len() < rows.len() || is_held;
        entity::stat(values, needs_levels)
    }
}

fn input<'a>(
    name: &str,
    group: &Group<'a>,
    rows: &[(f64, Row<'a>)],
    (column, cells): (&Column<'a>, Vec<Option<Expr>>),
    inherited: Option<&Expr>,
    report: &mut Report,
) -> Expr {
    let mut values = Values::new();
    for (&(level, row), cell) in rows.iter().zip(cells) {
        values.push((
            level,
            cell.or_else(|| inherited.cloned()).unwrap_or_else(|| {
                let span = column.cell((level, row)).span;
                let message = format!("`{}` has no `{}`", group.name, column.heading.text);
                let help = format!(
                    "fill it in, or give its parent an input `{name}` for empty cells to keep"
                );
                report.add(codes::BAD_CELL.error(span, message).help(help));
                Expr { kind: ExprKind::Broken, span }
            }),
        ));
    }
    entity::input(values)
}
