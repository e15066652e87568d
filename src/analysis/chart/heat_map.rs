//! One stat of a matchup, with one role across and the others down.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::{Itertools, izip};

use crate::analysis::select::Selection;
use crate::analysis::table::{self, Key, KeyedTable, too_many_cells};
use crate::base::parallel::Workers;
use crate::base::{limits, words};
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{self, Member, Subject};
use crate::ir::NumberFormat;

pub struct HeatMap {
    pub stat: String,
    pub format: NumberFormat,
    /// The matchup, with each role that has just one member here: `fight, gear Iron Sword`.
    pub matchup: String,
    pub across: Axis,
    pub down: Axis,
    /// Rising, and at least one.
    pub levels: Vec<f64>,
    /// Where each combination has one level of its own: those levels, row by row. `levels` then
    /// has only one of them.
    pub own_levels: Option<Vec<f64>>,
    /// For each row, what its combinations' names have before and after the column's member.
    pub names: Vec<[String; 2]>,
    /// Level by level, and in each row by row. It is NaN where there is none, and infinite at a fault.
    pub values: Vec<f64>,
    /// By row and column.
    pub combinations: Arc<HashMap<[usize; 2], Subject>>,
}

#[derive(Clone)]
pub struct Axis {
    /// The role, or several joined by `/`, as their members then are.
    pub roles: String,
    pub members: Vec<String>,
}

impl HeatMap {
    /// `level` is an index among its levels.
    pub fn at(&self, level: usize, row: usize, column: usize) -> f64 {
        self.values[(level * self.down.members.len() + row) * self.across.members.len() + column]
    }
}

/// Which roles go where, by their indices.
struct Layout {
    across: usize,
    down: Vec<usize>,
}

/// Whether it is a matchup with a role for each axis.
pub fn has_heat_map(selection: &Selection, subject: Subject) -> bool {
    let model = selection.model();
    !selection.is_varied()
        && model.is_whole_matchup(subject)
        && model.matchup(subject).is_some_and(|it| it.roles.len() > 1)
}

/// Whether each combination has one row at most, as with a bestiary. One map then shows them all.
pub fn has_own_levels(selection: &Selection, matchup: Subject) -> bool {
    let has_one_level = |member: &Member| match *member {
        Member::Entity(subject) => selection.resolve(subject).levels.count() == 1.0,
        Member::Effect(_) => false,
    };
    let roles = selection.model().matchup(matchup).into_iter().flat_map(|it| &it.roles);
    let mut bestiaries = roles
        .filter(|role| role.wearer.is_none() && role.members.iter().all(has_one_level))
        .peekable();
    if bestiaries.peek().is_none() {
        return false;
    }
    let rules = selection.resolve(matchup).roles;
    bestiaries.any(|role| rules.get(&*role.name).is_some_and(|it| it.item.level.is_none()))
        || table::row_counts(selection, matchup).all(|rows| rows <= 1)
}

/// One for each selected stat of the matchup. By default, the last role that has several
/// members goes across.
pub fn heat_maps(
    selection: &Selection,
    matchup: Subject,
    across: Option<&str>,
    workers: Workers,
    problems: &mut Problems,
) -> Result<Vec<HeatMap>, Refusal> {
    let narrowed = selection.narrowed(|subject| subject == matchup);
    let extent = table::extent(&narrowed, limits::HELD_CELLS, problems)?;
    let (roles, members) = members_by_role(selection, matchup);
    let layout = Layout::new(&roles, &members, across)?;
    let mut cells = Cells::default();
    table::each_table(&narrowed, &extent, workers, problems, std::convert::identity, |table| {
        cells.add(&table, &layout);
        Ok::<_, Refusal>(())
    })?;
    if cells.levels.len() > 1 && has_own_levels(selection, matchup) {
        cells.merge_levels();
    }
    if cells.size() > limits::HELD_CELLS {
        return Err(too_many_cells(selection, selection.model().span(matchup), limits::HELD_CELLS));
    }

    let mut title = selection.model().name(matchup).to_owned();
    for role in
        (0..roles.len()).filter(|role| *role != layout.across && !layout.down.contains(role))
    {
        let member = eval::member_name(selection.model(), members[role][0]);
        title += &format!(", {} {member}", roles[role]);
    }
    let down = layout.down.iter().map(|&role| roles[role]).join("/");
    Ok(cells.into_maps(&title, roles[layout.across], &down))
}

/// The roles, and the members that each has in the selected combinations.
fn members_by_role<'a>(
    selection: &'a Selection,
    matchup: Subject,
) -> (Vec<&'a str>, Vec<IndexSet<Member>>) {
    let mut by_role: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for combination in selection.entities.of(selection.model(), matchup) {
        for (role, member) in selection.model().members(combination) {
            by_role.entry(role).or_default().insert(member);
        }
    }
    by_role.into_iter().unzip()
}

