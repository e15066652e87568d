//! Defines an entity, an effect or an input for each row, and fills it from the row's cells.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::columns::{Column, are_mostly_numbers};
use super::entity::{self, Values};
use super::entry::{RowKind, SheetEntry};
use super::parent::{self, Target, Targets};
use super::rows::{Group, Layout};
use super::split;
use super::table::Table;
use crate::base::words;
use crate::diagnostic::{Report, Span, codes};
use crate::ir::{self, Case, Effect, EntityDef, Expr, ExprKind, Named, RuleSet, StatDef};

/// Says whether every table could be read.
pub fn lower(tables: &[(&SheetEntry, Table)], rules: &mut RuleSet, report: &mut Report) -> bool {
    if tables.is_empty() {
        return true;
    }
    let layouts: Vec<_> =
        tables.iter().filter_map(|(entry, table)| Layout::new(entry, table, report)).collect();
    let mut lowering = Lowering::new(&layouts, rules);
    let mut groups = Vec::new();
    for (table, layout) in layouts.iter().enumerate() {
        let own = layout.groups(&|parent| lowering.needs_no_cell(layout, parent), report);
        groups.extend(
            own.into_iter().filter(|it| lowering.define(layout, it, report)).map(|it| (table, it)),
        );
    }
    // A parent may be a row itself, and must be filled before its children are.
    groups.sort_by_cached_key(|(table, group)| lowering.depth(&layouts[*table], group));
    for (table, group) in &groups {
        lowering.fill(*table, group, report);
    }
    for table in 0..layouts.len() {
        lowering.report_columns(table, report);
    }
    layouts.len() == tables.len()
}

struct Lowering<'a> {
    layouts: &'a [Layout<'a>],
    rules: &'a mut RuleSet,
    /// Every name that a formula in a cell could mean.
    names: IndexSet<String>,
    /// The names of entities' stats and inputs in rule files.
    of_entities: HashSet<String>,
    /// For each table and parent, the place of each column that is used, and what it sets.
    uses: HashMap<(usize, Option<String>), Option<Vec<(usize, Target)>>>,
    /// For each table, the places of the columns that are used, and the names that none sets.
    used: Vec<HashSet<usize>>,
    unset: Vec<IndexSet<String>>,
}

/// What a row's cells give.
#[derive(Default)]
struct Filling {
    stats: Named<StatDef>,
    inputs: Named<Expr>,
}

