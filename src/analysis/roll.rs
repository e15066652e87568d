//! Rolls of the entities that have random ranges, one by one or as their spread.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::select::Selection;
use super::table;
use crate::base::progress::Progress;
use crate::base::{limits, number, words};
use crate::diagnostic::{Diagnostic, Problems, Refusal};
use crate::eval::{self, Compiled, Frame, Interval, Machine, RollPlan, StatPlan, Subject};
use crate::ir::Conventions;

/// What becomes of the rolls, which sets how many there may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// They are all kept, to be laid out as tables.
    Hold,
    /// They are written or counted as they come.
    Stream,
    /// They become a game's items, those with no random range too.
    Bake,
}

/// So many rolls of each of some entities, at each of their levels.
pub struct Rolls<'s> {
    pub plans: Vec<RollPlan<'s>>,
    pub count: u64,
    conventions: &'s Conventions,
}

#[derive(Serialize)]
pub struct Roll<'a> {
    pub entity: &'a str,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub roles: IndexMap<&'a str, &'a str>,
    /// From 1.
    #[serde(skip)]
    pub number: u64,
    /// With the entity's own offset from the level that was asked for.
    pub level: f64,
    pub stats: IndexMap<&'a str, f64>,
    /// The level at which each stat's curve was read.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    stat_levels: IndexMap<&'a str, f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<&'a str>,
    /// An item's price is no stat of its wearer's.
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<f64>,
    #[serde(skip)]
    price_name: &'a str,
    /// The inputs that are drawn, such as the picture of each part.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    draws: IndexMap<&'a str, f64>,
}

/// Each entity is rolled at the selected levels, or else at the first that it shows. The
/// selection must be traced for a roll to say at which levels curves were read.
pub fn rolls<'a>(
    selection: &'a Selection,
    count: u64,
    purpose: Purpose,
    problems: &mut Problems,
) -> Result<Rolls<'a>, Refusal> {
    table::extent(selection, limits::CELLS, problems)?;
    let mut plans = Vec::new();
    let (model, most) = (selection.model(), limits::ROLLED_COMBINATIONS);
    let matchups = selection.subjects().filter(|&subject| model.is_matchup(subject));
    if matchups.map(|it| selection.count(it)).fold(0, usize::saturating_add) > most {
        let help = format!("select fewer, as in `{} 'fight/knight/*'`", selection.terms().entity);
        return Err(Refusal::past_limit(most, "combinations that are rolled", help));
    }
    for subject in selection.entities.all(model) {
        plans.extend(problems.take(roll_plan(selection, subject)).flatten());
    }
    if plans.is_empty() {
        return Err(if problems.has_failed {
            Refusal::Faults(Vec::new())
        } else {
            selection.no_such_levels()
        });
    }
    let mut rolls = Rolls { plans, count, conventions: &selection.model().rules.conventions };
    if purpose != Purpose::Bake && !selection.is_narrowed {
        rolls.keep_random(problems);
    }
    match purpose {
        Purpose::Hold => rolls.check_size(limits::HELD_CELLS).and_then(|()| rolls.check_text())?,
        Purpose::Stream => rolls.check_size(limits::CELLS)?,
        Purpose::Bake => {}
    }
    Ok(rolls)
}

fn roll_plan<'a>(selection: &'a Selection, subject: Subject) -> Compiled<Option<RollPlan<'a>>> {
    let entity = selection.resolve(subject);
    let Some(stats) = selection.stats_of(&entity) else { return Ok(None) };
    let instance = eval::compile(selection.model(), subject, &selection.setup)?;
    let mut levels = entity.rows(selection.levels.as_ref()).map_err(|error| [*error])?;
    if !instance.members.is_empty() {
        Machine::new(instance.clone(), selection.dice).retain_rows(&mut levels);
    }
    if selection.levels.is_none() {
        levels.truncate(1);
    }
    Ok((!levels.is_empty()).then_some(RollPlan {
        entity,
        instance,
        levels,
        stats,
        dice: selection.dice,
    }))
}