impl Layout {
    fn new(
        roles: &[&str],
        members: &[IndexSet<Member>],
        across: Option<&str>,
    ) -> Result<Self, Refusal> {
        let varies = |role: &usize| members[*role].len() > 1;
        let across = match across {
            None => (0..roles.len()).rfind(varies).unwrap_or(roles.len() - 1),
            Some(name) => roles.iter().position(|role| *role == name).ok_or_else(|| {
                let help = words::suggest(name, roles.iter().copied());
                Refusal::unknown(format_args!("there is no role `{name}`"), help)
            })?,
        };
        let others = || (0..roles.len()).filter(|&role| role != across);
        let mut down: Vec<_> = others().filter(varies).collect();
        if down.is_empty() {
            down.extend(others().next());
        }
        Ok(Self { across, down })
    }
}

#[derive(Default)]
struct Cells {
    rows: IndexSet<String>,
    columns: IndexSet<String>,
    names: Vec<[String; 2]>,
    combinations: HashMap<[usize; 2], Subject>,
    /// Their bits.
    levels: IndexSet<u64>,
    own_levels: Option<Vec<f64>>,
    stats: IndexMap<String, (NumberFormat, Vec<Cell>)>,
}

/// A value, after the indices of its level, its row and its column.
type Cell = ([usize; 3], f64);

impl Cells {
    fn add(&mut self, table: &KeyedTable, layout: &Layout) {
        let row = self
            .rows
            .insert_full(layout.down.iter().map(|&role| table.keys[role].text()).join("/"))
            .0;
        if row == self.names.len() {
            let members = Vec::from_iter(table.keys.iter().filter_map(Key::member));
            let before = members[..layout.across].iter().map(|it| format!("{it}/")).join("");
            let after = members[layout.across + 1..].iter().map(|it| format!("/{it}")).join("");
            self.names.push([format!("{}/{before}", table.short_name()), after]);
        }
        let column = self.columns.insert_full(table.keys[layout.across].text()).0;
        self.combinations.insert([row, column], table.subject);
        let levels: Vec<_> =
            table.stats.levels.iter().map(|it| self.levels.insert_full(it.to_bits()).0).collect();
        for (stat, values) in table.stats.columns() {
            let (_, cells) =
                self.stats.entry(stat.name.clone()).or_insert((stat.format, Vec::new()));
            for (&index, &level, &value) in izip!(&levels, &table.stats.levels, values) {
                let none = if stat.levels.covers(level) { f64::INFINITY } else { f64::NAN };
                cells.push(([index, row, column], if value.is_finite() { value } else { none }));
            }
        }
    }

    /// Puts all cells in one layer, and keeps the level of each.
    fn merge_levels(&mut self) {
        let mut own_levels = vec![f64::NAN; self.rows.len() * self.columns.len()];
        for ([level, row, column], _) in self.stats.values_mut().flat_map(|(_, cells)| cells) {
            own_levels[*row * self.columns.len() + *column] = f64::from_bits(self.levels[*level]);
            *level = 0;
        }
        self.levels.truncate(1);
        self.own_levels = Some(own_levels);
    }

    /// With the empty ones.
    fn size(&self) -> usize {
        [self.rows.len(), self.columns.len(), self.levels.len()]
            .into_iter()
            .fold(self.stats.len(), usize::saturating_mul)
    }

    fn into_maps(self, matchup: &str, across: &str, down: &str) -> Vec<HeatMap> {
        let as_found: Vec<_> = self.levels.into_iter().map(f64::from_bits).collect();
        let levels: Vec<_> = as_found.iter().copied().sorted_by(f64::total_cmp).collect();
        let indices: Vec<_> =
            as_found.iter().map(|&it| levels.partition_point(|&other| other < it)).collect();
        let (rows, columns) = (self.rows.len(), self.columns.len());
        let across = Axis { roles: across.into(), members: self.columns.into_iter().collect() };
        let down = Axis { roles: down.into(), members: self.rows.into_iter().collect() };
        let (mut maps, combinations) = (Vec::new(), Arc::new(self.combinations));
        for (stat, (format, cells)) in self.stats {
            let mut values = vec![f64::NAN; levels.len() * rows * columns];
            for ([level, row, column], value) in cells {
                values[(indices[level] * rows + row) * columns + column] = value;
            }
            let (across, down, levels) = (across.clone(), down.clone(), levels.clone());
            maps.push(HeatMap {
                stat,
                format,
                matchup: matchup.into(),
                across,
                down,
                levels,
                own_levels: self.own_levels.clone(),
                names: self.names.clone(),
                values,
                combinations: combinations.clone(),
            });
        }
        maps
    }
}
