//! One entity's numbers, with what else tells its rows from those of others.

use std::sync::Arc;

use itertools::{Itertools, iproduct};

use crate::analysis::Terms;
use crate::analysis::select::{Part, Selection, Varied};
use crate::base::number::Shortest;
use crate::diagnostic::{Diagnostic, Problems};
use crate::eval::{
    self, CombinationRunner, Compiled, Dice, Instance, Machine, Member, StatTable, Subject,
};
use crate::ir::LevelList;

pub struct KeyedTable {
    pub stats: StatTable,
    pub keys: Vec<Key>,
    pub subject: Subject,
    pub instance: Instance,
    pub dice: Dice,
}

/// A column that has one value for the whole table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Role {
        role: String,
        member: String,
    },
    /// The bits of an input's value.
    Varied {
        input: String,
        bits: u64,
    },
    Tags(Arc<[String]>),
    Text {
        name: String,
        word: String,
    },
}

impl KeyedTable {
    /// For what the table does not hold, such as the values on the way to a stat.
    pub fn machine(&self) -> Machine {
        Machine::new(self.instance.clone(), self.dice)
    }

    /// The entity's name, less the members that its keys tell.
    pub fn short_name(&self) -> &str {
        let name = self.stats.name();
        let members: usize = self.keys.iter().filter_map(Key::member).map(|it| 1 + it.len()).sum();
        &name[..name.len() - members]
    }

    /// Just the rows of these levels, in this order.
    pub fn rows_at(&self, levels: &[f64]) -> Self {
        let (keys, instance) = (self.keys.clone(), self.instance.clone());
        Self { stats: self.stats.rows_at(levels), keys, instance, ..*self }
    }

    /// The words of one of its texts, each with the row from which it holds.
    pub fn words(&self, text: &str) -> Vec<(usize, String)> {
        let Some(text) = self.stats.program.input(text) else { return Vec::new() };
        eval::words_by_row(&mut self.machine(), text, &self.stats.levels)
    }

    /// The table with the selection's texts among its keys, and so cut where one of them changes.
    pub(super) fn with_texts(self, selection: &Selection) -> Vec<Self> {
        if !selection.shows_texts && selection.shaping.sort.is_none() {
            return vec![self];
        }
        let names = selection.texts_of(&selection.resolve(self.subject));
        let texts = Vec::from_iter(names.into_iter().map(|name| (name, self.words(name))));
        let starts = texts.iter().flat_map(|(_, words)| words).map(|&(row, _)| row);
        let cuts = Vec::from_iter(starts.chain([self.stats.levels.len()]).sorted().dedup());
        if cuts.len() < 2 {
            return vec![self];
        }
        let mut tables = Vec::new();
        for &[start, end] in cuts.array_windows() {
            let mut table = Self {
                stats: self.stats.rows(start..end),
                keys: self.keys.clone(),
                instance: self.instance.clone(),
                ..self
            };
            for (name, words) in &texts {
                let word = words.iter().rfind(|&&(row, _)| row <= start).map_or("", |it| &it.1);
                table.keys.push(Key::Text { name: (*name).into(), word: word.into() });
            }
            tables.push(table);
        }
        tables
    }
}

impl Key {
    pub const TAGS: &str = "tags";