impl Rolls<'_> {
    /// Leaves out the entities that would be the same in every roll, unless all would.
    fn keep_random(&mut self, problems: &mut Problems) {
        let fixed = self.plans.iter().filter(|plan| !plan.instance.has_draws()).count();
        if 0 < fixed && fixed < self.plans.len() {
            self.plans.retain(|plan| plan.instance.has_draws());
            let fixed = words::count(fixed, "entity");
            problems.note(format_args!("not rolled: {fixed} with no random range"));
        }
    }

    fn check_size(&self, most_values: usize) -> Result<(), Refusal> {
        let cells = self.plans.iter().map(|plan| plan.stats.len().max(1) * plan.levels.len());
        if cells.sum::<usize>() as u64 * self.count <= most_values as u64 {
            return Ok(());
        }
        let help = "roll fewer, or select fewer entities";
        Err(Refusal::past_limit(most_values, "values in this command", help))
    }

    /// Refuses a table for people whose headings, as wide in each row, would not fit in memory.
    fn check_text(&self) -> Result<(), Refusal> {
        let mut bytes = 0;
        for plan in &self.plans {
            let headings: usize =
                plan.stats.iter().map(|&stat| plan.program().stats[stat].name.len()).sum();
            bytes +=
                plan.levels.len() * (plan.instance.name.len() + headings * self.count as usize);
        }
        if bytes <= limits::HELD_TEXT {
            return Ok(());
        }
        let help = "roll fewer, or write CSV, which is streamed";
        Err(Refusal::past_limit(limits::HELD_TEXT, "bytes of names in a table", help))
    }

    /// The names of all the roles that any roll has.
    pub fn roles(&self) -> IndexSet<&str> {
        self.plans.iter().flat_map(|plan| plan.entity.roles.keys()).copied().collect()
    }

    /// The names of all the stats that any roll has.
    pub fn stats(&self) -> IndexSet<&str> {
        let mut names = IndexSet::new();
        for plan in &self.plans {
            names.extend(plan.stats.iter().map(|&stat| &*plan.program().stats[stat].name));
        }
        names.extend(self.plans.iter().find_map(|plan| self.price_of(plan)));
        names
    }

    /// Hands `consume` each roll in turn. An entity's rolls at a level end at their first fault.
    pub fn each<'r, Error>(
        &'r self,
        progress: &dyn Progress,
        problems: &mut Problems,
        mut consume: impl FnMut(Roll<'r>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.begin(progress);
        for plan in &self.plans {
            let mut machine = plan.machine();
            for &level in &plan.levels {
                for index in 0..self.count {
                    let frame = plan.roll(&mut machine, level, index).map_err(|error| vec![*error]);
                    let Some(frame) = problems.take(frame) else { break };
                    consume(self.read(plan, index, frame))?;
                    progress.advance(1);
                }
            }
        }
        Ok(())
    }

    fn begin(&self, progress: &dyn Progress) {
        let levels: usize = self.plans.iter().map(|plan| plan.levels.len()).sum();
        progress.begin("rolling", levels * self.count as usize);
    }

    fn price_of(&self, plan: &RollPlan) -> Option<&'static str> {
        self.conventions
            .price
            .filter(|price| plan.entity.is_item && plan.program().stat(price).is_some())
    }

    fn read<'a>(&self, plan: &'a RollPlan, index: u64, frame: Frame) -> Roll<'a> {
        let (program, price_name) = (plan.program(), self.price_of(plan));
        let present = |value| plan.entity.profile.precision.present(value);
        let (mut stats, mut stat_levels, mut draws) =
            (IndexMap::new(), IndexMap::new(), IndexMap::new());
        for stat in plan.stats_at(frame.level()).filter(|stat| Some(&*stat.name) != price_name) {
            stats.insert(&*stat.name, frame.stat(stat));
            if let Some((_, x)) =
                frame.steps(stat).find_map(|(step, _)| frame.curve_reads(step).next())
            {
                stat_levels.insert(&*stat.name, present(x));
            }
        }
        for (name, reg) in program.inputs.iter().filter(|(_, reg)| program.is_random(*reg)) {
            draws.insert(name.as_str(), present(frame.get(*reg)));
        }
        let price = price_name.and_then(|name| program.stat(name));
        Roll {
            entity: &plan.instance.name,
            roles: members(plan),
            number: index + 1,
            level: present(frame.own_level(self.conventions.level_offset)),
            stats,
            stat_levels,
            tags: plan.entity.tags_at(frame.level()),
            price: price.map(|price| frame.stat(&program.stats[price])),
            price_name: price_name.unwrap_or_default(),
            draws,
        }
    }

    pub fn summaries(&self, progress: &dyn Progress, problems: &mut Problems) -> Vec<Summary<'_>> {
        self.begin(progress);
        let mut summaries = Vec::new();
        for plan in &self.plans {
            let mut machine = plan.machine();
            for &level in &plan.levels {
                let summary = self.summary(plan, &mut machine, level, progress);
                summaries.extend(problems.take(summary.map_err(|error| vec![*error])));
            }
        }
        summaries
    }

    fn summary<'a>(
        &self,
        plan: &'a RollPlan,
        machine: &mut Machine,
        level: f64,
        progress: &dyn Progress,
    ) -> Result<Summary<'a>, Box<Diagnostic>> {
        let (count, stats) = (self.count, Vec::from_iter(plan.stats_at(level)));
        let mut summary = Summary {
            entity: &plan.instance.name,
            roles: members(plan),
            level,
            count,
            stats: IndexMap::new(),
        };
        for (pass, stats) in stats.chunks((VALUES_PER_PASS / count).max(1) as usize).enumerate() {
            let mut columns: Vec<_> =
                stats.iter().map(|_| Vec::with_capacity(count as usize)).collect();
            for index in 0..count {
                let frame = plan.roll(machine, level, index)?;
                for (stat, values) in stats.iter().zip(&mut columns) {
                    values.push(frame.get(stat.value));
                }
                progress.advance(usize::from(pass == 0));
            }
            let regs: Vec<_> = stats.iter().map(|stat| stat.value).collect();
            let bounds = eval::bounds(machine, &[level], &regs).concat();
            for ((stat, values), bounds) in stats.iter().zip(columns).zip(bounds) {
                summary.stats.insert(&stat.name, Spread::new(stat, values, bounds));
            }
        }
        Ok(summary)
    }
}