impl<'a> Lowering<'a> {
    fn new(layouts: &'a [Layout<'a>], rules: &'a mut RuleSet) -> Self {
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
                    layout.table.filled(column).map(|cell| super::columns::name_for(&cell.text)),
                ),
                _ => names.extend(layout.columns.iter().map(|column| column.name.clone())),
            }
        }
        let (used, unset) = layouts.iter().map(|_| Default::default()).unzip();
        let of_entities = of_entities.into_iter().collect();
        Self { layouts, rules, names, of_entities, uses: HashMap::new(), used, unset }
    }

    fn targets(&self, layout: &Layout, parent: &str) -> Option<Targets> {
        match layout.entry.rows {
            RowKind::Effects => Targets::of_effect(parent, self.rules, &self.of_entities),
            _ => Targets::of_entity(parent, self.rules),
        }
    }

    fn needs_no_cell(&self, layout: &Layout, parent: &str) -> bool {
        let Some(targets) = self.targets(layout, parent) else { return false };
        let mut set = layout.columns.iter().filter_map(|column| targets.get(&column.name));
        !set.any(|target| matches!(target, Target::Input { is_required: true, .. }))
    }

    /// Takes the group's name, and says whether that was free.
    fn define(&mut self, layout: &Layout, group: &Group, report: &mut Report) -> bool {
        let (name, extends, tags) = (group.name.clone(), group.parent.clone(), group.tags.clone());
        let failures = report.failures();
        match layout.entry.rows {
            RowKind::Entities => {
                let levels = Vec::from_iter(group.rows.iter().map(|&(level, _)| level));
                let has_own = !levels.is_empty() && (layout.level.is_some() || extends.is_none());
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
                parent::entity_ancestors(name, self.rules).map_or(0, |it| it.len())
            }
            RowKind::Effects => {
                parent::ancestors(name, &self.rules.effects, |it| it.extends.as_ref())
                    .map_or(0, |it| it.len())
            }
            RowKind::Inputs => 0,
        }
    }

    fn fill(&mut self, table: usize, group: &Group<'a>, report: &mut Report) {
        let (layout, name) = (&self.layouts[table], &group.name.text);
        if layout.entry.rows == RowKind::Inputs {
            return self.fill_input(table, group, report);
        }
        let (filling, is_sound) = report.about(name, |report| self.filling(table, group, report));
        let is_broken = group.is_broken || !is_sound || filling.is_none();
        // Without its cells, it would be blamed for every name that they should have given.
        let is_partial = filling.is_none() || group.rows.is_empty();
        let Filling { stats, inputs } = filling.unwrap_or_default();
        if layout.entry.rows == RowKind::Effects {
            let effect = &mut self.rules.effects[name].item;
            (effect.inputs, effect.is_broken, effect.is_partial) = (inputs, is_broken, is_partial);
        } else {
            let entity = &mut self.rules.entities[name].item;
            (entity.stats, entity.inputs, entity.is_broken, entity.is_partial) =
                (stats, inputs, is_broken, is_partial);
        }
    }

    fn fill_input(&mut self, table: usize, group: &Group<'a>, report: &mut Report) {
        let layout = &self.layouts[table];
        let Some(place) = layout.columns.iter().position(|it| Some(it.number()) == layout.value)
        else {
            return;
        };
        let (column, (_, row)) = (&layout.columns[place], group.rows[0]);
        self.used[table].insert(place);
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
    fn filling(&mut self, table: usize, group: &Group<'a>, report: &mut Report) -> Option<Filling> {
        let layout = &self.layouts[table];
        if group.parent.is_none() && layout.entry.extends.is_some() {
            return None;
        }
        let key = (table, group.parent.as_ref().map(|parent| parent.text.clone()));
        if !self.uses.contains_key(&key) {
            let uses = self.find_uses(table, key.1.as_deref(), report);
            self.uses.insert(key.clone(), uses);
        }
        let mut filling = Filling::default();
        for (place, target) in self.uses[&key].as_ref()? {
            let column = &layout.columns[*place];
            let cells = group.rows.iter().map(|&(_, row)| column.value(row, &self.names, report));
            let cells: Vec<_> = cells.collect();
            let is_required = matches!(target, Target::Input { is_required: true, .. });
            if cells.is_empty() || cells.iter().all(Option::is_none) && !is_required {
                continue;
            }
            match target {
                Target::Stat(name) => {
                    // Under a parent, the stat's own place stays the one that has its options.
                    let span =
                        if group.parent.is_some() { Span::NOWHERE } else { column.heading.span };
                    ir::insert(&mut filling.stats, name, span, self.stat(name, group, cells));
                }
                Target::Input { name, .. } => {
                    let input = self.input(name, group, column, cells, report);
                    ir::insert(&mut filling.inputs, name, input.span, input);
                }
            }
        }
        Some(filling)
    }

    fn ancestors(&self, group: &Group) -> Vec<&EntityDef> {
        let parent = group.parent.as_ref();
        parent.and_then(|it| parent::entity_ancestors(&it.text, self.rules)).unwrap_or_default()
    }

    fn stat(&self, name: &str, group: &Group, cells: Vec<Option<Expr>>) -> StatDef {
        let ancestors = self.ancestors(group);
        let mut values = Values::new();
        for (&(level, _), cell) in group.rows.iter().zip(cells) {
            let inherited = || {
                group.parent.as_ref().and_then(|_| entity::inherited_base(name, level, &ancestors))
            };
            values.extend(cell.or_else(inherited).map(|value| (level, value)));
        }
        let is_held = group.rows.len() > 1 && entity::inherited_levels(name, &ancestors).is_some();
        let needs_levels = values.len() < group.rows.len() || is_held;
        entity::stat(values, needs_levels)
    }

    fn input(
        &self,
        name: &str,
        group: &Group<'a>,
        column: &Column<'a>,
        cells: Vec<Option<Expr>>,
        report: &mut Report,
    ) -> Expr {
        let inherited = || {
            let of_parent = self.ancestors(group).into_iter().find_map(|it| it.inputs.get(name));
            Some(of_parent.or(self.rules.inputs.get(name))?.item.clone())
        };
        let mut values = Values::new();
        for (&(level, row), cell) in group.rows.iter().zip(cells) {
            values.push((
                level,
                cell.or_else(inherited).unwrap_or_else(|| {
                    let span = column.cell(row).span;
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

    fn find_uses(
        &mut self,
        table: usize,
        parent: Option<&str>,
        report: &mut Report,
    ) -> Option<Vec<(usize, Target)>> {
        let layout = &self.layouts[table];
        let targets = match parent {
            Some(parent) => Some(self.targets(layout, parent)?),
            None => None,
        };
        let (mut uses, mut is_sound) = (IndexMap::new(), true);
        for (place, column) in layout.columns.iter().enumerate() {
            let target = match &targets {
                Some(targets) => targets.get(&column.name).cloned(),
                None => is_stat(layout, column).then(|| Target::Stat(column.name.clone())),
            };
            let Some(target) = target else { continue };
            self.used[table].insert(place);
            if let Some(earlier) = uses.insert(target.clone(), place) {
                report.add(column.clash(&layout.columns[earlier], target.name()));
                is_sound = false;
            }
        }
        let unset = targets
            .iter()
            .flat_map(Targets::iter)
            .filter(|(_, target)| !uses.contains_key(*target));
        self.unset[table].extend(unset.map(|(name, _)| name.to_owned()));
        is_sound.then(|| uses.into_iter().map(|(target, place)| (place, target)).collect())
    }

    /// Says which columns are not used, where that may be a mistake.
    fn report_columns(&self, table: usize, report: &mut Report) {
        let (layout, used) = (&self.layouts[table], &self.used[table]);
        let last =
            used.iter().map(|&place| layout.columns[place].number()).chain(layout.level).max();
        if let Some(last) = last {
            report.extend(split::warnings(
                layout.table,
                &split::Read { last, rising: layout.level, steady: None },
            ));
        }
        let is_unused = |&(place, column): &(usize, &Column)| {
            !used.contains(&place) && !layout.is_in_pattern(column.number())
        };
        let unused: Vec<_> =
            layout.columns.iter().enumerate().filter(is_unused).map(|(_, column)| column).collect();
        if layout.entry.extends.is_some() {
            return warn_of_near_names(&unused, &self.unset[table], report);
        }
        if layout.entry.rows == RowKind::Entities {
            note_columns_of_text(&unused, layout, report);
        }
    }
}

fn is_stat(layout: &Layout, column: &Column) -> bool {
    !matches!(&*column.name, "" | "level")
        && are_mostly_numbers(layout.table.filled(column.number()))
}

fn warn_of_near_names(unused: &[&Column], unset: &IndexSet<String>, report: &mut Report) {
    // Among short names, one letter is all the difference that there is: `xp` is no slip for `hp`.
    for Column { heading, name, .. } in
        unused.iter().filter(|column| column.name.chars().count() > 3)
    {
        if let Some(near) = words::nearest(name, unset.iter().map(String::as_str)) {
            let message =
                format!("the column `{}` is ignored, as nothing reads `{name}`", heading.text);
            let help = format!(
                "did you mean `{near}`? Correct the heading, or give its name under `columns`"
            );
            report.add(codes::UNUSED_COLUMN.warning(heading.span, message).help(help));
        }
    }
}

fn note_columns_of_text(unused: &[&Column], layout: &Layout, report: &mut Report) {
    let filled =
        unused.iter().filter(|column| layout.table.filled(column.number()).next().is_some());
    let filled: Vec<_> = filled.collect();
    let Some(first) = filled.first() else { return };
    let headings = words::list(filled.iter().map(|column| &column.heading.text));
    let help = if filled.iter().any(|column| column.name == "level") {
        "a column of levels is named with `level`; any other is a stat if most of its cells are plain numbers"
    } else {
        "a column is a stat if most of its cells are plain numbers"
    };
    let message = format!(
        "{} no stat: {headings}",
        if filled.len() == 1 { "this column is" } else { "these columns are" }
    );
    report.add(codes::UNUSED_COLUMN.note(first.heading.span, message).help(help));
}