    pub fn heading(&self) -> &str {
        match self {
            Self::Role { role, .. } => role,
            Self::Varied { input, .. } => input,
            Self::Tags(_) => Self::TAGS,
            Self::Text { name, .. } => name,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Role { member, .. } => member.clone(),
            Self::Varied { bits, .. } => Shortest(f64::from_bits(*bits)).to_string(),
            Self::Tags(tags) => tags.join(", "),
            Self::Text { word, .. } => word.clone(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Varied { bits, .. } = *self { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn member(&self) -> Option<&str> {
        if let Self::Role { member, .. } = self { Some(member) } else { None }
    }
}

/// What is the same for all the entities that one subject stands for.
pub struct Plan<'s> {
    pub runner: CombinationRunner<'s>,
    /// The indices of the selected stats.
    pub stats: Vec<usize>,
    variation: usize,
}

/// `None` if the subject has none of the stats, or is a whole matchup.
pub fn table_at(
    selection: &Selection,
    subject: Subject,
    levels: Option<&LevelList>,
) -> Compiled<Option<StatTable>> {
    Ok(keyed_table_at(selection, subject, levels)?.map(|table| table.stats))
}

pub fn keyed_table_at(
    selection: &Selection,
    subject: Subject,
    levels: Option<&LevelList>,
) -> Compiled<Option<KeyedTable>> {
    let plan = plan(selection, (subject, 0), levels)?
        .filter(|_| !selection.model().is_whole_matchup(subject));
    let Some(mut plan) = plan else { return Ok(None) };
    next_table(selection, &mut plan, subject)
}

pub fn table_of(selection: &Selection, subject: Subject) -> Compiled<Option<StatTable>> {
    table_at(selection, subject, selection.levels.as_ref())
}

/// The selection in order, with each matchup cut into parts of about so many `cells`.
pub fn parts(selection: &Selection, cells: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    for subject in selection.subjects() {
        let count = selection.entities.candidates(selection.model(), subject);
        // A matchup that does not compile stays whole, so that its errors come once.
        let plan = (count > 1 && !selection.is_searched(subject))
            .then(|| plan(selection, (subject, 0), selection.levels.as_ref()).ok()?)
            .flatten();
        let size = |plan: Plan| plan.runner.levels().len() * plan.stats.len();
        let step = plan.map_or(count.max(1), |plan| cells.div_ceil(size(plan).max(FEWEST_CELLS)));
        for (variation, start) in
            iproduct!(0..selection.variations.count(), (0..count).step_by(step))
        {
            parts.push(Part { subject, indices: start..count.min(start + step), variation });
        }
    }
    parts
}

/// `None` if the subject has none of the stats, or lacks something that the filter reads.
pub fn plan<'a>(
    selection: &'a Selection,
    (subject, variation): (Subject, usize),
    levels: Option<&LevelList>,
) -> Compiled<Option<Plan<'a>>> {
    let setup = selection.setup_in(variation);
    let entity = selection.resolve_in(subject, &setup);
    let Some(stats) = selection.stats_of(&entity) else { return Ok(None) };
    let levels = entity.rows(levels).map_err(|error| [*error])?;
    let runner = CombinationRunner::new(selection.model(), subject, &setup, selection.dice, levels);
    Ok(selection.shaping.unless_unsuited(runner)?.map(|runner| Plan { runner, stats, variation }))
}

pub fn keyed_table(
    selection: &Selection,
    (subject, variation): (Subject, usize),
    machine: &mut Machine,
    (levels, stats): (Vec<f64>, Vec<usize>),
) -> Compiled<KeyedTable> {
    let model = selection.model();
    let stats =
        StatTable::showing(selection.show, machine, levels, stats).map_err(|error| [*error])?;
    let role = |(role, member): (&str, _)| Key::Role {
        role: role.into(),
        member: eval::member_name(model, member).into(),
    };
    let varied = |(varied, value): (&Varied, f64)| Key::Varied {
        input: varied.name.clone(),
        bits: value.to_bits(),
    };
    let tags =
        || Key::Tags(model.tags(Member::Entity(subject)).into_iter().map(String::from).collect());
    let keys = model
        .members(subject)
        .map(role)
        .chain(selection.variations.values_in(variation).map(varied))
        .chain(selection.shows_tags.then(tags))
        .collect();
    Ok(KeyedTable {
        stats,
        keys,
        subject,
        instance: machine.instance().clone(),
        dice: selection.dice,
    })
}

pub fn each_table_in(
    selection: &Selection,
    part: &Part,
    mut visit: impl FnMut(Compiled<KeyedTable>),
) {
    match plan(selection, (part.subject, part.variation), selection.levels.as_ref()) {
        Ok(Some(mut plan)) => {
            let subjects = selection.entities.in_part(selection.model(), part.clone());
            subjects
                .filter_map(|it| next_table(selection, &mut plan, it).transpose())
                .for_each(visit);
        }
        Ok(None) => {}
        Err(errors) => visit(Err(errors)),
    }
}

/// A combination with no rows has no table, and nor has an entity whose rows are all filtered out.
fn next_table(
    selection: &Selection,
    plan: &mut Plan,
    subject: Subject,
) -> Compiled<Option<KeyedTable>> {
    let Some((machine, levels)) = selection.shaping.unless_unsuited(plan.runner.go_to(subject))?
    else {
        return Ok(None);
    };
    let levels = selection.shaping.rows_that_pass(machine, levels, selection.terms())?.into_owned();
    if levels.is_empty()
        && (selection.shaping.drops_rows() || selection.model().is_matchup(subject))
    {
        return Ok(None);
    }
    keyed_table(selection, (subject, plan.variation), machine, (levels, plan.stats.clone()))
        .map(Some)
}

/// What a table counts as, however small it is, since each has a name and keys too.
const FEWEST_CELLS: usize = 20;

/// What a table could not give.
pub struct Shortfall {
    errors: Vec<Diagnostic>,
    /// A stat that has a multiplier, and no base for it to act on.
    stat_without_base: Option<String>,
}

impl Shortfall {
    pub fn of(table: &StatTable) -> Self {
        let stat = table.columns().map(|(stat, _)| stat).find(|stat| stat.swallows_multiplier);
        Self { errors: table.errors().collect(), stat_without_base: stat.map(|it| it.name.clone()) }
    }

    /// Adds its errors, and keeps the first stat without a base for one note at the end.
    pub fn tell(self, problems: &mut Problems, stat_without_base: &mut Option<String>) {
        if !self.errors.is_empty() {
            problems.fail(self.errors);
        }
        *stat_without_base = stat_without_base.take().or(self.stat_without_base);
    }
}

pub fn no_base(stat: &str, terms: &Terms) -> String {
    format!("a multiplier has no base to act on; give one, with `{} {stat}=N`", terms.base)
}