impl<'a> Roll<'a> {
    /// The names of its stats, with its price as the last of them.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.stats.keys().copied().chain(self.price.map(|_| self.price_name))
    }

    pub fn value(&self, name: &str) -> Option<f64> {
        self.stats.get(name).copied().or(self.price.filter(|_| name == self.price_name))
    }
}

/// For a combination, the member in each role.
fn members<'a>(plan: &'a RollPlan) -> IndexMap<&'a str, &'a str> {
    let roles = plan.program().roles.iter().zip(&plan.instance.members);
    roles.map(|(role, member)| (&*role.name, &*member.instance.name)).collect()
}

/// The most values that are sorted at once. More stats are rolled again in further passes.
const VALUES_PER_PASS: u64 = 5_000_000;
const BINS: usize = 10;

/// The rolls of one entity at one level.
#[derive(Serialize)]
pub struct Summary<'a> {
    pub entity: &'a str,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub roles: IndexMap<&'a str, &'a str>,
    pub level: f64,
    pub count: u64,
    pub stats: IndexMap<&'a str, Spread>,
}

/// The percentiles are by nearest rank, so each is a value that was really rolled.
#[derive(Serialize)]
pub struct Spread {
    pub min: f64,
    pub p5: f64,
    pub p25: f64,
    pub p50: f64,
    pub mean: f64,
    pub p75: f64,
    pub p95: f64,
    pub max: f64,
    /// No draw can give less than `low` or more than `high`, where those are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high: Option<f64>,
    /// How many rolls fell in each equal part of the way from `min` to `max`.
    #[serde(skip)]
    pub histogram: Vec<usize>,
}

impl Spread {
    /// There is at least one value.
    fn new(stat: &StatPlan, mut values: Vec<f64>, bounds: Interval) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let (min, count) = (values[0], values.len());
        let percentile = |share: usize| stat.present(values[(count * share).div_ceil(100) - 1]);
        // Adding up shares of the distances from `min` cannot overflow.
        let mean = min + values.iter().map(|value| (value - min) / count as f64).sum::<f64>();
        Self {
            min: stat.present(min),
            p5: percentile(5),
            p25: percentile(25),
            p50: percentile(50),
            mean: stat.present(number::significant(mean, 10)),
            p75: percentile(75),
            p95: percentile(95),
            max: percentile(100),
            low: bounds.is_known().then(|| stat.present(bounds.low)),
            high: bounds.is_known().then(|| stat.present(bounds.high)),
            histogram: histogram(&values),
        }
    }
}

fn histogram(sorted: &[f64]) -> Vec<usize> {
    let (min, max) = (sorted[0], sorted[sorted.len() - 1]);
    // A few whole numbers get a bar each, since bins of unlike content would draw a false comb.
    let is_few = sorted.iter().all(|&value| number::is_whole(value)) && max - min < BINS as f64;
    let bins = if is_few || min == max { (max - min) as usize + 1 } else { BINS };
    let mut histogram = vec![0; bins];
    for value in sorted {
        let bin = ((value - min) / (max - min) * bins as f64) as usize;
        histogram[bin.min(bins - 1)] += 1;
    }
    histogram
}
